//! What a pass costs.

use super::{Pass, Start};
use crate::kernel::field::GLANCES;
use crate::model::contact::Tier;
use crate::model::{Model, Moment};

/// A pair under mutual gravity is about this much cheaper than an edge.
pub(super) const PAIRS_A_WORK: u64 = 4;

impl Pass {
    pub fn work(&self, model: &Model) -> u64 {
        let pool = &model.pool;
        match self {
            Self::Advance { slots, substeps, .. } => slots.len() as u64 * substeps.len() as u64 * particle_work(model),
            Self::Springs { .. } => u64::from(pool.body_slots) + pool.springs.items.len() as u64,
            Self::Gravitate { slots, sources } => (slots.len() as u64 * sources.len() as u64).div_ceil(PAIRS_A_WORK),
            Self::Project { phase, .. } => {
                let [particles, edges, hinges] = phase_sizes(model, *phase);
                particles + edges + 4 * hinges
            }
            Self::Search { .. } => listed(model, |tier| 2 + tier.most_pairs / 4 + tier.most_facets / 4),
            Self::Pressure { .. } | Self::Pairs { .. } => listed(model, |tier| tier.most_pairs / 2),
            Self::Lend | Self::Repay => listed(model, |tier| tier.most_facets / 16),
            Self::Facets { .. } => listed(model, |tier| tier.most_facets / 4),
            Self::CarryPins { .. } => pool.riders.len() as u64,
            Self::Hold { count, .. } => (*count).into(),
            Self::Sew { .. } => 4 * pool.stitches.len() as u64,
            Self::Inflate { .. } => {
                pool.balloons.iter().map(|balloon| balloon.slots.len() as u64).sum::<u64>() * (1 + particle_work(model))
            }
            Self::Areas | Self::Strain | Self::Split => pool.skin.corners.len() as u64,
            Self::Probe { .. } | Self::Stage { .. } | Self::Commit { .. } | Self::Kick | Self::Blow { .. } => {
                u64::from(pool.body_slots) * particle_work(model)
            }
        }
    }

    /// What it must read and write at the least, in f32: each thing that it uses, once.
    pub fn bytes(&self, model: &Model, moment: &Moment) -> u64 {
        const VECTOR: u64 = 12;
        const CONSTRAINT: u64 = 16;
        const HINGE: u64 = 24;
        let pool = u64::from(model.pool.body_slots);
        match self {
            Self::Advance { body, slots, .. } => {
                let roll = model.bodies[*body].roll_call(moment);
                slots.len() as u64 * u64::from(roll.live) / u64::from(roll.slots) * 4 * VECTOR
            }
            Self::Springs { .. } => pool * 4 * VECTOR + model.pool.springs.items.len() as u64 * CONSTRAINT,
            Self::Gravitate { slots, sources } => (slots.len() * 4 + sources.len() * 2) as u64 * VECTOR,
            Self::Project { phase, start } => {
                let [particles, edges, hinges] = phase_sizes(model, *phase);
                let vectors = if matches!(start, Start::Integrate { .. }) { 5 } else { 3 };
                particles * vectors * VECTOR + edges * CONSTRAINT + hinges * HINGE
            }
            Self::CarryPins { .. } | Self::Hold { .. } | Self::Sew { .. } | Self::Inflate { .. } => {
                self.work(model) * 2 * VECTOR
            }
            Self::Areas | Self::Strain | Self::Split => pool * 2 * VECTOR + self.work(model) * 8,
            Self::Pressure { .. } | Self::Pairs { .. } | Self::Facets { .. } | Self::Lend | Self::Repay => {
                pool * 3 * VECTOR + self.work(model) * 4
            }
            Self::Probe { .. } | Self::Kick | Self::Blow { .. } | Self::Search { .. } => pool * 4 * VECTOR,
            Self::Stage { .. } | Self::Commit { .. } => pool * 7 * VECTOR,
        }
    }
}

/// Its particles, edges and hinges.
fn phase_sizes(model: &Model, phase: u32) -> [u64; 3] {
    let (schedule, patches) = (&model.pool.schedule, model.pool.schedule.phase(phase));
    let [edges, hinges] = schedule.spans(patches).map(|span| span.len() as u64);
    [(patches[patches.len() - 1].members.end - patches[0].members.start).into(), edges, hinges]
}

/// So much for each particle of each tier.
fn listed(model: &Model, each: impl Fn(&Tier) -> u32) -> u64 {
    let tiers = model.contacts.iter().flat_map(|contacts| &contacts.tiers);
    tiers.map(|tier| u64::from(tier.count()) * u64::from(each(tier))).sum()
}

pub(super) fn particle_work(model: &Model) -> u64 {
    1 + (model.surfaces.len()
        + model.attractors.len()
        + model.fields.len() * GLANCES as usize
        + model.air.as_ref().map_or(0, |air| air.most_currents())) as u64
}

/// How many of the first passes come to no more than this much work; but one at least, so that there is progress.
pub fn fitting(model: &Model, passes: &[Pass], work: u64) -> usize {
    let so_far = passes.iter().scan(0, |sum, pass| {
        *sum += pass.work(model);
        Some(*sum)
    });
    so_far.take_while(|&sum| sum <= work).count().max(1).min(passes.len())
}
