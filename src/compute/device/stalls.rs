//! Counts what makes the host or the device stand idle, so that tests can show that a steady step does none of it.

use std::sync::atomic::{AtomicU64, Ordering};

/// Something that is too slow to do in every step.
#[derive(Clone, Copy)]
pub enum Stall {
    /// The host waits for the device.
    Wait,
    /// A buffer, a texture, a bind group or a query set is made.
    Allocation,
    /// A shader or a pipeline is compiled.
    Compilation,
}

/// How often each [`Stall`] has happened on one device.
#[derive(Debug, Default)]
pub struct Stalls([AtomicU64; 3]);

impl Stalls {
    pub fn note(&self, stall: Stall) {
        self.0[stall as usize].fetch_add(1, Ordering::Relaxed);
    }

    /// The waits, the allocations and the compilations since the last call.
    #[cfg(test)]
    pub fn take(&self) -> [u64; 3] {
        self.0.each_ref().map(|count| count.swap(0, Ordering::Relaxed))
    }
}
