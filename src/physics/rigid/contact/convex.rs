//! Closed forms for the contact of spheres, capsules and boxes. Each returns a lower bound on the distance between the two.

use super::manifold::SLOP;
use super::picks::Picks;
use crate::math::{Scalar, Vec3};
use crate::physics::closest::centred_feet_on_segments;
use crate::physics::collider::kernel::{Gap, Surface, gap};
use crate::physics::rigid::outline::{is_round, segment_of};

/// A capsule lies along the other shape where the slope of its distance from it is under this.
pub const LEVEL: f64 = 0.01;
pub const BISECTIONS: u32 = 16;

/// Offers the point of `first` that lies over a point of its core, and returns the gap there.
fn offer_core<S: Scalar>(first: &Surface<S>, second: &Surface<S>, core: Vec3<S>, picks: &mut Picks<S>) -> S {
    let Gap { distance, normal } = gap(second, core, Vec3::zero());
    let distance = distance - first.rounding;
    picks.offer(core - normal * first.rounding, Gap { distance, normal }, Vec3::zero());
    distance
}

fn sign_of<S: Scalar>(number: S) -> S {
    S::splat(if number.less(S::zero()) { -1.0 } else { 1.0 })
}

fn half_sizes<S: Scalar>(shape: &Surface<S>) -> [S; 3] {
    [shape.half_size.x, shape.half_size.y, shape.half_size.z]
}

/// Any shape against a plane or a hollow. The free space is convex, so only corners can touch.
pub fn meet_corners<S: Scalar>(first: &Surface<S>, second: &Surface<S>, picks: &mut Picks<S>) -> S {
    let count = if is_round(first) { 1 + u32::from(first.half_size.y.is_positive()) } else { 8 };
    let gaps = (0..count).map(|bits: u32| {
        let side = |bit: u32| S::splat(if bits & bit == 0 { -1.0 } else { 1.0 });
        let corner = Vec3::new(side(2), side(1), side(4)).zip(first.half_size, |side, half| side * half);
        offer_core(first, second, first.centre + first.world_from_local(corner), picks)
    });
    gaps.fold(S::splat(f32::MAX.into()), S::min)
}

/// A sphere or a capsule against any of the three. The distance is convex along the capsule, so bisection finds both
/// ends of the stretch where it is least.
pub fn meet_segment<S: Scalar>(first: &Surface<S>, second: &Surface<S>, picks: &mut Picks<S>) -> S {
    let least = meet_corners(first, second, picks);
    if !first.half_size.y.is_positive() {
        return least;
    }
    let [start, along] = segment_of(first);
    let gaps = [-LEVEL, LEVEL].map(|slope| {
        let mut share = S::splat(0.5);
        let mut step = S::splat(0.25);
        for _ in 0..BISECTIONS {
            let rises =
                S::splat(slope).less(gap(second, start + along * share, Vec3::zero()).normal.dot(first.axes[1]));
            share = if rises { share - step } else { share + step };
            step = step * S::splat(0.5);
        }
        offer_core(first, second, start + along * share, picks)
    });
    least.min(gaps[0]).min(gaps[1]) - along.length() * S::splat(LEVEL)
}

/// The face that parts two boxes the most, numbered with those of `second` first, and then the pair of edges that does.
/// The normals point from `second` to `first`. It leaves out the edges if the face is farther than `reach`.
fn separations<S: Scalar>(first: &Surface<S>, second: &Surface<S>, reach: S) -> [(usize, Gap<S>); 2] {
    let listed = |vector: Vec3<S>| [vector.x, vector.y, vector.z];
    let [own, theirs] = [half_sizes(first), half_sizes(second)];
    let offset = first.centre - second.centre;
    // All is in the frame of `second`.
    let apart = listed(second.local_from_world(offset));
    let turn = [0, 1, 2].map(|nth| listed(second.local_from_world(first.axes[nth])));
    let mut widest = [(0, Gap { distance: S::splat(f32::MIN.into()), normal: Vec3::zero() }); 2];
    let [by_face, by_edges] = &mut widest;
    for nth in 0..6 {
        let k = nth % 3;
        let (axis, along, half, other) = match nth {
            0..3 => (second.axes[k], apart[k], theirs[k], [turn[0][k], turn[1][k], turn[2][k]]),
            _ => (first.axes[k], first.axes[k].dot(offset), own[k], turn[k]),
        };
        let sizes = if nth < 3 { own } else { theirs };
        let distance =
            along.abs() - half - (other[0].abs() * sizes[0] + other[1].abs() * sizes[1] + other[2].abs() * sizes[2]);
        if by_face.1.distance.less(distance) {
            *by_face = (nth, Gap { distance, normal: axis * sign_of(along) });
        }
    }
    for nth in 0..if by_face.1.distance.less(reach) { 9 } else { 0 } {
        let [i, j] = [nth / 3, nth % 3];
        let [i1, i2, j1, j2] = [(i + 1) % 3, (i + 2) % 3, (j + 1) % 3, (j + 2) % 3];
        let square = turn[i][j1] * turn[i][j1] + turn[i][j2] * turn[i][j2];
        if S::splat(1e-4).less(square) {
            let along = turn[i][j2] * apart[j1] - turn[i][j1] * apart[j2];
            let widths = own[i1] * turn[i2][j].abs()
                + own[i2] * turn[i1][j].abs()
                + (theirs[j1] * turn[i][j2].abs() + theirs[j2] * turn[i][j1].abs());
            let distance = (along.abs() - widths) / square.sqrt();
            if by_edges.1.distance.less(distance) {
                let normal = first.axes[i].cross(second.axes[j]) * (sign_of(along) / square.sqrt());
                *by_edges = (nth, Gap { distance, normal });
            }
        }
    }
    widest
}

/// The corner of a box that is farthest along `direction`. With an axis `left_out`, the middle of such an edge.
fn support<S: Scalar>(shape: &Surface<S>, direction: Vec3<S>, left_out: Option<usize>) -> Vec3<S> {
    let arm = |nth: usize| shape.axes[nth] * (half_sizes(shape)[nth] * sign_of(shape.axes[nth].dot(direction)));
    (0..3).filter(|&nth| Some(nth) != left_out).map(arm).fold(shape.centre, |sum, arm| sum + arm)
}

/// Two boxes, by the separating axis test.
pub fn meet_boxes<S: Scalar>(first: &Surface<S>, second: &Surface<S>, picks: &mut Picks<S>) -> S {
    let [(face, by_face), (nth, by_edges)] = separations(first, second, picks.reach);
    if !by_face.distance.max(by_edges.distance).less(picks.reach) {
        return by_face.distance.max(by_edges.distance);
    }
    // Faces give more points, so edges must win clearly.
    if (by_face.distance + picks.tolerance * S::splat(0.25)).less(by_edges.distance) {
        let edge = |shape: &Surface<S>, axis: usize, towards: Vec3<S>| {
            let half = shape.axes[axis] * half_sizes(shape)[axis];
            [support(shape, towards, Some(axis)) - half, half + half]
        };
        let [start, along] = edge(first, nth / 3, -by_edges.normal);
        let [other_start, other_along] = edge(second, nth % 3, by_edges.normal);
        let [share, _] = centred_feet_on_segments(start - other_start, along, other_along);
        picks.offer(start + along * share, by_edges, Vec3::zero());
        return by_edges.distance;
    }
    picks.is_reversed = face >= 3;
    let (incident, reference, normal) =
        if picks.is_reversed { (second, first, -by_face.normal) } else { (first, second, by_face.normal) };
    clip_faces(incident, reference, face % 3, normal, picks);
    // A fast box may reach a face that it is not yet in front of.
    if picks.is_empty() && (picks.tolerance * S::splat(10.0)).less(picks.travel) {
        picks.offer(support(incident, -normal, None), Gap { normal, ..by_face }, Vec3::zero());
    }
    by_face.distance
}

/// Offers the corners of the part of a face of `incident` that lies over the face of `reference` with this `normal`.
fn clip_faces<S: Scalar>(
    incident: &Surface<S>,
    reference: &Surface<S>,
    axis: usize,
    normal: Vec3<S>,
    picks: &mut Picks<S>,
) {
    let one = S::splat(1.0);
    let facing = incident.axes.map(|each| each.dot(normal));
    let steepest = (1..3).fold(0, |best, nth| if facing[best].abs().less(facing[nth].abs()) { nth } else { best });
    let outward = incident.axes[steepest] * -sign_of(facing[steepest]);
    let middle = incident.centre + outward * half_sizes(incident)[steepest] - reference.centre;
    let [u, v] = [1, 2].map(|turn| (steepest + turn) % 3).map(|nth| incident.axes[nth] * half_sizes(incident)[nth]);
    // The face is taken a little smaller, so that a box does not catch on a neighbour that is level with its floor.
    let inset = picks.tolerance * S::splat(2.0 * SLOP);
    let sides =
        [1, 2].map(|turn| (axis + turn) % 3).map(|nth| (reference.axes[nth], half_sizes(reference)[nth] - inset));
    let height = half_sizes(reference)[axis];
    let mut offer = |at: Vec3<S>| {
        picks.offer(reference.centre + at, Gap { distance: at.dot(normal) - height, normal }, Vec3::zero());
    };
    let signs = [[one, one], [-one, one], [-one, -one], [one, -one]];
    let corners = signs.map(|[s, t]| middle + u * s + v * t);
    for (nth, [s, t]) in signs.into_iter().enumerate() {
        let start = corners[nth];
        let along = corners[(nth + 1) % 4] - start;
        let mut enters = S::zero();
        let mut leaves = one;
        for (side, half) in sides {
            let rate = side.dot(along);
            let per_metre = one / rate.abs().max(S::splat(1e-20));
            let from = side.dot(start) * sign_of(rate);
            enters = enters.max((-half - from) * per_metre);
            leaves = leaves.min((half - from) * per_metre);
        }
        if enters.less(leaves) {
            offer(start + along * enters);
            if leaves.less(one) {
                offer(start + along * leaves);
            }
        }
        let corner = sides[0].0 * (sides[0].1 * s) + sides[1].0 * (sides[1].1 * t);
        let above = corner + normal * ((middle - corner).dot(outward) / normal.dot(outward));
        if [u, v].iter().all(|&half| (above - middle).dot(half).abs().less(half.dot(half))) {
            offer(above);
        }
    }
}
