//! How far apart a pair is kept, and the push and the friction that keep it there.

use super::proximity::{Arms, Proximity, span};
use crate::math::{Lane, Vec3};

/// The fraction of an overlap that the first round removes. With all of it, a vertex between two layers would be
/// thrown from one to the other for ever.
pub const RELAXATION: f64 = 0.65;
/// The fraction of its reach to which every round restores a pair in full.
pub const FIRM_REACH: f64 = 0.7;
/// The greatest speed, in m/s, at which a pair that is too close is parted.
pub const PARTING_SPEED: f64 = 4.0;
/// Friction also takes back what a pair has slipped earlier in the step, or layers would creep down any slope. That
/// fades out as the slip nears this fraction of [`Round::parting`], since such a pair is sliding, or has just met.
pub const MOST_CREEP: f64 = 0.125;
/// A pair's reach is at most this fraction of its distance at rest, so that thick cloth does not push on itself.
pub const REACH_AT_REST: f64 = 0.5;
/// However thin the cloth, neighbouring triangles keep this fraction of their width apart. In a sharper crease another
/// layer gets wedged where there is no room for it, and the last resort then freezes the heap.
pub const CREASE_REACH: f64 = 0.25;
/// That holds for pairs up to this many widths apart at rest, and fades out by twice as far.
pub const CREASE_WIDTHS: f64 = 2.1;

/// What a pair asks for, before its particles' masses are shared among their pairs.
#[derive(Clone, Copy, Debug)]
pub struct Push<L> {
    /// The correction along the normal, in metres. The pair asks for nothing unless it is positive.
    pub overlap: L,
    /// The whole correction to the pair's span, friction included.
    pub correction: Vec3<L>,
}

/// The values that are the same for every pair in a round.
#[derive(Clone, Copy, Debug)]
pub struct Round<L> {
    /// [`RELAXATION`] in the first round, and zero afterwards.
    pub relaxation: L,
    /// [`PARTING_SPEED`] times the substep.
    pub parting: L,
}

/// The distance that a pair keeps. `least` lets the two lips of a cut, which touch at rest, still meet.
#[inline(always)]
pub fn reach<L: Lane>(thickness: L, rest_distance: L, width: L, least: L) -> L {
    let fade = (L::splat(2.0) - rest_distance.div_or_zero(width * L::splat(CREASE_WIDTHS))).min(L::splat(1.0));
    let crease = width * fade * L::splat(CREASE_REACH);
    (rest_distance * L::splat(REACH_AT_REST)).max(least).min(thickness.max(crease))
}

/// The push on a pair that moved from `starts` to `ends` in this substep, with Coulomb friction against its slip.
///
/// `earlier` is how far its closest points had moved relative to each other before, since the step began.
#[inline(always)]
pub fn push<L: Lane>(
    round: &Round<L>,
    starts: Arms<L>,
    ends: Arms<L>,
    Proximity { levers, normal }: Proximity<L>,
    earlier: Vec3<L>,
    reach: L,
    friction: L,
) -> Push<L> {
    let shift = span([ends[0] - starts[0], ends[1] - starts[1], ends[2] - starts[2]], levers);
    let gap = normal.dot(span(ends, levers));
    let closing = -normal.dot(shift);
    let wanted = ((reach - gap) * round.relaxation).max(reach * L::splat(FIRM_REACH) - gap);
    let overlap = L::select(normal.dot(normal).is_positive(), wanted.min(closing + round.parting), L::zero());
    let creep = earlier - normal * normal.dot(earlier);
    let fade = (L::splat(1.0) - creep.length() / (round.parting * L::splat(MOST_CREEP))).max(L::zero());
    let slip = shift + normal * closing + creep * fade;
    let held = (friction * overlap).div_or_zero(slip.length()).min(L::splat(1.0));
    Push { overlap, correction: normal * overlap - slip * held }
}
