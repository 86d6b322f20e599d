//! A patch's constraints, one in each lane.

use std::ops::Range;

use super::abreast::Abreast;
use super::ahead::{Ahead, span};
use super::lanes::Lanes;
use super::records::{Corners, Records, shifts};
use super::simd::Place;
use super::vector::Vector;
use crate::kernel::World;
use crate::kernel::constraint::Law;
use crate::kernel::edge::{settle_edge, survey_edge};
use crate::kernel::hinge::{hinge_moves, settle_hinge, survey_hinge};
use crate::math::{Lane, Vec3};
use crate::model::Pool;
use crate::model::schedule::{self, Coloured, colour};

/// The vectors in a group.
const GROUP: usize = 4;
type Wide<L> = Abreast<L, GROUP>;

pub struct Patch<L: Vector> {
    pub edges: Groups<L, 2>,
    pub hinges: Groups<L, 4>,
    /// What the next patch will start on. Empty where the whole pool fits the cache.
    pub upcoming: Vec<Range<usize>>,
}

pub struct Groups<L: Vector, const N: usize> {
    groups: Vec<Group<L, N>>,
    /// How many of each group's vectors are in use.
    sizes: Vec<u8>,
    multipliers: Vec<Wide<L>>,
    /// Empty in a scene with no damping.
    lags: Vec<Wide<L>>,
    /// The first constraint's number in the schedule, and the lane of each from there on.
    first: usize,
    lanes: Vec<u32>,
}

/// Constraints that share no particle.
#[derive(Clone)]
struct Group<L: Vector, const N: usize> {
    corners: [[L::Places; N]; GROUP],
    rest: Wide<L>,
    compliance: Wide<L>,
}

pub struct Sweep {
    pub world: World<f32>,
    pub reads_multipliers: bool,
    pub writes_multipliers: bool,
}

impl<L: Vector> Patch<L> {
    pub fn new(pool: &Pool, patch: &schedule::Patch) -> Self {
        let (schedule, is_damped) = (&pool.schedule, pool.is_damped);
        Self {
            edges: Groups::new(&schedule.edges, &patch.edge_colours, is_damped),
            hinges: Groups::new(&schedule.hinges, &patch.hinge_colours, is_damped),
            upcoming: Vec::new(),
        }
    }

    /// The start of each of its lists.
    pub fn spans(&self) -> [Range<usize>; 2] {
        [span(&self.edges.groups), span(&self.hinges.groups)].map(|span| span.start..span.end.min(span.start + 2048))
    }

    /// Without damping, the products that only it needs are left out.
    pub fn solve(&mut self, sweep: &Sweep, records: &mut Records) {
        if self.edges.lags.is_empty() && self.hinges.lags.is_empty() {
            self.solve_with::<false, 1, 7>(sweep, records);
        } else {
            self.solve_with::<true, 2, 9>(sweep, records);
        }
    }

    fn solve_with<const DAMPED: bool, const EDGE: usize, const HINGE: usize>(
        &mut self,
        sweep: &Sweep,
        records: &mut Records,
    ) {
        let ahead = &mut Ahead::new(&self.upcoming);
        self.edges.sweep::<DAMPED, 1, EDGE, 2>(
            sweep,
            ahead,
            records,
            #[inline(always)]
            |[_, span], [_, shift]| ([span], resized(survey_edge(span, shift))),
            #[inline(always)]
            |products, w, law, so_far| settle_edge(&sweep.world.cast(), resized(products), w, law, so_far),
            #[inline(always)]
            |[span], [first, second]| [span * first, span * second],
        );
        self.hinges.sweep::<DAMPED, 2, HINGE, 6>(
            sweep,
            ahead,
            records,
            #[inline(always)]
            |[_, arms @ ..], [_, shifts @ ..]| {
                let (normals, products) = survey_hinge(arms, shifts);
                (normals, resized(products))
            },
            #[inline(always)]
            |products, w, law, so_far| settle_hinge(&sweep.world.cast(), resized(products), w, law, so_far),
            #[inline(always)]
            |normals, amounts| hinge_moves(normals, amounts),
        );
    }
}

/// Cut short, or filled out with zeros.
#[inline(always)]
fn resized<L: Lane, const FROM: usize, const TO: usize>(numbers: [L; FROM]) -> [L; TO] {
    let mut resized = [L::zero(); TO];
    resized[..FROM.min(TO)].copy_from_slice(&numbers[..FROM.min(TO)]);
    resized
}

impl<L: Vector, const N: usize> Groups<L, N> {
    fn new(coloured: &Coloured<N>, colours: &Range<u32>, is_damped: bool) -> Self {
        let (first, constraints) = (coloured.span(colours).start, &coloured.constraints[coloured.span(colours)]);
        let (lanes, counts) = assign_lanes(constraints, GROUP * L::WIDTH);
        let blank = Group { corners: [[L::Places::default(); N]; GROUP], rest: Wide::zero(), compliance: Wide::zero() };
        let mut groups: Vec<Group<L, N>> = vec![blank; counts.len()];
        let mut lags = vec![Wide::<L>::zero(); if is_damped { counts.len() } else { 0 }];
        for (constraint, &lane) in constraints.iter().zip(&lanes) {
            let [group, nth, lane] = Self::locate(lane);
            lags.get_mut(group).into_iter().for_each(|lags| lags.0[nth].set_lane(lane, constraint.lag));
            let group = &mut groups[group];
            for (corner, place) in group.corners[nth].iter_mut().zip(constraint.particles) {
                corner.as_mut()[lane] = Place::new(place);
            }
            group.rest.0[nth].set_lane(lane, constraint.rest as f32);
            group.compliance.0[nth].set_lane(lane, constraint.compliance as f32);
        }
        let sizes = counts.iter().map(|count| count.div_ceil(L::WIDTH) as u8).collect();
        Self { multipliers: vec![Wide::zero(); groups.len()], lags, groups, sizes, first, lanes }
    }

    /// The group, the vector in that, and the lane in that.
    fn locate(lane: u32) -> [usize; 3] {
        let vector = lane as usize / L::WIDTH;
        [vector / GROUP, vector % GROUP, lane as usize % L::WIDTH]
    }

    pub fn read_multipliers(&self, all: &mut [f64]) {
        for (multiplier, [group, nth, lane]) in
            all[self.first..].iter_mut().zip(self.lanes.iter().copied().map(Self::locate))
        {
            *multiplier = self.multipliers[group].0[nth].lane(lane).into();
        }
    }

    /// Each vector of a group is fetched and surveyed, then all are settled abreast, and then each is moved.
    #[inline(always)]
    fn sweep<const DAMPED: bool, const DIRECTIONS: usize, const PRODUCTS: usize, const AMOUNTS: usize>(
        &mut self,
        sweep: &Sweep,
        ahead: &mut Ahead,
        records: &mut Records,
        survey: impl Fn([Vec3<L>; N], [Vec3<L>; N]) -> ([Vec3<L>; DIRECTIONS], [L; PRODUCTS]),
        settle: impl Fn([Wide<L>; PRODUCTS], [Wide<L>; N], Law<Wide<L>>, Wide<L>) -> ([Wide<L>; AMOUNTS], Wide<L>),
        moves: impl Fn([Vec3<L>; DIRECTIONS], [L; AMOUNTS]) -> [Vec3<L>; N],
    ) {
        L::run(
            #[inline(always)]
            || {
                let (mut d, mut directions) = ([[[L::zero(); 4]; N]; GROUP], [[Vec3::zero(); DIRECTIONS]; GROUP]);
                let (mut products, mut w) = ([Wide::zero(); PRODUCTS], [Wide::zero(); N]);
                for number in 0..self.groups.len() {
                    let (group, size) = (&self.groups[number], usize::from(self.sizes[number]).min(GROUP));
                    for nth in 0..size {
                        let Corners { arms, w: own_w } = records.gather(&group.corners[nth], &mut d[nth]);
                        ahead.fetch(2 * N);
                        let own_products;
                        (directions[nth], own_products) = survey(arms, shifts(&d[nth]));
                        put(&mut products, nth, own_products);
                        put(&mut w, nth, own_w);
                    }
                    let so_far = if sweep.reads_multipliers { self.multipliers[number] } else { Wide::zero() };
                    let lag = if DAMPED { Some(self.lags[number]) } else { None };
                    let (amounts, summed) =
                        settle(products, w, Law { rest: group.rest, compliance: group.compliance, lag }, so_far);
                    if sweep.writes_multipliers {
                        self.multipliers[number] = summed;
                    }
                    for nth in 0..size {
                        let moves = moves(directions[nth], take(&amounts, nth));
                        for corner in 0..N {
                            records.scatter(&group.corners[nth][corner], &d[nth][corner], moves[corner]);
                        }
                    }
                }
            },
        );
    }
}

#[inline(always)]
fn put<L: Lane, const N: usize>(all: &mut [Wide<L>; N], nth: usize, own: [L; N]) {
    for field in 0..N {
        all[field].0[nth] = own[field];
    }
}

#[inline(always)]
fn take<L: Lane, const N: usize>(all: &[Wide<L>; N], nth: usize) -> [L; N] {
    let mut own = [L::zero(); N];
    for field in 0..N {
        own[field] = all[field].0[nth];
    }
    own
}

/// Each constraint's lane, counted through all the groups, and how many each group has.
///
/// Every particle meets its constraints in the schedule's order, so no bit depends on `size`.
fn assign_lanes<const N: usize>(constraints: &[schedule::Constraint<u16, N>], size: usize) -> (Vec<u32>, Vec<usize>) {
    let mut counts = Vec::new();
    let lanes = colour::keeping_order(constraints, size).into_iter().map(|group| {
        counts.resize(counts.len().max(group as usize + 1), 0);
        counts[group as usize] += 1;
        (group as usize * size + counts[group as usize] - 1) as u32
    });
    (lanes.collect(), counts)
}
