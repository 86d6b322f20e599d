//! The GPU programs and buffers for faces against obstacles.

use super::Faces;
use crate::compute::device::layout::shader_structs;
use crate::compute::device::shader::wgsl;
use crate::compute::device::{Buffers, Dispatch, Gpu};
use crate::error::Result;
use crate::solver::gpu::dispatch::Dispatcher;
use crate::solver::gpu::layouts::Vec3f;
use crate::solver::gpu::programs::Program;
use crate::solver::plan::Substep;
use crate::world::Model;

const SOURCE: &str = wgsl![
    "solver/coupled",
    "solver/substep",
    "solver/surface_mesh",
    "collider/face/feature",
    "collider/face/kernel",
    "collider/face/guard",
    "collider/face/pass"
];
pub const PUSH_VERTICES: Program = Program::new("push_vertices", SOURCE);
pub const CHECK_FACES: Program = Program::new("check_faces", SOURCE);
pub const GUARD_FACES: Program = Program::new("guard_faces", SOURCE);

shader_structs! {
    Face { slots: [u32; 3], first_corner: u32, attached: u32, normal: [f32; 3], carried: [f32; 3], slack: f32, surface: u32, held: u32 }
    Settled { pushed: Vec3f, padding: u32, stopped: Vec3f, padding_after: u32 }
}

pub fn buffers(gpu: &Gpu, model: &Model) -> Result<Buffers> {
    let Faces { all, fans } = &model.faces;
    let faces = all.iter().map(|&super::Face { slots, first_corner, attached }| Face {
        slots,
        first_corner,
        attached,
        ..Face::default()
    });
    let starts = fans.starts.iter().map(|start| start + fans.starts.len() as u32);
    let slots = fans.starts.len() - 1;
    let label = "triangles that meet colliders";
    Ok(Buffers::from([
        ("faces", gpu.storage_with(label, &Vec::from_iter(faces))?),
        ("face_fans", gpu.storage_with(label, &Vec::from_iter(starts.chain(fans.items.iter().copied())))?),
        ("settled", gpu.storage::<Settled>(label, slots)?),
        ("worklist", gpu.storage::<u32>(label, 2 + 3 * all.len() + slots)?),
    ]))
}

impl Dispatcher<'_> {
    pub fn collide_faces(&mut self, substep: Substep) -> Vec<Dispatch> {
        let slots = self.model.coupled.body_slots as usize;
        let counts = [(PUSH_VERTICES, slots), (CHECK_FACES, slots.max(self.model.faces.all.len())), (GUARD_FACES, 1)];
        counts.into_iter().flat_map(|(program, count)| self.over(program, substep, count)).collect()
    }
}
