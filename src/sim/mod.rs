//! A model running on a backend, and the clock that decides when it steps.

mod action;
mod clock;
mod cut;
mod hand;
mod numbering;
mod pace;
mod profile;
mod rebuild;
mod snapshot;
#[cfg(test)]
pub mod tests;
mod timeline;
mod touches;

use std::sync::Arc;

pub use clock::{Clock, Frame, Pace};
pub(crate) use numbering::Numbering;
pub use pace::PacedStep;
pub use profile::Profile;
pub use timeline::{Timeline, model_of};
use xxhash_rust::xxh3::Xxh3Default;

use crate::backend::{Backend, BackendKind, Measurement, Observer};
use crate::device::Adapters;
use crate::error::{Error, Result};
use crate::kernel::Particle;
use crate::kernel::tear::COPIES;
use crate::math::Vec3;
use crate::model::{Held, Model, Moment, Settings, State};
use crate::plan::{self, COARSE_GRAIN, plan};
use crate::scene::Scene;
use crate::scene::saved::{Hand, Snapshot};
use crate::text::{counted, suggest};

/// A scene in motion.
pub struct Simulation {
    pub(crate) backend: Box<dyn Backend>,
    pub(crate) moment: Moment,
    pub(crate) hand: Hand,
    /// What the hand holds in the coming step, once it has done its work for that.
    pub(crate) grip: Option<Vec<Held>>,
    /// How often its backend has been changed for another, so that what draws from one can tell.
    pub(crate) generation: u64,
    /// The model that it started with. Actions can change it for another.
    origin: Arc<Model>,
}

/// One particle at one instant.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sample {
    /// Its number in its body, as the scene made it. Vertices that tearing makes come after the rest.
    pub index: u64,
    /// In metres.
    pub position: [f64; 3],
    /// In metres a second.
    pub velocity: [f64; 3],
}

impl Simulation {
    /// Builds a scene, and puts it on a backend: at step 0, or where its snapshot left off.
    ///
    /// # Errors
    /// [`Error::Input`] if a body, a mesh or a collider is wrong, and [`Error::Device`] if the backend has no adapter.
    pub fn new(scene: &Scene, backend: BackendKind) -> Result<Self, Error> {
        Self::of(&Arc::new(Model::build(scene)?), backend, &Adapters::new(None))
    }

    /// Takes one step, and waits for it.
    ///
    /// # Errors
    /// [`Error::BlowUp`] if it leaves a value that is not finite, and [`Error::Device`] if the device fails.
    pub fn step(&mut self) -> Result<(), Error> {
        self.start_step()?;
        self.measure()?.require_finite(self.model())
    }

    /// The steps taken so far.
    pub fn steps(&self) -> u64 {
        self.moment.step
    }

    /// The simulated seconds so far.
    pub fn time(&self) -> f64 {
        self.moment.time()
    }

    /// The names of the bodies.
    pub fn bodies(&self) -> impl Iterator<Item = &str> {
        self.model().bodies.iter().map(|body| body.name.as_str())
    }

    /// What was odd about the scene, or was cleaned from its meshes.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.model().warnings.iter().map(String::as_str)
    }

    /// A body's live particles, in the order of their indices.
    ///
    /// # Errors
    /// [`Error::Input`] if no body has this name, and [`Error::Device`] if the device fails.
    pub fn particles(&self, body: &str) -> Result<Vec<Sample>, Error> {
        let mut samples = Vec::new();
        self.visit(self.number_of(body)?, |sample| {
            samples.push(sample);
            Ok(())
        })?;
        Ok(samples)
    }

    /// A body's triangles, as indices of its [particles](Self::particles). Only cloth has any, and tearing changes them.
    ///
    /// # Errors
    /// As [`Simulation::particles`].
    pub fn triangles(&self, body: &str) -> Result<Vec<[u32; 3]>, Error> {
        Ok(self.model().bodies[self.number_of(body)?].triangles_after(&self.backend.read_tears()?))
    }

    /// A hash of every position and velocity. It repeats for the same scene, backend and driver.
    ///
    /// # Errors
    /// [`Error::Device`] if the device fails.
    pub fn hash(&self) -> Result<u64, Error> {
        let mut hasher = Xxh3Default::new();
        for body in 0..self.model().bodies.len() {
            self.visit(body, |sample| {
                hasher.update(bytemuck::bytes_of(
                    &[sample.position, sample.velocity].map(|each| each.map(f64::to_le_bytes)),
                ));
                Ok(())
            })?;
        }
        Ok(hasher.digest())
    }
}

impl Simulation {
    /// Under its scene's own settings.
    pub(crate) fn of(model: &Arc<Model>, backend: BackendKind, adapters: &Adapters) -> Result<Self> {
        Self::on(backend.create(model, adapters)?, Settings::of(&model.scene.file))
    }

    pub(crate) fn on(backend: Box<dyn Backend>, settings: Settings) -> Result<Self> {
        let mut simulation = Self::empty(backend, settings);
        simulation.reset().map(|()| simulation)
    }

    fn empty(backend: Box<dyn Backend>, settings: Settings) -> Self {
        Self {
            origin: backend.model().clone(),
            backend,
            moment: Moment::start(settings),
            hand: Hand::Idle,
            grip: None,
            generation: 0,
        }
    }

    fn number_of(&self, body: &str) -> Result<usize> {
        let names: Vec<&str> = self.bodies().collect();
        (names.iter().position(|&name| name == body))
            .ok_or_else(|| Error::Input(format!("no body is named `{body}`; {}", suggest(body, &names))))
    }

    pub(crate) fn model(&self) -> &Arc<Model> {
        self.backend.model()
    }

    pub(crate) fn adapter_name(&self) -> Option<&str> {
        self.backend.on_device().map(|backend| backend.gpu.name.as_str())
    }

    /// Back to where it started, under the present settings.
    pub(crate) fn reset(&mut self) -> Result<()> {
        if !Arc::ptr_eq(&self.origin, self.model()) {
            self.backend = self.backend.remade(self.origin.clone())?;
        }
        let settings = self.moment.settings;
        self.start_from(self.origin.scene.snapshot.clone().as_deref(), settings)?;
        self.apply(settings)
    }

    /// With no snapshot, from the model's own start under these settings.
    fn start_from(&mut self, snapshot: Option<&Snapshot>, settings: Settings) -> Result<()> {
        self.backend.take_measurements(true)?;
        (self.moment, self.hand, self.grip) = (Moment::start(settings), Hand::Idle, None);
        match snapshot {
            Some(snapshot) => self.restore(snapshot)?,
            None => self.backend.seed(&self.moment)?,
        }
        self.refresh()
    }

    /// Ends a step whose passes have all been started.
    pub(crate) fn end_step(&mut self) {
        (self.moment, self.grip) = (self.moment.next(), None);
    }

    /// Takes a step, without waiting for it or looking at what it did.
    pub(crate) fn start_step(&mut self) -> Result<()> {
        self.use_hand()?;
        self.backend.run(&self.moment, &plan(self.model(), &self.moment, COARSE_GRAIN))?;
        self.end_step();
        Ok(())
    }

    pub(crate) fn measure(&mut self) -> Result<Measurement> {
        self.backend.request_measurement(&self.moment)?;
        Ok(self.backend.take_measurements(true)?.pop().expect("one was just asked for"))
    }

    pub(crate) fn visit(&self, body: usize, mut visit: impl FnMut(Sample) -> Result<()>) -> Result<()> {
        let about = &self.model().bodies[body];
        let (observer, mut spares) =
            (Observer::new(&*self.backend, self.model(), &self.moment, body, 0..about.room())?, Vec::new());
        let end = about.live(&self.moment).end;
        self.backend.visit(body, &self.moment, |index, particle| {
            spares.extend((index >= end).then_some(particle));
            if index < end { visit(self.sample_of(&observer, index, particle)) } else { Ok(()) }
        })?;
        let born = if spares.is_empty() { Vec::new() } else { about.born(&self.backend.read_tears()?) };
        (end..).zip(born).try_for_each(|(index, stored)| {
            visit(Sample { index, ..self.sample_of(&observer, stored, spares[(stored - end) as usize]) })
        })
    }

    /// The live particles of each body, with those that tearing has made.
    pub(crate) fn counts(&self) -> Result<Vec<u64>> {
        let (tears, bodies) = (self.backend.read_tears()?, self.model().bodies.iter());
        Ok(bodies.map(|body| body.live(&self.moment).count() as u64 + body.born(&tears).len() as u64).collect())
    }

    /// What has happened on the way that the user should know of.
    pub(crate) fn troubles(&self) -> Result<Vec<String>> {
        let tears = self.backend.read_tears()?;
        let each = self.model().bodies.iter().filter(|body| body.spares > 0).filter_map(|body| {
            let spent = tears.scars[body.first_fray as usize..][..body.slots as usize]
                .iter()
                .filter(|scar| scar.is_spent)
                .count();
            let (name, at) = (&body.name, counted(spent, "vertex", "vertices"));
            (spent > 0).then(|| {
                format!("tearing has stopped at {at} of `{name}`: there is room for each to split in {COPIES} at most")
            })
        });
        let overflows = self.backend.read_overflows()?;
        let crowded = (overflows > 0).then(|| {
            let times = counted(overflows as usize, "time", "times");
            format!("a list of neighbours has been full {times}, and contacts were missed: too many particles were in one place")
        });
        Ok(each.chain(crowded).collect())
    }

    /// One particle, without reading the rest of its body.
    pub(crate) fn sample(&self, body: usize, index: u64) -> Result<Sample> {
        let slot = self.model().bodies[body].slot(index);
        let observer = Observer::new(&*self.backend, self.model(), &self.moment, body, slot..slot + 1)?;
        Ok(self.sample_of(&observer, index, self.backend.read(body, slot..slot + 1)?[0]))
    }

    fn sample_of(&self, observer: &Observer, index: u64, particle: Particle<f64>) -> Sample {
        let velocity = observer.velocity(index, particle);
        let velocity: Vec3<f64> = if self.is_single_precision() { velocity.cast::<f32>().cast() } else { velocity };
        Sample { index, position: particle.position.wide().into(), velocity: velocity.wide().into() }
    }

    pub(crate) fn is_single_precision(&self) -> bool {
        self.backend.kind() != BackendKind::Reference
    }

    pub(crate) fn state(&self) -> Result<State> {
        self.backend.read_state(self.moment)
    }

    pub(crate) fn load(&mut self, state: &State) -> Result<()> {
        self.moment = state.moment;
        self.backend.load_state(state)?;
        self.refresh()
    }

    fn refresh(&mut self) -> Result<()> {
        self.backend.run(&self.moment, &plan::refresh(self.model(), &self.moment))
    }

    /// Changes the settings between two steps. Every position and velocity stays as it was.
    pub(crate) fn apply(&mut self, settings: Settings) -> Result<()> {
        if settings == self.moment.settings {
            return Ok(());
        }
        let (model, old) = (self.model().clone(), self.moment);
        for (number, body) in
            model.bodies.iter().enumerate().filter(|(_, body)| old.staggered_by(body.family).is_some())
        {
            let observer = Observer::new(&*self.backend, &model, &old, number, 0..body.room())?;
            let mut particles = self.backend.read_body(number, &old)?;
            for (index, particle) in body.stored(&old).zip(&mut particles) {
                *particle = Particle { carried: observer.velocity(index, *particle), ..*particle };
            }
            self.backend.load_body(number, &old, &particles)?;
        }
        self.moment = old.with(settings);
        Ok(())
    }

    /// Goes on from the same state on another backend.
    pub(crate) fn move_to(&mut self, mut backend: Box<dyn Backend>) -> Result<()> {
        backend.load_state(&self.state()?)?;
        (self.backend, self.generation) = (backend, self.generation + 1);
        self.refresh()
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
