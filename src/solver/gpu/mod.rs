//! The GPU backend: WGSL compute in f32. Particles stay on the device, and are drawn from there.

mod coupled;
pub mod dispatch;
mod islands;
pub mod layouts;
mod measure;
pub mod mesh;
pub mod programs;
pub mod project;
mod recording;
mod section;
mod storage;
mod surroundings;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use self::dispatch::Dispatcher;
use self::measure::Meter;
use self::mesh::DeviceMesh;
use self::recording::Recording;
use self::storage::Storage;
use super::backend::{Lap, time_on_host};
use super::plan::{self, Pass, WORK_LIMIT};
use super::{Backend, BackendKind, Measurement, Scratch};
use crate::compute::device::{Dispatch, Gpu, Launches, Pending, Stopwatch, compile};
use crate::error::Result;
use crate::physics::contact::Contacts;
use crate::physics::contact::cache::ContactCache;
use crate::physics::contact::gpu::ContactStorage;
use crate::physics::force::kernel::Pull;
use crate::physics::rigid::kernel::Kinematics;
use crate::physics::rigid::state::{RigidMemory, RigidState};
use crate::physics::tear::{self, TearRanges, Tears};
use crate::physics::{Particle, attachment, pin_target, wind_zone};
use crate::scene::Integrator;
use crate::scene::settings::Settings;
use crate::world::{Model, StepControl, StepState};

/// The most free particles or constraints in one buffer. At 16 bytes each they fill the 128 MiB that every
/// GPU binds, and need half of the workgroups that it dispatches. Constraints are larger, so a section may hold fewer.
pub const CHUNK: u32 = 1 << 23;
const MOST_PASSES_A_SUBMISSION: usize = 1024;
/// Past this many runs of passes, the cache of their dispatches starts again. Only steps that are cut at ever new places
/// come to so many.
const MOST_RUNS_CACHED: usize = 1 << 17;
/// The most submissions that [`Backend::throttle`] leaves in flight. More would only hold memory.
const MOST_SUBMISSIONS_QUEUED: usize = 32;

/// Runs passes as compute dispatches, which it builds on first use and then caches.
pub struct GpuBackend {
    pub gpu: Gpu,
    model: Arc<Model>,
    storage: Storage,
    meter: Meter,
    /// Times one submission at a time.
    stopwatch: Stopwatch,
    /// By number of substeps, and then by run of passes.
    dispatches: HashMap<u32, HashMap<Vec<Pass>, Vec<Dispatch>>>,
    /// The settings under which `dispatches` were built.
    built_for: Option<Settings>,
    queued: VecDeque<wgpu::SubmissionIndex>,
    /// The settings under which the pipelines were last compiled ahead.
    prepared_for: Option<Settings>,
    /// All that has been recorded for passes so far.
    pub launched: Launches,
    control: StepControl,
    /// Whether the device has `control`. It is uploaded with the step, since an earlier one may be waiting in an encoder.
    has_control: bool,
    /// The bodies that the caller draws, by number.
    meshes: BTreeMap<usize, DeviceMesh>,
    recording: RefCell<Option<Recording>>,
}

impl GpuBackend {
    pub fn new(gpu: Gpu, model: Arc<Model>, chunk: u32) -> Result<Self> {
        let storage = Storage::new(&gpu, &model, chunk)?;
        storage.coupled.write(&gpu, &model.coupled, &model.coupled.tearing.whole());
        let meter = Meter::new(&gpu, &model, &storage)?;
        let (dispatches, queued) = Default::default();
        let stopwatch = Stopwatch::new(&gpu, 1);
        Ok(Self {
            gpu,
            model,
            storage,
            meter,
            stopwatch,
            dispatches,
            built_for: None,
            queued,
            prepared_for: None,
            launched: Launches::default(),
            control: StepControl::default(),
            has_control: true,
            meshes: BTreeMap::new(),
            recording: RefCell::default(),
        })
    }

    /// The positions of one chunk of a free body.
    pub fn free_positions(&self, body: usize, chunk: usize) -> &wgpu::Buffer {
        &self.storage.bodies[body].spans[chunk].heads
    }

    /// The slot at each corner of the surface mesh.
    pub fn corners(&self) -> &wgpu::Buffer {
        &self.storage.coupled.buffers["corners"]
    }

    pub fn coupled_positions(&self) -> &wgpu::Buffer {
        &self.storage.coupled.buffers["heads"]
    }

    /// The y and z of each carried velocity. The x follows the position.
    pub fn coupled_tails(&self) -> &wgpu::Buffer {
        &self.storage.coupled.buffers["tails"]
    }

    /// The rigid bodies, if there are any, as an array of [`Rigid`](crate::physics::rigid::gpu::layouts::Rigid).
    pub fn rigid_bodies(&self) -> Option<&wgpu::Buffer> {
        self.storage.rigid.as_ref().map(|rigid| rigid.bodies())
    }

    fn contact(&self) -> Option<(&ContactStorage, &Contacts)> {
        self.storage.contact.as_ref().zip(self.model.contacts.as_ref())
    }

    fn begin<'a>(&mut self, step_state: &StepState, passes: &'a [Pass]) -> Result<Vec<&'a [Pass]>> {
        self.upload(&self.gpu.clone(), step_state, passes)
    }

    /// An encoder for passes of the step that has been begun.
    fn encoder(&mut self) -> wgpu::CommandEncoder {
        let mut encoder = self.gpu.encoder();
        self.storage.around.record_deformation(&mut encoder);
        encoder
    }

    /// Uploads the step's uniforms, and cuts its passes into submissions too short to trip the driver's watchdog.
    fn upload<'a>(&mut self, gpu: &Gpu, step_state: &StepState, mut passes: &'a [Pass]) -> Result<Vec<&'a [Pass]>> {
        if !std::mem::replace(&mut self.has_control, true) {
            let StepControl { attachments, holds, wind_zones, pin_targets, .. } = &self.control;
            gpu.write_as::<attachment::gpu::Attachment>(&self.storage.control["attachments"], attachments);
            gpu.write_as::<wind_zone::gpu::Zone>(&self.storage.control["zones"], wind_zones);
            gpu.write_as::<pin_target::gpu::PinTarget>(&self.storage.control["pin_targets"], pin_targets);
            self.storage.rigid.iter().for_each(|rigid| rigid.write_holds(gpu, holds));
            self.storage.around.forget_step_table();
        }
        let settings = step_state.settings;
        let has_new_table = self.storage.around.set_step_table(gpu, &self.model, step_state, &self.control.driven)?;
        let are_valid = self.built_for.replace(settings).is_some_and(|old| dispatch::same_dispatches(&old, &settings));
        let is_full = self.dispatches.values().map(HashMap::len).sum::<usize>() > MOST_RUNS_CACHED;
        if has_new_table || !are_valid || is_full {
            self.dispatches.clear();
        }
        self.storage.around.set_world(gpu, &self.model, step_state);
        for (body, stored) in self.model.bodies.iter().zip(&mut self.storage.bodies) {
            let live_slots = body.live_slots(step_state);
            stored.ring.set(gpu, live_slots.into());
            stored.births.set(gpu, live_slots.into());
        }
        self.contact()
            .into_iter()
            .for_each(|(storage, contacts)| storage.set_kinds(gpu, &self.model, contacts, step_state));
        self.storage.fabric.iter().for_each(|fabric| fabric.set_rings(gpu, &self.model, step_state));
        let next = || {
            let count = plan::fitting(&self.model, passes, WORK_LIMIT).min(MOST_PASSES_A_SUBMISSION);
            passes.split_off(..count).filter(|submission| !submission.is_empty())
        };
        Ok(std::iter::from_fn(next).collect())
    }

    fn record(&mut self, step_state: &StepState, passes: &[Pass], mut recording: wgpu::ComputePass) -> Launches {
        let &StepState { ref settings, substeps, .. } = step_state;
        let Self { gpu, model, storage, .. } = self;
        let mut dispatcher = Dispatcher { gpu, model, settings, substeps, storage };
        let cached = self.dispatches.entry(substeps).or_default();
        let runs = storage.runs(model, passes);
        let mut new = Vec::new();
        for &run in &runs {
            if !cached.contains_key(run) {
                cached.insert(run.to_vec(), dispatcher.dispatches(run));
                new.push(run);
            }
        }
        compile(new.into_iter().flat_map(|run| &cached[run]));
        let before = self.launched;
        for dispatch in runs.into_iter().flat_map(|run| &cached[run]) {
            self.launched += dispatch.record(&mut recording);
        }
        self.launched - before
    }

    fn submit(&mut self, encoder: wgpu::CommandEncoder) -> Result<()> {
        self.queued.push_back(self.gpu.submit(encoder));
        self.queued.drain(..self.queued.len().saturating_sub(MOST_SUBMISSIONS_QUEUED + 1));
        self.gpu.check()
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
        Ok(Box::new(Self::new(self.gpu.clone(), model, CHUNK)?))
    }

    fn write(&mut self, body: usize, first_slot: u32, particles: &[Particle<f64>]) -> Result<()> {
        self.meshes.get_mut(&body).into_iter().for_each(DeviceMesh::forget);
        self.storage.bodies[body].write(&self.gpu, first_slot, particles);
        self.gpu.check()
    }

    fn read(&self, body: usize, slots: Range<u32>) -> Pending<Vec<Particle<f64>>> {
        self.storage.bodies[body].read(&self.gpu, &slots)
    }

    fn read_pair_forces(&self, slots: Range<u32>) -> Pending<Vec<Pull<f64>>> {
        self.storage.coupled.read_pair_forces(&self.gpu, slots)
    }

    fn read_scratch(&self) -> Pending<Scratch> {
        let points = self.contact().map(|(storage, contacts)| storage.read_points(&self.gpu, contacts));
        let scratch = self.storage.coupled.read_scratch(&self.gpu, &self.model.coupled);
        let slots = self.model.coupled.body_slots as usize;
        let handovers = self.storage.fabric.iter().map(|fabric| fabric.read_handovers(&self.gpu, slots));
        let rigid = self.storage.rigid.iter().map(|rigid| rigid.read_scratch(&self.gpu));
        scratch
            .with(|all| &mut all.rigid, Pending::concat(rigid))
            .with(|all| &mut all.points, Pending::concat(points))
            .with(|all| &mut all.handovers, Pending::concat(handovers))
    }

    fn read_tears_in(&self, ranges: TearRanges) -> Pending<Tears> {
        tear::gpu::read_tears(&self.gpu, &self.storage.coupled.buffers, self.model.clone(), ranges)
    }

    fn write_tears(&mut self, tears: &Tears) -> Result<()> {
        if tears.records.is_empty() {
            return Ok(());
        }
        self.storage.coupled.write(&self.gpu, &self.model.coupled.torn(tears), tears);
        // The device rounds torn vertices' masses in its own way, so recompute them there to get the same bits.
        let mut encoder = self.gpu.encoder();
        let workgroups = (tears.records.len() as u32).div_ceil(programs::PARTICLE_GROUP);
        let reweigh = tear::gpu::REWEIGH.pipeline(&self.gpu, Vec::new());
        let dispatch = reweigh.dispatch(&self.gpu, &self.storage.coupled_resources(), workgroups);
        dispatch.record(&mut encoder.begin_compute_pass(&Default::default()));
        self.submit(encoder)
    }

    fn read_contact_cache(&self) -> Pending<ContactCache> {
        self.contact()
            .map_or(Pending::ready(ContactCache::default()), |(storage, _)| storage.read_contact_cache(&self.gpu))
    }

    fn write_contact_cache(&mut self, touches: &ContactCache) -> Result<()> {
        if let Some((storage, contacts)) = self.contact() {
            storage.write_contact_cache(&self.gpu, contacts, touches);
        }
        self.gpu.check()
    }

    fn read_rigid_bodies(&self) -> Pending<Vec<Kinematics>> {
        Pending::concat(self.storage.rigid.iter().map(|rigid| rigid.read_bodies(&self.gpu)))
    }

    fn read_rigid_memory(&self) -> Pending<RigidMemory> {
        self.storage.rigid.as_ref().map_or(Pending::ready(RigidMemory::default()), |rigid| rigid.read_memory(&self.gpu))
    }

    fn write_rigid(&mut self, state: &RigidState) -> Result<()> {
        self.storage.rigid.iter().try_for_each(|rigid| rigid.write(&self.gpu, state))
    }

    fn write_control(&mut self, control: &StepControl) {
        self.control.clone_from(control);
        self.has_control = false;
    }

    fn prepare(&mut self, step_state: &StepState) {
        let settings = step_state.settings;
        if self.prepared_for.replace(settings).is_some_and(|old| dispatch::same_dispatches(&old, &settings)) {
            return;
        }
        let Self { gpu, model, storage, .. } = self;
        let mut dispatcher = Dispatcher { gpu, model, settings: &settings, substeps: step_state.substeps, storage };
        let passes = plan::samples(model, step_state);
        let all = Vec::from_iter(passes.chunks(1).flat_map(|pass| dispatcher.dispatches(pass)));
        compile(all.iter().chain(self.meter.dispatches()));
    }

    fn run(&mut self, step_state: &StepState, passes: &[Pass]) -> Result<()> {
        self.begin(step_state, passes)?.into_iter().try_for_each(|submission| {
            let mut encoder = self.encoder();
            self.record(step_state, submission, encoder.begin_compute_pass(&Default::default()));
            self.submit(encoder)
        })
    }

    fn run_clocked(&mut self, step_state: &StepState, passes: &[Pass]) -> Result<Pending<Option<f64>>> {
        let mut laps = Vec::new();
        for submission in self.begin(step_state, passes)? {
            let mut encoder = self.encoder();
            self.record(step_state, submission, self.stopwatch.lap(&mut encoder, 0));
            laps.push(self.stopwatch.request(&self.gpu, encoder).map(|lap| vec![lap.map(|seconds| seconds[0])]));
        }
        self.gpu.check().map(|()| Pending::concat(laps).map(|laps| laps.into_iter().sum()))
    }

    fn run_timed(&mut self, step_state: &StepState, passes: &[Pass]) -> Result<Option<Vec<Lap>>> {
        if !self.gpu.has_timestamps() {
            return time_on_host(self, step_state, passes);
        }
        let mut each_submission = Vec::new();
        for submission in self.begin(step_state, passes)? {
            let stopwatch = Stopwatch::new(&self.gpu, submission.len());
            let mut encoder = self.encoder();
            let record = |(lap, pass)| self.record(step_state, pass, stopwatch.lap(&mut encoder, lap));
            let launches = Vec::from_iter(submission.chunks(1).enumerate().map(record));
            let laps =
                |times: Vec<f64>| times.into_iter().zip(launches).map(|(seconds, launches)| Lap { seconds, launches });
            each_submission.push(stopwatch.finish(&self.gpu, encoder)?.map(laps).map(Vec::from_iter));
        }
        Ok(each_submission.into_iter().collect::<Option<Vec<_>>>().map(|laps| laps.concat()))
    }

    fn wait(&mut self) -> Result<()> {
        self.queued.clear();
        self.gpu.wait()
    }

    fn throttle(&mut self) -> Result<()> {
        if self.queued.len() <= MOST_SUBMISSIONS_QUEUED {
            return Ok(());
        }
        self.gpu.poll(wgpu::PollType::Wait { submission_index: self.queued.pop_front(), timeout: None })
    }

    fn request_measurement(&mut self, step_state: &StepState) -> Result<()> {
        for (body, stored) in self.model.bodies.iter().zip(&mut self.storage.bodies) {
            stored.ring.set(&self.gpu, body.live_slots_at(step_state).into());
            let carried_by = step_state.staggered_by(body.family()).unwrap_or(Integrator::SemiImplicit);
            stored.carried_by.set(&self.gpu, carried_by as u32);
        }
        let rigid = <dyn Backend>::read_for_energies(self);
        let around = &mut self.storage.around;
        self.meter
            .request(&self.gpu, *step_state, rigid, |step_state| around.set_world(&self.gpu, &self.model, step_state));
        self.gpu.check()
    }

    fn take_measurements(&mut self, wait: bool) -> Result<Vec<Measurement>> {
        self.meter.take(&self.gpu, &self.model, wait)
    }

    fn on_device(&self) -> Option<&GpuBackend> {
        Some(self)
    }

    fn on_device_mut(&mut self) -> Option<&mut GpuBackend> {
        Some(self)
    }
}
