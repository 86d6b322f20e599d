//! A pre-roll that is spread over frames, so that the window answers, and shows the garments as they are sewn.

use web_time::Instant;

use crate::error::Result;
use crate::sandbox::Session;
use crate::simulation::{PacedStep, Simulation};
use crate::world::StepState;

/// The pre-roll of one run. It has a simulation of its own, so that the run stays at step 0 under the panel's settings.
pub struct Dressing {
    simulation: Simulation,
    step: PacedStep,
    steps: u64,
}

impl Dressing {
    pub fn begin(session: &Session) -> Result<Self> {
        let backend = session.backend.remade(session.model().clone())?;
        let mut simulation = Simulation::empty(backend, session.step_state.settings);
        let steps = simulation.begin_pre_roll()?;
        Ok(Self { simulation, step: PacedStep::new(), steps })
    }

    /// The share of the pre-roll that is done.
    pub fn progress(&self) -> f64 {
        self.simulation.steps() as f64 / self.steps as f64
    }

    pub fn is_done(&self) -> bool {
        self.simulation.steps() == self.steps
    }

    /// The moment that has been reached, at a time before 0.
    pub fn step_state(&self) -> StepState {
        self.simulation.step_state
    }

    /// Works until the deadline, and starts `session` from where each step leaves the cloth. Returns whether one ended.
    pub fn work(&mut self, session: &mut Session, deadline: Instant) -> Result<bool> {
        let before = self.simulation.steps();
        while !self.is_done() && Instant::now() < deadline {
            if !self.step.is_under_way() {
                self.step.begin(&self.simulation);
            }
            if !self.step.work(&mut self.simulation, deadline)? {
                break;
            }
            session.wear(self.simulation.cloth_positions()?)?;
        }
        Ok(self.simulation.steps() > before)
    }
}
