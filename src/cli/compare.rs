//! `muslin compare`: checks the gpu and cpu backends against the reference.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use serde_json::json;

use super::console::{self, Progress};
use super::options::{Changes, Hardware, Length, build};
use super::table::Table;
use crate::error::{Error, Result};
use crate::io::scene::{BUILT_IN, Scene};
use crate::solver::BackendKind;
use crate::solver::plan::pass_label;
use crate::study::Comparison;
use crate::study::lockstep::{self, Failure};
use crate::text::grouped;

/// A scene with more generated particles than this is scaled down, since the reference would take minutes over it.
const LARGEST: u64 = 200_000;
const LARGEST_WITH_CONTACT: u64 = 20_000;

#[derive(Args)]
pub struct Compare {
    /// Built-in scenes' names, or .toml files [default: every built-in scene]
    scenes: Vec<PathBuf>,
    #[command(flatten)]
    length: Length,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    changes: Changes,
    #[command(flatten)]
    hardware: Hardware,
}

struct Row {
    scene: String,
    backend: BackendKind,
    adapter: Option<String>,
    steps: u64,
    comparison: Comparison,
}

impl Compare {
    pub fn execute(self) -> Result<ExitCode> {
        let backends = match self.hardware.backend {
            BackendKind::Reference => {
                let why = "that is what the others are compared with; name one of them";
                return Err(Error::Input(format!("--backend reference: {why}")));
            }
            BackendKind::Auto => vec![BackendKind::Gpu, BackendKind::Cpu],
            one => vec![one],
        };
        console::warn(&self.hardware.idle_options(&backends, false));
        let names =
            if self.scenes.is_empty() { BUILT_IN.iter().map(|(name, _)| name.into()).collect() } else { self.scenes };
        let scenes =
            names.iter().map(|name| self.changes.load(name).and_then(within_reach)).collect::<Result<Vec<_>>>()?;

        let adapters = self.hardware.start()?;
        let mut rows = Vec::new();
        for scene in &scenes {
            let steps = self.length.some_steps(scene)?;
            let model = build(scene)?;
            for &backend in &backends {
                let candidate = lockstep::candidate(&model, backend, &adapters)?;
                let adapter = candidate.adapter_name().map(String::from);
                let mut progress = Progress::new(scene.name(), steps);
                let comparison = lockstep::run(candidate, steps, &mut || progress.tick())?;
                rows.push(Row { scene: scene.name().into(), backend, adapter, steps, comparison });
            }
        }

        let pass = rows.iter().all(|row| row.comparison.passed());
        if self.json {
            console::print_json(&json!({ "pass": pass, "results": rows.iter().map(Row::json).collect::<Vec<_>>() }))?;
        } else {
            print_table(&rows)?;
        }
        for Row { scene, backend, comparison, .. } in rows.iter().filter(|row| !row.comparison.passed()) {
            console::say(format!("error: {scene} on {}: {comparison}", backend.name()));
        }
        Ok(if pass { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

fn within_reach(scene: Scene) -> Result<Scene> {
    let count = scene.generated_count() as u64;
    let largest = if scene.description.has_contact() { LARGEST_WITH_CONTACT } else { LARGEST };
    if count <= largest || scene.snapshot.is_some() {
        return Ok(scene);
    }
    let [from, to] = [count, largest].map(grouped);
    console::say(format!("note: {} is scaled down from {from} particles to about {to}", scene.name()));
    scene.with_count(largest)
}

impl Row {
    fn json(&self) -> serde_json::Value {
        let comparison = &self.comparison;
        let mut row = json!({
            "scene": self.scene,
            "backend": self.backend.name(),
            "adapter": self.adapter,
            "steps": self.steps,
            "max_error": comparison.max_error,
            "tolerance": comparison.tolerance,
            "pass": comparison.passed(),
            "steps_checked": comparison.steps_checked,
            "steps_repeated": comparison.steps_repeated,
            "ties": comparison.ties,
            "drift": comparison.drift,
            "idle_passes": comparison.idle_passes,
        });
        match &comparison.failure {
            Some(Failure::Mismatch { step, substep, pass, body, difference, .. }) => {
                let [value, reference] = difference.values.map(|value| value.to_array());
                row["failure"] = json!({
                    "step": step, "substep": substep, "pass": pass, "body": body, "index": difference.index,
                    "quantity": difference.quantity, "value": value, "reference": reference,
                });
            }
            Some(Failure::BlowUp(Error::BlowUp { step, body })) => {
                row["blow_up"] = json!({ "step": step, "body": body })
            }
            _ => {}
        }
        row
    }
}

fn print_table(rows: &[Row]) -> Result<()> {
    let table = Table::of(rows)
        .column("scene", |row| &row.scene)
        .column("backend", |row| row.backend.name())
        .column(">steps", |row| grouped(row.steps))
        .column(">checked", |row| grouped(row.comparison.steps_checked))
        .column(">max error", |row| format!("{:.1e}", row.comparison.max_error))
        .column(">tolerance", |row| format!("{:.1e}", row.comparison.tolerance))
        .column(">ties", |row| grouped(row.comparison.ties))
        .column(">drift, m", |row| format!("{:.1e}", row.comparison.drift))
        .column("result", |row| if row.comparison.passed() { "agrees" } else { "FAILS" });
    let mut notes = String::new();
    for Row { scene, comparison, .. } in rows {
        for pass in comparison.idle_passes.iter().map(|name| pass_label(name)) {
            notes += &format!("\nIn {scene}, `{pass}` changed nothing, so it was not tested.");
        }
    }
    let adapter =
        rows.iter().find_map(|row| row.adapter.as_ref()).map_or(String::new(), |name| format!("On {name}.\n\n"));
    console::print(format!(
        "{adapter}{table}\n\nMax error is over one step from the same state. A tie is a particle that rounding put on the other side \
         of a threshold.\nDrift is from a reference left to run freely: chaos makes it grow, and it is not judged.\n\
         The cpu backend must have the very bits of the reference run in f32.{notes}"
    ))
}
