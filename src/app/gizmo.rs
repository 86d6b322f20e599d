//! The gizmo: three arrows that move where the selected thing starts.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Vec2};
use glam::DVec3;

use super::theme;
use super::viewport::Pane;
use crate::error::Result;
use crate::io::scene::Scene;
use crate::scene::things::Thing;

/// The length of an arrow, and how near to it a press must be, in points of the screen.
const LENGTH: f32 = 80.0;
const PICK_RADIUS: f32 = 9.0;
const AXES: [(DVec3, &str, Color32); 3] = [
    (DVec3::X, "x", Color32::from_rgb(0xff, 0x6b, 0x6b)),
    (DVec3::Y, "y", Color32::from_rgb(0x7f, 0xdc, 0x7a)),
    (DVec3::Z, "z", Color32::from_rgb(0x5f, 0xa8, 0xff)),
];

/// The part of the gizmo that is being dragged.
pub struct Handle {
    thing: Thing,
    /// The scene as it was when the drag began.
    scene: Box<Scene>,
    origin: DVec3,
    /// The axis to move along. With none, the thing moves across the view.
    axis: Option<DVec3>,
}

/// An axis's arrow on the screen. None if the axis points at the eye.
fn arrow(pane: &Pane, origin: DVec3, axis: DVec3) -> Option<Vec2> {
    Some(pane.project(origin + axis * pane.metres(LENGTH, origin))? - pane.project(origin)?)
        .filter(|arrow| arrow.length() > 2.0 * PICK_RADIUS)
}

/// The part at an offset from the gizmo's middle: `Some(axis)` on an arrow, and `Some(None)` on the middle itself.
fn part_at(pane: &Pane, origin: DVec3, from_middle: Vec2) -> Option<Option<DVec3>> {
    let is_on = |axis: &DVec3| {
        arrow(pane, origin, *axis).is_some_and(|arrow| {
            (from_middle - arrow * (from_middle.dot(arrow) / arrow.length_sq()).clamp(0.0, 1.1)).length() < PICK_RADIUS
        })
    };
    if from_middle.length() < PICK_RADIUS { Some(None) } else { DVec3::AXES.into_iter().find(is_on).map(Some) }
}

impl Handle {
    /// The part of the gizmo at a point of the screen. The gizmo is on `thing`, at `origin`.
    pub fn at(scene: &Scene, (thing, origin): (Thing, DVec3), pane: &Pane, at: Pos2) -> Option<Self> {
        let axis = part_at(pane, origin, at - pane.project(origin)?)?;
        Some(Self { thing, scene: scene.clone().into(), origin, axis })
    }

    /// Returns the scene with the thing moved. The move snaps to hundredths of `unit`.
    pub fn drag(&self, unit: f64, pane: &Pane, from: Pos2, to: Pos2) -> Result<Scene> {
        let by = match self.axis.and_then(|axis| Some((axis, arrow(pane, self.origin, axis)?))) {
            Some((axis, arrow)) => {
                axis * pane.metres(LENGTH, self.origin) * f64::from((to - from).dot(arrow) / arrow.length_sq())
            }
            None => pane.at_depth_of(self.origin, to) - pane.at_depth_of(self.origin, from),
        };
        let notch = 0.01 * unit;
        self.scene.edited(&self.scene.moving(self.thing, (by / notch).round() * notch))
    }
}

pub fn show(painter: &Painter, pane: &Pane, origin: DVec3, pointer: Option<Pos2>) {
    let Some(middle) = pane.project(origin) else { return };
    let lit = pointer.and_then(|at| part_at(pane, origin, at - middle));
    for (axis, letter, color) in AXES {
        let Some(arrow) = arrow(pane, origin, axis) else { continue };
        let tip = middle + arrow;
        let along = arrow.normalized();
        let side = along.rot90() * 5.5;
        let color = if lit == Some(Some(axis)) { Color32::WHITE } else { color };
        painter.line_segment([middle, tip], (4.5, Color32::from_black_alpha(90)));
        painter.line_segment([middle, tip], (2.5, color));
        let head = vec![tip + along * 10.0, tip - along * 3.0 - side, tip - along * 3.0 + side];
        painter.add(Shape::convex_polygon(head, color, egui::Stroke::NONE));
        painter.text(tip + along * 19.0, Align2::CENTER_CENTER, letter, FontId::proportional(13.0), color);
    }
    let color = if lit == Some(None) { Color32::WHITE } else { theme::ACCENT };
    painter.rect_filled(Rect::from_center_size(middle, Vec2::splat(11.0)), 2, color);
}
