//! The keys that every body has.

use serde::Deserialize;

use super::keys::{Described, Form, Key};
use super::{Color, Vector};

/// A body's table. Serde cannot both flatten shared keys into a table and refuse unknown ones, so they are pasted in.
macro_rules! body {
    ($(#[$about:meta])* $name:ident { $($own:tt)* }) => {
        table!($(#[$about])* $name {
            /// What springs, seams, overrides and exports call it. It is unique.
            name: Option<String> = None => main(),
            /// Without one, it takes the next of a palette.
            color: Option<Color> = None => main(),
            $($own)*
            /// What it starts with. A pin ignores it.
            velocity: Option<Vector> = None => unit("m/s").offer("[0, 0, 0]"),
            /// The indices of particles that never move.
            pins: Vec<u32> = Vec::new(),
            /// Whatever starts in one of these boxes is pinned.
            pin_boxes: Vec<PinBox> = Vec::new(),
            /// The name of a collider that carries its pins.
            pins_follow: Option<String> = None,
            /// Coulomb's coefficient. Two bodies have the geometric mean of theirs.
            friction: f64 = 0.3 => non_negative(0.0..=1.5),
            /// Whether it touches other bodies.
            collide: bool = true,
            /// Tests the whole of each particle's path against colliders, so that a fast one cannot pass through.
            bullet: bool = false,
        });

        impl $name {
            pub(crate) fn shared(&self) -> BodyKeys<'_> {
                BodyKeys { name: self.name.as_deref(), color: self.color, velocity: self.velocity.unwrap_or_default(), friction: self.friction, collide: self.collide, bullet: self.bullet, pins: &self.pins, pin_boxes: &self.pin_boxes, pins_follow: self.pins_follow.as_deref() }
            }
        }
    };
}

pub(super) use body;

/// The keys that mean the same for every kind of body.
pub struct BodyKeys<'a> {
    pub name: Option<&'a str>,
    pub color: Option<Color>,
    pub velocity: Vector,
    pub friction: f64,
    pub collide: bool,
    pub bullet: bool,
    pub pins: &'a [u32],
    pub pin_boxes: &'a [PinBox],
    pub pins_follow: Option<&'a str>,
}

/// A box in the world. Whatever starts in it is pinned.
#[derive(Clone, Debug, PartialEq, serde::Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table of `min` and `max`")]
pub struct PinBox {
    /// Its lowest corner.
    pub min: Vector,
    /// Its highest corner.
    pub max: Vector,
}

impl Described for PinBox {
    fn form() -> Form {
        Form::Table(|| ["min", "max"].map(|name| Key::new(name, "A corner.", &None::<Vector>).unit("m")).into())
    }
}
