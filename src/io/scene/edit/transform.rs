//! The edits that turn and scale a cloth, a garment, a rigid body or a collider about a pivot.

use std::f64::consts::{PI, TAU};

use glam::{DMat3, DVec3, EulerRot};
use toml::Value;

use super::Edit;
use crate::io::scene::Scene;
use crate::physics::collider::dimensions;
use crate::scene::collider::Keyframe;
use crate::scene::things::Thing;
use crate::scene::{Shape, Vector};
use crate::world::shape::rotation;

/// Lengths are written to this many significant figures, and angles to this many decimals of a degree.
const FIGURES: usize = 6;
const DECIMALS: i32 = 3;

impl Scene {
    /// A thing's `position` and `rotation`. None for a thing that has no `rotation`.
    pub(crate) fn pose_of(&self, Thing { kind, number }: Thing) -> Option<(DVec3, Vector)> {
        let file = &self.description;
        let (position, degrees) = match kind {
            "cloth" => (file.cloth[number].position, file.cloth[number].rotation),
            "garment" => (file.garment[number].position, file.garment[number].rotation),
            "rigid" => (file.rigid[number].position, file.rigid[number].rotation),
            "collider" => (file.collider[number].position, file.collider[number].rotation),
            _ => return None,
        };
        Some((position.into(), degrees))
    }

    fn keyframes_of(&self, thing: Thing) -> &[Keyframe] {
        if thing.kind == "collider" { &self.description.collider[thing.number].keyframes } else { &[] }
    }

    /// The edits that turn a thing about `pivot`, together with its keyframes. Pin boxes cannot turn, and stay.
    pub(crate) fn turning(&self, thing: Thing, pivot: DVec3, turn: DMat3) -> Vec<Edit> {
        let Some((position, degrees)) = self.pose_of(thing) else { return Vec::new() };
        let keyed = self.keyframes_of(thing).iter().enumerate();
        let keyed = keyed.map(|(nth, key)| (format!("keyframes.{nth}."), key.position.map(DVec3::from), key.rotation));
        let mut edits = Vec::new();
        for (prefix, position, degrees) in std::iter::once((String::new(), Some(position), Some(degrees))).chain(keyed)
        {
            let set = |key: &str, value| Edit::Set(thing.key(&format!("{prefix}{key}")), Some(value));
            let off_pivot = position.filter(|&position| position != pivot);
            edits.extend(off_pivot.map(|position| set("position", point(pivot + turn * (position - pivot)))));
            edits.extend(degrees.map(|degrees| set("rotation", turned(degrees, turn).to_vec().into())));
        }
        edits
    }

    /// The keys that give a thing its size, with their values. Empty for a thing that cannot be scaled.
    pub(crate) fn sizes_of(&self, Thing { kind, number }: Thing) -> Vec<(&'static str, Vec<f64>)> {
        let of_mesh = |fit: Option<f64>, scale| vec![fit.map_or(("scale", vec![scale]), |fit| ("fit", vec![fit]))];
        let file = &self.description;
        match kind {
            "cloth" => of_mesh(file.cloth[number].fit, file.cloth[number].scale),
            "garment" => of_mesh(None, file.garment[number].scale),
            "rigid" | "collider" => {
                let keys = if kind == "rigid" { &file.rigid[number].as_collider() } else { &file.collider[number] };
                let Some(shape) = keys.shape else { return Vec::new() };
                let (half_size, radius) = dimensions(shape, keys);
                match shape {
                    Shape::Plane => Vec::new(),
                    Shape::Sphere => vec![("radius", vec![radius])],
                    Shape::Box => vec![("size", (half_size * 2.0).to_array().into())],
                    Shape::Capsule => vec![("radius", vec![radius]), ("length", vec![half_size.y * 2.0])],
                    Shape::Mesh => of_mesh(keys.fit, keys.scale.unwrap_or(1.0)),
                }
            }
            _ => Vec::new(),
        }
    }

    /// The edits that scale a thing about `pivot`, together with its pin boxes. Its keyframes keep their path's size.
    pub(crate) fn scaling(&self, thing: Thing, pivot: DVec3, factor: f64) -> Vec<Edit> {
        let Some((position, _)) = self.pose_of(thing) else { return Vec::new() };
        let scaled = |place: DVec3| pivot + (place - pivot) * factor;
        let mut edits = Vec::new();
        let mut set = |key: &str, value| edits.push(Edit::Set(thing.key(key), Some(value)));
        for (key, sizes) in self.sizes_of(thing) {
            let sizes = Vec::from_iter(sizes.into_iter().map(|size| rounded(size * factor)));
            set(key, if let [size] = sizes[..] { size.into() } else { sizes.into() });
        }
        if position != pivot {
            set("position", point(scaled(position)));
            for (nth, key) in self.keyframes_of(thing).iter().enumerate() {
                let Some(keyed) = key.position else { continue };
                set(&format!("keyframes.{nth}.position"), point(scaled(position) + (DVec3::from(keyed) - position)));
            }
        }
        for (nth, pin_box) in self.description.body_keys(thing).iter().flat_map(|keys| keys.pin_boxes).enumerate() {
            set(&format!("pin_boxes.{nth}.min"), point(scaled(pin_box.min.into())));
            set(&format!("pin_boxes.{nth}.max"), point(scaled(pin_box.max.into())));
        }
        edits
    }
}

fn rounded(length: f64) -> f64 {
    format!("{length:.*e}", FIGURES - 1).parse().unwrap_or(length)
}

/// A point as it is written. What is left of a zero after a turn is dropped.
fn point(place: DVec3) -> Value {
    let noise = 1e-12 * place.length();
    place.to_array().map(|along| if along.abs() <= noise { 0.0 } else { rounded(along) }).to_vec().into()
}

/// The angles of a rotation after a further turn. Of those that give it, they are the nearest to the old ones: a turn
/// about one axis then changes one number, and a keyframe keeps its whole revolutions.
fn turned(degrees: Vector, turn: DMat3) -> Vector {
    let old = DVec3::from(degrees.map(f64::to_radians));
    let wanted = turn * rotation(degrees);
    let (z, y, x) = wanted.to_euler(EulerRot::ZYX);
    let mut choices = vec![DVec3::new(x, y, z), DVec3::new(x + PI, PI - y, z + PI)];
    if y.cos().abs() < 1e-6 {
        // At a quarter turn about Y the other two angles turn about one axis, so X may keep its old angle.
        let rest = wanted * (DMat3::from_rotation_y(y) * DMat3::from_rotation_x(old.x)).transpose();
        choices = vec![DVec3::new(old.x, y, rest.x_axis.y.atan2(rest.x_axis.x))];
    }
    let unwound = choices.into_iter().map(|angles| angles + ((old - angles) / TAU).round() * TAU);
    let nearest = unwound.min_by(|one, other| one.distance(old).total_cmp(&other.distance(old)));
    let per_degree = 10_f64.powi(DECIMALS);
    nearest.unwrap_or(old).to_array().map(|angle| (angle.to_degrees() * per_degree).round() / per_degree)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn turned_angles_give_the_turned_rotation_from_any_start() {
        let angles = [-135.0, -90.0, 0.0, 20.0, 90.0, 180.0, 400.0];
        for start in angles.iter().flat_map(|&x| angles.iter().flat_map(move |&y| angles.map(|z| [x, y, z]))) {
            for (axis, by) in DVec3::AXES.into_iter().flat_map(|axis| angles.map(|by| (axis, by))) {
                let turn = DMat3::from_axis_angle(axis, f64::to_radians(by));
                let found = rotation(turned(start, turn));
                assert!(found.abs_diff_eq(turn * rotation(start), 3e-5), "{start:?} by {by} about {axis}");
            }
        }
    }

    #[test]
    fn a_turn_about_one_axis_changes_one_angle_and_keeps_whole_revolutions() {
        let about_y = |degrees: f64| DMat3::from_rotation_y(degrees.to_radians());
        assert_eq!(turned([0.0; 3], about_y(135.0)), [0.0, 135.0, 0.0]);
        assert_eq!(turned([-90.0, 0.0, 0.0], about_y(90.0)), [-90.0, 90.0, 0.0]);
        assert_eq!(turned([0.0, 360.0, 0.0], about_y(30.0)), [0.0, 390.0, 0.0]);
    }
}
