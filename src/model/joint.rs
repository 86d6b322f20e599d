//! Builds the `[[spring]]`s and `[[link]]`s.

use super::builder::PoolBuilder;
use super::pool::Tie;
use super::schedule::Constraint;
use super::{Body, Home};
use crate::error::Result;
use crate::kernel::force::Spring;
use crate::scene::Scene;
use crate::scene::file::{End, Ends, ForceKind};
use crate::text::{counted, suggest};

/// Whether anything joins a `[[particles]]` body of this name to another particle.
pub(super) fn reaches(scene: &Scene, name: &str) -> bool {
    let file = &scene.file;
    let ends = file.spring.iter().map(|spring| spring.ends()).chain(file.link.iter().map(|link| link.ends()));
    file.force.iter().any(|force| force.r#type == Some(ForceKind::MutualGravity))
        || ends.flat_map(|ends| [ends.from, ends.to]).flatten().any(|end| end.0 == name)
}

pub(super) fn add_ties(scene: &Scene, bodies: &[Body], pool: &mut PoolBuilder) -> Result<()> {
    for (number, keys) in scene.file.spring.iter().enumerate() {
        let (ends, rest) = tie(scene, ("spring", number), keys.ends(), bodies, pool)?;
        pool.springs.push((ends, Spring { stiffness: keys.stiffness, rest, damping: keys.damping }));
    }
    for (number, keys) in scene.file.link.iter().enumerate() {
        let (particles, rest) = tie(scene, ("link", number), keys.ends(), bodies, pool)?;
        pool.edges.push(Constraint::edge(particles, rest, keys.stiffness.map_or(0.0, f64::recip)));
    }
    Ok(())
}

/// The two particles, and the rest length.
fn tie(
    scene: &Scene,
    (kind, number): (&str, usize),
    keys: Ends,
    bodies: &[Body],
    pool: &mut PoolBuilder,
) -> Result<([u32; 2], f64)> {
    let table = format!("{kind}.{number}");
    let particle = |key: &str, end: &End| {
        let body = &bodies[find(scene, &format!("{table}.{key}"), end, bodies)?];
        let Home::Pool { first, .. } = body.home else { unreachable!("whatever a tie names was admitted") };
        Ok(first + end.1)
    };
    let ends = match (keys.from, keys.to, keys.anchor) {
        (Some(from), Some(to), None) if from == to => {
            let cause =
                format!("this {kind} joins particle {} of `{}` to itself; name another in `to`", from.1, from.0);
            return Err(scene.error(&format!("{table}.to"), cause));
        }
        (Some(from), Some(to), None) => [particle("from", from)?, particle("to", to)?],
        (Some(from), None, Some(anchor)) => [particle("from", from)?, pool.anchor(anchor.into())],
        _ => return Err(scene.error(&table, format!("[[{kind}]] needs `from`, and exactly one of `to` and `anchor`"))),
    };
    let [from, to] = ends.map(|end| pool.positions[end as usize]);
    let rest = keys.rest.unwrap_or(from.distance(to));
    pool.ties.push(Tie { ends, rest, is_spring: kind == "spring" });
    Ok((ends, rest))
}

/// The number of the body that a key names, if it has such a particle for good.
pub fn find(scene: &Scene, key: &str, End(name, index): &End, bodies: &[Body]) -> Result<usize> {
    let names: Vec<&str> = bodies.iter().map(|body| body.name.as_str()).collect();
    let cause = match names.iter().position(|known| known == name) {
        None => format!("no body is named `{name}`; {}", suggest(name, &names)),
        Some(body) if !bodies[body].is_lasting() => {
            format!("`{name}` is an emitter, whose particles come and go; name another body")
        }
        Some(body) if *index >= bodies[body].slots => {
            format!(
                "`{name}` has no particle {index}: it has {}, counted from 0",
                counted(bodies[body].slots as usize, "particle", "particles")
            )
        }
        Some(body) => return Ok(body),
    };
    Err(scene.error(key, cause))
}
