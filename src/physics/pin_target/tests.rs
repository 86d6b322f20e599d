//! Checks the WGSL of moving pins against its Rust.

use super::gpu;
use super::kernel::move_pin;
use crate::compute::device::shader::wgsl;
use crate::solver::gpu::testing::*;

#[test]
fn the_shader_is_portable_and_has_the_layouts_of_rust() {
    assert_matches_rust(&[gpu::MOVE_PINS], gpu::LAYOUTS, &[]);
}

#[test]
fn the_wgsl_kernel_agrees_with_rust() {
    let wgsl = "let pin = move_pin(v(0u), v(1u), 1.0 + 9.0 * s(0u), s(1u)); put(pin.position); put(pin.carried);";
    assert_twins(wgsl!["pin_target/kernel"], wgsl, |case| {
        let pin = move_pin(case.v(0), case.v(1), 1.0 + 9.0 * case.s(0), case.s(1));
        [pin.position, pin.carried]
    });
}
