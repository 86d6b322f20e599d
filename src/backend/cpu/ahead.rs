//! Fetching from memory ahead of need. A patch's arrays are too short for a processor to see them coming.

use std::ops::Range;

use super::simd::prefetch;

const LINE: usize = 64;

/// The addresses of a slice.
pub fn span<T>(items: &[T]) -> Range<usize> {
    items.as_ptr().addr()..items.as_ptr().addr() + size_of_val(items)
}

#[inline(always)]
pub fn prefetch_all(address: usize, bytes: usize) {
    for line in 0..bytes.div_ceil(LINE) {
        prefetch(address + line * LINE);
    }
}

/// In order, and with neighbours joined.
pub fn tidy(mut spans: Vec<Range<usize>>) -> Vec<Range<usize>> {
    spans.retain(|span| !span.is_empty());
    spans.sort_unstable_by_key(|span| span.start);
    spans.dedup_by(|next, last| {
        let touches = next.start <= last.end + LINE;
        last.end = if touches { last.end.max(next.end) } else { last.end };
        touches
    });
    spans
}

/// Goes through some spans a few lines at a time, so that the waiting is spread over other work.
pub struct Ahead<'a> {
    /// What is left of the one that it is in.
    current: Range<usize>,
    later: &'a [Range<usize>],
}

impl<'a> Ahead<'a> {
    pub fn new(spans: &'a [Range<usize>]) -> Self {
        Self { current: 0..0, later: spans }
    }

    #[inline(always)]
    pub fn fetch(&mut self, lines: usize) {
        if self.current.start + lines * LINE <= self.current.end {
            prefetch_all(self.current.start, lines * LINE);
            self.current.start += lines * LINE;
            return;
        }
        for _ in 0..lines {
            if self.current.is_empty() {
                let Some(next) = self.later.split_off_first() else { return };
                self.current = next.start / LINE * LINE..next.end;
            }
            prefetch(self.current.start);
            self.current.start += LINE;
        }
    }
}
