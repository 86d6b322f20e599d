//! Cloth against particles, ropes, other cloth and itself.

use glam::DVec3;

use crate::support::{Folder, G, assert_near, farthest, mean, on_each_backend, on_fast_backends};

const HEM: &str = "pin_groups = ['first_row', 'last_row', 'first_column', 'last_column']";

#[test]
fn default_sand_and_water_neither_leak_through_default_cloth_nor_hover_over_it() {
    for kind in ["grain", "liquid"] {
        let text = format!(
            "[[particles]]\nname = 'load'\nkind = '{kind}'\n\
             block = {{ origin = [-0.07, 0.3, -0.07], counts = [8, 6, 8], jitter = 0.001 }}\n\
             [[cloth]]\nname = 'sheet'\ngrid = {{}}\n{HEM}"
        );
        for mut run in on_fast_backends(&text) {
            // The load lands at about step 15, and may bounce.
            let gaps = Vec::from_iter((0..20).map(|_| {
                let (load, sheet) = (run.steps(2).x_of("load"), run.x_of("sheet"));
                let height = |x: &DVec3| {
                    let aside = |vertex: &&DVec3| (*vertex - x).with_y(0.0).length();
                    x.y - sheet.iter().min_by(|a, b| aside(a).total_cmp(&aside(b))).unwrap().y
                };
                let over_the_sheet: Vec<_> = load.iter().filter(|x| x.x.abs().max(x.z.abs()) < 0.45).collect();
                assert!(over_the_sheet.len() > 50, "{kind}");
                over_the_sheet.into_iter().map(height).fold(f64::MAX, f64::min)
            }));
            assert!((0.0..0.013).contains(&gaps.iter().copied().fold(f64::MAX, f64::min)), "{kind}: {gaps:?}");
        }
    }
}

#[test]
fn a_heavy_load_that_lands_all_at_once_on_light_cloth_gains_no_energy() {
    // Each particle weighs as much as 160 vertices, and arrives as if from a metre up.
    let text = format!(
        "[[particles]]\nkind = 'liquid'\nvelocity = [0, -4.4, 0]\n\
         block = {{ origin = [-0.1, 0.03, -0.1], counts = [10, 10, 10], jitter = 0.001 }}\n\
         [[cloth]]\ngrid = {{ size = [0.5, 0.5], vertices = [32, 32] }}\n{HEM}"
    );
    let folder = Folder::with(&[("s.toml", &text)]);
    for backend in ["cpu", "gpu"] {
        folder.muslin(&format!("run s.toml --steps 6 --backend {backend} --log energy.csv"), 0);
        let log = folder.read("energy.csv");
        let totals = Vec::from_iter(log.lines().skip(1).map(|row| row.rsplit(',').next().unwrap().parse().unwrap()));
        assert!(totals.len() == 7 && totals[1..].iter().all(|total: &f64| *total < totals[0]), "{backend}: {totals:?}");
    }
}

#[test]
fn a_grain_and_a_free_sheet_keep_their_momentum() {
    let text = "world.gravity = [0, 0, 0]\n[[particles]]\nkind = 'grain'\nmass = 0.02\npositions = [[0.013, 0.05, 0.02]]\n\
                velocity = [0.2, -1, 0]\n[[cloth]]\ngrid = { size = [0.3, 0.3], vertices = [2, 2] }";
    for mut run in on_each_backend(text) {
        // One diagonal's ends have two triangles each, and the other's have one.
        let (v, third) = (run.steps(20).v(), 0.2 * 0.09 / 6.0);
        let taken = (2.0 * (v[1] + v[4]) + v[2] + v[3]) * third;
        assert!(taken.y < -0.005 && (taken + 0.02 * v[0]).distance(DVec3::new(0.004, -0.02, 0.0)) < 1e-5, "{v:?}");
    }
}

#[test]
fn cloth_and_rope_slide_on_cloth_as_coulomb_says_a_thickness_above_it() {
    let bed = "[[cloth]]\ngrid = { vertices = [9, 9] }\nthickness = 0.02\nfriction = 0.8\n\
               pin_boxes = [{ min = [-1, -1, -1], max = [1, 1, 1] }]";
    for rider in [
        "[[cloth]]\ngrid = { size = [0.1, 0.1], vertices = [4, 4] }\nthickness = 0.02\nposition = [-0.2, 0.02, 0]",
        "[[rope]]\npoints = [[-0.2, 0.02, -0.1], [-0.2, 0.02, 0.1]]\nsubdivide = 5\nradius = 0.01",
    ] {
        for mut run in
            on_each_backend(&format!("{bed}\n{rider}\nname = 'rider'\nfriction = 0.2\nvelocity = [1.5, 0, 0]"))
        {
            let stop = mean(&run.steps(40).x_of("rider"));
            assert_near(stop.x + 0.2, 1.5 * 1.5 / (2.0 * f64::sqrt(0.8 * 0.2) * G), 0.05);
            assert_near(stop.y, 0.02, 0.02);
        }
    }
}

#[test]
fn cloth_thicker_than_its_mesh_lies_still_and_so_do_sewn_panels() {
    let panel = "[[cloth]]\ngrid = { size = [0.2, 0.2], vertices = [9, 9] }\nthickness = 0.06";
    let text = format!(
        "world.gravity = [0, 0, 0]\n{panel}\n{panel}\nposition = [0.2, 0, 0]\n\
         [[seam]]\nfrom = ['cloth0', 'last_column']\nto = ['cloth1', 'first_column']"
    );
    on_each_backend(&text).for_each(|mut run| assert!(farthest(&run.x(), &run.steps(20).x()) < 1e-5));
}

#[test]
fn a_long_side_gathered_to_a_point_lies_as_still_as_any_thick_cloth() {
    let text = "world.gravity = [0, 0, 0]\nseam = [{ from = ['cloth0', 'first_row'], to = ['cloth0', [0]], time = 1e9 }]\n\
                cloth = [{ grid = { size = [0.2, 0.1], vertices = [60, 3] }, thickness = 0.03 }]";
    on_fast_backends(text).for_each(|mut run| assert!(farthest(&run.x(), &run.steps(2).x()) < 1e-5));
}
