//! Tests that the CPU backend gives the bits of the reference in f32, at every SIMD width and thread count.

use super::*;
use crate::io::scene::Scene;
use crate::sandbox::Session;
use crate::scene::settings::Settings;
use crate::simulation::tests::{BUSY, CROWDED, JOINED, SNAGGED, TAILORED, TUMBLED};
use crate::solver::reference::Reference;

/// Runs a scene, and returns its final state as exact text, with its total energy.
fn outcome(text: &str, steps: u64, backend: impl FnOnce(Arc<Model>) -> Box<dyn Backend>) -> (String, f64) {
    let scene = Scene::from_toml(text).unwrap();
    let built = scene.build().unwrap();
    let backend = backend(built.model.clone());
    let mut simulation = Session::on(&built, backend, Settings::of(&scene.description)).unwrap().after(steps);
    (format!("{:?}", simulation.state().unwrap()), simulation.measure().unwrap().whole().total())
}

fn assert_has_the_references_bits(text: &str, steps: u64, thread_counts: &[usize]) {
    let (exact, energy) = outcome(text, steps, |model| Box::new(Reference::<f32>::new(model).unwrap()));
    let mut energies = Vec::new();
    for (instructions, &threads) in InstructionSet::all().flat_map(|set| std::iter::repeat(set).zip(thread_counts)) {
        let workers = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let (state, energy) = workers.install(|| outcome(text, steps, |model| create(model, instructions).unwrap()));
        assert!(state == exact, "{threads} threads of set {} differ on {text}", energies.len() / thread_counts.len());
        energies.push(energy);
    }
    assert!(energies.iter().all(|&each| each == energies[0] && (each / energy - 1.0).abs() < 1e-5), "{energies:?}");
}

#[test]
fn every_width_and_thread_count_gives_the_bits_of_the_reference_in_f32() {
    let large = BUSY.replace("count = 300", "count = 9001").replace("rate = 900", "rate = 70000");
    assert_has_the_references_bits(&large.replace("[30, 25]", "[61, 47]"), 9, &[1, 2, 5]);
}

#[test]
fn so_does_every_integrator_with_pair_forces_and_without() {
    for (nth, particles) in Integrator::ALL.iter().map(|each| each.name()).enumerate() {
        let cloth = Integrator::ALL[(nth + 2) % Integrator::ALL.len()].name();
        let settings = format!("time.iterations = {}\nintegrator.cloth = '{cloth}'", 1 + nth % 2);
        assert_has_the_references_bits(&format!("{settings}\n{}", BUSY.replace("verlet", particles)), 8, &[2]);
        for joined in [JOINED.to_owned(), JOINED.replace("bullet = true", "bullet = false").replace("300", "700")] {
            assert_has_the_references_bits(
                &format!("{settings}\nintegrator.particles = '{particles}'\n{joined}"),
                2,
                &[2],
            );
        }
    }
}

#[test]
fn so_does_dust_on_open_ground() {
    for (nth, integrator) in Integrator::ALL.iter().map(|each| each.name()).enumerate() {
        let (friction, drag) = [(0.0, 0.3), (0.4, 0.0), (0.4, 0.3)][nth % 3];
        let dust = format!(
            "integrator.particles = '{integrator}'\nworld.drag = {drag}\n\
             [[particles]]\nvelocity = [1, -2, 0]\nscatter = {{ min = [0, -0.05, 0], max = [1, 0.2, 1], count = 200 }}\n\
             [[collider]]\nshape = 'plane'\nfriction = {friction}\nrestitution = 0.5"
        );
        assert_has_the_references_bits(&dust, 6, &[1]);
    }
}

#[test]
fn so_do_air_seams_balloons_tears_and_moving_meshes() {
    assert_has_the_references_bits(TAILORED, 12, &[2]);
}

#[test]
fn so_do_sweeps_and_the_cached_pairs_of_faces() {
    assert_has_the_references_bits(SNAGGED, 30, &[2]);
}

#[test]
fn so_do_rigid_bodies() {
    assert_has_the_references_bits(TUMBLED, 20, &[1, 3]);
}

#[test]
fn so_does_contact_even_where_lists_are_too_short() {
    assert_has_the_references_bits(CROWDED, 12, &[1, 3]);
    for kind in ["'grain'\nfriction = 0", "'liquid'"] {
        let crowd = format!(
            "[[particles]]\nkind = {kind}\nscatter = {{ max = [0, 0, 0.01], count = 300 }}\n[[collider]]\nshape = 'plane'"
        );
        assert_has_the_references_bits(&crowd, 2, &[2]);
    }
}
