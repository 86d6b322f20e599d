//! The GPU backend: WGSL compute in f32. Particles stay on the device, and are drawn from there.

mod contact;
mod layouts;
mod measure;
mod passes;
mod pool;
mod programs;
mod section;
mod skin;
mod storage;
mod surroundings;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use self::contact::ContactStorage;
pub use self::layouts::Ring;
use self::measure::Meter;
use self::programs::Pipelines;
use self::storage::Storage;
use super::{Backend, BackendKind, Measurement, Scratch};
use crate::device::shader::Dispatch;
use crate::device::{Gpu, Stopwatch};
use crate::error::Result;
use crate::kernel::Particle;
use crate::kernel::force::Pull;
use crate::kernel::integrate::Integrator;
use crate::model::{Contacts, Held, Model, Moment, Settings, Tears, Touches};
use crate::plan::{COARSE_GRAIN, Pass};

/// The most free particles, constraints or contacts in one buffer. At 16 bytes each they fill the 128 MiB that every GPU
/// binds, and they take half of the workgroups that it dispatches. Constraints are larger, so their sections may hold fewer.
pub const CHUNK: u32 = 1 << 23;
const MOST_PASSES_A_SUBMISSION: usize = 1024;
/// Any more would only hold memory.
const MOST_SUBMISSIONS_QUEUED: usize = 32;

pub struct GpuBackend {
    pub gpu: Gpu,
    model: Arc<Model>,
    storage: Storage,
    meter: Meter,
    pipelines: Pipelines,
    dispatches: HashMap<Pass, Vec<Dispatch>>,
    /// The settings under which `dispatches` were built.
    built_for: Option<Settings>,
    queued: VecDeque<wgpu::SubmissionIndex>,
    /// How many dispatches all passes so far have taken.
    pub dispatched: u64,
}

impl GpuBackend {
    pub fn new(gpu: Gpu, model: Arc<Model>, chunk: u32) -> Result<Self> {
        Self::with(gpu, model, chunk, Pipelines::default())
    }

    fn with(gpu: Gpu, model: Arc<Model>, chunk: u32, mut pipelines: Pipelines) -> Result<Self> {
        model.require_memory(if gpu.has_own_memory { 0 } else { size_of::<Particle<f32>>() })?;
        let storage = Storage::new(&gpu, &model, chunk)?;
        storage.pool.write(&gpu, &model.pool, &model.pool.tearing.whole());
        let meter = Meter::new(&gpu, &model, &storage, &mut pipelines)?;
        let (dispatches, queued) = Default::default();
        Ok(Self { gpu, model, storage, meter, pipelines, dispatches, built_for: None, queued, dispatched: 0 })
    }

    /// The positions of one chunk of a free body.
    pub fn free_positions(&self, body: usize, chunk: usize) -> &wgpu::Buffer {
        &self.storage.bodies[body].spans[chunk].heads
    }

    /// The slot at each corner of the pool's skin.
    pub fn corners(&self) -> &wgpu::Buffer {
        &self.storage.pool.skin.corners
    }

    pub fn pool_positions(&self) -> &wgpu::Buffer {
        &self.storage.pool.heads
    }

    fn contact(&self) -> Option<(&ContactStorage, &Contacts)> {
        self.storage.contact.as_ref().zip(self.model.contacts.as_ref())
    }

    /// Sets what the step's passes read, and cuts them into submissions that no watchdog will end.
    fn begin<'a>(&mut self, moment: &Moment, mut passes: &'a [Pass]) -> Result<Vec<&'a [Pass]>> {
        let settings = moment.settings;
        let has_new_table = self.storage.around.set_timetable(&self.gpu, &self.model, moment)?;
        if !self.built_for.replace(settings).is_some_and(|old| passes::same_dispatches(&old, &settings))
            || has_new_table
        {
            self.dispatches.clear();
        }
        self.storage.around.set_world(&self.gpu, &self.model, moment);
        for (body, stored) in self.model.bodies.iter().zip(&mut self.storage.bodies) {
            let roll = body.roll_call(moment);
            stored.ring.set(&self.gpu, roll.into());
            stored.births.set(&self.gpu, roll.into());
        }
        self.contact()
            .into_iter()
            .for_each(|(storage, contacts)| storage.set_kinds(&self.gpu, &self.model, contacts, moment));
        let next = || {
            let count = crate::plan::fitting(&self.model, passes, COARSE_GRAIN).min(MOST_PASSES_A_SUBMISSION);
            passes.split_off(..count).filter(|submission| !submission.is_empty())
        };
        Ok(std::iter::from_fn(next).collect())
    }

    fn record(&mut self, settings: &Settings, passes: &[Pass], mut recording: wgpu::ComputePass) {
        let (gpu, model, storage) = (&self.gpu, &self.model, &self.storage);
        let mut builder = passes::Builder { gpu, model, settings, storage, pipelines: &mut self.pipelines };
        for pass in passes {
            for dispatch in self.dispatches.entry(pass.clone()).or_insert_with(|| builder.dispatches(pass)) {
                dispatch.record(&mut recording);
                self.dispatched += 1;
            }
        }
    }

    fn submit(&mut self, encoder: wgpu::CommandEncoder) -> Result<()> {
        let gpu = &self.gpu;
        self.queued.push_back(gpu.queue.submit([encoder.finish()]));
        if self.queued.len() > MOST_SUBMISSIONS_QUEUED {
            gpu.poll(wgpu::PollType::Wait { submission_index: self.queued.pop_front(), timeout: None })?;
        }
        gpu.check()
    }
}

impl Backend for GpuBackend {
    fn kind(&self) -> BackendKind {
        BackendKind::Gpu
    }

    fn hardware(&self) -> String {
        self.gpu.name.clone()
    }

    fn model(&self) -> &Arc<Model> {
        &self.model
    }

    fn remade(&self, model: Arc<Model>) -> Result<Box<dyn Backend>> {
        Ok(Box::new(Self::with(self.gpu.clone(), model, CHUNK, self.pipelines.inherited())?))
    }

    fn write(&mut self, body: usize, first_slot: u32, particles: &[Particle<f64>]) -> Result<()> {
        self.storage.bodies[body].write(&self.gpu, first_slot, particles);
        // Until it is submitted and done, a write is a second copy of its particles.
        self.gpu.queue.submit([]);
        self.wait()
    }

    fn read(&self, body: usize, slots: Range<u32>) -> Result<Vec<Particle<f64>>> {
        self.storage.bodies[body].read(&self.gpu, &slots)
    }

    fn read_joints(&self, slots: Range<u32>) -> Result<Vec<Pull<f64>>> {
        self.storage.pool.read_joints(&self.gpu, slots)
    }

    fn read_scratch(&self) -> Result<Scratch> {
        let points =
            self.contact().map_or(Ok(Vec::new()), |(storage, contacts)| storage.read_points(&self.gpu, contacts))?;
        Ok(Scratch { points, ..self.storage.pool.read_scratch(&self.gpu, &self.model.pool)? })
    }

    fn read_tears(&self) -> Result<Tears> {
        self.storage.pool.skin.read_tears(&self.gpu, &self.model.pool)
    }

    fn write_tears(&mut self, tears: &Tears) -> Result<()> {
        if tears.scars.is_empty() {
            return Ok(());
        }
        self.storage.pool.write(&self.gpu, &self.model.pool.torn(tears), tears);
        // The device rounds the pieces' masses in its own way, and a loaded state must have those very bits.
        let (mut encoder, workgroups) =
            (self.gpu.encoder(), (tears.scars.len() as u32).div_ceil(programs::PARTICLE_GROUP));
        let reweigh = self.pipelines.get(&self.gpu, programs::REWEIGH, Vec::new());
        let dispatch = reweigh.dispatch(&self.gpu, &self.storage.pool_resources(), workgroups);
        dispatch.record(&mut encoder.begin_compute_pass(&Default::default()));
        self.submit(encoder)
    }

    fn read_touches(&self) -> Result<Touches> {
        self.contact().map_or(Ok(Touches::default()), |(storage, _)| storage.read_touches(&self.gpu))
    }

    fn write_touches(&mut self, touches: &Touches) -> Result<()> {
        if let Some((storage, contacts)) = self.storage.contact.as_mut().zip(self.model.contacts.as_ref()) {
            storage.write_touches(&self.gpu, contacts, touches);
        }
        self.gpu.check()
    }

    fn read_overflows(&self) -> Result<u64> {
        self.contact().map_or(Ok(0), |(storage, _)| storage.read_overflows(&self.gpu))
    }

    fn write_grip(&mut self, grip: &[Held]) {
        self.gpu.write(&self.storage.pool.grip, 0, &Vec::from_iter(grip.iter().map(layouts::Held::from)));
    }

    fn run(&mut self, moment: &Moment, passes: &[Pass]) -> Result<()> {
        self.begin(moment, passes)?.into_iter().try_for_each(|submission| {
            let mut encoder = self.gpu.encoder();
            self.record(&moment.settings, submission, encoder.begin_compute_pass(&Default::default()));
            self.submit(encoder)
        })
    }

    fn run_timed(&mut self, moment: &Moment, passes: &[Pass]) -> Result<Option<Vec<f64>>> {
        if !self.gpu.has_timestamps() {
            return super::time_on_host(self, moment, passes);
        }
        let mut each_submission = Vec::new();
        for submission in self.begin(moment, passes)? {
            let stopwatch = Stopwatch::new(&self.gpu, submission.len());
            let mut encoder = self.gpu.encoder();
            for (lap, pass) in submission.chunks(1).enumerate() {
                self.record(&moment.settings, pass, stopwatch.lap(&mut encoder, lap));
            }
            each_submission.push(stopwatch.finish(&self.gpu, encoder)?);
        }
        Ok(each_submission.into_iter().collect::<Option<Vec<_>>>().map(|laps| laps.concat()))
    }

    fn wait(&mut self) -> Result<()> {
        self.queued.clear();
        self.gpu.wait()
    }

    fn request_measurement(&mut self, moment: &Moment) -> Result<()> {
        self.storage.around.set_world(&self.gpu, &self.model, moment);
        for (body, stored) in self.model.bodies.iter().zip(&mut self.storage.bodies) {
            stored.ring.set(&self.gpu, body.roll_call_at(moment).into());
            stored
                .carried_by
                .set(&self.gpu, moment.staggered_by(body.family).unwrap_or(Integrator::SemiImplicit) as u32);
        }
        self.meter.request(&self.gpu, *moment);
        self.gpu.check()
    }

    fn take_measurements(&mut self, wait: bool) -> Result<Vec<Measurement>> {
        self.meter.take(&self.gpu, wait)
    }

    fn on_device(&self) -> Option<&GpuBackend> {
        Some(self)
    }
}
