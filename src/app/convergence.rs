//! `muslin converge` for the window.

use std::sync::Arc;

use super::job::{Job, Status};
use crate::io::scene::BuiltScene;
use crate::scene::Integrator;
use crate::scene::settings::Settings;
use crate::solver::reference::Reference;
use crate::study::converge::{Curve, Study};

const STEPS: u64 = 120;

pub struct Convergence {
    job: Option<(Arc<Study>, Job<Vec<Curve>>)>,
    /// The power of ten of the finite difference's step.
    pub log_h: f64,
}

impl Default for Convergence {
    fn default() -> Self {
        Self { job: None, log_h: -2.0 }
    }
}

impl Convergence {
    /// Starts again whenever the scene, or a setting that matters to it, has changed.
    pub fn of(&mut self, model: &Arc<BuiltScene>, settings: Settings) -> Status<'_, Vec<Curve>> {
        let settings = Settings { particle_integrator: Integrator::Rk4, cloth_integrator: Integrator::Rk4, ..settings };
        self.job.take_if(|(study, _)| !Arc::ptr_eq(&study.model, model) || study.settings != settings);
        let start = || {
            let study = Arc::new(Study::new(model.clone(), settings, STEPS, None));
            (
                study.clone(),
                Job::start(study.total_steps(), move |progress| {
                    study.run(Box::new(Reference::<f32>::new(study.model.model.clone())?), progress)
                }),
            )
        };
        self.job.get_or_insert_with(start).1.status()
    }

    pub fn stop(&mut self) {
        self.job = None;
    }
}
