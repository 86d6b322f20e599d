//! The GPU programs, buffers and readback for tearing.

use std::sync::Arc;

use super::{TearRanges, TearRecord, Tears, kernel};
use crate::compute::device::layout::shader_structs;
use crate::compute::device::shader::wgsl;
use crate::compute::device::{Buffers, Dispatch, Gpu, Pending};
use crate::error::Result;
use crate::solver::gpu::dispatch::Dispatcher;
use crate::solver::gpu::layouts::{Vec3f, widen};
use crate::solver::gpu::programs::{PARTICLE_GROUP, Program};
use crate::solver::plan::Substep;
use crate::solver::schedule::{Constraint, NO_CORNER_MAP};
use crate::world::{CoupledParticles, Model};

const SOURCE: &str = wgsl!["solver/coupled", "solver/surface_mesh", "tear/kernel", "tear/candidates", "tear/pass"];
pub const STRAIN: Program = Program::new("strain", SOURCE);
const SPLIT: Program = Program::new("split_vertices", SOURCE);
pub const REWEIGH: Program = Program::new("reweigh", SOURCE);
const REMAP_CORNERS: Program = Program::new("remap_corners", SOURCE);

shader_structs! {
    ProposedSplit { span: Vec3f, strain: f32, slot: u32, leaving: u32, padding: [u32; 2] }
    TearCandidate { proposed_split: ProposedSplit, slot: u32, limit: f32, first_candidate_of_body: u32, body_has_torn: u32, born: [u32; 3], is_out_of_spares: u32 }
    SplitPlanes { rests: [f32; 2], sides: [u32; 2], candidate: u32, mass: f32 }
    CornerMap { corners: [u32; 4], offsets: [u32; 4], twins: [u32; 4], entry: u32, home: u32, padding: [u32; 2] }
}

pub fn buffers(gpu: &Gpu, coupled: &CoupledParticles) -> Result<Buffers> {
    let split_planes = coupled.tearing.split_planes.iter().map(|planes| SplitPlanes {
        rests: planes.rests.map(|rest| rest as f32),
        sides: planes.sides,
        candidate: planes.candidate,
        mass: planes.mass as f32,
    });
    let candidates = gpu.storage::<TearCandidate>("vertices that can tear", coupled.tearing.candidates.len())?;
    let split_planes = gpu.storage_with("corners that can tear", &Vec::from_iter(split_planes))?;
    Ok([("candidates", candidates), ("split_planes", split_planes)].into())
}

/// Uploads the tear candidates and their records. `coupled` must already have these tears applied.
pub fn write(gpu: &Gpu, buffers: &Buffers, coupled: &CoupledParticles, tears: &Tears) {
    let each = coupled.tearing.candidates.iter().zip(&tears.records).zip(coupled.tearing.torn_bodies(tears));
    let candidates = each.map(|((candidate, record), has_torn)| TearCandidate {
        proposed_split: Default::default(),
        slot: candidate.slot,
        limit: candidate.limit as f32,
        first_candidate_of_body: candidate.first_candidate_of_body,
        body_has_torn: has_torn.into(),
        born: record.born,
        is_out_of_spares: record.is_out_of_spares.into(),
    });
    gpu.write(&buffers["candidates"], 0, &Vec::from_iter(candidates));
}

pub fn read_tears(gpu: &Gpu, buffers: &Buffers, model: Arc<Model>, ranges: TearRanges) -> Pending<Tears> {
    let corners = gpu.read::<u32>(&buffers["corners"], ranges.corners.start, ranges.corners.len());
    let candidates =
        gpu.read::<TearCandidate>(&buffers["candidates"], ranges.candidates.start, ranges.candidates.len());
    let records =
        candidates.map_each(|each| TearRecord { born: each.born, is_out_of_spares: each.is_out_of_spares != 0 });
    corners.zip(records).map(move |(corners, records)| {
        let untorn = &model.coupled.surface_mesh.corners[ranges.corners];
        let copies = corners.iter().zip(untorn).map(|(now, whole)| (now - whole) as u8);
        Tears { copies: copies.collect(), records }
    })
}

pub fn read_proposed_splits(gpu: &Gpu, buffers: &Buffers, count: usize) -> Pending<Vec<kernel::ProposedSplit<f64>>> {
    gpu.read(&buffers["candidates"], 0, count).map_each(|candidate: TearCandidate| {
        let ProposedSplit { span, strain, slot, leaving, .. } = candidate.proposed_split;
        kernel::ProposedSplit { strain: strain.into(), span: widen(span), slot, leaving }
    })
}

/// What the GPU needs to point a constraint at the pieces of its split vertices. `entry` is where the constraint starts in
/// its section. None if it cannot tear.
pub fn corner_map(coupled: &CoupledParticles, entry: u32, constraint: &Constraint<u16>) -> Option<CornerMap> {
    let super::CornerMap { corners, twins } = (constraint.corner_map != NO_CORNER_MAP)
        .then(|| coupled.tearing.corner_maps[constraint.corner_map as usize])?;
    let places = constraint.particles();
    let offsets = std::array::from_fn(|at| {
        u32::from(places[at % places.len()]).wrapping_sub(coupled.surface_mesh.corners[corners[at] as usize])
    });
    Some(CornerMap { corners, offsets, twins: bytemuck::cast(twins), entry, home: places[0].into(), padding: [0; 2] })
}

impl Dispatcher<'_> {
    pub fn split(&mut self) -> Vec<Dispatch> {
        let count = self.model.coupled.tearing.candidates.len();
        let mut all = self.over(SPLIT, Substep::default(), count);
        all.extend(self.over(REWEIGH, Substep::default(), count));
        for section in self.storage.coupled.sections.iter().filter(|section| section.tearable_count > 0) {
            let workgroups = section.tearable_count.div_ceil(PARTICLE_GROUP);
            all.extend(self.on_coupled(REMAP_CORNERS, Vec::new(), section.resources(), 0_u32, workgroups));
        }
        all
    }
}
