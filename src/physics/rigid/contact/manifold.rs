//! The contact points of a pair, which last until the two have moved a little against each other.

use super::picks::Picks;
use super::{convex, mesh};
use crate::math::{Scalar, Vec3};
use crate::physics::collider::kernel::Form;
use crate::physics::rigid::kernel::Solid;
use crate::physics::rigid::outline::{Outlines, is_round};

/// A manifold lasts while its bodies move by this share of the thickness of the finer, plus a tenth as much of its radius.
pub const TOLERANCE: f64 = 0.02;
/// Points are kept within this many tolerances of touching.
pub const SKIN: f64 = 3.0;
/// The overlap that is left alone, in tolerances. With none, a resting contact would open and close.
pub const SLOP: f64 = 0.05;
/// A new point takes over an old one's impulses only if the cosine between their normals is over this.
pub const SAME_WALL: f64 = 0.7;

/// One point of a manifold. Its normal points from the second body to the first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ContactPoint<S = f64> {
    /// In the first body's frame, under its rounding. For a sphere it is the centre, so it holds as the sphere rolls.
    pub point: Vec3<S>,
    /// With `offset`, the plane that the point stays above, in the second body's frame.
    pub normal: Vec3<S>,
    pub offset: S,
    /// The velocity with which the second body deforms there.
    pub flow: Vec3<S>,
    /// The impulses of the last substep: along the normal, and across it.
    pub push: S,
    pub friction: Vec3<S>,
    /// The part of `push` that fades away.
    pub fading: S,
}

/// The contact of two solids that are near each other. It is part of the simulation's state.
#[derive(Clone, Debug, PartialEq)]
pub struct Manifold<S = f64> {
    /// The smaller body, and then the larger, or a collider's surface. Surfaces are numbered after the bodies.
    pub solids: [u32; 2],
    /// The first's centre and two of its axes in the second's frame, when the points were found.
    pub found_at: [Vec3<S>; 3],
    /// How far the first may move from there before they are found again, in metres.
    pub leeway: S,
    /// Its claim on the bodies' masses in this substep, in m/s. Zero if it does not touch.
    pub weight: S,
    /// Its *shock*: the share of an impact's impulse that fades in this substep. It is 1 as one begins, and then falls.
    pub shock: S,
    /// The [`Solid::footing`] that it gives each of the two.
    pub footings: [u32; 2],
    pub points: Vec<ContactPoint<S>>,
}

/// How far a body may move against another before their contact is looked at again, in metres.
#[inline(always)]
pub fn tolerance<S: Scalar>(solid: &Solid<S>) -> S {
    (solid.thickness + solid.radius * S::splat(0.1)) * S::splat(TOLERANCE)
}

#[inline(always)]
pub fn shared_tolerance<S: Scalar>([a, b]: [&Solid<S>; 2]) -> S {
    if b.w.linear.is_positive() { tolerance(a).min(tolerance(b)) } else { tolerance(a) }
}

impl<S: Scalar> Manifold<S> {
    pub fn new(solids: [u32; 2]) -> Self {
        Self {
            solids,
            found_at: [Vec3::zero(); 3],
            leeway: S::zero(),
            weight: S::zero(),
            shock: S::zero(),
            footings: [0; 2],
            points: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn sides<'a>(&self, solids: &'a [Solid<S>]) -> [&'a Solid<S>; 2] {
        [&solids[self.solids[0] as usize], &solids[self.solids[1] as usize]]
    }

    /// Finds the points again if the pair has left its leeway, or could in this substep.
    #[inline(always)]
    pub fn refresh(&mut self, outlines: &Outlines<S>, solids @ [a, b]: [&Solid<S>; 2], h: S) {
        let apart = a.surface.centre - b.surface.centre;
        let seen = |vector| b.surface.local_from_world(vector);
        let now = [seen(apart), seen(a.surface.axes[0]), seen(a.surface.axes[1])];
        let [moved, across, up] = [now[0] - self.found_at[0], now[1] - self.found_at[1], now[2] - self.found_at[2]];
        let drift = moved.length() + (across.dot(across) + up.dot(up)).sqrt() * a.core_radius();
        let sliding = (a.twist.at(a.offset) - b.twist.at(apart + b.offset)).length();
        let turning = a.twist.angular.length() * a.core_radius() + b.twist.angular.length() * a.radius;
        let deforming = outlines.deforming_speed(&b.surface);
        let travel = (sliding + turning + deforming) * h;
        if !(drift + travel).less(self.leeway) || deforming.is_positive() {
            self.found_at = now;
            self.find_points(outlines, solids, travel, h);
        }
    }

    #[inline(never)]
    fn find_points(&mut self, outlines: &Outlines<S>, solids: [&Solid<S>; 2], travel: S, h: S) {
        let mut picks = Picks::new(solids, shared_tolerance(solids), travel, h);
        let clearance = offer_points(outlines, solids, &mut picks);
        self.leeway = picks.tolerance.max(clearance - picks.tolerance);
        let mut points = picks.points();
        for old in &self.points {
            let distance = |new: &ContactPoint<S>| (new.point - old.point).length();
            let on_same_wall = points.iter_mut().filter(|new| S::splat(SAME_WALL).less(new.normal.dot(old.normal)));
            if let Some(heir) =
                on_same_wall.reduce(|one, next| if distance(next).less(distance(one)) { next } else { one })
            {
                heir.push = heir.push + old.push;
                heir.fading = heir.fading + old.fading;
                heir.friction += old.friction;
            }
        }
        self.points.clear();
        self.points.extend(points);
    }

    /// The gap at each point, in the pose in which it was found.
    pub fn gaps_when_found(&self) -> impl Iterator<Item = S> {
        let [centre, across, up] = self.found_at;
        self.points.iter().map(move |&ContactPoint { point, normal, offset, .. }| {
            normal.dot(centre + across * point.x + up * point.y + across.cross(up) * point.z) - offset
        })
    }

    pub fn cast<T: Scalar>(&self) -> Manifold<T> {
        let cast = |each: S| T::splat(each.into());
        let points = self.points.iter().map(|each| ContactPoint {
            point: each.point.cast(),
            normal: each.normal.cast(),
            offset: cast(each.offset),
            flow: each.flow.cast(),
            push: cast(each.push),
            fading: cast(each.fading),
            friction: each.friction.cast(),
        });
        Manifold {
            solids: self.solids,
            found_at: self.found_at.map(Vec3::cast),
            leeway: cast(self.leeway),
            weight: cast(self.weight),
            shock: cast(self.shock),
            footings: self.footings,
            points: points.collect(),
        }
    }
}

/// Offers the pair's contact points. Returns a lower bound on the distance between the two, or zero if it knows none.
fn offer_points<S: Scalar>(outlines: &Outlines<S>, [a, b]: [&Solid<S>; 2], picks: &mut Picks<S>) -> S {
    // Measured from the first body's centre, nothing is lost to rounding far from the origin.
    let mut first = a.surface;
    let mut second = b.surface;
    second.centre -= first.centre;
    first.centre = Vec3::zero();
    // Where only one is round, that one is tested against the other.
    picks.is_reversed = is_round(&second) && !is_round(&first);
    if picks.is_reversed {
        std::mem::swap(&mut first, &mut second);
    }
    match (first.form, second.form) {
        (Form::Solid, Form::Plane | Form::Hollow) => return convex::meet_corners(&first, &second, picks),
        (Form::Solid, Form::Solid) if is_round(&first) => return convex::meet_segment(&first, &second, picks),
        (Form::Solid, Form::Solid) => return convex::meet_boxes(&first, &second, picks),
        _ if is_round(&first) => mesh::segment_on_mesh(outlines, &first, &second, picks),
        _ => mesh::meet_polyhedra(outlines, &first, &second, picks),
    }
    S::zero()
}
