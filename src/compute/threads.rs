//! Sharing work among rayon's threads. No result depends on who does what.

use rayon::prelude::*;

/// Less work than this is done sooner than another thread could take it up.
const WORTH_SHARING: u64 = 2_000;
/// Less than this is done sooner than a sleeping thread wakes.
const WORTH_WAKING: u64 = 100_000;

/// Runs `task` on a thread of the pool, if it is long enough, so that [`share`] within it finds the others awake.
pub fn enter<R: Send>(work: u64, task: impl FnOnce() -> R + Send) -> R {
    if work < WORTH_WAKING { task() } else { rayon::scope(|_| task()) }
}

/// Does something for each item. Whichever thread is free takes the next, so one that is kept from running holds up
/// no more than the item that it has.
pub fn share<I: IndexedParallelIterator>(items: I, work: u64, each: impl Fn(I::Item) + Send + Sync) {
    let at_least = match rayon::current_thread_index() {
        Some(_) => (items.len() as u64 * WORTH_SHARING / work.max(1)) as usize,
        None => items.len(),
    };
    items.with_min_len(at_least.max(1)).with_max_len(at_least.max(1)).for_each(each);
}
