//! The integrators against their theory, on every backend.

use glam::DVec3;
use muslin::Scene;

use crate::support::{BACKENDS, Run, assert_near, farthest, on_each_backend};

const SYMMETRIC: [&str; 4] = ["verlet", "verlet-textbook", "velocity-verlet", "leapfrog"];

/// x'' = -x, from x = 1.
fn oscillator(integrator: &str, dt: f64) -> String {
    format!(
        "time = {{ dt = {dt}, substeps = 1 }}\nintegrator.particles = '{integrator}'\nworld.gravity = [0, 0, 0]\n\
         particles = [{{ name = 'bob', positions = [[1, 0, 0]], mass = 3 }}]\n\
         spring = [{{ from = ['bob', 0], anchor = [0, 0, 0], rest = 0, stiffness = 3 }}]"
    )
}

/// A free particle, so that this takes the other path through a backend.
fn orbit(integrator: &str, dt: f64, position: DVec3, velocity: DVec3) -> String {
    format!(
        "time = {{ dt = {dt}, substeps = 2 }}\nintegrator.particles = '{integrator}'\nworld.gravity = [0, 0, 0]\n\
         particles = [{{ positions = [{position}], velocity = {velocity} }}]\nforce = [{{ type = 'attractor' }}]"
    )
}

#[test]
fn each_has_its_order_on_a_spring_and_on_a_circular_orbit() {
    let orders = SYMMETRIC.map(|name| (name, 2.0, 10)).into_iter().chain([
        ("euler", 1.0, 100),
        ("semi-implicit", 1.0, 100),
        ("rk4", 4.0, 4),
    ]);
    for (name, order, steps) in orders {
        let errors = [steps, 2 * steps].map(|steps| {
            let (dt, (sin, cos)) = (2.0 / steps as f64, 2_f64.sin_cos());
            let springs = on_each_backend(&oscillator(name, dt))
                .map(|mut run| (run.steps(steps).x()[0].x - cos).hypot(run.v()[0].x + sin));
            let orbits = on_each_backend(&orbit(name, dt, DVec3::X, DVec3::Y))
                .map(|mut run| run.steps(steps).x()[0].distance(DVec3::new(cos, sin, 0.0)));
            springs.chain(orbits).collect::<Vec<_>>()
        });
        errors[0].iter().zip(&errors[1]).for_each(|(coarse, fine)| assert_near((coarse / fine).log2(), order, 0.08));
    }
}

#[test]
fn explicit_euler_gains_exactly_one_plus_omega_squared_h_squared_every_step() {
    for mut run in on_each_backend(&oscillator("euler", 0.3)) {
        for step in 1..=30 {
            assert_near(run.steps(1).x()[0].length_squared() + run.v()[0].length_squared(), 1.09_f64.powi(step), 1e-5);
        }
    }
}

#[test]
fn each_is_stable_just_under_its_limit_and_not_just_over() {
    for (name, limit) in
        SYMMETRIC.map(|name| (name, 2.0)).into_iter().chain([("semi-implicit", 2.0), ("rk4", 8_f64.sqrt())])
    {
        for (share, stays) in [(0.98, true), (1.02, false)] {
            for mut run in on_each_backend(&oscillator(name, share * limit)) {
                assert_eq!(
                    (0..60).all(|_| run.steps(1).x()[0].length() < 10.0),
                    stays,
                    "{name} at {share} of its limit"
                );
            }
        }
    }
}

#[test]
fn the_symmetric_schemes_retrace_their_steps_and_the_others_do_not() {
    for name in SYMMETRIC.into_iter().chain(["euler", "semi-implicit", "rk4"]) {
        for backend in BACKENDS {
            let fly = |position, velocity| {
                let mut run = Run(muslin::Simulation::new(
                    &Scene::from_toml(&orbit(name, 0.3, position, velocity)).unwrap(),
                    backend,
                )
                .unwrap());
                (run.steps(12).x()[0], run.v()[0])
            };
            let (there, heading) = fly(DVec3::X, DVec3::Y * 0.8);
            let missed = fly(there, -heading).0.distance(DVec3::X);
            assert_eq!(missed < 2e-4, SYMMETRIC.contains(&name), "{name} on {backend:?} missed by {missed}");
        }
    }
}

#[test]
fn textbook_verlet_loses_gravity_in_f32_and_not_in_f64() {
    let drops: Vec<f64> =
        on_each_backend("integrator.particles = 'verlet-textbook'\n[[particles]]\npositions = [[0, 200, 0]]")
            .map(|mut run| 200.0 - run.steps(60).x()[0].y)
            .collect();
    assert_near(drops[0], 9.81 / 2.0, 1e-6);
    assert!(drops[1..].iter().all(|&drop| drop == 0.0));
}

#[test]
fn every_integrator_drives_a_rope_a_jet_and_a_bounce() {
    for name in SYMMETRIC.into_iter().chain(["euler", "semi-implicit", "rk4"]) {
        let text = format!(
            "integrator = {{ particles = '{name}', cloth = '{name}' }}\ncollider = [{{ shape = 'plane', position = [0, -1.5, 0], restitution = 0.5 }}]\n\
             particles = [{{ positions = [[0, -1, 0]] }}, {{ emitter = {{ radius = 0, rate = 2 }}, velocity = [1, 0, 0] }}]\n\
             rope = [{{ points = [[0, 0, 0], [0.5, 0, 0]], pins = [0] }}]"
        );
        // The ball lands at 0.316 s at 3.1 m/s, and the jet's first is born at 0.25 s. The pendulum is at the bottom
        // after a quarter of its period from 90 degrees, which is 1.8541 √(l / g).
        let time = 25.0 / 60.0;
        let (aloft, age) = (time - (0.98_f64 / 9.81).sqrt(), time - 0.25);
        let ball = DVec3::Y * (-1.49 + 0.5 * (2.0 * 9.81 * 0.49_f64).sqrt() * aloft - 4.905 * aloft * aloft);
        let bob = DVec3::new(9.81_f64.sqrt() * (1.8541 * (0.5_f64 / 9.81).sqrt() - time), -0.5, 0.0);
        for mut run in on_each_backend(&text) {
            let gap = farthest(&run.steps(25).x(), &[ball, DVec3::new(age, -4.905 * age * age, 0.0), DVec3::ZERO, bob]);
            assert!(gap < 5e-3, "{name} is {gap} m off");
        }
    }
}
