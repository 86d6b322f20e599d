//! Joints, and the links, springs and pins that hold rigid bodies.

use std::f64::consts::TAU;

use glam::DVec3;

use super::WEIGHTLESS;
use crate::support::{G, Run, assert_near, on_each_backend, on_fast_backends};

/// It is 1 m long, and lies along X from the origin.
const BEAM: &str = "[[rigid]]\nname = 'beam'\nshape = 'box'\nsize = [1, 0.1, 0.1]\nmass = 2\nposition = [0.5, 0, 0]";

/// The period with which `signal` changes sign, in seconds.
fn period(run: &mut Run, steps: u32, signal: fn(&Run) -> f64) -> f64 {
    let values = Vec::from_iter((0..steps).map(|_| signal(run.steps(1))));
    let changes = (0..).zip(values.windows(2)).filter(|(_, two)| two[0] * two[1] < 0.0);
    let times = Vec::from_iter(changes.map(|(step, two)| (f64::from(step) + two[0] / (two[0] - two[1])) / 60.0));
    2.0 * (times[times.len() - 1] - times[0]) / (times.len() - 1) as f64
}

fn angle_of_beam(run: &Run) -> f64 {
    (run.rotation("beam") * DVec3::X).truncate().to_angle().to_degrees()
}

#[test]
fn a_beam_swings_as_a_compound_pendulum_from_any_joint() {
    let gravity = format!("world.gravity = [{}, {}, 0]", G * 0.02_f64.cos(), G * 0.02_f64.sin());
    let exact = TAU * ((1.0 / 3.0 + 0.01 / 12.0) / (G * 0.5)).sqrt();
    for joint in [
        "[[joint]]\nfrom = 'beam'",
        "[[joint]]\ntype = 'hinge'\nfrom = 'beam'",
        "[[link]]\nfrom = ['beam', [-0.5, 0, 0]]",
    ] {
        for mut run in on_each_backend(&format!("time.substeps = 5\n{gravity}\n{BEAM}\n{joint}\nanchor = [0, 0, 0]")) {
            assert_near(period(&mut run, 80, |run| angle_of_beam(run).to_radians() - 0.02), exact, 2e-3);
        }
    }
}

#[test]
fn a_body_on_a_spring_has_the_period_of_its_mass() {
    let spring = "[[spring]]\nfrom = ['beam', [0.5, 0, 0]]\nanchor = [2, 0, 0]\nrest = 0.9\nstiffness = 200";
    for mut run in on_each_backend(&format!("{WEIGHTLESS}\n{BEAM}\n{spring}")) {
        assert_near(period(&mut run, 40, |run| run.centre("beam").x - 0.6), TAU / 10.0, 2e-3);
    }
}

#[test]
fn a_hinge_stops_at_its_limit_and_keeps_its_axis() {
    let hinge = "[[joint]]\ntype = 'hinge'\nfrom = 'beam'\nanchor = [0, 0, 0]\nlimits = [-30, 90]";
    for mut run in on_each_backend(&format!("world.gravity = [0, -9, 5]\n{BEAM}\n{hinge}")) {
        assert_near(angle_of_beam(run.steps(40)), -30.0, 0.01);
        assert!(run.centre("beam").z.abs() < 2e-3 && run.spin("beam").length() < 0.01, "{}", run.centre("beam"));
    }
}

#[test]
fn a_motor_gains_speed_by_its_torque_and_then_keeps_it() {
    let motor = "[[joint]]\ntype = 'hinge'\nfrom = 'beam'\nanchor = [0, 0, 0]\nspeed = 90\ntorque = 3";
    for mut run in on_each_backend(&format!("{WEIGHTLESS}\n{BEAM}\n{motor}")) {
        assert_near(run.steps(12).spin("beam").z, 3.0 * 0.2 / (2.0 * (1.0 / 3.0 + 0.01 / 12.0)), 0.01);
        assert_near(run.steps(18).spin("beam").z.to_degrees(), 90.0, 0.01);
    }
}

#[test]
fn a_fixed_joint_makes_two_bodies_one() {
    let text = format!(
        "{WEIGHTLESS}\n{BEAM}\n[[rigid]]\nname = 'head'\nshape = 'sphere'\nradius = 0.1\nmass = 2\nposition = [1, 0, 0]
        velocity = [0, 1, 0]\n[[joint]]\ntype = 'fixed'\nfrom = 'head'\nto = 'beam'"
    );
    let inertia = 2.0 * 1.01 / 12.0 + 2.0 * 0.4 * 0.01 + 4.0 * 0.25 * 0.25;
    for mut run in on_each_backend(&text) {
        assert_near(run.steps(20).spin("beam").z, 2.0 * 0.25 / inertia, 5e-3);
        assert!(run.rotation("beam").angle_between(run.rotation("head")) < 2e-3);
    }
}

#[test]
fn a_rope_that_is_pinned_to_a_body_carries_it_along() {
    let text = format!(
        "{WEIGHTLESS}\n{BEAM}\n[[rope]]\nname = 'rope'\npoints = [[1, 0, 0], [2, 0, 0]]\nsubdivide = 5\ndensity = 1
        velocity = [1, 0, 0]\npins = [0]\npins_follow = 'beam'"
    );
    for mut run in on_fast_backends(&text) {
        let rope = run.steps(30).x_of("rope");
        assert!(rope[0].distance(run.centre("beam") + DVec3::X * 0.5) < 1e-3);
        assert_near(run.centre("beam").x - 0.5, 0.5 / 3.0, 0.03);
    }
}
