//! Times a simulation's steps, for `muslin bench`.

use std::time::Duration;

use web_time::Instant;

use super::Progress;
use crate::error::Result;
use crate::sandbox::Session;
use crate::simulation::Profile;
use crate::solver::BackendKind;
use crate::solver::plan::WORK_LIMIT;

/// Long enough for caches to fill and for a GPU's clock to rise.
const WARM_UP: Duration = Duration::from_millis(200);

const STEPS_PROFILED: u64 = 5;

/// The results of timing one scene on one backend.
#[derive(Clone, Debug, Default)]
pub struct Timing {
    /// The time of each step in seconds, with a wait after each, sorted from the fastest to the slowest.
    sorted: Vec<f64>,
    /// The mean time of a step in seconds, when all are queued with one wait at the end.
    pub queued: f64,
    /// The number of particles alive after the last step. A rigid body counts as one.
    pub particles: u64,
    pub particles_a_second: f64,
    /// The memory traffic, as estimated by [`crate::solver::plan::Pass::bytes`].
    pub bytes_a_second: f64,
    /// The time of each pass, averaged over a few further steps.
    pub profile: Profile,
    pub dispatches_a_step: Option<f64>,
    pub hash: u64,
    pub substeps: u32,
    /// The seconds that timing took in all, less the warm-up, in which shaders are compiled.
    pub repeating_seconds: f64,
}

impl Timing {
    #[cfg(test)]
    pub fn of_one_step(particles: u64, seconds: f64) -> Self {
        Self { sorted: vec![seconds], particles, ..Self::default() }
    }

    /// The step time at quantile `share`, in seconds: 0.5 gives the median.
    pub fn quantile(&self, share: f64) -> f64 {
        let at = share * (self.sorted.len() - 1) as f64;
        let below = self.sorted[at.floor() as usize];
        let above = self.sorted[at.ceil() as usize];
        below + (above - below) * at.fract()
    }
}

/// Times the first `steps` steps twice: with a wait after each, and then all queued. `steps` is 1 or more.
pub fn time(simulation: &mut Session, steps: u64, progress: Progress) -> Result<Timing> {
    // The first step has different passes from later ones, so it takes two steps to build every pipeline.
    let start = Instant::now();
    for _ in (0..10_000).take_while(|&taken| taken < 2 || start.elapsed() < WARM_UP) {
        simulation.start_step()?;
        simulation.backend.wait()?;
    }

    let warm = Instant::now();
    simulation.reset()?;
    let mut sorted = Vec::new();
    let mut updates = 0;
    let mut bytes = 0;
    for _ in 0..steps {
        let model = simulation.model();
        let step_state = &simulation.step_state;
        bytes += simulation.plan(WORK_LIMIT).iter().map(|pass| pass.bytes(model, step_state)).sum::<u64>();
        let start = Instant::now();
        simulation.start_step()?;
        simulation.backend.wait()?;
        sorted.push(start.elapsed().as_secs_f64());
        updates += simulation.model().live_count(&simulation.step_state) + simulation.rigid_bodies().count() as u64;
        progress()?;
    }
    sorted.sort_by(f64::total_cmp);
    if simulation.measure()?.require_finite(simulation.model()).is_err() {
        // The timed steps were not checked for a blow-up, so run them again to find the step at which it happened.
        simulation.reset()?;
        (0..steps).try_for_each(|_| simulation.step())?;
    }

    simulation.reset()?;
    let dispatched = |simulation: &Session| simulation.backend.on_device().map(|backend| backend.launched.dispatches);
    let before = dispatched(simulation);
    let start = Instant::now();
    (0..steps).try_for_each(|_| simulation.start_step().and_then(|()| progress()))?;
    simulation.backend.wait()?;
    let seconds = start.elapsed().as_secs_f64();
    let dispatches = dispatched(simulation).zip(before).map(|(after, before)| after - before);
    let precision = if simulation.backend.kind() == BackendKind::Reference { 2.0 } else { 1.0 };

    Ok(Timing {
        sorted,
        queued: seconds / steps as f64,
        particles: simulation.counts()?.iter().sum::<u64>() + simulation.rigid_bodies().count() as u64,
        particles_a_second: updates as f64 / seconds,
        dispatches_a_step: dispatches.map(|count| count as f64 / steps as f64),
        bytes_a_second: bytes as f64 * precision / seconds,
        hash: simulation.hash()?,
        substeps: simulation.substeps(),
        profile: profile(simulation, steps.min(STEPS_PROFILED))?,
        repeating_seconds: warm.elapsed().as_secs_f64(),
    })
}

fn profile(simulation: &mut Session, steps: u64) -> Result<Profile> {
    let mut profile = Profile::default();
    let mut timed = 0;
    while timed < steps {
        simulation.use_hand()?;
        let passes = simulation.plan(WORK_LIMIT);
        timed += u64::from(profile.run(simulation, &passes)?);
        simulation.end_step();
    }
    profile.average_over(steps);
    Ok(profile)
}
