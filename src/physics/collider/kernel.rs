//! Collision of a particle with a collider: signed distance, depenetration, friction and restitution.

use super::deformation::ColliderMesh;
use super::hierarchy::Posed;
use super::mesh::{Instance, MeshGap, mesh_gap};
use crate::math::{Lane, Vec3};
use crate::physics::integrate::kernel::correct;
use crate::physics::{Motion, World};

/// The speed, in m/s, at which a coupled particle is moved out of an overlap. Moved out at once, it would crush its
/// neighbours, and they would fly apart.
pub const DEPENETRATION_SPEED: f64 = 1.5;
/// In m/s. A particle began the substep inside a collider if it is deeper than its own speed plus this could take it.
pub const PENETRATION_TOLERANCE: f64 = 0.1;
/// The share of its velocity relative to a collider that a particle loses in each substep while it is still inside.
/// This is soft enough for its neighbours to overrule its way out. Otherwise cloth would leave a box by opposite faces,
/// stretch, and snap back.
pub const DRAG_INSIDE: f64 = 0.5;
/// How much a long move out of a collider is tilted upwards. Without it, cloth through the very centre of a solid would
/// never choose a side.
pub const UPWARD_BIAS: f64 = 0.25;
/// The most walls of one mesh that a particle is pushed out of at once, as in the corner of a room.
pub const MOST_WALLS: u32 = 3;

/// The meshes of a model's colliders.
pub type Meshes = [ColliderMesh];

/// The kind of shape that a [`Surface`] has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// The half-space whose outward normal is the second axis.
    Plane,
    /// A rounded box. With no size it is a sphere, and with only a height a capsule.
    Solid,
    /// Everything outside a rounded box.
    Hollow,
    Mesh(Instance),
}

impl Form {
    /// Whether it is an obstacle: a shape with a far side, or with parts that can come between a cloth's vertices. A plane
    /// or a hollow leaves a convex space free, so whatever ends a substep in that space has passed through nothing.
    #[inline(always)]
    pub fn is_obstacle(self) -> bool {
        matches!(self, Self::Solid | Self::Mesh(_))
    }
}

/// A collider's shape, pose and material, as the kernels use them.
#[derive(Clone, Copy, Debug)]
pub struct Surface<L> {
    pub form: Form,
    /// Whether it is a plane that faces straight up.
    pub is_floor: bool,
    pub centre: Vec3<L>,
    pub axes: [Vec3<L>; 3],
    pub half_size: Vec3<L>,
    pub rounding: L,
    /// None if the surface is frictionless, which then costs nothing.
    pub friction: Option<L>,
    pub restitution: L,
    /// Its motion over the substep that ends in this pose. None if it never moves.
    pub drift: Option<SurfaceVelocity<L>>,
    /// How much of the step has passed in this pose, for a mesh that deforms.
    pub share: f32,
}

/// The linear and angular velocity of a moving surface.
#[derive(Clone, Copy, Debug)]
pub struct SurfaceVelocity<L> {
    pub velocity: Vec3<L>,
    /// About the centre, in radians a second.
    pub spin: Vec3<L>,
}

impl<L: Lane> Surface<L> {
    #[inline(always)]
    pub fn local_from_world(&self, vector: Vec3<L>) -> Vec3<L> {
        Vec3::new(self.axes[0].dot(vector), self.axes[1].dot(vector), self.axes[2].dot(vector))
    }

    #[inline(always)]
    pub fn world_from_local(&self, vector: Vec3<L>) -> Vec3<L> {
        self.axes[0] * vector.x + self.axes[1] * vector.y + self.axes[2] * vector.z
    }

    #[inline(always)]
    pub fn posed<'a>(&self, meshes: &'a Meshes, instance: Instance) -> Posed<'a> {
        let ColliderMesh { hierarchy, deformation, .. } = &meshes[instance.number as usize];
        Posed { hierarchy, deformation: deformation.as_deref(), share: self.share }
    }

    /// The velocity of the collider's own frame. A mesh may deform too.
    #[inline(always)]
    pub fn velocity_at(&self, position: Vec3<L>) -> Option<Vec3<L>> {
        let drift = self.drift?;
        Some(drift.velocity + drift.spin.cross(position - self.centre))
    }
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
            friction: self.friction.map(L::splat),
            restitution: L::splat(self.restitution),
            drift: self.drift.map(|drift| SurfaceVelocity { velocity: drift.velocity.cast(), spin: drift.spin.cast() }),
            share: self.share,
        }
    }
}

/// The signed distance to a surface, negative in the solid, and the outward normal.
#[derive(Clone, Copy, Debug)]
pub struct Gap<L> {
    pub distance: L,
    pub normal: Vec3<L>,
}

/// The gap at `position + displacement`, for any form but a mesh.
#[inline(always)]
pub fn gap<L: Lane>(surface: &Surface<L>, position: Vec3<L>, displacement: Vec3<L>) -> Gap<L> {
    let up = surface.axes[1];
    let offset = position - surface.centre;
    if surface.form == Form::Plane {
        return Gap { distance: up.dot(offset) + up.dot(displacement), normal: up };
    }
    let local = box_gap(surface.local_from_world(offset + displacement), surface.half_size);
    let side = L::splat(if surface.form == Form::Hollow { -1.0 } else { 1.0 });
    Gap { distance: (local.distance - surface.rounding) * side, normal: surface.world_from_local(local.normal) * side }
}

/// The gap to a mesh, in world space. See [`mesh_gap`] for `reach`.
#[inline(always)]
pub fn gap_to_mesh<L: Lane>(
    surface: &Surface<L>,
    meshes: &Meshes,
    instance: Instance,
    offset: Vec3<L>,
    radius: L,
    reach: L,
) -> MeshGap<L> {
    let mesh = surface.posed(meshes, instance);
    let local = mesh_gap(mesh, instance.sense(), surface.local_from_world(offset), radius, reach);
    let gap = Gap { normal: surface.world_from_local(local.gap.normal), ..local.gap };
    MeshGap { gap, velocity: surface.world_from_local(local.velocity), ..local }
}

/// The gap to a box about the origin, in its own frame.
#[inline(always)]
pub fn box_gap<L: Lane>(point: Vec3<L>, half_size: Vec3<L>) -> Gap<L> {
    let zero = L::zero();
    let one = L::splat(1.0);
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

/// A contact's unit normal. Most scenes have a floor, and knowing at compile time that its normal is [`Up`] saves half
/// of a particle's step.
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
    /// Adding -0 changes no float, so the compiler drops the additions to x and z.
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
pub fn extract<L: Lane>(surface: &Surface<L>, meshes: &Meshes, position: Vec3<L>, radius: L) -> Vec3<L> {
    if surface.is_floor {
        return position + Up.times((radius - (position.y - surface.centre.y)).max(L::zero()));
    }
    if let Form::Mesh(instance) = surface.form {
        let mut position = position;
        let mut goes_on = !L::zero().is_positive();
        for _ in 0..MOST_WALLS {
            let MeshGap { gap, is_in_crease, .. } =
                gap_to_mesh(surface, meshes, instance, position - surface.centre, radius, radius);
            let moves = goes_on & gap.distance.less(radius);
            position = Vec3::select(moves, position + gap.normal * (radius - gap.distance), position);
            goes_on = moves & (is_in_crease | gap.distance.less(L::zero()));
            if !L::any(goes_on) {
                break;
            }
        }
        return position;
    }
    let gap = gap(surface, position, Vec3::zero());
    let is_inside = gap.distance.less(radius);
    if !L::any(is_inside) {
        return position;
    }
    Vec3::select(is_inside, position + gap.normal * (radius - gap.distance), position)
}

/// Moves from `start` towards `goal` by at most `farthest`. A move that falls short is tilted by [`UPWARD_BIAS`].
#[inline(always)]
pub fn move_towards<L: Lane>(start: Vec3<L>, goal: Vec3<L>, farthest: L) -> Vec3<L> {
    let way = goal - start;
    let is_too_far = (farthest * farthest).less(way.dot(way));
    if !L::any(is_too_far) {
        return goal;
    }
    let way = way + Up.times((way.length() - farthest) * L::splat(UPWARD_BIAS));
    Vec3::select(is_too_far, start + way * farthest.div_or_zero(way.length()), goal)
}

/// A particle at the start of its substep, as [`collide`] needs it.
#[derive(Clone, Copy, Debug)]
pub struct Approach<L> {
    pub position: Vec3<L>,
    /// The velocity that a bounce reverses.
    pub velocity: Vec3<L>,
    pub radius: L,
    /// Whether it leaves colliders at [`DEPENETRATION_SPEED`], and so may still be inside one.
    pub may_be_inside: bool,
}

/// Stops a motion that would end inside a collider, with friction and restitution.
#[inline(always)]
pub fn collide<L: Lane>(
    world: &World<L>,
    surface: &Surface<L>,
    meshes: &Meshes,
    approach: Approach<L>,
    motion: Motion<L>,
) -> Motion<L> {
    let Approach { position, radius, .. } = approach;
    if surface.is_floor {
        let distance = (position.y - surface.centre.y) + motion.displacement.y;
        return push_out(world, surface, Up, radius - distance, approach, motion, None);
    }
    let drift = surface.velocity_at(position);
    if let Form::Mesh(instance) = surface.form {
        let mut motion = motion;
        let mut goes_on = !L::zero().is_positive();
        for _ in 0..MOST_WALLS {
            let offset = position - surface.centre + motion.displacement;
            let MeshGap { gap, velocity, is_in_crease } =
                gap_to_mesh(surface, meshes, instance, offset, radius, radius);
            let depth = L::select(goes_on, radius - gap.distance, L::zero());
            let drift = drift.unwrap_or(Vec3::zero()) + velocity;
            motion = push_out(world, surface, gap.normal, depth, approach, motion, Some(drift));
            goes_on = goes_on & is_in_crease & gap.distance.is_positive();
            if !L::any(goes_on) {
                break;
            }
        }
        return motion;
    }
    let Gap { distance, normal } = gap(surface, position, motion.displacement);
    push_out(world, surface, normal, radius - distance, approach, motion, drift)
}

/// Resolves a contact of this `depth`. `drift` is the surface's own velocity at the contact.
#[inline(always)]
fn push_out<L: Lane>(
    world: &World<L>,
    surface: &Surface<L>,
    normal: impl Normal<L>,
    depth: L,
    approach: Approach<L>,
    motion: Motion<L>,
    drift: Option<Vec3<L>>,
) -> Motion<L> {
    let mut depth = depth.max(L::zero());
    // On a frictionless floor, the rest of this function costs less than a mispredicted branch.
    if (surface.friction.is_some() || !surface.is_floor) && !L::any(depth.is_positive()) {
        return motion;
    }
    let drift = drift.unwrap_or(Vec3::zero());
    let travel = motion.displacement - drift * world.h;
    let mut push = push_with_friction(normal, depth, travel, surface.friction);
    if approach.may_be_inside {
        // A particle that began inside is only slowed, since a push would turn the rest of its depth into speed.
        let beyond = (depth - world.h * L::splat(PENETRATION_TOLERANCE)).max(L::zero());
        let began_inside = travel.dot(travel).less(beyond * beyond);
        push = Vec3::select(began_inside, travel * L::splat(-DRAG_INSIDE), push);
        depth = L::select(began_inside, L::zero(), depth);
    }
    let stopped = correct(world, motion, push);

    let closing = -normal.along(approach.velocity - drift);
    let leaving = stopped.velocity - drift;
    let bounces = depth.is_positive() & world.resting_speed.less(closing);
    let kick = L::select(bounces, surface.restitution * closing - normal.along(leaving), L::zero());
    let rebound = push_with_friction(normal, kick, leaving, surface.friction);
    Motion { displacement: stopped.displacement, velocity: stopped.velocity + rebound }
}

/// A push along the normal, plus as much friction against the tangential part of `travel` as Coulomb's law allows.
#[inline(always)]
pub fn push_with_friction<L: Lane>(normal: impl Normal<L>, push: L, travel: Vec3<L>, friction: Option<L>) -> Vec3<L> {
    let Some(friction) = friction else { return normal.times(push) };
    let slide = travel - normal.times(normal.along(travel));
    let share = (friction * push.max(L::zero())).div_or_zero(slide.length()).min(L::splat(1.0));
    normal.times(push) - slide * share
}
