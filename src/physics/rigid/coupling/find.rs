//! Finds where an element touches a body.
//!
//! A triangle or a link is tested at its points that are nearest to the body's corners and edges. Each such point meets
//! the body's signed distance as a particle does, so one that has got inside is drawn out again.

use super::solve::Touch;
use super::{Element, ElementKind};
use crate::math::{Scalar, Vec3};
use crate::physics::Particle;
use crate::physics::closest::{centred_feet_on_segments, foot_on_triangle};
use crate::physics::collider::kernel::{Gap, Surface};
use crate::physics::integrate::surroundings::Mover;
use crate::physics::liquid::kernel::{Density, SUPPORT};
use crate::physics::liquid::solid::{weigh_walls, with_wall};
use crate::physics::rigid::kernel::{PARTING_SPEED, Solid};
use crate::physics::rigid::outline::{Outlines, bounds_of, is_round, overlap, segment_of};
use crate::scene::Integrator;

/// A face has a sample in the third of it at each corner, and in each half of each side.
pub const SAMPLES: usize = 9;
/// A sample whose weight on one vertex is over this is left to that vertex.
pub const AT_A_VERTEX: f64 = 0.99;
/// The fastest that an overlap drives a body and an element apart, in m/s.
pub const REBOUND: f64 = 0.05;
/// An element that lies on a collider stands firm once a body is this share of its radius into it, and stops it at twice that.
pub const SQUEEZED: f64 = 0.2;

/// An element where it is in this substep.
pub struct Placed<'a, S> {
    pub element: &'a Element,
    pub slots: [u32; 3],
    pub positions: [Vec3<S>; 3],
    pub displacements: [Vec3<S>; 3],
    pub substep: u32,
}

fn blend<S: Scalar>([a, b, c]: [Vec3<S>; 3], weights: Vec3<S>) -> Vec3<S> {
    a * weights.x + b * weights.y + c * weights.z
}

impl<S: Scalar> Placed<'_, S> {
    fn radius(&self) -> S {
        S::splat(self.element.radius)
    }

    /// How near a body must be to act on it, if neither moves.
    fn range(&self) -> S {
        self.radius() * S::splat(if self.element.is_liquid() { 2.0 * SUPPORT } else { 2.0 })
    }

    fn farthest_move(&self, carried: Vec3<S>) -> S {
        self.displacements.iter().fold(S::zero(), |most, &each| most.max((each - carried).length()))
    }

    /// The box that a body's listed box must overlap.
    pub fn bounds(&self) -> [Vec3<S>; 2] {
        bounds_of(self.positions, self.range() + self.farthest_move(Vec3::zero()))
    }

    /// Appends its touches with the body of this number.
    pub fn find(&self, outlines: &Outlines<S>, body: u32, solid: &Solid<S>, touches: &mut Vec<Touch<S>>) {
        let h = outlines.around.world.h;
        let turning = solid.twist.angular.length() * solid.core_radius() * h;
        let reach = self.range() + self.farthest_move(solid.own_twist().linear * h) + turning;
        let shape = &Surface { centre: Vec3::zero(), ..solid.surface };
        let arms = self.positions.map(|position| position - solid.surface.centre);
        let mut test = |weights: Vec3<S>| {
            let arm = blend(arms, weights);
            let (gap, _) = outlines.gap(shape, arm, reach);
            if gap.distance.less(reach) {
                touches.push(self.touch(outlines, body, solid, weights, arm + solid.offset, gap));
            }
        };
        if self.element.kind != ElementKind::Face {
            return test(Vec3::new(S::splat(1.0), S::zero(), S::zero()));
        }
        let mut samples =
            Samples::new(arms.map(|arm| shape.local_from_world(arm)), self.element.face.is_link(), reach, shape);
        samples.take(outlines, shape);
        samples.weights.into_iter().flatten().for_each(test);
    }

    fn touch(
        &self,
        outlines: &Outlines<S>,
        body: u32,
        solid: &Solid<S>,
        weights: Vec3<S>,
        arm: Vec3<S>,
        gap: Gap<S>,
    ) -> Touch<S> {
        let world = &outlines.around.world;
        let radius = self.radius();
        let travel = blend(self.displacements, weights) - solid.twist.at(arm) * world.h;
        let opening = gap.normal.dot(travel);
        // An overlap from a bad start is undone slowly, and one that is being pressed in at once. It acts as a spring, so
        // it counts for less as the two part, or a body would bounce on what it presses.
        let depth =
            (radius - gap.distance).max(S::zero()).min(world.h * S::splat(PARTING_SPEED) + (-opening).max(S::zero()));
        let share =
            (S::splat(1.0) - opening * world.inverse_h * S::splat(1.0 / REBOUND)).max(S::zero()).min(S::splat(1.0));
        let touch = Touch {
            slots: self.slots,
            weights,
            body,
            arm,
            normal: gap.normal,
            clearance: (gap.distance - radius).max(-depth * share),
            firm_radius: None,
            loss: S::zero(),
            friction: S::splat(self.element.friction_root) * solid.surface.friction.unwrap_or(S::zero()).sqrt(),
            density: Density::none(),
        };
        let squeezed = radius * S::splat(SQUEEZED);
        if self.element.is_liquid() {
            Touch { density: self.density(outlines, gap, travel), ..touch }
        } else if (gap.distance + opening).less(radius - squeezed) && self.is_backed(outlines, weights, gap.normal) {
            // It cannot yield, and is too light to stop the body by its mass. So the body meets it as it would the collider.
            let clearance = (gap.distance - radius + squeezed + squeezed).max(world.h * S::splat(-0.2 * REBOUND));
            Touch { firm_radius: Some(radius), clearance, ..touch }
        } else {
            touch
        }
    }

    /// Whether a collider keeps a point from moving along `direction`, to within about 50°.
    fn is_backed(&self, outlines: &Outlines<S>, weights: Vec3<S>, direction: Vec3<S>) -> bool {
        let radius = self.radius();
        let position = blend(self.positions, weights) + direction * (radius * S::splat(0.5));
        let integrator = Integrator::SemiImplicit;
        let mover = Mover { integrator, is_first_substep: false, substep: self.substep, radius, is_coupled: false };
        let free = outlines.around.extract(mover, Particle { position, carried: Vec3::zero() }).position;
        (radius * S::splat(0.2)).less(direction.dot(position - free))
    }

    /// What a body adds to the density of a particle of liquid, as a wall that fills part of what colliders leave open.
    fn density(&self, outlines: &Outlines<S>, gap: Gap<S>, travel: Vec3<S>) -> Density<S> {
        let radius = self.radius();
        let filled = weigh_walls(outlines.around, self.substep, self.positions[0], self.displacements[0], radius).sum;
        let gap = Gap { distance: gap.distance + gap.normal.dot(travel), ..gap };
        let both = with_wall(Density { sum: filled, ..Density::none() }, gap, travel, radius);
        Density { sum: both.sum - filled, ..both }
    }
}

/// The points of a face that are nearest to a body's corners and edges, as barycentric weights. All is in the body's frame.
struct Samples<S> {
    corners: [Vec3<S>; 3],
    sides: usize,
    near: [Vec3<S>; 2],
    distances: [S; SAMPLES],
    weights: [Option<Vec3<S>>; SAMPLES],
}

impl<S: Scalar> Samples<S> {
    fn new(corners: [Vec3<S>; 3], is_link: bool, reach: S, shape: &Surface<S>) -> Self {
        let range = reach + shape.rounding;
        let near = bounds_of(corners, range);
        Self {
            corners,
            sides: if is_link { 1 } else { 3 },
            near,
            distances: [range; SAMPLES],
            weights: [None; SAMPLES],
        }
    }

    fn take(&mut self, outlines: &Outlines<S>, shape: &Surface<S>) {
        if is_round(shape) {
            let [start, along] = segment_of(shape).map(|each| shape.local_from_world(each));
            self.near_corner(start);
            if shape.half_size.y.is_positive() {
                self.near_corner(start + along);
                self.near_edge(start, along);
            }
            return;
        }
        let outline = outlines.of(shape);
        let near = self.near;
        outline.visit(
            |bounds| overlap(bounds, near),
            |facet| {
                facet.own_corners().for_each(|nth| self.near_corner(facet.corners[nth]));
                outline.edges(facet).for_each(|(_, start, along)| self.near_edge(start, along));
            },
        );
    }

    fn offer(&mut self, nth: usize, weights: Vec3<S>, distance: S) {
        if distance.less(self.distances[nth]) && weights.x.max(weights.y).max(weights.z).less(S::splat(AT_A_VERTEX)) {
            self.distances[nth] = distance;
            self.weights[nth] = Some(weights);
        }
    }

    fn near_corner(&mut self, point: Vec3<S>) {
        if overlap([point; 2], self.near) {
            let [a, b, c] = self.corners;
            let foot = foot_on_triangle(a - point, b - a, if self.sides == 1 { Vec3::zero() } else { c - a });
            let [u, v] = foot.weights;
            let rest = S::splat(1.0) - u - v;
            let third = if u.max(v).less(rest) { 0 } else { 1 + usize::from(u.less(v)) };
            self.offer(third, Vec3::new(rest, u, v), foot.point.length());
        }
    }

    fn near_edge(&mut self, start: Vec3<S>, along: Vec3<S>) {
        let sides =
            if overlap(bounds_of([start, start, start + along], S::zero()), self.near) { self.sides } else { 0 };
        for nth in 0..sides {
            let from = self.corners[nth];
            let side = self.corners[(nth + 1) % 3] - from;
            let [s, t] = centred_feet_on_segments(from - start, side, along);
            let mut weights = [S::zero(); 3];
            weights[nth] = S::splat(1.0) - s;
            weights[(nth + 1) % 3] = s;
            let half = 3 + 2 * nth + usize::from(S::splat(0.5).less(s));
            self.offer(
                half,
                Vec3::new(weights[0], weights[1], weights[2]),
                (from + side * s - (start + along * t)).length(),
            );
        }
    }
}
