//! The panel's building blocks: a heading, and rows of a name beside a control.

use std::ops::RangeInclusive;

use egui::{Align, Color32, Event, Key, Layout, Response, RichText, Slider, SliderClamping, Ui, vec2};

use crate::app::theme;
use crate::scene::keys::Rule;
use crate::scene::values::{parse_count, parse_duration};

const NAME_WIDTH: f32 = 114.0;
const VALUE_WIDTH: f32 = 68.0;

/// A part of the panel that folds away. `id` differs between scenes, so that each has its own sections open.
pub fn section(ui: &mut Ui, title: &str, id: &str, open: bool, contents: impl FnOnce(&mut Ui)) {
    ui.add_space(3.0);
    let heading = RichText::new(title.to_uppercase()).small().extra_letter_spacing(1.0).color(theme::ACCENT);
    egui::CollapsingHeader::new(heading).id_salt((title, id)).default_open(open).show_unindented(ui, contents);
}

pub fn row(ui: &mut Ui, name: &str, help: &str, control: impl FnOnce(&mut Ui) -> Response) {
    row_of_width(ui, name, help, NAME_WIDTH, control);
}

/// A row whose name has this width.
pub fn row_of_width(ui: &mut Ui, name: &str, help: &str, width: f32, control: impl FnOnce(&mut Ui) -> Response) {
    ui.horizontal(|ui| {
        let label = named(ui, name, width, ui.spacing().interact_size.y).on_hover_text(help);
        ui.spacing_mut().interact_size.x = VALUE_WIDTH;
        ui.spacing_mut().slider_width = ui.available_width() - VALUE_WIDTH - ui.spacing().item_spacing.x;
        ui.spacing_mut().combo_width = ui.available_width();
        control(ui).labelled_by(label.id);
    });
}

/// A row with a value that cannot be edited.
pub fn readout(ui: &mut Ui, name: &str, value: impl Into<egui::WidgetText>) {
    ui.horizontal_top(|ui| {
        named(ui, name, NAME_WIDTH, 0.0);
        ui.add(egui::Label::new(value).truncate());
    });
}

fn named(ui: &mut Ui, name: &str, width: f32, height: f32) -> Response {
    let layout = Layout::left_to_right(if height > 0.0 { Align::Center } else { Align::Min });
    let label = |ui: &mut Ui| {
        ui.set_width(width);
        ui.add(egui::Label::new(RichText::new(name).weak()).truncate())
    };
    ui.allocate_ui_with_layout(vec2(width, height), layout, label).inner
}

pub fn choice<T: Copy + PartialEq>(
    ui: &mut Ui,
    id: &str,
    value: &mut T,
    choices: &[T],
    name: fn(T) -> &'static str,
) -> Response {
    let combo = egui::ComboBox::from_id_salt(id).selected_text(name(*value));
    let list = |ui: &mut Ui| {
        // A tap that begins and ends in one frame would leave the list behind the dialog that it belongs to.
        ui.move_to_top(ui.layer_id());
        choices.iter().for_each(|&choice| drop(ui.selectable_value(value, choice, name(choice))))
    };
    combo.show_ui(ui, list).response
}

/// The slider covers the usual values. Any up to `most` can be typed, and a scene's own is never cut to fit.
pub fn count(ui: &mut Ui, value: &mut u32, usual: RangeInclusive<u32>, most: u32) -> Response {
    let typed =
        |text: &str| parse_count(text).filter(|count| (1..=most.into()).contains(count)).map(|count| count as f64);
    let shown = |count: f64, _| match count {
        1e6.. => format!("{}M", (count / 1e4).round() / 1e2),
        1e5.. => format!("{}k", (count / 1e3).round()),
        _ => format!("{count:.0}"),
    };
    let slider = Slider::new(value, usual).logarithmic(true).clamping(SliderClamping::Never);
    let response = ui.add(slider.custom_formatter(shown).custom_parser(typed).update_while_editing(false));
    // Dragging the number can run past either end.
    *value = (*value).clamp(1, most);
    response
}

/// A count that is costly to change, so `value` changes only when the slider is let go.
pub fn count_on_release(ui: &mut Ui, value: &mut u32, usual: RangeInclusive<u32>, most: u32) -> Response {
    let id = ui.next_auto_id();
    let mut shown = ui.data_mut(|data| data.remove_temp(id)).unwrap_or(*value);
    let response = count(ui, &mut shown, usual, most);
    if response.is_pointer_button_down_on() || response.dragged() {
        ui.data_mut(|data| data.insert_temp(id, shown));
    } else {
        *value = shown;
    }
    response
}

/// A name with a bar that is this share of the row, and a value at its end.
pub fn bar(ui: &mut Ui, name: &str, share: f64, value: &str) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 18.0), egui::Sense::HOVER);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Label, true, name));
    let painter = ui.painter_at(rect);
    let font = egui::FontId::proportional(12.5);
    let filled = rect.with_max_x(rect.left() + rect.width() * share as f32);
    painter.rect_filled(filled, 3, theme::ACCENT.gamma_multiply(0.25));
    for (side, text) in [(egui::Align2::LEFT_CENTER, name), (egui::Align2::RIGHT_CENTER, value)] {
        painter.text(side.pos_in_rect(&rect.shrink(4.0)), side, text, font.clone(), ui.visuals().text_color());
    }
}

pub fn timestep(ui: &mut Ui, dt: &mut f64, longest: f64) -> Response {
    let shown = |dt: f64, _| match 1.0 / dt {
        rate if rate > 1.5 && (rate - rate.round()).abs() < 1e-6 => format!("1/{} s", rate.round()),
        _ => format!("{} s", crate::text::three_figures(dt)),
    };
    let usual = 0.001_f64.min(*dt)..=longest.max(*dt);
    let slider = Slider::new(dt, usual).logarithmic(true).clamping(SliderClamping::Never);
    let response = ui.add(slider.custom_formatter(shown).custom_parser(parse_duration).update_while_editing(false));
    *dt = dt.clamp(1e-9, 1e9);
    if response.dragged() && *dt < 0.5 {
        // A drag snaps to a whole number of steps a second, so that 1/60 can be found again.
        *dt = 1.0 / (1.0 / *dt).round();
    }
    response
}

pub fn vector(ui: &mut Ui, value: &mut glam::DVec3) -> Response {
    ui.spacing_mut().item_spacing.x = 4.0;
    ui.spacing_mut().button_padding.x = 3.0;
    ui.spacing_mut().interact_size.x = (ui.available_width() - 8.0) / 3.0;
    let typed =
        |text: &str| text.trim().replace('−', "-").parse().ok().filter(|&number: &f64| (number as f32).is_finite());
    let mut field = |axis: usize, prefix| {
        let field = egui::DragValue::new(&mut value[axis]).speed(0.05).prefix(prefix);
        ui.add(field.custom_parser(typed).update_while_editing(false))
    };
    field(0, "x ") | field(1, "y ") | field(2, "z ")
}

/// Whether this dialog is past its first frame, which is not shown and may hold the key that opened it.
pub fn has_opened(ui: &Ui) -> bool {
    ui.is_enabled() && ui.memory(|memory| memory.top_modal_layer()) == Some(ui.layer_id())
}

/// Whether Enter asks for a dialog's main button, which it does unless a widget has the focus.
///
/// The press is used up, and a held key does not count, so that one press never answers the next dialog too.
pub fn is_entered(ui: &Ui) -> bool {
    let is_press = |event: &Event| matches!(event, Event::Key { key: Key::Enter, pressed: true, repeat: false, .. });
    let is_free = has_opened(ui) && ui.memory(|memory| memory.focused().is_none());
    is_free && ui.input_mut(|input| input.events.extract_if(.., |event| is_press(event)).count() > 0)
}

pub fn check(ui: &mut Ui, value: &mut bool) -> Response {
    ui.checkbox(value, if *value { "on" } else { "off" })
}

/// A slider that shows the value times `scale`. Any value that the rule allows can be typed, even beyond its ends.
pub fn amount(
    ui: &mut Ui,
    value: &mut f64,
    usual: RangeInclusive<f64>,
    rule: Rule,
    scale: f64,
    unit: &str,
) -> Response {
    let before = *value;
    let range = usual.start().min(*value)..=usual.end().max(*value);
    let typed = |text: &str| text.trim().parse().ok().map(|number: f64| number / scale);
    let shown = |value: f64, _| format!("{:.1}", value * scale).trim_end_matches(".0").to_owned();
    let slider = Slider::new(value, range).logarithmic(*usual.start() > 0.0).clamping(SliderClamping::Never);
    let response = ui.add(slider.custom_formatter(shown).custom_parser(typed).suffix(unit).update_while_editing(false));
    if !(*value as f32).is_finite() || !rule.allows((*value as f32).into()) {
        *value = before;
    }
    response
}

/// An amount that can be switched off. Switching it on sets it to `first`.
pub fn optional(ui: &mut Ui, value: &mut Option<f64>, first: f64, usual: RangeInclusive<f64>, unit: &str) -> Response {
    let mut is_on = value.is_some();
    ui.spacing_mut().interact_size.x = 0.0;
    let switch = ui.checkbox(&mut is_on, if value.is_some() { "" } else { "off" });
    *value = is_on.then(|| value.unwrap_or(first));
    if let Some(value) = value {
        ui.spacing_mut().interact_size.x = VALUE_WIDTH;
        ui.spacing_mut().slider_width = ui.available_width() - VALUE_WIDTH - ui.spacing().item_spacing.x;
        amount(ui, value, usual, Rule::Positive, 1.0, unit);
    }
    switch
}

/// Buttons, each with its value, its name, its colour while it is on, and a hint. Returns the one that was clicked.
pub fn toggles<T>(
    ui: &mut Ui,
    name: &str,
    help: &str,
    buttons: impl IntoIterator<Item = (T, &'static str, Option<Color32>, String)>,
) -> Option<T> {
    ui.weak(name).on_hover_text(help);
    let row = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing = vec2(4.0, 4.0);
        let clicked = buttons.into_iter().filter_map(|(value, name, color, hint)| {
            let text = RichText::new(name).size(12.5).color(color.unwrap_or(theme::FAINT));
            let button = ui.add(egui::Button::new(text).stroke((1.0, color.unwrap_or(Color32::TRANSPARENT))));
            if hint.is_empty() { button } else { button.on_hover_text(hint) }.clicked().then_some(value)
        });
        // `fold` runs the whole iterator, since the buttons after the clicked one must be drawn too.
        clicked.fold(None, |_, value| Some(value))
    };
    ui.horizontal_wrapped(row).inner
}
