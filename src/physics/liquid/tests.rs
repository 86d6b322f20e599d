//! Tests of the liquid's constants and integrals, and that its shaders agree with the Rust kernels.

use std::f64::consts::PI;

use super::gpu::{FIND_PRESSURES, LAYOUTS};
use super::kernel::*;
use super::solid::*;
use crate::compute::device::shader::wgsl;
use crate::math::Vec3;
use crate::physics::collider::kernel::Gap;
use crate::physics::contact::gpu::pairs::sample_wgsl;
use crate::physics::contact::kernel::{ContactMaterial, parting, sphere_contact};
use crate::solver::gpu::testing::*;

#[test]
fn the_constants_are_the_sums_over_the_lattice() {
    let distances = (0..125).map(|nth| (glam::UVec3::new(nth % 5, nth / 5 % 5, nth / 25).as_dvec3() - 2.0).length());
    let sum = |term: fn(f64, (f64, f64)) -> f64| distances.clone().map(|r| term(r, weigh(r, 1.0))).sum::<f64>();
    assert!((sum(|_, (weight, _)| weight) - REST_DENSITY).abs() < 1e-5);
    assert!((sum(|_, (_, slope)| (slope * SUPPORT).powi(2)) - (20.0 * CUSP).powi(2) - REST_SLOPES).abs() < 1e-4);
    assert!((sum(|r, (weight, _)| weight * r * r / 6.0) - REST_SPREAD).abs() < 1e-5);
}

#[test]
fn a_ball_adds_the_integral_of_the_kernel_over_its_volume() {
    let step = SUPPORT / 4000.0;
    for (ball, distance) in [(0.25, 0.4), (0.5, 1.0), (1.0, 0.6), (1.0, 2.5), (2.0, 2.2), (30.0, 30.5), (30.0, 20.0)] {
        // Sums over shells round the particle, of which the ball holds a cap each.
        let integral = |distance: f64| {
            let shells = (0..4000).map(|nth| (f64::from(nth) + 0.5) * step).map(|r| {
                let cosine = (r * r + distance * distance - ball * ball) / (2.0 * r * distance);
                weigh(r, 1.0).0 * 2.0 * PI * r * r * (1.0 - cosine.clamp(-1.0, 1.0)) * step
            });
            shells.sum::<f64>()
        };
        let (weight, slope) = weigh_ball(distance, ball, 0.5);
        assert!((weight - integral(distance)).abs() < 1e-5, "{ball} at {distance}");
        assert!((slope - (integral(distance - 0.005) - integral(distance + 0.005)) / 0.01).abs() < 1e-3);
    }
}

#[test]
fn the_shaders_are_portable_and_have_the_layouts_and_constants_of_rust() {
    let liquid = named![SUPPORT, REST_DENSITY, REST_SLOPES, REST_SPREAD, RELAXATION, MOST_COMPRESSION, WALL_SLOPE];
    let forces = named![MOST_DIFFUSION, IMPACT, IMPACT_DAMPING, COHESION, ROUNDING, MOST_PULL, CUSP];
    let solids = named![KERNEL_VOLUME, WALL_SETBACK, CORE, WALL_LIFT, FLOOR_PULL, NEAREST];
    assert_matches_rust(&[FIND_PRESSURES.with(&sample_wgsl())], LAYOUTS, &[&liquid[..], &forces, &solids].concat());
}

#[test]
fn the_wgsl_kernels_agree_with_rust() {
    // The key's lowest bits choose whether each party is liquid. The cohesions are on both sides of the limit.
    let wgsl = "let own = Party(ContactMaterial(0.3 + 0.2 * s(0u), 0.0, f32(key & 1u), s(1u), s(2u) / 512.0), 0.5 + s(6u), Pressure(v(4u), s(7u), v(5u), s(8u)));
        let other = Party(ContactMaterial(0.4, 0.0, f32((key >> 1u) & 1u), 0.1, 0.5), 2.0, Pressure(v(6u), 0.25, v(7u), 0.5));
        let touch = sphere_contact(v(0u), v(1u), 0.5, vec2(key, 7u));
        let density = with_term(Density(v(2u), 1.4, s(3u), 0.0), touch, pair_term(touch, own, other));
        let walls = with_wall(Density(v(8u), s(9u), 0.0, 0.01), Gap(s(4u), v(3u)), v(6u) / 32.0, own.material.radius);
        let pressed = pressure_of(world, density, walls, own.material.radius, s(5u) / 32.0);
        let sum = with_response(pair_flow(world, touch, v(8u), own, other), off_walls(pressed.pressure), 1.0);
        put(vec3(pressed.pressure.push, pressed.pressure.separation, pressed.compression)); put(pressed.pressure.normal);
        put(sum.push); put(sum.separation);
        put(vec3(range(own.material, other.material), pair_reach(own.material, other.material), density.squares));";
    assert_twins(
        wgsl!["contact/kernel", "liquid/kernel", "liquid/solid"],
        wgsl,
        |case @ &Case { key, ref world, .. }| {
            let v = |n| case.v(n);
            let s = |n| case.s(n);
            let material = |radius, wetness: u32, viscosity, cohesion| ContactMaterial {
                radius,
                friction_root: 0.0,
                wetness: (wetness & 1).into(),
                viscosity,
                cohesion,
            };
            let radius = 0.3 + 0.2 * s(0);
            let own = Party {
                material: material(radius, key, s(1), s(2) / 512.0),
                w: 0.5 + s(6),
                pressure: Pressure { normal: v(4), push: s(7), walls: v(5), separation: s(8) },
            };
            let other = Party {
                material: material(0.4, key >> 1, 0.1, 0.5),
                w: 2.0,
                pressure: Pressure { normal: v(6), push: 0.25, walls: v(7), separation: 0.5 },
            };
            let touch = sphere_contact(v(0), v(1), 0.5, || parting(key, 7));
            let density = Density { gradient: v(2), sum: 1.4, squares: s(3), growth: 0.0 };
            let density = density.with(&touch, pair_term(&touch, [&own, &other]));
            let walls = Density { gradient: v(8), sum: s(9), squares: 0.0, growth: 0.01 };
            let walls = with_wall(walls, Gap { distance: s(4), normal: v(3) }, v(6) * (1.0 / 32.0), radius);
            let (pressure, compression) = pressure_of(world, density, walls, radius, s(5) / 32.0);
            let mut sum = pair_flow(world, &touch, v(8), [&own, &other]);
            sum += pressure.off_walls();
            let [ours, theirs] = [&own.material, &other.material];
            let lengths = Vec3::new(range(ours, theirs), pair_reach(ours, theirs), density.squares);
            [
                Vec3::new(pressure.push, pressure.separation, compression),
                pressure.normal,
                sum.push,
                sum.separation,
                lengths,
            ]
        },
    );
}
