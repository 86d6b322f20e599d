use super::{Exact, Output};
use crate::error::Result;
use crate::sim::Simulation;

pub fn header(out: &mut Output) -> Result<()> {
    writeln!(out, "step,body,index,x,y,z,vx,vy,vz")
}

pub fn rows(out: &mut Output, simulation: &Simulation) -> Result<()> {
    let (step, single_precision) = (simulation.steps(), simulation.is_single_precision());
    let exact = |vector| Exact { vector, separator: ',', single_precision };
    for (body, name) in simulation.bodies().enumerate() {
        let name = if name.contains([',', '"']) { format!("\"{}\"", name.replace('"', "\"\"")) } else { name.into() };
        simulation.visit(body, |sample| {
            writeln!(out, "{step},{name},{},{},{}", sample.index, exact(sample.position), exact(sample.velocity))
        })?;
    }
    Ok(())
}
