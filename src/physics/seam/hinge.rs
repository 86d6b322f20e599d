//! The hinge across a seam. It is an ordinary hinge that fades out while its particles are far apart, so that it does
//! not curl a panel whose seam is still open, nor hold one that has been torn away.

use crate::math::{Lane, Vec3};
use crate::physics::World;
use crate::physics::cloth::hinge::{Hinge, HingeGeometry};
use crate::physics::constraint::{ConstraintKernel, Parameters};

/// A hinge acts in full while the mean square of its arms is under the first of these multiples of that at rest, and not
/// at all over the second. Its arms are edges of the sewn surface, so folding does not change them.
pub const CLOSED: f64 = 2.0;
pub const OPEN: f64 = 4.0;

/// A constraint with two rows. The first has no function: its rest value is the root mean square length of the arms once
/// the seam has closed. The second is the dihedral angle.
pub struct SeamHinge;

impl ConstraintKernel<4, 2> for SeamHinge {
    /// The hinge's geometry, and the sum of the squares of its arms.
    type Geometry<L: Lane> = (HingeGeometry<L>, L);
    type Factors<L: Lane> = <Hinge as ConstraintKernel<4, 2>>::Factors<L>;

    #[inline(always)]
    fn geometry<L: Lane>([_, spine, left, right]: [Vec3<L>; 4]) -> Self::Geometry<L> {
        (HingeGeometry::of([spine, left, right]), spine.dot(spine) + left.dot(left) + right.dot(right))
    }

    #[inline(always)]
    fn solve<L: Lane>(
        (fold, squares): &Self::Geometry<L>,
        world: &World<L>,
        shifts: [Vec3<L>; 4],
        w: [L; 4],
        [size, angle]: [Parameters<L>; 2],
        multipliers: [L; 2],
    ) -> (Self::Factors<L>, [L; 2]) {
        let spread = squares.div_or_zero(size.rest * size.rest * L::splat(3.0));
        let share = ((L::splat(OPEN) - spread) / L::splat(OPEN - CLOSED)).max(L::zero()).min(L::splat(1.0));
        // Scaling every inverse mass alike weakens the hinge, and keeps momentum.
        let w = [w[0] * share, w[1] * share, w[2] * share, w[3] * share];
        Hinge::solve(fold, world, shifts, w, [Parameters { rest: L::zero(), ..size }, angle], multipliers)
    }

    #[inline(always)]
    fn moves<L: Lane>((fold, _): &Self::Geometry<L>, factors: Self::Factors<L>) -> [Vec3<L>; 4] {
        Hinge::moves(fold, factors)
    }
}
