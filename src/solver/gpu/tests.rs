//! Tests of the GPU backend: its shaders against Rust, its chunking, its lists, a device's limits and its loss.

use std::array::from_fn;

use super::islands::{BLOWS, ENDS_SUBSTEP, MOST_SUBSTEPS, SUMS_AREAS};
use super::layouts::{self, LINEARISED};
use super::measure::MEASURE;
use super::programs::{MEASURE_GROUP, PARTICLE_GROUP};
use super::project::{self, PATCH_WORDS};
use super::testing::*;
use super::*;
use crate::compute::device::Adapters;
use crate::compute::device::shader::wgsl;
use crate::error::Error;
use crate::io::scene::Scene;
use crate::math::Vec3;
use crate::math::lane::TINY;
use crate::physics::ConstraintKind;
use crate::physics::attachment::gpu::ATTACH;
use crate::physics::constraint::{ConstraintKernel, DASHPOT_SOFTNESS, Parameters};
use crate::physics::integrate::gpu::ADVANCE;
use crate::sandbox::Session;
use crate::simulation::tests::CROWDED;
use crate::solver::reference::Step;
use crate::solver::schedule::WithKernel;

#[test]
fn the_shaders_are_portable_and_have_the_layouts_and_constants_of_rust() {
    let constants = named![DASHPOT_SOFTNESS, LINEARISED, TINY, PARTICLE_GROUP, MEASURE_GROUP, PATCH_WORDS];
    let constants = [&constants[..], &named![MOST_SUBSTEPS, SUMS_AREAS, BLOWS, ENDS_SUBSTEP]].concat();
    assert_matches_rust(
        &[project::program(), islands::program(false), islands::program(true), MEASURE, ADVANCE, ATTACH],
        layouts::LAYOUTS,
        &constants,
    );
}

/// Any kind that is added to the list is tested here too.
#[test]
fn every_kind_of_constraint_is_solved_in_wgsl_as_in_rust() {
    struct Solve<'a>(&'a Case);
    impl WithKernel for Solve<'_> {
        type Output = [Vec3<f64>; 5];

        fn with<K: ConstraintKernel<N, ROWS>, const N: usize, const ROWS: usize>(self) -> Self::Output {
            let Self(case) = self;
            // The first three particles are kept off one line, where f32 would lose most of its digits.
            let all = [
                Vec3::zero(),
                case.v(1) * 0.5 + Vec3::new(1.0, 0.0, 0.0),
                case.v(2) * 0.5 + Vec3::new(0.0, 1.0, 0.0),
                case.v(3),
            ];
            let arms = from_fn(|nth| all[nth]);
            let shifts = from_fn(|nth| if nth == 0 { Vec3::zero() } else { case.v(3 + nth as u32) * 0.125 });
            let parameters = |nth: usize| {
                let s = |n: u32| case.s(n + 4 * nth as u32);
                Parameters {
                    // The first two rows are sometimes 0, which is a special case. The others keep a triangle's threads apart.
                    rest: [(s(4) - 0.2).max(0.0), -1.0 - s(4), 1.0 + s(4)][nth.saturating_sub(1)],
                    compliance: s(5) / 32.0,
                    damping_time: Some(s(6)),
                    linearised: Some((case.key % 2).into()),
                }
            };
            let w = from_fn(|nth| case.s(nth as u32));
            let so_far = from_fn(|nth| case.s(7 + 4 * nth as u32));
            let (moves, summed) = K::project(&case.world, arms, shifts, w, from_fn(parameters), so_far);
            let mut values = from_fn(|nth| moves.get(nth).copied().unwrap_or(Vec3::zero()));
            values[4] = glam::DVec3::from(from_fn(|nth| summed.get(nth).copied().unwrap_or(0.0))).into();
            values
        }
    }
    let kernels = wgsl!["solver/constraint"].to_owned() + &ConstraintKind::ALL.map(ConstraintKind::wgsl).concat();
    for kind in ConstraintKind::ALL {
        let wgsl = format!(
            "let linearised = f32(key % 2u);
            let rows = array(
                Parameters(max(s(4u) - 0.2, 0.0), s(5u) / 32.0, s(6u), linearised),
                Parameters(max(s(8u) - 0.2, 0.0), s(9u) / 32.0, s(10u), linearised),
                Parameters(-1.0 - s(12u), s(13u) / 32.0, s(14u), linearised),
                Parameters(1.0 + s(16u), s(17u) / 32.0, s(18u), linearised),
            );
            let arms = array(vec3f(), v(1u) * 0.5 + vec3(1.0, 0.0, 0.0), v(2u) * 0.5 + vec3(0.0, 1.0, 0.0), v(3u));
            let shifts = array(vec3f(), v(4u) / 8.0, v(5u) / 8.0, v(6u) / 8.0);
            let w = vec4(s(0u), s(1u), s(2u), s(3u));
            let solved = {}(world, ConstraintInput(arms, shifts, w, rows, vec4(s(7u), s(11u), s(15u), s(19u))));
            put(solved.moves[0]); put(solved.moves[1]); put(solved.moves[2]); put(solved.moves[3]);
            put(solved.multipliers.xyz);",
            kind.wgsl_function()
        );
        assert_twins(&kernels, &wgsl, |case| kind.with(Solve(case)));
    }
}

fn try_simulation(text: &str, gpu: Gpu, chunk: u32) -> Result<Session> {
    let built = Scene::from_toml(text).unwrap().build().unwrap();
    let backend = GpuBackend::new(gpu, built.model.clone(), chunk)?;
    Ok(Session::on(&built, Box::new(backend), Settings::of(&built.scene.description)).unwrap())
}

fn simulation(text: &str, gpu: Gpu, chunk: u32) -> Session {
    try_simulation(text, gpu, chunk).unwrap()
}

#[test]
fn cutting_bodies_and_constraints_into_chunks_changes_no_bit() {
    let text = "time.iterations = 2\n[[cloth]]\ngrid = { vertices = [40, 30] }\npins = [0]\n\
                [[particles]]\nemitter = { rate = 5000, lifetime = 0.1 }\nvelocity_spread = [1, 1, 1]\n\
                [[particles]]\nscatter = { count = 700 }\npins = [5, 650]\n[[collider]]\nshape = 'plane'";
    let [whole, cut] = [CHUNK, 97].map(|chunk| {
        let mut simulation = simulation(text, Gpu::for_tests(), chunk).after(15);
        (simulation.hash().unwrap(), simulation.measure().unwrap().whole())
    });
    assert_eq!((whole.0, whole.1.bounds), (cut.0, cut.1.bounds));
    assert!((whole.1.total() / cut.1.total() - 1.0).abs() < 1e-5);
}

#[test]
fn nor_does_spreading_lists_over_buffers_or_cutting_them_into_blocks() {
    let state = |gpu| simulation(CROWDED, gpu, CHUNK).after(8).state().unwrap();
    let whole = state(Gpu::for_tests());
    assert!(!whole.touches.pairs.is_empty() && !whole.touches.primitives.is_empty());
    for bindings in [32, 8] {
        let gpu = Gpu::limited(|limits, _| {
            limits.max_storage_buffer_binding_size = BINDING;
            limits.max_storage_buffers_per_shader_stage = bindings;
        });
        assert!(state(gpu) == whole, "with {bindings} bindings");
    }
}

const GRAINS: &str = "time.substeps = 4
    particles = [{ kind = 'grain', block = { counts = [12, 20, 12], spacing = 0.0199, jitter = 0.001 } }]";

#[test]
fn a_device_with_no_subgroups_and_the_least_limits_gives_the_same_bits() {
    assert!(Gpu::for_tests().has_subgroups() && !Gpu::least().has_subgroups());
    let flag = sheet(40, "velocity = [0, 1, 0]\ndamping = 1\n[air]\nwind = [3, 0, 1]")
        .replace("= 2", "= 40\ntime.iterations = 2");
    for text in [GRAINS, &flag] {
        let [best, least] = [Gpu::for_tests(), Gpu::least()].map(|gpu| simulation(text, gpu, CHUNK).after(3));
        let dispatches = |simulation: &Session| simulation.backend.launched().dispatches;
        assert!(dispatches(&best) < dispatches(&least));
        assert!(best.state().unwrap() == least.state().unwrap());
    }
}

#[test]
fn nor_do_the_wider_workgroups_of_hardware_change_a_bit() {
    let mut hardware = Gpu::for_tests();
    hardware.is_software = false;
    // The first is one island, and the second is too large for that.
    for text in [sheet(32, ""), sheet(60, "")] {
        let [wide, narrow] = [hardware.clone(), Gpu::for_tests()].map(|gpu| simulation(&text, gpu, CHUNK).after(3));
        assert!(wide.backend.launched().invocations > narrow.backend.launched().invocations);
        assert!(wide.state().unwrap() == narrow.state().unwrap());
    }
}

#[test]
fn grains_take_seven_dispatches_a_substep_even_where_their_lists_fill_many_bindings() {
    for gpu in [Gpu::for_tests(), Gpu::with_binding_limit(BINDING)] {
        assert_eq!(simulation(GRAINS, gpu, CHUNK).after(1).backend.launched().dispatches, 4 * 7);
    }
}

#[test]
fn small_cloths_take_many_substeps_in_a_dispatch_however_many_they_are() {
    let one = sheet(32, "").replace("= 2", "= 200");
    let scrap = "[[cloth]]\ngrid = { vertices = [20, 20] }\nself_collision = false\ncollide = false\n";
    for text in [one.clone(), one + "collide = false\n" + &scrap.repeat(9)] {
        let dispatches = simulation(&text, Gpu::for_tests(), CHUNK).after(1).backend.launched().dispatches;
        assert!(dispatches <= 20, "{dispatches}");
    }
}

#[test]
fn the_lists_are_those_of_a_search_of_all_pairs_near_the_origin_and_far_from_it() {
    let cloud = |(kind, radius, at): (&str, f64, f64)| {
        let scatter = format!("{{ min = [{at}, -0.1, -0.1], max = [{}, 0.1, 0.1], count = 150 }}", at + 0.3);
        format!("[[particles]]\nkind = '{kind}'\nradius = {radius}\nscatter = {scatter}\n")
    };
    let clouds = [("grain", 0.01, -0.15), ("liquid", 0.007, -0.15), ("grain", 0.03, -0.15), ("grain", 0.01, 900.0)];
    let text = clouds.map(cloud).concat()
        + "[[cloth]]\ngrid = { size = [0.3, 0.3], vertices = [12, 12] }\nrotation = [20, 30, 0]";
    let mut simulation = simulation(&text, Gpu::for_tests(), CHUNK);
    let model = simulation.model().clone();
    let step_state = simulation.step_state;
    simulation.backend.run(&step_state, &[Pass::Search { always: true }]).unwrap();
    let step = Step::<f64>::new(&model, &model.coupled, &step_state, &Default::default()).unwrap();
    let points = simulation.backend.read_scratch().wait().unwrap().points;

    let contacts = step.contacts();
    let slots = 0..model.coupled.body_slots;
    let at = |slot: u32| points[slot as usize].listed_at;
    let mut all = [Vec::<Vec<u32>>::new(), Vec::new()];
    for slot in slots.clone() {
        let peers = slots.clone().filter(|&other| {
            slot < model.coupled.particle_slots && contacts.kind(other).size_class == contacts.kind(slot).size_class
        });
        all[0].push(peers.filter(|&other| step.is_pair_near(at, slot, other)).collect());
        let primitives = contacts.kinds.iter().flat_map(|kind| kind.primitives.clone());
        all[1].push(primitives.filter(|&primitive| step.is_primitive_near(at, slot, primitive)).collect());
    }
    assert!(all.iter().all(|lists| lists.concat().len() > 1000));
    let (storage, _) = simulation.backend.on_device().unwrap().contact().unwrap();
    assert!(storage.read_lists(&Gpu::for_tests(), points.len()) == all);
    let lists = step.lists(&points);
    assert!([lists.pairs, lists.primitives] == all);
}

#[test]
fn cloth_takes_a_few_dispatches_a_substep_and_dust_one_a_step() {
    let dispatches = |text| simulation(text, Gpu::for_tests(), CHUNK).after(1).backend.launched().dispatches;
    assert_eq!(dispatches("[[particles]]\nscatter = { count = 100000 }"), 1);
    assert!((2..=7).contains(&dispatches(
        "time.substeps = 1\n[[cloth]]\ngrid = { vertices = [200, 150] }\nself_collision = false"
    )));
    let self_colliding = simulation("time.substeps = 20\n[[cloth]]\ngrid = {}", Gpu::for_tests(), CHUNK).after(1);
    let first_step = self_colliding.backend.launched().dispatches;
    assert!(self_colliding.after(1).backend.launched().dispatches - first_step <= 20 * 26);
}

#[test]
fn a_lost_device_is_an_error_and_no_panic() {
    let gpu = Adapters::new(None).open().unwrap();
    let mut simulation = simulation("[[cloth]]\ngrid = { vertices = [4, 4] }", gpu.clone(), CHUNK).after(1);
    gpu.device.destroy();
    assert!(matches!(simulation.step(), Err(Error::Device(_))));
    assert!(matches!(simulation.hash(), Err(Error::Device(_))));
}

/// A very low binding limit, so that the tests of scenes that exceed it stay quick.
const BINDING: u64 = 256 << 10;

fn sheet(side: u32, keys: &str) -> String {
    format!(
        "time.substeps = 2\n[[cloth]]\ngrid = {{ vertices = [{side}, {side}] }}\npins = [0]\nself_collision = false\n{keys}"
    )
}

#[test]
fn constraints_that_outgrow_a_binding_are_split_over_several_and_no_bit_changes() {
    for text in [sheet(80, ""), sheet(40, "tear_strain = 0.05\nvelocity = [0, -9, 0]")] {
        let mut split = simulation(&text, Gpu::with_binding_limit(BINDING), CHUNK).after(3);
        let whole = simulation(&text, Gpu::for_tests(), CHUNK).after(3);
        assert!(split.backend.on_device().unwrap().storage.coupled.sections.len() > 1);
        assert!(split.state().unwrap() == whole.state().unwrap());
        assert!(split.measure().unwrap().whole().kinetic > 0.0);
    }
}

#[test]
fn cloth_of_any_size_either_runs_or_is_refused_with_what_to_do() {
    for keys in ["", "tear_strain = 0.5", "damping = 5", "model = 'springs'\nstretch = 1", "[air]"] {
        let gpu = Gpu::with_binding_limit(BINDING);
        let runs = [30, 44, 52, 64, 90, 91].map(|side| match try_simulation(&sheet(side, keys), gpu.clone(), CHUNK) {
            Ok(simulation) => simulation.after(1).steps() == 1,
            Err(Error::Input(why)) if why.contains("the cpu backend") => false,
            Err(other) => panic!("{other}"),
        });
        assert!(runs[0] && !runs[5], "with `{keys}`: {runs:?}");
    }
}

#[test]
fn a_dry_run_finds_the_memory_that_a_model_needs_without_taking_it() {
    let gpu = Gpu::for_tests();
    let terabyte = |gpu: &Gpu| (0..1 << 13).try_for_each(|_| gpu.storage::<u8>("test", 128 << 20).map(drop));
    assert_eq!(gpu.bytes_needed(terabyte).unwrap(), 1 << 40);

    // A card of its own would have as much memory as this driver claims, which is less than 24 bytes for each of these.
    let mut card = gpu;
    card.has_own_memory = true;
    let text = format!("[[particles]]\nscatter = {{ count = {} }}", card.local_memory().unwrap() / 20);
    let refusal = try_simulation(&text, card, CHUNK).err().unwrap().to_string();
    assert!(refusal.contains("of memory") && refusal.contains("would fit"), "{refusal}");
}

#[test]
fn lists_of_pairs_that_are_too_short_lose_nothing() {
    let text = "cloth = [{ grid = { vertices = [6, 6] }, thickness = 0.05 },
        { grid = { vertices = [7, 7] }, position = [0, 0.06, 0], rotation = [2, 20, 0], velocity = [0, -3, 0] }]";
    let [short, long] = [64, CHUNK].map(|chunk| simulation(text, Gpu::for_tests(), chunk).after(2));
    assert!(short.state().unwrap() == long.state().unwrap());
    assert!(long.particles("cloth0").unwrap().iter().any(|particle| particle.velocity[1] < -1.0));
}

#[test]
fn the_shader_that_fills_a_programs_buffers_is_portable_and_has_the_layouts_of_rust() {
    super::testing::assert_matches_rust(&[super::mesh::WRITE_INDICES], super::mesh::LAYOUTS, &[]);
}
