//! What holds for any scene and any mesh. The seeds are fixed, so a failure repeats.

use muslin::{BackendKind, Scene, Simulation};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::Folder;

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 16, ..Config::default() }
}

pub fn vector(reach: f64) -> impl Strategy<Value = String> {
    [-reach..reach, -reach..reach, -reach..reach].prop_map(|vector| format!("{vector:.3?}"))
}

pub fn word(words: &'static [&'static str]) -> impl Strategy<Value = &'static str> {
    proptest::sample::select(words)
}

fn table() -> impl Strategy<Value = String> {
    let fabric = word(&[
        "",
        "material = 'silk'",
        "stretch = 30\ntear_strain = 0.2",
        "self_collision = false",
        "pins = [0]",
        "pins = [1]\nbend = 0",
    ]);
    let cloth = (2..9, 2..9, vector(0.3), vector(180.0), fabric).prop_map(|(columns, rows, position, rotation, fabric)| {
        format!("[[cloth]]\ngrid = {{ size = [0.5, 0.4], vertices = [{columns}, {rows}] }}\nposition = {position}\nrotation = {rotation}\n{fabric}")
    });
    let recipe = word(&[
        "block = { origin = [0, 0.1, 0], counts = [3, 4, 3], spacing = 0.045, jitter = 0.002 }",
        "scatter = { count = 40 }",
        "emitter = { radius = 0.2, rate = 200, lifetime = 0.1 }",
    ]);
    let particles = (word(&["dust", "grain", "liquid"]), recipe, vector(2.0), any::<bool>()).prop_map(
        |(kind, recipe, velocity, bullet)| {
            format!("[[particles]]\nkind = '{kind}'\nradius = 0.02\n{recipe}\nvelocity = {velocity}\nbullet = {bullet}")
        },
    );
    let rope = (vector(0.4), 1..12)
        .prop_map(|(end, links)| format!("[[rope]]\npoints = [[0, 0.5, 0], {end}]\nsubdivide = {links}\npins = [0]"));
    let collider = (word(&["plane", "sphere", "box", "capsule"]), vector(0.2), vector(40.0), 0.0..1.0).prop_map(|(shape, velocity, rotation, friction)| {
        format!("[[collider]]\nshape = '{shape}'\nposition = [0, -0.6, 0]\nrotation = {rotation}\nvelocity = {velocity}\nfriction = {friction}")
    });
    prop_oneof![3 => cloth, 3 => particles, 1 => rope, 2 => collider, 1 => vector(4.0).prop_map(|wind| format!("[[force]]\ntype = 'wind'\nvelocity = {wind}"))]
}

fn scene() -> impl Strategy<Value = String> {
    let integrator = || word(&["semi-implicit", "verlet", "velocity-verlet", "leapfrog", "rk4"]);
    (integrator(), integrator(), 4..9, 1..3, proptest::collection::vec(table(), 1..5)).prop_map(|(particles, cloth, substeps, iterations, tables)| {
        format!("integrator = {{ particles = '{particles}', cloth = '{cloth}' }}\ntime = {{ substeps = {substeps}, iterations = {iterations} }}\n{}", tables.join("\n"))
    })
}

/// Faces among a few points, so that edges have any number of them and vertices coincide.
fn soup() -> impl Strategy<Value = String> {
    let points = proptest::collection::vec([0..4, 0..4, 0..4], 12);
    (points, proptest::collection::vec([1..=12, 1..=12, 1..=12], 8..60)).prop_map(|(points, faces)| {
        let points = points.iter().map(|[x, y, z]| format!("v {x} {y} {z}\n"));
        points.chain(faces.iter().map(|[a, b, c]| format!("f {a} {b} {c}\n"))).collect()
    })
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn any_scene_stays_finite_and_agrees_on_the_gpu(text in scene()) {
        let comparison = muslin::compare(&Scene::from_toml(&text)?, BackendKind::Gpu, 16)?;
        prop_assert!(comparison.passed(), "{comparison}");
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn any_scene_stays_finite_and_has_the_same_bits_on_the_cpu(text in scene()) {
        let comparison = muslin::compare(&Scene::from_toml(&text)?, BackendKind::Cpu, 16)?;
        prop_assert!(comparison.passed(), "{comparison}");
    }

    #[test]
    fn any_scene_that_is_saved_and_loaded_is_the_same_scene(text in scene(), pause in 0..12_u64) {
        let folder = Folder::with(&[("s.toml", &text)]);
        folder.json(&format!("run s.toml --backend cpu --steps {pause} --save s.muslin"));
        let [mut whole, mut resumed] = ["s.toml", "s.muslin"].map(|name| Simulation::new(&Scene::load(folder.path(name)).unwrap(), BackendKind::Cpu).unwrap());
        for simulation in [&mut whole, &mut resumed] {
            (simulation.steps()..14).try_for_each(|_| simulation.step())?;
        }
        prop_assert_eq!(whole.hash()?, resumed.hash()?);
    }

    /// The cpu backend solves a colour's constraints at once, so it has the reference's bits only if they share no particle.
    #[test]
    fn any_mesh_gives_a_valid_schedule(mesh in soup()) {
        let folder = Folder::with(&[("m.obj", &mesh), ("s.toml", "time.substeps = 4\n[[cloth]]\nmesh = 'm.obj'\nfit = 1\npins = [0]")]);
        let comparison = muslin::compare(&Scene::load(folder.path("s.toml"))?, BackendKind::Cpu, 8)?;
        prop_assert!(comparison.passed(), "{comparison}");
    }
}
