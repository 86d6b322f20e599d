//! The pool on the device.

use std::ops::Range;

use wgpu::Buffer;

use super::layouts::{self, widen};
use super::storage::particle_buffers;
use crate::backend::Scratch;
use crate::device::Gpu;
use crate::device::shader::{Resources, buffers};
use crate::error::Result;
use crate::kernel::force::Pull;
use crate::model::Pool;
use crate::model::schedule::Schedule;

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
    constraints: Buffer,
    multipliers: Buffer,
}

impl PoolStorage {
    pub fn new(gpu: &Gpu, pool: &Pool) -> Result<Self> {
        let (count, schedule) = (pool.members.len(), &pool.schedule);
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
        let edges = schedule.edges.constraints.iter().map(layouts::Constraint::from);
        let constraints: Vec<_> = edges.chain(schedule.hinges.constraints.iter().map(Into::into)).collect();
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
            constraints: gpu.storage_with("edges and hinges", &constraints)?,
            multipliers: gpu.storage::<f32>("multipliers", constraints.len())?,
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
            ("constraints", &self.constraints),
            ("multipliers", &self.multipliers),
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
        let (count, constraints) = (pool.members.len(), pool.schedule.constraint_count());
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
