//! The keys of a cloth's `maps`.

use std::collections::BTreeMap;

use super::keys::{Described, Form, table};

table!(
/// The vertex attributes that vary a cloth from place to place. Each is named as the mesh names it, such as `red`.
Maps {
    /// The attribute that pins vertices, from 0 to 1. A vertex with 1 is pinned.
    pin: Option<String> = None,
    /// The attribute that multiplies `max_distance`.
    max_distance: Option<String> = None,
    /// The attribute that multiplies `stretch`.
    stretch: Option<String> = None,
    /// The factors on `stretch` where its attribute is 0, and where it is 1.
    stretch_range: [f64; 2] = [0.0, 1.0] => non_negative(0.0..=10.0),
    /// The attribute that multiplies `bend`.
    bend: Option<String> = None,
    /// The factors on `bend` where its attribute is 0, and where it is 1.
    bend_range: [f64; 2] = [0.0, 1.0] => non_negative(0.0..=100.0),
    /// The attribute that multiplies `density`.
    density: Option<String> = None,
    /// The factors on `density` where its attribute is 0, and where it is 1.
    density_range: [f64; 2] = [0.0, 1.0] => non_negative(0.0..=10.0),
});

pub type Attributes = BTreeMap<String, Vec<f64>>;

impl Described for Attributes {
    fn form() -> Form {
        Form::Anything
    }
}

/// A map that multiplies one of the fabric's properties.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Map {
    Bend,
    Stretch,
    Density,
}

impl Map {
    pub const ALL: [Self; 3] = [Self::Bend, Self::Stretch, Self::Density];

    pub fn key(self) -> &'static str {
        ["bend", "stretch", "density"][self as usize]
    }

    /// The attribute that these maps name for it.
    pub fn attribute(self, maps: Option<&Maps>) -> Option<&str> {
        let maps = maps?;
        [&maps.bend, &maps.stretch, &maps.density][self as usize].as_deref()
    }
}
