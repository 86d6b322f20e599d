//! Rigid bodies in reports, exports and snapshots, and mistakes in their keys.

use serde_json::json;

use crate::exports::Glb;
use crate::mistakes::assert_refused;
use crate::support::Folder;

const THROWN: &str = "
    world.gravity = [0, 0, 0]
    rigid = [{ name = 'crate', shape = 'box', size = [1, 2, 3], density = 10, velocity = [6, 0, 0], spin = [0, 540, 0] }]";

#[test]
fn a_report_has_the_mass_and_the_turning_and_exports_have_transforms() {
    let folder = Folder::with(&[("s.toml", THROWN)]);
    let report = folder
        .json("run s.toml --steps 10 --every 5 --backend reference --out a.usda --out a.glb --out a.csv --out a.obj");
    let body = &report["bodies"][0];
    let rounded = |key: &str| {
        Vec::from_iter(body[key].as_array().unwrap().iter().map(|each| (each.as_f64().unwrap() * 1e3).round()))
    };
    assert_eq!(body["mass"], json!(60.0));
    assert_eq!([rounded("orientation"), rounded("spin")], [vec![0.0, 707.0, 0.0, 707.0], vec![0.0, 540e3, 0.0]]);
    assert_eq!([rounded("min"), rounded("max")], [[-500.0, -1000.0, -500.0], [2500.0, 1000.0, 500.0]]);
    assert_eq!(folder.read("a.csv").lines().count(), 4);
    let usd = folder.read("a.usda");
    assert!(usd.contains("xformOp:transform.timeSamples") && !usd.contains("points.timeSamples"), "{usd}");
    let channels = &Glb::read(&folder, "a.glb").json["animations"][0]["channels"];
    assert_eq!([0, 1].map(|nth| channels[nth]["target"]["path"].clone()), ["translation", "rotation"]);
}

#[test]
fn a_wrong_body_or_joint_is_refused_by_its_key() {
    let body = "[[rigid]]\nname = 'crate'\nshape = 'box'\n";
    for (more, message) in [
        ("mass = 1\ndensity = 2", "`mass`"),
        ("mass = 0", "s.toml:4:1: `mass` must be"),
        ("radius = 1", "s.toml:4:1: "),
        ("[[joint]]\nfrom = 'crat'", "s.toml:5:1: no rigid body is named `crat`; did you mean `crate`?"),
        ("[[joint]]\nfrom = 'crate'\nto = 'crate'", "s.toml:6:1: this joint joins `crate` to itself"),
        ("[[joint]]\nfrom = 'crate'\ntype = 'hinge'\nlimits = [10, 20]", "s.toml:7:1: a hinge starts at 0"),
        ("[[link]]\nfrom = ['crate', 0]\nanchor = [0, 1, 0]", "s.toml:5:1: `crate` is a rigid body; give a point"),
    ] {
        assert_refused(&format!("{body}{more}"), "run s.toml", message);
    }
}

#[test]
fn thousands_of_bodies_in_one_place_are_refused() {
    assert_refused(&"[[rigid]]\nshape = 'box'\n".repeat(2100), "run s.toml", "give each a `position` of its own");
}

#[test]
fn a_mesh_with_no_volume_is_refused_with_what_to_give_instead() {
    let triangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nf 1 2 3\n";
    for (faces, fault) in [("", "open"), ("f 2 4 3\nf 1 3 4\nf 1 4 2", "flat")] {
        let folder = Folder::with(&[
            ("s.toml", "[[rigid]]\nshape = 'mesh'\nmesh = 'm.obj'"),
            ("m.obj", &format!("{triangle}{faces}")),
        ]);
        let (_, said) = folder.muslin("check s.toml", 2);
        assert!(
            said.contains(&format!("s.toml:3:1: this mesh is {fault}, so it has no volume; give a closed mesh")),
            "{said}"
        );
    }
}
