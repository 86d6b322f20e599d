//! Bending, on the signed angle between two triangles. The gradients are those of Bridson, Marino and Fedkiw (2003).
//!
//! A hinge's particles are the two ends of its spine and then its two wings. `arms` run from the first to the others,
//! and `shifts` are this substep's part of them.

use std::f64::consts::{PI, TAU};

use super::World;
use super::constraint::{Law, multiplier_change};
use crate::math::{Lane, Vec3};

/// Zero when flat. The sign tells a fold from its mirror image.
pub fn dihedral_angle<L: Lane>(arms: [Vec3<L>; 3]) -> L {
    let (_, [square, _, _, run, twist, ..]) = survey_hinge(arms, arms);
    (square.sqrt() * twist).atan2(run)
}

/// The XPBD moves that restore a hinge's angle by the shorter way round, and its new multiplier.
///
/// It is in three parts, so that a backend can take the middle one for several hinges abreast.
#[inline(always)]
pub fn restore_angle<L: Lane>(
    world: &World<L>,
    arms: [Vec3<L>; 3],
    shifts: [Vec3<L>; 3],
    w: [L; 4],
    law: Law<L>,
    multiplier: L,
) -> ([Vec3<L>; 4], L) {
    let (normals, products) = survey_hinge(arms, shifts);
    let (amounts, multiplier) = settle_hinge(world, products, w, law, multiplier);
    (hinge_moves(normals, amounts), multiplier)
}

/// The triangles' normals, along which every move lies, and the dot products that decide how far.
#[inline(always)]
pub fn survey_hinge<L: Lane>([spine, left, right]: [Vec3<L>; 3], shifts: [Vec3<L>; 3]) -> ([Vec3<L>; 2], [L; 9]) {
    let (a, b) = (spine.cross(left), right.cross(spine));
    let (square, along) = (spine.dot(spine), [left.dot(spine), right.dot(spine)]);
    // How far each wing has risen from the spine, times the square.
    let risen = [
        a.dot(shifts[1]) * square - a.dot(shifts[0]) * along[0],
        b.dot(shifts[2]) * square - b.dot(shifts[0]) * along[1],
    ];
    ([a, b], [square, a.dot(a), b.dot(b), a.dot(b), a.dot(right), along[0], along[1], risen[0], risen[1]])
}

/// How much of each normal moves the first end, then the second, and then its own wing. A collapsed triangle gives none.
#[inline(always)]
pub fn settle_hinge<L: Lane>(
    world: &World<L>,
    [square, left_square, right_square, run, twist, left_along, right_along, left_risen, right_risen]: [L; 9],
    w: [L; 4],
    law: Law<L>,
    multiplier: L,
) -> ([L; 6], L) {
    let (length, one) = (square.sqrt(), L::splat(1.0));
    let turn = (length * twist).atan2(run) - law.rest;
    let full_turn = L::select(turn.is_positive(), L::splat(TAU), L::splat(-TAU));
    let error = L::select(L::splat(PI).less(turn.abs()), turn - full_turn, turn);

    // A wing's gradient is its normal times this. The ends take its opposite, shared as on a lever.
    let (left, right) = (length.div_or_zero(left_square), length.div_or_zero(right_square));
    let per_square = -one.div_or_zero(square);
    let tip = [left_along * per_square, right_along * per_square];
    let base = [-one - tip[0], -one - tip[1]];
    let (at_base, at_tip) = ([w[0] * base[0], w[0] * base[1]], [w[1] * tip[0], w[1] * tip[1]]);
    let across = left * run * right * (at_base[0] * base[1] + at_tip[0] * tip[1]);
    let on_left = left * (w[2] + at_base[0] * base[0] + at_tip[0] * tip[0]);
    let on_right = right * (w[3] + at_base[1] * base[1] + at_tip[1] * tip[1]);
    let mobility = length * (on_left + on_right) + (across + across);

    let growth = -(left * left_risen + right * right_risen) * per_square;
    let change = multiplier_change(world, law, error, growth, mobility, multiplier);
    let (a, b) = (left * change, right * change);
    ([at_base[0] * a, at_base[1] * b, at_tip[0] * a, at_tip[1] * b, w[2] * a, w[3] * b], multiplier + change)
}

#[inline(always)]
pub fn hinge_moves<L: Lane>([a, b]: [Vec3<L>; 2], amounts: [L; 6]) -> [Vec3<L>; 4] {
    [a * amounts[0] + b * amounts[1], a * amounts[2] + b * amounts[3], a * amounts[4], b * amounts[5]]
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;
    use crate::math::random::in_cube;

    fn arms(points: [DVec3; 4]) -> [Vec3<f64>; 3] {
        [1, 2, 3].map(|corner| (points[corner] - points[0]).into())
    }

    #[test]
    fn the_angle_is_that_of_the_fold_with_its_sign() {
        for degrees in [-170.0_f64, -30.0, 0.0, 5.0, 120.0] {
            let (sin, cos) = degrees.to_radians().sin_cos();
            let points = [DVec3::ZERO, DVec3::X * 2.0, DVec3::new(0.3, 1.0, 0.0), DVec3::new(3.0, -cos, sin)];
            assert!((dihedral_angle(arms(points)).to_degrees() - degrees).abs() < 1e-5);
        }
    }

    #[test]
    fn the_moves_are_those_of_xpbd_with_gradients_from_finite_differences() {
        let (w, compliance) = ([0.5, 2.0, 1.0, 3.0], 7.0);
        let world =
            World { gravity: Vec3::zero(), drag: 0.0, h: 1.0, inverse_h: 1.0, resting_speed: 0.0, least_softness: 0.0 };
        for key in 0..50 {
            let points = [0, 3, 6, 9].map(|draw| in_cube::<f64>(key, draw).wide());
            let gradients = [0, 1, 2, 3].map(|corner| {
                let angle = |nudge: DVec3| {
                    let mut moved = points;
                    moved[corner] += nudge * 1e-6;
                    dihedral_angle(arms(moved))
                };
                DVec3::from(DVec3::AXES.map(|axis| (angle(axis) - angle(-axis)) / 2e-6))
            });
            let mobility: f64 = (0..4).map(|corner| w[corner] * gradients[corner].length_squared()).sum();
            let law = Law { rest: dihedral_angle(arms(points)) + 0.1, compliance, lag: None };
            let (moves, _) = restore_angle(&world, arms(points), [Vec3::zero(); 3], w, law, 0.0);
            for corner in 0..4 {
                let expected = gradients[corner] * (w[corner] * 0.1 / (mobility + compliance));
                assert!(expected.distance(moves[corner].wide()) < 1e-5 * expected.length(), "{expected} and {moves:?}");
            }
        }
    }
}
