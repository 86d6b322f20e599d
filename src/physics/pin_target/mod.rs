//! Pins that the caller moves. Each goes in a straight line, and reaches its target as the step ends.

pub mod gpu;
pub mod kernel;
#[cfg(test)]
mod tests;

use crate::math::{Scalar, Vec3};
use crate::physics::Particle;
use crate::solver::reference::Step;
use crate::world::Model;

/// One pin and its target, in the form that backends use.
#[derive(Clone, Copy, Debug)]
pub struct PinTarget {
    /// The pin's slot among the coupled particles.
    pub slot: u32,
    pub goal: Vec3<f64>,
}

impl Model {
    /// The number of pins among the coupled particles, and so the most targets that there can be.
    pub fn coupled_pins(&self) -> usize {
        self.coupled.members.iter().filter(|member| member.weight().is_pinned()).count()
    }
}

impl<S: Scalar> Step<'_, S> {
    /// The position and velocity at the end of a substep of a pin that starts it at `position`.
    pub fn moved_pin(&self, pin: &PinTarget, position: Vec3<S>, substeps_left: u32) -> Particle<S> {
        kernel::move_pin(position, pin.goal.cast(), S::splat(substeps_left.into()), self.around.world.inverse_h)
    }
}
