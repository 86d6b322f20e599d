//! The keys of `[[collider]]`.

use super::keys::table;
use super::values::words;
use super::{Color, Lathe, MeshSource, Vector};

table!(
/// A solid that bodies rest on, and cannot move.
Collider {
    /// What `pins_follow` and exports call it.
    name: Option<String> = None => main(),
    /// Without one, it is grey.
    color: Option<Color> = None => main(),
    /// A plane is the solid half-space under y = 0. A capsule lies along Y.
    shape: Option<Shape> = None => main(),
    /// Without it, 0.5 for a sphere and 0.1 for a capsule.
    radius: Option<f64> = None => positive(0.01..=3.0).unit("m").only("shape", &["sphere", "capsule"]).offer("0.2").main(),
    /// Along each axis. Without it, a metre.
    size: Option<Vector> = None => positive(0.01..=5.0).unit("m").only("shape", &["box"]).offer("[1, 1, 1]").main(),
    /// Between the centres of its caps. Without it, a metre.
    length: Option<f64> = None => non_negative(0.0..=5.0).unit("m").only("shape", &["capsule"]).offer("1").main(),
    /// An OBJ, PLY, STL, glTF or GLB file.
    mesh: Option<MeshSource> = None => only("shape", &["mesh"]),
    /// A curve, turned about Y.
    lathe: Option<Lathe> = None => only("shape", &["mesh"]),
    /// Centres it on the origin, and scales its longest side to this.
    fit: Option<f64> = None => positive(0.1..=10.0).unit("m").only("shape", &["mesh"]).offer("1").main(),
    /// Multiplies its size.
    scale: Option<f64> = None => positive(0.1..=10.0).only("shape", &["mesh"]).offer("1"),
    /// Where it starts.
    position: Vector = [0.0; 3] => unit("m").main(),
    /// About the world's X, then Y, then Z.
    rotation: Vector = [0.0; 3] => unit("°").main(),
    /// Coulomb's coefficient, for whatever touches it.
    friction: f64 = 0.3 => non_negative(0.0..=1.5).main(),
    /// The share of its speed that a particle keeps in a bounce.
    restitution: f64 = 0.0 => fraction().main(),
    /// Makes it a container.
    inside: bool = false,
    /// Steady motion.
    velocity: Vector = [0.0; 3] => unit("m/s"),
    /// Steady turning, about `position`.
    spin: Vector = [0.0; 3] => unit("°/s"),
    /// Poses to pass through, as in [{ time = 1, position = [0, 1, 0] }].
    keyframes: Vec<Keyframe> = Vec::new(),
    /// Whether the keyframes repeat. They must then end as they start.
    r#loop: bool = true,
    /// Whether it slows to a stop at each keyframe.
    ease: bool = true,
});

words!(
/// A collider's shape.
Shape { Plane = "plane", Sphere = "sphere", Box = "box", Capsule = "capsule", Mesh = "mesh" });

table!(
/// A pose that a collider passes through.
Keyframe {
    /// When it gets there.
    time: f64 = 0.0 => non_negative(0.0..=10.0).unit("s"),
    /// Without it, it stays where it was.
    position: Option<Vector> = None => unit("m"),
    /// Without it, it stays as it was turned.
    rotation: Option<Vector> = None => unit("°"),
});
