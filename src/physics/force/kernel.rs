//! Forces, each with its potential energy.

use std::ops::AddAssign;

use crate::math::{Lane, Scalar, Vec3};
use crate::physics::World;

/// What a force does to one particle, for each of its kilograms.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pull<L> {
    pub acceleration: Vec3<L>,
    pub potential: L,
}

impl<L: Lane> Pull<L> {
    #[inline(always)]
    pub fn zero() -> Self {
        Self { acceleration: Vec3::zero(), potential: L::zero() }
    }
}

impl<S: Scalar> Pull<S> {
    pub fn cast<L: Lane>(self) -> Pull<L> {
        Pull { acceleration: self.acceleration.cast(), potential: L::splat(self.potential.into()) }
    }
}

impl<L: Lane> AddAssign for Pull<L> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self =
            Self { acceleration: self.acceleration + other.acceleration, potential: self.potential + other.potential };
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Attractor<L> {
    pub position: Vec3<L>,
    pub strength: L,
    pub softening: L,
}

/// Gravity, whose potential is zero at the origin, and drag.
#[inline(always)]
pub fn ambient<L: Lane>(world: &World<L>, position: Vec3<L>, velocity: Vec3<L>) -> Pull<L> {
    Pull { acceleration: world.gravity - velocity * world.drag, potential: -world.gravity.dot(position) }
}

/// Newton's pull towards something `span` away, with Plummer's softening. At no distance there is none.
#[inline(always)]
pub fn attraction<L: Lane>(span: Vec3<L>, strength: L, softening: L) -> Pull<L> {
    // No cube of a distance is formed: in f32 it would overflow within the solar system.
    let nearness = L::splat(1.0).div_or_zero((span.dot(span) + softening * softening).sqrt());
    let depth = strength * nearness;
    Pull { acceleration: span * nearness * (depth * nearness), potential: -depth }
}
