//! How liquid meets solids: colliders, and *balls*, which are grains of its own size class or a larger one.
//!
//! A solid adds to a particle's density the integral of W over its volume, as if it were full of liquid, and a ball
//! takes the reaction to the pressure. So a ball displaces its own volume, whatever its size, and momentum is conserved.

use std::f64::consts::PI;

use super::kernel::{Density, MOST_DIFFUSION, Party, REST_DENSITY, SUPPORT, Term, diffusion, flow, liquid_term};
use crate::math::{Lane, Vec3};
use crate::physics::World;
use crate::physics::collider::kernel::Gap;
use crate::physics::contact::kernel::{Contact, ContactMaterial, Response};
use crate::physics::integrate::surroundings::Surroundings;

/// The integral of W over all space, in cubic spacings.
pub const KERNEL_VOLUME: f64 = 4.136_131;
/// How much farther off a collider counts than it is, in spacings. A wall then adds about what the lattice behind it
/// would, so that liquid has the same depth in a narrow tank as in a wide one.
pub const WALL_SETBACK: f64 = 0.04;
/// The fraction of its radius at which a particle of liquid has hard contact with a ball. Pressure holds it off
/// before that. At a full radius, the liquid would set in layers round the ball.
pub const CORE: f64 = 0.3;
/// The strength of [`Exchange::lift`]. With half as much, small balls stay on the floor.
pub const WALL_LIFT: f64 = 4.0;
/// A floor pulls down a ball that sinks, with this fraction of the lift that it would give. The last layers of particles
/// lie flat on the floor, and would otherwise bear the ball up.
pub const FLOOR_PULL: f64 = 0.25;
/// Nearer to a ball's centre than this fraction of the support, its integral is lost in rounding, and is held constant.
pub const NEAREST: f64 = 0.15;

/// How far from a ball's surface a particle acts on it. `wetness` is 1 for liquid, and 0 gives the radius.
#[inline(always)]
pub fn ball_range<L: Lane>(radius: L, wetness: L) -> L {
    radius * (L::splat(1.0) + wetness * L::splat(2.0 * SUPPORT - 1.0))
}

/// How far from a ball's surface a particle has hard contact with it. `wetness` is as for [`ball_range`].
#[inline(always)]
pub fn ball_reach<L: Lane>(radius: L, wetness: L) -> L {
    radius * (L::splat(1.0) - wetness * L::splat(1.0 - CORE))
}

/// How far apart two particles of one size class can be and still act on each other.
#[inline(always)]
pub fn range<L: Lane>(own: &ContactMaterial<L>, other: &ContactMaterial<L>) -> L {
    L::select(
        (own.wetness * other.wetness).is_positive(),
        (own.radius + other.radius) * L::splat(SUPPORT),
        ball_range(own.radius, own.wetness) + ball_range(other.radius, other.wetness),
    )
}

/// The distance at which two particles of one size class have hard contact, if one at least is a grain.
#[inline(always)]
pub fn pair_reach<L: Lane>(own: &ContactMaterial<L>, other: &ContactMaterial<L>) -> L {
    ball_reach(own.radius, own.wetness) + ball_reach(other.radius, other.wetness)
}

/// Integrals of W, as fractions of its whole, for a plane at `z` supports from the particle: over the plane, over the
/// half-space beyond it, and of z over that half-space.
#[inline(always)]
fn beyond_plane<L: Lane>(z: L) -> [L; 3] {
    let one = L::splat(1.0);
    let q = z.abs().min(one);
    let square = (one - q) * (one - q);
    let fifth = square * square * (one - q);
    let sixth = fifth * (one - q);
    let plane = fifth * (L::splat(1.5) + q * (L::splat(7.5) + q * L::splat(12.0)));
    let tail = sixth * (L::splat(0.5) + L::splat(1.5) * q * (one + q));
    let moment =
        L::splat(5.0 / 48.0) + q * (L::splat(5.0 / 8.0) + q * (L::splat(23.0 / 16.0) + q * L::splat(4.0 / 3.0)));
    [plane, L::select(z.less(L::zero()), one - tail, tail), sixth * moment]
}

/// The integral of W over a `ball` of that radius at a `distance`, and its slope, for a particle of this `radius`.
#[inline(always)]
pub(super) fn weigh_ball<L: Lane>(distance: L, ball: L, radius: L) -> (L, L) {
    let per_support = L::splat(0.5 / SUPPORT) / radius;
    let ball = ball * per_support;
    let apart = (distance * per_support).max(L::splat(NEAREST));
    let near = beyond_plane(apart - ball);
    let far = beyond_plane(apart + ball);
    let inverse = L::splat(1.0) / apart;
    let moment = (near[2] - far[2]) * inverse;
    let slope = (ball * (near[0] + far[0]) - moment) * inverse * per_support;
    ((near[1] - far[1] - moment) * L::splat(KERNEL_VOLUME), slope * L::splat(KERNEL_VOLUME))
}

/// What a ball adds to the density of a particle of liquid.
#[inline(always)]
pub fn ball_term<L: Lane>(contact: &Contact<L>, liquid: &Party<L>, ball: &Party<L>) -> Term<L> {
    let radius = liquid.material.radius;
    let (weight, slope) = weigh_ball(contact.span.length(), ball.material.radius, radius);
    // Mass splitting: every particle round the ball corrects it at once, which would shake a light one.
    let across = (ball.material.radius + radius) / (radius + radius);
    Term { weight, slope, square: slope * slope * (across * across * ball.w.div_or_zero(liquid.w)) }
}

/// What another particle of its size class adds to the density of a particle of liquid.
#[inline(always)]
pub fn pair_term<L: Lane>(contact: &Contact<L>, [own, other]: [&Party<L>; 2]) -> Term<L> {
    let liquid = liquid_term(contact, own.material.radius, other.material.radius);
    let is_ball = other.material.wetness.less(own.material.wetness);
    if !L::any(is_ball) {
        return liquid;
    }
    let ball = ball_term(contact, own, other);
    Term {
        weight: L::select(is_ball, ball.weight, liquid.weight),
        slope: L::select(is_ball, ball.slope, liquid.slope),
        square: L::select(is_ball, ball.square, liquid.square),
    }
}

/// What passes between a particle of liquid and a ball, as corrections to a particle of the liquid's mass.
#[derive(Clone, Copy, Debug)]
pub struct Exchange<L> {
    /// Pressure and viscous drag, on the party that the contact's normal points to. The other takes the opposite.
    pub response: Response<L>,
    /// The colliders' push on the ball. Part of a ball's integral lies within a collider that it is near, where no
    /// particle presses back, so without this the pressure on its other side would hold it there like a sucker.
    pub lift: Vec3<L>,
}

/// `shift` is the difference of the two displacements, in the same sense as the contact's vectors.
#[inline(always)]
pub fn exchange<L: Lane>(
    world: &World<L>,
    contact: &Contact<L>,
    shift: Vec3<L>,
    liquid: &Party<L>,
    ball: &Party<L>,
) -> Exchange<L> {
    let one = L::splat(1.0);
    let radius = liquid.material.radius;
    let pressure = &liquid.pressure;
    let (weight, slope) = weigh_ball(contact.span.length(), ball.material.radius, radius);
    let size = ball.material.radius / radius;
    // The liquid's density over the ball's. Drag that is stable for the liquid would overshoot on a light ball.
    let lightness = L::splat(PI / 6.0) * size * size * size * ball.w.div_or_zero(liquid.w);
    let stable = L::splat(MOST_DIFFUSION) / lightness.max(one);
    let drag = diffusion(world, liquid.material.viscosity, radius + radius).min(stable) * weight;

    let gravity = world.gravity;
    let upward = pressure.walls.dot(gravity).min(L::zero()).div_or_zero(gravity.dot(gravity));
    let walls =
        pressure.walls - gravity * L::select(lightness.less(one), upward * L::splat(1.0 + FLOOR_PULL), L::zero());
    Exchange {
        response: Response {
            push: contact.normal * (slope * pressure.push) - shift * drag,
            separation: contact.normal * (slope * pressure.separation),
        },
        lift: walls * (pressure.push * weight * L::splat(WALL_LIFT / REST_DENSITY)),
    }
}

/// What liquid does to the first of two particles of one size class. Between two grains it does nothing.
#[inline(always)]
pub fn pair_flow<L: Lane>(
    world: &World<L>,
    contact: &Contact<L>,
    shift: Vec3<L>,
    [own, other]: [&Party<L>; 2],
) -> Response<L> {
    let are_liquid = (own.material.wetness * other.material.wetness).is_positive();
    let mut response = Response::none();
    if L::any(are_liquid) {
        response = either(are_liquid, flow(world, contact, shift, [own, other]), response);
    }
    let is_mixed = (own.material.wetness - other.material.wetness).abs().is_positive();
    if L::any(is_mixed) {
        let is_liquid = own.material.wetness.is_positive();
        let liquid = either_party(is_liquid, own, other);
        let Exchange { response: Response { push, separation }, lift } =
            exchange(world, contact, shift, &liquid, &either_party(is_liquid, other, own));
        let share = own.w.div_or_zero(liquid.w);
        let push = Vec3::select(is_liquid, push, push + lift);
        response = either(is_mixed, Response { push: push * share, separation: separation * share }, response);
    }
    response
}

#[inline(always)]
fn either<L: Lane>(mask: L::Mask, yes: Response<L>, no: Response<L>) -> Response<L> {
    Response {
        push: Vec3::select(mask, yes.push, no.push),
        separation: Vec3::select(mask, yes.separation, no.separation),
    }
}

/// Selects those fields that [`exchange`] reads.
#[inline(always)]
fn either_party<L: Lane>(mask: L::Mask, yes: &Party<L>, no: &Party<L>) -> Party<L> {
    let mut party = *yes;
    party.w = L::select(mask, yes.w, no.w);
    party.material.radius = L::select(mask, yes.material.radius, no.material.radius);
    party.material.viscosity = L::select(mask, yes.material.viscosity, no.material.viscosity);
    party.pressure.push = L::select(mask, yes.pressure.push, no.pressure.push);
    party.pressure.separation = L::select(mask, yes.pressure.separation, no.pressure.separation);
    party.pressure.walls = Vec3::select(mask, yes.pressure.walls, no.pressure.walls);
    party
}

/// Adds a collider, as the half-space behind its nearest point, to the density that other `walls` give.
///
/// Each fills its share of what the others leave open, which counts the solid behind a square corner once. `travel` is
/// the particle's displacement, less the collider's.
#[inline(always)]
pub fn with_wall<L: Lane>(walls: Density<L>, gap: Gap<L>, travel: Vec3<L>, radius: L) -> Density<L> {
    let per_support = L::splat(0.5 / SUPPORT) / radius;
    let [plane, beyond, _] = beyond_plane(gap.distance.max(L::zero()) * per_support + L::splat(WALL_SETBACK / SUPPORT));
    let open = L::splat(KERNEL_VOLUME) - walls.sum;
    let slope = gap.normal * (plane * open * per_support);
    let left = L::splat(1.0) - beyond;
    Density {
        sum: walls.sum + beyond * open,
        gradient: walls.gradient * left + slope,
        growth: walls.growth * left - slope.dot(travel),
        ..walls
    }
}

/// What all colliders add to the density of a particle, where its substep would end.
#[inline(always)]
pub fn weigh_walls<L: Lane>(
    around: &Surroundings<L>,
    substep: u32,
    position: Vec3<L>,
    displacement: Vec3<L>,
    radius: L,
) -> Density<L> {
    let mut walls = Density::none();
    for surface in around.surfaces(substep + 1) {
        let (gap, drift) = around.gap_to(surface, position, displacement, radius * L::splat(2.0 * SUPPORT));
        walls = with_wall(walls, gap, displacement - drift * around.world.h, radius);
    }
    walls
}
