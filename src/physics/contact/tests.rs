//! Tests that the contact shaders agree with the Rust kernels.

use super::crowd::{BANDS, CROWD_SEPARATION, CROWD_WEIGHT, band_of, crowd_of, share_in_crowd, weight_in_crowd};
use super::gpu::layouts::LAYOUTS;
use super::gpu::pairs::sample_wgsl;
use super::gpu::{ABSENT, PARTS_A_UNIT, SCAN_BLOCK, SUM_WORDS, UNITS_A_MARGIN, programs};
use super::grid::{FARTHEST_CELL, LEEWAY, STRIDE_Y, STRIDE_Z};
use super::kernel::{
    APART, COINCIDENT, Memory, OVERLAP_TOLERANCE, STICKING, WHOLE_OVERLAP, parting, resolve_overlap, sphere_contact,
    split,
};
use super::primitive::{
    FULL_SHARE_OVERLAP, MASS_SHARE_RATE, ON_NEITHER_SIDE, impulse_per_metre, levers, mass_share, primitive_contact,
    unloaded,
};
use crate::compute::device::shader::wgsl;
use crate::math::Vec3;
use crate::solver::gpu::testing::*;

#[test]
fn the_shaders_are_portable_and_have_the_layouts_and_constants_of_rust() {
    let constants = named![
        APART,
        WHOLE_OVERLAP,
        OVERLAP_TOLERANCE,
        STICKING,
        COINCIDENT,
        ON_NEITHER_SIDE,
        FULL_SHARE_OVERLAP,
        MASS_SHARE_RATE,
        CROWD_WEIGHT,
        CROWD_SEPARATION,
        BANDS,
        STRIDE_Y,
        STRIDE_Z,
        FARTHEST_CELL,
        LEEWAY,
        SCAN_BLOCK,
        SUM_WORDS,
        ABSENT,
        UNITS_A_MARGIN,
        PARTS_A_UNIT
    ];
    let [listing, solving] = [programs::LIST_PAIRS, programs::SOLVE_PAIRS].map(|each| each.with(&sample_wgsl()));
    let [plain, with_subgroups] = [false, true].map(|has_subgroups| programs::sort("watch", has_subgroups));
    assert_matches_rust(&[plain, with_subgroups, listing, solving, programs::ADOPT], LAYOUTS, &constants);
}

#[test]
fn the_wgsl_kernels_agree_with_rust() {
    let wgsl = "let touch = sphere_contact(v(0u), v(1u) * s(0u) * s(1u), 2.0, vec2(key, 7u));
        let resolved = resolve_overlap(touch, true, s(2u), 0.1, Memory(v(2u), select(s(3u), APART, key % 2u == 0u)));
        put(resolved.response.push); put(resolved.response.separation); put(resolved.memory.anchor);
        let met = primitive_contact(mat3x3(v(0u), v(1u) * f32(min(key % 4u, 1u)), v(2u)), mat3x3(v(3u), v(4u), v(5u)), 2.0);
        put(met.contact.span); put(met.contact.normal * met.contact.overlap);
        let firm = impulse_per_metre(s(0u), levers(met.spot), vec4(1.0, 2.0, 3.0, 4.0), vec4(2.0, s(1u), s(2u), s(3u)));
        put(vec3(firm, mass_share(unloaded(s(3u), s(1u), s(0u)), s(0u), 2.0, s(1u), s(2u), 999.0, 1000.0), split(8.0 * s(0u))));";
    assert_twins(wgsl!["contact/kernel", "contact/primitive"], wgsl, |case @ &Case { key, .. }| {
        let v = |n| case.v(n);
        let s = |n| case.s(n);
        let touch = sphere_contact(v(0), v(1) * s(0) * s(1), 2.0, || parting(key, 7));
        let memory = Memory { anchor: v(2), compression: if key % 2 == 0 { APART } else { s(3) } };
        let (response, memory) = resolve_overlap(&touch, Some(s(2)), 0.1, memory);
        let (met, spot) = primitive_contact([v(0), v(1) * f64::from((key % 4).min(1)), v(2)], [v(3), v(4), v(5)], 2.0);
        let firm = impulse_per_metre(s(0), levers(spot), [1.0, 2.0, 3.0, 4.0], [2.0, s(1), s(2), s(3)]);
        let shares = Vec3::new(
            firm,
            mass_share(unloaded(s(3), s(1), s(0)), s(0), 2.0, s(1), s(2), 999.0, 1000.0),
            split(8.0 * s(0)),
        );
        [response.push, response.separation, memory.anchor, met.span, met.normal * met.overlap, shares]
    });
}

#[test]
fn so_do_those_of_a_crowd() {
    let wgsl = "let crowd = f32(crowd_of(key % 300u, 24u));
        put(vec3(crowd, share_in_crowd(s(0u), s(1u), crowd), weight_in_crowd(crowd)));
        put(vec3(f32(band_of(f32(key % 40u) / 8.0 - 2.55, 2.0))));";
    assert_twins(wgsl!["contact/kernel", "contact/crowd"], wgsl, |case @ &Case { key, .. }| {
        let crowd = f64::from(crowd_of(key as usize % 300, 24));
        let band = f64::from(band_of(f64::from(key % 40) / 8.0 - 2.55, 2.0));
        [
            Vec3::new(crowd, share_in_crowd(case.s(0), case.s(1), crowd), weight_in_crowd(crowd)),
            Vec3::new(band, band, band),
        ]
    });
}
