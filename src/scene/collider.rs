//! The keys of `[[collider]]`.

use serde::Deserialize;

use super::cloth::Lathe;
use super::file::{Vector, table};
use super::values::{Color, by_name, fraction, non_negative, positive, words};

table!(Collider {
    name: Option<String> = None,
    #[serde(deserialize_with = "by_name")]
    shape: Option<Shape> = None,
    #[serde(deserialize_with = "positive")]
    radius: Option<f64> = None,
    #[serde(deserialize_with = "positive")]
    size: Option<Vector> = None,
    #[serde(deserialize_with = "non_negative")]
    length: Option<f64> = None,
    mesh: Option<String> = None,
    lathe: Option<Lathe> = None,
    #[serde(deserialize_with = "positive")]
    fit: Option<f64> = None,
    #[serde(deserialize_with = "positive")]
    scale: Option<f64> = None,
    position: Vector = [0.0; 3],
    rotation: Vector = [0.0; 3],
    inside: bool = false,
    #[serde(deserialize_with = "non_negative")]
    friction: f64 = 0.3,
    #[serde(deserialize_with = "fraction")]
    restitution: f64 = 0.0,
    color: Option<Color> = None,
    velocity: Vector = [0.0; 3],
    spin: Vector = [0.0; 3],
    keyframes: Vec<Keyframe> = Vec::new(),
    r#loop: bool = true,
    ease: bool = true,
});

words!(Shape { Plane = "plane", Sphere = "sphere", Box = "box", Capsule = "capsule", Mesh = "mesh" });

table!(Keyframe {
    #[serde(deserialize_with = "non_negative")]
    time: f64 = 0.0,
    position: Option<Vector> = None,
    rotation: Option<Vector> = None,
});
