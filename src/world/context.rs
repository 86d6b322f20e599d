//! The steps that building any kind of body shares: naming it, pinning it, and reporting errors against its keys.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use glam::DVec3;

use super::body::{ContactProperties, InitialState};
use super::{Alterations, Altered, Body, CoupledBuilder, Home, Placement, Substance, Weight};
use crate::error::{Diagnostic, Error, Result};
use crate::math::Bounds;
use crate::math::random::{branch, key_from_seed};
use crate::memory;
use crate::physics::air::kernel::Aerodynamics;
use crate::scene::body::BodyKeys;
use crate::scene::collider::Collider;
use crate::scene::description::MOST_VERTICES;
use crate::scene::{Color, Description};
use crate::text::{counted, grouped, suggest};

/// The peak memory for one coupled particle, in bytes, while it is built and put on a backend.
pub const BYTES_A_VERTEX: u64 = 1200;
/// The same peak in a scene that can tear, where the coupled particles are built again while the old ones still exist.
const BYTES_WITH_TEARING: u64 = 2000;
/// The limit on bodies. Each has buffers and dispatches of its own on the GPU.
pub const MOST_BODIES: usize = 4096;
pub const PALETTE: [u32; 6] = [0xe07a5f, 0x5fb0d9, 0xf2cc6f, 0x81b29a, 0xb08bd6, 0xf4f1de];

/// The context for building one table of the scene, such as one `[[cloth]]`.
pub struct BuildContext<'a> {
    pub scene: &'a Description,
    pub warnings: &'a mut Vec<Diagnostic>,
    pub alterations: &'a Alterations,
    /// The name of the list that the table is in, such as `cloth`. `number` is the table's index in that list.
    pub kind: &'static str,
    pub number: usize,
    /// The bodies that have been built so far.
    pub earlier: &'a [Body],
}

impl<'a> BuildContext<'a> {
    pub fn warn(&mut self, key: &str, cause: impl std::fmt::Display) {
        self.warnings.push(Diagnostic::new(&self.path(key), cause));
    }

    pub fn error(&self, key: &str, cause: impl std::fmt::Display) -> Error {
        Error::at(&self.path(key), cause)
    }

    /// The full dotted path of one of the table's keys, or of the table itself if `key` is empty.
    fn path(&self, key: &str) -> String {
        format!("{}.{}.{key}", self.kind, self.number).trim_end_matches('.').into()
    }

    /// Checks that so many more coupled particles fit in the vertex limit and in memory. An error points at `key`.
    pub fn require_room(&self, coupled: &CoupledBuilder, key: &str, particles: u64) -> Result<()> {
        let all = particles + u64::from(coupled.slots());
        let most = MOST_VERTICES.into();
        let total = format!("this brings the scene's coupled bodies to {} vertices", grouped(all));
        let cause = format!("{total}; the most is {}", grouped(most));
        // Asking whether any cloth tears looks at every cloth, so it is put off until the answer matters.
        let tears = || self.scene.cloth.iter().any(|cloth| cloth.tear_strain.is_some());
        let fits = |each| memory::require(all, each, "vertices");
        let room = || fits(BYTES_WITH_TEARING).or_else(|cause| if tears() { Err(cause) } else { fits(BYTES_A_VERTEX) });
        if all > most { Err(cause) } else { room() }.map_err(|cause| self.error(key, cause))
    }

    /// The alterations to the body that is being built. `given` is its `name` key, if it has one.
    pub fn altered(&self, given: Option<&str>) -> &'a Altered {
        static UNTOUCHED: LazyLock<Altered> = LazyLock::new(Altered::default);
        self.alterations.bodies.get(&self.own_name(given)).unwrap_or(&UNTOUCHED)
    }

    fn own_name(&self, given: Option<&str>) -> String {
        given.map_or_else(|| format!("{}{}", self.kind, self.number), String::from)
    }

    /// The body's index, not counting reserves, so that adding a reserve changes no other body's colour or random key.
    fn rank(&self) -> usize {
        let after_particles = self.earlier.len().saturating_sub(self.scene.particles.len());
        self.earlier.len() - after_particles.min(self.alterations.reserves.len())
    }

    /// The palette's colour for the body that is `later` places after the next.
    pub fn default_color(&self, later: usize) -> Color {
        Color::hex(PALETTE[(self.rank() + later) % PALETTE.len()])
    }

    pub fn random_key(&self) -> u32 {
        branch(key_from_seed(self.scene.world.seed), self.rank() as u32)
    }

    /// Makes a free body of dust with its name, colour and pins. The caller fills in what its own kind of body needs.
    pub fn body(&mut self, keys: &BodyKeys, placement: Placement, slots: u32, masses: &[f64]) -> Result<Body> {
        if self.earlier.len() == MOST_BODIES {
            let fix = "list many particles in the `positions` of one";
            return Err(self.error("", format!("a scene takes {} bodies; {fix}", grouped(MOST_BODIES as u64))));
        }
        if let Some(mass) = masses.iter().find(|mass| !(1e-30..=1e37).contains(*mass)) {
            let cause = format!("a particle's mass comes to {mass:e} kg, outside 1e-30 to 1e37");
            return Err(self.error("", format!("{cause}; choose other units, or a `position` nearer the origin")));
        }
        let BodyKeys { friction, collide, bullet, .. } = *keys;
        let carrier = keys.pins_follow.and_then(|name| self.rigid_carrier(name));
        let collider = keys.pins_follow.filter(|_| carrier.is_none());
        let mut body = Body {
            name: self.name(keys.name)?,
            color: keys.color.unwrap_or(self.default_color(0)),
            substance: Substance::Dust,
            home: Home::Free,
            slots,
            spares: 0,
            weights: masses.iter().map(|&mass| Weight::of(mass)).collect(),
            initial: InitialState {
                placement,
                velocity: keys.velocity.into(),
                velocity_spread: DVec3::ZERO,
                random_key: self.random_key(),
            },
            contact: ContactProperties { radius: 0.0, friction, collides: collide, self_collision: false, bullet },
            aerodynamics: Aerodynamics::default(),
            pins_follow: collider.map(|name| self.collider("pins_follow", name)).transpose()?,
            rigid_pins: Vec::new(),
        };
        let altered = &self.altered(keys.name).pins;
        if !(keys.pins.is_empty() && keys.pin_boxes.is_empty() && altered.is_empty()) {
            memory::require(slots.into(), size_of::<Weight>() as u64, "particles with pins")
                .map_err(|cause| self.error("", cause))?;
        }
        let mut pins = self.pins(keys, &body)?;
        pins.retain(|pin| !altered.contains_key(pin));
        if let Some(carrier) = carrier {
            body.rigid_pins = BTreeSet::from_iter(pins.drain(..)).into_iter().map(|pin| (pin, carrier)).collect();
        }
        pins.extend(altered.iter().filter(|&(&pin, &is_pinned)| is_pinned && pin < slots).map(|(pin, _)| pin));
        if pins.is_empty() && body.rigid_pins.is_empty() && altered.is_empty() && keys.pins_follow.is_some() {
            self.warn("pins_follow", "`pins_follow` does nothing, since the body has no pins");
        }
        for pin in pins {
            body.weights.resize(slots as usize, body.weights[0]);
            body.weights[pin as usize].inverse_mass = 0.0;
        }
        Ok(body)
    }

    /// The number of the rigid body of this name, unless a collider has the name too.
    fn rigid_carrier(&self, name: &str) -> Option<u32> {
        let named =
            self.scene.things().filter(|(thing, known)| matches!(thing.kind, "rigid" | "collider") && known == name);
        named.last().filter(|(thing, _)| thing.kind == "rigid").map(|(thing, _)| thing.number as u32)
    }

    /// The number of the collider that `key` names.
    pub fn collider(&self, key: &str, name: &str) -> Result<usize> {
        let named =
            |(number, keys): (usize, &Collider)| keys.name.clone().unwrap_or_else(|| format!("collider{number}"));
        let names = Vec::from_iter(self.scene.collider.iter().enumerate().map(named));
        names.iter().position(|known| known == name).ok_or_else(|| {
            if self.rigid_carrier(name).is_some() {
                return self.error(
                    key,
                    format!(
                        "`{key}` takes a collider, and `{name}` is a rigid body; pins can ride on it by `pins_follow`"
                    ),
                );
            }
            let names: Vec<&str> = names.iter().map(String::as_str).collect();
            self.error(key, format!("no collider is named `{name}`; {}", suggest(name, &names)))
        })
    }

    pub fn name(&self, given: Option<&str>) -> Result<String> {
        let name = self.own_name(given);
        // A spreadsheet would read such a name as a formula, and a line break would end its record in an export.
        if name.trim().is_empty() || name.starts_with(['=', '+', '-', '@']) || name.contains(char::is_control) {
            let rule = "is one line of text that does not start with =, +, - or @";
            return Err(self.error("name", format!("a `name` {rule}, so it cannot be {name:?}")));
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
            let key = format!("pin_boxes.{at}");
            let bounds = Bounds { min: pin_box.min.into(), max: pin_box.max.into() };
            if bounds.is_empty() {
                return Err(self.error(&key, "the pin box's `min` is above its `max` on some axis; swap them"));
            }
            // A vertex on the box's face counts as inside, even if rounding in a rotation has moved it just outside.
            let bounds = bounds.grown(1e-9);
            let before = pins.len();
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
