//! Reduces any number of contact points to the few that hold a body in every direction.
//!
//! The body is imagined to make twelve small moves: both ways along three axes, and both ways about them. The point
//! that each move would press hardest is kept. That needs no list, and works for a concave contact as for a flat one.

use arrayvec::ArrayVec;

use super::manifold::{ContactPoint, SKIN};
use crate::math::{Scalar, Vec3};
use crate::physics::collider::hierarchy::spread;
use crate::physics::collider::kernel::Gap;
use crate::physics::rigid::kernel::Solid;

pub const MOST_POINTS: usize = 12;
/// Two points are one if they are within a tolerance of each other, and the cosine between their normals is over this.
pub const SAME_NORMAL: f64 = 0.999;
/// All points that overlap bear load, so only this share of their depth counts in choosing among them.
pub const DEPTH_SHARE: f64 = 0.05;
/// The axes of the moves, in the body's frame. They are skew, so that no two corners of a box tie.
const AXES: [[f32; 3]; 3] = [[0.667, 0.667, -0.333], [-0.333, 0.667, 0.667], [0.667, -0.333, 0.667]];

/// The best points so far between two solids. Positions are measured from the first's centre, along the world's axes.
pub struct Picks<'a, S> {
    solids: [&'a Solid<S>; 2],
    h: S,
    pub tolerance: S,
    /// How far the two may move against each other in the substep.
    pub travel: S,
    /// The greatest gap that is of interest.
    pub reach: S,
    /// Whether points are offered on the second solid, with normals that point into it.
    pub is_reversed: bool,
    scores: [S; MOST_POINTS],
    best: [Option<ContactPoint<S>>; MOST_POINTS],
}

impl<'a, S: Scalar> Picks<'a, S> {
    pub fn new(solids: [&'a Solid<S>; 2], tolerance: S, travel: S, h: S) -> Self {
        let reach = tolerance * S::splat(SKIN) + travel;
        let scores = [S::splat(f32::MAX.into()); MOST_POINTS];
        Self { solids, h, tolerance, travel, reach, is_reversed: false, scores, best: [None; MOST_POINTS] }
    }

    /// How far the first solid's point at `at` moves against the second in the substep.
    pub fn path(&self, at: Vec3<S>) -> Vec3<S> {
        let [a, b] = self.solids;
        (a.twist.at(at + a.offset) - b.twist.at(at + (a.surface.centre - b.surface.centre) + b.offset)) * self.h
    }

    /// Offers a point of one surface, with its gap to the other. `flow` is the velocity with which that one deforms.
    pub fn offer(&mut self, at: Vec3<S>, Gap { distance, normal }: Gap<S>, flow: Vec3<S>) {
        if !distance.less(self.reach) {
            return;
        }
        let [a, b] = self.solids.map(|solid| &solid.surface);
        let (at, normal) = if self.is_reversed { (at - normal * distance, -normal) } else { (at, normal) };
        let core = at + normal * a.rounding;
        let point = ContactPoint {
            point: a.local_from_world(core),
            normal: b.local_from_world(normal),
            offset: normal.dot(a.centre - b.centre + core) - distance,
            flow,
            push: S::zero(),
            fading: S::zero(),
            friction: Vec3::zero(),
        };
        let gap = distance + normal.dot(self.path(at) - flow * self.h);
        let gap = gap.max(gap * S::splat(DEPTH_SHARE));
        let along = a.local_from_world(normal) * self.reach;
        let about = point.point.cross(along) * (S::splat(1.0) / self.solids[0].radius);
        for (axis, nth) in AXES.map(spread::<S>).into_iter().zip([0, 4, 8]) {
            let [turned, moved] = [axis.dot(about), axis.dot(along)];
            for (nth, score) in (nth..).zip([gap + turned, gap - turned, gap + moved, gap - moved]) {
                if score.less(self.scores[nth]) {
                    self.scores[nth] = score;
                    self.best[nth] = Some(point);
                }
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.best[0].is_none()
    }

    pub fn points(&self) -> ArrayVec<ContactPoint<S>, MOST_POINTS> {
        let mut points = ArrayVec::<ContactPoint<S>, MOST_POINTS>::new();
        for new in self.best.iter().flatten() {
            let is_same = |old: &ContactPoint<S>| {
                let apart = old.point - new.point;
                apart.dot(apart).less(self.tolerance * self.tolerance)
                    && S::splat(SAME_NORMAL).less(old.normal.dot(new.normal))
            };
            if !points.iter().any(is_same) {
                points.push(*new);
            }
        }
        points
    }
}
