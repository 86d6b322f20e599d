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

// Parts of the lower layers serve only the window.
#![cfg_attr(not(feature = "window"), allow(dead_code, unused_imports))]

// Each module imports only from those above it. A test holds them to that.
mod error;

mod text;

mod memory;

mod files;

mod math;

mod kernel;

mod mesh;

mod scene;

mod model;

mod plan;

mod device;

mod backend;

mod sim;

mod render;

mod export;

mod study;

#[cfg(feature = "window")]
mod app;

mod cli;

pub use backend::BackendKind;
#[doc(hidden)]
pub use cli::main;
pub use error::Error;
pub use scene::Scene;
pub use sim::{Sample, Simulation};
pub use study::{Comparison, compare};
