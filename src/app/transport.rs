//! The bar along the bottom: play, pause and the timeline.

use egui::{Button, Color32, Rect, RichText, Sense, Ui, pos2, vec2};

use super::player::Player;
use super::theme;
use crate::io::snapshot::Action;
use crate::text::{bytes, grouped};

/// A timeline shows at least so many seconds, so that its start does not rush by.
const LEAST_SPAN: f64 = 10.0;

pub fn show(ui: &mut Ui, player: &mut Player) {
    ui.horizontal_centered(|ui| {
        let can_run = !player.has_blown_up();
        ui.spacing_mut().item_spacing.x = 4.0;
        let mut button = |text: &str, enabled: bool, help: &str| {
            ui.add_enabled(enabled, Button::new(text).selected(text == "Play" && enabled).min_size(vec2(58.0, 26.0)))
                .on_hover_text(help)
                .clicked()
        };
        player.paused ^= button(if player.paused { "Play" } else { "Pause" }, can_run, "Space");
        if button("Step", can_run, "Take one step (full stop). The comma goes back one.") {
            player.single_step();
        }
        if button("Reset", true, "Start again with an empty timeline, keeping these settings (R). Undo brings it back.")
        {
            player.reset();
        }
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = 10.0;
            status(ui, player);
            track(ui, player);
        });
    });
}

/// Of one width, so that the track keeps its own while it is dragged.
fn status(ui: &mut Ui, player: &mut Player) {
    let entry = player.leader();
    let rates = &player.rates;
    let time = entry.simulation.time();
    let steps = grouped(entry.simulation.steps());
    let is_rewound = entry.is_replaying();
    let speed = match rates.speed {
        _ if player.held.is_some() => RichText::new("it will start again").color(theme::FAINT),
        speed if rates.is_behind() && !player.paused => {
            RichText::new(format!("{speed:.2} × real time")).color(theme::ACCENT)
        }
        _ => RichText::new(format!("step {steps}")).color(theme::FAINT),
    };
    let help = "Play repeats what you did after this moment. This forgets that, and so does a tool or an edit.";
    if !is_rewound {
        ui.add_sized([110.0, 26.0], egui::Label::new(speed).truncate());
    } else if ui.add_sized([110.0, 26.0], Button::new("Go on afresh")).on_hover_text(help).clicked() {
        player.branch();
    }
    ui.add_sized([58.0, 26.0], egui::Label::new(format!("{time:.2} s")).truncate());
}

fn track(ui: &mut Ui, player: &mut Player) {
    let (whole, response) =
        ui.allocate_exact_size(vec2(ui.available_width().max(30.0), 26.0), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Slider, true, "timeline"));
    let entry = player.leader();
    let rail = whole.shrink2(vec2(14.0, 10.0));
    let timeline = &entry.timeline;
    let now = entry.goal.unwrap_or(entry.simulation.time());
    let ((first, start), (last, end)) = (timeline.start(), timeline.end);
    let span = (end - start).max(LEAST_SPAN);
    let x = |time: f64| rail.left() + rail.width() * ((time - start) / span) as f32;

    let painter = ui.painter_at(whole);
    for (until, color) in [
        (start + span, ui.visuals().extreme_bg_color),
        (end, Color32::from_rgb(0x46, 0x4a, 0x56)),
        (now, ui.visuals().selection.bg_fill),
    ] {
        painter.rect_filled(rail.with_max_x(x(until)), 3, color);
    }
    let by_hand = timeline.inputs().iter().filter(|(_, action)| !matches!(action, Action::Set(_)));
    let mut marks = Vec::from_iter(
        by_hand
            .map(|(step, _)| x(start + (end - start) * (step - first) as f64 / (last - first).max(1) as f64).round()),
    );
    marks.dedup();
    for at in marks {
        painter.rect_filled(Rect::from_center_size(pos2(at, rail.top() - 5.0), vec2(2.0, 4.0)), 0, theme::FAINT);
    }
    painter.circle(
        pos2(x(now), rail.center().y),
        if response.hovered() { 8.0 } else { 7.0 },
        theme::ACCENT,
        (2.0, theme::PANEL),
    );

    let sought = response
        .interact_pointer_pos()
        .map(|at| (start + span * f64::from((at.x - rail.left()) / rail.width())).clamp(start, end));
    response.on_hover_ui(|ui| {
        ui.label("Drag to go back in time. The marks are what you did.");
        ui.weak(format!("It takes {} of its {}.", bytes(timeline.bytes() as f64), bytes(timeline.budget as f64)));
    });
    sought.into_iter().for_each(|time| player.seek(time));
}
