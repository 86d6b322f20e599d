//! Turns wgpu's panics into errors. Some calls into it panic when the driver reports a lost device.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use super::Gpu;
use crate::error::Result;

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

impl Gpu {
    /// Runs `call`, and catches any panic. The device then counts as failed, so nothing left half done is used again.
    pub fn guarded<T>(&self, call: impl FnOnce() -> T) -> Result<T> {
        IS_GUARDED.set(true);
        let outcome = panic::catch_unwind(AssertUnwindSafe(call));
        IS_GUARDED.set(false);
        outcome.map_err(|payload| {
            let said = || payload.downcast_ref::<String>().cloned().unwrap_or("the device was lost".into());
            self.failed(self.failure.get_or_init(said))
        })
    }
}

/// Silences the messages of panics that [`Gpu::guarded`] catches. It sets the panic hook of the whole process, so only
/// a program should call it, never the library.
pub fn hush_guarded_panics() {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !IS_GUARDED.get() {
            usual(panic);
        }
    }));
}
