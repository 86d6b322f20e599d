//! Rejects changes to the keys that only set a scene's initial state, since a snapshot would ignore them.

use crate::error::{Error, Result};
use crate::io::scene::Scene;
use crate::scene::ForceKind;

/// The name of each of these fields, with whether it differs between two tables.
macro_rules! compared {
    ($old:expr, $new:expr, $within:literal: $($field:ident),*) => {
        [$((concat!($within, stringify!($field)), $old.$field != $new.$field)),*]
    };
}

/// Fails if `changed` differs from `saved` in a key that continuing from the snapshot would ignore.
pub fn require_same_start(saved: &Scene, changed: &Scene) -> Result<()> {
    let Some(key) = first_changed_key(saved, changed) else { return Ok(()) };
    let why = if key.ends_with(".name") {
        "a snapshot knows each body by its name"
    } else {
        "it only says how the scene starts, and a snapshot goes on from its own positions and velocities"
    };
    let cause = format!("`{key}` cannot be changed here, since {why}; set it on the scene, and run that again");
    Err(Error::input(changed.place(&key), cause))
}

fn first_changed_key(saved: &Scene, changed: &Scene) -> Option<String> {
    let before = &saved.description;
    let after = &changed.description;
    let mut bodies = Vec::new();
    for (number, (old, new)) in before.particles.iter().zip(&after.particles).enumerate() {
        let mut keys = Vec::from(compared!(old, new, "": name, positions, velocities));
        // An emitter's velocity still applies to the particles that it has yet to emit.
        if new.emitter.is_none() {
            keys.extend(compared!(old, new, "": velocity, velocity_spread));
        }
        if let Some((old, new)) = old.block.as_ref().zip(new.block.as_ref()) {
            keys.extend(compared!(old, new, "block.": origin, counts, spacing, jitter));
        }
        if let Some((old, new)) = old.scatter.as_ref().zip(new.scatter.as_ref()) {
            keys.extend(compared!(old, new, "scatter.": min, max));
        }
        bodies.push(("particles", number, keys));
    }
    for (number, (old, new)) in before.cloth.iter().zip(&after.cloth).enumerate() {
        bodies.push(("cloth", number, compared!(old, new, "": name, position, rotation, velocity).into()));
    }
    for (number, (old, new)) in before.garment.iter().zip(&after.garment).enumerate() {
        bodies.push(("garment", number, compared!(old, new, "": name, position, rotation, velocity).into()));
    }
    for (number, (old, new)) in before.rope.iter().zip(&after.rope).enumerate() {
        bodies.push(("rope", number, compared!(old, new, "": name, points, velocity).into()));
    }
    for (number, (old, new)) in before.rigid.iter().zip(&after.rigid).enumerate() {
        bodies.push(("rigid", number, compared!(old, new, "": name, position, rotation, velocity, spin).into()));
    }
    let of_a_body = bodies.into_iter().find_map(|(kind, number, keys)| {
        keys.into_iter().find(|&(_, differs)| differs).map(|(key, _)| format!("{kind}.{number}.{key}"))
    });

    let stays_random = after.particles.iter().any(|body| body.emitter.is_some())
        || after.air.as_ref().is_some_and(|air| air.turbulence > 0.0)
        || after.force.iter().any(|force| force.r#type == Some(ForceKind::Noise));
    let of_a_body = of_a_body.or((before.time.pre_roll != after.time.pre_roll).then(|| "time.pre_roll".into()));
    of_a_body.or((before.world.seed != after.world.seed && !stays_random).then(|| "world.seed".into()))
}
