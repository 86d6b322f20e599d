//! The actions that a user can apply to a simulation, as recordings store them.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Script, Stuff};
use crate::scene::settings::Settings;

/// One input from the user, applied between two steps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Action {
    /// Grabs a particle, and the cloth or rope within `radius` metres of it. A rigid body is grabbed at the spot itself.
    Grab {
        spot: Spot,
        radius: f64,
    },
    /// Grabs a collider, by its number.
    Lift {
        collider: usize,
        at: DVec3,
    },
    /// Moves the hand, if it is holding particles, a rigid body or a collider.
    Move(DVec3),
    /// Starts blowing. Blowing and pouring continue until a release, or another action that takes over the hand.
    Blow(Gust),
    Pour(Spout),
    Release,
    Pin {
        spot: Spot,
        is_pinned: bool,
    },
    /// Pins many particles of a body where they are, or frees them.
    PinAll {
        body: String,
        indices: Vec<u32>,
        is_pinned: bool,
    },
    Cut(Blade),
    Shoot {
        from: DVec3,
        velocity: DVec3,
        radius: f64,
        /// In kilograms. With none, it is as heavy as the last shot, or the first as a ball of light wood.
        #[serde(default)]
        mass: Option<f64>,
    },
    /// Takes away all of this stuff that has been poured or shot.
    Remove(Stuff),
    Set(Settings),
    /// Continues in an edited scene. Bodies whose initial state is unchanged keep their state.
    Edit(Box<Script>),
    /// Continues on the backend of this name.
    Switch(String),
}

/// A particle that the user pointed at. If its vertex has torn, the piece nearest to `at` is meant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spot {
    pub body: String,
    pub index: u64,
    pub at: DVec3,
}

/// A cutting surface: the flat wedge between the two directions `edges` from the point `from`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blade {
    pub from: DVec3,
    pub edges: [DVec3; 2],
}

/// A cylinder of wind around the line that passes through `through` along `velocity`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gust {
    pub through: DVec3,
    pub velocity: DVec3,
    pub radius: f64,
}

/// The point that particles are poured from, and what they are made of.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spout {
    pub stuff: Stuff,
    pub at: DVec3,
    /// The particles' radius, in metres. It is ignored if some of this stuff has been poured already.
    pub radius: f64,
    /// The stream's speed, and so its flow, as a multiple of the usual one.
    #[serde(default = "usual_rate")]
    pub rate: f64,
}

fn usual_rate() -> f64 {
    1.0
}

/// The user's ongoing action, which applies at every step until it ends.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Hand {
    #[default]
    Idle,
    /// Pulls each particle to `at` plus its own offset. The pull stops growing at a distance of `reach`.
    Holding {
        body: String,
        particles: Vec<(u64, DVec3)>,
        at: DVec3,
        reach: f64,
    },
    /// Pulls a point of a rigid body, which is given in its own frame, to `at`.
    Gripping {
        body: String,
        point: DVec3,
        at: DVec3,
        reach: f64,
    },
    /// Moves a collider towards a shift of `at - home`.
    Carrying {
        home: DVec3,
        at: DVec3,
    },
    Blowing(Gust),
    Pouring(Spout),
}
