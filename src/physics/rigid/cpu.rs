//! Solves manifolds with SIMD, one in each lane. The rest of the CPU backend's work on rigid bodies is the reference's.

use arrayvec::ArrayVec;

use super::contact::manifold::{ContactPoint, Manifold};
use super::contact::picks::MOST_POINTS;
use super::contact::problem::{Impulses, Problem};
use super::kernel::Solid;
use super::reference::contacts::{MANIFOLD_BATCH, Outcome};
use crate::compute::lookahead::prefetch_all;
use crate::compute::vector::Vector;
use crate::physics::World;
use crate::solver::cpu::lanes::Lanes;

/// The offset of the points that pad a lane. They are so far above their plane that they never touch it.
const PADDING_OFFSET: f64 = -1e9;

/// The places of a manifold in its batch, and of its outcome.
#[derive(Clone, Copy)]
struct Entry {
    manifold: u16,
    outcome: u16,
}

/// The CPU backend's way to solve a batch.
pub fn solve_in_lanes<L: Vector>(
    world: &World<f32>,
    solids: &[Solid<f32>],
    manifolds: &mut [Manifold<f32>],
    outcomes: &mut Vec<Outcome<f32>>,
    is_last: bool,
) {
    let entries = sorted(solids, manifolds);
    outcomes.resize(entries.len(), Outcome::new(&manifolds[0], Impulses::<L>::blank().lane(0)));
    prefetch_all(outcomes.as_ptr().addr(), size_of_val(&outcomes[..]));
    L::run(
        #[inline(always)]
        || {
            let world = world.cast::<L>();
            let mut problem = Problem::<L>::blank();
            let mut points = [ContactPoint::<L>::blank(); MOST_POINTS];
            for entries in entries.chunks(L::WIDTH) {
                let count = gather(entries, solids, manifolds, &mut problem, &mut points);
                let impulses = problem.solve(&world, &mut points[..count], is_last);
                for (lane, entry) in entries.iter().enumerate() {
                    let manifold = &mut manifolds[usize::from(entry.manifold)];
                    problem.lane(lane).store(manifold);
                    let solved = &points[count - manifold.points.len()..];
                    for (point, solved) in manifold.points.iter_mut().zip(solved) {
                        let ContactPoint { push, friction, fading, .. } = solved.lane(lane);
                        (point.push, point.friction, point.fading) = (push, friction, fading);
                    }
                    outcomes[usize::from(entry.outcome)] = Outcome::new(manifold, impulses.lane(lane));
                }
            }
        },
    );
}

/// The manifolds that touch, sorted by their work. A vector takes as long as its slowest lane.
fn sorted(solids: &[Solid<f32>], manifolds: &[Manifold<f32>]) -> ArrayVec<Entry, MANIFOLD_BATCH> {
    let mut by_work = [const { ArrayVec::<Entry, MANIFOLD_BATCH>::new_const() }; 2 * (MOST_POINTS + 1)];
    let taken = (0..).zip(manifolds).filter(|(_, manifold)| manifold.weight > 0.0);
    for (outcome, (number, manifold)) in (0..).zip(taken) {
        manifold.prefetch(solids);
        let is_impact = manifold.shock == 1.0;
        by_work[usize::from(is_impact) * (MOST_POINTS + 1) + manifold.points.len()]
            .push(Entry { manifold: number, outcome });
    }
    by_work.iter().rev().flatten().copied().collect()
}

/// Fills a lane for each entry, and returns the most points that any has. Spare lanes repeat the last entry.
#[inline(always)]
fn gather<L: Vector>(
    entries: &[Entry],
    solids: &[Solid<f32>],
    manifolds: &[Manifold<f32>],
    problem: &mut Problem<L>,
    points: &mut [ContactPoint<L>; MOST_POINTS],
) -> usize {
    let manifold = |lane: usize| &manifolds[usize::from(entries[lane.min(entries.len() - 1)].manifold)];
    let count = (0..entries.len()).map(|lane| manifold(lane).points.len()).max().unwrap_or(0);
    for point in &mut points[..count] {
        *point = ContactPoint { offset: L::splat(PADDING_OFFSET), ..Lanes::blank() };
    }
    for lane in 0..L::WIDTH {
        let manifold = manifold(lane);
        problem.set_lane(lane, Problem::new(manifold, solids));
        // The padding comes first, since a sweep turns back at the last point.
        for (lanes, &point) in points[count - manifold.points.len()..].iter_mut().zip(&manifold.points) {
            lanes.set_lane(lane, point);
        }
    }
    count
}
