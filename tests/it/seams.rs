//! Which vertices a seam joins, and how the sewn cloth behaves.

use std::f64::consts::TAU;

use glam::DVec3;
use muslin::{BackendKind, Scene, Simulation};

use crate::support::{BACKENDS, Folder, Run, assert_near, farthest, mean, on_each_backend, on_fast_backends};

const AT_REST: &str = "world = { gravity = [0, 0, 0], drag = 3 }";

fn every(points: &[DVec3], first: usize, stride: usize) -> Vec<DVec3> {
    points[first..].iter().step_by(stride).copied().collect()
}

#[test]
fn a_seam_joins_its_sides_end_to_end_however_a_panel_is_turned() {
    let panel = "grid = { size = [0.3, 0.3], vertices = [7, 7] }";
    for rotation in [[0, 40, 0], [0, 80, 0], [0, -90, 0], [0, 120, 0], [80, 0, 0], [0, 30, 90]] {
        let text = format!(
            "{AT_REST}\nseam = [{{ from = ['body', 'last_column'], to = ['sleeve', 'first_column'] }}]\n\
             [[cloth]]\nname = 'body'\n{panel}\npin_groups = ['first_column']\n\
             [[cloth]]\nname = 'sleeve'\n{panel}\nposition = [0.5, 0, 0]\nrotation = {rotation:?}"
        );
        for mut run in on_each_backend(&text).take(if rotation[1] == 80 { 3 } else { 2 }) {
            run.steps(90);
            let (body, sleeve) = (every(&run.x_of("body"), 6, 7), every(&run.x_of("sleeve"), 0, 7));
            assert!(farthest(&body, &sleeve) < 1e-3, "at {rotation:?}");
            assert_near(sleeve.windows(2).map(|ends| ends[0].distance(ends[1])).sum(), 0.3, 0.02);
        }
    }
}

#[test]
fn two_rings_are_sewn_with_no_twist_wherever_their_numbers_start() {
    let tube = "lathe = { profile = [[0.15, 0.05], [0.15, -0.05]], spacing = 0.05 }";
    for (rotation, ring) in [([0, 100, 0], "first_ring"), ([180, 40, 0], "last_ring")] {
        let text = format!(
            "{AT_REST}\nseam = [{{ from = ['bodice', 'last_ring'], to = ['skirt', '{ring}'], time = 0.5 }}]\n\
             [[cloth]]\nname = 'bodice'\n{tube}\npin_groups = ['first_ring']\n\
             [[cloth]]\nname = 'skirt'\n{tube}\nposition = [0, -0.2, 0]\nrotation = {rotation:?}"
        );
        for mut run in on_fast_backends(&text) {
            let raised = Vec::from_iter(run.x_of("skirt").iter().map(|x| *x + DVec3::Y * 0.1));
            // It may turn by half a cell, to meet the nearest vertex.
            let half_a_cell = TAU * 0.15 / (raised.len() / 3) as f64 / 2.0;
            let miss = farthest(&raised, &run.steps(60).x_of("skirt"));
            assert!(miss < 1.2 * half_a_cell, "{miss} m at {rotation:?}");
        }
    }
}

#[test]
fn groups_that_are_regions_are_laid_on_each_other() {
    let patch = "g face\nv 0 0 0\nv 0.3 0 0\nv 0.3 0 0.1\nv 0 0 0.1\nv 0.1 0 0.05\nf 1 2 5\nf 2 3 5\nf 3 4 5\nf 4 1 5";
    let scene = format!(
        "{AT_REST}\nseam = [{{ from = ['a', 'face'], to = ['b', 'face'], time = 0.5 }}]\n\
         [[cloth]]\nname = 'a'\nmesh = 'patch.obj'\npin_groups = ['face']\n\
         [[cloth]]\nname = 'b'\nmesh = 'patch.obj'\nposition = [0, 0.3, 0]\nrotation = [0, 60, 0]"
    );
    let folder = Folder::with(&[("patch.obj", patch), ("s.toml", &scene)]);
    let scene = muslin::Scene::load(folder.path("s.toml")).unwrap();
    let points = crate::support::Run(muslin::Simulation::new(&scene, muslin::BackendKind::Cpu).unwrap()).steps(45).x();
    assert!(farthest(&points[..5], &points[5..]) < 1e-4, "{points:?}");
}

#[test]
fn a_gathered_seam_comes_to_rest() {
    for (length, rows, fabric) in [(0.6, 13, ""), (0.3, 10, ""), (0.45, 10, ""), (0.6, 13, "material = 'wool'")] {
        let text = format!(
            "{AT_REST}\nseam = [{{ from = ['band', 'last_column'], to = ['frill', 'first_column'] }}]\n\
             [[cloth]]\nname = 'band'\ngrid = {{ size = [0.3, 0.3], vertices = [7, 7] }}\n{fabric}\n\
             [[cloth]]\nname = 'frill'\ngrid = {{ size = [0.3, {length}], vertices = [7, {rows}] }}\n\
             position = [0.4, 0.01, 0]\n{fabric}"
        );
        for mut run in on_fast_backends(&text) {
            let speed = run.steps(300).v().into_iter().map(DVec3::length).fold(0.0, f64::max);
            assert!(speed < 0.05, "{speed} m/s with {rows} vertices in {length} m");
        }
    }
}

fn on(backend: BackendKind, text: &str) -> Run {
    Run(Simulation::new(&Scene::from_toml(text).unwrap(), backend).unwrap())
}

/// Two panels, `a` and `b`, that are sewn side by side at X = 0, and pinned at their far sides.
fn bridge(seam: &str, [a, b]: [&str; 2]) -> String {
    format!(
        "seam = [{{ from = ['a', 'last_column'], to = ['b', 'first_column'], {seam} }}]\n\
         [[cloth]]\nname = 'a'\nposition = [-0.05, 0, 0]\npin_groups = ['first_column']\n{a}\n\
         [[cloth]]\nname = 'b'\nposition = [0.05, 0, 0]\npin_groups = ['last_column']\n{b}\n"
    )
}

#[test]
fn a_beam_with_a_seam_across_its_middle_sags_as_a_whole_one_does() {
    let grid = "grid = { size = [0.1, 0.06], vertices = [6, 4] }";
    let outline = "outline.edges = [{ to = [0.05, -0.03] }, { name = 'last_column', to = [0.05, 0.03] }, \
                   { to = [-0.05, 0.03] }, { name = 'first_column', to = [-0.05, -0.03] }]\n\
                   outline.spacing = 0.015\nrotation = [90, 0, 0]";
    let turned_over = format!("{grid}\nrotation = [180, 0, 0]");
    // The beam is simply supported, and soft enough along its length to carry no tension. It sags by 5 q L⁴ / 384 B.
    let sag = |backend, seam: &str, shapes: [&str; 2], bends: [&str; 2]| {
        let fabric = "stretch = 20\nself_collision = false\ncollide = false";
        let [a, b] = [0, 1].map(|nth| format!("{}\n{fabric}\nbend = {}", shapes[nth], bends[nth]));
        let mut run =
            on(backend, &format!("world = {{ gravity = [0, -0.5, 0], drag = 45 }}\n{}", bridge(seam, [&a, &b])));
        let middle = Vec::from_iter(run.steps(30).x().into_iter().filter(|x| x.x.abs() < 1e-3));
        -mean(&middle).y / (5.0 * 0.1 * 0.2_f64.powi(4) / 384.0)
    };
    for backend in BACKENDS {
        assert_near(sag(backend, "", [grid; 2], ["2e-3"; 2]), 1.0 / 2e-3, 0.03);
    }
    let cpu = BackendKind::Cpu;
    assert_near(sag(cpu, "", [grid, &turned_over], ["2e-3"; 2]), 1.0 / 2e-3, 0.03);
    assert_near(sag(cpu, "", [grid; 2], ["{ warp = 4e-3, weft = 2e-3 }"; 2]), 1.0 / 2e-3, 0.03);
    assert_near(sag(cpu, "", [grid; 2], ["1.5e-3", "3e-3"]), 1.0 / 2e-3, 0.03);
    assert_near(sag(cpu, "", [outline; 2], ["2e-3"; 2]), 1.0 / 2e-3, 0.12);
    assert!(sag(cpu, "stiff = false", [grid; 2], ["2e-3"; 2]) > 5.0 / 2e-3);
}

#[test]
fn an_open_seam_bends_nothing() {
    let facing = |stiff: bool| {
        let panel = "grid = { size = [0.1, 0.1], vertices = [5, 5] }\nbend = 1e-3";
        format!(
            "{AT_REST}\nseam = [{{ from = ['a', 'first_row'], to = ['b', 'first_row'], time = 10, stiff = {stiff} }}]\n\
             [[cloth]]\nname = 'a'\n{panel}\n[[cloth]]\nname = 'b'\n{panel}\nposition = [0, 0.2, 0]"
        )
    };
    for (mut stiff, mut limp) in on_each_backend(&facing(true)).zip(on_each_backend(&facing(false))) {
        assert!(farthest(&stiff.steps(5).x(), &limp.steps(5).x()) < 1e-6);
    }
}

#[test]
fn nothing_leaks_through_a_closed_seam() {
    let panel = "grid = { size = [0.1, 0.2], vertices = [4, 7] }\nthickness = 0.001";
    let row = "block = { origin = [0, 0.02, -0.02], counts = [1, 3, 5], spacing = 0.01";
    for thrown in [
        format!("[[particles]]\n{row} }}\nradius = 1e-4\nvelocity = [0, -20, 0]"),
        format!("[[particles]]\n{row}, jitter = 1e-4 }}\nradius = 1e-4\nvelocity = [0, -20, 0]"),
        format!("[[particles]]\n{row} }}\nkind = 'grain'\nradius = 0.002\nvelocity = [0, -5, 0]"),
        "[[cloth]]\ngrid = { size = [0.04, 0.05], vertices = [3, 3] }\nposition = [0, 0.04, 0]\nrotation = [0, 0, 90]\n\
         thickness = 0.001\nvelocity = [0, -5, 0]"
            .into(),
    ] {
        for mut run in on_fast_backends(&format!("{}{thrown}\nname = 'thrown'", bridge("", [panel; 2]))) {
            for _ in 0..12 {
                run.steps(1);
                let lowest = |body: &str| run.x_of(body).iter().map(|x| x.y).fold(f64::MAX, f64::min);
                // What bounces off the side falls past the cloth.
                let mut over_cloth = run.x_of("thrown").into_iter().filter(|x| x.x.abs().max(x.z.abs()) < 0.09);
                assert!(over_cloth.all(|x| x.y > lowest("a") - 1e-3), "{thrown}");
            }
            assert!(run.x_of("thrown").iter().any(|x| x.y < 0.01), "{thrown} has not landed");
            assert_eq!(run.0.crossings().unwrap(), []);
        }
    }
}

#[test]
fn the_backends_agree_on_a_seams_hinges() {
    let panel = "grid = { size = [0.07, 0.1], vertices = [4, 5] }\nmaterial = 'denim'";
    let folder = Folder::with(&[("s.toml", &bridge("time = 0.1", [panel; 2]))]);
    folder.muslin("compare s.toml --steps 8", 0);
}
