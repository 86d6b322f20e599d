//! The GPU: finding one, building shaders for it, and moving data to and from it.

mod adapter;
mod buffer;
mod deferred;
mod dispatch;
mod guard;
pub mod layout;
pub mod long_array;
pub mod pending;
mod pipelines;
mod readback;
mod room;
pub mod shader;
mod stalls;
mod stopwatch;
pub mod table;
mod upload;

use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, OnceLock};
use std::task::Poll;

pub use self::adapter::{Adapters, describe_kind};
pub use self::buffer::{Buffers, Uniform};
pub use self::deferred::Uploader;
pub use self::dispatch::{Dispatch, Launches};
pub use self::guard::hush_guarded_panics;
pub use self::pending::{Pending, Shared};
pub use self::pipelines::{Compute, compile};
pub use self::stalls::Stall;
pub use self::stopwatch::Stopwatch;
use crate::error::{Error, Result};
use crate::platform::{IS_BROWSER, block_on};

/// The most storage buffers that any shader has a use for.
const MOST_BINDINGS: u32 = 32;

/// An open device. Clones share it.
#[derive(Clone, Debug)]
pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub name: String,
    pub is_software: bool,
    /// Whether it is a discrete GPU. Any other shares the host's memory.
    pub has_own_memory: bool,
    pub stalls: Arc<stalls::Stalls>,
    /// The first thing that went wrong. Later errors only follow from it.
    failure: Arc<OnceLock<String>>,
    /// In a [dry run](Gpu::bytes_needed), the bytes that have been asked for.
    dry_run: Option<Arc<AtomicU64>>,
    /// While an [`Uploader`] is at work, the writes that it is to record.
    deferred: Option<Arc<Mutex<Vec<deferred::Write>>>>,
    staging: Arc<Mutex<upload::Staging>>,
    idle_readbacks: Arc<Mutex<Vec<wgpu::Buffer>>>,
    pipelines: Arc<Mutex<pipelines::Pipelines>>,
    clock_has_failed: Arc<AtomicBool>,
}

impl Gpu {
    /// The device that Muslin would ask for. `offered` and `features` are what the adapter has, or less.
    pub fn descriptor(offered: wgpu::Limits, features: wgpu::Features) -> wgpu::DeviceDescriptor<'static> {
        // The default limits, which every GPU meets, but with more room wherever the adapter has some that is of use.
        let required_limits = wgpu::Limits {
            max_buffer_size: offered.max_buffer_size,
            max_storage_buffer_binding_size: offered.max_storage_buffer_binding_size,
            max_storage_buffers_per_shader_stage: offered.max_storage_buffers_per_shader_stage.min(MOST_BINDINGS),
            max_compute_workgroup_storage_size: offered.max_compute_workgroup_storage_size,
            max_compute_invocations_per_workgroup: offered.max_compute_invocations_per_workgroup,
            max_compute_workgroup_size_x: offered.max_compute_workgroup_size_x,
            ..wgpu::Limits::default().using_resolution(offered)
        };
        let required_features = features & (wgpu::Features::TIMESTAMP_QUERY | wgpu::Features::SUBGROUP);
        wgpu::DeviceDescriptor { required_limits, required_features, ..Default::default() }
    }

    async fn open(offered: wgpu::Limits, features: wgpu::Features, adapter: wgpu::Adapter) -> Result<Self> {
        let opened = adapter.request_device(&Self::descriptor(offered, features)).await;
        let (device, queue) =
            opened.map_err(|error| Error::Device(format!("cannot open {}: {error}", adapter.get_info().name)))?;

        let gpu = Self::around(adapter, device, queue);
        let on_error = gpu.failure.clone();
        let on_loss = gpu.failure.clone();
        gpu.device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| _ = on_error.set(error.to_string())));
        gpu.device.set_device_lost_callback(move |_, why| _ = on_loss.set(format!("the device was lost: {why}")));
        Ok(gpu)
    }

    /// Wraps an open device. Its handlers for errors and for its loss are left as they are.
    pub fn around(adapter: wgpu::Adapter, device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let info = adapter.get_info();
        Self {
            adapter,
            device,
            queue,
            // A browser may keep the name to itself.
            name: if info.name.is_empty() { "WebGPU".into() } else { info.name },
            is_software: info.device_type == wgpu::DeviceType::Cpu,
            has_own_memory: info.device_type == wgpu::DeviceType::DiscreteGpu,
            stalls: Arc::default(),
            failure: Arc::default(),
            idle_readbacks: Arc::default(),
            dry_run: None,
            deferred: None,
            staging: Arc::default(),
            pipelines: Arc::default(),
            clock_has_failed: Arc::default(),
        }
    }

    /// Returns an error if any call to the device has failed so far.
    pub fn check(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |why| Err(self.failed(why)))
    }

    pub fn failed(&self, why: impl std::fmt::Display) -> Error {
        let why = why.to_string();
        Error::Device(format!("{} failed: {}; try a smaller scene or another backend", self.name, why.trim()))
    }

    /// Waits for all submitted work.
    pub fn wait(&self) -> Result<()> {
        self.poll(wgpu::PollType::wait_indefinitely())
    }

    pub fn poll(&self, how: wgpu::PollType) -> Result<()> {
        self.check()?;
        if matches!(how, wgpu::PollType::Wait { .. }) {
            self.stalls.note(Stall::Wait);
            if IS_BROWSER {
                self.wait_for_queue();
            }
        }
        self.guarded(|| self.device.poll(how))?.map_err(|error| self.failed(error))?;
        self.check()
    }

    /// In a browser a poll does nothing. The one way to wait is for all submitted work, through a callback.
    fn wait_for_queue(&self) {
        let mut has_asked = false;
        block_on(std::future::poll_fn(|context| {
            if std::mem::replace(&mut has_asked, true) {
                return Poll::Ready(());
            }
            let waker = context.waker().clone();
            self.queue.on_submitted_work_done(|| waker.wake());
            Poll::Pending
        }));
    }

    pub fn has_subgroups(&self) -> bool {
        self.device.features().contains(wgpu::Features::SUBGROUP)
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }
}

#[cfg(test)]
impl Gpu {
    /// A device for each test thread, so that none waits on another's queue. With no adapter, tests fail, not skip.
    pub fn for_tests() -> Self {
        thread_local!(static OWN: Gpu = Adapters::new(None).open().expect("tests/run installs a software driver"));
        OWN.with(Self::clone)
    }

    /// A device that binds only so many bytes, so that a small scene meets the limit.
    pub fn with_binding_limit(bytes: u64) -> Self {
        Self::limited(|limits, _| limits.max_storage_buffer_binding_size = bytes)
    }

    /// A device with no more than every GPU has.
    pub fn least() -> Self {
        Self::limited(|limits, features| (*limits, *features) = Default::default())
    }

    pub fn limited(lower: impl FnOnce(&mut wgpu::Limits, &mut wgpu::Features)) -> Self {
        let adapter = Adapters::new(None).list().unwrap().remove(0);
        let mut limits = adapter.limits();
        let mut features = adapter.features();
        lower(&mut limits, &mut features);
        pollster::block_on(Self::open(limits, features, adapter)).unwrap()
    }
}
