//! The structural changes that the sandbox's tools have made to a scene, as snapshots store them.

use std::collections::BTreeMap;
use std::iter::repeat;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::scene::values::words;
use crate::scene::{Color, Kind, Mass, Particles};
use crate::world::{Alterations, Altered, Reserve};

/// The stored form of [`Alterations`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SavedAlterations {
    /// The changes to each body, by the body's name.
    pub bodies: BTreeMap<String, Altered>,
    pub supplies: Vec<Supply>,
    /// The colliders that have been grabbed, by number, each with its displacement in metres.
    pub colliders: BTreeMap<usize, DVec3>,
}

impl SavedAlterations {
    pub fn for_model(&self) -> Alterations {
        let reserves =
            self.supplies.iter().map(|supply| Reserve { keys: supply.keys(), room: supply.room, near: supply.at });
        Alterations { bodies: self.bodies.clone(), reserves: reserves.collect(), colliders: self.colliders.clone() }
    }

    /// Whether anything has been poured, moved, pinned or cut.
    pub fn is_by_hand(&self) -> bool {
        let is_altered = |body: &Altered| *body != Altered { since: body.since, ..Altered::default() };
        !self.supplies.is_empty() || !self.colliders.is_empty() || self.bodies.values().any(is_altered)
    }
}

words!(
    /// What the tools can pour or shoot.
    Stuff { Sand = "sand", Water = "water", Shot = "shot" });

/// A body that holds the particles that the user pours or shoots. It becomes a [`Reserve`] in the model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Supply {
    pub stuff: Stuff,
    pub name: String,
    pub radius: f64,
    /// The number of particles that the body can hold before it must be enlarged.
    pub room: u32,
    /// The point at which the first particle was added.
    pub at: DVec3,
    /// The mass of each particle in turn, where the user has chosen them. Any later ones have the last.
    #[serde(default)]
    pub masses: Vec<f64>,
}

impl Stuff {
    /// The mass of a shot of this radius, unless the user chooses another.
    pub fn usual_shot_mass(radius: f64) -> f64 {
        300.0 * (2.0 * radius).powi(3)
    }
}

impl Supply {
    /// The body's `[[particles]]` keys, without any positions.
    pub fn keys(&self) -> Particles {
        let usual =
            Particles { name: Some(self.name.clone()), radius: self.radius, kind: Kind::Grain, ..Particles::default() };
        let mass = match self.masses.last() {
            Some(last) => {
                Mass::Each(self.masses.iter().chain(repeat(last)).copied().take(self.room as usize).collect())
            }
            None => Mass::Same(Stuff::usual_shot_mass(self.radius)),
        };
        match self.stuff {
            Stuff::Sand => Particles { color: Some(Color::hex(0xe8c07a)), friction: 0.6, ..usual },
            Stuff::Water => Particles {
                color: Some(Color::hex(0x4aa8e0)),
                kind: Kind::Liquid,
                friction: 0.0,
                cohesion: Some(0.1),
                ..usual
            },
            Stuff::Shot => {
                Particles { color: Some(Color::hex(0xff7a6b)), bullet: Some(true), mass: Some(mass), ..usual }
            }
        }
    }
}
