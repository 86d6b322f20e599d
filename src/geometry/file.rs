//! What a mesh remembers of the file that it came from: the file's own vertices, polygons, normals and materials.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::{Adjacency, Mesh};

/// The file that a mesh was read from, as it was before welding and triangulation. Muslin fills this in, so that
/// `pin_vertices` and exports can go by the file's own vertices, polygons and materials.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MeshFile {
    /// The file's own vertices, in its order, units and axes.
    pub(crate) points: Vec<DVec3>,
    /// For each of `points`, the mesh's vertex. None if it is in no face.
    pub(crate) vertices: Vec<Option<u32>>,
    /// The corners of each polygon, as indices of `points`.
    pub(crate) polygons: Adjacency<u32>,
    /// For each of the mesh's triangles, the polygon that it is part of. The triangles of a polygon are consecutive.
    pub(crate) polygon_of_triangle: Vec<u32>,
    /// The unit normal at each of the polygons' corners, or zero. It ends after the last corner that has one.
    pub(crate) normals: Vec<Vec3>,
    /// For each polygon, its index in `materials`.
    pub(crate) material_of_polygon: Vec<Option<u32>>,
    pub(crate) materials: Vec<MaterialSlot>,
    /// The name of each of its animation clips. It is empty for a clip that has none.
    pub(crate) clips: Vec<String>,
}

/// A material that some of a file's polygons are drawn with.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MaterialSlot {
    pub name: String,
    /// The base colour, in linear RGB, by which the texture is multiplied. None if the file gives none.
    pub color: Option<[f32; 3]>,
    /// The base colour texture, as the bytes of an image file. Its top row is at v = 1.
    pub texture: Option<Arc<[u8]>>,
}

impl MeshFile {
    /// The index in `materials` of the material of one of the mesh's triangles.
    pub(crate) fn material_of(&self, triangle: usize) -> Option<usize> {
        self.material_of_polygon[self.polygon_of_triangle[triangle] as usize].map(|slot| slot as usize)
    }

    /// The number of the first of the file's vertices that became this vertex of the mesh.
    pub(crate) fn number_of(&self, vertex: u32) -> Option<usize> {
        self.vertices.iter().position(|&became| became == Some(vertex))
    }

    /// For each of the mesh's `count` vertices, the first of the file's that became it.
    pub(crate) fn firsts(&self, count: usize) -> Vec<u32> {
        let mut firsts = vec![0; count];
        for (number, vertex) in self.vertices.iter().enumerate().rev() {
            vertex.iter().for_each(|&vertex| firsts[vertex as usize] = number as u32);
        }
        firsts
    }

    /// Whether this still describes `mesh`. A program may have changed the mesh since it was read.
    pub(crate) fn fits(&self, mesh: &Mesh) -> bool {
        let is_in = |(triangles, polygon): (&[[u32; 3]], u32)| {
            let corners = self.polygons.of(polygon).iter().filter_map(|&corner| self.vertices[corner as usize]);
            let mut corners = Vec::from_iter(corners);
            corners.sort_unstable();
            triangles.as_flattened().iter().all(|vertex| corners.binary_search(vertex).is_ok())
        };
        self.polygon_of_triangle.len() == mesh.triangles.len()
            && self.vertices.iter().flatten().all(|&vertex| (vertex as usize) < mesh.points.len())
            && self.triangle_runs().map(|(polygon, run)| (&mesh.triangles[run], polygon)).all(is_in)
    }

    /// Each polygon that the mesh still has, with the range of its triangles.
    pub(crate) fn triangle_runs(&self) -> impl Iterator<Item = (u32, std::ops::Range<usize>)> {
        self.polygon_of_triangle.chunk_by(u32::eq).scan(0, |next, run| {
            *next += run.len();
            Some((run[0], *next - run.len()..*next))
        })
    }
}

/// The sRGB level, as a colour picker shows it, of a level that is linear in light.
pub fn srgb_from_linear(level: f64) -> f64 {
    if level <= 0.003_130_8 { 12.92 * level } else { 1.0 + 1.055 * (level.powf(1.0 / 2.4) - 1.0) }
}

/// The inverse of [`srgb_from_linear`].
pub fn linear_from_srgb(level: f64) -> f64 {
    if level <= 0.040_45 { level / 12.92 } else { ((level + 0.055) / 1.055).powf(2.4) }
}
