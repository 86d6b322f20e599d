//! The forces that need no second particle.

use super::World;
use crate::math::{Lane, Vec3};

#[inline(always)]
pub fn acceleration<L: Lane>(world: &World<L>, velocity: Vec3<L>) -> Vec3<L> {
    world.gravity - velocity * world.drag
}

/// Potential energy for each kilogram, zero at the origin.
#[inline(always)]
pub fn potential<L: Lane>(world: &World<L>, position: Vec3<L>) -> L {
    -world.gravity.dot(position)
}
