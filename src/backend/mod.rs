//! The ways to carry out a plan.

mod cpu;
pub mod gpu;
mod measurement;
mod observer;
pub mod reference;
mod surroundings;
mod transfer;

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

pub use measurement::{Measurement, Summary};
pub use observer::Observer;

use crate::device::Adapters;
use crate::error::Result;
use crate::kernel::force::Pull;
use crate::kernel::liquid::Pressure;
use crate::kernel::tear::Wish;
use crate::kernel::{Motion, Particle};
use crate::math::{Scalar, Vec3};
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
    /// f32, with SIMD and threads. It uses rayon's current pool, and gives the same bits on every processor.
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
    /// As [`Backend::run`], but waits, and gives the seconds that each pass took.
    fn run_timed(&mut self, moment: &Moment, passes: &[Pass]) -> Result<Vec<f64>> {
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

fn time_on_host(backend: &mut (impl Backend + ?Sized), moment: &Moment, passes: &[Pass]) -> Result<Vec<f64>> {
    backend.wait()?;
    let time = |pass| {
        let start = Instant::now();
        backend.run(moment, std::slice::from_ref(pass))?;
        backend.wait().map(|()| start.elapsed().as_secs_f64())
    };
    passes.iter().map(time).collect()
}

/// What the pool's passes hand to each other within a substep, in slot order. It means nothing between substeps.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Scratch<S = f64> {
    pub proposals: Vec<Motion<S>>,
    pub displacements: Vec<Vec3<S>>,
    /// The edges', and then the hinges'.
    pub multipliers: Vec<S>,
    /// These two are empty where no particle pulls another.
    pub probes: Vec<Motion<S>>,
    pub joints: Vec<Pull<S>>,
    /// Empty where there is no air, balloon or tearing.
    pub areas: Vec<Vec3<S>>,
    /// For each fray.
    pub wishes: Vec<Wish<S>>,
    /// Empty where nothing touches.
    pub points: Vec<Point<S>>,
}

/// One slot, as contact has it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Point<S> {
    /// Where it was when the lists were made. None if it takes no part.
    pub listed_at: Option<Vec3<S>>,
    /// See [`split`](crate::kernel::contact::split).
    pub split: S,
    pub pressure: Pressure<S>,
    /// The mass that it has borrowed, as a multiple of its own.
    pub ballast: S,
}

impl<S: Scalar> Point<S> {
    pub fn cast<T: Scalar>(&self) -> Point<T> {
        let cast = |each: S| T::splat(each.into());
        Point {
            listed_at: self.listed_at.map(Vec3::cast),
            split: cast(self.split),
            pressure: self.pressure.map(cast),
            ballast: cast(self.ballast),
        }
    }
}

impl<S: Scalar> Scratch<S> {
    pub fn new(model: &Model) -> Self {
        let (pool, absent) = (
            &model.pool,
            Point { listed_at: None, split: S::splat(1.0), pressure: [S::zero(); 2], ballast: S::zero() },
        );
        let (count, still) = (pool.members.len(), Motion { displacement: Vec3::zero(), velocity: Vec3::zero() });
        Self {
            proposals: vec![still; count],
            displacements: vec![Vec3::zero(); count],
            multipliers: vec![S::zero(); pool.schedule.constraint_count()],
            probes: vec![still; pool.joint_slots()],
            joints: vec![Pull::zero(); pool.joint_slots()],
            areas: vec![Vec3::zero(); pool.area_slots()],
            wishes: vec![Wish::none(); pool.tearing.frays.len()],
            points: vec![absent; model.contacts.as_ref().map_or(0, |contacts| contacts.body_of.len())],
        }
    }

    pub fn cast<T: Scalar>(&self) -> Scratch<T> {
        Scratch {
            proposals: self.proposals.iter().map(|each| each.cast()).collect(),
            displacements: self.displacements.iter().map(|each| each.cast()).collect(),
            multipliers: self.multipliers.iter().map(|&each| T::splat(each.into())).collect(),
            probes: self.probes.iter().map(|each| each.cast()).collect(),
            joints: self.joints.iter().map(|each| each.cast()).collect(),
            areas: self.areas.iter().map(|each| each.cast()).collect(),
            wishes: self.wishes.iter().map(|each| each.cast()).collect(),
            points: self.points.iter().map(Point::cast).collect(),
        }
    }
}

impl Named for BackendKind {
    fn choices() -> Vec<(&'static str, Self)> {
        [Self::Auto].into_iter().chain(Self::CONCRETE).map(|kind| (kind.name(), kind)).collect()
    }
}
