//! The GPU programs and buffer for the air.

use crate::compute::device::layout::shader_structs;
use crate::compute::device::shader::wgsl;
use crate::compute::device::{Buffers, Gpu};
use crate::error::Result;
use crate::solver::gpu::programs::Program;
use crate::world::CoupledParticles;

const SOURCE: &str = wgsl!["solver/coupled", "solver/substep", "solver/surface_mesh", "air/pass"];
pub const SUM_AREAS: Program = Program::new("sum_areas", SOURCE);
pub const APPLY_AIR: Program = Program::new("apply_air", SOURCE);

shader_structs! {
    Aerodynamics { face: f32, lift: f32, skin_friction: f32, body_drag: f32, scoop: f32 }
}

pub fn buffers(gpu: &Gpu, coupled: &CoupledParticles) -> Result<Buffers> {
    let each = coupled.aerodynamics.iter().map(|aero| aero.cast::<f32>());
    let each = each.map(|aero| Aerodynamics {
        face: aero.face,
        lift: aero.lift,
        skin_friction: aero.skin_friction,
        body_drag: aero.body_drag,
        scoop: aero.scoop,
    });
    Ok([("aerodynamics", gpu.storage_with("vertices in the air", &Vec::from_iter(each))?)].into())
}
