//! When the driver reports a lost device, some calls into wgpu panic. This makes an error of that.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use super::Gpu;
use crate::error::Result;

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

impl Gpu {
    /// After a panic the device counts as failed, so nothing that the call left half done is used again.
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

/// For the whole process, so it is for a program to call, and not for the library.
pub fn hush_guarded_panics() {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !IS_GUARDED.get() {
            usual(panic);
        }
    }));
}
