//! The ways to carry out a plan.

mod cpu;
pub mod gpu;
mod measurement;
mod observer;
pub mod reference;
mod scratch;
mod surroundings;
mod transfer;

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

pub use measurement::{Measurement, Summary};
pub use observer::Observer;
pub(crate) use scratch::{Point, Scratch};

use crate::device::Adapters;
use crate::error::Result;
use crate::kernel::Particle;
use crate::kernel::force::Pull;
use crate::model::{Held, Model, Moment, Tears, Touches};
use crate::plan::Pass;
use crate::scene::values::Named;

pub const MOST_HELD: usize = 4096;

/// Where a simulation runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum BackendKind {
    /// A hardware GPU if there is one, and otherwise the fastest CPU path.
    #[default]
    Auto,
    /// WGSL compute shaders in f32, on a software adapter if there is no other.
    Gpu,
    /// f32, with SIMD and threads. It uses rayon's current pool, and gives the same bits at any width and thread count.
    Cpu,
    /// Plain scalar loops in f64.
    Reference,
}

impl BackendKind {
    /// Those that are backends in their own right.
    pub(crate) const CONCRETE: [Self; 3] = [Self::Gpu, Self::Cpu, Self::Reference];

    /// The name that `--backend` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Gpu => "gpu",
            Self::Cpu => "cpu",
            Self::Reference => "reference",
        }
    }

    /// Never `Auto`.
    pub(crate) fn resolve(self, adapters: &Adapters) -> Result<Self> {
        Ok(match self {
            Self::Auto if adapters.has_hardware()? => Self::Gpu,
            Self::Auto => Self::Cpu,
            chosen => chosen,
        })
    }

    /// A backend with room for the model, and nothing in it yet.
    pub(crate) fn create(self, model: &Arc<Model>, adapters: &Adapters) -> Result<Box<dyn Backend>> {
        Ok(match self {
            Self::Auto => self.resolve(adapters)?.create(model, adapters)?,
            Self::Gpu => Box::new(gpu::GpuBackend::new(adapters.open()?, model.clone(), gpu::CHUNK)?),
            Self::Cpu => cpu::create(model.clone(), cpu::InstructionSet::widest())?,
            Self::Reference => Box::new(reference::Reference::<f64>::new(model.clone())?),
        })
    }
}

/// Holds a model's particles, and runs passes on them. It knows particles by body and slot, never by index.
pub(crate) trait Backend: Send {
    fn kind(&self) -> BackendKind;
    /// What it runs on, for people.
    fn hardware(&self) -> String;
    fn model(&self) -> &Arc<Model>;
    /// Another like it, with room for this model and nothing in it yet.
    fn remade(&self, model: Arc<Model>) -> Result<Box<dyn Backend>>;

    fn write(&mut self, body: usize, first_slot: u32, particles: &[Particle<f64>]) -> Result<()>;
    fn read(&self, body: usize, slots: Range<u32>) -> Result<Vec<Particle<f64>>>;
    /// For drawing: every `stride`th position, each with a fourth number that means nothing.
    fn read_positions(&self, body: usize, slots: Range<u32>, stride: u32) -> Result<Vec<[f32; 4]>> {
        let particles = self.read(body, slots)?.into_iter().step_by(stride as usize);
        Ok(particles.map(|particle| particle.position.wide().as_vec3().extend(0.0).into()).collect())
    }
    /// The joint forces on some of the pool's slots.
    fn read_joints(&self, slots: Range<u32>) -> Result<Vec<Pull<f64>>>;
    fn read_scratch(&self) -> Result<Scratch>;
    fn read_tears(&self) -> Result<Tears>;
    fn write_tears(&mut self, tears: &Tears) -> Result<()>;
    fn read_touches(&self) -> Result<Touches>;
    fn write_touches(&mut self, touches: &Touches) -> Result<()>;
    /// [`Touches::overflows`], without the rest.
    fn read_overflows(&self) -> Result<u64>;

    /// Who is held, for [`Pass::Hold`]. [`MOST_HELD`] at most.
    fn write_grip(&mut self, grip: &[Held]);

    /// Starts some of the passes of the step that begins at `moment`. It may return before they are done.
    fn run(&mut self, moment: &Moment, passes: &[Pass]) -> Result<()>;
    fn wait(&mut self) -> Result<()>;
    /// As [`Backend::run`], but waits, and gives the seconds that each pass took. If the device's clock fails,
    /// the passes are run all the same and there are no times. Later calls then use the host's clock.
    fn run_timed(&mut self, moment: &Moment, passes: &[Pass]) -> Result<Option<Vec<f64>>> {
        time_on_host(self, moment, passes)
    }

    /// Asks for a measurement of the particles as they will be after the passes started so far.
    fn request_measurement(&mut self, moment: &Moment) -> Result<()>;
    /// The measurements that have arrived, oldest first. With `wait`, all that were asked for.
    fn take_measurements(&mut self, wait: bool) -> Result<Vec<Measurement>>;

    /// For what only a backend on a device can offer.
    fn on_device(&self) -> Option<&gpu::GpuBackend> {
        None
    }
}

fn time_on_host(backend: &mut (impl Backend + ?Sized), moment: &Moment, passes: &[Pass]) -> Result<Option<Vec<f64>>> {
    backend.wait()?;
    let time = |pass| {
        let start = Instant::now();
        backend.run(moment, std::slice::from_ref(pass))?;
        backend.wait().map(|()| start.elapsed().as_secs_f64())
    };
    passes.iter().map(time).collect::<Result<_>>().map(Some)
}

impl Named for BackendKind {
    fn choices() -> Vec<(&'static str, Self)> {
        [Self::Auto].into_iter().chain(Self::CONCRETE).map(|kind| (kind.name(), kind)).collect()
    }
}
