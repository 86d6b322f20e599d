use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use serde_json::json;

use super::console;
use super::options::{Changes, build};
use super::report::{bodies_json, bodies_table};
use crate::backend::{BackendKind, Measurement, Summary};
use crate::device::Adapters;
use crate::error::Result;
use crate::math::Bounds;
use crate::mesh::Mesh;
use crate::model::{Body, Model, Moment, Settings};
use crate::scene::Scene;
use crate::sim::Simulation;
use crate::text::{counted, three_figures};

#[derive(Args)]
pub struct Check {
    /// A built-in scene's name, a .toml file, a mesh or a .muslin snapshot
    file: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    changes: Changes,
}

impl Check {
    pub fn execute(self) -> Result<()> {
        let overrides = self.changes.overrides()?;
        let scene = if Mesh::is_named_by(&self.file) {
            Scene::of_mesh(&self.file, &overrides)
        } else {
            Scene::load_with(&self.file, &overrides)
        }?;
        let model = build(&scene)?;
        let (start, counts) = if scene.snapshot.is_some() { as_saved(&model)? } else { as_made(&model) };
        if self.json {
            return console::print_json(
                &json!({ "bodies": bodies_json(&model, &start, &counts), "warnings": model.warnings }),
            );
        }

        let schedule = &model.pool.schedule;
        let has = [
            counted(model.bodies.len(), "body", "bodies"),
            counted(model.colliders.len(), "collider", "colliders"),
            counted(model.pool.springs.items.len() / 2, "spring", "springs"),
            counted(schedule.length_count(), "edge", "edges"),
            counted(schedule.hinges.constraints.len(), "hinge", "hinges"),
        ];
        let has: Vec<String> = has.into_iter().filter(|count| !count.starts_with("0 ")).collect();
        let has = if has.is_empty() { "nothing in it".into() } else { has.join(", ") };
        let stiffest = model.fastest_spring().map_or(String::new(), |omega| {
            format!(
                " Its fastest vibration is {} rad/s, and ω h is {}.",
                three_figures(omega),
                three_figures(omega * start.moment.settings.h())
            )
        });
        console::print(format!("{} has {has}.{stiffest}\n\n{}", scene.name(), bodies_table(&model, &start, &counts)))
    }
}

/// From the recipes, so that a scene too large for this machine can still be checked on it.
fn as_made(model: &Model) -> (Measurement, Vec<u64>) {
    let moment = Moment::start(Settings::of(&model.scene.file));
    let start = |body: &Body| {
        let bounds = Bounds::around(body.live(&moment).map(|index| body.start(index as u32).position.wide()));
        Summary { bounds, ..Summary::EMPTY }
    };
    let counts = model.bodies.iter().map(|body| body.live(&moment).count() as u64).collect();
    (Measurement { moment, bodies: model.bodies.iter().map(start).collect() }, counts)
}

fn as_saved(model: &Arc<Model>) -> Result<(Measurement, Vec<u64>)> {
    let mut simulation = Simulation::of(model, BackendKind::Cpu, &Adapters::new(None))?;
    Ok((simulation.measure()?, simulation.counts()?))
}
