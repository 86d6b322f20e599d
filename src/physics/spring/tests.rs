//! Checks the springs' WGSL against their Rust.

use super::gpu;
use super::kernel::{Spring, spring_pull};
use crate::compute::device::shader::wgsl;
use crate::solver::gpu::testing::*;

#[test]
fn the_shaders_are_portable_and_have_the_layouts_and_constants_of_rust() {
    assert_matches_rust(&[gpu::SPRINGS], gpu::LAYOUTS, &[]);
}

#[test]
fn the_wgsl_kernels_agree_with_rust() {
    let wgsl = "let pull = spring_pull(Spring(s(0u), s(1u), s(2u)), v(2u), v(3u), 0.5 + s(3u), 0.5);
        put(pull.acceleration); put(vec3(pull.potential));";
    assert_twins(wgsl!["spring/kernel"], wgsl, |case| {
        let spring = Spring { stiffness: case.s(0), rest: case.s(1), damping: case.s(2) };
        let pull = spring_pull(spring, case.v(2), case.v(3), 0.5 + case.s(3), 0.5);
        [pull.acceleration, all(pull.potential)]
    });
}
