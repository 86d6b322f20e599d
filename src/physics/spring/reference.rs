//! The reference pass that sums the forces of springs.

use super::SpringEnd;
use super::kernel::{Spring, spring_pull};
use crate::math::Scalar;
use crate::physics::force::kernel::Pull;
use crate::physics::{Motion, Particle};
use crate::solver::Scratch;
use crate::solver::reference::Step;

impl<S: Scalar> Step<'_, S> {
    pub fn pull_springs(&self, particles: &[Particle<S>], scratch: &mut Scratch<S>, is_first_substep: bool) {
        for slot in 0..self.coupled.body_slots as usize {
            scratch.pair_forces[slot] =
                self.springs_on(slot, |slot| (particles[slot], scratch.evaluation_points[slot]), is_first_substep);
        }
    }

    /// Sums the springs on one slot. `at` gives any slot's particle and evaluation point. A far end under another
    /// integrator has different stages, so it is taken where it stands.
    #[inline]
    pub fn springs_on(
        &self,
        slot: usize,
        at: impl Fn(usize) -> (Particle<S>, Motion<S>),
        is_first_substep: bool,
    ) -> Pull<S> {
        let ((own, near), mass, mut sum) = (at(slot), S::splat(self.coupled.members[slot].mass), Pull::zero());
        for &SpringEnd { other, spring } in self.coupled.springs.of(slot as u32) {
            let share = S::splat(if other < self.coupled.body_slots { 0.5 } else { 1.0 });
            let other = other as usize;
            let ((theirs, evaluation_point), in_step) = (at(other), self.integrator(other) == self.integrator(slot));
            let far =
                if in_step { evaluation_point } else { self.current_evaluation_point(theirs, other, is_first_substep) };
            let span = (theirs.position - own.position) + (far.displacement - near.displacement);
            let [stiffness, rest, damping] = [spring.stiffness, spring.rest, spring.damping].map(S::splat);
            sum += spring_pull(Spring { stiffness, rest, damping }, span, far.velocity - near.velocity, mass, share);
        }
        sum
    }
}
