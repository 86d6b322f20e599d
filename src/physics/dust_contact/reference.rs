//! The passes of dust contact on the host. The cpu backend runs them too, on the specks that come near the cloth.

use super::kernel::{
    LEAST_CLEARANCE, MovingBox, MovingTriangle, NO_SIDE, Path, Touch, blocked_velocity, box_around, box_union,
    enters_box, find_crossing, find_overlap, is_safe, push_back, ride, spot_travel, start_distance, unit_or_zero,
    whole_clearance,
};
use super::{CHILDREN, DustContact, Facet, NEVER_TEARS};
use crate::math::{Scalar, Vec3};
use crate::physics::integrate::kernel::{add_velocity, carried_velocity, relocate};
use crate::physics::integrate::surroundings::Mover;
use crate::physics::particles::emitter::LiveSlots;
use crate::physics::particles::kernel::newborn;
use crate::physics::{Motion, Particle};
use crate::solver::reference::Step;
use crate::world::Body;

/// The most pushes that a speck gets in a step.
pub const MOST_PUSHES: u32 = 12;
/// So many pushes try to make room for the whole speck. If it still crosses, later ones only get its centre clear.
pub const FULL_PUSHES: u32 = 2;
/// After the first push, a speck that is this fraction of its reach from a triangle is clear of it.
pub const CLEAR_ENOUGH: f64 = 0.999;
/// A collider that takes less than this fraction of the skin off a push has not blocked it: so little has no direction.
pub const LEAST_BLOCKED: f64 = 0.01;
/// Every side of a box that holds nothing.
pub const NOWHERE: f64 = 1e30;
/// The ticks of an emitter's [clock](crate::physics::particles::kernel::Births) in a step.
pub const TICKS_A_STEP: f64 = 2_147_483_648.0;

/// The cloth's motion over the present step, in a hierarchy of boxes.
pub struct MovingCloth<S> {
    triangles: Vec<MovingTriangle<S>>,
    /// One for each node. The leaves are last, one for each triangle.
    boxes: Vec<MovingBox<S>>,
}

impl<S: Scalar> MovingCloth<S> {
    pub fn new() -> Self {
        Self { triangles: Vec::new(), boxes: Vec::new() }
    }

    /// Notes where the triangles start the step. `position` gives that of a coupled slot.
    pub fn begin_step(&mut self, step: &Step<S>, position: impl Fn(u32) -> Vec3<S>) {
        self.triangles.clear();
        self.triangles.extend(step.dust_contact().facets.iter().map(|facet| {
            let starts = step.corners_of(facet).map(&position);
            let [radius, skin, friction_root] = [facet.radius, facet.skin, facet.friction_root].map(S::splat);
            MovingTriangle { starts, ends: starts, radius, skin, friction_root }
        }));
    }

    /// Notes where the triangles end the step, and fits the boxes to them.
    pub fn refit(&mut self, step: &Step<S>, position: impl Fn(u32) -> Vec3<S>) {
        let contact = step.dust_contact();
        let leaves = contact.leaves();
        let far = Vec3::<S>::zero().map(|_| S::splat(NOWHERE));
        let empty = MovingBox { early_low: far, early_high: far, late_low: far, late_high: far };
        self.boxes.resize(leaves.end as usize, empty);
        for ((triangle, facet), node) in self.triangles.iter_mut().zip(&contact.facets).zip(leaves.clone()) {
            triangle.ends = step.corners_of(facet).map(&position);
            self.boxes[node as usize] = box_around(triangle);
        }
        for node in (0..leaves.start).rev() {
            let children = self.boxes.iter().skip((node * CHILDREN + 1) as usize).take(CHILDREN as usize);
            self.boxes[node as usize] = children.copied().fold(empty, box_union);
        }
    }

    /// The box round all of the cloth.
    pub fn bounds(&self) -> MovingBox<S> {
        self.boxes[0]
    }

    /// The path's first crossing, or if it has none, its deepest overlap within this `share` of the reach. An overlap
    /// counts only if it has grown in the step. A speck that starts in the cloth itself touches nothing.
    fn worst_touch(&self, path: &Path<S>, may_tunnel: bool, share: S) -> Option<(&MovingTriangle<S>, Touch<S>)> {
        let first_leaf = self.boxes.len() - self.triangles.len();
        let children = CHILDREN as usize;
        let mut worst: Option<(_, Touch<S>)> = None;
        let mut node = 0;
        loop {
            if self.boxes.get(node).is_some_and(|bounds| enters_box(bounds, path)) {
                if node < first_leaf {
                    node = node * children + 1;
                    continue;
                }
                let triangle = &self.triangles[node - first_leaf];
                let start = start_distance(triangle, path);
                if start.less(triangle.skin * S::splat(NO_SIDE)) {
                    return None;
                }
                let least = start.min((triangle.radius + path.radius) * share);
                let crossing = if may_tunnel { None } else { find_crossing(triangle, path) };
                if let Some(touch) = crossing.or_else(|| find_overlap(triangle, path, least))
                    && worst.is_none_or(|(_, worst)| touch.order.less(worst.order))
                {
                    worst = Some((triangle, touch));
                }
            }
            while node % children == 0 {
                if node == 0 {
                    return worst;
                }
                node = node / children - 1;
            }
            node += 1;
        }
    }

    /// The speck in one of a body's slots, put back on its own side of the cloth. It began the step at `start`.
    pub fn stop(
        &self,
        step: &Step<S>,
        body: &Body,
        live_slots: &LiveSlots,
        slot: u32,
        start: Vec3<S>,
        particle: Particle<S>,
    ) -> Particle<S> {
        let rank = live_slots.rank(slot);
        if rank >= live_slots.live || !step.is_movable(body, slot) {
            return particle;
        }
        let mut path = Path { start, end: particle.position, birth: S::zero(), radius: S::splat(body.contact.radius) };
        if let Some(emitter) = body.emitter().filter(|_| rank >= live_slots.born_earlier) {
            let tick =
                live_slots.births.first_tick + (rank - live_slots.born_earlier) * live_slots.births.ticks_between;
            path.start = newborn(&emitter.nozzle, live_slots.number(rank)).position;
            path.birth = S::splat(f64::from(tick) / TICKS_A_STEP);
        }
        let world = &step.around.world;
        let integrator = step.step_state.settings.particle_integrator;
        let before = carried_velocity(world, integrator, particle, false);
        self.resolve(step, body, path, before).map_or(particle, |(position, velocity)| {
            add_velocity(world, integrator, relocate(integrator, particle, false, position), false, velocity - before)
        })
    }

    /// A speck's new position and velocity. None if it touches no cloth.
    fn resolve(
        &self,
        step: &Step<S>,
        body: &Body,
        mut path: Path<S>,
        mut velocity: Vec3<S>,
    ) -> Option<(Vec3<S>, Vec3<S>)> {
        let may_tunnel = body.contact.bullet == Some(false);
        let inverse_dt = step.around.world.inverse_h / S::splat(step.step_state.substeps.into());
        let mut safe_end = None;
        for pushes in 0..=MOST_PUSHES {
            let share = S::splat(if pushes == 0 { 1.0 } else { CLEAR_ENOUGH });
            let Some((triangle, touch)) = self.worst_touch(&path, may_tunnel, share) else {
                return (pushes > 0).then_some((path.end, velocity));
            };
            let is_safe = is_safe(triangle, &touch);
            safe_end = if is_safe { Some(path.end) } else { safe_end };
            // A speck that is squeezed stays in the gap, and overlaps both sides of it.
            if let Some(end) = safe_end.filter(|_| !is_safe || pushes == MOST_PUSHES) {
                return Some((end, velocity));
            }
            let is_whole = is_safe || pushes < FULL_PUSHES;
            let pushed = if pushes == MOST_PUSHES {
                ride(triangle, &path, &touch, inverse_dt)
            } else {
                let clearance = if is_whole { whole_clearance(triangle, &path, &touch) } else { triangle.skin };
                let friction = triangle.friction_root * S::splat(body.contact.friction.sqrt());
                push_back(triangle, &path, &touch, clearance, friction, velocity, inverse_dt)
            };
            let radius =
                if is_whole { path.radius } else { path.radius.min(triangle.skin * S::splat(LEAST_CLEARANCE)) };
            let shift = step.shift_outside_colliders(path.end, radius, pushed.displacement);
            let fastest = velocity.length().max(spot_travel(triangle, touch.spot).length() * inverse_dt);
            let blocked = shift - pushed.displacement;
            velocity = pushed.velocity;
            if (triangle.skin * S::splat(LEAST_BLOCKED)).less(blocked.length()) {
                velocity = blocked_velocity(velocity, unit_or_zero(blocked), fastest);
            }
            path.end += shift;
        }
        Some((path.end, velocity))
    }
}

impl<S: Scalar> Step<'_, S> {
    pub fn dust_contact(&self) -> &DustContact {
        self.model.dust_contact.as_ref().expect("no plan has dust contact where the model has none")
    }

    /// The slots at a triangle's corners, as tearing has left them.
    fn corners_of(&self, facet: &Facet) -> [u32; 3] {
        if facet.first_corner == NEVER_TEARS {
            return facet.slots;
        }
        [0, 1, 2].map(|nth| self.coupled.surface_mesh.corners[facet.first_corner as usize + nth])
    }

    /// As much of a shift as the colliders allow, where they are at the end of the step.
    fn shift_outside_colliders(&self, position: Vec3<S>, radius: S, shift: Vec3<S>) -> Vec3<S> {
        let mover = Mover {
            integrator: self.step_state.settings.particle_integrator,
            is_first_substep: true,
            substep: self.step_state.substeps - 1,
            radius,
            is_coupled: false,
        };
        let at_rest = Particle { position, carried: Vec3::zero() };
        self.around.stop(mover, false, at_rest, Motion { displacement: shift, velocity: Vec3::zero() }).displacement
    }
}

/// The reference's working data for dust contact. It is all noted anew as each step begins.
pub struct DustSolver<S> {
    pub cloth: MovingCloth<S>,
    /// For each body of dust, where each of its slots began the step.
    starts: Vec<Vec<Vec3<S>>>,
}

impl<S: Scalar> DustSolver<S> {
    pub fn new(bodies: usize) -> Self {
        Self { cloth: MovingCloth::new(), starts: vec![Vec::new(); bodies] }
    }

    pub fn begin_step(&mut self, step: &Step<S>, free: &[Vec<Particle<S>>], coupled: &[Particle<S>]) {
        self.cloth.begin_step(step, |slot| coupled[slot as usize].position);
        for body in step.dust_contact().bodies() {
            let joined = step.model.bodies[body].coupled_slots().map(|slot| &coupled[slot as usize]);
            self.starts[body] = free[body].iter().chain(joined).map(|particle| particle.position).collect();
        }
    }

    /// Takes over from another backend in the middle of a step, which this one must have begun from the same state.
    pub fn take_over(&mut self, step: &Step<S>, coupled: &[Particle<S>]) {
        if step.model.dust_contact.is_some() {
            self.cloth.refit(step, |slot| coupled[slot as usize].position);
        }
    }

    /// Corrects some `slots` of a body's own `particles`.
    pub fn solve(&self, step: &Step<S>, body: usize, particles: &mut [Particle<S>], slots: impl Iterator<Item = u32>) {
        let about = &step.model.bodies[body];
        let live_slots = about.live_slots(step.step_state);
        for slot in slots {
            let particle = &mut particles[slot as usize];
            *particle = self.cloth.stop(step, about, &live_slots, slot, self.starts[body][slot as usize], *particle);
        }
    }
}
