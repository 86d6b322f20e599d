//! Asks for a timeline's hashes and snapshots, and takes them in when they arrive from the device.

use std::sync::Arc;
use std::time::Duration;

use web_time::Instant;

use super::{Checkpoint, Timeline, checkpoint};
use crate::compute::device::Shared;
use crate::error::Result;
use crate::io::snapshot::Provenance;
use crate::sandbox::Session;

/// The next snapshot waits for this multiple of the time that the last one took, less 100 ms.
const PATIENCE: u32 = 20;
/// The most particles, over all hashes, that may be on their way from the device before the oldest is waited for.
const MOST_ARRIVING: u64 = 1 << 23;

#[derive(Clone)]
pub(super) struct ArrivingHash {
    step: u64,
    hash: Shared<u64>,
    maker: Provenance,
}

impl Timeline {
    pub(super) fn request_hash(&mut self, simulation: &Session) -> Result<()> {
        let hash = Shared::new(simulation.request_hash()?);
        self.arriving_hashes.push_back(ArrivingHash { step: simulation.steps(), hash, maker: simulation.maker() });
        let most = MOST_ARRIVING / simulation.model().live_count(&simulation.step_state).max(1);
        self.collect_hashes((most as usize).max(2));
        Ok(())
    }

    /// Asks for a snapshot if one is due and fits in the budget, and returns whether it did.
    pub(super) fn keep(&mut self, simulation: &Session) -> Result<bool> {
        let start = Instant::now();
        let latest = &self.checkpoints[self.count_until(simulation.steps()) - 1];
        let is_due = simulation.steps() - latest.when().0 >= self.interval && start >= self.not_before;
        let is_kept = is_due && self.arriving_checkpoint.is_none() && self.request_checkpoint(simulation)?;
        if is_kept {
            self.back_off(start);
        }
        Ok(is_kept)
    }

    /// Asks for a snapshot if it fits in the budget, and returns whether it did.
    pub(super) fn request_checkpoint(&mut self, simulation: &Session) -> Result<bool> {
        let fits = simulation.model().live_count(&simulation.step_state) as usize * 24 < self.budget / 2;
        if fits {
            let snapshot = Shared::new(simulation.request_snapshot()?.map(Arc::new));
            self.arriving_checkpoint = Some((checkpoint(simulation, None, self.applied), snapshot));
        }
        Ok(fits)
    }

    /// Takes in the hashes and the snapshot that have arrived. It never waits.
    pub fn collect(&mut self) {
        self.collect_hashes(usize::MAX);
        if self.arriving_checkpoint.as_ref().is_some_and(|(_, snapshot)| snapshot.is_ready()) {
            self.collect_checkpoint();
        }
    }

    /// Waits for all that is on its way. What a lost device held is left out, and the next step reports the loss.
    pub fn settle(&mut self) {
        self.collect_hashes(0);
        self.collect_checkpoint();
    }

    /// Records or checks the hashes that have arrived, and waits for older ones until at most `most_left` have not.
    fn collect_hashes(&mut self, most_left: usize) {
        loop {
            let must_wait = self.arriving_hashes.len() > most_left;
            let Some(arrived) = self.arriving_hashes.pop_front_if(|each| must_wait || each.hash.is_ready()) else {
                return;
            };
            let ArrivingHash { step, hash, maker: now } = arrived;
            let then = &self.maker;
            if hash.wait().is_ok_and(|hash| *self.hashes.entry(step).or_insert(hash) != hash) {
                self.divergence.get_or_insert(format!(
                    "the replay first differs from its recording at step {step}: that was made by {then}, and this is {now}"
                ));
            }
        }
    }

    fn collect_checkpoint(&mut self) {
        let start = Instant::now();
        let Some((checkpoint, snapshot)) = self.arriving_checkpoint.take() else { return };
        let Ok(snapshot) = snapshot.wait() else { return };
        self.checkpoints.insert(self.count_until(snapshot.step), Checkpoint { snapshot: Some(snapshot), ..checkpoint });
        self.back_off(start);
    }

    /// Puts off the next snapshot in proportion to the time that work on this one has taken since `start`.
    fn back_off(&mut self, start: Instant) {
        let pause = (start.elapsed() * PATIENCE).saturating_sub(Duration::from_millis(100));
        self.not_before = self.not_before.max(Instant::now() + pause);
    }
}
