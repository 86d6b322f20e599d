use super::World;
use super::constraint::{Law, arm_for_gradient, multiplier_change};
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
    let line = Line::of(arm_for_gradient(span, shift, law.linearised));
    let (amounts, multiplier) = line.settle(world, shift, w, law, multiplier);
    (line.moves(amounts), multiplier)
}

/// An edge's shape.
#[derive(Clone, Copy)]
pub struct Line<L> {
    span: Vec3<L>,
    pub length: L,
}

impl<L: Lane> Line<L> {
    #[inline(always)]
    pub fn of(span: Vec3<L>) -> Self {
        Self { span, length: span.length() }
    }

    /// How much of the span moves each end.
    #[inline(always)]
    pub fn settle(&self, world: &World<L>, shift: Vec3<L>, w: [L; 2], law: Law<L>, multiplier: L) -> ([L; 2], L) {
        let Self { span, length } = *self;
        let halfway = span + shift * (law.linearised.unwrap_or(L::zero()) - L::splat(0.5));
        let growth = halfway.dot(shift).div_or_zero(length);
        let change = multiplier_change(world, law, length - law.rest, growth, w[0] + w[1], multiplier);
        let push = change.div_or_zero(length);
        ([-push * w[0], push * w[1]], multiplier + change)
    }

    #[inline(always)]
    pub fn moves(&self, [first, second]: [L; 2]) -> [Vec3<L>; 2] {
        [self.span * first, self.span * second]
    }
}
