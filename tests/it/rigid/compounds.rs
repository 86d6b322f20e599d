//! Bodies that fixed joints make into one.

use glam::{DQuat, DVec3};

use super::{BEAM, FLOOR, WEIGHTLESS};
use crate::support::{Folder, G, assert_near, on_each_backend, on_fast_backends};

/// A heavy ball that is fixed to the end of the beam.
const HEAD: &str = "[[joint]]\ntype = 'fixed'\nfrom = 'head'\nto = 'beam'
    [[rigid]]\nname = 'head'\nshape = 'sphere'\nradius = 0.1\nmass = 100\nposition = [1, 0, 0]";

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
fn two_halves_of_a_box_tumble_and_land_as_the_box_does() {
    let body = |name: &str, length: f64, x: f64| {
        format!(
            "\n[[rigid]]\nname = '{name}'\nshape = 'box'\nsize = [{length}, 0.1, 0.3]\nposition = [{x}, 0.6, 0]
            spin = [60, 0, 180]\nvelocity = [0, {}, 0]",
            x * std::f64::consts::PI
        )
    };
    let whole = format!("{FLOOR}{}", body("left", 0.4, 0.0));
    let (left, right) = (body("left", 0.2, -0.1), body("right", 0.2, 0.1));
    let halves = format!("{FLOOR}{left}{right}\n[[joint]]\ntype = 'fixed'\nfrom = 'left'\nto = 'right'");
    for (mut whole, mut halves) in on_each_backend(&whole).zip(on_each_backend(&halves)) {
        for (steps, tolerance) in [(15, 1e-4), (7, 0.01)] {
            let middle = halves.steps(steps).centre("left").midpoint(halves.centre("right"));
            assert!(middle.distance(whole.steps(steps).centre("left")) < tolerance, "{middle}");
            assert!(halves.spin("right").distance(whole.spin("left")) < 30.0 * tolerance, "{}", halves.spin("right"));
        }
    }
}

#[test]
fn a_motor_on_a_light_part_turns_the_inertia_of_the_whole() {
    let motor = "[[joint]]\ntype = 'hinge'\nfrom = 'beam'\nanchor = [0, 0, 0]\nspeed = 90";
    let inertia = 2.0 * (1.0 / 3.0 + 0.01 / 12.0) + 100.0 * (1.0 + 0.4 * 0.01);
    for mut run in on_each_backend(&format!("{WEIGHTLESS}\n{BEAM}\n{HEAD}\n{motor}\ntorque = 50")) {
        assert_near(run.steps(12).spin("head").z, 50.0 * 0.2 / inertia, 1e-3);
    }
    for mut run in on_each_backend(&format!("{BEAM}\n{HEAD}\n{motor}")) {
        assert_near(run.steps(20).spin("head").z.to_degrees(), 90.0, 1e-3);
    }
}

#[test]
fn a_light_part_stops_the_whole_dead_and_a_flat_blow_sends_it_nowhere() {
    let text = format!(
        "{FLOOR}\nrigid = [
        {{ name = 'foot', shape = 'box', size = [0.3, 0.04, 0.3], mass = 1, position = [0, 0.12, 0], velocity = [0, -5, 0] }},
        {{ name = 'safe', shape = 'box', size = [0.3, 0.3, 0.3], mass = 200, position = [0, 0.29, 0], velocity = [0, -5, 0] }}]
        joint = [{{ type = 'fixed', from = 'safe', to = 'foot' }}]"
    );
    for mut run in on_each_backend(&text) {
        for _ in 0..4 {
            assert!(run.steps(3).centre("safe").distance(DVec3::Y * 0.19) < 5e-4, "{}", run.centre("safe"));
        }
    }
}

#[test]
fn grains_that_hit_one_part_give_their_momentum_to_the_whole() {
    let text = format!(
        "{WEIGHTLESS}\n{BEAM}\n{HEAD}\n[[particles]]\nname = 'grains'\nkind = 'grain'\nradius = 0.02\nmass = 1
        positions = [[0.2, 0.1, 0], [1, 0.15, 0]]\nvelocity = [0, -2, 0]"
    );
    for mut run in on_fast_backends(&text) {
        let grains: DVec3 = run.steps(6).v()[..2].iter().sum();
        assert!(grains.y > -3.0, "{grains}");
        assert_near(grains.y + 2.0 * run.velocity("beam").y + 100.0 * run.velocity("head").y, -4.0, 1e-3);
    }
}

#[test]
fn placing_one_part_places_them_all() {
    for mut run in on_each_backend(&format!("{BEAM}\n{HEAD}")) {
        let mut motion = run.0.rigid_motion("head").unwrap();
        motion.pose.position = [0.0, 5.0, 0.0];
        motion.pose.rotation = DQuat::from_rotation_z(90_f64.to_radians()).to_array();
        run.0.set_rigid_motion("head", motion).unwrap();
        let fallen = 0.5 * G / 3600.0;
        assert!(run.steps(1).centre("beam").distance(DVec3::Y * (4.5 - fallen)) < 1e-3, "{}", run.centre("beam"));
    }
}

#[test]
fn a_compound_goes_on_from_a_snapshot_with_the_same_bits() {
    let text = format!("{BEAM}\nspin = [900, 0, 0]\n{HEAD}\n[[joint]]\nfrom = 'beam'\nanchor = [0, 0.05, 0]");
    let folder = Folder::with(&[("s.toml", &text)]);
    for backend in ["reference", "cpu", "gpu"] {
        let run = |line: &str| folder.json(&format!("run {line} --backend {backend}"))["hash"].clone();
        run("s.toml --steps 4 --save half.muslin");
        assert_eq!(run("half.muslin --steps 4"), run("s.toml --steps 8"));
    }
}

#[test]
fn a_bounce_on_two_parts_at_once_has_its_restitution() {
    let ball = |name: &str, x: f64| {
        format!(
            "{{ name = '{name}', shape = 'sphere', radius = 0.1, restitution = 0.8, position = [{x}, 0.12, 0], velocity = [0, -3, 0] }}"
        )
    };
    let joint = "joint = [{ type = 'fixed', from = 'a', to = 'b' }]";
    let text =
        format!("time.substeps = 5\n{WEIGHTLESS}\n{FLOOR}\nrigid = [{}, {}]\n{joint}", ball("a", -0.3), ball("b", 0.3));
    for mut run in on_each_backend(&text) {
        assert_near(run.steps(2).velocity("b").y, 2.4, 0.005);
    }
}

#[test]
fn a_rope_that_is_pinned_inside_one_part_does_not_push_on_another() {
    let text = format!(
        "{WEIGHTLESS}\n{BEAM}\n{HEAD}\n[[rope]]\npoints = [[0.95, 0.02, 0], [0.95, 0.5, 0]]\nsubdivide = 2\npins = [0]\npins_follow = 'beam'"
    );
    for mut run in on_fast_backends(&text) {
        assert!(run.steps(5).v().iter().all(|velocity| velocity.length() < 1e-4), "{:?}", run.v());
    }
}

#[test]
fn the_air_does_not_meet_the_faces_between_parts() {
    let speed = |bodies: &str| {
        let text = format!("{WEIGHTLESS}\nair = {{}}\n{bodies}");
        on_each_backend(&text).next().unwrap().steps(20).velocity("a").x
    };
    let part = |name: &str, size: f64, y: f64| {
        format!(
            "[[rigid]]\nname = '{name}'\nshape = 'box'\nsize = [1, {size}, 1]\ndensity = 2\nposition = [0, {y}, 0]\nvelocity = [10, 0, 0]\n"
        )
    };
    let whole = speed(&part("a", 1.0, 0.0));
    assert!(whole < 5.0, "{whole}");
    let joint = "[[joint]]\ntype = 'fixed'\nfrom = 'a'\nto = 'b'";
    assert_near(speed(&(part("a", 0.5, -0.25) + &part("b", 0.5, 0.25) + joint)), whole, 1e-6);
}
