//! Automatic substeps, and motion in very short or strongly damped ones.

use glam::DVec3;
use muslin::description::Integrator;
use muslin::{BackendKind, Scene, Simulation};
use serde_json::json;

use crate::support::{BACKENDS, Folder, G, Run, assert_near, mean, on_each_backend, on_fast_backends};

/// A metre of rope whose particles weigh 5 g, with 2,000 times that hung on it.
const LOADED_ROPE: &str = "
    particles = [{ name = 'weight', positions = [[0, -1, 0]], mass = 10 }]
    rope = [{ name = 'rope', points = [[0, 0, 0], [0, -1, 0]], subdivide = 20, density = 0.1 }]
    link = [{ from = ['rope', 0], anchor = [0, 0, 0] }, { from = ['rope', 20], to = ['weight', 0] }]";

fn on_cpu(text: &str) -> Run {
    Run(Simulation::new(&Scene::from_toml(text).unwrap(), BackendKind::Cpu).unwrap())
}

#[test]
fn a_rope_keeps_its_length_under_two_thousand_times_a_particles_mass() {
    for mut run in on_each_backend(&format!("world.drag = 10\n{LOADED_ROPE}")) {
        assert_near(-run.steps(15).x_of("weight")[0].y, 1.0, 0.01);
    }
}

#[test]
fn a_rope_keeps_its_length_between_two_springs() {
    let mut run = on_cpu(
        "world = { gravity = [0, 0, 0], drag = 20 }
        rope = [{ name = 'r', points = [[0, 0, 0], [1, 0, 0]], subdivide = 50 }]
        spring = [{ from = ['r', 0], anchor = [-0.5, 0, 0], rest = 0.1 }, { from = ['r', 50], anchor = [1.5, 0, 0], rest = 0.1 }]",
    );
    assert_near(run.steps(30).x()[0].distance(run.x()[50]), 1.0, 0.01);
}

#[test]
fn particles_that_nothing_joins_do_not_load_each_other() {
    let text = "particles = [{ name = 'p', positions = [[0, -1, 0], [1, -1, 0]], mass = [1e-6, 1e4] }]
        link = [{ from = ['p', 0], anchor = [0, 0, 0] }, { from = ['p', 1], anchor = [1, 0, 0] }]";
    assert_eq!(on_cpu(text).0.substeps(), 20);
}

#[test]
fn a_fine_rope_on_a_pin_keeps_its_length_with_few_substeps() {
    let mut run = on_cpu("rope = [{ points = [[0, 0, 0], [0, -1, 0]], subdivide = 300, pins = [0] }]");
    assert_near(-run.steps(30).x()[300].y, 1.0, 0.001);
    assert!(run.0.substeps() <= 70, "{}", run.0.substeps());
}

#[test]
fn cloth_does_not_tear_under_its_own_weight() {
    let mut run =
        on_cpu("[[cloth]]\ngrid = { vertices = [20, 20] }\nrotation = [90, 0, 0]\npins = [0, 19]\ntear_strain = 0.1");
    assert_eq!(run.steps(60).x().len(), 400);
}

#[test]
fn fine_sand_is_not_crushed() {
    let text = "collider = [{ shape = 'box', size = [0.00142, 0.2, 0.00142], position = [0, 0.1, 0], inside = true, friction = 0 }]
        particles = [{ kind = 'grain', radius = 0.0007, block = { origin = [0, 0.0007, 0], counts = [1, 30, 1] } }]
        world.drag = 20";
    assert_near(on_cpu(text).steps(20).x()[29].y + 0.0007, 60.0 * 0.0007, 0.02);
}

#[test]
fn a_stiff_spring_on_a_light_particle_stays_stable() {
    let text = "particles = [{ name = 'p', positions = [[0, -0.1, 0]], mass = 1e-5 }]
        spring = [{ from = ['p', 0], anchor = [0, 0, 0], stiffness = 100 }]";
    assert!((on_cpu(text).steps(60).x()[0].y + 0.1).abs() < 1e-5);
}

#[test]
fn dust_takes_its_own_substeps_beside_a_loaded_rope() {
    let dust = "{ name = 'dust', positions = [[5, 0, 0]], velocity = [1, 2, 0] }";
    for integrator in ["semi-implicit", "verlet-textbook"] {
        let common = format!(
            "integrator.particles = '{integrator}'\ncollider = [{{ shape = 'plane', position = [0, -9, 0], velocity = [0, 1, 0] }}]"
        );
        let beside = format!("{common}\n{}", LOADED_ROPE.replace("mass = 10 }", &format!("mass = 10 }}, {dust}")));
        for (mut alone, mut beside) in
            on_each_backend(&format!("{common}\nparticles = [{dust}]")).zip(on_each_backend(&beside))
        {
            assert!(alone.0.substeps() == 20 && beside.0.substeps() > 100);
            assert_eq!(alone.steps(3).0.particles("dust").unwrap(), beside.steps(3).0.particles("dust").unwrap());
        }
    }
}

#[test]
fn the_substeps_follow_a_change_of_gravity_and_keep_every_velocity() {
    let mut scene = Scene::from_toml(LOADED_ROPE).unwrap().description().unwrap();
    scene.integrator.cloth = Integrator::VerletTextbook;
    scene.rope[0].velocity = Some([1.0, 0.0, 0.0]);
    let mut run = Run(Simulation::from_description(&scene, BackendKind::Reference).unwrap());
    let (substeps, speed) = (run.steps(1).0.substeps(), mean(&run.v()).x);
    let mut control = run.0.control();
    control.gravity = [0.0, -4.0 * G, 0.0];
    run.0.set_control(control).unwrap();
    assert_near(run.0.substeps().into(), 2.0 * f64::from(substeps), 0.05);
    assert_near(mean(&run.v()).x, speed, 1e-9);
}

#[test]
fn the_choice_is_reported_and_a_given_number_is_obeyed() {
    let denim = "[[cloth]]\nname = 'patch'\nmaterial = 'denim'\ngrid = { size = [0.1, 0.1], vertices = [40, 40] }";
    let folder = Folder::with(&[("rope.toml", LOADED_ROPE), ("denim.toml", denim)]);
    for command in ["check rope.toml", "run rope.toml --steps 1 --backend cpu"] {
        assert_eq!(folder.json(command)["substeps_for"], json!({ "body": "rope", "cause": "load" }));
        assert!(folder.muslin(command, 0).0.contains("which `rope` needs for the load that it carries"));
        let given = folder.json(&format!("{command} --substeps 7"));
        assert_eq!((&given["substeps"], &given["substeps_for"]), (&json!(7), &json!(null)));
    }
    assert!(folder.json("check denim.toml --substeps AUTO")["substeps"].as_u64() <= Some(180));
    assert!(
        folder.json("check denim.toml --substeps 20")["warnings"][0].as_str().unwrap().contains("softer than it says")
    );
    assert!(folder.muslin("check denim.toml --substeps many", 2).1.contains("must be \"auto\""));
}

#[test]
fn a_scene_that_needs_too_many_is_refused_with_the_body_and_the_cause() {
    let folder = Folder::with(&[("s.toml", "[[cloth]]\ngrid = {}\n[[cloth]]\nname = 'plate'\ngrid = {}\nbend = 1e5")]);
    let (_, said) = folder.muslin("run s.toml", 2);
    for words in ["s.toml:3:", "`plate` needs", "bending stiffness", "the most is 10,000", "a lower `bend`"] {
        assert!(said.contains(words), "{said}");
    }
    folder.muslin("run s.toml --substeps 20 --steps 1 --backend cpu", 0);
}

#[test]
fn a_run_with_automatic_substeps_goes_on_from_a_snapshot_with_the_same_bits() {
    let folder = Folder::with(&[("s.toml", LOADED_ROPE)]);
    folder.muslin("run s.toml --steps 3 --backend cpu --save half.muslin", 0);
    let [whole, resumed] =
        ["s.toml --steps 6", "half.muslin --steps 3"].map(|run| folder.json(&format!("run {run} --backend cpu")));
    assert_eq!((&whole["hash"], &whole["substeps"]), (&resumed["hash"], &resumed["substeps"]));
}

#[test]
fn slow_motion_goes_on_a_hundred_metres_from_the_origin() {
    let text = "world.gravity = [0, 0, 0]
        particles = [{ positions = [[100, 0, 0]], velocity = [0.004, 0, 0] }]
        cloth = [{ grid = { vertices = [2, 2] }, position = [100, 2, 0], velocity = [0.004, 0, 0] }]";
    for mut run in on_fast_backends(text) {
        run.steps(60);
        // Each step ends with one rounding, of up to 4 µm here.
        ["particles0", "cloth0"].into_iter().for_each(|body| assert_near(mean(&run.x_of(body)).x - 100.0, 0.004, 0.06));
    }
}

#[test]
fn any_drag_gives_its_terminal_velocity_and_reverses_nothing() {
    let integrators = ["euler", "semi-implicit", "verlet", "velocity-verlet", "leapfrog", "rk4"];
    for (nth, integrator) in integrators.into_iter().enumerate() {
        let text = format!(
            "time.substeps = 2\nworld.drag = 5000\nintegrator = {{ particles = '{integrator}', cloth = '{integrator}' }}\n\
             particles = [{{ positions = [[0, 0, 0]], velocity = [5, 0, 0] }}]\ncloth = [{{ grid = {{ vertices = [2, 2] }} }}]"
        );
        let mut run = Run(Simulation::new(&Scene::from_toml(&text).unwrap(), BACKENDS[nth % 3]).unwrap());
        assert!(run.steps(10).x()[0].x > -1e-6, "{integrator}");
        let terminal = DVec3::NEG_Y * G / 5000.0;
        assert!(run.v().iter().all(|v| v.distance(terminal) < 0.01 * terminal.length()), "{integrator}: {:?}", run.v());
    }
}

#[test]
fn rigid_bodies_ask_for_more_only_if_one_can_fall_on_another() {
    let count = |height: f64| {
        let text = format!(
            "collider = [{{ shape = 'plane' }}]\nrigid = [{{ shape = 'box', size = [0.5, 0.5, 0.5], position = [0, {height}, 0] }},
            {{ shape = 'sphere', radius = 0.01, position = [1, 0.01, 0] }}]"
        );
        Folder::with(&[("s.toml", &text)]).json("run s.toml --steps 0 --backend cpu")["substeps"].clone()
    };
    assert_eq!([count(0.25), count(1.0)], [20, 200]);
}
