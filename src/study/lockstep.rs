//! Checks a backend against the reference.
//!
//! Cloth is chaotic: two f64 runs that differ by one rounding are a centimetre apart two seconds later. So the
//! reference is given the candidate's own state, both take one step, and only that step is judged.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use super::Progress;
use super::difference::{Contents, Difference, differences};
use super::ties::{Trial, take_pass};
use crate::compute::device::Adapters;
use crate::error::{Error, Result};
use crate::io::scene::BuiltScene;
use crate::math::Scalar;
use crate::physics::rigid::RigidPass;
use crate::sandbox::Session;
use crate::scene::settings::Settings;
use crate::simulation::Simulation;
use crate::solver::plan::{Pass, WORK_LIMIT, pass_label};
use crate::solver::reference::Reference;
use crate::solver::{Backend, BackendKind};
use crate::world::State;

const STEPS_CHECKED: u64 = 8;

/// The result of checking a backend against the reference. It displays as one line, which names the first difference.
#[derive(Clone, Debug, Default)]
pub struct Comparison {
    pub(crate) tolerance: f64,
    pub(crate) max_error: f64,
    pub(crate) steps_checked: u64,
    /// Steps that were over tolerance, and were taken again pass by pass.
    pub(crate) steps_repeated: u64,
    /// Particles that were over tolerance in a pass, but on a threshold where rounding decides the result.
    pub(crate) ties: u64,
    /// The largest distance at the end, in metres, from a reference that ran on its own from the start.
    pub(crate) drift: f64,
    /// Passes that changed nothing in any step checked, and so were not tested.
    pub(crate) idle_passes: Vec<String>,
    pub(crate) failure: Option<Failure>,
    failed_in_pre_roll: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Failure {
    Mismatch { step: u64, substep: u32, pass: String, body: String, difference: Difference, tolerance: f64 },
    BlowUp(Error),
}

impl Comparison {
    /// Whether every step checked agreed.
    pub fn passed(&self) -> bool {
        self.failure.is_none()
    }

    /// The largest difference in position, or in velocity times the substep, over one step. It is in metres, divided by
    /// the distance from the origin where that is over 1 m. A step repeated pass by pass counts by its worst pass.
    pub fn max_error(&self) -> f64 {
        self.max_error
    }

    /// The largest [`Comparison::max_error`] that passes.
    pub fn tolerance(&self) -> f64 {
        self.tolerance
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.failure {
            None if self.max_error == 0.0 => write!(out, "agrees with the reference exactly"),
            None => write!(out, "agrees with the reference to {:.1e}", self.max_error),
            Some(Failure::BlowUp(error)) => error.fmt(out),
            Some(Failure::Mismatch { step, substep, pass, body, difference, tolerance }) => {
                let Difference { index, quantity, values: [ours, exact], error, .. } = difference;
                let pass = pass_label(pass);
                let stage = if self.failed_in_pre_roll { "pre-roll " } else { "" };
                write!(out, "{stage}step {step}, substep {substep}, pass `{pass}`: particle {index} of `{body}` has ")?;
                write!(out, "{quantity} {ours:.9}, and in the reference {exact:.9}; ")?;
                write!(out, "{error:.1e} is over {tolerance:.1e}")
            }
        }
    }
}

/// The error allowed to f32, in metres: about eight roundings of a metre for one substep. It grows with more substeps,
/// in the end by one rounding each.
fn tolerance(substeps: u32) -> f64 {
    f64::from(substeps).min(10.0).max(f64::from(substeps) / 8.0) / 1e6
}

/// How many substeps' worth of rounding to allow for. In textbook Verlet a position's rounding becomes a velocity, and
/// counts again in every later substep, so the number is squared.
fn roundings(settings: &Settings, substeps: u32) -> u32 {
    let squared =
        [settings.particle_integrator, settings.cloth_integrator].iter().any(|each| each.carries_position(false));
    if squared { substeps * substeps } else { substeps }
}

/// A session for [`run`]. Any pre-roll is left for that to take, and to check.
pub fn candidate(built: &Arc<BuiltScene>, backend: BackendKind, adapters: &Adapters) -> Result<Session> {
    if !built.starts_with_pre_roll() {
        return Session::of(built, backend, adapters);
    }
    Session::wearing(built, built.backend(backend, adapters)?, Settings::of(&built.scene.description), Arc::default())
}

pub fn run(candidate: Session, steps: u64, progress: Progress) -> Result<Comparison> {
    match candidate.backend.kind() {
        BackendKind::Cpu => against::<f32>(candidate, |_| 0.0, steps, progress),
        _ => against::<f64>(candidate, tolerance, steps, progress),
    }
}

fn against<S: Scalar>(
    mut candidate: Session,
    tolerance: fn(u32) -> f64,
    steps: u64,
    progress: Progress,
) -> Result<Comparison> {
    let model = candidate.model().clone();
    let settings = candidate.step_state.settings;
    let first = candidate.steps();
    let allowed = tolerance(roundings(&settings, candidate.step_state.substeps).max(10));
    let result = Comparison { tolerance: allowed, ..Comparison::default() };
    let mut judge =
        Judge { reference: Reference::<S>::new(model.clone())?, tolerance, changed: BTreeMap::new(), result };

    let reference = Box::new(Reference::<S>::new(model)?);
    let mut unchecked = if candidate.built.starts_with_pre_roll() {
        judge.check_pre_roll(&mut candidate)?;
        Session::wearing(&candidate.built, reference, settings, candidate.cloth_positions()?)?
    } else {
        Session::on(&candidate.built, reference, settings)?
    };
    let checked = spread_over(first, steps, STEPS_CHECKED);
    while candidate.steps() - first < steps && judge.result.passed() {
        if checked.contains(&candidate.steps()) {
            judge.check_step(&mut candidate)?;
        } else {
            candidate.start_step()?;
        }
        if let (true, Err(blow_up)) = (judge.result.passed(), candidate.measure()?.require_finite(candidate.model())) {
            judge.result.failure = Some(Failure::BlowUp(blow_up));
        }
        unchecked.start_step()?;
        progress()?;
    }

    let ours = candidate.state()?;
    let exact = unchecked.state()?;
    judge.result.drift =
        ours.positions().zip(exact.positions()).map(|(ours, exact)| ours.distance(exact)).fold(0.0, f64::max);
    judge.result.idle_passes =
        judge.changed.into_iter().filter(|(_, changed)| !changed).map(|(name, _)| name).collect();
    Ok(judge.result)
}

/// The numbers of `count` steps, evenly spread from the first to the last.
fn spread_over(first: u64, steps: u64, count: u64) -> Vec<u64> {
    let last = u128::from(steps.saturating_sub(1));
    (0..count).map(|nth| first + (u128::from(nth) * last / u128::from(count - 1)) as u64).collect()
}

struct Judge<S> {
    reference: Reference<S>,
    /// The error allowed for a given number of [`roundings`].
    tolerance: fn(u32) -> f64,
    /// Whether each pass, by name, has been seen to change anything.
    changed: BTreeMap<String, bool>,
    result: Comparison,
}

impl<S: Scalar> Judge<S> {
    /// Checks some steps of the pre-roll, and leaves the candidate at step 0. The cpu backend takes the steps between,
    /// or a comparison of a few steps would take as long as a whole pre-roll on the slowest backend.
    fn check_pre_roll(&mut self, candidate: &mut Session) -> Result<()> {
        let start = candidate.step_state;
        let backend = candidate.built.backend(BackendKind::Cpu, &Adapters::new(None))?;
        let mut leader = Simulation::empty(backend, start.settings);
        let steps = leader.begin_pre_roll()?;
        let checked = spread_over(0, steps, STEPS_CHECKED / 2);
        while leader.steps() < steps && self.result.passed() {
            if checked.contains(&leader.steps()) {
                candidate.load(&leader.state()?)?;
                self.check_step(candidate)?;
            }
            leader.submit_step()?;
        }
        self.result.failed_in_pre_roll = !self.result.passed();
        candidate.step_state = start;
        candidate.wear(leader.cloth_positions()?)
    }

    fn check_step(&mut self, candidate: &mut Session) -> Result<()> {
        candidate.use_hand()?;
        let model = candidate.model().clone();
        let before = candidate.state()?;
        if !Arc::ptr_eq(&model, self.reference.model()) {
            self.reference = Reference::new(model.clone())?;
        }
        self.reference.write_control(candidate.step_control());
        let passes = candidate.plan(WORK_LIMIT);
        let end = before.step_state.next();
        candidate.start_step()?;

        (&mut self.reference as &mut dyn Backend).load_state(&before)?;
        for pass in &passes {
            let changed = self.changed.entry(pass.name(&model)).or_default();
            let unchanged = (!*changed).then(|| Contents::of(&self.reference, end)).transpose()?;
            (&mut self.reference as &mut dyn Backend).submit(&before.step_state, std::slice::from_ref(pass))?;
            if let Some(unchanged) = unchanged {
                *changed = unchanged != Contents::of(&self.reference, end)?;
            }
        }

        let sides = [&Contents::of(&*candidate.backend, end)?, &Contents::of(&self.reference, end)?];
        let error = differences(&model, sides, None).iter().map(|each| each.error).fold(0.0, f64::max);
        self.result.steps_checked += 1;
        let is_within = error <= self.result.tolerance;
        if !is_within {
            self.repeat_by_pass(candidate, &before, &passes)?;
        }
        // A step that agrees pass by pass counts by its worst pass instead.
        if is_within || !self.result.passed() {
            self.result.max_error = self.result.max_error.max(error);
        }
        Ok(())
    }

    fn repeat_by_pass(&mut self, candidate: &mut Session, before: &State, passes: &[Pass]) -> Result<()> {
        let model = candidate.model().clone();
        let step_state = before.step_state;
        self.result.steps_repeated += 1;
        candidate.load(before)?;

        let mut input = Contents::of(&*candidate.backend, step_state.next())?;
        let mut coupled_substep = 0;
        for pass in passes {
            candidate.backend.submit(&step_state, std::slice::from_ref(pass))?;
            let ours = Contents::of(&*candidate.backend, step_state.next())?;
            let exact = take_pass(&mut self.reference, &input, &step_state, pass)?;
            let (substep, tolerance) = match pass {
                Pass::Advance { substeps, .. } => {
                    (substeps.start, (self.tolerance)(roundings(&step_state.settings, substeps.len() as u32)))
                }
                _ => (coupled_substep.min(step_state.substeps - 1), (self.tolerance)(1)),
            };
            let found = differences(&model, [&ours, &exact], Some(pass));
            let spread = vec![0.0; found.len()];
            let mut trial =
                Trial { input: &input, exact: &exact, step_state: &step_state, pass, found: &found, tolerance, spread };
            trial.perturb(&mut self.reference)?;
            // Cloth that lies on a floor is exactly flat in f32, and only nearly so in f64. Some ties show only there.
            if !trial.is_explained() && tolerance > 0.0 {
                let mut single = Reference::<f32>::new(model.clone())?;
                single.write_control(candidate.step_control());
                (&mut single as &mut dyn Backend).load_state(before)?;
                (&mut single as &mut dyn Backend).submit(&step_state, passes)?;
                trial.perturb(&mut single)?;
            }
            let spread = trial.spread;

            for (nth, difference) in found.into_iter().enumerate() {
                if difference.error <= tolerance {
                    self.result.max_error = self.result.max_error.max(difference.error);
                } else if difference.error.is_finite() && spread[nth] >= difference.error / 2.0 {
                    self.result.ties += 1;
                } else {
                    let step = step_state.step + 1;
                    let pass = pass.name(&model);
                    let body = model.name_of(difference.body).into();
                    self.result.failure =
                        Some(Failure::Mismatch { step, substep: substep + 1, pass, body, difference, tolerance });
                    return Ok(());
                }
            }
            coupled_substep += u32::from(match *pass {
                Pass::Commit { .. } => model.fabric_contact.is_none(),
                Pass::FabricContact { changes_velocities, .. } => changes_velocities,
                Pass::Rigid { pass: RigidPass::Solve { is_last }, .. } => is_last && model.coupled.body_slots == 0,
                _ => false,
            });
            input = ours;
        }
        candidate.end_step();
        Ok(())
    }
}
