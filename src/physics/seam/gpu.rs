//! The GPU program and buffers for seams.

use crate::compute::device::layout::shader_structs;
use crate::compute::device::shader::wgsl;
use crate::compute::device::{Buffers, Gpu};
use crate::error::Result;
use crate::solver::gpu::programs::Program;
use crate::world::CoupledParticles;

pub const SEW: Program = Program::new("sew", wgsl!["solver/coupled", "solver/substep", "seam/kernel", "seam/pass"]);

shader_structs! {
    Stitch { members: [u32; 2], open: f32, duration: f32, since: f32, padding: u32 }
}

pub fn buffers(gpu: &Gpu, coupled: &CoupledParticles) -> Result<Buffers> {
    let mut stitches = Vec::new();
    let mut stitched = Vec::<u32>::new();
    for stitch in &coupled.stitches {
        let members = [stitched.len(), stitched.len() + stitch.slots.len()].map(|at| at as u32);
        stitches.push(Stitch {
            members,
            open: stitch.open as f32,
            duration: stitch.duration as f32,
            since: stitch.since as f32,
            padding: 0,
        });
        stitched.extend(&stitch.slots);
    }
    Ok([("stitches", gpu.storage_with("seams", &stitches)?), ("stitched", gpu.storage_with("seams", &stitched)?)]
        .into())
}
