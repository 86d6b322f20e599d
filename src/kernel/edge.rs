use super::World;
use super::constraint::{Law, multiplier_change};
use crate::math::{Lane, Vec3};

/// The XPBD moves that restore an edge's length, and its new multiplier.
///
/// `span` runs from the first end to the second, `shift` is this substep's part of it, and `w` holds the ends' inverse
/// masses. An edge with no length has no direction, and one pinned at both ends cannot move: both give zero.
#[inline(always)]
pub fn restore_length<L: Lane>(
    world: &World<L>,
    span: Vec3<L>,
    shift: Vec3<L>,
    w: [L; 2],
    law: Law<L>,
    multiplier: L,
) -> ([Vec3<L>; 2], L) {
    let (amounts, multiplier) = settle_edge(world, survey_edge(span, shift), w, law, multiplier);
    ([span * amounts[0], span * amounts[1]], multiplier)
}

/// The square of the length, and half of what this substep has added to that.
#[inline(always)]
pub fn survey_edge<L: Lane>(span: Vec3<L>, shift: Vec3<L>) -> [L; 2] {
    [span.dot(span), (span - shift * L::splat(0.5)).dot(shift)]
}

/// How much of the span moves each end.
#[inline(always)]
pub fn settle_edge<L: Lane>(
    world: &World<L>,
    [square, gain]: [L; 2],
    w: [L; 2],
    law: Law<L>,
    multiplier: L,
) -> ([L; 2], L) {
    let length = square.sqrt();
    let change = multiplier_change(world, law, length - law.rest, gain.div_or_zero(length), w[0] + w[1], multiplier);
    let push = change.div_or_zero(length);
    ([-push * w[0], push * w[1]], multiplier + change)
}
