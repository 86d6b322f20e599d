//! The keys of `[[rope]]`, `[[spring]]` and `[[link]]`.

use serde::{Deserialize, Serialize};

use super::body::{BodyKeys, body};
use super::description::MOST_VERTICES;
use super::keys::{Described, Form, table};
use super::{Color, PinBox, Vector};
use crate::error::Error;

body!(
/// A rope: a chain of particles, joined by links that keep their length.
Rope {
    /// The points that the rope runs through. Each gets a particle, joined to the next by a link of fixed length.
    points: Vec<Vector> = Vec::new() => unit("m").main(),
    /// The number of links that each span between two `points` is divided into.
    subdivide: u32 = 1 => count(1..=200, MOST_VERTICES).main(),
    /// The rope's mass per unit length.
    density: f64 = 0.1 => positive(0.005..=5.0).unit("kg/m").main(),
    /// The rope's radius, which is half of its thickness.
    radius: f64 = 0.005 => positive(0.001..=0.1).unit("m").main(),
    /// Whether the rope collides with itself.
    self_collision: bool = true,
});

/// A reference to one particle, or to a point of a rigid body: the body's name, and a place in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(
    expecting = "a body and an index, like [\"bob\", 0], or a rigid body and a point, like [\"plank\", [0, 0.5, 0]]"
)]
pub struct End(pub String, pub Place);

/// A place in a body. It converts from a `u32` and from a [`Vector`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "must have a particle's index from 0, or a point like [0, 0.5, 0], after the body's name"
)]
pub enum Place {
    /// The particle of this index.
    Index(u32),
    /// A point in a rigid body's own frame, in metres.
    Point(Vector),
}

impl From<u32> for Place {
    fn from(index: u32) -> Self {
        Self::Index(index)
    }
}

impl From<Vector> for Place {
    fn from(point: Vector) -> Self {
        Self::Point(point)
    }
}

impl End {
    /// The particle's index, unless it is a point of a rigid body.
    pub(crate) fn index(&self) -> Option<u32> {
        if let Place::Index(index) = self.1 { Some(index) } else { None }
    }
}

impl Described for End {
    fn form() -> Form {
        Form::Tuple(vec![Form::Text, Form::Either(vec![Form::Whole, Vector::form()])])
    }
}

/// Declares the table of something that joins a particle to another particle, or to a fixed point.
macro_rules! tie {
    ($(#[$about:meta])* $name:ident { $($own:tt)* }) => {
        table!($(#[$about])* $name {
            /// The first end: a particle, as in `["bob", 0]`, or a point in a rigid body's frame, as in `["plank", [0, 0.5, 0]]`.
            from: Option<End> = None => main(),
            /// The other end, written like `from`.
            to: Option<End> = None => main(),
            /// A fixed point for the other end, in place of `to`.
            anchor: Option<Vector> = None => unit("m").main(),
            /// The rest length. The default is the initial distance between the two ends.
            rest: Option<f64> = None => non_negative(0.0..=3.0).unit("m").offer("0.5").main(),
            $($own)*
        });

        impl $name {
            pub(crate) fn ends(&self) -> Ends<'_> {
                Ends { from: self.from.as_ref(), to: self.to.as_ref(), anchor: self.anchor, rest: self.rest }
            }
        }
    };
}

/// The keys that a spring and a link have in common.
pub struct Ends<'a> {
    pub from: Option<&'a End>,
    pub to: Option<&'a End>,
    pub anchor: Option<Vector>,
    pub rest: Option<f64>,
}

impl Ends<'_> {
    /// The error for a table that has too few ends, or too many.
    pub fn incomplete(kind: &str, number: usize) -> Error {
        Error::at(&format!("{kind}.{number}"), format!("[[{kind}]] needs `from`, and exactly one of `to` and `anchor`"))
    }
}

tie!(
/// A damped spring, which acts as a force between two particles, points of rigid bodies or fixed points.
Spring {
    /// The spring constant: the force per unit of extension.
    stiffness: f64 = 100.0 => non_negative(0.0..=1000.0).unit("N/m").main(),
    /// The damping coefficient: the force per unit of the speed at which the spring extends.
    damping: f64 = 0.0 => non_negative(0.0..=10.0).unit("N s/m").main(),
});

tie!(
/// A distance constraint between two particles, points of rigid bodies or fixed points.
Link {
    /// The link's stiffness, which is the inverse of its compliance. By default the link is rigid.
    stiffness: Option<f64> = None => positive(1.0..=1e5).unit("N/m").offer("100").main(),
});
