//! The state of a simulation: everything that changes from one step to the next.

use glam::DVec3;

use super::{Family, MOST_RESERVES};
use crate::math::Lane;
use crate::physics::contact::cache::ContactCache;
use crate::physics::tear::Tears;
use crate::physics::{Particle, World};
use crate::scene::Integrator;
use crate::scene::settings::Settings;

/// The lower bound on a constraint's softness α / h², as a fraction of Σ w |∇C|², with one iteration. At 0.1 a
/// weightless garment is only just stable.
const LEAST_SOFTNESS: f64 = 0.25;

impl Settings {
    /// The length of a substep, in seconds.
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
            // More iterations leave less error to cause instability, and a fixed bound would cancel their gain in
            // stiffness.
            least_softness: L::splat(LEAST_SOFTNESS / f64::from(self.iterations)),
        }
    }
}

/// A simulation's step count and time, with the settings and other small values that the next step runs under.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StepState {
    pub settings: Settings,
    pub step: u64,
    /// The step, and the time in seconds, at which the settings took effect. Time is counted from there, so that
    /// rounding errors do not accumulate.
    pub since: (u64, f64),
    /// How many particles have been added to each reserve.
    pub added: [u32; MOST_RESERVES],
    pub shift: Option<Shift>,
}

/// How far the caller has moved a collider since the model was built: `from` at the step's start, and `to` at its end.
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

    /// The same step and time, with these settings taking effect now.
    pub fn with(&self, settings: Settings) -> Self {
        Self { settings, since: (self.step, self.time()), ..*self }
    }

    /// Whether no step has yet been taken under these settings. If so, every particle carries its true velocity.
    pub fn is_first_step(&self) -> bool {
        self.step == self.since.0
    }

    /// The family's integrator, if its particles now carry something other than their true velocity, as under Verlet.
    pub fn staggered_by(&self, family: Family) -> Option<Integrator> {
        Some(self.settings.integrator(family)).filter(|integrator| integrator.staggers() && !self.is_first_step())
    }
}

/// Everything that the next step depends on. Whatever else a backend keeps is a cache that cannot affect the result.
#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub step_state: StepState,
    /// Each body's [stored](super::Body::stored) particles, in index order.
    pub bodies: Vec<Vec<Particle<f64>>>,
    pub tears: Tears,
    pub touches: ContactCache,
}
