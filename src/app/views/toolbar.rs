//! The buttons that choose a tool: in a card over the viewport, or on a small screen in a bar above it.

use egui::{Align2, Button, Rect, RichText, Ui, vec2};

use crate::app::command::Command;
use crate::app::layout::Layout;
use crate::app::state::AppState;
use crate::app::theme;
use crate::app::tools::Tool;
use crate::io::snapshot::Stuff;

pub fn docked(ui: &mut Ui, state: &AppState, commands: &mut Vec<Command>) {
    if !Layout::of(ui.ctx()).docks_cards {
        return;
    }
    let has_room = ui.available_width() > 420.0;
    egui::Panel::top("tools").frame(theme::panel(8, 4)).show(ui, |ui| {
        ui.horizontal_wrapped(|ui| {
            tools(ui, state, false, commands);
            if !has_room && state.tools.tool == Tool::Pour {
                ui.end_row();
            }
            stuffs(ui, state, has_room, commands);
        });
    });
}

pub fn floating(ui: &Ui, viewport: Rect, state: &AppState, commands: &mut Vec<Command>) {
    if Layout::of(ui.ctx()).docks_cards {
        return;
    }
    let area =
        egui::Area::new(egui::Id::unique("toolbar")).pivot(Align2::LEFT_TOP).fixed_pos(viewport.min + vec2(12.0, 10.0));
    let buttons = |ui: &mut Ui| {
        tools(ui, state, !theme::is_touch(ui.ctx()), commands);
        stuffs(ui, state, true, commands);
    };
    area.show(ui.ctx(), |ui| theme::card().inner_margin(5).show(ui, |ui| ui.horizontal(buttons)));
}

fn tools(ui: &mut Ui, state: &AppState, shows_keys: bool, commands: &mut Vec<Command>) {
    ui.spacing_mut().item_spacing.x = 3.0;
    for (tool, key) in Tool::ALL {
        let mut button = Button::selectable(state.tools.tool == tool, format!("{tool:?}")).min_size(vec2(44.0, 28.0));
        if shows_keys {
            button = button.right_text(RichText::new(key.name()).size(10.5).weak());
        }
        if ui.add(button).on_hover_text(format!("{} ({})", tool.hint(), key.name())).clicked() {
            commands.push(Command::SetTool(tool));
        }
    }
}

/// What to pour, while that is the tool.
fn stuffs(ui: &mut Ui, state: &AppState, is_beside_tools: bool, commands: &mut Vec<Command>) {
    if state.tools.tool != Tool::Pour {
        return;
    }
    if is_beside_tools {
        ui.separator();
    }
    for (stuff, label) in [(Stuff::Sand, "Sand"), (Stuff::Water, "Water")] {
        let is_clicked = ui.selectable_label(state.tools.stuff == stuff, label).clicked();
        commands.extend(is_clicked.then_some(Command::SetPoured(stuff)));
    }
}
