//! The keys of `[[force]]`.

use super::Vector;
use super::keys::table;
use super::values::words;

table!(
/// An attractor, mutual gravity, or a current in the air.
Force {
    /// The kind of force. Wind, vortex and noise add to the air's velocity, and so act through aerodynamic drag.
    r#type: Option<ForceKind> = None => main(),
    /// The centre of the attractor, wind or vortex. The default is the origin.
    position: Option<Vector> = None => unit("m").only("type", &["attractor", "wind", "vortex"]).offer("[0, 0, 0]").main(),
    /// The attractor's acceleration times the squared distance from it, before softening. The default is 1.
    strength: Option<f64> = None => unit("m³/s²").only("type", &["attractor"]).offer("1").main(),
    /// The gravitational constant, G. The default is 1.
    constant: Option<f64> = None => only("type", &["mutual-gravity"]).offer("1").main(),
    /// The softening length, within which the attraction weakens instead of growing without limit. The default is 0.
    softening: Option<f64> = None
        => non_negative(0.0..=1.0).unit("m").only("type", &["attractor", "mutual-gravity"]).offer("0.1").main(),
    /// The wind's velocity at its centre. The default is `[1, 0, 0]`.
    velocity: Option<Vector> = None => unit("m/s").only("type", &["wind"]).offer("[1, 0, 0]").main(),
    /// The direction of the axis that the vortex turns about. The default is Y.
    axis: Option<Vector> = None => only("type", &["vortex"]).offer("[0, 1, 0]").main(),
    /// The air's peak speed in a vortex, or its root mean square speed in noise. The default is 1.
    speed: Option<f64> = None => unit("m/s").only("type", &["vortex", "noise"]).offer("1").main(),
    /// The distance at which a wind has fallen to a quarter, or a vortex is fastest. By default a wind is the same
    /// everywhere, and a vortex has a radius of 0.5.
    radius: Option<f64> = None => positive(0.05..=10.0).unit("m").only("type", &["wind", "vortex"]).offer("0.5").main(),
    /// The size of the largest eddies in the noise. The default is 1.
    size: Option<f64> = None => positive(0.05..=10.0).unit("m").only("type", &["noise"]).offer("1").main(),
});

words!(
/// The kind of a `[[force]]`.
ForceKind { Attractor = "attractor", MutualGravity = "mutual-gravity", Wind = "wind", Vortex = "vortex", Noise = "noise" });
