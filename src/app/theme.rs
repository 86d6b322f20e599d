//! The panel's colours and spacing.

use egui::{Color32, CornerRadius, FontId, Stroke, TextStyle, vec2};

use super::playback::Run;
use crate::scene::{Color, Integrator};

/// The colour of the exact solution.
pub const GHOST: Color32 = Color32::from_rgba_premultiplied(48, 48, 48, 90);
pub const ACCENT: Color32 = Color32::from_rgb(0xf2, 0xa6, 0x5a);
pub const BLUE: Color32 = Color32::from_rgb(0x6f, 0xb8, 0xe8);
pub const ERROR: Color32 = Color32::from_rgb(0xff, 0x8a, 0x80);
/// What is drawn over the stage, which may be light or dark.
pub const MARK: Color32 = Color32::from_rgb(0xe0, 0x10, 0x40);
pub const SUCCESS: Color32 = Color32::from_rgb(0x7f, 0xdc, 0x9a);
pub const PANEL: Color32 = Color32::from_rgb(0x16, 0x18, 0x1f);
pub const TEXT: Color32 = Color32::from_rgb(0xe4, 0xe6, 0xec);
pub const FAINT: Color32 = Color32::from_rgb(0x9c, 0xa2, 0xb2);

pub fn of_integrator(integrator: Integrator) -> Color {
    Color::hex(match integrator {
        Integrator::Euler => 0xff7a6b,
        Integrator::SemiImplicit => 0xf7cd5e,
        Integrator::Verlet => 0x7fdc9a,
        Integrator::VerletTextbook => 0xff9ad5,
        Integrator::VelocityVerlet => 0x4fd6c8,
        Integrator::Leapfrog => 0x5fb4f5,
        Integrator::Rk4 => 0xc79bf5,
    })
}

pub fn of_run(run: &Run) -> Color32 {
    run.appearance.tint.map_or(ACCENT, paint)
}

pub fn paint(Color([red, green, blue]): Color) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

/// The frame of a card that floats over the viewport.
pub fn card() -> egui::Frame {
    egui::Frame::new().fill(PANEL).corner_radius(8).inner_margin(8).stroke((1.0, Color32::from_rgb(0x2a, 0x2e, 0x3a)))
}

/// The frame of a panel along a side of the window, with these margins.
pub fn panel(x: i8, y: i8) -> egui::Frame {
    egui::Frame::new().fill(PANEL).inner_margin(egui::Margin::symmetric(x, y))
}

/// The height of a control, for a mouse and for a finger.
const MOUSE_HEIGHT: f32 = 21.0;
const TOUCH_HEIGHT: f32 = 32.0;

/// Sizes the controls for a finger, or for a mouse.
#[cfg(any(test, all(feature = "web", target_arch = "wasm32")))]
pub fn set_touch(context: &egui::Context, is_touch: bool) {
    let height = if is_touch { TOUCH_HEIGHT } else { MOUSE_HEIGHT };
    if context.global_style().spacing.interact_size.y != height {
        context.global_style_mut(|style| style.spacing.interact_size.y = height);
    }
}

pub fn is_touch(context: &egui::Context) -> bool {
    context.global_style().spacing.interact_size.y == TOUCH_HEIGHT
}

pub fn apply(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    context.global_style_mut(|style| {
        for (text, size) in
            [(TextStyle::Body, 13.5), (TextStyle::Button, 13.5), (TextStyle::Small, 11.5), (TextStyle::Heading, 20.0)]
        {
            style.text_styles.insert(text, FontId::proportional(size));
        }
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = vec2(8.0, 5.0);
        style.spacing.button_padding = vec2(8.0, 3.0);
        style.spacing.interact_size = vec2(56.0, MOUSE_HEIGHT);
        style.spacing.slider_rail_height = 4.0;
        style.spacing.menu_margin = egui::Margin::same(8);
        style.spacing.combo_height = 700.0;

        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill) = (PANEL, Color32::from_rgb(0x1e, 0x21, 0x2a));
        visuals.extreme_bg_color = Color32::from_rgb(0x0e, 0x0f, 0x14);
        visuals.weak_text_color = Some(FAINT);
        visuals.selection.bg_fill = Color32::from_rgb(0x9a, 0x62, 0x2c);
        visuals.selection.stroke = Stroke::new(1.0, Color32::WHITE);
        visuals.slider_trailing_fill = true;
        visuals.handle_shape = egui::style::HandleShape::Circle;
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.fg_stroke.color = TEXT;
        widgets.noninteractive.bg_stroke.color = Color32::from_rgb(0x2a, 0x2e, 0x3a);
        for (widget, level) in [
            (&mut widgets.inactive, 0x2a),
            (&mut widgets.open, 0x30),
            (&mut widgets.hovered, 0x3a),
            (&mut widgets.active, 0x46),
        ] {
            let fill = Color32::from_rgb(level, level + 4, level + 16);
            (widget.bg_fill, widget.weak_bg_fill, widget.fg_stroke.color) = (fill, fill, TEXT);
            widget.corner_radius = CornerRadius::same(4);
        }
    });
}
