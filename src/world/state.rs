//! What changes while a model runs.

use glam::DVec3;

use super::{Family, MOST_RESERVES};
use crate::math::Lane;
use crate::physics::contact::cache::ContactCache;
use crate::physics::tear::Tears;
use crate::physics::{Particle, World};
use crate::scene::Integrator;
use crate::scene::settings::Settings;

/// The floor on softness with one iteration. At 0.1 a weightless garment is only just steady.
const LEAST_SOFTNESS: f64 = 0.25;

impl Settings {
    /// The substep's length.
    pub fn h(&self) -> f64 {
        self.dt / f64::from(self.substeps)
    }

    pub fn integrator(&self, family: Family) -> Integrator {
        match family {
            Family::Particles => self.particle_integrator,
            Family::Cloth => self.cloth_integrator,
        }
    }

    pub fn world<L: Lane>(&self) -> World<L> {
        World {
            gravity: self.gravity.into(),
            drag: L::splat(self.drag),
            h: L::splat(self.h()),
            inverse_h: L::splat(1.0 / self.h()),
            resting_speed: L::splat(2.0 * self.gravity.length() * self.h()),
            // More sweeps leave less error to feed on, and a fixed floor would undo what they are for.
            least_softness: L::splat(LEAST_SOFTNESS / f64::from(self.iterations)),
        }
    }
}

/// Where a simulation is in time, and under which settings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StepState {
    pub settings: Settings,
    pub step: u64,
    /// The step and the time at which the settings took effect. Time is counted from there, so it gathers no rounding.
    pub since: (u64, f64),
    /// How many particles have been added to each reserve.
    pub added: [u32; MOST_RESERVES],
    pub shift: Option<Shift>,
}

/// How far the caller has moved a collider since the model was built: as this step starts, and as it ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shift {
    pub collider: usize,
    pub from: DVec3,
    pub to: DVec3,
}

impl StepState {
    pub fn start(settings: Settings) -> Self {
        Self { settings, step: 0, since: (0, 0.0), added: [0; MOST_RESERVES], shift: None }
    }

    pub fn time(&self) -> f64 {
        self.since.1 + (self.step - self.since.0) as f64 * self.settings.dt
    }

    pub fn next(&self) -> Self {
        Self { step: self.step + 1, shift: self.shift.map(|shift| Shift { from: shift.to, ..shift }), ..*self }
    }

    pub fn with(&self, settings: Settings) -> Self {
        Self { settings, since: (self.step, self.time()), ..*self }
    }

    /// Whether no step has been taken under these settings, so that every particle carries its true velocity.
    pub fn is_first_step(&self) -> bool {
        self.step == self.since.0
    }

    /// The integrator whose form the family's velocities are in, unless they are the true ones.
    pub fn staggered_by(&self, family: Family) -> Option<Integrator> {
        Some(self.settings.integrator(family)).filter(|integrator| integrator.staggers() && !self.is_first_step())
    }
}

/// All that the next step depends on. Anything else that a backend keeps is a cache that cannot change a bit.
#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub step_state: StepState,
    /// Each body's [stored](super::Body::stored) particles, in index order.
    pub bodies: Vec<Vec<Particle<f64>>>,
    pub tears: Tears,
    pub touches: ContactCache,
}
