//! The cpu backend's pass for mutual gravity, over SIMD lanes and threads.

use std::ops::Range;

use rayon::prelude::*;

use super::kernel::{Pull, attraction};
use crate::compute::threads::share;
use crate::compute::vector::Vector;
use crate::math::Vec3;
use crate::solver::cpu::Context;
use crate::solver::cpu::coupled::CoupledParticles;
use crate::solver::cpu::lanes::{self, Lanes};

impl<L: Vector> CoupledParticles<L> {
    /// Adds the gravity of `sources` to the pair forces of `slots`. Each lane is a slot, and sums them in order.
    pub fn gravitate(&mut self, step: &Context<L>, slots: &Range<u32>, sources: &Range<u32>, work: u64) {
        let coupled = step.scalar.coupled;
        let gravitation = coupled.gravitation.unwrap_or_default();
        let source = |slot: u32| {
            let (tile, place) = self.homes[slot as usize].split();
            let position =
                self.particle(slot).position + lanes::get(&self.tiles[tile].evaluation_points, place).displacement;
            (slot, position, gravitation.constant as f32 * coupled.members[slot as usize].mass as f32)
        };
        let sources: Vec<_> = sources.clone().map(source).collect();
        share((&self.tiles, &mut self.pair_forces).into_par_iter(), work, |(tile, pair_forces)| {
            share(pair_forces.par_iter_mut().enumerate(), work / self.tiles.len() as u64, |(nth, pair_force)| {
                let first = tile.slots.start + (nth * L::WIDTH) as u32;
                let own = first..tile.slots.end.min(first + L::WIDTH as u32);
                if own.start < slots.end && slots.start < own.end {
                    let at = tile.particles[nth].position + tile.evaluation_points[nth].displacement;
                    let sum = L::run(
                        #[inline(always)]
                        || gravity_at(at, &own, &sources, L::splat(gravitation.softening)),
                    );
                    for (lane, _) in own.enumerate().filter(|(_, slot)| slots.contains(slot)) {
                        let mut total = pair_force.lane(lane);
                        let added = sum.lane(lane);
                        total += Pull { potential: added.potential * 0.5, ..added };
                        pair_force.set_lane(lane, total);
                    }
                }
            });
        });
    }
}

/// Each source is a slot, a position, and its mass times G. `own` are the lanes' slots: none attracts itself.
#[inline(always)]
fn gravity_at<L: Vector>(at: Vec3<L>, own: &Range<u32>, sources: &[(u32, Vec3<f32>, f32)], softening: L) -> Pull<L> {
    let mut sum = Pull::zero();
    for &(slot, position, strength) in sources {
        let mut strengths = L::splat(strength.into());
        if own.contains(&slot) {
            strengths = L::from_fn(|lane| if own.start + lane as u32 == slot { 0.0 } else { strength });
        }
        sum += attraction(position.cast() - at, strengths, softening);
    }
    sum
}
