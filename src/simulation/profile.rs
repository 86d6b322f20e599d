//! Measures the time that each pass of a step takes.

use super::Simulation;
use crate::error::Result;
use crate::solver::BackendKind;
use crate::solver::backend::{Lap, by_substeps};
use crate::solver::plan::Pass;

/// The totals for all passes of one name.
#[derive(Clone, Debug, Default)]
pub struct PassCost {
    pub name: String,
    pub seconds: f64,
    /// The least that they must read and write: see [`Pass::bytes`].
    pub bytes: f64,
    /// On a GPU, the invocations that always run, and the most that can.
    pub invocations: Option<[f64; 2]>,
}

/// The costs by name, in the order in which the names first ran.
#[derive(Clone, Debug, Default)]
pub struct Profile(pub Vec<PassCost>);

impl Profile {
    /// Runs some of a step's passes, waits for them, and adds their times. It returns false if the device's timer
    /// failed: the profile then lacks those passes, and must be taken again.
    pub fn run(&mut self, simulation: &mut Simulation, passes: &[Pass]) -> Result<bool> {
        let model = simulation.model().clone();
        let runs = by_substeps(&model, &simulation.step_state, passes);
        let times: Vec<_> = runs
            .map(|(step_state, passes)| simulation.backend.run_timed(&step_state, passes))
            .collect::<Result<_>>()?;
        let Some(times) = times.into_iter().collect::<Option<Vec<_>>>().map(|each| each.concat()) else {
            return Ok(false);
        };
        let precision = if simulation.backend.kind() == BackendKind::Reference { 2.0 } else { 1.0 };
        for (pass, Lap { seconds, launches }) in passes.iter().zip(times) {
            let name = pass.name(&model);
            let nth = self.0.iter().position(|known| known.name == name).unwrap_or(self.0.len());
            if nth == self.0.len() {
                let invocations = simulation.backend.on_device().map(|_| [0.0; 2]);
                self.0.push(PassCost { name, invocations, ..PassCost::default() });
            }
            let cost = &mut self.0[nth];
            cost.seconds += seconds;
            cost.bytes += pass.bytes(&model, &simulation.step_state) as f64 * precision;
            if let Some([least, most]) = &mut cost.invocations {
                *least += launches.invocations as f64;
                *most += (launches.invocations + launches.indirect_invocations) as f64;
            }
        }
        Ok(true)
    }

    /// Turns the totals of so many steps into the means for one.
    pub fn average_over(&mut self, steps: u64) {
        for PassCost { seconds, bytes, invocations, .. } in &mut self.0 {
            [seconds, bytes]
                .into_iter()
                .chain(invocations.iter_mut().flatten())
                .for_each(|total| *total /= steps as f64);
        }
    }

    pub fn total(&self) -> f64 {
        self.0.iter().map(|pass| pass.seconds).sum()
    }
}
