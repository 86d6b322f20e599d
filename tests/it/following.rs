//! Soft pins, and `max_distance` with its backstop.

use glam::DVec3;

use crate::support::{Folder, G, assert_near, mean, on_each_backend};

const SHEET: &str = "[[cloth]]\ngrid = { size = [0.5, 0.5], vertices = [3, 3] }\ndensity = 0.2\n";
const CARRIER: &str =
    "[[collider]]\nname = 'carrier'\nshape = 'plane'\nposition = [0, -1, 0]\nvelocity = [0.5, 0, 0]\n";

#[test]
fn soft_pins_carry_a_cloths_weight_by_hookes_law() {
    let text = format!("world.drag = 10\n{SHEET}rotation = [90, 0, 0]\npins = [0, 2]\npin_stiffness = 5");
    for mut run in on_each_backend(&text) {
        let start = run.x();
        let end = run.steps(150).x();
        assert_near(start[0].y + start[2].y - end[0].y - end[2].y, 0.05 * G / 5.0, 0.01);
    }
}

#[test]
fn cloth_hangs_max_distance_below_where_its_collider_carries_it() {
    for mut run in
        on_each_backend(&format!("world.drag = 0\n{SHEET}follows = 'carrier'\nmax_distance = 0.03\n{CARRIER}"))
    {
        for step in 1..=30 {
            let stray = mean(&run.steps(1).x()).distance(DVec3::X * f64::from(step) / 120.0);
            assert!(stray < 0.03 + 1e-6 && (step < 8 || stray > 0.028), "{stray} at step {step}");
        }
    }
}

#[test]
fn a_backstop_holds_cloth_only_on_the_colliders_side() {
    for (gravity, exact) in [(-G, -0.01), (G, 0.05)] {
        let keys = "follows = 'carrier'\nmax_distance = 0.05\nbackstop = 0.01";
        let text = format!("world.gravity = [0, {gravity}, 0]\n{SHEET}{keys}\n{}", CARRIER.replace("0.5", "0"));
        on_each_backend(&text).for_each(|mut run| assert_near(mean(&run.steps(20).x()).y, exact, 1e-4));
    }
}

#[test]
fn a_vertex_painted_half_pinned_sags_as_a_spring_of_five_hertz_and_a_map_scales_max_distance() {
    let triangle = "v 0 0 0 0.5 0.25 0\nv 0 0 1 0.5 0.25 0\nv 1 0 0 0.5 0.25 0\nf 1 2 3";
    let sag = G / (std::f64::consts::TAU * 5.0).powi(2);
    for (keys, exact) in [("maps.pin = 'red'", sag), ("maps.max_distance = 'green'\nmax_distance = 0.2", 0.05)] {
        let folder = Folder::with(&[("a.obj", triangle)]);
        let path = toml::Value::from(folder.path("a.obj").to_str().unwrap());
        for mut run in on_each_backend(&format!("[[cloth]]\nmesh = {path}\n{keys}")) {
            assert_near(-mean(&run.steps(60).x()).y, exact, 1e-3);
        }
    }
}
