//! The last stage of the host's search: keeps those candidate pairs that may come within reach during the forecast.

use super::bounds::ones;
use super::forecast::Forecast;
use super::kernel::reach;
use super::path::{arms, gather};
use super::proximity::{direction, proximity, separation, span};
use super::search::Pair;
use super::vertices::{FAR, Vertex};
use crate::compute::vector::{Vector, WIDEST};
use crate::math::{Lane, Vec3};

/// Candidates are tested once this many are waiting. An element offers at most 144 more.
const FULL: usize = 96;
const ROOM: usize = 256;

/// Takes candidates of one kind, and tests them a vector at a time. Those that pass keep their order.
pub struct Sieve<'a> {
    are_edges: bool,
    forecasts: &'a [Forecast],
    vertices: &'a [Vertex],
    waiting: [[u32; 4]; ROOM],
    count: usize,
    /// From `first_new` on, the pairs have no reach yet, and hold their least gap in its place.
    pairs: &'a mut Vec<Pair>,
    first_new: usize,
}

impl<'a> Sieve<'a> {
    pub fn new(are_edges: bool, forecasts: &'a [Forecast], vertices: &'a [Vertex], pairs: &'a mut Vec<Pair>) -> Self {
        Self { are_edges, forecasts, vertices, waiting: [[0; 4]; ROOM], count: 0, first_new: pairs.len(), pairs }
    }

    /// Takes a candidate for each bit that is set.
    #[inline(always)]
    pub fn offer(&mut self, mut bits: u64, candidate: impl Fn(usize) -> [u32; 4]) {
        let mut at = self.count;
        self.count += bits.count_ones() as usize;
        // Four are written however few are left, since the processor would guess the end of a shorter loop wrongly.
        loop {
            for place in &mut self.waiting[at..at + 4] {
                *place = candidate(bits.trailing_zeros() as usize % 64);
                bits &= bits.wrapping_sub(1);
            }
            at += 4;
            if bits == 0 {
                break;
            }
        }
    }

    #[inline(always)]
    pub fn sift_if_full<L: Vector>(&mut self) {
        if self.count >= FULL {
            self.sift::<L>(self.count / WIDEST * WIDEST);
        }
    }

    /// Tests what is still waiting, and keeps those of the new pairs whose gap is under their reach.
    #[inline(never)]
    pub fn finish<L: Vector>(&mut self) {
        self.sift::<L>(self.count);
        let mut kept = self.first_new;
        L::run(
            #[inline(always)]
            || {
                for first in (self.first_new..self.pairs.len()).step_by(L::WIDTH) {
                    let count = L::WIDTH.min(self.pairs.len() - first);
                    let mut slots = [[0; 4]; WIDEST];
                    slots.iter_mut().zip(&self.pairs[first..first + count]).for_each(|(own, pair)| *own = pair.slots);
                    let [reach, friction] = reach_and_friction::<L>(self.are_edges, &slots, self.vertices);
                    for (lane, &slots) in slots[..count].iter().enumerate() {
                        let is_kept = self.pairs[first + lane].reach < reach.lanes()[lane];
                        self.pairs[kept] =
                            Pair { slots, reach: reach.lanes()[lane], friction: friction.lanes()[lane], due_at: 0.0 };
                        kept += usize::from(is_kept);
                    }
                }
            },
        );
        self.pairs.truncate(kept);
    }

    /// Tests the first `count` candidates against the greatest reach that they could have.
    #[inline(never)]
    fn sift<L: Vector>(&mut self, count: usize) {
        let are_edges = self.are_edges;
        L::run(
            #[inline(always)]
            || {
                for first in (0..count).step_by(L::WIDTH) {
                    let slots = &self.waiting[first..first + L::WIDTH];
                    let rows = gather::<L, 8>(
                        slots,
                        #[inline(always)]
                        |slot| &self.forecasts[slot],
                    );
                    let starts = arms(&rows, 0);
                    let normal = proximity(are_edges, starts).normal;
                    let gap = separation(are_edges, starts, normal).min(separation(are_edges, arms(&rows, 4), normal));
                    let [a, b, c, d] = [rows[0][3], rows[1][3], rows[2][3], rows[3][3]];
                    let gap = gap - if are_edges { a.max(b) + c.max(d) } else { a + b.max(c).max(d) };
                    let real = !(u32::MAX << L::WIDTH.min(count - first));
                    // The lists are most of contact's memory, so they grow by a quarter, and do not double.
                    if self.pairs.spare_capacity_mut().len() < L::WIDTH {
                        self.pairs.reserve_exact(self.pairs.len() / 4 + 4 * L::WIDTH);
                    }
                    for lane in ones(L::bits(gap.less(rows[0][7] + rows[3][7])) & real) {
                        self.pairs.push(Pair {
                            slots: slots[lane],
                            reach: gap.lanes()[lane],
                            friction: 0.0,
                            due_at: 0.0,
                        });
                    }
                }
            },
        );
        self.waiting.copy_within(count..self.count, 0);
        self.count -= count;
    }
}

#[inline(always)]
fn reach_and_friction<L: Vector>(are_edges: bool, slots: &[[u32; 4]], vertices: &[Vertex]) -> [L; 2] {
    let rows = gather::<L, 8>(
        slots,
        #[inline(always)]
        |slot| vertices[slot].numbers(),
    );
    let body = |lane: usize, nth: usize| vertices[slots[lane][nth] as usize].body;
    let is_one_body = L::from_fn(|lane| u8::from(body(lane, 0) == body(lane, 3)).into());
    let at_rest = arms(&rows, 0);
    let direct = span(at_rest, proximity(are_edges, at_rest).levers).length();
    let [a, b, c, d] = [rows[0][3], rows[1][3], rows[2][3], rows[3][3]];
    let across_seams = if are_edges { a.min(b) + c.min(d) } else { a + b.min(c).min(d) };
    let rest_distance = L::select(is_one_body.is_positive(), direct, L::splat(FAR)).min(across_seams);
    let width = rows[0][7].min(rows[1][7]).min(rows[2][7].min(rows[3][7]));
    let least = rows[0][5].min(rows[1][5]).min(rows[2][5].min(rows[3][5]));
    [reach(rows[0][4] + rows[3][4], rest_distance, width, least), rows[0][6] * rows[3][6]]
}

/// False if a plane keeps an edge apart from a triangle for as long as their forecasts hold.
pub fn may_meet(slots: [u32; 5], forecasts: &[Forecast]) -> bool {
    let rows = slots.map(|slot| &forecasts[slot as usize]);
    let at = |column: usize| rows.map(|row| Vec3::new(row[column], row[column + 1], row[column + 2]));
    let times = [at(0), at(4)];
    let margins = Lane::max(rows[0][3], rows[1][3]) + Lane::max(rows[2][3], Lane::max(rows[3][3], rows[4][3]));
    let parts = |axis: Vec3<f32>| {
        times.iter().all(|points| {
            let [from, to, a, b, c] = points.map(|point| axis.dot(point - points[0]));
            Lane::min(from, to) - Lane::max(a, Lane::max(b, c)) > margins
        })
    };
    let [from, to, a, b, c] = times[0];
    let apart = (from - a) + (to - a) - ((b - a) + (c - a)) * (2.0 / 3.0);
    let normal = direction((b - a).cross(c - a));
    !(parts(direction(apart)) || parts(if normal.dot(apart) > 0.0 { normal } else { -normal }))
}
