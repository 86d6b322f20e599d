//! The arithmetic that kernels are written in.

mod bounds;
mod lane;
pub mod random;
mod vec3;

pub use bounds::Bounds;
#[cfg(test)]
pub use lane::TINY;
pub use lane::{Lane, Scalar};
pub use vec3::Vec3;
