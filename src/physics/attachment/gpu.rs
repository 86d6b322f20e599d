//! The GPU program and buffer for attachments.

use super::{MOST_ATTACHED, SlotAttachment};
use crate::compute::device::layout::shader_structs;
use crate::compute::device::shader::wgsl;
use crate::compute::device::{Buffers, Gpu};
use crate::error::Result;
use crate::solver::gpu::programs::Program;

pub const ATTACH: Program = Program::new("attach", wgsl!["solver/body", "attachment/kernel", "attachment/pass"]);

shader_structs! {
    Attachment { goal: [f32; 3], reach: f32, slot: u32, padding: [u32; 3] }
}

pub fn buffers(gpu: &Gpu) -> Result<Buffers> {
    Ok([("attachments", gpu.storage::<Attachment>("attachments", MOST_ATTACHED)?)].into())
}

pub fn write(gpu: &Gpu, buffers: &Buffers, attachments: &[SlotAttachment]) {
    let each = attachments.iter().map(|each| Attachment {
        goal: each.target.as_vec3().into(),
        reach: each.reach as f32,
        slot: each.slot,
        padding: [0; 3],
    });
    gpu.write(&buffers["attachments"], 0, &Vec::from_iter(each));
}
