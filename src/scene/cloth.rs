//! The keys of `[[cloth]]` and `[[seam]]`, and the fabrics.

use serde::Deserialize;

use super::file::{BodyKeys, MOST_VERTICES, PinBox, Vector, body, table};
use super::values::{Color, by_name, fraction, non_negative, positive, whole, words};

body!(Cloth {
    grid: Option<Grid> = None,
    lathe: Option<Lathe> = None,
    mesh: Option<String> = None,
    weld: bool = true,
    pin_groups: Vec<String> = Vec::new(),
    #[serde(deserialize_with = "fraction")]
    pin_top: f64 = 0.0,
    #[serde(deserialize_with = "positive")]
    fit: Option<f64> = None,
    #[serde(deserialize_with = "positive")]
    scale: f64 = 1.0,
    rotation: Vector = [0.0; 3],
    position: Vector = [0.0; 3],
    #[serde(deserialize_with = "by_name")]
    material: Option<Material> = None,
    #[serde(deserialize_with = "positive")]
    density: Option<f64> = None,
    #[serde(deserialize_with = "non_negative")]
    bend: Option<f64> = None,
    #[serde(deserialize_with = "positive")]
    stretch: Option<f64> = None,
    #[serde(deserialize_with = "non_negative")]
    damping: Option<f64> = None,
    #[serde(deserialize_with = "non_negative")]
    thickness: f64 = 0.004,
    tethers: Option<bool> = None,
    #[serde(deserialize_with = "by_name")]
    model: ClothModel = ClothModel::Constraints,
    #[serde(deserialize_with = "non_negative")]
    drag_coefficient: f64 = 1.0,
    #[serde(deserialize_with = "non_negative")]
    lift_coefficient: f64 = 0.0,
    #[serde(deserialize_with = "non_negative")]
    skin_friction: f64 = 0.0,
    #[serde(deserialize_with = "fraction")]
    scoop: f64 = 0.0,
    #[serde(deserialize_with = "positive")]
    inflate: Option<f64> = None,
    #[serde(deserialize_with = "positive")]
    tear_strain: Option<f64> = None,
    self_collision: bool = false,
    pattern: Option<Pattern> = None,
});

words!(ClothModel { Constraints = "constraints", Springs = "springs" });

table!(Grid {
    #[serde(deserialize_with = "positive")]
    size: [f64; 2] = [1.0; 2],
    #[serde(deserialize_with = "whole::<2, MOST_VERTICES, _, _>")]
    vertices: [u32; 2] = [32; 2],
});

table!(Lathe {
    profile: Vec<[f64; 2]> = Vec::new(),
    #[serde(deserialize_with = "positive")]
    spacing: f64 = 0.02,
    #[serde(deserialize_with = "positive")]
    depth: f64 = 1.0,
});

table!(Pattern {
    color: Color = Color::hex(0xf4f1de),
    #[serde(deserialize_with = "non_negative")]
    stripes: [f64; 2] = [8.0; 2],
});

words!(Material { Silk = "silk", Cotton = "cotton", Wool = "wool", Denim = "denim", Leather = "leather", Rubber = "rubber" });

/// What a cloth is made of, once its material has filled in the keys that it lacks.
#[derive(Clone, Copy, Debug)]
pub struct Fabric {
    pub density: f64,
    pub bend: f64,
    pub stretch: Option<f64>,
    pub damping: f64,
}

impl Cloth {
    /// `docs/cloth.md` says where the figures come from.
    pub fn fabric(&self) -> Fabric {
        let (density, bend, stretch, damping) = match self.material {
            None => (0.2, 1e-5, None, 0.0),
            Some(Material::Silk) => (0.06, 1e-6, None, 5.0),
            Some(Material::Cotton) => (0.14, 8e-6, None, 10.0),
            Some(Material::Wool) => (0.3, 2e-5, None, 20.0),
            Some(Material::Denim) => (0.42, 9e-5, None, 30.0),
            Some(Material::Leather) => (0.9, 5e-4, None, 50.0),
            Some(Material::Rubber) => (0.46, 2e-5, Some(750.0), 10.0),
        };
        Fabric {
            density: self.density.unwrap_or(density),
            bend: self.bend.unwrap_or(bend),
            stretch: self.stretch.or(stretch),
            damping: self.damping.unwrap_or(damping),
        }
    }
}

table!(Seam {
    from: Option<Side> = None,
    to: Option<Side> = None,
    #[serde(deserialize_with = "positive")]
    time: f64 = 1.0,
});

/// A cloth's name, and some of its vertices.
#[derive(Clone, Debug, Deserialize)]
#[serde(expecting = "a cloth and its vertices, like [\"front\", \"first_column\"]")]
pub struct Side(pub String, pub Vertices);

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "must name a group, or list indices")]
pub enum Vertices {
    Group(String),
    Listed(Vec<u32>),
}
