//! Software prefetching. A patch's arrays are too short for the hardware prefetcher to pick them up.

use std::ops::Range;

use super::simd::hints::prefetch;

const LINE: usize = 64;
/// The number of bytes that are prefetched together.
const BLOCK: usize = 4 * LINE;
/// The most blocks in one call of [`Ahead::fetch`]. More would only wait for each other.
const MOST_A_TURN: usize = 4;

/// The range of addresses that a slice occupies.
pub fn span<T>(items: &[T]) -> Range<usize> {
    items.as_ptr().addr()..items.as_ptr().addr() + size_of_val(items)
}

#[inline(always)]
pub fn prefetch_all(address: usize, bytes: usize) {
    for line in 0..bytes.div_ceil(LINE) {
        prefetch(address + line * LINE);
    }
}

/// Memory that will be needed soon.
#[derive(Default)]
pub struct Upcoming {
    /// The address of each block, in order.
    blocks: Vec<usize>,
    a_turn: usize,
}

impl Upcoming {
    /// Plans to prefetch `spans` over `turns` calls of [`Ahead::fetch`].
    pub fn new(mut spans: Vec<Range<usize>>, turns: usize) -> Self {
        spans.sort_unstable_by_key(|span| span.start);
        let mut blocks = Vec::new();
        for span in spans.into_iter().filter(|span| !span.is_empty()) {
            let covered = blocks.last().map_or(0, |last| last + BLOCK);
            blocks.extend((covered.max(span.start / LINE * LINE)..span.end).step_by(BLOCK));
        }
        Self { a_turn: blocks.len().div_ceil(turns.max(1)).min(MOST_A_TURN), blocks }
    }

    pub fn start(&self) -> Ahead<'_> {
        Ahead { left: &self.blocks, a_turn: self.a_turn }
    }
}

/// Goes through an [`Upcoming`] a few blocks at a time, so that the waiting is spread over other work.
pub struct Ahead<'a> {
    left: &'a [usize],
    a_turn: usize,
}

impl Ahead<'_> {
    #[inline(always)]
    pub fn fetch(&mut self) {
        let now;
        (now, self.left) = self.left.split_at(self.a_turn.min(self.left.len()));
        for &block in now {
            prefetch_all(block, BLOCK);
        }
    }
}
