//! The arithmetic that kernels are written in.

mod bounds;
pub mod lane;
mod quat;
pub mod random;
mod vec3;

pub use self::bounds::Bounds;
pub use self::lane::{Lane, Scalar};
pub use self::quat::Quat;
pub use self::vec3::Vec3;
