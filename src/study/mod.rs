//! Questions about simulations: do two backends agree, how fast is one, and how good is an integrator?

pub mod bandwidth;
pub mod bench;
pub mod converge;
mod difference;
pub mod lockstep;
#[cfg(test)]
mod tests;

pub use lockstep::Comparison;

use crate::backend::BackendKind;
use crate::error::{Error, Result};
use crate::scene::Scene;
use crate::sim::Simulation;

/// Called after each step of long work. An error from it ends the work.
pub type Progress<'a> = &'a mut dyn FnMut() -> Result<()>;

/// Runs a scene on a backend, and checks it against the reference at steps spread over the run.
///
/// # Errors
/// As [`Simulation::new`]. A disagreement is no error: see [`Comparison::passed`].
pub fn compare(scene: &Scene, backend: BackendKind, steps: u64) -> Result<Comparison, Error> {
    lockstep::run(Simulation::new(scene, backend)?, steps, &mut || Ok(()))
}
