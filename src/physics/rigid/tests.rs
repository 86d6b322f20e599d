//! Tests of mass properties, and that the shaders agree with the Rust kernels.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};

use super::ROUNDS;
use super::contact::manifold::{SAME_WALL, SKIN, SLOP, TOLERANCE};
use super::contact::picks::{DEPTH_SHARE, MOST_POINTS, SAME_NORMAL};
use super::contact::search::SPARE_ROOM;
use super::contact::solve::*;
use super::contact::{BISECTIONS, EDGE_CONE, LEVEL, ROUND_CONE, VERTEX_CONE};
use super::coupling::find::{AT_A_VERTEX, REBOUND, SAMPLES, SQUEEZED};
use super::coupling::resilience::{RECOILING, RESILIENCE, TAUT};
use super::coupling::solve::WETTED_SHARE;
use super::gpu::layouts::{COLLIDES, LAYOUTS, OVERFLOWED};
use super::gpu::passes::{CONTACTS, COUPLING, SMALL_GROUP};
use super::gpu::{BODY_SUMS, COUNTERS, SLOT_SUMS};
use super::joint::kernel::{ALIGNING_SPEED, CLOSING, CLOSING_SPEED, MOST_GAIN, MOST_LAG, STEADY_LINK};
use super::kernel::*;
use super::mass::MassProperties;
use crate::compute::device::shader::wgsl;
use crate::geometry::Mesh;
use crate::math::{Quat, Vec3};
use crate::physics::collider::hierarchy::Hierarchy;
use crate::solver::gpu::programs::Program;
use crate::solver::gpu::testing::*;

#[test]
fn a_mesh_has_the_mass_properties_of_the_shape_that_it_bounds() {
    let size = DVec3::new(0.2, 0.5, 0.3);
    let turn = DQuat::from_axis_angle(DVec3::new(1.0, 2.0, 3.0).normalize(), 0.7);
    let mut brick = Mesh::cube();
    let side = brick.points[0].x.abs() * 2.0;
    brick.points.iter_mut().for_each(|point| *point = turn * (*point / side * size) + DVec3::Y);
    let [found, exact] = [MassProperties::of_mesh(&Hierarchy::new(&brick)), MassProperties::of_box(size)];
    assert!((found.volume - 0.03).abs() < 1e-7 && found.centre.distance(DVec3::Y) < 1e-6);
    for (axis, moment) in DVec3::AXES.into_iter().zip(found.moments.to_array()) {
        let own_axis = (turn.inverse() * found.principal_axes * axis).abs();
        assert!(own_axis.max_element() > 0.99999 && (own_axis.dot(exact.moments) - moment).abs() < 1e-6);
    }
}

#[test]
fn a_capsule_has_the_inertia_of_the_discs_that_it_is_made_of() {
    let (radius, length, step) = (0.1, 0.5, 1e-4);
    let discs = (0..7000).map(|nth| (f64::from(nth) + 0.5) * step - 0.35).map(|y: f64| {
        let square = radius * radius - (y.abs() - length / 2.0).max(0.0).powi(2);
        DVec3::new(1.0, square / 2.0, square / 4.0 + y * y) * PI * square * step
    });
    let [volume, along, across] = discs.sum::<DVec3>().to_array();
    let capsule = MassProperties::of_capsule(radius, length);
    assert!((capsule.volume / volume - 1.0).abs() < 1e-6);
    assert!(capsule.moments.distance(DVec3::new(across, along, across) / volume) < 1e-7);
}

#[test]
fn the_shaders_are_portable_and_have_the_layouts_and_constants_of_rust() {
    let motion = named![PARTING_SPEED, HARDEST_PULL, HELD_DAMPING, UNFORESEEN, CAUTIOUS_MOVE, MIDPOINT_ROUNDS];
    let search = named![TOLERANCE, SKIN, SLOP, SPARE_ROOM, SAME_WALL, MOST_POINTS, SAME_NORMAL];
    let shapes = named![LEVEL, BISECTIONS, VERTEX_CONE, EDGE_CONE, ROUND_CONE, SAMPLES, AT_A_VERTEX];
    let solve = named![RESTING_WEIGHT, IMPACT_SWEEPS, IMPACT_FADING, RELAXATION_TIME, CORRECTION, DEEP, FIRMEST];
    let more = named![EARLY_SHOCK, DEPTH_SHARE, BOUNCE_SWEEPS, HARD_IMPACT];
    let coupling = named![SQUEEZED, REBOUND, WETTED_SHARE, RESILIENCE, TAUT, RECOILING];
    let joints = named![STEADY_LINK, CLOSING, CLOSING_SPEED, MOST_GAIN, MOST_LAG, ALIGNING_SPEED, ROUNDS];
    let buffers = named![COLLIDES, OVERFLOWED, SMALL_GROUP, COUNTERS, BODY_SUMS, SLOT_SUMS];
    let programs = [Program::new("accelerate", CONTACTS), Program::new("find_touches", COUPLING)];
    assert_matches_rust(
        &programs,
        LAYOUTS,
        &[&motion[..], &search, &shapes, &solve, &more, &coupling, &joints, &buffers].concat(),
    );
}

#[test]
fn the_wgsl_kernels_agree_with_rust() {
    let wgsl = "let moments = 1.0 / (abs(v(4u)) + abs(v(4u).yzx) + 0.1);
        let turned = turn_freely(normalize(vec4(v(0u), s(0u))), v(1u) * 3.0, moments, 0.25);
        put(turned.orientation.xyz); put(turned.spin);
        let response = response_to(inverse_mass(s(1u), moments, mat3x3(v(5u), v(6u), v(7u))), reaction(impulse_at(v(2u), v(3u)), v(8u)));
        put(twist_at(response, v(0u)));";
    assert_twins(wgsl!["math/quat", "attachment/kernel", "rigid/kernel"], wgsl, |case| {
        let v = |n| case.v(n);
        let spread = v(4).wide().abs();
        let moments = Vec3::from((spread + DVec3::new(spread.y, spread.z, spread.x) + 0.1).recip());
        let orientation = Quat::from(DQuat::from_vec4(v(0).wide().extend(case.s(0))).normalize());
        let (turned, spin) = turn_freely(orientation, v(1) * 3.0, moments, 0.25);
        let impulse = Twist::impulse(v(2), v(3)).reaction(v(8));
        [turned.vector, spin, InverseMass::new(case.s(1), moments, [v(5), v(6), v(7)]).response(impulse).at(v(0))]
    });
}
