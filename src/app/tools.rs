//! The tools, and the state of the gesture that the pointer is making.

use egui::{Key, PointerButton, Pos2};
use glam::DVec3;

use super::gizmo::{Handle, Mode};
use crate::io::snapshot::{Spot, Stuff};
use crate::scene::maps::Map;

/// The radii of a grab and of a gust, in points of the screen.
pub const GRAB_RADIUS: f32 = 22.0;
pub const GUST_RADIUS: f32 = 70.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Grab,
    Pin,
    Cut,
    Blow,
    Pour,
    Shoot,
    Paint,
    Join,
}

impl Tool {
    /// Every tool, with the key that selects it.
    pub const ALL: [(Self, Key); 8] = [
        (Self::Grab, Key::Num1),
        (Self::Pin, Key::Num2),
        (Self::Cut, Key::Num3),
        (Self::Blow, Key::Num4),
        (Self::Pour, Key::Num5),
        (Self::Shoot, Key::Num6),
        (Self::Paint, Key::Num7),
        (Self::Join, Key::Num8),
    ];

    pub fn hint(self) -> &'static str {
        match self {
            Self::Grab => "Drag a thing to pull it, or click to edit it",
            Self::Pin => "Click to pin a point where it is, or to free a pin",
            Self::Cut => "Drag a line across cloth or rope",
            Self::Blow => "Hold the button to blow",
            Self::Pour => "Hold the button over where it should land",
            Self::Shoot => "Click to throw a ball",
            Self::Paint => "Drag over cloth to paint it",
            Self::Join => "Drag from one point to another",
        }
    }
}

/// What the brush paints.
#[derive(Clone, Copy, PartialEq)]
pub enum Paint {
    Pins,
    Map(Map),
}

#[derive(Clone, Copy, PartialEq)]
pub struct ToolSettings {
    pub stuff: Stuff,
    /// The flow of what is poured, and the speed of the blower's wind, as multiples of the usual ones.
    pub flow: f64,
    pub strength: f64,
    /// In kilograms. With none, it suits the size of the scene.
    pub shot_mass: Option<f64>,
    pub paint: Paint,
    pub erases: bool,
    /// In points of the screen.
    pub brush_radius: f64,
    /// The list that a join is added to: `spring`, `link` or `seam`.
    pub join: &'static str,
}

pub struct Tools {
    pub tool: Tool,
    pub gizmo_mode: Mode,
    pub settings: ToolSettings,
    pub press: Option<Press>,
    /// The simulated time at which to release the tool, so that a click lasts long enough to have an effect.
    pub release_at: Option<f64>,
}

impl Default for Tools {
    fn default() -> Self {
        let settings = ToolSettings {
            stuff: Stuff::Sand,
            flow: 1.0,
            strength: 1.0,
            shot_mass: None,
            paint: Paint::Pins,
            erases: false,
            brush_radius: 24.0,
            join: "spring",
        };
        Self { tool: Tool::Grab, gizmo_mode: Mode::Move, settings, press: None, release_at: None }
    }
}

impl Tools {
    /// Forgets the gesture. Call when the simulation that it acts on has been replaced.
    pub fn cancel_gesture(&mut self) {
        (self.press, self.release_at) = (None, None);
    }
}

/// A button that is down.
pub struct Press {
    pub button: PointerButton,
    pub pane: usize,
    pub from: Pos2,
    pub to: Pos2,
    /// Whether the pointer has moved far enough for the press not to be a click.
    pub is_drag: bool,
    /// When the press began, in real seconds and in simulated ones.
    pub real_start: f64,
    pub simulated_start: f64,
    pub gesture: Gesture,
}

pub enum Gesture {
    Orbit,
    Pan,
    Gizmo(Box<Handle>),
    /// A press on a body or a collider, which is not yet a drag.
    Pressed(Aim, Part),
    Hold(Aim),
    Stream(Aim),
    Cut,
    /// The name of the body that is being painted, how far it is drawn from its true place, and the pointer's path.
    Stroke(String, DVec3, Vec<Pos2>),
    /// A spring, a link or a seam is being drawn from here.
    Join(Spot, Aim),
    /// A press that had its whole effect as it began.
    Done,
}

/// The point that a tool works at: where it is drawn, and how far its run is drawn from its true place.
#[derive(Clone, Copy)]
pub struct Aim {
    pub at: DVec3,
    pub offset: DVec3,
}

/// What was under the pointer.
pub enum Part {
    Particle { spot: Spot, is_pinned: bool },
    Rigid(Spot),
    Collider(usize),
}
