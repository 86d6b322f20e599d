//! Writes CSV: particle states for `--out`, and energies for `--log`.

use super::{Output, View};
use crate::error::Result;
use crate::simulation::Sample;
use crate::solver::Measurement;

pub fn header(out: &mut Output) -> Result<()> {
    writeln!(out, "step,body,index,x,y,z,vx,vy,vz")
}

pub fn rows(out: &mut Output, view: &View) -> Result<()> {
    let step = view.number;
    let exact = |vector| view.exact(vector, ',');
    let mut row = |name: &str, sample: Sample| {
        writeln!(out, "{step},{name},{},{},{}", sample.index, exact(sample.position), exact(sample.velocity))
    };
    for (number, body) in view.simulation.model().bodies.iter().enumerate() {
        let name = field(&body.name);
        view.visit(number, |sample| row(&name, sample))?;
    }
    view.rigid_bodies()?.try_for_each(|(body, now)| row(&field(&body.name), now.sample()))
}

fn field(name: &str) -> String {
    let needs_quotes = name.contains([',', ';', '"']) || name.starts_with(' ');
    if needs_quotes { format!("\"{}\"", name.replace('"', "\"\"")) } else { name.into() }
}

pub fn energy_header(out: &mut Output) -> Result<()> {
    writeln!(out, "step,time,kinetic,potential,total")
}

pub fn energy_row(out: &mut Output, measurement: &Measurement) -> Result<()> {
    let step = measurement.step_state.step;
    let time = measurement.step_state.time();
    let energy = measurement.whole();
    writeln!(out, "{step},{time:?},{:?},{:?},{:?}", energy.kinetic, energy.potential, energy.total())
}
