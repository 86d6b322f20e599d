//! The reference passes that advance free particles and end the coupled particles' substep.

use std::ops::Range;

use super::kernel::correct;
use super::surroundings::Mover;
use crate::math::{Scalar, Vec3};
use crate::physics::air::kernel::Aerodynamics;
use crate::physics::particles::emitter::LiveSlots;
use crate::physics::particles::kernel::{birth_time, first_motion, newborn};
use crate::physics::{Motion, Particle};
use crate::solver::Scratch;
use crate::solver::plan::Substep;
use crate::solver::reference::Step;
use crate::world::Body;

impl<S: Scalar> Step<'_, S> {
    /// A free particle's aerodynamic coefficients and inverse mass. None in a vacuum.
    pub fn aerodynamics(&self, body: &Body, slot: u32) -> Option<(Aerodynamics<f64>, f64)> {
        let weight = body.weight(slot as usize);
        Some((self.model.air.as_ref()?.aerodynamics(body, weight.mass), weight.inverse_mass))
    }

    /// Takes one particle through whole substeps alone: a free one, or a coupled one in the step of its birth.
    pub fn advance(
        &self,
        body: &Body,
        live_slots: &LiveSlots,
        slot: u32,
        particle: &mut Particle<S>,
        mut substeps: Range<u32>,
        is_first_substep: bool,
    ) {
        let around = &self.around;
        let integrator = self.step_state.settings.integrator(body.family());
        let rank = live_slots.rank(slot);
        let mut mover = Mover {
            integrator,
            is_first_substep,
            substep: 0,
            radius: S::splat(body.contact.radius),
            is_coupled: false,
        };
        if rank >= live_slots.live
            || body.weight(slot as usize).is_pinned()
            || (rank < live_slots.born_earlier && !body.is_free())
        {
            return;
        }
        let residual = &mut Vec3::zero();
        if let Some(emitter) = body.emitter().filter(|_| rank >= live_slots.born_earlier) {
            let (born_in, share) = birth_time(live_slots.births, rank - live_slots.born_earlier);
            if substeps.contains(&born_in) {
                (mover.is_first_substep, mover.substep) = (true, born_in);
                let born = around.extract(mover, newborn(&emitter.nozzle, live_slots.number(rank)));
                let a = around.acceleration(born.position, born.carried, None);
                let motion = around.within_limit(first_motion(&around.world, integrator, born.carried, a, share));
                *particle =
                    around.kick(integrator, around.finish_as(mover, body.contact.bullet, born, motion, residual), None);
            }
            (substeps.start, mover.is_first_substep) = (substeps.start.max(born_in + 1), false);
        }
        let aero = self.aerodynamics(body, slot);
        for substep in substeps {
            mover.substep = substep;
            if let Some((aero, w)) = aero {
                *particle = around.blow(mover, *particle, None, aero.cast(), S::splat(w));
            }
            let start = around.extract(mover, *particle);
            let end = around.finish_as(mover, body.contact.bullet, start, around.propose(mover, start), residual);
            (*particle, mover.is_first_substep) = (around.kick(integrator, end, None), false);
        }
    }

    pub fn commit_coupled(&self, particles: &mut [Particle<S>], scratch: &mut Scratch<S>, substep: Substep) {
        if substep.starts_step() {
            scratch.residuals.fill(Vec3::zero());
        }
        for (slot, mover) in self.movers(substep) {
            let residual = &mut scratch.residuals[slot];
            particles[slot] = self.commit(
                slot as u32,
                mover,
                particles[slot],
                scratch.proposals[slot],
                scratch.displacements[slot],
                residual,
            );
        }
    }

    /// Ends a coupled particle's substep. `d` is its displacement after the constraints, and what they added to it
    /// changes the velocity too.
    pub fn commit(
        &self,
        slot: u32,
        mover: Mover<S>,
        particle: Particle<S>,
        proposed: Motion<S>,
        d: Vec3<S>,
        residual: &mut Vec3<S>,
    ) -> Particle<S> {
        let motion = correct(&self.around.world, proposed, d - proposed.displacement);
        let member = &self.coupled.members[slot as usize];
        let bullet = (member.bullet || member.may_tunnel).then_some(member.bullet);
        let end = self.around.finish_as(mover, bullet, particle, motion, residual);
        if self.coupled.has_pair_forces() { end } else { self.around.kick(mover.integrator, end, None) }
    }
}
