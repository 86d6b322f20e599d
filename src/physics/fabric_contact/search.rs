//! The host's search for the pairs that may touch, which the reference and the cpu backend share. It works in f32.
//!
//! Its lists hold for as long as the [forecasts](super::forecast) do. They are a cache, and no result depends on them.

use rayon::prelude::*;

use super::bounds::{Node, Sides, around, ones};
use super::elements::{Element, IS_TRIANGLE};
use super::forecast::{Forecasts, Renewal};
use super::leaf::{Leaf, Summary, corners_of};
use super::lister::Lister;
use super::path::Path;
use super::vertices::meet;
use super::{BRANCHES, FabricContact};
use crate::compute::simd::InstructionSet;
use crate::compute::threads::share;
use crate::compute::vector::{Vector, WithVector};
use crate::geometry::Adjacency;
use crate::math::Scalar;
use crate::world::CoupledParticles;

/// The reach between a particle and cloth, as a fraction of the distance at which they touch. It is small, so that it
/// acts only where ordinary contact has given way.
pub const PARTICLE_REACH: f32 = 0.25;
const PARTICLES_A_BATCH: usize = 256;

/// A vertex and a triangle, or two edges, that may touch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pair {
    pub slots: [u32; 4],
    pub reach: f32,
    pub friction: f32,
    /// Until its particles' odometers add up to this, it is safe, and no nearer than its firm reach.
    pub due_at: f32,
}

/// An edge that may pass through a triangle.
#[derive(Clone, Copy, Debug)]
pub struct Crossing {
    pub slots: [u32; 5],
    pub wings: [u32; 2],
}

/// What was found for one group of elements, or for some particles.
#[derive(Default)]
pub struct Batch {
    /// Vertices with triangles, and then edges with edges.
    pub pairs: [Vec<Pair>; 2],
    pub crossings: Vec<Crossing>,
}

/// The hierarchy and the lists.
#[derive(Default)]
pub struct Search {
    /// The model's elements as tearing has left them. Empty if nothing can tear.
    torn: Vec<Element>,
    pub forecasts: Forecasts,
    pub leaves: Vec<Leaf>,
    pub summaries: Vec<Summary>,
    /// For each slot, the corners that are at it: 64 times the leaf, plus the bit of a corner mask.
    corners: Adjacency<u32>,
    /// The boxes of each group's leaves, and of the groups.
    pub groups: Vec<Node>,
    pub top: Vec<Node>,
    /// One for each group, and then those of the particles.
    pub batches: Vec<Batch>,
}

/// What a search needs to know about the slots, apart from their paths.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub fabric: &'a FabricContact,
    /// Whether each slot is part of a crossing. Empty asks for every edge and triangle that may cross, to find out.
    pub tangled: &'a [bool],
    /// The slots of the grains and the liquid that take part.
    pub particles: &'a [u32],
}

impl Search {
    /// Forgets the lists, and takes up any new tears.
    pub fn reset(&mut self, fabric: &FabricContact, coupled: &CoupledParticles, substeps: u32) {
        self.forecasts.begin_step(substeps);
        let torn = || fabric.elements.iter().map(|element| element.torn(coupled));
        if !coupled.tearing.candidates.is_empty() && !torn().eq(self.torn.iter().copied()) {
            self.torn = torn().collect();
            self.leaves.clear();
        }
        if self.leaves.is_empty() {
            self.summaries = self.elements(fabric).iter().map(Summary::new).collect();
            self.leaves = self.elements(fabric).iter().map(|leaf| Leaf::new(leaf, &fabric.vertices)).collect();
            let corners = (0..).zip(self.leaves.iter().zip(&self.summaries)).flat_map(|(number, (leaf, summary))| {
                ones(corners_of(summary.present)).map(move |bit| (leaf.slots[bit], 64 * number + bit as u32))
            });
            self.corners = Adjacency::new(fabric.vertices.len(), corners);
            self.groups.resize(fabric.groups(), Node::EMPTY);
            self.top.resize(fabric.groups().div_ceil(BRANCHES), Node::EMPTY);
        }
    }

    /// Brings the fabric's lists up to date. While few vertices stray, only those get new pairs.
    pub fn relist<S: Scalar>(&mut self, query: Query, paths: &[Path<S>]) {
        if let Some(renewal) = self.forecasts.renew(query.fabric, paths, self.pair_count()) {
            InstructionSet::widest().choose(Relist { search: self, query, renewal });
            self.forecasts.strayed.fill(false);
        }
    }

    /// Lists the particles' pairs. Particles change course too often for a forecast, so this holds only for these paths.
    pub fn list_particles<S: Scalar>(&mut self, query: Query, paths: &[Path<S>]) {
        InstructionSet::widest().choose(ListParticles { search: self, query, paths });
    }

    pub fn pair_count(&self) -> usize {
        self.batches.iter().flat_map(|batch| &batch.pairs).map(Vec::len).sum()
    }

    /// The elements, by leaf.
    pub fn elements<'a>(&'a self, fabric: &'a FabricContact) -> &'a [[Element; BRANCHES]] {
        if self.torn.is_empty() { &fabric.elements } else { &self.torn }.as_chunks().0
    }

    /// The groups whose boxes overlap `sides`.
    #[inline(always)]
    pub fn groups_near<L: Vector>(&self, sides: &Sides, found: &mut Vec<usize>) {
        found.clear();
        for (number, node) in self.top.iter().enumerate() {
            found.extend(ones(node.overlaps::<L>(sides)).map(|nth| number * BRANCHES + nth));
        }
    }

    /// Copies the marks of the slots to their corners. What is tangled changes only when all is listed again.
    fn mark_corners(&mut self, tangled: &[bool], renewal: Renewal) {
        let marked = |marks: &[bool]| {
            let corners =
                (0..).zip(marks).filter(|(_, is_marked)| **is_marked).flat_map(|(slot, _)| self.corners.of(slot));
            Vec::from_iter(corners.map(|&corner| (corner as usize / 64, 1 << (corner % 64))))
        };
        if renewal == Renewal::All {
            self.summaries.iter_mut().for_each(|summary| summary.strayed = corners_of(summary.present));
            self.summaries.iter_mut().for_each(|summary| summary.tangled = 0);
            marked(tangled).into_iter().for_each(|(leaf, bit)| self.summaries[leaf].tangled |= bit);
        } else {
            self.summaries.iter_mut().for_each(|summary| summary.strayed = 0);
            marked(&self.forecasts.strayed).into_iter().for_each(|(leaf, bit)| self.summaries[leaf].strayed |= bit);
        }
    }

    /// Fits the hierarchy to the forecasts that have changed.
    fn refit<L: Vector>(&mut self, fabric: &FabricContact, renewal: Renewal) {
        let has_changed =
            |summary: &Summary| if renewal == Renewal::Strays { summary.strayed } else { summary.present } != 0;
        let work = (4 * BRANCHES * self.summaries.iter().filter(|summary| has_changed(summary)).count()) as u64;
        let Self { torn, forecasts, leaves, summaries, groups, top, .. } = self;
        let elements = if torn.is_empty() { &fabric.elements } else { &*torn }.as_chunks().0.par_chunks(BRANCHES);
        let each = (&mut *groups, leaves.par_chunks_mut(BRANCHES), summaries.par_chunks_mut(BRANCHES), elements);
        share(each.into_par_iter(), work, |(group, leaves, summaries, elements)| {
            L::run(
                #[inline(always)]
                || {
                    for (nth, summary) in summaries.iter_mut().enumerate().filter(|(_, summary)| has_changed(summary)) {
                        summary.axis = leaves[nth].refit::<L>(&elements[nth], &forecasts.rows, forecasts.progress());
                        group.set_child(nth, leaves[nth].boxes.union());
                    }
                },
            );
        });
        for (number, group) in groups.iter().enumerate() {
            top[number / BRANCHES].set_child(number % BRANCHES, group.union());
        }
    }

    #[inline(always)]
    fn list_particle<L: Vector, S: Scalar>(
        &self,
        fabric: &FabricContact,
        slot: u32,
        path: &Path<S>,
        near: &mut Vec<usize>,
        pairs: &mut Vec<Pair>,
    ) {
        let own = &fabric.vertices[slot as usize];
        let [start, end] = self.forecasts.extend(path);
        let sides = around(start, end, own.radius * PARTICLE_REACH);
        self.groups_near::<L>(&sides, near);
        for &group in &*near {
            for leaf in ones(self.groups[group].overlaps::<L>(&sides)).map(|nth| group * BRANCHES + nth) {
                for nth in ones(self.leaves[leaf].boxes.overlaps::<L>(&sides)) {
                    let Element { slots: [a, b, c], flags, .. } = self.elements(fabric)[leaf][nth];
                    let corners = [a, b, c].map(|corner| &fabric.vertices[corner as usize]);
                    let is_tied = corners.iter().any(|corner| corner.weld == own.weld);
                    if flags & IS_TRIANGLE != 0 && meet(own.body, corners[0].body) && !is_tied {
                        let reach = (own.radius + corners[0].radius) * PARTICLE_REACH;
                        pairs.push(Pair { slots: [slot, a, b, c], reach, friction: 0.0, due_at: 0.0 });
                    }
                }
            }
        }
    }
}

impl Batch {
    /// Drops whatever has a vertex that has strayed.
    fn drop_strays(&mut self, strayed: &[bool]) {
        let has_stray = |slots: &[u32]| slots.iter().fold(false, |any, &slot| any | strayed[slot as usize]);
        self.crossings.retain(|crossing| !has_stray(&crossing.slots));
        for pairs in &mut self.pairs {
            let mut from = 0;
            while let Some(skipped) = pairs[from..].iter().position(|pair| has_stray(&pair.slots)) {
                from += skipped;
                pairs.swap_remove(from);
            }
        }
    }

    /// Empties the lists. They give back spare room, or each would stay as large as it had ever been.
    fn clear(&mut self) {
        self.crossings = Vec::new();
        for pairs in &mut self.pairs {
            pairs.shrink_to(pairs.len() + pairs.len() / 4);
            pairs.clear();
        }
    }
}

struct Relist<'a> {
    search: &'a mut Search,
    query: Query<'a>,
    renewal: Renewal,
}

impl WithVector for Relist<'_> {
    type Output = ();

    fn with<L: Vector>(self) {
        let Self { search, query, renewal } = self;
        search.mark_corners(query.tangled, renewal);
        search.refit::<L>(query.fabric, renewal);
        let strayed_leaves = search.summaries.iter().filter(|leaf| leaf.strayed != 0).count();
        let work = (search.pair_count() / 8 + 16 * BRANCHES * strayed_leaves) as u64;
        let mut batches = std::mem::take(&mut search.batches);
        batches.resize_with(query.fabric.groups(), Batch::default);
        share(batches.par_iter_mut().enumerate(), work, |(group, batch)| {
            match renewal {
                Renewal::All => batch.clear(),
                _ => batch.drop_strays(&search.forecasts.strayed),
            }
            if search.summaries[group * BRANCHES..][..BRANCHES].iter().any(|leaf| leaf.strayed != 0) {
                Lister::new(search, query, batch).list_group::<L>(group);
            }
        });
        search.batches = batches;
    }
}

struct ListParticles<'a, S> {
    search: &'a mut Search,
    query: Query<'a>,
    paths: &'a [Path<S>],
}

impl<S: Scalar> WithVector for ListParticles<'_, S> {
    type Output = ();

    fn with<L: Vector>(self) {
        let Self { search, query: Query { fabric, particles, .. }, paths } = self;
        let mut batches = std::mem::take(&mut search.batches);
        batches.resize_with(fabric.groups() + particles.len().div_ceil(PARTICLES_A_BATCH), Batch::default);
        let each = (&mut batches[fabric.groups()..], particles.par_chunks(PARTICLES_A_BATCH)).into_par_iter();
        share(each, 2 * particles.len() as u64, |(batch, slots)| {
            let mut near = Vec::new();
            let pairs = &mut batch.pairs[0];
            pairs.clear();
            L::run(
                #[inline(always)]
                || {
                    for &slot in slots {
                        search.list_particle::<L, S>(fabric, slot, &paths[slot as usize], &mut near, pairs);
                    }
                },
            );
        });
        search.batches = batches;
    }
}
