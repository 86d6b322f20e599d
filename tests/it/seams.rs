//! Which vertices a seam joins.

use std::f64::consts::TAU;

use glam::DVec3;

use crate::support::{Folder, assert_near, farthest, on_each_backend, on_fast_backends};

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
            let speed = run.steps(240).v().into_iter().map(DVec3::length).fold(0.0, f64::max);
            assert!(speed < 0.05, "{speed} m/s with {rows} vertices in {length} m");
        }
    }
}
