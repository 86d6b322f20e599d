//! Cloth that follows a figure: soft pins, and `max_distance` with its backstop.

pub mod gpu;
mod kernel;
mod reference;
#[cfg(test)]
mod tests;

use std::f64::consts::TAU;

use crate::error::Result;
use crate::physics::collider::Collider;
use crate::physics::collider::binding::Binding;
use crate::physics::collider::kernel::{Meshes, Surface};
use crate::scene::Cloth;
use crate::world::{Body, BuildContext, Weight};

/// A distance that no vertex reaches.
const UNLIMITED: f64 = 1e30;
/// Without `pin_stiffness`, a vertex that is painted half pinned swings this many times a second, and so sags by 1 cm.
const HALF_PINNED_HERTZ: f64 = 5.0;

/// A vertex that is held near its target. Lengths are in metres.
#[derive(Clone, Copy, Debug)]
pub struct Follower {
    pub slot: u32,
    pub binding: Binding,
    /// In N/m. It is zero unless the vertex is a soft pin.
    pub stiffness: f64,
    pub max_distance: f64,
    pub backstop: f64,
}

/// How a cloth's vertices are held, before the colliders are built. A list is empty if it holds none.
#[derive(Debug, Default, PartialEq)]
pub struct Following {
    stiffnesses: Vec<f64>,
    max_distances: Vec<f64>,
    backstop: Option<f64>,
}

impl Following {
    /// Pins the vertices that may not stray at all, and frees the pins that are soft. A painted map has a value for each
    /// vertex, or is empty.
    pub fn new(
        context: &mut BuildContext,
        keys: &Cloth,
        body: &mut Body,
        painted_pins: &[f64],
        painted_distances: &[f64],
    ) -> Result<Self> {
        if keys.follows.is_some() && keys.pins_follow.is_some() && keys.follows != keys.pins_follow {
            return Err(context.error("follows", "a cloth follows one collider; remove `pins_follow`"));
        } else if keys.backstop.is_some() && keys.follows.is_none() {
            return Err(context.error("backstop", "a `backstop` needs `follows`, the name of the collider behind it"));
        } else if !painted_distances.is_empty() && keys.max_distance.is_none() {
            return Err(context.error("maps.max_distance", "this map needs `max_distance`, the distance where it is 1"));
        }
        if let Some(name) = &keys.follows {
            body.pins_follow = Some(context.collider("follows", name)?);
        }
        let count = body.slots as usize;
        let distance = |most: f64| (0..count).map(move |nth| most * painted_distances.get(nth).unwrap_or(&1.0));
        let max_distances = Vec::from_iter(keys.max_distance.into_iter().flat_map(distance));
        let mut stiffnesses = vec![0.0; count];
        let altered = &context.altered(keys.name.as_deref()).pins;
        for (index, (stiffness, weight)) in (0..).zip(stiffnesses.iter_mut().zip(&mut body.weights)) {
            if altered.contains_key(&index) {
                continue;
            }
            let share = if weight.is_pinned() { 1.0 } else { *painted_pins.get(index as usize).unwrap_or(&0.0) };
            if max_distances.get(index as usize) == Some(&0.0) {
                weight.inverse_mass = 0.0;
            } else if let Some(whole) = keys.pin_stiffness {
                *weight = Weight::of(weight.mass);
                *stiffness = whole * share;
            } else if share < 1.0 {
                *stiffness = weight.mass * (TAU * HALF_PINNED_HERTZ).powi(2) * share / (1.0 - share);
            }
        }
        if stiffnesses.iter().all(|&stiffness| stiffness == 0.0) {
            stiffnesses = Vec::new();
            if keys.pin_stiffness.is_some() && altered.is_empty() {
                let why = if body.rigid_pins.is_empty() {
                    "the cloth has no pins"
                } else {
                    "pins on a rigid body are never soft"
                };
                context.warn("pin_stiffness", format!("`pin_stiffness` does nothing, since {why}"));
            }
        }
        let following = Self { stiffnesses, max_distances, backstop: keys.backstop };
        if keys.follows.is_some() && following == Self::default() && !body.weights.iter().any(|each| each.is_pinned()) {
            context
                .warn("follows", "`follows` does nothing, since the cloth has no `max_distance`, `backstop` or pins");
        }
        Ok(following)
    }
}

/// The followers of a body whose slots are final. A copy that tearing makes has its original's target.
pub fn followers(body: &Body, colliders: &[Collider], surfaces: &[Surface<f64>], meshes: &Meshes) -> Vec<Follower> {
    let Following { stiffnesses, max_distances, backstop } = &body.mesh().following;
    if body.mesh().following == Following::default() {
        return Vec::new();
    }
    let each = (0..body.room()).filter_map(|index| {
        let vertex = (index % body.slots) as usize;
        let stiffness = stiffnesses.get(vertex).copied().unwrap_or(0.0);
        let max_distance = max_distances.get(vertex).copied();
        let start = body.start(index).position.wide();
        let bind = |collider: usize| Binding::new(surfaces, meshes, colliders[collider].surfaces.start, start);
        (stiffness > 0.0 || max_distance.or(*backstop).is_some()).then(|| Follower {
            slot: body.coupled_slots().start + body.slot(index.into()),
            binding: body.pins_follow.map_or(Binding::fixed_at(start), bind),
            stiffness,
            max_distance: max_distance.unwrap_or(UNLIMITED),
            backstop: backstop.unwrap_or(UNLIMITED),
        })
    });
    each.collect()
}
