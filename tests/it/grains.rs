//! Grains, against Newton, Coulomb and the packing of real spheres.

use std::f64::consts::PI;

use glam::DVec3;

use crate::support::{Folder, assert_near, farthest, mean, on_each_backend, on_fast_backends};

const WEIGHTLESS: &str = "world.gravity = [0, 0, 0]\n";

fn fastest(velocities: &[DVec3]) -> f64 {
    velocities.iter().map(|v| v.length()).fold(0.0, f64::max)
}

fn nearest_pair(points: &[DVec3]) -> f64 {
    let each = points.iter().enumerate().flat_map(|(at, one)| points[..at].iter().map(|other| one.distance(*other)));
    each.fold(f64::MAX, f64::min)
}

#[test]
fn two_grains_of_any_sizes_leave_a_head_on_collision_together() {
    // The second size is in another tier.
    for radius in [0.05, 0.2] {
        let text = format!(
            "{WEIGHTLESS}[[particles]]\nkind = 'grain'\nradius = 0.05\nmass = 1\npositions = [[0, 0, 0]]\nvelocity = [2, 0, 0]\n\
             [[particles]]\nkind = 'grain'\nradius = {radius}\nmass = 3\npositions = [[0.4, 0, 0]]"
        );
        for mut run in on_each_backend(&text) {
            run.steps(30).v().iter().for_each(|v| assert_near(v.x, 2.0 / (1.0 + 3.0), 1e-3));
        }
    }
}

#[test]
fn a_grain_slips_off_another_at_the_angle_of_the_mean_friction() {
    for (share, slips) in [(0.85, false), (1.15, true)] {
        let angle = f64::atan(share * f64::sqrt(0.9 * 0.1));
        let start = DVec3::new(angle.sin(), angle.cos(), 0.0) * 0.1;
        let text = format!(
            "[[particles]]\nkind = 'grain'\nradius = 0.05\npositions = [[0, 0, 0]]\npins = [0]\nfriction = 0.9\n\
             [[particles]]\nkind = 'grain'\nradius = 0.05\npositions = [{start}]\nfriction = 0.1"
        );
        for mut run in on_each_backend(&text) {
            let moved = run.steps(60).x()[1].distance(start);
            assert!(if slips { moved > 0.05 } else { moved < 1e-3 }, "{moved} m at {share} of the angle");
        }
    }
}

#[test]
fn poured_grains_pack_between_random_loose_and_random_close_and_then_lie_still() {
    let text = "[[particles]]\nkind = 'grain'\n\
                block = { origin = [0.025, 0.02, 0.025], counts = [7, 22, 7], spacing = 0.03, jitter = 0.0049 }\n\
                [[collider]]\nshape = 'box'\ninside = true\nsize = [0.23, 2, 0.23]\nposition = [0.115, 1, 0.115]";
    for mut run in on_fast_backends(text) {
        let (low, high, settled) = (DVec3::splat(0.035), DVec3::new(0.195, 0.115, 0.195), run.steps(90).x());
        let inside = settled.iter().filter(|x| x.cmpgt(low).all() && x.cmplt(high).all()).count();
        let packing = inside as f64 * 4.0 / 3.0 * PI * 1e-6 / (high - low).element_product();
        assert!((0.55..0.64).contains(&packing), "{packing}");
        let crept: f64 = run.steps(20).x().iter().zip(&settled).map(|(now, then)| now.distance(*then)).sum();
        assert!(crept / (settled.len() as f64) < 1e-4, "{crept} m in all");
    }
}

#[test]
fn grains_that_start_in_each_other_or_in_a_collider_part_with_no_launch() {
    for collider in ["", "[[collider]]\nshape = 'sphere'\nradius = 0.2\nposition = [0, -0.05, 0]"] {
        let text = format!(
            "{WEIGHTLESS}[[particles]]\nkind = 'grain'\nscatter = {{ max = [0, 0, 0], count = 12 }}\n{collider}"
        );
        for mut run in on_each_backend(&text) {
            assert!(nearest_pair(&run.steps(30).x()) > 0.019);
            assert!(fastest(&run.v()) < 0.5, "{} m/s", fastest(&run.v()));
        }
    }
}

#[test]
fn a_crowd_at_one_point_spreads_repeatably() {
    let text = format!("{WEIGHTLESS}[[particles]]\nkind = 'grain'\nscatter = {{ max = [0, 0, 0], count = 1000 }}");
    let folder = Folder::with(&[("s.toml", &text)]);
    for backend in ["cpu", "gpu"] {
        let [first, again] = [(); 2].map(|()| folder.json(&format!("run s.toml --steps 10 --backend {backend}")));
        assert_eq!((&first["hash"], &first["warnings"]), (&again["hash"], &serde_json::json!([])));
        assert!(first["bodies"][0]["max"][0].as_f64().unwrap() > 0.05, "{first}");
        let mean_square_speed = 2.0 * first["energy"]["kinetic"].as_f64().unwrap() / (1000.0 * 0.008);
        assert!(mean_square_speed < 9.0, "{first}");
    }
}

#[test]
fn a_grain_that_flies_far_off_leaves_the_rest_as_they_would_be() {
    let heap = "[[collider]]\nshape = 'plane'\n[[particles]]\nname = 'heap'\nkind = 'grain'\n\
                block = { origin = [0, 0.01, 0], counts = [4, 4, 4], spacing = 0.021 }";
    let stray = format!("{heap}\n[[particles]]\nkind = 'grain'\npositions = [[1, 1, 0]]\nvelocity = [1e9, 1e9, 0]");
    for (mut alone, mut run) in on_each_backend(heap).zip(on_each_backend(&stray)) {
        assert!(farthest(&alone.steps(20).x(), &run.steps(20).x_of("heap")) < 1e-5);
        assert!(mean(&run.x_of("particles1")).x > 3e8);
    }
}

#[test]
fn a_body_that_does_not_collide_passes_through_others() {
    let text = format!(
        "{WEIGHTLESS}[[particles]]\nkind = 'grain'\npositions = [[0, 0.1, 0]]\nvelocity = [0, -1, 0]\ncollide = false\n\
         [[particles]]\nkind = 'grain'\npositions = [[0, 0.05, 0]]\n[[cloth]]\ngrid = {{ vertices = [4, 4] }}"
    );
    on_each_backend(&text).for_each(|mut run| assert_near(run.steps(30).x()[0].y, 0.1 - 0.5, 1e-4));
}
