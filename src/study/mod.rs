//! Studies of a simulation: whether two backends agree, how fast one is, and how accurate an integrator is.

#[cfg(feature = "cli")]
pub mod bandwidth;
#[cfg(feature = "render")]
pub mod bench;
#[cfg(feature = "render")]
pub mod converge;
mod difference;
#[cfg(feature = "render")]
pub mod ladder;
pub mod lockstep;
#[cfg(test)]
mod tests;
mod ties;

pub use self::lockstep::Comparison;
use crate::compute::device::Adapters;
use crate::error::{Error, Result};
use crate::io::scene::Scene;
use crate::solver::BackendKind;

/// Called after each step of long work. An error from it ends the work.
pub type Progress<'a> = &'a mut dyn FnMut() -> Result<()>;

/// Runs a scene on a backend, and checks it against the reference at steps spread over the run.
///
/// # Errors
/// As [`Simulation::new`](crate::simulation::Simulation::new). A disagreement is no error: see [`Comparison::passed`].
pub fn compare(scene: &Scene, backend: BackendKind, steps: u64) -> Result<Comparison, Error> {
    lockstep::run(lockstep::candidate(&scene.build()?, backend, &Adapters::new(None))?, steps, &mut || Ok(()))
}
