//! The GPU programs and buffers for faces against obstacles.

use crate::compute::device::layout::shader_structs;
use crate::compute::device::shader::{Dispatch, wgsl};
use crate::compute::device::{Buffers, Gpu};
use crate::error::Result;
use crate::geometry::Adjacency;
use crate::physics::tear::kernel::COPIES;
use crate::solver::gpu::dispatch::Dispatcher;
use crate::solver::gpu::programs::Program;
use crate::solver::plan::Substep;
use crate::world::Model;

const SOURCE: &str = wgsl![
    "solver/coupled",
    "solver/substep",
    "solver/surface_mesh",
    "collider/face/feature",
    "collider/face/kernel",
    "collider/face/pass"
];
pub const PUSH_FACES: Program = Program::new("push_faces", SOURCE);
pub const APPLY_PUSHES: Program = Program::new("apply_pushes", SOURCE);

shader_structs! {
    Face { slots: [u32; 3], first_corner: u32, attached: u32 }
    FacePushes { by: [f32; 9], surface: u32 }
}

pub fn buffers(gpu: &Gpu, model: &Model) -> Result<Buffers> {
    let faces =
        model.faces.iter().map(|&super::Face { slots, first_corner, attached }| Face { slots, first_corner, attached });
    // A corner that can tear is listed at every slot that its vertex may come to have.
    let corners = (0..).zip(&model.faces).flat_map(|(number, face)| {
        let copies = if face.first_corner == super::CANNOT_TEAR { 1 } else { COPIES };
        (0..3).flat_map(move |nth| (0..copies).map(move |copy| (face.slots[nth as usize] + copy, 3 * number + nth)))
    });
    let slots = if model.faces.is_empty() { 0 } else { model.coupled.body_slots };
    let fans: Adjacency<u32> = Adjacency::new(slots as usize, corners);
    let fans = Vec::from_iter(fans.starts.iter().map(|start| start + slots + 1).chain(fans.items));
    let label = "triangles that meet colliders";
    Ok(Buffers::from([
        ("face_pushes", gpu.storage::<FacePushes>(label, model.faces.len())?),
        ("faces", gpu.storage_with(label, &Vec::from_iter(faces))?),
        ("face_fans", gpu.storage_with(label, &fans)?),
    ]))
}

impl Dispatcher<'_> {
    pub fn collide_faces(&mut self, substep: Substep) -> Vec<Dispatch> {
        let mut dispatches = self.over(PUSH_FACES, substep, self.model.faces.len());
        dispatches.extend(self.over(APPLY_PUSHES, substep, self.model.coupled.body_slots as usize));
        dispatches
    }
}
