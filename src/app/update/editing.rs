//! Edits the scene, and undoes and redoes changes. Every edit is a change to the scene's text.

use std::time::Duration;

use web_time::Instant;

use super::changes;
use crate::app::history::{Change, Direction};
use crate::app::playback::checkpoint;
use crate::app::state::AppState;
use crate::error::Result;
use crate::io::scene::edit::Edit;
use crate::io::scene::{Scale, Scene};
use crate::io::snapshot::{Action, Spot};
use crate::scene::things::Thing;

/// A scene that takes longer than this to build follows a drag only when it ends.
const SLOW_EDIT: Duration = Duration::from_millis(60);

/// Finds the selected thing by its name, since an undo or a seek may have renumbered or removed it.
pub fn find_selection_again(state: &mut AppState) {
    let last = state.last_selected.take().filter(|(thing, _)| state.selection == Some(*thing));
    let Some((thing, name)) = last else { return };
    let is_same = |(other, its_name): &(Thing, String)| other.kind == thing.kind && *its_name == name;
    let found = state.scene().description.things().find(is_same);
    state.selection = found.as_ref().map(|(thing, _)| *thing);
    state.last_selected = found;
}

pub fn edit(state: &mut AppState, edits: &[Edit]) {
    set_edited_scene(state, state.scene().edited(edits));
}

pub fn set_edited_scene(state: &mut AppState, scene: Result<Scene>) {
    state.edited_scene = state.player.report(scene).or(state.edited_scene.take());
}

/// The thing that one more of this kind will be.
pub fn next_thing(state: &AppState, kind: &'static str) -> Thing {
    Thing { kind, number: state.scene().description.things().filter(|(thing, _)| thing.kind == kind).count() }
}

/// Adds a thing, and selects it.
pub fn add(state: &mut AppState, kind: &'static str, change: Edit) {
    state.selection = Some(next_thing(state, kind));
    edit(state, &[change]);
}

/// Adds a copy of a thing, a little to one side so that the two can be told apart.
pub fn duplicate(state: &mut AppState, thing: Thing) {
    add(state, thing.kind, Edit::Duplicate(thing));
    if let Some(copy) = state.selected() {
        edit(state, &state.scene().moving(copy, glam::DVec3::new(0.15, 0.15, 0.0) * state.unit()));
    }
}

/// Gives the player the frame's edits and settings. All that one drag does is undone together.
pub fn commit(state: &mut AppState, is_dragging: bool) {
    changes::send_settings(state);
    let edited = state.edited_scene.take_if(|_| !is_dragging || state.edit_cost < SLOW_EDIT);
    if let Some(scene) = edited.filter(|scene| !scene.script().is_written_like(&state.player.scene.script())) {
        let start = Instant::now();
        // The first edit of a drag also takes a checkpoint, so it says little about the cost of the next.
        let continues_drag = state.dragged == Some(Change::Edit);
        let replaced = changes::replace_scene(state, scene);
        if state.player.report(replaced).is_none() || continues_drag {
            state.edit_cost = start.elapsed();
        }
        state.document.watch_meshes(&state.player);
    }
    if !is_dragging {
        state.dragged = None;
    }

    state.last_selected = state.named_selection();
}

pub fn pin(state: &mut AppState, spot: Spot, is_pinned: bool) {
    pin_all(state, &spot.body.clone(), &[spot.index as u32], is_pinned, Action::Pin { spot, is_pinned });
}

/// Before the first step, pins are written into the scene. After that they belong to the timeline, as this `action`.
/// `indices` must be in order.
pub fn pin_all(state: &mut AppState, name: &str, indices: &[u32], is_pinned: bool, action: Action) {
    let player = &state.player;
    let body = state.player.built.bodies.iter().find(|body| body.name == name && body.has_fixed_particles());
    let is_written = player.is_at_start() && player.settings.scale == Scale::AS_WRITTEN;
    // A garment's `pins` are not numbered as those of one panel are.
    let thing = player.scene.description.body_named(name).filter(|thing| thing.kind != "garment");
    let Some((body, thing)) = body.zip(thing).filter(|_| is_written) else {
        return changes::begin_action(state, action);
    };
    let pins = (0..body.slots).filter(|index| match indices.binary_search(index) {
        Ok(_) => is_pinned,
        Err(_) => body.weight(*index as usize).is_pinned(),
    });
    let others = ["pin_boxes", "pin_groups", "pin_top"].map(|key| Edit::Set(thing.key(key), None));
    let edits = [&[Edit::Set(thing.key("pins"), Some(Vec::from_iter(pins).into()))], &others[..]].concat();
    edit(state, &edits);
    // A slow frame can hold several clicks, and each is undone by itself.
    commit(state, false);
}

/// Undoes the last change, or redoes the last that was undone.
pub fn undo_or_redo(state: &mut AppState, direction: Direction) {
    commit(state, false);
    let Some(change) = state.history.next(direction).map(|step| step.change) else { return };
    let AppState { history, player, document, selection, lockstep, .. } = state;
    let swapped = history.swap_next(direction, |step| {
        let present = checkpoint::take(player);
        let camera = player.view.camera;
        checkpoint::restore(player, &step.checkpoint, !matches!(change, Change::Restart(_)))?;
        step.checkpoint = present;
        if let Some((other_document, other_camera)) = &mut step.other {
            std::mem::swap(other_document, document);
            player.view.camera = std::mem::replace(other_camera, camera);
            *selection = None;
            *lockstep = None;
        }
        Ok(())
    });
    if state.player.report(swapped).is_some() {
        state.tools.cancel_gesture();
        state.document.watch_meshes(&state.player);
        find_selection_again(state);
        let verb = if direction == Direction::Undo { "Undid" } else { "Redid" };
        state.notify(format!("{verb} the {}", change.noun()));
    }
}
