//! Tearing on the cpu backend, which calls the reference's code.

use rayon::prelude::*;

use super::Tears;
use crate::compute::threads::share;
use crate::compute::vector::Vector;
use crate::solver::cpu::Context;
use crate::solver::cpu::coupled::CoupledParticles;

impl<L: Vector> CoupledParticles<L> {
    pub fn strain(&mut self, step: &Context<L>, tears: &Tears, work: u64) {
        let mut proposed_splits = std::mem::take(&mut self.proposed_splits);
        share(proposed_splits.par_iter_mut().enumerate(), work, |(candidate, proposed_split)| {
            *proposed_split = step.scalar.proposed_split(candidate, tears, |slot| self.particle(slot).position)
        });
        self.proposed_splits = proposed_splits;
    }

    pub fn split(&mut self, step: &Context<L>, tears: &Tears) -> Option<Tears> {
        let (tears, splits) = step.scalar.split(&self.proposed_splits, tears, |slot| self.particle(slot).position)?;
        splits.into_iter().for_each(|[old, new]| self.set_particle(new, self.particle(old)));
        Some(tears)
    }
}
