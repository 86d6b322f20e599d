//! A patch's constraints, one in each lane.

use std::ops::Range;

use arrayvec::ArrayVec;

use super::ahead::{Ahead, Upcoming, span};
use super::lanes::Lanes;
use super::records::{Records, shifts};
use super::simd::Place;
use super::vector::Vector;
use crate::kernel::World;
use crate::kernel::constraint::{Law, arm_for_gradient};
use crate::kernel::edge::Line;
use crate::kernel::hinge::Fold;
use crate::math::Vec3;
use crate::model::Pool;
use crate::model::schedule::{self, Coloured, colour};

/// The most vectors in a group.
const GROUP: usize = 4;
/// Something for each vector of a group. Unlike an array, it costs nothing to make.
type Each<T> = ArrayVec<T, GROUP>;

pub struct Patch<L: Vector> {
    pub edges: Groups<L, 2, 1>,
    pub hinges: Groups<L, 4, 2>,
    /// What the next patch will start on. Empty where the whole pool fits the cache.
    upcoming: Upcoming,
}

/// Constraints of N particles. A *group* is a run of vectors in which no two share one.
pub struct Groups<L: Vector, const N: usize, const LAWS: usize> {
    vectors: Vec<Constraints<L, N, LAWS>>,
    /// The vectors in each group.
    sizes: Vec<u8>,
    multipliers: Vec<[L; LAWS]>,
    /// Empty in a scene with no damping.
    lags: Vec<[L; LAWS]>,
    /// Empty in a scene where no constraint is [linearised](Law::linearised).
    linearised: Vec<L>,
    /// The first constraint's number in the schedule, and the lane of each from there on.
    first: usize,
    lanes: Vec<u32>,
}

#[derive(Clone)]
struct Constraints<L: Vector, const N: usize, const LAWS: usize> {
    corners: [L::Places; N],
    rests: [L; LAWS],
    compliances: [L; LAWS],
}

pub struct Sweep {
    pub world: World<f32>,
    pub reads_multipliers: bool,
    pub writes_multipliers: bool,
}

impl<L: Vector> Patch<L> {
    pub fn new(pool: &Pool, patch: &schedule::Patch) -> Self {
        let schedule = &pool.schedule;
        Self {
            edges: Groups::new(&schedule.edges, &patch.edge_colours, pool),
            hinges: Groups::new(&schedule.hinges, &patch.hinge_colours, pool),
            upcoming: Upcoming::default(),
        }
    }

    /// The start of each of its lists.
    pub fn spans(&self) -> [Range<usize>; 2] {
        [span(&self.edges.vectors), span(&self.hinges.vectors)].map(|span| span.start..span.end.min(span.start + 2048))
    }

    pub fn look_ahead_to(&mut self, spans: Vec<Range<usize>>) {
        self.upcoming = Upcoming::new(spans, self.edges.vectors.len() + self.hinges.vectors.len());
    }

    /// Only damped and linearised constraints need the displacements, so the others have a loop without them.
    pub fn solve(&mut self, sweep: &Sweep, records: &mut Records) {
        if !self.edges.needs_shifts() && !self.hinges.needs_shifts() {
            self.solve_with::<false>(sweep, records);
        } else {
            self.solve_with::<true>(sweep, records);
        }
    }

    fn solve_with<const NEEDS_SHIFTS: bool>(&mut self, sweep: &Sweep, records: &mut Records) {
        let ahead = &mut self.upcoming.start();
        self.hinges.sweep::<NEEDS_SHIFTS, _, _>(
            sweep,
            ahead,
            records,
            #[inline(always)]
            |[_, arms @ ..]| Fold::of(arms),
            #[inline(always)]
            |fold, world, [_, shifts @ ..], w, laws, so_far| fold.settle(world, shifts, w, laws, so_far),
            #[inline(always)]
            |fold, amounts| fold.moves(amounts),
        );
        self.edges.sweep::<NEEDS_SHIFTS, _, _>(
            sweep,
            ahead,
            records,
            #[inline(always)]
            |[_, span]| Line::of(span),
            #[inline(always)]
            |line, world, [_, shift], w, [law], [so_far]| {
                let (amounts, summed) = line.settle(world, shift, w, law, so_far);
                (amounts, [summed])
            },
            #[inline(always)]
            |line, amounts| line.moves(amounts),
        );
    }
}

impl<L: Vector, const N: usize, const LAWS: usize> Groups<L, N, LAWS> {
    fn new(coloured: &Coloured<N>, colours: &Range<u32>, pool: &Pool) -> Self {
        let (first, constraints) = (coloured.span(colours).start, &coloured.constraints[coloured.span(colours)]);
        let (lanes, sizes) = assign_lanes(constraints, L::WIDTH);
        let count = sizes.iter().copied().map(usize::from).sum();
        let zeros = [L::zero(); LAWS];
        let blank = Constraints { corners: [L::Places::default(); N], rests: zeros, compliances: zeros };
        let mut vectors: Vec<Constraints<L, N, LAWS>> = vec![blank; count];
        let mut lags = vec![zeros; if pool.is_damped { count } else { 0 }];
        let mut linearised = vec![L::zero(); if pool.has_linearised { count } else { 0 }];
        for (constraint, &lane) in constraints.iter().zip(&lanes) {
            let (nth, lane) = (lane as usize / L::WIDTH, lane as usize % L::WIDTH);
            for (corner, place) in vectors[nth].corners.iter_mut().zip(constraint.particles) {
                corner.as_mut()[lane] = Place::new(place);
            }
            if constraint.is_linearised {
                linearised[nth].set_lane(lane, 1.0);
            }
            for (law, rule) in constraint.rules[..LAWS].iter().enumerate() {
                vectors[nth].rests[law].set_lane(lane, rule.rest as f32);
                vectors[nth].compliances[law].set_lane(lane, rule.compliance as f32);
                lags.get_mut(nth).into_iter().for_each(|lags| lags[law].set_lane(lane, rule.lag));
            }
        }
        Self { vectors, sizes, multipliers: vec![zeros; count], lags, linearised, first, lanes }
    }

    fn needs_shifts(&self) -> bool {
        !self.lags.is_empty() || !self.linearised.is_empty()
    }

    pub fn read_multipliers(&self, all: &mut [[f64; 2]]) {
        for (multipliers, &lane) in all[self.first..].iter_mut().zip(&self.lanes) {
            for (multiplier, own) in multipliers.iter_mut().zip(&self.multipliers[lane as usize / L::WIDTH]) {
                *multiplier = own.lane(lane as usize % L::WIDTH).into();
            }
        }
    }

    /// A group takes each step of the kernel in turn. A processor overlaps the turns of such short loops, while in one long
    /// one each operation would wait for the last.
    #[inline(always)]
    fn sweep<const NEEDS_SHIFTS: bool, Shape, Amounts: Copy>(
        &mut self,
        sweep: &Sweep,
        ahead: &mut Ahead,
        records: &mut Records,
        survey: impl Fn([Vec3<L>; N]) -> Shape,
        settle: impl Fn(&Shape, &World<L>, [Vec3<L>; N], [L; N], [Law<L>; LAWS], [L; LAWS]) -> (Amounts, [L; LAWS]),
        moves: impl Fn(&Shape, Amounts) -> [Vec3<L>; N],
    ) {
        L::run(
            #[inline(always)]
            || {
                // The widest vectors are slow to fetch the displacements again.
                let keeps_displacements = NEEDS_SHIFTS || L::WIDTH > 8;
                let (world, mut first) = (sweep.world.cast(), 0);
                for &size in &self.sizes {
                    let size = usize::from(size).min(GROUP);
                    let group = &self.vectors[first..][..size];
                    let (mut corners, mut displacements) = (Each::new(), Each::new());
                    for nth in 0..size {
                        let (own, d) = records.gather(&group[nth].corners);
                        corners.push(own);
                        if keeps_displacements {
                            displacements.push(d);
                        }
                    }
                    let mut shapes = Each::new();
                    for nth in 0..size {
                        let mut arms = corners[nth].arms;
                        if NEEDS_SHIFTS && let Some(&linearised) = self.linearised.get(first + nth) {
                            let shifts = shifts(&displacements[nth]);
                            for corner in 1..N {
                                arms[corner] = arm_for_gradient(arms[corner], shifts[corner], Some(linearised));
                            }
                        }
                        shapes.push(survey(arms));
                    }
                    let mut amounts = Each::new();
                    for nth in 0..size {
                        let laws = if NEEDS_SHIFTS {
                            group[nth].laws(self.lags.get(first + nth), self.linearised.get(first + nth).copied())
                        } else {
                            group[nth].laws(None, None)
                        };
                        let shifts = if NEEDS_SHIFTS { shifts(&displacements[nth]) } else { [Vec3::zero(); N] };
                        let so_far =
                            if sweep.reads_multipliers { self.multipliers[first + nth] } else { [L::zero(); LAWS] };
                        let (own, summed) = settle(&shapes[nth], &world, shifts, corners[nth].w, laws, so_far);
                        amounts.push(own);
                        if sweep.writes_multipliers {
                            self.multipliers[first + nth] = summed;
                        }
                        ahead.fetch();
                    }
                    for nth in 0..size {
                        let moves = moves(&shapes[nth], amounts[nth]);
                        for corner in 0..N {
                            let known = if keeps_displacements { Some(&displacements[nth][corner]) } else { None };
                            records.scatter(&group[nth].corners[corner], known, moves[corner]);
                        }
                    }
                    first += size;
                }
            },
        );
    }
}

impl<L: Vector, const N: usize, const LAWS: usize> Constraints<L, N, LAWS> {
    #[inline(always)]
    fn laws(&self, lags: Option<&[L; LAWS]>, linearised: Option<L>) -> [Law<L>; LAWS] {
        let mut laws = [Law { rest: L::zero(), compliance: L::zero(), lag: None, linearised }; LAWS];
        for nth in 0..LAWS {
            laws[nth] = Law {
                rest: self.rests[nth],
                compliance: self.compliances[nth],
                lag: lags.map(|lags| lags[nth]),
                linearised,
            };
        }
        laws
    }
}

/// Each constraint's lane, counted through all the vectors, and how many vectors each group has.
///
/// Every particle meets its constraints in the schedule's order, so no bit depends on `width`.
fn assign_lanes<const N: usize>(constraints: &[schedule::Constraint<u16, N>], width: usize) -> (Vec<u32>, Vec<u8>) {
    let groups = colour::sort(&colour::keeping_order(constraints, GROUP * width));
    let (mut lanes, mut sizes, mut first) = (vec![0; constraints.len()], Vec::new(), 0);
    for members in (0..groups.starts.len() as u32 - 1).map(|group| groups.of(group)) {
        (first..).zip(members).for_each(|(lane, &number)| lanes[number as usize] = lane);
        sizes.push(members.len().div_ceil(width) as u8);
        first += members.len().next_multiple_of(width) as u32;
    }
    (lanes, sizes)
}
