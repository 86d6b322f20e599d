//! The scene keys that can change during a run without building a new model.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Description, Integrator};

/// The settings that may be changed between any two steps. Each has the meaning and the unit of its scene key.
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
}
