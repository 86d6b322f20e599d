//! The keys that need no new model when they change.

use glam::DVec3;
use serde::{Deserialize, Serialize};
use toml::Value;

use super::{Override, SceneFile};
use crate::kernel::integrate::Integrator;

/// What may be changed between any two steps.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub dt: f64,
    pub substeps: u32,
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
    pub fn of(file: &SceneFile) -> Self {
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

    fn keys(&self) -> [(&'static str, Option<Value>); 10] {
        fn value(of: impl Serialize) -> Option<Value> {
            Value::try_from(of).ok()
        }
        [
            ("time.dt", value(self.dt)),
            ("time.substeps", value(self.substeps)),
            ("time.iterations", value(self.iterations)),
            ("integrator.particles", value(self.particle_integrator)),
            ("integrator.cloth", value(self.cloth_integrator)),
            ("world.gravity", value(self.gravity)),
            ("world.drag", value(self.drag)),
            ("world.speed_limit", value(self.speed_limit)),
            ("air.wind", value(self.wind)),
            ("air.turbulence", value(self.turbulence)),
        ]
    }

    /// What would give a file these settings. `place` is for messages.
    pub fn overrides(&self, file: &SceneFile, place: &str) -> Vec<Override> {
        let differing = self.keys().into_iter().zip(Self::of(file).keys()).filter(|(own, other)| own != other);
        differing.map(|((key, value), _)| Override { option: place.into(), key: key.into(), value }).collect()
    }
}
