//! `muslin converge`: reports each integrator's error, order and cost as the step is halved.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::console::{self, Progress};
use super::options::{Changes, Hardware, Length, build};
use super::table::Table;
use crate::error::Result;
use crate::io::scene::Scene;
use crate::io::snapshot::Archive;
use crate::scene::settings::Settings;
use crate::solver::reference::Reference;
use crate::solver::{Backend, BackendKind};
use crate::study::converge::{Curve, Study, measured_stability_limit};
use crate::text::{duration, three_figures};

#[derive(Args)]
pub struct Converge {
    /// A built-in scene's name, a .toml file, a mesh or a .muslin snapshot
    scene: PathBuf,
    #[command(flatten)]
    length: Length,
    /// How often to halve the step [default: up to 10, as a few seconds allow]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=20))]
    halvings: Option<u32>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    changes: Changes,
    #[command(flatten)]
    hardware: Hardware,
}

impl Converge {
    pub fn execute(self) -> Result<()> {
        let scene = if Archive::is_named_by(&self.scene) {
            let saved = Scene::load(&self.scene)?;
            console::say("note: the study starts where the snapshot's scene does");
            saved.overridden(&self.changes.overrides()?)?.scaled(saved.scale)?
        } else {
            self.changes.load(&self.scene)?
        };
        if let Some(option) = self.changes.option_for("integrator") {
            console::warn(&[format!("{option} has no effect, since the study takes every integrator in turn")]);
        }
        let adapters = self.hardware.start()?;
        let study = Study::new(
            build(&scene)?,
            Settings::of(&scene.description),
            self.length.some_steps(&scene)?,
            self.halvings,
        );
        // Unless a backend is named, the f32 runs use the reference: a study's many tiny steps are slow on a GPU.
        let single: Box<dyn Backend> = match self.hardware.without_drawing().backend {
            BackendKind::Auto | BackendKind::Reference => Box::new(Reference::<f32>::new(study.model.model.clone())?),
            named => study.model.backend(named, &adapters)?,
        };
        console::warn(&self.hardware.idle_options(&[single.kind()], false));
        let backend = single.kind().name();
        let mut progress = Progress::new(scene.name(), study.total_steps());
        let curves = study.run(single, &mut || progress.tick())?;
        drop(progress);

        let limits =
            curves.iter().map(|curve| measured_stability_limit(curve.integrator)).collect::<Result<Vec<_>>>()?;
        let seconds = study.steps as f64 * study.settings.dt;
        if self.json {
            let results: Vec<_> = curves.iter().zip(limits).map(|(curve, limit)| curve_json(curve, limit)).collect();
            return console::print_json(
                &json!({ "scene": scene.name(), "time": seconds, "f32_backend": backend, "results": results }),
            );
        }
        let [double, single] = [0, 1].map(|precision| errors_table(&curves, precision));
        console::print(format!(
            "{}\n\nCost is in force evaluations a substep. Energy is against the start, in f64 at the scene's own step.\n\n\
             The farthest that any particle strays over {} s, in metres. In f64:\n\n{double}\n\nIn f32, on the {backend} backend:\n\n{single}",
            summary_table(&curves, &limits),
            three_figures(seconds),
        ))
    }
}

fn curve_json(curve: &Curve, limit: Option<f64>) -> serde_json::Value {
    let levels = curve.levels.iter().map(
        |level| json!({ "h": level.h, "cost": level.cost, "error": level.errors[0], "error_f32": level.errors[1] }),
    );
    json!({
        "integrator": curve.integrator.name(),
        "order": curve.orders[0],
        "order_f32": curve.orders[1],
        "force_evaluations": curve.integrator.force_evaluations(),
        "stability_limit": limit,
        "energy_drift": curve.energy_drift,
        "energy_swing": curve.energy_swing,
        "levels": levels.collect::<Vec<_>>(),
    })
}

fn summary_table(curves: &[Curve], limits: &[Option<f64>]) -> Table {
    let mut table =
        Table::new(&["integrator", ">order", ">in f32", ">cost", ">stable to ωh", ">energy at the end", ">at worst"]);
    let percent =
        |share: f64| if share.is_finite() { format!("{}%", three_figures(100.0 * share)) } else { "-".into() };
    for (curve, limit) in curves.iter().zip(limits) {
        let [order, order_f32] = curve.orders.map(|order| order.map_or("-".into(), |order| format!("{order:.2}")));
        let cost = curve.integrator.force_evaluations().to_string();
        let limit = limit.map_or("never".into(), |limit| format!("{limit:.2}"));
        table.add([
            curve.integrator.name().into(),
            order,
            order_f32,
            cost,
            limit,
            percent(curve.energy_drift),
            percent(curve.energy_swing),
        ]);
    }
    table
}

fn errors_table(curves: &[Curve], precision: usize) -> Table {
    let headings: Vec<String> = std::iter::once("h")
        .chain(curves.iter().map(|curve| curve.integrator.name()))
        .map(|name| format!(">{name}"))
        .collect();
    let mut table = Table::new(&headings.iter().map(String::as_str).collect::<Vec<_>>());
    for (nth, level) in curves[0].levels.iter().enumerate() {
        let errors = curves.iter().map(|curve| curve.levels[nth].errors[precision]);
        let cells = errors.map(|error| if error.is_finite() { format!("{error:.1e}") } else { "blew up".into() });
        table.add(std::iter::once(duration(level.h)).chain(cells).collect::<Vec<_>>());
    }
    table
}
