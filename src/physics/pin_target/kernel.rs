//! One substep of a pin on its way to its target.

use crate::math::{Lane, Vec3};
use crate::physics::Particle;

/// Takes an equal share of the way that is left. `substeps_left` counts this substep, so the last ends on the goal.
pub fn move_pin<L: Lane>(position: Vec3<L>, goal: Vec3<L>, substeps_left: L, inverse_h: L) -> Particle<L> {
    let stride = (goal - position) * L::splat(1.0).div_or_zero(substeps_left);
    Particle { position: goal - stride * (substeps_left - L::splat(1.0)), carried: stride * inverse_h }
}
