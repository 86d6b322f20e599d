//! The pool on the device.

use std::ops::Range;

use wgpu::Buffer;

use super::layouts::{self, widen};
use super::storage::particle_buffers;
use crate::backend::Scratch;
use crate::device::Gpu;
use crate::device::shader::{Resources, buffers};
use crate::error::{Error, Result};
use crate::kernel::force::Pull;
use crate::model::Pool;
use crate::model::schedule::Schedule;
use crate::text::grouped;

pub const PATCH_WORDS: u32 = 6;

pub struct PoolStorage {
    pub heads: Buffer,
    pub tails: Buffer,
    pub joints: Buffer,
    probes: Buffer,
    spring_starts: Buffer,
    springs: Buffer,
    members: Buffer,
    progress: Buffer,
    proposals: Buffer,
    table: Buffer,
    pub sections: Vec<Section>,
}

/// A run of patches whose edges, and then hinges, fit one binding.
pub struct Section {
    pub patches: Range<u32>,
    /// Their numbers in the schedule.
    pub edges: Range<usize>,
    pub hinges: Range<usize>,
    constraints: Buffer,
    multipliers: Buffer,
}

impl Section {
    fn all(gpu: &Gpu, schedule: &Schedule, most: usize) -> Result<Vec<Self>> {
        let (mut sections, mut first) = (Vec::new(), 0);
        let size = |patches: Range<usize>| {
            schedule.spans(&schedule.patches[patches]).map(|span| span.len()).iter().sum::<usize>()
        };
        while first < schedule.patches.len() {
            let end = (first + 2..=schedule.patches.len())
                .take_while(|&end| size(first..end) <= most)
                .last()
                .unwrap_or(first + 1);
            let [edges, hinges] = schedule.spans(&schedule.patches[first..end]);
            let own = schedule.edges.constraints[edges.clone()].iter().map(layouts::Constraint::from);
            let own: Vec<_> = own.chain(schedule.hinges.constraints[hinges.clone()].iter().map(Into::into)).collect();
            let (constraints, multipliers) =
                (gpu.storage_with("edges and hinges", &own)?, gpu.storage::<f32>("multipliers", own.len())?);
            sections.push(Self { patches: first as u32..end as u32, edges, hinges, constraints, multipliers });
            first = end;
        }
        Ok(sections)
    }

    pub fn resources(&self) -> Resources<'_> {
        buffers([("constraints", &self.constraints), ("multipliers", &self.multipliers)])
    }
}

impl PoolStorage {
    pub fn new(gpu: &Gpu, pool: &Pool, chunk: u32) -> Result<Self> {
        let (count, schedule) = (pool.members.len(), &pool.schedule);
        let most = gpu.device.limits().max_storage_buffer_binding_size / size_of::<layouts::Motion>() as u64;
        if count as u64 > most {
            let (count, most) = (grouped(count as u64), grouped(most));
            return Err(Error::Input(format!(
                "{} cannot bind {count} vertices at once; at most {most} would fit, or use --backend cpu",
                gpu.name
            )));
        }
        let members = pool.members.iter().enumerate().map(|(slot, member)| layouts::Member {
            tethers: pool.tethers.get(slot).map_or_else(Default::default, |tethers| tethers.map(Into::into)),
            radius: member.radius as f32,
            mass: member.mass as f32,
            bullet: member.bullet.into(),
        });
        let at_rest = pool
            .members
            .iter()
            .map(|member| layouts::Progress { displacement: [0.0; 3], inverse_mass: member.inverse_mass as f32 });
        let (heads, tails) = particle_buffers(gpu, count)?;
        let anchors: Vec<[f32; 4]> = pool.anchors.iter().map(|anchor| anchor.as_vec3().extend(0.0).into()).collect();
        gpu.write(&heads, pool.body_slots as usize, &anchors);
        let springs: Vec<layouts::SpringEnd> = pool.springs.items.iter().map(Into::into).collect();
        Ok(Self {
            heads,
            tails,
            joints: gpu.storage::<layouts::Pull>("forces", pool.joint_slots())?,
            probes: gpu.storage::<layouts::Motion>("probes", pool.joint_slots())?,
            spring_starts: gpu.storage_with("springs", &pool.springs.starts[..=pool.joint_slots()])?,
            springs: gpu.storage_with("springs", &springs)?,
            sections: Section::all(gpu, schedule, chunk as usize)?,
            members: gpu.storage_with("tethers", &members.collect::<Vec<_>>())?,
            progress: gpu.storage_with("displacements", &at_rest.collect::<Vec<_>>())?,
            proposals: gpu.storage::<layouts::Motion>("proposals", count)?,
            table: gpu.storage_with("patches", &table(schedule))?,
        })
    }

    pub fn resources(&self) -> Resources<'_> {
        buffers([
            ("heads", &self.heads),
            ("tails", &self.tails),
            ("members", &self.members),
            ("progress", &self.progress),
            ("proposals", &self.proposals),
            ("table", &self.table),
            ("probes", &self.probes),
            ("joints", &self.joints),
            ("spring_starts", &self.spring_starts),
            ("springs", &self.springs),
        ])
    }

    pub fn read_joints(&self, gpu: &Gpu, slots: Range<u32>) -> Result<Vec<Pull<f64>>> {
        Ok(gpu
            .read::<layouts::Pull>(&self.joints, slots.start as usize, slots.len())?
            .into_iter()
            .map(Into::into)
            .collect())
    }

    pub fn read_scratch(&self, gpu: &Gpu, pool: &Pool) -> Result<Scratch> {
        let (count, mut edges, mut hinges) = (pool.members.len(), Vec::<f32>::new(), Vec::<f32>::new());
        for section in &self.sections {
            edges.extend(gpu.read::<f32>(&section.multipliers, 0, section.edges.len())?);
            hinges.extend(gpu.read::<f32>(&section.multipliers, section.edges.len(), section.hinges.len())?);
        }
        let progress: Vec<layouts::Progress> = gpu.read(&self.progress, 0, count)?;
        Ok(Scratch {
            probes: gpu
                .read::<layouts::Motion>(&self.probes, 0, pool.joint_slots())?
                .into_iter()
                .map(Into::into)
                .collect(),
            joints: self.read_joints(gpu, 0..pool.joint_slots() as u32)?,
            proposals: gpu.read::<layouts::Motion>(&self.proposals, 0, count)?.into_iter().map(Into::into).collect(),
            displacements: progress.iter().map(|so_far| widen(so_far.displacement)).collect(),
            multipliers: edges.into_iter().chain(hinges).map(Into::into).collect(),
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
    headers
        .chain(schedule.members.iter().chain(&schedule.edges.starts).chain(&schedule.hinges.starts).copied())
        .collect()
}
