//! The passes over joints.

use super::RigidSolver;
use crate::math::{Scalar, Vec3};
use crate::physics::rigid::joint::kernel::{JointMemory, Posed, Side};
use crate::physics::rigid::joint::{Joint, Party};
use crate::physics::rigid::kernel::Twist;
use crate::solver::reference::{Progress, Step};

impl<S: Scalar> RigidSolver<S> {
    pub(super) fn solve_joints(
        &mut self,
        step: &Step<S>,
        particles: &mut impl Progress<S>,
        is_first_round: bool,
        is_pre_roll: bool,
    ) {
        let mut impulses = Vec::new();
        let acts = |joint: &Joint| is_first_round || !joint.is_elastic();
        self.visit_joints(step, particles, acts, |joint, posed, memory| {
            if is_first_round {
                posed.recall(memory, is_pre_roll);
            }
            impulses.extend(joint.parties.into_iter().zip(posed.on_sides(posed.solve(memory))));
        });
        for (party, impulse) in impulses {
            match party.lead(&step.model.rigid.bodies) {
                Party::Body(number) => {
                    let solid = &mut self.solids[number as usize];
                    solid.twist += solid.w.response(impulse);
                }
                Party::Particle(slot) => {
                    particles.displace(slot, impulse.linear * (step.w(slot) * step.around.world.h))
                }
                Party::World => {}
            }
        }
        self.follow_leads(step);
    }

    pub(super) fn remember_joints(&mut self, step: &Step<S>, particles: &impl Progress<S>) {
        self.visit_joints(step, particles, Joint::is_between_solids, |_, posed, memory| posed.remember(memory));
    }

    /// The impulses that close the joints' gaps, each with the number of its body.
    pub(super) fn close_joints(&mut self, step: &Step<S>, particles: &impl Progress<S>) -> Vec<(usize, Twist<S>)> {
        let mut impulses = Vec::new();
        self.visit_joints(step, particles, Joint::is_between_solids, |joint, posed, memory| {
            for (party, impulse) in joint.parties.into_iter().zip(posed.on_sides(posed.close(memory))) {
                if let Party::Body(number) = party {
                    impulses.push((number as usize, impulse));
                }
            }
        });
        impulses
    }

    fn visit_joints(
        &mut self,
        step: &Step<S>,
        particles: &impl Progress<S>,
        is_wanted: impl Fn(&Joint) -> bool,
        mut visit: impl FnMut(&Joint, &Posed<S>, &mut JointMemory<S>),
    ) {
        let side = |party: Party| match party {
            Party::Body(number) => {
                let solid = &self.solids[number as usize];
                Side {
                    centre: solid.surface.centre,
                    offset: solid.offset,
                    axes: solid.surface.axes,
                    twist: solid.twist,
                    w: solid.w,
                }
            }
            Party::Particle(slot) => {
                let velocity = particles.displacement(slot) * step.around.world.inverse_h;
                Side::point(particles.position(slot), velocity, step.w(slot))
            }
            Party::World => Side::point(Vec3::zero(), Vec3::zero(), S::zero()),
        };
        for (joint, memory) in
            step.model.rigid.joints.iter().zip(&mut self.joints).filter(|(joint, _)| is_wanted(joint))
        {
            visit(joint, &Posed::new(joint, &step.around.world, joint.parties.map(side)), memory);
        }
    }
}
