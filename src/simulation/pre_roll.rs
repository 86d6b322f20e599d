//! The pre-roll: steps before step 0, in which seams close, layers sort themselves and figures ease into their clips.

use std::sync::Arc;

use glam::DVec3;

use super::Simulation;
use crate::error::Result;
use crate::physics::{Particle, dressing};
use crate::scene::description::MOST_SUBSTEPS;
use crate::scene::settings::Settings;
use crate::scene::{Integrator, Substeps};
use crate::world::{Body, Family, Model, StepState};

const STEPS_A_SECOND: f64 = 60.0;
/// In 1/s. It takes out the energy that sewing and untangling put in, so that the cloth is at rest by step 0.
const DRAG: f64 = 12.0;

/// The number and the positions of each cloth or rope that does not start where the model has it.
pub type Dressed = Arc<[(usize, Vec<DVec3>)]>;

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
    /// Fills the backend as at step 0. Cloth and ropes are where the pre-roll leaves them, if there is one.
    pub(super) fn dress(&mut self) -> Result<()> {
        let start = self.step_state;
        let dressed = match self.dressed.clone() {
            Some(dressed) => dressed,
            None if self.model().pre_roll > 0.0 => self.pre_roll()?,
            None => undressed(self.model()),
        };
        self.step_state = start;
        self.backend.seed(&start)?;
        let model = self.model().clone();
        for (number, positions) in dressed.iter() {
            let body = &model.bodies[*number];
            // A spare is at the vertex that it is a copy of.
            let position = |index: u64| positions[index as usize % positions.len()].into();
            self.backend
                .fill(*number, &start, |index| Particle { position: position(index), ..body.start(index as u32) })?;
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
        let moved = undressed(&model);
        for (number, body) in model.bodies.iter().enumerate().filter(|(_, body)| !body.is_free()) {
            let moved = moved.iter().find(|(other, _)| *other == number).map(|(_, positions)| positions);
            let position = |index: u64| match moved {
                Some(positions) => positions[index as usize % positions.len()].into(),
                None => body.start(index as u32).position,
            };
            self.backend.fill(number, &first, |index| Particle { position: position(index), ..Particle::default() })?;
        }
        self.refresh().map(|()| steps)
    }

    pub(crate) fn cloth_positions(&self) -> Result<Dressed> {
        let cloths = self.model().bodies.iter().enumerate().filter(|(_, body)| body.family() == Family::Cloth);
        let read = |(number, body): (usize, &Body)| {
            let particles = self.backend.read_body(number, &self.step_state)?;
            Ok((number, particles[..body.slots as usize].iter().map(|particle| particle.position.wide()).collect()))
        };
        cloths.map(read).collect()
    }

    /// Starts again with a pre-roll that was run elsewhere.
    pub(crate) fn wear(&mut self, dressed: Dressed) -> Result<()> {
        self.dressed = Some(dressed);
        self.restart(self.step_state.settings)
    }
}

/// The cloth as it is before any pre-roll.
pub fn undressed(model: &Model) -> Dressed {
    dressing::moved_cloths(model).into()
}
