//! What building any kind of body takes: its name, its pins, and errors that say where.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use glam::DVec3;

use super::builder::PoolBuilder;
use super::{Body, Family, Home, Recipe, Substance, Weight};
use crate::error::{Error, Result};
use crate::kernel::air::Sail;
use crate::math::Bounds;
use crate::math::random::{branch, key_from_seed};
use crate::memory;
use crate::scene::Scene;
use crate::scene::file::{BodyKeys, MOST_VERTICES};
use crate::scene::saved::Altered;
use crate::scene::values::Color;
use crate::text::{counted, grouped, suggest};

/// The most that one of the pool's particles takes, at the peak of building it and putting it on a backend.
pub const BYTES_A_VERTEX: u64 = 1200;
/// A tear builds the whole pool again beside the old one.
const BYTES_WITH_TEARING: u64 = 2000;
/// Each is checked against every other, for its name and for contact.
const MOST_BODIES: usize = 4096;
const PALETTE: [u32; 6] = [0xe07a5f, 0x5fb0d9, 0xf2cc6f, 0x81b29a, 0xb08bd6, 0xf4f1de];

/// A table in the scene, while what it describes is being built.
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

    pub fn warn(&mut self, key: &str, cause: impl std::fmt::Display) {
        self.warnings.push(format!("{}: {cause}", self.place(key)));
    }

    pub fn place(&self, key: &str) -> String {
        self.scene.place(format!("{}.{}.{key}", self.kind, self.number).trim_end_matches('.'))
    }

    pub fn error(&self, key: &str, cause: impl std::fmt::Display) -> Error {
        Error::Input(format!("{}: {cause}", self.place(key)))
    }

    pub fn require_room(&self, pool: &PoolBuilder, key: &str, particles: u64) -> Result<()> {
        let (all, most) = (particles + u64::from(pool.slots()), MOST_VERTICES.into());
        let cause = format!(
            "this brings the scene's joined particles to {} vertices; the most is {}",
            grouped(all),
            grouped(most)
        );
        let tears = self.scene.file.cloth.iter().any(|cloth| cloth.tear_strain.is_some());
        let each = if tears { BYTES_WITH_TEARING } else { BYTES_A_VERTEX };
        if all > most { Err(cause) } else { memory::require(all, each, "vertices") }
            .map_err(|cause| self.error(key, cause))
    }

    /// What hands have done to the body that is being built, which may have been given a name.
    pub fn altered(&self, given: Option<&str>) -> &'a Altered {
        static UNTOUCHED: LazyLock<Altered> = LazyLock::new(Altered::default);
        self.scene.alterations.bodies.get(&self.own_name(given)).unwrap_or(&UNTOUCHED)
    }

    fn own_name(&self, given: Option<&str>) -> String {
        given.map_or_else(|| format!("{}{}", self.kind, self.number), String::from)
    }

    /// Its place among the scene's own bodies, so that pouring changes no other's colour.
    fn rank(&self) -> usize {
        self.earlier.iter().filter(|body| !matches!(body.recipe, Recipe::Supply(..))).count()
    }

    pub fn random_key(&self) -> u32 {
        branch(key_from_seed(self.scene.file.world.seed), self.rank() as u32)
    }

    /// A free body, named, coloured and pinned.
    pub fn body(&mut self, keys: &BodyKeys, recipe: Recipe, slots: u32, masses: &[f64]) -> Result<Body> {
        if self.earlier.len() == MOST_BODIES {
            let cause = format!(
                "a scene takes {} bodies; list many particles in the `positions` of one",
                grouped(MOST_BODIES as u64)
            );
            return Err(self.error("", cause));
        }
        if let Some(mass) = masses.iter().find(|mass| !(1e-30..=1e37).contains(*mass)) {
            let cause = format!(
                "a particle's mass comes to {mass:e} kg, outside 1e-30 to 1e37; choose other units, or a `position` nearer the origin"
            );
            return Err(self.error("", cause));
        }
        let mut body = Body {
            name: self.name(keys.name)?,
            color: keys.color.unwrap_or(Color::hex(PALETTE[self.rank() % PALETTE.len()])),
            family: if self.kind == "particles" { Family::Particles } else { Family::Cloth },
            home: Home::Free,
            slots,
            radius: 0.0,
            recipe,
            substance: Substance::Dust,
            friction: keys.friction,
            collides: keys.collide,
            bullet: keys.bullet,
            velocity: keys.velocity.into(),
            velocity_spread: DVec3::ZERO,
            random_key: self.random_key(),
            weights: masses.iter().map(|&mass| Weight::of(mass)).collect(),
            triangles: Vec::new(),
            origins: Vec::new(),
            severed: Default::default(),
            area: 0.0,
            spares: 0,
            uvs: Vec::new(),
            groups: BTreeMap::new(),
            pattern: None,
            first_corner: 0,
            first_fray: 0,
            sail: Sail::default(),
            pins_follow: keys.pins_follow.map(|name| self.collider(name)).transpose()?,
        };
        let by_hand = &self.altered(keys.name).pins;
        if !(keys.pins.is_empty() && keys.pin_boxes.is_empty() && by_hand.is_empty()) {
            memory::require(slots.into(), size_of::<Weight>() as u64, "particles with pins")
                .map_err(|cause| self.error("", cause))?;
        }
        let mut pins = self.pins(keys, &body)?;
        pins.retain(|pin| !by_hand.contains_key(pin));
        pins.extend(by_hand.iter().filter(|&(&pin, &is_pinned)| is_pinned && pin < slots).map(|(pin, _)| pin));
        if pins.is_empty() && by_hand.is_empty() && keys.pins_follow.is_some() {
            self.warn("pins_follow", "`pins_follow` does nothing, since the body has no pins");
        }
        for pin in pins {
            body.weights.resize(slots as usize, body.weights[0]);
            body.weights[pin as usize].inverse_mass = 0.0;
        }
        Ok(body)
    }

    fn collider(&self, name: &str) -> Result<usize> {
        let names =
            Vec::from_iter(self.scene.things().filter(|(thing, _)| thing.kind == "collider").map(|(_, name)| name));
        names.iter().position(|known| known == name).ok_or_else(|| {
            let names: Vec<&str> = names.iter().map(String::as_str).collect();
            self.error("pins_follow", format!("no collider is named `{name}`; {}", suggest(name, &names)))
        })
    }

    fn name(&self, given: Option<&str>) -> Result<String> {
        let name = self.own_name(given);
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
                self.warn(&key, cause);
            }
        }
        Ok(pins)
    }
}
