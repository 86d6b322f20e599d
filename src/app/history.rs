//! The lists behind Undo and Redo. This module knows nothing of what a step holds.
//!
//! A step holds the state on the other side of one change. Undoing or redoing it swaps that state with the present one, so
//! both directions are the same operation, and neither loses anything.

use std::collections::{HashSet, VecDeque};

const MOST_STEPS: usize = 500;
const MOST_BYTES: usize = 500_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Undo,
    Redo,
}

/// The memory that a step keeps alive.
#[derive(Default)]
pub struct Weight {
    /// The bytes that it alone holds.
    pub own: usize,
    /// The address and the size of each block that other steps may hold too. Such a block is counted once.
    pub shared: Vec<(usize, usize)>,
}

pub trait Weighed {
    fn weight(&self) -> &Weight;
}

pub struct History<Step> {
    /// In both lists, the last step is the nearest to the present.
    past: VecDeque<Step>,
    future: VecDeque<Step>,
}

impl<Step: Weighed> History<Step> {
    pub fn new() -> Self {
        Self { past: VecDeque::new(), future: VecDeque::new() }
    }

    /// Adds a step, and forgets what could be redone. The oldest steps make room for it, but it is kept whatever it weighs.
    pub fn record(&mut self, step: Step) {
        self.future.clear();
        self.past.push_back(step);
        let mut counted = HashSet::new();
        let mut bytes = 0;
        let fits = |step: &&Step| {
            let Weight { own, shared } = step.weight();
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
    pub fn retrace<E>(&mut self, direction: Direction, swap: impl FnOnce(&mut Step) -> Result<(), E>) -> Result<(), E> {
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

    impl Weighed for Weight {
        fn weight(&self) -> &Weight {
            self
        }
    }

    fn kept_of(steps: impl Iterator<Item = Weight>) -> usize {
        let mut history = History::new();
        steps.for_each(|step| history.record(step));
        history.past.len()
    }

    #[test]
    fn the_oldest_steps_make_room_and_shared_memory_counts_once() {
        let quarter = MOST_BYTES / 4;
        assert_eq!(kept_of((0..9).map(|_| Weight { own: quarter, shared: Vec::new() })), 4);
        assert_eq!(kept_of((0..9).map(|address| Weight { own: 0, shared: vec![(address, quarter)] })), 4);
        assert_eq!(kept_of((0..9).map(|_| Weight { own: 0, shared: vec![(1, quarter)] })), 9);
        assert_eq!(kept_of((0..9).map(|_| Weight { own: 2 * MOST_BYTES, shared: Vec::new() })), 1);
        assert_eq!(kept_of((0..2 * MOST_STEPS).map(|_| Weight::default())), MOST_STEPS);
    }

    #[test]
    fn a_step_that_cannot_be_undone_stays_in_the_past() {
        let mut history = History::new();
        history.record(Weight::default());
        assert_eq!(history.retrace(Direction::Undo, |_| Err("no memory")), Err("no memory"));
        assert!(history.next(Direction::Undo).is_some() && history.next(Direction::Redo).is_none());
    }
}
