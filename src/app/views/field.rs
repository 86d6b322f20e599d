//! The widget for one key, chosen by its form.

use egui::{Button, DragValue, Response, RichText, Slider, SliderClamping, TextEdit, Ui};
use toml::Value;

use super::widgets::{check, row_of_width};
use crate::app::theme;
use crate::scene::Color;
use crate::scene::keys::{Form, Key, Rule, number};
use crate::text::three_figures;

pub const FIELD_WIDTH: f32 = 176.0;
const CLEAR_WIDTH: f32 = 16.0;
/// A longer list cannot be edited in the inspector.
const MOST_TYPED: usize = 64;

/// The keys whose own names would tell a newcomer little.
const LABELS: [(&str, &str); 26] = [
    ("bend", "Bending"),
    ("stretch", "Stretching"),
    ("color", "Colour"),
    ("restitution", "Bounce"),
    ("fit", "Fit to size"),
    ("inside", "Is a container"),
    ("rest", "Rest length"),
    ("collide", "Hits other bodies"),
    ("self_collision", "Hits itself"),
    ("bullet", "Never tunnels"),
    ("pins_follow", "Pins ride on"),
    ("pin_top", "Pin the top"),
    ("pin_groups", "Pinned edges"),
    ("tear_strain", "Tears at a strain of"),
    ("subdivide", "Links in a span"),
    ("velocity_spread", "Random speed"),
    ("counts", "Number each way"),
    ("jitter", "Random offset"),
    ("lathe", "Revolved shape"),
    ("fps", "Frames a second"),
    ("ease", "Eases in and out"),
    ("maps", "Painted maps"),
    ("limits", "Turns between"),
    ("torque", "Motor's torque"),
    ("kinematic", "A program moves it"),
    ("deformable", "A program bends it"),
];

fn label(key: &str) -> String {
    let plain = || key[..1].to_uppercase() + &key[1..].replace('_', " ");
    LABELS.iter().find(|(name, _)| *name == key).map_or_else(plain, |(_, label)| (*label).into())
}

/// A value that is not written. A click writes it, so that it can be changed.
fn implied_value(ui: &mut Ui, value: &Value, changed: &mut Option<Value>) -> Response {
    let figures = |value: &Value| {
        number(value).map_or(String::new(), |number| if number == 0.0 { "0".into() } else { three_figures(number) })
    };
    let threads =
        value.as_table().map(|table| ["warp", "weft", "shear"].into_iter().filter_map(|name| table.get(name)));
    let text = threads.map_or_else(|| figures(value), |threads| Vec::from_iter(threads.map(figures)).join(" / "));
    let help =
        "What the material stands for. Several numbers are for the warp, the weft and shear. Click to change it.";
    let response = ui.add(Button::new(RichText::new(text).color(theme::FAINT)).truncate()).on_hover_text(help);
    *changed = response.clicked().then(|| value.clone());
    response
}

/// Shows a key's row. Returns `Some` if the user changed it, with the new value, or with None if it was cleared.
/// `implied` is the value that other keys give it while it is not written.
pub fn show(ui: &mut Ui, key: &Key, written: Option<&Value>, implied: Option<&Value>) -> Option<Option<Value>> {
    let name = if key.unit.is_empty() { label(key.name) } else { format!("{}, {}", label(key.name), key.unit) };
    let rule = if key.rule == Rule::None { String::new() } else { format!("\nIt must be {}.", key.rule.wording()) };
    let help = format!("{}{rule}\nIn a scene file, it is `{}`.", key.help, key.name);
    let mut changed = None;
    let mut cleared = false;
    // Rows within a table are indented, and their fields still line up.
    row_of_width(ui, &name, &help, ui.available_width() - FIELD_WIDTH, |ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        let width = ui.available_width() - CLEAR_WIDTH;
        let spacing = ui.spacing_mut();
        (spacing.combo_width, spacing.text_edit_width, spacing.interact_size.x, spacing.slider_width) =
            (width, width, 58.0, width - 62.0);
        let response = match implied.filter(|_| written.is_none()) {
            Some(implied) => implied_value(ui, implied, &mut changed),
            None => widget(ui, key, written.or(key.default.as_ref()), width, &mut changed),
        };
        let differs_from_default = key.default.is_some() && written != key.default.as_ref();
        if written.is_some() && (key.offer.is_some() || differs_from_default) {
            (ui.spacing_mut().interact_size.x, ui.spacing_mut().button_padding.x) = (0.0, 2.0);
            let clear = Button::new(RichText::new("×").color(theme::FAINT)).frame(false);
            cleared = ui.add(clear).on_hover_text("Back to the default").clicked();
        }
        response
    });
    if cleared { Some(None) } else { changed.map(|value| Some(value).filter(|value| value.as_str() != Some(""))) }
}

fn widget(ui: &mut Ui, key: &Key, value: Option<&Value>, width: f32, changed: &mut Option<Value>) -> Response {
    match (&key.form, value) {
        (Form::Word(words), _) => {
            let now = value.and_then(Value::as_str).unwrap_or("none");
            let none = (key.name == "material").then_some("");
            let list = |ui: &mut Ui| {
                for word in none.into_iter().chain(words.iter().copied()) {
                    let shown = if word.is_empty() { "none" } else { word };
                    if ui.selectable_label(shown == now, shown).clicked() {
                        *changed = Some(word.into());
                    }
                }
            };
            egui::ComboBox::from_id_salt("word").selected_text(now).show_ui(ui, list).response
        }
        (Form::Color, _) => {
            let given = value.and_then(|value| Color::try_from(value.as_str()?.to_owned()).ok());
            let Color(mut levels) = given.unwrap_or(Color::hex(0x9aa0ad));
            let response = ui.color_edit_button_srgb(&mut levels);
            *changed = response.changed().then(|| String::from(Color(levels)).into());
            response
        }
        (Form::Text, _) => {
            text(ui, value.and_then(Value::as_str).unwrap_or_default(), |typed| *changed = Some(typed.into()))
        }
        (_, None) => {
            let response =
                ui.add(Button::new(RichText::new("not set").color(theme::FAINT))).on_hover_text("Click to set it");
            *changed = key.offer.filter(|_| response.clicked()).and_then(|offer| offer.parse().ok());
            response
        }
        (Form::Table(_), _) => ui.label(""),
        (Form::Flag, Some(&Value::Boolean(mut is_on))) => {
            let response = check(ui, &mut is_on);
            *changed = response.changed().then(|| is_on.into());
            response
        }
        (Form::List(_, Some(count)), Some(Value::Array(items))) if items.len() == *count => {
            ui.spacing_mut().button_padding.x = 2.0;
            ui.spacing_mut().interact_size.x = (width + 4.0) / *count as f32 - 4.0;
            let fields = items.iter().enumerate().map(|(nth, item)| {
                amount(ui, key, item, false, |new| {
                    *changed = Some([&items[..nth], &[new], &items[nth + 1..]].concat().into())
                })
            });
            fields.reduce(|one, other| one | other).expect("no vector is empty")
        }
        (_, Some(single @ (Value::Float(_) | Value::Integer(_)))) => {
            amount(ui, key, single, true, |new| *changed = Some(new))
        }
        (_, Some(Value::Array(items))) if items.len() > MOST_TYPED => ui.weak(format!("a list of {}", items.len())),
        // Text that does not parse is passed on as a string, so that the scene reports the error.
        (_, Some(other)) => {
            text(ui, &other.to_string(), |typed| *changed = Some(typed.parse().unwrap_or_else(|_| typed.into())))
        }
    }
}

/// A drag stops at what the key allows. What is typed is passed on as it is, to be refused if it is wrong.
fn amount(ui: &mut Ui, key: &Key, value: &Value, has_room: bool, change: impl FnOnce(Value)) -> Response {
    let old = number(value).unwrap_or_default();
    let is_whole = matches!(key.rule, Rule::Count(..));
    let shown = |number: f64, _| if number.to_string().len() <= 6 { number.to_string() } else { three_figures(number) };
    let mut new = old;
    let typed = |text: &str| text.trim().replace('−', "-").parse().ok();
    let response = match key.usual.clone().filter(|_| has_room) {
        Some(usual) => {
            let slider =
                Slider::new(&mut new, usual.clone()).logarithmic(*usual.start() > 0.0).clamping(SliderClamping::Never);
            ui.add(slider.custom_formatter(shown).custom_parser(typed).update_while_editing(false))
        }
        None => {
            let speed = if key.unit.starts_with('°') { 0.5 } else { 0.01 };
            let field = DragValue::new(&mut new).speed(if is_whole { 0.2 } else { speed });
            ui.add(field.custom_formatter(shown).custom_parser(typed).update_while_editing(false))
        }
    };
    let is_dragged = response.dragged() || response.is_pointer_button_down_on() || response.drag_stopped();
    if is_dragged {
        new = if is_whole { new.round() } else { format!("{new:.3e}").parse().unwrap_or(new) };
    }
    if response.changed() && new != old && (!is_dragged || key.rule.allows(new)) {
        change(new.into());
    }
    response
}

/// A text field whose change takes effect when it loses the focus.
fn text(ui: &mut Ui, now: &str, change: impl FnOnce(&str)) -> Response {
    let id = ui.next_auto_id();
    let mut typed = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_else(|| now.to_owned());
    let response = ui.add(TextEdit::singleline(&mut typed));
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, typed));
    } else if typed != now && !ui.input(|input| input.key_pressed(egui::Key::Escape)) {
        change(&typed);
    }
    response
}
