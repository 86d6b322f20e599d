//! Checks a polygon, and fills it with nearly equal triangles.
//!
//! The inner vertices are a lattice of equilateral triangles, which is smoothed near the border. Delaunay refinement
//! would give triangles of many sizes, and the smallest would set the substep. Snapshots depend on the number and the
//! order of the vertices, so those must stay as they are.

use glam::{DVec2, DVec3};
use rstar::primitives::{GeomWithData, Line};
use rstar::{RTree, RTreeObject};
use spade::handles::FixedVertexHandle;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation, mitigate_underflow};

use super::Mesh;
use super::curve::STRAIGHT;

/// Lattice points nearer to the border than this many spacings are left out, and those within the next are smoothed.
const CLEARANCE: f64 = 0.55;
const SMOOTHED_WITHIN: f64 = 3.0;
/// The mesh is smoothed and triangulated again this many times, with the next number of sweeps each time.
const ROUNDS: usize = 3;
const SWEEPS: usize = 4;

/// A polygon's corners in order. Side n runs from corner n to the next.
pub struct Polygon(pub Vec<DVec2>);

impl Polygon {
    fn side(&self, nth: usize) -> [DVec2; 2] {
        [self.0[nth], self.0[(nth + 1) % self.0.len()]]
    }

    fn sides(&self) -> impl Iterator<Item = [DVec2; 2]> {
        (0..self.0.len()).map(|nth| self.side(nth))
    }

    fn tree(&self) -> RTree<GeomWithData<Line<[f64; 2]>, usize>> {
        let lines = self.sides().map(|[from, to]| Line::new(from.to_array(), to.to_array()));
        RTree::bulk_load(lines.zip(0..).map(|(line, nth)| GeomWithData::new(line, nth)).collect())
    }

    /// The area, which is negative if the corners run clockwise.
    pub fn signed_area(&self) -> f64 {
        self.sides().map(|[from, to]| (from - self.0[0]).perp_dot(to - self.0[0]) / 2.0).sum()
    }

    /// The corners of the bounding box.
    pub fn bounds(&self) -> [DVec2; 2] {
        [DVec2::min, DVec2::max].map(|pick| self.0.iter().copied().fold(self.0[0], pick))
    }

    /// The first two sides that cross or touch, other than at a corner between them.
    pub fn first_crossing(&self) -> Option<[usize; 2]> {
        let tree = self.tree();
        let meet = |first: usize, second: usize| {
            let [[a, b], [c, d]] = [first, second].map(|nth| self.side(nth));
            if second == first + 1 || (first == 0 && second == self.0.len() - 1) {
                return (b - a).angle_to(c - d).abs() < STRAIGHT;
            }
            let straddles = |[from, to]: [DVec2; 2], [p, q]: [DVec2; 2]| {
                (to - from).perp_dot(p - from) * (to - from).perp_dot(q - from) <= 0.0
            };
            straddles([a, b], [c, d]) && straddles([c, d], [a, b])
        };
        self.sides().enumerate().find_map(|(first, [from, to])| {
            let near = tree.locate_in_envelope_intersecting(Line::new(from.to_array(), to.to_array()).envelope());
            let crossed = near.map(|other| other.data).filter(|&second| second > first && meet(first, second));
            crossed.min().map(|second| [first, second])
        })
    }

    /// A mesh in the XY plane that faces +Z. Its first vertices are the corners, and the rest are `spacing` apart.
    /// None if the polygon crosses itself, or is too small or too large for f64.
    pub fn fill(&self, spacing: f64) -> Option<Mesh> {
        let border = self.tree();
        let mut points = self.0.clone();
        let mut smoothed = Vec::new();
        for point in self.lattice(spacing) {
            let is_within = |reach: f64| {
                border.locate_within_distance(point.to_array(), (reach * spacing).powi(2)).next().is_some()
            };
            if !is_within(CLEARANCE) {
                smoothed.extend(is_within(SMOOTHED_WITHIN).then_some(points.len()));
                points.push(point);
            }
        }
        let mut mesh = self.triangulate(&points)?;
        for _ in 0..ROUNDS {
            let fans = mesh.fans();
            for &vertex in (0..SWEEPS).flat_map(|_| &smoothed) {
                points[vertex] = smooth(&points, vertex, fans.of(vertex as u32));
            }
            mesh = self.triangulate(&points)?;
        }
        Some(mesh)
    }

    /// The points inside the polygon of a lattice whose rows run along X, and which is centred on the bounding box.
    fn lattice(&self, spacing: f64) -> Vec<DVec2> {
        let [min, max] = self.bounds();
        let centre = min.midpoint(max);
        let cell = DVec2::new(1.0, 0.75_f64.sqrt()) * spacing;
        let mut crossings = Vec::new();
        for [from, to] in self.sides().map(|ends| ends.map(|end| (end - centre) / cell)) {
            let rows = from.y.min(to.y).ceil() as i64..from.y.max(to.y).ceil() as i64;
            crossings.extend(rows.map(|row| (row, from.lerp(to, (row as f64 - from.y) / (to.y - from.y)).x)));
        }
        crossings.sort_by(|one, other| one.0.cmp(&other.0).then(one.1.total_cmp(&other.1)));
        let spans = crossings.as_chunks().0.iter().flat_map(|&[(row, enters), (_, leaves)]: &[(i64, f64); 2]| {
            let stagger = row.rem_euclid(2) as f64 / 2.0;
            let columns = (enters - stagger).ceil() as i64..(leaves - stagger).ceil() as i64;
            columns.map(move |column| centre + DVec2::new(column as f64 + stagger, row as f64) * cell)
        });
        spans.collect()
    }

    /// The part inside the polygon of the constrained Delaunay triangulation of `points`, which start with its corners.
    fn triangulate(&self, points: &[DVec2]) -> Option<Mesh> {
        let sides = Vec::from_iter((0..self.0.len()).map(|nth| [nth, (nth + 1) % self.0.len()]));
        let vertices = points.iter().map(|point| mitigate_underflow(Point2::new(point.x, point.y))).collect();
        let mut is_crossed = false;
        let whole =
            ConstrainedDelaunayTriangulation::<_>::try_bulk_load_cdt(vertices, sides.clone(), |_| is_crossed = true);
        let whole = whole.ok().filter(|whole| !is_crossed && whole.num_vertices() == points.len())?;

        // The inside is flooded from the border, which has it on its left if it runs anticlockwise.
        let is_anticlockwise = self.signed_area() > 0.0;
        let mut waiting = Vec::new();
        for side in sides {
            let [from, to] = side.map(FixedVertexHandle::from_index);
            let edge = whole.get_edge_from_neighbors(from, to)?;
            waiting.push(if is_anticlockwise { edge } else { edge.rev() });
        }
        let mut is_reached = vec![false; whole.num_all_faces()];
        let mut triangles = Vec::new();
        while let Some(edge) = waiting.pop() {
            let face = edge.face().as_inner()?;
            if !std::mem::replace(&mut is_reached[face.fix().index()], true) {
                let mut triangle = face.vertices().map(|vertex| vertex.fix().index() as u32);
                let lowest = (0..3).min_by_key(|&nth| triangle[nth])?;
                triangle.rotate_left(lowest);
                triangles.push(triangle);
                let inner = face.adjacent_edges().into_iter().filter(|edge| !edge.is_constraint_edge());
                waiting.extend(inner.map(|edge| edge.rev()));
            }
        }
        // Their order is then the same whichever way the crate stores them.
        triangles.sort_unstable();
        let points = points.iter().map(|point| DVec3::from((*point, 0.0))).collect();
        Some(Mesh { points, triangles, ..Mesh::default() })
    }
}

/// The centroid of a vertex's triangles, or its present place if the move would turn one of them over.
fn smooth(points: &[DVec2], vertex: usize, fan: &[[u32; 2]]) -> DVec2 {
    let arms = |hub: DVec2| fan.iter().map(move |ends| ends.map(|end| points[end as usize] - hub));
    let here = points[vertex];
    let moment: DVec2 = arms(here).map(|[a, b]| (a + b) / 3.0 * a.perp_dot(b)).sum();
    let centroid = here + moment / arms(here).map(|[a, b]| a.perp_dot(b)).sum::<f64>();
    if arms(centroid).all(|[a, b]| a.perp_dot(b) > 0.0) { centroid } else { here }
}
