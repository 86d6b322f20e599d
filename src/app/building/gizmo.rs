//! Three arrows that move where the selected thing starts.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Vec2};
use glam::DVec3;

use crate::app::sandbox::Sandbox;
use crate::app::stage::Pane;
use crate::app::theme;
use crate::io::scene::Scene;
use crate::scene::things::Thing;

/// In points of the screen.
const LENGTH: f32 = 80.0;
const GRASP: f32 = 9.0;
const AXES: [(DVec3, &str, Color32); 3] = [
    (DVec3::X, "x", Color32::from_rgb(0xff, 0x6b, 0x6b)),
    (DVec3::Y, "y", Color32::from_rgb(0x7f, 0xdc, 0x7a)),
    (DVec3::Z, "z", Color32::from_rgb(0x5f, 0xa8, 0xff)),
];

/// What has been taken hold of.
pub struct Handle {
    thing: Thing,
    /// As it was then.
    scene: Box<Scene>,
    origin: DVec3,
    /// With none, it moves across the view.
    axis: Option<DVec3>,
}

/// Where it stands: in the world, and on the screen.
fn stand(sandbox: &Sandbox, pane: &Pane) -> Option<(Thing, DVec3, Pos2)> {
    let thing = sandbox.selected().filter(|_| sandbox.hands.tool == crate::app::hands::Tool::Grab)?;
    let origin = sandbox.scene().middle_of(thing)?;
    Some((thing, origin, pane.place(origin)?))
}

/// On the screen. None where the axis points at the eye.
fn arrow(pane: &Pane, origin: DVec3, axis: DVec3) -> Option<Vec2> {
    Some(pane.place(origin + axis * pane.metres(LENGTH, origin))? - pane.place(origin)?)
        .filter(|arrow| arrow.length() > 2.0 * GRASP)
}

/// None beside it, and no axis at its middle.
fn part_at(pane: &Pane, origin: DVec3, from_middle: Vec2) -> Option<Option<DVec3>> {
    let is_on = |axis: &DVec3| {
        arrow(pane, origin, *axis).is_some_and(|arrow| {
            (from_middle - arrow * (from_middle.dot(arrow) / arrow.length_sq()).clamp(0.0, 1.1)).length() < GRASP
        })
    };
    if from_middle.length() < GRASP { Some(None) } else { DVec3::AXES.into_iter().find(is_on).map(Some) }
}

pub fn handle_at(sandbox: &Sandbox, pane: &Pane, at: Pos2) -> Option<Handle> {
    let (thing, origin, middle) = stand(sandbox, pane)?;
    part_at(pane, origin, at - middle).map(|axis| Handle { thing, scene: sandbox.scene().clone().into(), origin, axis })
}

impl Handle {
    /// It moves by whole centimetres, in a scene of a usual size.
    pub fn drag(&self, sandbox: &mut Sandbox, pane: &Pane, from: Pos2, to: Pos2) {
        let by = match self.axis.and_then(|axis| Some((axis, arrow(pane, self.origin, axis)?))) {
            Some((axis, arrow)) => {
                axis * pane.metres(LENGTH, self.origin) * f64::from((to - from).dot(arrow) / arrow.length_sq())
            }
            None => pane.beside(self.origin, to) - pane.beside(self.origin, from),
        };
        let notch = 0.01 * sandbox.unit();
        sandbox.propose(self.scene.edited(&self.scene.moving(self.thing, (by / notch).round() * notch)));
    }
}

pub fn show(painter: &Painter, pane: &Pane, sandbox: &Sandbox, pointer: Option<Pos2>) {
    let Some((_, origin, middle)) = stand(sandbox, pane) else { return };
    let lit = pointer.and_then(|at| part_at(pane, origin, at - middle));
    for (axis, letter, color) in AXES {
        let Some(arrow) = arrow(pane, origin, axis) else { continue };
        let tip = middle + arrow;
        let along = arrow.normalized();
        let color = if lit == Some(Some(axis)) { Color32::WHITE } else { color };
        painter.line_segment([middle, tip], (4.5, Color32::from_black_alpha(90)));
        painter.line_segment([middle, tip], (2.5, color));
        painter.add(Shape::convex_polygon(
            vec![tip + along * 10.0, tip - along * 3.0 - along.rot90() * 5.5, tip - along * 3.0 + along.rot90() * 5.5],
            color,
            egui::Stroke::NONE,
        ));
        painter.text(tip + along * 19.0, Align2::CENTER_CENTER, letter, FontId::proportional(13.0), color);
    }
    painter.rect_filled(
        Rect::from_center_size(middle, Vec2::splat(11.0)),
        2,
        if lit == Some(None) { Color32::WHITE } else { theme::ACCENT },
    );
}
