//! The values that every kernel works with: a particle, its motion in a substep, and the constants of that substep.

use crate::math::{Lane, Scalar, Vec3};

/// What is the same for every particle in a substep.
#[derive(Clone, Copy, Debug)]
pub struct World<L> {
    pub gravity: Vec3<L>,
    pub drag: L,
    /// The substep's length.
    pub h: L,
    pub inverse_h: L,
    /// An impact slower than this is a body at rest, and does not bounce.
    pub resting_speed: L,
    /// The floor on a constraint's softness, as a share of its summed inverse mass.
    pub least_softness: L,
}

impl<S: Scalar> World<S> {
    #[inline(always)]
    pub fn cast<L: Lane>(&self) -> World<L> {
        World {
            gravity: self.gravity.cast(),
            drag: L::splat(self.drag.into()),
            h: L::splat(self.h.into()),
            inverse_h: L::splat(self.inverse_h.into()),
            resting_speed: L::splat(self.resting_speed.into()),
            least_softness: L::splat(self.least_softness.into()),
        }
    }
}

/// From 0 to 1 and with no jolt, as `time` goes from 0 to `duration`.
pub fn ease<S: Scalar>(time: S, duration: S) -> S {
    let share = if time.less(duration) { time / duration } else { S::splat(1.0) };
    share * share * (S::splat(3.0) - share - share)
}

/// What a particle keeps from one substep to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Particle<L> {
    pub position: Vec3<L>,
    /// The velocity as the integrator carries it: see [`integrate::carried_velocity`].
    pub carried: Vec3<L>,
}

impl<S: Scalar> Particle<S> {
    pub fn cast<L: Lane>(self) -> Particle<L> {
        Particle { position: self.position.cast(), carried: self.carried.cast() }
    }
}

/// Where a substep is taking a particle.
///
/// The displacement is kept apart from the position until the substep ends: in f32, gravity's share of it is smaller
/// than one rounding of a position 64 m from the origin.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion<L> {
    pub displacement: Vec3<L>,
    pub velocity: Vec3<L>,
}

impl<S: Scalar> Motion<S> {
    pub fn cast<L: Lane>(self) -> Motion<L> {
        Motion { displacement: self.displacement.cast(), velocity: self.velocity.cast() }
    }
}
