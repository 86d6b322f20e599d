//! The GPU program and layouts for pins that the caller moves.

use crate::compute::device::Dispatch;
use crate::compute::device::layout::shader_structs;
use crate::compute::device::shader::{resources_of, wgsl};
use crate::solver::gpu::dispatch::Dispatcher;
use crate::solver::gpu::programs::{PARTICLE_GROUP, Program};

pub const MOVE_PINS: Program = Program::new("move_pins", wgsl!["pin_target/kernel", "pin_target/pass"]);

shader_structs! {
    PinTarget from super::PinTarget { goal: [f32; 3], slot: u32 }
    PinJob { count: u32, substeps_left: u32 }
}

impl Dispatcher<'_> {
    pub fn move_pins(&mut self, count: u32, substeps_left: u32) -> Vec<Dispatch> {
        let resources = [self.storage.coupled_resources(), resources_of(&self.storage.control)].concat();
        let job = PinJob { count, substeps_left };
        vec![self.dispatch(MOVE_PINS, Vec::new(), resources, job, count.div_ceil(PARTICLE_GROUP))]
    }
}
