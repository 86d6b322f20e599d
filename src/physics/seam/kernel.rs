//! The mathematics of a stitch: a few vertices that a seam draws to one point.

use crate::math::Scalar;
use crate::physics::ease;

/// A pin counts as this many kilograms, so that the stitch's other vertices move to it.
pub const IMMOVABLE: f64 = 1e9;

pub fn effective_mass<S: Scalar>(w: S) -> S {
    if w.is_positive() { S::splat(1.0) / w } else { S::splat(IMMOVABLE) }
}

/// The share of the way to the stitch's centre of mass that each vertex moves. `spread` is the distance from the first
/// vertex to the farthest. The spread that is allowed shrinks from `open` to zero over `duration`.
pub fn closing_share<S: Scalar>(spread: S, open: S, time: S, duration: S) -> S {
    (spread - open * (S::splat(1.0) - ease(time, duration))).max(S::zero()).div_or_zero(spread)
}
