//! The bar along the bottom: play, pause and the timeline.

use egui::{Button, Color32, Rect, RichText, Sense, Ui, pos2, vec2};

use crate::app::command::Command;
use crate::app::layout::Layout;
use crate::app::playback::Player;
use crate::app::state::AppState;
use crate::app::theme;
use crate::io::snapshot::Action;
use crate::text::{bytes, grouped};

/// A timeline shows at least so many seconds, so that its start does not rush by.
const LEAST_SPAN: f64 = 10.0;
const TRACK_HEIGHT: f32 = 26.0;

pub fn show(ui: &mut Ui, state: &AppState, commands: &mut Vec<Command>) {
    let player = &state.player;
    let is_narrow = Layout::of(ui.ctx()).is_narrow;
    let row = ui.spacing().interact_size.y.max(28.0);
    let height = 12.0 + row + if is_narrow { TRACK_HEIGHT + ui.spacing().item_spacing.y } else { 0.0 };
    let panel = egui::Panel::bottom("timeline").frame(theme::panel(10, 6)).resizable(false).exact_size(height);
    panel.show(ui, |ui| {
        if is_narrow {
            track(ui, player, commands);
        }
        ui.horizontal_centered(|ui| bar(ui, player, is_narrow, commands));
    });
}

/// The buttons and the status. On a narrow screen the track has a row of its own, and otherwise lies between them.
fn bar(ui: &mut Ui, player: &Player, is_narrow: bool, commands: &mut Vec<Command>) {
    let can_run = !player.has_blown_up();
    ui.spacing_mut().item_spacing.x = 4.0;
    let mut button = |text: &str, enabled: bool, help: &str, command: Command| {
        let button = Button::new(text)
            .selected(text == "Play" && enabled)
            .min_size(vec2(if is_narrow { 52.0 } else { 58.0 }, 26.0));
        commands.extend(ui.add_enabled(enabled, button).on_hover_text(help).clicked().then_some(command));
    };
    button(if player.paused { "Play" } else { "Pause" }, can_run, "Space", Command::TogglePause);
    button("Step", can_run, "Take one step (full stop). The comma goes back one.", Command::Step);
    let help = "Start again with an empty timeline, keeping these settings (R). Undo brings it back.";
    button("Reset", true, help, Command::Reset);
    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
        ui.spacing_mut().item_spacing.x = if is_narrow { 0.0 } else { 10.0 };
        status(ui, player, is_narrow, commands);
        if !is_narrow {
            track(ui, player, commands);
        }
    });
}

/// Shows the time and the speed at a fixed width, so that the track does not change size while it is dragged.
fn status(ui: &mut Ui, player: &Player, is_narrow: bool, commands: &mut Vec<Command>) {
    let run = player.leader();
    let rates = &player.rates;
    let time = run.session.time();
    let steps = grouped(run.session.steps());
    let is_rewound = run.is_replaying();
    let speed = match rates.speed {
        _ if player.end_held_for.is_some() => RichText::new("about to repeat").color(theme::FAINT),
        speed if rates.is_behind() && !player.paused => {
            RichText::new(format!("{speed:.2} × real time")).color(theme::ACCENT)
        }
        _ => RichText::new(format!("step {steps}")).color(theme::FAINT),
    };
    let help = "Play repeats what you did after this moment. This button discards that, as does a tool or an edit.";
    if !is_rewound {
        ui.add_sized([if is_narrow { 108.0 } else { 136.0 }, 26.0], egui::Label::new(speed).truncate());
    } else if ui.add_sized([136.0, 26.0], Button::new("Continue from here")).on_hover_text(help).clicked() {
        commands.push(Command::Branch);
    }
    if ui.available_width() > 40.0 {
        ui.add_sized([ui.available_width().min(58.0), 26.0], egui::Label::new(format!("{time:.2} s")).truncate());
    }
}

fn track(ui: &mut Ui, player: &Player, commands: &mut Vec<Command>) {
    let (whole, response) =
        ui.allocate_exact_size(vec2(ui.available_width().max(30.0), TRACK_HEIGHT), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Slider, true, "timeline"));
    let run = player.leader();
    let rail = whole.shrink2(vec2(14.0, 10.0));
    let timeline = &run.timeline;
    let now = run.target_time.unwrap_or(run.session.time());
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
    let by_user = timeline.inputs().iter().filter(|(_, action)| !matches!(action, Action::Set(_)));
    let time_of = |step: u64| start + (end - start) * (step - first) as f64 / (last - first).max(1) as f64;
    let mut marks = Vec::from_iter(by_user.map(|(step, _)| x(time_of(*step)).round()));
    marks.dedup();
    for at in marks {
        painter.rect_filled(Rect::from_center_size(pos2(at, rail.top() - 5.0), vec2(2.0, 4.0)), 0, theme::FAINT);
    }
    let radius = if response.hovered() { 8.0 } else { 7.0 };
    painter.circle(pos2(x(now), rail.center().y), radius, theme::ACCENT, (2.0, theme::PANEL));

    let sought = response
        .interact_pointer_pos()
        .map(|at| (start + span * f64::from((at.x - rail.left()) / rail.width())).clamp(start, end));
    response.on_hover_ui(|ui| {
        ui.label("Drag to go back in time. The marks are what you did.");
        let [used, budget] = [timeline.bytes(), timeline.budget].map(|size| bytes(size as f64));
        ui.weak(format!("The timeline uses {used} of its {budget}."));
    });
    commands.extend(sought.map(Command::Seek));
}
