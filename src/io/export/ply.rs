//! Writes particles and cloth as binary PLY.

use glam::Vec3;

use super::materials::{Companions, Materials, one_word};
use super::surface::{Corner, Surface};
use super::{Output, View};
use crate::error::Result;
use crate::geometry::Uv;
use crate::scene::Color;
use crate::simulation::Sample;

const HEADER_START: &str = "ply\nformat binary_little_endian 1.0\nelement vertex ";
/// A list's length is one byte, and `texcoord` has two numbers a corner. A larger polygon leaves the file in triangles.
const MOST_CORNERS: usize = 127;

/// Writes every particle, in the same order as the CSV export, and the faces of cloth. At a closed stitch the faces
/// share one of its vertices.
///
/// Blender reads only per-vertex UVs, and MeshLab reads per-corner ones. Those are added if any cloth has a UV seam.
pub fn write(out: &mut Output, view: &View, keeps_polygons: bool, companions: &mut Companions) -> Result<()> {
    let bodies = &view.simulation.model().bodies;
    let counts = view.simulation.counts()?;
    let firsts = Vec::from_iter(counts.iter().scan(0, |next, count| Some(std::mem::replace(next, *next + count))));
    let mut surfaces = Surface::of_cloth(view, keeps_polygons, &mut Default::default())?;
    if surfaces.iter().flat_map(|surface| &surface.faces).any(|face| face.corners.len() > MOST_CORNERS) {
        surfaces = Surface::of_cloth(view, false, &mut Default::default())?;
    }
    let has_uvs = surfaces.iter().any(|surface| surface.has_uvs);
    let has_normals = surfaces.iter().any(|surface| surface.has_normals);
    let has_materials = surfaces.iter().any(|surface| surface.has_materials);

    // For each vertex of each cloth: its UV, and the sum of its corners' normals.
    let mut shading = vec![Vec::<(Uv, Vec3)>::new(); bodies.len()];
    let mut has_seams = false;
    for (surface, corner) in surfaces.iter().flat_map(|surface| surface.corners.iter().map(move |at| (surface, at))) {
        let (body, index) = surface.vertices[corner.vertex as usize].particle;
        shading[body].resize(counts[body] as usize, Default::default());
        let (uv, normal) = &mut shading[body][index as usize];
        has_seams |= *normal != Vec3::ZERO && *uv != corner.uv;
        *uv = corner.uv;
        *normal += corner.normal;
    }
    let mut materials = Materials::default();
    let mut numbered = |surface: &Surface| {
        let mut numbers = vec![0; surface.materials.len()];
        for slot in surface.used_materials().filter(|_| has_materials) {
            numbers[slot] = materials.number(&surface.materials[slot], one_word);
        }
        numbers
    };
    let material_numbers = Vec::from_iter(surfaces.iter().map(&mut numbered));

    writeln!(out, "{HEADER_START}{}", counts.iter().sum::<u64>() + view.simulation.rigid_bodies().count() as u64)?;
    let uv_names = ["s", "t"].into_iter().filter(|_| has_uvs);
    let normal_names = ["nx", "ny", "nz"].into_iter().filter(|_| has_normals);
    for name in ["x", "y", "z", "vx", "vy", "vz"].into_iter().chain(uv_names).chain(normal_names) {
        writeln!(out, "property float {name}")?;
    }
    ["red", "green", "blue"].iter().try_for_each(|name| writeln!(out, "property uchar {name}"))?;
    let faces: usize = surfaces.iter().map(|surface| surface.faces.len()).sum();
    writeln!(out, "element face {faces}\nproperty list uchar int vertex_indices")?;
    write!(out, "{}", if has_seams { "property list uchar float texcoord\n" } else { "" })?;
    write!(out, "{}", if has_materials { "property int material_index\nproperty int texnumber\n" } else { "" })?;
    let texture_numbers = write_materials(out, &materials, companions)?;
    writeln!(out, "end_header")?;

    let mut vertex = |sample: Sample, (uv, normal): (Uv, Vec3), color: Color| {
        let normal = normal.normalize_or_zero().to_array().into_iter().filter(|_| has_normals);
        let numbers = sample.position.into_iter().chain(sample.velocity).map(|number| number as f32);
        let mut numbers = numbers.chain(uv.into_iter().filter(|_| has_uvs)).chain(normal);
        numbers.try_for_each(|number| out.write_all(&number.to_le_bytes()))?;
        out.write_all(&color.0)
    };
    for (number, (body, shading)) in bodies.iter().zip(&shading).enumerate() {
        view.visit(number, |sample| {
            vertex(sample, shading.get(sample.index as usize).copied().unwrap_or_default(), body.color)
        })?;
    }
    view.rigid_bodies()?.try_for_each(|(body, now)| vertex(now.sample(), Default::default(), body.color))?;
    for (surface, material_numbers) in surfaces.iter().zip(material_numbers) {
        let number = |corner: &Corner| {
            let (body, index) = surface.vertices[corner.vertex as usize].particle;
            firsts[body] as u32 + index
        };
        for face in &surface.faces {
            let corners = surface.corners_of(face);
            out.write_all(&[corners.len() as u8])?;
            corners.iter().try_for_each(|corner| out.write_all(&number(corner).to_le_bytes()))?;
            if has_seams {
                out.write_all(&[2 * corners.len() as u8])?;
                corners.iter().try_for_each(|corner| out.write_all(corner.uv.map(f32::to_le_bytes).as_flattened()))?;
            }
            if has_materials {
                let material = material_numbers[face.material];
                out.write_all([material as i32, texture_numbers[material]].map(i32::to_le_bytes).as_flattened())?;
            }
        }
    }
    Ok(())
}

/// Names the materials and textures in comments, as MeshLab does. Returns each material's `texnumber`, which is -1 for none.
fn write_materials(out: &mut Output, materials: &Materials, companions: &mut Companions) -> Result<Vec<i32>> {
    let mut numbers = Vec::new();
    let mut textures = 0..;
    for (nth, (material, name)) in materials.all.iter().enumerate() {
        writeln!(out, "comment material {nth} {name}")?;
        if let Some(bytes) = &material.texture {
            writeln!(out, "comment TextureFile {}", companions.texture(bytes)?)?;
        }
        numbers.push(material.texture.as_ref().and_then(|_| textures.next()).unwrap_or(-1));
    }
    Ok(numbers)
}

/// Whether a file starts as `write` starts one: with no comment, and with velocities.
pub fn is_own(head: &[u8]) -> bool {
    let text = String::from_utf8_lossy(head);
    text.starts_with(HEADER_START) && text.contains("property float z\nproperty float vx\n")
}
