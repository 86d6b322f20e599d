//! What every pass is given, on the reference and on the scalar paths of the CPU backend.

use crate::error::Result;
use crate::math::{Scalar, Vec3};
use crate::physics::Particle;
use crate::physics::collider::driven::Driven;
use crate::physics::integrate::surroundings::{Mover, Surroundings};
use crate::solver::Scratch;
use crate::solver::plan::Substep;
use crate::world::{Body, CoupledParticles, Home, Model, StepState};

/// Access to the coupled particles in the middle of a substep, however a backend stores them.
pub trait Progress<S> {
    fn position(&self, slot: u32) -> Vec3<S>;
    /// See [`Particle::carried`]. A pin carries its velocity, and has no displacement.
    fn carried(&self, slot: u32) -> Vec3<S>;
    fn displacement(&self, slot: u32) -> Vec3<S>;
    /// The integrator's displacement, before any constraint or contact.
    fn proposal(&self, slot: u32) -> Vec3<S>;
    fn area(&self, slot: u32) -> Vec3<S>;
    fn displace(&mut self, slot: u32, by: Vec3<S>);
}

impl<S: Scalar> Progress<S> for (&[Particle<S>], &mut Scratch<S>) {
    fn position(&self, slot: u32) -> Vec3<S> {
        self.0[slot as usize].position
    }
    fn carried(&self, slot: u32) -> Vec3<S> {
        self.0[slot as usize].carried
    }
    fn displacement(&self, slot: u32) -> Vec3<S> {
        self.1.displacements[slot as usize]
    }
    fn proposal(&self, slot: u32) -> Vec3<S> {
        self.1.proposals[slot as usize].displacement
    }
    fn area(&self, slot: u32) -> Vec3<S> {
        self.1.areas[slot as usize]
    }
    fn displace(&mut self, slot: u32, by: Vec3<S>) {
        self.1.displacements[slot as usize] += by;
    }
}

/// Access to one body's particles by slot, however a backend stores them.
pub trait BodyParticles<S> {
    fn update(&mut self, slot: u32, change: impl FnOnce(Particle<S>) -> Particle<S>);
}

impl<S: Scalar> BodyParticles<S> for [Particle<S>] {
    fn update(&mut self, slot: u32, change: impl FnOnce(Particle<S>) -> Particle<S>) {
        self[slot as usize] = change(self[slot as usize]);
    }
}

/// The read-only inputs of one step. Each feature adds its scalar passes as methods.
pub struct Step<'a, S> {
    pub step_state: &'a StepState,
    /// The model's coupled particles, as tearing has left them.
    pub coupled: &'a CoupledParticles,
    pub model: &'a Model,
    pub around: Surroundings<S>,
}

impl<'a, S: Scalar> Step<'a, S> {
    pub fn new(
        model: &'a Model,
        coupled: &'a CoupledParticles,
        step_state: &'a StepState,
        driven: &Driven,
    ) -> Result<Self> {
        Ok(Self { step_state, coupled, model, around: Surroundings::over(model, step_state, driven)? })
    }

    pub fn w(&self, slot: u32) -> S {
        S::splat(self.coupled.members[slot as usize].inverse_mass)
    }

    /// The slot and the [`Mover`] of each coupled particle that is not pinned.
    pub fn movers(&self, substep: Substep) -> impl Iterator<Item = (usize, Mover<S>)> {
        (0..self.coupled.body_slots).filter_map(move |slot| Some((slot as usize, self.mover(slot, substep)?)))
    }

    pub fn mover(&self, slot: u32, Substep { number, is_first_substep }: Substep) -> Option<Mover<S>> {
        let member = &self.coupled.members[slot as usize];
        let integrator = self.step_state.settings.integrator(self.coupled.family(slot));
        let radius = S::splat(member.radius);
        let mover = Mover { integrator, is_first_substep, substep: number, radius, is_coupled: true };
        (member.inverse_mass > 0.0).then_some(mover)
    }

    /// Whether the particle in one of a body's own slots can move.
    pub fn is_movable(&self, body: &Body, slot: u32) -> bool {
        match body.home {
            Home::Free => !body.weight(slot as usize).is_pinned(),
            Home::Coupled { first, .. } => self.w(first + slot).is_positive(),
        }
    }

    /// The time at which a substep ends, in seconds.
    pub fn end_of(&self, substep: Substep) -> S {
        S::splat(self.step_state.time()) + self.around.world.h * S::splat((substep.number + 1).into())
    }
}
