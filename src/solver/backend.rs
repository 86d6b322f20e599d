//! The interface that every backend implements, and the choice among them.

use std::ops::Range;
use std::sync::Arc;

use web_time::Instant;

use super::plan::Pass;
use super::{Measurement, Scratch, cpu, gpu, reference};
use crate::compute::device::{Adapters, Launches, Pending};
use crate::compute::simd::InstructionSet;
use crate::error::Result;
use crate::physics::Particle;
use crate::physics::contact::cache::ContactCache;
use crate::physics::force::kernel::Pull;
use crate::physics::rigid::kernel::Kinematics;
use crate::physics::rigid::state::{RigidMemory, RigidState};
use crate::physics::tear::{TearRanges, Tears};
use crate::scene::values::Named;
use crate::world::{Model, StepControl, StepState};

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
    /// Every kind but `Auto`.
    pub(crate) const CONCRETE: [Self; 3] = [Self::Gpu, Self::Cpu, Self::Reference];

    /// Its name in lower case, such as `gpu`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Gpu => "gpu",
            Self::Cpu => "cpu",
            Self::Reference => "reference",
        }
    }

    /// Replaces `Auto` with the backend that it stands for.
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
            Self::Cpu => cpu::create(model.clone(), InstructionSet::widest())?,
            Self::Reference => Box::new(reference::Reference::<f64>::new(model.clone())?),
        })
    }
}

/// What it took to run one pass.
#[derive(Clone, Copy)]
pub struct Lap {
    pub seconds: f64,
    pub launches: Launches,
}

/// Holds a model's particles, and runs passes on them. It knows particles by body and slot, never by index.
///
/// Running submits work, and reading asks for a copy. Only `wait`, `throttle`, `run_timed` and
/// `take_measurements(true)` block.
pub(crate) trait Backend: Send {
    fn kind(&self) -> BackendKind;
    /// A description of the hardware, for display.
    fn hardware(&self) -> String;
    fn model(&self) -> &Arc<Model>;
    /// A new, empty backend of the same kind, with room for `model`.
    fn remade(&self, model: Arc<Model>) -> Result<Box<dyn Backend>>;

    fn write(&mut self, body: usize, first_slot: u32, particles: &[Particle<f64>]) -> Result<()>;
    fn read(&self, body: usize, slots: Range<u32>) -> Pending<Vec<Particle<f64>>>;
    /// Every `stride`th position, for drawing. The fourth number of each is padding.
    fn read_positions(&self, body: usize, slots: Range<u32>, stride: u32) -> Pending<Vec<[f32; 4]>> {
        let position = |particle: Particle<f64>| particle.position.wide().as_vec3().extend(0.0).into();
        self.read(body, slots)
            .map(move |particles| particles.into_iter().step_by(stride as usize).map(position).collect())
    }
    /// The pair forces (springs and mutual gravity) on a range of coupled slots.
    fn read_pair_forces(&self, slots: Range<u32>) -> Pending<Vec<Pull<f64>>>;
    fn read_scratch(&self) -> Pending<Scratch>;
    fn read_tears(&self) -> Pending<Tears> {
        self.read_tears_in(self.model().coupled.tearing.ranges())
    }
    fn read_tears_in(&self, ranges: TearRanges) -> Pending<Tears>;
    fn write_tears(&mut self, tears: &Tears) -> Result<()>;
    fn read_contact_cache(&self) -> Pending<ContactCache>;
    fn write_contact_cache(&mut self, touches: &ContactCache) -> Result<()>;
    fn read_rigid_bodies(&self) -> Pending<Vec<Kinematics>>;
    fn read_rigid_memory(&self) -> Pending<RigidMemory>;
    fn write_rigid(&mut self, state: &RigidState) -> Result<()>;

    /// Sets the attachments, wind zones and pin targets that passes refer to, and the poses of driven colliders.
    fn write_control(&mut self, control: &StepControl);

    /// Compiles all that steps under these settings can need, so that none has to.
    fn prepare(&mut self, _step_state: &StepState) {}
    /// Starts some of the passes of the step that begins at `step_state`, which must have the number of substeps of the
    /// bodies that they act on. It may return before they are done.
    fn run(&mut self, step_state: &StepState, passes: &[Pass]) -> Result<()>;
    /// Waits for the passes started so far. On the host they are done already.
    fn wait(&mut self) -> Result<()> {
        Ok(())
    }
    /// Waits only if much work is still queued. A caller that runs ahead without reading should call it every step.
    fn throttle(&mut self) -> Result<()> {
        Ok(())
    }
    /// As [`Backend::run`], and asks how many seconds the passes took in all. A device with no working clock cannot say.
    fn run_clocked(&mut self, step_state: &StepState, passes: &[Pass]) -> Result<Pending<Option<f64>>> {
        let start = Instant::now();
        self.run(step_state, passes).map(|()| Pending::ready(Some(start.elapsed().as_secs_f64())))
    }
    /// As [`Backend::run`], but waits, and gives the seconds that each pass took. If the device's clock fails,
    /// the passes are run all the same and there are no times. Later calls then use the host's clock.
    fn run_timed(&mut self, step_state: &StepState, passes: &[Pass]) -> Result<Option<Vec<Lap>>> {
        time_on_host(self, step_state, passes)
    }

    /// Asks for a measurement of the particles as they will be after the passes started so far.
    fn request_measurement(&mut self, step_state: &StepState) -> Result<()>;
    /// The measurements that have arrived, oldest first. With `wait`, all that were asked for.
    fn take_measurements(&mut self, wait: bool) -> Result<Vec<Measurement>>;

    /// All that passes have handed to a device so far.
    fn launched(&self) -> Launches {
        self.on_device().map_or_else(Launches::default, |backend| backend.launched)
    }

    /// The GPU backend, if this is one, for callers that need its device or its buffers.
    fn on_device(&self) -> Option<&gpu::GpuBackend> {
        None
    }
    fn on_device_mut(&mut self) -> Option<&mut gpu::GpuBackend> {
        None
    }
}

impl dyn Backend + '_ {
    /// Starts any of the passes of the step that begins at `step_state`.
    pub fn submit(&mut self, step_state: &StepState, passes: &[Pass]) -> Result<()> {
        by_substeps(&self.model().clone(), step_state, passes)
            .try_for_each(|(step_state, passes)| self.run(&step_state, passes))
    }
}

/// Cuts passes into runs whose bodies take the same number of substeps, each with its step state.
pub fn by_substeps<'a>(
    model: &Model,
    step_state: &StepState,
    passes: &'a [Pass],
) -> impl Iterator<Item = (StepState, &'a [Pass])> {
    let of = move |pass: &Pass| if pass.is_free(model) { step_state.of_free_bodies() } else { *step_state };
    passes.chunk_by(move |one, next| of(one).substeps == of(next).substeps).map(move |run| (of(&run[0]), run))
}

/// Runs the passes one at a time, and gives the seconds that each took by the host's clock.
pub fn time_on_host(
    backend: &mut (impl Backend + ?Sized),
    step_state: &StepState,
    passes: &[Pass],
) -> Result<Option<Vec<Lap>>> {
    backend.wait()?;
    let time = |pass| {
        let before = backend.launched();
        let start = Instant::now();
        backend.run(step_state, std::slice::from_ref(pass))?;
        backend.wait()?;
        Ok(Lap { seconds: start.elapsed().as_secs_f64(), launches: backend.launched() - before })
    };
    passes.iter().map(time).collect::<Result<_>>().map(Some)
}

impl Named for BackendKind {
    fn choices() -> Vec<(&'static str, Self)> {
        [Self::Auto].into_iter().chain(Self::CONCRETE).map(|kind| (kind.name(), kind)).collect()
    }
}
