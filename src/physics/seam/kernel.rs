//! A stitch: a few vertices that a seam draws to one point.

use crate::math::Scalar;
use crate::physics::ease;

/// A pin counts as this many kilograms, so that the rest come to it.
pub const IMMOVABLE: f64 = 1e9;

pub fn effective_mass<S: Scalar>(w: S) -> S {
    if w.is_positive() { S::splat(1.0) / w } else { S::splat(IMMOVABLE) }
}

/// The share of its way to their centre of mass that each vertex goes. `spread` is how far the farthest is from the
/// first, and what is allowed of that shrinks from `open` to nothing.
pub fn closing_share<S: Scalar>(spread: S, open: S, time: S, duration: S) -> S {
    (spread - open * (S::splat(1.0) - ease(time, duration))).max(S::zero()).div_or_zero(spread)
}
