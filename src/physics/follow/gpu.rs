//! The GPU program and layout for vertices that follow targets.

use crate::compute::device::layout::shader_structs;
use crate::compute::device::shader::wgsl;
use crate::physics::collider::gpu::Binding;
use crate::solver::gpu::programs::Program;

pub const FOLLOW: Program = Program::new(
    "follow",
    wgsl!["solver/coupled", "solver/substep", "collider/binding", "follow/kernel", "follow/pass"],
);

shader_structs! {
    Follower { binding: Binding, slot: u32, stiffness: f32, max_distance: f32, backstop: f32 }
}

impl From<super::Follower> for Follower {
    fn from(super::Follower { slot, binding, stiffness, max_distance, backstop }: super::Follower) -> Self {
        let [stiffness, max_distance, backstop] = [stiffness, max_distance, backstop].map(|each| each as f32);
        Self { binding: binding.into(), slot, stiffness, max_distance, backstop }
    }
}
