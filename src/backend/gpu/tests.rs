mod twins;

use std::sync::Arc;

use super::pool::PATCH_WORDS;
use super::*;
use crate::device::Adapters;
use crate::device::shader::assert_portable;
use crate::error::Error;
use crate::kernel::air::Flow;
use crate::kernel::field;
use crate::math::{TINY, random};
use crate::model::MOST_SURFACES;
use crate::model::schedule::PATCH_SIZE;
use crate::scene::Scene;
use crate::sim::Simulation;

#[test]
fn every_program_translates_for_every_platform_with_the_layouts_and_constants_of_rust() {
    let modules = programs::ALL.map(|program| assert_portable(&program.source()));
    layouts::LAYOUTS.iter().for_each(|layout| layout.assert_matches(&modules));

    let integrators =
        Integrator::ALL.map(|each| (each.name().to_uppercase().replace('-', "_"), f64::from(each as u32)));
    let others = [
        ("JET", f64::from(Flow::Jet as u32)),
        ("VORTEX", f64::from(Flow::Vortex as u32)),
        ("WAVE", f64::from(Flow::Wave as u32)),
        ("BRICK", field::BRICK.into()),
        ("TWO_SIDED", field::TWO_SIDED),
        ("GLANCES", field::GLANCES.into()),
        ("BULLET_GLANCES", field::BULLET_GLANCES.into()),
        ("TABLE_WIDTH", crate::device::table::TABLE_WIDTH.into()),
        ("FILLING_TIME", crate::kernel::balloon::FILLING_TIME),
        ("IMMOVABLE", crate::kernel::seam::IMMOVABLE),
        ("DASHPOT_SOFTNESS", crate::kernel::constraint::DASHPOT_SOFTNESS),
        ("PARTED", crate::kernel::tear::PARTED),
        ("NEVER", crate::model::tearing::NEVER),
        ("COPIES", crate::kernel::tear::COPIES.into()),
        ("TINY", TINY),
        ("STILL", crate::kernel::integrate::STILL),
        ("MOST_BOUNCES", crate::kernel::sweep::MOST_BOUNCES.into()),
        ("SEARCH_TURNS", crate::kernel::sweep::SEARCH_TURNS.into()),
        ("MOST_ATTRACTORS", crate::model::joint::MOST_ATTRACTORS as f64),
        ("VELOCITY_DRAW", random::VELOCITY_DRAW.into()),
        ("POSITION_DRAW", random::POSITION_DRAW.into()),
        ("BALL_TRIES", random::BALL_TRIES.into()),
        ("MOST_SURFACES", MOST_SURFACES as f64),
        ("PATCH_SIZE", PATCH_SIZE as f64),
        ("PATCH_WORDS", PATCH_WORDS.into()),
        ("PARTICLE_GROUP", programs::PARTICLE_GROUP.into()),
        ("MEASURE_GROUP", programs::MEASURE_GROUP.into()),
    ];
    for (name, value) in integrators.into_iter().chain(others.map(|(name, value)| (name.into(), value))) {
        assert_eq!(crate::device::layout::constant(&modules, &name), value as f32, "{name}");
    }
}

fn simulation(text: &str, gpu: Gpu, chunk: u32) -> Simulation {
    let scene = Scene::from_toml(text).unwrap();
    let backend = GpuBackend::new(gpu, Arc::new(Model::build(&scene).unwrap()), chunk).unwrap();
    Simulation::on(Box::new(backend), Settings::of(&scene.file)).unwrap()
}

#[test]
fn cutting_bodies_and_constraints_into_chunks_changes_no_bit() {
    let text = "time.iterations = 2\n[[cloth]]\ngrid = { vertices = [40, 30] }\npins = [0]\n\
                [[particles]]\nemitter = { rate = 5000, lifetime = 0.1 }\nvelocity_spread = [1, 1, 1]\n\
                [[particles]]\nscatter = { count = 700 }\npins = [5, 650]\n[[collider]]\nshape = 'plane'";
    let [whole, cut] = [CHUNK, 97].map(|chunk| {
        let mut simulation = simulation(text, Gpu::for_tests(), chunk);
        (0..15).for_each(|_| simulation.step().unwrap());
        (simulation.hash().unwrap(), simulation.measure().unwrap().whole())
    });
    assert_eq!((whole.0, whole.1.bounds), (cut.0, cut.1.bounds));
    assert!((whole.1.total() / cut.1.total() - 1.0).abs() < 1e-5);
}

#[test]
fn cloth_takes_a_few_dispatches_a_substep_and_dust_one_a_step() {
    let dispatches = |text: &str| {
        let mut simulation = simulation(text, Gpu::for_tests(), CHUNK);
        simulation.step().unwrap();
        simulation.backend.on_device().unwrap().dispatched
    };
    assert_eq!(dispatches("[[particles]]\nscatter = { count = 100000 }"), 1);
    assert!((2..=7).contains(&dispatches("time.substeps = 1\n[[cloth]]\ngrid = { vertices = [200, 150] }")));
}

#[test]
fn a_lost_device_is_an_error_and_no_panic() {
    let gpu = Adapters::new(None).open().unwrap();
    let mut simulation = simulation("[[cloth]]\ngrid = { vertices = [4, 4] }", gpu.clone(), CHUNK);
    simulation.step().unwrap();
    gpu.device.destroy();
    assert!(matches!(simulation.step(), Err(Error::Device(_))));
    assert!(matches!(simulation.hash(), Err(Error::Device(_))));
}
