//! `muslin converge` for the window, on a thread of its own.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use crate::backend::reference::Reference;
use crate::error::{Error, Result};
use crate::kernel::integrate::Integrator;
use crate::model::{Model, Settings};
use crate::study::converge::{Curve, Study};

const STEPS: u64 = 120;

pub struct Convergence {
    job: Option<Job>,
    /// The power of ten of the finite difference's step.
    pub log_h: f64,
}

struct Job {
    study: Arc<Study>,
    /// The thread stops when it alone holds this.
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    steps_done: AtomicU64,
    outcome: OnceLock<Result<Vec<Curve>>>,
}

pub enum Status<'a> {
    /// This share is done.
    Working(f32),
    Done(&'a Result<Vec<Curve>>),
}

impl Default for Convergence {
    fn default() -> Self {
        Self { job: None, log_h: -2.0 }
    }
}

impl Convergence {
    /// Starts again whenever the scene, or a setting that matters to it, has changed.
    pub fn of(&mut self, model: &Arc<Model>, settings: Settings) -> Status<'_> {
        let settings = Settings { particle_integrator: Integrator::Rk4, cloth_integrator: Integrator::Rk4, ..settings };
        self.job.take_if(|job| !Arc::ptr_eq(&job.study.model, model) || job.study.settings != settings);
        let Job { study, shared } =
            self.job.get_or_insert_with(|| Job::start(Study::new(model.clone(), settings, STEPS, None)));
        let share = shared.steps_done.load(Ordering::Relaxed) as f32 / study.total_steps() as f32;
        shared.outcome.get().map_or(Status::Working(share), Status::Done)
    }

    pub fn stop(&mut self) {
        self.job = None;
    }
}

impl Job {
    fn start(study: Study) -> Self {
        let job = Self { study: Arc::new(study), shared: Arc::default() };
        let (study, shared) = (job.study.clone(), job.shared.clone());
        std::thread::spawn(move || {
            let mut progress = || {
                shared.steps_done.fetch_add(1, Ordering::Relaxed);
                if Arc::strong_count(&shared) > 1 { Ok(()) } else { Err(Error::Interrupted) }
            };
            let outcome = Reference::<f32>::new(study.model.clone())
                .and_then(|single| study.run(Box::new(single), &mut progress));
            shared.outcome.get_or_init(|| outcome);
        });
        job
    }
}
