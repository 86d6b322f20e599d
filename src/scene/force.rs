//! The keys of `[[force]]`.

use super::Vector;
use super::keys::table;
use super::values::words;

table!(
/// An attractor, mutual gravity, or a current in the air.
Force {
    /// The last three stir the air, and so move whatever the air does.
    r#type: Option<ForceKind> = None => main(),
    /// Its centre.
    position: Option<Vector> = None => unit("m").only("type", &["attractor", "wind", "vortex"]).offer("[0, 0, 0]").main(),
    /// The acceleration a metre away. Without it, 1.
    strength: Option<f64> = None => unit("m³/s²").only("type", &["attractor"]).offer("1").main(),
    /// The constant of gravitation. Without it, 1.
    constant: Option<f64> = None => only("type", &["mutual-gravity"]).offer("1").main(),
    /// The distance within which the pull eases off.
    softening: Option<f64> = None
        => non_negative(0.0..=1.0).unit("m").only("type", &["attractor", "mutual-gravity"]).offer("0.1").main(),
    /// Of the air at its centre. Without it, [1, 0, 0].
    velocity: Option<Vector> = None => unit("m/s").only("type", &["wind"]).offer("[1, 0, 0]").main(),
    /// What it turns about. Without it, Y.
    axis: Option<Vector> = None => only("type", &["vortex"]).offer("[0, 1, 0]").main(),
    /// Of the air. Without it, 1.
    speed: Option<f64> = None => unit("m/s").only("type", &["vortex", "noise"]).offer("1").main(),
    /// Where a wind has fallen to a quarter, or a vortex is fastest.
    radius: Option<f64> = None => positive(0.05..=10.0).unit("m").only("type", &["wind", "vortex"]).offer("0.5").main(),
    /// The largest eddy. Without it, 1.
    size: Option<f64> = None => positive(0.05..=10.0).unit("m").only("type", &["noise"]).offer("1").main(),
});

words!(
/// What a force is.
ForceKind { Attractor = "attractor", MutualGravity = "mutual-gravity", Wind = "wind", Vortex = "vortex", Noise = "noise" });
