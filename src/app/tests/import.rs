//! Dropping figures and garments into the open scene.

use std::fmt::Write;

use super::*;
use crate::app::files::Role as MeshRole;
use crate::app::gizmo::start_mesh;
use crate::geometry::Mesh;
use crate::math::Bounds;
use crate::scene::things::Thing;

const ROOM: &str = "# Mine\n[[collider]]\nname = 'floor'\nshape = 'plane'\n";
/// A closed spindle 1.7 m tall with its origin at its middle, and an open skirt round that.
const BODY: [[f64; 2]; 3] = [[0.0, 0.85], [0.15, 0.0], [0.0, -0.85]];
const SKIRT: [[f64; 2]; 2] = [[0.2, 0.1], [0.25, -0.4]];

fn obj(folder: &tempfile::TempDir, name: &str, profile: &[[f64; 2]], in_file: fn(DVec3) -> DVec3) -> PathBuf {
    let mesh = Mesh::lathe(profile, 0.15, false);
    let mut text = String::new();
    mesh.points
        .iter()
        .map(|&point| in_file(point))
        .for_each(|at| writeln!(text, "v {} {} {}", at.x, at.y, at.z).unwrap());
    mesh.triangles.iter().for_each(|[a, b, c]| writeln!(text, "f {} {} {}", a + 1, b + 1, c + 1).unwrap());
    let path = folder.path().join(name);
    std::fs::write(&path, text).unwrap();
    path
}

fn in_centimetres_with_z_up(point: DVec3) -> DVec3 {
    DVec3::new(point.x, -point.z, point.y) * 100.0
}

fn bounds(window: &Window, kind: &'static str, number: usize) -> Bounds {
    start_mesh(&window.state().player.built, Thing { kind, number }).bounds()
}

fn assert_heights(bounds: Bounds, lowest: f64, highest: f64) {
    assert!((bounds.min.y - lowest).abs() < 1e-3 && (bounds.max.y - highest).abs() < 1e-3, "{bounds:?}");
}

#[test]
fn a_figure_and_a_garment_from_one_project_are_told_apart_and_stay_together() {
    let (mut window, folder) = on_disk(ROOM);
    let skirt = obj(&folder, "skirt.obj", &SKIRT, in_centimetres_with_z_up);
    let body = obj(&folder, "body.obj", &BODY, in_centimetres_with_z_up);
    window.input_mut().dropped_files.push(Arc::new(Dropped(body)));
    drop_file(&mut window, skirt);
    click(&mut window, "Add as a figure");
    click(&mut window, "Add as a garment");

    assert_eq!(names(&window), ["skirt", "floor", "body"]);
    assert_heights(bounds(&window, "collider", 1), 0.0, 1.7);
    assert_heights(bounds(&window, "cloth", 0), 0.45, 0.95);
    assert!(window.state().player.paused && window.state().selection == Some(Thing { kind: "cloth", number: 0 }));

    keys(&mut window, Modifiers::COMMAND, Key::S);
    let saved = std::fs::read_to_string(folder.path().join("mine.toml")).unwrap();
    assert!(saved.starts_with(ROOM) && saved.contains("mesh = \"skirt.obj\"\nscale = 0.01\n"), "{saved}");
    (0..2).for_each(|_| keys(&mut window, Modifiers::COMMAND, Key::Z));
    assert_eq!(names(&window), ["floor"]);
}

#[test]
fn a_garment_from_elsewhere_is_centred_on_the_figure_and_can_be_pinned_to_it() {
    let (mut window, folder) = on_disk(ROOM);
    drop_file(&mut window, obj(&folder, "body.obj", &BODY, in_centimetres_with_z_up));
    keys(&mut window, Modifiers::NONE, Key::Enter);
    drop_file(&mut window, obj(&folder, "='odd'.obj", &SKIRT, |point| point + DVec3::X * 14.0));
    window.get_by_label("Pin its top edge to the figure").click();
    frames(&mut window, 1);
    click(&mut window, "Add as a garment");

    assert!(bounds(&window, "cloth", 0).centre().abs_diff_eq(bounds(&window, "collider", 1).centre(), 1e-3));
    let skirt = &session(&window).model().bodies[0];
    assert_eq!((skirt.name.as_str(), skirt.pins_follow), ("'odd'", Some(1)));
    assert!(skirt.weights.iter().any(|weight| weight.is_pinned()));
}

#[test]
fn the_guess_can_be_overruled_and_a_mesh_can_still_be_opened_alone() {
    let (mut window, folder) = on_disk(ROOM);
    let path = obj(&folder, "shade.obj", &SKIRT, |point| point);
    keys(&mut window, Modifiers::COMMAND, Key::I);
    window.event(egui::Event::Text("shade.obj".into()));
    frames(&mut window, 1);
    click(&mut window, "Import");
    assert_eq!(window.state().dialogs.import.as_ref().unwrap().role, MeshRole::Garment);
    click(&mut window, "Figure");
    choose(&mut window, "Units", "inches");
    click(&mut window, "Add as a figure");
    assert_heights(bounds(&window, "collider", 1), 0.0, 0.5 * 0.0254);

    drop_file(&mut window, path);
    click(&mut window, "Open alone");
    click(&mut window, "Discard");
    assert_eq!(names(&window), ["cloth0"]);
}

#[test]
fn a_mesh_that_cannot_be_read_or_is_cancelled_changes_nothing() {
    let (mut window, folder) = on_disk(ROOM);
    std::fs::write(folder.path().join("cut.obj"), "v 0 0").unwrap();
    drop_file(&mut window, folder.path().join("cut.obj"));
    window.get_by_label_contains("cut.obj:1: a vertex needs three numbers");
    drop_file(&mut window, obj(&folder, "skirt.obj", &SKIRT, |point| point));
    click(&mut window, "Cancel");
    assert!(names(&window) == ["floor"] && !window.state().unsaved().is_any());
}
