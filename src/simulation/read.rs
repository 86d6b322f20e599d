//! Asynchronous reads: each request returns at once, and its result arrives later.

use std::ops::Range;

use super::Simulation;
use crate::compute::device::Pending;
use crate::error::{Error, Result};
use crate::math::Vec3;
use crate::physics::rigid::kernel::Kinematics;
use crate::physics::tear::kernel::COPIES;
use crate::solver::{Observer, batches};
use crate::text::counted;
use crate::world::Crossing;

/// The position and velocity of one particle at one instant.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sample {
    /// The particle's index in its body, in the scene's order. Vertices that tearing makes come after the rest.
    pub index: u64,
    /// The position, in metres.
    pub position: [f64; 3],
    /// The velocity, in m/s.
    pub velocity: [f64; 3],
}

/// What tearing has done so far.
#[derive(Default)]
pub(crate) struct TearReport {
    pub new_vertices: u64,
    /// One for each cloth that has vertices that could tear no further.
    pub warnings: Vec<String>,
}

impl Simulation {
    /// Requests a body's live particles in index order, as they will be after the steps submitted so far. A rigid body
    /// has one, for its centre of mass.
    ///
    /// # Errors
    /// [`Error::Input`] if no body has this name.
    pub fn request_particles(&self, body: &str) -> Result<Pending<Vec<Sample>>, Error> {
        match self.request_rigid(body) {
            Some((_, state)) => Ok(state.map(|now| vec![now.sample()])),
            None => Ok(Pending::concat(self.request_in_batches(self.number_of(body)?))),
        }
    }

    /// Requests a body's triangles, as indices of its particles. Only cloth has any, and tearing changes them.
    ///
    /// # Errors
    /// [`Error::Input`] if no body has this name.
    pub fn request_triangles(&self, body: &str) -> Result<Pending<Vec<[u32; 3]>>, Error> {
        if self.model().rigid.number_of(body).is_some() {
            return Ok(Pending::ready(Vec::new()));
        }
        let body = self.number_of(body)?;
        let model = self.model().clone();
        Ok(self.backend.read_tears().map(move |tears| model.bodies[body].triangles_after(&tears)))
    }

    /// Requests the places where cloth passes through cloth. [`Pending::wait`] does the search, on the CPU, so a game
    /// loop should call it on another thread.
    pub fn request_crossings(&self) -> Pending<Vec<Crossing>> {
        let model = self.model().clone();
        let read = |body: usize| self.backend.read(body, 0..model.bodies[body].room());
        let points = Pending::concat(model.cloths().map(|body| read(body).map_each(|each| each.position.wide())));
        points.zip(self.backend.read_tears()).map(move |(points, tears)| model.crossings(points, &tears))
    }

    /// Requests the energies and the bounds. Collect them with
    /// [`Backend::take_measurements`](crate::solver::Backend::take_measurements).
    pub(crate) fn request_measurement(&mut self) -> Result<()> {
        self.backend.request_measurement(&self.step_state)
    }

    /// Requests one particle, without the rest of its body.
    pub(crate) fn request_sample(&self, body: usize, index: u64) -> Pending<Sample> {
        let slot = self.model().bodies[body].slot(index);
        self.request_samples(body, index..index + 1, slot..slot + 1, false).map(|samples| samples[0])
    }

    pub(crate) fn request_tear_report(&self) -> Pending<TearReport> {
        let model = self.model().clone();
        self.backend.read_tears().map(move |tears| {
            let tearable = || model.bodies.iter().filter(|body| body.spares > 0);
            let warnings = tearable().filter_map(|body| {
                let records = &tears.records[body.mesh().first_candidate as usize..][..body.slots as usize];
                let spent = records.iter().filter(|record| record.is_out_of_spares).count();
                let name = &body.name;
                let at = counted(spent, "vertex", "vertices");
                (spent > 0).then(|| {
                    format!(
                        "tearing has stopped at {at} of `{name}`: there is room for each to split in {COPIES} at most"
                    )
                })
            });
            let new_vertices = tearable().map(|body| body.born(&tears).len() as u64).sum();
            TearReport { new_vertices, warnings: warnings.collect() }
        })
    }

    /// Requests all that a hash covers.
    pub(super) fn request_all_in_batches(&self) -> impl Iterator<Item = Pending<Vec<Sample>>> {
        // A rigid body's turning goes in a second sample.
        let samples = |now: &Kinematics| {
            [
                now.sample(),
                Sample {
                    index: 1,
                    position: now.orientation.vector.wide().into(),
                    velocity: now.twist.angular.wide().into(),
                },
            ]
        };
        let rigid = self.backend.read_rigid_bodies().map(move |all| all.iter().flat_map(samples).collect());
        (0..self.model().bodies.len()).flat_map(|body| self.request_in_batches(body)).chain([rigid])
    }

    /// Requests a body's particles in batches. Each batch is requested only when the iterator reaches it.
    pub(crate) fn request_in_batches(&self, body: usize) -> impl Iterator<Item = Pending<Vec<Sample>>> {
        let about = &self.model().bodies[body];
        batches(about, about.live(&self.step_state))
            .map(move |(indices, slots)| self.request_samples(body, indices, slots, true))
    }

    /// Requests the particles `indices`, which must lie in `slots`. With `and_torn`, vertices made by tearing follow.
    pub(super) fn request_samples(
        &self,
        body: usize,
        indices: Range<u64>,
        slots: Range<u32>,
        and_torn: bool,
    ) -> Pending<Vec<Sample>> {
        let is_single_precision = self.is_single_precision();
        let observer = Observer::request(&*self.backend, &self.step_state, body, slots.clone());
        self.backend.read(body, slots.clone()).zip(observer).map(move |(particles, observer)| {
            let about = observer.body();
            let torn = if and_torn { observer.born.clone() } else { Vec::new() };
            let sample = |(index, stored)| {
                let particle = particles[(about.slot(stored) - slots.start) as usize];
                let velocity = observer.velocity(stored, particle);
                let velocity: Vec3<f64> = if is_single_precision { velocity.cast::<f32>().cast() } else { velocity };
                Sample { index, position: particle.position.wide().into(), velocity: velocity.wide().into() }
            };
            (indices.start..).zip(indices.chain(torn)).map(sample).collect()
        })
    }
}
