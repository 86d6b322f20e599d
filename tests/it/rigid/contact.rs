//! Rigid bodies alone, against each other and against colliders.

use glam::DVec3;
use muslin::{BackendKind, Scene, Simulation};
use proptest::prelude::*;

use super::{FLOOR, WEIGHTLESS, slope};
use crate::properties::{seeded, vector, word};
use crate::support::{Folder, G, Run, assert_near, farthest, on_each_backend, on_fast_backends};

/// Each is about 0.2 m across.
const SHAPES: &[&str] = &[
    "shape = 'sphere', radius = 0.1",
    "shape = 'box', size = [0.2, 0.1, 0.15]",
    "shape = 'capsule', radius = 0.05, length = 0.12",
    "shape = 'mesh', lathe = { profile = [[0, -0.08], [0.08, -0.08], [0.03, 0], [0.08, 0.08], [0, 0.08]], spacing = 0.07 }",
];

#[test]
fn a_ball_rolls_down_a_slope_at_five_sevenths_of_the_sliding_speed() {
    let text =
        format!("{}\n{FLOOR}\nrigid = [{{ shape = 'sphere', radius = 0.1, position = [0, 0.1, 0] }}]", slope(0.3));
    for mut run in on_each_backend(&text) {
        assert_near(run.steps(30).v()[0].x, 5.0 / 7.0 * G * 0.3_f64.sin() / 2.0, 1e-3);
    }
}

#[test]
fn a_box_sticks_and_slides_by_coulombs_law() {
    let on = |angle| {
        let slab = "rigid = [{ shape = 'box', size = [0.3, 0.1, 0.2], position = [0, 0.05, 0] }]";
        on_each_backend(&format!("{}\n{FLOOR}\n{slab}", slope(angle)))
    };
    for mut run in on(0.45_f64.atan()) {
        assert!(run.steps(30).x()[0].x.abs() < 1e-4 && run.v()[0].length() < 1e-5, "{:?}", run.x());
    }
    for mut run in on(0.6) {
        assert_near(run.steps(30).v()[0].x, G * (0.6_f64.sin() - 0.5 * 0.6_f64.cos()) / 2.0, 5e-3);
    }
}

#[test]
fn a_book_turns_over_and_keeps_its_energy_and_angular_momentum() {
    let size = DVec3::new(0.05, 0.2, 0.3);
    let text = format!("{WEIGHTLESS}\nrigid = [{{ name = 'book', shape = 'box', size = {size}, spin = [8, 360, 0] }}]");
    for mut run in on_each_backend(&text) {
        let momentum = run.momentum_of_spin("book", size);
        let energy = momentum.dot(run.spin("book"));
        let uprightness = (0..5).map(|_| (run.steps(30).rotation("book") * DVec3::Y).y).fold(1.0, f64::min);
        let after = run.momentum_of_spin("book", size);
        assert!(uprightness < -0.9 && after.distance(momentum) < 1e-3 * momentum.length(), "{uprightness} {after}");
        assert_near(after.dot(run.spin("book")), energy, 1e-3);
    }
}

#[test]
fn two_balls_part_as_newtons_law_of_restitution_says() {
    let text = format!(
        "{WEIGHTLESS}\nrigid = [
            {{ shape = 'sphere', radius = 0.1, mass = 1, velocity = [2, 0, 0], restitution = 0.7 }},
            {{ shape = 'sphere', radius = 0.1, mass = 3, position = [0.31, 0, 0] }},
        ]"
    );
    for mut run in on_each_backend(&text) {
        let v = run.steps(10).v();
        assert_near(v[1].x - v[0].x, 0.7 * 2.0, 1e-4);
        assert_near(v[0].x + 3.0 * v[1].x, 2.0, 1e-5);
    }
}

#[test]
fn a_tower_stands_still_even_under_a_heavy_top() {
    let bricks = (0..8).map(|nth| {
        let position = [0.005 * f64::from(nth % 3), 0.05 + 0.1 * f64::from(nth), 0.0];
        let mass = if nth == 7 { 10 } else { 1 };
        format!("{{ shape = 'box', size = [0.2, 0.1, 0.2], mass = {mass}, position = {position:?}, rotation = [0, {}, 0] }},", 25 * nth)
    });
    for mut run in on_fast_backends(&format!("{FLOOR}\nrigid = [{}]", String::from_iter(bricks))) {
        let start = run.x();
        let end = run.steps(60).x();
        assert!(farthest(&start, &end) < 2e-3 && run.v().iter().all(|v| v.length() < 1e-3), "{end:?}");
    }
}

#[test]
fn a_light_plank_on_the_floor_stops_a_crate_of_a_hundred_times_its_mass() {
    let text = format!(
        "{FLOOR}\nrigid = [
            {{ shape = 'box', size = [0.3, 0.02, 0.3], mass = 1, position = [0, 0.01, 0] }},
            {{ name = 'crate', shape = 'box', size = [0.2, 0.2, 0.2], mass = 100, position = [0, 0.15, 0], velocity = [0, -3, 0] }},
        ]"
    );
    for mut run in on_each_backend(&text) {
        let lowest = (0..15).map(|_| run.steps(1).centre("crate").y).fold(1.0, f64::min);
        assert!(lowest > 0.115 && (run.centre("crate").y - 0.12).abs() < 1e-3, "{lowest} {:?}", run.x());
    }
}

#[test]
fn a_tumbling_box_with_a_restitution_of_one_keeps_its_energy_and_with_friction_gains_none() {
    let size = DVec3::new(0.4, 0.1, 0.2);
    let energy = |run: &Run| {
        let turning = run.momentum_of_spin("box", size).dot(run.spin("box"));
        G * run.centre("box").y + 0.5 * (run.velocity("box").length_squared() + turning)
    };
    for (friction, least) in [(0.0, 0.98), (1.0, 0.0)] {
        let text = format!(
            "collider = [{{ shape = 'plane', friction = {friction} }}]\n[[rigid]]\nname = 'box'\nshape = 'box'\nsize = {size}
            position = [0, 0.4, 0]\nrotation = [20, 30, 40]\nrestitution = 1"
        );
        for mut run in on_fast_backends(&text) {
            let energies = Vec::from_iter((0..60).map(|_| energy(run.steps(1)) / (G * 0.4)));
            assert!(energies.windows(2).all(|two| two[1] < two[0] + 0.005) && energies[59] > least, "{energies:?}");
        }
    }
}

#[test]
fn cards_that_fall_on_each_other_keep_their_order() {
    let cards = (0..6).map(|nth| {
        let (height, turn) = (0.05 + 0.02 * f64::from(nth), 20 * nth);
        format!(
            "{{ shape = 'box', size = [0.09, 0.001, 0.06], position = [0, {height}, 0], rotation = [3, {turn}, 0] }},"
        )
    });
    let mut run = on_fast_backends(&format!("{FLOOR}\nrigid = [{}]", String::from_iter(cards))).next().unwrap();
    let x = run.steps(60).x();
    assert!((0..).zip(&x).all(|(nth, at)| (at.y - 0.0005 - 0.001 * f64::from(nth)).abs() < 1e-4), "{x:?}");
}

#[test]
fn a_blow_passes_along_newtons_cradle() {
    let balls = (1..5).map(|nth| {
        format!(
            "{{ shape = 'sphere', radius = 0.1, restitution = 1, position = [{}, 0, 0] }},",
            0.2001 * f64::from(nth)
        )
    });
    let first = "{ shape = 'sphere', radius = 0.1, position = [-0.05, 0, 0], velocity = [1, 0, 0] }";
    for mut run in on_each_backend(&format!("{WEIGHTLESS}\nrigid = [{first}, {}]", String::from_iter(balls))) {
        assert_near(run.steps(8).v()[4].x, 1.0, 0.04);
    }
}

#[test]
fn nothing_tunnels_through_a_thin_wall() {
    let shots = (0..).zip(SHAPES).map(|(nth, shape)| {
        format!("{{ {shape}, position = [-1, {nth}, 0], rotation = [10, 20, 30], velocity = [200, 0, 0] }},")
    });
    let wall = "collider = [{ shape = 'box', size = [0.01, 100, 100] }]";
    for mut run in on_fast_backends(&format!("{WEIGHTLESS}\n{wall}\nrigid = [{}]", String::from_iter(shots))) {
        assert!(run.steps(5).x().iter().all(|at| at.x < 0.0), "{:?}", run.x());
    }
}

#[test]
fn a_ball_falls_into_the_hollow_of_a_concave_mesh() {
    let text = format!(
        "{FLOOR}\n[[rigid]]\nshape = 'mesh'
        lathe = {{ profile = [[0, 0], [0.15, 0], [0.15, 0.2], [0.12, 0.2], [0.12, 0.03], [0, 0.03]], spacing = 0.1 }}
        [[rigid]]\nname = 'ball'\nshape = 'sphere'\nradius = 0.05\nposition = [0.01, 0.3, 0]"
    );
    for mut run in on_fast_backends(&text) {
        let height = run.steps(25).centre("ball").y;
        assert!((0.07..0.1).contains(&height), "{height}");
    }
}

#[test]
fn bodies_that_start_overlapping_part_gently() {
    for shape in SHAPES {
        let text = format!(
            "{WEIGHTLESS}\nrigid = [{{ {shape} }}, {{ shape = 'box', size = [0.2, 0.2, 0.2], position = [0.01, 0.1, 0] }}]"
        );
        let mut run = on_fast_backends(&text).next().unwrap();
        let x = run.steps(40).x();
        assert!(
            x[0].distance(x[1]) > 0.145 && run.v().iter().all(|v| v.length() < 0.05),
            "{shape}: {x:?} {:?}",
            run.v()
        );
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_collision_keeps_momentum_and_gains_no_energy(
        shapes in [word(SHAPES), word(SHAPES)],
        rotation in vector(180.0),
        spin in vector(300.0),
        mass in 0.1..10.0_f64,
        restitution in 0.0..1.0,
    ) {
        let [one, other] = shapes;
        let text = format!(
            "{WEIGHTLESS}\nrigid = [
                {{ {one}, mass = 1, rotation = {rotation}, spin = {spin}, velocity = [2, 0, 0], restitution = {restitution} }},
                {{ {other}, mass = {mass}, position = [0.35, 0.02, 0.01] }},
            ]"
        );
        let mut run = Run(Simulation::new(&Scene::from_toml(&text).unwrap(), BackendKind::Reference).unwrap());
        let v = run.steps(20).v();
        prop_assert!(v[1].length() > 0.01 && (v[0] + v[1] * mass).distance(DVec3::X * 2.0) < 1e-9, "{v:?}");
        let folder = Folder::with(&[("s.toml", &text)]);
        let energy = |steps| folder.json(&format!("run s.toml --backend reference --steps {steps}"))["energy"]["total"].as_f64();
        prop_assert!(energy(20).unwrap() < energy(0).unwrap() * 1.001);
    }
}
