//! Cloth against closed forms and conservation laws, on every backend.

use glam::DVec3;

use crate::support::{Folder, G, assert_near, farthest, mean, on_each_backend};

/// A strip of this many columns, hung by its first row.
fn curtain(size: [f64; 2], [columns, rows]: [usize; 2]) -> String {
    let pins: Vec<_> = (0..columns).collect();
    format!("[[cloth]]\ngrid = {{ size = {size:?}, vertices = [{columns}, {rows}] }}\npins = {pins:?}\n")
}

fn mesh(folder: &Folder) -> String {
    format!("[[cloth]]\nmesh = '{}'\n", folder.path("mesh.obj").display())
}

#[test]
fn a_falling_sheet_follows_the_parabola_and_keeps_its_shape() {
    for mut run in
        on_each_backend("[[cloth]]\ngrid = { vertices = [9, 9] }\nrotation = [20, 50, 70]\nposition = [0, 30, 0]")
    {
        let expected: Vec<_> = run.x().iter().map(|start| start - DVec3::Y * G / 2.0).collect();
        assert!(farthest(&run.steps(60).x(), &expected) < 2e-3);
    }
}

#[test]
fn a_hanging_strip_stretches_by_its_modulus_with_any_solver_settings() {
    // A bar stretches by ρ g L² / 2E under its own weight. A square grid is up to a fifth stiffer along its threads.
    let sags = ["substeps = 40", "substeps = 20, iterations = 3"].map(|time| {
        let text = format!(
            "time = {{ {time} }}\nworld.drag = 14\n{}rotation = [90, 0, 0]\nstretch = 20",
            curtain([0.2, 1.0], [3, 11])
        );
        on_each_backend(&text).map(|mut run| -0.5 - mean(&run.steps(70).x()[30..]).y).collect::<Vec<_>>()
    });
    for &sag in sags.iter().flatten() {
        assert_near(0.2 * G / (2.0 * 20.0) / sag, 1.1, 0.1);
        assert_near(sag, sags[0][0], 0.01);
    }
}

#[test]
fn springs_hold_what_constraints_do_but_only_under_a_stable_integrator() {
    let strip = format!(
        "world.drag = 14\n{}rotation = [90, 0, 0]\nstretch = 20\nbend = 0\nmodel = 'springs'\nself_collision = false",
        curtain([0.2, 1.0], [3, 11])
    );
    for mut run in on_each_backend(&strip) {
        assert_near(0.2 * G / (2.0 * 20.0) / (-0.5 - mean(&run.steps(70).x()[30..]).y), 1.1, 0.1);
    }
    for mut run in on_each_backend(&format!("integrator.cloth = 'euler'\n{strip}")) {
        assert!((0..600).any(|_| run.steps(1).x().iter().any(|at| at.length() > 100.0)));
    }
}

#[test]
fn a_stiff_overhang_sags_as_a_beam_does() {
    // Euler and Bernoulli: the tip drops by ρ g L⁴ / 8D. The clamp acts midway between the two pinned rows.
    let (cell, rigidity) = (0.1 / 8.5, 0.004);
    let text = format!(
        "time.substeps = 250\nworld.drag = 100\n[[cloth]]\ngrid = {{ size = [{}, {}], vertices = [3, 10] }}\n\
         pins = [0, 1, 2, 3, 4, 5]\nbend = {rigidity}\ntethers = false",
        2.0 * cell,
        9.0 * cell
    );
    for mut run in on_each_backend(&text) {
        assert_near(-mean(&run.steps(20).x()[27..]).y, 0.2 * G * 1e-4 / (8.0 * rigidity), 0.25);
    }
}

#[test]
fn a_flap_swings_with_the_period_of_a_pendulum() {
    let folder = Folder::with(&[("mesh.obj", "v 0 0 -0.1\nv 0 0 0.1\nv 0.02 -0.5 0\nf 1 2 3")]);
    for mut run in on_each_backend(&format!("{}pins = [0, 1]", mesh(&folder))) {
        let xs: Vec<f64> = (0..30).map(|_| run.steps(1).x()[2].x).collect();
        let step = xs.windows(2).position(|x| x[0] > 0.0 && x[1] <= 0.0).unwrap();
        let quarter = (step as f64 + 1.0 + xs[step] / (xs[step] - xs[step + 1])) / 60.0;
        assert_near(4.0 * quarter, std::f64::consts::TAU * (0.5_f64.hypot(0.02) / G).sqrt(), 2e-3);
    }
}

#[test]
fn a_crease_that_is_knocked_through_flat_comes_back_to_its_own_side() {
    let folder = Folder::with(&[("mesh.obj", "v 0 0 0\nv 0 0 0.1\nv -0.1 0 0.05\nv 0.1 0.02 0.05\nf 1 3 2\nf 1 2 4")]);
    let text = format!(
        "world = {{ gravity = [0, 0, 0], drag = 20 }}\n{}pins = [0, 1, 2]\nbend = 6e-4\nvelocity = [0, -3, 0]",
        mesh(&folder)
    );
    for mut run in on_each_backend(&text) {
        let rest = run.x();
        assert!(run.steps(4).x()[3].y < -0.02);
        assert!(farthest(&run.steps(80).x(), &rest) < 1e-4);
    }
}

#[test]
fn constraints_keep_momentum() {
    // One corner starts inside a ball. Moving it out strains the sheet, which then flies off clear of the ball.
    let text = "world.gravity = [0, 0, 0]\n[[cloth]]\ngrid = { vertices = [2, 2] }\nvelocity = [1, 1, 1]\nbend = 0.01\nstretch = 50\n\
                [[collider]]\nshape = 'sphere'\nradius = 0.2\nposition = [-0.55, -0.05, -0.52]";
    for mut run in on_each_backend(text) {
        let momentum = |v: &[DVec3]| 2.0 * v[0] + v[1] + v[2] + 2.0 * v[3];
        let (before, after) = (run.steps(20).v(), run.steps(20).v());
        assert!(farthest(&before, &after) > 0.1, "it is ringing");
        assert!(momentum(&before).distance(momentum(&after)) < 1e-4);
    }
}

#[test]
fn tethers_keep_a_coarsely_stepped_curtain_at_its_length() {
    let length = |tethers: bool| {
        let text = format!(
            "time.substeps = 2\nworld.drag = 10\n{}rotation = [90, 0, 0]\ntethers = {tethers}",
            curtain([0.2, 1.0], [9, 41])
        );
        on_each_backend(&text).map(|mut run| 0.5 - mean(&run.steps(60).x()[360..]).y).collect::<Vec<_>>()
    };
    length(true).into_iter().for_each(|length| assert_near(length, 1.0, 0.005));
    assert!(length(false).into_iter().all(|length| length > 1.1));
}

#[test]
fn a_weightless_crumpled_sheet_lies_still() {
    let point = |index: u32| {
        let (x, z) = (f64::from(index % 26) / 25.0, f64::from(index / 26) / 25.0);
        format!(
            "v {} {} {}\n",
            x + 0.012 * (91.0 * z + 57.0 * x).sin(),
            0.1 * (9.0 * x).sin() * (7.0 * z).cos(),
            z + 0.012 * (83.0 * x).cos()
        )
    };
    let quad = |cell: u32| [1, 2, 28, 27].map(|offset| (cell + cell / 25 + offset).to_string()).join(" ");
    let obj: String = (0..676).map(point).chain((0..625).map(|cell| format!("f {}\n", quad(cell)))).collect();
    let folder = Folder::with(&[("mesh.obj", &obj)]);
    for iterations in [1, 2] {
        for mut run in on_each_backend(&format!(
            "time.iterations = {iterations}\nworld.gravity = [0, 0, 0]\n{}pins = [0]",
            mesh(&folder)
        )) {
            let rest = run.x();
            assert!(farthest(&run.steps(40).x(), &rest) < 1e-5);
        }
    }
}

#[test]
fn a_drape_stays_half_its_thickness_from_a_sphere() {
    let text = "world.drag = 3\n[[cloth]]\ngrid = { vertices = [15, 15] }\nposition = [0, 0.32, 0]\nthickness = 0.02\n\
                [[collider]]\nshape = 'sphere'\nradius = 0.3\nfriction = 0.8";
    for mut run in on_each_backend(text) {
        let x = run.steps(60).x();
        assert_near(x.iter().map(|at| at.length()).fold(f64::MAX, f64::min), 0.31, 1e-4);
        assert!(x[0].y < 0.0 && x[112].y > 0.3);
    }
}
