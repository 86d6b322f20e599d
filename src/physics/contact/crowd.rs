//! The maths of contacts that a list has no room for. They act like the rest, but remember nothing between substeps.
//!
//! A particle with more neighbours than its list of pairs holds is *crowded*. It keeps no list, and walks the grid in
//! every pass. Both sides of a pair must compute the same numbers, so neither side remembers a pair with it.
//!
//! A list of primitives that is too short keeps the nearest. The rest are *spilled*.

use super::kernel::{Response, split};
use crate::math::{Lane, Scalar};

/// Liquid in a crowd pushes as hard in all as this many neighbours would.
pub const CROWD_WEIGHT: f64 = 16.0;
/// Only about a quarter of a crowd touches its grain, since the rest are in the margin. Separation adds no velocity, so
/// it can safely make up for that, and a crowd is costly for as long as it lasts.
pub const CROWD_SEPARATION: f64 = 4.0;
/// The number of steps in which a list of primitives tells near from far.
pub const BANDS: u32 = 16;

/// A particle's *crowd*: zero if its neighbours fit its list, and otherwise their number. That is rounded up to a power
/// of two, so that backends agree on it when they differ over a neighbour at the very edge of the range.
pub fn crowd_of(neighbours: usize, room: u32) -> u32 {
    if neighbours > room as usize { neighbours.next_power_of_two() as u32 } else { 0 }
}

/// A grain's share of a pair's correction, where `crowd` is the larger of the two particles' and is not zero. Their
/// contacts are not remembered and so not counted, so both masses are split over the whole crowd.
#[inline(always)]
pub fn share_in_crowd<L: Lane>(w: L, others_w: L, crowd: L) -> L {
    w.div_or_zero((w + others_w) * split(crowd))
}

/// A pair's response, with the faster separation of a crowd if it is in one.
#[inline(always)]
pub fn hastened<L: Lane>(response: Response<L>, crowd: L) -> Response<L> {
    let factor = L::select(crowd.is_positive(), L::splat(CROWD_SEPARATION), L::splat(1.0));
    Response { separation: response.separation * factor, ..response }
}

/// The factor on a liquid pair's push, which is exactly 1 outside a crowd. Viscosity and cohesion are sums over the
/// neighbours, which are stable only at about the rest density.
#[inline(always)]
pub fn weight_in_crowd<L: Lane>(crowd: L) -> L {
    L::splat(CROWD_WEIGHT) / crowd.max(L::splat(CROWD_WEIGHT))
}

/// How far a primitive is from acting on a particle: from band 0, where `gap` is minus the margin, to the last band,
/// where it is the margin.
pub fn band_of<S: Scalar>(gap: S, margin: S) -> u32 {
    let band: f64 = ((gap / margin + S::splat(1.0)) * S::splat((BANDS / 2).into())).into();
    (band as u32).min(BANDS - 1)
}
