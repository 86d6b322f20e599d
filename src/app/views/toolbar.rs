//! The buttons that choose a tool: in a card over the viewport, or on a small screen in a bar above it.

use egui::{Align2, Button, Rect, RichText, Ui, vec2};

use super::widgets::amount;
use crate::app::command::Command;
use crate::app::layout::Layout;
use crate::app::state::AppState;
use crate::app::theme;
use crate::app::tools::{Paint, Tool};
use crate::io::snapshot::Stuff;
use crate::scene::keys::Rule;
use crate::scene::maps::Map;

pub fn docked(ui: &mut Ui, state: &AppState, commands: &mut Vec<Command>) {
    if !Layout::of(ui.ctx()).docks_cards {
        return;
    }
    egui::Panel::top("tools").frame(theme::panel(8, 4)).show(ui, |ui| {
        ui.horizontal_wrapped(|ui| tools(ui, state, false, commands));
        settings(ui, state, commands);
    });
}

pub fn floating(ui: &Ui, viewport: Rect, state: &AppState, commands: &mut Vec<Command>) {
    if Layout::of(ui.ctx()).docks_cards {
        return;
    }
    let area =
        egui::Area::new(egui::Id::unique("toolbar")).pivot(Align2::LEFT_TOP).fixed_pos(viewport.min + vec2(12.0, 10.0));
    let buttons = |ui: &mut Ui| {
        ui.horizontal(|ui| tools(ui, state, !theme::is_touch(ui.ctx()), commands));
        ui.set_max_width(ui.min_rect().width());
        settings(ui, state, commands);
    };
    area.show(ui.ctx(), |ui| theme::card().inner_margin(5).show(ui, buttons));
}

fn tools(ui: &mut Ui, state: &AppState, shows_keys: bool, commands: &mut Vec<Command>) {
    ui.spacing_mut().item_spacing.x = if shows_keys { 3.0 } else { 1.0 };
    ui.spacing_mut().button_padding.x = if shows_keys { 8.0 } else { 4.0 };
    for (tool, key) in Tool::ALL {
        let mut button = Button::selectable(state.tools.tool == tool, format!("{tool:?}")).min_size(vec2(38.0, 28.0));
        if shows_keys {
            button = button.right_text(RichText::new(key.name()).size(10.5).weak());
        }
        if ui.add(button).on_hover_text(format!("{} ({})", tool.hint(), key.name())).clicked() {
            commands.push(Command::SetTool(tool));
        }
    }
}

/// The settings of the tool in use, if it has any.
fn settings(ui: &mut Ui, state: &AppState, commands: &mut Vec<Command>) {
    let mut settings = state.tools.settings;
    let tool = state.tools.tool;
    let row = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.x = 5.0;
        ui.spacing_mut().slider_width = 90.0;
        let slider = |ui: &mut Ui, name: &str, value: &mut f64, usual, scale, unit: &str| {
            let label = ui.weak(name);
            amount(ui, value, usual, Rule::Positive, scale, unit).labelled_by(label.id).changed()
        };
        match tool {
            Tool::Pour => {
                options(ui, &mut settings.stuff, &[(Stuff::Sand, "Sand"), (Stuff::Water, "Water")]);
                slider(ui, "Flow", &mut settings.flow, 0.4..=3.0, 100.0, " %");
            }
            Tool::Blow => _ = slider(ui, "Strength", &mut settings.strength, 0.1..=4.0, 100.0, " %"),
            Tool::Shoot => {
                let usual = Stuff::usual_shot_mass(state.shot_radius());
                let (scale, unit) = if usual < 1.0 { (1e3, " g") } else { (1.0, " kg") };
                let mut mass = state.shot_mass();
                if slider(ui, "Mass", &mut mass, usual / 10.0..=usual * 50.0, scale, unit) {
                    settings.shot_mass = Some(mass);
                }
            }
            Tool::Paint => {
                let [bend, stretch, density] = Map::ALL.map(Paint::Map);
                let paints = [(Paint::Pins, "Pins"), (bend, "Stiff"), (stretch, "Stretchy"), (density, "Heavy")];
                options(ui, &mut settings.paint, &paints);
                ui.checkbox(&mut settings.erases, "Erase");
                slider(ui, "Size", &mut settings.brush_radius, 5.0..=120.0, 1.0, "");
            }
            _ => options(ui, &mut settings.join, &[("spring", "Spring"), ("link", "Link"), ("seam", "Seam")]),
        }
    };
    if !matches!(tool, Tool::Grab | Tool::Pin | Tool::Cut) {
        ui.horizontal_wrapped(row);
    }
    commands.extend((settings != state.tools.settings).then_some(Command::SetToolSettings(settings)));
}

fn options<T: Copy + PartialEq>(ui: &mut Ui, value: &mut T, all: &[(T, &str)]) {
    all.iter().for_each(|&(each, label)| _ = ui.selectable_value(value, each, label));
}
