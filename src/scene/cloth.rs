//! The keys of `[[cloth]]` and `[[seam]]`, and the fabrics.

use serde::Deserialize;

use super::body::{BodyKeys, body};
use super::description::MOST_VERTICES;
use super::keys::{Described, Form, table};
use super::values::words;
use super::{Color, MeshSource, PinBox, Vector};

body!(
/// A body of triangles.
Cloth {
    /// A flat sheet. A cloth has one of `grid`, `lathe` and `mesh`.
    grid: Option<Grid> = None,
    /// A curve, turned about Y.
    lathe: Option<Lathe> = None,
    /// An OBJ, PLY, STL, glTF or GLB file.
    mesh: Option<MeshSource> = None,
    /// Where it starts, after `fit`, `scale` and `rotation`.
    position: Vector = [0.0; 3] => unit("m").main(),
    /// About the world's X, then Y, then Z.
    rotation: Vector = [0.0; 3] => unit("°").main(),
    /// Other defaults for `density`, `bend`, `stretch` and `damping`.
    material: Option<Material> = None => main(),
    /// It tears where it stretches by more than this share.
    tear_strain: Option<f64> = None => positive(0.02..=2.0).offer("0.3").main(),
    /// The mass of a square metre. Without it, the material's, or 0.2.
    density: Option<f64> = None => positive(0.02..=3.0).unit("kg/m²").offer("0.2"),
    /// Bending rigidity. Without it, the material's, or 1e-5.
    bend: Option<f64> = None => non_negative(1e-7..=1e-2).unit("N m").offer("1e-5"),
    /// Young's modulus times thickness. Without it, cloth is as near to inextensible as the solver gets.
    stretch: Option<f64> = None => positive(5.0..=5000.0).unit("N/m").offer("100"),
    /// Of deformation only: it never slows a falling sheet.
    damping: Option<f64> = None => non_negative(0.0..=60.0).unit("1/s").offer("10"),
    /// Vertices stay half of this from colliders and particles, and all of it from like cloth.
    thickness: f64 = 0.004 => non_negative(0.0..=0.06).unit("m"),
    /// Whether it meets itself.
    self_collision: bool = false,
    /// A closed mesh keeps this multiple of its rest volume.
    inflate: Option<f64> = None => positive(0.2..=5.0).offer("1"),
    /// Stripes across its UVs.
    pattern: Option<Pattern> = None => offer("{}"),
    /// Centres it on the origin, and scales its longest side to this.
    fit: Option<f64> = None => positive(0.1..=10.0).unit("m").offer("1"),
    /// Multiplies its size.
    scale: f64 = 1.0 => positive(0.1..=10.0),
    /// Joins a mesh's vertices that are at one position.
    weld: bool = true,
    /// No vertex gets farther from a pin than it is along the cloth. Without it: on, unless it stretches or can tear.
    tethers: Option<bool> = None => offer("true"),
    /// Springs are forces, so the integrator decides their stability. They need `stretch`.
    model: ClothModel = ClothModel::Constraints,
    /// How hard the air presses on a face. Without it, 1.
    drag_coefficient: Option<f64> = None => non_negative(0.0..=3.0).offer("1"),
    /// How hard it presses when it flows along a face at a slant. Without it, 0.
    lift_coefficient: Option<f64> = None => non_negative(0.0..=3.0).offer("0"),
    /// How hard it rubs along a face. Without it, 0.
    skin_friction: Option<f64> = None => non_negative(0.0..=0.2).offer("0"),
    /// The share of the wind along a face that presses on its back, as in a canopy. Without it, 0.
    scoop: Option<f64> = None => fraction().offer("0"),
    /// Pins these groups. A grid has first_row, last_row, first_column and last_column.
    pin_groups: Vec<String> = Vec::new(),
    /// Pins this share of its height, from the top.
    pin_top: f64 = 0.0 => fraction(),
});

words!(
/// What holds a cloth together.
ClothModel { Constraints = "constraints", Springs = "springs" });

table!(
/// A flat, rectangular sheet.
Grid {
    /// Along X and Z, before it is turned.
    size: [f64; 2] = [1.0; 2] => positive(0.1..=5.0).unit("m"),
    /// Along each side.
    vertices: [u32; 2] = [32; 2] => count(2..=256, MOST_VERTICES),
});

table!(
/// A surface of revolution.
Lathe {
    /// Points of radius and height, for a smooth curve to run through.
    profile: Vec<[f64; 2]> = Vec::new() => unit("m"),
    /// Between vertices.
    spacing: f64 = 0.02 => positive(0.005..=0.2).unit("m"),
    /// Scales it along Z.
    depth: f64 = 1.0 => positive(0.2..=5.0),
});

table!(
/// Stripes or checks on a cloth.
Pattern {
    /// Of the stripes.
    color: Color = Color::hex(0xf4f1de),
    /// So many each way. Both make checks.
    stripes: [f64; 2] = [8.0; 2] => non_negative(0.0..=40.0),
});

words!(
/// A preset fabric.
Material { Silk = "silk", Cotton = "cotton", Wool = "wool", Denim = "denim", Leather = "leather", Rubber = "rubber" });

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
    pub(crate) fn fabric(&self) -> Fabric {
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

table!(
/// Two sets of vertices that are sewn together.
Seam {
    /// A cloth, with a group or a list of indices, as in ["front", "first_column"].
    from: Option<Side> = None => main(),
    /// What that is sewn to.
    to: Option<Side> = None => main(),
    /// How long it takes to close.
    time: f64 = 1.0 => positive(0.1..=10.0).unit("s").main(),
});

/// A cloth's name, and some of its vertices.
#[derive(Clone, Debug, PartialEq, serde::Serialize, Deserialize)]
#[serde(expecting = "a cloth and its vertices, like [\"front\", \"first_column\"]")]
pub struct Side(pub String, pub Vertices);

/// Some vertices of a cloth.
#[derive(Clone, Debug, PartialEq, serde::Serialize, Deserialize)]
#[serde(untagged, expecting = "must name a group, or list indices")]
pub enum Vertices {
    /// Those of a named group.
    Group(String),
    /// Their indices, in order.
    Listed(Vec<u32>),
}

impl Described for Side {
    fn form() -> Form {
        Form::Tuple(vec![Form::Text, Form::Either(vec![Form::Text, Vec::<u32>::form()])])
    }
}
