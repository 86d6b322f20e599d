//! Fabric contact on the cpu backend: the reference's passes, with the pairs tested a vector at a time.

use rayon::prelude::*;

use super::bounds::ones;
use super::contacts::{Contact, Found, slack};
use super::guard::clearance;
use super::kernel::{Push, Round, push};
use super::path::{Path, arms, gather, relative};
use super::proximity::proximity;
use super::reference::Particles;
use super::search::Pair;
use crate::compute::threads::share;
use crate::compute::vector::{Vector, WIDEST};
use crate::math::Vec3;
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
        due: &[u16],
        paths: &[Path<f32>],
        found: &mut Found<f32>,
    ) {
        L::run(
            #[inline(always)]
            || {
                for due in due.chunks(L::WIDTH) {
                    test_vector::<L>(round, are_edges, pairs, due, paths, found);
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
    due: &[u16],
    paths: &[Path<f32>],
    found: &mut Found<f32>,
) {
    let mut slots = [[0; 4]; WIDEST];
    let mut reach = L::zero();
    let mut friction = L::zero();
    for (lane, &nth) in due.iter().enumerate().take(L::WIDTH) {
        let pair = &pairs[nth as usize];
        slots[lane] = pair.slots;
        reach.lanes_mut()[lane] = pair.reach;
        friction.lanes_mut()[lane] = pair.friction;
    }
    let rows = gather::<L, 8>(
        &slots,
        #[inline(always)]
        |slot| &paths[slot].row,
    );
    let [starts, ends] = [arms(&rows, 0), arms(&rows, 4)];
    let can_move = L::bits((rows[0][3] + rows[1][3] + rows[2][3] + rows[3][3]).is_positive());
    let near = proximity(are_edges, ends);
    let clearance = clearance(are_edges, starts, ends, near.normal, reach);
    let slacks = slack(ends, near, reach, clearance);
    due.iter().zip(slacks.lanes()).for_each(|(&nth, slack)| pairs[nth as usize].due_at += slack);

    let wide = Round { relaxation: L::splat(round.relaxation.into()), parting: L::splat(round.parting.into()) };
    let is_safe = L::bits(clearance.is_positive());
    // Friction has no part in the overlap, so the earlier motion is gathered only if some pair has one.
    let overlaps = L::bits(push(&wide, starts, ends, near, Vec3::zero(), reach, friction).overlap.is_positive());
    let active = (overlaps | !is_safe) & can_move & !(u32::MAX << due.len());
    if active == 0 {
        return;
    }
    let earlier = gather::<L, 4>(
        &slots,
        #[inline(always)]
        |slot| &paths[slot].earlier,
    );
    let Push { overlap, correction } =
        push(&wide, starts, ends, near, relative(&earlier, near.levers), reach, friction);
    for lane in ones(active) {
        if is_safe >> lane & 1 == 0 {
            found.test(round, are_edges, &pairs[due[lane] as usize], paths);
        } else {
            let push = Push { overlap: overlap.lanes()[lane], correction: correction.lane(lane) };
            let [a, b, c, d] = &near.levers;
            let levers = [a.lanes()[lane], b.lanes()[lane], c.lanes()[lane], d.lanes()[lane]];
            found.contacts.push(Contact { slots: slots[lane], levers, push });
        }
    }
}
