//! Climbs one ladder of `muslin bench` in the background, on the GPU and then on the CPU.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use web_time::Instant;

use super::job::{Job, Status};
use crate::compute::device::Adapters;
use crate::error::{Error, Result};
use crate::sandbox::Session;
use crate::solver::BackendKind;
use crate::study::ladder::{Climb, LADDERS, Ladder, Patience, Point, REAL_TIME, STEPS, Stop, point};
use crate::study::{Progress, bench};
use crate::text::grouped;

const BACKENDS: [BackendKind; 2] = [BackendKind::Gpu, BackendKind::Cpu];
/// How long each backend may climb.
pub const TIME_EACH: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Benchmark {
    /// The index of the chosen ladder in [`LADDERS`].
    pub ladder: usize,
    curves: Arc<Mutex<Vec<Curve>>>,
    /// The work, and when it is to be over.
    job: Option<(Job<()>, Instant)>,
}

/// What has been measured on one backend so far.
#[derive(Clone)]
pub struct Curve {
    pub backend: BackendKind,
    /// The points, by rising count.
    pub points: Vec<Point>,
    /// What the points say about real time. None until the climb has ended.
    pub verdict: Option<String>,
}

impl Benchmark {
    /// Chooses a ladder, and forgets the results of the last.
    pub fn choose(&mut self, ladder: usize) {
        *self = Self { ladder, ..Self::default() };
    }

    pub fn start(&mut self, adapters: Adapters, time_each: Duration) {
        self.choose(self.ladder);
        let ladder = &LADDERS[self.ladder];
        let curves = self.curves.clone();
        let job = Job::start(1, move |progress| {
            BACKENDS.into_iter().enumerate().try_for_each(|(nth, backend)| {
                let publish = |curve: &Curve| {
                    let mut curves = curves.lock().unwrap_or_else(PoisonError::into_inner);
                    curves.truncate(nth);
                    curves.push(curve.clone());
                };
                climb(ladder, backend, &adapters, Patience::Until(Instant::now() + time_each), progress, publish)
            })
        });
        self.job = Some((job, Instant::now() + time_each * BACKENDS.len() as u32));
    }

    /// Stops the work, and keeps what it has measured.
    pub fn stop(&mut self) {
        self.job = None;
    }

    pub fn curves(&self) -> Vec<Curve> {
        self.curves.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// While it runs, the most time that is left.
    pub fn time_left(&self) -> Option<Duration> {
        let (job, end) = self.job.as_ref()?;
        matches!(job.status(), Status::Working(_)).then(|| end.saturating_duration_since(Instant::now()))
    }

    pub fn failure(&self) -> Option<&Error> {
        let Status::Done(Err(error)) = self.job.as_ref()?.0.status() else { return None };
        Some(error)
    }
}

fn climb(
    ladder: &Ladder,
    backend: BackendKind,
    adapters: &Adapters,
    patience: Patience,
    progress: Progress,
    publish: impl Fn(&Curve),
) -> Result<()> {
    let scene = ladder.scene(&[])?;
    let mut curve = Curve { backend, points: Vec::new(), verdict: None };
    let climb = Climb::new(ladder.counts, patience, |count| {
        progress()?;
        let mut session = Session::of(&scene.with_count(count)?.build()?, backend, adapters)?;
        let timing =
            bench::time(&mut session, STEPS, &mut || progress().and_then(|()| patience.allow(Duration::ZERO)))?;
        // A browser's clock is too coarse for a very short step, but not for many in a row.
        let (count, median) = point(&timing);
        curve.points.push((count, if median > 0.0 { median } else { timing.queued }));
        curve.points.sort_by_key(|(count, _)| *count);
        publish(&curve);
        Ok(timing)
    });
    let limit = match climb.stop {
        None => "the ladder ends there".into(),
        Some(Stop { count, cause: Error::Input(why) }) => format!("{} was not timed: {why}", grouped(count)),
        Some(Stop { cause, .. }) => return Err(cause),
    };
    let has_passed_real_time = curve.points.last().is_some_and(|(_, seconds)| *seconds > REAL_TIME);
    curve.verdict = Some(match (climb.real_time, curve.points.first()) {
        (Some(count), _) if has_passed_real_time => format!("{} in real time", grouped(count)),
        (Some(count), _) => format!("at least {} in real time ({limit})", grouped(count)),
        (None, Some((least, _))) => format!("slower than real time, even at {}", grouped(*least)),
        (None, None) => limit,
    });
    publish(&curve);
    Ok(())
}
