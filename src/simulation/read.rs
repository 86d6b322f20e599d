//! Reads that complete later.

use std::ops::Range;

use super::Simulation;
use crate::compute::device::Pending;
use crate::error::{Error, Result};
use crate::math::Vec3;
use crate::solver::{Observer, batches};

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
    /// Asks for a body's live particles, in the order of their indices, as they are after the steps submitted so far.
    ///
    /// # Errors
    /// [`Error::Input`] if no body has this name.
    pub fn request_particles(&self, body: &str) -> Result<Pending<Vec<Sample>>, Error> {
        Ok(Pending::concat(self.request_in_batches(self.number_of(body)?)))
    }

    /// Asks for a body's triangles, as indices of its particles. Only cloth has any, and tearing changes them.
    ///
    /// # Errors
    /// [`Error::Input`] if no body has this name.
    pub fn request_triangles(&self, body: &str) -> Result<Pending<Vec<[u32; 3]>>, Error> {
        let body = self.number_of(body)?;
        let model = self.model().clone();
        Ok(self.backend.read_tears().map(move |tears| model.bodies[body].triangles_after(&tears)))
    }

    /// Asks for the energies and the bounds. [`Backend::take_measurements`](crate::solver::Backend::take_measurements) gives them.
    pub(crate) fn request_measurement(&mut self) -> Result<()> {
        self.backend.request_measurement(&self.step_state)
    }

    /// Each batch is asked for only when the iterator gets to it.
    pub(super) fn request_in_batches(&self, body: usize) -> impl Iterator<Item = Pending<Vec<Sample>>> {
        let about = &self.model().bodies[body];
        batches(about, about.live(&self.step_state))
            .map(move |(indices, slots)| self.request_samples(body, indices, slots, true))
    }

    /// `slots` hold the particles of these `indices`. With `and_torn`, the vertices that tearing has made follow.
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
            let torn = if and_torn { about.born(&observer.tears) } else { Vec::new() };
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
