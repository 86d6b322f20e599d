//! Where the model and its particles are on the device.

use std::ops::Range;

use wgpu::{Buffer, BufferUsages};

use super::layouts::{self, narrow, widen};
use super::pool::PoolStorage;
use crate::device::shader::{Resources, buffers};
use crate::device::{Gpu, Uniform};
use crate::error::{Error, Result};
use crate::kernel::Particle;
use crate::model::joint::MOST_ATTRACTORS;
use crate::model::{Body, Home, MOST_SURFACES, Model};
use crate::plan::pieces;
use crate::text::grouped;

pub struct Storage {
    pub world: Uniform<layouts::World>,
    scenery: Buffer,
    pub bodies: Vec<BodyStorage>,
    pub pool: PoolStorage,
}

pub struct BodyStorage {
    pub spans: Vec<Span>,
    pub ring: Uniform<layouts::Ring>,
    pub births: Uniform<layouts::Births>,
    pub carried_by: Uniform<u32>,
    nozzle: Buffer,
}

/// A run of a body's slots that lies in one binding: a chunk of a free body, or a body's part of the pool.
pub struct Span {
    pub slots: Range<u32>,
    /// Where in the buffers the run starts.
    pub first: u32,
    pub heads: Buffer,
    tails: Buffer,
    weights: Buffer,
}

impl Storage {
    pub fn new(gpu: &Gpu, model: &Model, chunk: u32) -> Result<Self> {
        let mut surfaces: Vec<layouts::Surface> = model.surfaces.iter().map(Into::into).collect();
        surfaces.resize(MOST_SURFACES, Default::default());
        let mut attractors: Vec<layouts::Attractor> = model.attractors.iter().map(Into::into).collect();
        attractors.resize(MOST_ATTRACTORS, Default::default());
        let scenery = [bytemuck::cast_slice(&surfaces), bytemuck::cast_slice(&attractors)];
        let pool = PoolStorage::new(gpu, &model.pool, chunk)?;
        Ok(Self {
            world: Uniform::new(gpu),
            scenery: gpu.buffer_with::<u8>("scenery", &scenery.concat(), BufferUsages::UNIFORM),
            bodies: model.bodies.iter().map(|body| BodyStorage::new(gpu, body, &pool, chunk)).collect::<Result<_>>()?,
            pool,
        })
    }

    pub fn span_resources<'a>(&'a self, body: usize, span: &'a Span) -> Resources<'a> {
        let body = &self.bodies[body];
        let own = buffers([
            ("joints", &self.pool.joints),
            ("ring", &body.ring.buffer),
            ("births", &body.births.buffer),
            ("carried_by", &body.carried_by.buffer),
            ("nozzle", &body.nozzle),
            ("heads", &span.heads),
            ("tails", &span.tails),
            ("weights", &span.weights),
        ]);
        [self.surroundings(), own].concat()
    }

    pub fn pool_resources(&self) -> Resources<'_> {
        [self.surroundings(), self.pool.resources()].concat()
    }

    fn surroundings(&self) -> Resources<'_> {
        buffers([("world", &self.world.buffer), ("scenery", &self.scenery)])
    }
}

pub fn particle_buffers(gpu: &Gpu, count: usize) -> Result<(Buffer, Buffer)> {
    Ok((gpu.storage::<[f32; 4]>("positions", count)?, gpu.storage::<[f32; 2]>("velocities", count)?))
}

impl BodyStorage {
    fn new(gpu: &Gpu, body: &Body, pool: &PoolStorage, chunk: u32) -> Result<Self> {
        let weights: Vec<layouts::Weight> = body.in_slot_order(&body.weights).iter().map(Into::into).collect();
        let span = |slots: Range<u32>, first, (heads, tails)| {
            let own = if weights.len() == 1 { &weights } else { &weights[slots.start as usize..slots.end as usize] };
            Ok(Span { slots, first, heads, tails, weights: gpu.storage_with("masses", own)? })
        };
        let spans = match body.home {
            Home::Pool { first, .. } => vec![span(0..body.slots, first, (pool.heads.clone(), pool.tails.clone()))?],
            Home::Free => pieces(body.slots, chunk.into())
                .map(|slots| match particle_buffers(gpu, slots.len()) {
                    // No graphics API says beforehand how much a card will give. Nothing has been written yet.
                    Err(Error::Input(cause)) => Err(Error::Input(format!(
                        "{cause}; {} of `{}` would fit",
                        grouped(slots.start.into()),
                        body.name
                    ))),
                    buffers => span(slots, 0, buffers?),
                })
                .collect::<Result<_>>()?,
        };
        let nozzle = body.emitter().map_or_else(layouts::Nozzle::default, |emitter| emitter.nozzle.into());
        Ok(Self {
            spans,
            ring: Uniform::new(gpu),
            births: Uniform::new(gpu),
            carried_by: Uniform::new(gpu),
            nozzle: gpu.uniform(nozzle),
        })
    }

    /// Each span that holds some of these slots, with those that it holds.
    pub fn spans_over(&self, slots: &Range<u32>) -> impl Iterator<Item = (&Span, Range<u32>)> {
        let shared =
            self.spans.iter().map(|span| (span, span.slots.start.max(slots.start)..span.slots.end.min(slots.end)));
        shared.filter(|(_, slots)| !slots.is_empty())
    }

    pub fn write(&self, gpu: &Gpu, first_slot: u32, particles: &[Particle<f64>]) {
        for (span, slots) in self.spans_over(&(first_slot..first_slot + particles.len() as u32)) {
            let split = |particle: &Particle<f64>| {
                let ([x, y, z], [u, v, w]) = (narrow(particle.position), narrow(particle.carried));
                ([x, y, z, u], [v, w])
            };
            let (heads, tails): (Vec<_>, Vec<_>) =
                particles[(slots.start - first_slot) as usize..][..slots.len()].iter().map(split).unzip();
            gpu.write(&span.heads, span.place(slots.start) as usize, &heads);
            gpu.write(&span.tails, span.place(slots.start) as usize, &tails);
        }
    }

    pub fn read(&self, gpu: &Gpu, slots: &Range<u32>) -> Result<Vec<Particle<f64>>> {
        let mut particles = Vec::with_capacity(slots.len());
        for (span, slots) in self.spans_over(slots) {
            let first = span.place(slots.start) as usize;
            let heads: Vec<[f32; 4]> = gpu.read(&span.heads, first, slots.len())?;
            let tails: Vec<[f32; 2]> = gpu.read(&span.tails, first, slots.len())?;
            let join = |([x, y, z, u], [v, w]): ([f32; 4], [f32; 2])| Particle {
                position: widen([x, y, z]),
                carried: widen([u, v, w]),
            };
            particles.extend(heads.into_iter().zip(tails).map(join));
        }
        Ok(particles)
    }
}

impl Span {
    /// Where in the buffers a slot is.
    pub fn place(&self, slot: u32) -> u32 {
        self.first + slot - self.slots.start
    }
}
