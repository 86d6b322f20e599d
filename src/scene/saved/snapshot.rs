//! A simulation between two steps.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::Hand;
use crate::kernel::Particle;
use crate::kernel::contact::WHOLE_OVERLAP;
use crate::math::Vec3;
use crate::scene::Settings;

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

/// One particle's memory of something that it touches.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contact(
    /// The body, by its place in the snapshot, and the index.
    pub (u32, u64),
    /// The same for the other particle; or for a facet, with its number in its body.
    pub (u32, u64),
    /// Whether that is a facet.
    pub bool,
    /// The anchor, the compression, the spot on the facet, and the loan.
    pub [f64; 7],
    /// The overlap with a facet. Version 1 has none.
    #[serde(default)]
    pub f64,
);

impl Snapshot {
    pub fn time(&self) -> f64 {
        self.since.1 + self.step.saturating_sub(self.since.0) as f64 * self.settings.dt
    }

    /// Version 1 kept the part of a contact's overlap that is not its compression.
    pub(super) fn migrate_from_version_1(&mut self) {
        for Contact(_, _, _, [_, _, _, number, ..], _) in &mut self.contacts {
            *number = if *number > 0.0 { 0.0 } else { WHOLE_OVERLAP };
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
