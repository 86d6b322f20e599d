//! Dust contact on the cpu backend. Whole vectors of specks are ruled out by the box round the cloth.

use std::ops::Range;

use rayon::prelude::*;

use super::kernel::{MovingBox, Path, enters_box};
use super::reference::MovingCloth;
use crate::compute::threads::share;
use crate::compute::vector::Vector;
use crate::math::Vec3;
use crate::physics::Particle;
use crate::solver::cpu::coupled::CoupledParticles;
use crate::solver::cpu::lanes::{self, Lanes};
use crate::solver::reference::{BodyParticles, Step};
use crate::world::{Home, Model};

/// The specks that a thread takes at once.
const TASK: usize = 256;

/// The cpu backend's working data for dust contact. It is all noted anew as each step begins.
pub struct DustSolver<L> {
    pub cloth: MovingCloth<f32>,
    /// For each body of dust, where each of its slots began the step.
    starts: Vec<Vec<Vec3<L>>>,
}

impl<L: Vector> DustSolver<L> {
    pub fn new(model: &Model) -> Self {
        let mut starts = vec![Vec::new(); model.bodies.len()];
        for body in model.dust_contact.iter().flat_map(|contact| contact.bodies()) {
            starts[body] = lanes::blanks(model.bodies[body].slots as usize);
        }
        Self { cloth: MovingCloth::new(), starts }
    }

    pub fn begin_step(&mut self, step: &Step<f32>, free: &[Vec<Particle<L>>], coupled: &CoupledParticles<L>) {
        self.cloth.begin_step(step, |slot| coupled.particle(slot).position);
        for body in step.dust_contact().bodies() {
            let starts = &mut self.starts[body];
            for (nth, slot) in step.model.bodies[body].coupled_slots().enumerate() {
                lanes::set(starts, nth, coupled.particle(slot).position);
            }
            let work = free[body].len() as u64;
            share((starts, &free[body]).into_par_iter(), work, |(start, particle)| *start = particle.position);
        }
    }

    /// Corrects some `slots` of a body, whose particles are either `free` or among the `coupled` ones.
    pub fn solve(
        &self,
        step: &Step<f32>,
        body: usize,
        free: &mut [Particle<L>],
        coupled: &mut CoupledParticles<L>,
        slots: &Range<u32>,
        work: u64,
    ) {
        let about = &step.model.bodies[body];
        let live_slots = about.live_slots(step.step_state);
        let starts = &self.starts[body];
        let stop = |slot: u32, particle| {
            self.cloth.stop(step, about, &live_slots, slot, lanes::get(starts, slot as usize), particle)
        };
        if let Home::Coupled { first, .. } = about.home {
            return slots.clone().for_each(|slot| coupled.update(first + slot, |particle| stop(slot, particle)));
        }
        let vectors = slots.start as usize / L::WIDTH..(slots.end as usize).div_ceil(L::WIDTH);
        let tasks = free[vectors.clone()].par_chunks_mut(TASK / L::WIDTH).enumerate();
        share(tasks, work, |(nth, task)| {
            let first = vectors.start + nth * (TASK / L::WIDTH);
            let near = self.near_lanes(&starts[first..], task, about.contact.radius);
            for ((number, vector), near) in (first..).zip(task).zip(near) {
                let own = (number * L::WIDTH) as u32..((number + 1) * L::WIDTH) as u32;
                // A newborn's path does not start where its slot began the step.
                let are_old = live_slots.all_born_earlier(own.clone());
                if are_old && near == 0 {
                    continue;
                }
                for (lane, slot) in own.enumerate() {
                    if slots.contains(&slot) && (!are_old || near >> lane & 1 != 0) {
                        vector.set_lane(lane, stop(slot, vector.lane(lane)));
                    }
                }
            }
        });
    }

    /// For each vector of a task, a bit for each lane whose path enters the box round the cloth.
    fn near_lanes(&self, starts: &[Vec3<L>], task: &[Particle<L>], radius: f64) -> [u32; TASK / 4] {
        let bounds = self.cloth.bounds();
        L::run(
            #[inline(always)]
            || {
                let bounds = MovingBox::<L> {
                    early_low: bounds.early_low.cast(),
                    early_high: bounds.early_high.cast(),
                    late_low: bounds.late_low.cast(),
                    late_high: bounds.late_high.cast(),
                };
                let mut near = [0; TASK / 4];
                for ((near, &start), particle) in near.iter_mut().zip(starts).zip(task) {
                    let path = Path { start, end: particle.position, birth: L::zero(), radius: L::splat(radius) };
                    *near = L::bits(enters_box(&bounds, &path));
                }
                near
            },
        )
    }
}
