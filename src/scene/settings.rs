//! The scene keys that can change during a run without building a new model.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::keys::{Described, Form};
use super::values::plain_word;
use super::{Description, Integrator};

/// The settings that may be changed between any two steps. Each has the meaning and the unit of its scene key.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub dt: f64,
    pub substeps: Substeps,
    pub iterations: u32,
    pub particle_integrator: Integrator,
    pub cloth_integrator: Integrator,
    pub gravity: DVec3,
    pub drag: f64,
    pub wind: DVec3,
    pub turbulence: f64,
    pub speed_limit: Option<f64>,
}

impl Settings {
    pub fn of(file: &Description) -> Self {
        Self {
            dt: file.time.dt,
            substeps: file.time.substeps,
            iterations: file.time.iterations,
            particle_integrator: file.integrator.particles,
            cloth_integrator: file.integrator.cloth,
            gravity: file.world.gravity.into(),
            drag: file.world.drag,
            wind: file.air.as_ref().map_or(DVec3::ZERO, |air| air.wind.into()),
            turbulence: file.air.as_ref().map_or(0.0, |air| air.turbulence),
            speed_limit: file.world.speed_limit,
        }
    }

    /// The settings after an edit of the scene from `old` to `new`. Gravity and wind, which a program may have set
    /// since, stay as they are unless the edit changes them.
    pub fn edited(self, old: Self, new: Self) -> Self {
        let gravity = if new.gravity == old.gravity { self.gravity } else { new.gravity };
        let wind = if new.wind == old.wind { self.wind } else { new.wind };
        Self { gravity, wind, ..new }
    }
}

/// How many substeps a step has.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Written", into = "Written")]
pub enum Substeps {
    /// 20, or as many more as the scene needs. Written `"auto"`.
    Auto,
    /// Exactly this many.
    Fixed(u32),
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "must be a whole number, or \"auto\"")]
enum Written {
    Count(u32),
    Word(String),
}

impl TryFrom<Written> for Substeps {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        match written {
            Written::Count(count) => Ok(Self::Fixed(count)),
            Written::Word(word) if plain_word(&word) == "auto" => Ok(Self::Auto),
            Written::Word(word) => Err(format!("must be \"auto\", or a whole number with no quotes, not {word:?}")),
        }
    }
}

impl From<Substeps> for Written {
    fn from(substeps: Substeps) -> Self {
        match substeps {
            Substeps::Auto => Self::Word("auto".into()),
            Substeps::Fixed(count) => Self::Count(count),
        }
    }
}

impl From<u32> for Substeps {
    fn from(count: u32) -> Self {
        Self::Fixed(count)
    }
}

impl std::fmt::Display for Substeps {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Auto => out.write_str("auto"),
            Self::Fixed(count) => count.fmt(out),
        }
    }
}

impl Described for Substeps {
    fn form() -> Form {
        Form::Either(vec![Form::Whole, Form::Word(vec!["auto"])])
    }

    fn value(&self) -> Option<toml::Value> {
        toml::Value::try_from(self).ok()
    }
}
