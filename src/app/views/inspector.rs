//! The inspector: the keys of the selected thing, in a card over the viewport or in the panel's place.

use egui::{Align2, Rect, RichText, Ui, vec2};
use toml::{Table, Value};

use super::widgets::section;
use super::{clips, field, gizmo};
use crate::app::command::Command;
use crate::app::layout::Layout;
use crate::app::state::AppState;
use crate::app::theme;
use crate::io::scene::edit::Edit;
use crate::io::snapshot::Script;
use crate::scene::keys::{Form, Key};
use crate::scene::things::Thing;

const WIDTH: f32 = 310.0;

pub fn show(ui: &Ui, viewport: Rect, state: &AppState, commands: &mut Vec<Command>) {
    if state.selected().is_none() || Layout::of(ui.ctx()).docks_cards {
        return;
    }
    let area = egui::Area::new(egui::Id::unique("inspector"))
        .pivot(Align2::RIGHT_TOP)
        .fixed_pos(viewport.right_top() + vec2(-10.0, 10.0));
    let card = |ui: &mut Ui| {
        ui.set_max_height((viewport.height() - 44.0).max(60.0));
        contents(ui, WIDTH, state, commands);
    };
    area.show(ui.ctx(), |ui| theme::card().inner_margin(12).show(ui, card));
}

pub fn contents(ui: &mut Ui, width: f32, state: &AppState, commands: &mut Vec<Command>) {
    let Some((thing, name)) = state.named_selection() else { return };
    let mut table = table_of(ui, state, thing);
    let mut edits = Vec::new();
    let scene = &state.scene().description;
    if let Some(body) = state.player.built.bodies.iter().find(|body| scene.body_named(&body.name) == Some(thing)) {
        table.entry("color").or_insert(String::from(body.color).into());
    }
    ui.set_width(width);
    header(ui, &name, commands);
    gizmo::modes(ui, state, commands);
    clips::show(ui, state, thing, commands);
    ui.separator();
    egui::ScrollArea::vertical().id_salt(thing).show(ui, |ui| {
        // The scroll bar floats over the last of the width.
        ui.set_width(width - 10.0);
        let keys = thing.keys();
        // What a thing is made from, such as its grid, comes with the keys that matter most.
        let sources = ["grid", "lathe", "outline", "mesh", "block", "scatter", "emitter", "positions"];
        let is_first = |key: &Key| key.is_main || (table.contains_key(key.name) && sources.contains(&key.name));
        let mut rows = |ui: &mut Ui, first: bool| {
            let own = keys.iter().filter(|key| key.suits(&table, &keys) && is_first(key) == first);
            let own = own.filter(|key| key.name != "animation");
            own.for_each(|key| row(ui, &thing.key(key.name), key, table.get(key.name), &mut edits));
        };
        rows(ui, true);
        if !keys.iter().all(is_first) {
            section(ui, "More", thing.kind, false, |ui| rows(ui, false));
        }
    });

    let edits = edits.into_iter().map(|edit| match edit {
        Edit::Set(key, Some(Value::String(name))) if key == thing.key("name") => Edit::Rename(thing, name),
        other => other,
    });
    commands.extend(edits.map(Command::Edit));
}

fn header(ui: &mut Ui, name: &str, commands: &mut Vec<Command>) {
    let buttons = |ui: &mut Ui| {
        ui.spacing_mut().interact_size.x = 0.0;
        ui.spacing_mut().item_spacing.x = 4.0;
        for (label, help, command) in [
            ("×", "Close (Escape)", Command::Select(None)),
            ("Delete", "With the springs, links and seams that name it (Delete)", Command::DeleteSelection),
            ("Duplicate", "Ctrl+D", Command::DuplicateSelection),
        ] {
            commands.extend(ui.button(label).on_hover_text(help).clicked().then_some(command));
        }
    };
    egui::Sides::new().shrink_left().truncate().show(ui, |ui| ui.label(RichText::new(name).size(16.0)), buttons);
}

/// The thing's TOML table. It is cached, since parsing a long list of positions on every frame would be slow.
fn table_of(ui: &Ui, state: &AppState, thing: Thing) -> Table {
    let id = egui::Id::unique("inspected");
    let script = state.scene().script();
    let kept =
        ui.data(|data| data.get_temp::<(Script, Thing, Table)>(id)).filter(|kept| kept.0 == script && kept.1 == thing);
    kept.map(|kept| kept.2).unwrap_or_else(|| {
        let whole = state.scene().table().unwrap_or_default();
        let table =
            whole.get(thing.kind).and_then(|list| list.get(thing.number)?.as_table()).cloned().unwrap_or_default();
        ui.data_mut(|data| data.insert_temp(id, (script, thing, table.clone())));
        table
    })
}

fn row(ui: &mut Ui, path: &str, key: &Key, written: Option<&Value>, edits: &mut Vec<Edit>) {
    let is_offered = key.offer.is_some()
        || key.default.is_some()
        || matches!(key.form, Form::Word(_) | Form::Color | Form::Text) && key.name != "mesh";
    if written.is_none() && !is_offered {
        return;
    }
    edits.extend(ui.push_id(path, |ui| field::show(ui, key, written)).inner.map(|value| Edit::Set(path.into(), value)));
    if let (Form::Table(keys), Some(Value::Table(table))) = (&key.form, written) {
        ui.indent(path, |ui| {
            keys().iter().for_each(|key| row(ui, &format!("{path}.{}", key.name), key, table.get(key.name), edits))
        });
    }
}
