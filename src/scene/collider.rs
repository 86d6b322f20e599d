//! The keys of `[[collider]]`.

use super::keys::{Described, Form, table};
use super::values::words;
use super::{Color, Lathe, MeshSource, Vector};
use crate::text::find_name;

/// The rate of a point cache that is given none.
pub const FRAMES_A_SECOND: f64 = 24.0;

table!(
/// A solid obstacle that bodies collide with and cannot move.
Collider {
    /// The name by which `pins_follow`, `follows` and exports refer to the collider.
    name: Option<String> = None => main(),
    /// The collider's colour. The default is grey.
    color: Option<Color> = None => main(),
    /// The collider's shape. Before rotation, a plane is the solid half-space under y = 0, and a capsule lies along Y.
    shape: Option<Shape> = None => main(),
    /// The radius of a sphere or a capsule. The default is 0.5 for a sphere and 0.1 for a capsule.
    radius: Option<f64> = None => positive(0.01..=3.0).unit("m").only("shape", &["sphere", "capsule"]).offer("0.2").main(),
    /// The box's size along each of its axes. The default is 1 along each.
    size: Option<Vector> = None => positive(0.01..=5.0).unit("m").only("shape", &["box"]).offer("[1, 1, 1]").main(),
    /// The distance between the centres of the capsule's caps. The default is 1.
    length: Option<f64> = None => non_negative(0.0..=5.0).unit("m").only("shape", &["capsule"]).offer("1").main(),
    /// The collider's triangle mesh. In a scene file, this is the path of an OBJ, PLY, STL, glTF or GLB file.
    mesh: Option<MeshSource> = None => only("shape", &["mesh"]),
    /// Makes the collider's mesh a surface of revolution about the Y axis.
    lathe: Option<Lathe> = None => only("shape", &["mesh"]),
    /// Makes the collider's mesh a figure that Muslin generates, 1.7 m tall, with the clip "walk".
    mannequin: Option<Mannequin> = None => only("shape", &["mesh"]),
    /// The clip that deforms the mesh, by its name or its number from 0. Without it, a figure stands in its default pose.
    animation: Option<ClipName> = None => only("shape", &["mesh"]).offer("0").main(),
    /// The path of a point cache that deforms the mesh: a PC2 file, or the first OBJ file of a numbered sequence.
    cache: Option<String> = None => only("shape", &["mesh"]),
    /// The number of the cache's frames in a second. The default is 24.
    fps: Option<f64> = None => positive(1.0..=120.0).only("shape", &["mesh"]).offer("24"),
    /// The rate at which the clip or the cache plays. The default is 1.
    speed: Option<f64> = None => non_negative(0.0..=3.0).only("shape", &["mesh"]).offer("1"),
    /// Centres the mesh on the origin, and scales the longest side of its bounding box to this length.
    fit: Option<f64> = None => positive(0.1..=10.0).unit("m").only("shape", &["mesh"]).offer("1").main(),
    /// The factor that the mesh's size is multiplied by, after `fit`.
    scale: Option<f64> = None => positive(0.1..=10.0).only("shape", &["mesh"]).offer("1"),
    /// The collider's initial position.
    position: Vector = [0.0; 3] => unit("m").main(),
    /// The collider's initial rotation about the world's X axis, then Y, then Z.
    rotation: Vector = [0.0; 3] => unit("°").main(),
    /// The Coulomb friction coefficient for whatever touches the collider.
    friction: f64 = 0.3 => non_negative(0.0..=1.5).main(),
    /// The fraction of its speed towards the collider that a particle keeps when it bounces.
    restitution: f64 = 0.0 => fraction().main(),
    /// Whether the collider is a container, which keeps particles inside its shape.
    inside: bool = false,
    /// The constant velocity at which the collider moves.
    velocity: Vector = [0.0; 3] => unit("m/s"),
    /// The constant angular velocity at which the collider turns about its `position`.
    spin: Vector = [0.0; 3] => unit("°/s"),
    /// The poses that the collider moves through, as in `[{ time = 1, position = [0, 1, 0] }]`.
    keyframes: Vec<Keyframe> = Vec::new(),
    /// Whether the keyframes, the clip or the cache repeat. Keyframes must then end in the pose that they start in.
    r#loop: bool = true,
    /// Whether the collider slows to a stop at each keyframe.
    ease: bool = true,
    /// Whether a program that uses the library may set the collider's pose between steps.
    kinematic: bool = false,
    /// Whether a program that uses the library may set the mesh's vertices or joints between steps.
    deformable: bool = false,
});

words!(
/// A collider's shape.
Shape { Plane = "plane", Sphere = "sphere", Box = "box", Capsule = "capsule", Mesh = "mesh" });

table!(
/// A pose that a collider passes through.
Keyframe {
    /// The time at which the collider reaches this pose.
    time: f64 = 0.0 => non_negative(0.0..=10.0).unit("s"),
    /// The collider's position at this keyframe. By default it keeps its previous position.
    position: Option<Vector> = None => unit("m"),
    /// The collider's rotation at this keyframe. By default it keeps its previous rotation.
    rotation: Option<Vector> = None => unit("°"),
});

table!(
/// A generated figure.
Mannequin {
    /// The distance between neighbouring vertices, from 0.005 to 0.04.
    spacing: f64 = 0.025 => positive(0.01..=0.04).unit("m"),
});

/// One of a mesh's animation clips.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(untagged, expecting = "must be a clip's name, or its number from 0")]
pub enum ClipName {
    /// The clip of this name.
    Name(String),
    /// The clip of this number, counted from 0.
    Number(u32),
}

impl ClipName {
    /// The number of the clip that this means, among clips with these names.
    pub(crate) fn find(&self, names: &[&str]) -> Option<usize> {
        let found = match self {
            Self::Name(name) => find_name(name, names).or_else(|| name.parse().ok()),
            Self::Number(number) => Some(*number as usize),
        };
        found.filter(|&clip| clip < names.len())
    }
}

impl Described for ClipName {
    fn form() -> Form {
        Form::Either(vec![Form::Text, Form::Whole])
    }
}
