//! A body of the model: the data that dust, grains, liquid, cloth and ropes have in common.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use glam::DVec3;

use super::StepState;
use crate::math::random::{POSITION_DRAW, VELOCITY_DRAW, branch, in_cube};
use crate::physics::Particle;
use crate::physics::air::kernel::Aerodynamics;
use crate::physics::cloth::ClothMesh;
use crate::physics::particles::emitter::Emitter;
use crate::scene::{Block, Color, Scatter};

/// A named set of particles: some dust, grains or liquid, a cloth, or a rope.
#[derive(Debug)]
pub struct Body {
    pub name: String,
    pub color: Color,
    pub substance: Substance,
    pub home: Home,
    /// The number of particles that the body has storage for. Only an emitter or a reserve has fewer alive.
    pub slots: u32,
    /// The number of extra slots for vertices that tearing makes. They are stored under the indices from `slots` up,
    /// one whole copy of the mesh's vertices after another.
    pub spares: u32,
    /// The mass of each particle in index order, or a single entry that all of them share.
    pub weights: Vec<Weight>,
    pub initial: InitialState,
    pub contact: ContactProperties,
    /// The aerodynamic coefficients, not yet multiplied by the air's density. A rope's `body_drag` is per kilogram.
    pub aerodynamics: Aerodynamics<f64>,
    /// The number of the collider that the body's pins move with.
    pub pins_follow: Option<usize>,
    /// Where its pins are on a rigid body instead: the index of each, with that body's number. They keep their mass.
    pub rigid_pins: Vec<(u32, u32)>,
}

/// What a body is, with the data that only that kind of body has.
#[derive(Debug, PartialEq)]
pub enum Substance {
    Dust,
    Grain,
    Liquid {
        viscosity: f64,
        cohesion: f64,
    },
    Cloth {
        mesh: Box<ClothMesh>,
    },
    /// `severed` holds the links that have been cut, each given by the index of its first particle.
    Rope {
        severed: BTreeSet<u32>,
    },
}

/// The initial positions and velocities of a body's particles.
#[derive(Debug)]
pub struct InitialState {
    pub placement: Placement,
    pub velocity: DVec3,
    /// The largest random amount that is added to or taken from each velocity along each axis, in m/s.
    pub velocity_spread: DVec3,
    pub random_key: u32,
}

/// How a body collides with colliders and other bodies.
#[derive(Debug)]
pub struct ContactProperties {
    /// The distance that the body's particles keep from a collider, in metres.
    pub radius: f64,
    pub friction: f64,
    /// Whether the body collides with other bodies.
    pub collides: bool,
    /// Whether the body is a cloth or a rope that collides with itself.
    pub self_collision: bool,
    /// Whether each particle's path is swept against colliders always, or never. By default it is swept where the
    /// particle might otherwise pass through one.
    pub bullet: Option<bool>,
}

/// Which of the scene's two integrators moves a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Particles,
    Cloth,
}

/// Where a body's particles are stored: on their own, or among the coupled particles.
#[derive(Debug)]
pub enum Home {
    /// The particles interact with no other particle, so one pass can advance them through a whole step.
    Free,
    /// A range of the coupled slots that starts at `first`, ordered to keep neighbours together. An emitter's particles
    /// are not reordered.
    Coupled { first: u32, slot_of_index: Vec<u32> },
}

/// A rule that gives each particle's initial position. It is not an array, so that a huge body is never held twice.
#[derive(Debug)]
pub enum Placement {
    Listed {
        positions: Vec<DVec3>,
        velocities: Vec<DVec3>,
    },
    /// A lattice, and its spacing in metres.
    Block(Block, f64),
    Scatter(Scatter),
    Emitter(Emitter),
    /// The caller adds the particles. Holds the reserve's number, and the point near which they are expected.
    Reserve(usize, DVec3),
}

/// A particle's mass, in kilograms, and its inverse mass.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weight {
    pub mass: f64,
    /// Zero for a pinned particle.
    pub inverse_mass: f64,
}

impl Weight {
    pub fn of(mass: f64) -> Self {
        Self { mass, inverse_mass: 1.0 / mass }
    }

    pub fn is_pinned(self) -> bool {
        self.inverse_mass == 0.0
    }
}

impl Body {
    pub fn weight(&self, index: usize) -> Weight {
        *self.weights.get(index).unwrap_or(&self.weights[0])
    }

    /// The mean mass of its particles, where a pinned one counts as none.
    pub fn mean_moving_mass(&self) -> f64 {
        let moving = self.weights.iter().filter(|weight| !weight.is_pinned());
        moving.map(|weight| weight.mass).sum::<f64>() / self.weights.len().max(1) as f64
    }

    pub fn is_free(&self) -> bool {
        matches!(self.home, Home::Free)
    }

    /// The number of the body's slots that are not among the coupled particles: all of them, or none.
    pub fn free_slots(&self) -> usize {
        if self.is_free() { self.slots as usize } else { 0 }
    }

    pub fn family(&self) -> Family {
        match self.substance {
            Substance::Dust | Substance::Grain | Substance::Liquid { .. } => Family::Particles,
            Substance::Cloth { .. } | Substance::Rope { .. } => Family::Cloth,
        }
    }

    /// The body's mesh, which is empty unless the body is a cloth.
    pub fn mesh(&self) -> &ClothMesh {
        static EMPTY: LazyLock<ClothMesh> = LazyLock::new(ClothMesh::default);
        if let Substance::Cloth { mesh, .. } = &self.substance { mesh } else { &EMPTY }
    }

    /// The index that a vertex had before any cut. Only a copy that a cut made has another.
    pub fn uncut(&self, vertex: u32) -> u32 {
        let origins = &self.mesh().origins;
        let copy = vertex.checked_sub(self.slots - origins.len() as u32);
        copy.and_then(|nth| origins.get(nth as usize).copied()).unwrap_or(vertex)
    }

    pub fn is_rope(&self) -> bool {
        matches!(self.substance, Substance::Rope { .. })
    }

    pub fn is_liquid(&self) -> bool {
        matches!(self.substance, Substance::Liquid { .. })
    }

    /// The body's range of slots among the coupled particles. It is empty for a free body.
    pub fn coupled_slots(&self) -> Range<u32> {
        if let Home::Coupled { first, .. } = self.home { first..first + self.room() } else { 0..0 }
    }

    pub fn emitter(&self) -> Option<&Emitter> {
        if let Placement::Emitter(emitter) = &self.initial.placement { Some(emitter) } else { None }
    }

    /// Whether the body keeps the same particles for the whole run, apart from those that tearing makes.
    pub fn has_fixed_particles(&self) -> bool {
        !matches!(self.initial.placement, Placement::Emitter(_) | Placement::Reserve(..))
    }

    /// The index of the first particle of each uncut link of a rope. Other bodies have no links.
    pub fn links(&self) -> impl Iterator<Item = u32> {
        (0..self.slots - 1).take_while(|_| self.is_rope()).filter(|&first| !self.is_severed(first))
    }

    /// Whether the rope link that starts at particle `first` has been cut.
    pub fn is_severed(&self, first: u32) -> bool {
        matches!(&self.substance, Substance::Rope { severed } if severed.contains(&first))
    }

    /// The indices of the particles that are alive at this step, not counting vertices that tearing has made.
    pub fn live(&self, step_state: &StepState) -> Range<u64> {
        match &self.initial.placement {
            Placement::Emitter(emitter) => emitter.live(step_state.time()),
            Placement::Reserve(nth, _) => 0..step_state.added[*nth].into(),
            _ => 0..self.slots.into(),
        }
    }

    /// The total number of slots, including the spares.
    pub fn room(&self) -> u32 {
        self.slots + self.spares
    }

    /// The indices that a backend stores: those of the live particles, and then any spares.
    pub fn stored(&self, step_state: &StepState) -> Range<u64> {
        let live = self.live(step_state);
        live.start..live.end + u64::from(self.spares)
    }

    /// The slot that stores the particle `index`, counted from the body's first slot.
    pub fn slot(&self, index: u64) -> u32 {
        match &self.home {
            Home::Free => (index % u64::from(self.slots)) as u32,
            Home::Coupled { slot_of_index, .. } => slot_of_index[(index % u64::from(self.room())) as usize],
        }
    }

    /// Reorders per-particle values from index order to slot order. A single shared value is returned as it is.
    pub fn in_slot_order<T: Copy>(&self, values: &[T]) -> Vec<T> {
        let mut ordered = values.to_vec();
        if values.len() > 1 {
            (0..).zip(values).for_each(|(index, &value)| ordered[self.slot(index) as usize] = value);
        }
        ordered
    }

    /// The initial state of a particle. A spare starts at rest, at the vertex that it is a copy of.
    pub fn start(&self, index: u32) -> Particle<f64> {
        if index >= self.slots && self.spares > 0 {
            return Particle { carried: DVec3::ZERO.into(), ..self.start(index % self.slots) };
        }
        let key = branch(self.initial.random_key, index);
        let random = |draw| in_cube::<f64>(key, draw).wide();
        let mut velocity = self.initial.velocity;
        let position = match &self.initial.placement {
            Placement::Listed { positions, velocities } => {
                velocity += velocities.get(index as usize).copied().unwrap_or_default();
                positions[index as usize]
            }
            Placement::Block(Block { origin, counts: [across, _, deep], jitter, .. }, spacing) => {
                let cell = [index % across, index / across / deep, index / across % deep].map(f64::from);
                DVec3::from(*origin) + DVec3::from(cell) * spacing + random(POSITION_DRAW) * jitter
            }
            Placement::Scatter(Scatter { min, max, .. }) => {
                let min = DVec3::from(*min);
                let max = DVec3::from(*max);
                min + (max - min) * (random(POSITION_DRAW) + 1.0) / 2.0
            }
            Placement::Emitter(emitter) => emitter.nozzle.position.wide(),
            Placement::Reserve(_, at) => *at,
        };
        velocity += random(VELOCITY_DRAW) * self.initial.velocity_spread;
        let moves = !self.weight(index as usize).is_pinned();
        // Adding zero turns -0 into 0. No step produces -0 again, so hashes do not depend on which work a backend
        // skips.
        Particle { position: (position + 0.0).into(), carried: if moves { velocity + 0.0 } else { DVec3::ZERO }.into() }
    }
}
