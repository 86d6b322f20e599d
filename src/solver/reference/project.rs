//! The reference backend's projection of constraints.
//!
//! In the symbols of the papers, x is a position, d a displacement and w an inverse mass.

use std::array::from_fn;

use super::Step;
use crate::math::Scalar;
use crate::physics::cloth::tether::project_tether;
use crate::physics::constraint::{ConstraintKernel, Parameters};
use crate::physics::{ConstraintKind, Particle};
use crate::solver::Scratch;
use crate::solver::plan::{Start, Substep};
use crate::solver::schedule::{Patch, WithKernel};
use crate::world::CoupledParticles;

impl<S: Scalar> Step<'_, S> {
    /// Solves one phase of the schedule.
    pub fn project(
        &self,
        particles: &mut [Particle<S>],
        scratch: &mut Scratch<S>,
        phase: u32,
        start: Start,
        substep_number: u32,
    ) {
        if let Start::Integrate { substep } = start {
            for (slot, mover) in self.movers(substep) {
                particles[slot] = self.around.extract(mover, particles[slot]);
                scratch.proposals[slot] = self.around.propose(mover, particles[slot]);
                scratch.displacements[slot] = scratch.proposals[slot].displacement;
            }
        }
        if phase == 0 && !self.coupled.tethers.is_empty() {
            for (slot, _) in self.movers(Substep::default()) {
                let added_mass = scratch.points.get(slot).map_or(S::zero(), |point| point.added_mass);
                let own_share = S::splat(1.0) / (S::splat(1.0) + added_mass);
                for tether in self.coupled.tethers[slot] {
                    let d = &mut scratch.displacements[slot];
                    let reach = particles[slot].position - particles[tether.pin as usize].position + *d;
                    *d += project_tether(reach, S::splat(tether.length), own_share);
                }
            }
        }
        let excess_left = self.excess_left(substep_number);
        for patch in self.coupled.schedule.phase(phase) {
            for kind in ConstraintKind::ALL {
                kind.with(Sweep { step: self, patch, kind: kind as usize, particles, scratch, start, excess_left });
            }
        }
    }

    /// How much of its shrinking cloth has yet to do when a substep ends, from 1 to 0.
    pub fn excess_left(&self, number: u32) -> S {
        let shrinking = &self.coupled.shrinking;
        let time = self.end_of(Substep { number, is_first_substep: false });
        if shrinking.is_used() { shrinking.share_left(time) } else { S::zero() }
    }
}

/// A Gauss–Seidel sweep over one patch's constraints of one kind.
struct Sweep<'a, S> {
    step: &'a Step<'a, S>,
    patch: &'a Patch,
    kind: usize,
    particles: &'a [Particle<S>],
    scratch: &'a mut Scratch<S>,
    start: Start,
    excess_left: S,
}

impl<S: Scalar> WithKernel for Sweep<'_, S> {
    type Output = ();

    fn with<K: ConstraintKernel<N, ROWS>, const N: usize, const ROWS: usize>(self) {
        let Self { step, patch, kind, particles, scratch, start, excess_left } = self;
        let CoupledParticles { schedule, is_damped, has_linearised, shrinking, .. } = step.coupled;
        let members = schedule.members_of(patch);
        let d = &mut scratch.displacements;
        let added_mass = |slot: usize| scratch.points.get(slot).map_or(S::zero(), |point| point.added_mass);

        for number in schedule.kinds[kind].span(&patch.colours[kind]) {
            let constraint = &schedule.kinds[kind].constraints[number];
            let slots: [usize; N] = from_fn(|nth| members[usize::from(constraint.particles()[nth])] as usize);
            let shifts = slots.map(|slot| d[slot] - d[slots[0]]);
            // Positions and displacements are subtracted separately, so that a small displacement is not rounded away.
            let arms = from_fn(|nth| (particles[slots[nth]].position - particles[slots[0]].position) + shifts[nth]);
            let w = slots.map(|slot| step.w(slot as u32) / (S::splat(1.0) + added_mass(slot)));
            let packed = step.coupled.rows_of(constraint, ROWS);
            let excess = |nth: usize| S::splat(shrinking.excess(constraint.first_row as usize + nth).into());
            let rows = from_fn(|nth| Parameters {
                rest: if shrinking.is_used() {
                    S::splat(packed[nth].rest) + excess(nth) * excess_left
                } else {
                    S::splat(packed[nth].rest)
                },
                compliance: S::splat(packed[nth].compliance),
                damping_time: is_damped.then(|| S::splat(packed[nth].damping_time.into())),
                linearised: has_linearised.then(|| S::splat(constraint.is_linearised.into())),
            });
            let multipliers = &mut scratch.multipliers[schedule.first_of(kind) + number];
            let so_far = from_fn(|nth| if start == Start::LaterIteration { multipliers[nth] } else { S::zero() });

            let (moves, summed) = K::project(&step.around.world, arms, shifts, w, rows, so_far);
            (0..N).for_each(|nth| d[slots[nth]] += moves[nth]);
            multipliers[..ROWS].copy_from_slice(&summed);
        }
    }
}
