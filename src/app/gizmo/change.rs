//! The gizmo's modes, and the change that a drag makes in each.

use egui::Key;
use glam::{DAffine3, DMat3, DVec3};

use crate::io::scene::Scene;
use crate::scene::things::Thing;
use crate::text::three_figures;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Move,
    Turn,
    Scale,
}

impl Mode {
    /// Every mode, with the key that selects it.
    pub const ALL: [(Self, Key); 3] = [(Self::Move, Key::M), (Self::Turn, Key::T), (Self::Scale, Key::S)];

    pub fn hint(self) -> &'static str {
        match self {
            Self::Move => "Drag an arrow, or the square, to move it",
            Self::Turn => "Drag a ring to turn it",
            Self::Scale => "Drag the ring outwards or inwards to scale it",
        }
    }

    pub fn suits(self, scene: &Scene, thing: Thing) -> bool {
        match self {
            Self::Move => scene.middle_of(thing).is_some(),
            Self::Turn => scene.pose_of(thing).is_some(),
            Self::Scale => !scene.sizes_of(thing).is_empty(),
        }
    }
}

/// What a drag has done so far.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    Move(DVec3),
    Turn { axis: DVec3, degrees: f64 },
    Scale(f64),
}

impl Change {
    /// The change as a transform of the world.
    pub fn about(self, pivot: DVec3) -> DAffine3 {
        let linear = match self {
            Self::Move(by) => return DAffine3::from_translation(by),
            Self::Turn { axis, degrees } => DMat3::from_axis_angle(axis, degrees.to_radians()),
            Self::Scale(factor) => DMat3::IDENTITY * factor,
        };
        DAffine3::from_mat3_translation(linear, pivot - linear * pivot)
    }

    pub fn label(self) -> String {
        match self {
            Self::Move(by) => format!("{} m", three_figures(by.length())),
            Self::Turn { degrees, .. } => format!("{degrees}°"),
            Self::Scale(factor) => format!("× {factor:.2}"),
        }
    }

    pub fn is_nothing(self) -> bool {
        matches!(self, Self::Move(DVec3::ZERO) | Self::Turn { degrees: 0.0, .. } | Self::Scale(1.0))
    }
}
