//! The bar along the top, its keys, and the question about unsaved edits.

use egui::{Button, Key, KeyboardShortcut, Modal, Modifiers, Ui};

use super::dialog::Errand;
use super::{Departure, export};
use crate::app::building::outline;
use crate::app::sandbox::Sandbox;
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
const UNDO: Command = command("Undo", "The last edit of the scene", Key::Z, false, |sandbox| sandbox.retrace(true));
const REDO: Command = command("Redo", "What was last undone", Key::Z, true, |sandbox| sandbox.retrace(false));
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

/// A text field keeps undo for itself.
pub fn shortcuts(ui: &Ui, sandbox: &mut Sandbox) {
    let edits = [REDO, UNDO, DUPLICATE].into_iter().filter(|_| !ui.egui_wants_keyboard_input());
    // Those with Shift come first, since one without would take its keys too.
    for Command { keys, run, .. } in FILE.into_iter().rev().chain(edits) {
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
        for (Command { label, help, keys, run }, can) in
            [(UNDO, !sandbox.history.past.is_empty()), (REDO, !sandbox.history.future.is_empty())]
        {
            let keys = keys.map_or(String::new(), |keys| ui.format_shortcut(&keys));
            if ui.add_enabled(can, Button::new(label)).on_hover_text(format!("{help} ({keys})")).clicked() {
                run(sandbox);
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

pub fn ask_about_edits(ui: &Ui, sandbox: &mut Sandbox) {
    let Some(departure) = sandbox.desk.departure.clone().filter(|_| sandbox.desk.dialog.is_none()) else { return };
    let has_edits = sandbox.has_unsaved_edits();
    let shown = Modal::new(egui::Id::unique("unsaved")).show(ui.ctx(), |ui| {
        ui.set_width(340.0);
        ui.heading(if has_edits { "Save your edits?" } else { "Quit now?" });
        if has_edits {
            ui.label(format!("You have changed “{}” since it was last saved.", sandbox.player.title()));
        }
        if matches!(departure, Departure::Quit) && sandbox.desk.export.is_some() {
            ui.label("An export is under way, and quitting stops it.");
        }
        ui.add_space(6.0);
        let buttons = |ui: &mut Ui| {
            let saves = has_edits && ui.add(Button::new("Save").selected(true)).clicked();
            [saves, ui.button(if has_edits { "Discard" } else { "Quit" }).clicked(), ui.button("Cancel").clicked()]
        };
        ui.horizontal(buttons).inner
    });
    match shown.inner {
        [true, ..] => sandbox.save(),
        [_, true, _] => {
            sandbox.desk.departure = None;
            sandbox.leave(departure);
        }
        [.., is_cancelled] => drop(sandbox.desk.departure.take_if(|_| is_cancelled || shown.should_close())),
    }
}
