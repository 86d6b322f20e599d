//! Reports a simulation's final state, as tables or as JSON.

use serde_json::json;

use super::console;
use super::table::Table;
use crate::error::{Error, Result};
use crate::math::Bounds;
use crate::sandbox::Session;
use crate::simulation::Clock;
use crate::solver::Measurement;
use crate::text::{grouped, three_figures};
use crate::world::{Body, Model};

/// Prints the report and returns `outcome`. The caller has printed `warnings` already; they are for the JSON.
pub fn report(
    simulation: &mut Session,
    outcome: Result<()>,
    mut warnings: Vec<String>,
    clock: Option<&Clock>,
    as_json: bool,
) -> Result<()> {
    warnings.extend(simulation.run_warnings().inspect(|run_warnings| console::warn(run_warnings))?);
    let measurement = simulation.measure()?;
    if as_json {
        let mut report = report_json(simulation, &measurement, &warnings)?;
        if let Some(clock) = clock {
            (report["frames"], report["dropped"]) = (json!(clock.frames), json!(clock.dropped));
        }
        if let Err(Error::BlowUp { step, body }) = &outcome {
            report["blow_up"] = json!({ "step": step, "body": body });
        }
        console::print_json(&report)?;
    } else if outcome.is_ok() {
        print_report(simulation, &measurement, clock)?;
    }
    outcome
}

fn report_json(simulation: &Session, measurement: &Measurement, warnings: &[String]) -> Result<serde_json::Value> {
    let energy = measurement.whole();
    Ok(json!({
        "backend": simulation.backend.kind().name(),
        "adapter": simulation.adapter_name(),
        "steps": simulation.steps(),
        "time": simulation.time(),
        "hash": format!("{:016x}", simulation.hash()?),
        "energy": { "kinetic": energy.kinetic, "potential": energy.potential, "total": energy.total() },
        "bodies": bodies_json(simulation.model(), measurement, &simulation.counts()?),
        "warnings": warnings,
    }))
}

fn print_report(simulation: &Session, measurement: &Measurement, clock: Option<&Clock>) -> Result<()> {
    let energy = measurement.whole();
    let [total, kinetic, potential] = [energy.total(), energy.kinetic, energy.potential].map(three_figures);
    let adapter = simulation.adapter_name().map_or(String::new(), |name| format!(", on {name}"));
    let mut facts = Table::of_facts([
        ("backend", format!("{}{adapter}", simulation.backend.kind().name())),
        ("steps", format!("{} ({} s)", grouped(simulation.steps()), three_figures(simulation.time()))),
        ("energy", format!("{total} J: {kinetic} kinetic, {potential} potential")),
        ("hash", format!("{:016x}", simulation.hash()?)),
    ]);
    if let Some(clock) = clock {
        facts.add(["frames".into(), format!("{} ({} s dropped)", grouped(clock.frames), three_figures(clock.dropped))]);
    }
    console::print(format!("{facts}\n\n{}", bodies_table(simulation.model(), measurement, &simulation.counts()?)))
}

fn each_body<'a>(
    model: &'a Model,
    measurement: &'a Measurement,
    counts: &'a [u64],
) -> impl Iterator<Item = (&'a Body, u64, Option<Bounds>)> {
    let bounds = measurement.bodies.iter().map(|summary| Some(summary.bounds).filter(|bounds| !bounds.is_empty()));
    model.bodies.iter().zip(counts).zip(bounds).map(|((body, &count), bounds)| (body, count, bounds))
}

pub fn bodies_json(model: &Model, measurement: &Measurement, counts: &[u64]) -> serde_json::Value {
    let bodies = each_body(model, measurement, counts).map(|(body, particles, bounds)| {
        json!({
            "name": body.name,
            "particles": particles,
            "triangles": body.mesh().triangles.len(),
            "area": body.mesh().area,
            "min": bounds.map(|bounds| bounds.min.to_array()),
            "max": bounds.map(|bounds| bounds.max.to_array()),
        })
    });
    bodies.collect()
}

pub fn bodies_table(model: &Model, measurement: &Measurement, counts: &[u64]) -> Table {
    let mut table = Table::new(&["body", ">particles", ">pins", ">triangles", ">area, m²", "from", "to"]);
    for (body, particles, bounds) in each_body(model, measurement, counts) {
        let corner =
            |pick: fn(Bounds) -> glam::DVec3| bounds.map_or("-".into(), |bounds| format!("{:.3}", pick(bounds)));
        table.add([
            body.name.clone(),
            grouped(particles),
            grouped(body.weights.iter().filter(|weight| weight.is_pinned()).count() as u64),
            grouped(body.mesh().triangles.len() as u64),
            three_figures(body.mesh().area),
            corner(|bounds| bounds.min),
            corner(|bounds| bounds.max),
        ]);
    }
    table
}
