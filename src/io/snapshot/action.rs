//! All that can be done to a simulation. Each is done between two steps.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Script, Stuff};
use crate::scene::settings::Settings;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Action {
    /// Takes hold of a particle, and of the fabric within `radius` of it.
    Grab {
        spot: Spot,
        radius: f64,
    },
    /// Takes hold of a collider, by its number.
    Lift {
        collider: usize,
        at: DVec3,
    },
    /// Moves the hand that holds something.
    Move(DVec3),
    /// These two go on until the next of them, or a release.
    Blow(Gust),
    Pour(Spout),
    Release,
    Pin {
        spot: Spot,
        is_pinned: bool,
    },
    Cut(Blade),
    Shoot {
        from: DVec3,
        velocity: DVec3,
        radius: f64,
    },
    Set(Settings),
    /// Goes on in another scene. Bodies that start as they did keep their state.
    Edit(Box<Script>),
    /// Goes on with the backend of this name.
    Switch(String),
}

/// A particle that was pointed at. Of a vertex that has torn, the piece nearest to `at` is meant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spot {
    pub body: String,
    pub index: u64,
    pub at: DVec3,
}

/// The flat wedge between two directions from a point.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blade {
    pub from: DVec3,
    pub edges: [DVec3; 2],
}

/// A beam of wind, along the line through a point.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gust {
    pub through: DVec3,
    pub velocity: DVec3,
    pub radius: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spout {
    pub stuff: Stuff,
    pub at: DVec3,
    /// Of the particles, unless some have been poured already.
    pub radius: f64,
}

/// What the user is in the middle of.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Hand {
    #[default]
    Idle,
    /// Each index is drawn to its own offset from `at`, and no harder once it is `reach` away.
    Holding {
        body: String,
        particles: Vec<(u64, DVec3)>,
        at: DVec3,
        reach: f64,
    },
    /// With the hand at `home`, the collider would have no shift.
    Carrying {
        home: DVec3,
        at: DVec3,
    },
    Blowing(Gust),
    Pouring(Spout),
}
