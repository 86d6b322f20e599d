//! Tests of editing a scene's text, and of saving it in another folder.

use glam::DVec3;

use super::*;
use crate::io::scene::BUILT_IN;

const WRITTEN: &str = r#"# My scene
[time]
dt = "1/50" # slow on purpose

# The flag
[[cloth]]
grid = { vertices = [4, 4] }
density = 0.3   # measured

[[cloth]] # the spare
[cloth.grid]
size = [2, 1]

[[link]]
from = ["cloth0", 0]
to = ["cloth1", 0]

[[link]]
from = ["cloth1", 1]
anchor = [0, 1, 0]

[[collider]]
shape = "sphere"
radius = 0.2
"#;

fn text_after(edits: &[Edit]) -> String {
    Scene::from_toml(WRITTEN).unwrap().edited(edits).unwrap().source.text.to_string()
}

#[test]
fn a_changed_value_is_all_that_changes_in_the_text() {
    assert_eq!(text_after(&[]), WRITTEN);
    assert_eq!(text_after(&[Edit::Set("cloth.0.density".into(), Some(1e-5.into()))]), WRITTEN.replace("0.3 ", "1e-5 "));
    let boxed = text_after(&[Edit::Set("collider.0.shape".into(), Some("box".into()))]);
    assert_eq!(boxed, WRITTEN.replace("\"sphere\"\nradius = 0.2", "\"box\""));
}

#[test]
fn what_names_a_body_follows_its_renaming_and_goes_with_it() {
    let scene = Scene::from_toml(WRITTEN).unwrap();
    let first = Thing { kind: "cloth", number: 0 };
    let renamed = scene.edited(&[Edit::Rename(first, "flag".into())]).unwrap();
    assert_eq!(renamed.description.link[0].from.as_ref().unwrap().0, "flag");
    let left = scene.edited(&[Edit::Remove(first)]).unwrap();
    assert_eq!(Vec::from_iter(left.description.things().map(|(_, name)| name)), ["cloth1", "collider0", "link0"]);
    assert_eq!(left.description.link[0], scene.description.link[1]);
}

#[test]
fn every_thing_of_every_built_in_scene_can_be_moved_duplicated_and_removed() {
    let inline = "particles = [{ name = 'a', block = {} }]\nrope = [{ points = [[0, 0, 0], [1, 0, 0]] }]";
    for &(name, text) in BUILT_IN.iter().chain(&[("written", WRITTEN), ("inline", inline)]) {
        let scene = Scene::named(name, text, &[]).unwrap();
        let file = &scene.description;
        for (thing, _) in file.things().filter(|(thing, _)| thing.number < 2 && file.lab.variant.is_empty()) {
            let moved = scene.edited(&scene.moving(thing, DVec3::X)).unwrap();
            let gone = moved.middle_of(thing).zip(scene.middle_of(thing)).map(|(to, from)| to - from);
            assert!(gone.is_none_or(|gone| gone.distance(DVec3::X) < 1e-6), "{name} {thing:?}");

            let doubled = scene.edited(&[Edit::Duplicate(thing)]).unwrap();
            let (copy, _) = doubled.description.things().filter(|(each, _)| each.kind == thing.kind).last().unwrap();
            assert_eq!(doubled.middle_of(copy), scene.middle_of(thing));
            assert_eq!(&doubled.edited(&[Edit::Remove(copy)]).unwrap().description, file, "{name} {thing:?}");
        }
    }
}

#[test]
fn overrides_are_saved_and_a_mesh_is_still_found_from_another_folder() {
    let folder = tempfile::tempdir().unwrap();
    let [old, new] = ["old", "new"].map(|name| folder.path().join(name));
    [&old, &new].iter().for_each(|folder| std::fs::create_dir(folder).unwrap());
    std::fs::write(old.join("a.obj"), "").unwrap();
    std::fs::write(old.join("s.toml"), "[[cloth]]\r\nmesh = 'a.obj'\r\n").unwrap();
    let scene = Scene::load_with(&old.join("s.toml"), &[Override::new(String::new(), "world.drag", "2")]).unwrap();
    let text = |folder: &Path| String::from_utf8(scene.bundle(&folder.join("t.toml")).unwrap()[0].1.to_vec()).unwrap();
    assert_eq!(text(&old), "[[cloth]]\r\nmesh = 'a.obj'\r\n\r\n[world]\r\ndrag = 2\r\n");
    assert!(text(&new).contains("mesh = \"../old/a.obj\""));
}

#[test]
fn a_garment_takes_the_keys_that_name_its_panels_with_it() {
    let text = "[[garment]]\nname = 'skirt'\n[[cloth]]\nname = 'skirt.belt'\n\
                [[link]]\nfrom = ['skirt.front', 0]\n[[link]]\nfrom = ['skirt.belt', 0]";
    let garment = Thing { kind: "garment", number: 0 };
    let ends_after = |edit: Edit| {
        let scene = Scene::from_toml(text).unwrap().edited(&[edit]).unwrap();
        Vec::from_iter(scene.description.ends().map(|end| end.0.clone()))
    };
    assert_eq!(ends_after(Edit::Rename(garment, "kilt".into())), ["kilt.front", "skirt.belt"]);
    assert_eq!(ends_after(Edit::Remove(garment)), ["skirt.belt"]);
}

#[test]
fn a_garments_panels_keep_their_state_unless_it_is_cut_or_placed_anew() {
    let scene = Scene::from_toml("[[garment]]\nname = 'skirt'").unwrap();
    for (key, is_kept) in [("density", true), ("spacing", false), ("scale", false)] {
        let edited = scene.edited(&[Edit::Set(format!("garment.0.{key}"), Some(0.5.into()))]).unwrap();
        assert_eq!(edited.description.likeness_to(&scene.description)("skirt.front"), is_kept, "{key}");
    }
}
