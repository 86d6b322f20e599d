//! The forces between the pool's particles.

use std::ops::Range;

use rayon::prelude::*;

use super::Context;
use super::lanes::{self, Lanes};
use super::pool::Pool;
use super::threads::share;
use super::vector::Vector;
use crate::kernel::force::{Pull, attraction};
use crate::math::Vec3;

impl<L: Vector> Pool<L> {
    /// No two particles need have the same number of springs, so these go one at a time.
    pub fn pull_springs(&mut self, step: &Context<L>, opening: bool, work: u64) {
        let at = |slot: usize| {
            let (tile, place) = self.homes[slot].split();
            (lanes::get(&self.tiles[tile].particles, place), lanes::get(&self.tiles[tile].probes, place))
        };
        share((&self.tiles, &mut self.joints).into_par_iter(), work, |(tile, joints)| {
            for (place, slot) in (tile.slots.start..tile.slots.end.min(step.scalar.pool.body_slots)).enumerate() {
                lanes::set(joints, place, step.scalar.springs_on(slot as usize, at, opening));
            }
        });
    }

    /// A lane is a particle that is pulled, and takes its sources in order.
    pub fn gravitate(&mut self, step: &Context<L>, slots: &Range<u32>, sources: &Range<u32>, work: u64) {
        let pool = step.scalar.pool;
        let gravitation = pool.gravitation.unwrap_or_default();
        let source = |slot: u32| {
            let (tile, place) = self.homes[slot as usize].split();
            let position = self.particle(slot).position + lanes::get(&self.tiles[tile].probes, place).displacement;
            (slot, position, gravitation.constant as f32 * pool.members[slot as usize].mass as f32)
        };
        let sources: Vec<_> = sources.clone().map(source).collect();
        share((&self.tiles, &mut self.joints).into_par_iter(), work, |(tile, joints)| {
            share(joints.par_iter_mut().enumerate(), work / self.tiles.len() as u64, |(nth, joint)| {
                let first = tile.slots.start + (nth * L::WIDTH) as u32;
                let own = first..tile.slots.end.min(first + L::WIDTH as u32);
                if own.start < slots.end && slots.start < own.end {
                    let at = tile.particles[nth].position + tile.probes[nth].displacement;
                    let sum = L::run(
                        #[inline(always)]
                        || gravity_at(at, &own, &sources, L::splat(gravitation.softening)),
                    );
                    for (lane, _) in own.enumerate().filter(|(_, slot)| slots.contains(slot)) {
                        let (mut total, added) = (joint.lane(lane), sum.lane(lane));
                        total += Pull { potential: added.potential * 0.5, ..added };
                        joint.set_lane(lane, total);
                    }
                }
            });
        });
    }
}

/// Each source is a slot, a position and a strength. `own` are the lanes' slots.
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
