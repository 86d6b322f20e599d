//! Finds the edges of a mesh that pass through its triangles.

use glam::{DVec3, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::Mesh;
use crate::math::Bounds;

/// Points are taken to touch within this fraction of their largest coordinate, which is four roundings of an f32.
const TOUCHING: f64 = 4.0 * f32::EPSILON as f64;
const LEAF: usize = 4;
const SAMPLE: usize = 32;
/// The fewest triangles or edges that are worth a task of their own.
const TASK: usize = 4096;

/// An edge that passes through a triangle at `position`.
#[derive(Clone, Copy, Debug)]
pub struct Piercing {
    pub edge: [u32; 2],
    pub triangle: [u32; 3],
    pub position: DVec3,
}

impl Mesh {
    /// Each edge that passes through a triangle with which it shares no vertex, with one such triangle. Vertices that
    /// have the same entry in `joined` count as one. An edge that only touches, with an end or along its length, does
    /// not pass through, and nor does one with an end that is not finite.
    pub fn crossings(&self, joined: &[u32]) -> Vec<Piercing> {
        let (tree, edges) = rayon::join(|| TriangleTree::over(self), || self.finite_edges());
        let edges = edges.par_iter().with_min_len(TASK);
        edges.filter_map(|&edge| self.first_piercing(&tree, joined, edge)).collect()
    }

    fn finite_edges(&self) -> Vec<[u32; 2]> {
        let mut edges = Vec::new();
        self.for_each_edge(|edge| edges.extend(self.are_finite(&edge.ends).then_some(edge.ends)));
        edges
    }

    fn are_finite(&self, vertices: &[u32]) -> bool {
        vertices.iter().all(|&vertex| self.points[vertex as usize].is_finite())
    }

    fn first_piercing(&self, tree: &TriangleTree, joined: &[u32], edge: [u32; 2]) -> Option<Piercing> {
        let ends = edge.map(|end| self.points[end as usize]);
        let [from, to] = edge.map(|end| joined[end as usize]);
        let mut grazed = None;
        let mut grazed_sides = Vec::new();
        let pierced = tree.find_along(ends, |triangle @ [a, b, c]| {
            let corners = [joined[a as usize], joined[b as usize], joined[c as usize]];
            if corners.iter().any(|&corner| corner == from || corner == to) {
                return None;
            }
            let points = [self.points[a as usize], self.points[b as usize], self.points[c as usize]];
            let (position, is_on_side) = meeting(ends, points)?;
            let piercing = Piercing { edge, triangle, position };
            for side in (0..3).filter(|&side| is_on_side[side]) {
                let [a, b] = [corners[side], corners[(side + 1) % 3]];
                grazed_sides.push([a.min(b), a.max(b)]);
                grazed = Some(piercing);
            }
            (!is_on_side.contains(&true)).then_some(piercing)
        });
        // Regular grids meet edge on edge. That is a crossing where the cloth goes on beyond the side, but not at a hem.
        grazed_sides.sort_unstable();
        pierced.or(grazed.filter(|_| grazed_sides.chunk_by(PartialEq::eq).all(|same| same.len() > 1)))
    }
}

/// Where a segment passes from one side of a triangle to the other, and which of the triangle's sides that is on.
#[inline]
fn meeting([from, to]: [DVec3; 2], corners @ [a, b, c]: [DVec3; 3]) -> Option<(DVec3, [bool; 3])> {
    let normal = (b - a).cross(c - a);
    let heights = [(from - a).dot(normal), (to - a).dot(normal)];
    if heights[0] * heights[1] >= 0.0 {
        return None;
    }
    let touching = TOUCHING * [from, to, a, b, c].iter().map(|point| point.abs().max_element()).fold(0.0, f64::max);
    if heights[0].abs().min(heights[1].abs()) <= touching * normal.length() {
        return None;
    }
    let position = from.lerp(to, heights[0] / (heights[0] - heights[1]));
    let insets = [0, 1, 2].map(|side| {
        let inwards = normal.cross(corners[(side + 1) % 3] - corners[side]).normalize();
        (position - corners[side]).dot(inwards)
    });
    // The lines of a sliver's sides stay close together far beyond its tips.
    let is_inside =
        insets.iter().all(|&inset| inset >= -touching) && Bounds::around(corners).grown(touching).contains(position);
    is_inside.then(|| (position, insets.map(|inset| inset <= touching)))
}

/// Whether a side of either triangle passes through the other.
pub fn triangles_cross(one: [DVec3; 3], other: [DVec3; 3]) -> bool {
    let pierces =
        |[a, b, c]: [DVec3; 3], face| [[a, b], [b, c], [c, a]].into_iter().any(|side| meeting(side, face).is_some());
    pierces(one, other) || pierces(other, one)
}

/// A bounding volume hierarchy. Each node halves its run of the triangles, and its first child comes right after it.
pub struct TriangleTree {
    triangles: Vec<Centred>,
    boxes: Vec<Bounds>,
}

/// A triangle, with three times its centre.
type Centred = ([u32; 3], [f32; 3]);

impl TriangleTree {
    pub fn over(mesh: &Mesh) -> Self {
        let finite = mesh.triangles.iter().filter(|triangle| mesh.are_finite(&triangle[..]));
        let centred = |&triangle: &[u32; 3]| (triangle, mesh.corners(triangle).iter().sum::<DVec3>().as_vec3().into());
        let mut triangles: Vec<Centred> = finite.map(centred).collect();
        let mut boxes = vec![Bounds::EMPTY; 2 * triangles.len().div_ceil(LEAF).next_power_of_two() - 1];
        Self::fill(mesh, &mut triangles, &mut boxes);
        Self { triangles, boxes }
    }

    fn fill(mesh: &Mesh, triangles: &mut [Centred], boxes: &mut [Bounds]) {
        let Some((own, below)) = boxes.split_first_mut() else { return };
        if below.is_empty() {
            let bounds = Bounds::around(triangles.iter().flat_map(|&(triangle, _)| mesh.corners(triangle)));
            let largest = if bounds.is_empty() { 0.0 } else { bounds.min.abs().max(bounds.max.abs()).max_element() };
            *own = bounds.grown(TOUCHING * largest);
            return;
        }
        let count = triangles.len();
        // A sample is enough to tell the longest axis.
        let sample = triangles.iter().step_by(count / SAMPLE + 1);
        let centres = sample.map(|&(_, centre)| Vec3::from(centre).as_dvec3());
        let axis = Bounds::around(centres).size().max_position();
        triangles.select_nth_unstable_by(count / 2, |one, other| one.1[axis].total_cmp(&other.1[axis]));
        let (low, high) = triangles.split_at_mut(count / 2);
        let (left, right) = below.split_at_mut(below.len() / 2);
        if count > TASK {
            rayon::join(|| Self::fill(mesh, low, left), || Self::fill(mesh, high, right));
        } else {
            Self::fill(mesh, low, left);
            Self::fill(mesh, high, right);
        }
        *own = left[0].union(right[0]);
    }

    /// The points at which a segment passes through the mesh that this was made over.
    pub fn meetings(&self, mesh: &Mesh, ends: [DVec3; 2]) -> Vec<DVec3> {
        let mut points = Vec::new();
        self.find_along::<()>(ends, |triangle| {
            points.extend(meeting(ends, mesh.corners(triangle)).map(|(point, _)| point));
            None
        });
        points
    }

    /// The first thing that `test` finds among the triangles that may meet a segment.
    fn find_along<T>(&self, ends: [DVec3; 2], mut test: impl FnMut([u32; 3]) -> Option<T>) -> Option<T> {
        let bounds = Bounds { min: ends[0].min(ends[1]), max: ends[0].max(ends[1]) };
        let segment = Segment { bounds, half: (ends[1] - ends[0]) / 2.0, extent: bounds.size().max_element() };
        Self::find_below(&self.triangles, &self.boxes, &segment, &mut test)
    }

    fn find_below<T>(
        triangles: &[Centred],
        boxes: &[Bounds],
        segment: &Segment,
        test: &mut impl FnMut([u32; 3]) -> Option<T>,
    ) -> Option<T> {
        if boxes.len() == 1 {
            return triangles.iter().find_map(|&(triangle, _)| test(triangle));
        }
        let (low, high) = triangles.split_at(triangles.len() / 2);
        let (left, right) = boxes[1..].split_at(boxes.len() / 2);
        let found = if segment.meets(&left[0]) { Self::find_below(low, left, segment, test) } else { None };
        if found.is_none() && segment.meets(&right[0]) { Self::find_below(high, right, segment, test) } else { found }
    }
}

struct Segment {
    bounds: Bounds,
    /// The vector from its middle to one end.
    half: DVec3,
    /// The longest side of its bounds.
    extent: f64,
}

impl Segment {
    /// False only if the segment misses the box. Comparing bounds is enough unless the segment is the longer, as are
    /// the edges of cloth that is blowing up.
    #[inline(always)]
    fn meets(&self, Bounds { min, max }: &Bounds) -> bool {
        let own = &self.bounds;
        let overlaps = (own.min.x <= max.x) & (own.min.y <= max.y) & (own.min.z <= max.z);
        let overlaps = overlaps & (min.x <= own.max.x) & (min.y <= own.max.y) & (min.z <= own.max.z);
        let is_shorter = || self.extent < (max.x - min.x) + (max.y - min.y) + (max.z - min.z);
        overlaps && (is_shorter() || self.line_meets(Bounds { min: *min, max: *max }))
    }

    /// The test of the three separating axes that are at right angles to the segment.
    fn line_meets(&self, other: Bounds) -> bool {
        let size = other.size() / 2.0;
        let half = self.half.abs();
        let reach = size.yzx() * half.zxy() + size.zxy() * half.yzx();
        self.half.cross(other.centre() - self.bounds.centre()).abs().cmple(reach).all()
    }
}

#[cfg(test)]
mod tests {
    use glam::DQuat;

    use super::*;
    use crate::math::random::in_cube;

    fn count(mesh: &Mesh) -> usize {
        mesh.crossings(&Vec::from_iter(0..mesh.points.len() as u32)).len()
    }

    /// A square grid, and a copy that is moved by `place`. Both are then turned and rounded to f32.
    fn two_sheets(side: u32, place: impl Fn(DVec3) -> DVec3) -> Mesh {
        let Mesh { points, triangles, .. } = Mesh::grid([1.0, 1.0], [side, side]);
        let turn = DQuat::from_scaled_axis(DVec3::new(0.3, 0.7, -0.4));
        let points = points.iter().copied().chain(points.iter().map(|&point| place(point)));
        let copies = triangles.iter().map(|triangle| triangle.map(|corner| corner + side * side));
        Mesh {
            points: points.map(|point| (turn * point).as_vec3().as_dvec3()).collect(),
            triangles: triangles.iter().copied().chain(copies).collect(),
            ..Mesh::default()
        }
    }

    fn upright(point: DVec3) -> DVec3 {
        DVec3::new(point.x, point.z, 0.0)
    }

    #[test]
    fn grids_that_meet_edge_on_edge_cross_everywhere_but_at_their_hems() {
        // A row of 7 cells has 8 edges across it and 7 diagonals. The outer two only touch the other's hem.
        assert_eq!(count(&two_sheets(8, upright)), 2 * 13);
    }

    #[test]
    fn sheets_that_only_touch_do_not_cross() {
        assert_eq!(count(&two_sheets(8, |point| point)), 0);
        assert_eq!(count(&two_sheets(8, |point| point + DVec3::new(0.03, 0.0, 0.05))), 0);
        assert_eq!(count(&two_sheets(8, |point| upright(point) + DVec3::new(0.03, 0.5, 0.01))), 0);
        assert_eq!(count(&two_sheets(8, |point| upright(point) + DVec3::X)), 0);
    }

    #[test]
    fn joined_vertices_count_as_one_and_a_point_that_is_not_finite_crosses_nothing() {
        let points = [[0, 0, 0], [4, 0, 0], [0, 0, 4], [1, -1, 1], [1, 1, 1], [-9, 0, -8]];
        let points = points.map(|point| DVec3::from(point.map(f64::from))).into();
        let mut mesh = Mesh { points, triangles: vec![[0, 1, 2], [3, 4, 5]], ..Mesh::default() };
        let found = mesh.crossings(&[0, 1, 2, 3, 4, 5]);
        assert!(found.iter().any(|each| each.edge == [3, 4] && each.position == DVec3::new(1.0, 0.0, 1.0)));
        assert!(mesh.crossings(&[0, 1, 2, 0, 4, 5]).is_empty());
        mesh.points[3].y = f64::NEG_INFINITY;
        assert_eq!((count(&mesh), count(&Mesh::default())), (0, 0));
    }

    #[test]
    fn a_crumpled_sheet_has_the_crossings_that_a_test_of_all_pairs_finds() {
        for (seed, roughness) in [(0, 0.08), (1, 0.15), (2, 2.0)] {
            let mut mesh = Mesh::grid([1.0, 1.0], [15, 12]);
            (0..)
                .zip(&mut mesh.points)
                .for_each(|(key, point)| *point += in_cube::<f64>(key, 3 * seed).wide() * roughness);
            let volume = |[a, b, c, d]: [u32; 4]| {
                let [b, c, d] = [b, c, d].map(|each| mesh.points[each as usize] - mesh.points[a as usize]);
                b.cross(c).dot(d)
            };
            let passes = |[p, q]: [u32; 2], &[a, b, c]: &[u32; 3]| {
                let turns = [[a, b], [b, c], [c, a]].map(|[from, to]| volume([p, q, from, to]) > 0.0);
                ![a, b, c].iter().any(|corner| [p, q].contains(corner))
                    && volume([a, b, c, p]) * volume([a, b, c, q]) < 0.0
                    && turns == [turns[0]; 3]
            };
            let edges = mesh.finite_edges().into_iter();
            let wanted = edges.filter(|&edge| mesh.triangles.iter().any(|triangle| passes(edge, triangle))).count();
            assert!(wanted > 10);
            assert_eq!(count(&mesh), wanted);
        }
    }
}
