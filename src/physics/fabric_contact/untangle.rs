//! Draws crossed cloth apart, by shortening the contour along which it crosses (Volino and Magnenat-Thalmann 2006).
//!
//! A crossing has five particles: the two ends of an edge, and the three corners of the triangle that it passes through.

use super::kernel::Push;
use super::proximity::direction;
use crate::math::{Scalar, Vec3};

/// The speed, in m/s, at which a crossing is drawn apart.
pub const UNTANGLING_SPEED: f64 = 0.3;
/// An edge crosses a triangle only if both its ends are this fraction of the thickness clear of it.
pub const LEAST_DEPTH: f64 = 1e-3;

/// The levers of the point at which an edge passes through a triangle. None if it does not.
#[inline(always)]
pub fn crossing_levers<S: Scalar>([from, to, a, b, c]: [Vec3<S>; 5], thickness: S) -> Option<[S; 5]> {
    let one = S::splat(1.0);
    let normal = (b - a).cross(c - a);
    let heights = [normal.dot(from - a), normal.dot(to - a)];
    let least = normal.length() * thickness * S::splat(LEAST_DEPTH);
    if !(least.less(heights[0].max(heights[1])) && heights[0].min(heights[1]).less(-least)) {
        return None;
    }
    let along = heights[0] / (heights[0] - heights[1]);
    let point = (from - a) + (to - from) * along;
    let u = point.cross(c - a).dot(normal) / normal.dot(normal);
    let v = (b - a).cross(point).dot(normal) / normal.dot(normal);
    S::zero().less(u.min(v).min(one - u - v)).then_some([one - along, along, u + v - one, -u, -v])
}

/// The direction in which moving the edge shortens the contour. Its length is under 1, and small where no direction
/// does much. `wings` are the third corners of the edge's own triangles; a missing one is given as the edge's start.
pub fn shortening<S: Scalar>([from, to, a, b, c]: [Vec3<S>; 5], wings: [Vec3<S>; 2]) -> Vec3<S> {
    let edge = to - from;
    let normal = (b - a).cross(c - a);
    let mut sum = Vec3::zero();
    for wing in wings {
        // The contour leaves the edge in this direction, which lies in both triangles and points into the wing.
        let own_normal = edge.cross(wing - from);
        let contour = direction(direction(own_normal).cross(normal));
        let contour = if contour.dot(own_normal.cross(edge)).less(S::zero()) { -contour } else { contour };
        sum += contour - normal * (edge.dot(contour) / edge.dot(normal));
    }
    sum * (S::splat(1.0) / (sum.dot(sum) + S::splat(0.25)).sqrt())
}

/// The direction in which the edge belongs, if it and the triangle are in different `layers`: outside or inside.
/// Drawing it that way moves the contour over the part that is on the wrong side, until none of that is left.
pub fn sorting<S: Scalar>([_, _, a, b, c]: [Vec3<S>; 5], [of_edge, of_face]: [f32; 2]) -> Option<Vec3<S>> {
    let side = (of_edge.abs() - of_face.abs()) * of_face;
    (side != 0.0).then(|| direction((b - a).cross(c - a) * S::splat(side.into())))
}

/// The push that makes a crossing part by `parting` metres along `way`, given that it has moved by `shift`.
pub fn untangling_push<S: Scalar>(way: Vec3<S>, shift: Vec3<S>, parting: S) -> Push<S> {
    let normal = direction(way);
    let overlap = (parting - normal.dot(shift)) * way.length();
    Push { overlap, correction: normal * overlap }
}
