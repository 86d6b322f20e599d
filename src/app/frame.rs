//! One frame of the interface: shows each view in turn, and applies the commands that it pushes.

use egui::{Rect, Sense, Ui};

use super::command::Command;
use super::state::AppState;
use super::update::{self, editing};
use super::viewport::panes;
use super::views::{charts, export, file_dialog, gallery, help, import, menu, notice, panel, scene, timeline, toolbar};

/// Returns the rectangles that the scene is to be drawn in.
pub fn run(ui: &mut Ui, state: &mut AppState) -> Vec<Rect> {
    editing::find_selection_again(state);
    for view in [menu::shortcuts, menu::bar, timeline::show, panel::show, toolbar::docked] {
        show(state, |state, commands| view(ui, state, commands));
    }
    state.convergence.follow(&state.player);
    show(state, |state, commands| charts::row(ui, state, commands));

    let whole = ui.available_rect_before_wrap();
    let response = ui.allocate_rect(whole, Sense::CLICK | Sense::DRAG);
    let before_input = panes(whole, &mut state.player);
    show(state, |_, commands| scene::read_pointer(ui, &response, before_input, commands));
    let after_input = panes(whole, &mut state.player);
    scene::show(ui, &response, &after_input, state);
    for view in [toolbar::floating, notice::show] {
        show(state, |state, commands| view(ui, whole, state, commands));
    }
    update::import::take_next(state);
    for modal in [gallery::show, help::show, import::show, export::show, file_dialog::show, menu::ask_about_work] {
        show(state, |state, commands| modal(ui, state, commands));
    }
    editing::commit(state, ui.input(|input| input.pointer.any_down()));
    if state.dialogs.import.is_none() && !state.dialogs.waiting_imports.is_empty() {
        ui.request_repaint();
    }
    // A modal may have opened another scene.
    panes(whole, &mut state.player).iter().map(|pane| pane.rect).collect()
}

/// Applies a view's commands as soon as it ends, so that the views after it show their effect in the same frame.
fn show(state: &mut AppState, view: impl FnOnce(&AppState, &mut Vec<Command>)) {
    let mut commands = Vec::new();
    view(state, &mut commands);
    commands.into_iter().for_each(|command| update::apply(state, command));
}
