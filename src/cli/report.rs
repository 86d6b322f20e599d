//! Reports a simulation's final state, as tables or as JSON.

use glam::DVec3;
use serde::Serialize;
use serde_json::json;

use super::console;
use super::table::Table;
use crate::error::{Error, Result};
use crate::math::Bounds;
use crate::physics::rigid::RigidBody;
use crate::physics::rigid::kernel::Kinematics;
use crate::sandbox::Session;
use crate::simulation::Clock;
use crate::simulation::rigid::RigidMotion;
use crate::solver::Measurement;
use crate::solver::substeps::{Cause, Choice};
use crate::text::{counted, grouped, three_figures};
use crate::world::{Body, Model, StepState};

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
    let bodies = BodyReport::of_each(simulation, &measurement)?;
    let backend = simulation.backend.kind().name();
    let energy = measurement.whole();
    let substeps = SubstepsReport::of(simulation.model(), &simulation.step_state)?;
    let crossings = outcome.is_ok().then(|| simulation.crossings()).transpose()?.map(|all| all.len());
    if as_json {
        let mut report = json!({
            "backend": backend,
            "adapter": simulation.adapter_name(),
            "steps": simulation.steps(),
            "time": simulation.time(),
            "substeps": substeps.count,
            "substeps_for": substeps.json(),
            "hash": format!("{:016x}", simulation.hash()?),
            "energy": { "kinetic": energy.kinetic, "potential": energy.potential, "total": energy.total() },
            "crossings": crossings,
            "bodies": bodies,
            "warnings": warnings,
        });
        if let Some(clock) = clock {
            (report["frames"], report["dropped"]) = (json!(clock.frames), json!(clock.dropped));
        }
        if let Err(Error::BlowUp { step, body }) = &outcome {
            report["blow_up"] = json!({ "step": step, "body": body });
        }
        return console::print_json(&report).and(outcome);
    }
    outcome?;
    let [total, kinetic, potential] = [energy.total(), energy.kinetic, energy.potential].map(three_figures);
    let adapter = simulation.adapter_name().map_or(String::new(), |name| format!(", on {name}"));
    let mut facts = vec![
        format!("backend  {backend}{adapter}"),
        format!("steps    {} ({} s)", grouped(simulation.steps()), three_figures(simulation.time())),
        format!("substeps {substeps}"),
        format!("energy    {total} J: {kinetic} kinetic, {potential} potential"),
        format!("hash     {:016x}", simulation.hash()?),
    ];
    if let Some(count) = crossings.filter(|_| simulation.model().cloths().next().is_some()) {
        let edges = if count == 0 { "no edge passes".into() } else { counted(count, "edge passes", "edges pass") };
        facts.push(format!("crossed  {edges} through cloth"));
    }
    if let Some(clock) = clock {
        facts.push(format!("frames   {} ({} s dropped)", grouped(clock.frames), three_figures(clock.dropped)));
    }
    console::print(format!("{}\n\n{}", facts.join("\n"), bodies_table(&bodies)))
}

/// The number of substeps, with the name of the body that asked for them and why, if any did.
pub struct SubstepsReport<'a> {
    pub count: u32,
    asked_by: Option<(&'a str, Cause)>,
}

impl<'a> SubstepsReport<'a> {
    pub fn of(model: &'a Model, step_state: &StepState) -> Result<Self> {
        let Choice { count, limit } = model.choose_substeps(step_state)?;
        Ok(Self { count, asked_by: limit.map(|limit| (model.name_of(limit.body), limit.cause)) })
    }

    pub fn json(&self) -> Option<serde_json::Value> {
        self.asked_by.map(|(body, cause)| json!({ "body": body, "cause": format!("{cause:?}").to_lowercase() }))
    }
}

impl std::fmt::Display for SubstepsReport<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}", grouped(self.count.into()))?;
        self.asked_by.map_or(Ok(()), |(body, cause)| write!(out, ", which `{body}` needs for {}", cause.words()))
    }
}

/// What is reported about one body. The fields are its keys in JSON.
#[derive(Serialize)]
pub struct BodyReport {
    name: String,
    particles: u64,
    #[serde(skip)]
    pins: usize,
    triangles: usize,
    area: f64,
    min: Option<DVec3>,
    max: Option<DVec3>,
    #[serde(flatten)]
    rigid: Option<RigidReport>,
}

/// The further keys of a rigid body.
#[derive(Serialize)]
struct RigidReport {
    mass: f64,
    position: [f64; 3],
    orientation: [f64; 4],
    spin: [f64; 3],
}

impl BodyReport {
    pub fn new(body: &Body, particles: u64, bounds: Bounds) -> Self {
        Self {
            name: body.name.clone(),
            particles,
            pins: body.weights.iter().filter(|weight| weight.is_pinned()).count(),
            triangles: body.mesh().triangles.len(),
            area: body.mesh().area,
            min: (!bounds.is_empty()).then_some(bounds.min),
            max: (!bounds.is_empty()).then_some(bounds.max),
            rigid: None,
        }
    }

    pub fn of_rigid(body: &RigidBody, now: &Kinematics) -> Self {
        let Bounds { min, max } = body.bounds(now);
        let RigidMotion { pose, spin, .. } = body.motion(now);
        Self {
            name: body.name.clone(),
            particles: 1,
            pins: 0,
            triangles: body.shape.mesh.as_ref().map_or(0, |mesh| mesh.triangles.len()),
            area: body.shape.properties.area,
            min: Some(min),
            max: Some(max),
            rigid: Some(RigidReport { mass: body.mass, position: pose.position, orientation: pose.rotation, spin }),
        }
    }

    pub fn of_each(simulation: &Session, measurement: &Measurement) -> Result<Vec<Self>> {
        let bodies = simulation.model().bodies.iter().zip(simulation.counts()?).zip(&measurement.bodies);
        let rigid = simulation.model().rigid.bodies.iter().zip(simulation.backend.read_rigid_bodies().wait()?);
        let bodies = bodies.map(|((body, count), summary)| Self::new(body, count, summary.bounds));
        Ok(bodies.chain(rigid.map(|(body, now)| Self::of_rigid(body, &now))).collect())
    }
}

pub fn bodies_table(bodies: &[BodyReport]) -> Table<'_, BodyReport> {
    let corner = |corner: Option<DVec3>| corner.map_or("-".into(), |corner| format!("{corner:.3}"));
    Table::of(bodies)
        .column("body", |body| &body.name)
        .column(">particles", |body| grouped(body.particles))
        .column(">pins", |body| grouped(body.pins as u64))
        .column(">triangles", |body| grouped(body.triangles as u64))
        .column(">area, m²", |body| three_figures(body.area))
        .column("from", |body| corner(body.min))
        .column("to", |body| corner(body.max))
}
