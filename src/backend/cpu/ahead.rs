//! Fetching from memory ahead of need. A patch's arrays are too short for a processor to see them coming.

use std::ops::Range;

use super::simd::prefetch;

const LINE: usize = 64;

/// The addresses of a slice.
pub fn span<T>(items: &[T]) -> Range<usize> {
    items.as_ptr().addr()..items.as_ptr().addr() + size_of_val(items)
}

#[inline(always)]
pub fn prefetch_all(span: Range<usize>) {
    for line in 0..span.len().div_ceil(LINE) {
        prefetch(span.start + line * LINE);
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
    spans: &'a [Range<usize>],
    next: usize,
}

impl<'a> Ahead<'a> {
    pub fn new(spans: &'a [Range<usize>]) -> Self {
        Self { spans, next: 0 }
    }

    #[inline(always)]
    pub fn fetch(&mut self, lines: usize) {
        for _ in 0..lines {
            let [span, rest @ ..] = self.spans else { return };
            self.next = self.next.max(span.start / LINE * LINE);
            prefetch(self.next);
            self.next += LINE;
            if self.next >= span.end {
                self.spans = rest;
            }
        }
    }
}
