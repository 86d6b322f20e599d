//! The list from which a figure's clip is picked.

use egui::{ComboBox, Ui};
use toml::Value;

use super::field::FIELD_WIDTH;
use super::widgets::row_of_width;
use crate::app::command::Command;
use crate::app::state::AppState;
use crate::scene::things::Thing;
use crate::text::find_name;

const NONE: &str = "none";

/// Shows nothing unless the thing is a collider whose mesh has clips.
pub fn show(ui: &mut Ui, state: &AppState, thing: Thing, commands: &mut Vec<Command>) {
    let built = &state.player.built;
    let Some(collider) = built.colliders.get(thing.number).filter(|_| thing.kind == "collider") else { return };
    let names = Vec::from_iter(collider.clips.iter().map(String::as_str));
    if names.is_empty() {
        return;
    }
    let chosen = built.scene.description.collider[thing.number].animation.as_ref().and_then(|clip| clip.find(&names));
    let label = |clip: Option<usize>| match clip {
        None => NONE.into(),
        Some(number) if names[number].is_empty() => format!("clip {number}"),
        Some(number) => names[number].to_owned(),
    };
    // A clip goes by its name, unless that is missing or shared.
    let value = |number: usize| match names[number] {
        name if !name.is_empty() && find_name(name, &names) == Some(number) => Value::from(name),
        _ => Value::from(number as i64),
    };
    let list = |ui: &mut Ui| {
        for clip in std::iter::once(None).chain((0..names.len()).map(Some)) {
            if ui.selectable_label(clip == chosen, label(clip)).clicked() && clip != chosen {
                commands.push(Command::Animate(thing, "animation", clip.map(value)));
            }
        }
    };
    let help = "The clip that the figure plays. Without one it stands in its default pose.";
    // The fields below leave room for a scroll bar.
    row_of_width(ui, "animation", help, ui.available_width() - FIELD_WIDTH - 10.0, |ui| {
        ComboBox::from_id_salt("clip").selected_text(label(chosen)).truncate().show_ui(ui, list).response
    });
}
