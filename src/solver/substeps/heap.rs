//! The substep at which grains and liquid keep their volume under the weight of those above.

use glam::DVec3;

use super::impact::lying_on_cloth;
use super::load::Loose;
use super::{Cause, Limit};
use crate::math::{Bounds, Vec3};
use crate::physics::collider::Collider;
use crate::physics::liquid;
use crate::physics::rigid::RigidBodies;
use crate::world::{Body, Placement, StepState, Substance};

/// The largest g H h² / r² for grains of radius r in a heap H deep. Their mean overlap is then about 1% of a diameter.
const MOST_SQUEEZE: f64 = 0.02;

/// What is known beforehand of how deep the grains and liquid can lie.
#[derive(Debug, Default)]
pub struct Heaps {
    bodies: Vec<Heap>,
    /// The rigid bodies that may lie on cloth.
    rigid: Loose,
    /// The mass of those that may lie on a heap, and the greatest mass of one for each m² that it lies on.
    rigid_mass: f64,
    rigid_pressing: f64,
}

#[derive(Debug)]
struct Heap {
    body: usize,
    /// How deep it starts, with its particles packed. None if it is poured or scattered.
    depth: Option<f64>,
    /// The floor area of the smallest container that it starts in, in m². Infinite if there is none.
    floor: f64,
    /// Of the particles, with a pin counted as nothing.
    mean_mass: f64,
    heaviest: f64,
}

impl Heaps {
    pub fn new(bodies: &[Body], rigid: &RigidBodies, colliders: &[Collider], gravity: DVec3) -> Self {
        let down = gravity.normalize_or(DVec3::Y);
        let is_heaped = |body: &Body| body.substance == Substance::Grain || body.is_liquid();
        let each = bodies.iter().enumerate().filter(|(_, body)| is_heaped(body)).map(|(number, body)| {
            let diameter = 2.0 * body.contact.radius;
            let depth = match &body.initial.placement {
                Placement::Block(block, _) => Some(DVec3::from(block.counts.map(f64::from)).dot(down.abs()) * diameter),
                Placement::Listed { positions, .. } => Some(
                    (Bounds::around(positions.iter().copied()).size().dot(down.abs()) + diameter)
                        .min(positions.len() as f64 * diameter),
                ),
                _ => None,
            };
            let containers = colliders.iter().filter_map(|collider| floor_area(collider, body.start(0).position, down));
            let masses = body.weights.iter().map(|weight| if weight.is_pinned() { 0.0 } else { weight.mass });
            let mean_mass = body.mean_moving_mass();
            let heaviest = masses.fold(0.0, f64::max);
            Heap { body: number, depth, floor: containers.fold(f64::INFINITY, f64::min), mean_mass, heaviest }
        });
        let colliding = rigid.bodies.iter().filter(|body| body.collides && !body.is_fixed);
        let lying = lying_on_cloth(bodies, rigid, gravity);
        let heaviest = lying.iter().map(|body| body.compound.mass).fold(0.0, f64::max);
        Self {
            bodies: each.filter(|heap| heap.heaviest > 0.0).collect(),
            rigid: Loose { all: lying.iter().map(|body| body.mass).sum(), heaviest },
            rigid_mass: colliding.clone().map(|body| body.mass).sum(),
            rigid_pressing: colliding.map(|body| 6.0 * body.mass / body.shape.properties.area).fold(0.0, f64::max),
        }
    }

    /// Each heap with its body and its number of particles: all that it will ever have, or all that have been poured.
    fn counted<'a>(
        &'a self,
        bodies: &'a [Body],
        step_state: &'a StepState,
    ) -> impl Iterator<Item = (&'a Heap, &'a Body, f64)> + Clone {
        self.bodies.iter().map(|heap| {
            let body = &bodies[heap.body];
            let count = if let Placement::Reserve(nth, _) = body.initial.placement {
                step_state.added[nth]
            } else {
                body.slots
            };
            (heap, body, f64::from(count))
        })
    }

    pub fn on_cloth(&self, bodies: &[Body], step_state: &StepState) -> Loose {
        let Loose { all, heaviest } = self.particles(bodies, step_state);
        Loose { all: all + self.rigid.all, heaviest: heaviest.max(self.rigid.heaviest) }
    }

    fn particles(&self, bodies: &[Body], step_state: &StepState) -> Loose {
        let colliding =
            self.counted(bodies, step_state).filter(|&(_, body, count)| body.contact.collides && count > 0.0);
        Loose {
            all: colliding.clone().map(|(heap, _, count)| count * heap.mean_mass).sum(),
            heaviest: colliding.map(|(heap, ..)| heap.heaviest).fold(0.0, f64::max),
        }
    }

    pub fn limits(&self, bodies: &[Body], step_state: &StepState) -> Vec<Limit> {
        let gravity = step_state.settings.gravity.length();
        let all_mass = self.particles(bodies, step_state).all + self.rigid_mass;
        let heaps = self.counted(bodies, step_state).filter(|&(.., count)| count > 0.0);
        // The greatest pressure of one particle's weight on the square that it covers, over gravity.
        let pressing = heaps.clone().filter(|(_, body, _)| body.contact.collides);
        let pressing = pressing
            .map(|(heap, body, _)| heap.heaviest / (2.0 * body.contact.radius).powi(2))
            .fold(self.rigid_pressing, f64::max);
        let mut limits = Vec::new();
        for (heap, body, count) in heaps {
            let radius = body.contact.radius;
            let density = heap.mean_mass / (2.0 * radius).powi(3);
            // Whatever lies on a heap counts as the depth of its own particles that would weigh the same.
            let (mass, on_top) =
                if body.contact.collides { (all_mass, pressing) } else { (count * heap.mean_mass, 0.0) };
            let own_volume = count * (2.0 * radius).powi(3);
            let depth = heap.depth.unwrap_or(own_volume.cbrt()).max(mass / density / heap.floor).max(on_top / density);
            let limit = |cause, longest| Limit { body: heap.body, cause, longest };
            match body.substance {
                Substance::Liquid { viscosity, cohesion } => limits.extend([
                    limit(Cause::Depth, liquid::longest_substep(radius, depth, gravity)),
                    limit(Cause::Viscosity, liquid::longest_viscous_substep(radius, viscosity)),
                    limit(Cause::Cohesion, liquid::longest_cohesive_substep(radius, cohesion)),
                ]),
                _ => limits.push(limit(Cause::Depth, radius * (MOST_SQUEEZE / (gravity * depth)).sqrt())),
            }
        }
        limits
    }
}

/// The mean floor area of the box round a container, if `point` is in that box.
fn floor_area(collider: &Collider, point: Vec3<f64>, down: DVec3) -> Option<f64> {
    let surface = &collider.surface;
    let bounds = collider.local_bounds();
    let height = surface.local_from_world(down.into()).wide().abs().dot(bounds.size());
    let is_within = bounds.contains(surface.local_from_world(point - surface.centre).wide());
    (collider.is_container && is_within && height > 0.0).then(|| bounds.size().element_product() / height)
}
