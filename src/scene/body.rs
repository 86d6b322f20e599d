//! The scene keys that every kind of body has.

use serde::Deserialize;

use super::keys::{Described, Form, Key};
use super::{Color, Vector};

/// Declares a body's table, with the shared keys around its own. Serde cannot both flatten shared keys into a table and
/// reject unknown ones, so the macro pastes them in.
macro_rules! body {
    ($(#[$about:meta])* $name:ident { $($own:tt)* }) => {
        table!($(#[$about])* $name {
            /// The unique name by which springs, seams, overrides and exports refer to the body.
            name: Option<String> = None => main(),
            /// The body's colour. By default it is the next colour of a palette.
            color: Option<Color> = None => main(),
            $($own)*
            /// The initial velocity of the body's particles. Pinned particles ignore it.
            velocity: Option<Vector> = None => unit("m/s").offer("[0, 0, 0]"),
            /// The indices of the particles that are pinned in place.
            pins: Vec<u32> = Vec::new(),
            /// Boxes in world space that pin every particle that starts inside them.
            pin_boxes: Vec<PinBox> = Vec::new(),
            /// The name of a collider that the body's pinned particles move with, or of a rigid body that they are fixed to.
            pins_follow: Option<String> = None,
            /// The Coulomb friction coefficient. A contact between two bodies uses the geometric mean of their
            /// coefficients.
            friction: f64 = 0.3 => non_negative(0.0..=1.5),
            /// Whether the body collides with other bodies.
            collide: bool = true,
            /// How paths are tested against colliders. By default nothing passes through one. True also spends the rest of
            /// each substep after a bounce, and false tests only where a substep ends, so that a fast particle can tunnel.
            bullet: Option<bool> = None => offer("true"),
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
    pub bullet: Option<bool>,
    pub pins: &'a [u32],
    pub pin_boxes: &'a [PinBox],
    pub pins_follow: Option<&'a str>,
}

/// An axis-aligned box in world space. Every particle of the body that starts inside it is pinned.
#[derive(Clone, Debug, PartialEq, serde::Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table of `min` and `max`")]
pub struct PinBox {
    /// The corner with the smallest X, Y and Z, in metres.
    pub min: Vector,
    /// The corner with the largest X, Y and Z, in metres.
    pub max: Vector,
}

impl Described for PinBox {
    fn form() -> Form {
        Form::Table(|| {
            [("min", "The lowest corner of the box."), ("max", "The highest corner of the box.")]
                .map(|(name, help)| Key::new(name, help, &None::<Vector>).unit("m"))
                .into()
        })
    }
}
