//! The methods of [`Simulation`] that wait for the backend to finish.

use xxhash_rust::xxh3::Xxh3Default;

use super::{Numbering, Sample, Simulation};
use crate::error::{Error, Result};
use crate::physics::tear::Tears;
use crate::physics::tear::kernel::COPIES;
use crate::scene::settings::Settings;
use crate::solver::{Backend, Measurement, Observer};
use crate::text::counted;
use crate::world::{Body, Crossing, State, StepState};

impl Simulation {
    /// Takes one step, and waits for it.
    ///
    /// # Errors
    /// [`Error::BlowUp`] if it leaves a value that is not finite, and [`Error::Device`] if the device fails.
    pub fn step(&mut self) -> Result<(), Error> {
        self.submit_step()?;
        self.measure()?.require_finite(self.model())
    }

    /// A body's triangles, as indices of its [particles](Self::particles). Only cloth has any; tearing changes them.
    ///
    /// # Errors
    /// As [`Simulation::particles`].
    pub fn triangles(&self, body: &str) -> Result<Vec<[u32; 3]>, Error> {
        self.request_triangles(body)?.wait()
    }

    /// Each edge of cloth that passes through cloth, its own or another's.
    ///
    /// # Errors
    /// [`Error::Device`] if the device fails.
    pub fn crossings(&self) -> Result<Vec<Crossing>, Error> {
        self.request_crossings().wait()
    }

    /// A hash of every position and velocity. It repeats for the same scene, backend and driver.
    ///
    /// # Errors
    /// [`Error::Device`] if the device fails.
    pub fn hash(&self) -> Result<u64, Error> {
        let mut hasher = Xxh3Default::new();
        for body in 0..self.model().bodies.len() {
            self.visit(body, |sample| {
                let bytes = [sample.position, sample.velocity].map(|each| each.map(f64::to_le_bytes));
                hasher.update(bytemuck::bytes_of(&bytes));
                Ok(())
            })?;
        }
        Ok(hasher.digest())
    }

    /// A body's live particles, in the order of their indices.
    ///
    /// # Errors
    /// [`Error::Input`] if no body has this name, and [`Error::Device`] if the device fails.
    pub fn particles(&self, body: &str) -> Result<Vec<Sample>, Error> {
        self.request_particles(body)?.wait()
    }

    /// Visits a body's particles a batch at a time, so that a huge one is never held twice.
    pub(crate) fn visit(&self, body: usize, mut visit: impl FnMut(Sample) -> Result<()>) -> Result<()> {
        self.request_in_batches(body).try_for_each(|batch| batch.wait()?.into_iter().try_for_each(&mut visit))
    }

    /// Reads one particle without reading the rest of its body.
    pub(crate) fn sample(&self, body: usize, index: u64) -> Result<Sample> {
        let slot = self.model().bodies[body].slot(index);
        Ok(self.request_samples(body, index..index + 1, slot..slot + 1, false).wait()?[0])
    }

    /// A body's numbering, valid up to the index `last`. It waits only if `last` could be a vertex made by tearing.
    pub(crate) fn numbering<'a>(&self, body: &'a Body, last: u64) -> Result<Numbering<'a>> {
        let needs_tears = body.spares > 0 && last >= body.slots.into();
        let tears = if needs_tears { self.backend.read_tears().wait()? } else { Tears::default() };
        Ok(Numbering::new(body, &self.step_state, &tears))
    }

    pub(crate) fn measure(&mut self) -> Result<Measurement> {
        self.request_measurement()?;
        Ok(self.backend.take_measurements(true)?.pop().expect("one was just asked for"))
    }

    /// The number of live particles in each body, including the vertices that tearing has made.
    pub(crate) fn counts(&self) -> Result<Vec<u64>> {
        let tears = self.backend.read_tears().wait()?;
        let bodies = self.model().bodies.iter();
        Ok(bodies.map(|body| body.live(&self.step_state).count() as u64 + body.born(&tears).len() as u64).collect())
    }

    /// Warnings about the run so far: vertices that could tear no further.
    pub(crate) fn run_warnings(&self) -> Result<Vec<String>> {
        let tears = self.backend.read_tears().wait()?;
        let each = self.model().bodies.iter().filter(|body| body.spares > 0).filter_map(|body| {
            let records = &tears.records[body.mesh().first_candidate as usize..][..body.slots as usize];
            let spent = records.iter().filter(|record| record.is_out_of_spares).count();
            let name = &body.name;
            let at = counted(spent, "vertex", "vertices");
            (spent > 0).then(|| {
                format!("tearing has stopped at {at} of `{name}`: there is room for each to split in {COPIES} at most")
            })
        });
        Ok(each.collect())
    }

    pub(crate) fn state(&self) -> Result<State> {
        self.backend.read_state(self.step_state)
    }

    /// Changes the settings between two steps. Every position and velocity stays as it was.
    pub(crate) fn apply(&mut self, settings: Settings) -> Result<()> {
        let next = self.step_state.with(settings).fitted(self.model())?;
        if settings == self.step_state.settings {
            self.change_substeps(next.substeps)
        } else {
            self.restart_under(next)
        }
    }

    /// Changes the number of substeps that the settings come to. It waits only if that is a change.
    pub(super) fn change_substeps(&mut self, substeps: u32) -> Result<()> {
        if substeps == self.substeps() {
            return Ok(());
        }
        self.restart_under(StepState { substeps, ..self.step_state.with(self.step_state.settings) })
    }

    /// Gives every particle its true velocity, as the first step under `next` expects.
    fn restart_under(&mut self, next: StepState) -> Result<()> {
        let model = self.model().clone();
        let old = self.step_state;
        let is_staggered = |body: &Body| old.staggered_by(body.family()).is_some();
        for (number, body) in model.bodies.iter().enumerate().filter(|(_, body)| is_staggered(body)) {
            let observer = Observer::request(&*self.backend, &old, number, 0..body.room()).wait()?;
            let mut particles = self.backend.read_body(number, &old)?;
            for (index, particle) in body.stored(&old).zip(&mut particles) {
                particle.carried = observer.velocity(index, *particle);
            }
            self.backend.load_body(number, &old, &particles)?;
        }
        self.step_state = next;
        Ok(())
    }

    /// Continues from the same state on another backend.
    pub(crate) fn move_to(&mut self, mut backend: Box<dyn Backend>) -> Result<()> {
        backend.load_state(&self.state()?)?;
        self.backend = backend;
        self.dressed = None;
        self.send_control();
        self.refresh()
    }
}
