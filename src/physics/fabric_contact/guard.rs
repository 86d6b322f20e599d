//! The guard: whether a pair stays apart all through a substep, with each particle moving in a straight line.
//!
//! It looks only at the motion of the two sides relative to each other, so it never slows cloth that moves together.

use super::proximity::{Arms, Proximity, direction, heights, proximity, separation, span};
use crate::math::{Lane, Scalar, Vec3};

/// A pair that stays this fraction of its reach apart is safe.
pub const SAFE_GAP: f64 = 0.1;
/// A closer pair may halve its gap in a substep, but only down to this fraction of its reach. Without such a floor, a
/// load would close the gap until rounding chose the side.
pub const LEAST_GAP: f64 = 0.01;
/// A pair that starts closer than this fraction of its reach has no side to be kept on.
pub const NO_SIDE: f64 = 1e-4;
/// The most steps of conservative advancement.
pub const MOST_ADVANCES: u32 = 16;
/// A volume that is under this fraction of its arms' lengths multiplied together has a sign that rounding may have chosen.
pub const FLAT: f64 = 1e-6;

/// The quick test, which most pairs pass: how much wider than [`SAFE_GAP`] the slab along `normal` is at both ends of the
/// substep. The pair is safe if this is positive.
#[inline(always)]
pub fn clearance<L: Lane>(are_edges: bool, starts: Arms<L>, ends: Arms<L>, normal: Vec3<L>, reach: L) -> L {
    separation(are_edges, starts, normal).min(separation(are_edges, ends, normal)) - reach * L::splat(SAFE_GAP)
}

/// Where an unsafe pair is to be pushed apart. None if it is safe: it does not touch, and does not end too close.
pub fn first_touch<S: Scalar>(are_edges: bool, starts: Arms<S>, ends: Arms<S>, reach: S) -> Option<Proximity<S>> {
    let mut arms = starts;
    let mut near = best_proximity(are_edges, arms);
    let mut gap = separation(are_edges, arms, near.normal);
    if !(reach * S::splat(NO_SIDE)).less(gap) {
        return None;
    }
    let bound = (gap.min(reach * S::splat(SAFE_GAP)) * S::splat(0.5)).max(gap.min(reach * S::splat(LEAST_GAP)));
    // On its way it may come closer than it may end, or a pair at the bound could not turn as it parts.
    let closest = bound * S::splat(0.5);
    // Conservative advancement (Mirtich 1996): go on until the slab along the normal has shrunk, and find a new normal.
    let may_touch = !is_never_flat(starts, ends);
    let mut advances = 0;
    while may_touch && separation(are_edges, ends, near.normal).less(closest) {
        let last = heights(are_edges, ends, near.normal);
        if gap.less(closest * S::splat(1.25)) || advances == MOST_ADVANCES {
            return gap.less(reach).then_some(near);
        }
        let mut share = S::splat(1.0);
        for (now, last) in heights(are_edges, arms, near.normal).into_iter().zip(last) {
            if last.less(closest) {
                share = share.min((now - closest) / (now - last));
            }
        }
        arms = [0, 1, 2].map(|nth| arms[nth] + (ends[nth] - arms[nth]) * share);
        near = best_proximity(are_edges, arms);
        gap = separation(are_edges, arms, near.normal);
        advances += 1;
    }
    let near = best_proximity(are_edges, ends);
    separation(are_edges, ends, near.normal).less(bound).then_some(near)
}

/// Whether the four particles are sure never to lie in one plane, as they must to touch.
///
/// Their volume is a cubic in time, and stays between the least and the greatest of its Bernstein coefficients.
fn is_never_flat<S: Scalar>([a, b, c]: Arms<S>, [d, e, f]: Arms<S>) -> bool {
    let mixed = a.cross(e) + d.cross(b);
    let [early, late] = [a.cross(b), d.cross(e)];
    let volumes = [early.dot(c), early.dot(f) + mixed.dot(c), late.dot(c) + mixed.dot(f), late.dot(f)];
    let size = |start: Vec3<S>, end: Vec3<S>| start.dot(start).max(end.dot(end)).sqrt();
    let least = size(a, d) * size(b, e) * size(c, f) * S::splat(FLAT);
    volumes.iter().all(|volume| least.less(*volume)) || volumes.iter().all(|volume| volume.less(-least))
}

/// The closest points, with whichever normal leaves the widest slab.
///
/// Across a gap of microns, rounding tilts the line between the closest points so far that it separates nothing. A
/// normal that is square to an edge, or to two, has no such error.
fn best_proximity<S: Scalar>(are_edges: bool, arms: Arms<S>) -> Proximity<S> {
    let [a, b, c] = arms;
    let mut near = proximity(are_edges, arms);
    let span = span(arms, near.levers);
    let edges = if are_edges { [a, c - b, c - b] } else { [b - a, c - a, c - b] };
    let square = edges[0].cross(edges[1]);
    let off_edges = edges.map(|edge| span - edge * edge.dot(span).div_or_zero(edge.dot(edge)));
    let mut widest = separation(are_edges, arms, near.normal);
    for normal in [square * square.dot(span).div_or_zero(square.dot(square))].into_iter().chain(off_edges) {
        let normal = direction(normal);
        let width = separation(are_edges, arms, normal);
        if widest.less(width) {
            (widest, near.normal) = (width, normal);
        }
    }
    near
}
