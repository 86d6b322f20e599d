use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::check::{bodies_json, bodies_table};
use super::console::{self, Progress};
use super::options::{Changes, Hardware, Length, positive_count};
use super::table::Table;
use crate::backend::Measurement;
use crate::error::{Error, Result};
use crate::export::Export;
use crate::sim::Simulation;
use crate::text::{grouped, three_figures};

#[derive(Args, Default)]
pub struct Run {
    /// A built-in scene's name, or a .toml file
    pub scene: PathBuf,
    #[command(flatten)]
    pub length: Length,
    /// Write the last state to a .csv or an .obj; may be repeated
    #[arg(long, value_name = "FILE")]
    pub out: Vec<PathBuf>,
    /// Write steps 0, K, 2K, … too: all into a .csv, and each into an .obj of its own
    #[arg(long, value_name = "K", requires = "out", value_parser = positive_count)]
    pub every: Option<u64>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub changes: Changes,
    #[command(flatten)]
    pub hardware: Hardware,
}

impl Run {
    pub fn execute(self) -> Result<()> {
        let scene = self.changes.load(&self.scene)?;
        let mut exports =
            self.out.iter().map(|path| Export::create(path, self.every.is_some())).collect::<Result<Vec<_>>>()?;
        let mut simulation = self.hardware.simulate(&scene, &self.hardware.adapters())?;
        let mut warnings = simulation.model().warnings.clone();
        if scene.file.cloth.is_empty() && exports.iter().any(Export::holds_only_cloth) {
            warnings.push("an .obj holds cloth alone, and this scene has none; write particles to a .csv".into());
            console::warn(&warnings[warnings.len() - 1..]);
        }

        let steps = self.length.steps(&scene);
        let mut progress = Progress::new(scene.name(), steps);
        let (measurement, outcome) = loop {
            let measurement = simulation.measure()?;
            let (outcome, step) = (measurement.require_finite(simulation.model()), simulation.steps());
            if outcome.is_ok() && (step == steps || self.every.is_some_and(|every| step % every == 0)) {
                exports.iter_mut().try_for_each(|export| export.write(&simulation))?;
            }
            if outcome.is_err() || step == steps {
                break (measurement, outcome);
            }
            simulation.start_step()?;
            progress.tick()?;
        };
        drop(progress);

        if outcome.is_ok() || self.every.is_some() {
            exports.into_iter().try_for_each(Export::finish)?;
        }
        if self.json {
            let mut report = report_json(&simulation, &measurement, &warnings)?;
            if let Err(Error::BlowUp { step, body }) = &outcome {
                report["blow_up"] = json!({ "step": step, "body": body });
            }
            console::print_json(&report)?;
        } else if outcome.is_ok() {
            print_report(&simulation, &measurement)?;
        }
        outcome
    }
}

fn report_json(simulation: &Simulation, measurement: &Measurement, warnings: &[String]) -> Result<serde_json::Value> {
    let energy = measurement.whole();
    Ok(json!({
        "backend": simulation.backend.kind().name(),
        "adapter": simulation.adapter_name(),
        "steps": simulation.steps(),
        "time": simulation.time(),
        "hash": format!("{:016x}", simulation.hash()?),
        "energy": { "kinetic": energy.kinetic, "potential": energy.potential, "total": energy.total() },
        "bodies": bodies_json(simulation.model(), measurement),
        "warnings": warnings,
    }))
}

fn print_report(simulation: &Simulation, measurement: &Measurement) -> Result<()> {
    let energy = measurement.whole();
    let [total, kinetic, potential] = [energy.total(), energy.kinetic, energy.potential].map(three_figures);
    let adapter = simulation.adapter_name().map_or(String::new(), |name| format!(", on {name}"));
    let facts = Table::of_facts([
        ("backend", format!("{}{adapter}", simulation.backend.kind().name())),
        ("steps", format!("{} ({} s)", grouped(simulation.steps()), three_figures(simulation.time()))),
        ("energy", format!("{total} J: {kinetic} kinetic, {potential} potential")),
        ("hash", format!("{:016x}", simulation.hash()?)),
    ]);
    console::print(format!("{facts}\n\n{}", bodies_table(simulation.model(), measurement)))
}
