//! Cloth and rope never pass through cloth or rope, however thin they are.

use glam::DVec3;
use muslin::{BackendKind, Scene, Simulation};
use proptest::prelude::*;

use crate::properties::{seeded, vector, word};
use crate::support::{Folder, G, Run, assert_near, farthest, mean, on_each_backend, on_fast_backends, triangles};

const WEIGHTLESS: &str = "world.gravity = [0, 0, 0]";
const FLOOR: &str = "[[collider]]\nshape = 'plane'\nfriction = 0.6";

/// A scene with the edges and triangles of its cloth and ropes, by which to count crossings without the solver's help.
struct Watched {
    text: String,
    edges: Vec<[usize; 2]>,
    faces: Vec<[usize; 3]>,
}

impl Watched {
    /// The scene must have no particles. `ropes` gives the number of links in each of its ropes.
    fn new(text: String, ropes: &[usize]) -> Self {
        let (_, faces) = triangles(&Folder::with(&[("s.toml", &text)]), "--steps 0 --backend cpu");
        let sides = faces.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        let mut edges = Vec::from_iter(sides.map(|[p, q]| [p.min(q), p.max(q)]));
        edges.sort_unstable();
        edges.dedup();
        let mut first = edges.iter().map(|[_, last]| last + 1).max().unwrap_or(0);
        for links in ropes {
            edges.extend((first..first + links).map(|at| [at, at + 1]));
            first += links + 1;
        }
        Self { text, edges, faces }
    }

    /// How many times an edge passes through a triangle with which it shares no vertex, by signed volumes in f64.
    fn crossings(&self, run: &Run) -> usize {
        let x = run.x();
        let is_left = |[a, b, c, d]: [usize; 4]| (x[b] - x[a]).cross(x[c] - x[a]).dot(x[d] - x[a]) > 1e-18;
        let pierces = |[p, q]: [usize; 2], &[a, b, c]: &[usize; 3]| {
            let goes_through = |p, q| {
                is_left([a, b, c, q])
                    && is_left([a, c, b, p])
                    && [[a, b], [b, c], [c, a]].iter().all(|&[from, to]| is_left([p, q, from, to]))
            };
            ![a, b, c].iter().any(|&corner| corner == p || corner == q) && (goes_through(p, q) || goes_through(q, p))
        };
        self.edges.iter().map(|&edge| self.faces.iter().filter(|face| pierces(edge, face)).count()).sum()
    }

    /// The most crossings after any of so many steps.
    fn worst(&self, run: &mut Run, steps: u32) -> usize {
        (0..steps).map(|_| self.crossings(run.steps(1))).max().unwrap()
    }

    fn on(&self, backend: BackendKind) -> Run {
        Run(Simulation::new(&Scene::from_toml(&self.text).unwrap(), backend).unwrap())
    }
}

fn sheet(vertices: u32, size: f64, keys: &str) -> String {
    format!("[[cloth]]\ngrid = {{ size = [{size}, {size}], vertices = [{vertices}, {vertices}] }}\n{keys}\n")
}

/// Sheets and ropes, each in a storey of its own so that they start clear, thrown at each other and at a collider.
fn jumble() -> impl Strategy<Value = (String, Vec<usize>)> {
    let fabric = word(&["", "bend = 0", "material = 'silk'", "stretch = 50", "friction = 0", "density = 2"]);
    let sheets = proptest::collection::vec((4..11_u32, vector(180.0), 0.0005..0.004, fabric, -15.0..0.0), 2..4);
    let ropes = proptest::collection::vec((3..14_usize, vector(0.15), -15.0..0.0), 0..3);
    let shape =
        word(&["'plane'", "'sphere'\nradius = 0.12", "'box'\nsize = [0.2, 0.1, 0.3]", "'capsule'\nradius = 0.03"]);
    (sheets, ropes, shape, vector(60.0)).prop_map(|(sheets, ropes, shape, turn)| {
        let mut text = format!("time.substeps = 20\n{FLOOR}\nposition = [0, -0.3, 0]\n");
        text += &format!("[[collider]]\nshape = {shape}\nposition = [0, -0.25, 0]\nrotation = {turn}\n");
        let mut heights = (1..).map(|storey| 0.45 * f64::from(storey));
        for ((vertices, rotation, thickness, fabric, speed), y) in sheets.into_iter().zip(&mut heights) {
            let speed: f64 = speed * y;
            let place =
                format!("position = [0, {y}, 0]\nrotation = {rotation}\nvelocity = [0, {}, 0]", speed.max(-30.0));
            text += &sheet(vertices, 0.3, &format!("{place}\nthickness = {thickness}\n{fabric}"));
        }
        for ((links, arm, speed), y) in ropes.iter().zip(heights) {
            let arm = DVec3::from(serde_json::from_str::<[f64; 3]>(arm).unwrap());
            let points = format!("[{}, {}]", DVec3::Y * y - arm, DVec3::Y * y + arm);
            text += &format!("[[rope]]\npoints = {points}\nsubdivide = {links}\nvelocity = [0, {}, 0]\n", speed * 2.0);
        }
        (text, ropes.iter().map(|(links, ..)| *links).collect())
    })
}

fn assert_never_crosses((text, ropes): (String, Vec<usize>), backend: BackendKind, steps: u32) {
    let watched = Watched::new(text, &ropes);
    assert_eq!(watched.worst(&mut watched.on(backend), steps), 0);
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn sheets_and_ropes_that_are_thrown_together_never_cross_on_the_cpu(scene in jumble()) {
        assert_never_crosses(scene, BackendKind::Cpu, 30);
    }
}

proptest! {
    #![proptest_config(seeded(3))]

    #[test]
    fn sheets_and_ropes_that_are_thrown_together_never_cross_on_the_gpu(scene in jumble()) {
        assert_never_crosses(scene, BackendKind::Gpu, 15);
    }
}

#[test]
fn a_thin_strip_folds_without_crossing_comes_to_rest_and_unfolds_when_lifted() {
    let lift = "[[collider]]\nname = 'hand'\nshape = 'sphere'\nradius = 0.001\nposition = [1, 1, 1]\nloop = false\n\
                keyframes = [{ time = 0.6, position = [1, 0.2, 1] }, { time = 2 }, { time = 3, position = [1, 1.5, 1] }]";
    // It is woven, since a strip of so few rigid triangles can lock in a kink, as paper does.
    let strip = "[[cloth]]\nthickness = 0.0005\nbend = 2e-6\nstretch = 2000\ngrid = { size = [0.1, 0.8], vertices = [5, 33] }\n\
                 rotation = [87, 0, 3]\nposition = [0, 0.42, 0]\npins = [2]\npins_follow = 'hand'";
    let watched = Watched::new(format!("world.drag = 4\n{FLOOR}\n{lift}\n{strip}"), &[]);
    let without = Watched::new(format!("{}\nself_collision = false", watched.text), &[]);
    assert!(without.worst(&mut without.on(BackendKind::Cpu), 45) > 0);
    assert_eq!(watched.worst(&mut watched.on(BackendKind::Gpu), 45), 0);

    let mut run = watched.on(BackendKind::Cpu);
    assert_eq!(watched.worst(&mut run, 100), 0);
    let moved = farthest(&run.x(), &run.steps(20).x());
    assert!(moved < 0.002, "the heap moved by {moved} m");
    assert_eq!(watched.worst(&mut run, 150), 0);
    let x = run.x();
    assert_near(x[2].distance(x[162]), 0.8, 0.02);
}

#[test]
fn thin_sheets_that_clash_at_thirty_metres_a_second_keep_apart_and_keep_their_momentum() {
    let thrown = "thickness = 0.0005\nposition = [0.05, 0.4, 0]\nrotation = [20, 35, 0]\nvelocity = [0, -30, 0]";
    let text = format!("{WEIGHTLESS}\n{}{}", sheet(7, 0.5, "thickness = 0.0005"), sheet(7, 0.5, thrown));
    let watched = Watched::new(text, &[]);
    for mut run in on_each_backend(&watched.text) {
        assert_eq!(watched.worst(&mut run, 4), 0);
        // A vertex has a third of the mass of each of its triangles, which are all alike.
        let v = run.v();
        assert_near(-mean(&Vec::from_iter(watched.faces.iter().flatten().map(|&corner| v[corner]))).y, 15.0, 1e-3);
        assert!(mean(&v[..49]).y < -6.0);
    }
}

#[test]
fn layers_that_touch_fall_freely_and_then_lie_the_mean_of_their_thicknesses_apart() {
    let lower = sheet(6, 0.3, "name = 'lower'\nthickness = 0.001\nposition = [0, 1, 0]");
    let upper = sheet(5, 0.2, "name = 'upper'\nthickness = 0.003\nposition = [0, 1.002, 0]\nrotation = [0, 30, 0]");
    for mut run in on_each_backend(&format!("{lower}{upper}{FLOOR}")) {
        assert_near(-mean(&run.steps(24).v()).y, G * 0.4, 1e-3);
        assert_near(mean(&run.steps(24).x_of("upper")).y, 0.0005 + 0.002, 0.02);
    }
}

#[test]
fn layers_hold_on_a_slope_that_is_less_steep_than_their_friction() {
    let bed = sheet(5, 1.0, "friction = 0.8\npin_boxes = [{ min = [-1, -1, -1], max = [1, 1, 1] }]");
    let lower = sheet(6, 0.4, "friction = 0.8\nposition = [0, 0.004, 0]\nrotation = [0, 20, 0]");
    let upper = sheet(4, 0.2, "name = 'upper'\nfriction = 0.8\nposition = [0, 0.008, 0]");
    for mut run in on_each_backend(&format!("world.gravity = [4, -9, 0]\n{bed}{lower}{upper}")) {
        let crept = mean(&run.steps(30).x_of("upper")).x;
        assert!(crept.abs() < 0.0005, "{crept} m in half a second");
    }
}

#[test]
fn sheets_that_start_too_close_part_gently() {
    let upper = sheet(5, 0.2, "name = 'upper'\nthickness = 0.02\nposition = [0, 0.002, 0]");
    for mut run in on_each_backend(&format!("{WEIGHTLESS}\n{}{upper}", sheet(5, 0.2, "thickness = 0.02"))) {
        let x = run.steps(6).x();
        assert!(mean(&x[25..]).y - mean(&x[..25]).y > 0.0199);
        assert!(run.v().iter().all(|v| v.length() < 0.1), "{:?}", run.v());
    }
}

#[test]
fn a_rope_hangs_on_a_rope_between_their_particles() {
    let text = "world.drag = 2\n[[rope]]\npoints = [[-0.5, 0, 0], [0.5, 0, 0]]\nsubdivide = 5\npins = [0, 5]\nfriction = 0.8\n\
                [[rope]]\nname = 'thrown'\npoints = [[0, 0.1, -0.5], [0, 0.1, 0.5]]\nsubdivide = 9\nfriction = 0.8";
    for mut run in on_each_backend(text) {
        let x = run.steps(50).x_of("thrown");
        assert!(x[4].y > -0.1 && x[0].y < -0.3 && x[9].y < -0.3, "{x:?}");
    }
}

/// A tight overhand knot takes up 10.1 diameters of rope (Pierański, Przybył and Stasiak 2001).
#[test]
fn a_knot_pulls_tight_and_holds() {
    let mut run = Run(Simulation::new(&Scene::load("knot").unwrap(), BackendKind::Cpu).unwrap());
    let x = run.steps(300).x();
    let length: f64 = x.windows(2).map(|link| link[0].distance(link[1])).sum();
    assert_near((length - x[0].distance(x[x.len() - 1])) / 0.022, 10.1, 0.2);
}

#[test]
fn a_sheet_that_starts_through_another_comes_out() {
    let bowl = "[[cloth]]\nlathe = { profile = [[0.01, -0.02], [0.06, 0], [0.15, 0.03]], spacing = 0.025 }";
    let text = format!("{WEIGHTLESS}\nworld.drag = 2\n{}{bowl}", sheet(14, 0.4, "position = [0.01, 0.001, 0]"));
    let watched = Watched::new(text, &[]);
    for mut run in on_fast_backends(&watched.text) {
        let start = run.x();
        assert!(watched.crossings(&run) > 20);
        assert_eq!(watched.crossings(run.steps(30)), 0);
        assert!(farthest(&start, &run.x()) < 0.2);
    }
}

#[test]
fn cloth_that_a_collider_crushes_against_the_floor_stays_uncrossed() {
    let press = "[[collider]]\nshape = 'box'\nsize = [0.15, 0.1, 0.15]\nposition = [0, 0.2, 0]\nloop = false\n\
                 keyframes = [{ time = 0.3, position = [0, 0.049, 0] }, { time = 0.6, position = [0, 0.2, 0] }]";
    let layers = (1..4).map(|nth| sheet(9, 0.3, &format!("position = [0, 0.0{nth}, 0]\nrotation = [0, {nth}7, 0]")));
    let watched = Watched::new(format!("{FLOOR}\n{press}\n{}", String::from_iter(layers)), &[]);
    assert_eq!(watched.worst(&mut watched.on(BackendKind::Cpu), 45), 0);
}

#[test]
fn a_grain_at_a_hundred_metres_a_second_does_not_pass_through_cloth() {
    let grain = "[[particles]]\nname = 'grain'\nkind = 'grain'\nradius = 0.002\npositions = [[0.013, 0.5, 0.02]]\n\
                 velocity = [0, -100, 0]\n";
    let bed = sheet(6, 0.5, "thickness = 0.0005\npin_boxes = [{ min = [-1, -1, -1], max = [1, 1, 1] }]");
    for mut run in on_each_backend(&format!("time.substeps = 20\n{grain}{bed}")) {
        assert!(run.steps(3).x_of("grain")[0].y > 0.0);
    }
}

#[test]
fn the_pieces_of_a_torn_sheet_land_on_each_other_without_crossing() {
    let hung =
        "stretch = 20\ntear_strain = 0.15\ndensity = 1\nrotation = [80, 0, 10]\nposition = [0, 0.4, 0]\npins = [0, 9]";
    let folder = Folder::with(&[("s.toml", &format!("world.drag = 2\n{FLOOR}\n{}", sheet(10, 0.5, hung)))]);
    let report = folder.json("run s.toml --backend cpu --steps 120");
    assert!(report["bodies"][0]["particles"].as_u64().unwrap() > 100, "{report}");
    assert_eq!(report["crossings"], 0);
}
