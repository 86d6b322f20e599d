//! The layout of a model and its particles in device buffers.

use std::ops::Range;

use wgpu::Buffer;

use super::coupled::CoupledStorage;
use super::layouts::{self, heads_and_tails, widen};
use super::surroundings::Surroundings;
use crate::compute::device::shader::{Resources, buffers, resources_of};
use crate::compute::device::{Buffers, Gpu, Pending, Uniform};
use crate::error::{Error, Result};
use crate::memory;
use crate::physics::contact::gpu::ContactStorage;
use crate::physics::dust_contact::gpu::DustStorage;
use crate::physics::fabric_contact::gpu::FabricStorage;
use crate::physics::follow::gpu::Follower;
use crate::physics::particles::gpu::{Births, Nozzle};
use crate::physics::rigid::gpu::RigidStorage;
use crate::physics::{Particle, attachment, collider, pin_target, wind_zone};
use crate::solver::plan::{Pass, pieces};
use crate::text::{bytes, grouped};
use crate::world::{Body, Home, Model};

/// Every buffer that the passes of one model bind.
pub struct Storage {
    pub around: Surroundings,
    pub bodies: Vec<BodyStorage>,
    pub coupled: CoupledStorage,
    pub contact: Option<ContactStorage>,
    pub fabric: Option<FabricStorage>,
    pub dust: Option<DustStorage>,
    pub rigid: Option<RigidStorage>,
    /// The attachments, the pins' targets and the wind zones.
    pub control: Buffers,
}

/// One body's particle buffers and uniforms.
pub struct BodyStorage {
    pub spans: Vec<Span>,
    pub ring: Uniform<layouts::Ring>,
    pub births: Uniform<Births>,
    /// The integrator whose form the carried velocities are in, for measurements.
    pub carried_by: Uniform<u32>,
    nozzle: Buffer,
}

/// A run of a body's slots that lies in one binding: a chunk of a free body, or all of a coupled body.
pub struct Span {
    pub slots: Range<u32>,
    /// Where in the buffers the run starts.
    pub first: u32,
    /// Each particle's position and the x of its carried velocity. `tails` has the y and z.
    pub heads: Buffer,
    tails: Buffer,
    weights: Buffer,
}

impl Storage {
    /// A model that is past the device's limits or its memory is refused before any of it is allocated.
    pub fn new(gpu: &Gpu, model: &Model, chunk: u32) -> Result<Self> {
        let needed = gpu.bytes_needed(|gpu| Self::allocate(gpu, model, chunk))?;
        let room = match gpu.has_own_memory {
            _ if needed < memory::RESERVE => None,
            true => gpu.local_memory(),
            false => Some(memory::free()),
        };
        if let Some(room) = room.filter(|&room| room < needed) {
            let count: u64 = model.bodies.iter().map(|body| u64::from(body.room())).sum();
            let fitting = grouped((count as f64 * room as f64 / needed as f64) as u64);
            let [needed, room] = [needed, room].map(|size| bytes(size as f64));
            let cause = format!("{} particles need {needed} of memory, and {} has {room}", grouped(count), gpu.name);
            return Err(Error::at("", format!("{cause}; at most {fitting} would fit")));
        }
        Self::allocate(gpu, model, chunk)
    }

    fn allocate(gpu: &Gpu, model: &Model, chunk: u32) -> Result<Self> {
        let mut coupled = CoupledStorage::new(gpu, model, chunk)?;
        coupled.buffers.extend(collider::face::gpu::buffers(gpu, model)?);
        coupled.buffers.insert("followers", gpu.storage_as::<Follower>("vertices that follow", &model.followers)?);
        let around = Surroundings::new(gpu, model)?;
        let bodies =
            model.bodies.iter().map(|body| BodyStorage::new(gpu, body, &coupled, chunk)).collect::<Result<_>>()?;
        let control = Buffers::from([
            ("attachments", gpu.storage::<attachment::gpu::Attachment>("attachments", attachment::MOST_ATTACHED)?),
            ("pin_targets", gpu.storage::<pin_target::gpu::PinTarget>("pins", model.coupled_pins())?),
            ("zones", gpu.storage::<wind_zone::gpu::Zone>("wind zones", wind_zone::MOST_WIND_ZONES)?),
        ]);
        let contact = model.contacts.as_ref().map(|contacts| ContactStorage::new(gpu, contacts)).transpose()?;
        let fabric = model.fabric_contact.as_ref().map(|fabric| FabricStorage::new(gpu, model, fabric, chunk));
        let dust = model.dust_contact.as_ref().map(|dust| DustStorage::new(gpu, model, dust, chunk)).transpose()?;
        let rigid = (!model.rigid.is_empty()).then(|| RigidStorage::new(gpu, model, &around.starts)).transpose()?;
        Ok(Self { around, bodies, coupled, contact, fabric: fabric.transpose()?, dust, rigid, control })
    }

    /// Cuts passes into the runs that share their dispatches. Only those of [islands](super::islands) are longer than one.
    pub fn runs<'a>(&self, model: &Model, mut passes: &'a [Pass]) -> Vec<&'a [Pass]> {
        let next = || {
            let length = self.coupled.islands.as_ref().map_or(0, |islands| islands.run_length(model, passes));
            passes.split_off(..length.max(1))
        };
        std::iter::from_fn(next).collect()
    }

    pub fn span_resources<'a>(&'a self, body: usize, span: &'a Span) -> Resources<'a> {
        let body = &self.bodies[body];
        let own = buffers([
            ("pair_forces", &self.coupled.buffers["pair_forces"]),
            ("ring", &body.ring.buffer),
            ("births", &body.births.buffer),
            ("carried_by", &body.carried_by.buffer),
            ("nozzle", &body.nozzle),
            ("heads", &span.heads),
            ("tails", &span.tails),
            ("weights", &span.weights),
        ]);
        [self.around.resources(), resources_of(&self.control), own].concat()
    }

    pub fn coupled_resources(&self) -> Resources<'_> {
        [self.around.resources(), resources_of(&self.coupled.buffers)].concat()
    }
}

pub fn particle_buffers(gpu: &Gpu, count: usize) -> Result<(Buffer, Buffer)> {
    Ok((gpu.storage::<[f32; 4]>("positions", count)?, gpu.storage::<[f32; 2]>("velocities", count)?))
}

impl BodyStorage {
    fn new(gpu: &Gpu, body: &Body, coupled: &CoupledStorage, chunk: u32) -> Result<Self> {
        let chunk_of = |slots: Range<u32>| {
            let (heads, tails) = particle_buffers(gpu, slots.len())?;
            let own = body.weights.get(slots.start as usize..slots.end as usize).unwrap_or(&body.weights);
            Ok(Span { slots, first: 0, heads, tails, weights: gpu.storage_as::<layouts::Weight>("masses", own)? })
        };
        let spans = match body.home {
            Home::Coupled { first, .. } => {
                let [heads, tails, weights] = ["heads", "tails", "weights"].map(|name| coupled.buffers[name].clone());
                vec![Span { slots: 0..body.room(), first, heads, tails, weights }]
            }
            Home::Free => pieces(body.slots, chunk.into()).map(chunk_of).collect::<Result<_>>()?,
        };
        let nozzle = gpu.uniform(body.emitter().map_or_else(Nozzle::default, |emitter| emitter.nozzle.into()));
        Ok(Self { spans, ring: Uniform::new(gpu), births: Uniform::new(gpu), carried_by: Uniform::new(gpu), nozzle })
    }

    /// Each span that overlaps `slots`, with the slots in the overlap.
    pub fn spans_over(&self, slots: &Range<u32>) -> impl Iterator<Item = (&Span, Range<u32>)> {
        let shared =
            self.spans.iter().map(|span| (span, span.slots.start.max(slots.start)..span.slots.end.min(slots.end)));
        shared.filter(|(_, slots)| !slots.is_empty())
    }

    pub fn write(&self, gpu: &Gpu, first_slot: u32, particles: &[Particle<f64>]) {
        for (span, slots) in self.spans_over(&(first_slot..first_slot + particles.len() as u32)) {
            let (heads, tails): (Vec<_>, Vec<_>) =
                particles[(slots.start - first_slot) as usize..][..slots.len()].iter().map(heads_and_tails).unzip();
            gpu.write(&span.heads, span.place(slots.start) as usize, &heads);
            gpu.write(&span.tails, span.place(slots.start) as usize, &tails);
        }
    }

    pub fn read(&self, gpu: &Gpu, slots: &Range<u32>) -> Pending<Vec<Particle<f64>>> {
        Pending::concat(self.spans_over(slots).map(|(span, slots)| {
            let first = span.place(slots.start) as usize;
            let heads = gpu.read::<[f32; 4]>(&span.heads, first, slots.len());
            let tails = gpu.read::<[f32; 2]>(&span.tails, first, slots.len());
            let join = |([x, y, z, u], [v, w]): ([f32; 4], [f32; 2])| Particle {
                position: widen([x, y, z]),
                carried: widen([u, v, w]),
            };
            heads.zip(tails).map(move |(heads, tails)| heads.into_iter().zip(tails).map(join).collect())
        }))
    }
}

impl Span {
    /// Where in the buffers a slot is.
    pub fn place(&self, slot: u32) -> u32 {
        self.first + slot - self.slots.start
    }
}
