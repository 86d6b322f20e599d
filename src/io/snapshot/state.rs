//! A simulation between two steps.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::Hand;
use crate::math::Vec3;
use crate::physics::Particle;
use crate::physics::contact::kernel::WHOLE_OVERLAP;
use crate::scene::settings::Settings;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub step: u64,
    pub settings: Settings,
    /// The step and the time at which the settings took effect.
    pub since: (u64, f64),
    /// A body that is not among them starts afresh.
    pub bodies: Vec<BodyState>,
    pub contacts: Vec<Contact>,
    /// How often a list of neighbours has been full.
    pub overflows: u64,
    pub hand: Hand,
    /// The collider that was last taken hold of, and how far it has been moved since.
    pub shift: Option<(usize, DVec3)>,
    /// Where there is one, the `dt` of the settings is only that of the last step.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variable_step: Option<VariableStep>,
}

/// The simulated display that gave each step its length, in a run with `--variable-step`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct VariableStep {
    pub fps: f64,
    pub jitter: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BodyState {
    pub name: String,
    /// The live ones, in the order of their indices.
    pub particles: Particles,
    /// For each vertex that tearing has made, the step that made it.
    pub born: Vec<u32>,
    /// Empty unless it has torn.
    pub triangles: Vec<[u32; 3]>,
    /// The vertices that have been refused a split.
    pub spent: Vec<u32>,
    /// For each particle of a liquid, the excess density that it got by running into others. Version 1 has none, since
    /// all excess density counted then.
    #[serde(default)]
    pub compressions: Vec<f64>,
}

/// Each is a position and a velocity. Once a step has been taken under the settings, `verlet` has the velocity of half a
/// substep ago there, and `verlet-textbook` the position of a substep ago.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Particles {
    Single(Vec<[f32; 6]>),
    Double(Vec<[f64; 6]>),
}

/// What one particle remembers of something that it touches.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "ContactRow", into = "ContactRow")]
pub struct Contact {
    /// The particle's body, by its place in the snapshot, and its index there.
    pub particle: (u32, u64),
    /// The same for what it touches. The index is that of a triangle, a link or a ball if `is_primitive`.
    pub other: (u32, u64),
    pub is_primitive: bool,
    /// Where friction holds the two, from the other to the particle.
    pub anchor: [f64; 3],
    /// The part of the overlap that acts as a spring.
    pub compression: f64,
    /// The barycentric coordinates of the point that the anchor runs from.
    pub spot: [f64; 2],
    /// The share of its mass that is added to the fabric.
    pub mass_share: f64,
    pub overlap: f64,
}

/// A [`Contact`] without the names of its fields, which would double the size of a file. Version 1 has no overlap.
#[derive(Serialize, Deserialize)]
struct ContactRow((u32, u64), (u32, u64), bool, [f64; 7], #[serde(default)] f64);

impl From<ContactRow> for Contact {
    fn from(
        ContactRow(particle, other, is_primitive, [x, y, z, compression, u, v, mass_share], overlap): ContactRow,
    ) -> Self {
        Self { particle, other, is_primitive, anchor: [x, y, z], compression, spot: [u, v], mass_share, overlap }
    }
}

impl From<Contact> for ContactRow {
    fn from(
        Contact { particle, other, is_primitive, anchor: [x, y, z], compression, spot: [u, v], mass_share, overlap }: Contact,
    ) -> Self {
        Self(particle, other, is_primitive, [x, y, z, compression, u, v, mass_share], overlap)
    }
}

impl Snapshot {
    pub fn time(&self) -> f64 {
        self.since.1 + self.step.saturating_sub(self.since.0) as f64 * self.settings.dt
    }

    /// Version 1 kept the part of a contact's overlap that is not its compression.
    pub fn migrate_from_version_1(&mut self) {
        for contact in &mut self.contacts {
            contact.compression = if contact.compression > 0.0 { 0.0 } else { WHOLE_OVERLAP };
        }
    }

    pub fn bytes(&self) -> usize {
        let each = self.bodies.iter().map(|body| {
            size_of_val(&body.triangles[..])
                + size_of_val(&body.compressions[..])
                + match &body.particles {
                    Particles::Single(rows) => size_of_val(&rows[..]),
                    Particles::Double(rows) => size_of_val(&rows[..]),
                }
        });
        size_of::<Self>() + each.sum::<usize>() + size_of_val(&self.contacts[..])
    }
}

impl Particles {
    pub fn with_room(count: usize, is_single_precision: bool) -> Self {
        if is_single_precision {
            Self::Single(Vec::with_capacity(count))
        } else {
            Self::Double(Vec::with_capacity(count))
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Single(rows) => rows.len(),
            Self::Double(rows) => rows.len(),
        }
    }

    pub fn get(&self, nth: usize) -> Particle<f64> {
        let [x, y, z, u, v, w] = match self {
            Self::Single(rows) => rows[nth].map(f64::from),
            Self::Double(rows) => rows[nth],
        };
        Particle { position: Vec3::new(x, y, z), carried: Vec3::new(u, v, w) }
    }

    pub fn push(&mut self, Particle { position, carried }: Particle<f64>) {
        let row = [position.x, position.y, position.z, carried.x, carried.y, carried.z];
        match self {
            Self::Single(rows) => rows.push(row.map(|number| number as f32)),
            Self::Double(rows) => rows.push(row),
        }
    }
}
