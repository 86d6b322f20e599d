//! The inspector: the keys of the selected thing, in the panel.

use egui::{RichText, Ui};
use toml::{Table, Value};

use super::widgets::section;
use super::{clips, field, gizmo};
use crate::app::command::Command;
use crate::app::state::AppState;
use crate::io::scene::edit::{Edit, rounded};
use crate::io::snapshot::Script;
use crate::scene::Cloth;
use crate::scene::fabric::Fabric;
use crate::scene::keys::{Form, Key};
use crate::scene::things::Thing;

pub fn contents(ui: &mut Ui, width: f32, state: &AppState, commands: &mut Vec<Command>) {
    let Some((thing, name)) = state.named_selection() else { return };
    let mut table = table_of(ui, state, thing);
    let mut edits = Vec::new();
    let scene = &state.scene().description;
    if let Some(body) = state.player.built.bodies.iter().find(|body| scene.body_named(&body.name) == Some(thing)) {
        table.entry("color").or_insert(String::from(body.color).into());
    }
    let mut implied = fabric_of(state, thing);
    if let Some(body) = state.player.built.rigid.bodies.get(thing.number).filter(|_| thing.kind == "rigid") {
        table.entry("color").or_insert(String::from(body.color).into());
        let density = body.mass / body.shape.properties.volume;
        implied.extend([("mass".into(), rounded(body.mass)), ("density".into(), rounded(density))]);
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
        let is_first = |key: &Key| {
            key.is_main
                || implied.contains_key(key.name)
                || (table.contains_key(key.name) && sources.contains(&key.name))
        };
        let mut rows = |ui: &mut Ui, first: bool| {
            let own = keys.iter().filter(|key| key.suits(&table, &keys) && is_first(key) == first);
            let own = own.filter(|key| !["animation", "attributes"].contains(&key.name));
            own.for_each(|key| {
                row(ui, &thing.key(key.name), key, [table.get(key.name), implied.get(key.name)], &mut edits)
            });
        };
        rows(ui, true);
        if !keys.iter().all(is_first) {
            section(ui, "More", thing.kind, false, |ui| rows(ui, false));
        }
    });

    // A rigid body takes one of the two, so setting either clears the other.
    for [set, other] in [["mass", "density"], ["density", "mass"]].into_iter().filter(|_| thing.kind == "rigid") {
        if table.contains_key(other)
            && edits.iter().any(|edit| matches!(edit, Edit::Set(key, Some(_)) if *key == thing.key(set)))
        {
            edits.insert(0, Edit::Set(thing.key(other), None));
        }
    }
    let edits = edits.into_iter().map(|edit| match edit {
        Edit::Set(key, Some(Value::String(name))) if key == thing.key("name") => Edit::Rename(thing, name),
        other => other,
    });
    commands.extend(edits.map(Command::Edit));
}

/// The values that a cloth's material, or the lack of one, stands for.
fn fabric_of(state: &AppState, thing: Thing) -> Table {
    let scene = &state.scene().description;
    let material = match thing.kind {
        "cloth" => scene.cloth[thing.number].material,
        "garment" => scene.garment[thing.number].material,
        _ => return Table::new(),
    };
    let Ok(Fabric { density, bend, stretch, damping }) = (Cloth { material, ..Cloth::default() }).fabric() else {
        return Table::new();
    };
    let by_thread = |values: &[f64]| {
        Table::from_iter(
            ["warp", "weft", "shear"].map(String::from).into_iter().zip(values.iter().map(|&value| value.into())),
        )
    };
    let bend = if bend[0] == bend[1] { bend[0].into() } else { by_thread(&bend).into() };
    let known = [("density", density.into()), ("bend", bend), ("damping", damping.into())];
    let stretch = stretch.map(|stretch| ("stretch", by_thread(&stretch).into()));
    known.into_iter().chain(stretch).map(|(key, value)| (key.into(), value)).collect()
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

fn row(ui: &mut Ui, path: &str, key: &Key, [written, implied]: [Option<&Value>; 2], edits: &mut Vec<Edit>) {
    let is_offered = key.offer.is_some()
        || key.default.is_some()
        || matches!(key.form, Form::Word(_) | Form::Color | Form::Text) && key.name != "mesh";
    if written.is_none() && !is_offered {
        return;
    }
    edits.extend(
        ui.push_id(path, |ui| field::show(ui, key, written, implied)).inner.map(|value| Edit::Set(path.into(), value)),
    );
    if let (Form::Table(keys), Some(Value::Table(table))) = (&key.form, written) {
        ui.indent(path, |ui| {
            keys()
                .iter()
                .for_each(|key| row(ui, &format!("{path}.{}", key.name), key, [table.get(key.name), None], edits))
        });
    }
}
