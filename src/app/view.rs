//! The whole of the interface: keys, the panel, and the stage beside it.

use egui::{Align2, Key, Modifiers, PointerButton, Rect, RichText, Sense, Ui, vec2};
use glam::Vec2;

use super::player::Player;
use super::{charts, overlay, panel, theme};
use crate::render::Camera;
use crate::scene::lab::Chart;

const PANEL_WIDTH: f32 = 320.0;
const HINT: &str = "Drag to orbit  ·  Shift+drag to pan  ·  Scroll to zoom  ·  Space to pause";

pub struct Shown {
    /// Where the scene is to be drawn.
    pub stage: Rect,
    pub quit: bool,
}

impl Default for Shown {
    fn default() -> Self {
        Self { stage: Rect::ZERO, quit: false }
    }
}

pub fn show(ui: &mut Ui, player: &mut Player) -> Shown {
    let quit = ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::Q));
    if !ui.egui_wants_keyboard_input() {
        shortcuts(ui, player);
    }
    // In a narrow window the panel gives way, so that it never covers the middle.
    let width = PANEL_WIDTH.min(ui.available_width() * 0.34);
    let frame = egui::Frame::new().fill(theme::PANEL).inner_margin(egui::Margin::symmetric(14, 12));
    egui::Panel::left("panel").frame(frame).resizable(false).exact_size(width).show(ui, |ui| {
        egui::ScrollArea::both().auto_shrink(false).show(ui, |ui| {
            ui.set_width(PANEL_WIDTH - frame.total_margin().sum().x - 2.0);
            panel::show(ui, player);
        });
    });

    let plots = &player.scene.file.lab.plots;
    if !plots.iter().any(|chart| matches!(chart, Chart::Order | Chart::Cost)) {
        player.convergence.stop();
    }
    if !plots.is_empty() {
        egui::Panel::bottom("plots")
            .frame(frame)
            .resizable(false)
            .exact_size(ui.available_height() * 0.37)
            .show(ui, |ui| charts::row(ui, player));
    }

    let stage = ui.available_rect_before_wrap();
    let response = ui.allocate_rect(stage, Sense::DRAG);
    if let Some(camera) = &mut player.camera {
        navigate(ui, &response, camera);
    }
    overlay::show(ui.painter_at(stage), player);
    if player.scene.file.lab.plots.is_empty() {
        hint(ui, stage);
    }
    notice(ui, stage, player);
    Shown { stage, quit }
}

fn shortcuts(ui: &Ui, player: &mut Player) {
    for event in ui.input(|input| input.events.clone()) {
        match event {
            egui::Event::Key { key: Key::Space, pressed: true, repeat: false, .. } => {
                player.paused = !player.paused || player.has_blown_up()
            }
            egui::Event::Key { key: Key::Period, pressed: true, .. } => player.single_step(),
            egui::Event::Key { key: Key::R, pressed: true, repeat: false, .. } => player.reset(),
            egui::Event::Key { key: Key::F, pressed: true, .. } => player.camera = None,
            _ => {}
        }
    }
}

fn navigate(ui: &Ui, stage: &egui::Response, camera: &mut Camera) {
    // In a slow frame, the pointer's way to where it was pressed would otherwise count as a drag.
    let moved = if stage.drag_started() { stage.total_drag_delta().unwrap_or_default() } else { stage.drag_delta() };
    let drag = moved / stage.rect.height().max(1.0);
    if ui.input(|input| input.modifiers.shift) || stage.dragged_by(PointerButton::Middle) {
        camera.pan(Vec2::new(drag.x, drag.y));
    } else {
        camera.orbit(Vec2::new(drag.x, drag.y));
    }
    if stage.hovered() {
        camera.zoom(ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / 300.0).exp()));
    }
}

fn hint(ui: &Ui, stage: Rect) {
    let painter = ui.painter_at(stage);
    let text = painter.layout_no_wrap(HINT.into(), egui::FontId::proportional(12.0), theme::FAINT);
    let place = Align2::CENTER_BOTTOM.anchor_size(stage.center_bottom() - vec2(0.0, 14.0), text.size());
    painter.rect_filled(place.expand2(vec2(12.0, 5.0)), 12, theme::PANEL.gamma_multiply(0.85));
    painter.galley(place.min, text, theme::FAINT);
}

/// Says, over the stage, why it has stopped or what could not be done.
fn notice(ui: &Ui, stage: Rect, player: &mut Player) {
    let blow_up = player.entries[0].blow_up.as_ref().filter(|_| player.has_blown_up()).map(ToString::to_string);
    let Some(message) = player.refusal.clone().or(blow_up) else { return };
    let area = egui::Area::new(egui::Id::unique("notice"))
        .pivot(Align2::CENTER_TOP)
        .fixed_pos(stage.center_top() + vec2(0.0, 24.0));
    area.show(ui.ctx(), |ui| {
        egui::Frame::popup(ui.style()).inner_margin(14).stroke((1.0, theme::TROUBLE)).show(ui, |ui| {
            ui.set_max_width(420.0);
            let mut letters = message.chars();
            let sentence: String =
                letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect();
            ui.label(RichText::new(sentence).color(theme::TROUBLE));
            ui.add_space(4.0);
            if player.refusal.is_some() {
                player.refusal.take_if(|_| ui.button("Dismiss").clicked());
            } else if ui.button("Start again").clicked() {
                player.reset();
            }
        });
    });
}
