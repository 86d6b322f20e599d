//! The engine's public interface: stepping, controlling and reading a simulation.
//!
//! Stepping submits work, and reading is a request that completes later. The calls that wait for a result are in
//! [`blocking`]; [`profile`] also waits, and so does [`pace`] until it knows how fast the backend is.

mod blocking;
mod clock;
mod control;
pub mod drive;
pub mod gpu;
pub mod mesh;
mod numbering;
mod pace;
pub mod pre_roll;
mod profile;
pub mod read;
pub mod rigid;
pub mod snapshot;
#[cfg(test)]
pub mod tests;

use std::cell::RefCell;
use std::sync::Arc;

use glam::DVec3;

pub use self::clock::{Clock, Frame, Pace};
use self::control::Controls;
use self::gpu::Target;
pub(crate) use self::numbering::Numbering;
pub use self::pace::PacedStep;
pub use self::profile::{PassCost, Profile};
pub use self::read::Sample;
use crate::error::{Error, Result};
use crate::physics::Particle;
use crate::physics::integrate::kernel::add_velocity;
use crate::physics::tear::Tears;
use crate::scene::Description;
use crate::scene::settings::Settings;
use crate::solver::plan::{self, Pass, WORK_LIMIT};
use crate::solver::{Backend, BackendKind};
use crate::text::suggest;
use crate::world::{Alterations, Model, Placement, State, StepState};

/// What a model was built from.
#[derive(Default)]
pub(crate) struct Definition {
    pub description: Description,
    pub alterations: Alterations,
}

/// A running scene, on one backend.
///
/// Make one with [`Simulation::new`] or [`Simulation::from_description`]. Then [step](Simulation::step) it, act on it
/// between steps, and read its [particles](Simulation::particles) or its [meshes](Simulation::mesh).
pub struct Simulation {
    /// It is empty in the sandbox, which keeps a scene's text instead.
    pub(crate) definition: Arc<Definition>,
    pub(crate) is_on_callers_device: bool,
    pub(crate) backend: Box<dyn Backend>,
    pub(crate) step_state: StepState,
    controls: Controls,
    /// What the pre-roll left, so that a restart need not run it again.
    pub(crate) dressed: Option<pre_roll::Dressed>,
    pub(crate) warnings: Vec<String>,
    /// The tears as last read. A vertex keeps its index and its slot, so they stay true of all that are in them.
    known_tears: RefCell<Option<Tears>>,
}

impl Simulation {
    /// Builds a scene that a program has filled in, and puts it on a backend or on your [`Device`](crate::Device).
    ///
    /// # Errors
    /// [`Error::Key`] if a key is wrong, and [`Error::Device`] if the backend has no adapter.
    pub fn from_description(description: &Description, target: impl Into<Target>) -> Result<Self, Error> {
        description.check()?;
        let definition = Definition { description: description.clone(), alterations: Alterations::default() };
        let model = Arc::new(Model::build(description, &definition.alterations, None)?);
        let mut simulation = Self::on_target(definition, &model, target.into())?;
        simulation.warnings = model.warnings.iter().map(ToString::to_string).collect();
        simulation.restart(Settings::of(description)).map(|()| simulation)
    }

    /// Submits one step. On a GPU it returns without waiting, and so cannot report that the step blew up.
    ///
    /// # Errors
    /// [`Error::Device`] if the device has failed.
    pub fn submit_step(&mut self) -> Result<(), Error> {
        self.backend.on_device_mut().into_iter().for_each(|backend| backend.keep_meshes(&self.step_state));
        self.backend.submit(&self.step_state, &self.plan(WORK_LIMIT))?;
        self.end_step();
        Ok(())
    }

    /// The scene that is being simulated, with its meshes as arrays. [`Simulation::edit`] changes it.
    pub fn description(&self) -> &Description {
        &self.definition.description
    }

    /// The backend that it runs on. This is never [`BackendKind::Auto`].
    pub fn backend(&self) -> BackendKind {
        self.backend.kind()
    }

    /// The number of steps taken so far.
    pub fn steps(&self) -> u64 {
        self.step_state.step
    }

    /// The simulated time so far, in seconds.
    pub fn time(&self) -> f64 {
        self.step_state.time()
    }

    /// The number of substeps that the next step will take. Dust that nothing is joined to may take fewer.
    pub fn substeps(&self) -> u32 {
        self.step_state.substeps
    }

    /// The names of the bodies, with the rigid ones last.
    pub fn bodies(&self) -> impl Iterator<Item = &str> {
        self.model().names()
    }

    /// The warnings from building the scene, including what was cleaned from its meshes.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.warnings.iter().map(String::as_str)
    }
}

impl Simulation {
    /// A simulation with room for the model, and no particles yet.
    pub(crate) fn on_target(definition: Definition, model: &Arc<Model>, target: Target) -> Result<Self> {
        let empty = Self::empty(target.backend.create(model, &target.adapters)?, Settings::of(&definition.description));
        Ok(Self { definition: definition.into(), is_on_callers_device: target.is_callers_device, ..empty })
    }

    /// Wraps a backend that holds no particles yet. Call `restart` or load a state before stepping.
    pub(crate) fn empty(backend: Box<dyn Backend>, settings: Settings) -> Self {
        let step_state = StepState::start(settings);
        Self {
            definition: Arc::default(),
            is_on_callers_device: false,
            backend,
            step_state,
            controls: Controls::default(),
            dressed: None,
            warnings: Vec::new(),
            known_tears: RefCell::default(),
        }
    }

    /// Returns to the model's initial state under these settings, with no attachments or wind zones. If the model has
    /// a pre-roll, the first call waits for it.
    pub(crate) fn restart(&mut self, settings: Settings) -> Result<()> {
        self.step_state = StepState::start(settings).fitted(self.model())?;
        self.clear_control();
        self.dress()?;
        self.refresh()
    }

    /// The passes of the next step.
    pub(crate) fn plan(&self, work_limit: u64) -> Vec<Pass> {
        plan::plan(self.model(), &self.step_state, self.step_control(), work_limit)
    }

    /// Adds particles to a reserve that has room for them. Each is a position and a velocity.
    pub(crate) fn add_particles(&mut self, body: usize, particles: &[[DVec3; 2]]) -> Result<()> {
        let Placement::Reserve(nth, _) = self.model().bodies[body].initial.placement else {
            unreachable!("only a reserve takes particles")
        };
        let mut added = self.step_state.added;
        added[nth] += particles.len() as u32;
        self.change_substeps(StepState { added, ..self.step_state }.fitted(self.model())?.substeps)?;
        let settings = &self.step_state.settings;
        let is_first_substep = self.step_state.is_first_step();
        let integrator = settings.particle_integrator;
        let particles = Vec::from_iter(particles.iter().map(|&[position, velocity]| {
            let carried = if integrator.carries_position(is_first_substep) { position } else { DVec3::ZERO };
            let at_rest = Particle { position: position.into(), carried: carried.into() };
            add_velocity(&self.step_state.world(), integrator, at_rest, is_first_substep, velocity.into())
        }));
        // A reserve has no constraints to reorder its slots, so each slot equals its index.
        self.backend.write(body, self.step_state.added[nth], &particles)?;
        self.step_state.added = added;
        self.refresh()
    }

    /// The number of a body of particles.
    pub(crate) fn number_of(&self, body: &str) -> Result<usize> {
        match self.bodies().position(|name| name == body) {
            Some(number) if number < self.model().bodies.len() => Ok(number),
            Some(_) => {
                Err(Error::Input(format!("`{body}` is a rigid body, and this is for cloth, ropes and particles")))
            }
            None => Err(Error::Input(format!(
                "no body is named `{body}`; {}",
                suggest(body, &Vec::from_iter(self.bodies()))
            ))),
        }
    }

    pub(crate) fn model(&self) -> &Arc<Model> {
        self.backend.model()
    }

    pub(crate) fn adapter_name(&self) -> Option<&str> {
        self.backend.on_device().map(|backend| backend.gpu.name.as_str())
    }

    /// Advances the step state, once all of the step's passes have been submitted.
    pub(crate) fn end_step(&mut self) {
        self.step_state = self.step_state.next();
        self.controls.for_step.driven.end_step();
        self.send_control();
    }

    pub(crate) fn is_single_precision(&self) -> bool {
        self.backend.kind() != BackendKind::Reference
    }

    pub(crate) fn load(&mut self, state: &State) -> Result<()> {
        self.step_state = state.step_state;
        self.known_tears.take();
        self.backend.load_state(state)?;
        self.send_control();
        self.refresh()
    }

    /// Evaluates the pair forces at the current positions. Call it after writing particles from outside a step.
    pub(crate) fn refresh(&mut self) -> Result<()> {
        self.backend.prepare(&self.step_state);
        self.backend.submit(&self.step_state, &plan::refresh(self.model(), &self.step_state))
    }
}

impl std::fmt::Debug for Simulation {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Simulation")
            .field("backend", &self.backend.kind())
            .field("steps", &self.steps())
            .finish_non_exhaustive()
    }
}
