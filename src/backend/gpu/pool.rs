//! The pool on the device.

use std::ops::Range;

use wgpu::Buffer;

use super::layouts::{self, widen};
use super::section::Section;
use super::skin::SkinStorage;
use super::storage::particle_buffers;
use crate::backend::{MOST_HELD, Scratch};
use crate::device::Gpu;
use crate::device::shader::{Resources, buffers};
use crate::error::{Error, Result};
use crate::kernel::force::Pull;
use crate::model::{Pool, Tears};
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
    pub skin: SkinStorage,
    pub weights: Buffer,
    pub grip: Buffer,
    /// Where in the table the edges' lags start, and the hinges'.
    pub lags: [u32; 2],
}

impl PoolStorage {
    pub fn new(gpu: &Gpu, pool: &Pool, chunk: u32) -> Result<Self> {
        let count = pool.members.len();
        let most = gpu.most_in_a_binding::<layouts::Motion>();
        if count > most {
            let (count, most) = (grouped(count as u64), grouped(most as u64));
            return Err(Error::Input(format!(
                "{} cannot bind {count} vertices at once; at most {most} would fit, or use --backend cpu",
                gpu.name
            )));
        }
        let (heads, tails) = particle_buffers(gpu, count)?;
        let anchors: Vec<[f32; 4]> = pool.anchors.iter().map(|anchor| anchor.as_vec3().extend(0.0).into()).collect();
        gpu.write(&heads, pool.body_slots as usize, &anchors);
        let springs: Vec<layouts::SpringEnd> = pool.springs.items.iter().map(Into::into).collect();
        let (table, lags) = table(pool);
        Ok(Self {
            heads,
            tails,
            joints: gpu.storage::<layouts::Pull>("forces", pool.joint_slots())?,
            probes: gpu.storage::<layouts::Motion>("probes", pool.joint_slots())?,
            spring_starts: gpu.storage_with("springs", &pool.springs.starts[..=pool.joint_slots()])?,
            springs: gpu.storage_with("springs", &springs)?,
            sections: Section::all(gpu, pool, chunk as usize)?,
            skin: SkinStorage::new(gpu, pool)?,
            weights: gpu.storage::<layouts::Weight>("masses", count)?,
            grip: gpu.storage::<layouts::Held>("held particles", MOST_HELD)?,
            lags,
            members: gpu.storage::<layouts::Member>("tethers", count)?,
            progress: gpu.storage::<layouts::Progress>("displacements", count)?,
            proposals: gpu.storage::<layouts::Motion>("proposals", count)?,
            table: gpu.storage_with("patches", &table)?,
        })
    }

    /// Fills in all that tearing can change. `pool` has these tears in it.
    pub fn write(&self, gpu: &Gpu, pool: &Pool, tears: &Tears) {
        let members = pool.members.iter().enumerate().map(|(slot, member)| layouts::Member {
            tethers: pool.tethers.get(slot).map_or_else(Default::default, |tethers| tethers.map(Into::into)),
            radius: member.radius as f32,
            bullet: member.bullet.into(),
            inverse_mass: member.inverse_mass as f32,
        });
        let weights = pool
            .members
            .iter()
            .map(|member| layouts::Weight { mass: member.mass as f32, inverse_mass: member.inverse_mass as f32 });
        let at_rest = weights
            .clone()
            .map(|weight| layouts::Progress { displacement: [0.0; 3], inverse_mass: weight.inverse_mass });
        gpu.write(&self.members, 0, &members.collect::<Vec<_>>());
        gpu.write(&self.progress, 0, &at_rest.collect::<Vec<_>>());
        gpu.write(&self.weights, 0, &weights.collect::<Vec<_>>());
        self.sections.iter().for_each(|section| section.write(gpu, pool));
        self.skin.write(gpu, pool, tears);
    }

    pub fn resources(&self) -> Resources<'_> {
        let own = buffers([
            ("weights", &self.weights),
            ("grip", &self.grip),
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
        ]);
        [own, self.skin.resources()].concat()
    }

    pub fn read_joints(&self, gpu: &Gpu, slots: Range<u32>) -> Result<Vec<Pull<f64>>> {
        Ok(gpu
            .read::<layouts::Pull>(&self.joints, slots.start as usize, slots.len())?
            .into_iter()
            .map(Into::into)
            .collect())
    }

    pub fn read_scratch(&self, gpu: &Gpu, pool: &Pool) -> Result<Scratch> {
        let (count, mut edges, mut hinges) = (pool.members.len(), Vec::new(), Vec::new());
        for section in &self.sections {
            edges.extend(gpu.read::<[f32; 2]>(&section.multipliers, 0, section.edges.len())?);
            hinges.extend(gpu.read::<[f32; 2]>(&section.multipliers, section.edges.len(), section.hinges.len())?);
        }
        let progress: Vec<layouts::Progress> = gpu.read(&self.progress, 0, count)?;
        Ok(Scratch {
            points: Vec::new(),
            probes: gpu
                .read::<layouts::Motion>(&self.probes, 0, pool.joint_slots())?
                .into_iter()
                .map(Into::into)
                .collect(),
            areas: self.skin.read_areas(gpu, pool)?,
            wishes: self.skin.read_wishes(gpu, pool)?,
            joints: self.read_joints(gpu, 0..pool.joint_slots() as u32)?,
            proposals: gpu.read::<layouts::Motion>(&self.proposals, 0, count)?.into_iter().map(Into::into).collect(),
            displacements: progress.iter().map(|so_far| widen(so_far.displacement)).collect(),
            multipliers: edges.into_iter().chain(hinges).map(|both| both.map(f64::from)).collect(),
        })
    }
}

/// The schedule as `shaders/pass/project.wgsl` reads it, and where its lags start.
fn table(pool: &Pool) -> (Vec<u32>, [u32; 2]) {
    let schedule = &pool.schedule;
    let members_at = schedule.patches.len() as u32 * PATCH_WORDS;
    let edges_at = members_at + schedule.members.len() as u32;
    let hinges_at = edges_at + schedule.edges.starts.len() as u32;
    let headers = schedule.patches.iter().flat_map(|patch| {
        let ranges = [(&patch.members, members_at), (&patch.edge_colours, edges_at), (&patch.hinge_colours, hinges_at)];
        ranges.into_iter().flat_map(|(range, at)| [at + range.start, at + range.end])
    });
    let mut table: Vec<u32> = headers
        .chain(schedule.members.iter().chain(&schedule.edges.starts).chain(&schedule.hinges.starts).copied())
        .collect();
    let starts = [table.len(), table.len() + 2 * schedule.edges.constraints.len()].map(|start| start as u32);
    let of_edges = schedule.edges.constraints.iter().flat_map(|edge| edge.rules);
    let rules = of_edges.chain(schedule.hinges.constraints.iter().flat_map(|hinge| hinge.rules));
    table.extend(rules.take_while(|_| pool.is_damped).map(|rule| rule.lag.to_bits()));
    (table, starts)
}
