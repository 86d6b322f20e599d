//! Runs a step a few passes at a time, so that a frame can end on time however slow the step is.

use std::collections::VecDeque;
use std::time::Duration;

use web_time::Instant;

use super::{Profile, Simulation};
use crate::compute::device::Pending;
use crate::error::Result;
use crate::solver::backend::by_substeps;
use crate::solver::plan::{Pass, WORK_LIMIT, fitting};

/// The first estimate of seconds per unit of work. It is slower than any backend, so that the first slice is short.
const FIRST_GUESS: f64 = 100e-9;
/// The target for the longest pass over a free body, in seconds.
const LONGEST_PASS: f64 = 0.02;
/// How often a profile is renewed, and how often a device with no clock is waited for, to time it.
const RETIME: Duration = Duration::from_millis(500);

/// A step that can be spread over several frames, with a running estimate of the backend's speed.
#[derive(Default)]
pub struct PacedStep {
    /// The passes that remain in the current step. `None` between steps.
    passes: Option<Vec<Pass>>,
    /// When work was last timed, and the seconds that one unit of [`Pass::work`] took then.
    timed: Option<(Instant, f64)>,
    /// Whether the last timing that arrived had no time in it.
    lacks_clock: bool,
    /// The work of each slice that the backend has not been seen to finish, with its timing.
    queued: VecDeque<(f64, Pending<Option<f64>>)>,
    seconds_so_far: f64,
    /// The time that the last complete step took, in seconds. Passes that are still queued count at their estimate.
    pub seconds: Option<f64>,
    /// Whether to time a step pass by pass now and then.
    pub wants_profile: bool,
    pub profile: Option<(Instant, Profile)>,
    /// The profile being collected, if the current step is being profiled.
    profiling: Option<Profile>,
}

impl PacedStep {
    pub fn new() -> Self {
        Self::default()
    }

    fn seconds_a_work(&self) -> f64 {
        self.timed.map_or(FIRST_GUESS, |(_, seconds)| seconds)
    }

    pub fn is_under_way(&self) -> bool {
        self.passes.is_some()
    }

    /// Plans the next step. Call it after the control for that step has been set.
    pub fn begin(&mut self, simulation: &Simulation) {
        // A power of two, so that the plan stays the same while the estimate wavers.
        let work_limit = 1 << ((LONGEST_PASS / self.seconds_a_work()) as u64).clamp(1 << 16, WORK_LIMIT).ilog2();
        self.passes = Some(simulation.plan(work_limit));
        self.seconds_so_far = 0.0;
        let is_stale = self.profile.as_ref().is_none_or(|(then, _)| then.elapsed() > RETIME);
        self.profiling = (self.wants_profile && is_stale).then(Profile::default);
    }

    /// Runs passes until the step is done, or until there is work for all the time to the deadline. Returns whether the
    /// step is done. A device may still be at work on it.
    pub fn work(&mut self, simulation: &mut Simulation, deadline: Instant) -> Result<bool> {
        self.collect_timings()?;
        let Some(mut passes) = self.passes.take() else { return Ok(true) };
        // An idle backend is always given something, so that there is progress.
        let mut is_idle = self.queued.is_empty();
        while !passes.is_empty() {
            let time_left = deadline.saturating_duration_since(Instant::now()).as_secs_f64();
            let room = time_left / self.seconds_a_work() - self.queued.iter().map(|(work, _)| work).sum::<f64>();
            if !std::mem::take(&mut is_idle) && room <= 0.0 {
                self.passes = Some(passes);
                return Ok(false);
            }
            let count = fitting(simulation.model(), &passes, room as u64);
            self.run(simulation, &passes[..count])?;
            passes.drain(..count);
        }
        simulation.end_step();
        self.seconds = Some(self.seconds_so_far);
        self.profile = self.profiling.take().map(|profile| (Instant::now(), profile)).or(self.profile.take());
        Ok(true)
    }

    fn run(&mut self, simulation: &mut Simulation, passes: &[Pass]) -> Result<()> {
        let model = simulation.model().clone();
        let work_of = |passes: &[Pass]| passes.iter().map(|pass| pass.work(&model)).sum::<u64>() as f64;
        let is_known = self.timed.is_some_and(|(then, _)| !self.lacks_clock || then.elapsed() < RETIME);
        if is_known && self.profiling.is_none() {
            let mut timings = Vec::new();
            for (step_state, own) in by_substeps(&model, &simulation.step_state, passes) {
                timings.push(simulation.backend.run_clocked(&step_state, own)?.map(|seconds| vec![seconds]));
            }
            self.queued.push_back((work_of(passes), Pending::concat(timings).map(|each| each.into_iter().sum())));
            self.collect_timings()?;
            self.seconds_so_far += work_of(passes) * self.seconds_a_work();
            return Ok(());
        }

        simulation.backend.wait()?;
        self.collect_timings()?;
        let start = Instant::now();
        match &mut self.profiling {
            Some(profile) => {
                if !profile.run(simulation, passes)? {
                    self.profiling = None;
                }
            }
            None => simulation.backend.submit(&simulation.step_state, passes)?,
        }
        simulation.backend.wait()?;
        let seconds = start.elapsed().as_secs_f64();
        self.seconds_so_far += seconds;
        self.note(work_of(passes), seconds);
        Ok(())
    }

    fn collect_timings(&mut self) -> Result<()> {
        while let Some((work, timing)) = self.queued.pop_front_if(|(_, timing)| timing.is_ready()) {
            let seconds = timing.wait()?;
            self.lacks_clock = seconds.is_none();
            seconds.into_iter().for_each(|seconds| self.note(work, seconds));
        }
        Ok(())
    }

    fn note(&mut self, work: f64, seconds: f64) {
        self.timed = Some((Instant::now(), (seconds / work.max(1.0)).max(1e-13)));
    }
}
