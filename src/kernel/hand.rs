//! A hand that holds particles.

use super::World;
use crate::math::{Lane, Vec3};

/// The share of its way that a held particle would go in a second.
pub const GRIP_RATE: f64 = 40.0;

/// What to add to the velocity of a particle that is `gap` short of its goal.
///
/// The hand sets a velocity and the constraints have the last word, so it can pull only so hard, and what it lets go flies on.
pub fn tug<L: Lane>(world: &World<L>, gap: Vec3<L>, reach: L, velocity: Vec3<L>) -> Vec3<L> {
    gap * (reach.div_or_zero(gap.length().max(reach)) * world.inverse_h.min(L::splat(GRIP_RATE))) - velocity
}
