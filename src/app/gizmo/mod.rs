//! The gizmo, which moves, turns or scales the selected thing as it starts.

mod change;
mod parts;
mod shape;

use egui::Pos2;
use glam::DVec3;

pub use self::change::{Change, Mode};
pub use self::parts::{Gizmo, Part};
pub use self::shape::{Outline, pivot, start_mesh};
use super::viewport::Pane;
use crate::error::Result;
use crate::io::scene::edit::Edit;
use crate::io::scene::{BuiltScene, Scene};
use crate::math::Bounds;

/// A turn goes by whole degrees, and sticks to a multiple of this many when it is within the next constant of one.
const ROUND_ANGLE: f64 = 45.0;
const STICKS_WITHIN: f64 = 3.0;

/// A drag of one part of the gizmo.
pub struct Handle {
    /// The gizmo and the scene as they were when the drag began.
    pub gizmo: Gizmo,
    scene: Scene,
    pub part: Part,
    /// It follows the pointer at once, where the scene itself may be too slow to.
    pub outline: Outline,
    pub change: Option<Change>,
}

impl Handle {
    /// Takes hold of a part. `built` is the model of `scene`.
    pub fn new(gizmo: Gizmo, part: Part, scene: &Scene, built: &BuiltScene) -> Self {
        Self { gizmo, scene: scene.clone(), part, outline: Outline::of(built, gizmo.thing), change: None }
    }

    /// Follows the pointer, and returns the scene with the thing changed. A move snaps to hundredths of `unit`.
    pub fn drag(&mut self, unit: f64, pane: &Pane, from: Pos2, to: Pos2) -> Result<Scene> {
        let Gizmo { thing, pivot, .. } = self.gizmo;
        let notch = 0.01 * unit;
        let change = match self.gizmo.change(self.part, pane, from, to) {
            Change::Move(by) => Change::Move((by / notch).round() * notch),
            Change::Turn { axis, degrees } => {
                let round = (degrees / ROUND_ANGLE).round() * ROUND_ANGLE;
                let sticks = round != 0.0 && (degrees - round).abs() < STICKS_WITHIN;
                // Adding zero makes 0 of -0, which the label would show.
                Change::Turn { axis, degrees: if sticks { round } else { degrees.round() + 0.0 } }
            }
            Change::Scale(factor) => Change::Scale(((factor * 100.0).round() / 100.0).max(0.01)),
        };
        self.change = Some(change);
        self.scene.edited(&match change {
            _ if change.is_nothing() => Vec::new(),
            Change::Move(by) => self.scene.moving(thing, by),
            Change::Turn { .. } => {
                [self.listing_pins(), self.scene.turning(thing, pivot, change.about(pivot).matrix3)].concat()
            }
            Change::Scale(factor) => self.scene.scaling(thing, pivot, factor),
        })
    }

    /// The edits that replace a cloth's pin boxes, which cannot turn, with a list of the vertices that they pin.
    fn listing_pins(&self) -> Vec<Edit> {
        let thing = self.gizmo.thing;
        let Some(keys) = self.scene.description.body_keys(thing).filter(|keys| !keys.pin_boxes.is_empty()) else {
            return Vec::new();
        };
        let boxes = keys.pin_boxes.iter().map(|each| Bounds { min: each.min.into(), max: each.max.into() }.grown(1e-9));
        let is_pinned = |(index, point): &(u32, &DVec3)| {
            keys.pins.contains(index) || boxes.clone().any(|bounds| bounds.contains(**point))
        };
        let pins = Vec::from_iter((0..).zip(&self.outline.mesh.points).filter(is_pinned).map(|(index, _)| index));
        vec![Edit::Set(thing.key("pins"), Some(pins.into())), Edit::Set(thing.key("pin_boxes"), None)]
    }
}
