//! Draws the gizmo, and the buttons that choose its mode.

use egui::{Align2, Button, Color32, FontId, Painter, Pos2, Rect, RichText, Shape, Stroke, Ui, Vec2, vec2};

use crate::app::command::Command;
use crate::app::gizmo::{Gizmo, Handle, Mode, Part};
use crate::app::state::AppState;
use crate::app::theme;
use crate::app::tools::Gesture;
use crate::app::viewport::Pane;

const AXES: [(&str, Color32); 3] = [
    ("x", Color32::from_rgb(0xff, 0x6b, 0x6b)),
    ("y", Color32::from_rgb(0x7f, 0xdc, 0x7a)),
    ("z", Color32::from_rgb(0x5f, 0xa8, 0xff)),
];
/// The dark edge that keeps a line visible on pale cloth.
const HALO: Color32 = Color32::from_black_alpha(90);

pub fn show(painter: &Painter, pane: &Pane, state: &AppState, pointer: Option<Pos2>) {
    match state.tools.press.as_ref().map(|press| (&press.gesture, press.to)) {
        Some((Gesture::Gizmo(handle), at)) => dragged(painter, pane, handle, at),
        _ => {
            let Some(gizmo) = state.gizmo() else { return };
            parts(painter, pane, gizmo, pointer.and_then(|at| gizmo.part_at(pane, at)));
        }
    }
}

/// Draws a drag: the thing's outline where it will start, the gizmo, and the amount beside the pointer.
fn dragged(painter: &Painter, pane: &Pane, handle: &Handle, pointer: Pos2) {
    let Some(change) = handle.change else { return parts(painter, pane, handle.gizmo, Some(handle.part)) };
    let transform = change.about(handle.gizmo.pivot);
    for ends in handle.outline.lines(transform, pane.eye()) {
        if let [Some(from), Some(to)] = ends.map(|end| pane.project(end)) {
            painter.line_segment([from, to], (1.5, theme::ACCENT));
        }
    }
    let pivot = transform.transform_point3(handle.gizmo.pivot);
    parts(painter, pane, Gizmo { pivot, ..handle.gizmo }, Some(handle.part));
    let label = painter.layout_no_wrap(change.label(), FontId::proportional(13.0), theme::TEXT);
    let place = Align2::LEFT_BOTTOM.anchor_size(pointer + vec2(22.0, -14.0), label.size());
    painter.rect_filled(place.expand2(vec2(7.0, 3.0)), 5, theme::PANEL);
    painter.galley(place.min, label, theme::TEXT);
}

fn parts(painter: &Painter, pane: &Pane, gizmo: Gizmo, lit: Option<Part>) {
    let square = |at: Pos2, color| painter.rect_filled(Rect::from_center_size(at, Vec2::splat(11.0)), 2, color);
    for (part, line) in gizmo.parts(pane).into_iter().rev() {
        let (letter, color) = match part {
            Part::Arrow(axis) | Part::Ring(axis) => AXES[axis],
            Part::Middle | Part::Rim => ("", theme::ACCENT),
        };
        let color = if lit == Some(part) { Color32::WHITE } else { color };
        if part != Part::Middle {
            painter.line(line.clone(), Stroke::new(4.5, HALO));
            painter.line(line.clone(), Stroke::new(2.5, color));
        }
        match part {
            Part::Middle => _ = square(line[0], color),
            Part::Arrow(_) => {
                let tip = line[1];
                let along = (tip - line[0]).normalized();
                let side = along.rot90() * 5.5;
                let head = vec![tip + along * 7.0, tip - along * 6.0 - side, tip - along * 6.0 + side];
                painter.add(Shape::convex_polygon(head, color, Stroke::NONE));
                painter.text(tip + along * 17.0, Align2::CENTER_CENTER, letter, FontId::proportional(13.0), color);
            }
            Part::Rim => line.iter().step_by(line.len() / 4).for_each(|&at| _ = square(at, color)),
            Part::Ring(_) => {}
        }
    }
    if let Some(middle) = pane.project(gizmo.pivot).filter(|_| gizmo.mode != Mode::Move) {
        painter.circle(middle, 3.0, theme::TEXT, (1.0, HALO));
    }
}

/// A button for each mode, if the selected thing has more than one.
pub fn modes(ui: &mut Ui, state: &AppState, commands: &mut Vec<Command>) {
    let Some(gizmo) = state.gizmo().filter(|gizmo| Mode::Turn.suits(state.scene(), gizmo.thing)) else { return };
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        let width = (ui.available_width() - 8.0) / 3.0;
        for (mode, key) in Mode::ALL {
            let button = Button::new(format!("{mode:?}"))
                .selected(gizmo.mode == mode)
                .right_text(RichText::new(key.name()).size(10.5).weak())
                .min_size(vec2(width, 24.0));
            if ui.add_enabled(mode.suits(state.scene(), gizmo.thing), button).on_hover_text(mode.hint()).clicked() {
                commands.push(Command::SetGizmoMode(mode));
            }
        }
    });
}
