//! A closed mesh that keeps its volume.

use super::{World, ease};
use crate::math::{Scalar, Vec3};

/// In seconds. Filling it at once would be an explosion.
pub const FILLING_TIME: f64 = 0.4;

/// A vertex's part of the volume at the end of the substep, and of the constraint's mobility.
///
/// `offset` is from any one vertex, and `area` is the gradient at the substep's start.
pub fn volume_share<S: Scalar>(offset: Vec3<S>, displacement: Vec3<S>, area: Vec3<S>, w: S) -> [S; 2] {
    [area.dot(offset * S::splat(1.0 / 3.0) + displacement), w * area.dot(area)]
}

/// Each vertex moves by its area times its inverse mass times this. `volumes` are at rest and when full.
pub fn pressure<S: Scalar>(world: &World<S>, [volume, mobility]: [S; 2], [rest, full]: [S; 2], time: S) -> S {
    let wanted = rest + (full - rest) * ease(time, S::splat(FILLING_TIME));
    (wanted - volume).div_or_zero(mobility + mobility * world.least_softness)
}
