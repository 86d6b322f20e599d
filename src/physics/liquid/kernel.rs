//! The maths of position-based liquid (Macklin and Müller 2013).
//!
//! Pressure only pushes, so no artificial pressure is needed against clumping. A neighbour at distance r has the weight
//! W = (1 − r/H)³. The rest density is that of a cubic lattice of touching spheres, whose *spacing* is one diameter.

use std::f64::consts::TAU;

use crate::math::{Lane, Vec3};
use crate::physics::World;
use crate::physics::collider::kernel::Gap;
use crate::physics::contact::kernel::{Contact, ContactMaterial, Response};

/// The support radius H, in spacings.
pub const SUPPORT: f64 = 1.8;
/// The sum of W over the rest lattice. The next two are its sums of |H ∇W|² and of W r² / 6, with r in spacings.
pub const REST_DENSITY: f64 = 1.645_322;
pub const REST_SLOPES: f64 = 2.335_03;
pub const REST_SPREAD: f64 = 0.127_388;
/// The fraction of its density error that a particle corrects in a substep. It is under 1 since all correct at once.
pub const RELAXATION: f64 = 0.4;
/// Excess density beyond this fraction of the rest density moves positions alone, so that a crowd does not explode.
pub const MOST_COMPRESSION: f64 = 0.05;
/// The steepest density gradient towards a wall that a particle rests on, times the particle's radius.
pub const WALL_SLOPE: f64 = 0.3;
/// The peak attraction between two particles at a cohesion of 1, in m/s².
pub const COHESION: f64 = 40.0;

/// A particle's density as a running sum of W, with the gradients that its constraint needs.
#[derive(Clone, Copy, Debug)]
pub struct Density<L> {
    pub sum: L,
    pub gradient: Vec3<L>,
    /// The sum of the squared gradients with respect to each neighbour.
    pub squares: L,
    /// What this substep's displacements have added to the sum.
    pub growth: L,
}

impl<L: Lane> Density<L> {
    #[inline(always)]
    pub fn alone() -> Self {
        Self { sum: L::splat(1.0), gradient: Vec3::zero(), squares: L::zero(), growth: L::zero() }
    }
}

/// A particle's pressure, as the factors on a neighbour's |∇W| that give the [`Response`]'s push and separation.
pub type Pressure<L> = [L; 2];

/// How far apart two particles can be and still act on each other.
#[inline(always)]
pub fn range<L: Lane>(own: &ContactMaterial<L>, other: &ContactMaterial<L>) -> L {
    (own.radius + other.radius)
        * L::select((own.wetness + other.wetness).is_positive(), L::splat(SUPPORT), L::splat(1.0))
}

/// The weight W at a distance, and its slope |∇W|.
#[inline(always)]
fn weigh<L: Lane>(distance: L, spacing: L) -> (L, L) {
    let per_support = L::splat(1.0 / SUPPORT) / spacing;
    let nearness = (L::splat(1.0) - distance * per_support).max(L::zero());
    (nearness * nearness * nearness, nearness * nearness * (L::splat(3.0) * per_support))
}

/// A particle's volume, relative to that of a particle of the pair's mean radius.
#[inline(always)]
fn bulk<L: Lane>(radius: L, spacing: L) -> L {
    let ratio = (radius + radius) / spacing;
    ratio * ratio * ratio
}

/// Adds a neighbour to the density; `own` and `other` are radii. Grains count too, which gives them buoyancy.
#[inline(always)]
pub fn with_neighbour<L: Lane>(density: Density<L>, contact: &Contact<L>, own: L, other: L) -> Density<L> {
    let ((weight, slope), bulk) = (weigh(own + other - contact.overlap, own + other), bulk(other, own + other));
    Density {
        sum: density.sum + weight * bulk,
        gradient: density.gradient + contact.normal * (slope * bulk),
        squares: density.squares + (slope * bulk) * (slope * bulk),
        growth: density.growth + (contact.start - contact.span).dot(contact.normal) * (slope * bulk),
    }
}

/// Adds a wall to the density, as one more layer of particles. Without it the liquid would crowd there, and lose 8% of
/// its depth.
///
/// `travel` is the particle's displacement, less the wall's.
#[inline(always)]
pub fn with_wall<L: Lane>(density: Density<L>, gap: Gap<L>, travel: Vec3<L>, radius: L) -> Density<L> {
    let one = L::splat(1.0);
    let per_support = L::splat(0.5 / SUPPORT) / radius;
    let share = ((gap.distance.max(L::zero()) + radius) * per_support).min(one);
    let cube = (one - share) * (one - share) * (one - share) * L::splat(TAU * SUPPORT * SUPPORT);
    let slope = gap.normal * (cube * share * per_support);
    Density {
        sum: density.sum + cube * (one - share) * (L::splat(0.05) + share * L::splat(0.2)),
        gradient: density.gradient + slope,
        growth: density.growth - slope.dot(travel),
        ..density
    }
}

/// The walls' response to a particle's pressure, as from its mirror image. Without it a film would stand on the walls.
#[inline(always)]
pub fn off_walls<L: Lane>(walls: Density<L>, [push, separation]: Pressure<L>) -> Response<L> {
    Response { push: walls.gradient * (push + push), separation: walls.gradient * (separation + separation) }
}

/// Returns a particle's pressure and its new compression.
///
/// As for a [pair](crate::physics::contact::kernel::Memory::compression), the compression is the part of the excess
/// density that came from particles moving together. Only that part adds velocity, so particles that start too close,
/// or are born so, part gently.
#[inline(always)]
pub fn pressure_of<L: Lane>(world: &World<L>, density: Density<L>, radius: L, compression: L) -> (Pressure<L>, L) {
    let support = radius * L::splat(2.0 * SUPPORT);
    let at_rest = L::splat(REST_SLOPES) / (support * support);
    let stiffness = (density.gradient.dot(density.gradient) + density.squares).max(at_rest);
    let excess = density.sum - L::splat(REST_DENSITY);

    // Velocities carry over, so this substep's growth is also the last one's, but for what gravity has added.
    let from_gravity = world.resting_speed * world.h * L::splat(WALL_SLOPE) / radius;
    let most = L::splat(MOST_COMPRESSION * REST_DENSITY);
    let compression =
        (compression + density.growth + from_gravity).min(excess - density.growth).min(most).max(L::zero());

    let springy = (compression + density.growth).min(excess).min(most).max(L::zero());
    let scale = L::splat(RELAXATION) / stiffness;
    ([springy * scale, (excess.max(L::zero()) - springy) * scale], compression)
}

/// The greatest kinematic viscosity that a substep of `h` seconds can apply, in m²/s.
pub fn most_viscosity(radius: f64, h: f64) -> f64 {
    REST_SPREAD * (2.0 * radius).powi(2) / h
}

/// What pressure, viscosity and cohesion do to the first of two particles of equal mass.
#[inline(always)]
pub fn flow<L: Lane>(
    world: &World<L>,
    contact: &Contact<L>,
    shift: Vec3<L>,
    [own, other]: [&ContactMaterial<L>; 2],
    pressures: [Pressure<L>; 2],
) -> Response<L> {
    let spacing = own.radius + other.radius;
    let one = L::splat(1.0);
    let (weight, slope) = weigh(spacing - contact.overlap, spacing);
    let bulks = [bulk(other.radius, spacing), bulk(own.radius, spacing)];
    let push = slope * (pressures[0][0] * bulks[0] + pressures[1][0] * bulks[1]);
    let separation = slope * (pressures[0][1] * bulks[0] + pressures[1][1] * bulks[1]);

    let diffusion = own.viscosity.max(other.viscosity) * world.h / (L::splat(REST_SPREAD) * (spacing * spacing));
    // Cohesion is a parabola from touching to the support's edge, and repels nearer in (after Akinci and others 2013).
    let out = (-contact.overlap / (spacing * L::splat(SUPPORT - 1.0))).min(one);
    let hump = (L::splat(4.0) * out * (one - out)).max(-one);
    let pull = own.cohesion.min(other.cohesion) * hump * (L::splat(COHESION) * (world.h * world.h));
    Response {
        push: contact.normal * (push - pull) - shift * (diffusion.min(one) * weight),
        separation: contact.normal * separation,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_constants_are_the_sums_over_the_lattice() {
        let distances =
            (0..125).map(|nth| (glam::UVec3::new(nth % 5, nth / 5 % 5, nth / 25).as_dvec3() - 2.0).length());
        let sum = |term: fn(f64, (f64, f64)) -> f64| distances.clone().map(|r| term(r, weigh(r, 1.0))).sum::<f64>();
        assert!((sum(|_, (weight, _)| weight) - REST_DENSITY).abs() < 1e-6);
        assert!((sum(|_, (_, slope)| (slope * SUPPORT).powi(2)) - 9.0 - REST_SLOPES).abs() < 1e-5);
        assert!((sum(|r, (weight, _)| weight * r * r / 6.0) - REST_SPREAD).abs() < 1e-6);
    }
}
