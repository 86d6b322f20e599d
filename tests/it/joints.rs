//! Springs, links, ropes, gravity and bullets against closed forms, on every backend.

use std::f64::consts::{PI, TAU};

use glam::DVec3;

use crate::support::{Folder, G, assert_near, farthest, on_each_backend};

const WEIGHTLESS: &str = "world.gravity = [0, 0, 0]\n";

#[test]
fn a_damped_pair_rings_at_its_reduced_mass_and_keeps_its_centre() {
    let (reduced, damping) = (1.0 * 3.0 / 4.0, 0.6);
    let decay: f64 = damping / (2.0 * reduced);
    let half_period = PI / (40.0 / reduced - decay * decay).sqrt();
    let text = format!(
        "{WEIGHTLESS}time.dt = {}\nintegrator.particles = 'rk4'\nparticles = [{{ name = 'p', positions = [[0, 0, 0], [1.2, 0, 0]], mass = [1, 3] }}]\n\
         spring = [{{ from = ['p', 0], to = ['p', 1], rest = 1, stiffness = 40, damping = {damping} }}]",
        half_period / 2.0
    );
    for mut run in on_each_backend(&text) {
        let x = run.steps(2).x();
        assert_near(1.0 - (x[1].x - x[0].x), 0.2 * (-decay * half_period).exp(), 1e-4);
        assert_near(x[0].x + 3.0 * x[1].x, 3.6, 1e-5);
    }
}

#[test]
fn a_soft_link_stretches_by_hookes_law() {
    let text = "world.drag = 30\nparticles = [{ name = 'p', positions = [[0, -1, 0]], mass = 2 }]\n\
                link = [{ from = ['p', 0], anchor = [0, 0, 0], stiffness = 400 }]";
    for mut run in on_each_backend(text) {
        assert_near(-1.0 - run.steps(60).x()[0].y, 2.0 * G / 400.0, 2e-3);
    }
}

#[test]
fn a_rope_hangs_in_a_catenary() {
    // y = cosh x from -1 to 1.
    let (half_length, sag) = (1_f64.sinh(), 1_f64.cosh() - 1.0);
    let dip = (half_length * half_length - 1.0).sqrt();
    let text = format!(
        "world.drag = 8\nrope = [{{ points = [[-1, 0, 0], [0, -{dip}, 0], [1, 0, 0]], subdivide = 8, pins = [0, 16] }}]"
    );
    for mut run in on_each_backend(&text) {
        assert!(run.steps(120).x().iter().all(|at| (at.y - (at.x.cosh() - 1.0 - sag)).abs() < 3e-3));
    }
}

#[test]
fn two_stars_circle_with_keplers_period() {
    // Masses 3 and 1, one apart, with G = 2.
    let omega = 8_f64.sqrt();
    let text = format!(
        "{WEIGHTLESS}time.dt = {}\nintegrator.particles = 'leapfrog'\nforce = [{{ type = 'mutual-gravity', constant = 2 }}]\n\
         particles = [{{ positions = [[-0.25, 0, 0]], velocity = [0, {}, 0], mass = 3 }}, {{ positions = [[0.75, 0, 0]], velocity = [0, {}, 0], mass = 1 }}]",
        TAU / omega / 20.0,
        -0.25 * omega,
        0.75 * omega
    );
    for mut run in on_each_backend(&text) {
        assert!(farthest(&run.steps(10).x(), &[DVec3::X * 0.25, DVec3::X * -0.75]) < 3e-4);
    }
}

#[test]
fn a_cluster_of_several_tiles_keeps_its_energy_and_its_momentum() {
    let text = format!(
        "{WEIGHTLESS}time.substeps = 1\nintegrator.particles = 'verlet'\nforce = [{{ type = 'mutual-gravity', softening = 0.1 }}]\n\
         particles = [{{ scatter = {{ count = 600 }}, mass = 0.002 }}]"
    );
    let folder = Folder::with(&[("scene.toml", &text)]);
    for (backend, mut run) in crate::support::BACKENDS.into_iter().zip(on_each_backend(&text)) {
        let x = run.x();
        let pairs = x
            .iter()
            .enumerate()
            .flat_map(|(nth, one)| x[..nth].iter().map(move |other| one.distance(*other).hypot(0.1)));
        let energy = &folder.json(&format!("run scene.toml --steps 15 --backend {}", backend.name()))["energy"];
        assert_near(energy["total"].as_f64().unwrap(), pairs.map(|distance| -4e-6 / distance).sum(), 1e-3);
        assert!(energy["kinetic"].as_f64().unwrap() > 0.1 && crate::support::mean(&run.steps(15).v()).length() < 1e-6);
    }
}

#[test]
fn two_particles_at_one_point_stay_finite_and_still() {
    let text = format!(
        "{WEIGHTLESS}particles = [{{ name = 'p', positions = [[0, 0, 0], [0, 0, 0]] }}]\nforce = [{{ type = 'mutual-gravity' }}, {{ type = 'attractor' }}]\n\
         spring = [{{ from = ['p', 0], to = ['p', 1], rest = 1 }}]\nlink = [{{ from = ['p', 0], to = ['p', 1], rest = 1 }}]"
    );
    on_each_backend(&text).for_each(|mut run| assert_eq!(run.steps(3).x(), [DVec3::ZERO; 2]));
}

fn shot(collider: &str, body: &str, world: &str) -> String {
    format!(
        "{WEIGHTLESS}{world}\ntime.substeps = 1\n{body}\nvelocity = [400, 0, 0]\nradius = 0.005\n[[collider]]\n{collider}\nrestitution = 0.5"
    )
}

#[test]
fn a_bullet_spends_the_rest_of_its_substep_after_the_bounce_off_any_shape() {
    let shapes = [
        "shape = 'box'\nsize = [0.1, 4, 4]",
        "shape = 'sphere'\nradius = 0.05",
        "shape = 'capsule'\nradius = 0.05",
        "shape = 'plane'\nrotation = [0, 0, 90]\nposition = [-0.05, 0, 0]",
        "shape = 'sphere'\nradius = 9\nposition = [-9.05, 0, 0]\ninside = true",
    ];
    let bodies = [
        "[[particles]]\npositions = [[-3, 0, 0]]\nbullet = true",
        "[[rope]]\npoints = [[-3, 0, 0], [-3, 1e-5, 0]]\nbullet = true",
    ];
    for (shape, body) in shapes.into_iter().flat_map(|shape| bodies.map(|body| (shape, body))) {
        for mut run in on_each_backend(&shot(shape, body, "")) {
            assert_near(run.steps(1).x()[0].x, -0.055 - 0.5 * (400.0 / 60.0 - 2.945), 1e-4);
            assert_near(run.v()[0].x, -200.0, 1e-4);
        }
    }
}

#[test]
fn a_particle_that_is_never_swept_tunnels_unless_its_speed_is_limited() {
    let (wall, body) =
        ("shape = 'box'\nsize = [0.1, 4, 4]", "[[particles]]\npositions = [[-0.2, 0, 0]]\nbullet = false");
    on_each_backend(&shot(wall, body, "")).for_each(|mut run| assert!(run.steps(1).x()[0].x > 6.0));
    for mut run in on_each_backend(&shot(wall, body, "world.speed_limit = 2")) {
        assert_near(run.steps(1).x()[0].x, -0.2 + 2.0 / 60.0, 1e-5);
        assert_near(run.steps(10).v()[0].x, -1.0, 1e-5);
    }
}
