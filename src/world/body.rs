//! What every kind of body has.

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
    /// How many particles it has room for. Only an emitter and a reserve have fewer alive.
    pub slots: u32,
    /// Slots beyond those, for what tearing makes. They count as indices after the rest, a copy of the mesh at a time.
    pub spares: u32,
    /// One for each particle in index order, or one for all.
    pub weights: Vec<Weight>,
    pub initial: InitialState,
    pub contact: ContactProperties,
    /// Its coefficients alone, without the air's density. A rope's `bluff` is for each kilogram.
    pub aerodynamics: Aerodynamics<f64>,
    /// The number of the collider that carries its pins.
    pub pins_follow: Option<usize>,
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
        self_collision: bool,
        mesh: Box<ClothMesh>,
    },
    /// `severed` holds the links that have been cut, each by its first particle.
    Rope {
        severed: BTreeSet<u32>,
    },
}

/// How a body's particles start.
#[derive(Debug)]
pub struct InitialState {
    pub recipe: Recipe,
    pub velocity: DVec3,
    /// Up to this much is added to each velocity, or taken from it, at random.
    pub velocity_spread: DVec3,
    pub random_key: u32,
}

/// How a body meets colliders and other bodies.
#[derive(Debug)]
pub struct ContactProperties {
    /// How far its particles stay from a collider.
    pub radius: f64,
    pub friction: f64,
    /// Whether it touches other bodies.
    pub collides: bool,
    /// Whether its particles are swept against colliders.
    pub bullet: bool,
}

/// Which of the scene's two integrators moves a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Particles,
    Cloth,
}

#[derive(Debug)]
pub enum Home {
    /// Nothing joins its particles to any other, so one pass can take them through a whole step.
    Free,
    /// A run of the pool's slots, in an order that keeps neighbours together. An emitter's are in their own.
    Coupled { first: u32, slot_of_index: Vec<u32> },
}

/// Where particles start. Recipes, not arrays, so that a huge body is never held twice.
#[derive(Debug)]
pub enum Recipe {
    Listed {
        positions: Vec<DVec3>,
        velocities: Vec<DVec3>,
    },
    /// With its spacing.
    Block(Block, f64),
    Scatter(Scatter),
    Emitter(Emitter),
    /// The caller adds them. This is the reserve of that number, and they are expected near that point.
    Reserve(usize, DVec3),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weight {
    pub mass: f64,
    /// Zero for a pin.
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

    pub fn is_free(&self) -> bool {
        matches!(self.home, Home::Free)
    }

    /// Those that it has outside the pool: all, or none.
    pub fn free_slots(&self) -> usize {
        if self.is_free() { self.slots as usize } else { 0 }
    }

    pub fn family(&self) -> Family {
        match self.substance {
            Substance::Dust | Substance::Grain | Substance::Liquid { .. } => Family::Particles,
            Substance::Cloth { .. } | Substance::Rope { .. } => Family::Cloth,
        }
    }

    /// Empty unless the body is a cloth.
    pub fn mesh(&self) -> &ClothMesh {
        static EMPTY: LazyLock<ClothMesh> = LazyLock::new(ClothMesh::default);
        if let Substance::Cloth { mesh, .. } = &self.substance { mesh } else { &EMPTY }
    }

    pub fn is_rope(&self) -> bool {
        matches!(self.substance, Substance::Rope { .. })
    }

    pub fn is_liquid(&self) -> bool {
        matches!(self.substance, Substance::Liquid { .. })
    }

    /// Its slots in the pool. None, if it is free.
    pub fn coupled_slots(&self) -> Range<u32> {
        if let Home::Coupled { first, .. } = self.home { first..first + self.room() } else { 0..0 }
    }

    pub fn emitter(&self) -> Option<&Emitter> {
        if let Recipe::Emitter(emitter) = &self.initial.recipe { Some(emitter) } else { None }
    }

    /// Whether it has the same particles from start to end, but for tearing.
    pub fn is_lasting(&self) -> bool {
        !matches!(self.initial.recipe, Recipe::Emitter(_) | Recipe::Reserve(..))
    }

    /// The first particle of each of a rope's whole links.
    pub fn links(&self) -> impl Iterator<Item = u32> {
        (0..self.slots - 1).take_while(|_| self.is_rope()).filter(|&first| !self.is_severed(first))
    }

    /// Whether the link of a rope that starts at this particle has been cut.
    pub fn is_severed(&self, first: u32) -> bool {
        matches!(&self.substance, Substance::Rope { severed } if severed.contains(&first))
    }

    /// The indices of the particles that exist at a moment.
    pub fn live(&self, step_state: &StepState) -> Range<u64> {
        match &self.initial.recipe {
            Recipe::Emitter(emitter) => emitter.live(step_state.time()),
            Recipe::Reserve(nth, _) => 0..step_state.added[*nth].into(),
            _ => 0..self.slots.into(),
        }
    }

    pub fn room(&self) -> u32 {
        self.slots + self.spares
    }

    /// The indices that a backend holds: the live ones, and any spares.
    pub fn stored(&self, step_state: &StepState) -> Range<u64> {
        let live = self.live(step_state);
        live.start..live.end + u64::from(self.spares)
    }

    /// Where, among the body's own slots, a particle is kept.
    pub fn slot(&self, index: u64) -> u32 {
        match &self.home {
            Home::Free => (index % u64::from(self.slots)) as u32,
            Home::Coupled { slot_of_index, .. } => slot_of_index[(index % u64::from(self.room())) as usize],
        }
    }

    /// Values given in index order, in the order of the slots. One for all stays one.
    pub fn in_slot_order<T: Copy>(&self, values: &[T]) -> Vec<T> {
        let mut ordered = values.to_vec();
        (0..)
            .zip(values)
            .filter(|_| values.len() > 1)
            .for_each(|(index, &value)| ordered[self.slot(index) as usize] = value);
        ordered
    }

    pub fn start(&self, index: u32) -> Particle<f64> {
        if index >= self.slots && self.spares > 0 {
            return Particle { carried: DVec3::ZERO.into(), ..self.start(index % self.slots) };
        }
        let key = branch(self.initial.random_key, index);
        let random = |draw| in_cube::<f64>(key, draw).wide();
        let mut velocity = self.initial.velocity;
        let position = match &self.initial.recipe {
            Recipe::Listed { positions, velocities } => {
                velocity += velocities.get(index as usize).copied().unwrap_or_default();
                positions[index as usize]
            }
            Recipe::Block(Block { origin, counts: [across, _, deep], jitter, .. }, spacing) => {
                let cell = [index % across, index / across / deep, index / across % deep].map(f64::from);
                DVec3::from(*origin) + DVec3::from(cell) * spacing + random(POSITION_DRAW) * jitter
            }
            Recipe::Scatter(Scatter { min, max, .. }) => {
                let min = DVec3::from(*min);
                let max = DVec3::from(*max);
                min + (max - min) * (random(POSITION_DRAW) + 1.0) / 2.0
            }
            Recipe::Emitter(emitter) => emitter.nozzle.position.wide(),
            Recipe::Reserve(_, at) => *at,
        };
        velocity += random(VELOCITY_DRAW) * self.initial.velocity_spread;
        let moves = !self.weight(index as usize).is_pinned();
        // Adding zero turns -0 into 0. No step can bring it back, so no hash depends on how a backend skips work.
        Particle { position: (position + 0.0).into(), carried: if moves { velocity + 0.0 } else { DVec3::ZERO }.into() }
    }
}
