//! The GPU programs and layout for the air.

use super::kernel;
use crate::compute::device::layout::shader_structs;
use crate::compute::device::shader::wgsl;
use crate::solver::gpu::programs::Program;

const SOURCE: &str = wgsl!["solver/coupled", "solver/substep", "solver/surface_mesh", "air/vertex", "air/pass"];
pub const SUM_AREAS: Program = Program::new("sum_areas", SOURCE);
pub const APPLY_AIR: Program = Program::new("apply_air", SOURCE);

shader_structs! {
    Aerodynamics from kernel::Aerodynamics<f64> { face: f32, lift: f32, skin_friction: f32, body_drag: f32, scoop: f32 }
}
