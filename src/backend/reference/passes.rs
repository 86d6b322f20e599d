//! A step, written out. In the symbols of the papers: x is a position, d a displacement and w an inverse mass.

use std::ops::Range;

use crate::backend::Scratch;
use crate::kernel::collide::{Surface, collide, extract};
use crate::kernel::edge::restore_length;
use crate::kernel::emit::{birth_moment, first_motion, newborn};
use crate::kernel::hinge::restore_angle;
use crate::kernel::integrate::{commit, correct, propose};
use crate::kernel::tether::rein_in;
use crate::kernel::{Motion, Particle, World};
use crate::math::{Scalar, Vec3};
use crate::model::schedule::Patch;
use crate::model::{Body, Model, Moment, Pool};
use crate::plan::Start;

pub struct Step<'a, S> {
    moment: &'a Moment,
    pool: &'a Pool,
    world: World<S>,
    surfaces: Vec<Surface<S>>,
}

impl<'a, S: Scalar> Step<'a, S> {
    pub fn new(model: &'a Model, moment: &'a Moment) -> Self {
        let surfaces = model.surfaces.iter().map(Surface::cast).collect();
        Self { moment, pool: &model.pool, world: moment.settings.world(), surfaces }
    }

    /// Free particles: each goes through its substeps alone.
    pub fn advance(
        &self,
        body: &Body,
        particles: &mut [Particle<S>],
        slots: &Range<u32>,
        substeps: &Range<u32>,
        opening: bool,
    ) {
        let (integrator, radius) = (self.moment.settings.integrator(body.family), S::splat(body.radius));
        let roll = body.roll_call(self.moment);
        for substep in substeps.clone() {
            let opening = opening && substep == substeps.start;
            for slot in slots.clone().filter(|&slot| !body.weight(slot as usize).is_pinned()) {
                let (particle, rank) = (&mut particles[slot as usize], roll.rank(slot));
                if rank >= roll.live {
                    continue;
                }
                let birth = (rank >= roll.elders).then(|| birth_moment(roll.births, rank - roll.elders));
                let motion = match (birth, body.emitter()) {
                    (Some((born_in, _)), _) if substep < born_in => continue,
                    (Some((born_in, share)), Some(emitter)) if substep == born_in => {
                        *particle = newborn(&emitter.nozzle, roll.number(rank));
                        self.extract_from_all(particle, radius);
                        first_motion(&self.world, integrator, *particle, share)
                    }
                    _ => {
                        self.extract_from_all(particle, radius);
                        propose(&self.world, integrator, *particle, opening)
                    }
                };
                self.collide_and_commit(particle, motion, radius);
            }
        }
    }

    /// One phase of the pool's constraints.
    pub fn project(&self, particles: &mut [Particle<S>], scratch: &mut Scratch<S>, phase: u32, start: Start) {
        if let Start::Integrate { opening } = start {
            for (slot, radius) in self.moving_members() {
                self.extract_from_all(&mut particles[slot], radius);
                scratch.proposals[slot] =
                    propose(&self.world, self.moment.settings.cloth_integrator, particles[slot], opening);
                scratch.displacements[slot] = scratch.proposals[slot].displacement;
            }
        }
        if phase == 0 && !self.pool.tethers.is_empty() {
            for (slot, _) in self.moving_members() {
                for tether in self.pool.tethers[slot] {
                    let d = &mut scratch.displacements[slot];
                    let reach = particles[slot].position - particles[tether.pin as usize].position + *d;
                    *d += rein_in(reach, S::splat(tether.length));
                }
            }
        }
        for patch in self.pool.schedule.phase(phase) {
            self.solve_patch(patch, particles, scratch, start == Start::LaterIteration);
        }
    }

    fn solve_patch(&self, patch: &Patch, particles: &[Particle<S>], scratch: &mut Scratch<S>, later_iteration: bool) {
        let schedule = &self.pool.schedule;
        let (d, members) = (&mut scratch.displacements, schedule.members_of(patch));
        let (edge_multipliers, hinge_multipliers) = scratch.multipliers.split_at_mut(schedule.edges.constraints.len());
        let slot = |place: u16| members[usize::from(place)] as usize;
        let w = |slot: usize| S::splat(self.pool.members[slot].inverse_mass);
        // Positions and displacements are subtracted apart, so that the small one is not rounded away.
        let arm = |d: &[Vec3<S>], a: usize, b: usize| (particles[b].position - particles[a].position) + (d[b] - d[a]);
        let so_far = |multiplier: S| if later_iteration { multiplier } else { S::zero() };

        for number in schedule.edges.span(&patch.edge_colours) {
            let (edge, multiplier) = (&schedule.edges.constraints[number], &mut edge_multipliers[number]);
            let ends @ [a, b] = edge.particles.map(slot);
            let (rest, compliance, moves) = (S::splat(edge.rest), S::splat(edge.compliance), &mut [Vec3::zero(); 2]);
            (*moves, *multiplier) =
                restore_length(&self.world, arm(d, a, b), ends.map(w), rest, compliance, so_far(*multiplier));
            (0..2).for_each(|end| d[ends[end]] += moves[end]);
        }
        for number in schedule.hinges.span(&patch.hinge_colours) {
            let (hinge, multiplier) = (&schedule.hinges.constraints[number], &mut hinge_multipliers[number]);
            let corners @ [a, b, left, right] = hinge.particles.map(slot);
            let arms = [arm(d, a, b), arm(d, a, left), arm(d, a, right)];
            let (rest, compliance, moves) = (S::splat(hinge.rest), S::splat(hinge.compliance), &mut [Vec3::zero(); 4]);
            (*moves, *multiplier) =
                restore_angle(&self.world, arms, corners.map(w), rest, compliance, so_far(*multiplier));
            (0..4).for_each(|corner| d[corners[corner]] += moves[corner]);
        }
    }

    /// The end of the pool's substep. What the constraints added to a displacement is added to the velocity too.
    pub fn commit_pool(&self, particles: &mut [Particle<S>], scratch: &Scratch<S>) {
        for (slot, radius) in self.moving_members() {
            let proposed = scratch.proposals[slot];
            let motion = correct(&self.world, proposed, scratch.displacements[slot] - proposed.displacement);
            self.collide_and_commit(&mut particles[slot], motion, radius);
        }
    }

    /// The slot and the radius of each of the pool's particles that is not pinned.
    fn moving_members(&self) -> impl Iterator<Item = (usize, S)> {
        let members = self.pool.members.iter().enumerate();
        members.filter(|(_, member)| member.inverse_mass > 0.0).map(|(slot, member)| (slot, S::splat(member.radius)))
    }

    #[inline(always)]
    fn extract_from_all(&self, particle: &mut Particle<S>, radius: S) {
        for surface in &self.surfaces {
            particle.position = extract(surface, particle.position, radius);
        }
    }

    #[inline(always)]
    fn collide_and_commit(&self, particle: &mut Particle<S>, mut motion: Motion<S>, radius: S) {
        for surface in &self.surfaces {
            motion = collide(&self.world, surface, particle.position, particle.carried, motion, radius);
        }
        *particle = commit(*particle, motion);
    }
}
