//! Measurements: reduced on the device to a few summaries a body, and read back without waiting.

use std::collections::VecDeque;
use std::ops::Range;

use super::layouts;
use super::programs::{MEASURE, MEASURE_GROUP, Pipelines};
use super::storage::Storage;
use crate::backend::{Measurement, Summary};
use crate::device::shader::{Dispatch, buffers};
use crate::device::{Gpu, Readback};
use crate::error::Result;
use crate::model::{Model, Moment};

/// Enough to fill a large GPU. The host adds their summaries in f64.
const MOST_GROUPS: u32 = 1024;
const PARTICLES_A_GROUP: u32 = 16 * MEASURE_GROUP;

pub struct Meter {
    dispatches: Vec<Dispatch>,
    summaries: wgpu::Buffer,
    /// Each body's part of `summaries`.
    parts: Vec<Range<usize>>,
    under_way: VecDeque<(Moment, Readback)>,
}

impl Meter {
    pub fn new(gpu: &Gpu, model: &Model, storage: &Storage, pipelines: &mut Pipelines) -> Result<Self> {
        let groups = |slots: &Range<u32>| (slots.len() as u32).div_ceil(PARTICLES_A_GROUP).min(MOST_GROUPS);
        let in_all: u32 = storage.bodies.iter().flat_map(|body| &body.spans).map(|span| groups(&span.slots)).sum();
        let summaries = gpu.storage::<layouts::Summary>("summaries", in_all as usize)?;

        let (mut dispatches, mut parts, mut first_summary) = (Vec::new(), Vec::new(), 0);
        for (body, stored) in storage.bodies.iter().enumerate() {
            let start = first_summary as usize;
            let mut constants = super::surroundings::constants(model, None);
            constants.push(("HAS_JOINTS", (model.pool.has_joint_forces() && !model.bodies[body].is_free()).into()));
            for span in &stored.spans {
                let (count, first_slot) = (span.slots.len() as u32, span.slots.start);
                let job = gpu.uniform(layouts::Measure { first: span.first, count, first_slot, first_summary });
                let resources =
                    [storage.span_resources(body, span), buffers([("job", &job), ("summaries", &summaries)])];
                dispatches.push(pipelines.get(gpu, MEASURE, constants.clone()).dispatch(
                    gpu,
                    &resources.concat(),
                    groups(&span.slots),
                ));
                first_summary += groups(&span.slots);
            }
            parts.push(start..first_summary as usize);
        }
        Ok(Self { dispatches, summaries, parts, under_way: VecDeque::new() })
    }

    pub fn request(&mut self, gpu: &Gpu, moment: Moment) {
        let mut encoder = gpu.encoder();
        let mut pass = encoder.begin_compute_pass(&Default::default());
        self.dispatches.iter().for_each(|dispatch| dispatch.record(&mut pass));
        drop(pass);
        self.under_way.push_back((moment, Readback::start(gpu, encoder, &self.summaries, 0, self.summaries.size())));
    }

    /// Those that have arrived, or with `all` every one.
    pub fn take(&mut self, gpu: &Gpu, all: bool) -> Result<Vec<Measurement>> {
        gpu.poll(wgpu::PollType::Poll)?;
        let mut measurements = Vec::new();
        while let Some((moment, readback)) = self.under_way.pop_front_if(|(_, readback)| all || readback.has_arrived())
        {
            let summaries: Vec<layouts::Summary> = readback.finish(gpu)?;
            let body = |part: &Range<usize>| {
                summaries[part.clone()].iter().map(Into::into).fold(Summary::EMPTY, Summary::merge)
            };
            measurements.push(Measurement { moment, bodies: self.parts.iter().map(body).collect() });
        }
        Ok(measurements)
    }
}
