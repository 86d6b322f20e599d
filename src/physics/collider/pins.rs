//! Pins that are attached to a moving collider.

use super::Collider;
use super::binding::Binding;
use super::hierarchy::NO_TRIANGLE;
use super::kernel::{Meshes, Surface};
use crate::math::{Scalar, Vec3};
use crate::physics::Particle;
use crate::solver::plan::Substep;
use crate::solver::reference::Step;
use crate::world::{Alterations, Body, Home};

/// A pinned particle that moves with a collider.
#[derive(Clone, Copy, Debug)]
pub struct AttachedPin {
    pub slot: u32,
    pub binding: Binding,
}

/// The pins of a body that follow its collider. A pin that was added during the run stays where it was put.
pub fn attached_pins(
    alterations: &Alterations,
    body: &Body,
    colliders: &[Collider],
    surfaces: &[Surface<f64>],
    meshes: &Meshes,
) -> Vec<AttachedPin> {
    let carrier = body.pins_follow.map(|number| &colliders[number]).filter(|carrier| carrier.moves());
    let (Some(carrier), &Home::Coupled { first, .. }) = (carrier, &body.home) else { return Vec::new() };
    let bind = |index| Binding::new(surfaces, meshes, carrier.surfaces.start, body.start(index).position.wide());
    let is_altered = |index: &u32| alterations.bodies.get(&body.name).is_some_and(|own| own.pins.contains_key(index));
    let pins = (0..body.slots).filter(|index| body.weight(*index as usize).is_pinned() && !is_altered(index));
    pins.map(|index| AttachedPin { slot: first + index, binding: bind(index) }).collect()
}

impl<S: Scalar> Step<'_, S> {
    /// The position and velocity of an attached pin at the end of a substep.
    pub fn attached_pin_state(&self, AttachedPin { binding, .. }: &AttachedPin, substep: Substep) -> Particle<S> {
        let around = &self.around;
        let position = binding.bound(around, substep.number + 1).position;
        let carried = if binding.triangle == NO_TRIANGLE {
            around.surfaces(substep.number + 1)[binding.surface as usize].velocity_at(position).unwrap_or(Vec3::zero())
        } else {
            (position - binding.bound(around, substep.number).position) * around.world.inverse_h
        };
        Particle { position, carried }
    }
}
