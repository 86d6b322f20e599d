//! A GPU sandbox for particles and cloth, checked against a CPU reference.
//!
//! ```
//! use muslin::{BackendKind, Scene, Simulation};
//!
//! let scene = Scene::from_toml("[[cloth]]\nname = 'sheet'\ngrid = { vertices = [8, 8] }\npins = [0, 7]")?;
//! let mut simulation = Simulation::new(&scene, BackendKind::Auto)?;
//! for _ in 0..20 {
//!     simulation.step()?;
//! }
//! let hem = simulation.particles("sheet")?[63];
//! assert!(hem.position[1] < -0.4);
//! # Ok::<(), muslin::Error>(())
//! ```
//!
//! A program can also fill in a [`description`] of its own, and drive the simulation through its [`Control`].

// Parts of the lower layers serve only the command line and the window.
#![cfg_attr(not(feature = "window"), allow(dead_code, unused_imports))]

// `docs/architecture.md` says which of these may import from which, and a test holds them to that.
#[cfg(feature = "ui")]
mod app;
#[cfg(feature = "cli")]
mod cli;
mod compute;
mod error;
mod geometry;
mod io;
mod math;
mod memory;
mod physics;
mod platform;
#[cfg(feature = "render")]
mod render;
mod sandbox;
mod scene;
mod simulation;
mod solver;
mod study;
mod text;
mod world;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use crate::cli::main;
pub use crate::compute::device::pending::Pending;
pub use crate::error::Diagnostic;
pub use crate::error::Error;
pub use crate::io::scene::Scene;
pub use crate::simulation::Simulation;
pub use crate::simulation::drive::Pose;
pub use crate::simulation::gpu::{Device, MeshBuffers, Target, wgpu};
pub use crate::simulation::mesh::BodyMesh;
pub use crate::simulation::read::Sample;
pub use crate::simulation::rigid::RigidMotion;
pub use crate::simulation::snapshot::Snapshot;
pub use crate::simulation::{Clock, Frame};
pub use crate::solver::backend::BackendKind;
pub use crate::study::compare;
pub use crate::study::lockstep::Comparison;
pub use crate::world::Attachment;
pub use crate::world::Control;
pub use crate::world::Crossing;
pub use crate::world::WindZone;

/// A scene as typed values, for a program to fill in. Each field is a key of a scene file, with the same default and rules.
///
/// ```
/// use muslin::description::{Cloth, Description, MeshArrays};
/// use muslin::{Attachment, BackendKind, Simulation};
///
/// let mesh = MeshArrays {
///     positions: vec![[0.0, 0.0, 0.0], [0.0, 0.0, 0.1], [0.1, 0.0, 0.0]],
///     triangles: vec![[0, 1, 2]],
///     ..MeshArrays::default()
/// };
/// let scrap = Cloth { name: Some("scrap".into()), mesh: Some(mesh.into()), ..Cloth::default() };
/// let description = Description { cloth: vec![scrap], ..Description::default() };
/// let mut simulation = Simulation::from_description(&description, BackendKind::Cpu)?;
///
/// // Lift it by one corner.
/// let mut control = simulation.control();
/// control.attachments.push(Attachment { body: "scrap".into(), targets: vec![(0, [0.0, 0.5, 0.0])], reach: 0.1 });
/// simulation.set_control(control)?;
/// for _ in 0..60 {
///     simulation.submit_step()?;
/// }
/// let pending = simulation.request_particles("scrap")?;
/// assert!(pending.wait()?[0].position[1] > 0.45);
/// # Ok::<(), muslin::Error>(())
/// ```
pub mod description {
    pub use crate::geometry::{MeshFile, Rig};
    pub use crate::scene::body::PinBox;
    pub use crate::scene::cloth::{Cloth, ClothModel, Garment, Grid, Lathe, Pattern, Seam, Side, Vertices};
    pub use crate::scene::collider::{ClipName, Collider, Keyframe, Mannequin, Shape};
    pub use crate::scene::connection::{End, Link, Place, Rope, Spring};
    pub use crate::scene::description::{Air, Camera, Description, Integrators, Studio, Time, Vector, World};
    pub use crate::scene::fabric::{Directional, Material, WovenBend, WovenShrink, WovenStretch};
    pub use crate::scene::force::{Force, ForceKind};
    pub use crate::scene::integrator::Integrator;
    pub use crate::scene::maps::Maps;
    pub use crate::scene::mesh::{MeshArrays, MeshSource};
    pub use crate::scene::particles::{Block, Emitter, Kind, Mass, Particles, Scatter};
    pub use crate::scene::pattern::{Dart, Edge, Outline, Panel, PatternSource, SewingPattern, Stitch};
    pub use crate::scene::rigid::{Joint, JointKind, Rigid, RigidShape};
    pub use crate::scene::settings::Substeps;
    pub use crate::scene::values::Color;
}

/// Runs the manual's example as a test.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;
