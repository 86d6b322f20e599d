//! Outlines and garments, against the geometry that they describe.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3};
use muslin::description::{Cloth, Description, Edge, Outline};
use muslin::{BackendKind, Scene, Simulation};

use crate::support::{Folder, G, Run, assert_near, farthest, mean, on_each_backend};

const AT_REST: &str = "world = { gravity = [0, 0, 0], drag = 5 }";
const SKIRT: &str = include_str!("../samples/skirt_specification.json");
const GARMENT: &str = "[[garment]]\nname = 'skirt'\npattern = 'skirt.json'\nspacing = 0.06\ntime = 0.3";

fn on_cpu(text: &str) -> Run {
    Run(Simulation::new(&Scene::from_toml(text).unwrap(), BackendKind::Cpu).unwrap())
}

fn faces(run: &Run, body: &str) -> Vec<[DVec3; 3]> {
    let x = run.x_of(body);
    run.0.triangles(body).unwrap().into_iter().map(|triangle| triangle.map(|corner| x[corner as usize])).collect()
}

/// The sum of the triangles' normals, each as long as its area.
fn area_vector(run: &Run, body: &str) -> DVec3 {
    faces(run, body).into_iter().map(|[a, b, c]| (b - a).cross(c - a) / 2.0).sum()
}

/// The edges of a rectangle that is centred on the origin.
fn rectangle(width: f64, height: f64) -> String {
    let [x, y] = [width / 2.0, height / 2.0];
    format!(
        "[{{ name = 'bottom', to = [{x}, -{y}] }}, {{ name = 'right', to = [{x}, {y}] }}, \
         {{ name = 'top', to = [-{x}, {y}] }}, {{ name = 'left', to = [-{x}, -{y}] }}]"
    )
}

#[test]
fn an_outline_is_meshed_evenly_and_has_the_area_of_its_curves() {
    for (edges, area) in [
        ("{ to = [0.2, 0], through = [0, -0.2] }, { to = [-0.2, 0], through = [0, 0.2] }", PI * 0.04),
        ("{ to = [0.2, 0], through = [0, 0.2] }, { to = [-0.2, 0], through = [0, -0.2] }", PI * 0.04),
        // Archimedes' parabola has two thirds of the triangle of its control points.
        ("{ to = [0.4, 0] }, { to = [0, 0], control = [[0.2, 0.5]] }", 0.1 * 2.0 / 3.0),
        // A cubic whose control points are over its ends has three fifths of their rectangle.
        ("{ to = [0.4, 0] }, { to = [0, 0], control = [[0.4, 0.3], [0, 0.3]] }", 0.12 * 0.6),
        ("{ to = [0.4, 0] }, { to = [0.4, 0.4] }, { to = [0.2, 0.2] }, { to = [0, 0.4] }, { to = [0, 0] }", 0.12),
    ] {
        let run = on_cpu(&format!("[[cloth]]\noutline.edges = [{edges}]"));
        assert_near(area_vector(&run, "cloth0").z, area, 0.005);
        for [a, b, c] in faces(&run, "cloth0") {
            for [corner, next, last] in [[a, b, c], [b, c, a], [c, a, b]] {
                assert!((0.6..1.7).contains(&(corner.distance(next) / 0.02)), "{corner} to {next} in {edges}");
                assert!((next - corner).angle_between(last - corner) > 25.0_f64.to_radians(), "{corner} in {edges}");
            }
        }
    }
}

#[test]
fn any_star_that_a_program_gives_is_filled_exactly() {
    for seed in 0..20 {
        let count = 3 + seed;
        let corners = Vec::from_iter((0..count).map(|nth| {
            let radius = 0.15 + 0.14 * (f64::from(nth * 31 + seed) * 12.9898).sin();
            DVec2::from_angle(TAU * f64::from(nth) / f64::from(count)) * radius
        }));
        let edges = corners.iter().map(|corner| Edge { to: Some(corner.to_array()), ..Edge::default() }).collect();
        let cloth = Cloth { outline: Some(Outline { edges, spacing: 0.05 }), ..Cloth::default() };
        let scene = Description { cloth: vec![cloth], ..Description::default() };
        let run = Run(Simulation::from_description(&scene, BackendKind::Reference).unwrap());
        let area = corners.iter().zip(corners.iter().cycle().skip(1)).map(|(a, b)| a.perp_dot(*b) / 2.0).sum();
        assert_near(
            faces(&run, "cloth0").iter().map(|&[a, b, c]| (b - a).cross(c - a).z.abs() / 2.0).sum(),
            area,
            1e-9,
        );
    }
}

#[test]
fn the_warp_of_an_outline_runs_along_y() {
    for (turn, [width, height], edge, modulus) in [(0, [0.1, 0.4], "top", 80.0), (90, [0.4, 0.1], "right", 20.0)] {
        let text = format!(
            "world.drag = 30\n[[cloth]]\noutline = {{ spacing = 0.05, edges = {} }}\nrotation = [0, 0, {turn}]\n\
             pin_groups = ['{edge}']\nstretch = {{ warp = 80, weft = 20, shear = 10 }}\nself_collision = false",
            rectangle(width, height)
        );
        let mut run = on_cpu(&text);
        let before = mean(&run.x()).y;
        // A strip that hangs by its own weight drops on average by a third of density g L² / modulus.
        assert_near(before - mean(&run.steps(40).x()).y, 0.2 * G * 0.16 / modulus / 3.0, 0.1);
    }
}

#[test]
fn a_dart_makes_a_disc_into_a_cone_that_points_forwards() {
    // The dart takes a sixth of the rim, and reaches the centre. The cone's rim then has five sixths of the radius.
    let dart = format!("darts = [{{ width = {}, depth = {} }}]", TAU * 0.1 / 6.0, 0.1 * (PI / 6.0).cos());
    let text = format!(
        "{AT_REST}\n[[cloth]]\nself_collision = false\nbend = 1e-4\noutline.spacing = 0.03\n\
         outline.edges = [{{ to = [0.1, 0], through = [0, -0.1], {dart} }}, {{ to = [-0.1, 0], through = [0, 0.1] }}]"
    );
    for mut run in on_each_backend(&text) {
        let flat = run.x();
        let sewn = run.steps(100).x();
        let at = |radius: f64| {
            let own = flat.iter().zip(&sewn).filter(|(start, _)| (start.truncate().length() - radius).abs() < 1e-4);
            mean(&Vec::from_iter(own.map(|(_, now)| *now)))
        };
        assert_near(at(0.0).z - at(0.1).z, 0.1 * (1.0 - 25.0 / 36.0_f64).sqrt(), 0.1);
    }
}

/// The vertices that start with this X, in order of their height there.
fn column(start: &[DVec3], now: &[DVec3], x: f64) -> Vec<DVec3> {
    let mut own = Vec::from_iter(start.iter().zip(now).filter(|(start, _)| (start.x - x).abs() < 1e-6));
    own.sort_by(|one, other| one.0.y.total_cmp(&other.0.y));
    own.into_iter().map(|(_, now)| *now).collect()
}

#[test]
fn a_longer_edge_gets_a_vertex_for_each_of_its_partners_and_is_gathered() {
    for (length, is_matched) in [(0.26, true), (0.4, false)] {
        let text = format!(
            "{AT_REST}\nseam = [{{ from = ['band', 'right'], to = ['frill', 'left'], time = 0.4 }}]\n\
             [[cloth]]\nname = 'band'\noutline = {{ spacing = 0.04, edges = {} }}\npin_groups = ['left']\n\
             [[cloth]]\nname = 'frill'\noutline = {{ spacing = 0.04, edges = {} }}\nposition = [0.15, 0, 0.01]",
            rectangle(0.1, 0.2),
            rectangle(0.1, length)
        );
        let mut run = on_cpu(&text);
        let start = run.x();
        let now = run.steps(90).x();
        let [band, frill, hem] = [0.05, 0.1, 0.2].map(|x| column(&start, &now, x));
        let length_of = |line: &[DVec3]| line.windows(2).map(|ends| ends[0].distance(ends[1])).sum();
        assert_eq!(band.len() == frill.len(), is_matched);
        assert!(frill.iter().all(|own| band.iter().any(|other| own.distance(*other) < 1e-4)));
        assert_near(length_of(&frill), 0.2, 0.02);
        assert_near(length_of(&hem), length, 0.02);
        assert!(run.steps(210).v().iter().all(|v| v.length() < 0.05));
    }
}

#[test]
fn flip_sews_a_seam_the_other_way() {
    for flip in [false, true] {
        let panel = format!("outline = {{ spacing = 0.05, edges = {} }}\ncollide = false", rectangle(0.1, 0.1));
        let text = format!(
            "{AT_REST}\nseam = [{{ from = ['a', 'right'], to = ['b', 'left'], time = 0.3, flip = {flip} }}]\n\
             [[cloth]]\nname = 'a'\n{panel}\npin_top = 1\n[[cloth]]\nname = 'b'\n{panel}\nposition = [0.2, 0, 0.03]"
        );
        let mut run = on_cpu(&text);
        let start = run.x();
        let sewn = column(&start, &run.steps(25).x(), 0.15);
        assert_near(sewn[0].y, if flip { 0.05 } else { -0.05 }, 0.01);
    }
}

#[test]
fn a_wrong_outline_is_refused_by_name() {
    let with_dart = |dart: &str| format!("{{ to = [1, 0], darts = [{dart}] }}, {{ to = [0, 1] }}, {{ to = [0, 0] }}");
    for (edges, said) in [
        (
            "{ to = [1, 0] }, { name = 'a', to = [0, 1] }, { to = [1, 1] },\n{ name = 'b', to = [0, 0] }",
            "scene:4:1: in `front`, the outline crosses itself: edge 3 (`b`) meets edge 1 (`a`)",
        ),
        ("{ to = [1, 0] }, { to = [0, 0] }", "crosses itself"),
        ("{ to = [1, 0] }, { to = [0, 0], control = [[-1, 1], [2, 1]] }", "(`edge1`) meets itself"),
        ("", "needs `edges` that enclose an area"),
        ("{ to = [1, 0] }, { name = 'a' }", "an edge needs `to`"),
        ("{ to = [0, 0] }, { to = [1, 0] }, { to = [0, 1] }, { to = [0, 0] }", "edge 0 ends where it starts"),
        ("{ to = [1, 0] }, { to = [0, 0], through = [2, 0] }", "no arc passes through them"),
        ("{ to = [1, 0] }, { to = [0, 0], through = [2, 1], control = [[0, 1]] }", "both `control` and `through`"),
        ("{ name = 'a', to = [1, 0] }, { to = [1, 1] }, { name = 'a', to = [0, 1] }, { to = [0, 0] }", "named `a`"),
        (&with_dart("{ at = 0.01 }"), "this dart reaches another, or an end of its edge"),
        (&with_dart("{ depth = 2 }"), "make the dart smaller"),
        ("{ to = [1e3, 0] }, { to = [0, 1e3] }, { to = [0, 0] }", "the most is 8,000,000; make `spacing` larger"),
        ("{ to = [1e30, 0] }, { to = [0, 1e-30] }, { to = [0, 0] }", "in `front`"),
    ] {
        let scene = Scene::from_toml(&format!("[[cloth]]\nname = 'front'\noutline.edges = [{edges}]")).unwrap();
        let error = Simulation::new(&scene, BackendKind::Reference).err().unwrap().to_string();
        assert!(error.contains(said), "{error}");
    }
}

fn garment(pattern: &str, keys: &str) -> Run {
    let folder = Folder::with(&[("skirt.json", pattern), ("s.toml", &format!("{AT_REST}\n{GARMENT}\n{keys}"))]);
    let description = Scene::load(folder.path("s.toml")).unwrap().description().unwrap();
    Run(Simulation::from_description(&description, BackendKind::Cpu).unwrap())
}

#[test]
fn a_garments_panels_have_the_files_shapes_and_places_and_face_outwards() {
    let run = garment(SKIRT, "scale = 2\nposition = [1, 0, 0]");
    assert_eq!(Vec::from_iter(run.0.bodies()), ["skirt.front", "skirt.back"]);
    // Each is a trapezium with a segment of a circle added at the hem, and a curve taken out at the waist.
    let with_hem = 35.0 * 30.0 + 52.0 * 52.0 * (20.0_f64 / 52.0).asin() - 20.0 * 48.0;
    for (panel, side, waist) in [("skirt.front", 1.0, 30.0), ("skirt.back", -1.0, 30.0 * 3.0 * 0.525)] {
        assert_near(area_vector(&run, panel).z, side * (with_hem - waist) * 4e-4, 0.002);
        assert!(mean(&run.x_of(panel)).with_y(0.0).distance(DVec3::new(1.0, 0.0, 0.3 * side)) < 0.005);
        assert_near(run.x_of(panel).iter().map(|x| x.y).fold(f64::MAX, f64::min), 0.92, 0.002);
    }

    // About X first, which takes +Z to −Y, and then about Z, which takes that to +X.
    let turned = garment(&SKIRT.replacen("\"rotation\": [0, 0, 0]", "\"rotation\": [90, 0, 90]", 1), "");
    assert!(area_vector(&turned, "skirt.front").normalize().distance(DVec3::X) < 1e-5);
    let older = garment(&SKIRT.replace("\"normalized_edge_loops\": true,", ""), "");
    assert_near(area_vector(&older, "skirt.back").z, -area_vector(&garment(SKIRT, ""), "skirt.back").z, 1e-3);
    assert_eq!(garment(&format!("\u{feff}{}", SKIRT.replace('\n', "\r\n")), "").x(), garment(SKIRT, "").x());
}

#[test]
fn a_stitch_joins_the_start_of_one_edge_to_the_end_of_the_other_unless_it_is_right_wrong() {
    let crossed = SKIRT.replace("\"edge\": 2 }]", "\"edge\": 2 }, \"right_wrong\"]");
    // The first vertices of a panel are those of its border, so its corners are found by where they start.
    for (pattern, partner) in [(SKIRT, [0.2, 0.5, -0.15]), (crossed.as_str(), [0.15, 0.8, -0.15])] {
        let mut run = garment(pattern, "collide = false\nself_collision = false");
        let start = run.x();
        let now = run.steps(25).x();
        let [hem, other] = [[0.2, 0.5, 0.15], partner]
            .map(|point| now[start.iter().position(|x| x.distance(point.into()) < 1e-6).unwrap()]);
        assert!(hem.distance(other) < 1e-4, "{hem} and {other}");
    }
}

#[test]
fn a_garment_is_pinned_as_one_piece() {
    for (keys, is_pinned) in [
        ("pin_top = 0.25", (|x| x.y >= 0.715) as fn(DVec3) -> bool),
        ("pin_boxes = [{ min = [-1, 0, 0], max = [1, 1, 1] }]", |x| x.z > 0.0),
        ("pin_groups = ['back.edge0']", |x| x.z < 0.0 && (x.x + 0.2 - (x.y - 0.5) / 6.0).abs() < 1e-6),
    ] {
        let run = garment(SKIRT, &format!("velocity = [1, 0, 0]\n{keys}"));
        assert!(run.x().into_iter().zip(run.v()).all(|(x, v)| (v.x == 0.0) == is_pinned(x)), "{keys}");
    }
}

#[test]
fn a_garment_shrinks_in_the_panels_that_it_names() {
    let apart = SKIRT.replace("stitches", "unused");
    let mut run = garment(&apart, "shrink = 0.2\nshrink_groups = ['back']\nself_collision = false\ncollide = false");
    let before = ["skirt.front", "skirt.back"].map(|panel| area_vector(&run, panel).z);
    assert_near(area_vector(run.steps(65), "skirt.front").z, before[0], 1e-3);
    assert_near(area_vector(&run, "skirt.back").z, before[1] * 0.64, 0.01);
}

#[test]
fn a_snapshot_holds_a_garments_pattern_and_the_backends_agree_on_it() {
    let folder = Folder::with(&[("skirt.json", SKIRT), ("s.toml", GARMENT)]);
    folder.muslin("compare s.toml --steps 2", 0);
    let set = "--backend cpu --set garment.skirt.material=silk";
    let whole = folder.json(&format!("run s.toml --steps 4 {set}"));
    folder.muslin(&format!("run s.toml --steps 2 --save half.muslin {set}"), 0);
    std::fs::remove_file(folder.path("skirt.json")).unwrap();
    assert_eq!(folder.json("run half.muslin --steps 2 --backend cpu")["hash"], whole["hash"]);
}

#[test]
fn a_stored_snapshot_of_a_garment_still_fits_its_mesh() {
    // It was saved at step 0, so its positions are those that the panels are meshed with.
    let stored = Scene::load(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/garment.muslin")).unwrap();
    let saved = Run(Simulation::new(&stored, BackendKind::Reference).unwrap());
    let fresh = Run(Simulation::from_description(&stored.description().unwrap(), BackendKind::Reference).unwrap());
    assert!(farthest(&saved.x(), &fresh.x()) < 1e-6);
}

#[test]
fn a_wrong_garment_is_refused_at_its_key() {
    for (old, new, said) in [
        ("\"edge\": 2", "\"edge\": 7", "s.toml:3:1: stitch 0 names the missing edge `edge7` of `back`"),
        ("\"panel\": \"back\"", "\"panel\": \"bak\"", "stitch 0 names the missing panel `bak`; did you mean `back`?"),
        ("[15, 30], [-15, 30]", "[-15, 30], [15, 30]", "s.toml:3:1: in `skirt.front`, the outline crosses itself"),
        ("[1, 2] }", "[1, 9] }", "in `skirt.json`: edge 1 of panel `front` names vertex 9"),
        ("[1, 2] }", "[0, 2] }", "edge 1 of panel `front` does not start where edge 0 ends"),
        ("quadratic", "spiral", "at `pattern.panels.front.edges[2].curvature.type`, unknown variant `spiral`"),
        ("[52, 0, 1]", "[5, 0, 1]", "the radius 5 is under half of the chord"),
        ("\"stitches\":", "\"stitches\"", "this is not valid JSON: expected `:` at line 27"),
        ("\"pattern\"", "\"asset\"", "this is not a pattern in GarmentCode's format: missing field `pattern`"),
        ("meter\": 100", "meter\": 0.001", "s.toml:4:1: the panels come to"),
    ] {
        let folder = Folder::with(&[("skirt.json", &SKIRT.replacen(old, new, 1)), ("s.toml", GARMENT)]);
        let (_, error) = folder.muslin("check s.toml", 2);
        assert!(error.contains(said), "{error}");
    }
    let scene = format!("[[cloth]]\ngrid.vertices = [2, 2]\n{GARMENT}\nscoop = 0.5");
    let folder = Folder::with(&[("skirt.json", SKIRT), ("s.toml", &scene)]);
    let (_, warned) = folder.muslin("check s.toml", 0);
    assert_eq!(warned.matches("s.toml:8:1: `scoop`").count(), 1, "{warned}");
    let (_, error) = folder.muslin("check s.toml --set garment.0.model=springs", 2);
    assert!(error.contains("--set garment.0.model=springs: cloth made of springs needs"), "{error}");
}
