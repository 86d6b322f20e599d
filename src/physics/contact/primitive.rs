//! Contact of a particle with a *primitive*: a triangle of cloth, a link of rope, or a ball much larger than itself.
//!
//! All three are stored as triangles with a radius. A link repeats its first corner as its last, and a ball repeats one
//! corner three times. `arms` are the vectors from the first corner to the second, to the third and to the particle.

use super::kernel::Contact;
use crate::math::{Lane, Vec3};
use crate::physics::closest::closest;

/// A particle nearer to a primitive than this fraction of their reach is on neither side, and is not corrected.
pub const ON_NEITHER_SIDE: f64 = 1e-3;

/// Mass scaling uses all of a particle's mass once its overlaps add up to this fraction of the reach.
pub const FULL_SHARE_OVERLAP: f64 = 0.25;
/// One contact adds no more than this many times a vertex's own mass.
pub const MOST_ADDED_MASS: f64 = 1000.0;
/// The fraction of the way to its target that a mass share moves in a substep. Mass that comes all at once stiffens an
/// edge while it is stretched, and the edge then snaps shut with energy that nothing put in.
pub const MASS_SHARE_RATE: f64 = 0.1;

/// A point on a primitive, as the barycentric weights of its second and third corners.
pub type Spot<L> = [L; 2];

/// The vector from a point on the primitive to the particle.
#[inline(always)]
pub fn from_spot<L: Lane>([b, c, p]: [Vec3<L>; 3], [u, v]: Spot<L>) -> Vec3<L> {
    p - b * u - c * v
}

/// The contact of a particle with a primitive, and the closest point on the primitive.
///
/// `arms` are taken at the start of the substep, and `shifts` are the substep's changes to them. The closest point and
/// the normal are those of the start, so a particle is pushed back to its own side however far it would pass through.
#[inline(always)]
pub fn primitive_contact<L: Lane>(arms: [Vec3<L>; 3], shifts: [Vec3<L>; 3], reach: L) -> (Contact<L>, Spot<L>) {
    let spot = closest(arms);
    let start = from_spot(arms, spot);
    let shift = from_spot(shifts, spot);
    let distance = start.length();
    let normal = start * L::splat(1.0).div_or_zero(distance);
    let earlier = reach - distance;
    let has_a_side = (reach * L::splat(ON_NEITHER_SIDE)).less(distance);
    let overlap = L::select(has_a_side, earlier - normal.dot(shift), L::zero());
    (Contact { start, span: start + shift, normal, earlier, overlap }, spot)
}

/// The constraint's gradient along the normal: 1 for the particle, and then minus each corner's barycentric weight.
#[inline(always)]
pub fn levers<L: Lane>([u, v]: Spot<L>) -> [L; 4] {
    [L::splat(1.0), u + v - L::splat(1.0), -u, -v]
}

/// The impulse for each metre of correction. A slot's *load* is the sum of overlap × |lever| over its contacts.
///
/// Each contact gets a share of each mass in proportion to its overlap. So a lone contact is solved exactly, many never
/// overshoot, the deepest is corrected most, and nothing jumps when a contact begins or ends.
#[inline(always)]
pub fn impulse_per_metre<L: Lane>(overlap: L, levers: [L; 4], w: [L; 4], loads: [L; 4]) -> L {
    let corners = levers[1] * w[1] * loads[1] + levers[2] * w[2] * loads[2] + levers[3] * w[3] * loads[3];
    overlap.div_or_zero(w[0] * loads[0] - corners)
}

/// Mass scaling: the fraction of a particle's mass that one contact adds to a fabric for the next substep.
///
/// One sweep makes an edge no stiffer than its vertices' mass over h², so light cloth would stretch open under sand.
/// With the added mass, the cloth (the *receiver*) is as stiff as its load is heavy. The particle (the *donor*) then
/// takes the same fraction of the constraints' corrections, which conserves momentum. A light touch adds next to
/// nothing, so nothing sticks.
#[inline(always)]
pub fn mass_share<L: Lane>(
    so_far: L,
    overlap: L,
    reach: L,
    donors_load: L,
    donors_w: L,
    receivers_w: L,
    most_added_mass: L,
) -> L {
    let share = overlap / donors_load.max(reach * L::splat(FULL_SHARE_OVERLAP));
    let due = share.min((donors_w * most_added_mass).div_or_zero(receivers_w));
    so_far + (due - so_far) * L::splat(MASS_SHARE_RATE)
}

/// What is left of a mass share when its contact's overlap goes from `before` to `now`. It shrinks at once with the
/// overlap, or cloth that springs back would still be stiff with the mass of a departing load, and would throw it.
#[inline(always)]
pub fn unloaded<L: Lane>(mass_share: L, before: L, now: L) -> L {
    L::select(now.less(before), mass_share * now.div_or_zero(before), mass_share)
}
