//! Sharing work among rayon's threads. No result depends on who does what.

use rayon::prelude::*;

/// The least work worth a task of its own. Less is done sooner than another thread could take it up.
const WORTH_SHARING: u64 = 2_000;
/// The least work worth waking the threads for. Less is done sooner than a sleeping thread wakes.
const WORTH_WAKING: u64 = 100_000;

/// Runs `task` in rayon's thread pool if `work` is large enough, so that [`share`] within it finds the threads awake.
pub fn enter<R: Send>(work: u64, task: impl FnOnce() -> R + Send) -> R {
    if work < WORTH_WAKING { task() } else { rayon::scope(|_| task()) }
}

/// Calls `each` on every item, in parallel if called within the thread pool. `work` is the cost of all the items. Any
/// free thread takes the next task, so a thread that is descheduled holds up only the task that it has.
pub fn share<I: IndexedParallelIterator>(items: I, work: u64, each: impl Fn(I::Item) + Send + Sync) {
    let at_least = match rayon::current_thread_index() {
        Some(_) => (items.len() as u64 * WORTH_SHARING / work.max(1)) as usize,
        None => items.len(),
    };
    items.with_min_len(at_least.max(1)).with_max_len(at_least.max(1)).for_each(each);
}
