//! What every kind of body has.

use std::ops::Range;

use glam::DVec3;

use super::Emitter;
use super::pool::PoolBuilder;
use crate::error::{Error, Result};
use crate::kernel::Particle;
use crate::math::Bounds;
use crate::math::random::{POSITION_DRAW, VELOCITY_DRAW, branch, in_cube, key_from_seed};
use crate::memory;
use crate::scene::Scene;
use crate::scene::file::{Block, BodyKeys, MOST_VERTICES, Scatter};
use crate::scene::values::Color;
use crate::text::{counted, grouped};

/// The most that one of the pool's particles takes, at the peak of building it and putting it on a backend.
const BYTES_A_VERTEX: u64 = 1200;
const PALETTE: [u32; 6] = [0xe07a5f, 0x5fb0d9, 0xf2cc6f, 0x81b29a, 0xb08bd6, 0xf4f1de];

#[derive(Debug)]
pub struct Body {
    pub name: String,
    pub color: Color,
    pub family: Family,
    pub home: Home,
    /// How many particles it has room for. Only an emitter has fewer alive.
    pub slots: u32,
    /// How far its particles stay from a collider.
    pub radius: f64,
    /// Whether its particles are swept against colliders.
    pub bullet: bool,
    pub recipe: Recipe,
    pub velocity: DVec3,
    pub velocity_spread: DVec3,
    pub random_key: u32,
    /// One for each particle in index order, or one for all.
    pub weights: Vec<Weight>,
    pub triangles: Vec<[u32; 3]>,
    pub area: f64,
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
    /// A run of the pool's slots, in an order that keeps neighbours together.
    Pool { first: u32, slot_of_index: Vec<u32> },
}

/// Where particles start. Recipes, not arrays, so that a huge body is never held twice.
#[derive(Debug)]
pub enum Recipe {
    Listed { positions: Vec<DVec3>, velocities: Vec<DVec3> },
    Block(Block),
    Scatter(Scatter),
    Emitter(Emitter),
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

    /// Those that it has outside the pool: all, or none.
    pub fn free_slots(&self) -> usize {
        if matches!(self.home, Home::Free) { self.slots as usize } else { 0 }
    }

    pub fn is_rope(&self) -> bool {
        self.family == Family::Cloth && self.triangles.is_empty()
    }

    pub fn emitter(&self) -> Option<&Emitter> {
        if let Recipe::Emitter(emitter) = &self.recipe { Some(emitter) } else { None }
    }

    /// The indices of the particles that exist at a time.
    pub fn live(&self, time: f64) -> Range<u64> {
        self.emitter().map_or(0..self.slots.into(), |emitter| emitter.live(time))
    }

    /// Where, among the body's own slots, a particle is kept.
    pub fn slot(&self, index: u64) -> u32 {
        match &self.home {
            Home::Free => (index % u64::from(self.slots)) as u32,
            Home::Pool { slot_of_index, .. } => slot_of_index[index as usize],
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
        let key = branch(self.random_key, index);
        let random = |draw| in_cube::<f64>(key, draw).wide();
        let mut velocity = self.velocity;
        let position = match &self.recipe {
            Recipe::Listed { positions, velocities } => {
                velocity += velocities.get(index as usize).copied().unwrap_or_default();
                positions[index as usize]
            }
            Recipe::Block(Block { origin, counts: [across, _, deep], spacing, jitter }) => {
                let cell = [index % across, index / across / deep, index / across % deep].map(f64::from);
                DVec3::from(*origin) + DVec3::from(cell) * spacing + random(POSITION_DRAW) * jitter
            }
            Recipe::Scatter(Scatter { min, max, .. }) => {
                let (min, max) = (DVec3::from(*min), DVec3::from(*max));
                min + (max - min) * (random(POSITION_DRAW) + 1.0) / 2.0
            }
            Recipe::Emitter(emitter) => emitter.nozzle.position.wide(),
        };
        velocity += random(VELOCITY_DRAW) * self.velocity_spread;
        let moves = !self.weight(index as usize).is_pinned();
        // Adding zero turns -0 into 0. No step can bring it back, so no hash depends on how a backend skips work.
        Particle { position: (position + 0.0).into(), carried: if moves { velocity + 0.0 } else { DVec3::ZERO }.into() }
    }
}

/// A body's table in the scene, while the body is being built.
pub(super) struct Site<'a> {
    pub scene: &'a Scene,
    pub warnings: &'a mut Vec<String>,
    kind: &'static str,
    number: usize,
    earlier: &'a [Body],
}

impl<'a> Site<'a> {
    pub fn new(
        scene: &'a Scene,
        kind: &'static str,
        number: usize,
        earlier: &'a [Body],
        warnings: &'a mut Vec<String>,
    ) -> Self {
        Self { scene, warnings, kind, number, earlier }
    }

    fn place(&self, key: &str) -> String {
        self.scene.place(format!("{}.{}.{key}", self.kind, self.number).trim_end_matches('.'))
    }

    pub fn error(&self, key: &str, cause: impl std::fmt::Display) -> Error {
        Error::Input(format!("{}: {cause}", self.place(key)))
    }

    pub fn require_room(&self, pool: &PoolBuilder, key: &str, particles: u64) -> Result<()> {
        let (all, most) = (particles + u64::from(pool.len()), MOST_VERTICES.into());
        let cause = format!(
            "this brings the scene's joined particles to {} vertices; the most is {}",
            grouped(all),
            grouped(most)
        );
        if all > most { Err(cause) } else { memory::require(all, BYTES_A_VERTEX, "vertices") }
            .map_err(|cause| self.error(key, cause))
    }

    pub fn random_key(&self) -> u32 {
        branch(key_from_seed(self.scene.file.world.seed), self.earlier.len() as u32)
    }

    /// A free body, named, coloured and pinned.
    pub fn body(&mut self, keys: &BodyKeys, recipe: Recipe, slots: u32, masses: &[f64]) -> Result<Body> {
        if let Some(mass) = masses.iter().find(|mass| !(1e-30..=1e37).contains(*mass)) {
            let cause = format!("a particle's mass comes to {mass:e} kg, outside 1e-30 to 1e37; choose other units");
            return Err(self.error("", cause));
        }
        let mut body = Body {
            name: self.name(keys.name)?,
            color: keys.color.unwrap_or(Color::hex(PALETTE[self.earlier.len() % PALETTE.len()])),
            family: if self.kind == "particles" { Family::Particles } else { Family::Cloth },
            home: Home::Free,
            slots,
            radius: 0.0,
            recipe,
            bullet: keys.bullet,
            velocity: keys.velocity.into(),
            velocity_spread: DVec3::ZERO,
            random_key: self.random_key(),
            weights: masses.iter().map(|&mass| Weight::of(mass)).collect(),
            triangles: Vec::new(),
            area: 0.0,
        };
        if !(keys.pins.is_empty() && keys.pin_boxes.is_empty()) {
            memory::require(slots.into(), size_of::<Weight>() as u64, "particles with pins")
                .map_err(|cause| self.error("", cause))?;
        }
        for pin in self.pins(keys, &body)? {
            body.weights.resize(slots as usize, body.weights[0]);
            body.weights[pin as usize].inverse_mass = 0.0;
        }
        Ok(body)
    }

    fn name(&self, given: Option<&str>) -> Result<String> {
        let name = given.map_or_else(|| format!("{}{}", self.kind, self.number), String::from);
        // A spreadsheet would take such a name for a formula, and a line break would end its record in any export.
        if name.trim().is_empty() || name.starts_with(['=', '+', '-', '@']) || name.contains(char::is_control) {
            let rule = "is one line of text that does not start with =, +, - or @";
            return Err(self.error("name", format!("a `name` {rule}, so it cannot be {name:?}")));
        }
        if self.earlier.iter().any(|body| body.name == name) {
            return Err(self.error("name", format!("two bodies are named `{name}`; give one another `name`")));
        }
        Ok(name)
    }

    fn pins(&mut self, keys: &BodyKeys, body: &Body) -> Result<Vec<u32>> {
        if body.emitter().is_some() && !(keys.pins.is_empty() && keys.pin_boxes.is_empty()) {
            return Err(self.error("emitter", "an emitter's particles cannot be pinned; remove `pins` and `pin_boxes`"));
        }
        if let Some((at, pin)) = keys.pins.iter().enumerate().find(|&(_, &pin)| pin >= body.slots) {
            let has = counted(body.slots as usize, "particle", "particles");
            let cause = format!("cannot pin {pin}: `{}` has {has}, numbered 0 to {}", body.name, body.slots - 1);
            return Err(self.error(&format!("pins.{at}"), cause));
        }
        let mut pins = keys.pins.to_vec();
        let position = |index| body.start(index).position.wide();
        for (at, pin_box) in keys.pin_boxes.iter().enumerate() {
            let (key, bounds) =
                (format!("pin_boxes.{at}"), Bounds { min: pin_box.min.into(), max: pin_box.max.into() });
            if bounds.is_empty() {
                return Err(self.error(&key, "the pin box's `min` is above its `max` on some axis; swap them"));
            }
            // A vertex that a rotation leaves on the box's face is meant to be inside.
            let (bounds, before) = (bounds.grown(1e-9), pins.len());
            pins.extend((0..body.slots).filter(|&index| bounds.contains(position(index))));
            if pins.len() == before {
                let Bounds { min, max } = Bounds::around((0..body.slots).map(position));
                let cause = format!("this pin box holds nothing: `{}` lies from {min:.3} to {max:.3}", body.name);
                self.warnings.push(format!("{}: {cause}", self.place(&key)));
            }
        }
        Ok(pins)
    }
}
