//! Takes the files that are dropped on the window or imported, and adds them to the open scene.

use std::path::{Path, PathBuf};

use toml::Value;

use super::{editing, files};
use crate::app::files::{Import, Role, name_from};
use crate::app::gizmo::start_mesh;
use crate::app::state::{AppState, CloseReason};
use crate::app::tools::Tool;
use crate::geometry::Mesh;
use crate::io::files::extension;
use crate::io::scene::edit::Edit;
use crate::math::Bounds;
use crate::scene::things::Thing;

/// The pre-roll, in seconds, that a scene gets with a figure's garment or its animation, and with a sewing pattern.
const TIME_TO_DRESS: f64 = 1.0;
const TIME_TO_SEW: f64 = 2.0;

/// Opens a scene or a snapshot. Other files wait their turn, since a mesh has a question to be answered.
pub fn receive(state: &mut AppState, path: PathBuf) {
    if Mesh::is_named_by(&path) || matches!(extension(&path).as_str(), "json" | "pc2") {
        state.dialogs.waiting_imports.push_back(path);
    } else {
        files::request_close(state, CloseReason::Open(path));
    }
}

/// Takes up the next file that waits. Call once the player has the last one, which the next may be placed by.
pub fn take_next(state: &mut AppState) {
    if state.dialogs.import.is_some() || state.dialogs.closing.is_some() {
        return;
    }
    let Some(path) = state.dialogs.waiting_imports.pop_front() else { return };
    // The scene's own paths start at its folder.
    let path = std::path::absolute(&path).unwrap_or(path);
    match extension(&path).as_str() {
        "json" => add_pattern(state, &path),
        "pc2" => add_cache(state, &path),
        _ => {
            let import = Import::read(&path, &state.player.built, state.selected());
            state.dialogs.import = state.player.report(import);
        }
    }
}

pub fn add_mesh(state: &mut AppState, import: &Import) {
    let thing = editing::next_thing(state, import.role.kind());
    let mut edits = import.edits(state.scene(), thing);
    edits.extend(import.partner().and_then(|_| longer_pre_roll(state, TIME_TO_DRESS)));
    add(state, thing, &edits, import.role == Role::Garment);
}

fn add_pattern(state: &mut AppState, path: &Path) {
    let thing = editing::next_thing(state, "garment");
    let pattern = Value::from(state.scene().name_for(path));
    let keys = format!("name = {}\npattern = {pattern}\nmaterial = \"cotton\"\n", name_from(path, thing));
    let edits = Vec::from_iter([Edit::Add(thing.kind, keys)].into_iter().chain(longer_pre_roll(state, TIME_TO_SEW)));
    add(state, thing, &edits, true);
}

/// Gives the cache to the selected figure, or else to the last.
fn add_cache(state: &mut AppState, path: &Path) {
    let file = &state.scene().description;
    let things = file.things().map(|(thing, _)| thing);
    let figures = things.filter(|thing| thing.kind == "collider" && file.collider[thing.number].mesh.is_some());
    match figures.max_by_key(|&thing| Some(thing) == state.selected()) {
        Some(figure) => animate(state, figure, "cache", Some(state.scene().name_for(path).into())),
        None => state.player.error = Some("a point cache deforms a figure; add the figure's mesh first".into()),
    }
}

/// Sets a figure's `animation` or `cache`. A pre-roll eases it into the first frame, or it would jump out of its clothes.
pub fn animate(state: &mut AppState, figure: Thing, key: &str, value: Option<Value>) {
    let other = if key == "cache" { "animation" } else { "cache" };
    let mut edits = vec![Edit::Set(figure.key(other), None), Edit::Set(figure.key(key), value)];
    edits.extend(longer_pre_roll(state, TIME_TO_DRESS));
    editing::edit(state, &edits);
}

fn longer_pre_roll(state: &AppState, seconds: f64) -> Option<Edit> {
    (state.scene().description.time.pre_roll < seconds).then(|| Edit::Set("time.pre_roll".into(), Some(seconds.into())))
}

/// Adds a thing, selects it and brings it into view. A garment pauses the scene, or it would fall before it is placed.
fn add(state: &mut AppState, thing: Thing, edits: &[Edit], is_garment: bool) {
    editing::edit(state, edits);
    editing::commit(state, false);
    let file = &state.scene().description;
    if file.name_of(thing).is_none() {
        return;
    }
    let built = &state.player.built;
    let is_dressing = |other: &Thing| match other.kind {
        "collider" => built.colliders[other.number].mesh.is_some() && !built.colliders[other.number].is_container,
        kind => matches!(kind, "cloth" | "garment"),
    };
    let shown = file.things().map(|(other, _)| other).filter(|other| *other == thing || is_dressing(other));
    let bounds = shown.map(|other| start_mesh(built, other).bounds()).fold(Bounds::EMPTY, Bounds::union);
    state.selection = Some(thing);
    state.set_tool(Tool::Grab);
    let aspect = state.player.view.narrowness.unwrap_or(1.0);
    state.player.camera(aspect).frame(bounds.grown(0.08 * bounds.size().length()), aspect);
    if is_garment {
        state.player.paused = true;
        state.notify("Place the garment with the gizmo, and then press Play");
    }
}
