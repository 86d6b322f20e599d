//! One simulation's positions, ready to draw. The step before last is kept here, since only drawing needs it.

use std::ops::Range;

use glam::DVec3;
use wgpu::Buffer;

use super::Renderer;
use super::parts::{self, Part};
use super::pipelines::Drawing;
use crate::backend::gpu::CHUNK;
use crate::device::Gpu;
use crate::error::Result;
use crate::model::{Home, Moment};
use crate::plan::pieces;
use crate::scene::values::Color;
use crate::sim::Simulation;

type Position = [f32; 4];
const UPLOAD_BATCH: u64 = 1 << 18;

/// Which instant to draw.
#[derive(Clone, Copy, Debug)]
pub enum Pose {
    /// This share of the way from the step before last to the last.
    Blend(f64),
    /// The start of the step that is under way.
    MidStep,
}

/// What tells one simulation from another in the same picture.
#[derive(Clone, Copy, Debug, Default)]
pub struct Appearance {
    pub tint: Option<Color>,
    pub offset: DVec3,
}

pub struct Figures {
    gpu: Gpu,
    stores: Vec<Store>,
    parts: Vec<Part>,
    /// The start of the last step, or of the one under way. None before the first.
    remembered: Option<Moment>,
}

/// The pool, or a chunk of a free body, cut as the GPU backend cuts them.
pub(super) struct Store {
    pub previous: Buffer,
    /// The backend's own buffer if it is on the device, and otherwise one that is uploaded to.
    pub current: Buffer,
    pub runs: Vec<Run>,
}

/// Some of a body's slots, and where in a store they start.
pub(super) struct Run {
    pub body: usize,
    pub slots: Range<u32>,
    pub first: u32,
}

impl Figures {
    pub fn new(renderer: &mut Renderer, simulation: &Simulation) -> Result<Self> {
        let mut figures = Self { gpu: renderer.gpu.clone(), stores: Vec::new(), parts: Vec::new(), remembered: None };
        figures.attach(renderer, simulation).map(|()| figures)
    }

    /// Draws from the simulation's present backend. What is remembered stays, so a change of backend does not show.
    pub fn attach(&mut self, renderer: &mut Renderer, simulation: &Simulation) -> Result<()> {
        let (gpu, model, device) = (&self.gpu, simulation.model(), simulation.backend.on_device());
        let mut old = std::mem::take(&mut self.stores).into_iter();
        let mut store = |count: usize, on_device: Option<&Buffer>, runs: Vec<Run>| -> Result<Store> {
            let positions = || gpu.storage::<Position>("positions", count);
            let previous = old.next().map_or_else(positions, |store| Ok(store.previous))?;
            Ok(Store { previous, current: on_device.cloned().map_or_else(positions, Ok)?, runs })
        };

        let mut pooled = Vec::new();
        for (body, about) in model.bodies.iter().enumerate() {
            if let Home::Pool { first, .. } = about.home {
                pooled.push(Run { body, slots: 0..about.slots, first });
                continue;
            }
            for (chunk, slots) in pieces(about.slots, CHUNK.into()).enumerate() {
                let on_device = device.map(|device| device.free_positions(body, chunk));
                self.stores.push(store(slots.len(), on_device, vec![Run { body, slots, first: 0 }])?);
            }
        }
        let pool = store(model.pool.members.len(), device.map(|device| device.pool_positions()), pooled)?;
        let anchors: Vec<Position> =
            model.pool.anchors.iter().map(|anchor| anchor.as_vec3().extend(0.0).into()).collect();
        gpu.write(&pool.current, model.pool.body_slots as usize, &anchors);

        self.parts = parts::of_ties(renderer, &model.pool, &pool)?;
        self.stores.push(pool);
        for (store, run) in self.stores.iter().flat_map(|store| store.runs.iter().map(move |run| (store, run))) {
            self.parts.extend(parts::of_body(renderer, &model.bodies[run.body], store, run)?);
        }
        self.refresh(simulation)
    }

    /// Call before a step.
    pub fn remember(&mut self, simulation: &Simulation) {
        let mut encoder = self.gpu.encoder();
        self.stores.iter().for_each(|store| encoder.copy_buffer_to_buffer(&store.current, 0, &store.previous, 0, None));
        self.gpu.queue.submit([encoder.finish()]);
        self.remembered = Some(simulation.moment);
    }

    /// Call after a step.
    pub fn refresh(&self, simulation: &Simulation) -> Result<()> {
        for store in self.stores.iter().filter(|_| simulation.backend.on_device().is_none()) {
            for (run, batch) in store
                .runs
                .iter()
                .flat_map(|run| pieces(run.slots.len() as u32, UPLOAD_BATCH).map(move |batch| (run, batch)))
            {
                let particles =
                    simulation.backend.read(run.body, run.slots.start + batch.start..run.slots.start + batch.end)?;
                let positions: Vec<Position> =
                    particles.iter().map(|each| each.position.wide().as_vec3().extend(0.0).into()).collect();
                self.gpu.write(&store.current, (run.first + batch.start) as usize, &positions);
            }
        }
        Ok(())
    }

    pub fn pose(&mut self, simulation: &Simulation, pose: Pose, appearance: Appearance) {
        for part in &mut self.parts {
            let body = part.body.map(|body| &simulation.model().bodies[body]);
            let (roll, blend) = match (self.remembered, pose) {
                (None, _) => (body.map(|body| body.roll_call_at(simulation.time())), 1.0),
                (Some(start), Pose::MidStep) => (body.map(|body| body.roll_call_at(start.time())), 0.0),
                (Some(start), Pose::Blend(blend)) => (body.map(|body| body.roll_call(&start)), blend),
            };
            part.pose(&self.gpu, roll, blend, appearance);
        }
    }

    pub(super) fn drawings(&self) -> impl Iterator<Item = &Drawing> {
        self.parts.iter().map(|part| &part.drawing)
    }
}
