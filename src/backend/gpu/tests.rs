mod limits;
mod twins;

use std::sync::Arc;

use super::pool::PATCH_WORDS;
use super::*;
use crate::backend::reference::{Lists, Step};
use crate::device::Adapters;
use crate::device::shader::assert_portable;
use crate::error::Error;
use crate::kernel::air::Flow;
use crate::kernel::{contact as touch, facet, field, grid, liquid};
use crate::math::{TINY, random};
use crate::model::MOST_SURFACES;
use crate::model::schedule::PATCH_SIZE;
use crate::scene::Scene;
use crate::sim::Simulation;
use crate::sim::tests::CROWDED;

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
        ("APART", touch::APART),
        ("OVERLAP_TOLERANCE", touch::OVERLAP_TOLERANCE),
        ("WHOLE_OVERLAP", touch::WHOLE_OVERLAP),
        ("DEPENETRATION_SPEED", crate::kernel::collide::DEPENETRATION_SPEED),
        ("PENETRATION_TOLERANCE", crate::kernel::collide::PENETRATION_TOLERANCE),
        ("DRAG_INSIDE", crate::kernel::collide::DRAG_INSIDE),
        ("UPWARD_BIAS", crate::kernel::collide::UPWARD_BIAS),
        ("ROLLING_RESISTANCE", crate::kernel::balloon::ROLLING_RESISTANCE),
        ("LOSS_FACTOR", crate::kernel::balloon::LOSS_FACTOR),
        ("MOST_DAMPING", crate::kernel::balloon::MOST_DAMPING),
        ("LEAST_SPINE", crate::kernel::hinge::LEAST_SPINE),
        ("LEAST_AREA", crate::kernel::hinge::LEAST_AREA),
        ("LINEARISED", super::layouts::LINEARISED.into()),
        ("WALL_SLOPE", liquid::WALL_SLOPE),
        ("STICKING", touch::STICKING),
        ("COINCIDENT", touch::COINCIDENT),
        ("SUPPORT", liquid::SUPPORT),
        ("REST_DENSITY", liquid::REST_DENSITY),
        ("REST_SLOPES", liquid::REST_SLOPES),
        ("REST_SPREAD", liquid::REST_SPREAD),
        ("RELAXATION", liquid::RELAXATION),
        ("SPRINGY", liquid::SPRINGY),
        ("COHESION", liquid::COHESION),
        ("ON_NEITHER_SIDE", facet::ON_NEITHER_SIDE),
        ("FULL_LOAN", facet::FULL_LOAN),
        ("LOAN_EASING", facet::LOAN_EASING),
        ("LAYER_RELAXATION", facet::LAYER_RELAXATION),
        ("GRIP_RATE", crate::kernel::hand::GRIP_RATE),
        ("STRIDE_Y", grid::STRIDE_Y.into()),
        ("STRIDE_Z", grid::STRIDE_Z.into()),
        ("FARTHEST_CELL", grid::FARTHEST_CELL.into()),
        ("LEEWAY", grid::LEEWAY.into()),
        ("SCAN_BLOCK", contact::SCAN_BLOCK.into()),
        ("SUM_WORDS", contact::SUM_WORDS.into()),
        ("ABSENT", contact::ABSENT.into()),
        ("UNITS_A_MARGIN", contact::UNITS_A_MARGIN),
        ("PARTS_A_UNIT", contact::PARTS_A_UNIT),
        ("TINY", TINY),
        ("STILL", crate::kernel::integrate::STILL),
        ("MOST_BOUNCES", crate::kernel::sweep::MOST_BOUNCES.into()),
        ("SEARCH_TURNS", crate::kernel::sweep::SEARCH_TURNS.into()),
        ("MOST_FORCES", crate::model::MOST_FORCES as f64),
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
fn nor_does_cutting_lists_into_blocks() {
    let [whole, cut] =
        [CHUNK, 20_000].map(|chunk| simulation(CROWDED, Gpu::for_tests(), chunk).after(8).state().unwrap());
    assert!(whole == cut && !whole.touches.facets.is_empty());
}

#[test]
fn the_lists_are_those_of_a_search_of_all_pairs_near_the_origin_and_far_from_it() {
    let cloud = |kind: &str, radius: f64, at: f64| {
        format!(
            "[[particles]]\nkind = '{kind}'\nradius = {radius}\nscatter = {{ min = [{at}, -0.1, -0.1], max = [{}, 0.1, 0.1], count = 150 }}\n",
            at + 0.3
        )
    };
    let clouds = [("grain", 0.01, -0.15), ("liquid", 0.007, -0.15), ("grain", 0.03, -0.15), ("grain", 0.01, 900.0)];
    let text = clouds.map(|(kind, radius, at)| cloud(kind, radius, at)).concat()
        + "[[cloth]]\ngrid = { size = [0.3, 0.3], vertices = [12, 12] }\nrotation = [20, 30, 0]";
    let mut simulation = simulation(&text, Gpu::for_tests(), CHUNK);
    let (model, moment) = (simulation.model().clone(), simulation.moment);
    simulation.backend.run(&moment, &[Pass::Search { always: true }]).unwrap();
    let (step, points) =
        (Step::<f64>::new(&model, &model.pool, &moment).unwrap(), simulation.backend.read_scratch().unwrap().points);

    let (contacts, slots, mut all) = (step.contacts(), 0..model.pool.body_slots, Lists::default());
    for slot in slots.clone() {
        let peers = slots
            .clone()
            .filter(|&other| slot < model.pool.particle_slots && contacts.kind(other).tier == contacts.kind(slot).tier);
        all.pairs.push(peers.filter(|&other| step.is_pair_near(&points, slot, other)).collect());
        let facets = contacts.kinds.iter().flat_map(|kind| kind.facets.clone());
        all.facets.push(facets.filter(|&facet| step.is_facet_near(&points, slot, facet)).collect());
    }
    assert!([&all.pairs, &all.facets].iter().all(|lists| lists.concat().len() > 1000));
    assert!(
        simulation.backend.on_device().unwrap().contact().unwrap().0.read_lists(&Gpu::for_tests(), points.len()) == all
    );
    assert!(step.lists(&points) == (all, 0));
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
