//! No option and no key is ignored silently.

use serde_json::json;

use crate::support::Folder;

const SCENE: &str = "[[particles]]\nblock = { counts = [2, 1, 1] }\n[[particles]]\npositions = [[3, 0, 0]]\n\
                     [[cloth]]\ngrid = { vertices = [3, 3] }\n[[rope]]\npoints = [[5, 0, 0], [6, 0, 0]]";

fn folder() -> Folder {
    let folder = Folder::with(&[("s.toml", SCENE)]);
    std::fs::write(folder.path("r.muslin"), include_bytes!("../samples/recording_v1.muslin")).unwrap();
    folder
}

#[test]
fn a_snapshot_refuses_a_change_to_how_its_scene_starts() {
    let folder = folder();
    folder.muslin("run s.toml --steps 2 --set cloth.0.position=[0,2,0] --save a.muslin", 0);
    for change in [
        "cloth.0.position=[0,1,0]",
        "cloth.cloth0.velocity=[1,0,0]",
        "cloth.0.rotation=[0,9,0]",
        "cloth.0.name=veil",
        "particles.0.block.origin=[1,1,1]",
        "particles.0.velocity_spread=[1,1,1]",
        "particles.1.positions=[[4,0,0]]",
        "particles.1.velocities=[[1,0,0]]",
        "rope.0.points=[[5,1,0],[6,1,0]]",
        "world.seed=3",
    ] {
        let said = folder.muslin(&format!("run a.muslin --set {change}"), 2).1;
        assert!(said.contains(&format!("--set {change}: ")) && said.contains("cannot be changed here"), "{said}");
    }
    // The same value is no change, and `converge` does start the scene again.
    folder.muslin("run a.muslin --steps 1 --set cloth.0.position=[0,2,0] --set cloth.0.bend=0", 0);
    folder.muslin("converge a.muslin --steps 1 --halvings 1 --set cloth.0.position=[0,1,0]", 0);
}

#[test]
fn an_emitter_in_a_snapshot_can_still_be_aimed() {
    let folder = Folder::with(&[("s.toml", "[[particles]]\nemitter = { rate = 600 }")]);
    folder.muslin("run s.toml --steps 1 --save a.muslin", 0);
    let report = folder.json("run a.muslin --steps 6 --set particles.0.velocity=[10,0,0] --set world.seed=3");
    assert!(report["bodies"][0]["max"][0].as_f64().unwrap() > 0.8, "{report}");
}

#[test]
fn a_key_about_the_air_says_so_where_there_is_no_air_or_no_wind() {
    let folder = Folder::with(&[("s.toml", "[[cloth]]\ngrid = {}\ndrag_coefficient = 1\n[[particles]]\nblock = {}")]);
    let warnings = |options: &str| folder.json(&format!("check s.toml {options}"))["warnings"].clone();
    let why = "does nothing, since the scene has no air; add an [air] table, which may be empty";
    assert_eq!(
        warnings("--set particles.0.drag_coefficient=2 --set cloth.0.scoop=0.5"),
        json!([
            format!("--set particles.0.drag_coefficient=2: `drag_coefficient` {why}"),
            format!("s.toml:3:1: `drag_coefficient` {why}"),
            format!("--set cloth.0.scoop=0.5: `scoop` {why}"),
        ])
    );
    assert_eq!(warnings("--set air={}"), json!([]));
    assert_eq!(warnings("--set force=[{type='noise'}]"), json!([]));
    assert!(warnings("--set air.turbulence=0.3")[0].as_str().unwrap().contains("`turbulence` does nothing"));
}

#[test]
fn naming_an_adapter_simulates_on_it() {
    let folder = folder();
    let report = folder.json("run s.toml --steps 1 --adapter 0");
    assert_eq!((&report["backend"], &report["warnings"]), (&json!("gpu"), &json!([])));
    assert_eq!(folder.json("converge s.toml --steps 1 --halvings 1 --adapter 0")["f32_backend"], "gpu");
}

#[test]
fn an_option_that_does_not_apply_says_so_and_one_that_does_says_nothing() {
    let folder = folder();
    for (line, option, is_idle) in [
        ("run s.toml --steps 1 --backend cpu", "--adapter 0", true),
        ("run s.toml --steps 1 --backend gpu", "--threads 2", true),
        ("run s.toml --steps 1 --backend reference", "--threads 2", true),
        ("run s.toml --steps 1 --backend cpu", "--threads 2", false),
        ("run s.toml --steps 1 --fps 30 --variable-step", "--dt 0.1", true),
        ("run s.toml --steps 1 --fps 30", "--dt 0.1", false),
        ("render s.toml --steps 0 --size 4x4 --out a.png --backend cpu", "--adapter 0", false),
        ("render s.toml --steps 0 --size 4x4 --out a.png --backend gpu", "--threads 2", true),
        ("compare s.toml --steps 1 --backend cpu", "--adapter 0", true),
        ("compare s.toml --steps 1", "--threads 2", false),
        ("bench s.toml --steps 1 --backend reference", "--adapter 0", true),
        ("converge s.toml --steps 1 --halvings 1", "--threads 2", true),
        ("converge s.toml --steps 1 --halvings 1", "--integrator rk4", true),
        ("replay r.muslin --json --backend cpu", "--adapter 0", true),
        ("replay r.muslin --out a.csv --backend cpu", "--size 8x8", true),
    ] {
        let said = folder.muslin(&format!("{line} {option}"), 0).1;
        assert_eq!(said.contains(&format!("warning: {option} ")), is_idle, "{line} {option}: {said}");
    }
    let warnings = folder.json("run s.toml --steps 1 --backend reference --threads 2")["warnings"].take();
    assert_eq!(warnings, json!(["--threads 2 is for --backend cpu, and has no effect on the reference backend"]));
}
