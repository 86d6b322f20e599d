//! Position-based liquid (Macklin and Müller 2013). It only pushes, so it needs no artificial pressure against clumps.
//!
//! A neighbour at distance r weighs W = (1 − r/H)³. The liquid rests at the density of a cubic lattice of touching spheres.

use std::f64::consts::TAU;

use crate::math::{Lane, Vec3};
use crate::physics::World;
use crate::physics::collider::kernel::Gap;
use crate::physics::contact::kernel::{Contact, ContactMaterial, Response};

/// H, in spacings.
pub const SUPPORT: f64 = 1.8;
/// Sums over that lattice, in spacings: of W, of |H ∇W|², and of W r² / 6.
pub const REST_DENSITY: f64 = 1.645_322;
pub const REST_SLOPES: f64 = 2.335_03;
pub const REST_SPREAD: f64 = 0.127_388;
/// Every particle corrects its density at once, so each may take only a share.
pub const RELAXATION: f64 = 0.4;
/// Compression past this moves positions alone, so that a crowd does not explode.
pub const SPRINGY: f64 = 0.05;
/// The slope of the density towards a wall that a particle rests on, at most, times the particle's radius.
pub const WALL_SLOPE: f64 = 0.3;
/// The pull between two particles at a cohesion of 1, in m/s².
pub const COHESION: f64 = 40.0;

/// A particle's density so far, in W, and how that changes as particles move.
#[derive(Clone, Copy, Debug)]
pub struct Density<L> {
    pub sum: L,
    pub gradient: Vec3<L>,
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

/// The multiples of a neighbour's slope by which a particle pushes it, and shoves it.
pub type Pressure<L> = [L; 2];

/// How far apart two particles can be and still act on each other.
#[inline(always)]
pub fn range<L: Lane>(own: &ContactMaterial<L>, other: &ContactMaterial<L>) -> L {
    (own.radius + other.radius)
        * L::select((own.wetness + other.wetness).is_positive(), L::splat(SUPPORT), L::splat(1.0))
}

/// W, and how fast it falls.
#[inline(always)]
fn weigh<L: Lane>(distance: L, spacing: L) -> (L, L) {
    let per_support = L::splat(1.0 / SUPPORT) / spacing;
    let nearness = (L::splat(1.0) - distance * per_support).max(L::zero());
    (nearness * nearness * nearness, nearness * nearness * (L::splat(3.0) * per_support))
}

/// A particle's volume, against that of one of the pair's mean size.
#[inline(always)]
fn bulk<L: Lane>(radius: L, spacing: L) -> L {
    let ratio = (radius + radius) / spacing;
    ratio * ratio * ratio
}

/// A grain takes up room as a liquid particle does, and that is what floats it.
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

/// A wall counts as one more layer of particles. Without it the liquid would crowd there, and lose 8% of its depth.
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

/// The walls push back as the particle's mirror image would. Otherwise a film would be left standing on them.
#[inline(always)]
pub fn off_walls<L: Lane>(walls: Density<L>, [push, separation]: Pressure<L>) -> Response<L> {
    Response { push: walls.gradient * (push + push), separation: walls.gradient * (separation + separation) }
}

/// A particle's pressure, and its new compression.
///
/// As for a [pair](super::contact::Memory::compression), the compression is the part of the excess density that came from
/// running together. Only that part gives speed, so particles that start too close, or are born so, part gently.
#[inline(always)]
pub fn pressure_of<L: Lane>(world: &World<L>, density: Density<L>, radius: L, compression: L) -> (Pressure<L>, L) {
    let support = radius * L::splat(2.0 * SUPPORT);
    let at_rest = L::splat(REST_SLOPES) / (support * support);
    let stiffness = (density.gradient.dot(density.gradient) + density.squares).max(at_rest);
    let excess = density.sum - L::splat(REST_DENSITY);

    // Velocities carry over, so this substep's growth is also the last one's, but for what gravity has added.
    let from_gravity = world.resting_speed * world.h * L::splat(WALL_SLOPE) / radius;
    let most = L::splat(SPRINGY * REST_DENSITY);
    let compression =
        (compression + density.growth + from_gravity).min(excess - density.growth).min(most).max(L::zero());

    let springy = (compression + density.growth).min(excess).min(most).max(L::zero());
    let scale = L::splat(RELAXATION) / stiffness;
    ([springy * scale, (excess.max(L::zero()) - springy) * scale], compression)
}

/// The most viscosity that one substep can apply.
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
    // A hump from touching to the edge of the support, which turns to a push nearer in (after Akinci and others 2013).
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
