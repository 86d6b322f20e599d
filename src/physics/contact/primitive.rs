//! A particle against a *facet*: a triangle of cloth, a link of rope, or a ball much larger than itself.
//!
//! All three are triangles with a radius. A link names its first corner again as its last, and a ball has only the one.
//! `arms` run from the first corner to the second, to the third and to the particle.

use super::kernel::Contact;
use crate::math::{Lane, Vec3};

/// A particle nearer to a facet than this share of their reach is on neither side of it.
pub const ON_NEITHER_SIDE: f64 = 1e-3;

/// A particle lends all of its mass once its overlaps add up to this share of their reach.
pub const FULL_SHARE_OVERLAP: f64 = 0.25;
/// One contact adds no more than this many times a vertex's own mass.
pub const MOST_ADDED_MASS: f64 = 1000.0;
/// The share of the way that a loan goes towards its due in a substep. Mass that comes all at once stiffens an edge while
/// it is stretched, and the edge then snaps shut with energy that nothing put in.
pub const MASS_SHARE_RATE: f64 = 0.1;

/// The share of its overlap that fabric on fabric takes back in a substep. With all of it, a vertex between two layers is
/// thrown from one to the other for ever.
pub const LAYER_RELAXATION: f64 = 0.65;

/// A point of a facet, as the shares of its second and third corners.
pub type Spot<L> = [L; 2];

/// The spot that is nearest to the particle.
#[inline(always)]
pub fn closest<L: Lane>([b, c, p]: [Vec3<L>; 3]) -> Spot<L> {
    let zero = L::zero();
    let one = L::splat(1.0);
    let bb = b.dot(b);
    let cc = c.dot(c);
    let bc = b.dot(c);
    let pb = p.dot(b);
    let pc = p.dot(c);
    // By cross products, since differences of those dot products lose all their digits on a sliver.
    let normal = b.cross(c);
    let area = normal.dot(normal);
    let u = p.cross(c).dot(normal);
    let v = b.cross(p).dot(normal);
    let w = area - u - v;
    let per_area = one.div_or_zero(area);
    let along_b = pb.div_or_zero(bb).max(zero).min(one);
    let along_c = pc.div_or_zero(cc).max(zero).min(one);
    let across = ((pc - pb) + (bb - bc)).div_or_zero((bb - bc) + (cc - bc)).max(zero).min(one);

    // Beyond two edges at once, the nearer is the one that the particle lies alongside. On an edge's line counts as beyond.
    let spot = either(w.is_positive(), [u * per_area, v * per_area], [one - across, across]);
    let spot = either(u.is_positive(), spot, either((cc - pc).max(w).is_positive(), [zero, along_c], spot));
    let is_alongside = (bb - pb).max(w).is_positive() & pb.max(u).is_positive();
    let spot = either(v.is_positive(), spot, either(is_alongside, [along_b, zero], spot));
    either((bb * cc * L::splat(1e-6)).less(area), spot, [along_b, zero])
}

#[inline(always)]
fn either<L: Lane>(mask: L::Mask, yes: Spot<L>, no: Spot<L>) -> Spot<L> {
    [L::select(mask, yes[0], no[0]), L::select(mask, yes[1], no[1])]
}

/// From a spot to the particle.
#[inline(always)]
pub fn from_spot<L: Lane>([b, c, p]: [Vec3<L>; 3], [u, v]: Spot<L>) -> Vec3<L> {
    p - b * u - c * v
}

/// `arms` are as the substep starts, and `shifts` are its changes to them.
///
/// The spot and the normal are those of the start. So a particle is pushed back to its own side, however far the substep
/// would take it through.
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

/// How much of a contact's correction the particle takes, and then each corner, before their inverse masses.
#[inline(always)]
pub fn levers<L: Lane>([u, v]: Spot<L>) -> [L; 4] {
    [L::splat(1.0), u + v - L::splat(1.0), -u, -v]
}

/// The impulse for each metre of correction. A slot's *load* is the sum of its contacts' overlaps, each times its lever.
///
/// Each contact gets a share of each mass in proportion to its overlap. A lone one is solved exactly, no number of them
/// overshoots, the deepest comes first, and nothing jumps as one begins or ends.
#[inline(always)]
pub fn impulse_per_metre<L: Lane>(overlap: L, levers: [L; 4], w: [L; 4], loads: [L; 4]) -> L {
    let corners = levers[1] * w[1] * loads[1] + levers[2] * w[2] * loads[2] + levers[3] * w[3] * loads[3];
    overlap.div_or_zero(w[0] * loads[0] - corners)
}

/// The share of its mass that a particle lends to the fabric at one contact, for the next substep's constraints.
///
/// One sweep makes an edge no stiffer than its vertices' mass over h², so light cloth would stretch open under sand. With
/// the loan it is as stiff as its load is heavy. The lender then takes that share of the constraints' corrections, which
/// keeps momentum. A light touch lends next to nothing, so nothing sticks.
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

/// What is left of a loan when its contact's overlap has gone from `before` to `now`. It shrinks at once with the overlap, or
/// cloth that is springing back would still be stiff with the mass of a load that is leaving, and would throw it.
#[inline(always)]
pub fn unloaded<L: Lane>(mass_share: L, before: L, now: L) -> L {
    L::select(now.less(before), mass_share * now.div_or_zero(before), mass_share)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::random::in_cube;

    #[test]
    fn no_spot_of_a_triangle_a_link_or_a_ball_is_nearer_than_the_closest() {
        for key in 0..3000 {
            let [b, c, p] = [0, 3, 6].map(|draw| in_cube::<f64>(key, draw));
            // On a lattice the particle is often on the very line of an edge.
            let on_a_lattice = [b, c, p * 2.0].map(|arm| (arm * 2.0).map(f64::round));
            let is_whole = on_a_lattice[0].cross(on_a_lattice[1]).length() > 0.0;
            let cases = [[b, c, p * 2.0], [b, Vec3::zero(), p], [Vec3::zero(), Vec3::zero(), p]];
            for arms in cases.into_iter().chain(is_whole.then_some(on_a_lattice)) {
                let found @ [u, v] = closest(arms);
                assert!(u >= 0.0 && v >= 0.0 && u + v <= 1.0 + 1e-12);
                let others = (0..=20).flat_map(|u| (0..=20 - u).map(move |v| [u, v].map(|nth| f64::from(nth) / 20.0)));
                let nearest = others.map(|spot| from_spot(arms, spot).length()).fold(f64::MAX, f64::min);
                assert!(from_spot(arms, found).length() <= nearest + 1e-12, "{arms:?}");
            }
        }
    }
}
