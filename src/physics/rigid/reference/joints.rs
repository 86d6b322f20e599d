//! The passes over joints.

use super::RigidSolver;
use crate::math::{Scalar, Vec3};
use crate::physics::rigid::joint::kernel::{JointMemory, Posed, Side};
use crate::physics::rigid::joint::{Joint, Party};
use crate::physics::rigid::kernel::Twist;
use crate::solver::reference::{Progress, Step};

impl<S: Scalar> RigidSolver<S> {
    /// Applies the impulses that the joints remember.
    pub(super) fn warm_start_joints(&mut self, step: &Step<S>, particles: &mut impl Progress<S>) {
        let impulses = self.joint_impulses(step, particles, Joint::remembers, |posed, memory| {
            memory.impulse = posed.recall(memory.impulse);
            memory.impulse
        });
        self.apply_joint_impulses(step, particles, impulses);
    }

    pub(super) fn solve_joints(&mut self, step: &Step<S>, particles: &mut impl Progress<S>, is_first_round: bool) {
        let acts = |joint: &Joint| is_first_round || !joint.is_elastic();
        let impulses = self.joint_impulses(step, particles, acts, |posed, memory| {
            if is_first_round {
                memory.slack = posed.take_up(&step.around.world, memory.slack);
            }
            let further = posed.solve(&step.around.world, memory);
            if posed.joint.remembers() {
                memory.impulse += further;
            }
            further
        });
        self.apply_joint_impulses(step, particles, impulses);
    }

    /// Adds the impulses that close the joints' gaps to each body's parting.
    pub(super) fn close_joints(&mut self, step: &Step<S>, particles: &impl Progress<S>, partings: &mut [Twist<S>]) {
        let impulses =
            self.joint_impulses(step, particles, Joint::remembers, |posed, _| posed.close(&step.around.world));
        for (party, impulse) in impulses {
            if let Party::Body(number) = party {
                partings[number as usize] += impulse;
            }
        }
    }

    /// What the parties of the wanted joints take, all from the same state.
    fn joint_impulses(
        &mut self,
        step: &Step<S>,
        particles: &impl Progress<S>,
        is_wanted: impl Fn(&Joint) -> bool,
        pass: impl Fn(&Posed<S>, &mut JointMemory<S>) -> Twist<S>,
    ) -> Vec<(Party, Twist<S>)> {
        let side = |party: Party| match party {
            Party::Body(number) => {
                let solid = &self.solids[number as usize];
                Side { centre: solid.surface.centre, axes: solid.surface.axes, twist: solid.twist, w: solid.w }
            }
            Party::Particle(slot) => {
                let velocity = particles.displacement(slot) * step.around.world.inverse_h;
                Side::point(particles.position(slot), velocity, step.w(slot))
            }
            Party::World => Side::point(Vec3::zero(), Vec3::zero(), S::zero()),
        };
        let mut all = Vec::new();
        for (joint, memory) in
            step.model.rigid.joints.iter().zip(&mut self.joints).filter(|(joint, _)| is_wanted(joint))
        {
            let posed = Posed::new(joint, joint.parties.map(side));
            all.extend(joint.parties.into_iter().zip(posed.on_sides(pass(&posed, memory))));
        }
        all
    }

    fn apply_joint_impulses(
        &mut self,
        step: &Step<S>,
        particles: &mut impl Progress<S>,
        impulses: Vec<(Party, Twist<S>)>,
    ) {
        for (party, impulse) in impulses {
            match party {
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
    }
}
