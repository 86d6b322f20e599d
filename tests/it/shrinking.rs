//! Cloth that shrinks, against the smaller cloth that it should become.

use glam::DVec3;
use muslin::{BackendKind, Scene, Simulation};

use crate::support::{Folder, G, Run, assert_near, farthest, on_each_backend};

const AT_REST: &str = "world = { gravity = [0, 0, 0], drag = 10 }";
/// Its warp runs along Z.
const SHEET: &str = "[[cloth]]\ngrid = { size = [0.2, 0.2], vertices = [5, 5] }";

fn on_cpu(text: &str) -> Run {
    Run(Simulation::new(&Scene::from_toml(text).unwrap(), BackendKind::Cpu).unwrap())
}

fn length(line: &[DVec3]) -> f64 {
    line.windows(2).map(|ends| ends[0].distance(ends[1])).sum()
}

#[test]
fn a_sheet_eases_to_its_share_of_each_thread() {
    for fabric in ["", "stretch = 200\nself_collision = false\ntear_strain = 1"] {
        for mut run in on_each_backend(&format!("{AT_REST}\n{SHEET}\nshrink = {{ warp = 0.1, weft = 0.4 }}\n{fabric}"))
        {
            let start = run.x();
            for step in 1..=70 {
                // Smoothstep is steepest in the middle, where a corner moves at 1.5 times its mean of 0.041 m/s.
                assert!(run.steps(1).v().iter().all(|v| v.length() < 0.08), "at step {step}");
                if step == 30 {
                    assert!((0.145..0.165).contains(&length(&run.x()[..5])), "it is about halfway");
                }
            }
            let shrunk = Vec::from_iter(start.iter().map(|x| *x * DVec3::new(0.6, 1.0, 0.9)));
            assert!(farthest(&run.x(), &shrunk) < 5e-4, "{fabric}");
        }
    }
}

#[test]
fn shrunk_cloth_has_the_mass_and_the_modulus_of_its_rest_shape() {
    let text = "world.drag = 30\n[[cloth]]\ngrid = { size = [0.1, 0.8], vertices = [3, 9] }\nrotation = [90, 0, 0]\n\
                pin_groups = ['first_row']\nstretch = 20\nshrink = { warp = 0.5 }\nself_collision = false";
    // A strip that hangs by its own weight grows by density g L² / 2 modulus.
    assert_near(0.4 - on_cpu(text).steps(90).x()[25].y - 0.4, 0.2 * G * 0.16 / 40.0, 0.03);
}

#[test]
fn shrunk_cloth_has_the_rigidity_of_its_fabric() {
    let text = "world = { gravity = [0, -2, 0], drag = 60 }\n[[cloth]]\ngrid = { size = [0.18, 0.03], vertices = [10, 4] }\n\
                pins = [0, 10, 20, 30, 1, 11, 21, 31]\nbend = 3e-4\nstretch = 100\nself_collision = false\n\
                shrink = { weft = 0.5 }";
    // The pins keep the first cell 2 cm long, and the other eight are 1 cm. The tip drops by q L⁴ / 8 B, and by the turn
    // of the hinge at the clamp, which is q L² / 2 over B / 1 cm: half of that is in the integral from the clamp.
    let drop = 0.4 * (0.08_f64.powi(4) / 8.0 + 0.08_f64.powi(3) / 2.0 * 0.005) / 3e-4;
    assert_near(-on_cpu(text).steps(90).x()[19].y, drop, 0.08);
}

#[test]
fn an_edge_can_shrink_alone() {
    for fabric in ["", "stretch = 200"] {
        let band = "shrink = 0.7\nshrink_groups = ['first_row']\npins = [2]\nself_collision = false";
        let mut run = on_cpu(&format!("world.drag = 10\n{SHEET}\n{band}\n{fabric}"));
        let x = run.steps(120).x();
        assert_near(length(&x[..5]), 0.06, 0.1);
        assert_near(length(&x[20..]), 0.2, 0.03);
    }
}

#[test]
fn thick_cloth_does_not_push_on_itself_as_it_shrinks() {
    let mut run = on_cpu(&format!("{AT_REST}\n{SHEET}\nshrink = 0.7\nthickness = 0.05\nbend = 1e-7"));
    let shrunk = Vec::from_iter(run.x().iter().map(|x| *x * 0.3));
    assert!(farthest(&run.steps(70).x(), &shrunk) < 5e-4);
}

#[test]
fn an_elastic_band_gathers_what_it_is_sewn_to() {
    let text = format!(
        "{AT_REST}\nseam = [{{ from = ['band', 'last_row'], to = ['skirt', 'first_row'], time = 0.2 }}]\n\
         {SHEET}\nname = 'band'\nshrink = {{ weft = 0.4 }}\nstretch = 200\n\
         {SHEET}\nname = 'skirt'\nposition = [0, 0.02, 0.22]\nmaterial = 'cotton'"
    );
    let mut run = on_cpu(&text);
    assert_near(length(&run.steps(110).x_of("skirt")[..5]), 0.12, 0.03);
    assert_near(length(&run.x_of("skirt")[20..]), 0.2, 0.03);
    assert!(run.v().iter().all(|v| v.length() < 0.05));
}

#[test]
fn the_backends_agree_while_cloth_shrinks_and_a_snapshot_goes_on_from_the_middle() {
    let scene = format!(
        "{SHEET}\nshrink = 0.3\npins = [2]\n{SHEET}\nshrink.warp = 0.2\nmaterial = 'wool'\nposition = [1, 0, 0]"
    );
    let folder = Folder::with(&[("s.toml", &scene)]);
    folder.muslin("compare s.toml --steps 12", 0);
    folder.muslin("run s.toml --steps 6 --backend cpu --save half.muslin", 0);
    let [whole, resumed] =
        ["s.toml --steps 12", "half.muslin --steps 6"].map(|own| folder.json(&format!("run {own} --backend cpu")));
    assert_eq!(whole["hash"], resumed["hash"]);
}

#[test]
fn a_pre_roll_ends_with_the_cloth_shrunk() {
    for run in on_each_backend(&format!("time.pre_roll = 0.8\n{SHEET}\nshrink = 0.25")) {
        assert_near(length(&run.x()[..5]), 0.15, 1e-3);
    }
}

#[test]
fn shrinking_that_cannot_work_is_refused() {
    for (keys, said) in [
        ("shrink = 1", "can be 0.9 at most"),
        ("shrink.weft = -0.1", "`weft` must be from 0 to 1"),
        ("shrink = 0.5\ntear_strain = 0.5", "starts at a strain of 1.00, and would tear at once"),
        ("shrink = 0.5\nmodel = 'springs'\nstretch = 50", "springs cannot shrink"),
        ("shrink = 0.5\nshrink_groups = ['frist_row']", "did you mean `first_row`?"),
    ] {
        let (_, error) = Folder::with(&[("s.toml", &format!("{SHEET}\n{keys}"))]).muslin("check s.toml", 2);
        assert!(error.contains(said), "{error}");
    }
}
