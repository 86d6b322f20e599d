//! A step as a flat list of passes. The plan alone decides order, substeps and fusion; backends only carry it out.

use std::ops::Range;

use crate::kernel::field::GLANCES;
use crate::kernel::sweep::{MOST_BOUNCES, SEARCH_TURNS};
use crate::model::contact::Tier;
use crate::model::{Body, Family, Home, Model, Moment};

/// Work is counted in particles or constraints visited once. This much takes a slow GPU a fraction of a second, which
/// is well short of any watchdog.
pub const COARSE_GRAIN: u64 = 1 << 28;
/// Some drivers end a shader's loops after 65,535 turns in all.
const MOST_TURNS: u64 = 1 << 15;
/// A pair under mutual gravity is about this much cheaper than an edge.
const PAIRS_A_WORK: u64 = 4;

/// `opening` says that particles carry their true velocities, as they do in the first substep under new settings.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Pass {
    /// Takes some of a free body's particles through whole substeps: births, integration and colliders. Of a body in the
    /// pool, it takes those that are born in the step.
    Advance { body: usize, slots: Range<u32>, substeps: Range<u32>, opening: bool },
    /// Says where the pool's joint forces are needed: for a substep's first stage, or just where the particles stand.
    Probe { at_start: bool, substep: Substep },
    /// Sets the joint forces to those of the springs.
    Springs { opening: bool },
    /// Adds some particles' gravity on some others to the joint forces.
    Gravitate { slots: Range<u32>, sources: Range<u32> },
    /// One stage of each integrator that has so many.
    Stage { number: u32, opening: bool },
    /// Solves the edges and then the hinges in each patch of a phase. The first phase begins with the tethers.
    Project { phase: u32, start: Start },
    /// Ends the pool's substep: colliders, and then new positions and velocities.
    Commit { substep: Substep },
    /// Velocity Verlet's second kick. With no joint forces, it is part of the commit.
    Kick,
    /// Takes the pins that follow colliders to where those will be at the substep's end.
    CarryPins { substep: Substep },
    /// Sums the area of each vertex's triangles, along their normals.
    Areas,
    /// Gives the pool's particles what the air does in a substep.
    Blow { substep: Substep },
    /// Gives so many particles, which a hand holds, a velocity towards their goals.
    Hold { count: u32, opening: bool },
    /// Corrects the displacements, to keep each balloon's volume.
    Inflate { substep: Substep },
    /// Corrects the displacements, to close the seams.
    Sew { substep: Substep },
    /// Adds the mass that particles lend to the fabric that they press on.
    Lend,
    /// Gives the lenders their share of what the constraints did, and their mass back.
    Repay,
    /// Lists each particle's neighbours, if it is to `always` or if any has moved half the margin since the last time.
    Search { always: bool },
    /// Finds the pressure in each particle of liquid.
    Pressure { substep: Substep },
    /// Corrects each particle for the others of its tier.
    Pairs { substep: Substep },
    /// Corrects particles and the facets that they touch.
    Facets { substep: Substep },
    /// Finds how each vertex would tear.
    Strain,
    /// Splits those that need not wait for a neighbour, and points the constraints at the pieces.
    Split,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Substep {
    /// Always 0 where nothing varies in time, so that every substep has the same passes.
    pub number: u32,
    pub opening: bool,
}

/// What a [`Pass::Project`] starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Start {
    /// Nothing yet: it integrates first.
    Integrate { substep: Substep },
    /// The displacements so far, with multipliers at zero.
    FirstIteration,
    /// The displacements and the multipliers so far.
    LaterIteration,
}

impl Pass {
    pub fn name(&self, model: &Model) -> String {
        match *self {
            Self::Advance { body, .. } => format!("advance {}", model.bodies[body].name),
            Self::Probe { .. } => "probe".into(),
            Self::Springs { .. } => "springs".into(),
            Self::Gravitate { .. } => "mutual gravity".into(),
            Self::Stage { number, .. } => format!("stage {}", number + 1),
            Self::Project { phase, start: Start::Integrate { .. } } => {
                format!("integrate and project phase {}", phase + 1)
            }
            Self::Project { phase, .. } => format!("project phase {}", phase + 1),
            Self::Commit { .. } => "collide and commit".into(),
            Self::Kick => "second kick".into(),
            Self::CarryPins { .. } => "carry pins".into(),
            Self::Areas => "areas".into(),
            Self::Blow { .. } => "air".into(),
            Self::Hold { .. } => "hold".into(),
            Self::Inflate { .. } => "inflate".into(),
            Self::Sew { .. } => "sew".into(),
            Self::Lend => "lend mass".into(),
            Self::Repay => "repay mass".into(),
            Self::Search { .. } => "neighbour search".into(),
            Self::Pressure { .. } => "liquid pressure".into(),
            Self::Pairs { .. } => "particle contacts".into(),
            Self::Facets { .. } => "facet contacts".into(),
            Self::Strain => "strain".into(),
            Self::Split => "split".into(),
        }
    }

    pub fn work(&self, model: &Model) -> u64 {
        let pool = &model.pool;
        match self {
            Self::Advance { slots, substeps, .. } => slots.len() as u64 * substeps.len() as u64 * particle_work(model),
            Self::Springs { .. } => u64::from(pool.body_slots) + pool.springs.items.len() as u64,
            Self::Gravitate { slots, sources } => (slots.len() as u64 * sources.len() as u64).div_ceil(PAIRS_A_WORK),
            Self::Project { phase, .. } => {
                let [particles, edges, hinges] = phase_sizes(model, *phase);
                particles + edges + 3 * hinges
            }
            Self::Search { .. } => listed(model, |tier| 2 + tier.most_pairs / 4 + tier.most_facets / 4),
            Self::Pressure { .. } | Self::Pairs { .. } => listed(model, |tier| tier.most_pairs / 2),
            Self::Lend | Self::Repay => listed(model, |tier| tier.most_facets / 16),
            Self::Facets { .. } => listed(model, |tier| tier.most_facets / 4),
            Self::CarryPins { .. } => pool.riders.len() as u64,
            Self::Hold { count, .. } => (*count).into(),
            Self::Sew { .. } => 4 * pool.stitches.len() as u64,
            Self::Inflate { .. } => pool.balloons.iter().map(|balloon| 2 * balloon.slots.len() as u64).sum(),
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
                particles * vectors * VECTOR + (edges + hinges) * CONSTRAINT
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

fn particle_work(model: &Model) -> u64 {
    1 + (model.surfaces.len()
        + model.attractors.len()
        + model.fields.len() * GLANCES as usize
        + model.air.as_ref().map_or(0, |air| air.most_currents())) as u64
}

/// The passes of the step that starts at `moment`. Those that can be are cut to about `grain` work at most, which
/// changes no bit of the result.
pub fn plan(model: &Model, moment: &Moment, grain: u64) -> Vec<Pass> {
    let mut plan = Planner { model, moment, grain, passes: Vec::new() };
    for (number, body) in model.bodies.iter().enumerate().filter(|(_, body)| matches!(body.home, Home::Free)) {
        plan.free_body(number, body);
    }
    for substep in (0..moment.settings.substeps).filter(|_| model.pool.body_slots > 0) {
        let number = if model.varies_in_time() { substep } else { 0 };
        plan.pool_substep(Substep { number, opening: moment.is_opening() && substep == 0 }, substep == 0);
    }
    for (number, body) in
        model.bodies.iter().enumerate().filter(|(_, body)| body.emitter().is_some() && body.free_slots() == 0)
    {
        plan.free_body(number, body);
    }
    plan.passes.extend([Pass::Strain, Pass::Split].into_iter().filter(|_| !model.pool.tearing.frays.is_empty()));
    plan.joint_forces_as_they_stand(false);
    plan.passes
}

/// Energies and staggered velocities need the joint forces where the particles stand. A step leaves them so, and
/// these passes do the same for a state that has just been loaded.
pub fn refresh(model: &Model, moment: &Moment) -> Vec<Pass> {
    let mut plan = Planner { model, moment, grain: COARSE_GRAIN, passes: Vec::new() };
    plan.joint_forces_as_they_stand(moment.is_opening());
    plan.passes
}

/// The work of one step.
pub fn work(model: &Model, moment: &Moment) -> u64 {
    plan(model, moment, COARSE_GRAIN).iter().map(|pass| pass.work(model)).sum()
}

struct Planner<'a> {
    model: &'a Model,
    moment: &'a Moment,
    grain: u64,
    passes: Vec<Pass>,
}

impl Planner<'_> {
    fn free_body(&mut self, number: usize, body: &Body) {
        let (substeps, opening) = (self.moment.settings.substeps, self.moment.is_opening());
        let turns = particle_work(self.model) * if body.bullet { u64::from(MOST_BOUNCES * SEARCH_TURNS) } else { 5 };
        let substeps_at_once = (MOST_TURNS / turns).clamp(1, substeps.into());
        for slots in pieces(body.slots, self.grain / (substeps_at_once * particle_work(self.model))) {
            self.passes.extend(pieces(substeps, substeps_at_once).map(|substeps| Pass::Advance {
                body: number,
                slots: slots.clone(),
                opening: opening && substeps.start == 0,
                substeps,
            }));
        }
    }

    fn pool_substep(&mut self, substep: Substep, is_first: bool) {
        let (pool, settings, opening) = (&self.model.pool, &self.moment.settings, substep.opening);
        let (has_air, has_balloons) = (self.model.air.is_some(), !pool.balloons.is_empty());
        self.passes.extend((!pool.riders.is_empty()).then_some(Pass::CarryPins { substep }));
        self.passes.extend(((has_air && !pool.skin.corners.is_empty()) || has_balloons).then_some(Pass::Areas));
        self.passes.extend(has_air.then_some(Pass::Blow { substep }));
        self.passes.extend((self.moment.held > 0).then_some(Pass::Hold { count: self.moment.held, opening }));
        let [of_particles, of_cloth] = pool.integrators(settings);
        if pool.has_joint_forces() {
            self.passes.push(Pass::Probe { at_start: true, substep });
            for number in 0..of_particles.stages().max(of_cloth.stages()) {
                self.joint_forces(opening, number < settings.integrator(Family::Particles).stages());
                self.passes.push(Pass::Stage { number, opening });
            }
        }

        let has_constraints = pool.schedule.constraint_count() > 0 || !pool.tethers.is_empty();
        let has_loans = has_constraints && self.model.contacts.as_ref().is_some_and(|contacts| contacts.has_loans);
        self.passes.extend(has_loans.then_some(Pass::Lend));
        for iteration in (0..settings.iterations).filter(|_| has_constraints || !pool.has_joint_forces()) {
            self.passes.extend((0..pool.schedule.phases.len() as u32).map(|phase| {
                let start = match (iteration, phase) {
                    (0, 0) if !pool.has_joint_forces() => Start::Integrate { substep },
                    (0, _) => Start::FirstIteration,
                    _ => Start::LaterIteration,
                };
                Pass::Project { phase, start }
            }));
        }

        self.passes.extend(has_loans.then_some(Pass::Repay));
        self.passes.extend(has_balloons.then_some(Pass::Inflate { substep }));
        self.passes.extend((!pool.stitches.is_empty()).then_some(Pass::Sew { substep }));
        if let Some(contacts) = &self.model.contacts {
            // Every step makes its own lists, so that they follow from the state alone, even where they overflow.
            self.passes.push(Pass::Search { always: is_first });
            self.passes.extend(contacts.has_liquid().then_some(Pass::Pressure { substep }));
            self.passes.extend(contacts.has_pairs().then_some(Pass::Pairs { substep }));
            self.passes.extend(contacts.has_facets().then_some(Pass::Facets { substep }));
        }
        self.passes.push(Pass::Commit { substep });
        if pool.has_joint_forces() && (of_particles.kicks_again() || of_cloth.kicks_again()) {
            self.joint_forces_as_they_stand(false);
            self.passes.push(Pass::Kick);
        }
    }

    fn joint_forces_as_they_stand(&mut self, opening: bool) {
        if self.model.pool.has_joint_forces() {
            self.passes.push(Pass::Probe { at_start: false, substep: Substep { number: 0, opening } });
            self.joint_forces(opening, true);
        }
    }

    fn joint_forces(&mut self, opening: bool, with_gravity: bool) {
        self.passes.push(Pass::Springs { opening });
        let count =
            if with_gravity && self.model.pool.gravitation.is_some() { self.model.pool.particle_slots } else { 0 };
        // The sources are cut the same way at any grain, since that decides the order of a sum.
        for sources in pieces(count, MOST_TURNS) {
            let slots = pieces(count, self.grain * PAIRS_A_WORK / sources.len() as u64);
            self.passes.extend(slots.map(|slots| Pass::Gravitate { slots, sources: sources.clone() }));
        }
    }
}

/// `0..count` in runs of `length`, the last of them shorter.
pub fn pieces(count: u32, length: u64) -> impl Iterator<Item = Range<u32>> {
    let length = length.clamp(1, u32::MAX.into()) as u32;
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
