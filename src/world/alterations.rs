//! Changes of structure that were made during a run. A model is built from a description and these.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::scene::Particles;

/// The most [`Reserve`]s in a model.
pub const MOST_RESERVES: usize = 3;

#[derive(Debug, Default)]
pub struct Alterations {
    /// By name.
    pub bodies: BTreeMap<String, Altered>,
    pub reserves: Vec<Reserve>,
    /// The colliders that the caller may move, by number, and how far each has been moved so far.
    pub colliders: BTreeMap<usize, DVec3>,
}

/// The changes to one body. Snapshots store this type.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Altered {
    /// The indices that have been pinned where they were, or freed.
    pub pins: BTreeMap<u32, bool>,
    /// Those of a cloth that has been cut. A new vertex is a copy of the one that was at its corner.
    pub triangles: Vec<[u32; 3]>,
    /// The links of a rope that have been cut, each by its first particle.
    pub severed: BTreeSet<u32>,
    /// When an emitter was added.
    pub since: f64,
}

/// A body of grains or liquid that starts empty, and to which the caller adds particles.
#[derive(Debug)]
pub struct Reserve {
    pub keys: Particles,
    /// The most particles that it can have.
    pub room: u32,
    /// Where they are expected to be added.
    pub near: DVec3,
}
