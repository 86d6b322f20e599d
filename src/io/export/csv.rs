//! Writes CSV: particle states for `--out`, and energies for `--log`.

use super::view::View;
use super::{Exact, Output};
use crate::error::Result;
use crate::solver::Measurement;

pub fn header(out: &mut Output) -> Result<()> {
    writeln!(out, "step,body,index,x,y,z,vx,vy,vz")
}

pub fn rows(out: &mut Output, view: &View) -> Result<()> {
    let simulation = view.simulation;
    let step = view.number;
    let single_precision = simulation.is_single_precision();
    let exact = |vector| Exact { vector, separator: ',', single_precision };
    for (body, name) in simulation.bodies().enumerate() {
        let name = if name.contains([',', ';', '"']) || name.starts_with(' ') {
            format!("\"{}\"", name.replace('"', "\"\""))
        } else {
            name.into()
        };
        view.visit(body, |sample| {
            writeln!(out, "{step},{name},{},{},{}", sample.index, exact(sample.position), exact(sample.velocity))
        })?;
    }
    Ok(())
}

pub fn energy_header(out: &mut Output) -> Result<()> {
    writeln!(out, "step,time,kinetic,potential,total")
}

pub fn energy_row(out: &mut Output, measurement: &Measurement) -> Result<()> {
    let step_state = measurement.step_state;
    let energy = measurement.whole();
    writeln!(
        out,
        "{},{:?},{:?},{:?},{:?}",
        step_state.step,
        step_state.time(),
        energy.kinetic,
        energy.potential,
        energy.total()
    )
}
