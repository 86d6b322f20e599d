//! Triangulates the polygons of mesh files, and records them as the file had them.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use crate::geometry::{Mesh, MeshFile, Uv};

/// A face of a mesh file. `uvs` and `normals` each have one entry for each corner, or are ignored.
#[derive(Clone, Copy, Default)]
pub struct Polygon<'a> {
    pub corners: &'a [u32],
    pub uvs: &'a [Uv],
    pub normals: &'a [DVec3],
    pub material: Option<u32>,
}

impl Mesh {
    /// The record of the file that this mesh is being read from.
    pub(super) fn file_mut(&mut self) -> &mut MeshFile {
        Arc::make_mut(self.file.get_or_insert_default())
    }

    pub(super) fn add_polygon(&mut self, polygon: Polygon) {
        self.triangulate(polygon.corners, polygon.uvs);
        self.record(polygon);
    }

    /// Records the polygon that the latest triangles were made from.
    pub(super) fn record(&mut self, Polygon { corners, normals, material, .. }: Polygon) {
        let triangles = self.triangles.len();
        let file = self.file_mut();
        file.polygon_of_triangle.resize(triangles, file.material_of_polygon.len() as u32);
        file.material_of_polygon.push(material);
        if normals.len() == corners.len() {
            file.normals.resize(file.polygons.items.len(), Vec3::ZERO);
            file.normals.extend(normals.iter().map(|normal| normal.normalize_or_zero().as_vec3()));
        }
        file.polygons.push(corners);
    }

    /// Adds a polygon as triangles with its winding.
    ///
    /// A convex polygon becomes a fan. A concave one is ear-clipped, since a fan would cover its notches.
    fn triangulate(&mut self, corners: &[u32], uvs: &[Uv]) {
        let mut add = |triangle: [usize; 3]| {
            if uvs.len() == corners.len() {
                self.uvs.resize(self.triangles.len(), Default::default());
                self.uvs.push(triangle.map(|corner| uvs[corner]));
            } else if !self.uvs.is_empty() {
                self.uvs.push(Default::default());
            }
            self.triangles.push(triangle.map(|corner| corners[corner]));
        };
        let count = corners.len();
        let at = |corner: usize| self.points[corners[corner % count] as usize] - self.points[corners[0] as usize];
        let normal: DVec3 = (1..count - 1).map(|corner| at(corner).cross(at(corner + 1))).sum();
        let turns_left = |nth| (at(nth + 1) - at(nth)).cross(at(nth + 2) - at(nth + 1)).dot(normal) > 0.0;
        let Some(normal) = normal.try_normalize().filter(|_| !(0..count).all(turns_left)) else {
            return (1..count - 1).for_each(|corner| add([0, corner, corner + 1]));
        };

        let (u, v) = normal.any_orthonormal_pair();
        let outline = (0..count).map(|corner| [at(corner).dot(u), at(corner).dot(v)]);
        let mut ears: Vec<usize> = Vec::new();
        earcut::Earcut::new().earcut(outline, &[], &mut ears);
        for &[a, b, c] in ears.as_chunks().0 {
            let agrees = (at(b) - at(a)).cross(at(c) - at(a)).dot(normal) >= 0.0;
            add(if agrees { [a, b, c] } else { [a, c, b] });
        }
    }
}
