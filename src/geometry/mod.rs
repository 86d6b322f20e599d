//! Triangle meshes: generating, cleaning, cutting and measuring them.

pub mod clean;
pub mod clip;
mod crossings;
mod curve;
mod cut;
mod file;
mod generate;
pub mod geodesic;
pub mod mannequin;
mod polygon;
mod polyline;
pub mod rig;
mod sets;
pub mod snap;
mod topology;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;

pub use self::crossings::{TriangleTree, triangles_cross};
pub use self::curve::Curve;
pub use self::cut::{cut, origins};
pub use self::file::{MaterialSlot, MeshFile, linear_from_srgb, srgb_from_linear};
pub use self::polygon::Polygon;
pub use self::polyline::Polyline;
pub use self::rig::{Rig, Skinning};
pub use self::sets::DisjointSets;
pub use self::topology::{Adjacency, MeshEdge};
use crate::math::Bounds;

/// Texture coordinates.
pub type Uv = [f32; 2];

/// An indexed triangle mesh, with optional UVs and vertex groups.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    pub points: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
    /// The UVs of each triangle's corners, so that a UV seam splits no vertex. Empty if the mesh has none.
    pub uvs: Vec<[Uv; 3]>,
    /// Named sets of vertices.
    pub groups: BTreeMap<String, Vec<u32>>,
    /// Named values that are painted on the vertices, one for each. NaN marks a vertex that has none.
    pub attributes: BTreeMap<String, Vec<f64>>,
    /// The file that the mesh was read from, if any.
    pub file: Option<Arc<MeshFile>>,
}

impl Mesh {
    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.points.iter().copied())
    }

    pub fn corners(&self, triangle: [u32; 3]) -> [DVec3; 3] {
        triangle.map(|corner| self.points[corner as usize])
    }

    /// The triangle's normal, scaled by its area.
    pub fn area_vector(&self, triangle: [u32; 3]) -> DVec3 {
        let [a, b, c] = self.corners(triangle);
        (b - a).cross(c - a) / 2.0
    }

    pub fn area_of(&self, triangle: [u32; 3]) -> f64 {
        self.area_vector(triangle).length()
    }

    pub fn area(&self) -> f64 {
        self.triangles.iter().map(|&triangle| self.area_of(triangle)).sum()
    }

    /// A triangle's signed contribution to the volume of a closed mesh whose triangles face outwards.
    pub fn volume_under(&self, triangle: [u32; 3]) -> f64 {
        (self.corners(triangle)[0] - self.points[0]).dot(self.area_vector(triangle)) / 3.0
    }
}
