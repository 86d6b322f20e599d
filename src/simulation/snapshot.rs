//! Keeping a simulation's whole state in memory, and going back to it.

use std::sync::Arc;

use super::control::Controls;
use super::{Definition, Simulation};
use crate::error::Error;
use crate::world::{Model, State};

/// A simulation as it was between two steps: its bodies, their state, and all that had been set.
///
/// Clones share their memory. It holds 48 bytes for each particle, and what contacts remember.
#[derive(Clone)]
pub struct Snapshot(Arc<Contents>);

struct Contents {
    definition: Arc<Definition>,
    model: Arc<Model>,
    state: State,
    controls: Controls,
    warnings: Vec<String>,
}

impl Snapshot {
    /// The number of steps that had been taken.
    pub fn steps(&self) -> u64 {
        self.0.state.step_state.step
    }
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Snapshot").field("steps", &self.steps()).finish_non_exhaustive()
    }
}

impl Simulation {
    /// Waits for the steps so far, and copies the state.
    ///
    /// ```
    /// use muslin::{BackendKind, Scene, Simulation};
    ///
    /// let mut simulation = Simulation::new(&Scene::load("flag")?, BackendKind::Cpu)?;
    /// let start = simulation.snapshot()?;
    /// simulation.step()?;
    /// let first_try = simulation.hash()?;
    ///
    /// simulation.restore(&start)?;
    /// simulation.step()?;
    /// assert_eq!(simulation.hash()?, first_try);
    /// # Ok::<(), muslin::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Input`] if there is no memory for the copy, and [`Error::Device`] if the device fails.
    pub fn snapshot(&self) -> Result<Snapshot, Error> {
        self.require_submitted()?;
        let model = self.model().clone();
        crate::memory::require(model.live_count(&self.step_state), 48, "particles in a snapshot")
            .map_err(Error::Input)?;
        Ok(Snapshot(Arc::new(Contents {
            definition: self.definition.clone(),
            model,
            state: self.state()?,
            controls: self.controls.clone(),
            warnings: self.warnings.clone(),
        })))
    }

    /// Goes back to a snapshot, with the bodies that there were then. On the backend that it was taken on, the same
    /// steps then give the same bits. It may also come from another simulation, on any backend.
    ///
    /// # Errors
    /// [`Error::Input`] if the snapshot does not fit the backend, and [`Error::Device`] if the device fails.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        self.require_submitted()?;
        let Contents { definition, model, state, controls, warnings } = &*snapshot.0;
        if !Arc::ptr_eq(model, self.model()) {
            self.backend = self.backend.remade(model.clone())?;
            self.dressed = None;
        }
        self.definition = definition.clone();
        self.controls = controls.clone();
        self.warnings.clone_from(warnings);
        self.load(state)
    }
}
