//! The features of an obstacle that are near one face, which the CPU tests a vector at a time.
//!
//! A list is kept in the obstacle's frame, with the place where it was made. So it lasts while the face rides on the
//! obstacle, from step to step, and no jump of the state can make it wrong. For a mesh that deforms, it lasts for one
//! [`Interval`] at most.

use super::feature::{Segment, ends_of};
use super::kernel::{InRange, Passage, longest, plus};
use crate::compute::vector::{Vector, WIDEST};
use crate::math::{Lane, Vec3};
use crate::physics::collider::hierarchy::spread;

/// A list is made to last for this many substeps at the face's present speed,
const LASTING: f32 = 64.0;
/// with a margin between these shares of the face's longest side.
const MARGINS: [f32; 2] = [0.02, 0.25];
/// A list that reaches this many times as far as a new one would is made again.
const TOO_WIDE: f32 = 4.0;

/// A part of a step. A list of a deforming mesh's features holds all that come near in the course of one.
#[derive(Clone, Copy, PartialEq)]
pub struct Interval {
    /// No two steps of a run have the same number.
    pub step: u64,
    /// The share of the step at which it ends.
    pub until: f32,
}

pub struct FeatureList<L> {
    /// Where the face would have ended the substep in which the list was made.
    ends: [Vec3<f32>; 3],
    /// The list has each feature whose clearance was then under this.
    range: f32,
    blocks: Vec<Block<L>>,
    deforming: Option<Box<Deforming<L>>>,
}

/// What a list needs besides, if its mesh deforms.
struct Deforming<L> {
    interval: Interval,
    /// For each block and each end of its features, the place at the start of the step, and the change over the step.
    paths: Vec<[[Vec3<L>; 2]; 2]>,
    /// The longest of those changes.
    stride: f32,
}

/// A feature in each lane, in the order of the search.
struct Block<L> {
    from: Vec3<L>,
    along: Vec3<L>,
    numbers: [u32; WIDEST],
    /// 1 for an edge, -1 for a corner, and 0 in an idle lane.
    kinds: L,
}

#[inline(always)]
pub fn longest_side<L: Lane>([a, b, c]: [Vec3<L>; 3]) -> L {
    longest([b - a, c - b, a - c])
}

/// An allowance for rounding in a clearance, where no coordinate of an obstacle is over `scale`.
#[inline(always)]
pub fn leeway<L: Lane>(side: L, Vec3 { x, y, z }: Vec3<L>, scale: f32) -> L {
    side * L::splat(1e-3) + (L::splat(scale.into()) + x.abs() + y.abs() + z.abs()) * L::splat(1e-6)
}

/// The least of a vector's lanes, none of which may be NaN.
#[inline(always)]
pub fn least_lane<L: Vector>(vector: L) -> f32 {
    let mut least = [f32::INFINITY; 4];
    for quad in vector.lanes().as_chunks::<4>().0 {
        for nth in 0..4 {
            least[nth] = Lane::min(least[nth], quad[nth]);
        }
    }
    Lane::min(Lane::min(least[0], least[1]), Lane::min(least[2], least[3]))
}

/// The numbers of the bits that are set, from the lowest.
pub fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

impl<L: Vector> FeatureList<L> {
    pub const NONE: Self =
        Self { ends: [Vec3 { x: 0.0, y: 0.0, z: 0.0 }; 3], range: 0.0, blocks: Vec::new(), deforming: None };

    /// Finds the pairs that [`Passage::find_pairs`] would. Returns a lower bound on the clearance of every pair, which
    /// holds for the rest of the interval if the face keeps still.
    pub fn find_pairs(
        &mut self,
        passage: &Passage<f32>,
        range: f32,
        scale: f32,
        interval: Interval,
        found: &mut InRange<f32>,
    ) -> f32 {
        let mesh = passage.obstacle.deforming();
        let side = longest_side(passage.ends);
        let leeway = leeway(side, passage.ends[0], scale);
        let travel = passage.longest_travel;
        let margin = Lane::max(Lane::min(LASTING * travel, MARGINS[1] * side + travel), MARGINS[0] * side);
        let fresh_range = range + margin + 2.0 * leeway;
        let mut covered = self.range - longest(plus(passage.ends, self.ends, -1.0)) - leeway;
        let is_too_wide = self.blocks.len() > 1 && self.range > TOO_WIDE * fresh_range;
        let has_expired = self.deforming.as_ref().is_some_and(|deforming| deforming.interval != interval);
        if !range.less(covered) || is_too_wide || has_expired {
            self.renew(passage, fresh_range, interval);
            covered = fresh_range - leeway;
        }
        found.pairs.clear();
        found.least = f32::INFINITY;
        if !self.blocks.is_empty() {
            L::run(
                #[inline(always)]
                || {
                    if let Some((mesh, deforming)) = mesh.zip(self.deforming.as_ref()) {
                        let share = L::splat(mesh.share.into());
                        for (block, [from, to]) in self.blocks.iter_mut().zip(&deforming.paths) {
                            block.from = from[0] + from[1] * share;
                            block.along = (to[0] + to[1] * share) - block.from;
                        }
                    }
                    for block in &self.blocks {
                        block.find_pairs(passage, range, found);
                    }
                },
            );
        }
        let left =
            mesh.zip(self.deforming.as_ref()).map_or(0.0, |(mesh, own)| own.stride * (interval.until - mesh.share));
        let lasting = Lane::min(found.least - left, covered);
        found.least = Lane::min(found.least, covered);
        lasting - leeway
    }

    fn renew(&mut self, passage: &Passage<f32>, range: f32, interval: Interval) {
        self.ends = passage.ends;
        self.range = range;
        self.blocks.clear();
        let mut lane = 0;
        let mesh = passage.obstacle.deforming();
        passage.obstacle.features(passage.ends, range, mesh.map(|_| interval.until), |number, segment| {
            if lane == 0 {
                let none = Vec3::zero();
                self.blocks.reserve_exact(usize::from(self.blocks.is_empty()));
                self.blocks.push(Block { from: none, along: none, numbers: [0; WIDEST], kinds: L::zero() });
            }
            self.blocks.last_mut().expect("the first lane makes a block").set(lane, number, segment);
            lane = (lane + 1) % L::WIDTH;
        });
        let Some((mesh, deformation)) = mesh.and_then(|mesh| Some((mesh, mesh.deformation?))) else { return };
        let deforming =
            self.deforming.get_or_insert_with(|| Box::new(Deforming { interval, paths: Vec::new(), stride: 0.0 }));
        deforming.interval = interval;
        deforming.paths.clear();
        deforming.stride = 0.0;
        for block in &self.blocks {
            let paths = deforming.paths.push_mut([[Vec3::zero(); 2]; 2]);
            for lane in (0..L::WIDTH).filter(|&lane| block.kinds.lanes()[lane] != 0.0) {
                for ([start, change], point) in paths.iter_mut().zip(ends_of(mesh, block.numbers[lane])) {
                    let point = deformation.points[point as usize];
                    deforming.stride = Lane::max(deforming.stride, point.change.length());
                    set_lane(start, lane, spread(point.start.into()));
                    set_lane(change, lane, spread(point.change.into()));
                }
            }
        }
    }
}

fn set_lane<L: Vector>(vector: &mut Vec3<L>, lane: usize, value: Vec3<f32>) {
    vector.x.lanes_mut()[lane] = value.x;
    vector.y.lanes_mut()[lane] = value.y;
    vector.z.lanes_mut()[lane] = value.z;
}

impl<L: Vector> Block<L> {
    fn set(&mut self, lane: usize, number: u32, Segment { from, along, is_edge }: Segment<f32>) {
        set_lane(&mut self.from, lane, from);
        set_lane(&mut self.along, lane, along);
        self.numbers[lane] = number;
        self.kinds.lanes_mut()[lane] = if is_edge { 1.0 } else { -1.0 };
    }

    #[inline(always)]
    fn find_pairs(&self, passage: &Passage<f32>, range: f32, found: &mut InRange<f32>) {
        let [a, b, c] = passage.ends;
        let at = [a.cast::<L>(), b.cast(), c.cast()];
        let rounding = L::splat(passage.obstacle.surface.rounding.into());
        let segment = Segment { from: self.from, along: self.along, is_edge: true };
        let far = L::splat(f64::INFINITY);
        let mut clearances = [far; 3];
        if passage.face.is_link {
            clearances[0] = segment.to_side(at[0], at[1]).0.length() - rounding;
        } else {
            let is_edge = self.kinds.is_positive();
            if L::any(is_edge) {
                for side in 0..3 {
                    let offset = segment.to_side(at[side], at[(side + 1) % 3]).0;
                    clearances[side] = L::select(is_edge, offset.length() - rounding, far);
                }
            }
            let is_corner = self.kinds.less(L::zero());
            if L::any(is_corner) {
                clearances[0] = L::select(is_corner, segment.to_triangle(at).point.length() - rounding, clearances[0]);
            }
        }
        clearances[0] = L::select(self.kinds.abs().is_positive(), clearances[0], far);
        found.least = Lane::min(found.least, least_lane(far.min(clearances[0]).min(clearances[1]).min(clearances[2])));
        let range = L::splat(range.into());
        let in_range = [
            L::bits(clearances[0].less(range)),
            L::bits(clearances[1].less(range)),
            L::bits(clearances[2].less(range)),
        ];
        for lane in set_bits(in_range[0] | in_range[1] | in_range[2]) {
            for side in set_bits((0..3).map(|side| (in_range[side] >> lane & 1) << side).sum()) {
                found.pairs.push(4 * self.numbers[lane] + side as u32);
            }
        }
    }
}
