//! Assembles the compute shaders, and caches their pipelines.

use std::collections::HashMap;

use crate::compute::device::Gpu;
use crate::compute::device::shader::{Compute, Constants, Shader, wgsl};

pub const PARTICLE_GROUP: u32 = 256;
pub const MEASURE_GROUP: u32 = 64;
const MOST_INHERITED: usize = 200;

/// The WGSL kernels that every program includes. They bind nothing.
pub const KERNELS: &str = wgsl![
    "solver/types",
    "math/lane",
    "math/random",
    "force/kernel",
    "integrate/kernel",
    "collider/closest",
    "collider/kernel",
    "collider/sweep",
    "air/kernel"
];
/// The bindings of the particles and their surroundings, which every program also includes.
const SHARED: &str =
    wgsl!["solver/store", "collider/hierarchy", "collider/mesh", "integrate/surroundings", "integrate/finish"];

/// An entry point, and the WGSL that it needs beyond what every program has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Program {
    entry_point: &'static str,
    pub own_source: &'static str,
}

impl Program {
    pub const fn new(entry_point: &'static str, own_source: &'static str) -> Self {
        Self { entry_point, own_source }
    }

    pub fn source(self) -> String {
        [KERNELS, SHARED, self.own_source].concat()
    }
}

/// A cache of compiled shaders, and of a pipeline for each program and set of constants.
#[derive(Default)]
pub struct Pipelines {
    shaders: HashMap<&'static str, Shader>,
    built: HashMap<(Program, Constants), Compute>,
}

impl Pipelines {
    /// A copy for a similar model. A large cache keeps only its shaders, since most pipelines would go unused.
    pub fn inherited(&self) -> Self {
        let built = if self.built.len() < MOST_INHERITED { self.built.clone() } else { HashMap::new() };
        Self { shaders: self.shaders.clone(), built }
    }

    pub fn get(&mut self, gpu: &Gpu, program: Program, constants: Constants) -> &Compute {
        self.built.entry((program, constants)).or_insert_with_key(|(_, constants)| {
            let shader = self.shaders.entry(program.own_source).or_insert_with(|| Shader::new(gpu, &program.source()));
            shader.compute(gpu, program.entry_point, constants)
        })
    }
}
