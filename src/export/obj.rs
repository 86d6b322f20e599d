use super::{Exact, Output, View};
use crate::error::Result;

/// An object for each cloth.
pub fn write(out: &mut Output, view: &View) -> Result<()> {
    let simulation = view.simulation;
    let single_precision = simulation.is_single_precision();
    let (mut first, tears) = (1, simulation.backend.read_tears()?);
    for (number, body) in simulation.model().bodies.iter().enumerate().filter(|(_, body)| !body.triangles.is_empty()) {
        writeln!(out, "o {}", body.name)?;
        view.visit(number, |sample| {
            writeln!(out, "v {}", Exact { vector: sample.position, separator: ' ', single_precision })
        })?;
        for [a, b, c] in body.triangles_after(&tears) {
            writeln!(out, "f {} {} {}", first + a, first + b, first + c)?;
        }
        first += body.slots + body.born(&tears).len() as u32;
    }
    Ok(())
}
