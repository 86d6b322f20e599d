//! Integration in a pool whose particles pull each other: every stage needs a pass for the forces first.

use std::ops::Range;

use super::passes::Step;
use crate::backend::Scratch;
use crate::kernel::force::{Pull, Spring, attraction, spring_pull};
use crate::kernel::integrate::{Integrator, Stages, first_probe, stride};
use crate::kernel::{Motion, Particle};
use crate::math::{Scalar, Vec3};
use crate::model::SpringEnd;
use crate::plan::Substep;

impl<S: Scalar> Step<'_, S> {
    pub fn probe(&self, particles: &mut [Particle<S>], scratch: &mut Scratch<S>, at_start: bool, substep: Substep) {
        let opening = substep.opening;
        for (slot, mover) in self.movers(substep) {
            scratch.probes[slot] = if at_start {
                particles[slot] = self.around.extract(mover, particles[slot]);
                first_probe(&self.around.world, mover.integrator, particles[slot], opening)
            } else {
                self.standing(particles[slot], slot, opening)
            };
        }
    }

    pub fn pull_springs(&self, particles: &[Particle<S>], scratch: &mut Scratch<S>, opening: bool) {
        for slot in 0..self.pool.body_slots as usize {
            scratch.joints[slot] = self.springs_on(slot, |slot| (particles[slot], scratch.probes[slot]), opening);
        }
    }

    /// `at` gives any slot's particle and probe. A far end under another integrator has other stages, so it is seen as
    /// it stands.
    #[inline]
    pub fn springs_on(&self, slot: usize, at: impl Fn(usize) -> (Particle<S>, Motion<S>), opening: bool) -> Pull<S> {
        let ((own, near), mass, mut sum) = (at(slot), S::splat(self.pool.members[slot].mass), Pull::zero());
        for &SpringEnd { other, spring } in self.pool.springs.of(slot as u32) {
            let (share, other) = (S::splat(if other < self.pool.body_slots { 0.5 } else { 1.0 }), other as usize);
            let ((theirs, probe), in_step) = (at(other), self.integrator(other) == self.integrator(slot));
            let far = if in_step { probe } else { self.standing(theirs, other, opening) };
            let span = (theirs.position - own.position) + (far.displacement - near.displacement);
            let [stiffness, rest, damping] = [spring.stiffness, spring.rest, spring.damping].map(S::splat);
            sum += spring_pull(Spring { stiffness, rest, damping }, span, far.velocity - near.velocity, mass, share);
        }
        sum
    }

    /// Each of a pair has half of its potential energy.
    pub fn gravitate(
        &self,
        particles: &[Particle<S>],
        scratch: &mut Scratch<S>,
        slots: &Range<u32>,
        sources: &Range<u32>,
    ) {
        let gravitation = self.pool.gravitation.unwrap_or_default();
        let at = |slot: u32| particles[slot as usize].position + scratch.probes[slot as usize].displacement;
        for slot in slots.clone() {
            let mut sum = Pull::zero();
            for source in sources.clone() {
                let mass = if source == slot { 0.0 } else { self.pool.members[source as usize].mass };
                sum += attraction(
                    at(source) - at(slot),
                    S::splat(gravitation.constant) * S::splat(mass),
                    S::splat(gravitation.softening),
                );
            }
            scratch.joints[slot as usize] += Pull { potential: sum.potential * S::splat(0.5), ..sum };
        }
    }

    pub fn stage_pool(&self, particles: &[Particle<S>], scratch: &mut Scratch<S>, number: u32, opening: bool) {
        for (slot, mover) in
            self.movers(Substep { number: 0, opening }).filter(|(_, mover)| number < mover.integrator.stages())
        {
            let so_far = Stages { probe: scratch.probes[slot], proposal: scratch.proposals[slot] };
            let next =
                self.around.stage(mover, number, particles[slot], so_far, Some(scratch.joints[slot].acceleration));
            (scratch.probes[slot], scratch.proposals[slot]) = (next.probe, next.proposal);
            scratch.displacements[slot] = next.proposal.displacement;
        }
    }

    pub fn kick_pool(&self, particles: &mut [Particle<S>], scratch: &Scratch<S>) {
        for (slot, mover) in self.movers(Substep::default()) {
            particles[slot] =
                self.around.kick(mover.integrator, particles[slot], Some(scratch.joints[slot].acceleration));
        }
    }

    fn integrator(&self, slot: usize) -> Integrator {
        self.moment.settings.integrator(self.pool.family(slot as u32))
    }

    fn standing(&self, particle: Particle<S>, slot: usize, opening: bool) -> Motion<S> {
        let moves = self.pool.members[slot].inverse_mass > 0.0;
        let velocity = stride(&self.around.world, self.integrator(slot), particle, opening);
        Motion { displacement: Vec3::zero(), velocity: if moves { velocity } else { Vec3::zero() } }
    }
}
