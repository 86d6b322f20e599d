//! Checks the cloth's WGSL against its Rust.

use super::hinge::{LEAST_AREA, LEAST_SPINE};
use super::tether::project_tether;
use super::triangle::{LEAST_LENGTH, LEAST_SINE_SQUARED};
use crate::compute::device::shader::wgsl;
use crate::physics::seam::hinge::{CLOSED, OPEN};
use crate::solver::gpu::project;
use crate::solver::gpu::testing::*;

#[test]
fn the_shaders_are_portable_and_have_the_layouts_and_constants_of_rust() {
    assert_matches_rust(
        &[project::program()],
        &[],
        &named![LEAST_SPINE, LEAST_AREA, LEAST_LENGTH, LEAST_SINE_SQUARED, CLOSED, OPEN],
    );
}

#[test]
fn the_wgsl_tether_agrees_with_rust() {
    assert_twins(wgsl!["cloth/tether"], "put(project_tether(v(1u), s(5u), s(6u)));", |case| {
        [project_tether(case.v(1), case.s(5), case.s(6))]
    });
}
