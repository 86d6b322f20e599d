//! Finds out whether buffers will fit a device, before they are made.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::Gpu;
use crate::error::Result;

/// The size of each stand-in for a buffer, in a dry run.
const STAND_IN: u64 = 256;

impl Gpu {
    /// Calls `build` in a dry run, and returns the bytes that it asked for. Every limit is checked, but what it makes are
    /// tiny stand-ins, and nothing is written to them.
    pub fn bytes_needed<T>(&self, build: impl FnOnce(&Self) -> Result<T>) -> Result<u64> {
        let asked = Arc::new(AtomicU64::new(0));
        build(&Self { dry_run: Some(asked.clone()), ..self.clone() })?;
        Ok(asked.load(Ordering::Relaxed))
    }

    /// The bytes to allocate for something of this size.
    pub(super) fn size_to_allocate(&self, size: u64) -> u64 {
        let Some(asked) = &self.dry_run else { return size };
        asked.fetch_add(size, Ordering::Relaxed);
        size.min(STAND_IN)
    }

    /// The size of the adapter's largest heap of local memory. Only Vulkan's can be asked through wgpu.
    #[cfg(any(windows, target_os = "linux"))]
    #[expect(unsafe_code, reason = "wgpu has no safe way to ask")]
    pub fn local_memory(&self) -> Option<u64> {
        const DEVICE_LOCAL: u32 = 1;

        // SAFETY: the handles are only read, and the adapter outlives the call.
        let memory = unsafe {
            let adapter = self.adapter.as_hal::<wgpu::hal::api::Vulkan>()?;
            adapter
                .shared_instance()
                .raw_instance()
                .get_physical_device_memory_properties(adapter.raw_physical_device())
        };
        let local = memory.memory_heaps_as_slice().iter().filter(|heap| heap.flags.as_raw() & DEVICE_LOCAL != 0);
        local.map(|heap| heap.size).max()
    }

    #[cfg(not(any(windows, target_os = "linux")))]
    pub fn local_memory(&self) -> Option<u64> {
        None
    }
}
