//! The mathematics of a balloon: its volume constraint, the damping of its wobble, and its rolling resistance.

use crate::math::{Scalar, Vec3};
use crate::physics::{World, ease};

/// The time that a balloon takes to fill, in seconds. Filling it at once would be an explosion.
pub const FILLING_TIME: f64 = 0.4;
/// The share of its energy that a balloon's slowest wobble loses in each radian of its cycle.
pub const LOSS_FACTOR: f64 = 1.0;
/// The largest share of a wobble's velocity that one substep takes away.
pub const MOST_DAMPING: f64 = 0.25;
/// The torque that resists rolling, over the load times the radius. It is about that of a soft tyre.
pub const ROLLING_RESISTANCE: f64 = 0.02;

/// A vertex's contribution to the volume at the end of the substep, and to the constraint's mobility, Σ w |∇C|².
///
/// `offset` is from any one vertex of the balloon, and `area` is the volume's gradient at the substep's start.
pub fn volume_share<S: Scalar>(offset: Vec3<S>, displacement: Vec3<S>, area: Vec3<S>, w: S) -> [S; 2] {
    [area.dot(offset * S::splat(1.0 / 3.0) + displacement), w * area.dot(area)]
}

/// The multiplier of the volume constraint: each vertex moves by its area times its inverse mass times this. `rest` and
/// `full` are volumes, and `time` is the seconds since filling began.
pub fn pressure<S: Scalar>(world: &World<S>, [volume, mobility]: [S; 2], [rest, full]: [S; 2], time: S) -> S {
    let wanted = rest + (full - rest) * ease(time, S::splat(FILLING_TIME));
    (wanted - volume).div_or_zero(mobility + mobility * world.least_softness)
}

/// The share of the balloon's non-rigid motion that this substep takes away.
///
/// `push` is from [`pressure`]. A sphere of radius R and density ρ under a pressure p wobbles at ω² = 2p / ρR. So the
/// damping follows the pressure, and a slack bag has none.
pub fn damping<S: Scalar>(push: S, mobility: S, volume: S) -> S {
    let turn = (push.max(S::zero()) * mobility * S::splat(2.0 / 3.0)).div_or_zero(volume).sqrt();
    (turn * S::splat(LOSS_FACTOR)).min(S::splat(MOST_DAMPING))
}

/// The change that rolling resistance makes to a balloon's rotation in a substep. Its cause, hysteresis where the
/// surface flattens, is too local for a mesh to show.
///
/// `turn` is that rotation, relative to what the balloon rolls on. `load` is the mass-weighted mean of the depths that
/// colliders are about to push its vertices back by. A shell's moment of inertia is ⅔ m R².
pub fn rolling_resistance<S: Scalar>(turn: Vec3<S>, load: S, radius: S) -> Vec3<S> {
    -turn * (load * S::splat(1.5 * ROLLING_RESISTANCE)).div_or_zero(radius * turn.length()).min(S::splat(1.0))
}
