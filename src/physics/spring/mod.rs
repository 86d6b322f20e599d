//! Builds the `[[spring]]`s and `[[link]]`s.

mod cpu;
pub mod gpu;
pub mod kernel;
mod reference;
mod stiffness;
#[cfg(test)]
mod tests;

use self::kernel::Spring;
use crate::error::{Error, Result};
use crate::physics::ConstraintKind;
use crate::scene::connection::Ends;
use crate::scene::{Description, End};
use crate::solver::schedule::PackedParameters;
use crate::world::{CoupledBuilder, Names};

/// A spring as one of its particles lists it, with the slot at the other end.
#[derive(Clone, Copy, Debug, Default)]
pub struct SpringEnd {
    pub other: u32,
    pub spring: Spring<f64>,
}

/// A `[[spring]]` or a `[[link]]`, kept for drawing.
#[derive(Clone, Copy, Debug)]
pub struct Connection {
    pub ends: [u32; 2],
    pub rest: f64,
    pub is_spring: bool,
}

/// Those with an end on a rigid body are left to its [joints](crate::physics::rigid::joint).
pub fn add(scene: &Description, names: &Names, coupled: &mut CoupledBuilder) -> Result<()> {
    for (number, keys) in scene.spring.iter().enumerate().filter(|(_, keys)| !keys.ends().is_on_rigid_body(names)) {
        let (ends, rest) = tie(("spring", number), keys.ends(), names, coupled)?;
        coupled.springs.push((ends, Spring { stiffness: keys.stiffness, rest, damping: keys.damping }));
    }
    for (number, keys) in scene.link.iter().enumerate().filter(|(_, keys)| !keys.ends().is_on_rigid_body(names)) {
        let (particles, rest) = tie(("link", number), keys.ends(), names, coupled)?;
        let compliance = keys.stiffness.map_or(0.0, f64::recip);
        coupled.add(ConstraintKind::Edge, particles, &[PackedParameters::undamped(rest, compliance)]);
    }
    Ok(())
}

/// Records a spring or a link for drawing, and returns its two particles and its rest length.
fn tie(
    (kind, number): (&str, usize),
    keys: Ends,
    names: &Names,
    coupled: &mut CoupledBuilder,
) -> Result<([u32; 2], f64)> {
    let table = format!("{kind}.{number}");
    let particle = |key: &str, end: &End| names.find_particle(&format!("{table}.{key}"), end);
    let ends = match (keys.from, keys.to, keys.anchor) {
        (Some(from), Some(to), None) if from == to => {
            let cause = format!(
                "this {kind} joins particle {} of `{}` to itself; name another in `to`",
                from.index().unwrap_or(0),
                from.0
            );
            return Err(Error::at(&format!("{table}.to"), cause));
        }
        (Some(from), Some(to), None) => [particle("from", from)?, particle("to", to)?],
        (Some(from), None, Some(anchor)) => [particle("from", from)?, coupled.anchor(anchor.into())],
        _ => return Err(Ends::incomplete(kind, number)),
    };
    let [from, to] = ends.map(|end| coupled.positions[end as usize]);
    let rest = keys.rest.unwrap_or(from.distance(to));
    coupled.connections.push(Connection { ends, rest, is_spring: kind == "spring" });
    Ok((ends, rest))
}
