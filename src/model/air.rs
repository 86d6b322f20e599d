//! The air: its wind and gusts, and the `[[force]]`s that stir it.

use glam::DVec3;

use super::{Body, Settings};
use crate::kernel::air::{Current, Flow, Sail};
use crate::math::random::{branch, in_ball, key_from_seed, signed_unit};
use crate::scene::Scene;
use crate::scene::file::{self, Force, ForceKind};

/// The waves that make up gusts or noise, each this share of the length of the last.
const WAVES: u32 = 6;
const SHORTENING: f64 = 0.65;
/// The root mean square of a wave of amplitude 1.
const WAVE_RMS: f64 = 0.730_297;

#[derive(Debug)]
pub struct Air {
    density: f64,
    gust_size: f64,
    key: u32,
    fields: Vec<Current<f64>>,
}

/// A force that stirs the air implies that there is some.
pub fn is_in(scene: &Scene) -> bool {
    let stirs = |force: &Force| matches!(force.r#type, Some(ForceKind::Wind | ForceKind::Vortex | ForceKind::Noise));
    scene.file.air.is_some() || scene.file.force.iter().any(stirs)
}

/// A warning for each key about the air that the scene gives, and that has nothing to act on.
pub fn idle_keys(scene: &Scene) -> Vec<String> {
    let idle = |key: &str, why: &str| {
        let name = key.rsplit('.').next().unwrap_or(key);
        scene.gives(key).then(|| format!("{}: `{name}` does nothing, since {why}", scene.place(key)))
    };
    if let Some(air) = &scene.file.air {
        let is_calm = air.turbulence > 0.0 && air.wind == [0.0; 3];
        let why = "it is a share of the wind's speed; give the air a `wind`, or add a [[force]] of type \"noise\"";
        return Vec::from_iter(is_calm.then(|| idle("air.turbulence", why)).flatten());
    }
    if is_in(scene) {
        return Vec::new();
    }
    let of_particles = (0..scene.file.particles.len()).map(|number| format!("particles.{number}.drag_coefficient"));
    let of_cloth = (0..scene.file.cloth.len()).flat_map(|number| {
        ["drag_coefficient", "lift_coefficient", "skin_friction", "scoop"].map(|name| format!("cloth.{number}.{name}"))
    });
    let why = "the scene has no air; add an [air] table, which may be empty";
    of_particles.chain(of_cloth).filter_map(|key| idle(&key, why)).collect()
}

impl Air {
    pub(super) fn of(scene: &Scene) -> Option<Self> {
        let file::Air { density, gust_size, .. } = scene.file.air.clone().unwrap_or_default();
        let key = branch(key_from_seed(scene.file.world.seed), u32::MAX);
        let fields = (1..).zip(&scene.file.force).flat_map(|(number, keys)| {
            let (place, speed) = (DVec3::from(keys.position.unwrap_or_default()), keys.speed.unwrap_or(1.0));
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
        let (wind, gusting) = (settings.wind, settings.turbulence * settings.wind.length());
        let gusts = waves(branch(self.key, 0), gusting, self.gust_size, wind).filter(move |_| gusting > 0.0);
        std::iter::once(steady(Flow::Jet, DVec3::ZERO, wind, None)).chain(gusts).chain(self.fields.iter().copied())
    }

    /// That of one of a body's particles, of this mass.
    pub fn sail(&self, body: &Body, mass: f64) -> Sail<f64> {
        let (half, Sail { face, lift, skin, bluff, scoop }) = (self.density / 2.0, body.sail);
        Sail {
            scoop,
            face: half * face,
            lift: half * lift,
            skin: half * skin,
            bluff: half * bluff * if body.is_rope() { mass } else { 1.0 },
        }
    }
}

fn steady(flow: Flow, place: DVec3, vector: DVec3, radius: Option<f64>) -> Current<f64> {
    Current {
        flow,
        place: place.into(),
        vector: vector.into(),
        reach: radius.map_or(0.0, f64::recip),
        phase: 0.0,
        frequency: 0.0,
    }
}

/// Eddies from `size` down, whose root mean square is `speed`. They share it as Kolmogorov found, and drift with the wind.
fn waves(key: u32, speed: f64, size: f64, wind: DVec3) -> impl Iterator<Item = Current<f64>> {
    let weight = |nth: u32| SHORTENING.powf(f64::from(nth) / 3.0);
    let scale = speed / WAVE_RMS / (0..WAVES).map(|nth| weight(nth).powi(2)).sum::<f64>().sqrt();
    (0..WAVES).map(move |nth| {
        let direction = |draw| in_ball::<f64>(branch(branch(key, nth), draw), 0).wide().normalize_or(DVec3::Y);
        let (heading, length) = (direction(0), size * SHORTENING.powi(nth as i32));
        let amplitude =
            heading.cross(direction(1)).normalize_or(heading.any_orthonormal_vector()) * scale * weight(nth);
        let frequency = (0.5 * speed * weight(nth) - heading.dot(wind)) / length;
        Current {
            phase: signed_unit(key, WAVES + nth),
            frequency,
            ..steady(Flow::Wave, heading / length, amplitude, None)
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::air::flow_at;

    #[test]
    fn noise_has_the_speed_asked_for_and_no_divergence() {
        let at = |point: DVec3| {
            waves(7, 2.0, 1.0, DVec3::ZERO).map(|wave| flow_at(&wave.at(3.0), point.into(), 0.0).wide()).sum::<DVec3>()
        };
        let points: Vec<DVec3> = (0..20_000).map(|key| in_ball::<f64>(key, 0).wide() * 50.0).collect();
        let mean_square = points.iter().map(|&point| at(point).length_squared()).sum::<f64>() / 20_000.0;
        assert!((mean_square.sqrt() - 2.0).abs() < 0.03, "{mean_square}");
        for &point in &points[..100] {
            assert!(
                DVec3::AXES
                    .iter()
                    .map(|&axis| (at(point + axis * 1e-6) - at(point - axis * 1e-6)).dot(axis) / 2e-6)
                    .sum::<f64>()
                    .abs()
                    < 1e-3
            );
        }
    }
}
