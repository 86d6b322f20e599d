//! The in-plane element of woven cloth: a triangle that resists stretching along its warp and its weft, and shear.

use crate::math::{Lane, Vec3};
use crate::physics::World;
use crate::physics::constraint::{ConstraintKernel, Parameters, sheet_multiplier_change};

/// Gradients are taken as if a thread kept this share of its length, and the angle between threads this squared sine,
/// so that a collapsed triangle gives finite moves.
pub const LEAST_LENGTH: f64 = 1e-3;
pub const LEAST_SINE_SQUARED: f64 = 1e-2;

/// A constraint with three functions: the strain of the warp, that of the weft, and the cotangent of the angle between
/// them. The cotangent is the usual shear strain at first, and grows without bound as the threads close up.
///
/// The rest values of its four rows are the inverse of the triangle's rest matrix: two factors that make a metre of
/// warp from the arms, and two for the weft. The fourth row has no function: its compliance and damping are those of a
/// thread in compression.
pub struct Triangle;

impl ConstraintKernel<3, 4> for Triangle {
    type Geometry<L: Lane> = [Vec3<L>; 3];
    /// The moves themselves.
    type Factors<L: Lane> = [Vec3<L>; 3];

    #[inline(always)]
    fn geometry<L: Lane>(arms: [Vec3<L>; 3]) -> [Vec3<L>; 3] {
        arms
    }

    /// Solves the warp, the weft and the shear in turn, each with what the earlier ones have added to it.
    #[inline(always)]
    fn solve<L: Lane>(
        &arms: &[Vec3<L>; 3],
        world: &World<L>,
        shifts: [Vec3<L>; 3],
        w: [L; 3],
        rows: [Parameters<L>; 4],
        multipliers: [L; 4],
    ) -> ([Vec3<L>; 3], [L; 4]) {
        let u = Thread::of(arms, shifts, w, [rows[0].rest, rows[1].rest]);
        let v = Thread::of(arms, shifts, w, [rows[2].rest, rows[3].rest]);
        let shared = u.moves[0] * v.factors[0] + u.moves[1] * v.factors[1] + u.moves[2] * v.factors[2];
        let cosine = u.direction.dot(v.direction);
        let for_warp = u.solve(world, rows[0], rows[3], L::zero(), multipliers[0]);
        let for_weft = v.solve(world, rows[1], rows[3], shared * cosine * for_warp, multipliers[1]);

        let per_sine = L::splat(1.0) / (L::splat(1.0) - cosine * cosine).max(L::splat(LEAST_SINE_SQUARED)).sqrt();
        let steepness = per_sine * per_sine * per_sine;
        let by_u = (v.direction - u.direction * cosine) * (steepness * u.per_length);
        let by_v = (u.direction - v.direction * cosine) * (steepness * v.per_length);
        let mobility = u.mobility * by_u.dot(by_u) + v.mobility * by_v.dot(by_v) + (shared + shared) * by_u.dot(by_v);
        let added = shared * (for_weft * by_u.dot(v.direction) + for_warp * by_v.dot(u.direction));
        let error = cosine * per_sine + seen_by_gradient(rows[2], added);
        let growth = by_u.dot(u.shift) + by_v.dot(v.shift) + added;
        let for_shear = sheet_multiplier_change(world, rows[2], error, growth, mobility, multipliers[2]);

        let on_u = u.direction * for_warp + by_u * for_shear;
        let on_v = v.direction * for_weft + by_v * for_shear;
        let moves = [
            on_u * u.moves[0] + on_v * v.moves[0],
            on_u * u.moves[1] + on_v * v.moves[1],
            on_u * u.moves[2] + on_v * v.moves[2],
        ];
        (moves, [multipliers[0] + for_warp, multipliers[1] + for_weft, multipliers[2] + for_shear, L::zero()])
    }

    #[inline(always)]
    fn moves<L: Lane>(_: &[Vec3<L>; 3], moves: [Vec3<L>; 3]) -> [Vec3<L>; 3] {
        moves
    }
}

/// What was a metre of warp or of weft at rest.
struct Thread<L> {
    /// The thread is the sum of the corners' positions times these. `moves` are these times the inverse masses.
    factors: [L; 3],
    moves: [L; 3],
    mobility: L,
    length: L,
    per_length: L,
    direction: Vec3<L>,
    /// How much the thread has changed in this substep.
    shift: Vec3<L>,
}

impl<L: Lane> Thread<L> {
    #[inline(always)]
    fn of(arms: [Vec3<L>; 3], shifts: [Vec3<L>; 3], w: [L; 3], [second, third]: [L; 2]) -> Self {
        let first = -(second + third);
        let moves = [w[0] * first, w[1] * second, w[2] * third];
        let span = arms[1] * second + arms[2] * third;
        let length = span.length();
        let per_length = L::splat(1.0) / length.max(L::splat(LEAST_LENGTH));
        Self {
            factors: [first, second, third],
            moves,
            mobility: moves[0] * first + moves[1] * second + moves[2] * third,
            length,
            per_length,
            direction: span * per_length,
            shift: shifts[1] * second + shifts[2] * third,
        }
    }

    /// The change of the thread's multiplier. `added` is the strain that the triangle's earlier rows have added.
    #[inline(always)]
    fn solve(&self, world: &World<L>, row: Parameters<L>, buckled: Parameters<L>, added: L, multiplier: L) -> L {
        let linearised = row.linearised.unwrap_or(L::zero());
        let curving = self.shift.dot(self.shift) * self.per_length * (linearised - L::splat(0.5));
        let growth = self.direction.dot(self.shift) + curving + added;
        let error = self.length - L::splat(1.0) + seen_by_gradient(row, added);

        let is_taut = (error + growth * linearised).is_positive();
        let compliance = L::select(is_taut, row.compliance, row.compliance.max(buckled.compliance));
        // The viscosity is the same either way, so a softer thread takes longer to relax.
        let damping_time = match (row.damping_time, buckled.damping_time) {
            (Some(taut), Some(slack)) => Some(L::select(is_taut, taut, taut.max(slack))),
            _ => None,
        };
        sheet_multiplier_change(
            world,
            Parameters { compliance, damping_time, ..row },
            error,
            growth,
            self.mobility,
            multiplier,
        )
    }
}

/// How much of a change to C shows where the gradient is taken: none if that is at the start of the substep.
#[inline(always)]
fn seen_by_gradient<L: Lane>(row: Parameters<L>, change: L) -> L {
    change - change * row.linearised.unwrap_or(L::zero())
}
