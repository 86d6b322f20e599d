//! Checks dust contact's WGSL against its Rust, and its search for crossings against small steps.

use super::kernel::*;
use super::reference::{CLEAR_ENOUGH, FULL_PUSHES, LEAST_BLOCKED, MOST_PUSHES, NOWHERE, TICKS_A_STEP};
use super::{CHILDREN, NEVER_TEARS, gpu};
use crate::compute::device::shader::wgsl;
use crate::math::Vec3;
use crate::math::random::in_cube;
use crate::solver::gpu::testing::*;

#[test]
fn the_shaders_are_portable_and_have_the_layouts_and_constants_of_rust() {
    let of_kernel = named![BISECTIONS, NEAR_MISS, LEAST_CLEARANCE, NO_SIDE, OVERLAPS, EDGE_PENALTY, INSET];
    let of_passes =
        named![CHILDREN, NEVER_TEARS, MOST_PUSHES, FULL_PUSHES, CLEAR_ENOUGH, LEAST_BLOCKED, NOWHERE, TICKS_A_STEP];
    assert_matches_rust(&[gpu::STOP_SPECKS], gpu::LAYOUTS, &[&of_kernel[..], &of_passes].concat());
}

#[test]
fn the_wgsl_kernels_agree_with_rust() {
    let wgsl = "
        let flat = mat3x3(vec3(-1.0, 0.0, -1.0), vec3(1.0, 0.0, -1.0), vec3(0.0, 0.0, 1.0));
        let starts = flat + mat3x3(v(0u), v(1u), v(2u)) * 0.25;
        let triangle = MovingTriangle(starts, flat + mat3x3(v(3u), v(4u), v(5u)) * 0.25, 0.25, 0.01, 1.0);
        let path = Path(v(6u) + vec3(0.0, 1.5, 0.0), v(7u), s(0u), 0.25);
        put(vec3(f32(enters_box(box_around(triangle), path)), start_distance(triangle, path), 0.0));
        var touch = find_crossing(triangle, path);
        if touch.order == NO_TOUCH {
            touch = find_overlap(triangle, path, 100.0);
        }
        put(vec3(touch.order, touch.height, f32(is_safe(triangle, touch))));
        put_motion(push_back(triangle, path, touch, 0.5, s(1u), v(8u), 2.0));
        put_motion(ride(triangle, path, touch, 2.0));
        put(blocked_velocity(v(8u), unit_or_zero(v(0u)), s(2u)));";
    assert_twins(wgsl!["contact/kernel", "contact/primitive", "dust_contact/kernel"], wgsl, |case| {
        let flat = [Vec3::new(-1.0, 0.0, -1.0), Vec3::new(1.0, 0.0, -1.0), Vec3::new(0.0, 0.0, 1.0)];
        let [starts, ends] = [0, 3].map(|first| [0, 1, 2].map(|nth| flat[nth] + case.v(first + nth as u32) * 0.25));
        let triangle = MovingTriangle { starts, ends, radius: 0.25, skin: 0.01, friction_root: 1.0 };
        let path = Path { start: case.v(6) + Vec3::new(0.0, 1.5, 0.0), end: case.v(7), birth: case.s(0), radius: 0.25 };
        let touch = find_crossing(&triangle, &path).or(find_overlap(&triangle, &path, 100.0)).unwrap();
        let pushed = push_back(&triangle, &path, &touch, 0.5, case.s(1), case.v(8), 2.0);
        let ridden = ride(&triangle, &path, &touch, 2.0);
        [
            Vec3::new(enters_box(&box_around(&triangle), &path).into(), start_distance(&triangle, &path), 0.0),
            Vec3::new(touch.order, touch.height, is_safe(&triangle, &touch).into()),
            pushed.displacement,
            pushed.velocity,
            ridden.displacement,
            ridden.velocity,
            blocked_velocity(case.v(8), unit_or_zero(case.v(0)), case.s(2)),
        ]
    });
}

#[test]
fn a_tumbling_triangle_is_crossed_when_small_steps_say_so() {
    const STEPS: u32 = 2000;
    let mut crossed = 0;
    for key in 0..400 {
        let point = |nth: u32| in_cube::<f64>(key, 3 * nth);
        let [starts, ends] = [[0, 1, 2], [3, 4, 5]].map(|corners| corners.map(point));
        let triangle = MovingTriangle { starts, ends, radius: 1e-5, skin: 1e-5, friction_root: 0.0 };
        let path = Path { start: point(6) * 0.3, end: point(7) * 0.3, birth: 0.0, radius: 0.0 };
        // The signed volume, and whether the speck is over the triangle.
        let at = |step: u32| {
            let time = f64::from(step) / f64::from(STEPS);
            let speck = path.start.wide().lerp(path.end.wide(), time);
            let [a, b, c] = [0, 1, 2].map(|nth| starts[nth].wide().lerp(ends[nth].wide(), time) - speck);
            let normal = (b - a).cross(c - a);
            (normal.dot(a), [a.cross(b), b.cross(c), c.cross(a)].iter().all(|part| part.dot(normal) > 0.0))
        };
        let first = (0..STEPS).find(|&step| at(step).0 * at(step + 1).0 < 0.0 && at(step).1);
        let found = find_crossing(&triangle, &path).map(|touch| (touch.order * f64::from(STEPS)) as u32);
        assert_eq!(found, first, "case {key}");
        assert!(first.is_none() || enters_box(&box_around(&triangle), &path), "case {key}");
        crossed += u32::from(first.is_some());
    }
    assert!(crossed > 40);
}
