//! Reads a cloth's `maps` from the attributes that are painted on its mesh.

use std::ops::RangeInclusive;

use crate::error::Result;
use crate::geometry::Mesh;
use crate::scene::fabric::Fabric;
use crate::scene::{Cloth, Maps};
use crate::text::{counted, find_name, suggest};
use crate::world::BuildContext;

/// A pin's value counts as 1 within this, since a colour has 8 bits and may be rounded down.
const ROUNDING: f64 = 1.5 / 255.0;
const MOST_FACTOR: f64 = 1e6;
/// Cloth must have some mass and some resistance to stretching everywhere.
const LEAST_FACTOR: f64 = 1e-6;
const AS_PAINTED: [f64; 2] = [0.0, 1.0];

/// The values of a cloth's maps, one for each vertex.
#[derive(Default)]
pub struct Painted {
    /// From 0 to 1. It is exactly 1 at a pin, and empty if there is no such map.
    pub pin: Vec<f64>,
    /// The factors on `max_distance`. It is empty if there is no such map.
    pub max_distance: Vec<f64>,
    pub stretch: Factors,
    pub bend: Factors,
    pub density: Factors,
}

/// A factor for each vertex. With no map it is empty, and every factor is 1.
#[derive(Default)]
pub struct Factors(Vec<f64>);

impl Factors {
    pub fn at(&self, vertex: u32) -> f64 {
        self.0.get(vertex as usize).copied().unwrap_or(1.0)
    }

    /// The mean over an edge's or a triangle's vertices.
    pub fn over<const N: usize>(&self, vertices: [u32; N]) -> f64 {
        vertices.map(|vertex| self.at(vertex)).iter().sum::<f64>() / N as f64
    }

    /// The mean factor over the least.
    pub fn contrast(&self) -> f64 {
        let least = self.0.iter().copied().reduce(f64::min);
        least.map_or(1.0, |least| self.0.iter().sum::<f64>() / self.0.len() as f64 / least)
    }
}

impl Painted {
    pub fn read(context: &mut BuildContext, maps: Option<&Maps>, fabric: &Fabric, mesh: &Mesh) -> Result<Self> {
        let Some(maps) = maps else { return Ok(Self::default()) };
        if maps.stretch.is_some() && fabric.stretch.is_none() {
            return Err(context.error("maps.stretch", "this cloth does not stretch; give it `stretch` or a `material`"));
        } else if maps.bend.is_some() && fabric.bend[0] == 0.0 {
            return Err(context.error("maps.bend", "this multiplies `bend`, which is 0; give `bend` a value"));
        }
        let mut read = |key, name, range, allowed| values(context, mesh, key, name, range, allowed).map(Factors);
        let mut painted = Self {
            pin: read("pin", &maps.pin, None, 0.0..=1.0 + ROUNDING)?.0,
            max_distance: read("max_distance", &maps.max_distance, None, 0.0..=MOST_FACTOR)?.0,
            stretch: read("stretch", &maps.stretch, Some(maps.stretch_range), LEAST_FACTOR..=MOST_FACTOR)?,
            bend: read("bend", &maps.bend, Some(maps.bend_range), 0.0..=MOST_FACTOR)?,
            density: read("density", &maps.density, Some(maps.density_range), LEAST_FACTOR..=MOST_FACTOR)?,
        };
        painted.pin.iter_mut().filter(|value| **value >= 1.0 - ROUNDING).for_each(|value| *value = 1.0);
        if maps.pin.is_some() && painted.pin.iter().all(|&value| value == 0.0) {
            context.warn("maps.pin", "this pins no vertex, since it is 0 everywhere");
        }
        Ok(painted)
    }

    pub fn pins(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.pin).filter(|(_, value)| **value == 1.0).map(|(vertex, _)| vertex)
    }
}

/// Gives a mesh the cloth's own `attributes`, in place of any of the same name.
pub fn add_attributes(context: &BuildContext, keys: &Cloth, mesh: &mut Mesh) -> Result<()> {
    for (name, values) in keys.attributes.iter().flatten() {
        if values.len() != mesh.points.len() {
            let has = counted(mesh.points.len(), "vertex", "vertices");
            let cause =
                format!("the cloth has {has}, and `{name}` lists {}; paint it again, or remove it", values.len());
            return Err(context.error(&format!("attributes.{name}"), cause));
        }
        mesh.attributes.insert(name.clone(), values.clone());
    }
    Ok(())
}

/// The values of the attribute that a map names. Empty if there is none.
pub fn attribute(mesh: &Mesh, name: Option<&str>) -> Vec<f64> {
    let names = Vec::from_iter(mesh.attributes.keys().map(String::as_str));
    name.and_then(|name| find_name(name, &names)).map_or_else(Vec::new, |found| mesh.attributes[names[found]].clone())
}

/// One map's value at each vertex, once its `range` has been applied. Empty if the map names no attribute.
fn values(
    context: &mut BuildContext,
    mesh: &Mesh,
    key: &str,
    name: &Option<String>,
    range: Option<[f64; 2]>,
    allowed: RangeInclusive<f64>,
) -> Result<Vec<f64>> {
    let [low, high] = range.unwrap_or(AS_PAINTED);
    let Some(name) = name else {
        if [low, high] != AS_PAINTED {
            context
                .warn(&format!("maps.{key}_range"), format!("`{key}_range` does nothing, since `maps` has no `{key}`"));
        }
        return Ok(Vec::new());
    };
    let refuse = |cause: String| context.error(&format!("maps.{key}"), cause);
    let names = Vec::from_iter(mesh.attributes.keys().map(String::as_str));
    let Some(found) = find_name(name, &names) else {
        let fix = match names.is_empty() {
            true => "it has no vertex colours or attributes at all; paint it, and export it with them".into(),
            false => suggest(name, &names),
        };
        return Err(refuse(format!("the mesh has no attribute `{name}`; {fix}")));
    };
    let painted = &mesh.attributes[names[found]];
    let values = Vec::from_iter(painted.iter().map(|value| low + (high - low) * value));
    let Some(wrong) = values.iter().position(|value| !allowed.contains(value)) else { return Ok(values) };

    let in_file = mesh.file.as_ref().and_then(|file| file.number_of(wrong as u32));
    let vertex = in_file.map_or(format!("vertex {wrong}"), |number| format!("the file's vertex {number}"));
    let count = counted(values.iter().filter(|value| !allowed.contains(value)).count(), "vertex", "vertices");
    let value = painted[wrong] as f32;
    let (least, most) = (allowed.start(), allowed.end().floor());
    Err(refuse(match range {
        _ if value.is_nan() => format!("`{name}` has no value at {vertex}; paint every part of the mesh"),
        None => format!("`{name}` is {value} at {vertex}, and must be from {least} to {most} ({count} in all)"),
        Some(_) => format!(
            "`{name}` is {value} at {vertex}, which multiplies `{key}` by {}; a factor is from {least} to {most} \
             ({count} in all), so give others, as in `{key}_range = [0.1, 1]`",
            values[wrong] as f32
        ),
    }))
}
