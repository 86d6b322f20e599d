//! The methods of [`Simulation`] that wait for the backend to finish.

use xxhash_rust::xxh3::Xxh3Default;

use super::mesh::BodyMesh;
use super::rigid::RigidMotion;
use super::{Numbering, Sample, Simulation};
use crate::compute::device::Pending;
use crate::error::{Error, Result};
use crate::physics::rigid::joint::Party;
use crate::physics::rigid::joint::kernel::JointMemory;
use crate::physics::tear::Tears;
use crate::scene::settings::Settings;
use crate::solver::{Backend, Measurement, Observer};
use crate::world::{Body, Crossing, State, StepState};

impl Simulation {
    /// Takes one step, and waits for it.
    ///
    /// # Errors
    /// [`Error::BlowUp`] if it leaves a value that is not finite, and [`Error::Device`] if the device fails.
    pub fn step(&mut self) -> Result<(), Error> {
        self.require_submitted()?;
        self.submit_step()?;
        self.measure()?.require_finite(self.model())
    }

    /// A body's triangles, as indices of its [particles](Self::particles). Only cloth has any; tearing changes them.
    ///
    /// # Errors
    /// As [`Simulation::particles`].
    pub fn triangles(&self, body: &str) -> Result<Vec<[u32; 3]>, Error> {
        self.require_submitted()?;
        self.request_triangles(body)?.wait()
    }

    /// Each edge of cloth that passes through cloth, its own or another's.
    ///
    /// # Errors
    /// [`Error::Device`] if the device fails.
    pub fn crossings(&self) -> Result<Vec<Crossing>, Error> {
        self.require_submitted()?;
        self.request_crossings().wait()
    }

    /// A hash of every position and velocity. It repeats for the same scene, backend and driver.
    ///
    /// # Errors
    /// [`Error::Device`] if the device fails.
    pub fn hash(&self) -> Result<u64, Error> {
        self.require_submitted()?;
        hash_of(self.request_all_in_batches())
    }

    /// Requests what [`Simulation::hash`] gives.
    pub(crate) fn request_hash(&self) -> Result<Pending<u64>> {
        match self.backend.on_device() {
            Some(_) => Ok(Pending::all(self.request_all_in_batches()).try_map(hash_of)),
            // There is nothing to wait for, and a batch at a time takes less memory.
            None => self.hash().map(Pending::ready),
        }
    }

    /// A body's live particles, in the order of their indices.
    ///
    /// # Errors
    /// [`Error::Input`] if no body has this name, and [`Error::Device`] if the device fails.
    pub fn particles(&self, body: &str) -> Result<Vec<Sample>, Error> {
        self.require_submitted()?;
        self.request_particles(body)?.wait()
    }

    /// A body's positions, normals and triangles, as arrays for a renderer.
    ///
    /// # Errors
    /// As [`Simulation::particles`].
    pub fn mesh(&self, body: &str) -> Result<BodyMesh, Error> {
        self.require_submitted()?;
        self.request_mesh(body)?.wait()
    }

    /// One rigid body's pose and velocities.
    ///
    /// ```
    /// use muslin::{BackendKind, Scene, Simulation};
    ///
    /// let text = "
    ///     rigid = [{ name = 'crate', shape = 'box', position = [0, 1, 0] }]
    ///     collider = [{ shape = 'plane' }]";
    /// let mut simulation = Simulation::new(&Scene::from_toml(text)?, BackendKind::Cpu)?;
    /// for _ in 0..60 {
    ///     simulation.step()?;
    /// }
    /// assert!((simulation.rigid_motion("crate")?.pose.position[1] - 0.5).abs() < 1e-3);
    /// # Ok::<(), muslin::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Input`] if no rigid body has this name, and [`Error::Device`] if the device fails.
    pub fn rigid_motion(&self, body: &str) -> Result<RigidMotion, Error> {
        self.require_submitted()?;
        let number = self.rigid_named(body)?;
        Ok(self.request_rigid_motions().wait()?[number])
    }

    /// Puts a rigid body somewhere else, or throws it. Whatever is fixed to it goes along. It passes through whatever is
    /// on the way, and its other joints then close at up to 1 m/s. This waits for the device.
    ///
    /// # Errors
    /// As [`Simulation::rigid_motion`], and [`Error::Key`] if a value is invalid.
    pub fn set_rigid_motion(&mut self, body: &str, motion: RigidMotion) -> Result<(), Error> {
        self.require_submitted()?;
        let number = self.rigid_named(body)?;
        let rigid = &self.model().rigid;
        let placed = rigid.bodies[number].moving_as(motion)?;
        let mut state = self.backend.read_rigid().wait()?;
        let lead = rigid.lead_of(number as u32);
        let is_moved = |solid: u32| rigid.bodies.get(solid as usize).is_some_and(|body| body.compound.lead == lead);
        for (part, now) in rigid.bodies.iter().zip(&mut state.bodies).filter(|(part, _)| part.compound.lead == lead) {
            *now = part.moving_with(&rigid.bodies[number], &placed);
        }
        state.bodies[number] = placed;
        state.memory.manifolds.retain(|manifold| !manifold.solids.into_iter().any(is_moved));
        for (joint, memory) in rigid.joints.iter().zip(&mut state.memory.joints) {
            if joint.parties.iter().any(|party| party.lead(&rigid.bodies) == Party::Body(lead)) {
                *memory = JointMemory::blank();
            }
        }
        self.backend.write_rigid(&state)
    }

    /// Visits a body's particles a batch at a time, so that a huge one is never held twice.
    pub(crate) fn visit(&self, body: usize, mut visit: impl FnMut(Sample) -> Result<()>) -> Result<()> {
        self.request_in_batches(body).try_for_each(|batch| batch.wait()?.into_iter().try_for_each(&mut visit))
    }

    /// A body's numbering, valid up to the index `last`. It waits only if `last` could be a vertex made by tearing, and
    /// has not been looked up before.
    pub(crate) fn numbering<'a>(&self, body: &'a Body, last: u64) -> Result<Numbering<'a>> {
        if body.spares == 0 || last < body.slots.into() {
            return Ok(Numbering::new(body, &self.step_state, &Tears::default()));
        }
        let mut known = self.known_tears.borrow_mut();
        let numbering = |tears: &Tears| Numbering::new(body, &self.step_state, tears);
        match known.as_ref().map(numbering).filter(|numbering| numbering.slot(last).is_some()) {
            Some(numbering) => Ok(numbering),
            None => {
                self.require_submitted()?;
                Ok(numbering(known.insert(self.backend.read_tears().wait()?)))
            }
        }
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

    pub(crate) fn run_warnings(&self) -> Result<Vec<String>> {
        self.request_tear_report().wait().map(|report| report.warnings)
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
        self.require_submitted()?;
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

fn hash_of(batches: impl IntoIterator<Item = Pending<Vec<Sample>>>) -> Result<u64> {
    let mut hasher = Xxh3Default::new();
    for batch in batches {
        for sample in batch.wait()? {
            let bytes = [sample.position, sample.velocity].map(|each| each.map(f64::to_le_bytes));
            hasher.update(bytemuck::bytes_of(&bytes));
        }
    }
    Ok(hasher.digest())
}
