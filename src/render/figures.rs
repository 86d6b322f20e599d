//! One simulation's bodies, as things to draw. The step before last is kept here, since only drawing needs it.

use std::ops::Range;

use wgpu::{Buffer, BufferUsages};

use super::pipelines::{Drawing, Material};
use super::{Renderer, layouts, linear};
use crate::backend::gpu::{CHUNK, Ring};
use crate::device::shader::buffers;
use crate::device::{Gpu, Uniform};
use crate::error::Result;
use crate::mesh::Mesh;
use crate::model::{Body, Moment, RollCall};
use crate::plan::pieces;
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

pub struct Figures {
    gpu: Gpu,
    parts: Vec<Part>,
    /// The start of the last step, or of the one under way. None before the first.
    remembered: Option<Moment>,
}

/// A run of a body's slots, cut as the GPU backend cuts them.
struct Part {
    body: usize,
    slots: Range<u32>,
    previous: Buffer,
    /// The backend's own buffer if it is on the device, and otherwise one that is uploaded to.
    current: Buffer,
    first: u32,
    look: Uniform<layouts::Look>,
    ring: Uniform<Ring>,
    drawing: Drawing,
}

impl Figures {
    pub fn new(renderer: &mut Renderer, simulation: &Simulation) -> Result<Self> {
        let mut figures = Self { gpu: renderer.gpu.clone(), parts: Vec::new(), remembered: None };
        figures.attach(renderer, simulation).map(|()| figures)
    }

    /// Draws from the simulation's present backend. What is remembered stays, so a change of backend does not show.
    pub fn attach(&mut self, renderer: &mut Renderer, simulation: &Simulation) -> Result<()> {
        let (gpu, mut old) = (&self.gpu, std::mem::take(&mut self.parts).into_iter());
        for (number, body) in simulation.model().bodies.iter().enumerate() {
            for (nth, slots) in pieces(body.slots, CHUNK.into()).enumerate() {
                let positions = || gpu.storage::<Position>("positions", slots.len());
                let previous = old.next().map_or_else(positions, |part| Ok(part.previous))?;
                let (current, first) = match simulation.backend.on_device().map(|backend| &backend.spans(number)[nth]) {
                    Some(span) => (span.heads.clone(), span.first),
                    None => (positions()?, 0),
                };
                let (look, ring) = (Uniform::new(gpu), Uniform::new(gpu));
                let resources = buffers([
                    ("look", &look.buffer),
                    ("ring", &ring.buffer),
                    ("previous", &previous),
                    ("current", &current),
                ]);
                let drawing = if body.triangles.is_empty() {
                    renderer.drawing(Material::Bead, &resources, None, 3 * slots.len() as u32)
                } else {
                    let mesh = in_slots(body);
                    let (fans, indices) =
                        (mesh.fans(), gpu.buffer_with("triangles", &mesh.triangles, BufferUsages::INDEX));
                    let (starts, fans) =
                        (gpu.storage_with("normals", &fans.starts)?, gpu.storage_with("normals", &fans.items)?);
                    let resources = [resources, buffers([("fan_starts", &starts), ("fans", &fans)])].concat();
                    renderer.drawing(Material::Cloth, &resources, Some(indices), 3 * mesh.triangles.len() as u32)
                };
                self.parts.push(Part { body: number, slots, previous, current, first, look, ring, drawing });
            }
        }
        self.refresh(simulation)
    }

    /// Call before a step.
    pub fn remember(&mut self, simulation: &Simulation) {
        let (mut encoder, size) = (self.gpu.encoder(), size_of::<Position>() as u64);
        for part in &self.parts {
            encoder.copy_buffer_to_buffer(
                &part.current,
                u64::from(part.first) * size,
                &part.previous,
                0,
                part.previous.size(),
            );
        }
        self.gpu.queue.submit([encoder.finish()]);
        self.remembered = Some(simulation.moment);
    }

    /// Call after a step.
    pub fn refresh(&self, simulation: &Simulation) -> Result<()> {
        for part in self.parts.iter().filter(|_| simulation.backend.on_device().is_none()) {
            for batch in pieces(part.slots.len() as u32, UPLOAD_BATCH) {
                let particles =
                    simulation.backend.read(part.body, part.slots.start + batch.start..part.slots.start + batch.end)?;
                let positions: Vec<Position> =
                    particles.iter().map(|each| each.position.wide().as_vec3().extend(0.0).into()).collect();
                self.gpu.write(&part.current, batch.start as usize, &positions);
            }
        }
        Ok(())
    }

    pub fn pose(&mut self, simulation: &Simulation, pose: Pose) {
        for part in &mut self.parts {
            let body = &simulation.model().bodies[part.body];
            let (roll, blend): (RollCall, f64) = match (self.remembered, pose) {
                (None, _) => (body.roll_call_at(simulation.time()), 1.0),
                (Some(start), Pose::MidStep) => (body.roll_call_at(start.time()), 0.0),
                (Some(start), Pose::Blend(blend)) => (body.roll_call(&start), blend),
            };
            part.ring.set(&self.gpu, roll.into());
            let look = layouts::Look {
                color: linear(body.color),
                radius: body.radius as f32,
                first: part.first,
                first_slot: part.slots.start,
                blend: blend as f32,
                padding: 0,
            };
            part.look.set(&self.gpu, look);
        }
    }

    pub(super) fn drawings(&self) -> impl Iterator<Item = &Drawing> {
        self.parts.iter().map(|part| &part.drawing)
    }
}

/// The body's triangles over its slots, wound alike so that their normals add up.
fn in_slots(body: &Body) -> Mesh {
    let triangles = body.triangles.iter().map(|triangle| triangle.map(|index| body.slot(index.into()))).collect();
    let mut mesh = Mesh { points: vec![Default::default(); body.slots as usize], triangles };
    mesh.wind_alike();
    mesh
}
