//! The keys of `[[rigid]]` and `[[joint]]`.

use super::keys::table;
use super::values::words;
use super::{Color, Lathe, MeshSource, Vector};

/// The limit on a scene's rigid bodies.
pub const MOST_RIGID_BODIES: usize = 65_535;
/// In kg/m³, which is about that of pine.
pub const DEFAULT_DENSITY: f64 = 500.0;

table!(
/// A solid body that moves and turns, and that pushes on whatever pushes on it.
Rigid {
    /// The unique name by which joints, links, springs, pins and exports refer to the body.
    name: Option<String> = None => main(),
    /// The body's colour. By default it is the next colour of a palette.
    color: Option<Color> = None => main(),
    /// The body's shape. Before rotation, a capsule lies along Y.
    shape: Option<RigidShape> = None => main(),
    /// The radius of a sphere or a capsule. The default is 0.5 for a sphere and 0.1 for a capsule.
    radius: Option<f64> = None => positive(0.01..=3.0).unit("m").only("shape", &["sphere", "capsule"]).offer("0.2").main(),
    /// The box's size along each of its axes. The default is 1 along each.
    size: Option<Vector> = None => positive(0.01..=5.0).unit("m").only("shape", &["box"]).offer("[1, 1, 1]").main(),
    /// The distance between the centres of the capsule's caps. The default is 1.
    length: Option<f64> = None => non_negative(0.0..=5.0).unit("m").only("shape", &["capsule"]).offer("1").main(),
    /// The body's closed triangle mesh. In a scene file, this is the path of an OBJ, PLY, STL, glTF or GLB file.
    mesh: Option<MeshSource> = None => only("shape", &["mesh"]),
    /// Makes the body's mesh a surface of revolution about the Y axis.
    lathe: Option<Lathe> = None => only("shape", &["mesh"]),
    /// Centres the mesh on the origin, and scales the longest side of its bounding box to this length.
    fit: Option<f64> = None => positive(0.1..=10.0).unit("m").only("shape", &["mesh"]).offer("1").main(),
    /// The factor that the mesh's size is multiplied by, after `fit`.
    scale: Option<f64> = None => positive(0.1..=10.0).only("shape", &["mesh"]).offer("1"),
    /// The body's mass per unit volume. The default is 500, and water has 1,000.
    density: Option<f64> = None => positive(10.0..=10_000.0).unit("kg/m³").offer("500").main(),
    /// The body's mass, in place of `density`.
    mass: Option<f64> = None => positive(0.01..=100.0).unit("kg").offer("1").main(),
    /// The initial position of the origin of the body's own frame.
    position: Vector = [0.0; 3] => unit("m").main(),
    /// The body's initial rotation about the world's X axis, then Y, then Z.
    rotation: Vector = [0.0; 3] => unit("°").main(),
    /// The initial velocity of the body's centre of mass.
    velocity: Vector = [0.0; 3] => unit("m/s"),
    /// The body's initial angular velocity, about the world's axes.
    spin: Vector = [0.0; 3] => unit("°/s"),
    /// The Coulomb friction coefficient. Two bodies use their geometric mean. Against a collider, the collider's is used.
    friction: f64 = 0.3 => non_negative(0.0..=1.5).main(),
    /// The fraction of its closing speed that the body keeps in a bounce. A contact uses the greater of its two.
    restitution: f64 = 0.0 => fraction().main(),
    /// Whether the body collides with other bodies.
    collide: bool = true,
});

words!(
/// A rigid body's shape.
RigidShape { Sphere = "sphere", Box = "box", Capsule = "capsule", Mesh = "mesh" });

table!(
/// A joint between two rigid bodies, or between one and the world. The two do not collide.
Joint {
    /// A ball joint lets a body turn in any way about its anchor, a hinge only about its axis, and a fixed joint not at all.
    r#type: JointKind = JointKind::Ball => main(),
    /// The name of the rigid body that the joint holds.
    from: Option<String> = None => main(),
    /// The name of the rigid body that holds the joint. By default it is fixed in the world.
    to: Option<String> = None => main(),
    /// Where the joint is in the world, as the scene starts. The default is the centre of mass of `from`.
    anchor: Option<Vector> = None => unit("m").offer("[0, 0, 0]").main(),
    /// The direction of the hinge's axis in the world, as the scene starts. The default is Z.
    axis: Option<Vector> = None => only("type", &["hinge"]).offer("[0, 0, 1]").main(),
    /// The least and the greatest angle through which `from` may turn about the axis, from where it starts.
    limits: Option<[f64; 2]> = None => unit("°").only("type", &["hinge"]).offer("[-90, 90]").main(),
    /// The angular speed at which a motor turns `from` about the axis. By default there is no motor.
    speed: Option<f64> = None => unit("°/s").only("type", &["hinge"]).offer("90").main(),
    /// The greatest torque of the motor. By default it could lift the scene ten times over. Without a `speed`, it is friction in the hinge.
    torque: Option<f64> = None => non_negative(0.0..=100.0).unit("N m").only("type", &["hinge"]).offer("1").main(),
});

words!(
/// The kind of a joint.
JointKind { Ball = "ball", Hinge = "hinge", Fixed = "fixed" });
