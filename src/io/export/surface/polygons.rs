//! Joins a mesh's triangles into its file's polygons again, and turns the file's normals with the surface.

use glam::{DMat3, DVec3, Vec3};

use super::{Corner, Surface};
use crate::geometry::{MeshFile, Uv};

/// A mesh as it is simulated.
pub struct Triangulated<'a> {
    pub triangles: &'a [[u32; 3]],
    /// The same triangles before any cut or tear.
    pub whole: &'a [[u32; 3]],
    pub uvs: &'a [[Uv; 3]],
    pub file: Option<&'a MeshFile>,
}

impl Triangulated<'_> {
    /// Adds the faces to a surface that has its vertices and its materials.
    pub fn add_faces(&self, surface: &mut Surface, keeps_polygons: bool) {
        let own_color = surface.materials.len() - 1;
        let corner = |(nth, &vertex): (usize, &u32)| Corner {
            vertex,
            uv: self.uvs.as_flattened().get(nth).copied().unwrap_or_default(),
            normal: Vec3::ZERO,
        };
        let mut corners = Vec::from_iter(self.triangles.as_flattened().iter().enumerate().map(corner));
        let Some(file) = self.file else {
            return corners.as_chunks::<3>().0.iter().for_each(|&triangle| surface.add_face(triangle, own_color));
        };
        let places = self.places_in(file);
        if !file.normals.is_empty() {
            self.turn_normals(file, &places, surface, &mut corners);
        }
        for (polygon, run) in file.triangle_runs() {
            let material = file.material_of(run.start).unwrap_or(own_color);
            let own = 3 * run.start..3 * run.end;
            let sides = file.polygons.of(polygon).len();
            let is_wanted = keeps_polygons && sides > 3 && run.len() == sides - 2;
            match is_wanted.then(|| joined(&corners[own.clone()], &places[own.clone()], sides)).flatten() {
                Some(polygon) => surface.add_face(polygon, material),
                None => corners[own].as_chunks::<3>().0.iter().for_each(|&each| surface.add_face(each, material)),
            }
        }
    }

    /// For each corner of each triangle, its index among the corners of the file's polygons.
    fn places_in(&self, file: &MeshFile) -> Vec<usize> {
        let mut places = Vec::with_capacity(3 * self.whole.len());
        let mut by_vertex = Vec::new();
        for (polygon, run) in file.triangle_runs() {
            let vertices = file.polygons.of(polygon).iter().map(|&point| file.vertices[point as usize]);
            by_vertex.clear();
            by_vertex.extend(vertices.zip(file.polygons.starts[polygon as usize] as usize..));
            by_vertex.sort_unstable();
            let place = |&vertex: &u32| by_vertex[by_vertex.partition_point(|&(own, _)| own < Some(vertex))].1;
            places.extend(self.whole[run].as_flattened().iter().map(place));
        }
        places
    }

    /// Gives each corner its normal in the file, turned as the surface round its vertex has turned since.
    fn turn_normals(&self, file: &MeshFile, places: &[usize], surface: &Surface, corners: &mut [Corner]) {
        let mut at_rest = vec![DVec3::ZERO; surface.vertices.len()];
        for (corner, &place) in corners.iter().zip(places) {
            at_rest[corner.vertex as usize] = file.points[file.polygons.items[place] as usize];
        }
        let now = Vec::from_iter(surface.vertices.iter().map(|vertex| vertex.position));
        let turn = |(now, then): (DMat3, DMat3)| (now * then.transpose()).as_mat3();
        let turns = Vec::from_iter(self.tangent_frames(&now).zip(self.tangent_frames(&at_rest)).map(turn));
        for (corners, places) in corners.chunks_mut(3).zip(places.chunks(3)) {
            let side = if is_turned_over(places) { -1.0 } else { 1.0 };
            for (corner, &place) in corners.iter_mut().zip(places) {
                let normal = file.normals.get(place).copied().unwrap_or_default();
                corner.normal = (turns[corner.vertex as usize] * normal * side).normalize_or_zero();
            }
        }
    }

    /// For each vertex, axes that follow the surface: one of its edges, and its smooth normal.
    fn tangent_frames(&self, points: &[DVec3]) -> impl Iterator<Item = DMat3> + use<> {
        let mut axes = vec![[DVec3::ZERO; 2]; points.len()];
        for triangle in self.triangles {
            let [a, b, c] = triangle.map(|vertex| points[vertex as usize]);
            for (&vertex, edge) in triangle.iter().zip([b - a, c - b, a - c]) {
                let [tangent, normal] = &mut axes[vertex as usize];
                *tangent = edge;
                *normal += (b - a).cross(c - a);
            }
        }
        axes.into_iter().map(|[edge, area]| {
            let normal = area.normalize_or(DVec3::Y);
            let tangent = edge.reject_from_normalized(normal).normalize_or(normal.any_orthonormal_vector());
            DMat3::from_cols(tangent, normal.cross(tangent), normal)
        })
    }
}

/// Whether cleaning reversed a triangle, so that its corners run against its polygon's.
fn is_turned_over(places: &[usize]) -> bool {
    (0..3).filter(|&nth| places[nth] < places[(nth + 1) % 3]).count() < 2
}

/// The polygon that these triangles make up. None if a cut has parted them, or if it has a vertex twice.
fn joined(corners: &[Corner], places: &[usize], sides: usize) -> Option<Vec<Corner>> {
    let mut outline = Vec::from_iter(places.iter().zip(corners));
    outline.sort_by_key(|&(place, corner)| (place, corner.vertex));
    outline.dedup_by_key(|&mut (place, corner)| (place, corner.vertex));
    if is_turned_over(places) {
        outline[1..].reverse();
    }
    let is_whole = outline.len() == sides && outline.windows(2).all(|pair| pair[0].0 != pair[1].0);
    is_whole.then(|| outline.into_iter().map(|(_, &corner)| corner).collect())
}
