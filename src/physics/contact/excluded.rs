//! Finds each particle's excluded neighbours: the primitives that it never collides with.
//!
//! These are the primitives that a spring or a link holds within its reach, such as the cloth round a bead that is tied on.

use std::collections::{BTreeSet, HashSet};

use glam::DVec3;
use rayon::prelude::*;

use super::Contacts;
use super::primitive::from_spot;
use crate::error::{Error, Result};
use crate::geometry::Adjacency;
use crate::memory;
use crate::physics::closest::closest;
use crate::physics::seam::Stitch;
use crate::scene::Description;
use crate::text::grouped;
use crate::world::{Body, CoupledParticles};

/// The distance at rest within which primitives are excluded, as a multiple of the reach. It is over 1 so that cloth
/// that is bent a little does not push on what is tied to it.
const NEAR: f64 = 1.25;
const MOST_EXCLUDED: usize = 4096;
const SAMPLE: usize = 64;

struct Search<'a> {
    contacts: &'a Contacts,
    corners: &'a [[u32; 3]],
    rest: Vec<DVec3>,
    /// For each slot, the primitives that have it as a corner.
    fans: Adjacency<u32>,
    /// For each slot, the slots that a seam, a spring or a link joins it to, each with the join's rest length.
    joins: Adjacency<(u32, f64)>,
    largest_radius: f64,
}

pub fn find(
    scene: &Description,
    contacts: &Contacts,
    bodies: &[Body],
    coupled: &CoupledParticles,
) -> Result<Adjacency<u32>> {
    let slots = coupled.body_slots;
    let ties = coupled.connections.iter().filter(|tie| tie.ends.iter().all(|&end| end < slots));
    if !contacts.has_primitives() || ties.clone().flat_map(|tie| tie.ends).all(|end| end >= coupled.particle_slots) {
        return Ok(Adjacency::new(slots as usize, std::iter::empty()));
    }
    let corners = coupled.surface_mesh.corners.as_chunks().0;
    let rest = coupled.start_positions(bodies);
    let primitives = contacts.kinds.iter().flat_map(|kind| kind.primitives.clone());
    let fans = primitives.flat_map(|primitive| corners[primitive as usize].map(|slot| (slot, primitive)));
    // The slots of a stitch are all joined through its first slot.
    let sewn = coupled.stitches.iter().flat_map(|Stitch { slots, .. }| {
        slots.iter().flat_map(|&each| [(each, (slots[0], 0.0)), (slots[0], (each, 0.0))])
    });
    let tied = ties.flat_map(|tie| [0, 1].map(|end| (tie.ends[end], (tie.ends[1 - end], tie.rest))));
    let search = Search {
        contacts,
        corners,
        fans: Adjacency::new(rest.len(), fans),
        joins: Adjacency::new(rest.len(), sewn.chain(tied)),
        largest_radius: contacts
            .kinds
            .iter()
            .filter(|kind| !kind.primitives.is_empty())
            .map(|kind| kind.material.radius)
            .fold(0.0, f64::max),
        rest,
    };

    let excluded_of = |slot| search.excluded_of(slot).ok_or(contacts.body_of[slot as usize]);
    let too_many = |body: u32| {
        let name = &bodies[body as usize].name;
        let most = grouped(MOST_EXCLUDED as u64);
        let key = scene.body_named(name).map(|thing| thing.key("name")).unwrap_or_default();
        Error::at(
            &key,
            format!(
                "a particle of `{name}` is tied within reach of over {most} triangles; a `thickness` is in metres, and should be no longer than an edge, and a seam should gather fewer"
            ),
        )
    };
    // Estimate the memory from a sample, so that a scene that cannot fit is refused early.
    let sample: Vec<_> =
        (0..slots).step_by(slots as usize / SAMPLE + 1).map(excluded_of).collect::<Result<_, _>>().map_err(too_many)?;
    let mean = sample.iter().map(Vec::len).sum::<usize>() / sample.len().max(1);
    memory::require(slots.into(), 8 * mean as u64 + 24, "tied particles").map_err(|cause| Error::at("", cause))?;
    let mut lists: Vec<Vec<u32>> =
        (0..slots).into_par_iter().map(excluded_of).collect::<Result<_, _>>().map_err(too_many)?;
    for spare in (1..slots as usize).filter(|&slot| coupled.members[slot].mass == 0.0) {
        lists[spare] = lists[spare - 1].clone();
    }
    Ok(Adjacency::new(
        slots as usize,
        (0..).zip(&lists).flat_map(|(slot, list)| list.iter().map(move |&primitive| (slot, primitive))),
    ))
}

impl Search<'_> {
    /// Searches the mesh breadth first from `slot`, and again from the far end of each join that is within range.
    /// Returns None if it finds more than [`MOST_EXCLUDED`] primitives.
    fn excluded_of(&self, slot: u32) -> Option<Vec<u32>> {
        let kind = self.contacts.kind(slot);
        let body = self.contacts.body_of[slot as usize] as usize;
        let radius = kind.material.radius;
        // Each entry is a vertex to visit, the vertex to measure from, and the path length from `slot` to the latter.
        let mut reached = Vec::from_iter(kind.size_class.map(|_| (slot, slot, 0.0)));
        let mut near = BTreeSet::new();
        let mut done = 0;
        let mut seen = HashSet::from([(slot, slot)]);
        let mut crossed = HashSet::new();
        while let Some(&(vertex, origin, way)) = reached.get(done) {
            let from = self.rest[origin as usize];
            let mut next = Vec::new();
            for &primitive in self.fans.of(vertex) {
                let corners = self.corners[primitive as usize];
                let [a, b, c] = corners.map(|corner| self.rest[corner as usize]);
                let arms = [b, c, from].map(|point| (point - a).into());
                let distance: f64 = from_spot(arms, closest(arms)).length();
                if way + distance <= NEAR * (radius + self.contacts.kind(vertex).material.radius)
                    || (way == 0.0 && vertex == origin)
                {
                    near.insert(primitive);
                    next.extend(corners.map(|corner| (corner, origin, way)));
                }
            }
            let here = way + from.distance(self.rest[vertex as usize]);
            let farthest = NEAR * (radius + self.largest_radius);
            if here <= farthest && !self.joins.of(vertex).is_empty() && crossed.insert(vertex) {
                let joins = self.joins.of(vertex).iter().map(|&(end, length)| (end, end, here + length));
                next.extend(joins.filter(|&(.., way)| way <= farthest));
            }
            reached.extend(next.into_iter().filter(|&(vertex, origin, _)| seen.insert((vertex, origin))));
            done += 1;
            if near.len() > MOST_EXCLUDED {
                return None;
            }
        }
        let body_of = |primitive: u32| self.contacts.body_of[self.corners[primitive as usize][0] as usize] as usize;
        Some(near.into_iter().filter(|&primitive| self.contacts.meets(body, body_of(primitive))).collect())
    }
}
