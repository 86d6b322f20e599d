//! Moves one particle under everything but other particles: gravity, drag, attractors, colliders and the air.
//!
//! The WGSL version is `shaders/integrate/surroundings.wgsl`.

use std::sync::Arc;

use super::kernel::{
    Stages, add_velocity, carried_velocity, commit, first_evaluation_point, half_kick, limit_speed, relocate, stage,
};
use crate::error::Result;
use crate::math::{Lane, Vec3};
use crate::physics::air::kernel::{Aerodynamics, Current, blow, drag, flow_at};
use crate::physics::collider::driven::Driven;
use crate::physics::collider::kernel::{
    Approach, DEPENETRATION_SPEED, Form, Gap, Meshes, Surface, collide, extract, gap, gap_to_mesh, move_towards,
};
use crate::physics::collider::sweep::may_skip;
use crate::physics::force::kernel::{Attractor, Pull, ambient, attraction};
use crate::physics::{Motion, Particle, World};
use crate::scene::Integrator;
use crate::world::{Model, StepState};

/// The forces, colliders and air currents of one step, converted to the lane type `L`.
pub struct Surroundings<L> {
    pub world: World<L>,
    speed_limit: Option<L>,
    attractors: Vec<Attractor<L>>,
    /// Every surface in every pose, as [`Model::poses`] lists them. If no collider moves, there is one pose.
    surfaces: Vec<Surface<L>>,
    surface_count: usize,
    /// The distance in `surfaces` from one pose to the next. Zero if no collider moves.
    stride: usize,
    meshes: Arc<Meshes>,
    has_obstacles: bool,
    currents: Vec<Current<L>>,
}

/// What a substep needs to know about a particle, apart from its position and velocity.
#[derive(Clone, Copy)]
pub struct Mover<L> {
    pub integrator: Integrator,
    pub is_first_substep: bool,
    pub substep: u32,
    pub radius: L,
    /// Whether it is joined to other particles or touches them. If so, it is moved out of a collider gradually.
    pub is_coupled: bool,
}

/// A fast path for surroundings that are only gravity, drag and a floor, as in most scenes of free particles.
///
/// With no list to loop over, a copy stays in registers, which halves the cost of a substep.
#[derive(Clone, Copy)]
pub struct FloorOnly<L> {
    world: World<L>,
    floor: Surface<L>,
}

impl<L: Lane> FloorOnly<L> {
    /// If the floor has no friction, a copy in which the compiler can see that and drop the friction code.
    #[inline(always)]
    pub fn smooth(self) -> Option<Self> {
        self.floor.friction.is_none().then_some(Self { floor: Surface { friction: None, ..self.floor }, ..self })
    }

    /// Takes a whole substep, with bit for bit the result that [`Surroundings`] gives.
    #[inline(always)]
    pub fn substep(
        &self,
        Mover { integrator, is_first_substep, radius, .. }: Mover<L>,
        particle: Particle<L>,
        residual: &mut Vec3<L>,
    ) -> Particle<L> {
        let world = &self.world;
        let floor = &Surface { is_floor: true, ..self.floor };
        let start = relocate(integrator, particle, is_first_substep, extract(floor, &[], particle.position, radius));
        let evaluation_point = first_evaluation_point(world, integrator, start, is_first_substep);
        let a = ambient(world, start.position + evaluation_point.displacement, evaluation_point.velocity).acceleration
            * world.force_share;
        let motion = stage(
            world,
            integrator,
            0,
            start,
            is_first_substep,
            Stages { evaluation_point, proposal: evaluation_point },
            a,
        )
        .proposal;
        let approach =
            Approach { position: start.position, velocity: evaluation_point.velocity, radius, may_be_inside: false };
        commit(world, integrator, start, collide(world, floor, &[], approach, motion), residual)
    }
}

impl<L: Lane> Surroundings<L> {
    /// The surroundings during the step that starts at `step_state`.
    pub fn over(model: &Model, step_state: &StepState, driven: &Driven) -> Result<Self> {
        let surface_count = model.surfaces.len();
        let moves = model.has_moving_colliders();
        let poses = if moves { &model.poses(step_state, driven)? } else { &model.surfaces };
        let currents = model.air.iter().flat_map(|air| air.currents(&step_state.settings));
        Ok(Self {
            surfaces: poses.iter().map(Surface::cast).collect(),
            surface_count,
            stride: if moves { surface_count } else { 0 },
            meshes: model.meshes_over(step_state, driven),
            currents: currents.map(|current| current.at(step_state.time())).collect(),
            ..Self::forces_alone(model, step_state)
        })
    }

    /// Surroundings with no colliders or air, which are enough to measure energies and velocities.
    pub fn forces_alone(model: &Model, step_state: &StepState) -> Self {
        let narrow = |&Attractor { position, strength, softening }: &Attractor<f64>| Attractor {
            position: position.cast(),
            strength: L::splat(strength),
            softening: L::splat(softening),
        };
        Self {
            world: step_state.world(),
            speed_limit: step_state.settings.speed_limit.map(L::splat),
            attractors: model.attractors.iter().map(narrow).collect(),
            surfaces: Vec::new(),
            surface_count: 0,
            stride: 0,
            meshes: model.meshes.clone(),
            has_obstacles: model.has_obstacles(),
            currents: Vec::new(),
        }
    }

    /// The colliders' surfaces, posed as they are after this many substeps of the step.
    #[inline(always)]
    pub fn surfaces(&self, substeps: u32) -> &[Surface<L>] {
        &self.surfaces[substeps as usize * self.stride..][..self.surface_count]
    }

    /// The fast path, if there is only a floor, with no attractor or speed limit, and the integrator evaluates forces
    /// once. The air is applied separately.
    #[inline(always)]
    pub fn floor_only(&self, integrator: Integrator) -> Option<FloorOnly<L>> {
        // Every field is named, so that a new one must be ruled in or out here.
        let Self {
            world,
            speed_limit,
            attractors,
            surfaces,
            surface_count: _,
            stride: _,
            meshes: _,
            has_obstacles: _,
            currents: _,
        } = self;
        match (&surfaces[..], &attractors[..], speed_limit, integrator.force_evaluations()) {
            (&[floor], [], None, 1) if floor.is_floor => Some(FloorOnly { world: *world, floor }),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn has_air(&self) -> bool {
        !self.currents.is_empty()
    }

    /// Adds the velocity that the air gives over the coming substep. `area` is the particle's share of a cloth's area,
    /// along the normal; a free particle has none.
    #[inline(always)]
    pub fn blow(
        &self,
        mover: Mover<L>,
        particle: Particle<L>,
        area: Option<Vec3<L>>,
        aero: Aerodynamics<L>,
        w: L,
    ) -> Particle<L> {
        let world = &self.world;
        let elapsed = self.world.h * L::splat(mover.substep.into());
        let mut wind = -carried_velocity(world, mover.integrator, particle, mover.is_first_substep);
        for current in &self.currents {
            wind += flow_at(current, particle.position, elapsed);
        }
        let change = match area {
            Some(area) => blow(wind, area, aero, w, world.h),
            None => drag(wind, aero.body_drag, w, world.h),
        };
        add_velocity(world, mover.integrator, particle, mover.is_first_substep, change)
    }

    #[inline(always)]
    pub fn pull(&self, position: Vec3<L>, velocity: Vec3<L>) -> Pull<L> {
        let mut pull = ambient(&self.world, position, velocity);
        for attractor in &self.attractors {
            pull += attraction(attractor.position - position, attractor.strength, attractor.softening);
        }
        pull
    }

    /// Starts a substep by moving a particle out of every collider, or part of the way if it is coupled.
    #[inline(always)]
    pub fn extract(&self, mover: Mover<L>, particle: Particle<L>) -> Particle<L> {
        self.depenetrate(mover, particle, particle.position)
    }

    /// Moves a particle `by` out of an overlap with its neighbours, at the same velocity and not into a collider.
    #[inline(always)]
    pub fn separate(&self, mover: Mover<L>, particle: Particle<L>, by: Vec3<L>) -> Particle<L> {
        // Moved farther than its radius, the particle could land beyond a thin wall.
        let farthest = mover.radius.min(self.world.h * L::splat(DEPENETRATION_SPEED));
        let goal = particle.position + by * farthest.div_or_zero(by.length()).min(L::splat(1.0));
        self.depenetrate(mover, particle, goal)
    }

    /// Moves a particle to the point outside every collider that is nearest to `goal`, or towards it if it is coupled.
    #[inline(always)]
    fn depenetrate(&self, mover: Mover<L>, particle: Particle<L>, mut goal: Vec3<L>) -> Particle<L> {
        for surface in self.surfaces(mover.substep) {
            goal = extract(surface, &self.meshes, goal, mover.radius);
        }
        if mover.is_coupled {
            goal = move_towards(particle.position, goal, self.world.h * L::splat(DEPENETRATION_SPEED));
        }
        relocate(mover.integrator, particle, mover.is_first_substep, goal)
    }

    #[inline(always)]
    pub fn meshes(&self) -> &Meshes {
        &self.meshes
    }

    /// The signed distance and normal at `position + displacement`, for any form of surface. A mesh that is farther
    /// than `reach` gives that distance, and no normal. With them comes the surface's velocity there.
    #[inline(always)]
    pub fn gap_to(
        &self,
        surface: &Surface<L>,
        position: Vec3<L>,
        displacement: Vec3<L>,
        reach: L,
    ) -> (Gap<L>, Vec3<L>) {
        let drift = surface.velocity_at(position).unwrap_or(Vec3::zero());
        let Form::Mesh(instance) = surface.form else { return (gap(surface, position, displacement), drift) };
        let offset = position - surface.centre + displacement;
        let near = gap_to_mesh(surface, &self.meshes, instance, offset, reach * L::splat(0.1), reach);
        (near.gap, drift + near.velocity)
    }

    /// Takes one stage. `pair_force` is the acceleration that other particles give this one at its evaluation point.
    #[inline(always)]
    pub fn stage(
        &self,
        mover: Mover<L>,
        number: u32,
        particle: Particle<L>,
        so_far: Stages<L>,
        pair_force: Option<Vec3<L>>,
    ) -> Stages<L> {
        let a = self.acceleration(
            particle.position + so_far.evaluation_point.displacement,
            so_far.evaluation_point.velocity,
            pair_force,
        );
        let mut next = stage(&self.world, mover.integrator, number, particle, mover.is_first_substep, so_far, a);
        if number + 1 == mover.integrator.stages() {
            next.proposal = self.within_limit(next.proposal);
        }
        next
    }

    /// Takes every stage, for a particle with no pair forces.
    #[inline(always)]
    pub fn propose(&self, mover: Mover<L>, particle: Particle<L>) -> Motion<L> {
        let evaluation_point = first_evaluation_point(&self.world, mover.integrator, particle, mover.is_first_substep);
        let mut stages = Stages { evaluation_point, proposal: evaluation_point };
        for number in 0..mover.integrator.stages() {
            stages = self.stage(mover, number, particle, stages, None);
        }
        stages.proposal
    }

    #[inline(always)]
    pub fn within_limit(&self, motion: Motion<L>) -> Motion<L> {
        match self.speed_limit {
            Some(limit) => limit_speed(&self.world, motion, limit),
            None => motion,
        }
    }

    /// Stops a motion that would end inside a collider. `incoming` is the velocity that a bounce reverses; by default,
    /// the one before the substep.
    #[inline(always)]
    pub fn collide(
        &self,
        mover: Mover<L>,
        particle: Particle<L>,
        mut motion: Motion<L>,
        incoming: Option<Vec3<L>>,
    ) -> Motion<L> {
        let incoming =
            incoming.unwrap_or(carried_velocity(&self.world, mover.integrator, particle, mover.is_first_substep));
        let approach = Approach {
            position: particle.position,
            velocity: incoming,
            radius: mover.radius,
            may_be_inside: mover.is_coupled,
        };
        for surface in self.surfaces(mover.substep + 1) {
            motion = collide(&self.world, surface, &self.meshes, approach, motion);
        }
        motion
    }

    /// Whether a motion might pass through a collider, either as `proposed` or as [`Self::collide`] has `stopped` it.
    #[inline(always)]
    pub fn may_skip(&self, mover: Mover<L>, particle: Particle<L>, proposed: Motion<L>, stopped: Motion<L>) -> L::Mask {
        let mut any = L::zero().is_positive();
        if self.has_obstacles {
            let both = [proposed.displacement, stopped.displacement];
            for surface in self.surfaces(mover.substep + 1) {
                if surface.form.is_obstacle() {
                    any = any | may_skip(surface, &self.meshes, self.world.h, particle.position, both, mover.radius);
                }
            }
        }
        any
    }

    /// The carried velocity plus a half kick, which is the true velocity of a particle that carries a staggered one.
    #[inline(always)]
    pub fn synchronised_velocity(
        &self,
        integrator: Integrator,
        particle: Particle<L>,
        pair_force: Option<Vec3<L>>,
    ) -> Vec3<L> {
        let velocity = carried_velocity(&self.world, integrator, particle, false);
        half_kick(&self.world, velocity, self.acceleration(particle.position, velocity, pair_force))
    }

    /// Velocity Verlet's second kick. Other integrators have none.
    #[inline(always)]
    pub fn kick(&self, integrator: Integrator, particle: Particle<L>, pair_force: Option<Vec3<L>>) -> Particle<L> {
        if integrator.kicks_again() {
            Particle { carried: self.synchronised_velocity(integrator, particle, pair_force), ..particle }
        } else {
            particle
        }
    }

    #[inline(always)]
    pub fn acceleration(&self, position: Vec3<L>, velocity: Vec3<L>, pair_force: Option<Vec3<L>>) -> Vec3<L> {
        let own = self.pull(position, velocity).acceleration;
        let sum = match pair_force {
            Some(pair_force) => own + pair_force,
            None => own,
        };
        sum * self.world.force_share
    }
}
