//! Two things that touch: their overlap, and Coulomb friction that remembers where they stuck.
//!
//! Every contact is solved at once, from the same positions. Both parties work out the same numbers with opposite signs,
//! so momentum is kept.

use crate::math::random::in_cube;
use crate::math::{Lane, Vec3};

/// The [compression](Memory::compression) of a pair that does not touch.
pub const APART: f64 = 1e30;
/// A compression that no overlap exceeds.
pub const WHOLE_OVERLAP: f64 = 1e20;
/// The share of their reach by which two particles' overlap may outgrow their compression in a substep, and still all count
/// as compression. More than that means that depenetration has moved one into the other.
pub const OVERLAP_TOLERANCE: f64 = 0.002;
/// The share of a slip that one substep takes back. More would make a heap buzz.
pub const STICKING: f64 = 0.3;
/// Centres nearer than this share of their reach have no direction worth the name.
pub const COINCIDENT: f64 = 0.05;

/// What a body is made of, to whatever touches it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ContactMaterial<L> {
    pub radius: L,
    /// The root of its coefficient of friction. Two of them multiply to the geometric mean.
    pub friction_root: L,
    /// 1 for a liquid, and otherwise 0.
    pub wetness: L,
    pub viscosity: L,
    pub cohesion: L,
}

impl<T: Copy + Into<f64>> ContactMaterial<T> {
    #[inline(always)]
    pub fn cast<L: Lane>(&self) -> ContactMaterial<L> {
        ContactMaterial {
            radius: L::splat(self.radius.into()),
            friction_root: L::splat(self.friction_root.into()),
            wetness: L::splat(self.wetness.into()),
            viscosity: L::splat(self.viscosity.into()),
            cohesion: L::splat(self.cohesion.into()),
        }
    }
}

/// How two things lie. Vectors run from the other to this one.
#[derive(Clone, Copy, Debug)]
pub struct Contact<L> {
    /// Where the substep starts, and where it would end.
    pub start: Vec3<L>,
    pub span: Vec3<L>,
    pub normal: Vec3<L>,
    /// At the start, and at the end.
    pub earlier: L,
    pub overlap: L,
}

/// What a pair keeps for as long as it touches.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Memory<L> {
    /// The span at which friction holds it.
    pub anchor: Vec3<L>,
    /// The part of its overlap that it got by running in, as the last substep started. Only that part acts as a spring.
    /// The rest comes from a bad start, and is taken out of positions alone.
    pub compression: L,
}

impl<L: Lane> Memory<L> {
    #[inline(always)]
    pub fn apart() -> Self {
        Self { anchor: Vec3::zero(), compression: L::splat(APART) }
    }

    #[inline(always)]
    pub fn touches(&self) -> L::Mask {
        self.compression.less(L::splat(APART / 2.0))
    }
}

/// What a contact asks for.
#[derive(Clone, Copy, Debug)]
pub struct Response<L> {
    /// Of the displacement, and so of the velocity.
    pub push: Vec3<L>,
    /// Of the position alone.
    pub separation: Vec3<L>,
}

impl<L: Lane> Response<L> {
    #[inline(always)]
    pub fn none() -> Self {
        Self { push: Vec3::zero(), separation: Vec3::zero() }
    }

    #[inline(always)]
    pub fn add(&mut self, other: Self, share: L) {
        self.push += other.push * share;
        self.separation += other.separation * share;
    }
}

/// For two slots at one point: a way to part that each sees as the opposite of the other's.
pub fn parting<L: Lane>(own: u32, other: u32) -> Vec3<L> {
    in_cube(own, 0) - in_cube(other, 0)
}

/// Two spheres that touch at `reach`. `parting` is asked only if some lane needs it.
#[inline(always)]
pub fn sphere_contact<L: Lane>(
    start: Vec3<L>,
    span: Vec3<L>,
    reach: L,
    parting: impl FnOnce() -> Vec3<L>,
) -> Contact<L> {
    let distance = span.length();
    let least = reach * L::splat(COINCIDENT);
    let mut normal = span * (L::splat(1.0) / distance);
    if L::any(distance.less(least)) {
        let way = span + parting() * least;
        normal = Vec3::select(distance.less(least), way * L::splat(1.0).div_or_zero(way.length()), normal);
    }
    Contact { start, span, normal, earlier: reach - start.length(), overlap: reach - distance }
}

/// The whole correction of the span, for a contact with some overlap; and the pair's memory after it.
///
/// `friction` is None in a scene that has none, where no anchor is kept. `tolerance` is a length: see
/// [`OVERLAP_TOLERANCE`]. Contact with fabric passes [`WHOLE_OVERLAP`], since constraints change its overlap in every substep.
#[inline(always)]
pub fn resolve_overlap<L: Lane>(
    contact: &Contact<L>,
    friction: Option<L>,
    tolerance: L,
    memory: Memory<L>,
) -> (Response<L>, Memory<L>) {
    let &Contact { start, span, normal, earlier, overlap } = contact;
    // Velocities carry over, so what this substep adds to the overlap is also what the last one added.
    let so_far = L::select(memory.touches(), memory.compression, L::zero());
    let compression = (so_far + (overlap - earlier)).max(L::zero());
    let slack = (earlier - compression).min(overlap).max(L::zero());
    let compression = L::select(slack.is_positive(), compression, earlier + tolerance);
    let mut push = normal * (overlap - slack);
    let mut anchor = Vec3::zero();
    if let Some(friction) = friction {
        let moved = span - Vec3::select(memory.touches(), memory.anchor, start);
        let slip = moved - normal * normal.dot(moved);
        let sticking = L::splat(STICKING);
        let held = slip * (friction * (overlap - slack)).div_or_zero(slip.length() * sticking).min(L::splat(1.0));
        (push, anchor) = (push - held * sticking, span - held);
    }
    (Response { push, separation: normal * slack }, Memory { anchor, compression })
}

/// A particle with many contacts counts as so many lighter ones, or it would be corrected many times over (Tonge,
/// Benevolenski and Voroshilov 2012). Its contacts push from all sides, so half their number is enough.
#[inline(always)]
pub fn split<L: Lane>(contacts: L) -> L {
    (contacts * L::splat(0.5)).max(L::splat(1.0))
}
