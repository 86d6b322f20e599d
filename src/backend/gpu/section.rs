//! A run of patches whose edges, and then hinges, fit one binding.

use std::ops::Range;

use wgpu::Buffer;

use super::layouts;
use crate::device::Gpu;
use crate::device::shader::{Resources, buffers};
use crate::error::Result;
use crate::model::Pool;
use crate::model::schedule::{Constraint, NO_WIRING};

pub struct Section {
    pub patches: Range<u32>,
    /// Their numbers in the schedule.
    pub edges: Range<usize>,
    pub hinges: Range<usize>,
    /// How many of them can tear.
    pub wired: u32,
    pub multipliers: Buffer,
    constraints: Buffer,
    wirings: Buffer,
}

impl Section {
    /// Each has `chunk` constraints at most, unless it is one patch, and fewer if the device cannot bind so many.
    pub fn all(gpu: &Gpu, pool: &Pool, chunk: usize) -> Result<Vec<Self>> {
        let (schedule, mut sections, mut first) = (&pool.schedule, Vec::new(), 0);
        let mut most_constraints = chunk.min(gpu.most_in_a_binding::<layouts::Constraint>());
        if !pool.tearing.frays.is_empty() {
            most_constraints = most_constraints.min(gpu.most_in_a_binding::<layouts::Wiring>());
        }
        // Each patch is a workgroup of one dispatch.
        let most_patches = gpu.device.limits().max_compute_workgroups_per_dimension as usize;
        let size = |patches: Range<usize>| {
            schedule.spans(&schedule.patches[patches]).map(|span| span.len()).iter().sum::<usize>()
        };
        let fits = |patches: Range<usize>| patches.len() <= most_patches && size(patches) <= most_constraints;
        while first < schedule.patches.len() {
            let end =
                (first + 2..=schedule.patches.len()).take_while(|&end| fits(first..end)).last().unwrap_or(first + 1);
            let ([edges, hinges], count) = (schedule.spans(&schedule.patches[first..end]), size(first..end));
            let mut wirings: Vec<_> =
                (0..).zip(&schedule.edges.constraints[edges.clone()]).filter_map(|each| wiring(pool, each)).collect();
            wirings.extend(
                (edges.len() as u32..)
                    .zip(&schedule.hinges.constraints[hinges.clone()])
                    .filter_map(|each| wiring(pool, each)),
            );
            sections.push(Self {
                patches: first as u32..end as u32,
                edges,
                hinges,
                wired: wirings.len() as u32,
                multipliers: gpu.storage::<[f32; 2]>("multipliers", count)?,
                constraints: gpu.storage::<layouts::Constraint>("edges and hinges", count)?,
                wirings: gpu.storage_with("edges and hinges that can tear", &wirings)?,
            });
            first = end;
        }
        Ok(sections)
    }

    pub fn write(&self, gpu: &Gpu, pool: &Pool) {
        let edges = pool.schedule.edges.constraints[self.edges.clone()].iter().map(layouts::Constraint::from);
        let own: Vec<_> =
            edges.chain(pool.schedule.hinges.constraints[self.hinges.clone()].iter().map(Into::into)).collect();
        gpu.write(&self.constraints, 0, &own);
    }

    pub fn resources(&self) -> Resources<'_> {
        buffers([("constraints", &self.constraints), ("multipliers", &self.multipliers), ("wirings", &self.wirings)])
    }
}

fn wiring<const N: usize>(pool: &Pool, (number, constraint): (u32, &Constraint<u16, N>)) -> Option<layouts::Wiring> {
    let own = (constraint.wiring != NO_WIRING).then(|| pool.tearing.wirings[constraint.wiring as usize])?;
    let offset =
        |at: usize| u32::from(constraint.particles[at % N]).wrapping_sub(pool.skin.corners[own.corners[at] as usize]);
    let home = constraint.particles[0].into();
    Some(layouts::Wiring {
        corners: own.corners,
        offsets: std::array::from_fn(offset),
        twins: own.twins,
        constraint: number,
        home,
    })
}
