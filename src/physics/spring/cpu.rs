//! The cpu backend's pass that sums the forces of springs, shared among threads.

use rayon::iter::IntoParallelIterator;

use crate::compute::threads::share;
use crate::compute::vector::Vector;
use crate::solver::cpu::coupled::CoupledParticles;
use crate::solver::cpu::{Context, lanes};

impl<L: Vector> CoupledParticles<L> {
    /// Particles have different numbers of springs, so each is summed on its own, without SIMD.
    pub fn pull_springs(&mut self, step: &Context<L>, is_first_substep: bool, work: u64) {
        let at = |slot: usize| {
            let (tile, place) = self.homes[slot].split();
            (lanes::get(&self.tiles[tile].particles, place), lanes::get(&self.tiles[tile].evaluation_points, place))
        };
        share((&self.tiles, &mut self.pair_forces).into_par_iter(), work, |(tile, pair_forces)| {
            for (place, slot) in (tile.slots.start..tile.slots.end.min(step.scalar.coupled.body_slots)).enumerate() {
                lanes::set(pair_forces, place, step.scalar.springs_on(slot as usize, at, is_first_substep));
            }
        });
    }
}
