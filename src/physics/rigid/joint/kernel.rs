//! The impulses of one joint. They act where its ends start the substep, and make it hold where they will end it, as
//! in SHAKE. That keeps momentum, and a pendulum's energy.
//!
//! Only the *residual*, which is the gap that the joints' own rounds left, is closed in that way. Any other gap is
//! closed as an overlap is, without adding speed, or a contact that forced a joint open would load it like a catapult.
//! A joint to a particle cannot do that, since a particle takes its velocity from its move. It takes up the gap that
//! it starts with gradually, and any other at once.

use super::{Joint, JointForm};
use crate::math::{Scalar, Vec3};
use crate::physics::World;
use crate::physics::rigid::ROUNDS;
use crate::physics::rigid::kernel::{InverseMass, MIDPOINT_ROUNDS, Twist, unit};

/// A link pulls along the line that it starts on, unless it would turn from that to a cosine of less than this.
pub const STEADY_LINK: f64 = 0.9;
/// The share of a joint's gap that a substep closes.
pub const CLOSING: f64 = 0.8;
/// The fastest that it is closed, in m/s. It is over the speed at which bodies part, so a joint wins against an overlap.
pub const CLOSING_SPEED: f64 = 1.0;
/// The most that a motor makes up for, in radians, after it has been held back.
pub const MOST_LAG: f64 = 0.1;
/// The most that the [energy](JointMemory::energy) of a residual may grow by between substeps. At 1, joints would creep open.
pub const MOST_GAIN: f64 = 1.03;
/// The fastest that a hinge is turned back into line, in radians a second.
pub const ALIGNING_SPEED: f64 = 5.0;

/// What a joint carries from one substep to the next. All but `slack` is zero unless it is
/// [between solids](Joint::is_between_solids).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct JointMemory<S = f64> {
    /// The gap in metres, and a hinge's tilt in radians. The tilt is in the first side's frame, and so turns with it.
    pub residual: Twist<S>,
    /// How far a hinge is past its limit or its motor, in radians.
    pub lag: S,
    /// The kinetic energy that closing the residual in one substep would take, times 2 h².
    pub energy: S,
    /// How much of its first gap is left, in metres.
    pub slack: S,
}

impl<S: Scalar> JointMemory<S> {
    /// That of a new joint, which counts whatever gap it finds as slack.
    pub fn blank() -> Self {
        Self { residual: Twist::zero(), lag: S::zero(), energy: S::zero(), slack: S::splat(f32::MAX.into()) }
    }

    pub fn cast<T: Scalar>(&self) -> JointMemory<T> {
        let [lag, energy, slack] = [self.lag, self.energy, self.slack].map(|each| T::splat(each.into()));
        JointMemory { residual: self.residual.cast(), lag, energy, slack }
    }
}

/// A body, a particle or the world, at one end of a joint.
#[derive(Clone, Copy)]
pub struct Side<S> {
    pub centre: Vec3<S>,
    /// See [`Solid::offset`](crate::physics::rigid::kernel::Solid::offset).
    pub offset: Vec3<S>,
    pub axes: [Vec3<S>; 3],
    pub twist: Twist<S>,
    pub w: InverseMass<S>,
}

impl<S: Scalar> Side<S> {
    pub fn point(centre: Vec3<S>, velocity: Vec3<S>, w: S) -> Self {
        let twist = Twist { linear: velocity, angular: Vec3::zero() };
        Self {
            centre,
            offset: Vec3::zero(),
            axes: glam::DVec3::AXES.map(Into::into),
            twist,
            w: InverseMass::of_point(w),
        }
    }

    pub fn world_from_local(&self, Vec3 { x, y, z }: Vec3<S>) -> Vec3<S> {
        self.axes[0] * x + self.axes[1] * y + self.axes[2] * z
    }

    fn local_from_world(&self, vector: Vec3<S>) -> Vec3<S> {
        Vec3::new(self.axes[0].dot(vector), self.axes[1].dot(vector), self.axes[2].dot(vector))
    }

    /// The rotation vector of its turn in the substep, as [`turn_freely`](crate::physics::rigid::kernel::turn_freely) will
    /// find it. Without the gyroscopic term, a hinge would brake a rotor that is out of balance.
    fn turn(&self, h: S) -> Vec3<S> {
        let spin = self.twist.angular;
        let half = S::splat(0.5) * h.min(S::splat(1.0).div_or_zero(spin.length()));
        let mut middle = spin;
        for _ in 0..MIDPOINT_ROUNDS {
            middle = spin + self.w.turn(solve_symmetric(self.w.angular, middle).cross(middle)) * half;
        }
        middle * h
    }
}

/// How far a vector moves in a turn, by the Cayley transform.
fn moved_by<S: Scalar>(turn: Vec3<S>, vector: Vec3<S>) -> Vec3<S> {
    let first = turn.cross(vector);
    (first + turn.cross(first) * S::splat(0.5)) * (S::splat(4.0) / (S::splat(4.0) + turn.dot(turn)))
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

/// The impulses that hold a joint. All but the first is zero unless it is a hinge.
struct Impulses<S> {
    /// It adds no spin about the axis.
    locked: Twist<S>,
    /// It adds a unit of that spin, and its torque is the hinge's moment of `inertia`.
    turning: Twist<S>,
    inertia: S,
    /// The spin that is added where the hinge has no torque.
    free: S,
}

impl<S: Scalar> Impulses<S> {
    fn adding(&self, spin: S) -> Twist<S> {
        self.locked + self.turning.times(spin)
    }
}

/// A joint in one substep. Its impulses are those on the first side: a linear one at the joint, and a torque.
pub struct Posed<'a, S> {
    joint: &'a Joint,
    world: &'a World<S>,
    /// With the joint's share of their masses.
    sides: [Side<S>; 2],
    turns: [Vec3<S>; 2],
    arms: [Vec3<S>; 2],
    /// From the second end to the first as the substep starts, and how that changes in it.
    span: Vec3<S>,
    change: Vec3<S>,
}

impl<'a, S: Scalar> Posed<'a, S> {
    pub fn new(joint: &'a Joint, world: &'a World<S>, sides @ [a, b]: [Side<S>; 2]) -> Self {
        let points = [0, 1].map(|nth| sides[nth].world_from_local(joint.points[nth].cast()));
        let arms = [points[0] + a.offset, points[1] + b.offset];
        let turns = [a.turn(world.h), b.turn(world.h)];
        let turned = moved_by(turns[0], arms[0]) - moved_by(turns[1], arms[1]);
        Self {
            joint,
            world,
            sides: [0, 1].map(|nth| Side { w: sides[nth].w.times(S::splat(joint.splits[nth].into())), ..sides[nth] }),
            turns,
            arms,
            span: (a.centre - b.centre) + (points[0] - points[1]),
            change: (a.twist.linear - b.twist.linear) * world.h + turned,
        }
    }

    /// An impulse of the joint, as each side takes it about its centre.
    pub fn on_sides(&self, Twist { linear, angular }: Twist<S>) -> [Twist<S>; 2] {
        let about = |arm: Vec3<S>| Twist { linear, angular: arm.cross(linear) + angular };
        [about(self.arms[0]), about(self.arms[1]).times(S::splat(-1.0))]
    }

    /// Brings its memory into this substep, before the first round. A pre-roll keeps bodies still, so it takes up no slack.
    pub fn recall(&self, memory: &mut JointMemory<S>, is_pre_roll: bool) {
        if self.joint.is_between_solids() {
            // A joint is stiffer in some poses than in others, and must not gain energy by moving between them.
            let [energy, most] = [self.energy(self.residual(memory)), memory.energy * S::splat(MOST_GAIN)];
            if most.less(energy) {
                memory.residual = memory.residual.times((most / energy).sqrt());
            }
        } else {
            let speed = S::splat(if is_pre_roll { 0.0 } else { CLOSING_SPEED });
            let left = memory.slack.min(self.stretch().abs()) - speed * self.world.h;
            memory.slack = if self.joint.is_elastic() { S::zero() } else { left.max(S::zero()) };
        }
    }

    /// The impulse of one round. An elastic joint takes only one.
    pub fn solve(&self, memory: &JointMemory<S>) -> Twist<S> {
        let Self { joint, world, span, change, .. } = *self;
        let (early, slack) = (unit(span), memory.slack);
        match joint.form {
            JointForm::Ball | JointForm::Hinge if joint.is_between_solids() => {
                let found = self.impulses_for((self.residual(memory) + self.opening()).times(-world.inverse_h));
                found.adding(self.drive(memory.lag, &found))
            }
            JointForm::Ball | JointForm::Hinge => {
                self.hold((span - no_longer_than(span, slack) + change) * -world.inverse_h)
            }
            JointForm::Link => {
                let late = unit(span + change);
                let line = if S::splat(STEADY_LINK).less(early.dot(late)) { early } else { late };
                let taut = self.stretch() - self.stretch().max(-slack).min(slack);
                let gap = if joint.is_between_solids() { early.dot(memory.residual.linear) } else { taut };
                let softness = S::splat(joint.compliance) * world.softness_per_compliance;
                self.along(line, -(gap + self.growth()).div_or_zero(self.w_along(line) + softness) * world.inverse_h)
            }
            JointForm::Spring => {
                let pull =
                    S::splat(joint.stiffness) * self.stretch() * world.h + S::splat(joint.damping) * early.dot(change);
                self.along(early, -pull * world.force_share)
            }
        }
    }

    /// Notes the residual that the rounds have left.
    pub fn remember(&self, memory: &mut JointMemory<S>) {
        let mut residual = self.residual(memory);
        if self.joint.form == JointForm::Link {
            residual = self.along(unit(self.span + self.change), unit(self.span).dot(residual.linear) + self.growth());
        } else {
            residual += self.opening();
        }
        if self.joint.form == JointForm::Hinge {
            // It is what one more round would have turned the hinge back by.
            let next = self.impulses_for(residual.times(-self.world.inverse_h));
            memory.lag =
                (-self.drive(memory.lag, &next) * self.world.h).max(S::splat(-MOST_LAG)).min(S::splat(MOST_LAG));
        }
        memory.energy = self.energy(residual).max(S::zero());
        memory.residual = Twist { angular: self.sides[0].local_from_world(residual.angular), ..residual };
    }

    /// The impulse that closes the gap beyond the residual, and that the sides do not keep.
    pub fn close(&self, memory: &JointMemory<S>) -> Twist<S> {
        let rate = S::splat(CLOSING) * self.world.inverse_h;
        let (span, residual) = (self.span + self.change, self.residual(memory));
        let rest = S::splat(if self.joint.form == JointForm::Link { self.joint.rest } else { 0.0 });
        let [own, axis] = self.directions(self.joint.axes);
        let [most, swing] = [ALIGNING_SPEED, self.joint.swing].map(S::splat);
        let gap = Twist {
            linear: span - unit(span) * rest - residual.linear,
            angular: axis.cross(own) + self.opening().angular - residual.angular,
        };
        let least_seconds = (gap.linear.length() / S::splat(CLOSING_SPEED)).max(gap.angular.length() / most);
        let found = self.impulses_for(gap.times(-rate / (least_seconds * rate).max(S::splat(1.0))));
        let angle = self.angle() + axis.dot(self.turns[0] - self.turns[1]) - memory.lag;
        found.adding(found.free.max(((-swing - angle) * rate).min(most)).min(((swing - angle) * rate).max(-most)))
    }

    /// The remembered residual, about the world's axes.
    fn residual(&self, memory: &JointMemory<S>) -> Twist<S> {
        Twist { angular: self.sides[0].world_from_local(memory.residual.angular), ..memory.residual }
    }

    /// See [`JointMemory::energy`].
    fn energy(&self, residual: Twist<S>) -> S {
        let found = self.impulses_for(residual);
        let impulse = found.adding(found.free);
        impulse.linear.dot(residual.linear) + impulse.angular.dot(residual.angular)
    }

    /// How much the gap and a hinge's tilt grow in the substep. The tilt is as the first side sees it, so that a turn
    /// of both together changes nothing.
    fn opening(&self) -> Twist<S> {
        let axis = self.axis();
        let moved = moved_by(self.turns[1], axis);
        Twist { linear: self.change, angular: (moved + moved_by(-self.turns[0], axis + moved)).cross(axis) }
    }

    fn stretch(&self) -> S {
        self.span.length() - S::splat(self.joint.rest)
    }

    /// How much longer the span gets in the substep.
    fn growth(&self) -> S {
        let Self { span, change, .. } = *self;
        change.dot(span + span + change).div_or_zero(span.length() + (span + change).length())
    }

    /// It is zero unless the joint is a hinge.
    fn axis(&self) -> Vec3<S> {
        self.sides[1].world_from_local(self.joint.axes[1].cast())
    }

    fn along(&self, line: Vec3<S>, size: S) -> Twist<S> {
        Twist { linear: line * size, angular: Vec3::zero() }
    }

    fn w_along(&self, line: Vec3<S>) -> S {
        self.sides[0].w.along(line, self.arms[0]) + self.sides[1].w.along(line, self.arms[1])
    }

    fn directions(&self, local: [Vec3<f64>; 2]) -> [Vec3<S>; 2] {
        [0, 1].map(|nth| self.sides[nth].world_from_local(local[nth].cast()))
    }

    /// A hinge's angle from halfway between its limits.
    fn angle(&self) -> S {
        let [own, theirs] = self.directions(self.joint.zeros);
        self.axis().dot(theirs.cross(own)).atan2(theirs.dot(own))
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

    /// The impulses that add this twist, in the directions that the joint holds.
    fn impulses_for(&self, wanted: Twist<S>) -> Impulses<S> {
        let without_axis = |locked| Impulses { locked, turning: Twist::zero(), inertia: S::zero(), free: S::zero() };
        match self.joint.form {
            JointForm::Ball => without_axis(self.hold(wanted.linear)),
            JointForm::Hinge => {
                let axis = self.axis();
                let locked = self.weld(Twist { angular: wanted.angular - axis * axis.dot(wanted.angular), ..wanted });
                let turning = self.weld(Twist { linear: Vec3::zero(), angular: axis });
                let inertia = axis.dot(turning.angular);
                Impulses { locked, turning, inertia, free: -axis.dot(locked.angular).div_or_zero(inertia) }
            }
            JointForm::Link | JointForm::Spring => {
                let line = unit(self.span);
                without_axis(self.along(line, line.dot(wanted.linear).div_or_zero(self.w_along(line))))
            }
        }
    }

    /// The spin that a round adds about a hinge's axis, by its motor and its limits.
    fn drive(&self, lag: S, &Impulses { free, inertia, .. }: &Impulses<S>) -> S {
        let Self { joint, world, .. } = *self;
        let spin = self.axis().dot(self.turns[0] - self.turns[1]) * world.inverse_h;
        let reach = (S::splat(joint.torque / f64::from(ROUNDS)) * world.h).div_or_zero(inertia);
        let driven = (S::splat(joint.speed) - lag * world.inverse_h - spin).max(free - reach).min(free + reach);
        let [angle, swing] = [self.angle(), S::splat(joint.swing)];
        let [least, most] = [(-swing - angle).min((-lag).max(S::zero())), (swing - angle).max((-lag).min(S::zero()))];
        driven.max(least * world.inverse_h - spin).min(most * world.inverse_h - spin)
    }
}
