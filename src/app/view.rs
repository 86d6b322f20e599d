//! The whole of the interface: where each part goes, and the plain keys.

use egui::{Key, Margin, Panel, Rect, Sense, Ui};

use super::building::{gizmo, inspector};
use super::files::{Departure, dialog, export, gallery, menu};
use super::hands::{self, Tool};
use super::player::Player;
use super::sandbox::Sandbox;
use super::{annotations, charts, notice, panel, stage, theme, transport};
use crate::scene::lab::Chart;

const PANEL_WIDTH: f32 = 320.0;
/// With less room than this, the panel scrolls sideways.
const NARROWEST_PANEL: f32 = 240.0;

/// Returns where the scene is to be drawn.
pub fn show(ui: &mut Ui, sandbox: &mut Sandbox) -> Vec<Rect> {
    sandbox.find_selection_again();
    if sandbox.desk.dialog.is_none() {
        menu::shortcuts(ui, sandbox);
        if !ui.egui_wants_keyboard_input() && ui.memory(|memory| memory.top_modal_layer().is_none()) {
            shortcuts(ui, sandbox);
        }
        if let Some(path) = ui.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned())) {
            sandbox.depart(Departure::Open(path));
        }
    }
    panels(ui, sandbox);

    let whole = ui.available_rect_before_wrap();
    let response = ui.allocate_rect(whole, Sense::CLICK | Sense::DRAG);
    let panes = stage::panes(whole, &mut sandbox.player);
    let followed = hands::follow(ui, &response, &panes, sandbox);
    sandbox.player.attempt(followed);
    sandbox.player.picture.shows_pins = sandbox.hands.tool == Tool::Pin;
    let panes = stage::panes(whole, &mut sandbox.player);
    for pane in &panes {
        let painter = ui.painter_at(pane.rect);
        gizmo::show(&painter, pane, sandbox, response.hover_pos());
        painter.vline(pane.rect.left(), pane.rect.y_range(), (2.0 * pane.number as f32, theme::PANEL));
        annotations::show(painter, *pane, &sandbox.player);
    }
    hands::show(ui, &response, &panes, sandbox);
    hands::toolbar(ui, whole, sandbox);
    inspector::show(ui, whole, sandbox);
    notice::show(ui, whole, sandbox);
    [gallery::show, export::show, dialog::show, menu::ask_about_work].iter().for_each(|modal| modal(ui, sandbox));
    sandbox.commit(ui.input(|input| input.pointer.any_down()));
    // A modal may have opened another scene.
    stage::panes(whole, &mut sandbox.player).iter().map(|pane| pane.rect).collect()
}

fn panels(ui: &mut Ui, sandbox: &mut Sandbox) {
    let frame = |margin: Margin| egui::Frame::new().fill(theme::PANEL).inner_margin(margin);
    Panel::top("menu").frame(frame(Margin::symmetric(8, 4))).show(ui, |ui| menu::bar(ui, sandbox));
    // Before the side panel, so that it has the whole width: a small window would leave its track none.
    Panel::bottom("timeline")
        .frame(frame(Margin::symmetric(10, 6)))
        .resizable(false)
        .exact_size(40.0)
        .show(ui, |ui| transport::show(ui, &mut sandbox.player));
    // In a narrow window the panel gives way, so that it never covers the middle.
    let width = PANEL_WIDTH.min(ui.available_width() * 0.375);
    let padded = frame(Margin::symmetric(14, 12));
    Panel::left("panel").frame(padded).resizable(false).exact_size(width).show(ui, |ui| {
        egui::ScrollArea::both().auto_shrink(false).show(ui, |ui| {
            ui.set_width(width.max(NARROWEST_PANEL) - padded.total_margin().sum().x - 2.0);
            panel::show(ui, sandbox);
        });
    });

    let player = &mut sandbox.player;
    let plots = &player.scene.file.lab.plots;
    if !plots.iter().any(|chart| matches!(chart, Chart::Order | Chart::Cost)) {
        player.convergence.stop();
    }
    if !plots.is_empty() || player.twin.is_some() {
        let height = ui.available_height() * if plots.is_empty() { 0.26 } else { 0.35 };
        Panel::bottom("plots").frame(padded).resizable(false).exact_size(height).show(ui, |ui| charts::row(ui, player));
    }
}

fn shortcuts(ui: &Ui, sandbox: &mut Sandbox) {
    for event in ui.input(|input| input.events.clone()) {
        let egui::Event::Key { key, pressed: true, repeat, modifiers, .. } = event else { continue };
        let player = &mut sandbox.player;
        match key {
            _ if modifiers.command => {}
            Key::Space if !repeat => player.paused = !player.paused || player.has_blown_up(),
            Key::Period => player.single_step(),
            Key::Comma => step_back(player),
            Key::R if !repeat => player.reset(),
            Key::F => player.picture.camera = None,
            Key::Escape => sandbox.selection = None,
            Key::Delete | Key::Backspace if !repeat => {
                sandbox.selected().into_iter().for_each(|thing| sandbox.remove(thing))
            }
            _ => Tool::ALL.iter().filter(|(.., own)| *own == key).for_each(|(tool, ..)| sandbox.take_up(*tool)),
        }
    }
}

fn step_back(player: &mut Player) {
    let entry = player.leader();
    player.seek(entry.goal.unwrap_or(entry.simulation.time()) - entry.simulation.step_state.settings.dt);
}
