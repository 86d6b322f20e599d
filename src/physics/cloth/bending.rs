//! Chooses a cloth's hinges and their stiffnesses, so that any mesh bends as a plate of the rigidity that was asked for.
//!
//! A plate with curvature κ has the energy ½ B |κ|² for each m². The cotangent weights w of a mesh's edges e satisfy
//! Σ w e eᵀ = A I over a vertex's area A, and so |κ|² = Σᵢ Σⱼ wᵢ wⱼ (eᵢᵀ κ eⱼ)² / A². A hinge measures each term:
//!
//! - Two different edges span a pair of triangles. That is the usual hinge, over the edge between them.
//! - An edge with itself is the bend of a line of two edges that runs straight through a vertex. The ends of the line
//!   are the wings of a hinge whose spine is an edge across it.
//!
//! The sum is exact on any regular mesh with no negative weight, and edges are flipped to remove those, for bending only.
//! The first kind alone would make a grid up to three times too stiff along one diagonal. For different rigidities along
//! warp and weft, angles are measured after scaling the cloth along its threads, which gives Huber's orthotropic plate.

use std::f64::consts::PI;

use arrayvec::ArrayVec;
use glam::{DVec2, DVec3};

use crate::geometry::Mesh;
use crate::world::beside;

/// A term is left out if it has less than this share of a full one's energy. So a rectangular grid, whose diagonals
/// have no weight, needs only one hinge for each edge.
const LEAST_SHARE: f64 = 0.02;
/// A vertex with more triangles than this has no lines through it, since finding them takes quadratic time.
const MOST_TRIANGLES: usize = 32;
/// Two edges at a vertex form a line if they are within this many radians of straight.
const MOST_KINK: f64 = 1.1;
/// How far from straight, in radians, a line may go for the sake of an edge that has as much weight as its first.
const KINK_FOR_WEIGHT: f64 = 0.6;
/// The least sine of the angle between a spine and the edges to its wings.
const LEAST_SINE: f64 = 0.1;
/// An edge is flipped if its weight is under this, and the cosine of its fold is over the next: it is within 25° of flat.
const FLIPPED_UNDER: f64 = -0.02;
const FLAT_ENOUGH: f64 = 0.9;
const MOST_FLIP_ROUNDS: usize = 4;
const NO_CORNER: u32 = u32::MAX;

/// A hinge, on corners of triangles: corner 3 t + k is vertex k of triangle t.
pub struct PlannedHinge {
    /// The ends of the spine, and the wings.
    pub corners: [u32; 4],
    /// Pairs of corners that are at one vertex. Tearing breaks the hinge if it parts either pair.
    pub twins: [[u32; 2]; 2],
    /// The stiffness on the angle, over the rigidity.
    pub stiffness: f64,
}

/// An edge at a vertex.
#[derive(Clone, Copy)]
struct Spoke {
    /// The corners at the vertex and at the far end, in one triangle.
    hub: u32,
    end: u32,
    /// The angle round the vertex from the first spoke, within the surface.
    angle: f64,
    weight: f64,
    length_squared: f64,
}

struct Planner<'a> {
    mesh: &'a Mesh,
    /// The mesh's corner that each of the planner's stands for. They differ where edges have been flipped.
    sources: Vec<u32>,
    /// Each corner's position in the plane of its triangle, scaled along the threads.
    flat: Vec<DVec2>,
    /// For each corner, the corner that faces the same edge from the other side, if there is just one.
    opposite: Vec<u32>,
    hinges: Vec<PlannedHinge>,
}

/// The hinges of a mesh. `anisotropy` is the rigidity of the warp over that of the weft, and the stiffnesses are
/// relative to the geometric mean of the two. Unless `may_flip` is set, every spine is an edge of the mesh, as tearing needs.
pub fn plan_hinges(mesh: &Mesh, warps: &[DVec3], anisotropy: f64, may_flip: bool) -> Vec<PlannedHinge> {
    let mut planner = Planner::new(mesh, warps, anisotropy);
    let count = 3 * mesh.triangles.len() as u32;
    for _ in (0..MOST_FLIP_ROUNDS).take_while(|_| may_flip) {
        if (0..count).filter(|&corner| planner.flip_if_obtuse(corner)).count() == 0 {
            break;
        }
    }
    for corner in 0..count {
        planner.add_across_edge(corner);
    }
    // Fans that end at a border come first, since they must be walked from there.
    let mut is_visited = vec![false; count as usize];
    let at_borders = Vec::from_iter((0..count).filter(|&corner| planner.across(previous(corner)).is_none()));
    for corner in at_borders.into_iter().chain(0..count) {
        if !is_visited[corner as usize] {
            planner.add_through_vertex(corner, &mut is_visited);
        }
    }
    planner.add_for_loose_vertices();
    planner.hinges
}

/// The hinges of a single fan, whose triangles are in order and have its hub as their first corner: those over its
/// spokes, and those on lines through its hub.
pub fn plan_hinges_at_hub(fan: &Mesh, warps: &[DVec3], anisotropy: f64) -> [Vec<PlannedHinge>; 2] {
    let mut planner = Planner::new(fan, warps, anisotropy);
    let count = 3 * fan.triangles.len();
    (0..count as u32).for_each(|corner| planner.add_across_edge(corner));
    let over_spokes = std::mem::take(&mut planner.hinges);
    planner.add_through_vertex(0, &mut vec![false; count]);
    [over_spokes, planner.hinges]
}

fn next(corner: u32) -> u32 {
    beside(corner)[0] as u32
}

fn previous(corner: u32) -> u32 {
    beside(corner)[1] as u32
}

impl<'a> Planner<'a> {
    fn new(mesh: &'a Mesh, warps: &[DVec3], anisotropy: f64) -> Self {
        let scale = anisotropy.powf(0.125);
        let flat = mesh.triangles.iter().zip(warps).flat_map(|(&triangle, &warp)| {
            let weft = mesh.area_vector(triangle).normalize().cross(warp);
            let corners = mesh.corners(triangle);
            corners
                .map(|corner| corner - corners[0])
                .map(|arm| DVec2::new(arm.dot(warp) / scale, arm.dot(weft) * scale))
        });
        let count = 3 * mesh.triangles.len() as u32;
        let mut planner = Self {
            mesh,
            sources: (0..count).collect(),
            flat: flat.collect(),
            opposite: vec![NO_CORNER; count as usize],
            hinges: Vec::new(),
        };
        mesh.for_each_edge(|edge| match *edge.facing {
            [one, other] if planner.vertex(next(one)) == planner.vertex(previous(other)) => {
                (planner.opposite[one as usize], planner.opposite[other as usize]) = (other, one);
            }
            // Where three triangles meet, or two are wound against each other, no line leads across.
            _ => edge.facing.windows(2).for_each(|pair| planner.add_plain(pair[0], pair[1])),
        });
        planner
    }

    fn vertex(&self, corner: u32) -> u32 {
        self.mesh.vertex_at(self.sources[corner as usize])
    }

    fn point(&self, corner: u32) -> DVec3 {
        self.mesh.points[self.vertex(corner) as usize]
    }

    fn across(&self, corner: u32) -> Option<u32> {
        Some(self.opposite[corner as usize]).filter(|&other| other != NO_CORNER)
    }

    /// The flat vectors from a corner to the next and to the previous.
    fn arms(&self, corner: u32) -> [DVec2; 2] {
        beside(corner).map(|other| self.flat[other] - self.flat[corner as usize])
    }

    fn area(&self, corner: u32) -> f64 {
        let [a, b] = self.arms(corner);
        a.perp_dot(b) / 2.0
    }

    /// The mean cotangent of the angles that face the same edge as this corner.
    fn mean_cotangent(&self, corner: u32) -> f64 {
        let cotangent = |corner| {
            let [a, b] = self.arms(corner);
            a.dot(b) / a.perp_dot(b)
        };
        (cotangent(corner) + cotangent(self.across(corner).unwrap_or(corner))) / 2.0
    }

    /// The weight of the edge that a corner faces. A hinge cannot have a negative stiffness.
    fn weight(&self, corner: u32) -> f64 {
        self.mean_cotangent(corner).max(0.0)
    }

    /// Where the edge that `left` faces has a negative weight, joins the two wings instead (a Delaunay flip). Returns
    /// whether it did.
    fn flip_if_obtuse(&mut self, left: u32) -> bool {
        let Some(right) = self.across(left).filter(|_| self.mean_cotangent(left) < FLIPPED_UNDER) else { return false };
        let normal = |corner| {
            (self.point(next(corner)) - self.point(corner))
                .cross(self.point(previous(corner)) - self.point(corner))
                .normalize_or_zero()
        };
        if normal(left).dot(normal(right)) < FLAT_ENOUGH {
            return false;
        }
        // Each triangle keeps its wing and the next corner, and takes the other's wing, unfolded into its own plane.
        let taken = [[left, right], [right, left]].map(|[own, other]| {
            let at = |corner: u32| self.flat[corner as usize];
            let [ours, theirs] = [at(previous(own)) - at(next(own)), at(next(other)) - at(previous(other))];
            let turn = DVec2::new(theirs.dot(ours), theirs.perp_dot(ours)) / theirs.length_squared();
            let wing = at(next(own)) + turn.rotate(at(other) - at(previous(other)));
            (own, self.sources[other as usize], wing, self.opposite[next(other) as usize])
        });
        for (own, source, wing, outside) in taken {
            self.sources[previous(own) as usize] = source;
            self.flat[previous(own) as usize] = wing;
            self.opposite[own as usize] = outside;
            self.opposite.get_mut(outside as usize).into_iter().for_each(|back| *back = own);
        }
        self.opposite[next(left) as usize] = next(right);
        self.opposite[next(right) as usize] = next(left);
        true
    }

    /// Keeps a hinge, unless flips have left it with a vertex twice.
    fn push(&mut self, corners: [u32; 4], twins: [[u32; 2]; 2], stiffness: f64) {
        let vertices = corners.map(|corner| self.vertex(corner));
        if (1..4).all(|nth| !vertices[..nth].contains(&vertices[nth])) {
            let source = |corner: u32| self.sources[corner as usize];
            self.hinges.push(PlannedHinge {
                corners: corners.map(source),
                twins: twins.map(|pair| pair.map(source)),
                stiffness,
            });
        }
    }

    /// The mean distance of a hinge's wings from its spine. Times the angle, it is the term that the hinge measures.
    fn height(&self, corners: [u32; 4]) -> f64 {
        let [a, b, left, right] = corners.map(|corner| self.point(corner));
        ((left - a).reject_from(b - a).length() + (right - a).reject_from(b - a).length()) / 2.0
    }

    /// The hinge over the edge that two corners face, with the stiffness `factor` × height² / area.
    fn add_over_edge(&mut self, left: u32, right: u32, factor: f64) {
        let corners = [next(left), previous(left), left, right];
        let twin =
            |own| [own, if self.vertex(next(right)) == self.vertex(own) { next(right) } else { previous(right) }];
        let stiffness = factor * self.height(corners).powi(2) / (self.area(left) + self.area(right));
        self.push(corners, [corners[0], corners[1]].map(twin), stiffness);
    }

    /// A hinge that takes all of the bending across its edge, with the stiffness length² / area.
    fn add_plain(&mut self, left: u32, right: u32) {
        let corners = [next(left), previous(left), left, right];
        self.add_over_edge(
            left,
            right,
            (self.point(corners[0]).distance(self.point(corners[1])) / self.height(corners)).powi(2),
        );
    }

    fn add_across_edge(&mut self, left: u32) {
        let Some(right) = self.across(left).filter(|&right| left < right) else { return };
        let sides = [next(left), previous(left), next(right), previous(right)];
        // On a regular mesh opposite sides are alike. Elsewhere the geometric mean was the best in trials.
        let weights = sides.map(|side| self.weight(side)).iter().product::<f64>().sqrt();
        let lengths =
            [left, right].map(|wing| self.arms(wing).map(DVec2::length)).as_flattened().iter().product::<f64>();
        if 2.0 * weights * lengths / (self.area(left) + self.area(right)).powi(2) > LEAST_SHARE {
            self.add_over_edge(left, right, 2.0 * weights);
        }
    }

    /// The spokes of the fan that starts at a corner, with its whole angle if it closes. None if there are too many.
    fn fan(&self, first: u32, is_visited: &mut [bool]) -> Option<(ArrayVec<Spoke, MOST_TRIANGLES>, Option<f64>)> {
        let mut spokes = ArrayVec::new();
        let mut angle = 0.0;
        let mut hub = first;
        loop {
            is_visited[hub as usize] = true;
            let [out, back] = self.arms(hub);
            // A border has cloth on one side only, and so half the weight.
            let weight = |facing| self.weight(facing) / if self.across(facing).is_some() { 1.0 } else { 2.0 };
            let spoke = |end, angle, facing, arm: DVec2| Spoke {
                hub,
                end,
                angle,
                weight: weight(facing),
                length_squared: arm.length_squared(),
            };
            let fits = spokes.try_push(spoke(next(hub), angle, previous(hub), out)).is_ok();
            angle += out.angle_to(back);
            match self.across(next(hub)).map(next) {
                Some(following) if following == first => return fits.then_some((spokes, Some(angle))),
                Some(following) => hub = following,
                None => {
                    return spokes
                        .try_push(spoke(previous(hub), angle, next(hub), back))
                        .is_ok()
                        .then_some((spokes, None));
                }
            }
        }
    }

    /// Adds a hinge for each line through the vertex at a corner.
    fn add_through_vertex(&mut self, corner: u32, is_visited: &mut [bool]) {
        let Some((spokes, whole_angle)) = self.fan(corner, is_visited) else { return };
        let area = spokes.iter().map(|spoke| spoke.weight * spoke.length_squared).sum::<f64>() / 4.0;
        let between = |one: &Spoke, other: &Spoke| {
            let angle = (one.angle - other.angle).abs();
            whole_angle.map_or(angle, |whole| angle.min(whole - angle) * 2.0 * PI / whole)
        };
        let kink = |one: &Spoke, other: &Spoke| (PI - between(one, other)).abs();
        let partner = |own: &Spoke| {
            let cost = |other: &Spoke| kink(own, other) - KINK_FOR_WEIGHT * (other.weight / own.weight).min(1.0);
            let straight =
                spokes.iter().enumerate().filter(|(_, other)| own.weight > 0.0 && kink(own, other) < MOST_KINK);
            straight.min_by(|one, other| cost(one.1).total_cmp(&cost(other.1))).map(|(nth, _)| nth)
        };
        let partners = ArrayVec::<_, MOST_TRIANGLES>::from_iter(spokes.iter().map(partner));

        for (nth, left) in spokes.iter().enumerate() {
            let Some(other) = partners[nth] else { continue };
            let right = &spokes[other];
            // Each of a line's two edges gives half of its term.
            let is_mutual = partners[other] == Some(nth);
            let weights = left.weight * right.weight * if is_mutual { 1.0 } else { 0.5 };
            if (is_mutual && other < nth)
                || weights * left.length_squared * right.length_squared < LEAST_SHARE * area * area
            {
                continue;
            }
            let direction = |spoke: &Spoke| (self.point(spoke.end) - self.point(corner)).normalize();
            let is_across = |spine: &&Spoke| {
                [left, right].iter().all(|wing| direction(spine).cross(direction(wing)).length() > LEAST_SINE)
            };
            // A tie goes to the higher vertex, so that in a grid every edge is the spine of one hinge.
            let slant = |spine: &&Spoke| {
                let is_higher = self.vertex(spine.end) > self.vertex(corner);
                (between(spine, left) - between(spine, right)).abs() - if is_higher { 0.2 } else { 0.0 }
            };
            if let Some(spine) =
                spokes.iter().filter(is_across).min_by(|one, other| slant(one).total_cmp(&slant(other)))
            {
                let corners = [spine.hub, spine.end, left.end, right.end];
                let stiffness = weights * self.height(corners).powi(2) / area;
                self.push(corners, [[spine.hub, left.hub], [spine.hub, right.hub]], stiffness);
            }
        }
    }

    /// Gives plain hinges to each vertex that is no hinge's wing, such as the tip of a triangle that juts from a border.
    fn add_for_loose_vertices(&mut self) {
        let mut is_held = vec![false; self.mesh.points.len()];
        for &wing in self.hinges.iter().flat_map(|hinge| &hinge.corners[2..]) {
            is_held[self.mesh.vertex_at(wing) as usize] = true;
        }
        for left in 0..self.opposite.len() as u32 {
            let is_loose = |wing| !is_held[self.vertex(wing) as usize];
            if let Some(right) = self.across(left).filter(|&right| left < right && (is_loose(left) || is_loose(right)))
            {
                self.add_plain(left, right);
            }
        }
    }
}
