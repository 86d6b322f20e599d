//! `muslin check`: loads a scene or a mesh, and reports what is in it without taking a step.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use serde_json::json;

use super::console;
use super::options::{Changes, build};
use super::report::{bodies_json, bodies_table};
use crate::compute::device::Adapters;
use crate::error::Result;
use crate::geometry::Mesh;
use crate::io::scene::{BuiltScene, Scene};
use crate::math::Bounds;
use crate::physics::ConstraintKind;
use crate::sandbox::Session;
use crate::scene::settings::Settings;
use crate::solver::{BackendKind, Measurement, Summary};
use crate::text::{counted, three_figures};
use crate::world::{Body, StepState};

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

        let schedule = &model.coupled.schedule;
        // Most hinges also constrain the length of their shared edge, so they count as edges too.
        let spines = schedule.of(ConstraintKind::Hinge).iter().filter(|hinge| hinge.ordered_count > 0).count();
        let has = [
            counted(model.bodies.len(), "body", "bodies"),
            counted(model.colliders.len(), "collider", "colliders"),
            counted(model.coupled.springs.items.len() / 2, "spring", "springs"),
            counted(schedule.of(ConstraintKind::Edge).len() + spines, "edge", "edges"),
            counted(schedule.of(ConstraintKind::Hinge).len(), "hinge", "hinges"),
        ];
        let has: Vec<String> = has.into_iter().filter(|count| !count.starts_with("0 ")).collect();
        let has = if has.is_empty() { "nothing in it".into() } else { has.join(", ") };
        let stiffest = model.fastest_spring().map_or(String::new(), |omega| {
            format!(
                " Its fastest vibration is {} rad/s, and ω h is {}.",
                three_figures(omega),
                three_figures(omega * start.step_state.settings.h())
            )
        });
        console::print(format!("{} has {has}.{stiffest}\n\n{}", scene.name(), bodies_table(&model, &start, &counts)))
    }
}

/// Each body's starting bounds and particle count. They come from the bodies' placements, with no backend, so that a scene
/// too large for memory can still be checked.
fn as_made(model: &BuiltScene) -> (Measurement, Vec<u64>) {
    let step_state = StepState::start(Settings::of(&model.scene.description));
    let start = |body: &Body| {
        let bounds = Bounds::around(body.live(&step_state).map(|index| body.start(index as u32).position.wide()));
        Summary { bounds, ..Summary::EMPTY }
    };
    let counts = model.bodies.iter().map(|body| body.live(&step_state).count() as u64).collect();
    (Measurement { step_state, bodies: model.bodies.iter().map(start).collect() }, counts)
}

fn as_saved(model: &Arc<BuiltScene>) -> Result<(Measurement, Vec<u64>)> {
    let mut simulation = Session::of(model, BackendKind::Cpu, &Adapters::new(None))?;
    Ok((simulation.measure()?, simulation.counts()?))
}
