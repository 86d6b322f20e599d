//! Long work in the background. Dropping the job cancels the work.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use web_time::Instant;

use crate::error::{Error, Result};
use crate::platform;
use crate::study::Progress;

pub struct Job<T> {
    shared: Arc<Shared<T>>,
    steps: u64,
}

struct Shared<T> {
    steps_done: AtomicU64,
    outcome: OnceLock<Result<T>>,
}

pub enum Status<'a, T> {
    /// The job is running, and has done this share of its work.
    Working(f32),
    Done(&'a Result<T>),
}

impl<T: Send + Sync + 'static> Job<T> {
    pub fn start(steps: u64, work: impl FnOnce(Progress) -> Result<T> + Send + 'static) -> Self {
        let job = Self { shared: Arc::new(Shared { steps_done: AtomicU64::new(0), outcome: OnceLock::new() }), steps };
        let shared = job.shared.clone();
        platform::spawn(move || {
            let outcome = work(&mut || {
                shared.steps_done.fetch_add(1, Ordering::Relaxed);
                platform::yield_now();
                if Arc::strong_count(&shared) > 1 { Ok(()) } else { Err(Error::Interrupted) }
            });
            shared.outcome.get_or_init(|| outcome);
        });
        job
    }

    pub fn status(&self) -> Status<'_, T> {
        let share = self.shared.steps_done.load(Ordering::Relaxed) as f32 / self.steps.max(1) as f32;
        self.shared.outcome.get().map_or(Status::Working(share), Status::Done)
    }

    /// Cancels the job, and waits up to two seconds for it to clean up.
    pub fn stop(self) {
        let shared = Arc::downgrade(&self.shared);
        let deadline = Instant::now() + Duration::from_secs(2);
        drop(self);
        while shared.strong_count() > 0 && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}
