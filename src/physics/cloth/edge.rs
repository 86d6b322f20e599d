//! The distance constraint, for the edges of cloth, the links of ropes and `[[link]]`s.

use crate::math::{Lane, Vec3};
use crate::physics::World;
use crate::physics::constraint::{ConstraintKernel, Parameters, multiplier_change};

/// Holds two particles at a distance. An edge with no length has no direction, and one that is pinned at both ends
/// cannot move: both give zero.
pub struct Edge;

impl ConstraintKernel<2, 1> for Edge {
    type Geometry<L: Lane> = EdgeGeometry<L>;
    type Factors<L: Lane> = [L; 2];

    #[inline(always)]
    fn geometry<L: Lane>([_, span]: [Vec3<L>; 2]) -> EdgeGeometry<L> {
        EdgeGeometry::of(span)
    }

    #[inline(always)]
    fn solve<L: Lane>(
        line: &EdgeGeometry<L>,
        world: &World<L>,
        [_, shift]: [Vec3<L>; 2],
        w: [L; 2],
        [parameters]: [Parameters<L>; 1],
        [multiplier]: [L; 1],
    ) -> ([L; 2], [L; 1]) {
        let (factors, multiplier) = line.solve_length(world, shift, w, parameters, multiplier);
        (factors, [multiplier])
    }

    #[inline(always)]
    fn moves<L: Lane>(line: &EdgeGeometry<L>, factors: [L; 2]) -> [Vec3<L>; 2] {
        line.moves(factors)
    }
}

/// An edge's geometry: the vector from its first end to its second, and its length.
#[derive(Clone, Copy)]
pub struct EdgeGeometry<L> {
    span: Vec3<L>,
    pub length: L,
}

impl<L: Lane> EdgeGeometry<L> {
    #[inline(always)]
    pub fn of(span: Vec3<L>) -> Self {
        Self { span, length: span.length() }
    }

    /// Solves the edge. Returns the multiple of `span` that moves each end, and the new multiplier.
    #[inline(always)]
    pub fn solve_length(
        &self,
        world: &World<L>,
        shift: Vec3<L>,
        w: [L; 2],
        parameters: Parameters<L>,
        multiplier: L,
    ) -> ([L; 2], L) {
        let Self { span, length } = *self;
        let halfway = span + shift * (parameters.linearised.unwrap_or(L::zero()) - L::splat(0.5));
        let growth = halfway.dot(shift).div_or_zero(length);
        let change = multiplier_change(world, parameters, length - parameters.rest, growth, w[0] + w[1], multiplier);
        let push = change.div_or_zero(length);
        ([-push * w[0], push * w[1]], multiplier + change)
    }

    #[inline(always)]
    pub fn moves(&self, [first, second]: [L; 2]) -> [Vec3<L>; 2] {
        [self.span * first, self.span * second]
    }
}
