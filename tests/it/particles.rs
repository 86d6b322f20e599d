//! Particles and colliders against closed forms, on every backend.

use glam::DVec3;

use crate::support::{G, assert_near, mean, on_each_backend};

#[test]
fn each_integrator_falls_as_its_formula_says_at_any_height() {
    for (integrator, lead) in [("euler", -1.0), ("semi-implicit", 1.0), ("verlet", 0.0)] {
        for (height, substeps, share) in [(0.0, 1, 1e-5), (200.0, 20, 3e-4)] {
            let text = format!(
                "time.substeps = {substeps}\nintegrator.particles = '{integrator}'\n[[particles]]\npositions = [[0, {height}, 0]]"
            );
            for mut run in on_each_backend(&text) {
                assert_near(height - run.steps(60).x()[0].y, G / 2.0 * (1.0 + lead / f64::from(60 * substeps)), share);
                assert_near(run.v()[0].y, -G, 1e-4);
            }
        }
    }
}

#[test]
fn drag_brings_a_fall_to_terminal_speed_exponentially() {
    for mut run in on_each_backend("world.drag = 3\n[[particles]]\npositions = [[0, 0, 0]]") {
        assert_near(run.steps(30).v()[0].y, -G / 3.0 * (1.0 - (-1.5_f64).exp()), 1e-3);
    }
}

#[test]
fn each_bounce_keeps_the_square_of_the_restitution_of_its_height() {
    let text = "[[particles]]\npositions = [[0, 1.01, 0]]\n[[collider]]\nshape = 'plane'\nrestitution = 0.7";
    for mut run in on_each_backend(text) {
        let heights: Vec<f64> = (0..200).map(|_| run.steps(1).x()[0].y - 0.01).collect();
        let apexes: Vec<f64> = heights.windows(3).filter(|y| y[0] < y[1] && y[1] >= y[2]).map(|y| y[1]).collect();
        assert_near(apexes[0], 0.49, 0.015);
        assert_near(apexes[1], 0.49 * 0.49, 0.03);
        assert!(heights[199].abs() < 1e-6, "it comes to rest");
    }
}

#[test]
fn an_oblique_bounce_loses_coulombs_share_of_the_normal_impulse() {
    let text = "world.gravity = [0, 0, 0]\n[[particles]]\npositions = [[0, 0.1037, 0]]\nvelocity = [5, -2, 0]\n\
                [[collider]]\nshape = 'plane'\nrestitution = 0.5\nfriction = 0.4";
    for mut run in on_each_backend(text) {
        assert!(run.steps(10).v()[0].distance(DVec3::new(5.0 - 0.4 * 1.5 * 2.0, 1.0, 0.0)) < 1e-4);
    }
}

#[test]
fn a_slope_holds_under_the_friction_angle_and_lets_go_over_it() {
    for integrator in ["euler", "semi-implicit", "verlet"] {
        for degrees in [24.0_f64, 35.0] {
            let (sin, cos) = degrees.to_radians().sin_cos();
            let start = DVec3::new(-sin, cos, 0.0) * 0.01;
            let text = format!(
                "integrator.particles = '{integrator}'\n[[particles]]\npositions = [{start}]\n\
                 [[collider]]\nshape = 'plane'\nrotation = [0, 0, {degrees}]\nfriction = 0.5"
            );
            for mut run in on_each_backend(&text) {
                let (slid, expected) = (run.steps(60).x()[0].distance(start), (G / 2.0 * (sin - 0.5 * cos)).max(0.0));
                assert!(
                    (slid - expected).abs() <= 0.005 * expected + 1e-5,
                    "{integrator} at {degrees}: {slid}, not {expected}"
                );
            }
        }
    }
}

#[test]
fn particles_inside_a_solid_leave_for_its_surface_with_no_speed() {
    type Distance = fn(DVec3) -> f64;
    let shapes: [(&str, Distance); 3] = [
        ("shape = 'sphere'", |at| at.length() - 0.5),
        ("shape = 'capsule'\nradius = 0.4\nrotation = [0, 0, 90]", |at| at.y.hypot(at.z) - 0.4),
        ("shape = 'box'\nsize = [0.6, 2, 3]\nrotation = [0, 90, 0]", |at| at.z.abs() - 0.3),
    ];
    for (shape, distance) in shapes {
        let swarm = "block = { origin = [-0.2, -0.2, -0.2], counts = [5, 5, 5], spacing = 0.1 }";
        for mut run in
            on_each_backend(&format!("world.gravity = [0, 0, 0]\n[[particles]]\n{swarm}\n[[collider]]\n{shape}"))
        {
            run.steps(1).x().into_iter().for_each(|at| assert_near(distance(at), 0.01, 1e-3));
            assert!(run.v().iter().all(|v| v.length() < 1e-3));
        }
    }
}

#[test]
fn an_elastic_container_keeps_every_particle_and_its_speed() {
    for shape in ["box", "sphere"] {
        let text = format!(
            "world.gravity = [0, 0, 0]\n[[particles]]\nscatter = {{ min = [0, 0, 0], max = [0.2, 0.2, 0.2], count = 200 }}\n\
             velocity_spread = [9, 9, 9]\n[[collider]]\nshape = '{shape}'\ninside = true\nrestitution = 1\nfriction = 0"
        );
        for mut run in on_each_backend(&text) {
            let before = run.v();
            assert!(run.steps(30).x().iter().all(|at| at.abs().max_element() < 0.490_001));
            run.v().iter().zip(before).for_each(|(after, before)| assert_near(after.length(), before.length(), 1e-4));
        }
    }
}

#[test]
fn every_particle_of_a_jet_is_on_the_parabola_of_its_own_birth() {
    let text = "time.substeps = 3\nintegrator.particles = 'verlet'\n\
                [[particles]]\nname = 'jet'\nemitter = { radius = 0, rate = 777, lifetime = 0.3 }\nvelocity = [2, 3, 0]";
    for mut run in on_each_backend(text) {
        let jet = run.steps(60).0.particles("jet").unwrap();
        assert_eq!((jet[0].index, jet.len()), (544, 233), "those born from 0.7 s to 1 s are alive");
        for particle in jet {
            let age = 1.0 - (particle.index as f64 + 0.5) / 777.0;
            assert!(
                DVec3::new(2.0 * age, 3.0 * age - G * age * age / 2.0, 0.0).distance(particle.position.into()) < 1e-5
            );
            assert!(DVec3::new(2.0, 3.0 - G * age, 0.0).distance(particle.velocity.into()) < 2e-5);
        }
    }
}

#[test]
fn a_block_runs_along_x_then_z_then_y_and_its_pins_stay() {
    let text = "[[particles]]\nblock = { origin = [0, 0, 0], counts = [2, 3, 4], spacing = 1 }\nvelocity = [1, 0, 0]\n\
                pins = [1, 2]\npin_boxes = [{ min = [0, 1, 0], max = [0, 1, 0] }]";
    for mut run in on_each_backend(text) {
        let (x, v) = (run.steps(5).x(), run.v());
        assert_eq!([x[1], x[2], x[8]], [DVec3::X, DVec3::Z, DVec3::Y]);
        assert_eq!(v.iter().filter(|v| **v == DVec3::ZERO).count(), 3);
    }
}

#[test]
fn a_scatter_is_uniform_and_the_same_on_every_backend() {
    let text = "[[particles]]\nscatter = { min = [1, 2, 3], max = [2, 4, 3], count = 20000 }";
    let starts: Vec<_> = on_each_backend(text).map(|run| run.x()).collect();
    assert!(mean(&starts[0]).distance(DVec3::new(1.5, 3.0, 3.0)) < 0.015);
    assert!(starts.iter().all(|start| crate::support::farthest(start, &starts[0]) < 3e-7));
}
