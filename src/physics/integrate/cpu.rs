//! Integrates free bodies on the cpu backend. A few particles at a time take all their substeps while in cache.

use crate::math::Vec3;
use std::ops::Range;

use rayon::prelude::*;

use super::kernel::commit;
use super::surroundings::{FloorOnly, Mover};
use crate::compute::lookahead::prefetch_all;
use crate::compute::threads::share;
use crate::compute::vector::Vector;
use crate::physics::particles::emitter::LiveSlots;
use crate::physics::{Motion, Particle};
use crate::scene::Integrator;
use crate::solver::cpu::coupled::CoupledParticles;
use crate::solver::cpu::lanes::Lanes;
use crate::solver::cpu::{Context, lanes, run_under};
use crate::world::Body;

/// The fewest particles that a thread takes at once.
const LEAST_TASK: usize = 1 << 12;
/// The most tasks for each thread. More would cost time, since each starts with nothing prefetched.
const TASKS_A_THREAD: usize = 32;
/// A task is split into this many streams, which are processed side by side: a core gets more memory bandwidth from
/// several sequential streams than from one.
const STREAMS: usize = 8;
/// The prefetch distance in each stream, in bytes.
const LEAD: usize = 768;

/// One `Pass::Advance`: takes some of a body's slots through a range of substeps.
pub struct Advance<'a, L> {
    pub step: &'a Context<'a, L>,
    pub body: &'a Body,
    pub live_slots: LiveSlots,
    pub slots: Range<usize>,
    pub substeps: Range<u32>,
    pub is_first_substep: bool,
}

impl<L: Vector> Advance<'_, L> {
    pub fn run(&self, particles: &mut [Particle<L>], work: u64) {
        let vectors = self.slots.start / L::WIDTH..self.slots.end.div_ceil(L::WIDTH);
        let length = vectors.len().div_ceil(TASKS_A_THREAD * rayon::current_num_threads()).max(LEAST_TASK / L::WIDTH);
        let tasks = particles[vectors.clone()].par_chunks_mut(length).enumerate();
        share(tasks, work, |(nth, task)| self.advance((vectors.start + nth * length) * L::WIDTH, task));
    }

    /// Advances the particles that a coupled emitter creates in this step. `first` is the body's first coupled slot.
    pub fn give_birth(&self, coupled: &mut CoupledParticles<L>, first: u32) {
        let newborns = (self.live_slots.born_earlier..self.live_slots.live)
            .map(|rank| (self.live_slots.oldest_slot + rank) % self.live_slots.slots);
        for slot in newborns.filter(|&slot| self.slots.contains(&(slot as usize))) {
            let mut particle = coupled.particle(first + slot);
            self.step.scalar.advance(
                self.body,
                &self.live_slots,
                slot,
                &mut particle,
                self.substeps.clone(),
                self.is_first_substep,
            );
            coupled.set_particle(first + slot, particle);
        }
    }

    /// Halves a task until all its lanes can take the same SIMD path, or it is a single vector.
    fn advance(&self, first: usize, vectors: &mut [Particle<L>]) {
        let slots = first..first + vectors.len() * L::WIDTH;
        if self.are_alike(&slots) {
            self.together(vectors);
        } else if self.live_slots.none_live(slots.start as u32..slots.end as u32) {
        } else if vectors.len() > 1 {
            let (low, high) = vectors.split_at_mut(vectors.len() / 2);
            self.advance(first + low.len() * L::WIDTH, high);
            self.advance(first, low);
        } else {
            self.one_at_a_time(slots, vectors);
        }
    }

    /// Whether these slots can share the SIMD path: all are in range and were born before the step, none is a pin or a
    /// bullet, and if there is air all have the same mass.
    fn are_alike(&self, slots: &Range<usize>) -> bool {
        let weights = self.body.weights.get(slots.clone()).unwrap_or(&self.body.weights[..1]);
        (self.slots.start <= slots.start && slots.end <= self.slots.end)
            && self.body.contact.bullet != Some(true)
            && self.live_slots.all_born_earlier(slots.start as u32..slots.end as u32)
            && !weights
                .iter()
                .any(|weight| weight.is_pinned() || (self.step.around.has_air() && *weight != self.body.weights[0]))
    }

    fn together(&self, vectors: &mut [Particle<L>]) {
        run_under::<L>(
            self.step.scalar.step_state.settings.integrator(self.body.family()),
            #[inline(always)]
            |integrator| self.substeps_of(integrator, vectors),
        );
    }

    #[inline(always)]
    fn substeps_of(&self, integrator: Integrator, vectors: &mut [Particle<L>]) {
        let around = &self.step.around;
        let floor_only = around.floor_only(integrator);
        if let Some(smooth) = floor_only.and_then(FloorOnly::smooth) {
            self.sweep(
                integrator,
                vectors,
                #[inline(always)]
                |mover, particle, residual| smooth.substep(mover, particle, residual),
            );
        } else if let Some(rough) = floor_only {
            self.sweep(
                integrator,
                vectors,
                #[inline(always)]
                |mover, particle, residual| rough.substep(mover, particle, residual),
            );
        } else {
            let is_guarded = L::splat(if self.body.contact.bullet.is_none() { 1.0 } else { 0.0 });
            self.sweep(
                integrator,
                vectors,
                #[inline(always)]
                |mover, particle, residual| {
                    let start = around.extract(mover, particle);
                    let end = self.step.finish(mover, is_guarded, start, around.propose(mover, start), residual);
                    around.kick(integrator, end, None)
                },
            );
        }
    }

    /// For every substep, applies the air and then `advance` to one vector of each stream, before moving to the next.
    #[inline(always)]
    fn sweep(
        &self,
        integrator: Integrator,
        vectors: &mut [Particle<L>],
        advance: impl Fn(Mover<L>, Particle<L>, &mut Vec3<L>) -> Particle<L>,
    ) {
        let radius = L::splat(self.body.contact.radius);
        let aero = self.step.scalar.aerodynamics(self.body, 0);
        let substeps = self.substeps.clone();
        let is_first_substep = self.is_first_substep;
        let stream_length = vectors.len().div_ceil(STREAMS);
        for nth in 0..stream_length {
            let mut residuals = [Vec3::zero(); STREAMS];
            for substep in substeps.clone() {
                let mover = Mover {
                    integrator,
                    is_first_substep: is_first_substep && substep == substeps.start,
                    substep,
                    radius,
                    is_coupled: false,
                };
                if let Some((aero, w)) = aero {
                    change_run(
                        vectors,
                        nth,
                        #[inline(always)]
                        |_, particle| self.step.around.blow(mover, particle, None, aero.cast(), L::splat(w)),
                    );
                }
                change_run(
                    vectors,
                    nth,
                    #[inline(always)]
                    |stream, particle| advance(mover, particle, &mut residuals[stream % STREAMS]),
                );
            }
        }
    }

    fn one_at_a_time(&self, slots: Range<usize>, vector: &mut [Particle<L>]) {
        for (lane, slot) in slots.enumerate().filter(|(_, slot)| self.slots.contains(slot)) {
            let mut particle = lanes::get(vector, lane);
            let substeps = self.substeps.clone();
            self.step.scalar.advance(
                self.body,
                &self.live_slots,
                slot as u32,
                &mut particle,
                substeps,
                self.is_first_substep,
            );
            lanes::set(vector, lane, particle);
        }
    }
}

impl<L: Vector> Context<'_, L> {
    /// [`Surroundings::finish`](super::surroundings::Surroundings::finish) for a vector with no bullets. Only the lanes
    /// that might have passed through something are swept, and only where `is_guarded` is positive.
    #[inline(always)]
    pub fn finish(
        &self,
        mover: Mover<L>,
        is_guarded: L,
        particle: Particle<L>,
        motion: Motion<L>,
        residual: &mut Vec3<L>,
    ) -> Particle<L> {
        let mut stopped = self.around.collide(mover, particle, motion, None);
        let is_swept = is_guarded.is_positive() & self.around.may_skip(mover, particle, motion, stopped);
        if L::any(is_swept) {
            stopped = self.sweep_lanes(L::select(is_swept, is_guarded, L::zero()), mover, particle, [motion, stopped]);
        }
        commit(&self.around.world, mover.integrator, particle, stopped, residual)
    }

    #[cold]
    #[inline(never)]
    fn sweep_lanes(&self, wanted: L, mover: Mover<L>, particle: Particle<L>, motions: [Motion<L>; 2]) -> Motion<L> {
        let Mover { integrator, is_first_substep, substep, radius, is_coupled } = mover;
        let [motion, mut stopped] = motions;
        for lane in (0..L::WIDTH).filter(|&lane| wanted.lane(lane) > 0.0) {
            let mover = Mover { integrator, is_first_substep, substep, radius: radius.lane(lane), is_coupled };
            if let Some(swept) = self.scalar.around.sweep(mover, false, particle.lane(lane), motion.lane(lane)) {
                stopped.set_lane(lane, swept);
            }
        }
        stopped
    }
}

/// Applies `change` to the `nth` vector of each stream, and prefetches ahead of it.
#[inline(always)]
fn change_run<T: Copy>(task: &mut [T], nth: usize, mut change: impl FnMut(usize, T) -> T) {
    let mut stream = 0;
    let stream_length = task.len().div_ceil(STREAMS);
    while let Some(vector) = task.get_mut(nth + stream * stream_length) {
        prefetch_all(std::ptr::from_ref(vector).addr() + LEAD, size_of::<T>());
        *vector = change(stream, *vector);
        stream += 1;
    }
}
