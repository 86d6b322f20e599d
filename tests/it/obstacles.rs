//! Nothing passes through a collider, and no collider passes between the vertices of cloth or rope.

use glam::DVec3;

use crate::support::{Folder, G, Run, assert_near, mean, on_each_backend, on_fast_backends, triangles};

const WEIGHTLESS: &str = "world.gravity = [0, 0, 0]";
const RAIL: &str = "[[collider]]\nshape = 'capsule'\nradius = 0.002\nlength = 9\nrotation = [0, 0, 90]";

/// The keys of a box about the origin: as a shape, and as a mesh in a file of the folder.
fn boxes(folder: &Folder, size: [f64; 3]) -> [String; 2] {
    let corner = |bits: usize| {
        let [x, y, z] = [0, 1, 2].map(|axis| size[axis] * ((bits >> axis & 1) as f64 - 0.5));
        format!("v {x} {y} {z}\n")
    };
    let faces = "f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6";
    std::fs::write(folder.path("box.obj"), String::from_iter((0..8).map(corner)) + faces).unwrap();
    let path = toml::Value::from(folder.path("box.obj").to_str().unwrap());
    [format!("[[collider]]\nshape = 'box'\nsize = {size:?}"), format!("[[collider]]\nshape = 'mesh'\nmesh = {path}")]
}

/// Whether a triangle meets a box about the origin, by the separating axis theorem.
fn meets_box(corners @ [a, b, c]: [DVec3; 3], half: DVec3) -> bool {
    let across = [b - a, c - b, a - c].into_iter().flat_map(|side| DVec3::AXES.map(|axis| axis.cross(side)));
    DVec3::AXES.into_iter().chain([(b - a).cross(c - a)]).chain(across).all(|axis| {
        let heights = DVec3::from(corners.map(|corner| corner.dot(axis)));
        heights.min_element().max(-heights.max_element()) <= half.dot(axis.abs())
    })
}

fn highest(run: &Run) -> f64 {
    run.x().iter().map(|x| x.y).fold(f64::MIN, f64::max)
}

#[test]
fn nothing_falls_through_a_thin_table_at_any_speed() {
    let block = "block = { origin = [0, 0.3, 0], counts = [3, 3, 3], spacing = 0.03, jitter = 0.001 }";
    let bodies = format!(
        "time.substeps = 4\n[[particles]]\nradius = 0.001\n{block}\nvelocity = [1, -900, 0]\n\
         [[particles]]\nkind = 'grain'\n{}\nvelocity = [0, -40, 0]\n[[particles]]\nkind = 'liquid'\n{}\nvelocity = [0, -40, 0]\n\
         [[cloth]]\ngrid = {{ vertices = [5, 5] }}\nposition = [0, 0.5, 1]\nrotation = [10, 0, 5]\nvelocity = [0, -30, 0]\n\
         [[rope]]\npoints = [[0, 0.4, -1], [1, 0.5, -1]]\nsubdivide = 5\nvelocity = [0, -30, 0]",
        block.replace("[0, 0.3", "[1, 0.3"),
        block.replace("[0, 0.3", "[-1, 0.3"),
    );
    let folder = Folder::with(&[]);
    for table in boxes(&folder, [9.0, 0.002, 9.0]) {
        for mut run in on_each_backend(&format!("{bodies}\n{table}")) {
            assert!(run.steps(3).x().iter().all(|x| x.y > 0.001), "{table}");
        }
    }
}

#[test]
fn a_fast_particle_slides_over_the_edges_of_a_flat_mesh_as_over_a_plane() {
    let text = "[[particles]]\nradius = 0.001\npositions = [[-0.9, 0.001, 0.013]]\nvelocity = [10, 0, 0]\n\
                [[collider]]\nshape = 'mesh'\nlathe = { profile = [[0, 0], [1, 0]], spacing = 0.05 }";
    for mut run in on_each_backend(text) {
        assert_near(run.steps(9).v()[0].x, 10.0 - 0.3 * G * 0.15, 1e-3);
        assert_near(run.x()[0].y, 0.001, 1e-3);
    }
}

#[test]
fn no_corner_of_a_table_pokes_through_coarse_cloth_that_is_laid_or_thrown_on_it() {
    let folder = Folder::with(&[]);
    let size = [0.4, 0.01, 0.3];
    for table in boxes(&folder, size) {
        for (speed, steps) in [(0, 40), (30, 2)] {
            let cloth = "[[cloth]]\ngrid = { vertices = [9, 9] }\nthickness = 0.001\nrotation = [3, 25, 0]\nposition = [0, 0.1, 0]";
            let text = format!("{cloth}\nvelocity = [0, -{speed}, 0]\n{table}\nfriction = 0.8");
            std::fs::write(folder.path("s.toml"), &text).unwrap();
            for backend in ["cpu", "gpu"] {
                let (x, faces) = triangles(&folder, &format!("--backend {backend} --steps {steps}"));
                let pokes = |face: &[usize; 3]| meets_box(face.map(|corner| x[corner]), DVec3::from(size) / 2.0);
                assert!(!faces.iter().any(pokes) && x.iter().any(|x| x.y > 0.005), "{backend}: {text}");
            }
        }
    }
}

#[test]
fn a_face_lies_half_its_thickness_from_the_rails_between_its_vertices() {
    let rails = format!("{RAIL}\nposition = [0, 0, 0.3]\n{RAIL}\nposition = [0, 0, -0.3]");
    for body in [
        "[[cloth]]\ngrid = { vertices = [2, 2] }\nposition = [0, 0.01, 0]\nthickness = 0.006\nbend = 1",
        "[[rope]]\npoints = [[0, 0.01, -0.5], [0, 0.01, 0.5]]\nsubdivide = 1\nradius = 0.003",
    ] {
        for mut run in on_each_backend(&format!("{body}\n{rails}")) {
            assert_near(mean(&run.steps(30).x()).y, 0.005, 0.01);
        }
    }
}

#[test]
fn a_link_slides_down_two_rails_as_coulombs_law_says() {
    let (sin, cos) = 30_f64.to_radians().sin_cos();
    for (friction, way) in [(0.2, G * (sin - 0.2 * cos) * 0.125), (0.7, 0.0)] {
        let rail = format!("{RAIL}\nfriction = {friction}");
        let text = format!(
            "world.gravity = [{}, {}, 0]\n[[rope]]\npoints = [[0, 0.007, -0.5], [0, 0.007, 0.5]]\nsubdivide = 1\nradius = 0.005\n\
             {rail}\nposition = [0, 0, 0.3]\n{rail}\nposition = [0, 0, -0.3]",
            G * sin,
            -G * cos
        );
        for mut run in on_each_backend(&text) {
            let found = mean(&run.steps(30).x()).x;
            assert!((found - way).abs() < 0.02 * way + 1e-5, "{found} m, not {way}");
        }
    }
}

#[test]
fn cloth_and_rope_catch_on_a_thin_rail_at_speed_unless_they_may_tunnel() {
    for body in [
        "[[cloth]]\ngrid = { vertices = [8, 8] }\nposition = [0, 0.113, 0.01]\nthickness = 0.001",
        "[[rope]]\npoints = [[0, 0.113, -0.5], [0.1, 0.113, 0.5]]\nsubdivide = 7\nradius = 0.001",
    ] {
        for (keys, is_caught) in [("", true), ("bullet = false", false)] {
            let text = format!("time.substeps = 20\n{body}\nvelocity = [0, -30, 0]\n{keys}\n{RAIL}\nfriction = 0.8");
            for mut run in on_fast_backends(&text) {
                assert_eq!(highest(run.steps(2)) > -0.2, is_caught, "{text}");
            }
        }
    }
}

#[test]
fn a_small_ball_does_not_slip_through_a_large_triangle() {
    let cloth = "[[cloth]]\ngrid = { vertices = [4, 4] }";
    let facets = "shape = 'mesh'\nlathe = { profile = [[0, 0.01], [0.01, 0], [0, -0.01]], spacing = 0.005 }";
    for ball in ["shape = 'sphere'\nradius = 0.01", facets] {
        for (speed, steps) in [(1.0, 20), (30.0, 2)] {
            let text = format!(
                "{WEIGHTLESS}\n{cloth}\n[[collider]]\n{ball}\nposition = [0.05, -0.05, 0.02]\nvelocity = [0, {speed}, 0]\nfriction = 1"
            );
            for mut run in on_fast_backends(&text) {
                assert!(mean(&run.steps(steps).v()).y > 0.5 * speed, "{text}");
            }
        }
    }
}

#[test]
fn a_face_that_starts_a_little_way_into_a_corner_comes_out_gently() {
    let folder = Folder::with(&[]);
    // The cube stands on a corner, and its top corner is 2 mm through a triangle.
    let top = 0.1 * 3_f64.sqrt();
    let cloth = format!("[[cloth]]\ngrid = {{ vertices = [2, 2] }}\nposition = [0.1, {}, 0.03]\nbend = 1", top - 0.002);
    for cube in boxes(&folder, [0.2; 3]) {
        for mut run in on_each_backend(&format!("{WEIGHTLESS}\n{cloth}\n{cube}\nrotation = [45, 0, 35.2644]")) {
            let speed = mean(&run.steps(10).v()).y;
            assert!((0.01..0.2).contains(&speed), "{speed} m/s: {cube}");
        }
    }
}

#[test]
fn a_profile_that_ends_where_it_starts_makes_a_ring_with_an_inside() {
    let ring = "lathe = { profile = [[0.6, 0], [0.5, -0.1], [0.4, 0], [0.5, 0.1], [0.6, 0]], spacing = 0.05 }";
    let dust = "[[particles]]\nradius = 0.001\npositions = [[0.46, 0, 0], [0, 0.03, 0.5], [-0.55, 0.01, 0]]";
    for mut run in on_each_backend(&format!("{WEIGHTLESS}\n{dust}\n[[collider]]\nshape = 'mesh'\n{ring}")) {
        let x = run.steps(2).x();
        assert!(x.iter().all(|x| (x.x.hypot(x.z) - 0.5).hypot(x.y) > 0.07), "{x:?}");
    }
}

#[test]
fn the_cpu_finds_every_pair_that_the_reference_does_among_colliders_that_move_and_spin() {
    let text = format!(
        "time.substeps = 8\n\
         [[cloth]]\ngrid = {{ vertices = [13, 13] }}\nthickness = 0.002\nposition = [0, 0.15, 0]\nself_collision = false\n\
         [[rope]]\npoints = [[-0.5, 0.2, 0], [0.5, 0.3, 0.1]]\nsubdivide = 9\ncollide = false\n\
         [[collider]]\nshape = 'mesh'\nlathe = {{ profile = [[0, 0.1], [0.2, 0], [0, -0.1]], spacing = 0.04 }}\nspin = [0, 200, 20]\n\
         [[collider]]\nshape = 'box'\nsize = [0.2, 0.1, 0.3]\nposition = [0.35, 0, 0]\n\
         {RAIL}\nposition = [0, -0.1, -1.5]\nvelocity = [0, 0, 3]"
    );
    // The exit status is 1 if any bit differs.
    Folder::with(&[("s.toml", &text)]).muslin("compare s.toml --steps 40 --backend cpu", 0);
}

#[test]
fn a_rail_carries_off_the_piece_that_it_tears_out_and_leaves_the_rest() {
    let text = format!(
        "{WEIGHTLESS}\n[[cloth]]\ngrid = {{ vertices = [10, 10] }}\nstretch = 100\ntear_strain = 0.1\n\
         pin_groups = ['first_row', 'last_row']\n{RAIL}\nposition = [0, -0.02, 0]\nvelocity = [0, 2, 0]"
    );
    for mut run in on_fast_backends(&text) {
        let x = run.steps(60).x();
        let left = x.iter().filter(|x| x.y.abs() < 0.3).count();
        let carried = x.iter().filter(|x| x.y > 1.4).count();
        assert!(left >= 20 && carried > 40 && left + carried == x.len(), "{left} left and {carried} carried");
    }
}

/// Atwood's machine. The pulley must favour neither end of the rope, so each end has a turn at being the heavy one.
#[test]
fn a_rope_over_a_smooth_pulley_speeds_up_as_atwood_says() {
    let arc = (0..=10).map(|nth| (f64::from(nth) * std::f64::consts::PI / 10.0).sin_cos());
    let arc = arc.map(|(sin, cos)| [-0.107 * cos, 0.107 * sin, 0.0]);
    let side = |x: f64| (1..=10).map(move |nth| [x, -0.035 * f64::from(nth), 0.0]);
    let points = Vec::from_iter(side(-0.107).rev().chain(arc).chain(side(0.107)));
    for (masses, heavy) in [([0.6, 0.4], 0), ([0.4, 0.6], 1)] {
        let text = format!(
            "[[particles]]\nname = 'weights'\npositions = [{:?}, {:?}]\nmass = {masses:?}
            [[rope]]\nname = 'rope'\npoints = {points:?}\nradius = 0.006\ndensity = 0.05\ncollide = false
            [[link]]\nfrom = ['rope', 0]\nto = ['weights', 0]\n[[link]]\nfrom = ['rope', 30]\nto = ['weights', 1]
            [[collider]]\nshape = 'capsule'\nradius = 0.1\nrotation = [90, 0, 0]\nfriction = 0",
            points[0], points[30]
        );
        for mut run in on_each_backend(&text) {
            let x = run.steps(15).x_of("weights");
            // The rope is 1.035 m long, and the weights part by twice as much as either moves.
            assert_near(x[1 - heavy].y - x[heavy].y, G * 0.2 / (1.0 + 0.05 * 1.035) * 0.25 * 0.25, 0.05);
        }
    }
}
