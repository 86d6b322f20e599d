//! The impulses of one joint. They act where its ends start the substep, and make it hold where they will end it, as
//! in SHAKE. That keeps momentum, and a pendulum's energy.

use super::{Joint, JointForm};
use crate::math::{Scalar, Vec3};
use crate::physics::World;
use crate::physics::rigid::ROUNDS;
use crate::physics::rigid::kernel::{InverseMass, Twist, unit};

/// A link pulls along the line that it starts on, unless it would turn from that to a cosine of less than this.
pub const STEADY_LINK: f64 = 0.9;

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

    fn world_from_local(&self, vector: Vec3<f64>) -> Vec3<S> {
        let Vec3 { x, y, z } = vector.cast();
        self.axes[0] * x + self.axes[1] * y + self.axes[2] * z
    }

    /// How far a vector that turns with it changes in the substep, to second order.
    fn change_of(&self, vector: Vec3<S>, h: S) -> Vec3<S> {
        let turn = self.twist.angular * h;
        let first = turn.cross(vector);
        first + turn.cross(first) * S::splat(0.5)
    }
}

/// A joint's own copies of its two sides, and the sum of its impulses on each.
struct Copies<S> {
    sides: [Side<S>; 2],
    arms: [Vec3<S>; 2],
    sums: [Twist<S>; 2],
    h: S,
}

impl<S: Scalar> Copies<S> {
    fn apply(&mut self, impulse: Vec3<S>, torque: Vec3<S>) {
        for (nth, sign) in [S::splat(1.0), S::splat(-1.0)].into_iter().enumerate() {
            let own = Twist { linear: impulse, angular: self.arms[nth].cross(impulse) + torque }.times(sign);
            self.sums[nth] += own;
            self.sides[nth].twist += self.sides[nth].w.response(own);
        }
    }

    /// From the second end to the first at the start of the substep, and how that changes in it.
    fn span(&self) -> [Vec3<S>; 2] {
        let [a, b] = &self.sides;
        let turned = a.change_of(self.arms[0], self.h) - b.change_of(self.arms[1], self.h);
        [(a.centre - b.centre) + (self.arms[0] - self.arms[1]), (a.twist.linear - b.twist.linear) * self.h + turned]
    }

    /// Where a direction on each side points at the end of the substep.
    fn directions(&self, local: [Vec3<f64>; 2]) -> [Vec3<S>; 2] {
        [0, 1].map(|nth| {
            let now = self.sides[nth].world_from_local(local[nth]);
            now + self.sides[nth].change_of(now, self.h)
        })
    }

    /// The angular impulse that changes the relative spin by `change`.
    fn torque_for(&self, change: Vec3<S>) -> Vec3<S> {
        let response = self.sides[0].w.turn(change) + self.sides[1].w.turn(change);
        change * change.dot(change).div_or_zero(change.dot(response))
    }

    /// Brings the two ends together, with all three directions solved at once.
    fn close(&mut self) {
        let [start, change] = self.span();
        let wanted = (start + change) * (S::splat(-1.0) / self.h);
        // Scaled to about 1, so that the determinant stays within f32 for any mass.
        let scale = S::splat(1.0) / (self.sides[0].w.linear + self.sides[1].w.linear);
        let [x, y, z] = glam::DVec3::AXES.map(|axis| {
            let of =
                |nth: usize| self.sides[nth].w.response(Twist::impulse(axis.into(), self.arms[nth])).at(self.arms[nth]);
            (of(0) + of(1)) * scale
        });
        let solved = Vec3::new(y.cross(z).dot(wanted), z.cross(x).dot(wanted), x.cross(y).dot(wanted));
        self.apply(solved * scale.div_or_zero(x.dot(y.cross(z))), Vec3::zero());
    }

    fn hinge(&mut self, joint: &Joint) {
        let per_second = S::splat(1.0) / self.h;
        let axis = self.sides[1].world_from_local(joint.axes[1]);
        let spin = axis.dot(self.sides[0].twist.angular - self.sides[1].twist.angular);
        let drive = self.torque_for(axis * (S::splat(joint.speed) - spin));
        let most = S::splat(joint.torque / f64::from(ROUNDS)) * self.h;
        self.apply(Vec3::zero(), drive * most.div_or_zero(drive.length()).min(S::splat(1.0)));

        let [own, theirs] = self.directions(joint.zeros);
        let angle = axis.dot(theirs.cross(own)).atan2(theirs.dot(own));
        let swing = S::splat(joint.swing);
        self.apply(Vec3::zero(), self.torque_for(axis * ((angle.max(-swing).min(swing) - angle) * per_second)));

        let [own, theirs] = self.directions(joint.axes);
        self.apply(Vec3::zero(), self.torque_for(own.cross(theirs) * per_second));
    }
}

/// The impulses on a joint's two sides in one round. What is elastic acts in the first round alone.
pub fn solve_joint<S: Scalar>(
    world: &World<S>,
    joint: &Joint,
    sides: [Side<S>; 2],
    is_first_round: bool,
) -> [Twist<S>; 2] {
    let arms = [0, 1].map(|nth| sides[nth].world_from_local(joint.points[nth]));
    let sides = [0, 1].map(|nth| Side { w: sides[nth].w.times(S::splat(joint.splits[nth].into())), ..sides[nth] });
    let mut copies = Copies { sides, arms, sums: [Twist::zero(); 2], h: world.h };
    let [start, change] = copies.span();
    let rest = S::splat(joint.rest);
    match joint.form {
        JointForm::Ball => copies.close(),
        JointForm::Hinge => {
            copies.hinge(joint);
            copies.close();
        }
        JointForm::Link if is_first_round || joint.compliance == 0.0 => {
            let [early, late] = [unit(start), unit(start + change)];
            let line = if S::splat(STEADY_LINK).less(early.dot(late)) { early } else { late };
            let w = sides[0].w.along(line, arms[0]) + sides[1].w.along(line, arms[1]);
            let softness = S::splat(joint.compliance) * world.softness_per_compliance;
            let impulse = (rest - (start + change).length()).div_or_zero(w + softness) * world.inverse_h;
            copies.apply(line * impulse, Vec3::zero());
        }
        JointForm::Spring if is_first_round => {
            let line = unit(start);
            let stretch = S::splat(joint.stiffness) * (start.length() - rest) * world.h;
            copies.apply(
                line * (-(stretch + S::splat(joint.damping) * line.dot(change)) * world.force_share),
                Vec3::zero(),
            );
        }
        JointForm::Link | JointForm::Spring => {}
    }
    copies.sums
}
