use super::{Exact, Output, View};
use crate::backend::Measurement;
use crate::error::Result;

pub fn header(out: &mut Output) -> Result<()> {
    writeln!(out, "step,body,index,x,y,z,vx,vy,vz")
}

pub fn rows(out: &mut Output, view: &View) -> Result<()> {
    let simulation = view.simulation;
    let (step, single_precision) = (view.number, simulation.is_single_precision());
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
    let (moment, energy) = (measurement.moment, measurement.whole());
    writeln!(
        out,
        "{},{:?},{:?},{:?},{:?}",
        moment.step,
        moment.time(),
        energy.kinetic,
        energy.potential,
        energy.total()
    )
}
