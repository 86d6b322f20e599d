//! Timing steps.

use std::time::{Duration, Instant};

use super::Progress;
use crate::error::Result;
use crate::sim::Simulation;

/// Long enough for caches to fill and for a GPU's clock to rise.
const WARM_UP: Duration = Duration::from_millis(200);

#[derive(Clone, Debug)]
pub struct Timing {
    /// The seconds of each step, waited for, from the quickest to the slowest.
    sorted: Vec<f64>,
    /// The mean seconds of a step, with one wait at the end.
    pub queued: f64,
    /// Alive after the last step.
    pub particles: u64,
    pub particles_a_second: f64,
    pub dispatches_a_step: Option<f64>,
    pub hash: u64,
}

impl Timing {
    /// The time that this share of the steps beat.
    pub fn quantile(&self, share: f64) -> f64 {
        let at = share * (self.sorted.len() - 1) as f64;
        let (below, above) = (self.sorted[at.floor() as usize], self.sorted[at.ceil() as usize]);
        below + (above - below) * at.fract()
    }
}

/// Times the first `steps` steps twice: each waited for, and then queued. `steps` is 1 or more.
pub fn time(simulation: &mut Simulation, steps: u64, progress: Progress) -> Result<Timing> {
    // The first step's passes differ from the rest's, so it takes two to build every pipeline.
    let start = Instant::now();
    while simulation.steps() < 2 || (start.elapsed() < WARM_UP && simulation.steps() < 10_000) {
        simulation.start_step()?;
        simulation.backend.wait()?;
    }

    simulation.reset()?;
    let (mut sorted, mut updates) = (Vec::new(), 0);
    for _ in 0..steps {
        let start = Instant::now();
        simulation.start_step()?;
        simulation.backend.wait()?;
        sorted.push(start.elapsed().as_secs_f64());
        updates += simulation.model().live_count(simulation.time());
        progress()?;
    }
    sorted.sort_by(f64::total_cmp);
    if simulation.measure()?.require_finite(simulation.model()).is_err() {
        // Nothing was measured on the way, so go again to find the step.
        simulation.reset()?;
        (0..steps).try_for_each(|_| simulation.step())?;
    }

    simulation.reset()?;
    let dispatched = |simulation: &Simulation| simulation.backend.on_device().map(|backend| backend.dispatched);
    let (before, start) = (dispatched(simulation), Instant::now());
    (0..steps).try_for_each(|_| simulation.start_step().and_then(|()| progress()))?;
    simulation.backend.wait()?;
    let seconds = start.elapsed().as_secs_f64();

    Ok(Timing {
        sorted,
        queued: seconds / steps as f64,
        particles: simulation.model().live_count(simulation.time()),
        particles_a_second: updates as f64 / seconds,
        dispatches_a_step: dispatched(simulation)
            .zip(before)
            .map(|(after, before)| (after - before) as f64 / steps as f64),
        hash: simulation.hash()?,
    })
}
