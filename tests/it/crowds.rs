//! Particles with more contacts than their lists have room for.

use glam::DVec3;
use muslin::{BackendKind, Scene, Simulation};

use crate::support::{Folder, Run, mean, on_each_backend};

const WEIGHTLESS: &str = "world.gravity = [0, 0, 0]\ntime.substeps = 6\n";

/// Particles that fly every way in a 2 cm box. The first body's mass is three times the second's.
fn crowd(kinds: [&str; 2]) -> String {
    let body = |(kind, mass): (&str, f64)| {
        let keys = "velocity_spread = [1, 1, 1]\nscatter = { min = [0, 0, 0], max = [0.02, 0.02, 0.02], count = 160 }";
        format!("[[particles]]\nkind = '{kind}'\nmass = {mass}\n{keys}\n")
    };
    WEIGHTLESS.to_owned() + &[(kinds[0], 0.012), (kinds[1], 0.004)].map(body).concat()
}

/// A grain that lands at 1 m/s on eight sheets, with more triangles near it than its list holds. Twelve would take the
/// impact zones past the limit that Mesa's software driver puts on loops.
fn grain_on_a_pile() -> String {
    let sheet = |nth: u32| {
        let keys = "grid = { size = [0.1, 0.1], vertices = [8, 8] }\ndensity = 0.2\nthickness = 0.001";
        format!("[[cloth]]\n{keys}\nposition = [0, {}, 0]\nrotation = [0, {}, 0]\n", -0.0011 * f64::from(nth), 7 * nth)
    };
    let grain = "[[particles]]\nkind = 'grain'\npositions = [[0.001, 0.011, 0.002]]\nvelocity = [0.1, -1, 0]\n";
    format!("{WEIGHTLESS}{grain}{}", String::from_iter((0..8).map(sheet)))
}

/// Fine liquid among a crowd of larger grains, which it meets as balls.
const AMONG_BALLS: &str = "
    [[particles]]
    kind = 'liquid'
    radius = 0.004
    mass = 0.004
    velocity = [0.3, 0, 0]
    scatter = { min = [0, 0, 0], max = [0.06, 0.06, 0.06], count = 100 }
    [[particles]]
    kind = 'grain'
    scatter = { min = [0, 0, 0], max = [0.04, 0.04, 0.04], count = 200 }";

#[test]
fn a_crowd_keeps_its_momentum() {
    for kinds in [["grain", "grain"], ["liquid", "liquid"], ["grain", "liquid"]] {
        let momentum = |run: &Run| 3.0 * mean(&run.v()[..160]) + mean(&run.v()[160..]);
        for mut run in on_each_backend(&crowd(kinds)) {
            let [before, first] = [momentum(&run), run.v()[0]];
            let change = momentum(run.steps(3)).distance(before);
            assert!(change < 1e-4 && run.v()[0].distance(first) > 0.05, "{kinds:?}: {change}");
        }
    }
}

#[test]
fn a_grain_is_slowed_by_the_last_of_hundreds_of_neighbours() {
    // The 300 pins are just out of reach behind the grain, and the one that it runs into has the highest number.
    let pins = Vec::from_iter(1..=301);
    let text = format!(
        "{WEIGHTLESS}[[particles]]\nkind = 'grain'\npins = {pins:?}\npositions = [[0, 0, 0], {} [0.0201, 0, 0]]\n\
         velocities = [[0.05, 0, 0], {}]",
        "[-0.025, 0, 0],".repeat(300),
        "[0, 0, 0],".repeat(301)
    );
    on_each_backend(&text).for_each(|mut run| assert!(run.steps(6).v()[0].x < 0.04, "{}", run.v()[0]));
}

#[test]
fn a_grain_stops_every_scrap_that_hits_it() {
    // The scraps close in on a pinned grain, by 1 mm in a step. They have 2,000 triangles, and a list holds 256.
    let scrap = |nth: u32| {
        let place = DVec3::Y.rotate_x(f64::from(nth * 9).to_radians()) * 0.0101;
        let keys = "grid = { size = [0.02, 0.001], vertices = [2, 26] }\nthickness = 0.00001";
        format!("[[cloth]]\n{keys}\nposition = {place}\nvelocity = {}\nrotation = [{}, 0, 0]\n", -6.0 * place, nth * 9)
    };
    let grain = "[[particles]]\nkind = 'grain'\npositions = [[0, 0, 0]]\npins = [0]\n";
    let scraps = String::from_iter((0..40).map(scrap));
    for mut run in on_each_backend(&format!("world.gravity = [0, 0, 0]\ntime.substeps = 1\n{grain}{scraps}")) {
        run.steps(1);
        for name in (0..40).map(|nth| format!("cloth{nth}")) {
            assert!(mean(&run.x_of(&name)).length() > 0.0096, "{name}");
        }
    }
}

#[test]
fn liquid_among_more_balls_than_it_can_list_keeps_its_momentum() {
    let momentum = |run: &Run| 0.004 * 100.0 * mean(&run.v()[..100]) + 0.008 * 200.0 * mean(&run.v()[100..]);
    for mut run in on_each_backend(&format!("{WEIGHTLESS}{AMONG_BALLS}")) {
        assert!(momentum(run.steps(3)).distance(DVec3::X * 0.12) < 1e-4, "{}", momentum(&run));
        assert!(mean(&run.v()[..100]).x < 0.25);
    }
}

#[test]
fn the_backends_agree_where_lists_are_too_short_and_the_gpu_repeats() {
    for text in [crowd(["grain", "liquid"]), grain_on_a_pile(), format!("{WEIGHTLESS}{AMONG_BALLS}")] {
        let report = Folder::with(&[("s.toml", &text)]).json("compare s.toml --steps 2");
        assert_eq!(report["pass"], true, "{report}");
        let scene = Scene::from_toml(&text).unwrap();
        let hash = || Run(Simulation::new(&scene, BackendKind::Gpu).unwrap()).steps(2).0.hash().unwrap();
        assert_eq!(hash(), hash());
    }
}

#[test]
fn a_crowd_goes_on_from_a_snapshot_to_the_same_bits() {
    let folder = Folder::with(&[("s.toml", &crowd(["grain", "grain"]))]);
    for backend in ["cpu", "gpu"] {
        let hash = |line: &str| folder.json(&format!("run {line} --backend {backend}"))["hash"].clone();
        hash("s.toml --steps 1 --save s.muslin");
        assert_eq!(hash("s.muslin --steps 3"), hash("s.toml --steps 4"));
    }
}
