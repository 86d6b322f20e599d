//! The bounding volume hierarchy of a mesh collider, and the walks through it. All is in the collider's own frame.
//!
//! The lanes of a vector walk together, into each box that any of them needs. A lane looks at a triangle only if it
//! needs the triangle's own box, so its result does not depend on the other lanes.

use glam::Vec3A;

use super::deformation::Deformation;
use crate::math::lane::TINY;
use crate::math::{Lane, Vec3};
use crate::physics::closest::foot_on_triangle;

/// The `triangle` of a node that is not a leaf.
pub const NO_TRIANGLE: u32 = u32::MAX;
/// Two contacts are with different walls if the cosine between their normals is less than this.
pub const CREASE_COSINE: f64 = 0.9;
/// The most neighbours that are kept for a point.
pub const RING: usize = 8;

/// A binary tree of boxes, with one triangle in each leaf. If the mesh deforms, the points and the boxes here are those
/// of its start.
#[derive(Clone, Debug)]
pub struct Hierarchy {
    pub points: Vec<[f32; 3]>,
    /// The points that share an edge with each point. Where there are too few, the point itself fills the list.
    pub rings: Vec<[u32; RING]>,
    /// In the order of their leaves.
    pub triangles: Vec<Triangle>,
    /// In depth-first order, so a node's first child follows it, and a walk needs no stack.
    pub nodes: Vec<Node>,
    pub grid: Grid,
    /// Whether the mesh has an inside: it is closed, apart from holes as small as a figure's eyes.
    pub is_closed: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Node {
    pub min: [f32; 3],
    /// The first node that is not below this one.
    pub end: u32,
    pub max: [f32; 3],
    pub triangle: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Triangle {
    pub corners: [u32; 3],
    /// Bit k is set if it stands for its corner k, and bit 3 + k for the edge from there to the next corner. Each point
    /// and each edge of the mesh has one such triangle.
    pub owns: u32,
    /// For each edge, the far corner of the triangle across it. On a border, it is the triangle's own third corner.
    pub wings: [u32; 3],
    /// 1 if the corners run anticlockwise as seen from outside, and -1 if not.
    pub winding: f32,
}

/// A coarse grid over the mesh's box. It only saves walks: most points are plainly far from the surface.
#[derive(Clone, Debug, Default)]
pub struct Grid {
    pub origin: [f32; 3],
    pub cell: f32,
    pub counts: [u32; 3],
    /// For the centre of each cell, a point of the mesh that is about the nearest, and then a lower bound on the
    /// distance to the mesh. The bound is negative inside, and zero where the side is in doubt.
    pub cells: Vec<[f32; 4]>,
}

/// A mesh as it is at one moment of a step.
#[derive(Clone, Copy)]
pub struct Posed<'a> {
    pub hierarchy: &'a Hierarchy,
    pub deformation: Option<&'a Deformation>,
    /// How much of the step has passed.
    pub share: f32,
}

/// The nearest point of a mesh.
#[derive(Clone, Copy)]
pub struct Nearest<L: Lane> {
    pub is_found: L::Mask,
    /// From the mesh to the point that was asked about.
    pub away: Vec3<L>,
    /// The outward normal of the triangle, of any length.
    pub outward: Vec3<L>,
    /// The velocity with which the mesh deforms there.
    pub velocity: Vec3<L>,
    /// Whether a second wall is within the radius too.
    pub is_in_crease: L::Mask,
}

#[inline(always)]
pub fn spread<L: Lane>([x, y, z]: [f32; 3]) -> Vec3<L> {
    Vec3::new(L::splat(x.into()), L::splat(y.into()), L::splat(z.into()))
}

/// The reciprocal of each component of a path, kept finite.
#[inline(always)]
pub fn slowness<L: Lane>(path: Vec3<L>) -> Vec3<L> {
    let least = L::splat(1e-20);
    path.map(
        #[inline(always)]
        |each| L::splat(1.0) / L::select(each.abs().less(least), least, each),
    )
}

impl Node {
    /// The point of the box that is nearest to `point`.
    #[inline(always)]
    pub fn clamp<L: Lane>(&self, point: Vec3<L>) -> Vec3<L> {
        let (min, max) = (spread::<L>(self.min), spread::<L>(self.max));
        Vec3::new(point.x.max(min.x).min(max.x), point.y.max(min.y).min(max.y), point.z.max(min.z).min(max.z))
    }

    /// Whether the box, grown by `radius`, meets a line between two `shares` of a path from `start`.
    #[inline(always)]
    pub fn is_on_path<L: Lane>(&self, start: Vec3<L>, slowness: Vec3<L>, radius: L, shares: [L; 2]) -> L::Mask {
        let (min, max) = (spread::<L>(self.min) - start, spread::<L>(self.max) - start);
        let [mut enters, mut leaves] = shares;
        for (min, max, slowness) in [(min.x, max.x, slowness.x), (min.y, max.y, slowness.y), (min.z, max.z, slowness.z)]
        {
            let (one, other) = ((min - radius) * slowness, (max + radius) * slowness);
            enters = enters.max(one.min(other));
            leaves = leaves.min(one.max(other));
        }
        !leaves.less(enters)
    }
}

impl Hierarchy {
    pub fn at_rest(&self) -> Posed<'_> {
        Posed { hierarchy: self, deformation: None, share: 0.0 }
    }

    /// The nodes, with boxes that fit these positions of the points. The tree keeps its shape.
    pub fn fitted_to(&self, points: &[[f32; 3]]) -> Vec<Node> {
        let mut nodes = self.nodes.clone();
        for at in (0..nodes.len()).rev() {
            let (min, max) = if nodes[at].triangle == NO_TRIANGLE {
                let first = nodes[at + 1];
                let second = nodes[first.end as usize];
                (Vec3A::from(first.min).min(second.min.into()), Vec3A::from(first.max).max(second.max.into()))
            } else {
                let corners = self.triangles[nodes[at].triangle as usize].corners;
                let [a, b, c] = corners.map(|corner| Vec3A::from(points[corner as usize]));
                (a.min(b).min(c), a.max(b).max(c))
            };
            (nodes[at].min, nodes[at].max) = (min.into(), max.into());
        }
        nodes
    }
}

impl std::ops::Deref for Posed<'_> {
    type Target = Hierarchy;

    #[inline(always)]
    fn deref(&self) -> &Hierarchy {
        self.hierarchy
    }
}

impl Posed<'_> {
    /// A node, with a box that holds its triangles from now `until` a share of the step.
    #[inline(always)]
    fn node(&self, at: usize, until: Option<f32>) -> Node {
        let Some(deformation) = self.deformation else { return self.nodes[at] };
        let [low, high] = deformation.boxes[at];
        let (mut min, mut max) = (low.at(self.share), high.at(self.share));
        if let Some(until) = until {
            (min, max) = (min.min(low.at(until)), max.max(high.at(until)));
        }
        Node { min: min.into(), max: max.into(), ..self.nodes[at] }
    }

    /// The box that holds the mesh throughout the step.
    #[inline(always)]
    pub fn root(&self) -> Node {
        Self { share: 0.0, ..*self }.node(0, Some(1.0))
    }

    /// Visits the nodes in order, and passes over all that is below one for which `enters` returns false.
    #[inline(always)]
    pub fn walk(&self, enters: impl FnMut(&Node) -> bool) {
        self.walk_until(None, enters);
    }

    /// As [`Self::walk`], with boxes that hold their triangles from now `until` a share of the step.
    #[inline(always)]
    pub fn walk_until(&self, until: Option<f32>, mut enters: impl FnMut(&Node) -> bool) {
        let mut at = 0;
        while at < self.nodes.len() {
            let node = self.node(at, until);
            at = if enters(&node) { at + 1 } else { node.end as usize };
        }
    }

    #[inline(always)]
    pub fn point<L: Lane>(&self, number: u32) -> Vec3<L> {
        spread(match self.deformation {
            Some(deformation) => deformation.points[number as usize].at(self.share).into(),
            None => self.points[number as usize],
        })
    }

    /// The greatest speed with which any point deforms.
    #[inline(always)]
    pub fn speed(&self) -> f32 {
        self.deformation.map_or(0.0, |deformation| deformation.speed)
    }

    #[inline(always)]
    pub fn point_velocity<L: Lane>(&self, number: u32) -> Vec3<L> {
        let Some(deformation) = self.deformation else { return Vec3::zero() };
        spread((deformation.points[number as usize].change * deformation.inverse_dt).into())
    }

    /// The velocity of the point of a triangle that has these weights for the second and the third corner.
    #[inline(always)]
    pub fn velocity_on<L: Lane>(&self, triangle: u32, [u, v]: [L; 2]) -> Vec3<L> {
        if self.deformation.is_none() {
            return Vec3::zero();
        }
        let [a, b, c] = self.triangles[triangle as usize].corners;
        let first = self.point_velocity(a);
        first + (self.point_velocity(b) - first) * u + (self.point_velocity(c) - first) * v
    }

    #[inline(always)]
    pub fn corners<L: Lane>(&self, triangle: u32) -> [Vec3<L>; 3] {
        let [a, b, c] = self.triangles[triangle as usize].corners;
        [self.point(a), self.point(b), self.point(c)]
    }

    /// The nearest point that is closer than `limit`. Every triangle within `radius` is looked at, to find creases.
    #[inline(always)]
    pub fn nearest<L: Lane>(&self, point: Vec3<L>, limit: L, radius: L) -> Nearest<L> {
        let never = L::zero().is_positive();
        let none = Vec3::zero();
        let mut nearest = Nearest { is_found: never, away: none, outward: none, velocity: none, is_in_crease: never };
        let mut least = limit * limit;
        let touching = (radius * radius).min(least);
        self.walk(
            #[inline(always)]
            |node| {
                let outside = point - node.clamp(point);
                let is_near = outside.dot(outside).less(least.max(touching));
                if node.triangle == NO_TRIANGLE || !L::any(is_near) {
                    return L::any(is_near);
                }
                let [a, b, c] = self.corners::<L>(node.triangle);
                let foot = foot_on_triangle(a - point, b - a, c - a);
                let away = -foot.point;
                let square = away.dot(away);
                let agreement = away.dot(nearest.away);
                let differs = (agreement * agreement.abs()).less(square * least * L::splat(CREASE_COSINE.powi(2)));
                let both_touch = is_near & nearest.is_found & square.max(least).less(touching);
                let is_nearer = is_near & square.less(least);
                let winding = L::splat(self.triangles[node.triangle as usize].winding.into());
                nearest = Nearest {
                    is_found: nearest.is_found | is_nearer,
                    away: Vec3::select(is_nearer, away, nearest.away),
                    outward: Vec3::select(is_nearer, (b - a).cross(c - a) * winding, nearest.outward),
                    velocity: Vec3::select(is_nearer, self.velocity_on(node.triangle, foot.weights), nearest.velocity),
                    is_in_crease: nearest.is_in_crease | (both_touch & differs),
                };
                least = L::select(is_nearer, square, least);
                true
            },
        );
        nearest
    }

    /// The parity of the triangles that a line crosses behind `point`, back to the share `from` of `path`, and of those
    /// ahead, to the end of `path`. Each is 1 for even and -1 for odd.
    #[inline(always)]
    pub fn parities<L: Lane>(&self, is_wanted: L::Mask, point: Vec3<L>, path: Vec3<L>, from: L) -> [L; 2] {
        let zero = L::zero();
        let one = L::splat(1.0);
        let slowness = slowness(path);
        let per_share = path * one.div_or_zero(path.dot(path));
        let mut parities = [one; 2];
        self.walk(
            #[inline(always)]
            |node| {
                let is_near = is_wanted & node.is_on_path(point, slowness, zero, [from, one]);
                if node.triangle == NO_TRIANGLE || !L::any(is_near) {
                    return L::any(is_near);
                }
                // Each corner is projected along the line by itself, so two triangles agree about the edge between them.
                let [a, b, c] = self.corners::<L>(node.triangle);
                let (a, b, c) = (a - point, b - point, c - point);
                let shares = Vec3::new(a.dot(per_share), b.dot(per_share), c.dot(per_share));
                let (a, b, c) = (a - path * shares.x, b - path * shares.y, c - path * shares.z);
                let areas = Vec3::new(b.cross(c).dot(path), c.cross(a).dot(path), a.cross(b).dot(path));
                let is_through =
                    areas.x.min(areas.y).min(areas.z).is_positive() | areas.x.max(areas.y).max(areas.z).less(zero);
                let share = areas.dot(shares) / (areas.x + areas.y + areas.z);
                let crosses = is_near & is_through & from.less(share) & share.less(one);
                parities[0] = L::select(crosses & share.less(zero), -parities[0], parities[0]);
                parities[1] = L::select(crosses & !share.less(zero), -parities[1], parities[1]);
                true
            },
        );
        parities
    }

    /// Positive outside a closed mesh, negative inside, and zero in doubt. Three lines through the point vote, and one
    /// that goes through a hole abstains.
    #[inline(always)]
    pub fn side<L: Lane>(&self, mut is_wanted: L::Mask, point: Vec3<L>) -> L {
        // They are skew, so that none runs along an edge of a regular mesh.
        const LINES: [[f32; 3]; 3] = [[1.0, 0.137, 0.291], [0.219, 1.0, -0.173], [-0.113, 0.257, 1.0]];
        let root = self.root();
        let length = (spread::<L>(root.max) - spread(root.min)).length() + L::splat(TINY);
        let mut votes = L::zero();
        for line in LINES {
            let [behind, ahead] = self.parities(is_wanted, point, spread(line) * length, L::splat(-1.0));
            votes = L::select(is_wanted, votes + behind + ahead, votes);
            is_wanted = is_wanted & votes.abs().less(L::splat(3.0));
        }
        votes
    }
}
