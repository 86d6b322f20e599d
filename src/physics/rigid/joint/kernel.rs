//! The impulses of one joint. They act where its ends start the substep, and keep the ends together where they will end
//! it, as in SHAKE. That keeps momentum, and a pendulum's energy.
//!
//! Like a manifold, a joint starts from the impulse that it remembers, and closes a gap without adding speed. Otherwise
//! a contact that forced it open would load it like a catapult. A joint to a particle does neither, since particles
//! are moved by their positions. It takes up the gap that it starts with gradually, and any other at once.

use super::{Joint, JointForm};
use crate::math::{Scalar, Vec3};
use crate::physics::World;
use crate::physics::rigid::kernel::{InverseMass, Twist, unit};

/// A link pulls along the line that it starts on, unless it would turn from that to a cosine of less than this.
pub const STEADY_LINK: f64 = 0.9;
/// The share of a joint's gap that a substep closes.
pub const CLOSING: f64 = 0.8;
/// The fastest that it is closed, in m/s. It is over the speed at which bodies part, so a joint wins against an overlap.
pub const CLOSING_SPEED: f64 = 1.0;
/// The fastest that a hinge is turned back into line, in radians a second.
pub const ALIGNING_SPEED: f64 = 5.0;

/// What a joint carries from one substep to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct JointMemory<S = f64> {
    /// Zero unless it [remembers](Joint::remembers).
    pub impulse: Twist<S>,
    /// How much of its first gap is left, in metres.
    pub slack: S,
}

impl<S: Scalar> JointMemory<S> {
    /// That of a new joint, which counts whatever gap it finds as slack.
    pub fn blank() -> Self {
        Self { impulse: Twist::zero(), slack: S::splat(f32::MAX.into()) }
    }

    pub fn cast<T: Scalar>(&self) -> JointMemory<T> {
        JointMemory { impulse: self.impulse.cast(), slack: T::splat(self.slack.into()) }
    }
}

/// A body, a particle or the world, at one end of a joint.
#[derive(Clone, Copy)]
pub struct Side<S> {
    pub centre: Vec3<S>,
    pub axes: [Vec3<S>; 3],
    pub twist: Twist<S>,
    pub w: InverseMass<S>,
}

impl<S: Scalar> Side<S> {
    pub fn point(centre: Vec3<S>, velocity: Vec3<S>, w: S) -> Self {
        let twist = Twist { linear: velocity, angular: Vec3::zero() };
        Self { centre, axes: glam::DVec3::AXES.map(Into::into), twist, w: InverseMass::of_point(w) }
    }

    pub fn world_from_local(&self, vector: Vec3<f64>) -> Vec3<S> {
        let Vec3 { x, y, z } = vector.cast();
        self.axes[0] * x + self.axes[1] * y + self.axes[2] * z
    }

    /// How far a vector that turns with it changes in the substep, by the Cayley transform.
    fn change_of(&self, vector: Vec3<S>, h: S) -> Vec3<S> {
        let turn = self.twist.angular * h;
        let first = turn.cross(vector);
        (first + turn.cross(first) * S::splat(0.5)) * (S::splat(4.0) / (S::splat(4.0) + turn.dot(turn)))
    }
}

/// Solves a symmetric, positive definite system by elimination. Cramer's rule would fail in f32 for a slender body.
fn solve_symmetric<S: Scalar>([x, y, z]: [Vec3<S>; 3], wanted: Vec3<S>) -> Vec3<S> {
    let [y_by_x, z_by_x] = [x.y.div_or_zero(x.x), x.z.div_or_zero(x.x)];
    let [yy, yz] = [y.y - y_by_x * x.y, y.z - y_by_x * x.z];
    let z_by_y = yz.div_or_zero(yy);
    let second = wanted.y - y_by_x * wanted.x;
    let third = (wanted.z - z_by_x * wanted.x - z_by_y * second).div_or_zero(z.z - z_by_x * x.z - z_by_y * yz);
    let second = second.div_or_zero(yy) - z_by_y * third;
    Vec3::new(wanted.x.div_or_zero(x.x) - y_by_x * second - z_by_x * third, second, third)
}

fn no_longer_than<S: Scalar>(vector: Vec3<S>, most: S) -> Vec3<S> {
    vector * most.div_or_zero(vector.length()).min(S::splat(1.0))
}

/// A joint in one substep. Its impulses are those on the first side: a linear one at the joint, and a torque.
pub struct Posed<'a, S> {
    pub joint: &'a Joint,
    /// With the joint's share of their masses.
    sides: [Side<S>; 2],
    arms: [Vec3<S>; 2],
    /// From the second end to the first.
    span: Vec3<S>,
}

impl<'a, S: Scalar> Posed<'a, S> {
    pub fn new(joint: &'a Joint, sides: [Side<S>; 2]) -> Self {
        let arms = [0, 1].map(|nth| sides[nth].world_from_local(joint.points[nth]));
        let sides = [0, 1].map(|nth| Side { w: sides[nth].w.times(S::splat(joint.splits[nth].into())), ..sides[nth] });
        Self { joint, sides, arms, span: (sides[0].centre - sides[1].centre) + (arms[0] - arms[1]) }
    }

    /// An impulse of the joint, as each side takes it about its centre.
    pub fn on_sides(&self, Twist { linear, angular }: Twist<S>) -> [Twist<S>; 2] {
        let about = |arm: Vec3<S>| Twist { linear, angular: arm.cross(linear) + angular };
        [about(self.arms[0]), about(self.arms[1]).times(S::splat(-1.0))]
    }

    /// What is left of a remembered impulse in this pose.
    pub fn recall(&self, impulse: Twist<S>) -> Twist<S> {
        let line = unit(self.span);
        if self.joint.form == JointForm::Link { self.along(line, line.dot(impulse.linear)) } else { impulse }
    }

    /// What will be left of its slack after this substep.
    pub fn take_up(&self, world: &World<S>, slack: S) -> S {
        let gap = (self.span.length() - S::splat(self.joint.rest)).abs();
        if self.joint.is_elastic() {
            S::zero()
        } else {
            (slack.min(gap) - S::splat(CLOSING_SPEED) * world.h).max(S::zero())
        }
    }

    /// The further impulse in one round, after that in its `memory`. An elastic joint takes one round.
    pub fn solve(&self, world: &World<S>, memory: &JointMemory<S>) -> Twist<S> {
        let Self { joint, sides: [a, b], arms, span } = *self;
        let turned = a.change_of(arms[0], world.h) - b.change_of(arms[1], world.h);
        let change = (a.twist.linear - b.twist.linear) * world.h + turned;
        let stretch = span.length() - S::splat(joint.rest);
        match joint.form {
            JointForm::Ball => {
                let error = if joint.remembers() { change } else { span - no_longer_than(span, memory.slack) + change };
                self.hold(error * -world.inverse_h)
            }
            JointForm::Hinge => self.turn(world, change * -world.inverse_h, memory.impulse.angular),
            JointForm::Link => {
                let [early, late] = [unit(span), unit(span + change)];
                let line = if S::splat(STEADY_LINK).less(early.dot(late)) { early } else { late };
                let growth = change.dot(span + span + change).div_or_zero(span.length() + (span + change).length());
                let slack = memory.slack;
                let error = if joint.remembers() { growth } else { stretch - stretch.max(-slack).min(slack) + growth };
                let softness = S::splat(joint.compliance) * world.softness_per_compliance;
                self.along(line, -error.div_or_zero(self.w_along(line) + softness) * world.inverse_h)
            }
            JointForm::Spring => {
                let line = unit(span);
                let pull = S::splat(joint.stiffness) * stretch * world.h + S::splat(joint.damping) * line.dot(change);
                self.along(line, -pull * world.force_share)
            }
        }
    }

    /// The impulse that closes its gap, and that the sides do not keep. It is for a joint that remembers.
    pub fn close(&self, world: &World<S>) -> Twist<S> {
        let rate = S::splat(CLOSING) * world.inverse_h;
        let closing = |gap: Vec3<S>| no_longer_than(gap * -rate, S::splat(CLOSING_SPEED));
        match self.joint.form {
            JointForm::Hinge => {
                let [own, axis] = self.directions(self.joint.axes);
                let [angle, swing] = [self.angle(axis), S::splat(self.joint.swing)];
                let tilt = no_longer_than(own.cross(axis) * rate, S::splat(ALIGNING_SPEED));
                let spins = [-swing, swing].map(|stop| (stop - angle) * rate);
                let spins = [spins[0].min(S::splat(ALIGNING_SPEED)), spins[1].max(S::splat(-ALIGNING_SPEED))];
                self.hinge(axis, Twist { linear: closing(self.span), angular: tilt }, |free, _| {
                    free.max(spins[0]).min(spins[1])
                })
            }
            JointForm::Link => {
                let line = unit(self.span);
                let speed = line.dot(closing(self.span - line * S::splat(self.joint.rest)));
                self.along(line, speed.div_or_zero(self.w_along(line)))
            }
            _ => self.hold(closing(self.span)),
        }
    }

    fn along(&self, line: Vec3<S>, size: S) -> Twist<S> {
        Twist { linear: line * size, angular: Vec3::zero() }
    }

    fn w_along(&self, line: Vec3<S>) -> S {
        self.sides[0].w.along(line, self.arms[0]) + self.sides[1].w.along(line, self.arms[1])
    }

    fn directions(&self, local: [Vec3<f64>; 2]) -> [Vec3<S>; 2] {
        [0, 1].map(|nth| self.sides[nth].world_from_local(local[nth]))
    }

    /// A hinge's angle from halfway between its limits.
    fn angle(&self, axis: Vec3<S>) -> S {
        let [own, theirs] = self.directions(self.joint.zeros);
        axis.dot(theirs.cross(own)).atan2(theirs.dot(own))
    }

    /// The impulse that adds this velocity to the first end against the second, and leaves the sides free to turn.
    fn hold(&self, velocity: Vec3<S>) -> Twist<S> {
        let responses = glam::DVec3::AXES.map(|axis| {
            let of =
                |nth: usize| self.sides[nth].w.response(Twist::impulse(axis.into(), self.arms[nth])).at(self.arms[nth]);
            of(0) + of(1)
        });
        Twist { linear: solve_symmetric(responses, velocity), angular: Vec3::zero() }
    }

    /// The impulse that adds this twist to the first side against the second, with all six directions solved at once.
    /// It works about the first side's centre, where no large terms cancel however far away the joint is.
    fn weld(&self, wanted: Twist<S>) -> Twist<S> {
        let [a, b] = [&self.sides[0].w, &self.sides[1].w];
        let apart = self.arms[1] - self.arms[0];
        let torque_for = |spin| solve_symmetric([0, 1, 2].map(|nth| a.angular[nth] + b.angular[nth]), spin);
        let carried = |spin| b.turn(torque_for(spin)).cross(apart);
        let responses = glam::DVec3::AXES
            .map(Vec3::from)
            .map(|axis| axis * (a.linear + b.linear) + carried(a.turn(apart.cross(axis))));
        let linear = solve_symmetric(responses, wanted.at(-self.arms[0]) - carried(wanted.angular));
        Twist { linear, angular: torque_for(wanted.angular - b.turn(apart.cross(linear))) - self.arms[0].cross(linear) }
    }

    /// As [`Self::weld`], but `choose` gives the spin to add about the axis. It is given the spin that no torque would add,
    /// and the hinge's moment of inertia.
    fn hinge(&self, axis: Vec3<S>, wanted: Twist<S>, choose: impl Fn(S, S) -> S) -> Twist<S> {
        let locked = self.weld(Twist { angular: wanted.angular - axis * axis.dot(wanted.angular), ..wanted });
        let turning = self.weld(Twist { linear: Vec3::zero(), angular: axis });
        let inertia = axis.dot(turning.angular);
        locked + turning.times(choose(-axis.dot(locked.angular).div_or_zero(inertia), inertia))
    }

    /// Keeps a hinge in line and within its limits, and drives its motor.
    fn turn(&self, world: &World<S>, velocity: Vec3<S>, torque_so_far: Vec3<S>) -> Twist<S> {
        let Self { joint, sides: [a, b], .. } = self;
        let [own, axis] = self.directions(joint.axes);
        let [own_change, change] = [a.change_of(own, world.h), b.change_of(axis, world.h)];
        let tilt = (own_change.cross(axis + change) + own.cross(change)) * world.inverse_h;
        let spin = axis.dot(a.twist.angular - b.twist.angular);
        let [angle, swing] = [self.angle(axis), S::splat(joint.swing)];
        let [slowest, fastest] = [-swing, swing].map(|stop| (stop - angle) * world.inverse_h);
        self.hinge(axis, Twist { linear: velocity, angular: tilt }, |free, inertia| {
            let idle = spin + free - axis.dot(torque_so_far).div_or_zero(inertia);
            let reach = (S::splat(joint.torque) * world.h).div_or_zero(inertia);
            let driven = S::splat(joint.speed).max(idle - reach).min(idle + reach);
            driven.max(slowest.min(S::zero())).min(fastest.max(S::zero())) - spin
        })
    }
}
