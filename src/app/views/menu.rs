//! The menu bar, the keyboard shortcuts, and the question about unsaved work.

use egui::{Button, Event, Key, KeyboardShortcut, Modal, Modifiers, Ui};

use super::widgets::is_entered;
use super::{export, outline};
use crate::app::command::Command;
use crate::app::files::{ExportOptions, FilePurpose, Unsaved};
use crate::app::gizmo::Mode;
use crate::app::history::Direction;
use crate::app::layout::{self, Layout};
use crate::app::playback::ViewState;
use crate::app::state::{AppState, CloseReason};
use crate::app::theme;
use crate::app::tools::Tool;
use crate::platform::IS_BROWSER;
use crate::render::Overlay;

/// A browser downloads the file with no dialog.
const SAVE_EVERYTHING: &str = if IS_BROWSER { "Save everything" } else { "Save everything…" };
const SHIFTED: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

/// The File menu's items: a label, a tooltip, a shortcut and a command.
fn file_items() -> Vec<(&'static str, &'static str, Option<KeyboardShortcut>, Command)> {
    let plain = |key| Some(KeyboardShortcut::new(Modifiers::COMMAND, key));
    let shifted = |key| Some(KeyboardShortcut::new(SHIFTED, key));
    let dialog = Command::OpenFileDialog;
    let scene = "As it starts, in a .toml file";
    let everything = "The scene, its meshes, this moment and the timeline, in a .muslin file";
    let export = Command::SetExportForm(Some(ExportOptions::default()));
    let mut items = vec![
        // A browser keeps this key for a new window of its own.
        (
            "New",
            "An empty scene, with a floor",
            plain(Key::N).filter(|_| !IS_BROWSER),
            Command::RequestClose(CloseReason::New),
        ),
        ("Open…", "Or drop a file on the window", plain(Key::O), dialog(FilePurpose::Open)),
        ("Import…", "Adds a figure or a garment to this scene", plain(Key::I), dialog(FilePurpose::Import)),
        ("Save scene", scene, plain(Key::S), Command::Save),
        (SAVE_EVERYTHING, everything, None, dialog(FilePurpose::SaveEverything)),
        ("Export…", "Meshes, numbers, pictures or an animation", plain(Key::E), export),
    ];
    if IS_BROWSER {
        items.push(("Copy link", "To this scene, with your edits and settings", None, Command::CopyLink));
    } else {
        items.insert(4, ("Save scene as…", scene, shifted(Key::S), dialog(FilePurpose::SaveScene)));
        items.push(("Quit", "Closes the window", plain(Key::Q), Command::RequestClose(CloseReason::Quit)));
    }
    items
}

/// Redo comes first, since Undo's keys would match its keys too.
const UNDO_KEYS: [(Direction, KeyboardShortcut); 2] = [
    (Direction::Redo, KeyboardShortcut::new(SHIFTED, Key::Z)),
    (Direction::Undo, KeyboardShortcut::new(Modifiers::COMMAND, Key::Z)),
];

const OVERLAYS: [(Option<Overlay>, &str, &str); 6] = [
    (None, "Own colours", "Each body as the scene has it"),
    (Some(Overlay::Strain), "Strain", "How far the most stretched edge at each vertex is past its rest length"),
    (Some(Overlay::Speed), "Speed", "Of each particle"),
    (Some(Overlay::Contacts), "Contacts", "How many grains and triangles each particle presses on"),
    (Some(Overlay::Crossings), "Crossings", "Marks and counts the edges of cloth that pass through cloth"),
    (Some(Overlay::Patches), "Patches", "The pieces that are solved apart, each by one workgroup or thread"),
];

/// Reads the keyboard and dropped files. A text field keeps its own keys, and nothing is edited behind a dialog.
pub fn shortcuts(ui: &mut Ui, state: &AppState, commands: &mut Vec<Command>) {
    if state.dialogs.file.is_some() {
        return;
    }
    let may_edit = !ui.egui_wants_keyboard_input() && ui.memory(|memory| memory.top_modal_layer().is_none());
    ui.input_mut(|input| {
        for (direction, keys) in UNDO_KEYS.into_iter().filter(|_| may_edit) {
            // A slow frame can hold several presses.
            let presses = input.count_and_consume_key(keys.modifiers, keys.logical_key);
            commands.extend((0..presses).map(|_| Command::UndoOrRedo(direction)));
        }
        // Shortcuts with Shift come first, since the same one without Shift would match too.
        for (.., keys, command) in file_items().into_iter().rev() {
            commands.extend(keys.is_some_and(|keys| input.consume_shortcut(&keys)).then_some(command));
        }
        commands.extend(
            input.consume_key(Modifiers::NONE, Key::F1).then_some(Command::ShowHelp(!state.dialogs.shows_help)),
        );
        if may_edit {
            commands.extend(input.consume_key(Modifiers::COMMAND, Key::D).then_some(Command::DuplicateSelection));
            commands.extend(input.events.iter().filter_map(plain_key));
        }
        commands.extend(input.raw.dropped_files.iter().map(|file| Command::Drop(file.path().to_owned())));
    });
}

fn plain_key(event: &Event) -> Option<Command> {
    let &Event::Key { key, pressed: true, repeat, modifiers, .. } = event else { return None };
    match key {
        _ if modifiers.command => None,
        Key::Space if !repeat => Some(Command::TogglePause),
        Key::Period => Some(Command::Step),
        Key::Comma => Some(Command::StepBack),
        Key::R if !repeat => Some(Command::Reset),
        Key::F => Some(Command::ResetCamera),
        Key::Escape => Some(Command::Select(None)),
        Key::Delete | Key::Backspace if !repeat => Some(Command::DeleteSelection),
        _ => {
            let tools = Tool::ALL.map(|(tool, key)| (key, Command::SetTool(tool)));
            let modes = Mode::ALL.map(|(mode, key)| (key, Command::SetGizmoMode(mode)));
            tools.into_iter().chain(modes).find(|(own, _)| *own == key).map(|(_, command)| command)
        }
    }
}

pub fn bar(ui: &mut Ui, state: &AppState, commands: &mut Vec<Command>) {
    let layout = Layout::of(ui.ctx());
    let contents = |ui: &mut Ui, commands: &mut Vec<Command>| {
        ui.spacing_mut().button_padding.x = if layout.is_narrow { 6.0 } else { 8.0 };
        if layout.is_narrow {
            ui.spacing_mut().item_spacing.x = 1.0;
        }
        ui.spacing_mut().interact_size.x = 0.0;
        let scenes = ui.button("Scenes").on_hover_text("The built-in scenes and lessons");
        commands.extend(scenes.clicked().then_some(Command::ShowGallery(true)));
        menu(ui, "File", |ui| {
            for (label, help, keys, command) in file_items() {
                let keys = keys.map_or(String::new(), |keys| ui.format_shortcut(&keys));
                if ui.add(Button::new(label).shortcut_text(keys)).on_hover_text(help).clicked() {
                    commands.push(command);
                }
            }
        });
        menu(ui, "Add", |ui| outline::add_menu(ui, state, commands));
        menu(ui, "View", |ui| view(ui, &state.player.view, commands));
        ui.separator();
        for (direction, keys) in UNDO_KEYS.into_iter().rev() {
            let label = format!("{direction:?}");
            let noun = state.history.next(direction).map(|step| step.change.noun());
            let help = format!("{label} the {} ({})", noun.unwrap_or_default(), ui.format_shortcut(&keys));
            if ui.add_enabled(noun.is_some(), Button::new(label)).on_hover_text(help).clicked() {
                commands.push(Command::UndoOrRedo(direction));
            }
        }
        if !layout.is_narrow {
            export::progress(ui, state, commands);
        }
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| panel_switch(ui, state, commands));
    };
    egui::Panel::top("menu").frame(theme::panel(8, 4)).show(ui, |ui| {
        egui::MenuBar::new().ui(ui, |ui| contents(ui, commands));
        if layout.is_narrow && state.export.is_some() {
            ui.horizontal(|ui| export::progress(ui, state, commands));
        }
    });
}

fn panel_switch(ui: &mut Ui, state: &AppState, commands: &mut Vec<Command>) {
    let layout = Layout::of(ui.ctx());
    let is_shown = layout.shows_panel(state);
    let label = egui::RichText::new("Panel").color(if is_shown { theme::ACCENT } else { theme::TEXT });
    if ui.button(label).on_hover_text("Shows or hides the settings").clicked() {
        commands.extend(layout.shows_docked_inspector(state).then_some(Command::Select(None)));
        commands.push(Command::ShowPanel(!is_shown));
    }
}

/// A menu that scrolls if the screen is too short for it.
fn menu(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    let room = ui.content_rect().height() - 70.0;
    ui.menu_button(title, |ui| {
        egui::ScrollArea::vertical().max_height(room).min_scrolled_height(room).show(ui, contents)
    });
}

fn view(ui: &mut Ui, view: &ViewState, commands: &mut Vec<Command>) {
    for (overlay, label, help) in OVERLAYS {
        let radio = ui.radio(view.overlay == overlay, label).on_hover_text(help);
        commands.extend(radio.clicked().then_some(Command::SetOverlay(overlay)));
    }
    ui.separator();
    let mut has_wireframe = view.has_wireframe;
    commands.extend(ui.checkbox(&mut has_wireframe, "Wireframe").changed().then_some(Command::ToggleWireframe));
    commands.extend(ui.add(Button::new("Reset camera").shortcut_text("F")).clicked().then_some(Command::ResetCamera));
    commands.extend(ui.add(Button::new("Controls").shortcut_text("F1")).clicked().then_some(Command::ShowHelp(true)));
}

/// Lists the kinds of unsaved work, as in "edits, cuts and pours".
fn listed(unsaved: &Unsaved) -> String {
    let nouns = unsaved.has_edits.then_some("edit").into_iter().chain(unsaved.tools.iter().copied());
    let plurals = Vec::from_iter(nouns.map(|noun| format!("{noun}s")));
    match plurals.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => plurals.concat(),
    }
}

pub fn ask_about_work(ui: &Ui, state: &AppState, commands: &mut Vec<Command>) {
    let Some(closing) = state.dialogs.closing.clone().filter(|_| state.dialogs.file.is_none()) else { return };
    let unsaved = state.work_at_risk(&closing);
    let has_work = unsaved.is_any();
    let shown = Modal::new(egui::Id::unique("unsaved")).show(ui.ctx(), |ui| {
        ui.set_width(layout::fitting(ui.ctx(), 340.0));
        ui.heading(if has_work { "Save your work?" } else { "Quit now?" });
        if has_work {
            ui.label(format!("Your {} in “{}” are not saved.", listed(&unsaved), state.player.title()));
        }
        if unsaved.needs_timeline() {
            ui.weak("A .muslin file keeps them, with the scene and its timeline.");
        }
        if matches!(closing, CloseReason::Quit) && state.export.is_some() {
            ui.label("An export is under way, and quitting stops it.");
        }
        ui.add_space(6.0);
        let buttons = |ui: &mut Ui| {
            let save = if unsaved.needs_timeline() { SAVE_EVERYTHING } else { "Save" };
            let saves = has_work && (ui.add(Button::new(save).selected(true)).clicked() || is_entered(ui));
            [saves, ui.button(if has_work { "Discard" } else { "Quit" }).clicked(), ui.button("Cancel").clicked()]
        };
        ui.horizontal(buttons).inner
    });
    commands.extend(match shown.inner {
        [true, ..] if unsaved.needs_timeline() => Some(Command::OpenFileDialog(FilePurpose::SaveEverything)),
        [true, ..] => Some(Command::Save),
        [_, true, _] => Some(Command::DiscardAndClose(closing)),
        [.., is_cancelled] => (is_cancelled || shown.should_close()).then_some(Command::CancelDialog),
    });
}
