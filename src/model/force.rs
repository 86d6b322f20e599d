//! Builds the `[[force]]`s. Those that stir the air are only checked here.

use glam::DVec3;

use super::Body;
use super::builder::PoolBuilder;
use super::pool::Gravitation;
use crate::error::Result;
use crate::kernel::force::Attractor;
use crate::scene::Scene;
use crate::scene::file::ForceKind;

/// As many as a uniform buffer is given room for.
pub const MOST_FORCES: usize = 256;

pub(super) fn add(
    scene: &Scene,
    bodies: &[Body],
    pool: &mut PoolBuilder,
    warnings: &mut Vec<String>,
) -> Result<Vec<Attractor<f64>>> {
    let mut attractors = Vec::new();
    for (number, keys) in scene.file.force.iter().enumerate() {
        let refuse =
            |key: &str, cause: String| Err(scene.error(format!("force.{number}.{key}").trim_end_matches('.'), cause));
        let Some(kind) = keys.r#type else {
            return refuse("", "[[force]] needs a `type`: attractor, mutual-gravity, wind, vortex or noise".into());
        };
        let softening = keys.softening.unwrap_or(0.0);
        match (kind, bodies.iter().find(|body| body.emitter().is_some())) {
            _ if number == MOST_FORCES => {
                return refuse("", format!("a scene takes {MOST_FORCES} attractors and other forces"));
            }
            (ForceKind::Vortex, _) if keys.axis.is_some_and(|axis| DVec3::from(axis).try_normalize().is_none()) => {
                return refuse("axis", "`axis` has no direction; write one like [0, 1, 0]".into());
            }
            (ForceKind::Wind | ForceKind::Vortex | ForceKind::Noise, _) => {}
            (ForceKind::Attractor, _) => {
                let position = DVec3::from(keys.position.unwrap_or_default()).into();
                attractors.push(Attractor { position, strength: keys.strength.unwrap_or(1.0), softening });
            }
            (ForceKind::MutualGravity, Some(Body { name, .. })) => {
                return refuse(
                    "type",
                    format!("mutual gravity cannot reach the emitter `{name}`; make it a block or a scatter"),
                );
            }
            (ForceKind::MutualGravity, None) if pool.gravitation.is_some() => {
                return refuse("type", "the scene has mutual gravity already; remove one".into());
            }
            (ForceKind::MutualGravity, None) => {
                let idle = || {
                    format!(
                        "{}: mutual gravity acts between [[particles]], and there are none",
                        scene.place(&format!("force.{number}"))
                    )
                };
                warnings.extend(scene.file.particles.is_empty().then(idle));
                pool.gravitation = Some(Gravitation { constant: keys.constant.unwrap_or(1.0), softening })
            }
        }
    }
    Ok(attractors)
}
