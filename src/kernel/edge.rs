use super::World;
use super::constraint::multiplier_change;
use crate::math::{Lane, Vec3};

/// The XPBD moves that restore an edge's length, and its new multiplier.
///
/// `span` runs from the first end to the second, and `w` holds their inverse masses.
/// An edge with no length has no direction, and one pinned at both ends cannot move: both give zero.
#[inline(always)]
pub fn restore_length<L: Lane>(
    world: &World<L>,
    span: Vec3<L>,
    w: [L; 2],
    rest: L,
    compliance: L,
    multiplier: L,
) -> ([Vec3<L>; 2], L) {
    let (amounts, multiplier) = settle_edge(world, span.dot(span), w, rest, compliance, multiplier);
    ([span * amounts[0], span * amounts[1]], multiplier)
}

/// How much of the span moves each end, given its square.
#[inline(always)]
pub fn settle_edge<L: Lane>(
    world: &World<L>,
    square: L,
    w: [L; 2],
    rest: L,
    compliance: L,
    multiplier: L,
) -> ([L; 2], L) {
    let length = square.sqrt();
    let change = multiplier_change(world, length - rest, w[0] + w[1], compliance, multiplier);
    let push = change.div_or_zero(length);
    ([-push * w[0], push * w[1]], multiplier + change)
}
