//! Particles against colliders.

use super::integrate::correct;
use super::{Motion, World};
use crate::math::{Lane, Vec3};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// The half-space under the second axis.
    Plane,
    /// A rounded box. With no size it is a sphere, and with only a height a capsule.
    Solid,
    /// Everything outside a rounded box.
    Hollow,
}

#[derive(Clone, Copy, Debug)]
pub struct Surface<L> {
    pub form: Form,
    /// Whether it is a plane that faces straight up.
    pub is_floor: bool,
    pub centre: Vec3<L>,
    pub axes: [Vec3<L>; 3],
    pub half_size: Vec3<L>,
    pub rounding: L,
    pub friction: L,
    pub restitution: L,
}

impl Surface<f64> {
    pub fn cast<L: Lane>(&self) -> Surface<L> {
        Surface {
            form: self.form,
            is_floor: self.is_floor,
            centre: self.centre.cast(),
            axes: self.axes.map(Vec3::cast),
            half_size: self.half_size.cast(),
            rounding: L::splat(self.rounding),
            friction: L::splat(self.friction),
            restitution: L::splat(self.restitution),
        }
    }
}

/// The signed distance to a surface, negative in the solid, and the way out.
#[derive(Clone, Copy, Debug)]
pub struct Gap<L> {
    pub distance: L,
    pub normal: Vec3<L>,
}

/// The gap at `position + displacement`.
#[inline(always)]
pub fn gap<L: Lane>(surface: &Surface<L>, position: Vec3<L>, displacement: Vec3<L>) -> Gap<L> {
    let [across, up, along] = surface.axes;
    let offset = position - surface.centre;
    if surface.form == Form::Plane {
        return Gap { distance: up.dot(offset) + up.dot(displacement), normal: up };
    }
    let point = offset + displacement;
    let local = box_gap(Vec3::new(across.dot(point), up.dot(point), along.dot(point)), surface.half_size);
    let side = L::splat(if surface.form == Form::Hollow { -1.0 } else { 1.0 });
    Gap {
        distance: (local.distance - surface.rounding) * side,
        normal: (across * local.normal.x + up * local.normal.y + along * local.normal.z) * side,
    }
}

#[inline(always)]
fn box_gap<L: Lane>(point: Vec3<L>, half_size: Vec3<L>) -> Gap<L> {
    let (zero, one) = (L::zero(), L::splat(1.0));
    let beyond = point.map(L::abs) - half_size;
    let outside = beyond.map(|each| each.max(zero));
    let length = outside.length();
    let sideways = Vec3::select(beyond.x.less(beyond.z), Vec3::new(zero, zero, one), Vec3::new(one, zero, zero));
    let nearest_face = Vec3::select(beyond.y.less(beyond.x.max(beyond.z)), sideways, Vec3::new(zero, one, zero));
    let direction = Vec3::select(length.is_positive(), outside * one.div_or_zero(length), nearest_face);
    Gap {
        distance: length + beyond.x.max(beyond.y).max(beyond.z).min(zero),
        normal: direction.zip(point, |each, side| L::select(side.less(zero), -each, each)),
    }
}

/// A unit vector. Most scenes have a floor, and knowing that its normal is [`Up`] saves half of a particle's step.
pub trait Normal<L>: Copy {
    fn along(self, vector: Vec3<L>) -> L;
    fn times(self, amount: L) -> Vec3<L>;
}

#[derive(Clone, Copy)]
struct Up;

impl<L: Lane> Normal<L> for Up {
    #[inline(always)]
    fn along(self, vector: Vec3<L>) -> L {
        vector.y
    }
    /// Adding -0 changes nothing, so the compiler leaves that out.
    #[inline(always)]
    fn times(self, amount: L) -> Vec3<L> {
        Vec3::new(L::splat(-0.0), amount, L::splat(-0.0))
    }
}

impl<L: Lane> Normal<L> for Vec3<L> {
    #[inline(always)]
    fn along(self, vector: Self) -> L {
        self.dot(vector)
    }
    #[inline(always)]
    fn times(self, amount: L) -> Self {
        self * amount
    }
}

/// Moves a particle that starts a substep inside a collider to its surface. It gains no speed by this.
#[inline(always)]
pub fn extract<L: Lane>(surface: &Surface<L>, position: Vec3<L>, radius: L) -> Vec3<L> {
    if surface.is_floor {
        return position + Up.times((radius - (position.y - surface.centre.y)).max(L::zero()));
    }
    let gap = gap(surface, position, Vec3::zero());
    position + gap.normal * (radius - gap.distance).max(L::zero())
}

/// Stops a motion that would end inside a collider, with friction and restitution.
///
/// `incoming` is the velocity before the substep.
#[inline(always)]
pub fn collide<L: Lane>(
    world: &World<L>,
    surface: &Surface<L>,
    position: Vec3<L>,
    incoming: Vec3<L>,
    motion: Motion<L>,
    radius: L,
) -> Motion<L> {
    if surface.is_floor {
        let distance = (position.y - surface.centre.y) + motion.displacement.y;
        return push_out(world, surface, Up, radius - distance, incoming, motion);
    }
    let Gap { distance, normal } = gap(surface, position, motion.displacement);
    push_out(world, surface, normal, radius - distance, incoming, motion)
}

#[inline(always)]
fn push_out<L: Lane>(
    world: &World<L>,
    surface: &Surface<L>,
    normal: impl Normal<L>,
    depth: L,
    incoming: Vec3<L>,
    motion: Motion<L>,
) -> Motion<L> {
    let depth = depth.max(L::zero());
    // Without friction the rest costs less than a wrongly guessed branch.
    if L::any(surface.friction.is_positive()) && !L::any(depth.is_positive()) {
        return motion;
    }
    let stopped = correct(world, motion, push_with_friction(normal, depth, motion.displacement, surface.friction));

    let approach = -normal.along(incoming);
    let bounces = depth.is_positive() & world.resting_speed.less(approach);
    let kick = L::select(bounces, surface.restitution * approach - normal.along(stopped.velocity), L::zero());
    let rebound = push_with_friction(normal, kick, stopped.velocity, surface.friction);
    Motion { displacement: stopped.displacement, velocity: stopped.velocity + rebound }
}

/// A push along the normal, and as much against the sliding part of `travel` as Coulomb's law allows it.
#[inline(always)]
pub fn push_with_friction<L: Lane>(normal: impl Normal<L>, push: L, travel: Vec3<L>, friction: L) -> Vec3<L> {
    if !L::any(friction.is_positive()) {
        return normal.times(push);
    }
    let slide = travel - normal.times(normal.along(travel));
    let grip = (friction * push.max(L::zero())).div_or_zero(slide.length()).min(L::splat(1.0));
    normal.times(push) - slide * grip
}
