//! The geometry of a pair: a vertex and a triangle, or two edges.
//!
//! A pair has four particles: the vertex and then the triangle's corners, or the ends of one edge and then of the
//! other. `arms` are the vectors from the first particle to the other three.

use crate::math::{Lane, Vec3};
use crate::physics::closest::{centred_feet_on_segments, closest};
use crate::physics::contact::primitive::levers;

pub type Arms<L> = [Vec3<L>; 3];

/// Where the two sides of a pair are closest.
#[derive(Clone, Copy, Debug)]
pub struct Proximity<L> {
    /// The barycentric weight of each particle in its side's closest point, negated on the second side.
    pub levers: [L; 4],
    /// The direction from the second side to the first. It is zero if they touch.
    pub normal: Vec3<L>,
}

#[inline(always)]
pub fn proximity<L: Lane>(are_edges: bool, arms: Arms<L>) -> Proximity<L> {
    let [a, b, c] = arms;
    let levers = if are_edges { edge_levers(arms) } else { levers(closest([b - a, c - a, -a])) };
    Proximity { levers, normal: direction(span(arms, levers)) }
}

/// The levers of the closest points of two edges.
#[inline(always)]
fn edge_levers<L: Lane>([first, start, end]: Arms<L>) -> [L; 4] {
    let one = L::splat(1.0);
    let [s, t] = centred_feet_on_segments(-start, first, end - start);
    [one - s, s, t - one, -t]
}

/// The vector from a point on the second side to a point on the first.
#[inline(always)]
pub fn span<L: Lane>([a, b, c]: Arms<L>, levers: [L; 4]) -> Vec3<L> {
    a * levers[1] + b * levers[2] + c * levers[3]
}

#[inline(always)]
pub fn direction<L: Lane>(vector: Vec3<L>) -> Vec3<L> {
    vector * L::splat(1.0).div_or_zero(vector.length())
}

/// How far each particle of the first side is beyond each of the second, along `normal`.
#[inline(always)]
pub fn heights<L: Lane>(are_edges: bool, [a, b, c]: Arms<L>, normal: Vec3<L>) -> [L; 4] {
    let [a, b, c] = [normal.dot(a), normal.dot(b), normal.dot(c)];
    if are_edges { [-b, -c, a - b, a - c] } else { [-a, -b, -c, -c] }
}

/// The width of the empty slab between the two sides, along `normal`. Their distance is at least this.
#[inline(always)]
pub fn separation<L: Lane>(are_edges: bool, arms: Arms<L>, normal: Vec3<L>) -> L {
    let [a, b, c, d] = heights(are_edges, arms, normal);
    a.min(b).min(c.min(d))
}
