//! Colouring the bodies by an overlay, or a twin by its distance from the other.

use std::time::Instant;

use super::player::Player;
use super::track::HISTORY;
use crate::error::Result;
use crate::render::{Overlay, Painting};

/// Painting reads every particle. It waits this many times as long as it took, so that it slows nothing much.
const PAINTING_REST: u32 = 3;

/// The overlay, and how often the simulations have changed.
pub type Subject = (Option<Overlay>, u64);

impl Player {
    fn subject(&self) -> Option<Subject> {
        let changes = self.entries.iter().map(|entry| entry.changes).sum();
        (self.picture.overlay.is_some() || self.twin.is_some()).then_some((self.picture.overlay, changes))
    }

    pub fn is_painting_stale(&self) -> bool {
        self.subject() != self.picture.painted.map(|(subject, _)| subject)
    }

    /// Brings the overlay, and the distance between twins, up to date.
    pub fn paint(&mut self) -> Result<()> {
        let (Some(subject), start) = (self.subject(), Instant::now()) else {
            self.picture.painted = None;
            return Ok(());
        };
        let is_resting = self.picture.painted.is_some_and(|(old, until)| old == subject || start < until);
        if is_resting || !self.is_level() || self.entries.iter().any(|entry| entry.step.is_under_way()) {
            return Ok(());
        }
        if let ([leader, follower], Some(twin)) = (&self.entries[..], &mut self.twin) {
            let painting = Painting::of_difference(&follower.simulation, &leader.simulation)?;
            let time = leader.simulation.time();
            twin.gaps.retain(|(then, _)| *then < time);
            twin.gaps.push_back((time, painting.extent()));
            twin.gaps.drain(..twin.gaps.len().saturating_sub(HISTORY));
            follower.figures.paint(&painting);
            self.picture.top = painting.top;
        }
        if let Some(overlay) = self.picture.overlay {
            let paintings = self
                .entries
                .iter()
                .map(|entry| Painting::of(&entry.simulation, overlay))
                .collect::<Result<Vec<_>>>()?;
            self.picture.top = paintings.iter().filter_map(|painting| painting.top).reduce(f64::max);
            for (entry, mut painting) in self.entries.iter().zip(paintings) {
                painting.top = self.picture.top;
                entry.figures.paint(&painting);
            }
        }
        self.picture.painted = Some((subject, Instant::now() + start.elapsed() * PAINTING_REST));
        Ok(())
    }
}
