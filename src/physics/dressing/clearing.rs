//! Lifts cloth off the small parts of a mesh collider that start through it, such as a finger or a lock of hair.
//!
//! Vertices that start in a solid leave it by its nearest face. Round a thin part they would leave on both sides, and the
//! cloth would hang from it. So each patch of crossed triangles is moved as a whole, by the shortest move that frees it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use glam::DVec3;
use rayon::prelude::*;

use super::Garment;
use crate::geometry::{Adjacency, triangles_cross};
use crate::math::Bounds;
use crate::physics::collider::hierarchy::{NO_TRIANGLE, Posed};
use crate::physics::collider::kernel::{Form, Surface};
use crate::physics::ease;
use crate::world::Model;

/// The longest move, as a share of the collider's size or of the cloth's, whichever is smaller.
const LONGEST_MOVE: f64 = 0.06;
/// The number of lengths that are tried, and the ratio of each to the last.
const LENGTHS: i32 = 12;
const GROWTH: f64 = 1.4;
/// The cloth round a patch follows it, less and less, out to this many times the length of the move.
const FALLOFF: f64 = 4.0;

/// A mesh collider as the scene starts.
struct Solid<'a> {
    surface: &'a Surface<f64>,
    mesh: Posed<'a>,
    /// -1 for a container, and otherwise 1.
    sense: f64,
}

impl Solid<'_> {
    fn local(&self, point: DVec3) -> DVec3 {
        self.surface.local_from_world((point - self.surface.centre.wide()).into()).wide()
    }

    fn crosses(&self, triangle: [DVec3; 3]) -> bool {
        let triangle = triangle.map(|corner| self.local(corner));
        let Bounds { min, max } = Bounds::around(triangle);
        let mut crosses = false;
        self.mesh.walk(|node| {
            let [low, high] = [node.min, node.max].map(|corner| DVec3::from(corner.map(f64::from)));
            let enters = !crosses && low.cmple(max).all() && min.cmple(high).all();
            if enters && node.triangle != NO_TRIANGLE {
                crosses =
                    triangles_cross(triangle, self.mesh.corners::<f64>(node.triangle).map(|corner| corner.wide()));
            }
            enters
        });
        crosses
    }

    fn contains(&self, point: DVec3) -> bool {
        self.mesh.is_closed && self.mesh.side::<f64>(true, self.local(point).into()) * self.sense < 0.0
    }

    fn size(&self) -> f64 {
        let root = self.mesh.root();
        (glam::Vec3::from(root.max) - glam::Vec3::from(root.min)).max_element().into()
    }
}

/// A patch that no short move frees is left as it is. It goes through a thick part, which its vertices can leave.
pub(super) fn clear(model: &Model, surface: &Surface<f64>, garment: &mut Garment) {
    let Form::Mesh(instance) = surface.form else { return };
    let solid = Solid { surface, mesh: surface.posed(&model.meshes, instance), sense: instance.sense() };
    let mesh = &garment.mesh;
    let is_crossed: Vec<bool> = mesh.triangles.par_iter().map(|&each| solid.crosses(mesh.corners(each))).collect();
    if !is_crossed.contains(&true) {
        return;
    }
    let corners = mesh.triangles.as_flattened().iter().copied().zip((0..).map(|corner: u32| corner / 3));
    let fans = Adjacency::new(mesh.points.len(), corners);
    let longest = LONGEST_MOVE * solid.size().min(mesh.bounds().size().max_element());
    let mut search = Search { solid, garment, fans, is_crossed };
    let mut is_tried = vec![false; search.is_crossed.len()];
    for seed in 0..is_tried.len() {
        if !search.is_crossed[seed] || is_tried[seed] {
            continue;
        }
        let patch = search.patch_round(seed as u32);
        patch.iter().for_each(|&triangle| is_tried[triangle as usize] = true);
        let lengths = (1..=LENGTHS).map(|nth| longest * GROWTH.powi(nth - LENGTHS));
        if let Some(moves) = lengths.into_iter().find_map(|length| search.freeing_moves(&patch, length)) {
            moves.into_iter().for_each(|(vertex, by)| search.garment.mesh.points[vertex as usize] += by);
            patch.iter().for_each(|&triangle| search.is_crossed[triangle as usize] = false);
            search.garment.has_moved = true;
        }
    }
}

struct Search<'a, 'b> {
    solid: Solid<'a>,
    garment: &'a mut Garment<'b>,
    /// The triangles at each vertex.
    fans: Adjacency<u32>,
    is_crossed: Vec<bool>,
}

impl Search<'_, '_> {
    fn corners_of(&self, triangle: u32) -> [u32; 3] {
        self.garment.mesh.triangles[triangle as usize]
    }

    fn point(&self, vertex: u32) -> DVec3 {
        self.garment.mesh.points[vertex as usize]
    }

    /// The crossed triangles that are joined to this one through others.
    fn patch_round(&self, seed: u32) -> BTreeSet<u32> {
        let mut patch = BTreeSet::new();
        let mut waiting = vec![seed];
        while let Some(triangle) = waiting.pop() {
            if self.is_crossed[triangle as usize] && patch.insert(triangle) {
                waiting.extend(self.corners_of(triangle).iter().flat_map(|&vertex| self.fans.of(vertex)));
            }
        }
        patch
    }

    /// The move of each vertex that frees a patch, if one of this length does so without making new crossings.
    fn freeing_moves(&self, patch: &BTreeSet<u32>, length: f64) -> Option<BTreeMap<u32, DVec3>> {
        let mesh = &self.garment.mesh;
        let normal: DVec3 = patch.iter().map(|&triangle| mesh.area_vector(self.corners_of(triangle))).sum();
        let lattice = (0..27).map(|nth| DVec3::from([nth % 3, nth / 3 % 3, nth / 9].map(f64::from)) - 1.0);
        let directions = [normal, -normal].into_iter().chain(lattice).filter_map(DVec3::try_normalize);
        let mut shares = None;
        for by in directions.map(|direction| direction * length) {
            let moved =
                |vertex, share| self.point(vertex) + by * if self.garment.is_pinned(vertex) { 0.0 } else { share };
            let is_clear = |triangle: u32, share: &dyn Fn(u32) -> f64| {
                !self.solid.crosses(self.corners_of(triangle).map(|vertex| moved(vertex, share(vertex))))
            };
            let one_vertex = self.corners_of(*patch.first()?)[0];
            if !patch.iter().all(|&triangle| is_clear(triangle, &|_| 1.0))
                || self.solid.contains(moved(one_vertex, 1.0))
            {
                continue;
            }
            let shares = &*shares.get_or_insert_with(|| self.shares_round(patch, FALLOFF * length));
            let share = |vertex| shares.get(&vertex).copied().unwrap_or(0.0);
            let mut around = shares.keys().flat_map(|&vertex| self.fans.of(vertex));
            if around.all(|&triangle| self.is_crossed[triangle as usize] || is_clear(triangle, &share)) {
                return Some(
                    shares
                        .iter()
                        .map(|(&vertex, &share)| (vertex, moved(vertex, share) - self.point(vertex)))
                        .collect(),
                );
            }
        }
        None
    }

    /// How much of a patch's move each vertex makes, by its distance along the edges (Dijkstra's search).
    fn shares_round(&self, patch: &BTreeSet<u32>, reach: f64) -> BTreeMap<u32, f64> {
        // The bits of a distance sort as the distance does, since it is never negative.
        let own = patch.iter().flat_map(|&triangle| self.corners_of(triangle));
        let mut waiting = BinaryHeap::from_iter(own.map(|vertex| Reverse((0_u64, vertex))));
        let mut shares = BTreeMap::new();
        while let Some(Reverse((bits, vertex))) = waiting.pop() {
            let distance = f64::from_bits(bits);
            if distance < reach && !shares.contains_key(&vertex) {
                shares.insert(vertex, 1.0 - ease(distance, reach));
                let neighbours = self.fans.of(vertex).iter().flat_map(|&triangle| self.corners_of(triangle));
                let onward =
                    |next| Reverse(((distance + self.point(vertex).distance(self.point(next))).to_bits(), next));
                waiting.extend(neighbours.map(onward));
            }
        }
        shares
    }
}
