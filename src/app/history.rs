//! The lists behind Undo and Redo, and the kinds of change that go on them.
//!
//! A step holds the state on the other side of one change. Undoing or redoing it swaps that state with the present
//! one, so both directions are the same operation, and neither loses anything.

use std::collections::{HashSet, VecDeque};

use crate::error::Result;
use crate::io::snapshot::Action;

const MOST_STEPS: usize = 500;
const MOST_BYTES: usize = 500_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Undo,
    Redo,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    Edit,
    Settings,
    /// One press of a tool's button, with the noun for it.
    Tool(&'static str),
    /// Forgetting what the timeline held after this moment.
    Branch,
    /// Starting again with an empty timeline, with the noun for what caused that.
    Restart(&'static str),
}

impl Change {
    /// The noun that follows "Undo the".
    pub fn noun(self) -> &'static str {
        match self {
            Self::Edit => "edit",
            Self::Settings => "change of settings",
            Self::Branch => "shortening of the timeline",
            Self::Tool(noun) | Self::Restart(noun) => noun,
        }
    }
}

/// The noun for a use of a tool. None for the actions that only carry one on, and for those of no tool.
pub fn tool_noun(action: &Action) -> Option<&'static str> {
    match action {
        Action::Grab { .. } => Some("grab"),
        Action::Lift { .. } => Some("collider move"),
        Action::Blow(_) => Some("gust"),
        Action::Pour(_) => Some("pour"),
        Action::Pin { .. } | Action::PinAll { .. } => Some("pin"),
        Action::Cut(_) => Some("cut"),
        Action::Shoot { .. } => Some("shot"),
        Action::Remove(_) => Some("removal"),
        Action::Move(_) | Action::Release | Action::Set(_) | Action::Edit(_) | Action::Switch(_) => None,
    }
}

/// The memory that a step keeps alive.
#[derive(Default)]
pub struct MemoryUse {
    /// The bytes that no other step holds.
    pub own: usize,
    /// The address and the size of each block that other steps may hold too. Such a block is counted once.
    pub shared: Vec<(usize, usize)>,
}

pub struct History<Step> {
    /// In both lists, the last step is the nearest to the present.
    past: VecDeque<Step>,
    future: VecDeque<Step>,
}

impl<Step> History<Step> {
    pub fn new() -> Self {
        Self { past: VecDeque::new(), future: VecDeque::new() }
    }

    /// Adds a step, and forgets what could be redone. The oldest steps make room, but the new one is always kept.
    pub fn record(&mut self, step: Step, memory_of: fn(&Step) -> &MemoryUse) {
        self.future.clear();
        self.past.push_back(step);
        let mut counted = HashSet::new();
        let mut bytes = 0;
        let fits = |step: &&Step| {
            let MemoryUse { own, shared } = memory_of(step);
            let uncounted = shared.iter().filter(|(address, _)| counted.insert(*address));
            bytes += own + uncounted.map(|(_, size)| size).sum::<usize>();
            bytes <= MOST_BYTES
        };
        let kept = self.past.iter().rev().take_while(fits).count().clamp(1, MOST_STEPS);
        self.past.drain(..self.past.len() - kept);
    }

    /// The step that would be undone, or redone.
    pub fn next(&self, direction: Direction) -> Option<&Step> {
        match direction {
            Direction::Undo => self.past.back(),
            Direction::Redo => self.future.back(),
        }
    }

    /// Lets `swap` exchange the next step's state with the present one. If that fails, the step stays where it is.
    pub fn swap_next(&mut self, direction: Direction, swap: impl FnOnce(&mut Step) -> Result<()>) -> Result<()> {
        let (from, to) = match direction {
            Direction::Undo => (&mut self.past, &mut self.future),
            Direction::Redo => (&mut self.future, &mut self.past),
        };
        if let Some(step) = from.back_mut() {
            swap(step)?;
            to.extend(from.pop_back());
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Error;

    fn kept_of(steps: impl Iterator<Item = MemoryUse>) -> usize {
        let mut history = History::new();
        steps.for_each(|step| history.record(step, |step| step));
        history.past.len()
    }

    #[test]
    fn the_oldest_steps_make_room_and_shared_memory_counts_once() {
        let quarter = MOST_BYTES / 4;
        assert_eq!(kept_of((0..9).map(|_| MemoryUse { own: quarter, shared: Vec::new() })), 4);
        assert_eq!(kept_of((0..9).map(|address| MemoryUse { own: 0, shared: vec![(address, quarter)] })), 4);
        assert_eq!(kept_of((0..9).map(|_| MemoryUse { own: 0, shared: vec![(1, quarter)] })), 9);
        assert_eq!(kept_of((0..9).map(|_| MemoryUse { own: 2 * MOST_BYTES, shared: Vec::new() })), 1);
        assert_eq!(kept_of((0..2 * MOST_STEPS).map(|_| MemoryUse::default())), MOST_STEPS);
    }

    #[test]
    fn a_step_that_cannot_be_undone_stays_in_the_past() {
        let mut history = History::new();
        history.record(MemoryUse::default(), |step| step);
        assert!(matches!(history.swap_next(Direction::Undo, |_| Err(Error::Interrupted)), Err(Error::Interrupted)));
        assert!(history.next(Direction::Undo).is_some() && history.next(Direction::Redo).is_none());
    }
}
