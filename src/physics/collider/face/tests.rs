//! Checks the faces' WGSL against their Rust.

use super::feature::{CONE_TOLERANCE, FLAT_ANGLE, SEARCH_LEEWAY};
use super::guard::{
    GUARD_ROUNDS, GUARD_STEPS, GUARD_TOLERANCE, GUARDED_SHARE, LEAST_GUARDED, PASSING_SHARE, SLIDING_ROUNDS,
};
use super::kernel::{
    ADVANCEMENT_STEPS, DEEPEST_IF_ROUND, DEEPEST_IF_SHARP, FACE_ROUNDS, LEAST_LEVERAGE, TOUCHING_REACH, WATCHED_SHARE,
};
use super::{CANNOT_TEAR, gpu};
use crate::solver::gpu::testing::*;

#[test]
fn the_shaders_are_portable_and_have_the_layouts_and_constants_of_rust() {
    let constants = named![
        CANNOT_TEAR,
        CONE_TOLERANCE,
        FLAT_ANGLE,
        SEARCH_LEEWAY,
        ADVANCEMENT_STEPS,
        FACE_ROUNDS,
        TOUCHING_REACH,
        DEEPEST_IF_ROUND,
        DEEPEST_IF_SHARP,
        LEAST_LEVERAGE,
        WATCHED_SHARE,
        SLIDING_ROUNDS,
        GUARD_ROUNDS,
        GUARD_STEPS,
        GUARDED_SHARE,
        PASSING_SHARE,
        LEAST_GUARDED,
        GUARD_TOLERANCE
    ];
    assert_matches_rust(&[gpu::PUSH_VERTICES], gpu::LAYOUTS, &constants);
}
