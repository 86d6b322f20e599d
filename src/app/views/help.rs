//! The list of controls, which F1 shows.

use egui::{Grid, Modal, RichText, Ui};

use crate::app::command::Command;
use crate::app::layout;
use crate::app::state::AppState;
use crate::app::theme;
use crate::app::tools::Tool;

const CAMERA: &[(&str, &str)] = &[
    ("Right drag, or two fingers", "Orbit"),
    ("Shift+drag, or three fingers", "Pan"),
    ("Wheel, or pinch", "Zoom"),
    ("F", "Go back to the scene's own view"),
];
const TIME: &[(&str, &str)] =
    &[("Space", "Pause, or play"), (". and ,", "Go one step forwards, or back"), ("R", "Start again")];
const EDITING: &[(&str, &str)] = &[
    ("M, T, S", "Move, turn or scale what is selected"),
    ("Ctrl+D, Delete, Escape", "Duplicate it, delete it, or let go of it"),
    ("Ctrl+Z, Ctrl+Shift+Z", "Undo, or redo"),
    ("Ctrl+O, Ctrl+S", "Open, or save"),
    ("Ctrl+I, Ctrl+E", "Import a mesh, or export"),
];

pub fn show(ui: &Ui, state: &AppState, commands: &mut Vec<Command>) {
    if !state.dialogs.shows_help {
        return;
    }
    let keys = Tool::ALL.map(|(tool, key)| format!("{}  {tool:?}", key.name()));
    let tools = Vec::from_iter(keys.iter().zip(Tool::ALL).map(|(key, (tool, _))| (key.as_str(), tool.hint())));
    let width = layout::fitting(ui.ctx(), 520.0);
    let room = (ui.content_rect().height() - 130.0).max(0.0);
    let table = |ui: &mut Ui| {
        for (title, rows) in [("Tools", &tools[..]), ("Camera", CAMERA), ("Time", TIME), ("Editing", EDITING)] {
            ui.label(RichText::new(title).color(theme::ACCENT));
            ui.end_row();
            for (input, effect) in rows {
                ui.weak(*input);
                ui.label(*effect);
                ui.end_row();
            }
        }
    };
    let shown = Modal::new(egui::Id::unique("help")).show(ui.ctx(), |ui| {
        ui.set_width(width);
        let is_closed = egui::Sides::new().show(ui, |ui| ui.heading("Controls"), |ui| ui.button("Close").clicked()).1;
        let grid = Grid::new("controls").min_row_height(16.0).max_col_width(0.56 * width).spacing([18.0, 4.0]);
        egui::ScrollArea::vertical().max_height(room).min_scrolled_height(room).show(ui, |ui| grid.show(ui, table));
        is_closed
    });
    commands.extend((shown.inner || shown.should_close()).then_some(Command::ShowHelp(false)));
}
