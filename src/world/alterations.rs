//! Structural changes made during a run, such as pins and cuts. A model is built from a description plus these.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::scene::Particles;

/// The largest number of [`Reserve`]s in a model.
pub const MOST_RESERVES: usize = 3;

/// Everything by which a model's structure differs from its description.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Alterations {
    /// The changes to each body, by the body's name.
    pub bodies: BTreeMap<String, Altered>,
    pub reserves: Vec<Reserve>,
    /// The colliders that the caller may move, by number, each with its displacement so far in metres.
    pub colliders: BTreeMap<usize, DVec3>,
}

/// The changes to one body. Snapshots store this type.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Altered {
    /// The particles that have been pinned in place (`true`) or unpinned (`false`), by index.
    pub pins: BTreeMap<u32, bool>,
    /// The triangles of a cloth that has been cut, or else empty. A new vertex is a copy of the vertex that was at the
    /// same triangle corner.
    pub triangles: Vec<[u32; 3]>,
    /// The place at rest of each triangle corner that a cut has slid onto its line, by the corner's number.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub slid: BTreeMap<u32, DVec3>,
    /// The links of a rope that have been cut, each given by the index of its first particle.
    pub severed: BTreeSet<u32>,
    /// The simulated time at which an emitter was added, in seconds.
    pub since: f64,
}

/// A body of grains or liquid that starts empty, and to which the caller adds particles.
#[derive(Clone, Debug, PartialEq)]
pub struct Reserve {
    pub keys: Particles,
    /// The largest number of particles that the reserve can hold.
    pub room: u32,
    /// The point near which particles are expected to be added.
    pub near: DVec3,
}
