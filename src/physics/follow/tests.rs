//! Checks the followers' WGSL against their Rust.

use super::gpu;
use super::kernel::{keep_near_target, pull_to_target};
use crate::compute::device::shader::wgsl;
use crate::physics::collider::binding::NO_SURFACE;
use crate::solver::gpu::testing::*;

#[test]
fn the_shaders_are_portable_and_have_the_layouts_and_constants_of_rust() {
    assert_matches_rust(&[gpu::FOLLOW], gpu::LAYOUTS, &named![NO_SURFACE]);
}

#[test]
fn the_wgsl_kernels_agree_with_rust() {
    let wgsl = "put(pull_to_target(v(0u), v(1u), 8.0 * s(0u), s(1u), 0.25));
        put(keep_near_target(v(0u), v(2u), 2.0 * s(2u), 0.25 * s(3u)));";
    assert_twins(wgsl!["follow/kernel"], wgsl, |case| {
        [
            pull_to_target(case.v(0), case.v(1), 8.0 * case.s(0), case.s(1), 0.25),
            keep_near_target(case.v(0), case.v(2), 2.0 * case.s(2), 0.25 * case.s(3)),
        ]
    });
}
