//! Estimates of each pass's work and memory traffic.

use super::{Pass, Start};
use crate::physics::ConstraintKind;
use crate::physics::collider::kernel::Form;
use crate::physics::collider::sweep::{MOST_BOUNCES, NEWTON_ITERATIONS};
use crate::physics::contact::SizeClass;
use crate::world::{Model, StepState};

/// The number of pairs under mutual gravity that cost about as much as one edge.
pub const PAIRS_A_WORK: u64 = 4;
/// The cost of a particle's walks through the hierarchy of a mesh collider.
const MESH_WORK: usize = 16;
/// The cost of a speck of dust that is near cloth.
pub const SPECK_WORK: u64 = 32;

impl Pass {
    /// The pass's approximate cost, in particles or edges visited once.
    pub fn work(&self, model: &Model) -> u64 {
        let coupled = &model.coupled;
        match self {
            Self::Advance { slots, substeps, .. } => slots.len() as u64 * substeps.len() as u64 * particle_work(model),
            Self::Springs { .. } => u64::from(coupled.body_slots) + coupled.springs.items.len() as u64,
            Self::Gravitate { slots, sources } => (slots.len() as u64 * sources.len() as u64).div_ceil(PAIRS_A_WORK),
            Self::Project { phase, .. } => {
                // A constraint costs about the square of its particles, and an edge counts as 1.
                let (particles, constraints) = phase_sizes(model, *phase, |count| (count * count).div_ceil(4));
                particles + constraints
            }
            Self::Search { .. } => {
                listed(model, |size_class| 2 + size_class.most_pairs / 4 + size_class.most_primitives / 4)
            }
            Self::Pressure { .. } | Self::Pairs { .. } => listed(model, |size_class| size_class.most_pairs / 2),
            Self::ScaleMasses | Self::RestoreMasses => listed(model, |size_class| size_class.most_primitives / 16),
            Self::Primitives { .. } => listed(model, |size_class| size_class.most_primitives / 4),
            Self::BeginFabricContact => coupled.body_slots.into(),
            Self::FabricContact { .. } => 32 * u64::from(coupled.body_slots),
            Self::BeginDustContact => dust_sizes(model).iter().sum(),
            Self::RefitForDust => 2 * dust_sizes(model)[0],
            Self::DustContact { slots, .. } => slots.len() as u64 * SPECK_WORK,
            Self::Rigid { pass, .. } => pass.work(model),
            Self::MoveAttachedPins { .. } => coupled.attached_pins.len() as u64,
            Self::MovePins { count, .. } => (*count).into(),
            Self::Attach { attachments, .. } => attachments.len() as u64,
            Self::WindZone { body, .. } => model.bodies[*body].room().into(),
            Self::CollideFaces { .. } => model.faces.all.len() as u64 * particle_work(model),
            Self::Follow { .. } => 4 * model.followers.len() as u64,
            Self::Sew { .. } => 4 * coupled.stitches.len() as u64,
            Self::Inflate { .. } => {
                coupled.balloons.iter().map(|balloon| balloon.slots.len() as u64).sum::<u64>()
                    * (1 + particle_work(model))
            }
            Self::Areas | Self::ProposeSplits | Self::Split => coupled.surface_mesh.corners.len() as u64,
            Self::SetEvaluationPoints { .. }
            | Self::Stage { .. }
            | Self::Commit { .. }
            | Self::Kick
            | Self::Aerodynamics { .. } => u64::from(coupled.body_slots) * particle_work(model),
        }
    }

    /// The fewest bytes that the pass must read and write in f32, counting each value that it uses once.
    pub fn bytes(&self, model: &Model, step_state: &StepState) -> u64 {
        const VECTOR: u64 = 12;
        const SPRING_END: u64 = 16;

        let coupled = u64::from(model.coupled.body_slots);
        match self {
            Self::Advance { body, slots, .. } => {
                let live_slots = model.bodies[*body].live_slots(step_state);
                slots.len() as u64 * u64::from(live_slots.live) / u64::from(live_slots.slots) * 4 * VECTOR
            }
            Self::Springs { .. } => coupled * 4 * VECTOR + model.coupled.springs.items.len() as u64 * SPRING_END,
            Self::Gravitate { slots, sources } => (slots.len() * 4 + sources.len() * 2) as u64 * VECTOR,
            Self::Project { phase, start, .. } => {
                let (particles, constraints) = phase_sizes(model, *phase, |count| 8 + 4 * count);
                let vectors = if matches!(start, Start::Integrate { .. }) { 5 } else { 3 };
                particles * vectors * VECTOR + constraints
            }
            Self::MoveAttachedPins { .. }
            | Self::MovePins { .. }
            | Self::Attach { .. }
            | Self::WindZone { .. }
            | Self::Follow { .. }
            | Self::Sew { .. }
            | Self::Inflate { .. } => self.work(model) * 2 * VECTOR,
            Self::Areas | Self::ProposeSplits | Self::Split => coupled * 2 * VECTOR + self.work(model) * 8,
            Self::Pressure { .. }
            | Self::Pairs { .. }
            | Self::Primitives { .. }
            | Self::ScaleMasses
            | Self::RestoreMasses => coupled * 3 * VECTOR + self.work(model) * 4,
            Self::SetEvaluationPoints { .. } | Self::Kick | Self::Aerodynamics { .. } | Self::Search { .. } => {
                coupled * 4 * VECTOR
            }
            Self::BeginFabricContact | Self::FabricContact { .. } => coupled * 3 * VECTOR,
            Self::CollideFaces { .. } => coupled * 3 * VECTOR + model.faces.all.len() as u64 * VECTOR,
            Self::BeginDustContact | Self::RefitForDust => self.work(model) * 2 * VECTOR,
            Self::DustContact { slots, .. } => slots.len() as u64 * 2 * VECTOR,
            Self::Rigid { pass, .. } => pass.bytes(model),
            Self::Stage { .. } | Self::Commit { .. } => coupled * 7 * VECTOR,
        }
    }
}

/// The number of particles in a phase, and the cost of its constraints. `cost` maps a count of particles to one's cost.
fn phase_sizes(model: &Model, phase: u32, cost: fn(u64) -> u64) -> (u64, u64) {
    let patches = model.coupled.schedule.phase(phase);
    let spans = ConstraintKind::ALL.into_iter().zip(model.coupled.schedule.spans(patches));
    let constraints = spans.map(|(kind, span)| span.len() as u64 * cost(kind.particles() as u64)).sum();
    ((patches[patches.len() - 1].members.end - patches[0].members.start).into(), constraints)
}

/// The numbers of triangles and of specks in dust contact.
fn dust_sizes(model: &Model) -> [u64; 2] {
    let Some(contact) = &model.dust_contact else { return [0; 2] };
    [contact.triangles(), contact.dust.iter().map(|(_, slots)| slots.len()).sum()].map(|count| count as u64)
}

/// Sums a cost for each particle over all size classes.
fn listed(model: &Model, each: impl Fn(&SizeClass) -> u32) -> u64 {
    let size_classes = model.contacts.iter().flat_map(|contacts| &contacts.size_classes);
    size_classes.map(|size_class| u64::from(size_class.count()) * u64::from(each(size_class))).sum()
}

/// The work of one particle's substep, which grows with the colliders, attractors and air currents.
pub fn particle_work(model: &Model) -> u64 {
    1 + (model.surfaces.len()
        + model.attractors.len()
        + model.surfaces.iter().filter(|surface| matches!(surface.form, Form::Mesh(_))).count() * MESH_WORK
        + model.air.as_ref().map_or(0, |air| air.most_currents())) as u64
}

/// A bound on the loop iterations that a shader takes to move one particle through a substep.
pub fn substep_turns(model: &Model, may_be_swept: bool) -> u64 {
    particle_work(model) * if may_be_swept { u64::from(MOST_BOUNCES * NEWTON_ITERATIONS) } else { 5 }
}

/// The same for any coupled particle.
pub fn commit_turns(model: &Model) -> u64 {
    substep_turns(model, model.has_obstacles() || model.coupled.members.iter().any(|member| member.bullet))
}

/// How many of the leading passes fit within `work`. It is at least one, if there are any, so that there is progress.
pub fn fitting(model: &Model, passes: &[Pass], work: u64) -> usize {
    let so_far = passes.iter().scan(0, |sum, pass| {
        *sum += pass.work(model);
        Some(*sum)
    });
    so_far.take_while(|&sum| sum <= work).count().max(1).min(passes.len())
}
