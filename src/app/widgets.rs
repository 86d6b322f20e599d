//! The panel's building blocks: a heading, and rows of a name beside a control.

use std::ops::RangeInclusive;

use egui::{Align, Layout, Response, RichText, Slider, SliderClamping, Ui, vec2};

use super::theme;
use crate::scene::values::parse_duration;

const NAME_WIDTH: f32 = 78.0;
const VALUE_WIDTH: f32 = 68.0;

pub fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(9.0);
    ui.label(RichText::new(text.to_uppercase()).small().extra_letter_spacing(1.0).color(theme::ACCENT));
}

pub fn row(ui: &mut Ui, name: &str, help: &str, control: impl FnOnce(&mut Ui) -> Response) {
    ui.horizontal(|ui| {
        let label = named(ui, name, ui.spacing().interact_size.y).on_hover_text(help);
        ui.spacing_mut().interact_size.x = VALUE_WIDTH;
        ui.spacing_mut().slider_width = ui.available_width() - VALUE_WIDTH - ui.spacing().item_spacing.x;
        ui.spacing_mut().combo_width = ui.available_width();
        control(ui).labelled_by(label.id);
    });
}

/// A row that only reports.
pub fn figure(ui: &mut Ui, name: &str, value: impl Into<egui::WidgetText>) {
    ui.horizontal_top(|ui| {
        named(ui, name, 0.0);
        ui.add(egui::Label::new(value).truncate());
    });
}

fn named(ui: &mut Ui, name: &str, height: f32) -> Response {
    let layout = Layout::left_to_right(if height > 0.0 { Align::Center } else { Align::Min });
    let label = |ui: &mut Ui| {
        ui.set_width(NAME_WIDTH);
        ui.weak(name)
    };
    ui.allocate_ui_with_layout(vec2(NAME_WIDTH, height), layout, label).inner
}

pub fn choice<T: Copy + PartialEq>(
    ui: &mut Ui,
    id: &str,
    value: &mut T,
    choices: &[T],
    name: fn(T) -> &'static str,
) -> Response {
    let combo = egui::ComboBox::from_id_salt(id).selected_text(name(*value));
    let list = |ui: &mut Ui| choices.iter().for_each(|&choice| drop(ui.selectable_value(value, choice, name(choice))));
    combo.show_ui(ui, list).response
}

/// The slider covers the usual values. Any up to `most` can be typed, and a scene's own is never cut to fit.
pub fn count(ui: &mut Ui, value: &mut u32, usual: RangeInclusive<u32>, most: u32) -> Response {
    let typed = |text: &str| text.trim().parse().ok().filter(|count| (1..=most).contains(count)).map(f64::from);
    let response = ui.add(
        Slider::new(value, usual)
            .logarithmic(true)
            .clamping(SliderClamping::Never)
            .custom_parser(typed)
            .update_while_editing(false),
    );
    // Dragging the number can run past either end.
    *value = (*value).clamp(1, most);
    response
}

pub fn timestep(ui: &mut Ui, dt: &mut f64) -> Response {
    let shown = |dt: f64, _| match 1.0 / dt {
        rate if rate > 1.5 && (rate - rate.round()).abs() < 1e-6 => format!("1/{} s", rate.round()),
        _ => format!("{} s", crate::text::three_figures(dt)),
    };
    let usual = 0.001_f64.min(*dt)..=0.2_f64.max(*dt);
    let slider = Slider::new(dt, usual).logarithmic(true).clamping(SliderClamping::Never);
    let response = ui.add(slider.custom_formatter(shown).custom_parser(parse_duration).update_while_editing(false));
    *dt = dt.clamp(1e-9, 1e9);
    if response.dragged() && *dt < 0.5 {
        // A whole number of steps a second, so that 1/60 can be found again.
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
        ui.add(
            egui::DragValue::new(&mut value[axis])
                .speed(0.05)
                .prefix(prefix)
                .custom_parser(typed)
                .update_while_editing(false),
        )
    };
    field(0, "x ") | field(1, "y ") | field(2, "z ")
}
