//! The GPU layout of attractors, and the dispatch of mutual gravity.

use std::ops::Range;

use super::kernel;
use crate::compute::device::Dispatch;
use crate::compute::device::layout::shader_structs;
use crate::compute::device::shader::wgsl;
use crate::physics::integrate::gpu::PairForceJob;
use crate::solver::gpu::dispatch::Dispatcher;
use crate::solver::gpu::layouts::Vec3f;
use crate::solver::gpu::programs::Program;

pub const GRAVITATE: Program = Program::new("gravitate", wgsl!["solver/coupled", "integrate/stages", "force/pass"]);

shader_structs! {
    Attractor from kernel::Attractor<f64> { position: Vec3f, strength: f32, softening: f32, padding: [u32; 3] }
}

impl Dispatcher<'_> {
    pub fn gravitate(&mut self, slots: &Range<u32>, sources: &Range<u32>) -> Vec<Dispatch> {
        let gravitation = self.model.coupled.gravitation.unwrap_or_default();
        let job = PairForceJob {
            first: slots.start,
            end: slots.end,
            first_source: sources.start,
            end_source: sources.end,
            gravitation: gravitation.constant as f32,
            softening: gravitation.softening as f32,
            ..PairForceJob::default()
        };
        self.pair_force(GRAVITATE, job)
    }
}
