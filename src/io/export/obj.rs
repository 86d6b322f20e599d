//! Writes cloth and rigid bodies as Wavefront OBJ, with an MTL file if its meshes came with materials.

use std::collections::HashMap;
use std::fmt::Write;

use super::materials::{Companions, Materials};
use super::surface::Surface;
use super::{Output, View};
use crate::error::Result;

/// Writes one object for each cloth, or for cloths that are sewn together, and one for each rigid body. Other bodies are left out.
pub fn write(out: &mut Output, view: &View, keeps_polygons: bool, companions: &mut Companions) -> Result<()> {
    let mut surfaces = Surface::of_cloth(view, keeps_polygons, &mut Default::default())?;
    let rigid = view.rigid_bodies()?;
    surfaces.extend(rigid.map(|(body, now)| Surface::of_rigid(body, keeps_polygons).placed(body.world_from_own(&now))));
    // A material stays in use from one object to the next, so if any has one, all must.
    let has_materials = surfaces.iter().any(|surface| surface.has_materials);
    let mut materials = Materials::default();
    let mut numbered = |surface: &Surface| {
        let used = surface.used_materials().filter(|_| has_materials);
        HashMap::from_iter(used.map(|slot| (slot, materials.number(&surface.materials[slot], one_line))))
    };
    let material_numbers: Vec<HashMap<usize, usize>> = surfaces.iter().map(&mut numbered).collect();
    let mut library = has_materials.then(|| write_library(&materials, companions)).transpose()?;

    let mut first = 1;
    let mut counts = [0; 2];
    for (surface, material_numbers) in surfaces.iter().zip(material_numbers) {
        writeln!(out, "o {}", unbroken(&surface.name))?;
        surface
            .vertices
            .iter()
            .try_for_each(|vertex| writeln!(out, "v {}", view.exact(vertex.position.into(), ' ')))?;
        let uvs = surface.corners.iter().filter(|_| surface.has_uvs).map(|corner| corner.uv);
        let uvs = write_distinct(out, "vt", uvs, &mut counts[0])?;
        let normals = surface.corners.iter().filter(|_| surface.has_normals).map(|corner| corner.normal.to_array());
        let normals = write_distinct(out, "vn", normals, &mut counts[1])?;
        library.take().map_or(Ok(()), |name| writeln!(out, "mtllib {name}"))?;

        let mut panels = surface.panels.iter().peekable();
        let mut in_use = None;
        for (nth, face) in surface.faces.iter().enumerate() {
            while let Some((name, _)) = panels.next_if(|(_, first_face)| *first_face == nth) {
                writeln!(out, "g {}", one_line(name).replace(' ', "_"))?;
            }
            if has_materials && in_use.replace(face.material) != Some(face.material) {
                writeln!(out, "usemtl {}", materials.all[material_numbers[&face.material]].1)?;
            }
            write!(out, "f")?;
            for corner in face.corners.clone() {
                let vertex = first + surface.corners[corner].vertex as usize;
                match (uvs.get(corner), normals.get(corner)) {
                    (Some(uv), Some(normal)) => write!(out, " {vertex}/{uv}/{normal}"),
                    (Some(uv), None) => write!(out, " {vertex}/{uv}"),
                    (None, Some(normal)) => write!(out, " {vertex}//{normal}"),
                    (None, None) => write!(out, " {vertex}"),
                }?;
            }
            writeln!(out)?;
        }
        first += surface.vertices.len();
    }
    Ok(())
}

/// Writes a record for each different value, and returns each value's number. `count` is that of such records so far.
fn write_distinct<const N: usize>(
    out: &mut Output,
    keyword: &str,
    values: impl Iterator<Item = [f32; N]>,
    count: &mut usize,
) -> Result<Vec<usize>> {
    let mut known = HashMap::new();
    let mut numbers = Vec::new();
    for value in values {
        if *numbers.push_mut(*known.entry(value.map(f32::to_bits)).or_insert(*count + 1)) > *count {
            *count += 1;
            write!(out, "{keyword}")?;
            value.iter().try_for_each(|number| write!(out, " {number}"))?;
            writeln!(out)?;
        }
    }
    Ok(numbers)
}

/// Writes the MTL file and its textures, and returns its name.
fn write_library(materials: &Materials, companions: &mut Companions) -> Result<String> {
    let mut text = String::new();
    for (material, name) in &materials.all {
        let [red, green, blue] = material.color.unwrap_or([1.0; 3]);
        let texture = material.texture.as_ref().map(|bytes| companions.texture(bytes)).transpose()?;
        let texture = texture.map_or(String::new(), |file| format!("map_Kd ./{file}\n"));
        write!(text, "newmtl {name}\nKd {red} {green} {blue}\n{texture}").expect("a string takes any text");
    }
    companions.file("", "mtl", &text.into_bytes().into())
}

/// A trailing backslash would continue the line, and make the next record part of the name.
fn unbroken(name: &str) -> String {
    format!("{name}{}", if name.trim_end().ends_with('\\') { "_" } else { "" })
}

/// A name from a mesh file may have anything in it, and must neither end its line nor start a comment.
fn one_line(name: &str) -> String {
    let name = name.trim().replace(|letter: char| letter.is_control() || letter == '#', "_");
    if name.is_empty() { "_".into() } else { unbroken(&name) }
}

/// Whether a file starts as `write` starts one: empty, or with an object and then a vertex in its shortest digits.
pub fn is_own(head: &[u8]) -> bool {
    let text = String::from_utf8_lossy(head);
    let is_shortest = |word: &str| word.parse::<f64>().is_ok_and(|number| format!("{number:?}") == word);
    let vertex = text.lines().nth(1).and_then(|line| line.strip_prefix("v "));
    text.is_empty() || (text.starts_with("o ") && vertex.is_some_and(|numbers| numbers.split(' ').all(is_shortest)))
}
