//! Keeps a run's crossings up to date for their overlay, without making a step wait.

use std::sync::mpsc::{Receiver, TryRecvError, channel};

use crate::compute::device::Pending;
use crate::error::{Error, Result};
use crate::platform::{self, IS_BROWSER};
use crate::simulation::Simulation;
use crate::world::Crossing;

/// The latest crossings of a run, and the search for the next.
#[derive(Default)]
pub struct Crossings {
    /// None until the first search ends. They are as old as one search is long.
    pub found: Option<Vec<Crossing>>,
    /// The run's count of changes when the latest search began.
    as_of: Option<u64>,
    search: Search,
}

#[derive(Default)]
enum Search {
    #[default]
    Idle,
    /// The positions are on their way from the device.
    Reading(Pending<Vec<Crossing>>),
    Counting(Receiver<Result<Vec<Crossing>>>),
}

impl Crossings {
    pub fn are_stale(&self, changes: u64) -> bool {
        self.as_of != Some(changes) || !matches!(self.search, Search::Idle)
    }

    /// Begins a search, unless one is under way or nothing has changed. Call it between two steps.
    pub fn request(&mut self, simulation: &Simulation, changes: u64) {
        if matches!(self.search, Search::Idle) && self.as_of != Some(changes) {
            self.search = Search::Reading(simulation.request_crossings());
            self.as_of = Some(changes);
        }
    }

    /// Takes the search as far as it can go without waiting.
    pub fn collect(&mut self) -> Result<()> {
        self.search = match std::mem::take(&mut self.search) {
            Search::Reading(pending) if pending.is_ready() => Search::Counting(count_apart(pending)?),
            Search::Counting(receiver) => match receiver.try_recv() {
                Ok(found) => {
                    self.found = Some(found?);
                    Search::Idle
                }
                Err(TryRecvError::Empty) => Search::Counting(receiver),
                Err(TryRecvError::Disconnected) => Search::Idle,
            },
            other => other,
        };
        Ok(())
    }
}

/// Counts in a pool of one thread. In the common pool, the count would hold up the steps of the `cpu` backend.
fn count_apart(pending: Pending<Vec<Crossing>>) -> Result<Receiver<Result<Vec<Crossing>>>> {
    let (sender, receiver) = channel();
    // Nothing receives the result if the overlay has been turned off meanwhile.
    let count = move || drop(sender.send(pending.wait()));
    if IS_BROWSER {
        platform::spawn(count);
        return Ok(receiver);
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build();
    let pool = pool.map_err(|cause| Error::Input(format!("cannot start a thread to count crossings: {cause}")))?;
    pool.spawn(count);
    Ok(receiver)
}
