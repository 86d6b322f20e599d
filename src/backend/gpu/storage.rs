//! Where the model and its particles are on the device.

use std::ops::Range;

use wgpu::{Buffer, BufferUsages};

use super::layouts::{self, narrow, widen};
use crate::backend::Scratch;
use crate::device::shader::{Resources, buffers};
use crate::device::{Gpu, Uniform};
use crate::error::Result;
use crate::kernel::Particle;
use crate::model::schedule::Schedule;
use crate::model::{Body, Home, MOST_SURFACES, Model, Pool};
use crate::plan::pieces;

pub const PATCH_WORDS: u32 = 6;

pub struct Storage {
    pub world: Uniform<layouts::World>,
    surfaces: Buffer,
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

pub struct PoolStorage {
    heads: Buffer,
    tails: Buffer,
    members: Buffer,
    progress: Buffer,
    proposals: Buffer,
    table: Buffer,
    constraints: Buffer,
    multipliers: Buffer,
}

impl Storage {
    pub fn new(gpu: &Gpu, model: &Model, chunk: u32) -> Result<Self> {
        let mut surfaces: Vec<layouts::Surface> = model.surfaces.iter().map(Into::into).collect();
        surfaces.resize(MOST_SURFACES, Default::default());
        let pool = PoolStorage::new(gpu, &model.pool)?;
        Ok(Self {
            world: Uniform::new(gpu),
            surfaces: gpu.buffer_with("surfaces", &surfaces, BufferUsages::UNIFORM),
            bodies: model.bodies.iter().map(|body| BodyStorage::new(gpu, body, &pool, chunk)).collect::<Result<_>>()?,
            pool,
        })
    }

    pub fn span_resources<'a>(&'a self, body: usize, span: &'a Span) -> Resources<'a> {
        let body = &self.bodies[body];
        buffers([
            ("world", &self.world.buffer),
            ("surfaces", &self.surfaces),
            ("ring", &body.ring.buffer),
            ("births", &body.births.buffer),
            ("carried_by", &body.carried_by.buffer),
            ("nozzle", &body.nozzle),
            ("heads", &span.heads),
            ("tails", &span.tails),
            ("weights", &span.weights),
        ])
    }

    pub fn pool_resources(&self) -> Resources<'_> {
        let pool = &self.pool;
        buffers([
            ("world", &self.world.buffer),
            ("surfaces", &self.surfaces),
            ("heads", &pool.heads),
            ("tails", &pool.tails),
            ("members", &pool.members),
            ("progress", &pool.progress),
            ("proposals", &pool.proposals),
            ("table", &pool.table),
            ("constraints", &pool.constraints),
            ("multipliers", &pool.multipliers),
        ])
    }
}

fn particle_buffers(gpu: &Gpu, count: usize) -> Result<(Buffer, Buffer)> {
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
                .map(|slots| span(slots.clone(), 0, particle_buffers(gpu, slots.len())?))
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

impl PoolStorage {
    fn new(gpu: &Gpu, pool: &Pool) -> Result<Self> {
        let (count, schedule) = (pool.members.len(), &pool.schedule);
        let members = pool.members.iter().enumerate().map(|(slot, member)| layouts::Member {
            tethers: pool.tethers.get(slot).map_or_else(Default::default, |tethers| tethers.map(Into::into)),
            radius: member.radius as f32,
        });
        let at_rest = pool
            .members
            .iter()
            .map(|member| layouts::Progress { displacement: [0.0; 3], inverse_mass: member.inverse_mass as f32 });
        let edges = schedule.edges.constraints.iter().map(layouts::Constraint::from);
        let constraints: Vec<_> = edges.chain(schedule.hinges.constraints.iter().map(Into::into)).collect();
        let (heads, tails) = particle_buffers(gpu, count)?;
        Ok(Self {
            heads,
            tails,
            constraints: gpu.storage_with("edges and hinges", &constraints)?,
            multipliers: gpu.storage::<f32>("multipliers", constraints.len())?,
            members: gpu.storage_with("tethers", &members.collect::<Vec<_>>())?,
            progress: gpu.storage_with("displacements", &at_rest.collect::<Vec<_>>())?,
            proposals: gpu.storage::<layouts::Motion>("proposals", count)?,
            table: gpu.storage_with("patches", &table(schedule))?,
        })
    }

    pub fn read_scratch(&self, gpu: &Gpu, pool: &Pool) -> Result<Scratch> {
        let (count, constraints) = (pool.members.len(), pool.schedule.constraint_count());
        let progress: Vec<layouts::Progress> = gpu.read(&self.progress, 0, count)?;
        Ok(Scratch {
            proposals: gpu.read::<layouts::Motion>(&self.proposals, 0, count)?.into_iter().map(Into::into).collect(),
            displacements: progress.iter().map(|so_far| widen(so_far.displacement)).collect(),
            multipliers: gpu.read::<f32>(&self.multipliers, 0, constraints)?.into_iter().map(Into::into).collect(),
        })
    }
}

/// The schedule as `shaders/pass/project.wgsl` reads it.
fn table(schedule: &Schedule) -> Vec<u32> {
    let members_at = schedule.patches.len() as u32 * PATCH_WORDS;
    let edges_at = members_at + schedule.members.len() as u32;
    let hinges_at = edges_at + schedule.edges.starts.len() as u32;
    let headers = schedule.patches.iter().flat_map(|patch| {
        let ranges = [(&patch.members, members_at), (&patch.edge_colours, edges_at), (&patch.hinge_colours, hinges_at)];
        ranges.into_iter().flat_map(|(range, at)| [at + range.start, at + range.end])
    });
    let hinge_starts = schedule.hinges.starts.iter().map(|start| start + schedule.edges.constraints.len() as u32);
    headers.chain(schedule.members.iter().chain(&schedule.edges.starts).copied()).chain(hinge_starts).collect()
}
