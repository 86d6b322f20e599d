//! The passes over the bodies themselves, which give them their forces and their impulses, and move them.

use rayon::prelude::*;

use super::RigidSolver;
use crate::compute::threads::share;
use crate::math::{Quat, Scalar, Vec3};
use crate::physics::air::kernel::Aerodynamics;
use crate::physics::integrate::kernel::{commit, without_denormals};
use crate::physics::integrate::surroundings::Mover;
use crate::physics::rigid::RigidBody;
use crate::physics::rigid::kernel::{Solid, Twist, turn_freely};
use crate::physics::wind_zone::kernel::wind_zone_impulse;
use crate::physics::{Motion, Particle, World};
use crate::scene::Integrator;
use crate::solver::plan::Substep;
use crate::solver::reference::Step;
use crate::world::StepControl;

/// Adds what each part of a compound has to what its lead has.
pub fn sum_on_leads<S, T: Copy>(step: &Step<S>, values: &mut [T], add: impl Fn(T, T) -> T) {
    step.model.rigid.followers.iter().for_each(|&[part, lead]| values[lead] = add(values[lead], values[part]));
}

impl<S: Scalar> RigidSolver<S> {
    pub(super) fn accelerate(&mut self, step: &Step<S>, control: &StepControl, substep: Substep, is_pre_roll: bool) {
        let around = &step.around;
        let world = &around.world;
        if substep.starts_step() {
            self.residuals.fill(Vec3::zero());
        }
        let integrator = Integrator::SemiImplicit;
        let mover = Mover {
            integrator,
            is_first_substep: false,
            substep: substep.number,
            radius: S::zero(),
            is_coupled: false,
        };
        for ((number, body), solid) in (0..).zip(&step.model.rigid.bodies).zip(&mut self.solids) {
            solid.twist = solid.twist.shifted(-solid.offset);
            solid.before = solid.twist;
            if is_pre_roll {
                solid.twist = Twist::zero();
                continue;
            }
            let mut centre = Particle { position: solid.surface.centre - solid.offset, carried: solid.twist.linear };
            if let Some(air) = &step.model.air {
                let aero = Aerodynamics { body_drag: air.drag_of_solid(body.compound.area), ..Default::default() };
                centre = around.blow(mover, centre, None, aero.cast(), solid.w.linear);
            }
            for zone in &control.wind_zones {
                centre.carried += wind_zone_impulse(zone, number, centre.position, centre.carried, world.h);
            }
            solid.twist.linear = around.propose(mover, centre).velocity;
            solid.twist.angular -= solid.twist.angular * (world.drag * world.h * world.force_share);
        }
        self.follow_leads(step);
        for hold in &control.holds {
            let change = self.solids[hold.body as usize].pulled(world, hold);
            self.solids[step.model.rigid.lead_of(hold.body) as usize].twist += change;
            self.follow_leads(step);
        }
    }

    /// Gives each part of a compound what passes have changed in its lead.
    pub(super) fn follow_leads(&mut self, step: &Step<S>) {
        for &[part, lead] in &step.model.rigid.followers {
            let Solid { twist, before, load, footing, .. } = self.solids[lead];
            self.solids[part] = Solid { twist, before, load, footing, ..self.solids[part] };
        }
    }

    /// Applies an impulse for each body.
    pub(super) fn apply_impulses(&mut self, step: &Step<S>, mut impulses: Vec<Twist<S>>) {
        sum_on_leads(step, &mut impulses, |one, other| one + other);
        self.solids.iter_mut().zip(impulses).for_each(|(solid, impulse)| solid.twist += solid.w.response(impulse));
        self.follow_leads(step);
    }

    /// Moves each body by its twist, and by a parting impulse that it does not keep.
    pub(super) fn advance(&mut self, step: &Step<S>, mut partings: Vec<Twist<S>>, work: u64) {
        let (world, rigid) = (&step.around.world, &step.model.rigid);
        sum_on_leads(step, &mut partings, |one, other| one + other);
        let mut shares = vec![S::splat(1.0); rigid.bodies.len()];
        for &[part, lead] in &rigid.followers {
            shares[lead] = shares[lead].min(self.solids[part].share_of_path(world.h));
        }
        let each = (&rigid.bodies, &mut self.solids, &mut self.orientations, &mut self.residuals, partings, shares);
        share(
            each.into_par_iter().enumerate(),
            work / 8,
            |(number, (body, solid, orientation, residual, parting, share))| {
                if body.compound.lead as usize == number {
                    let seconds = world.h * share.min(solid.share_of_path(world.h));
                    move_lead(world, body, solid, orientation, residual, parting, seconds);
                }
            },
        );
        for &[part, lead] in &rigid.followers {
            let [ours, theirs] = [part, lead].map(|number| Quat::from(rigid.bodies[number].compound.axes));
            self.orientations[part] = self.orientations[lead] * theirs * ours.inverse();
            let Solid { surface, offset, twist, .. } = self.solids[lead];
            let solid = &mut self.solids[part];
            rigid.bodies[part].orient(solid, self.orientations[part]);
            solid.surface.centre = surface.centre + (solid.offset - offset);
            solid.twist = twist.shifted(solid.offset - offset);
        }
    }
}

fn move_lead<S: Scalar>(
    world: &World<S>,
    body: &RigidBody,
    solid: &mut Solid<S>,
    orientation: &mut Quat<S>,
    residual: &mut Vec3<S>,
    parting: Twist<S>,
    seconds: S,
) {
    let parting = solid.w.response(parting).times(world.h);
    let axes = body.compound.has_other_parts.then(|| Quat::from(body.compound.axes));
    let principal = axes.map_or(*orientation, |axes| *orientation * axes);
    let (turned, spin) = turn_freely(principal, solid.twist.angular, body.inverse_moments().into(), seconds);
    *orientation = Quat::cayley(parting.angular) * axes.map_or(turned, |axes| turned * axes.inverse());
    let old_offset = solid.offset;
    body.orient(solid, *orientation);

    let centre = Particle { position: solid.surface.centre, carried: solid.twist.linear };
    let displacement = centre.carried * seconds + parting.linear + (solid.offset - old_offset);
    let centre =
        commit(world, Integrator::SemiImplicit, centre, Motion { displacement, velocity: centre.carried }, residual);
    solid.surface.centre = centre.position;
    solid.twist = Twist { linear: centre.carried, angular: without_denormals(spin) }.shifted(solid.offset);
}
