//! The pre-roll, layers, and garments on the mannequin.

use glam::DVec3;
use muslin::{BackendKind, Scene, Simulation};

use crate::support::{Folder, G, Run, assert_near, farthest, mean, on_each_backend, on_fast_backends};

const PANELS: &str = "time.pre_roll = 0.5
    [[cloth]]\nname = 'a'\ngrid = { size = [0.2, 0.2], vertices = [4, 4] }\nposition = [-0.2, 0, 0]\nvelocity = [0, 0, 1]
    [[cloth]]\nname = 'b'\ngrid = { size = [0.2, 0.2], vertices = [4, 4] }\nposition = [0.2, 0, 0]\nvelocity = [0, 0, 1]
    [[seam]]\nfrom = ['a', 'last_column']\nto = ['b', 'first_column']
    [[particles]]\nname = 'grain'\nkind = 'grain'\npositions = [[5, 0, 0]]\nvelocity = [1, 0, 0]
    [[particles]]\nname = 'spray'\nemitter = { rate = 60, lifetime = 5, position = [-5, 0, 0] }";

/// Two tubes round a pole. The coat is the wider, and starts `offset` from the middle.
fn tubes(coat_layer: u32, shirt_layer: u32, offset: f64, pre_roll: f64) -> String {
    let tube = |name: &str, radius: f64, half: f64, layer: u32| {
        let lathe = format!("{{ profile = [[{radius}, {half}], [{radius}, -{half}]], spacing = 0.025 }}");
        format!("[[cloth]]\nname = '{name}'\nlathe = {lathe}\nlayer = {layer}\n")
    };
    format!(
        "time.pre_roll = {pre_roll}\nworld = {{ gravity = [0, 0, 0], drag = 4 }}\n{}position = [{offset}, 0, 0]\n{}\
         [[collider]]\nshape = 'capsule'\nradius = 0.04",
        tube("coat", 0.08, 0.04, coat_layer),
        tube("shirt", 0.075, 0.08, shirt_layer)
    )
}

/// How far outside the shirt the coat lies, on average, in the band where there are both.
fn coat_outside(run: &Run) -> f64 {
    let shirt = run.x_of("shirt");
    let radius = |at: DVec3| at.with_y(0.0).length();
    let over = |at: DVec3| {
        let way = |point: DVec3| (point.with_y(0.0).normalize() * 0.08).with_y(point.y);
        let under =
            shirt.iter().min_by(|one, other| way(**one).distance(way(at)).total_cmp(&way(**other).distance(way(at))));
        DVec3::X * (radius(at) - radius(*under.unwrap()))
    };
    mean(&Vec::from_iter(run.x_of("coat").into_iter().map(over))).x
}

#[test]
fn a_pre_roll_closes_seams_weightless_and_then_the_scene_starts_as_it_was_written() {
    for mut run in on_each_backend(PANELS) {
        let seam = |run: &Run, name, first| Vec::from_iter(run.x_of(name).into_iter().skip(first).step_by(4));
        assert!(farthest(&seam(&run, "a", 3), &seam(&run, "b", 0)) < 1e-4);
        let middle = |run: &Run| mean(&[run.x_of("a"), run.x_of("b")].concat());
        assert!(middle(&run).length() < 1e-3 && run.0.time() == 0.0 && run.0.steps() == 0, "{}", middle(&run));
        assert!(run.x_of("grain") == [DVec3::X * 5.0] && run.x_of("spray").is_empty());
        run.steps(30);
        assert_near(middle(&run).y, -G / 8.0, 0.005);
        assert_near(middle(&run).z, 0.5, 0.005);
        assert_eq!(run.x_of("spray").len(), 30);
    }
}

#[test]
fn a_snapshot_goes_on_without_a_second_pre_roll() {
    let folder = Folder::with(&[("s.toml", PANELS)]);
    for steps in [0, 3] {
        let hash = |line: String| folder.json(&format!("run {line} --backend cpu"))["hash"].clone();
        hash(format!("s.toml --steps {steps} --save s.muslin"));
        assert_eq!(hash(format!("s.muslin --steps {}", 6 - steps)), hash("s.toml --steps 6".into()));
    }
    assert!(folder.muslin("run s.muslin --set time.pre_roll=1", 2).1.contains("`time.pre_roll` cannot be changed"));
}

#[test]
fn of_two_crossed_cloths_the_higher_layer_ends_outside_even_if_it_is_the_smaller() {
    for (coat, shirt, sign) in [(2, 1, 1.0), (1, 2, -1.0)] {
        for mut run in on_fast_backends(&tubes(coat, shirt, 0.015, 0.0)) {
            assert!(!run.0.crossings().unwrap().is_empty());
            let outside = coat_outside(run.steps(60));
            assert!(run.0.crossings().unwrap().is_empty() && outside * sign > 0.002, "{coat}: {outside}");
        }
    }
}

#[test]
fn layers_that_start_wholly_the_wrong_way_round_are_sorted() {
    for run in on_fast_backends(&tubes(1, 2, 0.0, 1.0)) {
        assert!(run.0.crossings().unwrap().is_empty() && coat_outside(&run) < -0.002, "{}", coat_outside(&run));
    }
}

#[test]
fn cloth_that_starts_on_the_tip_of_a_thin_spike_is_lifted_off_it_and_does_not_hang_there() {
    // The spike points down, and its tip is 1 cm through the middle of a triangle.
    let spike = "lathe = { profile = [[0, 0.5], [0.004, 0.4], [0.004, 0], [0, -0.01]], spacing = 0.003 }";
    let text = format!(
        "[[cloth]]\ngrid = {{ size = [0.6, 0.6], vertices = [7, 7] }}\n\
         [[collider]]\nshape = 'mesh'\n{spike}\nposition = [0.07, 0, 0.02]"
    );
    for mut run in on_each_backend(&text) {
        let heights = Vec::from_iter(run.x().iter().map(|point| point.y));
        assert!((-0.02..-0.01).contains(&heights[24]) && heights[0] == 0.0, "{heights:?}");
        let start = mean(&run.x()).y;
        // The dent springs back against the tip, which sends the cloth off a little faster.
        assert_near(mean(&run.steps(15).x()).y - start, -G / 32.0, 0.05);
    }
}

#[test]
fn compare_checks_the_pre_roll_too() {
    let report = Folder::with(&[("s.toml", PANELS)]).json("compare s.toml --steps 2");
    let results = report["results"].as_array().unwrap();
    assert!(report["pass"] == true && results.iter().all(|each| each["steps_checked"] == 6), "{report}");
}

#[test]
fn a_sewn_shirt_stays_over_the_skirt_of_a_walking_figure() {
    let mut run = Run(Simulation::new(&Scene::load("shirt").unwrap(), BackendKind::Cpu).unwrap());
    run.steps(40);
    let height = |name| mean(&run.x_of(name)).y;
    assert!(run.0.crossings().unwrap().is_empty() && height("front") > 1.1 && height("back") > 1.1);
    let front =
        |name| run.x_of(name).iter().filter(|at| (0.98..1.02).contains(&at.y)).map(|at| at.z).fold(0.0, f64::max);
    assert!(front("front") > front("skirt") && front("skirt") > 0.05, "{} {}", front("front"), front("skirt"));
}

#[test]
fn the_backends_agree_on_cloth_ropes_dust_and_liquid_round_a_walking_figure() {
    let text = "time.substeps = 10
        [[cloth]]\nlathe = { profile = [[0.17, 0.95], [0.2, 0.7]], spacing = 0.06, depth = 0.8 }\npin_top = 0.01\nlayer = 1
        follows = 'figure'\nmax_distance = 0.05\nbackstop = 0.02
        [[cloth]]\ngrid = { size = [0.3, 0.3], vertices = [5, 5] }\nposition = [0.1, 0.8, 0.2]\npins = [0]\npin_stiffness = 3
        [[rope]]\npoints = [[0.3, 0.4, 0.3], [0, 0.4, 0.3]]\nsubdivide = 4\nvelocity = [0, 0, -3]
        [[particles]]\nscatter = { min = [-0.2, 0.1, 0], max = [0.2, 0.5, 0.3], count = 40 }\nvelocity = [0, 0, -9]
        [[particles]]\nkind = 'liquid'\nblock = { origin = [0.1, 1.43, -0.03], counts = [3, 2, 3] }
        [[collider]]\nname = 'figure'\nshape = 'mesh'\nmannequin.spacing = 0.04\nanimation = 'walk'\nspin = [0, 30, 0]";
    let report = Folder::with(&[("s.toml", text)]).json("compare s.toml --steps 6");
    assert_eq!(report["pass"], true, "{report}");
}
