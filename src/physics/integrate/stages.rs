//! Integration of coupled particles that have pair forces, where every stage needs a pass for those forces first.

use super::kernel::{Stages, carried_velocity, first_evaluation_point};
use crate::math::{Scalar, Vec3};
use crate::physics::{Motion, Particle};
use crate::scene::Integrator;
use crate::solver::Scratch;
use crate::solver::plan::Substep;
use crate::solver::reference::Step;

impl<S: Scalar> Step<'_, S> {
    pub fn set_evaluation_points(
        &self,
        particles: &mut [Particle<S>],
        scratch: &mut Scratch<S>,
        at_start: bool,
        substep: Substep,
    ) {
        let is_first_substep = substep.is_first_substep;
        for (slot, mover) in self.movers(substep) {
            scratch.evaluation_points[slot] = if at_start {
                particles[slot] = self.around.extract(mover, particles[slot]);
                first_evaluation_point(&self.around.world, mover.integrator, particles[slot], is_first_substep)
            } else {
                self.current_evaluation_point(particles[slot], slot, is_first_substep)
            };
        }
    }

    pub fn stage_coupled(
        &self,
        particles: &[Particle<S>],
        scratch: &mut Scratch<S>,
        number: u32,
        is_first_substep: bool,
    ) {
        for (slot, mover) in
            self.movers(Substep { number: 0, is_first_substep }).filter(|(_, mover)| number < mover.integrator.stages())
        {
            let so_far =
                Stages { evaluation_point: scratch.evaluation_points[slot], proposal: scratch.proposals[slot] };
            let next =
                self.around.stage(mover, number, particles[slot], so_far, Some(scratch.pair_forces[slot].acceleration));
            (scratch.evaluation_points[slot], scratch.proposals[slot]) = (next.evaluation_point, next.proposal);
            scratch.displacements[slot] = next.proposal.displacement;
        }
    }

    pub fn kick_coupled(&self, particles: &mut [Particle<S>], scratch: &Scratch<S>) {
        for (slot, mover) in self.movers(Substep::default()) {
            particles[slot] =
                self.around.kick(mover.integrator, particles[slot], Some(scratch.pair_forces[slot].acceleration));
        }
    }

    pub fn integrator(&self, slot: usize) -> Integrator {
        self.step_state.settings.integrator(self.coupled.family(slot as u32))
    }

    /// The evaluation point of a particle where it stands: no displacement, and the velocity that it carries.
    pub fn current_evaluation_point(&self, particle: Particle<S>, slot: usize, is_first_substep: bool) -> Motion<S> {
        let moves = self.coupled.members[slot].inverse_mass > 0.0;
        let velocity = carried_velocity(&self.around.world, self.integrator(slot), particle, is_first_substep);
        Motion { displacement: Vec3::zero(), velocity: if moves { velocity } else { Vec3::zero() } }
    }
}
