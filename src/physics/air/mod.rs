//! The air: its wind and gusts, and the `[[force]]`s that stir it.

mod cpu;
pub mod gpu;
pub mod kernel;
mod reference;
#[cfg(test)]
mod tests;

use glam::DVec3;

use self::kernel::{Aerodynamics, Current, Flow};
use crate::error::Diagnostic;
use crate::math::random::{branch, in_ball, key_from_seed, signed_unit};
use crate::scene::settings::Settings;
use crate::scene::{self, Description, Force, ForceKind};
use crate::world::Body;

/// Gusts and noise are sums of `WAVES` waves, each `SHORTENING` times as long as the one before.
const WAVES: u32 = 6;
const SHORTENING: f64 = 0.65;
/// The root mean square of a wave of amplitude 1.
const WAVE_RMS: f64 = 0.730_297;

/// The scene's air: its density, the size of its gusts, and the currents that `[[force]]`s add.
#[derive(Debug)]
pub struct Air {
    density: f64,
    gust_size: f64,
    key: u32,
    fields: Vec<Current<f64>>,
}

/// Whether the scene has air. A force that stirs the air implies that there is some.
pub fn is_in(scene: &Description) -> bool {
    let stirs = |force: &Force| matches!(force.r#type, Some(ForceKind::Wind | ForceKind::Vortex | ForceKind::Noise));
    scene.air.is_some() || scene.force.iter().any(stirs)
}

/// A warning for each key about the air that the scene gives, and that has nothing to act on.
pub fn idle_keys(scene: &Description) -> Vec<Diagnostic> {
    let idle = |table: String, name: &str, why: &str| {
        Diagnostic::new(&format!("{table}.{name}"), format!("`{name}` does nothing, since {why}"))
    };
    if is_in(scene) {
        let is_calm = scene.air.as_ref().is_some_and(|air| air.turbulence > 0.0 && air.wind == [0.0; 3]);
        let why = "it is a share of the wind's speed; give the air a `wind`, or add a [[force]] of type \"noise\"";
        return Vec::from_iter(is_calm.then(|| idle("air".into(), "turbulence", why)));
    }
    let why = "the scene has no air; add an [air] table, which may be empty";
    let mut warnings = Vec::new();
    for (number, keys) in scene.particles.iter().enumerate() {
        warnings.extend(keys.drag_coefficient.map(|_| idle(format!("particles.{number}"), "drag_coefficient", why)));
    }
    for (number, keys) in scene.cloth.iter().enumerate() {
        let given = [
            ("drag_coefficient", keys.drag_coefficient),
            ("lift_coefficient", keys.lift_coefficient),
            ("skin_friction", keys.skin_friction),
            ("scoop", keys.scoop),
        ];
        warnings
            .extend(given.iter().filter_map(|(name, value)| value.map(|_| idle(format!("cloth.{number}"), name, why))));
    }
    warnings
}

impl Air {
    pub fn of(scene: &Description) -> Option<Self> {
        let scene::Air { density, gust_size, .. } = scene.air.clone().unwrap_or_default();
        let key = branch(key_from_seed(scene.world.seed), u32::MAX);
        let fields = (1..).zip(&scene.force).flat_map(|(number, keys)| {
            let place = DVec3::from(keys.position.unwrap_or_default());
            let speed = keys.speed.unwrap_or(1.0);
            match keys.r#type {
                Some(ForceKind::Wind) => {
                    vec![steady(Flow::Jet, place, keys.velocity.map_or(DVec3::X, DVec3::from), keys.radius)]
                }
                Some(ForceKind::Vortex) => {
                    let axis = keys.axis.map_or(DVec3::Y, DVec3::from).normalize();
                    vec![steady(Flow::Vortex, place, axis * speed, keys.radius.or(Some(0.5)))]
                }
                Some(ForceKind::Noise) => {
                    waves(branch(key, number), speed, keys.size.unwrap_or(1.0), DVec3::ZERO).collect()
                }
                _ => Vec::new(),
            }
        });
        is_in(scene).then(|| Self { density, gust_size, key, fields: fields.collect() })
    }

    pub fn most_currents(&self) -> usize {
        1 + WAVES as usize + self.fields.len()
    }

    pub fn currents(&self, settings: &Settings) -> impl Iterator<Item = Current<f64>> {
        let wind = settings.wind;
        let gusting = settings.turbulence * settings.wind.length();
        let gusts = waves(branch(self.key, 0), gusting, self.gust_size, wind).filter(move |_| gusting > 0.0);
        std::iter::once(steady(Flow::Jet, DVec3::ZERO, wind, None)).chain(gusts).chain(self.fields.iter().copied())
    }

    /// The aerodynamic coefficients, in this air, of a particle of `body` that has this mass.
    pub fn aerodynamics(&self, body: &Body, mass: f64) -> Aerodynamics<f64> {
        let half = self.density / 2.0;
        let Aerodynamics { face, lift, skin_friction, body_drag, scoop } = body.aerodynamics;
        let body_drag = half * body_drag * if body.is_rope() { mass } else { 1.0 };
        Aerodynamics { face: half * face, lift: half * lift, skin_friction: half * skin_friction, body_drag, scoop }
    }

    /// The `body_drag` of a rigid body with this surface area. A convex body's mean cross-section is a quarter of that,
    /// and a blunt body's drag coefficient is about 1.
    pub fn drag_of_solid(&self, area: f64) -> f64 {
        self.density / 2.0 * area / 4.0
    }
}

fn steady(flow: Flow, place: DVec3, vector: DVec3, radius: Option<f64>) -> Current<f64> {
    let reach = radius.map_or(0.0, f64::recip);
    Current { flow, place: place.into(), vector: vector.into(), reach, phase: 0.0, frequency: 0.0 }
}

/// Turbulence as waves of length `size` and shorter, whose root mean square speed is `speed`. Their amplitudes follow
/// Kolmogorov's spectrum, and they drift with the wind.
fn waves(key: u32, speed: f64, size: f64, wind: DVec3) -> impl Iterator<Item = Current<f64>> {
    let weight = |nth: u32| SHORTENING.powf(f64::from(nth) / 3.0);
    let scale = speed / WAVE_RMS / (0..WAVES).map(|nth| weight(nth).powi(2)).sum::<f64>().sqrt();
    (0..WAVES).map(move |nth| {
        let direction = |draw| in_ball::<f64>(branch(branch(key, nth), draw), 0).wide().normalize_or(DVec3::Y);
        let heading = direction(0);
        let length = size * SHORTENING.powi(nth as i32);
        let amplitude =
            heading.cross(direction(1)).normalize_or(heading.any_orthonormal_vector()) * scale * weight(nth);
        let frequency = (0.5 * speed * weight(nth) - heading.dot(wind)) / length;
        let phase = signed_unit(key, WAVES + nth);
        Current { phase, frequency, ..steady(Flow::Wave, heading / length, amplitude, None) }
    })
}
