//! Builds a mesh's [`Hierarchy`].

use glam::{DVec3, UVec3, Vec3A};
use rayon::prelude::*;

use super::hierarchy::{Grid, Hierarchy, NO_TRIANGLE, Node, RING, Triangle, spread};
use crate::geometry::{Mesh, MeshEdge};
use crate::math::Vec3;
use crate::physics::closest::foot_on_triangle;

/// The grid has about this many cells for each triangle, within `CELLS`.
const CELLS_A_TRIANGLE: usize = 16;
const CELLS: [usize; 2] = [1 << 12, 1 << 16];
/// A cell's search passes over boxes that are more than this share of its best distance away. Near the middle of a
/// round mesh, an exact one would look at every triangle.
const SEARCH_SHARE: f32 = 0.9;
/// Below this depth, nodes are split at the median, so that no mesh can make the tree much deeper.
const DEEPEST_UNEVEN: u32 = 40;
/// A subtree of fewer triangles is built by one thread.
const LEAST_SHARED: usize = 1 << 12;

/// A triangle's number in the mesh, and the centre of its box.
type Item = (u32, [f32; 3]);

impl Hierarchy {
    pub fn new(mesh: &Mesh) -> Self {
        let centre = |triangle| {
            let [a, b, c] = mesh.corners(triangle);
            a.min(b).min(c).midpoint(a.max(b).max(c)).as_vec3().to_array()
        };
        let mut items = Vec::from_iter((0..).zip(mesh.triangles.iter().copied().map(centre)));
        let mut nodes = vec![Node::default(); 2 * items.len() - 1];
        split(&mut nodes, &mut items, [0, 0], 0);
        let (triangles, rings) = connect(mesh);
        let mut hierarchy = Self {
            points: mesh.points.iter().map(|point| point.as_vec3().into()).collect(),
            rings,
            triangles: items.iter().map(|&(number, _)| triangles[number as usize]).collect(),
            nodes,
            grid: Grid::default(),
            is_closed: mesh.border_length().powi(2) <= 0.25 * mesh.area(),
        };
        hierarchy.nodes = hierarchy.fitted_to(&hierarchy.points);
        hierarchy.grid = hierarchy.survey();
        if hierarchy.is_closed {
            let count = hierarchy.triangles.len() as u32;
            let windings: Vec<f32> = (0..count).into_par_iter().map(|number| hierarchy.winding(number)).collect();
            hierarchy.triangles.iter_mut().zip(windings).for_each(|(triangle, winding)| triangle.winding = winding);
        }
        hierarchy
    }

    fn survey(&self) -> Grid {
        let [min, max] = [self.nodes[0].min, self.nodes[0].max].map(|corner| Vec3A::from(corner).as_dvec3());
        let most = (CELLS_A_TRIANGLE * self.triangles.len()).clamp(CELLS[0], CELLS[1]) as f64;
        // The origin is offset from round numbers, so that no cell's centre lies on a face of a regular mesh.
        let offset = DVec3::new(0.137, 0.291, 0.419);
        let counts = |cell: f64| ((max - min) / cell + offset).ceil();
        let mut cell = ((max - min).max_element() / most).max(f32::MIN_POSITIVE.into());
        while counts(cell).element_product() > most {
            cell *= 1.05;
        }
        let (origin, counts, cell) = ((min - offset * cell).as_vec3(), counts(cell).as_uvec3(), cell as f32);
        let cells = (0..counts.element_product()).into_par_iter().map(|nth| {
            let at = UVec3::new(nth % counts.x, nth / counts.x % counts.y, nth / counts.x / counts.y);
            let centre = spread::<f32>((origin + (at.as_vec3() + 0.5) * cell).into());
            let mut best = (f32::INFINITY, self.at_rest().point(0));
            self.approach(0, centre, &mut best);
            let side = if self.is_closed { self.at_rest().side(true, centre).clamp(-1.0, 1.0) } else { 1.0 };
            [best.1.x, best.1.y, best.1.z, best.0 * SEARCH_SHARE * side]
        });
        Grid { origin: origin.into(), cell, counts: counts.into(), cells: cells.collect() }
    }

    /// Improves on the `best` distance and point from those below a node, taking the nearer child first.
    fn approach(&self, at: usize, point: Vec3<f32>, best: &mut (f32, Vec3<f32>)) {
        let triangle = self.nodes[at].triangle;
        if triangle != NO_TRIANGLE {
            let [a, b, c] = self.at_rest().corners(triangle);
            let foot = foot_on_triangle(a - point, b - a, c - a).point;
            if foot.length() < best.0 {
                *best = (foot.length(), point + foot);
            }
            return;
        }
        let mut children = [at + 1, self.nodes[at + 1].end as usize]
            .map(|child| (child, (point - self.nodes[child].clamp(point)).length()));
        if children[1].1 < children[0].1 {
            children.swap(0, 1);
        }
        for (child, distance) in children {
            if distance < best.0 * SEARCH_SHARE {
                self.approach(child, point, best);
            }
        }
    }

    /// Which side of a triangle is outside. Files do not wind their triangles reliably, and never those of a cavity.
    fn winding(&self, triangle: u32) -> f32 {
        let [a, b, c] = self.at_rest().corners::<f32>(triangle);
        let normal = (b - a).cross(c - a);
        let size = normal.length().sqrt();
        let centre = (a + b + c) * (1.0 / 3.0);
        let lift = normal * ((1e-4 * size + 1e-6 * centre.length()) / normal.length());
        // Another part of the mesh may stand on the middle of a large triangle.
        let samples = [centre, (centre + a) * 0.5, (centre + b) * 0.5, (centre + c) * 0.5];
        let count = if size > self.grid.cell { samples.len() } else { 1 };
        let votes: f32 = samples[..count].iter().map(|&sample| self.at_rest().side(true, sample + lift)).sum();
        if votes < 0.0 { -1.0 } else { 1.0 }
    }
}

/// Gives a subtree its shape, and sorts its `items` into the order of its leaves. The subtree's first node and first
/// triangle have the numbers in `first`.
fn split(nodes: &mut [Node], items: &mut [Item], first: [u32; 2], depth: u32) {
    nodes[0].end = first[0] + nodes.len() as u32;
    nodes[0].triangle = if items.len() == 1 { first[1] } else { NO_TRIANGLE };
    if items.len() == 1 {
        return;
    }
    let centres = items.iter().map(|item| Vec3A::from(item.1));
    let (min, max) = centres.fold((Vec3A::MAX, Vec3A::MIN), |(min, max), centre| (min.min(centre), max.max(centre)));
    let axis = (max - min).max_position();
    // Splitting space, and not the count, soon parts a small table from a large room.
    let middle = min[axis].midpoint(max[axis]);
    let mut count = 0;
    for nth in 0..items.len() {
        if items[nth].1[axis] < middle {
            items.swap(count, nth);
            count += 1;
        }
    }
    if count == 0 || count == items.len() || depth > DEEPEST_UNEVEN {
        count = items.len() / 2;
        items.select_nth_unstable_by(count, |a, b| a.1[axis].total_cmp(&b.1[axis]).then(a.0.cmp(&b.0)));
    }
    let is_shared = items.len() >= LEAST_SHARED;
    let (low_items, high_items) = items.split_at_mut(count);
    let (low_nodes, high_nodes) = nodes[1..].split_at_mut(2 * count - 1);
    let count = count as u32;
    let mut low = || split(low_nodes, low_items, [first[0] + 1, first[1]], depth + 1);
    let mut high = || split(high_nodes, high_items, [first[0] + 2 * count, first[1] + count], depth + 1);
    if is_shared {
        rayon::join(low, high);
    } else {
        low();
        high();
    }
}

/// The mesh's triangles, in its own order, with their neighbours; and the ring of each point.
fn connect(mesh: &Mesh) -> (Vec<Triangle>, Vec<[u32; RING]>) {
    let alone = |&corners @ [a, b, c]: &[u32; 3]| Triangle { corners, owns: 0, wings: [c, a, b], winding: 1.0 };
    let mut triangles: Vec<Triangle> = mesh.triangles.iter().map(alone).collect();
    let mut is_owned = vec![false; mesh.points.len()];
    for triangle in &mut triangles {
        for (nth, corner) in triangle.corners.into_iter().enumerate() {
            triangle.owns |= u32::from(!std::mem::replace(&mut is_owned[corner as usize], true)) << nth;
        }
    }
    let mut rings = Vec::from_iter((0..mesh.points.len() as u32).map(|point| [point; RING]));
    mesh.for_each_edge(|MeshEdge { ends: [a, b], facing }| {
        let owner = &mut triangles[facing[0] as usize / 3];
        let edge = (facing[0] as usize + 1) % 3;
        owner.owns |= 8 << edge;
        owner.wings[edge] = mesh.vertex_at(facing[facing.len() - 1]);
        for (hub, other) in [(a, b), (b, a)] {
            if let Some(free) = rings[hub as usize].iter_mut().find(|each| **each == hub) {
                *free = other;
            }
        }
    });
    (triangles, rings)
}
