//! `muslin check`: loads a scene or a mesh, and reports what is in it without taking a step.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::console;
use super::options::{Changes, build};
use super::report::{BodyReport, SubstepsReport, bodies_table};
use crate::compute::device::Adapters;
use crate::error::Result;
use crate::geometry::Mesh;
use crate::io::scene::Scene;
use crate::math::Bounds;
use crate::physics::ConstraintKind;
use crate::sandbox::Session;
use crate::scene::settings::Settings;
use crate::solver::BackendKind;
use crate::text::{counted, three_figures};
use crate::world::{Body, Crossing, Model, StepState};

/// The most pairs of crossed cloths that are named.
const MOST_NAMED: usize = 10;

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
        let mut step_state = StepState::start(Settings::of(&scene.description)).fitted(&model)?;
        let (bodies, crossings) = if scene.snapshot.is_some() {
            let mut simulation = Session::of(&model, BackendKind::Cpu, &Adapters::new(None))?;
            let measurement = simulation.measure()?;
            step_state = simulation.step_state;
            (BodyReport::of_each(&simulation, &measurement)?, simulation.crossings()?)
        } else {
            let rigid = model.rigid.bodies.iter().map(|body| BodyReport::of_rigid(body, &body.start));
            (
                model.bodies.iter().map(|body| as_made(body, &step_state)).chain(rigid).collect(),
                model.starting_crossings(),
            )
        };
        let substeps = SubstepsReport::of(&model, &step_state)?;
        if self.json {
            return console::print_json(&json!({
                "substeps": substeps.count,
                "substeps_for": substeps.json(),
                "crossings": crossings.len(),
                "bodies": bodies,
                "warnings": model.warnings,
            }));
        }

        let schedule = &model.coupled.schedule;
        // Most hinges also constrain the length of their shared edge, so they count as edges too.
        let spines = schedule.of(ConstraintKind::Hinge).iter().filter(|hinge| hinge.ordered_count > 0).count();
        let has = [
            counted(model.names().count(), "body", "bodies"),
            counted(model.rigid.joints.len() + model.rigid.followers.len(), "joint", "joints"),
            counted(model.colliders.len(), "collider", "colliders"),
            counted(model.coupled.springs.items.len() / 2, "spring", "springs"),
            counted(schedule.of(ConstraintKind::Edge).len() + spines, "edge", "edges"),
            counted(schedule.of(ConstraintKind::Triangle).len(), "triangle element", "triangle elements"),
            counted(
                schedule.of(ConstraintKind::Hinge).len() + schedule.of(ConstraintKind::SeamHinge).len(),
                "hinge",
                "hinges",
            ),
        ];
        let has: Vec<String> = has.into_iter().filter(|count| !count.starts_with("0 ")).collect();
        let has = if has.is_empty() { "nothing in it".into() } else { has.join(", ") };
        let stiffest = model.fastest_spring().map_or(String::new(), |omega| {
            let [omega, omega_h] = [omega, omega * step_state.h()].map(three_figures);
            format!(" Its fastest vibration is {omega} rad/s, and ω h is {omega_h}.")
        });
        console::print(format!(
            "{} has {has}.{stiffest}\nSubsteps in a step: {substeps}.\n{}\n{}",
            scene.name(),
            crossing_lines(&model, &crossings),
            bodies_table(&bodies)
        ))
    }
}

/// Lines that say which cloths start crossed, and what will become of them. Empty if the scene has no cloth.
fn crossing_lines(model: &Model, crossings: &[Crossing]) -> String {
    if crossings.is_empty() {
        return model.cloths().next().map_or(String::new(), |_| "No edge passes through cloth.\n".into());
    }
    let mut counts = BTreeMap::new();
    for &Crossing { bodies: [a, b], .. } in crossings {
        *counts.entry([a.min(b), a.max(b)]).or_insert(0) += 1;
    }
    let mut lines = vec![format!("{} through cloth:", counted(crossings.len(), "edge passes", "edges pass"))];
    lines.extend(counts.iter().take(MOST_NAMED).map(|(&[a, b], &count)| {
        let edges = counted(count, "edge", "edges");
        let [one, other] = [a, b].map(|body| &model.bodies[body]);
        let (who, key, collides) = if a == b {
            let collides = one.contact.self_collision;
            (format!("`{}` starts crossed with itself", one.name), "self_collision", collides)
        } else {
            let collides = one.contact.collides && other.contact.collides;
            (format!("`{}` and `{}` start crossed", one.name, other.name), "collide", collides)
        };
        let fate = if collides { "will be drawn apart".into() } else { format!("may stay so, since `{key}` is false") };
        format!("  {who} at {edges}, and {fate}.")
    }));
    if counts.len() > MOST_NAMED {
        lines.push(format!("  {} crossed too.", counted(counts.len() - MOST_NAMED, "more pair is", "more pairs are")));
    }
    lines.join("\n") + "\n"
}

/// A body's starting bounds and particle count. They come from its placement, with no backend, so that a scene too
/// large for memory can still be checked.
fn as_made(body: &Body, start: &StepState) -> BodyReport {
    let bounds = Bounds::around(body.live(start).map(|index| body.start(index as u32).position.wide()));
    BodyReport::new(body, body.live(start).count() as u64, bounds)
}
