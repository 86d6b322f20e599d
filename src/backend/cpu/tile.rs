//! The particles of one patch of the first phase, and the passes that need no others.

use std::ops::Range;

use super::Context;
use super::ahead::span;
use super::lanes::{self, Lanes, across, blanks};
use super::pool::Cell;
use super::records::{Records, store_quads};
use super::vector::Vector;
use crate::backend::surroundings::Mover;
use crate::kernel::air::{Sail, area_share};
use crate::kernel::contact::Response;
use crate::kernel::force::Pull;
use crate::kernel::integrate::{Integrator, Stages, correct, first_probe, stride};
use crate::kernel::tether::rein_in;
use crate::kernel::{Motion, Particle};
use crate::math::Vec3;
use crate::model::{Family, Pool};
use crate::plan::Substep;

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

    #[inline(always)]
    fn mover(&self, integrator: Integrator, Substep { number, opening }: Substep) -> Mover<L> {
        Mover { integrator, opening, substep: number, radius: self.radius }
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

    pub fn sum_areas(&mut self, positions: &[[f32; 4]]) {
        L::run(
            #[inline(always)]
            || {
                for nth in 0..self.areas.len() {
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

    pub fn blow(&mut self, step: &Context<L>, substep: Substep) {
        let integrator = self.integrator(step);
        L::run(
            #[inline(always)]
            || {
                for (nth, member) in self.members.iter().enumerate() {
                    let (mover, area) = (member.mover(integrator, substep), Some(self.areas[nth]));
                    let blown =
                        step.around.blow(mover, self.particles[nth], area, self.sails[nth], member.inverse_mass);
                    self.particles[nth].set_where(member.moves(), blown);
                }
            },
        );
    }

    fn integrator(&self, step: &Context<L>) -> Integrator {
        step.scalar.moment.settings.integrator(self.family)
    }

    pub fn probe(&mut self, step: &Context<L>, at_start: bool, substep: Substep) {
        let (around, integrator, opening) = (&step.around, self.integrator(step), substep.opening);
        L::run(
            #[inline(always)]
            || {
                for ((member, particle), probe) in self.members.iter().zip(&mut self.particles).zip(&mut self.probes) {
                    let next = if at_start {
                        particle
                            .set_where(member.moves(), around.extract(member.mover(integrator, substep), *particle));
                        first_probe(&around.world, integrator, *particle, opening)
                    } else {
                        let velocity = stride(&around.world, integrator, *particle, opening);
                        Motion { displacement: Vec3::zero(), velocity }
                    };
                    probe.set_where(member.moves(), next);
                }
            },
        );
    }

    pub fn stage(&mut self, step: &Context<L>, joints: &[Pull<L>], number: u32, opening: bool) {
        let integrator = self.integrator(step);
        L::run(
            #[inline(always)]
            || {
                for (nth, member) in self.members.iter().enumerate().filter(|_| number < integrator.stages()) {
                    let (particle, mover) =
                        (self.particles[nth], member.mover(integrator, Substep { number: 0, opening }));
                    let so_far = Stages { probe: self.probes[nth], proposal: self.proposals[nth] };
                    let next = step.around.stage(mover, number, particle, so_far, Some(joints[nth].acceleration));
                    self.probes[nth].set_where(member.moves(), next.probe);
                    self.proposals[nth].set_where(member.moves(), next.proposal);
                }
            },
        );
    }

    /// Where no constraint follows, the commit takes the proposals as they are.
    pub fn publish(&self, records: &mut Records) {
        L::run(
            #[inline(always)]
            || {
                for (nth, member) in self.members.iter().enumerate() {
                    records.store(
                        nth,
                        self.particles[nth].position,
                        member.inverse_mass,
                        self.proposals[nth].displacement,
                    );
                }
            },
        );
    }

    pub fn integrate(&mut self, step: &Context<L>, substep: Substep) {
        let (around, integrator) = (&step.around, self.integrator(step));
        L::run(
            #[inline(always)]
            || {
                for (nth, member) in self.members.iter().enumerate() {
                    let (particle, mover) = (&mut self.particles[nth], member.mover(integrator, substep));
                    particle.set_where(member.moves(), around.extract(mover, *particle));
                    self.proposals[nth].set_where(member.moves(), around.propose(mover, *particle));
                }
            },
        );
    }

    /// Readies the records for the constraints: from the proposals, or else as they are, and through the tethers.
    pub fn rein_in(&self, records: &mut Records, positions: &[[f32; 4]], from_proposals: bool) {
        const RUN: usize = 8;
        L::run(
            #[inline(always)]
            || {
                let mut d = [Vec3::zero(); RUN];
                for (run, members) in self.members.chunks(RUN).enumerate() {
                    let (first, count) = (run * RUN, members.len().min(RUN));
                    let particles = &self.particles[first..][..count];
                    for nth in 0..count {
                        d[nth] = if from_proposals {
                            self.proposals[first + nth].displacement
                        } else {
                            records.displacements(first + nth)
                        };
                    }
                    // A loop for each tether, since the second waits for the first.
                    for which in 0..if self.tethers.is_empty() { 0 } else { 2 } {
                        for nth in 0..count {
                            let Tether { pin, length } = self.tethers[first + nth][which];
                            d[nth] += rein_in(particles[nth].position - position(positions, pin) + d[nth], length);
                        }
                    }
                    for nth in 0..count {
                        let mut w = members[nth].inverse_mass;
                        if let Some(&ballast) = self.ballasts.get(first + nth) {
                            w = w / (L::splat(1.0) + ballast);
                        }
                        records.store(first + nth, particles[nth].position, w, d[nth]);
                    }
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

    pub fn commit(&mut self, step: &Context<L>, records: &Records, substep: Substep) {
        if self.has_bullets {
            return self.commit_one_at_a_time(step, records, substep);
        }
        let (around, integrator, kicks) = (&step.around, self.integrator(step), !step.scalar.pool.has_joint_forces());
        L::run(
            #[inline(always)]
            || {
                let each = self.members.iter().zip(&mut self.particles).zip(&self.proposals);
                for (nth, ((member, particle), &proposed)) in each.enumerate() {
                    let motion = correct(&around.world, proposed, records.displacements(nth) - proposed.displacement);
                    let end = around.collide_and_commit(member.mover(integrator, substep), *particle, motion, None);
                    particle.set_where(member.moves(), if kicks { around.kick(integrator, end, None) } else { end });
                }
            },
        );
    }

    fn commit_one_at_a_time(&mut self, step: &Context<L>, records: &Records, substep: Substep) {
        for (place, slot) in self.slots.clone().enumerate() {
            if let Some(mover) = step.scalar.mover(slot, substep) {
                let (particle, proposed) = (lanes::get(&self.particles, place), lanes::get(&self.proposals, place));
                let end = step.scalar.commit(slot, mover, particle, proposed, records.0[place].displacement());
                lanes::set(&mut self.particles, place, end);
            }
        }
    }

    pub fn kick(&mut self, step: &Context<L>, joints: &[Pull<L>]) {
        let integrator = self.integrator(step);
        L::run(
            #[inline(always)]
            || {
                for ((member, particle), joint) in self.members.iter().zip(&mut self.particles).zip(joints) {
                    particle
                        .set_where(member.moves(), step.around.kick(integrator, *particle, Some(joint.acceleration)));
                }
            },
        );
    }
}

#[inline(always)]
fn position<L: Vector>(positions: &[[f32; 4]], cells: L) -> Vec3<L> {
    let [x, y, z, _] = L::fetch(positions, cells);
    Vec3::new(x, y, z)
}
