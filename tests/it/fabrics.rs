//! Fabrics, damping, air, balloons, seams and tearing, against formulas and conservation laws.

use std::f64::consts::{PI, TAU};

use glam::DVec3;

use crate::support::{BACKENDS, Folder, G, Run, assert_near, farthest, mean, on_each_backend, triangles};

const BALL: &str =
    "lathe = { profile = [[0, 0.2], [0.1414, 0.1414], [0.2, 0], [0.1414, -0.1414], [0, -0.2]], spacing = 0.06 }";

fn volume((points, faces): &(Vec<DVec3>, Vec<[usize; 3]>)) -> f64 {
    faces.iter().map(|&[a, b, c]| points[a].dot(points[b].cross(points[c])) / 6.0).sum()
}

#[test]
fn damping_takes_a_waves_energy_at_the_stated_rate_on_any_mesh_and_spares_a_spin() {
    for rows in [9, 17] {
        // A quarter of a wave fits the strip. Its amplitude falls at half the rate of its energy.
        let text = format!(
            "[[cloth]]\ngrid = {{ size = [{}, 1], vertices = [3, {rows}] }}\nrotation = [90, 0, 0]\n\
             pin_groups = ['first_row']\nstretch = 20\ndamping = 20",
            2.0 / f64::from(rows - 1)
        );
        for mut run in on_each_backend(&text) {
            let hem: Vec<f64> = (0..120).map(|_| *run.steps(1).x().last().map(|end| &end.y).unwrap()).collect();
            let swing = |heights: &[f64]| {
                heights.iter().copied().fold(f64::MIN, f64::max) - heights.iter().copied().fold(f64::MAX, f64::min)
            };
            assert_near((swing(&hem[30..60]) / swing(&hem[90..])).ln(), 20.0 / 16.0 / 2.0, 0.2);
        }
    }
    let spinner = |damping: f64| {
        let text = format!(
            "world.gravity = [0, 0, 0]\nlink = [{{ from = ['s', 0], anchor = [-0.5, 0, -0.5] }}]\n\
             [[cloth]]\nname = 's'\ngrid = {{ vertices = [3, 3] }}\nvelocity = [1, 0, -1]\nstretch = 500\nbend = 1\ndamping = {damping}"
        );
        on_each_backend(&text).map(|mut run| mean(&run.steps(60).x())).collect::<Vec<_>>()
    };
    assert!(farthest(&spinner(0.0), &spinner(500.0)) < 0.02);
}

#[test]
fn a_sheet_a_ball_and_a_rope_fall_at_their_terminal_speeds() {
    let text = "[air]\n[[particles]]\npositions = [[0, 0, 9]]\nmass = 2e-5\n[[cloth]]\ngrid = { vertices = [3, 3] }\ndensity = 0.1\n\
                [[rope]]\npoints = [[0, 0, 0], [1, 0, 0]]\nsubdivide = 3\ndensity = 0.001";
    for mut run in on_each_backend(text) {
        let v = run.steps(60).v();
        for (at, mass_an_area) in [(0, 2e-5 / (0.47 * PI * 1e-4)), (5, 0.1), (10, 0.1), (11, 0.1)] {
            assert_near(-v[at].y, (2.0 * mass_an_area * G / 1.2).sqrt(), 0.012);
        }
    }
}

#[test]
fn wind_holds_a_flap_where_its_pressure_balances_its_weight() {
    let text = "world.drag = 5\nair.wind = [0, 0, 2]\n[[cloth]]\ngrid = { vertices = [3, 3] }\nrotation = [90, 0, 0]\npin_groups = ['first_row']";
    for (keys, pressure) in [
        ("", (|cos, _| cos * cos) as fn(f64, f64) -> f64),
        ("lift_coefficient = 1", |cos, sin| cos * (cos + sin)),
        ("scoop = 0.3", |cos, sin| (cos + 0.3 * sin).powi(2)),
    ] {
        for mut run in on_each_backend(&format!("{text}\n{keys}")) {
            let hem = run.steps(180).x()[7];
            assert_near(0.6 * 4.0 * pressure(0.5 - hem.y, hem.z), 0.2 * G * hem.z, 0.03);
        }
    }
}

#[test]
fn light_dust_goes_with_a_vortex_and_a_jet() {
    let text = "world.gravity = [0, 0, 0]\nforce = [{ type = 'vortex', speed = 2, radius = 1 }, { type = 'wind', velocity = [0, 0.4, 0], radius = 1 }]\n\
                [[particles]]\npositions = [[1, 0, 0]]\nmass = 1e-12";
    for mut run in on_each_backend(text) {
        let (x, v) = (run.steps(15).x()[0], run.v()[0]);
        assert_near((-x.z).atan2(x.x), 0.5, 0.01);
        assert_near(v.y, 0.4 / 4.0, 0.02);
    }
}

#[test]
fn a_balloon_keeps_its_volume_on_a_floor_and_collapses_once_torn() {
    let folder = Folder::with(&[(
        "s.toml",
        &format!(
            "world.drag = 2\n[[collider]]\nshape = 'plane'\n[[cloth]]\n{BALL}\nposition = [0, 0.3, 0]\nstretch = 50\nbend = 1e-7\ninflate = 1.6"
        ),
    )]);
    let rest = volume(&triangles(&folder, "--steps 0"));
    assert_near(rest, 2.0 * TAU / 3.0 * 0.008, 0.05);
    for backend in BACKENDS.map(|backend| backend.name()) {
        assert_near(volume(&triangles(&folder, &format!("--steps 60 --backend {backend}"))), 1.6 * rest, 0.005);
        let (torn, _) = triangles(&folder, &format!("--steps 90 --backend {backend} --set cloth.0.tear_strain=0.1"));
        assert!(mean(&torn).y < 0.06, "{backend}: {}", mean(&torn));
    }
}

#[test]
fn a_seam_closes_in_its_time_and_keeps_the_centre_of_mass() {
    let panel = |name, x, density| {
        format!(
            "[[cloth]]\nname = '{name}'\ngrid = {{ vertices = [3, 3] }}\nposition = [{x}, 0, 0]\ndensity = {density}\nbend = 1\n"
        )
    };
    let text = format!(
        "world = {{ gravity = [0, 0, 0], drag = 4 }}\nseam = [{{ from = ['a', 'last_column'], to = ['b', 'first_column'], time = 0.5 }}]\n{}{}",
        panel("a", -0.7, 0.1),
        panel("b", 0.7, 0.3)
    );
    for mut run in on_each_backend(&text) {
        let gap = |run: &Run| farthest(&[2, 5, 8].map(|at| run.x()[at]), &[9, 12, 15].map(|at| run.x()[at]));
        assert_near(gap(run.steps(15)), 0.2, 0.01);
        assert!(gap(run.steps(45)) < 1e-5 && (run.x()[5].x - 0.1).abs() < 1e-3, "{}", run.x()[5]);
    }
}

#[test]
fn cloth_tears_only_past_its_strain_and_loses_no_triangle_or_mass() {
    // At rest, its weight stretches its top by about a tenth.
    let text = "world.drag = 20\n[[cloth]]\ngrid = { vertices = [7, 9] }\nrotation = [90, 0, 0]\npin_groups = ['first_row']\nstretch = 15\ntear_strain = 0.2";
    let folder = Folder::with(&[("s.toml", text)]);
    for (kind, backend) in BACKENDS.map(|kind| (kind, kind.name())) {
        assert_eq!(triangles(&folder, &format!("--backend {backend}")).0.len(), 63);
        let weak = format!("--backend {backend} --set cloth.0.tear_strain=0.04");
        let (points, faces) = triangles(&folder, &weak);
        assert!(
            points.len() >= 70
                && faces.len() == 96
                && (0..points.len()).all(|vertex| faces.as_flattened().contains(&vertex))
        );
        assert!(points[62].y < -1.0, "nothing fell off");

        let scene = muslin::Scene::from_toml(&text.replace("= 0.2", "= 0.04")).unwrap();
        let mut run = Run(muslin::Simulation::new(&scene, kind).unwrap());
        let own = run.steps(120).0.triangles("cloth0").unwrap();
        assert!(own.iter().map(|face| face.map(|corner| corner as usize)).eq(faces), "the library's are not the OBJ's");

        // Moved a metre up, its potential energy rises by its weight.
        let [low, high] =
            [0, 1].map(|y| folder.json(&format!("run s.toml {weak} --set cloth.0.position=[0,{y},0] --steps 30")));
        assert!(low["bodies"][0]["particles"].as_u64() > Some(63));
        assert_near(
            high["energy"]["potential"].as_f64().unwrap() - low["energy"]["potential"].as_f64().unwrap(),
            0.2 * G,
            0.01,
        );
    }
}

#[test]
fn tethers_do_not_hold_up_a_piece_that_has_come_off() {
    // The weight drags the hem's middle out of the cloth sideways, where no tether resists.
    let text = "[[cloth]]\ngrid = { size = [0.2, 1], vertices = [3, 11] }\nrotation = [90, 0, 0]\npin_groups = ['first_row']\nstretch = 30\n\
                tear_strain = 0.15\ntethers = true\n[[rope]]\npoints = [[0, -0.5, 0], [0, -0.6, 0]]\ndensity = 30\nvelocity = [4, 0, 0]\n[[link]]\nfrom = ['rope0', 0]\nto = ['cloth0', 31]";
    for mut run in on_each_backend(text) {
        assert!(run.steps(90).x()[31].y < -2.0, "{}", run.x()[31]);
    }
}

#[test]
fn a_vertex_that_runs_out_of_room_holds_and_is_reported() {
    let text = format!(
        "[[cloth]]\n{BALL}\nstretch = 1e-3\ntear_strain = 1e-4\n[[force]]\ntype = 'noise'\nspeed = 5\nsize = 0.1"
    );
    let folder = Folder::with(&[("s.toml", &text)]);
    for backend in BACKENDS.map(|backend| backend.name()) {
        let report = folder.json(&format!("run s.toml --steps 40 --substeps 4 --backend {backend}"));
        assert!(report["warnings"].to_string().contains("tearing has stopped at"), "{report}");
    }
}

#[test]
fn a_mesh_file_is_a_scene_that_hangs_upright_and_its_units_are_questioned() {
    let folder = Folder::with(&[("square.OBJ", "g waist\nv 0 0 0\nv 400 0 0\nv 400 0 800\nv 0 0 800\nf 1 2 3 4")]);
    let body = folder.json("run square.OBJ --steps 30")["bodies"][0].take();
    assert_near(body["min"][1].as_f64().unwrap(), -0.5, 0.01);
    assert_near(body["max"][0].as_f64().unwrap(), 0.25, 0.01);
    assert!(folder.json("check square.OBJ")["warnings"][0].as_str().unwrap().contains("millimetres"));
}
