//! Rigid bodies among cloth, ropes, grains and liquid.

use glam::DVec3;

use super::{FLOOR, WEIGHTLESS};
use crate::support::{Run, assert_near, mean, on_each_backend, on_fast_backends};

const RIM: &str = "pin_groups = ['first_row', 'last_row', 'first_column', 'last_column']";

/// How deep the sheet goes into the crate, which is a cube of this side. Each triangle is sampled finely.
fn depth_in_crate(run: &Run, side: f64) -> f64 {
    let (centre, inverse) = (run.centre("crate"), run.rotation("crate").inverse());
    let x = Vec::from_iter(run.x_of("sheet").iter().map(|&at| inverse * (at - centre)));
    let shares = (0..=20).flat_map(|u| (0..=20 - u).map(move |v| [u, v].map(|each| f64::from(each) / 20.0)));
    let triangles = run.0.triangles("sheet").unwrap();
    let points = triangles.iter().flat_map(|corners| {
        let [a, b, c] = corners.map(|corner| x[corner as usize]);
        shares.clone().map(move |[u, v]| a + (b - a) * u + (c - a) * v)
    });
    points.map(|point| side / 2.0 - point.abs().max_element()).fold(f64::MIN, f64::max)
}

#[test]
fn grains_and_a_crate_share_momentum_and_angular_momentum() {
    let text = format!(
        "{WEIGHTLESS}\nrigid = [{{ name = 'crate', shape = 'box', size = [0.2, 0.2, 0.2], mass = 1 }}]
        [[particles]]\nname = 'sand'\nkind = 'grain'\nradius = 0.01\nmass = 0.03\nvelocity = [2, 0, 0]
        block = {{ origin = [-0.2, 0.02, -0.03], counts = [1, 3, 3], spacing = 0.03, jitter = 0.001 }}"
    );
    let momenta = |run: &Run| {
        let masses = std::iter::repeat_n(0.03, 9).chain([1.0]);
        let each = Vec::from_iter(masses.zip(run.x()).zip(run.v()).map(|((mass, x), v)| (v * mass, x.cross(v) * mass)));
        let spin = run.momentum_of_spin("crate", DVec3::splat(0.2));
        [each.iter().map(|own| own.0.x).sum::<f64>(), spin.z + each.iter().map(|own| own.1.z).sum::<f64>()]
    };
    for mut run in on_each_backend(&text) {
        let before = momenta(&run);
        let after = momenta(run.steps(15));
        assert!(run.velocity("crate").x > 0.2 && run.spin("crate").z < -1.0);
        assert_near(after[0], before[0], 1e-4);
        assert_near(after[1], before[1], 5e-3);
    }
}

#[test]
fn a_coarse_sheet_catches_a_crate_by_its_corner_and_none_shows_through() {
    let text = format!(
        "rigid = [{{ name = 'crate', shape = 'box', size = [0.2, 0.2, 0.2], mass = 2, position = [0.02, 0.4, 0.03], rotation = [45, 0, 35] }}]
        [[cloth]]\nname = 'sheet'\ngrid = {{ vertices = [8, 8] }}\n{RIM}"
    );
    for mut run in on_fast_backends(&text) {
        let deepest = (0..20).map(|_| depth_in_crate(run.steps(2), 0.2)).fold(f64::MIN, f64::max);
        assert!((-0.01..0.0).contains(&deepest) && run.centre("crate").y > 0.0, "{deepest} {}", run.centre("crate"));
    }
}

#[test]
fn a_pinned_sheet_throws_a_ball_back_half_as_high_however_fast_its_frame_rises() {
    for speed in [0.0, 2.0] {
        let velocity = format!("velocity = [0, {speed}, 0]");
        let text = format!(
            "world.drag = 0\ntime.substeps = 60
            collider = [{{ name = 'frame', shape = 'sphere', position = [9, 0, 0], {velocity} }}]
            rigid = [{{ name = 'ball', shape = 'sphere', radius = 0.1, mass = 1, position = [0, 0.5, 0], {velocity} }}]
            [[cloth]]\nname = 'sheet'\ngrid = {{ vertices = [12, 12] }}\npins_follow = 'frame'\n{velocity}\n{RIM}"
        );
        for mut run in on_fast_backends(&text) {
            let heights = Vec::from_iter((0..40).map(|_| run.steps(1).centre("ball").y - run.x_of("sheet")[0].y));
            let lowest = heights.iter().copied().fold(f64::MAX, f64::min);
            let peak = heights[25..].iter().copied().fold(f64::MIN, f64::max);
            assert_near((peak - lowest) / (0.5 - lowest), 0.5, 0.2);
        }
    }
}

#[test]
fn a_ball_does_not_roll_towards_the_rim_of_a_pinned_sheet() {
    let text = format!(
        "world.drag = 2\nrigid = [{{ name = 'ball', shape = 'sphere', radius = 0.1, mass = 2, position = [0.1, 0.11, 0.03] }}]
        [[cloth]]\ngrid = {{ vertices = [24, 24] }}\nself_collision = false\n{RIM}"
    );
    let centre = on_fast_backends(&text).next().unwrap().steps(240).centre("ball");
    assert!(centre.x.hypot(centre.z) < 0.12 && centre.y > 0.0, "{centre}");
}

#[test]
fn a_heavy_crate_lands_by_its_corner_on_a_sheet_that_lies_on_the_floor() {
    let text = format!(
        "{FLOOR}\nrigid = [{{ name = 'crate', shape = 'box', size = [0.2, 0.2, 0.2], mass = 4, position = [0, 0.2, 0], rotation = [20, 0, 10], velocity = [0, -2, 0] }}]
        [[cloth]]\nname = 'sheet'\ngrid = {{ size = [0.8, 0.8], vertices = [8, 8] }}\nposition = [0, 0.005, 0]\nthickness = 0.01"
    );
    for mut run in on_fast_backends(&text) {
        assert!(
            depth_in_crate(run.steps(40), 0.2) < 0.0
                && mean(&run.x_of("sheet")).length() < 0.03
                && run.velocity("crate").length() < 0.01,
            "{}",
            run.centre("crate")
        );
    }
}

#[test]
fn two_ropes_catch_a_log_between_their_particles() {
    let rope =
        |z| format!("{{ points = [[-0.5, 0, {z}], [0.5, 0, {z}]], subdivide = 3, pins = [0, 3], density = 0.3 }}");
    let log = "{ name = 'log', shape = 'capsule', radius = 0.03, length = 0.6, position = [0, 0.2, 0], rotation = [90, 0, 0] }";
    for mut run in on_fast_backends(&format!("rigid = [{log}]\nrope = [{}, {}]", rope(-0.2), rope(0.2))) {
        assert!(run.steps(40).centre("log").y > -0.1, "{}", run.centre("log"));
    }
}

#[test]
fn a_raft_floats_as_archimedes_says() {
    let text = "
        world.drag = 4
        collider = [{ shape = 'box', inside = true, size = [0.2, 1, 0.2], position = [0.1, 0.5, 0.1], friction = 0 }]
        particles = [{ kind = 'liquid', radius = 0.01, block = { origin = [0.01, 0.01, 0.01], counts = [10, 5, 10], jitter = 1e-4 } }]
        rigid = [{ name = 'raft', shape = 'box', size = [0.12, 0.06, 0.12], density = 600, position = [0.1, 0.135, 0.1] }]";
    let draught = 0.06 * 0.6;
    for mut run in on_fast_backends(text) {
        let height = run.steps(70).centre("raft").y;
        let exact = 0.1 + draught * 0.36 - draught + 0.03;
        println!("the raft is {:+.1} mm from Archimedes' height", (height - exact) * 1e3);
        assert!((height - exact).abs() < 0.008, "{height} is not {exact}");
    }
}

#[test]
fn a_drop_of_water_gives_its_momentum_to_a_crate() {
    let text = format!(
        "{WEIGHTLESS}\nrigid = [{{ name = 'crate', shape = 'box', size = [0.2, 0.2, 0.2], mass = 1 }}]
        [[particles]]\nkind = 'liquid'\nradius = 0.01\nvelocity = [1, 0, 0]\nblock = {{ origin = [-0.2, -0.03, -0.03], counts = [4, 4, 4] }}"
    );
    for mut run in on_each_backend(&text) {
        let v = run.steps(15).v();
        assert!(v[64].x > 0.1);
        assert_near(v[64].x + 0.512 * mean(&v[..64]).x, 0.512, 1e-3);
    }
}

#[test]
fn a_sheet_stops_a_heavy_ball_at_twenty_metres_a_second() {
    let text = format!(
        "rigid = [{{ name = 'ball', shape = 'sphere', radius = 0.03, mass = 0.5, position = [0.013, 0.1, 0.02], velocity = [0, -20, 0] }}]
        [[cloth]]\ngrid = {{ vertices = [16, 16] }}\n{RIM}"
    );
    let mut run = on_fast_backends(&text).next().unwrap();
    assert!(run.steps(10).centre("ball").y > 0.0);
}

#[test]
fn a_sheet_stops_a_ball_that_has_gained_its_speed_by_falling() {
    let text = format!(
        "rigid = [{{ name = 'ball', shape = 'sphere', radius = 0.02, mass = 0.1, position = [0.013, 20, 0.02] }}]
        [[cloth]]\ngrid = {{ vertices = [12, 12] }}\n{RIM}"
    );
    let mut run = on_fast_backends(&text).next().unwrap();
    assert!(run.steps(120).velocity("ball").y < -19.0 && run.steps(10).centre("ball").y > 0.0);
}

#[test]
fn a_crate_is_a_load_on_a_cloth_that_is_under_it_and_not_on_one_that_is_over_it() {
    let [over, under] = [0.3, -0.3].map(|height| {
        let text = format!(
            "rigid = [{{ shape = 'box', size = [0.4, 0.4, 0.4] }}]\ncloth = [{{ grid = {{ vertices = [24, 24] }}, position = [0, {height}, 0] }}]"
        );
        on_fast_backends(&text).next().unwrap().0.substeps()
    });
    assert!(over == 20 && under > 100, "{over} {under}");
}
