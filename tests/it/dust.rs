//! Cloth stops dust, and dust does not move cloth.

use glam::DVec3;

use crate::support::{Folder, G, Run, assert_near, farthest, on_each_backend, on_fast_backends};

const WEIGHTLESS: &str = "world.gravity = [0, 0, 0]";
const PINNED: &str = "pin_boxes = [{ min = [-9, -9, -9], max = [9, 9, 9] }]";
const RIM: &str = "pin_groups = ['first_row', 'last_row', 'first_column', 'last_column']";
/// The distance that a speck of [`dust`] keeps from a [`sheet`].
const REACH: f64 = 0.001 + 0.00025;

fn sheet(vertices: u32, keys: &str) -> String {
    let grid = format!("grid = {{ size = [1, 1], vertices = [{vertices}, {vertices}] }}");
    format!("[[cloth]]\nname = 'sheet'\n{grid}\nthickness = 0.0005\nself_collision = false\n{keys}\n")
}

fn dust(keys: &str) -> String {
    format!("[[particles]]\nname = 'dust'\nradius = 0.001\n{keys}\n")
}

fn cloud(low: f64, high: f64, keys: &str) -> String {
    dust(&format!("scatter = {{ min = [-0.3, {low}, -0.3], max = [0.3, {high}, 0.3], count = 150 }}\n{keys}"))
}

/// How far each speck is above a sheet of so many vertices a side, if it is over it. Either diagonal may cut a cell, so
/// this is the greater of the two.
fn heights(run: &Run, side: usize) -> Vec<f64> {
    let x = run.x_of("sheet");
    let cells = (0..side * (side - 1)).filter(|first| first % side < side - 1);
    let faces = cells.flat_map(|a| {
        let [b, c, d] = [a + 1, a + side, a + side + 1];
        [[a, b, c], [b, d, c], [a, b, d], [a, d, c]].map(|face| face.map(|corner| x[corner]))
    });
    let faces = Vec::from_iter(faces);
    let height = |speck: DVec3| {
        let over = faces.iter().filter_map(|&face| {
            let [a, b, c] = face.map(|corner| corner - speck);
            let weights = DVec3::new(b.cross(c).y, c.cross(a).y, a.cross(b).y);
            let weights = weights / weights.element_sum();
            (weights.min_element() >= 0.0).then(|| -weights.dot(DVec3::new(a.y, b.y, c.y)))
        });
        over.reduce(f64::max)
    };
    run.x_of("dust").into_iter().filter_map(height).collect()
}

#[test]
fn a_thin_sheet_stops_dust_at_30_metres_a_second_under_every_integrator() {
    for integrator in ["euler", "semi-implicit", "verlet", "verlet-textbook", "velocity-verlet", "leapfrog", "rk4"] {
        let text = format!("integrator.particles = '{integrator}'\n") + &cloud(0.1, 2.0, "velocity = [0, -30, 0]");
        for mut run in on_each_backend(&(text + &sheet(9, PINNED))) {
            let start = run.x_of("dust");
            let landed = Vec::from_iter(start.iter().map(|at| at.with_y(REACH)));
            assert!(farthest(&run.steps(8).x_of("dust"), &landed) < 1e-5, "{integrator}");
            assert!(run.v().iter().all(|velocity| velocity.length() < 0.01), "{integrator}");
        }
    }
}

#[test]
fn a_sagging_sheet_holds_every_speck_and_moves_as_it_does_alone() {
    let cloth = sheet(13, &format!("{RIM}\nstretch = 0.5\nbend = 0"));
    let text = cloud(0.1, 12.0, "velocity = [0, -30, 0]") + &cloth;
    for (mut run, mut alone) in on_each_backend(&text).zip(on_each_backend(&cloth)) {
        for _ in 0..40 {
            assert!(heights(run.steps(1), 13).iter().all(|&height| height > 0.0));
        }
        assert!(heights(&run, 13).len() > 100);
        assert!(run.x_of("sheet").iter().any(|at| at.y < -0.1));
        assert_eq!(run.x_of("sheet"), alone.steps(40).x_of("sheet"));
    }
}

#[test]
fn a_moving_sheet_sweeps_dust_along_at_its_own_speed() {
    let text = format!("{WEIGHTLESS}\n{}{}", cloud(0.1, 1.0, ""), sheet(9, "velocity = [0, 30, 0]"));
    for mut run in on_each_backend(&text) {
        for speck in run.steps(6).0.particles("dust").unwrap() {
            assert!((speck.position[1] - (30.0 * 0.1 + REACH)).abs() < 1e-4, "{speck:?}");
            assert!(DVec3::from(speck.velocity).distance(DVec3::Y * 30.0) < 0.01, "{speck:?}");
        }
    }
}

#[test]
fn a_speck_holds_below_the_angle_of_friction_and_slides_above_it() {
    // The geometric mean of the two coefficients is 0.4, whose angle is 21.8°.
    for degrees in [21.0_f64, 30.0] {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let start = DVec3::new(0.3 * cos - REACH * sin, 0.3 * sin + REACH * cos, 0.03);
        let speck = dust(&format!("positions = [{:?}]\nfriction = 0.2", start.to_array()));
        let slope = sheet(9, &format!("{PINNED}\nfriction = 0.8\nrotation = [0, 0, {degrees}]"));
        for mut run in on_each_backend(&(speck + &slope)) {
            let slid = run.steps(30).x()[0].distance(start);
            if sin < 0.4 * cos {
                assert!(slid < 1e-5, "{slid}");
            } else {
                assert_near(slid, G * (sin - 0.4 * cos) * 0.5 * 0.5 / 2.0, 0.01);
            }
        }
    }
}

#[test]
fn dust_is_stopped_in_the_step_of_its_birth_and_when_it_is_on_a_spring() {
    let jet =
        "emitter = { position = [0, 0.05, 0], radius = 0.02, rate = 900, lifetime = 0.07 }\nvelocity = [0, -30, 0]";
    let tied =
        "positions = [[0.1, 0.2, 0.1]]\nvelocity = [0, -30, 0]\n[[spring]]\nfrom = ['dust', 0]\nanchor = [0, -1, 0]";
    for keys in [jet, tied] {
        for mut run in on_each_backend(&(dust(keys) + &sheet(9, PINNED))) {
            for _ in 0..12 {
                assert!(run.steps(1).x_of("dust").iter().all(|at| at.y > 0.99 * REACH));
            }
        }
    }
}

#[test]
fn dust_passes_through_when_it_is_told_to() {
    for (of_dust, of_cloth) in [("collide = false", ""), ("", "collide = false"), ("bullet = false", "")] {
        let speck = dust(&format!("positions = [[0, 0.2, 0]]\nvelocity = [0, -30, 0]\n{of_dust}"));
        for mut run in on_each_backend(&format!("{WEIGHTLESS}\n{speck}{}", sheet(3, &format!("{PINNED}\n{of_cloth}"))))
        {
            assert_near(run.steps(1).x()[0].y, 0.2 - 30.0 / 60.0, 1e-4);
        }
    }
}

#[test]
fn a_bead_that_is_fastened_to_cloth_does_not_tow_it() {
    let bead = dust("positions = [[0, 0.0005, 0]]\n[[link]]\nfrom = ['dust', 0]\nto = ['sheet', 4]");
    for mut run in on_each_backend(&format!("{WEIGHTLESS}\n{bead}{}", sheet(3, ""))) {
        let start = run.x();
        assert!(farthest(&run.steps(10).x(), &start) < 1e-6);
    }
}

#[test]
fn a_speck_that_starts_in_a_falling_sheet_falls_freely() {
    let text = format!("[[particles]]\npositions = [[0, 0, 0]]\n{}", sheet(4, ""));
    for mut run in on_each_backend(&text) {
        // Semi-implicit Euler gains half a substep.
        assert_near(-run.steps(60).x()[0].y, G / 2.0 * (1.0 + 1.0 / 1200.0), 1e-4);
    }
}

#[test]
fn dust_falls_through_a_tear() {
    // The middle of the sheet is thrown down and out of it, before the dust comes.
    let [whole, torn] = ["", "tear_strain = 0.05"].map(|keys| {
        let cloth = sheet(13, &format!("{RIM}\nstretch = 20\nvelocity = [0, -8, 0]\n{keys}"));
        on_fast_backends(&(cloud(1.0, 1.1, "") + &cloth))
    });
    for (mut whole, mut torn) in whole.zip(torn) {
        assert!(whole.steps(40).x_of("dust").iter().all(|at| at.y > -0.5));
        assert!(torn.steps(40).x_of("dust").iter().filter(|at| at.y < -0.5).count() > 100);
    }
}

#[test]
fn dust_stays_between_a_thin_table_and_the_cloth_that_lands_on_it() {
    let table = "[[collider]]\nshape = 'box'\nsize = [3, 0.0004, 3]\nposition = [0, -0.0002, 0]\nrestitution = 0.5\n";
    let cloth = sheet(9, "position = [0, 0.1, 0]\nrotation = [0, 0, 3]\nvelocity = [0, -2, 0]");
    for mut run in on_each_backend(&(cloud(0.001, 0.001, "") + &cloth + table)) {
        let start = run.x_of("dust");
        for _ in 0..20 {
            assert!(heights(run.steps(1), 9).iter().all(|&height| height < 0.0));
            assert!(run.x_of("dust").iter().all(|at| at.y > 0.0));
        }
        assert!(farthest(&run.x_of("dust"), &start) < 0.02);
    }
}

#[test]
fn the_backends_agree_on_dust_in_a_swinging_sheet() {
    let jet =
        "[[particles]]\nemitter = { position = [0, 0.1, 0], rate = 900, lifetime = 0.2 }\nvelocity = [1, -9, 0]\n";
    let ball = "[[collider]]\nshape = 'sphere'\nradius = 0.2\nposition = [0.1, -0.25, 0]\n";
    let cloth = sheet(11, "pin_groups = ['first_row']");
    let folder = Folder::with(&[("s.toml", &(cloud(-0.1, 1.0, "velocity_spread = [3, 9, 3]") + jet + &cloth + ball))]);
    for backend in ["cpu", "gpu"] {
        let (printed, said) = folder.muslin(&format!("compare s.toml --steps 24 --backend {backend}"), 0);
        assert!(!(printed + &said).contains("dust against cloth"), "the pass changed nothing");
    }
}
