//! Tearing of cloth: which vertices can split, and which have.
//!
//! A constraint refers to its vertices through the corners of triangles, and a vertex's *fan* is the corners around it.
//! A split only points some of those corners at a spare slot beside the old one, so the schedule stays valid.

mod cpu;
pub mod gpu;
pub mod kernel;
pub mod reference;
#[cfg(test)]
mod tests;

use std::ops::Range;

use self::kernel::COPIES;
use crate::geometry::{Adjacency, Mesh};
use crate::solver::schedule::{Coloured, NO_CORNER_MAP};
use crate::world::{Body, CoupledParticles, Tether, Weight, beside};

/// The strain limit of a vertex that never splits: a pin, or one with more corners than a 32-bit mask can hold.
pub const NO_TEAR_LIMIT: f64 = 1e30;

/// The data for tearing that is fixed when the model is built.
#[derive(Clone, Debug, Default)]
pub struct Tearing {
    pub candidates: Vec<TearCandidate>,
    /// One entry for each corner of the surface mesh, up to the last that can tear.
    pub split_planes: Vec<SplitPlanes>,
    pub corner_maps: Vec<CornerMap>,
}

/// A vertex of cloth that can tear.
#[derive(Clone, Copy, Debug)]
pub struct TearCandidate {
    pub slot: u32,
    /// The strain past which it splits.
    pub limit: f64,
    /// The number of its body's first candidate, which stands for the whole body.
    pub first_candidate_of_body: u32,
}

/// For one triangle corner, how its vertex would split across each of the corner's two edges.
#[derive(Clone, Copy, Debug, Default)]
pub struct SplitPlanes {
    pub candidate: u32,
    /// A third of the triangle's mass, in kilograms.
    pub mass: f64,
    /// For the edges to the next corner and to the previous: the rest length, and a mask of the corners in the vertex's
    /// fan that lie ahead of the plane normal to that edge.
    pub rests: [f64; 2],
    pub sides: [u32; 2],
}

/// The triangle corners that a constraint's particles are at. `twins` are pairs of corners that start at one vertex.
/// A hinge is broken once the corners of either pair are at different slots.
#[derive(Clone, Copy, Debug)]
pub struct CornerMap {
    pub corners: [u32; 4],
    pub twins: [[u32; 2]; 2],
}

/// What has torn so far. This is part of the state.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tears {
    /// For each corner in [`Tearing::split_planes`], which of its vertex's slots it is at: 0 for the original.
    pub copies: Vec<u8>,
    pub records: Vec<TearRecord>,
}

/// A part of [`Tears`]: a range of its `copies`, and one of its `records`.
#[derive(Clone, Debug, Default)]
pub struct TearRanges {
    pub corners: Range<usize>,
    pub candidates: Range<usize>,
}

impl Tears {
    pub fn part(&self, ranges: TearRanges) -> Self {
        Self { copies: self.copies[ranges.corners].to_vec(), records: self.records[ranges.candidates].to_vec() }
    }
}

/// The splits that one tear candidate has made.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TearRecord {
    /// For each spare slot, the step that took it, counted from 1. It is 0 while the spare is free.
    pub born: [u32; COPIES as usize - 1],
    /// Whether the vertex was due to split again, but had no spare left.
    pub is_out_of_spares: bool,
}

impl Tearing {
    /// Adds a cloth whose particles start at `first` and corners at `first_corner`. Returns its first candidate.
    pub fn add(
        &mut self,
        mesh: &Mesh,
        body: &Body,
        first: u32,
        first_corner: u32,
        density: impl Fn([u32; 3]) -> f64,
        limit: f64,
    ) -> u32 {
        let first_candidate_of_body = self.candidates.len() as u32;
        let vertices = mesh.triangles.as_flattened();
        let fans: Adjacency<u32> = Adjacency::new(mesh.points.len(), vertices.iter().copied().zip(0..));
        self.candidates.extend((0..body.slots).map(|vertex| {
            let holds = body.weight(vertex as usize).is_pinned() || fans.of(vertex).len() > u32::BITS as usize;
            let limit = if holds { NO_TEAR_LIMIT } else { limit };
            TearCandidate { slot: first + vertex, limit, first_candidate_of_body }
        }));
        let arms = |corner: u32| {
            beside(corner)
                .map(|other| mesh.points[vertices[other] as usize] - mesh.points[vertices[corner as usize] as usize])
        };
        self.split_planes.resize(first_corner as usize, SplitPlanes::default());
        self.split_planes.extend((0..).zip(vertices).map(|(corner, &vertex)| {
            let middles = || {
                (0..u32::BITS).zip(fans.of(vertex)).map(|(bit, &other)| (bit, arms(other).map(|arm| arm.normalize())))
            };
            let ahead =
                |edge: glam::DVec3| middles().map(|(bit, [a, b])| u32::from((a + b).dot(edge) > 0.0) << bit).sum();
            let triangle = mesh.triangles[corner as usize / 3];
            let mass = density(triangle) * mesh.area_of(triangle) / 3.0;
            SplitPlanes {
                candidate: first_candidate_of_body + vertex,
                mass,
                rests: arms(corner).map(|arm| arm.length()),
                sides: arms(corner).map(ahead),
            }
        }));
        first_candidate_of_body
    }

    pub fn add_corner_map(&mut self, corner_map: CornerMap) -> u32 {
        self.corner_maps.push(corner_map);
        self.corner_maps.len() as u32 - 1
    }

    /// Adds a corner map for the side of a triangle that starts at its `nth` corner, if the triangle has a map.
    pub fn map_side(&mut self, triangle: u32, nth: usize) -> u32 {
        let Some(&CornerMap { corners, twins }) = self.corner_maps.get(triangle as usize) else { return NO_CORNER_MAP };
        self.add_corner_map(CornerMap { corners: [0, 1, 0, 1].map(|end| corners[(nth + end) % 3]), twins })
    }

    pub fn ranges(&self) -> TearRanges {
        TearRanges { corners: 0..self.split_planes.len(), candidates: 0..self.candidates.len() }
    }

    pub fn whole(&self) -> Tears {
        Tears { copies: vec![0; self.split_planes.len()], records: vec![TearRecord::default(); self.candidates.len()] }
    }

    /// Whether each body has torn, indexed by its [`TearCandidate::first_candidate_of_body`].
    pub fn torn_bodies(&self, tears: &Tears) -> Vec<bool> {
        let mut torn = vec![false; self.candidates.len()];
        for (candidate, record) in self.candidates.iter().zip(&tears.records) {
            torn[candidate.first_candidate_of_body as usize] |= record.born[0] > 0;
        }
        torn
    }
}

impl CoupledParticles {
    /// Each slot's mass once these tears are applied. `self` must be untorn.
    pub fn weights_after(&self, tears: &Tears) -> Vec<Weight> {
        self.weights_in(0..self.members.len() as u32, self.tearing.ranges(), tears)
    }

    /// The masses in some slots, given the part of the tears that belongs to them.
    pub fn weights_in(&self, slots: Range<u32>, ranges: TearRanges, tears: &Tears) -> Vec<Weight> {
        let mut weights = Vec::from_iter(slots.clone().map(|slot| self.members[slot as usize].weight()));
        let copy_at = |corner: u32| usize::from(tears.copies[corner as usize - ranges.corners.start]);
        let candidates = self.tearing.candidates[ranges.candidates].iter().zip(&tears.records);
        for (candidate, record) in candidates.filter(|(_, record)| record.born[0] > 0) {
            let fan = self.surface_mesh.fans.of(candidate.slot);
            for copy in 0..=record.born.iter().filter(|&&step| step > 0).count() {
                let own = fan.iter().filter(|&&corner| copy_at(corner) == copy);
                let mass = own.map(|&corner| self.tearing.split_planes[corner as usize].mass).sum();
                weights[(candidate.slot - slots.start) as usize + copy] = Weight::of(mass);
            }
        }
        weights
    }

    /// A copy with these tears applied. `self` must be untorn. A body that has torn has no tethers, and holds no air.
    pub fn torn(&self, tears: &Tears) -> Self {
        let mut coupled = self.clone();
        let torn = self.tearing.torn_bodies(tears);
        for (member, Weight { mass, inverse_mass }) in coupled.members.iter_mut().zip(self.weights_after(tears)) {
            (member.mass, member.inverse_mass) = (mass, inverse_mass);
        }
        coupled.surface_mesh.corners.iter_mut().zip(&tears.copies).for_each(|(slot, &copy)| *slot += u32::from(copy));
        for candidate in &self.tearing.candidates {
            if torn[candidate.first_candidate_of_body as usize] && !self.tethers.is_empty() {
                coupled.tethers[candidate.slot as usize] = [Tether::slack(candidate.slot); 2];
            }
        }
        coupled.balloons.retain(|balloon| balloon.candidate.is_none_or(|first| !torn[first as usize]));
        for kind in &mut coupled.schedule.kinds {
            remap_corners(kind, &self.tearing.corner_maps, &tears.copies);
        }
        coupled
    }
}

/// Points each constraint at the slots that its corners are now at. A broken hinge gets one slot for all four, and so
/// moves nothing.
fn remap_corners(coloured: &mut Coloured, corner_maps: &[CornerMap], copies: &[u8]) {
    for constraint in coloured.constraints.iter_mut().filter(|constraint| constraint.corner_map != NO_CORNER_MAP) {
        let CornerMap { corners, twins } = corner_maps[constraint.corner_map as usize];
        let copy = |corner: u32| u16::from(copies[corner as usize]);
        let is_whole = twins.iter().all(|&[one, other]| copy(one) == copy(other));
        let first_place = constraint.particles()[0];
        for (place, corner) in constraint.particles_mut().iter_mut().zip(corners) {
            *place = if is_whole { *place + copy(corner) } else { first_place };
        }
    }
}

impl Body {
    /// The body's part of the tears, which is empty unless it can tear.
    pub fn tear_ranges(&self) -> TearRanges {
        if self.spares == 0 {
            return TearRanges::default();
        }
        let [corner, candidate] = [self.mesh().first_corner, self.mesh().first_candidate].map(|first| first as usize);
        TearRanges {
            corners: corner..corner + 3 * self.mesh().triangles.len(),
            candidates: candidate..candidate + self.slots as usize,
        }
    }

    /// The indices under which a backend holds the vertices that tearing has made, oldest first.
    pub fn born(&self, tears: &Tears) -> Vec<u64> {
        self.born_of(tears.records.get(self.tear_ranges().candidates).unwrap_or_default())
    }

    /// The same, from the body's own records alone.
    pub fn born_of(&self, records: &[TearRecord]) -> Vec<u64> {
        let each = (0..)
            .zip(records)
            .flat_map(|(vertex, record)| (1..).zip(record.born).map(move |(copy, step)| (step, vertex, copy)));
        let mut born: Vec<(u32, u64, u64)> = each.filter(|(step, ..)| *step > 0).collect();
        born.sort_unstable();
        born.into_iter().map(|(_, vertex, copy)| copy * u64::from(self.slots) + vertex).collect()
    }

    /// The triangles after tearing. New vertices are numbered after the rest, in the order of [`Body::born`].
    pub fn triangles_after(&self, tears: &Tears) -> Vec<[u32; 3]> {
        let mut triangles = self.mesh().triangles.clone();
        let born = self.born(tears);
        let numbers: std::collections::HashMap<u64, u32> = born.into_iter().zip(self.slots..).collect();
        let copies = tears.copies.iter().skip(self.mesh().first_corner as usize).filter(|_| self.spares > 0);
        for (vertex, &copy) in triangles.iter_mut().flatten().zip(copies).filter(|(_, copy)| **copy > 0) {
            *vertex = numbers[&(u64::from(copy) * u64::from(self.slots) + u64::from(*vertex))];
        }
        triangles
    }
}
