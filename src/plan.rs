//! A step as a flat list of passes. The plan alone decides order, substeps and fusion; backends only carry it out.

use std::ops::Range;

use crate::model::{Home, Model, Moment};

/// Work is counted in particles or constraints visited once. This much takes a slow GPU a fraction of a second, which
/// is well short of any watchdog.
pub const COARSE_GRAIN: u64 = 1 << 28;
/// Some drivers end a shader's loops after 65,535 turns in all.
const MOST_TURNS: u64 = 30_000;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Pass {
    /// Takes some of a free body's particles through whole substeps: births, integration and colliders.
    Advance { body: usize, slots: Range<u32>, substeps: Range<u32>, opening: bool },
    /// Solves the edges and then the hinges in each patch of a phase. The first phase begins with the tethers.
    Project { phase: u32, start: Start },
    /// Ends the pool's substep: colliders, and then new positions and velocities.
    Commit,
}

/// What a [`Pass::Project`] starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Start {
    /// Nothing yet: it integrates first.
    Integrate { opening: bool },
    /// The displacements so far, with multipliers at zero.
    FirstIteration,
    /// The displacements and the multipliers so far.
    LaterIteration,
}

impl Pass {
    pub fn name(&self, model: &Model) -> String {
        match *self {
            Self::Advance { body, .. } => format!("advance {}", model.bodies[body].name),
            Self::Project { phase, start: Start::Integrate { .. } } => {
                format!("integrate and project phase {}", phase + 1)
            }
            Self::Project { phase, .. } => format!("project phase {}", phase + 1),
            Self::Commit => "collide and commit".into(),
        }
    }

    pub fn work(&self, model: &Model) -> u64 {
        let schedule = &model.pool.schedule;
        match self {
            Self::Advance { slots, substeps, .. } => slots.len() as u64 * substeps.len() as u64 * particle_work(model),
            Self::Project { phase, .. } => {
                let patches = schedule.phase(*phase);
                let (first, last) = (&patches[0], &patches[patches.len() - 1]);
                let edges = schedule.edges.span(&(first.edge_colours.start..last.edge_colours.end));
                let hinges = schedule.hinges.span(&(first.hinge_colours.start..last.hinge_colours.end));
                u64::from(last.members.end - first.members.start) + (edges.len() + 3 * hinges.len()) as u64
            }
            Self::Commit => u64::from(model.pool.len()) * particle_work(model),
        }
    }
}

fn particle_work(model: &Model) -> u64 {
    1 + model.surfaces.len() as u64
}

/// The passes of the step that starts at `moment`. Free bodies are cut into passes of about `grain` work at most,
/// which changes no bit of the result.
pub fn plan(model: &Model, moment: &Moment, grain: u64) -> Vec<Pass> {
    let (settings, opening) = (&moment.settings, moment.is_opening());
    let mut passes = Vec::new();

    let substeps_at_once = (MOST_TURNS / (2 * particle_work(model))).min(settings.substeps.into());
    let slots_at_once = (grain / (substeps_at_once * particle_work(model))).max(1);
    for (body, free) in model.bodies.iter().enumerate().filter(|(_, body)| matches!(body.home, Home::Free)) {
        for slots in pieces(free.slots, slots_at_once) {
            passes.extend(pieces(settings.substeps, substeps_at_once).map(|substeps| Pass::Advance {
                body,
                slots: slots.clone(),
                opening: opening && substeps.start == 0,
                substeps,
            }));
        }
    }

    let phases = model.pool.schedule.phases.len() as u32;
    for substep in (0..settings.substeps).filter(|_| phases > 0) {
        for iteration in 0..settings.iterations {
            passes.extend((0..phases).map(|phase| {
                let start = match (iteration, phase) {
                    (0, 0) => Start::Integrate { opening: opening && substep == 0 },
                    (0, _) => Start::FirstIteration,
                    _ => Start::LaterIteration,
                };
                Pass::Project { phase, start }
            }));
        }
        passes.push(Pass::Commit);
    }
    passes
}

/// `0..count` in runs of `length`, the last of them shorter.
pub fn pieces(count: u32, length: u64) -> impl Iterator<Item = Range<u32>> {
    let length = length.min(u32::MAX.into()) as u32;
    (0..count).step_by(length as usize).map(move |start| start..start.saturating_add(length).min(count))
}

/// How many of the first passes come to no more than this much work; but one at least, so that there is progress.
pub fn fitting(model: &Model, passes: &[Pass], work: u64) -> usize {
    let so_far = passes.iter().scan(0, |sum, pass| {
        *sum += pass.work(model);
        Some(*sum)
    });
    so_far.take_while(|&sum| sum <= work).count().max(1).min(passes.len())
}
