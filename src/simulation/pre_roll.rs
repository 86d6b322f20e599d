//! The pre-roll: steps before step 0, in which seams close, layers sort themselves and figures ease into their clips.

use super::Simulation;
use crate::error::Result;
use crate::physics::Particle;
use crate::scene::description::MOST_SUBSTEPS;
use crate::scene::settings::Settings;
use crate::scene::{Integrator, Substeps};
use crate::world::{Family, Model, StepState};

const STEPS_A_SECOND: f64 = 60.0;
/// In 1/s. It takes out the energy that sewing and untangling put in, so that the cloth is at rest by step 0.
const DRAG: f64 = 12.0;

/// Each body's particles at step 0, after the pre-roll.
pub type Dressed = Vec<Vec<Particle<f64>>>;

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
    /// Moves cloth and ropes from where the model starts them to where the pre-roll leaves them. All else is as it was.
    pub(super) fn dress(&mut self) -> Result<()> {
        let model = self.model().clone();
        let start = self.step_state;
        let dressed = match self.dressed.take() {
            Some(dressed) => dressed,
            None => self.pre_roll(&model)?,
        };
        self.step_state = start;
        self.backend.seed(&start)?;
        for (number, body) in model.bodies.iter().enumerate().filter(|(_, body)| body.family() == Family::Cloth) {
            let position = |index: u64| dressed[number][index as usize].position;
            self.backend
                .fill(number, &start, |index| Particle { position: position(index), ..body.start(index as u32) })?;
        }
        self.dressed = Some(dressed);
        Ok(())
    }

    fn pre_roll(&mut self, model: &Model) -> Result<Dressed> {
        let (first, steps) = schedule(model);
        self.step_state = first;
        self.backend.seed(&first)?;
        for (number, body) in model.bodies.iter().enumerate().filter(|(_, body)| !body.is_free()) {
            let at_rest = |index| Particle { position: body.start(index as u32).position, ..Particle::default() };
            self.backend.fill(number, &first, at_rest)?;
        }
        self.refresh()?;
        for _ in 0..steps {
            self.submit_step()?;
            self.backend.throttle()?;
        }
        let read = |(number, body): (usize, &crate::world::Body)| match body.family() {
            Family::Cloth => self.backend.read_body(number, &self.step_state),
            Family::Particles => Ok(Vec::new()),
        };
        model.bodies.iter().enumerate().map(read).collect()
    }
}
