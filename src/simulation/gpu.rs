//! Running on the caller's wgpu device: recording into its encoder, and drawing with no read-back.

pub use wgpu;

use super::Simulation;
use crate::compute::device::{Adapters, Gpu};
use crate::error::{Error, Result};
use crate::solver::BackendKind;
use crate::solver::gpu::GpuBackend;
pub use crate::solver::gpu::mesh::MeshBuffers;
use crate::solver::plan::WORK_LIMIT;

/// A wgpu device that your program has opened, for simulations to run on. They share its compiled pipelines.
///
/// Muslin installs no handler on it, so wgpu's errors, and the loss of the device, go to yours.
///
/// ```
/// use muslin::{Device, Scene, Simulation, wgpu};
///
/// let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
/// let (device, queue) = pollster::block_on(adapter.request_device(&Device::descriptor(&adapter)))?;
/// let scene = Scene::from_toml("[[cloth]]\nname = 'sheet'\ngrid = { vertices = [8, 8] }\npins = [0, 7]")?;
/// let mut simulation = Simulation::new(&scene, &Device::new(&adapter, &device, &queue)?)?;
///
/// let mut encoder = device.create_command_encoder(&Default::default());
/// simulation.record_step(&mut encoder)?;
/// let sheet = simulation.record_mesh(&mut encoder, "sheet", 1.0)?;
/// // A render pass would now bind `sheet.vertices` and `sheet.indices`.
/// assert_eq!((sheet.vertex_count, sheet.index_count), (64, 3 * 98));
/// queue.submit([encoder.finish()]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Device(Gpu);

impl Device {
    /// The limits and features that Muslin makes use of, as far as the adapter has them. Add your own to these.
    ///
    /// wgpu's default limits are enough too, but hold smaller scenes, and take more dispatches.
    pub fn descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
        Gpu::descriptor(adapter.limits(), adapter.features())
    }

    /// Shares a device and its queue with Muslin.
    ///
    /// # Errors
    /// [`Error::Device`] if the device has less than wgpu's default limits.
    pub fn new(adapter: &wgpu::Adapter, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self, Error> {
        let limits = device.limits();
        let mut cause = None;
        let needed = wgpu::Limits::default().using_resolution(limits.clone());
        needed.check_limits_with_fail_fn(&limits, true, |name, needed, has| {
            cause = Some(format!("the device's `{name}` is {has}, and Muslin needs {needed}"));
        });
        match cause {
            Some(cause) => Err(Error::Device(format!("{cause}; open it with `Device::descriptor`"))),
            None => Ok(Self(Gpu::around(adapter.clone(), device.clone(), queue.clone()))),
        }
    }
}

/// Where a new simulation is to run. Give a [`BackendKind`], or a reference to your [`Device`].
#[derive(Clone, Debug)]
pub struct Target {
    pub(crate) backend: BackendKind,
    pub(crate) adapters: Adapters,
    pub(crate) is_callers_device: bool,
}

impl From<BackendKind> for Target {
    fn from(backend: BackendKind) -> Self {
        Self { backend, adapters: Adapters::new(None), is_callers_device: false }
    }
}

impl From<&Device> for Target {
    fn from(Device(gpu): &Device) -> Self {
        Self { backend: BackendKind::Gpu, adapters: Adapters::of(gpu.clone()), is_callers_device: true }
    }
}

impl Simulation {
    /// Records one step into your encoder, which may hold any number of them. Nothing is submitted or waited for.
    ///
    /// Until you have submitted the encoder, only record more and set what the next step uses. Do not drop it.
    ///
    /// # Errors
    /// [`Error::Device`] if the simulation is not on your [`Device`], or an earlier encoder was dropped.
    pub fn record_step(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<(), Error> {
        let passes = self.plan(WORK_LIMIT);
        let step_state = self.step_state;
        self.on_callers_device()?.record_step(encoder, &step_state, &passes)?;
        self.end_step();
        Ok(())
    }

    /// Records the work that fills a body's vertex and index buffers, and returns them for a later pass to draw.
    ///
    /// They show the body at `blend` of the way through the last step, as a [`Frame`](crate::Frame) asks for. The
    /// first call for a body makes the buffers, and shows it as it is.
    ///
    /// # Errors
    /// As [`Simulation::record_step`]. [`Error::Input`] if no body has this name, or it is rigid, or too large for one
    /// buffer.
    pub fn record_mesh(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        body: &str,
        blend: f64,
    ) -> Result<MeshBuffers, Error> {
        if !(0.0..=1.0).contains(&blend) {
            return Err(Error::at("blend", format!("it must be from 0 to 1, not {blend}")));
        }
        let body = self.number_of(body)?;
        let step_state = self.step_state;
        self.on_callers_device()?.record_mesh(encoder, body, &step_state, blend)
    }

    /// Fails if a step is still in an encoder of the caller's, since the device's state would be behind the step count.
    pub(crate) fn require_submitted(&self) -> Result<()> {
        self.backend.on_device().map_or(Ok(()), GpuBackend::require_submitted)
    }

    fn on_callers_device(&mut self) -> Result<&mut GpuBackend> {
        let cause = "only a simulation that was made on your `Device` can record into your encoder";
        self.backend.on_device_mut().filter(|_| self.is_on_callers_device).ok_or_else(|| Error::Device(cause.into()))
    }
}
