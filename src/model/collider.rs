//! Builds the `[[collider]]`s.

use glam::{DMat3, DVec3};

use super::rotation;
use crate::error::Result;
use crate::kernel::collide::{Form, Surface};
use crate::scene::Scene;
use crate::scene::file::{self, Shape};
use crate::scene::values::{Color, Named};

/// As many as fit the uniform buffer that every GPU has.
pub const MOST_SURFACES: usize = 700;

#[derive(Clone, Copy, Debug)]
pub struct Collider {
    pub surface: Surface<f64>,
    pub color: Option<Color>,
}

pub(super) fn build(scene: &Scene) -> Result<(Vec<Collider>, Vec<Surface<f64>>)> {
    let (mut colliders, mut surfaces) = (Vec::new(), Vec::new());
    for (number, keys) in scene.file.collider.iter().enumerate() {
        let table = format!("collider.{number}");
        let surface = surface(scene, &table, keys)?;
        colliders.push(Collider { surface, color: keys.color });
        if surface.form == Form::Hollow && surface.rounding == 0.0 {
            surfaces.extend(walls(surface));
        } else {
            surfaces.push(surface);
        }
        if surfaces.len() > MOST_SURFACES {
            let cause = format!("a scene takes {MOST_SURFACES} colliders, and a box with `inside` counts as six");
            return Err(scene.error(&table, cause));
        }
    }
    Ok((colliders, surfaces))
}

fn surface(scene: &Scene, table: &str, keys: &file::Collider) -> Result<Surface<f64>> {
    let shape =
        keys.shape.ok_or_else(|| scene.error(table, "[[collider]] needs a `shape`: plane, sphere, box or capsule"))?;
    let (half_size, rounding, takes): (_, _, &[&str]) = match shape {
        Shape::Plane => (DVec3::ZERO, 0.0, &[]),
        Shape::Sphere => (DVec3::ZERO, keys.radius.unwrap_or(0.5), &["radius"]),
        Shape::Box => (keys.size.map_or(DVec3::ONE, DVec3::from) / 2.0, 0.0, &["size"]),
        Shape::Capsule => {
            (DVec3::Y * keys.length.unwrap_or(1.0) / 2.0, keys.radius.unwrap_or(0.1), &["radius", "length"])
        }
    };
    let given = [("radius", keys.radius.is_some()), ("size", keys.size.is_some()), ("length", keys.length.is_some())];
    if let Some((key, _)) = given.iter().find(|(key, given)| *given && !takes.contains(key)) {
        let fix = if takes.is_empty() { "remove it".into() } else { format!("it takes `{}`", takes.join("` and `")) };
        return Err(scene.error(&format!("{table}.{key}"), format!("a {} has no `{key}`; {fix}", shape.word())));
    }

    let turn = rotation(keys.rotation);
    let (form, turn) = match (shape, keys.inside) {
        (Shape::Plane, false) => (Form::Plane, turn),
        (Shape::Plane, true) => (Form::Plane, turn * DMat3::from_diagonal(DVec3::new(1.0, -1.0, -1.0))),
        (_, false) => (Form::Solid, turn),
        (_, true) => (Form::Hollow, turn),
    };
    Ok(Surface {
        form,
        is_floor: form == Form::Plane && turn.y_axis == DVec3::Y,
        centre: DVec3::from(keys.position).into(),
        axes: [turn.x_axis, turn.y_axis, turn.z_axis].map(Into::into),
        half_size: half_size.into(),
        rounding,
        friction: keys.friction,
        restitution: keys.restitution,
    })
}

/// A hollow box as six planes, so that a particle in a corner meets each wall with that wall's own normal.
fn walls(room: Surface<f64>) -> impl Iterator<Item = Surface<f64>> {
    (0..3).flat_map(move |axis| {
        [1.0, -1.0].map(|side| {
            let (inward, across) = (room.axes[axis] * side, room.axes[(axis + 1) % 3]);
            let centre = room.centre - inward * room.half_size.wide()[axis];
            Surface {
                form: Form::Plane,
                is_floor: inward.wide() == DVec3::Y,
                centre,
                axes: [across, inward, across.cross(inward)],
                ..room
            }
        })
    })
}
