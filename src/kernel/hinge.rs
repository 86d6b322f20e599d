//! Bending, on the signed angle between two triangles. The gradients are those of Bridson, Marino and Fedkiw (2003).
//!
//! A hinge's particles are the two ends of its spine and then its two wings. `arms` run from the first to the others.

use std::f64::consts::{PI, TAU};

use super::World;
use super::constraint::multiplier_change;
use crate::math::{Lane, Vec3};

/// Zero when flat. The sign tells a fold from its mirror image.
#[inline(always)]
pub fn dihedral_angle<L: Lane>([spine, left, right]: [Vec3<L>; 3]) -> L {
    let (left_normal, right_normal) = (spine.cross(left), right.cross(spine));
    (spine.length() * left_normal.dot(right)).atan2(left_normal.dot(right_normal))
}

/// The gradient of the angle at each of the four particles. A collapsed triangle gives none.
#[inline(always)]
fn angle_gradients<L: Lane>([spine, left, right]: [Vec3<L>; 3]) -> [Vec3<L>; 4] {
    let (left_normal, right_normal) = (spine.cross(left), right.cross(spine));
    let square = spine.dot(spine);
    let length = square.sqrt();
    let at_left = left_normal * length.div_or_zero(left_normal.dot(left_normal));
    let at_right = right_normal * length.div_or_zero(right_normal.dot(right_normal));
    let at_tip = -(at_left * left.dot(spine) + at_right * right.dot(spine)) * L::splat(1.0).div_or_zero(square);
    [-(at_tip + at_left + at_right), at_tip, at_left, at_right]
}

/// The XPBD moves that restore a hinge's angle by the shorter way round, and its new multiplier.
#[inline(always)]
pub fn restore_angle<L: Lane>(
    world: &World<L>,
    arms: [Vec3<L>; 3],
    w: [L; 4],
    rest: L,
    compliance: L,
    multiplier: L,
) -> ([Vec3<L>; 4], L) {
    let turn = dihedral_angle(arms) - rest;
    let full_turn = L::select(turn.is_positive(), L::splat(TAU), L::splat(-TAU));
    let error = L::select(L::splat(PI).less(turn.abs()), turn - full_turn, turn);
    let [a, b, c, d] = angle_gradients(arms);
    let mobility = w[0] * a.dot(a) + w[1] * b.dot(b) + w[2] * c.dot(c) + w[3] * d.dot(d);
    let change = multiplier_change(world, error, mobility, compliance, multiplier);
    ([a * (w[0] * change), b * (w[1] * change), c * (w[2] * change), d * (w[3] * change)], multiplier + change)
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
    fn gradients_match_finite_differences() {
        for key in 0..50 {
            let points = [0, 3, 6, 9].map(|draw| in_cube::<f64>(key, draw).wide());
            for (corner, gradient) in angle_gradients(arms(points)).into_iter().enumerate() {
                let angle = |nudge: DVec3| {
                    let mut moved = points;
                    moved[corner] += nudge * 1e-6;
                    dihedral_angle(arms(moved))
                };
                let slope = DVec3::from(DVec3::AXES.map(|axis| (angle(axis) - angle(-axis)) / 2e-6));
                assert!(slope.distance(gradient.wide()) < 1e-5 * slope.length(), "{slope} and {gradient:?}");
            }
        }
    }
}
