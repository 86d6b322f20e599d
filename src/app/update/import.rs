//! Takes the files that are dropped on the window or imported, and adds them to the open scene.

use std::path::PathBuf;

use super::{editing, files};
use crate::app::files::{Import, Role};
use crate::app::state::{AppState, CloseReason};
use crate::app::tools::Tool;
use crate::geometry::Mesh;

/// Opens a scene or a snapshot. Meshes wait their turn, since each has a question to be answered.
pub fn receive(state: &mut AppState, path: PathBuf) {
    if Mesh::is_named_by(&path) {
        state.dialogs.waiting_imports.push_back(path);
    } else {
        files::request_close(state, CloseReason::Open(path));
    }
}

/// Asks about the next file that waits. Call once the player has the last one, which the next may be placed by.
pub fn ask_about_next(state: &mut AppState) {
    if state.dialogs.import.is_some() || state.dialogs.closing.is_some() {
        return;
    }
    let Some(path) = state.dialogs.waiting_imports.pop_front() else { return };
    let import = Import::read(&path, &state.player.built, state.selected());
    state.dialogs.import = state.player.report(import);
}

/// Adds the mesh, selects it and brings it into view. A garment pauses the scene, or it would fall before it is placed.
pub fn add(state: &mut AppState, import: &Import) {
    let thing = editing::next_thing(state, import.role.kind());
    editing::edit(state, &import.edits(state.scene(), thing));
    editing::commit(state, false);
    if state.scene().description.name_of(thing).is_none() {
        return;
    }
    state.selection = Some(thing);
    state.set_tool(Tool::Grab);
    let bounds = import.partner().map_or(import.bounds(), |partner| partner.bounds.union(import.bounds()));
    state.player.camera(1.0).frame(bounds.grown(0.08 * bounds.size().length()), 1.0);
    if import.role == Role::Garment {
        state.player.paused = true;
        state.notify("Place the garment with the gizmo, and then press Play");
    }
}
