//! The particles of one patch of the first phase, and the passes that need no others.

use std::ops::Range;

use super::ahead::span;
use super::lanes::{self, Lanes, across, blanks};
use super::pool::Cell;
use super::records::{Records, store_quads};
use super::vector::Vector;
use super::{Context, run_under};
use crate::backend::surroundings::Mover;
use crate::kernel::air::{Sail, area_share};
use crate::kernel::contact::Response;
use crate::kernel::force::Pull;
use crate::kernel::integrate::{Integrator, Stages, commit, correct, first_probe, stride};
use crate::kernel::tether::rein_in;
use crate::kernel::{Motion, Particle, World};
use crate::math::Vec3;
use crate::model::{Family, Pool};
use crate::plan::Substep;

/// The vectors in a run.
const RUN: usize = 16;

pub struct Tile<L> {
    pub slots: Range<u32>,
    pub particles: Vec<Particle<L>>,
    pub proposals: Vec<Motion<L>>,
    /// Empty where no particle pulls another.
    pub probes: Vec<Motion<L>>,
    /// Empty where there is no air, balloon or tearing.
    pub areas: Vec<Vec3<L>>,
    /// Empty until something lends to it.
    pub ballasts: Vec<L>,
    members: Vec<Member<L>>,
    /// Empty where nothing is tethered.
    tethers: Vec<[Tether<L>; 2]>,
    /// Empty in a vacuum.
    sails: Vec<Sail<L>>,
    /// For each vector, the cells at the other corners of its triangles. A lane that has fewer names one cell twice.
    fans: Vec<Vec<[L; 2]>>,
    family: Family,
    has_bullets: bool,
}

/// A lane past the tile's end counts as a pin.
struct Member<L> {
    inverse_mass: L,
    radius: L,
}

#[derive(Clone, Copy)]
struct Tether<L> {
    /// Its cell.
    pin: L,
    length: L,
}

impl<L: Vector> Member<L> {
    #[inline(always)]
    fn moves(&self) -> L::Mask {
        self.inverse_mass.is_positive()
    }

    /// Changes all but the pins, which few vectors have.
    #[inline(always)]
    fn set<T: Lanes<L>>(&self, place: &mut T, value: T) {
        if L::any(self.inverse_mass.less(L::splat(f32::MIN_POSITIVE.into()))) {
            place.set_where(self.moves(), value);
        } else {
            *place = value;
        }
    }

    #[inline(always)]
    fn mover(&self, integrator: Integrator, Substep { number, opening }: Substep) -> Mover<L> {
        Mover { integrator, opening, substep: number, radius: self.radius, is_coupled: true }
    }
}

impl<L: Vector> Tile<L> {
    pub fn new(pool: &Pool, slots: Range<u32>) -> Self {
        let (own, count) = (slots.start as usize..slots.end as usize, slots.len());
        let sails = pool.sails.get(own.clone()).unwrap_or_default().chunks(L::WIDTH).map(|sails| Sail {
            face: across(sails, |sail| sail.face),
            lift: across(sails, |sail| sail.lift),
            skin: across(sails, |sail| sail.skin),
            scoop: across(sails, |sail| sail.scoop),
            bluff: across(sails, |sail| sail.bluff),
        });
        Self {
            particles: blanks(count),
            proposals: blanks(count),
            probes: blanks(count.min(pool.joint_slots())),
            areas: blanks(count.min(pool.area_slots())),
            ballasts: Vec::new(),
            members: Vec::new(),
            tethers: Vec::new(),
            sails: sails.collect(),
            fans: Vec::new(),
            family: pool.family(slots.start),
            has_bullets: pool.members[own].iter().any(|member| member.bullet),
            slots,
        }
    }

    /// Takes up all that tearing can change.
    pub fn refit(&mut self, pool: &Pool, homes: &[Cell]) {
        let (own, cell) =
            (self.slots.start as usize..self.slots.end as usize, |slot: u32| f64::from(homes[slot as usize].0));
        let members = pool.members[own.clone()].chunks(L::WIDTH).map(|members| Member {
            inverse_mass: across(members, |member| member.inverse_mass),
            radius: across(members, |member| member.radius),
        });
        let tethers = pool.tethers.get(own).unwrap_or_default().chunks(L::WIDTH).map(|pairs| {
            [0, 1].map(|nth| Tether {
                pin: across(pairs, |pair| cell(pair[nth].pin)),
                length: across(pairs, |pair| pair[nth].length),
            })
        });
        (self.members, self.tethers) = (members.collect(), tethers.collect());
        self.fans = vec![Vec::new(); self.areas.len()];
        for (place, slot) in self.slots.clone().enumerate().filter(|_| !pool.skin.corners.is_empty()) {
            let fan = &mut self.fans[place / L::WIDTH];
            for (nth, others) in pool.skin.around(slot).enumerate() {
                fan.resize(fan.len().max(nth + 1), [L::zero(); 2]);
                fan[nth]
                    .iter_mut()
                    .zip(others)
                    .for_each(|(cells, other)| cells.set_lane(place % L::WIDTH, cell(other) as f32));
            }
        }
    }

    pub fn spans(&self) -> [Range<usize>; 4] {
        [span(&self.particles), span(&self.proposals), span(&self.members), span(&self.tethers)]
    }

    pub fn list_positions(&self, positions: &mut [[f32; 4]]) {
        L::run(
            #[inline(always)]
            || {
                for nth in 0..self.particles.len() {
                    store_quads(self.particles[nth].position, &mut positions[nth * L::WIDTH..]);
                }
            },
        );
    }

    /// Its vectors, a few at a time, so that they stay in the first-level cache from one pass to the next.
    pub fn runs(&self) -> impl Iterator<Item = Range<usize>> + use<L> {
        let count = self.particles.len();
        (0..count).step_by(RUN).map(move |first| first..count.min(first + RUN))
    }

    pub fn sum_areas(&mut self, run: Range<usize>, positions: &[[f32; 4]]) {
        L::run(
            #[inline(always)]
            || {
                for nth in run {
                    let mut sum = Vec3::zero();
                    for &[next, last] in &self.fans[nth] {
                        sum += area_share(
                            self.particles[nth].position,
                            position(positions, next),
                            position(positions, last),
                        );
                    }
                    self.areas[nth] = sum;
                }
            },
        );
    }

    pub fn blow(&mut self, run: Range<usize>, step: &Context<L>, substep: Substep) {
        let integrator = self.integrator(step);
        L::run(
            #[inline(always)]
            || {
                for nth in run {
                    let (member, particle, area) =
                        (&self.members[nth], &mut self.particles[nth], Some(self.areas[nth]));
                    let mover = member.mover(integrator, substep);
                    member
                        .set(particle, step.around.blow(mover, *particle, area, self.sails[nth], member.inverse_mass));
                }
            },
        );
    }

    fn integrator(&self, step: &Context<L>) -> Integrator {
        step.scalar.moment.settings.integrator(self.family)
    }

    /// Out of every collider.
    pub fn extract(&mut self, run: Range<usize>, step: &Context<L>, substep: Substep) {
        let (around, integrator) = (&step.around, self.integrator(step));
        if around.surfaces(substep.number).is_empty() {
            return;
        }
        L::run(
            #[inline(always)]
            || {
                for nth in run {
                    let (member, particle) = (&self.members[nth], &mut self.particles[nth]);
                    member.set(particle, around.extract(member.mover(integrator, substep), *particle));
                }
            },
        );
    }

    pub fn probe(&mut self, run: Range<usize>, step: &Context<L>, at_start: bool, substep: Substep) {
        if at_start {
            self.extract(run.clone(), step, substep);
        }
        let (world, integrator, opening) = (&step.around.world, self.integrator(step), substep.opening);
        L::run(
            #[inline(always)]
            || {
                for nth in run {
                    let particle = self.particles[nth];
                    let next = if at_start {
                        first_probe(world, integrator, particle, opening)
                    } else {
                        Motion { displacement: Vec3::zero(), velocity: stride(world, integrator, particle, opening) }
                    };
                    self.members[nth].set(&mut self.probes[nth], next);
                }
            },
        );
    }

    /// Where no constraint follows, the commit takes the proposals from the records as they are.
    pub fn stage(
        &mut self,
        run: Range<usize>,
        step: &Context<L>,
        records: &mut Records,
        joints: &[Pull<L>],
        number: u32,
        opening: bool,
    ) {
        let integrator = self.integrator(step);
        L::run(
            #[inline(always)]
            || {
                for nth in run {
                    let (member, particle) = (&self.members[nth], self.particles[nth]);
                    if number < integrator.stages() {
                        let mover = member.mover(integrator, Substep { number: 0, opening });
                        let so_far = Stages { probe: self.probes[nth], proposal: self.proposals[nth] };
                        let next = step.around.stage(mover, number, particle, so_far, Some(joints[nth].acceleration));
                        member.set(&mut self.probes[nth], next.probe);
                        member.set(&mut self.proposals[nth], next.proposal);
                    }
                    records.store(nth, particle.position, member.inverse_mass, self.proposals[nth].displacement);
                }
            },
        );
    }

    pub fn integrate(&mut self, run: Range<usize>, step: &Context<L>, substep: Substep) {
        self.extract(run.clone(), step, substep);
        let (around, integrator) = (&step.around, self.integrator(step));
        let (members, particles, proposals) =
            (&self.members[run.clone()], &self.particles[run.clone()], &mut self.proposals[run]);
        run_under::<L>(
            integrator,
            #[inline(always)]
            move |integrator| {
                for nth in 0..members.len() {
                    let proposal = around.propose(members[nth].mover(integrator, substep), particles[nth]);
                    members[nth].set(&mut proposals[nth], proposal);
                }
            },
        );
    }

    /// Readies the records for the constraints: from the proposals, or else as they are, and through the tethers.
    pub fn rein_in(&self, run: Range<usize>, records: &mut Records, positions: &[[f32; 4]], from_proposals: bool) {
        L::run(
            #[inline(always)]
            move || {
                // Neighbours mostly hang from the same pins, so the last are kept.
                let mut anchors = [(L::splat(-1.0), Vec3::zero()); 2];
                for nth in run {
                    let x = self.particles[nth].position;
                    let mut d =
                        if from_proposals { self.proposals[nth].displacement } else { records.displacements(nth) };
                    let (mut w, mut own_share) = (self.members[nth].inverse_mass, L::splat(1.0));
                    if let Some(&ballast) = self.ballasts.get(nth) {
                        w = w / (L::splat(1.0) + ballast);
                        own_share = own_share / (L::splat(1.0) + ballast);
                    }
                    if let Some(tethers) = self.tethers.get(nth) {
                        for (&Tether { pin, length }, (last, anchor)) in tethers.iter().zip(&mut anchors) {
                            if L::any((pin - *last).abs().is_positive()) {
                                (*last, *anchor) = (pin, position(positions, pin));
                            }
                            d += rein_in(x - *anchor + d, length, own_share);
                        }
                    }
                    records.store(nth, x, w, d);
                }
            },
        );
    }

    /// Gives one vector what its contacts ask for.
    #[inline(always)]
    pub fn respond(
        &mut self,
        step: &Context<L>,
        records: &mut Records,
        nth: usize,
        substep: Substep,
        sum: Response<L>,
    ) {
        let (integrator, member, particle) = (self.integrator(step), &self.members[nth], &mut self.particles[nth]);
        let is_shoved = member.moves() & sum.shove.dot(sum.shove).is_positive();
        if L::any(is_shoved) {
            particle.set_where(is_shoved, step.around.shove(member.mover(integrator, substep), *particle, sum.shove));
        }
        records.store(nth, particle.position, member.inverse_mass, records.displacements(nth) + sum.push);
    }

    pub fn commit(&mut self, run: Range<usize>, step: &Context<L>, records: &Records, substep: Substep) {
        if self.has_bullets {
            return self.commit_one_at_a_time(run, step, records, substep);
        }
        let (around, integrator, first) = (&step.around, self.integrator(step), run.start);
        let (members, proposals) = (&self.members[run.clone()], &self.proposals[run.clone()]);
        let particles = &mut self.particles[run.clone()];
        if around.surfaces(substep.number).is_empty() {
            // With no list to go through, everything stays in registers.
            run_under::<L>(
                integrator,
                #[inline(always)]
                move |integrator| {
                    let world = around.world;
                    for nth in 0..members.len() {
                        let motion = corrected(&world, proposals[nth], records, first + nth);
                        let end = commit(&world, integrator, particles[nth], motion);
                        members[nth].set(&mut particles[nth], end);
                    }
                },
            );
        } else {
            L::run(
                #[inline(always)]
                move || {
                    for nth in 0..members.len() {
                        let motion = corrected(&around.world, proposals[nth], records, first + nth);
                        let mover = members[nth].mover(integrator, substep);
                        let end = around.collide_and_commit(mover, particles[nth], motion, None);
                        members[nth].set(&mut particles[nth], end);
                    }
                },
            );
        }
        if !step.scalar.pool.has_joint_forces() {
            self.kick(run, step, &[]);
        }
    }

    fn commit_one_at_a_time(&mut self, run: Range<usize>, step: &Context<L>, records: &Records, substep: Substep) {
        for (place, slot) in self.slots.clone().enumerate().take(run.end * L::WIDTH).skip(run.start * L::WIDTH) {
            if let Some(mover) = step.scalar.mover(slot, substep) {
                let (particle, proposed) = (lanes::get(&self.particles, place), lanes::get(&self.proposals, place));
                let end = step.scalar.commit(slot, mover, particle, proposed, records.0[place].displacement());
                lanes::set(&mut self.particles, place, end);
            }
        }
    }

    /// `joints` is empty where no particle pulls another.
    pub fn kick(&mut self, run: Range<usize>, step: &Context<L>, joints: &[Pull<L>]) {
        let integrator = self.integrator(step);
        if !integrator.kicks_again() {
            return;
        }
        L::run(
            #[inline(always)]
            || {
                for nth in run {
                    let (particle, joint) = (&mut self.particles[nth], joints.get(nth).map(|joint| joint.acceleration));
                    self.members[nth].set(particle, step.around.kick(integrator, *particle, joint));
                }
            },
        );
    }
}

/// A proposal, with all that has changed its vector's records since.
#[inline(always)]
fn corrected<L: Vector>(world: &World<L>, proposed: Motion<L>, records: &Records, nth: usize) -> Motion<L> {
    correct(world, proposed, records.displacements(nth) - proposed.displacement)
}

#[inline(always)]
fn position<L: Vector>(positions: &[[f32; 4]], cells: L) -> Vec3<L> {
    let [x, y, z, _] = L::fetch(positions, cells);
    Vec3::new(x, y, z)
}
