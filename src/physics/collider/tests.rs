//! Checks the colliders' WGSL against their Rust.

use super::hierarchy::{CREASE_COSINE, NO_TRIANGLE};
use super::kernel::{
    Approach, DEPENETRATION_SPEED, DRAG_INSIDE, Form, MOST_WALLS, PENETRATION_TOLERANCE, Surface, SurfaceVelocity,
    UPWARD_BIAS, collide, extract, move_towards,
};
use super::mesh::DEEPEST_SEARCH;
use super::sweep::{MOST_BOUNCES, NEWTON_ITERATIONS, Path, SAFE_SHARE, deflect, find_impact};
use super::{MOST_SURFACES, gpu};
use crate::compute::device::table::TABLE_WIDTH;
use crate::math::Vec3;
use crate::physics::Motion;
use crate::physics::closest::{SKEW, SLIVER, feet_on_segments, foot_on_triangle};
use crate::solver::gpu::testing::*;

#[test]
fn the_shaders_are_portable_and_have_the_layouts_and_constants_of_rust() {
    let constants = named![
        SKEW,
        SLIVER,
        NO_TRIANGLE,
        CREASE_COSINE,
        DEEPEST_SEARCH,
        MOST_WALLS,
        SAFE_SHARE,
        TABLE_WIDTH,
        DEPENETRATION_SPEED,
        PENETRATION_TOLERANCE,
        DRAG_INSIDE,
        UPWARD_BIAS,
        MOST_BOUNCES,
        NEWTON_ITERATIONS,
        MOST_SURFACES
    ];
    assert_matches_rust(&[gpu::MOVE_ATTACHED_PINS], gpu::LAYOUTS, &constants);
    assert_matches_rust(&[gpu::skin::SKIN_POINTS], gpu::skin::LAYOUTS, &[]);
}

fn surface(case: &Case) -> Surface<f64> {
    Surface {
        form: [Form::Plane, Form::Solid, Form::Hollow][case.key as usize % 3],
        is_floor: false,
        centre: case.v(4) * 0.25,
        axes: [Vec3::new(0.6, 0.8, 0.0), Vec3::new(0.0, 0.0, 1.0), Vec3::new(0.8, -0.6, 0.0)],
        half_size: case.v(5).map(f64::abs),
        rounding: case.s(0) / 2.0,
        friction: Some(case.s(1)),
        restitution: case.s(2),
        drift: Some(SurfaceVelocity { velocity: case.v(6), spin: Vec3::zero() }),
        share: 0.0,
    }
}

const SURFACE: &str = "let surface = Surface(v(4u) * 0.25, key % 3u, vec3(0.6, 0.8, 0.0), s(0u) / 2.0,
    vec3(0.0, 0.0, 1.0), s(1u), vec3(0.8, -0.6, 0.0), s(2u), abs(v(5u)), 0u);";

#[test]
fn the_wgsl_collision_agrees_with_rust() {
    let wgsl = "put(extract(gap(surface, v(0u), vec3(0.0)), v(0u), 0.125));
        let approach = Approach(v(1u), 0.125, key % 2u == 0u);
        let slow = Motion(motion.displacement * s(3u), motion.velocity);
        put_motion(push_out(world, surface, gap(surface, v(0u), slow.displacement), approach, slow, v(6u)));
        put(move_towards(v(0u), v(1u), 2.0 * s(4u)));";
    assert_twins("", &[SURFACE, wgsl].concat(), |case| {
        let may_be_inside = case.key % 2 == 0;
        let approach = Approach { position: case.v(0), velocity: case.v(1), radius: 0.125, may_be_inside };
        let slow = Motion { displacement: case.motion.displacement * case.s(3), ..case.motion };
        let stopped = collide(&case.world, &surface(case), &[], approach, slow);
        let moved = move_towards(case.v(0), case.v(1), 2.0 * case.s(4));
        [extract(&surface(case), &[], case.v(0), 0.125), stopped.displacement, stopped.velocity, moved]
    });
}

#[test]
fn the_wgsl_sweep_agrees_with_rust() {
    let wgsl = "let start = extract(gap(surface, v(0u), vec3(0.0)), v(0u), 0.25);
        let impact = find_impact(surface, start, vec3(0.0), v(1u) * 4.0, 0.125, 0.01);
        put(vec3(impact.share)); put(deflect(surface, surface.across, v(2u), 0.25));";
    assert_twins("", &[SURFACE, wgsl].concat(), |case| {
        let surface = surface(case);
        let start = extract(&surface, &[], case.v(0), 0.25);
        let path = Path { position: start, done: Vec3::zero(), along: case.v(1) * 4.0, duration: 0.25 };
        let impact = find_impact(&surface, &[], path, 0.125, 0.01);
        [all(impact.map_or(2.0, |impact| impact.share)), deflect(&surface, surface.axes[0], case.v(2), 0.25)]
    });
}

#[test]
fn the_wgsl_closest_points_agree_with_rust() {
    let wgsl = "let foot = foot_on_triangle(v(0u), v(1u), v(2u));
        let shares = feet_on_segments(v(0u), v(1u), v(2u));
        put(foot.point); put(v(1u) * foot.weights.x + v(2u) * foot.weights.y); put(v(1u) * shares.x - v(2u) * shares.y);";
    assert_twins("", wgsl, |case| {
        let [a, b, c] = [0, 1, 2].map(|nth| case.v(nth));
        let foot = foot_on_triangle(a, b, c);
        let shares = feet_on_segments(a, b, c);
        [foot.point, b * foot.weights[0] + c * foot.weights[1], b * shares[0] - c * shares[1]]
    });
}
