//! The particles of one patch of the first phase, and the passes that need no others.

use std::ops::Range;

use super::Context;
use super::lanes::{self, Lanes, across, blanks};
use super::records::Records;
use super::simd::Vector;
use crate::backend::surroundings::Mover;
use crate::kernel::force::Pull;
use crate::kernel::integrate::{Integrator, Stages, correct, first_probe, stride};
use crate::kernel::tether::rein_in;
use crate::kernel::{Motion, Particle};
use crate::math::Vec3;
use crate::model::{Family, Pool};

pub struct Tile<L> {
    pub slots: Range<u32>,
    pub particles: Vec<Particle<L>>,
    pub proposals: Vec<Motion<L>>,
    /// Empty where no particle pulls another.
    pub probes: Vec<Motion<L>>,
    /// Empty where nothing is tethered.
    pub tethers: Vec<[Tether<L>; 2]>,
    members: Vec<Member<L>>,
    family: Family,
    has_bullets: bool,
}

/// A lane past the tile's end counts as a pin.
struct Member<L> {
    inverse_mass: L,
    radius: L,
}

#[derive(Clone, Copy)]
pub struct Tether<L> {
    /// A copy of the pin's position.
    pub pin: Vec3<L>,
    length: L,
}

impl<L: Vector> Member<L> {
    #[inline(always)]
    fn moves(&self) -> L::Mask {
        self.inverse_mass.is_positive()
    }

    #[inline(always)]
    fn mover(&self, integrator: Integrator, opening: bool) -> Mover<L> {
        Mover { integrator, opening, radius: self.radius }
    }
}

impl<L: Vector> Tile<L> {
    pub fn new(pool: &Pool, slots: Range<u32>) -> Self {
        let (own, count) = (slots.start as usize..slots.end as usize, slots.len());
        let members = pool.members[own.clone()].chunks(L::WIDTH).map(|members| Member {
            inverse_mass: across(members, |member| member.inverse_mass),
            radius: across(members, |member| member.radius),
        });
        let tethers = pool.tethers.get(own.clone()).unwrap_or_default().chunks(L::WIDTH).map(|tethers| {
            [0, 1].map(|nth| Tether { pin: Vec3::zero(), length: across(tethers, |pair| pair[nth].length) })
        });
        Self {
            particles: blanks(count),
            proposals: blanks(count),
            probes: blanks(if pool.has_joint_forces() { count } else { 0 }),
            tethers: tethers.collect(),
            members: members.collect(),
            family: pool.family(slots.start),
            has_bullets: pool.members[own].iter().any(|member| member.bullet),
            slots,
        }
    }

    fn integrator(&self, step: &Context<L>) -> Integrator {
        step.scalar.moment.settings.integrator(self.family)
    }

    pub fn probe(&mut self, step: &Context<L>, at_start: bool, opening: bool) {
        let (around, integrator) = (&step.around, self.integrator(step));
        L::run(
            #[inline(always)]
            || {
                for ((member, particle), probe) in self.members.iter().zip(&mut self.particles).zip(&mut self.probes) {
                    let next = if at_start {
                        particle
                            .set_where(member.moves(), around.extract(member.mover(integrator, opening), *particle));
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
                    let (particle, mover) = (self.particles[nth], member.mover(integrator, opening));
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

    pub fn integrate(&mut self, step: &Context<L>, opening: bool) {
        let (around, integrator) = (&step.around, self.integrator(step));
        L::run(
            #[inline(always)]
            || {
                for (nth, member) in self.members.iter().enumerate() {
                    let (particle, mover) = (&mut self.particles[nth], member.mover(integrator, opening));
                    particle.set_where(member.moves(), around.extract(mover, *particle));
                    self.proposals[nth].set_where(member.moves(), around.propose(mover, *particle));
                }
            },
        );
    }

    /// Readies the records for the constraints: from the proposals, or else as they are, and through the tethers.
    pub fn rein_in(&self, records: &mut Records, from_proposals: bool) {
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
                            d[nth] += rein_in(particles[nth].position - pin + d[nth], length);
                        }
                    }
                    for nth in 0..count {
                        records.store(first + nth, particles[nth].position, members[nth].inverse_mass, d[nth]);
                    }
                }
            },
        );
    }

    pub fn commit(&mut self, step: &Context<L>, records: &Records, opening: bool) {
        if self.has_bullets {
            return self.commit_one_at_a_time(step, records, opening);
        }
        let (around, integrator, kicks) = (&step.around, self.integrator(step), !step.scalar.pool.has_joint_forces());
        L::run(
            #[inline(always)]
            || {
                let each = self.members.iter().zip(&mut self.particles).zip(&self.proposals);
                for (nth, ((member, particle), &proposed)) in each.enumerate() {
                    let motion = correct(&around.world, proposed, records.displacements(nth) - proposed.displacement);
                    let end = around.collide_and_commit(member.mover(integrator, opening), *particle, motion, None);
                    particle.set_where(member.moves(), if kicks { around.kick(integrator, end, None) } else { end });
                }
            },
        );
    }

    fn commit_one_at_a_time(&mut self, step: &Context<L>, records: &Records, opening: bool) {
        for (place, slot) in self.slots.clone().enumerate() {
            if let Some(mover) = step.scalar.mover(slot, opening) {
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
