//! A mesh in a description: plain arrays, or the name of a file that is yet to be read.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::geometry::{MeshFile, Rig};

/// Where the mesh of a cloth or a collider comes from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
#[non_exhaustive]
pub enum MeshSource {
    /// The path of a mesh file, as a scene file gives it. [`Scene::description`](crate::Scene::description) reads such
    /// a file into arrays.
    File(String),
    /// The mesh itself.
    Arrays(Arc<MeshArrays>),
}

/// A triangle mesh as plain arrays. It is used as given: no vertex is welded or renumbered.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MeshArrays {
    /// The vertex positions, in metres. Every vertex must be in a triangle.
    pub positions: Vec<[f64; 3]>,
    /// The triangles, as indices of `positions`, anticlockwise as seen from outside. Each must have a non-zero area.
    pub triangles: Vec<[u32; 3]>,
    /// Texture coordinates for the corners of each triangle. It may be empty.
    pub uvs: Vec<[[f32; 2]; 3]>,
    /// Named sets of vertices, for `pin_groups` and seams.
    pub groups: BTreeMap<String, Vec<u32>>,
    /// Named values that are painted on the vertices, one for each, for a cloth's `maps`.
    pub attributes: BTreeMap<String, Vec<f64>>,
    /// The file that the mesh was read from, if any. It no longer applies once `triangles` has been changed.
    pub file: Option<Arc<MeshFile>>,
    /// For a collider that deforms, every position in each frame. The collider's `fps` is their rate.
    pub frames: Vec<Vec<[f32; 3]>>,
    /// For a `deformable` collider, the four joints that move each vertex. It may be empty.
    pub joints: Vec<[u32; 4]>,
    /// The weight of each of `joints`. Those of a vertex must sum to 1.
    pub weights: Vec<[f32; 4]>,
    /// The skeleton and clips of a glTF file. It is read only for a collider that has an `animation`, or is `deformable`.
    pub rig: Option<Arc<Rig>>,
}

impl MeshSource {
    pub(crate) fn file(&self) -> Option<&str> {
        if let Self::File(name) = self { Some(name) } else { None }
    }
}

impl From<MeshArrays> for MeshSource {
    fn from(arrays: MeshArrays) -> Self {
        Self::Arrays(arrays.into())
    }
}

impl From<String> for MeshSource {
    fn from(name: String) -> Self {
        Self::File(name)
    }
}

impl From<MeshSource> for String {
    fn from(source: MeshSource) -> Self {
        // A scene file cannot hold arrays. With this for a name, loading one fails and says why.
        source.file().unwrap_or("(arrays that a program gave)").into()
    }
}
