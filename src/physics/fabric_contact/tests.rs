//! Checks the kernels against sampling, the lists against brute force, and the WGSL against the Rust.

use super::bounds::EMPTY;
use super::contacts::LEAST_LEVER;
use super::elements::{IS_TRIANGLE, NEVER_TEARS, ON_BORDER, OWNS_EDGE, OWNS_VERTEX, TORN};
use super::forecast::{FIRST_FORECAST, LONGEST_FORECAST, ROUNDING};
use super::gpu::{
    self, ADD_CORRECTIONS, ADD_LOADS, DISPATCH_WORDS, FIND_TANGLES, FIND_UNSAFE, FIND_UNSAFE_AGAIN, IS_TANGLED,
    LIST_HEAD, SLOT_WORDS, STATUS_WORDS,
};
use super::guard::{FLAT, LEAST_GAP, MOST_ADVANCES, NO_SIDE, SAFE_GAP, clearance, first_touch};
use super::kernel::{
    CREASE_REACH, CREASE_WIDTHS, FIRM_REACH, MOST_CREEP, PARTING_SPEED, REACH_AT_REST, Round, push, reach,
};
use super::leaf::{BLOWN_UP, SMOOTH_AREA, SMOOTH_TURN};
use super::path::Path;
use super::proximity::{Arms, proximity, span};
use super::reference::BLOCKED;
use super::search::{PARTICLE_REACH, Query, Search};
use super::untangle::{LEAST_DEPTH, crossing_levers, shortening, untangling_push};
use super::vertices::{FAR, MEETS_ITSELF, MEETS_OTHERS};
use super::zones::{MOST_MERGES, PIN_MASS};
use super::{BRANCHES, ROUNDS};
use crate::compute::device::shader::wgsl;
use crate::io::scene::Scene;
use crate::math::Vec3;
use crate::math::random::in_cube;
use crate::physics::closest::PARALLEL;
use crate::solver::gpu::testing::*;
use crate::world::Model;

const KERNELS: &str = wgsl![
    "contact/kernel",
    "contact/primitive",
    "fabric_contact/proximity",
    "fabric_contact/kernel",
    "fabric_contact/guard",
    "fabric_contact/untangle"
];

fn distance(are_edges: bool, arms: Arms<f64>) -> f64 {
    span(arms, proximity(are_edges, arms).levers).length()
}

#[test]
fn no_two_points_of_two_edges_are_nearer_than_the_closest() {
    for key in 0..2000 {
        let [a, b, c] = [0, 3, 6].map(|draw| in_cube::<f64>(key, draw));
        for arms in [[a, b, c], [a, b, b + a * c.x], [a, b, b], [Vec3::zero(), b, c]] {
            let shares = || (0..=20).map(|nth| f64::from(nth) / 20.0);
            let sampled = shares().flat_map(|s| shares().map(move |t| span(arms, [1.0 - s, s, t - 1.0, -t]).length()));
            assert!(distance(true, arms) <= sampled.fold(f64::MAX, f64::min) + 1e-7, "{arms:?}");
        }
    }
}

#[test]
fn the_guard_passes_no_pair_that_touches_on_its_way_and_stops_few_that_do_not() {
    let mut touched = 0;
    let mut false_alarms = 0;
    for key in 0..4000 {
        let are_edges = key % 2 == 0;
        let starts = [0, 3, 6].map(|draw| in_cube::<f64>(key, draw));
        let ends = [0, 1, 2].map(|nth| starts[nth] + in_cube(key, 9 + 3 * nth as u32) * 0.5 + in_cube(key, 30));
        let at = |time: f64| [0, 1, 2].map(|nth| starts[nth] + (ends[nth] - starts[nth]) * time);
        // Between two samples the distance changes by under 0.002, so a pair that touches shows one below that.
        let nearest = (0..=2000).map(|nth| distance(are_edges, at(f64::from(nth) / 2000.0))).fold(f64::MAX, f64::min);
        let volume = |[a, b, c]: Arms<f64>| a.cross(b).dot(c);
        let is_unsafe = first_touch(are_edges, starts, ends, 0.1).is_some();
        if nearest < 0.001 && volume(starts) * volume(ends) < 0.0 && distance(are_edges, starts) > 0.01 {
            assert!(is_unsafe, "case {key}");
            touched += 1;
        }
        false_alarms += u32::from(is_unsafe && nearest > 0.01);
    }
    assert!(touched > 200 && false_alarms < 20, "{touched} touched, and {false_alarms} false alarms");
}

#[test]
fn a_crossing_is_drawn_the_way_that_shortens_its_contour() {
    let mut crossed = 0;
    for key in 0..3000 {
        let points @ [from, to, a, b, c] = [0, 3, 6, 9, 12].map(|draw| in_cube::<f64>(key, draw));
        let wing = in_cube(key, 15);
        if crossing_levers(points, 0.1).is_some() {
            // The contour runs from the edge to a point of the wing's other side, which is held still.
            let normal = (b - a).cross(c - a);
            let through = |p: Vec3<f64>, q: Vec3<f64>| p + (q - p) * (normal.dot(a - p) / normal.dot(q - p));
            let far = through(if normal.dot(wing - a) * normal.dot(from - a) < 0.0 { from } else { to }, wing);
            let way = shortening(points, [wing, from]) * 1e-7;
            assert!((through(from + way, to + way) - far).length() < (through(from, to) - far).length(), "case {key}");
            crossed += 1;
        }
    }
    assert!(crossed > 100);
}

/// A sheet rolls up, faster at one end, while a few of its vertices are jolted off their forecasts.
#[test]
fn the_lists_hold_every_pair_that_is_within_reach() {
    let scene = Scene::from_toml("[[cloth]]\ngrid = { size = [0.3, 0.2], vertices = [22, 12] }").unwrap();
    let model = Model::build(&scene.description, &Default::default(), None).unwrap();
    let fabric = model.fabric_contact.as_ref().unwrap();
    let rest = model.coupled.start_positions(&model.bodies);
    let at = |slot: usize, substep: u32| {
        let radius = 0.08 - 0.002 * f64::from(substep) + 0.02 * rest[slot].x;
        let (sine, cosine) = (rest[slot].x / radius).sin_cos();
        let jolt = in_cube(slot as u32, substep) * if slot % 37 == substep as usize { 0.004 } else { 0.0 };
        Vec3::new(radius * sine, radius * (1.0 - cosine) - 0.01 * f64::from(substep), rest[slot].z) + jolt
    };
    let real = || fabric.elements.iter().filter(|element| element.flags != 0);
    let mut edges = Vec::from_iter(real().flat_map(|element| (0..3).map(|nth| element.edge(nth))));
    edges.iter_mut().for_each(|edge| edge.sort_unstable());
    edges.sort_unstable();
    edges.dedup();
    let vertex_pairs =
        real().flat_map(|face| (0..rest.len() as u32).map(|v| [v, face.slots[0], face.slots[1], face.slots[2]]));
    let edge_pairs = edges.iter().flat_map(|&[a, b]| edges.iter().map(move |&[c, d]| [a, b, c, d]));
    let all = [Vec::from_iter(vertex_pairs), Vec::from_iter(edge_pairs.filter(|slots| slots[0] < slots[2]))];
    let sorted = |mut slots: [u32; 4]| {
        slots.sort_unstable();
        slots
    };

    let mut search = Search::default();
    search.reset(fabric, &model.coupled, 30);
    let mut within_reach = 0;
    for substep in 0..30 {
        let paths = Vec::from_iter(
            (0..rest.len()).map(|slot| Path::new(at(slot, substep), 1.0, at(slot, substep + 1), Vec3::zero())),
        );
        search.forecasts.watch_all(0, &paths);
        search.relist(Query { fabric, tangled: &vec![false; paths.len()], particles: &[] }, &paths);
        for (kind, all) in all.iter().enumerate().filter(|_| substep % 3 == 2) {
            let listed = search.batches.iter().flat_map(|batch| &batch.pairs[kind]).map(|pair| sorted(pair.slots));
            let listed = std::collections::HashSet::<_>::from_iter(listed);
            for &slots in all.iter().filter(|&&slots| sorted(slots).windows(2).all(|two| two[0] != two[1])) {
                let arms =
                    |x: &dyn Fn(usize) -> Vec3<f64>| [1, 2, 3].map(|nth| x(slots[nth] as usize) - x(slots[0] as usize));
                let now = distance(kind == 1, arms(&|slot| paths[slot].end()));
                if now < 0.004 && now < reach(0.004, distance(kind == 1, arms(&|slot| rest[slot].into())), 0.0, 0.0) {
                    assert!(listed.contains(&sorted(slots)), "{slots:?} in substep {substep}");
                    within_reach += 1;
                }
            }
        }
        search.forecasts.end_substep();
    }
    assert!(within_reach > 1000, "{within_reach}");
}

#[test]
fn the_shaders_are_portable_and_have_the_layouts_and_constants_of_rust() {
    let kernels = named![
        PARALLEL,
        MOST_CREEP,
        FIRM_REACH,
        PARTING_SPEED,
        CREASE_REACH,
        CREASE_WIDTHS,
        LEAST_LEVER,
        REACH_AT_REST,
        SAFE_GAP,
        LEAST_GAP,
        NO_SIDE,
        MOST_ADVANCES,
        FLAT,
        LEAST_DEPTH,
        ROUNDS,
        BLOCKED,
        MOST_MERGES,
        PIN_MASS
    ];
    let search = named![
        BRANCHES,
        EMPTY,
        SMOOTH_AREA,
        SMOOTH_TURN,
        BLOWN_UP,
        FIRST_FORECAST,
        LONGEST_FORECAST,
        ROUNDING,
        PARTICLE_REACH
    ];
    let flags =
        named![OWNS_VERTEX, OWNS_EDGE, IS_TRIANGLE, ON_BORDER, TORN, NEVER_TEARS, MEETS_OTHERS, MEETS_ITSELF, FAR];
    let tasks = named![FIND_TANGLES, ADD_LOADS, ADD_CORRECTIONS, FIND_UNSAFE, FIND_UNSAFE_AGAIN];
    let words = named![STATUS_WORDS, SLOT_WORDS, IS_TANGLED, LIST_HEAD, DISPATCH_WORDS];
    assert_matches_rust(&[gpu::BEGIN_STEP], gpu::LAYOUTS, &[&kernels[..], &search, &flags, &tasks, &words].concat());
}

#[test]
fn the_wgsl_push_and_guard_agree_with_rust() {
    let wgsl = "let are_edges = key % 2u == 0u;
        let starts = mat3x3(v(0u), v(1u), v(2u));
        let ends = starts + mat3x3(v(3u), v(4u), v(5u)) * 0.25 + mat3x3(v(6u), v(6u), v(6u));
        let near = proximity(are_edges, starts);
        let asked = push(Round(0.65, 0.25), ends, starts, near, v(7u) * 0.02, 2.0, s(0u));
        put(near.levers.yzw);
        put(asked.correction * length(span(starts, near.levers)));
        put(vec3(clearance(are_edges, starts, starts, near.normal, 1.0) * length(span(starts, near.levers)),
            reach(s(1u) * 0.25, s(2u), s(3u), s(4u)), f32(first_touch(are_edges, starts, ends, 0.5).is_unsafe)));";
    assert_twins(KERNELS, wgsl, |case| {
        let are_edges = case.key % 2 == 0;
        let starts = [0, 1, 2].map(|nth| case.v(nth));
        let ends = [0, 1, 2].map(|nth| case.v(nth) + case.v(3 + nth) * 0.25 + case.v(6));
        let near = proximity(are_edges, starts);
        let asked =
            push(&Round { relaxation: 0.65, parting: 0.25 }, ends, starts, near, case.v(7) * 0.02, 2.0, case.s(0));
        // A normal is only as exact as its span is long, so what depends on it is scaled by that.
        let gap = distance(are_edges, starts);
        let clearance = clearance(are_edges, starts, starts, near.normal, 1.0) * gap;
        let is_unsafe = u8::from(first_touch(are_edges, starts, ends, 0.5).is_some());
        let [_, a, b, c] = near.levers;
        let rest = Vec3::new(clearance, reach(case.s(1) * 0.25, case.s(2), case.s(3), case.s(4)), is_unsafe.into());
        [Vec3::new(a, b, c), asked.correction * gap, rest]
    });
}

#[test]
fn the_wgsl_untangling_agrees_with_rust() {
    let wgsl = "let face = mat3x3(v(2u) * 0.25 + vec3(-2.0, 0.0, -1.0), v(3u) * 0.25 + vec3(2.0, 0.0, -1.0), vec3(0.0, 0.0, 2.0));
        let start = v(0u) - vec3(0.0, 2.0, 0.0);
        let end = v(1u) + vec3(0.0, 2.0, 0.0);
        let found = crossing_levers(start, end, face, 0.1);
        let way = shortening(start, end, face, mat2x3(v(4u) + vec3(4.0, 0.0, 0.0), v(5u) + vec3(0.0, 0.0, 4.0)));
        put(found.face * f32(found.crosses)); put(untangling_push(way, v(6u), 0.5).correction);";
    assert_twins(KERNELS, wgsl, |case| {
        let corner = |nth, x| case.v(nth) * 0.25 + Vec3::new(x, 0.0, -1.0);
        let up = Vec3::new(0.0, 2.0, 0.0);
        let points = [case.v(0) - up, case.v(1) + up, corner(2, -2.0), corner(3, 2.0), Vec3::new(0.0, 0.0, 2.0)];
        let [.., a, b, c] = crossing_levers(points, 0.1).unwrap_or_default();
        let wings = [case.v(4) + Vec3::new(4.0, 0.0, 0.0), case.v(5) + Vec3::new(0.0, 0.0, 4.0)];
        [Vec3::new(a, b, c), untangling_push(shortening(points, wings), case.v(6), 0.5).correction]
    });
}
