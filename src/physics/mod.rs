//! The physics, with a folder for each feature.
//!
//! In a folder, `mod.rs` builds the feature from the scene, and `kernel.rs` has its mathematics as pure functions.
//! `reference.rs`, `cpu.rs` and `gpu.rs` hold its passes for each backend. Where there is no `cpu.rs`, the cpu backend
//! runs the reference's pass in f32. The WGSL is in the folder of the same name under `shaders/`.

pub mod air;
pub mod attachment;
pub mod balloon;
pub mod closest;
pub mod cloth;
pub mod collider;
pub mod constraint;
pub mod contact;
pub mod dressing;
pub mod dust_contact;
pub mod fabric_contact;
pub mod follow;
pub mod force;
pub mod integrate;
pub mod liquid;
pub mod particles;
pub mod pin_target;
pub mod rigid;
pub mod rope;
pub mod seam;
pub mod spring;
mod substep;
pub mod tear;
pub mod wind_zone;

pub use self::substep::{Motion, Particle, World, ease};
use crate::solver::schedule::constraint_kinds;

// Each line names a kind of constraint, its kernel and its WGSL file. A patch solves the kinds in this order.
constraint_kinds! {
    Hinge: cloth::hinge::Hinge, "cloth/hinge";
    SeamHinge: seam::hinge::SeamHinge, "seam/hinge";
    Triangle: cloth::triangle::Triangle, "cloth/triangle";
    Edge: cloth::edge::Edge, "cloth/edge";
}
