//! Builds a `[[particles]]` body.

pub mod emitter;
pub mod gpu;
pub mod kernel;
#[cfg(test)]
mod tests;

use glam::DVec3;

use self::emitter::Emitter;
use self::kernel::Nozzle;
use crate::error::Result;
use crate::physics::force::has_mutual_gravity;
use crate::scene::description::MOST_PARTICLES;
use crate::scene::{Kind, Mass, Particles};
use crate::text::grouped;
use crate::world::{Body, BuildContext, MOST_RESERVES, Placement, Reserve, Substance};

const WATER_DENSITY: f64 = 1000.0;
/// The drag coefficient of a smooth sphere.
const SPHERE_DRAG: f64 = 0.47;

pub fn build(context: &mut BuildContext, keys: &Particles) -> Result<Body> {
    let velocity = DVec3::from(keys.velocity.unwrap_or_default());
    let (placement, count, counted_by) = placement(context, keys, velocity)?;
    if count > f64::from(MOST_PARTICLES) {
        let cause =
            format!("{counted_by} comes to {count:e} particles; the most is {}", grouped(MOST_PARTICLES.into()));
        return Err(context.error("", cause));
    }
    from_placement(context, keys, placement, count as u32)
}

pub fn build_reserve(context: &mut BuildContext, nth: usize, reserve: &Reserve) -> Result<Body> {
    if has_mutual_gravity(context.scene) {
        return Err(context.error("", "particles cannot be added to a scene with mutual gravity"));
    } else if nth >= MOST_RESERVES {
        return Err(context.error("", format!("particles can be added to {MOST_RESERVES} bodies at most")));
    }
    from_placement(context, &reserve.keys, Placement::Reserve(nth, reserve.near), reserve.room.max(1))
}

fn from_placement(context: &mut BuildContext, keys: &Particles, placement: Placement, count: u32) -> Result<Body> {
    let listed = |key: &str, length: usize| match &keys.positions {
        Some(positions) if positions.len() == length => Ok(()),
        Some(positions) => {
            Err(context.error(key, format!("`{key}` lists {length}, but `positions` lists {}", positions.len())))
        }
        None if matches!(placement, Placement::Reserve(..)) && length == count as usize => Ok(()),
        None => Err(context.error(key, format!("a list for `{key}` goes with `positions` only"))),
    };
    if let Some(velocities) = &keys.velocities {
        listed("velocities", velocities.len())?;
    }
    let masses = match &keys.mass {
        None => vec![WATER_DENSITY * (2.0 * keys.radius).powi(3)],
        Some(Mass::Same(mass)) => vec![*mass],
        Some(Mass::Each(masses)) => listed("mass", masses.len()).map(|()| masses.clone())?,
    };
    let mut body = context.body(&keys.shared(), placement, count, &masses)?;
    body.substance = substance(keys);
    body.aerodynamics.body_drag =
        keys.drag_coefficient.unwrap_or(SPHERE_DRAG) * std::f64::consts::PI * keys.radius.powi(2);
    body.contact.radius = keys.radius;
    body.initial.velocity_spread = keys.velocity_spread.into();
    Ok(body)
}

fn substance(keys: &Particles) -> Substance {
    match keys.kind {
        Kind::Dust => Substance::Dust,
        Kind::Grain => Substance::Grain,
        Kind::Liquid => {
            Substance::Liquid { viscosity: keys.viscosity.unwrap_or(0.001), cohesion: keys.cohesion.unwrap_or(0.0) }
        }
    }
}

/// Returns the placement, the number of slots that it needs, and the keys that set that number, for an error message.
fn placement(context: &BuildContext, keys: &Particles, velocity: DVec3) -> Result<(Placement, f64, &'static str)> {
    let vectors = |list: &[[f64; 3]]| list.iter().map(|&vector| DVec3::from(vector)).collect();
    match (&keys.positions, &keys.block, &keys.scatter, &keys.emitter) {
        (Some(positions), None, None, None) => {
            if positions.is_empty() {
                return Err(context.error("positions", "`positions` is empty; list one at least, as in [[0, 1, 0]]"));
            }
            let velocities = vectors(keys.velocities.as_deref().unwrap_or_default());
            Ok((Placement::Listed { positions: vectors(positions), velocities }, positions.len() as f64, "`positions`"))
        }
        (None, Some(block), None, None) => {
            let count = block.counts.map(f64::from).iter().product();
            Ok((Placement::Block(block.clone(), keys.spacing()), count, "the block's `counts`"))
        }
        (None, None, Some(scatter), None) => {
            if DVec3::from(scatter.min).cmpgt(scatter.max.into()).any() {
                return Err(context.error("scatter", "the scatter's `min` is above its `max` on some axis; swap them"));
            }
            Ok((Placement::Scatter(scatter.clone()), scatter.count.into(), "the scatter's `count`"))
        }
        (None, None, None, Some(emitter)) => {
            let nozzle = Nozzle {
                key: context.random_key(),
                // Adding zero turns -0 into 0, so that both give the same hash.
                position: (DVec3::from(emitter.position) + 0.0).into(),
                radius: emitter.radius,
                velocity: velocity.into(),
                velocity_spread: DVec3::from(keys.velocity_spread).into(),
            };
            let since = context.altered(keys.name.as_deref()).since;
            let emitter = Emitter { nozzle, rate: emitter.rate, lifetime: emitter.lifetime, since };
            Ok((Placement::Emitter(emitter), emitter.slots(), "the emitter's `rate` times its `lifetime`"))
        }
        _ => Err(context.error("", "[[particles]] needs exactly one of `positions`, `block`, `scatter` and `emitter`")),
    }
}
