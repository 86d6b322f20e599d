//! The pre-roll: steps before step 0, in which seams close, layers sort themselves and figures ease into their clips.

use std::sync::Arc;

use super::Simulation;
use crate::error::Result;
use crate::math::Vec3;
use crate::physics::Particle;
use crate::scene::description::MOST_SUBSTEPS;
use crate::scene::settings::Settings;
use crate::scene::{Integrator, Substeps};
use crate::world::{Body, Family, Model, StepState};

const STEPS_A_SECOND: f64 = 60.0;
/// In 1/s. It takes out the energy that sewing and untangling put in, so that the cloth is at rest by step 0.
const DRAG: f64 = 12.0;

/// For each body that is a cloth or a rope, its positions at step 0.
pub type Dressed = Arc<[Vec<Vec3<f64>>]>;

/// The first step of the pre-roll, and their number. They depend on the model alone, so all runs of it start alike.
fn schedule(model: &Model) -> (StepState, u64) {
    let steps = (model.pre_roll * STEPS_A_SECOND).ceil();
    let dt = model.pre_roll / steps;
    let substeps = ((dt / model.start.h()).round() as u32).clamp(1, MOST_SUBSTEPS);
    let settings = Settings {
        dt,
        substeps: Substeps::Fixed(substeps),
        particle_integrator: Integrator::SemiImplicit,
        cloth_integrator: Integrator::SemiImplicit,
        gravity: Default::default(),
        wind: Default::default(),
        drag: DRAG,
        ..model.start.settings
    };
    (StepState { since: (0, -model.pre_roll), ..StepState::start(settings) }, steps as u64)
}

impl Simulation {
    /// Starts with cloth and ropes where the pre-roll leaves them. All else is as the model starts it.
    pub(super) fn dress(&mut self) -> Result<()> {
        let start = self.step_state;
        let dressed = match self.dressed.clone() {
            Some(dressed) => dressed,
            None => self.pre_roll()?,
        };
        self.step_state = start;
        self.backend.seed(&start)?;
        let model = self.model().clone();
        for (number, body) in model.bodies.iter().enumerate().filter(|(_, body)| body.family() == Family::Cloth) {
            let particle =
                |index: u64| Particle { position: dressed[number][index as usize], ..body.start(index as u32) };
            self.backend.fill(number, &start, particle)?;
        }
        self.dressed = Some(dressed);
        Ok(())
    }

    fn pre_roll(&mut self) -> Result<Dressed> {
        for _ in 0..self.begin_pre_roll()? {
            self.submit_step()?;
            self.backend.throttle()?;
        }
        self.cloth_positions()
    }

    /// Goes to the start of the pre-roll, and returns its number of steps.
    pub(crate) fn begin_pre_roll(&mut self) -> Result<u64> {
        let model = self.model().clone();
        let (first, steps) = schedule(&model);
        self.step_state = first;
        self.backend.seed(&first)?;
        for (number, body) in model.bodies.iter().enumerate().filter(|(_, body)| !body.is_free()) {
            let at_rest = |index| Particle { position: body.start(index as u32).position, ..Particle::default() };
            self.backend.fill(number, &first, at_rest)?;
        }
        self.refresh().map(|()| steps)
    }

    pub(crate) fn cloth_positions(&self) -> Result<Dressed> {
        let read = |(number, body): (usize, &Body)| match body.family() {
            Family::Cloth => {
                Ok(self.backend.read_body(number, &self.step_state)?.iter().map(|at| at.position).collect())
            }
            Family::Particles => Ok(Vec::new()),
        };
        self.model().bodies.iter().enumerate().map(read).collect()
    }

    /// Starts again with a pre-roll that was run elsewhere.
    #[cfg(feature = "window")]
    pub(crate) fn wear(&mut self, dressed: Dressed) -> Result<()> {
        self.dressed = Some(dressed);
        self.restart(self.step_state.settings)
    }
}

/// The model's cloth as it is before the pre-roll.
#[cfg(feature = "window")]
pub fn undressed(model: &Model) -> Dressed {
    let positions = |body: &Body| match body.family() {
        Family::Cloth => (0..body.room()).map(|index| body.start(index).position).collect(),
        Family::Particles => Vec::new(),
    };
    model.bodies.iter().map(positions).collect()
}
