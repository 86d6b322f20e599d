//! Energies and bounds on the GPU: reduced on the device to a few summaries a body, and read back without waiting.

use std::collections::VecDeque;
use std::ops::Range;

use super::layouts;
use super::programs::{MEASURE_GROUP, Program};
use super::storage::Storage;
use crate::compute::device::shader::{buffers, wgsl};
use crate::compute::device::{Dispatch, Gpu, Pending};
use crate::error::Result;
use crate::physics::rigid::state::RigidReading;
use crate::solver::{Measurement, Summary};
use crate::world::{Model, StepState};

/// The most workgroups in a dispatch, which is enough to fill a large GPU. The host adds their summaries in f64.
const MOST_GROUPS: u32 = 1024;
const PARTICLES_A_GROUP: u32 = 16 * MEASURE_GROUP;

pub const MEASURE: Program = Program::new("measure", wgsl!["solver/measure"]);

/// The dispatches that measure each body, and the queue of measurements that are being read back.
pub struct Meter {
    /// Those of the coupled bodies, and those of the free ones.
    dispatches: [Vec<Dispatch>; 2],
    summaries: wgpu::Buffer,
    /// Each body's part of `summaries`.
    parts: Vec<Range<usize>>,
    under_way: VecDeque<(StepState, Readback)>,
}

type Readback = Pending<(Vec<layouts::Summary>, RigidReading)>;

impl Meter {
    pub fn new(gpu: &Gpu, model: &Model, storage: &Storage) -> Result<Self> {
        let groups = |slots: &Range<u32>| (slots.len() as u32).div_ceil(PARTICLES_A_GROUP).min(MOST_GROUPS);
        let in_all: u32 = storage.bodies.iter().flat_map(|body| &body.spans).map(|span| groups(&span.slots)).sum();
        let summaries = gpu.storage::<layouts::Summary>("summaries", in_all as usize)?;

        let mut dispatches = [Vec::new(), Vec::new()];
        let mut parts = Vec::new();
        let mut first_summary = 0;
        for (body, stored) in storage.bodies.iter().enumerate() {
            let start = first_summary as usize;
            let mut constants = super::surroundings::constants(model, None);
            let is_pulled = model.coupled.has_pair_forces() && !model.bodies[body].is_free();
            constants.push(("HAS_PAIR_FORCES", is_pulled.into()));
            for span in &stored.spans {
                let count = span.slots.len() as u32;
                let first_slot = span.slots.start;
                let job = gpu.uniform(layouts::Measure { first: span.first, count, first_slot, first_summary });
                let mut resources = storage.span_resources(body, span);
                resources.extend(buffers([("job", &job), ("summaries", &summaries)]));
                let pipeline = MEASURE.pipeline(gpu, constants.clone());
                dispatches[usize::from(model.bodies[body].is_free())].push(pipeline.dispatch(
                    gpu,
                    &resources,
                    groups(&span.slots),
                ));
                first_summary += groups(&span.slots);
            }
            parts.push(start..first_summary as usize);
        }
        Ok(Self { dispatches, summaries, parts, under_way: VecDeque::new() })
    }

    pub fn dispatches(&self) -> impl Iterator<Item = &Dispatch> {
        self.dispatches.iter().flatten()
    }

    /// The `rigid` bodies are measured on the host. `set_world` uploads the constants of a substep, which can
    /// differ between free and coupled bodies.
    pub fn request(
        &mut self,
        gpu: &Gpu,
        step_state: StepState,
        rigid: Pending<RigidReading>,
        mut set_world: impl FnMut(&StepState),
    ) {
        let [coupled, free] = &self.dispatches;
        let record = |dispatches: &[Dispatch], encoder: &mut wgpu::CommandEncoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            dispatches.iter().for_each(|dispatch| _ = dispatch.record(&mut pass));
        };
        let mut encoder = gpu.encoder();
        record(free, &mut encoder);
        if !free.is_empty() && step_state.of_free_bodies() != step_state {
            set_world(&step_state.of_free_bodies());
            gpu.submit(std::mem::replace(&mut encoder, gpu.encoder()));
        }
        set_world(&step_state);
        record(coupled, &mut encoder);
        let count = self.summaries.size() as usize / size_of::<layouts::Summary>();
        self.under_way.push_back((step_state, gpu.read_after(encoder, &self.summaries, 0..count).zip(rigid)));
    }

    /// Takes the measurements that have arrived. With `all`, it waits for every one.
    pub fn take(&mut self, gpu: &Gpu, model: &Model, all: bool) -> Result<Vec<Measurement>> {
        gpu.poll(wgpu::PollType::Poll)?;
        let mut measurements = Vec::new();
        while let Some((step_state, readback)) = self.under_way.pop_front_if(|(_, readback)| all || readback.is_ready())
        {
            let (summaries, rigid) = readback.wait()?;
            let body = |part: &Range<usize>| {
                summaries[part.clone()].iter().map(Into::into).fold(Summary::EMPTY, Summary::merge)
            };
            measurements.push(Measurement::new(model, step_state, self.parts.iter().map(body).collect(), &rigid));
        }
        Ok(measurements)
    }
}
