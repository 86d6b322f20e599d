//! Liquid, against its volume, diffusion, Archimedes and a measured dam break.

use std::f64::consts::PI;

use glam::DVec3;

use crate::support::{G, assert_near, mean, on_each_backend, on_fast_backends};

/// A block on its rest lattice, in a corner of a smooth tank.
fn tank(counts: [u32; 3], [length, width]: [f64; 2]) -> String {
    format!(
        "[[particles]]\nname = 'water'\nkind = 'liquid'\n\
         block = {{ origin = [0.01, 0.01, 0.01], counts = {counts:?}, jitter = 1e-4 }}\n\
         [[collider]]\nshape = 'box'\ninside = true\nfriction = 0\nsize = [{length}, 2, {width}]\nposition = [{}, 1, {}]\n",
        length / 2.0,
        width / 2.0
    )
}

#[test]
fn liquid_settles_to_the_depth_that_its_volume_gives() {
    for mut run in on_fast_backends(&format!("world.drag = 4\n{}", tank([5, 18, 5], [0.21, 0.11]))) {
        assert_near(2.0 * mean(&run.steps(100).x()).y, 450.0 * 0.02f64.powi(3) / (0.21 * 0.11), 0.03);
        assert!(run.v().iter().map(|v| v.length()).sum::<f64>() / 450.0 < 0.02);
    }
}

#[test]
fn the_front_of_a_dam_break_runs_as_martin_and_moyce_measured() {
    // For a column twice as tall as its width a (Phil. Trans. R. Soc. A 244, 1952): T = t √(2g/a), and Z = x / a.
    let measured = [(1.19, 1.44), (1.63, 1.89), (1.98, 2.33), (2.32, 2.78), (2.65, 3.22), (2.98, 3.67), (3.33, 4.11)];
    // Their gate took time to lift.
    let (lag, width) = (0.175, 0.32);
    for mut run in
        on_fast_backends(&format!("time = {{ dt = '1/120', substeps = 10 }}\n{}", tank([16, 32, 4], [3.0, 0.08])))
    {
        let mut taken = 0;
        for (time, reach) in measured {
            let step = ((time - lag) / (2.0 * G / width).sqrt() * 120.0).round() as u64;
            let mut along: Vec<f64> = run.steps(step - taken).x().iter().map(|x| x.x).collect();
            along.sort_by(f64::total_cmp);
            // A few drops run ahead.
            assert_near((along[along.len() - 10] + 0.01) / width, reach, 0.08);
            taken = step;
        }
    }
}

#[test]
fn viscosity_takes_the_energy_of_a_shear_as_diffusion_does() {
    let slab = |y: f64, speed: f64| {
        format!(
            "[[particles]]\nkind = 'liquid'\nviscosity = 0.01\nvelocity = [{speed}, 0, 0]\n\
             block = {{ origin = [0, {y}, 0], counts = [12, 3, 12] }}\n"
        )
    };
    // A square wave's first mode has 8/π² of its energy. The rest are gone at once.
    let diffused = 8.0 / (PI * PI) * (-2.0 * 0.01 * (PI / 0.12).powi(2) * 0.1).exp();
    for mut run in on_each_backend(&format!("world.gravity = [0, 0, 0]\n{}{}", slab(0.0, -0.05), slab(0.06, 0.05))) {
        let left = run.steps(6).v().iter().map(|v| v.length_squared()).sum::<f64>() / (864.0 * 0.05 * 0.05);
        assert_near(left, diffused, 0.2);
    }
}

#[test]
fn cohesion_holds_a_weightless_drop_together_and_keeps_its_momentum() {
    let drop = |cohesion: f64| {
        format!(
            "world.gravity = [0, 0, 0]\n[[particles]]\nkind = 'liquid'\ncohesion = {cohesion}\nvelocity = [0, 0, 0.1]\n\
             velocity_spread = [0.3, 0.3, 0.3]\nblock = {{ counts = [5, 5, 5] }}"
        )
    };
    let reach = |points: &[DVec3]| points.iter().map(|x| x.distance(mean(points))).fold(0.0, f64::max);
    for (mut loose, mut sticky) in on_each_backend(&drop(0.0)).zip(on_each_backend(&drop(1.0))) {
        let (start, velocity) = (reach(&sticky.x()), mean(&sticky.v()));
        assert!(reach(&loose.steps(60).x()) > 2.0 * start && reach(&sticky.steps(60).x()) < 1.1 * start);
        assert!(mean(&sticky.v()).distance(velocity) < 1e-4);
    }
}

#[test]
fn a_ball_lighter_than_the_liquid_floats_and_a_heavier_one_sinks() {
    let ball = |name: &str, radius: f64, density: f64, [x, y]: [f64; 2]| {
        let mass = density * 4.0 / 3.0 * PI * radius.powi(3);
        format!(
            "[[particles]]\nname = '{name}'\nkind = 'grain'\nradius = {radius}\nmass = {mass}\npositions = [[{x}, {y}, 0.06]]\n"
        )
    };
    let balls = [
        ball("sunken cork", 0.02, 300.0, [0.04, 0.06]),
        ball("cork", 0.03, 300.0, [0.11, 0.2]),
        ball("stone", 0.03, 3000.0, [0.19, 0.2]),
    ];
    for mut run in on_fast_backends(&(tank([12, 8, 6], [0.24, 0.12]) + &balls.concat())) {
        run.steps(70);
        let heights @ [risen, cork, stone] = ["sunken cork", "cork", "stone"].map(|name| run.x_of(name)[0].y);
        assert!([risen, cork].iter().all(|y| (0.155..0.2).contains(y)) && stone < 0.06, "{heights:?}");
    }
}
