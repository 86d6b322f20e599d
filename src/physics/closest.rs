//! Closest points on segments and triangles, for colliders and for every kind of contact.

use crate::math::{Lane, Vec3};

/// Two edges count as parallel when the squared sine of their angle is well under this.
pub const PARALLEL: f64 = 1e-9;
/// Two segments are skew, whatever the rounding, if the squared sine of their angle is over this.
pub const SKEW: f64 = 1e-8;
/// A triangle is a sliver if the squared sine of its first angle is under this. Under its square, it has no normal.
pub const SLIVER: f64 = 1e-6;

/// The point of a triangle that is closest to the origin.
#[derive(Clone, Copy)]
pub struct Foot<L: Lane> {
    pub point: Vec3<L>,
    /// The barycentric weights of the second and third corners. On a sliver they are those of a point of its border.
    pub weights: [L; 2],
    /// Whether it is within the triangle, and not on its border.
    pub is_on_face: L::Mask,
}

/// How far along a segment its closest point to the origin is, from 0 to 1.
#[inline(always)]
pub fn foot_on_segment<L: Lane>(from: Vec3<L>, along: Vec3<L>) -> L {
    (-from.dot(along)).div_or_zero(along.dot(along)).max(L::zero()).min(L::splat(1.0))
}

/// The weights of a triangle's closest point to `p`. Its corners are the origin, `b` and `c`.
#[inline(always)]
pub fn closest<L: Lane>([b, c, p]: [Vec3<L>; 3]) -> [L; 2] {
    foot_on_triangle(-p, b, c).weights
}

/// The triangle has a corner at `a`, and the sides `ab` and `ac`. A segment is a triangle whose `ac` is zero.
#[inline(always)]
pub fn foot_on_triangle<L: Lane>(a: Vec3<L>, ab: Vec3<L>, ac: Vec3<L>) -> Foot<L> {
    let zero = L::zero();
    let one = L::splat(1.0);
    // Use cross products, since differences of the dot products lose all their digits on a sliver.
    let normal = ab.cross(ac);
    let area = normal.dot(normal);
    let per_area = one.div_or_zero(area);
    let turned = a.cross(normal);
    let u = ac.dot(turned);
    let v = -ab.dot(turned);
    let w = area - u - v;
    let along_ab = foot_on_segment(a, ab);
    let along_ac = foot_on_segment(a, ac);
    let along_bc = foot_on_segment(a + ab, ac - ab);
    let [on_ab, on_ac, on_bc] = [[along_ab, zero], [zero, along_ac], [one - along_bc, along_bc]];

    // Outside two sides at once, the nearer is the one that the origin lies alongside. A point on a side's line counts
    // as outside.
    let weights = either(w.is_positive(), [u * per_area, v * per_area], on_bc);
    let weights = either(!u.is_positive() & (one - along_ac).max(w).is_positive(), on_ac, weights);
    let is_alongside = (one - along_ab).max(w).is_positive() & along_ab.max(u).is_positive();
    let weights = either(!v.is_positive() & is_alongside, on_ab, weights);

    let sliver_area = ab.dot(ab) * ac.dot(ac) * L::splat(SLIVER);
    let is_sliver = !sliver_area.less(area);
    let mut weights = either(is_sliver, on_ab, weights);
    let needs_all_sides = is_sliver & ac.dot(ac).is_positive();
    if L::any(needs_all_sides) {
        let sides = [a, ab, ac];
        weights = either(needs_all_sides, nearer(sides, nearer(sides, on_ab, on_ac), on_bc), weights);
    }
    let is_on_face = u.min(v).min(w).is_positive() & (sliver_area * L::splat(SLIVER)).less(area);
    // Taken along the normal, since a sum of the corners of a large triangle would round sideways.
    let on_face = normal * (a.dot(normal) * per_area);
    Foot { point: Vec3::select(is_on_face, on_face, a + ab * weights[0] + ac * weights[1]), weights, is_on_face }
}

/// Of two points of a triangle, the weights of the one that is nearer to the origin.
#[inline(always)]
fn nearer<L: Lane>([a, ab, ac]: [Vec3<L>; 3], one: [L; 2], other: [L; 2]) -> [L; 2] {
    let to_one = a + ab * one[0] + ac * one[1];
    let to_other = a + ab * other[0] + ac * other[1];
    either(to_other.dot(to_other).less(to_one.dot(to_one)), other, one)
}

#[inline(always)]
fn either<L: Lane>(mask: L::Mask, yes: [L; 2], no: [L; 2]) -> [L; 2] {
    [L::select(mask, yes[0], no[0]), L::select(mask, yes[1], no[1])]
}

/// How far along each of two segments their closest points are. `apart` runs from the second's start to the first's.
///
/// Parallel segments are equally close all along, and rounding would pick any point. This picks the first's start.
#[inline(always)]
pub fn feet_on_segments<L: Lane>(apart: Vec3<L>, first: Vec3<L>, second: Vec3<L>) -> [L; 2] {
    let normal = first.cross(second);
    let are_skew = (first.dot(first) * second.dot(second) * L::splat(SKEW)).less(normal.dot(normal));
    let on_lines = second.cross(apart).dot(normal).div_or_zero(normal.dot(normal));
    feet_from(L::select(are_skew, on_lines, L::zero()), apart, first, second)
}

/// As [`feet_on_segments`], but the point moves smoothly to the first's middle as the two become parallel.
#[inline(always)]
pub fn centred_feet_on_segments<L: Lane>(apart: Vec3<L>, first: Vec3<L>, second: Vec3<L>) -> [L; 2] {
    let normal = first.cross(second);
    let bias = first.dot(first) * second.dot(second) * L::splat(PARALLEL);
    let on_lines = (second.cross(apart).dot(normal) + bias * L::splat(0.5)).div_or_zero(normal.dot(normal) + bias);
    feet_from(on_lines, apart, first, second)
}

/// The closest points of two segments, from the place on the first where their lines are closest (Ericson 2005, 5.1.9).
#[inline(always)]
fn feet_from<L: Lane>(on_lines: L, apart: Vec3<L>, first: Vec3<L>, second: Vec3<L>) -> [L; 2] {
    let zero = L::zero();
    let one = L::splat(1.0);
    let along = first.dot(second);
    let t = (along * on_lines.max(zero).min(one) + second.dot(apart)).div_or_zero(second.dot(second));
    let t = t.max(zero).min(one);
    [(along * t - first.dot(apart)).div_or_zero(first.dot(first)).max(zero).min(one), t]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::random::in_cube;

    fn shares() -> impl Iterator<Item = [f64; 2]> {
        (0..=20).flat_map(|u| (0..=20).map(move |v| [u, v].map(|nth| f64::from(nth) / 20.0)))
    }

    #[test]
    fn no_point_of_a_triangle_a_sliver_a_link_or_a_ball_is_nearer_than_the_foot() {
        for key in 0..3000 {
            let [b, c, p] = [0, 3, 6].map(|draw| in_cube::<f64>(key, draw));
            let none = Vec3::zero();
            // On a lattice the point often lies exactly on the line of a side.
            let on_a_lattice = [b, c, p * 2.0].map(|arm| (arm * 2.0).map(f64::round));
            let sliver = [b, b * (3.0 * c.x) + c * 1e-5, p];
            for [ab, ac, a] in [[b, c, p * 2.0], [b, none, p], [none, none, p], on_a_lattice, sliver] {
                let Foot { point, weights: [u, v], .. } = foot_on_triangle(a, ab, ac);
                assert!(u >= 0.0 && v >= 0.0 && u + v <= 1.0 + 1e-12);
                assert!((a + ab * u + ac * v - point).length() < 1e-4);
                let others = shares().filter(|[u, v]| u + v <= 1.0).map(|[u, v]| (a + ab * u + ac * v).length());
                assert!(point.length() <= others.fold(f64::MAX, f64::min) + 1e-9, "{a:?} {ab:?} {ac:?}");
            }
        }
    }

    #[test]
    fn no_points_of_two_segments_are_nearer_than_the_feet() {
        for key in 0..1000 {
            let [apart, first, other] = [0, 3, 6].map(|draw| in_cube::<f64>(key, draw));
            for second in [other, first * other.x, Vec3::zero()] {
                let distance = |[s, t]: [f64; 2]| (apart + first * s - second * t).length();
                let least = shares().map(distance).fold(f64::MAX, f64::min);
                for feet in [feet_on_segments, centred_feet_on_segments] {
                    assert!(distance(feet(apart, first, second)) <= least + 1e-9, "{apart:?} {first:?} {second:?}");
                }
            }
        }
    }
}
