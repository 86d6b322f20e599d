//! The energies and bounds that a backend reports, without reading back its particles.

use crate::error::{Error, Result};
use crate::math::Bounds;
use crate::physics::rigid::state::{RigidReading, summaries};
use crate::world::{Model, StepState};

/// A summary of each body at one step. It is small enough to read back every step.
#[derive(Clone, Debug)]
pub struct Measurement {
    pub step_state: StepState,
    pub bodies: Vec<Summary>,
}

/// The energies (in joules) and bounds of some particles, and whether their state is all finite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Summary {
    pub kinetic: f64,
    pub potential: f64,
    pub bounds: Bounds,
    pub finite: bool,
}

impl Summary {
    pub const EMPTY: Self = Self { kinetic: 0.0, potential: 0.0, bounds: Bounds::EMPTY, finite: true };

    pub fn merge(self, other: Self) -> Self {
        Self {
            kinetic: self.kinetic + other.kinetic,
            potential: self.potential + other.potential,
            bounds: self.bounds.union(other.bounds),
            finite: self.finite && other.finite,
        }
    }

    pub fn total(&self) -> f64 {
        self.kinetic + self.potential
    }
}

impl Measurement {
    /// `bodies` has the summary of each body of particles. Those of the `rigid` bodies are added after them.
    pub fn new(model: &Model, step_state: StepState, mut bodies: Vec<Summary>, rigid: &RigidReading) -> Self {
        bodies.extend(summaries(model, &step_state, rigid));
        Self { step_state, bodies }
    }

    pub fn whole(&self) -> Summary {
        self.bodies.iter().copied().fold(Summary::EMPTY, Summary::merge)
    }

    pub fn require_finite(&self, model: &Model) -> Result<()> {
        match self.bodies.iter().position(|body| !body.finite) {
            Some(body) => Err(Error::BlowUp { step: self.step_state.step, body: model.name_of(body).into() }),
            None => Ok(()),
        }
    }
}
