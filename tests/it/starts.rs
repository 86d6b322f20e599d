//! Bodies that start in a collider, or in each other.

use glam::DVec3;

use crate::support::{Run, assert_near, mean, on_each_backend, on_fast_backends};

const WEIGHTLESS: &str = "world.gravity = [0, 0, 0]";
/// In m/s: about three times the speed at which the manual says that things are moved out.
const GENTLE: f64 = 5.0;

fn top_speed(run: &mut Run, steps: u32) -> f64 {
    (0..steps).flat_map(|_| run.steps(1).v()).map(DVec3::length).fold(0.0, f64::max)
}

#[test]
fn whatever_starts_half_under_the_floor_comes_out_gently() {
    let block = "block = { origin = [0, -0.05, 0], counts = [4, 6, 4], jitter = 0.001 }";
    for body in [
        "[[cloth]]\ngrid = { vertices = [12, 12] }\nrotation = [90, 0, 0]",
        "[[rope]]\npoints = [[0, -0.5, 0], [0, 0.5, 0]]\nsubdivide = 20",
        &format!("[[particles]]\nkind = 'grain'\n{block}"),
        &format!("[[particles]]\nkind = 'liquid'\n{block}"),
        &format!("[[particles]]\n{block}"),
    ] {
        for mut run in on_each_backend(&format!("[[collider]]\nshape = 'plane'\n{body}")) {
            let speed = top_speed(&mut run, 24);
            // Particles have no constraints to whip them, so they are no faster than their fall from the top of the block.
            let gentle = if body.contains("particles") { 1.5 } else { GENTLE };
            assert!(speed < gentle && run.x().iter().all(|x| x.y > 0.0), "{speed} m/s: {body}");
        }
    }
}

#[test]
fn cloth_and_rope_that_start_in_a_solid_come_out_gently() {
    let sheet = "[[cloth]]\ngrid = { size = [0.6, 0.6], vertices = [14, 14] }\nposition = [0, 0.05, 0]";
    let rope = "[[rope]]\npoints = [[-0.4, 0.05, 0], [0.4, 0.05, 0.1]]\nsubdivide = 25";
    let solids = [
        ("shape = 'sphere'\nradius = 0.2", (|x| x.length() > 0.2) as fn(DVec3) -> bool),
        ("shape = 'box'\nsize = [0.4, 0.4, 0.4]", |x| x.abs().max_element() > 0.2),
        ("shape = 'box'\nsize = [0.7, 0.7, 0.7]", |x| x.abs().max_element() > 0.35),
    ];
    for (solid, is_outside) in solids {
        for body in [sheet, rope] {
            for mut run in on_fast_backends(&format!("{WEIGHTLESS}\n[[collider]]\n{solid}\n{body}")) {
                let speed = top_speed(&mut run, 45);
                assert!(speed < GENTLE && run.x().into_iter().all(is_outside), "{speed} m/s: {solid}\n{body}");
            }
        }
    }
}

#[test]
fn a_block_of_grains_or_liquid_is_spaced_by_its_diameter_and_lies_still() {
    for kind in ["grain", "liquid"] {
        let text = format!("{WEIGHTLESS}\n[[particles]]\nkind = '{kind}'\nradius = 0.04\nblock.counts = [4, 4, 4]");
        for mut run in on_each_backend(&text) {
            assert_near(run.x()[0].distance(run.x()[1]), 0.08, 1e-6);
            assert!(top_speed(&mut run, 10) < 0.01, "{kind}");
        }
    }
}

#[test]
fn particles_that_are_too_tightly_spaced_part_and_gain_no_speed() {
    for kind in ["grain", "liquid"] {
        let text = format!(
            "{WEIGHTLESS}\n[[particles]]\nkind = '{kind}'\nradius = 0.03\n\
             block = {{ counts = [4, 4, 4], spacing = 0.02, jitter = 0.001 }}"
        );
        let spread = |run: &Run| {
            let (x, centre) = (run.x(), mean(&run.x()));
            x.iter().map(|x| x.distance(centre)).sum::<f64>()
        };
        for mut run in on_each_backend(&text) {
            let tight = spread(&run);
            let speed = top_speed(&mut run, 30);
            // They need three times the room each way.
            let growth = spread(&run) / tight;
            assert!(speed < 0.1 && (2.2..3.8).contains(&growth), "{kind}: {speed} m/s, {growth} times as wide");
        }
    }
}
