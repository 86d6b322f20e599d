//! Closest points on segments and triangles.

use crate::math::{Lane, Vec3};

/// The point of a triangle that is closest to the origin.
#[derive(Clone, Copy)]
pub struct Foot<L: Lane> {
    pub point: Vec3<L>,
    /// The barycentric weights of the second and third corners.
    pub weights: [L; 2],
    /// Whether it is within the triangle, and not on its border.
    pub is_on_face: L::Mask,
}

/// How far along a segment its closest point to the origin is, from 0 to 1.
#[inline(always)]
pub fn foot_on_segment<L: Lane>(from: Vec3<L>, along: Vec3<L>) -> L {
    (-from.dot(along)).div_or_zero(along.dot(along)).max(L::zero()).min(L::splat(1.0))
}

/// The triangle has a corner at `a`, and the sides `ab` and `ac`. It may have no area.
#[inline(always)]
pub fn foot_on_triangle<L: Lane>(a: Vec3<L>, ab: Vec3<L>, ac: Vec3<L>) -> Foot<L> {
    let zero = L::zero();
    let one = L::splat(1.0);
    let normal = ab.cross(ac);
    let inverse = one.div_or_zero(normal.dot(normal));
    let turned = a.cross(normal);
    let weights = [ac.dot(turned) * inverse, -ab.dot(turned) * inverse];
    let is_on_face = weights[0].is_positive() & weights[1].is_positive() & (weights[0] + weights[1]).less(one);
    // Taken along the normal, since a sum of the corners of a large triangle would round sideways.
    let on_face = Foot { point: normal * (a.dot(normal) * inverse), weights, is_on_face };

    let along_ab = foot_on_segment(a, ab);
    let along_ac = foot_on_segment(a, ac);
    let along_bc = foot_on_segment(a + ab, ac - ab);
    let on_ab = Foot { point: a + ab * along_ab, weights: [along_ab, zero], is_on_face };
    let on_ac = Foot { point: a + ac * along_ac, weights: [zero, along_ac], is_on_face };
    let on_bc = Foot { point: (a + ab) + (ac - ab) * along_bc, weights: [one - along_bc, along_bc], is_on_face };
    either(is_on_face, on_face, nearer(nearer(on_ab, on_ac), on_bc))
}

#[inline(always)]
fn nearer<L: Lane>(one: Foot<L>, other: Foot<L>) -> Foot<L> {
    either(other.point.dot(other.point).less(one.point.dot(one.point)), other, one)
}

#[inline(always)]
fn either<L: Lane>(mask: L::Mask, yes: Foot<L>, no: Foot<L>) -> Foot<L> {
    Foot {
        point: Vec3::select(mask, yes.point, no.point),
        weights: [L::select(mask, yes.weights[0], no.weights[0]), L::select(mask, yes.weights[1], no.weights[1])],
        is_on_face: no.is_on_face,
    }
}

/// How far along each of two segments their closest points are. `apart` runs from the second's start to the first's.
#[inline(always)]
pub fn feet_on_segments<L: Lane>(apart: Vec3<L>, first: Vec3<L>, second: Vec3<L>) -> [L; 2] {
    let normal = first.cross(second);
    // Parallel segments are equally close all along. Start from an end, or rounding would pick the point.
    let are_skew = (first.dot(first) * second.dot(second) * L::splat(1e-8)).less(normal.dot(normal));
    let on_lines = L::select(are_skew, second.cross(apart).dot(normal).div_or_zero(normal.dot(normal)), L::zero());
    let on_second = foot_on_segment(-(apart + first * on_lines.max(L::zero()).min(L::splat(1.0))), second);
    [foot_on_segment(apart - second * on_second, first), on_second]
}
