//! The pull of an attachment on one particle.

use crate::math::{Lane, Vec3};

/// An attached particle's speed for each metre that it is from its target, in 1/s.
pub const ATTACHMENT_RATE: f64 = 40.0;

/// What to add to the velocity of a particle that is `gap` short of its target. A gap longer than `reach` pulls no
/// harder, and the pull is applied `frequency` times a second.
///
/// An attachment sets a velocity before the constraints are solved. So its pull is bounded, and a released particle
/// keeps its velocity.
pub fn attachment_impulse<L: Lane>(gap: Vec3<L>, reach: L, velocity: Vec3<L>, frequency: L) -> Vec3<L> {
    gap * (reach.div_or_zero(gap.length().max(reach)) * frequency.min(L::splat(ATTACHMENT_RATE))) - velocity
}
