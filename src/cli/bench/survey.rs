//! `muslin bench --report`: checks the GPU against the reference and climbs every ladder, within five minutes.

use std::time::{Duration, Instant};

use super::report::Row;
use super::{time_scene, with_copy_speed};
use crate::cli::console::Progress;
use crate::cli::options::build;
use crate::compute::device::{Adapters, Gpu};
use crate::error::{Error, Result};
use crate::io::scene::{Override, Scene};
use crate::solver::BackendKind;
use crate::study::ladder::{Climb, LADDERS, Ladder, Patience};
use crate::study::{Comparison, lockstep};

/// The time to plan for. The rest of the five minutes is for work that cannot be cut short, such as one slow step.
const BUDGET: Duration = Duration::from_secs(255);
/// The most of it that the checks may take.
const FOR_CHECKS: Duration = Duration::from_secs(90);
/// The particles and the steps of each check.
const CHECKED_COUNT: u64 = 256;
pub const CHECKED_STEPS: u64 = 24;

/// All that one report has found.
pub struct Survey {
    /// The GPU, or why there is none. None if only other backends were asked for.
    pub adapter: Option<Result<Gpu>>,
    pub checks: Vec<(&'static Ladder, Result<Comparison>)>,
    pub climbs: Vec<(&'static Ladder, BackendKind, Climb<Row>)>,
    pub took: Duration,
}

/// What a survey is to run.
pub struct Brief<'a> {
    pub backends: &'a [BackendKind],
    pub overrides: &'a [Override],
    /// These replace each ladder's own, if there are any.
    pub counts: &'a [u64],
    pub steps: &'a dyn Fn(&Scene) -> Result<u64>,
}

impl Survey {
    /// Only a wrong option is an error, or having nothing to run on. Whatever else goes wrong ends one check or one ladder, and is kept with it.
    pub fn run(brief: &Brief, mut adapters: Adapters) -> Result<Self> {
        let start = Instant::now();
        let scenes = LADDERS.iter().map(|ladder| ladder.scene(brief.overrides)).collect::<Result<Vec<_>>>()?;
        let has_gpu = brief.backends.contains(&BackendKind::Gpu);
        let adapter = has_gpu.then(|| adapters.open());
        let works = |backend: &BackendKind| *backend != BackendKind::Gpu || matches!(adapter, Some(Ok(_)));
        let backends = Vec::from_iter(brief.backends.iter().copied().filter(works));
        if let Some(Err(error)) = &adapter
            && (backends.is_empty() || matches!(error, Error::Input(_)))
        {
            return Err(error.clone());
        }
        let mut survey = Self { adapter, checks: Vec::new(), climbs: Vec::new(), took: Duration::ZERO };

        for (ladder, scene) in LADDERS.iter().zip(&scenes).filter(|_| backends.contains(&BackendKind::Gpu)) {
            let outcome = check(scene, &adapters, Patience::Until(start + FOR_CHECKS));
            replace_if_lost(&mut adapters, outcome.as_ref().err());
            survey.checks.push((ladder, outcome));
        }

        let mut left = (LADDERS.len() * backends.len()) as u32;
        for &backend in &backends {
            let first = survey.climbs.len();
            for (ladder, scene) in LADDERS.iter().zip(&scenes) {
                // Each has an equal share of what the others have left.
                let now = Instant::now();
                let patience = Patience::Until(now + (start + BUDGET).saturating_duration_since(now) / left);
                let counts = if brief.counts.is_empty() { ladder.counts } else { brief.counts };
                let climb = Climb::new(counts, patience, |count| {
                    let scene = scene.with_count(count)?;
                    time_scene(&scene, (brief.steps)(&scene)?, backend, &adapters, patience)
                });
                replace_if_lost(&mut adapters, climb.stop.as_ref().map(|stop| &stop.cause));
                survey.climbs.push((ladder, backend, climb));
                left -= 1;
            }
            let rows = survey.climbs[first..].iter_mut().flat_map(|(.., climb)| &mut climb.rows);
            // Without it the rows are still worth having, and the page leaves that column empty.
            with_copy_speed(rows, backend, &adapters).ok();
        }
        Ok(Self { took: start.elapsed(), ..survey })
    }

    /// The first failure that was no limit of size or time: an interruption, a lost device or a blow-up.
    pub fn failure(&self) -> Option<&Error> {
        let of_checks = self.checks.iter().filter_map(|(_, outcome)| outcome.as_ref().err());
        let of_climbs = self.climbs.iter().filter_map(|(.., climb)| Some(&climb.stop.as_ref()?.cause));
        of_checks.chain(of_climbs).find(|error| !matches!(error, Error::Input(_) | Error::Key(_)))
    }

    pub fn has_mismatch(&self) -> bool {
        self.checks.iter().any(|(_, outcome)| outcome.as_ref().is_ok_and(|comparison| !comparison.passed()))
    }
}

fn check(scene: &Scene, adapters: &Adapters, patience: Patience) -> Result<Comparison> {
    let mut progress = Progress::new(&format!("checking {}", scene.name()), CHECKED_STEPS + 1);
    let mut tick = || progress.tick().and_then(|()| patience.allow(Duration::ZERO));
    tick()?;
    let candidate = lockstep::candidate(&build(&scene.with_count(CHECKED_COUNT)?)?, BackendKind::Gpu, adapters)?;
    lockstep::run(candidate, CHECKED_STEPS, &mut tick)
}

fn replace_if_lost(adapters: &mut Adapters, failure: Option<&Error>) {
    if matches!(failure, Some(Error::Device(_))) {
        *adapters = adapters.afresh();
    }
}
