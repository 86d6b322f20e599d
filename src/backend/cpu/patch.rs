//! A patch's constraints, one in each lane.

use std::ops::Range;

use super::abreast::Abreast;
use super::lanes::Lanes;
use super::records::{Corners, Records};
use super::simd::{Place, Vector};
use crate::kernel::World;
use crate::kernel::edge::settle_edge;
use crate::kernel::hinge::{hinge_moves, settle_hinge, survey_hinge};
use crate::math::{Lane, Vec3};
use crate::model::schedule::{self, Coloured, PATCH_SIZE, Schedule};

/// The vectors in a group.
const GROUP: usize = 4;
type Wide<L> = Abreast<L, GROUP>;

pub struct Patch<L: Vector> {
    pub edges: Groups<L, 2>,
    pub hinges: Groups<L, 4>,
}

pub struct Groups<L: Vector, const N: usize> {
    groups: Vec<Group<L, N>>,
    /// How many of each group's vectors are in use.
    sizes: Vec<u8>,
    multipliers: Vec<Wide<L>>,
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
    pub fn new(schedule: &Schedule, patch: &schedule::Patch) -> Self {
        Self {
            edges: Groups::new(&schedule.edges, &patch.edge_colours),
            hinges: Groups::new(&schedule.hinges, &patch.hinge_colours),
        }
    }

    pub fn solve(&mut self, sweep: &Sweep, records: &mut Records) {
        self.edges.sweep(
            sweep,
            records,
            #[inline(always)]
            |[_, span]| ([span], [span.dot(span)]),
            #[inline(always)]
            |[square], w, group, so_far| {
                settle_edge(&sweep.world.cast(), square, w, group.rest, group.compliance, so_far)
            },
            #[inline(always)]
            |[span], [first, second]| [span * first, span * second],
        );
        self.hinges.sweep(
            sweep,
            records,
            #[inline(always)]
            |[_, arms @ ..]| survey_hinge(arms),
            #[inline(always)]
            |products, w, group, so_far| {
                settle_hinge(&sweep.world.cast(), products, w, group.rest, group.compliance, so_far)
            },
            hinge_moves,
        );
    }
}

impl<L: Vector, const N: usize> Groups<L, N> {
    fn new(coloured: &Coloured<N>, colours: &Range<u32>) -> Self {
        let span = coloured.span(colours);
        let (first, constraints) = (span.start, &coloured.constraints[span]);
        let (lanes, counts) = assign_lanes(constraints, GROUP * L::WIDTH);
        let blank = Group { corners: [[L::Places::default(); N]; GROUP], rest: Wide::zero(), compliance: Wide::zero() };
        let mut groups: Vec<Group<L, N>> = vec![blank; counts.len()];
        for (constraint, &lane) in constraints.iter().zip(&lanes) {
            let [group, nth, lane] = Self::locate(lane);
            let group = &mut groups[group];
            for (corner, place) in group.corners[nth].iter_mut().zip(constraint.particles) {
                corner.as_mut()[lane] = Place::new(place);
            }
            group.rest.0[nth].set_lane(lane, constraint.rest as f32);
            group.compliance.0[nth].set_lane(lane, constraint.compliance as f32);
        }
        let sizes = counts.iter().map(|count| count.div_ceil(L::WIDTH) as u8).collect();
        Self { multipliers: vec![Wide::zero(); groups.len()], groups, sizes, first, lanes }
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
    fn sweep<const DIRECTIONS: usize, const PRODUCTS: usize, const AMOUNTS: usize>(
        &mut self,
        sweep: &Sweep,
        records: &mut Records,
        survey: impl Fn([Vec3<L>; N]) -> ([Vec3<L>; DIRECTIONS], [L; PRODUCTS]),
        settle: impl Fn([Wide<L>; PRODUCTS], [Wide<L>; N], &Group<L, N>, Wide<L>) -> ([Wide<L>; AMOUNTS], Wide<L>),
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
                        let own_products;
                        (directions[nth], own_products) = survey(arms);
                        put(&mut products, nth, own_products);
                        put(&mut w, nth, own_w);
                    }
                    let so_far = if sweep.reads_multipliers { self.multipliers[number] } else { Wide::zero() };
                    let (amounts, summed) = settle(products, w, group, so_far);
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
/// A constraint joins the first group that has room, after those of its particles' earlier constraints. So every particle
/// meets its constraints in the schedule's order, and no bit depends on `size`.
fn assign_lanes<const N: usize>(constraints: &[schedule::Constraint<u16, N>], size: usize) -> (Vec<u32>, Vec<usize>) {
    let (mut counts, mut next) = (Vec::new(), [0; PATCH_SIZE]);
    let lanes = constraints.iter().map(|constraint| {
        let places = constraint.particles.map(usize::from);
        let earliest = places.iter().fold(0, |latest, &place| next[place].max(latest));
        let group = (earliest..counts.len()).find(|&group| counts[group] < size).unwrap_or(counts.len());
        counts.resize(counts.len().max(group + 1), 0);
        places.iter().for_each(|&place| next[place] = group + 1);
        counts[group] += 1;
        (group * size + counts[group] - 1) as u32
    });
    (lanes.collect(), counts)
}
