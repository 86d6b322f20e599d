//! The motion of one rigid body, and its response to an impulse.

use std::ops::{Add, AddAssign};

use crate::math::{Lane, Quat, Scalar, Vec3};
use crate::physics::World;
use crate::physics::attachment::kernel::attachment_impulse;
use crate::physics::collider::kernel::Surface;

/// The fastest that an overlap is undone, in m/s.
pub const PARTING_SPEED: f64 = 0.5;
/// The hardest that an attachment pulls, in m/s². Any harder, and it would force one body through another.
pub const HARDEST_PULL: f64 = 200.0;
/// The rate at which a held body loses its spin, in 1/s, so that it does not swing wildly from the hand.
pub const HELD_DAMPING: f64 = 8.0;
/// A substep is an impact that its contacts did not foresee if it changes a body's path by this share of its thickness.
pub const UNFORESEEN: f64 = 0.25;
/// The share of its thickness that a body moves in such a substep. In the next, its contacts are found afresh.
pub const CAUTIOUS_MOVE: f64 = 0.1;
/// The [`Solid::footing`] of a collider, and so the most bodies through which it can be passed on.
pub const FIRMEST: u32 = 32;
/// Rounds of fixed-point iteration for the implicit midpoint rule. Each gains a factor of the angle turned in a substep.
pub const MIDPOINT_ROUNDS: u32 = 3;

/// What a rigid body keeps from one step to the next. Its frame has its centre of mass and its principal axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Kinematics<S = f64> {
    pub position: Vec3<S>,
    pub orientation: Quat<S>,
    pub twist: Twist<S>,
}

/// A linear and an angular velocity, about the world's axes. Also a linear and an angular impulse.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Twist<S = f64> {
    pub linear: Vec3<S>,
    pub angular: Vec3<S>,
}

/// An inverse mass, and an inverse inertia tensor about the world's axes. Both are zero for what cannot be moved.
#[derive(Clone, Copy, Debug)]
pub struct InverseMass<S> {
    pub linear: S,
    pub angular: [Vec3<S>; 3],
}

/// A rigid body, or a collider, as it is at the start of a substep.
#[derive(Clone, Copy, Debug)]
pub struct Solid<S> {
    pub surface: Surface<S>,
    /// From the centre of mass of its [compound](super::compound) to its own centre.
    pub offset: Vec3<S>,
    /// Within a substep it is about the compound's centre of mass, as `before` and `w` are. Otherwise it is about its own.
    pub twist: Twist<S>,
    /// Its twist before anything acted on it in this substep. A bounce reverses that.
    pub before: Twist<S>,
    pub w: InverseMass<S>,
    /// How far the farthest point of its surface is from its centre, in metres.
    pub radius: S,
    /// See [`Shape::thickness`](super::body::Shape::thickness).
    pub thickness: S,
    /// The sum of its contacts' weights, by which they share out its mass.
    pub load: S,
    /// [`FIRMEST`] in a collider, and one less in a body than in whatever it is pressed deep into. Otherwise 0.
    pub footing: u32,
}

/// An attachment that draws a point of a body, given in the body's frame, towards a goal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hold {
    pub body: u32,
    pub point: Vec3<f64>,
    pub goal: Vec3<f64>,
    pub reach: f64,
}

impl<S: Scalar> Kinematics<S> {
    pub fn cast<T: Scalar>(&self) -> Kinematics<T> {
        Kinematics {
            position: self.position.cast(),
            orientation: self.orientation.wide().into(),
            twist: self.twist.cast(),
        }
    }
}

impl<L: Lane> Twist<L> {
    #[inline(always)]
    pub fn zero() -> Self {
        Self { linear: Vec3::zero(), angular: Vec3::zero() }
    }

    #[inline(always)]
    pub fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
        Self { linear: Vec3::select(mask, yes.linear, no.linear), angular: Vec3::select(mask, yes.angular, no.angular) }
    }

    /// An impulse that acts at `arm` from the centre.
    #[inline(always)]
    pub fn impulse(impulse: Vec3<L>, arm: Vec3<L>) -> Self {
        Self { linear: impulse, angular: arm.cross(impulse) }
    }

    /// The velocity of the point at `arm` from the centre.
    #[inline(always)]
    pub fn at(&self, arm: Vec3<L>) -> Vec3<L> {
        self.linear + self.angular.cross(arm)
    }

    /// The same motion, about the point at `arm` from the centre.
    #[inline(always)]
    pub fn shifted(&self, arm: Vec3<L>) -> Self {
        Self { linear: self.at(arm), angular: self.angular }
    }

    /// The reaction to this impulse, on a body whose centre is `apart` behind that of the first.
    #[inline(always)]
    pub fn reaction(&self, apart: Vec3<L>) -> Self {
        Self { linear: -self.linear, angular: -(self.angular + apart.cross(self.linear)) }
    }

    #[inline(always)]
    pub fn times(&self, factor: L) -> Self {
        Self { linear: self.linear * factor, angular: self.angular * factor }
    }

    /// A bound on the speed of any point within `radius` of the centre.
    #[inline(always)]
    pub fn speed(&self, radius: L) -> L {
        self.linear.length() + self.angular.length() * radius
    }
}

impl<S: Scalar> Twist<S> {
    pub fn cast<T: Scalar>(&self) -> Twist<T> {
        Twist { linear: self.linear.cast(), angular: self.angular.cast() }
    }
}

impl<L: Lane> Add for Twist<L> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { linear: self.linear + other.linear, angular: self.angular + other.angular }
    }
}

impl<L: Lane> AddAssign for Twist<L> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<L: Lane> InverseMass<L> {
    /// That of a particle, or with zero, that of a collider.
    pub fn of_point(linear: L) -> Self {
        Self { linear, angular: [Vec3::zero(); 3] }
    }

    /// `moments` are the inverse moments of inertia about the principal `axes`.
    pub fn new(linear: L, moments: Vec3<L>, [x, y, z]: [Vec3<L>; 3]) -> Self {
        let column = |of: fn(Vec3<L>) -> L| x * (of(x) * moments.x) + y * (of(y) * moments.y) + z * (of(z) * moments.z);
        Self { linear, angular: [column(|axis| axis.x), column(|axis| axis.y), column(|axis| axis.z)] }
    }

    #[inline(always)]
    pub fn times(&self, factor: L) -> Self {
        let [x, y, z] = self.angular;
        Self { linear: self.linear * factor, angular: [x * factor, y * factor, z * factor] }
    }

    /// The spin that an angular impulse adds.
    #[inline(always)]
    pub fn turn(&self, impulse: Vec3<L>) -> Vec3<L> {
        self.angular[0] * impulse.x + self.angular[1] * impulse.y + self.angular[2] * impulse.z
    }

    /// The twist that an impulse adds.
    #[inline(always)]
    pub fn response(&self, impulse: Twist<L>) -> Twist<L> {
        Twist { linear: impulse.linear * self.linear, angular: self.turn(impulse.angular) }
    }

    /// The generalised inverse mass of the point at `arm` along `direction`, times the square of its length.
    #[inline(always)]
    pub fn along(&self, direction: Vec3<L>, arm: Vec3<L>) -> L {
        let lever = arm.cross(direction);
        self.linear * direction.dot(direction) + lever.dot(self.turn(lever))
    }
}

impl<S: Scalar> Solid<S> {
    /// The radius without the rounding. A sphere that turns stays the same shape, so it has none.
    #[inline(always)]
    pub fn core_radius(&self) -> S {
        self.radius - self.surface.rounding
    }

    /// Its twist about its own centre, within a substep.
    #[inline(always)]
    pub fn own_twist(&self) -> Twist<S> {
        self.twist.shifted(self.offset)
    }

    /// Half the size of its bounding box along the world's axes.
    pub fn extent(&self) -> Vec3<S> {
        let Surface { axes, half_size, rounding, .. } = self.surface;
        let [x, y, z] = axes.map(|axis| axis.map(S::abs));
        (x * half_size.x + y * half_size.y + z * half_size.z).map(|half| half + rounding)
    }

    /// What an attachment adds to its twist in a substep.
    pub fn pulled(&self, world: &World<S>, hold: &Hold) -> Twist<S> {
        let point = self.surface.world_from_local(hold.point.cast());
        let (gap, arm) = (hold.goal.cast() - self.surface.centre - point, point + self.offset);
        let wanted = attachment_impulse(gap, S::splat(hold.reach), self.twist.at(arm), world.inverse_h);
        let impulse = wanted * wanted.dot(wanted).div_or_zero(self.w.along(wanted, arm));
        let share = (world.h * S::splat(HARDEST_PULL)).div_or_zero(impulse.length() * self.w.linear).min(S::splat(1.0));
        let mut change = self.w.response(Twist::impulse(impulse * share, arm));
        change.angular -= self.twist.angular * (world.h * S::splat(HELD_DAMPING)).min(S::splat(1.0));
        change
    }

    /// The share of its path that it covers in this substep. It is 1 unless an impact has just sent it a new way.
    pub fn share_of_path(&self, h: S) -> S {
        let radius = self.core_radius();
        let change = (self.twist + self.before.times(S::splat(-1.0))).shifted(self.offset);
        if (change.speed(radius) * h).less(self.thickness * S::splat(UNFORESEEN)) {
            return S::splat(1.0);
        }
        (self.thickness * S::splat(CAUTIOUS_MOVE)).div_or_zero(self.own_twist().speed(radius) * h).min(S::splat(1.0))
    }
}

/// The orientation and the spin of a body that has turned freely for `h` seconds. `moments` are its inverse moments of
/// inertia.
///
/// This is the implicit midpoint rule on Euler's equations, which keeps both energy and angular momentum. In the
/// body's own frame their coefficients are at most 1, so it is stable however slender the body.
pub fn turn_freely<S: Scalar>(orientation: Quat<S>, spin: Vec3<S>, moments: Vec3<S>, h: S) -> (Quat<S>, Vec3<S>) {
    let inertia = moments.map(|each| S::splat(1.0) / each);
    let scaled = |vector: Vec3<S>, by: Vec3<S>| vector.zip(by, |one, other| one * other);
    let coefficients = scaled(Vec3::new(inertia.y - inertia.z, inertia.z - inertia.x, inertia.x - inertia.y), moments);
    let start = orientation.inverse().rotate(spin);
    // The iteration would not converge at over a radian a substep, so the gyroscopic term slows down there.
    let half = S::splat(0.5) * h.min(S::splat(1.0).div_or_zero(spin.length()));
    let mut middle = start;
    for _ in 0..MIDPOINT_ROUNDS {
        let Vec3 { x, y, z } = middle;
        middle = start + scaled(Vec3::new(y * z, z * x, x * y), coefficients) * half;
    }
    let turned = (orientation * Quat::cayley(middle * h)).normalised();
    // Only the change is rotated back, or the rounding in each rotation would make the spin drift.
    (turned, spin + (orientation.rotate(middle - start) + turned.rotate(middle - start)))
}

/// The vector scaled to a length of 1, or zero if it has no length.
#[inline(always)]
pub fn unit<L: Lane>(vector: Vec3<L>) -> Vec3<L> {
    vector * L::splat(1.0).div_or_zero(vector.length())
}
