//! Colliders that move, and colliders that are meshes.

use glam::DVec3;

use crate::support::{Folder, G, Run, assert_near, on_each_backend};

const SQUARE: &str = "v -1 0 -1\nv 1 0 -1\nv 1 0 1\nv -1 0 1\nf 1 2 3 4";
const BALL: &str = "shape = 'mesh'\nlathe = { profile = [[0, 0.5], [0.3536, 0.3536], [0.5, 0], [0.3536, -0.3536], [0, -0.5]], spacing = 0.05 }";

fn on_a_square(keys: &str, rest: &str) -> Vec<Run> {
    let folder = Folder::with(&[("square.obj", SQUARE)]);
    let path = toml::Value::from(folder.path("square.obj").to_str().unwrap());
    on_each_backend(&format!("{rest}\n[[collider]]\nshape = 'mesh'\nmesh = {path}\n{keys}")).collect()
}

#[test]
fn a_belt_brings_a_particle_up_to_its_speed_as_coulombs_law_says() {
    let text = "[[particles]]\npositions = [[0, 0.01, 0]]\n[[collider]]\nshape = 'plane'\nvelocity = [2, 0, 0]\nfriction = 0.5";
    for mut run in on_each_backend(text) {
        assert_near(run.steps(12).v()[0].x, 0.5 * G * 0.2, 0.01);
        assert_near(run.steps(48).v()[0].x, 2.0, 1e-4);
    }
}

#[test]
fn a_bat_sends_a_ball_off_at_one_plus_restitution_times_its_speed_even_a_thin_one_a_bullet() {
    for (keys, speed) in [("", 2.0), ("bullet = true", 500.0)] {
        let text = format!(
            "world.gravity = [0, 0, 0]\n[[particles]]\npositions = [[0.3, 0, 0]]\n{keys}\n\
             [[collider]]\nshape = 'box'\nsize = [0.02, 1, 1]\nvelocity = [{speed}, 0, 0]\nrestitution = 0.5"
        );
        on_each_backend(&text).for_each(|mut run| assert_near(run.steps(12).v()[0].x, 1.5 * speed, 1e-3));
    }
}

#[test]
fn a_pin_follows_its_collider_through_keyframes_that_loop() {
    let text = "[[rope]]\npoints = [[1, 0, 0], [1, -0.5, 0]]\npins = [0]\npins_follow = 'arm'\n[[collider]]\nname = 'arm'\nshape = 'sphere'\nease = false\n\
                keyframes = [{ time = 0.5, position = [0, 2, 0], rotation = [0, 180, 0] }, { time = 1, position = [0, 0, 0], rotation = [0, 360, 0] }]";
    for mut run in on_each_backend(text) {
        let (x, v) = (run.steps(75).x(), run.v()[0]);
        assert!(
            x[0].distance(DVec3::new(0.0, 1.0, -1.0)) < 1e-5
                && v.distance(DVec3::new(-std::f64::consts::TAU, 4.0, 0.0)) < 0.01,
            "{}, {v}",
            x[0]
        );
        assert_near(x[0].distance(x[1]), 0.5, 0.01);
    }
}

#[test]
fn a_sheet_with_no_thickness_holds_from_both_sides_and_only_within_its_edges() {
    let rest = "world.gravity = [0, 0, 0]\n[[particles]]\nradius = 0.001\npositions = [[0.3, 0.2, 0], [0.3, -0.2, 0], [1.05, 0.2, 0]]\n\
                velocities = [[0, -20, 0], [0, 20, 0], [0, -20, 0]]";
    for mut run in on_a_square("", rest) {
        let x = run.steps(3).x();
        assert!((x[0].y - 0.001).abs() < 1e-5 && (x[1].y + 0.001).abs() < 1e-5 && (x[2].y + 0.8).abs() < 1e-4, "{x:?}");
    }
}

#[test]
fn a_particle_slides_down_a_mesh_as_down_a_plane() {
    let (sin, cos) = 30_f64.to_radians().sin_cos();
    for mut run in on_a_square(
        "rotation = [0, 0, 30]\nfriction = 0.2",
        &format!("[[particles]]\npositions = [[{}, {}, 0]]", -0.01 * sin, 0.01 * cos),
    ) {
        assert_near(run.steps(30).v()[0].length(), G * (sin - 0.2 * cos) * 0.5, 0.005);
    }
}

#[test]
fn a_closed_mesh_puts_out_what_starts_inside_and_as_a_container_keeps_bullets_in() {
    let dust = "world.gravity = [0, 0, 0]\n[[particles]]\nscatter = { min = [-0.25, -0.25, -0.25], max = [0.25, 0.25, 0.25], count = 200 }";
    for mut run in on_each_backend(&format!("{dust}\n[[collider]]\n{BALL}")) {
        assert!(
            run.steps(2).x().iter().all(|x| (0.5..0.56).contains(&x.length()))
                && run.v().iter().all(|v| v.length() < 0.01),
            "{:?}",
            run.x()
        );
    }
    let volley = "velocity_spread = [200, 200, 200]\nbullet = true";
    for mut run in on_each_backend(&format!(
        "time.substeps = 2\n{dust}\n{volley}\n[[collider]]\n{BALL}\ninside = true\nrestitution = 0.8"
    )) {
        assert!((0..5).all(|_| run.steps(1).x().iter().all(|x| x.length() < 0.5)), "{:?}", run.x());
    }
}
