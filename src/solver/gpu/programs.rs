//! Assembles the compute shaders.

use crate::compute::device::shader::{Constants, wgsl};
use crate::compute::device::{Compute, Gpu};

pub const PARTICLE_GROUP: u32 = 256;
pub const MEASURE_GROUP: u32 = 64;

/// The WGSL kernels that every program includes. They bind nothing.
pub const KERNELS: &str = wgsl![
    "solver/types",
    "math/lane",
    "math/random",
    "force/kernel",
    "integrate/kernel",
    "closest",
    "collider/kernel",
    "collider/sweep",
    "air/kernel"
];
/// The bindings of the particles and their surroundings, which every program also includes.
const SHARED: &str =
    wgsl!["solver/store", "collider/hierarchy", "collider/mesh", "integrate/surroundings", "integrate/finish"];

/// An entry point, and the WGSL that it needs beyond what every program has.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Program {
    entry_point: &'static str,
    pub own_source: &'static str,
    /// WGSL that depends on the device or on the scene.
    generated: String,
}

impl Program {
    pub const fn new(entry_point: &'static str, own_source: &'static str) -> Self {
        Self { entry_point, own_source, generated: String::new() }
    }

    /// The same program, with more WGSL.
    pub fn with(&self, wgsl: &str) -> Self {
        Self { generated: self.generated.clone() + wgsl, ..*self }
    }

    pub fn source(&self) -> String {
        [KERNELS, SHARED, self.own_source, &self.generated].concat()
    }

    /// The program's pipeline for these constants. A device compiles each only once.
    pub fn pipeline(&self, gpu: &Gpu, constants: Constants) -> Compute {
        gpu.pipeline((self.own_source, self.generated.clone()), || self.source(), self.entry_point, constants)
    }
}
