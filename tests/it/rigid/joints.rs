//! Joints, and the links, springs and pins that hold rigid bodies.

use std::f64::consts::TAU;

use glam::DVec3;

use super::{BEAM, FLOOR, WEIGHTLESS};
use crate::support::{Folder, G, Run, assert_near, on_each_backend, on_fast_backends};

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

#[test]
fn friction_in_a_hinge_holds_a_load_that_is_under_its_torque() {
    let moment = 2.0 * G * 0.5;
    let hinge = |share: f64| {
        format!(
            "time.substeps = 5\n{BEAM}\n[[joint]]\ntype = 'hinge'\nfrom = 'beam'\nanchor = [0, 0, 0]\ntorque = {}",
            share * moment
        )
    };
    for mut run in on_each_backend(&hinge(1.05)) {
        assert!(angle_of_beam(run.steps(60)).abs() < 0.002, "{}", angle_of_beam(&run));
    }
    for mut run in on_each_backend(&hinge(0.5)) {
        assert_near(run.steps(6).spin("beam").z, -0.5 * moment * 0.1 / (2.0 * (1.0 / 3.0 + 0.01 / 12.0)), 0.005);
    }
}

#[test]
fn a_heavy_cart_that_lands_on_light_wheels_does_not_bounce() {
    let mut text = format!(
        "{FLOOR}\n[[rigid]]\nname = 'cart'\nshape = 'box'\nsize = [1, 0.2, 0.5]\nmass = 100\nposition = [0, 0.26, 0]\nvelocity = [0, -4, 0]"
    );
    for (nth, [x, z]) in [[0.4, 0.4], [0.4, -0.4], [-0.4, 0.4], [-0.4, -0.4]].into_iter().enumerate() {
        text += &format!(
            "\n[[rigid]]\nname = 'wheel{nth}'\nshape = 'sphere'\nradius = 0.15\nmass = 2\nposition = [{x}, 0.16, {z}]
            velocity = [0, -4, 0]\n[[joint]]\ntype = 'hinge'\nfrom = 'wheel{nth}'\nto = 'cart'"
        );
    }
    for mut run in on_each_backend(&text) {
        let heights = Vec::from_iter((0..20).map(|_| run.steps(1).centre("cart").y));
        assert!(heights.iter().all(|y| (y - 0.25).abs() < 0.03) && (heights[19] - 0.25).abs() < 1e-3, "{heights:?}");
    }
}

#[test]
fn a_light_shelf_that_is_fixed_to_the_world_returns_a_heavy_ball_by_its_restitution() {
    let text = format!(
        "{WEIGHTLESS}\n{BEAM}\n[[joint]]\ntype = 'fixed'\nfrom = 'beam'\n[[rigid]]\nname = 'ball'\nshape = 'sphere'\nradius = 0.05
        mass = 200\nrestitution = 0.5\nposition = [0.9, 0.15, 0]\nvelocity = [0, -4, 0]"
    );
    for mut run in on_each_backend(&text) {
        assert_near(run.steps(3).velocity("ball").y, 2.0, 0.005);
        assert!(run.centre("beam").distance(DVec3::X * 0.5) < 1e-5);
    }
}

#[test]
fn a_link_that_starts_too_long_draws_a_body_in_and_adds_no_speed() {
    for rest in [0.0, 0.1] {
        let link = format!("[[link]]\nfrom = ['beam', [0.5, 0.05, 0]]\nanchor = [1.1, 0.3, 0.1]\nrest = {rest}");
        for mut run in on_each_backend(&format!("time.substeps = 5\n{WEIGHTLESS}\n{BEAM}\n{link}")) {
            let end = run.steps(25).centre("beam") + run.rotation("beam") * DVec3::new(0.5, 0.05, 0.0);
            assert!((end.distance(DVec3::new(1.1, 0.3, 0.1)) - rest).abs() < 1e-4, "{end}");
            assert!(run.velocity("beam").length() + run.spin("beam").length() < 1e-4);
        }
    }
}

#[test]
fn the_energy_of_a_spring_is_counted_whatever_it_joins_a_body_to() {
    for end in [
        "anchor = [2, 0, 0]",
        "to = ['bob', 1]\n[[particles]]\nname = 'bob'\npositions = [[9, 9, 9], [2, 0, 0]]\nmass = 1",
        "to = ['ball', [0, 0, 0]]\n[[rigid]]\nname = 'ball'\nshape = 'sphere'\nradius = 0.1\nposition = [2, 0, 0]",
    ] {
        let spring = format!("[[spring]]\nfrom = ['beam', [0.5, 0, 0]]\nrest = 0.9\nstiffness = 200\n{end}");
        let folder = Folder::with(&[("s.toml", &format!("{WEIGHTLESS}\n{BEAM}\n{spring}"))]);
        for backend in ["reference", "cpu", "gpu"] {
            let energy = &folder.json(&format!("run s.toml --steps 3 --backend {backend}"))["energy"];
            assert!(energy["kinetic"].as_f64().unwrap() > 0.1, "{energy}");
            assert_near(energy["total"].as_f64().unwrap(), 0.5 * 200.0 * 0.1 * 0.1, 0.02);
        }
    }
}

#[test]
fn a_link_to_a_particle_takes_up_its_slack_at_a_metre_a_second() {
    for rest in [0.0, 0.2, 1.0] {
        let text = format!(
            "time.substeps = 5\n{WEIGHTLESS}\n{BEAM}\n[[link]]\nfrom = ['beam', [0.5, 0.05, 0]]\nto = ['peg', 0]\nrest = {rest}
            [[particles]]\nname = 'peg'\npositions = [[1, 0.65, 0]]\npins = [0]"
        );
        for mut run in on_each_backend(&text) {
            let end = run.steps(6).centre("beam") + run.rotation("beam") * DVec3::new(0.5, 0.05, 0.0);
            assert_near(end.distance(DVec3::new(1.0, 0.65, 0.0)), if rest < 0.6 { 0.5 } else { 0.7 }, 1e-3);
            assert!(run.steps(54).velocity("beam").length() < 1.5, "{}", run.velocity("beam"));
        }
    }
}

#[test]
fn a_pre_roll_leaves_a_link_its_slack() {
    let text = format!(
        "time.pre_roll = 0.6\n{WEIGHTLESS}\n{BEAM}\n[[link]]\nfrom = ['beam', [0, 0.05, 0]]\nto = ['rope', 4]\nrest = 0
        [[rope]]\nname = 'rope'\npoints = [[0.5, 1.5, 0], [0.5, 0.6, 0]]\nsubdivide = 4\npins = [0]"
    );
    for mut run in on_fast_backends(&text) {
        assert_near(run.steps(10).velocity("beam").y, 1.0, 0.2);
    }
}

#[test]
fn a_chain_of_slender_hinged_links_gains_no_energy_from_a_sideways_blow() {
    let mut text = String::new();
    for nth in 0..5 {
        let (x, mass) = (0.2 * f64::from(nth), if nth == 4 { 0.2 } else { 0.02 });
        let to = if nth > 0 { format!("to = 'link{}'", nth - 1) } else { String::new() };
        text += &format!(
            "[[rigid]]\nname = 'link{nth}'\nshape = 'box'\nsize = [0.2, 0.01, 0.01]\nmass = {mass}\nposition = [{}, 0, 0]
            velocity = [0, 0, {x}]\n[[joint]]\ntype = 'hinge'\nfrom = 'link{nth}'\nanchor = [{x}, 0, 0]\n{to}\n",
            x + 0.1
        );
    }
    let folder = Folder::with(&[("s.toml", &text)]);
    let start = folder.json("run s.toml --steps 0 --backend cpu")["energy"]["total"].as_f64().unwrap();
    for backend in ["reference", "cpu", "gpu"] {
        let end = folder.json(&format!("run s.toml --steps 90 --substeps 10 --backend {backend}"));
        assert!(end["energy"]["total"].as_f64().unwrap() < start, "{end}");
    }
    for mut run in on_each_backend(&text).take(2) {
        let tilts = (0..120).map(|_| (run.steps(1).rotation("link4") * DVec3::Z).angle_between(DVec3::Z));
        let most = tilts.fold(0.0, f64::max);
        assert!(most < 0.3, "{most}");
    }
}

#[test]
fn a_hinge_does_not_brake_a_rotor_that_is_out_of_balance() {
    let text = format!(
        "{WEIGHTLESS}\n{BEAM}\nrotation = [0, 30, 0]\nspin = [0, 0, 3600]\n[[joint]]\ntype = 'hinge'\nfrom = 'beam'"
    );
    for mut run in on_each_backend(&text) {
        assert_near(run.steps(30).spin("beam").z.to_degrees(), 3600.0, 0.005);
    }
}

#[test]
fn a_motor_that_is_jammed_stalls_and_throws_nothing() {
    let text = format!(
        "{FLOOR}\n[[rigid]]\nname = 'arm'\nshape = 'box'\nsize = [1, 0.04, 0.2]\nposition = [0.5, 0.3, 0]
        [[joint]]\ntype = 'hinge'\nfrom = 'arm'\nanchor = [0, 0.3, 0]\nspeed = -90
        [[rigid]]\nname = 'crate'\nshape = 'box'\nsize = [0.2, 0.2, 0.2]\nposition = [0.8, 0.1, 0]"
    );
    for mut run in on_each_backend(&text) {
        assert!(run.steps(40).centre("crate").distance(DVec3::new(0.8, 0.1, 0.0)) < 0.005, "{}", run.centre("crate"));
        assert!(run.spin("arm").length() < 1e-3, "{}", run.spin("arm"));
    }
}

#[test]
fn friction_in_a_hinge_holds_a_load_that_comes_through_another() {
    let text = format!(
        "{BEAM}\n[[joint]]\ntype = 'hinge'\nfrom = 'beam'\nanchor = [0, 0, 0]\ntorque = 350
        [[rigid]]\nname = 'head'\nshape = 'box'\nsize = [0.2, 0.2, 0.2]\nmass = 20\nposition = [1.1, 0, 0]
        [[joint]]\ntype = 'hinge'\nfrom = 'head'\nto = 'beam'\nanchor = [1, 0, 0]\ntorque = 350"
    );
    for mut run in on_each_backend(&text).take(2) {
        let settled = angle_of_beam(run.steps(120));
        assert!(settled.abs() < 1.0 && (angle_of_beam(run.steps(240)) - settled).abs() < 0.02, "{settled}");
    }
}
