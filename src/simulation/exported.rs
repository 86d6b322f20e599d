//! The public items of the library that a game uses.

pub use super::clock::{Clock, Frame};
pub use super::drive::Pose;
pub use super::gpu::*;
pub use super::mesh::BodyMesh;
pub use super::snapshot::Snapshot;
