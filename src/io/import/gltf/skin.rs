//! Linear blend skinning: each vertex is moved by a weighted mean of its joints' matrices.

use glam::DMat4;

use super::accessor::as_index;
use super::buffers::Buffers;
use super::document::{Skin, item};
use super::primitive::Reader;

/// For each joint, the matrix from the mesh's bind pose to world space.
///
/// `world_from_node` is the pose, with a matrix for each node of the file.
pub fn joint_matrices(skin: &Skin, world_from_node: &[DMat4], buffers: &Buffers) -> Result<Vec<DMat4>, String> {
    let world_from_mesh = |(&joint, inverse_bind)| Ok(*item(world_from_node, joint, "node")? * inverse_bind);
    skin.joints.iter().zip(inverse_bind_matrices(skin, buffers)?).map(world_from_mesh).collect()
}

/// For each joint, the matrix from the mesh's bind pose to the joint's own frame.
pub fn inverse_bind_matrices(skin: &Skin, buffers: &Buffers) -> Result<Vec<DMat4>, String> {
    Ok(match skin.inverse_bind_matrices {
        Some(accessor) => buffers.read(accessor, skin.joints.len())?.iter().map(DMat4::from_cols_array).collect(),
        None => vec![DMat4::IDENTITY; skin.joints.len()],
    })
}

/// A `JOINTS_n` attribute with its `WEIGHTS_n`: four joints that move each vertex, and by how much.
pub struct Influences {
    joints: Vec<[f64; 4]>,
    weights: Vec<[f64; 4]>,
}

/// Every set of a primitive's influences. There are none if it is not bound to joints.
pub fn influences(reader: &Reader) -> Result<Vec<Influences>, String> {
    let mut sets = Vec::new();
    while let Some(joints) = reader.attribute(&format!("JOINTS_{}", sets.len()))? {
        let name = format!("WEIGHTS_{}", sets.len());
        let lacking = || format!("it has joints with no {name}; export the file again");
        sets.push(Influences { joints, weights: reader.attribute(&name)?.ok_or_else(lacking)? });
    }
    Ok(sets)
}

/// The joints that move one vertex, of the skin's `count`, with weights that sum to 1.
pub fn weighted_joints(sets: &[Influences], vertex: usize, count: usize) -> Result<Vec<(usize, f64)>, String> {
    let all = || sets.iter().flat_map(|set| set.joints[vertex].into_iter().zip(set.weights[vertex]));
    // Rounded weights do not sum to one. A vertex with no weight at all follows its first joint, as in viewers.
    let total: f64 = all().map(|(_, weight)| weight).sum();
    if total == 0.0 {
        return Ok(vec![(as_index(sets[0].joints[vertex][0], count, "joint")?, 1.0)]);
    }
    // A joint with zero weight is skipped, since exporters leave any index there.
    let weighted = all().filter(|&(_, weight)| weight != 0.0);
    weighted.map(|(joint, weight)| Ok((as_index(joint, count, "joint")?, weight / total))).collect()
}

/// The matrix that takes one vertex to the world.
pub fn blend(sets: &[Influences], vertex: usize, joint_matrices: &[DMat4]) -> Result<DMat4, String> {
    let joints = weighted_joints(sets, vertex, joint_matrices.len())?;
    Ok(joints.into_iter().map(|(joint, weight)| joint_matrices[joint] * weight).sum())
}
