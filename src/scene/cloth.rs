//! The keys of `[[cloth]]`, `[[garment]]` and `[[seam]]`.

use serde::Deserialize;

use super::body::{BodyKeys, body};
use super::description::MOST_VERTICES;
use super::fabric::{Directional, Material, WovenBend, WovenShrink, WovenStretch};
use super::keys::{Described, Form, table};
use super::maps::Attributes;
use super::pattern::{Outline, PatternSource};
use super::values::words;
use super::{Color, Maps, MeshSource, PinBox, Vector};

/// Declares `Cloth` and `Garment`, each with its own keys and then those of `both`.
macro_rules! cloth_and_garment {
    (
        $(#[$about_cloth:meta])* Cloth { $($of_cloth:tt)* }
        $(#[$about_garment:meta])* Garment { $($of_garment:tt)* }
        both { $($shared:tt)* }
    ) => {
        body!($(#[$about_cloth])* Cloth { $($of_cloth)* $($shared)* });
        body!($(#[$about_garment])* Garment { $($of_garment)* $($shared)* });
        cloth_and_garment!(panel $($shared)*);
    };
    (panel $($(#[doc = $help:literal])+ $key:ident: $kind:ty = $default:expr $(=> $($call:ident $arguments:tt).+)?,)*) => {
        impl Garment {
            /// A cloth with the keys that the garment passes on to its panels.
            pub(crate) fn panel(&self) -> Cloth {
                let Self { $($key,)* velocity, friction, collide, bullet, .. } = self.clone();
                Cloth { $($key,)* velocity, friction, collide, bullet, ..Cloth::default() }
            }
        }
    };
}

cloth_and_garment!(
/// A piece of cloth: a body that is a triangle mesh.
Cloth {
    /// Makes the cloth a flat, rectangular sheet. A cloth has exactly one of `grid`, `lathe`, `outline` and `mesh`.
    grid: Option<Grid> = None,
    /// Makes the cloth a surface of revolution about the Y axis.
    lathe: Option<Lathe> = None,
    /// Makes the cloth a flat panel with this border, in the XY plane.
    outline: Option<Outline> = None,
    /// The cloth's triangle mesh. In a scene file, this is the path of an OBJ, PLY, STL, glTF or GLB file.
    mesh: Option<MeshSource> = None,
    /// Inflates a closed mesh, so that it keeps this multiple of its rest volume.
    inflate: Option<f64> = None => positive(0.2..=5.0).offer("1"),
    /// Stripes or checks that are drawn along the cloth's texture coordinates.
    pattern: Option<Pattern> = None => offer("{}"),
    /// Centres the mesh on the origin, and scales the longest side of its bounding box to this length.
    fit: Option<f64> = None => positive(0.1..=10.0).unit("m").offer("1"),
    /// Whether vertices of a mesh file that share a position are merged into one.
    weld: bool = true,
}
/// A garment: a cloth for each panel of a sewing pattern, and their seams.
Garment {
    /// The sewing pattern. In a scene file, this is the path of a JSON file in GarmentCode's format.
    pattern: Option<PatternSource> = None => main(),
    /// The distance between neighbouring vertices, after `scale`.
    spacing: f64 = 0.015 => positive(0.005..=0.2).unit("m").main(),
    /// The time that the seams take to close.
    time: f64 = 1.0 => positive(0.1..=10.0).unit("s"),
}
both {
    /// The cloth's initial position, applied after `fit`, `scale` and `rotation`.
    position: Vector = [0.0; 3] => unit("m").main(),
    /// The cloth's initial rotation about the world's X axis, then Y, then Z.
    rotation: Vector = [0.0; 3] => unit("°").main(),
    /// A preset fabric, which supplies the defaults for `density`, `bend`, `stretch` and `damping`.
    material: Option<Material> = None => main(),
    /// The strain at which the cloth tears: 0.3 is 30% longer than at rest. By default it never tears.
    tear_strain: Option<f64> = None => positive(0.02..=2.0).offer("0.3").main(),
    /// The cloth's mass per unit area. The default is the material's, or 0.2.
    density: Option<f64> = None => positive(0.02..=3.0).unit("kg/m²").offer("0.2"),
    /// The cloth's bending rigidity: one number, or one for curving each thread. The default is the material's, or 1e-5.
    bend: Option<Directional<WovenBend>> = None => non_negative(1e-7..=1e-2).unit("N m").offer("1e-5"),
    /// The stretch stiffness, Young's modulus times thickness: one number, or one for each thread and for shear. Unless
    /// this or the material sets it, the cloth does not stretch.
    stretch: Option<Directional<WovenStretch>> = None => positive(5.0..=5000.0).unit("N/m").offer("100"),
    /// The angle of the warp, anticlockwise on the cloth's front. At 0 it runs along v of the texture coordinates; with
    /// none, along the mesh's own Y, or Z where it lies level.
    warp_angle: f64 = 0.0 => unit("°"),
    /// The fraction of its length that the cloth loses in its first second, as elastic does: one number, or one for each
    /// thread.
    shrink: Option<Directional<WovenShrink>> = None => fraction().offer("0.2"),
    /// The names of the vertex groups that `shrink` applies to, such as a waist. By default it applies to the whole cloth.
    shrink_groups: Vec<String> = Vec::new(),
    /// The rate at which deformation is damped. It never slows a falling sheet. The default is the material's, or 0.
    damping: Option<f64> = None => non_negative(0.0..=60.0).unit("1/s").offer("10"),
    /// The cloth's thickness for contact. Vertices keep half of it from colliders and particles, and all of it from
    /// cloth of the same thickness.
    thickness: f64 = 0.004 => non_negative(0.0..=0.06).unit("m"),
    /// Whether the cloth collides with itself.
    self_collision: bool = true,
    /// The factor that the cloth's size is multiplied by, after `fit`.
    scale: f64 = 1.0 => positive(0.1..=10.0),
    /// Whether tethers keep each vertex within its rest distance, along the cloth, of its two nearest pins. By default
    /// they do, unless the cloth has `stretch`, shrinks or can tear.
    tethers: Option<bool> = None => offer("true"),
    /// Whether the edges are constraints or springs. Springs are forces, so their stability depends on the integrator,
    /// and they need `stretch`.
    model: ClothModel = ClothModel::Constraints,
    /// The name of a collider that carries each vertex's target, from which `max_distance` and `backstop` count. Pins ride
    /// on it too.
    follows: Option<String> = None,
    /// The farthest that a vertex may stray from its target, which is where it starts unless it `follows` a collider.
    max_distance: Option<f64> = None => non_negative(0.0..=0.5).unit("m").offer("0.05"),
    /// The farthest that a vertex may go behind its target, towards the collider that it `follows`.
    backstop: Option<f64> = None => non_negative(0.0..=0.1).unit("m").offer("0"),
    /// Makes each pin a spring of this stiffness. By default pins are rigid.
    pin_stiffness: Option<f64> = None => positive(0.1..=1000.0).unit("N/m").offer("10"),
    /// Of two cloths that cross, the one in the higher layer is drawn outside: farther from the colliders.
    layer: u32 = 0 => count(0..=5, 1000),
    /// The aerodynamic drag coefficient, for air that flows against the cloth's face. The default is 1.
    drag_coefficient: Option<f64> = None => non_negative(0.0..=3.0).offer("1"),
    /// The aerodynamic lift coefficient, for air that meets the cloth at a slant. The default is 0.
    lift_coefficient: Option<f64> = None => non_negative(0.0..=3.0).offer("0"),
    /// The skin friction coefficient, for air that flows along the cloth. The default is 0.
    skin_friction: Option<f64> = None => non_negative(0.0..=0.2).offer("0"),
    /// The fraction of the airflow along the cloth that presses on its back, as in a parachute's canopy. The default is
    /// 0.
    scoop: Option<f64> = None => fraction().offer("0"),
    /// The names of the vertex groups to pin. A grid has first_row, last_row, first_column and last_column.
    pin_groups: Vec<String> = Vec::new(),
    /// The fraction of the cloth's height that is pinned, measured from its top.
    pin_top: f64 = 0.0 => fraction(),
    /// The vertices to pin, by the mesh file's own numbers: counted from 0, before any welding.
    pin_vertices: Vec<u32> = Vec::new(),
    /// The vertex colours or named attributes that pin the cloth, or vary it from place to place.
    maps: Option<Maps> = None => offer("{}"),
    /// Named lists with a value for each vertex, which `maps` can use as it does a mesh file's. The window's brush writes them.
    attributes: Option<Attributes> = None,
});

words!(
/// How a cloth's edges are simulated: as XPBD constraints, or as spring forces.
ClothModel { Constraints = "constraints", Springs = "springs" });

table!(
/// A flat, rectangular sheet.
Grid {
    /// The sheet's size along X and Z, before it is rotated.
    size: [f64; 2] = [1.0; 2] => positive(0.1..=5.0).unit("m"),
    /// The number of vertices along X and along Z.
    vertices: [u32; 2] = [32; 2] => count(2..=256, MOST_VERTICES),
});

table!(
/// A surface of revolution.
Lathe {
    /// The points, each a radius and a height, of a smooth curve that is revolved about the Y axis.
    profile: Vec<[f64; 2]> = Vec::new() => unit("m"),
    /// The distance between neighbouring vertices.
    spacing: f64 = 0.02 => positive(0.005..=0.2).unit("m"),
    /// The factor that the surface is scaled by along Z, to make its cross-section oval.
    depth: f64 = 1.0 => positive(0.2..=5.0),
});

table!(
/// Stripes or checks on a cloth.
Pattern {
    /// The colour of the stripes.
    color: Color = Color::hex(0xf4f1de),
    /// The number of stripes along each texture coordinate. Stripes in both directions make checks.
    stripes: [f64; 2] = [8.0; 2] => non_negative(0.0..=40.0),
});

table!(
/// Two sets of vertices that are sewn together.
Seam {
    /// One side of the seam: a cloth's name with a group or a list of indices, as in `["front", "first_column"]`.
    from: Option<Side> = None => main(),
    /// The other side of the seam, written like `from`.
    to: Option<Side> = None => main(),
    /// The time that the seam takes to close.
    time: f64 = 1.0 => positive(0.1..=10.0).unit("s").main(),
    /// Whether the second side runs the other way from the one that it would otherwise. It takes out a twist.
    flip: bool = false,
    /// Whether the closed seam resists bending as the fabric does. Otherwise the cloth folds freely there.
    stiff: bool = true,
});

/// One side of a seam: a cloth's name, and some of its vertices.
#[derive(Clone, Debug, PartialEq, serde::Serialize, Deserialize)]
#[serde(expecting = "a cloth and its vertices, like [\"front\", \"first_column\"]")]
pub struct Side(pub String, pub Vertices);

/// Some vertices of a cloth.
#[derive(Clone, Debug, PartialEq, serde::Serialize, Deserialize)]
#[serde(untagged, expecting = "must name a group, or list indices")]
pub enum Vertices {
    /// The vertices of the group with this name.
    Group(String),
    /// The vertices with these indices, in order.
    Listed(Vec<u32>),
}

impl Described for Side {
    fn form() -> Form {
        Form::Tuple(vec![Form::Text, Form::Either(vec![Form::Text, Vec::<u32>::form()])])
    }
}
