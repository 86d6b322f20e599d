//! Checks a backend against the reference.
//!
//! Cloth is chaotic: two f64 runs that differ by one rounding are a centimetre apart two seconds later. So the
//! reference is given the candidate's own state, both take one step, and only that step is judged.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use super::Progress;
use super::difference::{Contents, Difference, differences};
use crate::error::{Error, Result};
use crate::math::Scalar;
use crate::math::random::{branch, in_cube};
use crate::physics::fabric_contact::ROUNDS;
use crate::sandbox::Session;
use crate::scene::settings::Settings;
use crate::solver::plan::{Pass, WORK_LIMIT, pass_label};
use crate::solver::reference::Reference;
use crate::solver::{Backend, BackendKind};
use crate::world::{State, StepState};

const STEPS_CHECKED: u64 = 8;
/// How many times the reference repeats a pass from perturbed input, to find the particles that rounding decides.
const NUDGES: u32 = 24;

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
                write!(out, "step {step}, substep {substep}, pass `{pass}`: particle {index} of `{body}` has ")?;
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
    let mut unchecked = Session::on(&candidate.built, Box::new(Reference::<S>::new(model.clone())?), settings)?;
    let allowed = tolerance(roundings(&settings, candidate.step_state.substeps).max(10));
    let result = Comparison { tolerance: allowed, ..Comparison::default() };
    let mut judge = Judge { reference: Reference::<S>::new(model)?, tolerance, changed: BTreeMap::new(), result };

    let last = steps.saturating_sub(1);
    let checked: Vec<u64> = (0..STEPS_CHECKED)
        .map(|nth| first + (u128::from(nth) * u128::from(last) / u128::from(STEPS_CHECKED - 1)) as u64)
        .collect();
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
    let pairs = ours.bodies.iter().flatten().zip(exact.bodies.iter().flatten());
    judge.result.drift = pairs.map(|(ours, exact)| (ours.position - exact.position).length()).fold(0.0, f64::max);
    judge.result.idle_passes =
        judge.changed.into_iter().filter(|(_, changed)| !changed).map(|(name, _)| name).collect();
    Ok(judge.result)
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
        let error = differences(&model, sides, false).iter().map(|each| each.error).fold(0.0, f64::max);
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
            let exact = self.take_pass(&input, &step_state, pass)?;
            let (substep, tolerance) = match pass {
                Pass::Advance { substeps, .. } => {
                    (substeps.start, (self.tolerance)(roundings(&step_state.settings, substeps.len() as u32)))
                }
                _ => (coupled_substep.min(step_state.substeps - 1), (self.tolerance)(1)),
            };
            let found = differences(&model, [&ours, &exact], true);
            let spread = self.spread(&input, &exact, &step_state, pass, &found, tolerance)?;

            for (nth, difference) in found.into_iter().enumerate() {
                if difference.error <= tolerance {
                    self.result.max_error = self.result.max_error.max(difference.error);
                } else if difference.error.is_finite() && spread[nth] >= difference.error / 2.0 {
                    self.result.ties += 1;
                } else {
                    let step = step_state.step + 1;
                    let pass = pass.name(&model);
                    let body = model.bodies[difference.body].name.clone();
                    self.result.failure =
                        Some(Failure::Mismatch { step, substep: substep + 1, pass, body, difference, tolerance });
                    return Ok(());
                }
            }
            coupled_substep += u32::from(match *pass {
                Pass::Commit { .. } => model.fabric_contact.is_none(),
                Pass::FabricContact { changes_velocities, .. } => changes_velocities,
                _ => false,
            });
            input = ours;
        }
        candidate.end_step();
        Ok(())
    }

    fn take_pass(&mut self, input: &Contents, step_state: &StepState, pass: &Pass) -> Result<Contents> {
        (&mut self.reference as &mut dyn Backend).load_state(&input.state)?;
        self.reference.write_scratch(step_state, &input.scratch)?;
        (&mut self.reference as &mut dyn Backend).submit(step_state, std::slice::from_ref(pass))?;
        Contents::of(&self.reference, input.state.step_state)
    }

    /// How far the reference's own result for each particle moves when its input is perturbed by about a rounding. This
    /// finds every threshold, such as touch or miss and bounce or rest, without any kernel having to declare one.
    fn spread(
        &mut self,
        input: &Contents,
        exact: &Contents,
        step_state: &StepState,
        pass: &Pass,
        found: &[Difference],
        tolerance: f64,
    ) -> Result<Vec<f64>> {
        let model = self.reference.model().clone();
        let dt = step_state.settings.dt;
        // These round the positions in each of their rounds, and have far more thresholds than any other pass.
        let rounds = if matches!(pass, Pass::FabricContact { .. } | Pass::DustContact { .. }) { ROUNDS } else { 1 };
        let mut spread = vec![0.0_f64; input.state.bodies.iter().map(Vec::len).sum()];
        for attempt in 0..NUDGES * rounds {
            let nudge = tolerance / 8.0 * f64::from(1 + attempt / NUDGES);
            if found.iter().zip(&spread).all(|(each, &spread)| each.error <= tolerance.max(2.0 * spread)) {
                break;
            }
            let mut nudged = input.clone();
            let mut step_state = *step_state;
            for (number, particle) in (0..).zip(nudged.state.bodies.iter_mut().flatten()) {
                let key = branch(attempt, number);
                let size = nudge * particle.position.length().max(1.0);
                particle.position += in_cube(key, 0) * size;
                particle.carried += in_cube(key, 3) * (size / dt);
            }
            for (number, handover) in (0..).zip(&mut nudged.scratch.handovers) {
                handover.start += in_cube(branch(attempt, number), 6) * (nudge * handover.start.length().max(1.0));
            }
            // A particle emitted during the pass has no input to perturb, so gravity is perturbed too.
            step_state.settings.gravity += in_cube::<f64>(attempt, 0).wide() * (nudge / (dt * dt));
            let moved = differences(&model, [&self.take_pass(&nudged, &step_state, pass)?, exact], true);
            spread.iter_mut().zip(moved).for_each(|(widest, moved)| *widest = widest.max(moved.error));
        }
        Ok(spread)
    }
}
