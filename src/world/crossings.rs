//! Finds where a model's cloth passes through itself, or through other cloth.

use glam::DVec3;

use super::Model;
use crate::geometry::Mesh;
use crate::physics::tear::Tears;

/// A link that is shorter than this many metres holds its two ends at one point.
const NO_LENGTH: f64 = 1e-9;

/// An edge of cloth that passes through a triangle of cloth with which it shares no vertex.
///
/// Vertices that a seam or a link of no length joins count as one. Edges that only touch a triangle do not cross it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Crossing {
    /// Where the edge meets the triangle, in metres. An edge that passes through several has one crossing.
    pub position: [f64; 3],
    /// The body of the edge and that of the triangle, numbered as in [`Simulation::bodies`](crate::Simulation::bodies).
    pub bodies: [usize; 2],
}

impl Model {
    /// The numbers of the bodies that are cloth.
    pub fn cloths(&self) -> impl Iterator<Item = usize> {
        (0..self.bodies.len()).filter(|&body| !self.bodies[body].mesh().triangles.is_empty())
    }

    pub fn starting_crossings(&self) -> Vec<Crossing> {
        let first = self.cloths().next().map_or(0, |body| self.bodies[body].coupled_slots().start);
        self.crossings(self.coupled.start_positions(&self.bodies).split_off(first as usize), &Tears::default())
    }

    /// The crossings after these tears. `points` has the position in each slot of [all cloth](Self::cloths), in order.
    pub fn crossings(&self, points: Vec<DVec3>, tears: &Tears) -> Vec<Crossing> {
        let cloths = Vec::from_iter(self.cloths());
        let slots_of = |body: usize| self.bodies[body].coupled_slots();
        let Some(first) = cloths.first().map(|&body| slots_of(body).start) else { return Vec::new() };
        let mut triangles = Vec::new();
        for body in cloths.iter().map(|&body| &self.bodies[body]) {
            let point = |vertex: u32| body.coupled_slots().start - first + body.slot(vertex.into());
            let earlier = triangles.len();
            triangles.extend(body.mesh().triangles.iter().map(|triangle| triangle.map(point)));
            let copies = tears.copies.get(body.tear_ranges().corners).unwrap_or_default();
            triangles[earlier..].iter_mut().flatten().zip(copies).for_each(|(point, &copy)| *point += u32::from(copy));
        }
        let found = Mesh { points, triangles, ..Mesh::default() }.crossings(&self.joined_slots()[first as usize..]);
        let body_of = |point: u32| cloths[cloths.partition_point(|&body| slots_of(body).end <= first + point)];
        let each = found.into_iter().map(|each| Crossing {
            position: each.position.into(),
            bodies: [each.edge[0], each.triangle[0]].map(body_of),
        });
        each.collect()
    }

    /// For each coupled slot, the lowest of those that seams and links of no length hold at one point with it.
    fn joined_slots(&self) -> Vec<u32> {
        let coupled = &self.coupled;
        let sewn = coupled.stitches.iter().flat_map(|stitch| stitch.slots.iter().map(|&slot| [stitch.slots[0], slot]));
        let linked = coupled.connections.iter().filter(|tie| !tie.is_spring && tie.rest < NO_LENGTH);
        let mut lowest = Vec::from_iter(0..coupled.members.len() as u32);
        for ends in sewn.chain(linked.map(|link| link.ends)) {
            let [a, b] = ends.map(|mut slot| {
                while lowest[slot as usize] != slot {
                    lowest[slot as usize] = lowest[lowest[slot as usize] as usize];
                    slot = lowest[slot as usize];
                }
                slot
            });
            lowest[a.max(b) as usize] = a.min(b);
        }
        (0..lowest.len()).for_each(|slot| lowest[slot] = lowest[lowest[slot] as usize]);
        lowest
    }
}
