//! Finds the particles that a pass leaves to rounding: those on a threshold, such as touch or miss, and bounce or rest.
//!
//! The reference repeats the pass from perturbed input, so no kernel has to declare its thresholds.

use super::difference::{Contents, Difference, differences};
use crate::error::Result;
use crate::math::random::{branch, in_cube};
use crate::math::{Quat, Scalar};
use crate::physics::fabric_contact::ROUNDS;
use crate::solver::Backend;
use crate::solver::plan::Pass;
use crate::solver::reference::Reference;
use crate::world::StepState;

/// How many times the reference repeats a pass from perturbed input.
const NUDGES: u32 = 24;

/// One pass, with how a candidate's result differs from the reference's.
pub struct Trial<'a> {
    pub input: &'a Contents,
    pub exact: &'a Contents,
    pub step_state: &'a StepState,
    pub pass: &'a Pass,
    pub found: &'a [Difference],
    pub tolerance: f64,
    /// For each of `found`, the farthest that the reference's own result has moved.
    pub spread: Vec<f64>,
}

pub fn take_pass<S: Scalar>(
    reference: &mut Reference<S>,
    input: &Contents,
    step_state: &StepState,
    pass: &Pass,
) -> Result<Contents> {
    (reference as &mut dyn Backend).load_state(&input.state)?;
    reference.write_scratch(step_state, &input.scratch)?;
    (reference as &mut dyn Backend).submit(step_state, std::slice::from_ref(pass))?;
    Contents::of(reference, input.state.step_state)
}

impl Trial<'_> {
    /// Whether every difference is within the tolerance, or is a tie.
    pub fn is_explained(&self) -> bool {
        self.found.iter().zip(&self.spread).all(|(each, &spread)| each.error <= self.tolerance.max(2.0 * spread))
    }

    /// Widens the spread by how far `reference` moves when its input is perturbed by about a rounding.
    pub fn perturb<S: Scalar>(&mut self, reference: &mut Reference<S>) -> Result<()> {
        let Self { input, exact, step_state, pass, tolerance, .. } = *self;
        let model = reference.model().clone();
        let dt = step_state.settings.dt;
        // These round the positions in each of their rounds, and have far more thresholds than any other pass.
        let rounds = if matches!(pass, Pass::FabricContact { .. } | Pass::DustContact { .. }) { ROUNDS } else { 1 };
        for attempt in 0..=NUDGES * rounds {
            // The first attempt is not perturbed: points that coincide exactly are a threshold too.
            let nudge = tolerance / 8.0 * f64::from(attempt.div_ceil(NUDGES));
            if self.is_explained() {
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
            for ((number, body), now) in (0..).zip(&model.rigid.bodies).zip(&mut nudged.state.rigid.bodies) {
                let key = branch(attempt, number);
                let size = nudge * now.position.length().max(1.0);
                now.position += in_cube(key, 9) * size;
                now.twist.linear += in_cube(key, 12) * (size / dt);
                now.orientation = Quat::cayley(in_cube(key, 15) * (size / body.shape.radius)) * now.orientation;
            }
            for (number, handover) in (0..).zip(&mut nudged.scratch.handovers) {
                handover.start += in_cube(branch(attempt, number), 6) * (nudge * handover.start.length().max(1.0));
            }
            // A particle emitted during the pass has no input to perturb, so gravity is perturbed too.
            step_state.settings.gravity += in_cube::<f64>(attempt, 0).wide() * (nudge / (dt * dt));
            let moved = differences(&model, [&take_pass(reference, &nudged, &step_state, pass)?, exact], Some(pass));
            self.spread.iter_mut().zip(moved).for_each(|(widest, moved)| *widest = widest.max(moved.error));
        }
        Ok(())
    }
}
