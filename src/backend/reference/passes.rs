//! A step, written out. In the symbols of the papers: x is a position, d a displacement and w an inverse mass.

use std::ops::Range;

use crate::backend::Scratch;
use crate::backend::surroundings::{Mover, Surroundings};
use crate::error::Result;
use crate::kernel::air::Sail;
use crate::kernel::edge::restore_length;
use crate::kernel::emit::{birth_moment, first_motion, newborn};
use crate::kernel::hinge::restore_hinge;
use crate::kernel::integrate::correct;
use crate::kernel::tether::rein_in;
use crate::kernel::{Motion, Particle};
use crate::math::{Scalar, Vec3};
use crate::model::schedule::Patch;
use crate::model::{Body, Model, Moment, Pool, RollCall};
use crate::plan::{Start, Substep};

pub struct Step<'a, S> {
    pub moment: &'a Moment,
    /// The model's, as tearing has left it.
    pub pool: &'a Pool,
    pub model: &'a Model,
    pub around: Surroundings<S>,
}

impl<'a, S: Scalar> Step<'a, S> {
    pub fn new(model: &'a Model, pool: &'a Pool, moment: &'a Moment) -> Result<Self> {
        Ok(Self { moment, pool, model, around: Surroundings::over(model, moment)? })
    }

    pub fn w(&self, slot: u32) -> S {
        S::splat(self.pool.members[slot as usize].inverse_mass)
    }

    /// A free particle's sail and inverse mass. None in a vacuum.
    pub fn sail(&self, body: &Body, slot: u32) -> Option<(Sail<f64>, f64)> {
        let weight = body.weight(slot as usize);
        Some((self.model.air.as_ref()?.sail(body, weight.mass), weight.inverse_mass))
    }

    /// A free particle goes through its substeps alone. So does one of the pool's, in the step of its birth.
    pub fn advance(
        &self,
        body: &Body,
        roll: &RollCall,
        slot: u32,
        particle: &mut Particle<S>,
        mut substeps: Range<u32>,
        opening: bool,
    ) {
        let (around, integrator, rank) = (&self.around, self.moment.settings.integrator(body.family), roll.rank(slot));
        let mut mover = Mover { integrator, opening, substep: 0, radius: S::splat(body.radius), is_coupled: false };
        if rank >= roll.live || body.weight(slot as usize).is_pinned() || (rank < roll.elders && !body.is_free()) {
            return;
        }
        if let Some(emitter) = body.emitter().filter(|_| rank >= roll.elders) {
            let (born_in, share) = birth_moment(roll.births, rank - roll.elders);
            if substeps.contains(&born_in) {
                (mover.opening, mover.substep) = (true, born_in);
                let born = around.extract(mover, newborn(&emitter.nozzle, roll.number(rank)));
                let a = around.pull(born.position, born.carried).acceleration;
                let motion = around.within_limit(first_motion(&around.world, integrator, born.carried, a, share));
                *particle = around.kick(integrator, around.finish(mover, body.bullet, born, motion), None);
            }
            (substeps.start, mover.opening) = (substeps.start.max(born_in + 1), false);
        }
        let sail = self.sail(body, slot);
        for substep in substeps {
            mover.substep = substep;
            if let Some((sail, w)) = sail {
                *particle = around.blow(mover, *particle, None, sail.cast(), S::splat(w));
            }
            let start = around.extract(mover, *particle);
            let end = around.finish(mover, body.bullet, start, around.propose(mover, start));
            (*particle, mover.opening) = (around.kick(integrator, end, None), false);
        }
    }

    /// One phase of the pool's constraints.
    pub fn project(&self, particles: &mut [Particle<S>], scratch: &mut Scratch<S>, phase: u32, start: Start) {
        if let Start::Integrate { substep } = start {
            for (slot, mover) in self.movers(substep) {
                particles[slot] = self.around.extract(mover, particles[slot]);
                scratch.proposals[slot] = self.around.propose(mover, particles[slot]);
                scratch.displacements[slot] = scratch.proposals[slot].displacement;
            }
        }
        if phase == 0 && !self.pool.tethers.is_empty() {
            for (slot, _) in self.movers(Substep::default()) {
                let ballast = scratch.points.get(slot).map_or(S::zero(), |point| point.ballast);
                let own_share = S::splat(1.0) / (S::splat(1.0) + ballast);
                for tether in self.pool.tethers[slot] {
                    let d = &mut scratch.displacements[slot];
                    let reach = particles[slot].position - particles[tether.pin as usize].position + *d;
                    *d += rein_in(reach, S::splat(tether.length), own_share);
                }
            }
        }
        for patch in self.pool.schedule.phase(phase) {
            self.solve_patch(patch, particles, scratch, start == Start::LaterIteration);
        }
    }

    fn solve_patch(&self, patch: &Patch, particles: &[Particle<S>], scratch: &mut Scratch<S>, later_iteration: bool) {
        let (schedule, world) = (&self.pool.schedule, &self.around.world);
        let (d, members) = (&mut scratch.displacements, schedule.members_of(patch));
        let (edge_multipliers, hinge_multipliers) = scratch.multipliers.split_at_mut(schedule.edges.constraints.len());
        let slot = |place: u16| members[usize::from(place)] as usize;
        let ballast = |slot: usize| scratch.points.get(slot).map_or(S::zero(), |point| point.ballast);
        let w = |slot: usize| self.w(slot as u32) / (S::splat(1.0) + ballast(slot));
        let Pool { is_damped, has_linearised, .. } = *self.pool;
        // Positions and displacements are subtracted apart, so that the small one is not rounded away.
        let arm = |d: &[Vec3<S>], a: usize, b: usize| (particles[b].position - particles[a].position) + (d[b] - d[a]);
        let so_far = |multipliers: [S; 2]| if later_iteration { multipliers } else { [S::zero(); 2] };

        for number in schedule.hinges.span(&patch.hinge_colours) {
            let (hinge, multipliers) = (&schedule.hinges.constraints[number], &mut hinge_multipliers[number]);
            let corners @ [a, b, left, right] = hinge.particles.map(slot);
            let arms = [arm(d, a, b), arm(d, a, left), arm(d, a, right)];
            let shifts = [d[b] - d[a], d[left] - d[a], d[right] - d[a]];
            let (moves, summed) = restore_hinge(
                world,
                arms,
                shifts,
                corners.map(w),
                hinge.laws(is_damped, has_linearised),
                so_far(*multipliers),
            );
            (0..4).for_each(|corner| d[corners[corner]] += moves[corner]);
            *multipliers = summed;
        }
        for number in schedule.edges.span(&patch.edge_colours) {
            let (edge, multipliers) = (&schedule.edges.constraints[number], &mut edge_multipliers[number]);
            let (ends @ [a, b], [law, _]) = (edge.particles.map(slot), edge.laws(is_damped, has_linearised));
            let (moves, summed) =
                restore_length(world, arm(d, a, b), d[b] - d[a], ends.map(w), law, so_far(*multipliers)[0]);
            (0..2).for_each(|end| d[ends[end]] += moves[end]);
            multipliers[0] = summed;
        }
    }

    pub fn commit_pool(&self, particles: &mut [Particle<S>], scratch: &Scratch<S>, substep: Substep) {
        for (slot, mover) in self.movers(substep) {
            particles[slot] =
                self.commit(slot as u32, mover, particles[slot], scratch.proposals[slot], scratch.displacements[slot]);
        }
    }

    /// The end of a substep. What the constraints added to a displacement is added to the velocity too.
    pub fn commit(
        &self,
        slot: u32,
        mover: Mover<S>,
        particle: Particle<S>,
        proposed: Motion<S>,
        d: Vec3<S>,
    ) -> Particle<S> {
        let motion = correct(&self.around.world, proposed, d - proposed.displacement);
        let end = self.around.finish(mover, self.pool.members[slot as usize].bullet, particle, motion);
        if self.pool.has_joint_forces() { end } else { self.around.kick(mover.integrator, end, None) }
    }

    /// Each of the pool's particles that is not pinned.
    pub fn movers(&self, substep: Substep) -> impl Iterator<Item = (usize, Mover<S>)> {
        (0..self.pool.body_slots).filter_map(move |slot| Some((slot as usize, self.mover(slot, substep)?)))
    }

    pub fn mover(&self, slot: u32, Substep { number, opening }: Substep) -> Option<Mover<S>> {
        let (member, integrator) =
            (&self.pool.members[slot as usize], self.moment.settings.integrator(self.pool.family(slot)));
        (member.inverse_mass > 0.0).then(|| Mover {
            integrator,
            opening,
            substep: number,
            radius: S::splat(member.radius),
            is_coupled: true,
        })
    }
}
