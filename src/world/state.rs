//! The state of a simulation: everything that changes from one step to the next.

use glam::DVec3;

use super::{Body, Family, MOST_RESERVES, Model};
use crate::error::Result;
use crate::math::Lane;
use crate::physics::contact::cache::ContactCache;
use crate::physics::rigid::state::RigidState;
use crate::physics::tear::Tears;
use crate::physics::{Particle, World};
use crate::scene::settings::Settings;
use crate::scene::{Integrator, Substeps};
use crate::solver::substeps::FEWEST_AUTO;

/// The lower bound on a constraint's softness α / h², as a fraction of Σ w |∇C|², with one iteration. At 0.1 a
/// weightless garment is only just stable.
const LEAST_SOFTNESS: f64 = 0.25;

impl Settings {
    pub fn integrator(&self, family: Family) -> Integrator {
        match family {
            Family::Particles => self.particle_integrator,
            Family::Cloth => self.cloth_integrator,
        }
    }
}

/// A simulation's step count and time, with the settings and other small values that the next step runs under.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StepState {
    pub settings: Settings,
    /// The number of substeps that the settings come to, for the coupled particles. See [`StepState::of_free_bodies`].
    pub substeps: u32,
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

fn fewest(settings: &Settings) -> u32 {
    match settings.substeps {
        Substeps::Auto => FEWEST_AUTO,
        Substeps::Fixed(count) => count,
    }
}

impl StepState {
    /// Step 0 under these settings. Automatic substeps are at their fewest until [`StepState::fitted`] is called.
    pub fn start(settings: Settings) -> Self {
        Self { settings, substeps: fewest(&settings), step: 0, since: (0, 0.0), added: [0; MOST_RESERVES], shift: None }
    }

    /// The same, with as many substeps as the model needs now.
    pub fn fitted(&self, model: &Model) -> Result<Self> {
        Ok(Self { substeps: model.choose_substeps(self)?.count, ..*self })
    }

    /// The same step as free bodies take it. Nothing joins them to a stiff body, so they need none of its substeps.
    pub fn of_free_bodies(&self) -> Self {
        Self { substeps: fewest(&self.settings), ..*self }
    }

    pub fn of(&self, body: &Body) -> Self {
        if body.is_free() { self.of_free_bodies() } else { *self }
    }

    /// The length of a substep, in seconds.
    pub fn h(&self) -> f64 {
        self.settings.dt / f64::from(self.substeps)
    }

    pub fn world<L: Lane>(&self) -> World<L> {
        let Settings { gravity, drag, iterations, .. } = self.settings;
        let h = self.h();
        let force_share = 1.0 / (drag * h).max(1.0);
        World {
            gravity: gravity.into(),
            drag: L::splat(drag),
            h: L::splat(h),
            inverse_h: L::splat(1.0 / h),
            resting_speed: L::splat(2.0 * gravity.length() * h),
            // More iterations leave less error to cause instability, and a fixed bound would cancel their gain in
            // stiffness.
            least_softness: L::splat(LEAST_SOFTNESS / f64::from(iterations)),
            sweep_softness: L::splat(if iterations == 1 { 0.5 } else { 0.0 }),
            softness_per_compliance: L::splat(1.0 / (h * h * force_share)),
            force_share: L::splat(force_share),
        }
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

    /// Whether it is a step of the pre-roll, which comes before step 0.
    pub fn is_pre_roll(&self) -> bool {
        self.since.1 < 0.0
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
    pub rigid: RigidState,
}

impl State {
    /// The position of every stored particle, and then that of each rigid body.
    pub fn positions(&self) -> impl Iterator<Item = DVec3> {
        let of_particles = self.bodies.iter().flatten().map(|particle| particle.position.wide());
        of_particles.chain(self.rigid.bodies.iter().map(|body| body.position.wide()))
    }
}
