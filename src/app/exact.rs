//! The accurate solution that simulations are held against.

use std::sync::Arc;

use super::track::Trail;
use crate::error::Result;
use crate::io::scene::BuiltScene;
use crate::sandbox::Session;
use crate::scene::settings::Settings;
use crate::scene::{End, Integrator};
use crate::solver::plan;
use crate::solver::reference::Reference;
use crate::world::{Model, StepState};

/// The accurate solution's steps in one of the scene's, so that its path is a curve between the others' corners.
const FINE_STEPS: u32 = 8;
/// The work that it may take for each of the scene's steps.
const EXACT_EFFORT: u64 = 100_000;

/// The scene under RK4 in f64, with much shorter substeps.
pub struct Exact {
    simulation: Session,
    pub path: Trail,
}

impl Exact {
    /// None where that would cost too much to keep up.
    pub fn new(model: &Arc<BuiltScene>, follow: Option<&End>, settings: Settings) -> Result<Option<Self>> {
        let (Some(settings), mut path) = (finer(model, settings), Trail::new(model, follow)) else { return Ok(None) };
        let simulation = Session::on(model, Box::new(Reference::<f64>::new(model.model.clone())?), settings)?;
        path.longest *= FINE_STEPS as usize;
        path.record(&simulation)?;
        Ok(Some(Self { simulation, path }))
    }

    /// If the settings have come to cost too much, it keeps its own steps and takes up the rest.
    pub fn catch_up(&mut self, time: f64, settings: Settings) -> Result<()> {
        let own = Settings { gravity: settings.gravity, ..self.simulation.step_state.settings };
        let settings = finer(self.simulation.model(), settings).unwrap_or(own);
        self.simulation.apply(settings)?;
        for _ in 0..self.path.longest {
            if self.simulation.time() < time {
                self.simulation.start_step()?;
                self.path.record(&self.simulation)?;
            }
        }
        Ok(())
    }
}

fn finer(model: &Model, settings: Settings) -> Option<Settings> {
    let dt = settings.dt / f64::from(FINE_STEPS);
    let rk4 = Integrator::Rk4;
    let one = Settings { dt, substeps: 1, particle_integrator: rk4, cloth_integrator: rk4, ..settings };
    let affordable = EXACT_EFFORT / (u64::from(FINE_STEPS) * plan::work(model, &StepState::start(one)).max(1));
    let substeps = affordable.min((16 * settings.substeps).into()) as u32;
    (substeps >= settings.substeps).then_some(Settings { substeps, ..one })
}
