use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use serde_json::json;

use super::console;
use super::options::{Changes, build};
use super::table::Table;
use crate::backend::{BackendKind, Measurement, Summary};
use crate::device::Adapters;
use crate::error::Result;
use crate::math::Bounds;
use crate::mesh::Mesh;
use crate::model::{Body, Model, Moment, Settings};
use crate::scene::Scene;
use crate::sim::Simulation;
use crate::text::{counted, grouped, three_figures};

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
            counted(schedule.edges.constraints.len(), "edge", "edges"),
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
    let mut simulation =
        Simulation::on(BackendKind::Cpu.create(model, &Adapters::new(None))?, Settings::of(&model.scene.file))?;
    Ok((simulation.measure()?, simulation.counts()?))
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
            "triangles": body.triangles.len(),
            "area": body.area,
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
            grouped(body.triangles.len() as u64),
            three_figures(body.area),
            corner(|bounds| bounds.min),
            corner(|bounds| bounds.max),
        ]);
    }
    table
}
