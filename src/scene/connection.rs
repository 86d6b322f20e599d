//! The keys of `[[rope]]`, `[[spring]]` and `[[link]]`.

use serde::{Deserialize, Serialize};

use super::body::{BodyKeys, body};
use super::description::MOST_VERTICES;
use super::keys::{Described, Form, table};
use super::{Color, PinBox, Vector};

body!(
/// A chain of particles.
Rope {
    /// A particle at each, joined by links that keep their length.
    points: Vec<Vector> = Vec::new() => unit("m").main(),
    /// Cuts each link into this many.
    subdivide: u32 = 1 => count(1..=200, MOST_VERTICES).main(),
    /// The mass of a metre.
    density: f64 = 0.1 => positive(0.005..=5.0).unit("kg/m").main(),
    /// Half of its thickness.
    radius: f64 = 0.005 => positive(0.001..=0.1).unit("m").main(),
});

/// A body's name, and an index in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(expecting = "a body and an index, like [\"bob\", 0]")]
pub struct End(pub String, pub u32);

impl Described for End {
    fn form() -> Form {
        Form::Tuple(vec![Form::Text, Form::Whole])
    }
}

/// The table of something that joins a particle to another, or to a fixed point.
macro_rules! tie {
    ($(#[$about:meta])* $name:ident { $($own:tt)* }) => {
        table!($(#[$about])* $name {
            /// A body and an index, as in ["bob", 0].
            from: Option<End> = None => main(),
            /// Another particle.
            to: Option<End> = None => main(),
            /// A fixed point, in place of `to`.
            anchor: Option<Vector> = None => unit("m").main(),
            /// Without it, the length at the start.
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

pub struct Ends<'a> {
    pub from: Option<&'a End>,
    pub to: Option<&'a End>,
    pub anchor: Option<Vector>,
    pub rest: Option<f64>,
}

tie!(
/// A force between two particles.
Spring {
    /// The force for each metre of stretch.
    stiffness: f64 = 100.0 => non_negative(0.0..=1000.0).unit("N/m").main(),
    /// The force for each metre a second of stretching.
    damping: f64 = 0.0 => non_negative(0.0..=10.0).unit("N s/m").main(),
});

tie!(
/// A distance constraint between two particles.
Link {
    /// Without it, the link is rigid.
    stiffness: Option<f64> = None => positive(1.0..=1e5).unit("N/m").offer("100").main(),
});
