//! Builds a `[[particles]]` body.

use glam::DVec3;

use super::site::Site;
use super::{Body, Emitter, Recipe, Substance};
use crate::error::Result;
use crate::kernel::air::Sail;
use crate::kernel::emit::Nozzle;
use crate::kernel::liquid::most_viscosity;
use crate::scene::file::{ForceKind, Kind, MOST_PARTICLES, Mass, Particles};
use crate::scene::saved::Supply;
use crate::text::{grouped, three_figures};

const WATER_DENSITY: f64 = 1000.0;

pub(super) fn build(site: &mut Site, keys: &Particles) -> Result<Body> {
    let velocity = DVec3::from(keys.velocity.unwrap_or_default());
    let (recipe, count, counted_by) = recipe(site, keys, velocity)?;
    if count > f64::from(MOST_PARTICLES) {
        let cause =
            format!("{counted_by} comes to {count:e} particles; the most is {}", grouped(MOST_PARTICLES.into()));
        return Err(site.error("", cause));
    }
    from_recipe(site, keys, recipe, count as u32)
}

pub(super) fn supply(site: &mut Site, supply: &Supply) -> Result<Body> {
    if site.scene.file.force.iter().any(|force| force.r#type == Some(ForceKind::MutualGravity)) {
        return Err(site.error("", "particles cannot be poured or shot into a scene with mutual gravity"));
    }
    // Its keys are not the user's to mend, so nothing is said of them.
    let said = site.warnings.len();
    let body = from_recipe(site, &supply.keys(), Recipe::Supply(supply.stuff, supply.at), supply.room.max(1));
    site.warnings.truncate(said);
    body
}

fn from_recipe(site: &mut Site, keys: &Particles, recipe: Recipe, count: u32) -> Result<Body> {
    let listed = |key: &str, length: usize| match &keys.positions {
        Some(positions) if positions.len() == length => Ok(()),
        Some(positions) => {
            Err(site.error(key, format!("`{key}` lists {length}, but `positions` lists {}", positions.len())))
        }
        None => Err(site.error(key, format!("a list for `{key}` goes with `positions` only"))),
    };
    if let Some(velocities) = &keys.velocities {
        listed("velocities", velocities.len())?;
    }
    let masses = match &keys.mass {
        None => vec![WATER_DENSITY * (2.0 * keys.radius).powi(3)],
        Some(Mass::Same(mass)) => vec![*mass],
        Some(Mass::Each(masses)) => listed("mass", masses.len()).map(|()| masses.clone())?,
    };
    let body = site.body(&keys.shared(), recipe, count, &masses)?;
    let sail = Sail { bluff: keys.drag_coefficient * std::f64::consts::PI * keys.radius.powi(2), ..Sail::default() };
    Ok(Body {
        substance: substance(site, keys),
        sail,
        radius: keys.radius,
        velocity_spread: keys.velocity_spread.into(),
        ..body
    })
}

fn substance(site: &mut Site, keys: &Particles) -> Substance {
    if keys.kind != Kind::Liquid {
        return if keys.kind == Kind::Grain { Substance::Grain } else { Substance::Dust };
    }
    let (viscosity, time) = (keys.viscosity.unwrap_or(0.001), &site.scene.file.time);
    let most = most_viscosity(keys.radius, time.dt / f64::from(time.substeps));
    if viscosity > most {
        let (shown, needed) = (three_figures(most), (f64::from(time.substeps) * viscosity / most).ceil());
        let cause =
            format!("at this radius and these substeps the viscosity acts as {shown} m²/s; {needed} substeps would do");
        site.warn("viscosity", cause);
    }
    Substance::Liquid { viscosity, cohesion: keys.cohesion.unwrap_or(0.0) }
}

/// The recipe, the slots that it needs, and the keys that decide that.
fn recipe(site: &Site, keys: &Particles, velocity: DVec3) -> Result<(Recipe, f64, &'static str)> {
    let vectors = |list: &[[f64; 3]]| list.iter().map(|&vector| DVec3::from(vector)).collect();
    match (&keys.positions, &keys.block, &keys.scatter, &keys.emitter) {
        (Some(positions), None, None, None) => {
            if positions.is_empty() {
                return Err(site.error("positions", "`positions` is empty; list one at least, as in [[0, 1, 0]]"));
            }
            let velocities = vectors(keys.velocities.as_deref().unwrap_or_default());
            Ok((Recipe::Listed { positions: vectors(positions), velocities }, positions.len() as f64, "`positions`"))
        }
        (None, Some(block), None, None) => Ok((
            Recipe::Block(block.clone(), keys.spacing()),
            block.counts.map(f64::from).iter().product(),
            "the block's `counts`",
        )),
        (None, None, Some(scatter), None) => {
            if DVec3::from(scatter.min).cmpgt(scatter.max.into()).any() {
                return Err(site.error("scatter", "the scatter's `min` is above its `max` on some axis; swap them"));
            }
            Ok((Recipe::Scatter(scatter.clone()), scatter.count.into(), "the scatter's `count`"))
        }
        (None, None, None, Some(emitter)) => {
            let nozzle = Nozzle {
                key: site.random_key(),
                position: (DVec3::from(emitter.position) + 0.0).into(),
                radius: emitter.radius,
                velocity: velocity.into(),
                velocity_spread: DVec3::from(keys.velocity_spread).into(),
            };
            let emitter = Emitter {
                nozzle,
                rate: emitter.rate,
                lifetime: emitter.lifetime,
                since: site.altered(keys.name.as_deref()).since,
            };
            Ok((Recipe::Emitter(emitter), emitter.slots(), "the emitter's `rate` times its `lifetime`"))
        }
        _ => Err(site.error("", "[[particles]] needs exactly one of `positions`, `block`, `scatter` and `emitter`")),
    }
}
