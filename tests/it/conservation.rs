//! Energy, momentum and angular momentum, over random mixes of bodies and features. The seeds are fixed.

use glam::DVec3;
use muslin::{BackendKind, Scene, Simulation};
use proptest::prelude::*;

use crate::properties::{seeded, vector, word};
use crate::support::{Folder, G, Run, farthest, mean, on_each_backend, on_fast_backends};

const RIM: &str = "pin_groups = ['first_row', 'last_row', 'first_column', 'last_column']";
const BALL: &str =
    "lathe = { profile = [[0, 0.1], [0.0707, 0.0707], [0.1, 0], [0.0707, -0.0707], [0, -0.1]], spacing = 0.04 }";
/// In metres. Bodies are stacked this far apart, so that none starts in another.
const STOREY: f64 = 0.3;

#[derive(Clone, Debug)]
enum Body {
    Cloth { keys: String, density: f64 },
    Rope { links: u32, density: f64 },
    Particles { keys: String, radius: f64, mass: f64 },
}

impl Body {
    /// `more` are keys that any body takes.
    fn table(&self, storey: usize, more: &str) -> String {
        let y = STOREY * storey as f64;
        let own = match self {
            Self::Cloth { keys, density } => format!("[[cloth]]\n{keys}\ndensity = {density}\nposition = [0, {y}, 0]"),
            Self::Rope { links, density } => format!(
                "[[rope]]\npoints = [[-0.2, {y}, 0.02], [0.2, {y}, 0.02]]\nsubdivide = {links}\ndensity = {density}"
            ),
            Self::Particles { keys, radius, mass } => {
                let count = (0.06 / radius) as u32;
                format!(
                    "[[particles]]\n{keys}\nradius = {radius}\nmass = {mass}\n\
                     block = {{ origin = [-0.02, {y}, -0.03], counts = {:?}, spacing = {}, jitter = 0.0005 }}",
                    [count; 3],
                    2.2 * radius
                )
            }
        };
        format!("{own}\nname = 'body{storey}'\n{more}\n")
    }

    /// Of each particle, by the manual's rules. Call before the first step.
    fn masses(&self, run: &Run, name: &str) -> Vec<f64> {
        let x = run.x_of(name);
        let mut masses = vec![0.0; x.len()];
        match *self {
            Self::Cloth { density, .. } => {
                for triangle in run.0.triangles(name).unwrap() {
                    let [a, b, c] = triangle.map(|corner| x[corner as usize]);
                    let share = density * (b - a).cross(c - a).length() / 6.0;
                    triangle.iter().for_each(|&corner| masses[corner as usize] += share);
                }
            }
            Self::Rope { links, density } => {
                let ends = (0..links as usize).flat_map(|link| [link, link + 1]);
                ends.for_each(|end| masses[end] += density * 0.4 / f64::from(links) / 2.0);
            }
            Self::Particles { mass, .. } => masses.fill(mass),
        }
        masses
    }
}

fn sheet(features: &'static [&'static str]) -> impl Strategy<Value = Body> {
    let material = word(&["", "material = 'silk'", "material = 'denim'", "material = 'rubber'", "bend = 0"]);
    (6..17, 6..17, material, word(features), 0.06..0.5).prop_map(|(columns, rows, material, feature, density)| {
        let keys = format!("grid = {{ size = [0.5, 0.4], vertices = [{columns}, {rows}] }}\n{material}\n{feature}");
        Body::Cloth { keys, density }
    })
}

fn balloon(inflate: impl Strategy<Value = f64>) -> impl Strategy<Value = Body> {
    (inflate, 100..800, 0.2..0.5).prop_map(|(inflate, stretch, density)| Body::Cloth {
        keys: format!("{BALL}\nstretch = {stretch}\ninflate = {inflate}"),
        density,
    })
}

fn rope() -> impl Strategy<Value = Body> {
    (2..16_u32, 0.02..0.5).prop_map(|(links, density)| Body::Rope { links, density })
}

fn particles() -> impl Strategy<Value = Body> {
    // Cloth stops dust without feeling it, which keeps neither momentum nor energy.
    let kind =
        word(&["kind = 'dust'\ncollide = false", "kind = 'grain'", "kind = 'grain'\nfriction = 0", "kind = 'liquid'"]);
    (kind, 0.012..0.05, 100.0..1500.0).prop_map(|(keys, radius, density): (_, f64, f64)| Body::Particles {
        keys: keys.into(),
        radius,
        mass: density * (2.0 * radius).powi(3),
    })
}

/// Bodies fall on a pinned sheet, and then on a floor. Nothing is stretched at the start, and nothing does work on them.
fn scene_with_no_source() -> impl Strategy<Value = String> {
    let features = &["", "tethers = false", "thickness = 0.02", "tear_strain = 0.3"];
    let pins = word(&[RIM, RIM, "pin_groups = ['first_row', 'last_row']", "pins = [0, 5]"]);
    let falling = prop_oneof![4 => particles(), 2 => sheet(features), 1 => rope(), 1 => balloon(Just(1.0))];
    let surroundings = word(&["", "air = {}", "world.drag = 0.5"]);
    let floor = (0.0..1.0, 0.0..0.9).prop_map(|(friction, restitution)| {
        format!(
            "[[collider]]\nshape = 'plane'\nposition = [0, -0.5, 0]\nfriction = {friction}\nrestitution = {restitution}"
        )
    });
    (surroundings, sheet(features), pins, proptest::collection::vec(falling, 1..3), floor).prop_map(
        |(surroundings, bed, pins, falling, floor)| {
            let falling = String::from_iter((1..).zip(&falling).map(|(storey, body)| body.table(storey, "")));
            format!("{surroundings}\n{}{falling}{floor}", bed.table(0, pins))
        },
    )
}

/// Bodies that close on each other in empty space, and what joins the first two.
fn scene_with_no_outside_force() -> impl Strategy<Value = (String, Vec<Body>)> {
    let features = &["", "damping = 30", "thickness = 0.02"];
    let body = prop_oneof![3 => particles(), 3 => sheet(features), 1 => rope(), 2 => balloon(1.0..1.6)];
    let joint = word(&[
        "",
        "[[spring]]\nfrom = ['body0', 0]\nto = ['body1', 0]\nstiffness = 2\ndamping = 0.01",
        "[[link]]\nfrom = ['body0', 0]\nto = ['body1', 0]",
    ]);
    (proptest::collection::vec((body, vector(0.1)), 2..4), joint).prop_map(|(bodies, joint)| {
        let tables = bodies.iter().enumerate().map(|(storey, (body, spread))| {
            let aside: [f64; 3] = serde_json::from_str(spread).unwrap();
            let velocity = DVec3::from(aside) - DVec3::Y * 0.6 * storey as f64;
            body.table(storey, &format!("velocity = {velocity}"))
        });
        let text = format!("world.gravity = [0, 0, 0]\n{}{joint}", String::from_iter(tables));
        (text, bodies.into_iter().map(|(body, _)| body).collect())
    })
}

/// The log's kinetic and total energy, for each step.
fn energies(text: &str, line: &str) -> Vec<[f64; 2]> {
    let folder = Folder::with(&[("s.toml", text)]);
    folder.muslin(&format!("run s.toml --log energy.csv {line}"), 0);
    let numbers = |row: &str| Vec::from_iter(row.split(',').map(|word| word.parse::<f64>().unwrap()));
    folder.read("energy.csv").lines().skip(1).map(numbers).map(|row| [row[2], row[4]]).collect()
}

/// The energy that constraints store is not counted, but it starts at zero. So the rest can never pass its start.
fn check_energy(text: &str, backend: &str) -> Result<(), TestCaseError> {
    let log = energies(text, &format!("--steps 60 --backend {backend}"));
    let [kinetic, total] = [0, 1].map(|column| log.iter().map(|row| row[column]).fold(f64::MIN, f64::max));
    let gain = total - log[0][1];
    prop_assert!(gain < 1e-3 * kinetic, "it gains {gain} J, and has at most {kinetic} J of motion");
    Ok(())
}

fn check_momenta(text: &str, bodies: &[Body], backend: BackendKind) -> Result<(), TestCaseError> {
    let mut run = Run(Simulation::new(&Scene::from_toml(text)?, backend)?);
    let body_named = |name: &str| &bodies[name["body".len()..].parse::<usize>().unwrap()];
    let masses = Vec::from_iter(run.0.bodies().flat_map(|name| body_named(name).masses(&run, name)));
    let mass: f64 = masses.iter().sum();
    let sum = |each: &dyn Fn(usize) -> DVec3| (0..masses.len()).map(|at| masses[at] * each(at)).sum::<DVec3>();
    // About the centre of mass. With them comes what each would be if nothing cancelled.
    let momenta = |run: &Run| {
        let (x, v) = (run.x(), run.v());
        let centre = sum(&|at| x[at]) / mass;
        let scales = sum(&|at| DVec3::new(1.0, (x[at] - centre).length(), 0.0) * v[at].length());
        ([sum(&|at| v[at]), sum(&|at| (x[at] - centre).cross(v[at]))], scales)
    };
    let ([linear, angular], scales) = momenta(&run);
    let ([linear_after, angular_after], _) = momenta(run.steps(60));
    let [off, turned] = [linear.distance(linear_after) / scales.x, angular.distance(angular_after) / scales.y];
    println!("MOM {off:.5} {turned:.4}");
    // Friction acts on particles that cannot spin, and the spin that it would give them is lost.
    prop_assert!(off < 1e-3 && turned < 0.05, "momentum is off by {off}, and angular momentum by {turned}");
    Ok(())
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn with_no_source_energy_never_grows(text in scene_with_no_source()) {
        check_energy(&text, "cpu")?;
    }

    #[test]
    fn with_no_outside_force_momentum_and_angular_momentum_are_kept((text, bodies) in scene_with_no_outside_force()) {
        check_momenta(&text, &bodies, BackendKind::Cpu)?;
    }
}

proptest! {
    #![proptest_config(seeded(2))]

    #[test]
    fn the_gpu_keeps_them_too(falling in scene_with_no_source(), (adrift, bodies) in scene_with_no_outside_force()) {
        check_energy(&falling, "gpu")?;
        check_momenta(&adrift, &bodies, BackendKind::Gpu)?;
    }
}

#[test]
fn a_heavy_ball_that_is_laid_on_a_pinned_sheet_never_rises_above_its_start() {
    let text = format!(
        "[[particles]]\nname = 'ball'\nkind = 'grain'\nradius = 0.05\npositions = [[0.01, 0.052, 0.013]]\n\
         [[cloth]]\ngrid = {{ vertices = [20, 20] }}\n{RIM}"
    );
    for mut run in on_fast_backends(&text) {
        let heights = Vec::from_iter((0..60).map(|_| run.steps(1).x_of("ball")[0].y));
        assert!(heights.iter().all(|&height| (-0.1..0.052).contains(&height)), "{heights:?}");
    }
}

#[test]
fn a_balloon_adrift_stays_still() {
    let text = format!("world.gravity = [0, 0, 0]\n[[cloth]]\n{BALL}\nmaterial = 'rubber'\ninflate = 1.5");
    for mut run in on_each_backend(&text) {
        let moved = farthest(&run.steps(60).x(), &run.steps(60).x());
        assert!(moved < 1e-3, "{moved} m in a second");
    }
}

#[test]
fn a_balloon_bounces_lower_than_it_fell_and_comes_to_rest() {
    let text = format!(
        "[[collider]]\nshape = 'plane'\nfriction = 0.8\n\
         [[cloth]]\n{BALL}\nmaterial = 'rubber'\ninflate = 1.5\nposition = [0, 0.4, 0]"
    );
    let landing = ((2.0 * 0.3 / G).sqrt() * 60.0) as u64;
    for mut run in on_fast_backends(&text) {
        run.steps(landing + 2);
        let rebound = (0..30).map(|_| mean(&run.steps(1).x()).y).fold(0.0, f64::max);
        assert!((0.13..0.4).contains(&rebound), "{rebound}");
        let rolled = mean(&run.steps(240).x()).distance(mean(&run.steps(60).x()));
        assert!(rolled < 0.01, "{rolled} m in a second");
    }
}
