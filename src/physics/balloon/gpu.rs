//! The GPU program and buffer for balloons. Each balloon has one workgroup.

use crate::compute::device::layout::shader_structs;
use crate::compute::device::shader::wgsl;
use crate::compute::device::{Buffers, Gpu};
use crate::error::Result;
use crate::solver::gpu::programs::Program;
use crate::world::CoupledParticles;

pub const INFLATE: Program = Program::new(
    "inflate",
    wgsl![
        "solver/coupled",
        "solver/substep",
        "solver/surface_mesh",
        "tear/kernel",
        "tear/candidates",
        "balloon/kernel",
        "balloon/rigid",
        "balloon/pass"
    ],
);

shader_structs! {
    Balloon { slots: [u32; 2], volumes: [f32; 2], candidate: u32, since: f32 }
}

pub fn buffers(gpu: &Gpu, coupled: &CoupledParticles) -> Result<Buffers> {
    let balloons = coupled.balloons.iter().map(|balloon| Balloon {
        slots: [balloon.slots.start, balloon.slots.end],
        volumes: balloon.volumes.map(|volume| volume as f32),
        candidate: balloon.candidate.unwrap_or(u32::MAX),
        since: balloon.since as f32,
    });
    Ok([("balloons", gpu.storage_with("balloons", &Vec::from_iter(balloons))?)].into())
}
