//! The bar along the top, its keys, and the question about unsaved work.

use egui::{Button, Key, KeyboardShortcut, Modal, Modifiers, Ui};

use super::dialog::Errand;
use super::document::Unsaved;
use super::{Departure, export};
use crate::app::building::outline;
use crate::app::history::Direction;
use crate::app::sandbox::Sandbox;
use crate::app::widgets::is_entered;
use crate::render::Overlay;

struct Command {
    label: &'static str,
    help: &'static str,
    keys: Option<KeyboardShortcut>,
    run: fn(&mut Sandbox),
}

const fn command(label: &'static str, help: &'static str, key: Key, shift: bool, run: fn(&mut Sandbox)) -> Command {
    let modifiers = if shift { Modifiers::COMMAND.plus(Modifiers::SHIFT) } else { Modifiers::COMMAND };
    Command { label, help, keys: Some(KeyboardShortcut::new(modifiers, key)), run }
}

const FILE: [Command; 7] = [
    command("New", "An empty scene, with a floor", Key::N, false, |sandbox| sandbox.depart(Departure::New)),
    command("Open…", "Or drop a file on the window", Key::O, false, |sandbox| sandbox.ask_for(Errand::Open)),
    command("Save scene", "As it starts, in a .toml file", Key::S, false, Sandbox::save),
    command("Save scene as…", "As it starts, in a .toml file", Key::S, true, |sandbox| {
        sandbox.ask_for(Errand::SaveScene)
    }),
    Command {
        label: "Save everything…",
        help: "The scene, its meshes, this moment and the timeline, in a .muslin file",
        keys: None,
        run: |sandbox| sandbox.ask_for(Errand::SaveEverything),
    },
    command("Export…", "USD, OBJ, PLY, NPY, CSV, PNG or GIF", Key::E, false, |sandbox| {
        sandbox.desk.order = Some(Default::default())
    }),
    command("Quit", "Closes the window", Key::Q, false, |sandbox| sandbox.depart(Departure::Quit)),
];
/// Redo comes first, since Undo's keys would match its keys too.
const RETRACE: [(Direction, KeyboardShortcut); 2] = [
    (Direction::Redo, KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::Z)),
    (Direction::Undo, KeyboardShortcut::new(Modifiers::COMMAND, Key::Z)),
];
const DUPLICATE: Command = command("Duplicate", "", Key::D, false, |sandbox| {
    sandbox.selected().into_iter().for_each(|thing| sandbox.duplicate(thing))
});

const OVERLAYS: [(Option<Overlay>, &str, &str); 5] = [
    (None, "Own colours", "Each body as the scene has it"),
    (Some(Overlay::Strain), "Strain", "How far the most stretched edge at each vertex is past its rest length"),
    (Some(Overlay::Speed), "Speed", "Of each particle"),
    (Some(Overlay::Contacts), "Contacts", "How many grains and triangles each particle presses on"),
    (Some(Overlay::Patches), "Patches", "The pieces that are solved apart, each by one workgroup or thread"),
];

/// A text field keeps undo for itself, and nothing is changed behind a dialog.
pub fn shortcuts(ui: &Ui, sandbox: &mut Sandbox) {
    let may_edit = !ui.egui_wants_keyboard_input() && ui.memory(|memory| memory.top_modal_layer().is_none());
    for (direction, keys) in RETRACE.into_iter().filter(|_| may_edit) {
        // A slow frame can hold several presses.
        for _ in 0..ui.input_mut(|input| input.count_and_consume_key(keys.modifiers, keys.logical_key)) {
            sandbox.retrace(direction);
        }
    }
    // Those with Shift come first, since one without would take its keys too.
    for Command { keys, run, .. } in FILE.into_iter().rev().chain(may_edit.then_some(DUPLICATE)) {
        if keys.is_some_and(|keys| ui.input_mut(|input| input.consume_shortcut(&keys))) {
            run(sandbox);
        }
    }
}

pub fn bar(ui: &mut Ui, sandbox: &mut Sandbox) {
    egui::MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 8.0;
        ui.spacing_mut().interact_size.x = 0.0;
        sandbox.desk.shows_gallery |= ui.button("Scenes").on_hover_text("The built-in scenes and lessons").clicked();
        ui.menu_button("File", |ui| {
            for Command { label, help, keys, run } in FILE {
                let keys = keys.map_or(String::new(), |keys| ui.format_shortcut(&keys));
                if ui.add(Button::new(label).shortcut_text(keys)).on_hover_text(help).clicked() {
                    run(sandbox);
                }
            }
        });
        ui.menu_button("Add", |ui| outline::add_menu(ui, sandbox));
        ui.menu_button("View", |ui| view(ui, sandbox));
        ui.separator();
        for (direction, keys) in RETRACE.into_iter().rev() {
            let label = format!("{direction:?}");
            let noun = sandbox.history.next(direction).map(|step| step.change.noun());
            let help = format!("{label} the {} ({})", noun.unwrap_or_default(), ui.format_shortcut(&keys));
            if ui.add_enabled(noun.is_some(), Button::new(label)).on_hover_text(help).clicked() {
                sandbox.retrace(direction);
            }
        }
        export::progress(ui, sandbox);
    });
}

fn view(ui: &mut Ui, sandbox: &mut Sandbox) {
    let picture = &mut sandbox.player.picture;
    for (overlay, label, help) in OVERLAYS {
        ui.radio_value(&mut picture.overlay, overlay, label).on_hover_text(help);
    }
    ui.separator();
    ui.checkbox(&mut picture.has_wireframe, "Wireframe");
    picture.camera.take_if(|_| ui.add(Button::new("The scene's own view").shortcut_text("F")).clicked());
}

/// Such as "edits, cuts and pours".
fn listed(unsaved: &Unsaved) -> String {
    let nouns = unsaved.has_edits.then_some("edit").into_iter().chain(unsaved.tools.iter().copied());
    let plurals = Vec::from_iter(nouns.map(|noun| format!("{noun}s")));
    match plurals.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => plurals.concat(),
    }
}

pub fn ask_about_work(ui: &Ui, sandbox: &mut Sandbox) {
    let Some(departure) = sandbox.desk.departure.clone().filter(|_| sandbox.desk.dialog.is_none()) else { return };
    let unsaved = sandbox.at_stake(&departure);
    let has_work = unsaved.is_any();
    let shown = Modal::new(egui::Id::unique("unsaved")).show(ui.ctx(), |ui| {
        ui.set_width(340.0);
        ui.heading(if has_work { "Save your work?" } else { "Quit now?" });
        if has_work {
            ui.label(format!("Your {} in “{}” are not saved.", listed(&unsaved), sandbox.player.title()));
        }
        if unsaved.needs_timeline() {
            ui.weak("A .muslin file keeps them, with the scene and its timeline.");
        }
        if matches!(departure, Departure::Quit) && sandbox.desk.export.is_some() {
            ui.label("An export is under way, and quitting stops it.");
        }
        ui.add_space(6.0);
        let buttons = |ui: &mut Ui| {
            let save = if unsaved.needs_timeline() { "Save everything…" } else { "Save" };
            let saves = has_work && (ui.add(Button::new(save).selected(true)).clicked() || is_entered(ui));
            [saves, ui.button(if has_work { "Discard" } else { "Quit" }).clicked(), ui.button("Cancel").clicked()]
        };
        ui.horizontal(buttons).inner
    });
    match shown.inner {
        [true, ..] if unsaved.needs_timeline() => sandbox.ask_for(Errand::SaveEverything),
        [true, ..] => sandbox.save(),
        [_, true, _] => sandbox.leave(departure),
        [.., is_cancelled] => drop(sandbox.desk.departure.take_if(|_| is_cancelled || shown.should_close())),
    }
}
