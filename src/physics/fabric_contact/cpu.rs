//! Fabric contact on the cpu backend: the reference's passes, with the pairs tested a vector at a time.

use rayon::prelude::*;

use super::bounds::ones;
use super::contacts::{Contact, Found, slack};
use super::guard::clearance;
use super::kernel::{Push, Round, push};
use super::path::{Path, arms, relative};
use super::proximity::proximity;
use super::reference::Particles;
use super::search::Pair;
use crate::compute::threads::share;
use crate::compute::vector::{Vector, by_column};
use crate::physics::Particle;
use crate::solver::cpu::coupled::CoupledParticles;
use crate::solver::cpu::lanes::{self, Lanes};
use crate::solver::reference::BodyParticles;

impl<L: Vector> BodyParticles<f32> for CoupledParticles<L> {
    #[inline(always)]
    fn update(&mut self, slot: u32, change: impl FnOnce(Particle<f32>) -> Particle<f32>) {
        self.set_particle(slot, change(self.particle(slot)));
    }
}

impl<L: Vector> Particles<f32> for CoupledParticles<L> {
    fn extend_paths(&self, mut paths: &mut [Path<f32>]) {
        let work = paths.len() as u64 / 4;
        // The last tiles hold anchors too, which have no paths.
        let parts = self.tiles.iter().map_while(|tile| paths.split_off_mut(..tile.slots.len().min(paths.len())));
        share((Vec::from_iter(parts), &self.tiles).into_par_iter(), work, |(paths, tile)| {
            for (place, path) in paths.iter_mut().enumerate() {
                *path = path.next(lanes::get(&tile.particles, place).position);
            }
        });
    }

    fn test_pairs(
        round: &Round<f32>,
        are_edges: bool,
        pairs: &mut [Pair],
        paths: &[Path<f32>],
        found: &mut Found<f32>,
    ) {
        L::run(
            #[inline(always)]
            || {
                for pairs in pairs.chunks_mut(L::WIDTH) {
                    test_vector::<L>(round, are_edges, pairs, paths, found);
                }
            },
        );
    }
}

/// Tests up to a vector of pairs, with the bits and in the order of [`Found::test`].
#[inline(always)]
fn test_vector<L: Vector>(
    round: &Round<f32>,
    are_edges: bool,
    pairs: &mut [Pair],
    paths: &[Path<f32>],
    found: &mut Found<f32>,
) {
    let pair = |lane: usize| &pairs[lane.min(pairs.len() - 1)];
    let mut rows = [[L::zero(); 8]; 4];
    for (nth, row) in rows.iter_mut().enumerate() {
        *row = by_column(
            #[inline(always)]
            |lane| &paths[pair(lane).slots[nth] as usize].row,
        );
    }
    let [starts, ends] = [arms(&rows, 0), arms(&rows, 4)];
    let reach = L::from_fn(|lane| pair(lane).reach);
    let near = proximity(are_edges, ends);
    let mut earlier = [[L::zero(); 4]; 4];
    for (nth, row) in earlier.iter_mut().enumerate() {
        *row = by_column(
            #[inline(always)]
            |lane| &paths[pair(lane).slots[nth] as usize].earlier,
        );
    }
    let earlier = relative(&earlier, near.levers);
    let wide = Round { relaxation: L::splat(round.relaxation.into()), parting: L::splat(round.parting.into()) };
    let Push { overlap, correction } =
        push(&wide, starts, ends, near, earlier, reach, L::from_fn(|lane| pair(lane).friction));
    let clearance = clearance(are_edges, starts, ends, near.normal, reach);
    let slacks = slack(ends, near, reach, clearance);
    pairs.iter_mut().zip(slacks.lanes()).for_each(|(pair, &slack)| pair.slack = slack);
    let is_safe = L::bits(clearance.is_positive());
    let can_move = L::bits((rows[0][3] + rows[1][3] + rows[2][3] + rows[3][3]).is_positive());
    for lane in ones((L::bits(overlap.is_positive()) | !is_safe) & can_move & !(u32::MAX << pairs.len())) {
        if is_safe >> lane & 1 == 0 {
            found.test(round, are_edges, &mut pairs[lane], paths);
        } else {
            let push = Push { overlap: overlap.lanes()[lane], correction: correction.lane(lane) };
            let levers = [
                near.levers[0].lane(lane),
                near.levers[1].lane(lane),
                near.levers[2].lane(lane),
                near.levers[3].lane(lane),
            ];
            found.contacts.push(Contact { slots: pairs[lane].slots, levers, push });
        }
    }
}
