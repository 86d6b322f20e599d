//! A simulation together with the scene that it was built from and the user's ongoing action.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use crate::compute::device::{Adapters, Pending};
use crate::error::Result;
use crate::io::scene::{BuiltScene, Scene};
use crate::io::snapshot::{Archive, Hand, Recording, Snapshot};
use crate::scene::settings::Settings;
use crate::simulation::Simulation;
use crate::simulation::pre_roll::Dressed;
use crate::solver::{Backend, BackendKind};

/// A [`Simulation`] that a user interacts with. It dereferences to the simulation, but has its own methods to step and
/// to save, which include the [`Hand`].
pub struct Session {
    simulation: Simulation,
    /// The current scene and its model. Actions can replace it.
    pub built: Arc<BuiltScene>,
    /// The scene and model that the session started with, for `reset`.
    origin: Arc<BuiltScene>,
    pub hand: Hand,
    /// The last step for which `use_hand` has run.
    pub(super) hand_used_at: Option<u64>,
    /// The number of times that the backend has been replaced, so that a renderer can tell when its own is out of date.
    pub generation: u64,
}

impl Deref for Session {
    type Target = Simulation;

    fn deref(&self) -> &Simulation {
        &self.simulation
    }
}

impl DerefMut for Session {
    fn deref_mut(&mut self) -> &mut Simulation {
        &mut self.simulation
    }
}

impl Session {
    /// Starts a session on a new backend, under the scene's own settings.
    pub fn of(built: &Arc<BuiltScene>, backend: BackendKind, adapters: &Adapters) -> Result<Self> {
        Self::on(built, built.backend(backend, adapters)?, Settings::of(&built.scene.description))
    }

    /// Starts at the scene's start or at its snapshot, and applies `settings`. The backend must be made for this model.
    pub fn on(built: &Arc<BuiltScene>, backend: Box<dyn Backend>, settings: Settings) -> Result<Self> {
        let mut session = Self::at(built, backend, built.scene.snapshot.as_deref(), settings)?;
        session.apply(settings).map(|()| session)
    }

    /// Starts at a snapshot, under the snapshot's settings; or with none, at the model's start under `settings`.
    pub(super) fn at(
        built: &Arc<BuiltScene>,
        backend: Box<dyn Backend>,
        snapshot: Option<&Snapshot>,
        settings: Settings,
    ) -> Result<Self> {
        Self::around(built, Simulation::empty(backend, settings), snapshot, settings)
    }

    /// Starts at the scene's start, with this in place of the result of its pre-roll.
    pub fn wearing(
        built: &Arc<BuiltScene>,
        backend: Box<dyn Backend>,
        settings: Settings,
        dressed: Dressed,
    ) -> Result<Self> {
        let mut simulation = Simulation::empty(backend, settings);
        simulation.dressed = Some(dressed);
        Self::around(built, simulation, None, settings)
    }

    fn around(
        built: &Arc<BuiltScene>,
        simulation: Simulation,
        snapshot: Option<&Snapshot>,
        settings: Settings,
    ) -> Result<Self> {
        let mut session = Self {
            simulation,
            built: built.clone(),
            origin: built.clone(),
            hand: Hand::Idle,
            hand_used_at: None,
            generation: 0,
        };
        session.start_from(snapshot, settings).map(|()| session)
    }

    pub fn scene(&self) -> &Arc<Scene> {
        &self.built.scene
    }

    /// Returns to where the session started, but keeps the current settings.
    pub fn reset(&mut self) -> Result<()> {
        let origin = self.origin.clone();
        let settings = self.step_state.settings;
        self.go_to(&origin, origin.scene.snapshot.as_deref(), settings)?;
        self.apply(settings)
    }

    /// Goes to a snapshot of `built`, or with none, to its start. If `built` is another scene and cannot be loaded, the
    /// session is unchanged.
    pub(super) fn go_to(
        &mut self,
        built: &Arc<BuiltScene>,
        snapshot: Option<&Snapshot>,
        settings: Settings,
    ) -> Result<()> {
        if Arc::ptr_eq(built, &self.built) {
            return self.start_from(snapshot, settings);
        }
        let backend = self.backend.remade(built.model.clone()).map_err(|error| built.scene.locate(error))?;
        let next = Self::at(built, backend, snapshot, settings)?;
        *self = Self { origin: self.origin.clone(), generation: self.generation + 1, ..next };
        Ok(())
    }

    fn start_from(&mut self, snapshot: Option<&Snapshot>, settings: Settings) -> Result<()> {
        self.hand = snapshot.map(|snapshot| snapshot.hand.clone()).unwrap_or_default();
        self.hand_used_at = None;
        self.simulation.start_from(snapshot, settings).map_err(|error| self.built.scene.locate(error))
    }

    /// Submits a step without checking its result. It waits only to keep the device's queue short.
    pub fn start_step(&mut self) -> Result<()> {
        self.use_hand()?;
        self.simulation.submit_step().map_err(|error| self.built.scene.locate(error))?;
        self.backend.throttle()
    }

    /// Takes a step, waits for it, and fails if it blew up.
    pub fn step(&mut self) -> Result<()> {
        self.use_hand()?;
        self.simulation.step().map_err(|error| self.built.scene.locate(error))
    }

    /// Continues from the same state on another backend.
    pub fn switch(&mut self, backend: BackendKind, adapters: &Adapters) -> Result<()> {
        if backend != self.backend.kind() {
            self.simulation.move_to(self.built.backend(backend, adapters)?)?;
            self.generation += 1;
        }
        Ok(())
    }

    pub fn snapshot(&self) -> Result<Snapshot> {
        Ok(Snapshot { hand: self.hand.clone(), ..self.simulation.stored_snapshot()? })
    }

    pub fn request_snapshot(&self) -> Result<Pending<Snapshot>> {
        let hand = self.hand.clone();
        Ok(self.simulation.request_snapshot()?.map(|snapshot| Snapshot { hand, ..snapshot }))
    }

    pub fn archive(&self, recording: Option<Recording>) -> Result<Archive> {
        Ok(Archive::new(self.scene(), Arc::new(self.snapshot()?), self.maker(), recording))
    }
}
