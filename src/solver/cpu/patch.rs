//! Solves a patch's constraints on the CPU, one in each SIMD lane.

use std::marker::PhantomData;
use std::ops::Range;

use arrayvec::ArrayVec;

use super::lanes::Lanes;
use super::records::{Records, shifts};
use crate::compute::lookahead::{self, Ahead, Upcoming};
use crate::compute::simd::Place;
use crate::compute::vector::Vector;
use crate::math::Vec3;
use crate::physics::constraint::{ConstraintKernel, Parameters, arm_for_gradient};
use crate::physics::{ConstraintKind, World};
use crate::solver::schedule::{self, MOST_ROWS, WithKernel, colour};
use crate::world::CoupledParticles;

/// The most vectors in a group.
const GROUP: usize = 4;
/// One value for each vector of a group. Unlike an array, it needs no initialising.
type Each<T> = ArrayVec<T, GROUP>;

/// One patch's constraints, packed into vectors.
pub struct Patch {
    /// One for each kind of constraint that the patch has, in the order of solving.
    kinds: Vec<Box<dyn AnyGroups>>,
    /// The memory to prefetch for the next patch. Empty where all coupled particles fit in the cache.
    upcoming: Upcoming,
}

/// A patch's constraints of one kind, on N particles each. A *group* is a run of vectors in which no particle repeats.
struct Groups<L: Vector, K, const N: usize, const ROWS: usize> {
    kernel: PhantomData<fn() -> K>,
    vectors: Vec<Constraints<L, N, ROWS>>,
    /// The number of vectors in each group.
    sizes: Vec<u8>,
    multipliers: Vec<[L; ROWS]>,
    /// Empty in a scene with no damping.
    damping_times: Vec<[L; ROWS]>,
    /// Empty in a scene where no constraint is [linearised](Parameters::linearised).
    linearised: Vec<L>,
    /// Each row's last rest value and its excess at the start. Empty in a scene where no cloth shrinks.
    shrinking: Vec<[[L; 2]; ROWS]>,
    /// The share of the excess that the rest values in `vectors` have.
    excess_left: f32,
    /// The first constraint's number among all of the schedule's, and the lane of each from there on.
    first: usize,
    lanes: Vec<u32>,
}

#[derive(Clone)]
struct Constraints<L: Vector, const N: usize, const ROWS: usize> {
    corners: [L::Places; N],
    rests: [L; ROWS],
    compliances: [L; ROWS],
}

/// The settings of one sweep over a patch's constraints.
pub struct Sweep {
    pub world: World<f32>,
    /// How much of its shrinking cloth has yet to do, from 1 to 0.
    pub excess_left: f32,
    pub reads_multipliers: bool,
    pub writes_multipliers: bool,
}

/// [`Groups`] of any kind of constraint.
trait AnyGroups: Send + Sync {
    fn solve(&mut self, sweep: &Sweep, ahead: &mut Ahead, records: &mut Records);
    fn read_multipliers(&self, all: &mut [[f64; MOST_ROWS]]);
    fn vector_count(&self) -> usize;
    /// The range of addresses that its constraints occupy, for prefetching.
    fn span(&self) -> Range<usize>;
}

impl Patch {
    pub fn new<L: Vector>(coupled: &CoupledParticles, patch: &schedule::Patch) -> Self {
        struct Create<'a, L>(&'a CoupledParticles, &'a schedule::Patch, usize, PhantomData<L>);
        impl<L: Vector> WithKernel for Create<'_, L> {
            type Output = Box<dyn AnyGroups>;

            fn with<K: ConstraintKernel<N, ROWS>, const N: usize, const ROWS: usize>(self) -> Self::Output {
                let Self(coupled, patch, kind, _) = self;
                Box::new(Groups::<L, K, N, ROWS>::new(coupled, kind, &patch.colours[kind]))
            }
        }
        let present = ConstraintKind::ALL.into_iter().filter(|&kind| !patch.colours[kind as usize].is_empty());
        let kinds = present.map(|kind| kind.with(Create::<L>(coupled, patch, kind as usize, PhantomData)));
        Self { kinds: kinds.collect(), upcoming: Upcoming::default() }
    }

    /// The addresses of the first 2 KiB of each kind's constraints, for prefetching.
    pub fn spans(&self) -> impl Iterator<Item = Range<usize>> {
        self.kinds.iter().map(|kind| kind.span()).map(|span| span.start..span.end.min(span.start + 2048))
    }

    pub fn look_ahead_to(&mut self, spans: Vec<Range<usize>>) {
        self.upcoming = Upcoming::new(spans, self.kinds.iter().map(|kind| kind.vector_count()).sum());
    }

    pub fn solve(&mut self, sweep: &Sweep, records: &mut Records) {
        let ahead = &mut self.upcoming.start();
        self.kinds.iter_mut().for_each(|kind| kind.solve(sweep, ahead, records));
    }

    pub fn read_multipliers(&self, all: &mut [[f64; MOST_ROWS]]) {
        self.kinds.iter().for_each(|kind| kind.read_multipliers(all));
    }
}

impl<L: Vector, K: ConstraintKernel<N, ROWS>, const N: usize, const ROWS: usize> AnyGroups for Groups<L, K, N, ROWS> {
    /// Only damped and linearised constraints need the displacements, so the others have a loop without them.
    fn solve(&mut self, sweep: &Sweep, ahead: &mut Ahead, records: &mut Records) {
        if sweep.excess_left != self.excess_left {
            self.set_rests(sweep.excess_left);
        }
        if self.damping_times.is_empty() && self.linearised.is_empty() {
            self.sweep::<false>(sweep, ahead, records);
        } else {
            self.sweep::<true>(sweep, ahead, records);
        }
    }

    fn read_multipliers(&self, all: &mut [[f64; MOST_ROWS]]) {
        for (multipliers, &lane) in all[self.first..].iter_mut().zip(&self.lanes) {
            for (multiplier, own) in multipliers.iter_mut().zip(&self.multipliers[lane as usize / L::WIDTH]) {
                *multiplier = own.lane(lane as usize % L::WIDTH).into();
            }
        }
    }

    fn vector_count(&self) -> usize {
        self.vectors.len()
    }

    fn span(&self) -> Range<usize> {
        lookahead::span(&self.vectors)
    }
}

impl<L: Vector, K: ConstraintKernel<N, ROWS>, const N: usize, const ROWS: usize> Groups<L, K, N, ROWS> {
    fn new(coupled: &CoupledParticles, kind: usize, colours: &Range<u32>) -> Self {
        let own = coupled.schedule.kinds[kind].span(colours);
        let first = coupled.schedule.first_of(kind) + own.start;
        let constraints = &coupled.schedule.kinds[kind].constraints[own];
        let (lanes, sizes) = assign_lanes(constraints, L::WIDTH);
        let count = sizes.iter().copied().map(usize::from).sum();
        let zeros = [L::zero(); ROWS];
        let blank = Constraints { corners: [L::Places::default(); N], rests: zeros, compliances: zeros };
        let mut vectors: Vec<Constraints<L, N, ROWS>> = vec![blank; count];
        let mut damping_times = vec![zeros; if coupled.is_damped { count } else { 0 }];
        let mut linearised = vec![L::zero(); if coupled.has_linearised { count } else { 0 }];
        let mut shrinking = vec![[[L::zero(); 2]; ROWS]; if coupled.shrinking.is_used() { count } else { 0 }];
        for (constraint, &lane) in constraints.iter().zip(&lanes) {
            let nth = lane as usize / L::WIDTH;
            let lane = lane as usize % L::WIDTH;
            for (corner, &place) in vectors[nth].corners.iter_mut().zip(constraint.particles()) {
                corner.as_mut()[lane] = Place::new(place);
            }
            if constraint.is_linearised {
                linearised[nth].set_lane(lane, 1.0);
            }
            for (row, packed) in coupled.rows_of(constraint, ROWS).iter().enumerate() {
                vectors[nth].rests[row].set_lane(lane, packed.rest as f32);
                vectors[nth].compliances[row].set_lane(lane, packed.compliance as f32);
                if let Some([rest, excess]) = shrinking.get_mut(nth).map(|rows| &mut rows[row]) {
                    rest.set_lane(lane, packed.rest as f32);
                    excess.set_lane(lane, coupled.shrinking.excess(constraint.first_row as usize + row));
                }
                damping_times
                    .get_mut(nth)
                    .into_iter()
                    .for_each(|damping_times| damping_times[row].set_lane(lane, packed.damping_time));
            }
        }
        Self {
            kernel: PhantomData,
            vectors,
            sizes,
            multipliers: vec![zeros; count],
            damping_times,
            linearised,
            shrinking,
            // No share equals this, so the first sweep sets the rest values.
            excess_left: f32::NAN,
            first,
            lanes,
        }
    }

    fn set_rests(&mut self, excess_left: f32) {
        self.excess_left = excess_left;
        L::run(
            #[inline(always)]
            || {
                for (vector, rows) in self.vectors.iter_mut().zip(&self.shrinking) {
                    for (rest, &[last, excess]) in vector.rests.iter_mut().zip(rows) {
                        *rest = last + excess * L::splat(excess_left.into());
                    }
                }
            },
        );
    }

    /// Runs each stage of the kernel over a whole group before the next stage. A processor overlaps the iterations of
    /// such short loops, while in one long loop each operation would wait for the last.
    #[inline(always)]
    fn sweep<const NEEDS_SHIFTS: bool>(&mut self, sweep: &Sweep, ahead: &mut Ahead, records: &mut Records) {
        L::run(
            #[inline(always)]
            || {
                // With the widest vectors, keeping the displacements is faster than loading them again.
                let keeps_displacements = NEEDS_SHIFTS || L::WIDTH > 8;
                let world = sweep.world.cast();
                let mut first = 0;
                for &size in &self.sizes {
                    let size = usize::from(size).min(GROUP);
                    let group = &self.vectors[first..][..size];
                    let mut corners = Each::new();
                    let mut displacements = Each::new();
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
                        shapes.push(K::geometry(arms));
                    }
                    let mut amounts = Each::new();
                    for nth in 0..size {
                        let rows = if NEEDS_SHIFTS {
                            group[nth]
                                .rows(self.damping_times.get(first + nth), self.linearised.get(first + nth).copied())
                        } else {
                            group[nth].rows(None, None)
                        };
                        let shifts = if NEEDS_SHIFTS { shifts(&displacements[nth]) } else { [Vec3::zero(); N] };
                        let so_far =
                            if sweep.reads_multipliers { self.multipliers[first + nth] } else { [L::zero(); ROWS] };
                        let (own, summed) = K::solve(&shapes[nth], &world, shifts, corners[nth].w, rows, so_far);
                        amounts.push(own);
                        if sweep.writes_multipliers {
                            self.multipliers[first + nth] = summed;
                        }
                        ahead.fetch();
                    }
                    for nth in 0..size {
                        let moves = K::moves(&shapes[nth], amounts[nth]);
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

impl<L: Vector, const N: usize, const ROWS: usize> Constraints<L, N, ROWS> {
    #[inline(always)]
    fn rows(&self, damping_times: Option<&[L; ROWS]>, linearised: Option<L>) -> [Parameters<L>; ROWS] {
        let mut rows = [Parameters { rest: L::zero(), compliance: L::zero(), damping_time: None, linearised }; ROWS];
        for nth in 0..ROWS {
            rows[nth] = Parameters {
                rest: self.rests[nth],
                compliance: self.compliances[nth],
                damping_time: damping_times.map(|damping_times| damping_times[nth]),
                linearised,
            };
        }
        rows
    }
}

/// Returns each constraint's lane, counted through all the vectors, and the number of vectors in each group.
///
/// Every particle meets its constraints in the schedule's order, so no bit depends on `width`.
fn assign_lanes(constraints: &[schedule::Constraint<u16>], width: usize) -> (Vec<u32>, Vec<u8>) {
    let groups = colour::sort(&colour::keeping_order(constraints, GROUP * width));
    let mut lanes = vec![0; constraints.len()];
    let mut sizes = Vec::new();
    let mut first = 0;
    for members in (0..groups.starts.len() as u32 - 1).map(|group| groups.of(group)) {
        (first..).zip(members).for_each(|(lane, &number)| lanes[number as usize] = lane);
        sizes.push(members.len().div_ceil(width) as u8);
        first += members.len().next_multiple_of(width) as u32;
    }
    (lanes, sizes)
}
