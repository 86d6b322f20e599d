//! The meshes that snapshots hold. The readers themselves are tested beside their code.

use std::path::Path;

use serde_json::Value;

use crate::support::{Folder, assert_near};

/// The sleeve's flat sides in square centimetres, before its morph target and its skin: six of 5 by 60.
const PLAIN_SLEEVE: f64 = 6.0 * 5.0 * 60.0;

fn folder_with(samples: &[&str]) -> Folder {
    let folder = Folder::with(&[]);
    for sample in samples {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples").join(sample);
        std::fs::copy(&source, folder.path("").join(source.file_name().unwrap())).unwrap();
    }
    folder
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// Each of its meshes is read differently today. The scene and an OBJ with a pinned group are in Windows-1252, and an STL is in
/// UTF-16 with no mark. One glTF is skinned and morphed, and another is mirrored and has torn. A PLY has two records a line, and
/// a number left over.
#[test]
fn a_snapshot_of_version_1_keeps_its_meshes_as_they_were_read_even_when_saved_again() {
    let folder = folder_with(&["meshes_v1.muslin"]);
    let wanted = [
        ("café", 4, 1.0),
        ("sleeve", 36, PLAIN_SLEEVE * 1e-4),
        ("mirrored", 30, 1.0),
        ("wedge", 3, 1.5),
        ("tile", 4, 2.0),
    ];
    for line in ["meshes_v1.muslin --save again.muslin", "again.muslin"] {
        let report = folder.json(&format!("run {line} --steps 2 --backend cpu"));
        let bodies = report["bodies"].as_array().unwrap();
        assert_eq!(bodies.len(), wanted.len());
        for (body, (name, particles, area)) in bodies.iter().zip(wanted) {
            assert!(body["name"] == name && body["particles"].as_u64() >= Some(particles), "{body}");
            assert_near(number(&body["area"]), area, 1e-4);
        }
        assert_eq!(number(&bodies[0]["max"][1]), 0.0, "the pinned group has not fallen");
        assert_near(number(&bodies[1]["max"][0]), 0.6, 1e-3);
    }
}

/// It holds `gltf/sleeve_draco.glb`, as it starts. A mesh that was read otherwise would spring to another shape.
#[test]
fn a_snapshot_of_version_2_has_its_mesh_as_a_viewer_shows_it() {
    let folder = folder_with(&["sleeve_v2.muslin", "gltf/sleeve.glb"]);
    let viewed = &folder.json("check sleeve.glb")["bodies"][0];
    let saved = &folder.json("run sleeve_v2.muslin --steps 10 --backend cpu")["bodies"][0];
    assert_eq!(saved["particles"], viewed["particles"]);
    assert_near(number(&saved["area"]), number(&viewed["area"]), 1e-3);
    assert_near(number(&saved["max"][0]), number(&viewed["max"][0]), 1e-3);
}
