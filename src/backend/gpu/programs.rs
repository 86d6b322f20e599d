//! The compute shaders, and the pipelines that a scene has needed so far.

use std::collections::HashMap;

use crate::device::Gpu;
use crate::device::shader::{Compute, Constants, Shader, wgsl};

pub const PARTICLE_GROUP: u32 = 256;
pub const MEASURE_GROUP: u32 = 64;

pub const KERNELS: &str = wgsl![
    "shared/types",
    "kernel/lane",
    "kernel/random",
    "kernel/force",
    "kernel/integrate",
    "kernel/emit",
    "kernel/constraint",
    "kernel/edge",
    "kernel/hinge",
    "kernel/tether",
    "kernel/collide",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Program {
    entry_point: &'static str,
    own_source: &'static str,
}

pub const ADVANCE: Program =
    Program { entry_point: "advance", own_source: wgsl!["shared/store", "shared/surfaces", "pass/advance"] };
pub const PROJECT: Program = Program {
    entry_point: "project",
    own_source: wgsl!["shared/store", "shared/surfaces", "shared/pool", "pass/project"],
};
pub const COMMIT: Program = Program {
    entry_point: "commit_pool",
    own_source: wgsl!["shared/store", "shared/surfaces", "shared/pool", "pass/commit"],
};
pub const MEASURE: Program = Program { entry_point: "measure", own_source: wgsl!["shared/store", "pass/measure"] };

#[cfg(test)]
pub const ALL: [Program; 4] = [ADVANCE, PROJECT, COMMIT, MEASURE];

impl Program {
    pub fn source(self) -> String {
        [KERNELS, self.own_source].concat()
    }
}

#[derive(Default)]
pub struct Pipelines {
    shaders: HashMap<Program, Shader>,
    built: HashMap<(Program, Constants), Compute>,
}

impl Pipelines {
    pub fn get(&mut self, gpu: &Gpu, program: Program, constants: Constants) -> &Compute {
        self.built.entry((program, constants)).or_insert_with_key(|(_, constants)| {
            let shader = self.shaders.entry(program).or_insert_with(|| Shader::new(gpu, &program.source()));
            shader.compute(gpu, program.entry_point, constants)
        })
    }
}
