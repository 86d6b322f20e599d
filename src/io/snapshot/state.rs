//! The saved state of a simulation between two steps.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::Hand;
use super::rigid::SavedRigid;
use crate::math::Vec3;
use crate::physics::Particle;
use crate::physics::contact::kernel::WHOLE_OVERLAP;
use crate::scene::settings::Settings;

/// Everything that is needed to continue a scene from one step, on any backend.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub step: u64,
    pub settings: Settings,
    /// The number of substeps that the last step took. Versions 1 and 2 have none, since their settings hold a number.
    #[serde(default)]
    pub substeps: Option<u32>,
    /// The step, and the time in seconds, at which the settings took effect.
    pub since: (u64, f64),
    /// The state of each body, matched by name. A body with no entry starts from its initial state.
    pub bodies: Vec<BodyState>,
    pub contacts: Vec<Contact>,
    #[serde(default, skip_serializing_if = "SavedRigid::is_empty")]
    pub rigid: SavedRigid,
    pub hand: Hand,
    /// The number of the collider that was grabbed last, and how far it has been moved since, in metres.
    pub shift: Option<(usize, DVec3)>,
    /// If this is set, the `dt` in `settings` is only the length of the last step.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variable_step: Option<VariableStep>,
}

/// The simulated display that gave each step its length, in a run with `--variable-step`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct VariableStep {
    pub fps: f64,
    pub jitter: f64,
}

/// The saved state of one body.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BodyState {
    pub name: String,
    /// The live particles in index order, followed by the vertices that tearing has made.
    pub particles: Particles,
    /// For each vertex that tearing has made, the step that made it.
    pub born: Vec<u32>,
    /// The cloth's triangles after tearing. Empty if it has not torn.
    pub triangles: Vec<[u32; 3]>,
    /// The vertices that could not split again, because they had no spare slot left.
    pub spent: Vec<u32>,
    /// For each particle of a liquid, the part of its excess density that came from running into others. Version 1 has
    /// none, since all excess density counted in that version.
    #[serde(default)]
    pub compressions: Vec<f64>,
}

/// A body's particles, each as a position and a velocity. Once a step has been taken under the settings, `verlet`
/// stores the velocity of half a substep ago, and `verlet-textbook` stores the position of a substep ago instead.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Particles {
    Single(Vec<[f32; 6]>),
    Double(Vec<[f64; 6]>),
}

/// The state that a particle keeps between substeps about one of its contacts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "ContactRow", into = "ContactRow")]
pub struct Contact {
    /// The position of the particle's body in the snapshot's `bodies`, and the particle's index in that body.
    pub particle: (u32, u64),
    /// The same for what the particle touches. If `is_primitive`, the index is of a triangle, a rope's link or a large
    /// ball.
    pub other: (u32, u64),
    pub is_primitive: bool,
    /// The static friction anchor: the offset from `other` to the particle that friction holds.
    pub anchor: [f64; 3],
    /// The part of the overlap that acts as a spring.
    pub compression: f64,
    /// The barycentric coordinates of the point on a primitive that the anchor is measured from.
    pub spot: [f64; 2],
    /// The share of the particle's mass that mass scaling adds to the cloth or rope.
    pub mass_share: f64,
    pub overlap: f64,
}

/// A [`Contact`] without the names of its fields, which would double the size of a file. Version 1 has no overlap.
#[derive(Serialize, Deserialize)]
struct ContactRow((u32, u64), (u32, u64), bool, [f64; 7], #[serde(default)] f64);

impl From<ContactRow> for Contact {
    fn from(row: ContactRow) -> Self {
        let ContactRow(particle, other, is_primitive, [x, y, z, compression, u, v, mass_share], overlap) = row;
        Self { particle, other, is_primitive, anchor: [x, y, z], compression, spot: [u, v], mass_share, overlap }
    }
}

impl From<Contact> for ContactRow {
    fn from(contact: Contact) -> Self {
        let Contact { anchor: [x, y, z], compression, spot: [u, v], mass_share, overlap, .. } = contact;
        Self(contact.particle, contact.other, contact.is_primitive, [x, y, z, compression, u, v, mass_share], overlap)
    }
}

impl Snapshot {
    pub fn time(&self) -> f64 {
        self.since.1 + self.step.saturating_sub(self.since.0) as f64 * self.settings.dt
    }

    /// Converts the contacts from version 1, which stored the part of the overlap that is not compression.
    pub fn migrate_from_version_1(&mut self) {
        for contact in &mut self.contacts {
            contact.compression = if contact.compression > 0.0 { 0.0 } else { WHOLE_OVERLAP };
        }
    }

    pub fn bytes(&self) -> usize {
        let particles = self.bodies.iter().map(|body| match &body.particles {
            Particles::Single(rows) => size_of_val(&rows[..]),
            Particles::Double(rows) => size_of_val(&rows[..]),
        });
        let rest = self.bodies.iter().map(|body| size_of_val(&*body.triangles) + size_of_val(&*body.compressions));
        size_of::<Self>() + particles.chain(rest).sum::<usize>() + size_of_val(&self.contacts[..]) + self.rigid.bytes()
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

    pub fn push(&mut self, particle: Particle<f64>) {
        match self {
            Self::Single(rows) => rows.push([0.0; 6]),
            Self::Double(rows) => rows.push([0.0; 6]),
        }
        self.set(self.len() - 1, particle);
    }

    pub fn set(&mut self, nth: usize, Particle { position, carried }: Particle<f64>) {
        let row = [position.x, position.y, position.z, carried.x, carried.y, carried.z];
        match self {
            Self::Single(rows) => rows[nth] = row.map(|number| number as f32),
            Self::Double(rows) => rows[nth] = row,
        }
    }
}
