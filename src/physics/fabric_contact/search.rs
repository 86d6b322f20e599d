//! The host's search for the pairs that may touch, which the reference and the cpu backend share. It works in f32.
//!
//! Each vertex is *forecast* to keep its velocity for some substeps. A list holds every pair that comes within reach if
//! no vertex strays from its forecast by more than its margin. So lists are a cache, and no result depends on them.

use std::ops::Range;

use rayon::prelude::*;

use super::bounds::{self, Corners, Forecast, Node, Sides, around, ones};
use super::elements::{Element, IS_TRIANGLE};
use super::lister::Lister;
use super::path::Path;
use super::vertices::{Vertex, meet};
use super::{BRANCHES, FabricContact};
use crate::compute::simd::InstructionSet;
use crate::compute::threads::share;
use crate::compute::vector::{Vector, WithVector};
use crate::math::{Scalar, Vec3};
use crate::world::CoupledParticles;

/// How many substeps the first forecast of a step covers, and the most that any does.
pub const FIRST_FORECAST: u32 = 4;
pub const LONGEST_FORECAST: u32 = 64;
/// If nothing would move by its margin in this many substeps, the first forecast is as long as any.
const CALM_SUBSTEPS: f32 = 16.0;
/// The factor on margins in such a calm, when few pairs need listing; and that for a vertex that has just strayed, and
/// is likely to again.
const CALM_MARGIN: f32 = 0.3;
const STRAY_MARGIN: f32 = 1.5;
/// The fraction of a coordinate by which margins grow, to cover the search's rounding.
pub const ROUNDING: f32 = 5e-7;
/// The reach between a particle and cloth, as a fraction of the distance at which they touch. It is small, so that it
/// acts only where ordinary contact has given way.
pub const PARTICLE_REACH: f32 = 0.25;
/// A forecast has failed once a vertex has strayed for every this many elements.
const STRAYS_IN_ELEMENTS: usize = 16;
const PARTICLES_A_BATCH: usize = 256;

/// A vertex and a triangle, or two edges, that may touch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pair {
    pub slots: [u32; 4],
    pub reach: f32,
    pub friction: f32,
    /// How far its two sides could be moved in all, after the substep's first round, and still ask for nothing.
    pub slack: f32,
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
    pub forecasts: Vec<Forecast>,
    /// The substeps that the forecast covers, and how many of them have passed. It covers none if there is no forecast.
    substeps: u32,
    age: u32,
    /// How many substeps the step has left.
    left_in_step: u32,
    /// How many substeps had passed at the last search. The forecasts and the boxes start from there.
    searched_at: u32,
    /// Whether each slot has strayed since the last search, and how many have since the forecast was made.
    pub strayed: Vec<bool>,
    strays: usize,
    is_stale: bool,
    /// For each leaf, a bit for each element with a corner that has strayed.
    pub strayed_elements: Vec<u32>,
    /// The boxes of each leaf's elements, of each group's leaves, and of the groups.
    pub leaves: Vec<Node>,
    pub groups: Vec<Node>,
    pub top: Vec<Node>,
    pub corners: Vec<Corners>,
    /// Each leaf's mean normal, or zero if it is not smooth.
    pub axes: Vec<Vec3<f32>>,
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
        self.substeps = 0;
        self.left_in_step = substeps;
        self.torn.clear();
        if !coupled.tearing.candidates.is_empty() {
            self.torn.extend(fabric.elements.iter().map(|element| element.torn(coupled)));
        }
    }

    pub fn end_substep(&mut self) {
        self.age += 1;
        self.left_in_step = self.left_in_step.saturating_sub(1);
    }

    /// Has the next search list everything again.
    pub fn forget(&mut self) {
        self.substeps = 0;
    }

    /// Notes whether a slot of fabric ends this substep farther from its forecast than its margin.
    #[inline(always)]
    pub fn watch<S: Scalar>(&mut self, slots: Range<usize>, paths: &[Path<S>]) {
        if self.age >= self.substeps {
            return;
        }
        let share = (self.age + 1 - self.searched_at) as f32 / self.substeps_left();
        for slot in slots {
            let [x, y, z, margin, end_x, end_y, end_z, _] = self.forecasts[slot];
            let start = Vec3::new(x, y, z);
            let off = (paths[slot].end().cast::<f32>() - start) - (Vec3::new(end_x, end_y, end_z) - start) * share;
            if off.dot(off) > margin * margin {
                self.strayed[slot] = true;
                self.strays += 1;
                self.is_stale = true;
            }
        }
    }

    fn substeps_left(&self) -> f32 {
        (self.substeps - self.searched_at) as f32
    }

    /// Brings the fabric's lists up to date. While few vertices stray, only those get a new forecast and new pairs.
    pub fn relist<S: Scalar>(&mut self, query: Query, paths: &[Path<S>]) {
        let has_ended = self.age >= self.substeps;
        if !(has_ended || std::mem::take(&mut self.is_stale)) {
            return;
        }
        let has_failed = self.strays > query.fabric.elements.len() / STRAYS_IN_ELEMENTS;
        let mut passed = 0.0;
        let mut margin_factor = STRAY_MARGIN;
        if has_ended || has_failed {
            let mut each = paths.iter().zip(&query.fabric.vertices);
            let limit = |vertex: &Vertex| S::splat((vertex.margin / CALM_SUBSTEPS).powi(2).into());
            let is_calm = self.substeps == 0
                && each.all(|(path, vertex)| path.displacement().dot(path.displacement()).less(limit(vertex)));
            margin_factor = if is_calm { CALM_MARGIN } else { 1.0 };
            // A forecast that held is followed by a longer one, and one that failed by one as long as it lasted.
            let wanted = match self.substeps {
                0 if is_calm => LONGEST_FORECAST,
                0 => FIRST_FORECAST,
                _ if has_failed => self.age.max(1),
                substeps => (4 * substeps).min(LONGEST_FORECAST),
            };
            self.substeps = if self.left_in_step > 0 { wanted.min(self.left_in_step) } else { wanted };
            self.age = 0;
            self.strays = 0;
            self.is_stale = false;
            self.strayed.clear();
            self.strayed.resize(paths.len(), true);
            self.forecasts.resize(paths.len(), Forecast::default());
        } else {
            passed = (self.age - self.searched_at) as f32 / self.substeps_left();
        }
        self.searched_at = self.age;
        let substeps = self.substeps_left();
        let each = (&mut self.forecasts, &self.strayed, paths, &query.fabric.vertices).into_par_iter();
        share(each, paths.len() as u64 / 4, |(forecast, &has_strayed, path, vertex)| {
            if has_strayed {
                let start: Vec3<f32> = path.start().cast();
                let end = start + path.displacement().cast() * substeps;
                let rounding = ROUNDING * (end.x.abs() + end.y.abs() + end.z.abs());
                let margin = vertex.margin * margin_factor;
                *forecast = [start.x, start.y, start.z, margin + rounding, end.x, end.y, end.z, vertex.padding()];
            } else {
                (0..3).for_each(|axis| forecast[axis] += (forecast[4 + axis] - forecast[axis]) * passed);
            }
        });
        InstructionSet::widest().choose(Relist { search: self, query });
        self.strayed.fill(false);
    }

    /// Lists the particles' pairs. Particles change course too often for a forecast, so this holds only for these paths.
    pub fn list_particles<S: Scalar>(&mut self, query: Query, paths: &[Path<S>]) {
        InstructionSet::widest().choose(ListParticles { search: self, query, paths });
    }

    pub fn leaves_of<'a>(&'a self, fabric: &'a FabricContact) -> &'a [[Element; BRANCHES]] {
        if self.torn.is_empty() { &fabric.elements } else { &self.torn }.as_chunks().0
    }

    /// The groups whose boxes overlap `sides`, from group `first` on.
    #[inline(always)]
    pub fn groups_near<L: Vector>(&self, sides: &Sides, first: usize, found: &mut Vec<usize>) {
        found.clear();
        for (number, node) in self.top.iter().enumerate().skip(first / BRANCHES) {
            let groups = ones(node.overlaps::<L>(sides)).map(|nth| number * BRANCHES + nth);
            found.extend(groups.filter(|&group| group >= first));
        }
    }
}

struct Relist<'a> {
    search: &'a mut Search,
    query: Query<'a>,
}

impl WithVector for Relist<'_> {
    type Output = ();

    fn with<L: Vector>(self) {
        let Self { search, query } = self;
        let count = query.fabric.groups();
        let work = query.fabric.elements.len() as u64;
        let mut leaves = std::mem::take(&mut search.leaves);
        let mut groups = std::mem::take(&mut search.groups);
        let mut axes = std::mem::take(&mut search.axes);
        let mut corners = std::mem::take(&mut search.corners);
        corners.resize(count * BRANCHES, Corners::default());
        leaves.resize(count * BRANCHES, Node::EMPTY);
        groups.resize(count, Node::EMPTY);
        axes.resize(count * BRANCHES, Vec3::zero());
        let elements = search.leaves_of(query.fabric).par_chunks(BRANCHES);
        let each = (
            &mut groups,
            leaves.par_chunks_mut(BRANCHES),
            corners.par_chunks_mut(BRANCHES),
            axes.par_chunks_mut(BRANCHES),
            elements,
        );
        share(each.into_par_iter(), work, |(group, leaves, corners, axes, elements)| {
            L::run(
                #[inline(always)]
                || {
                    for nth in (0..BRANCHES).filter(|&nth| elements[nth][0].flags != 0) {
                        let substeps = search.substeps_left();
                        axes[nth] = bounds::refit::<L>(
                            &mut leaves[nth],
                            &mut corners[nth],
                            &elements[nth],
                            &search.forecasts,
                            substeps,
                        );
                        group.set_child(nth, leaves[nth].union());
                    }
                },
            );
        });
        let has_strayed =
            |element: &Element| element.slots.iter().fold(false, |any, &slot| any | search.strayed[slot as usize]);
        let strayed =
            |leaf: &[Element; BRANCHES]| (0..BRANCHES).map(|nth| u32::from(has_strayed(&leaf[nth])) << nth).sum();
        search.strayed_elements = search.leaves_of(query.fabric).iter().map(strayed).collect();
        search.top.resize(count.div_ceil(BRANCHES), Node::EMPTY);
        for (number, group) in groups.iter().enumerate() {
            search.top[number / BRANCHES].set_child(number % BRANCHES, group.union());
        }
        (search.leaves, search.groups, search.corners, search.axes) = (leaves, groups, corners, axes);

        let mut batches = std::mem::take(&mut search.batches);
        batches.resize_with(count, Batch::default);
        share(batches.par_iter_mut().enumerate(), 8 * work, |(group, batch)| {
            let holds = |slots: &[u32]| !slots.iter().fold(false, |any, &slot| any | search.strayed[slot as usize]);
            batch.pairs.iter_mut().for_each(|pairs| pairs.retain(|pair| holds(&pair.slots)));
            batch.crossings.retain(|crossing| holds(&crossing.slots));
            let mut lister = Lister::new(search, query, batch);
            L::run(
                #[inline(always)]
                || lister.list_group::<L>(group),
            );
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
            batch.pairs[0].clear();
            L::run(
                #[inline(always)]
                || {
                    for &slot in slots {
                        search.list_particle::<L, S>(
                            fabric,
                            slot,
                            &paths[slot as usize],
                            &mut near,
                            &mut batch.pairs[0],
                        );
                    }
                },
            );
        });
        search.batches = batches;
    }
}

impl Search {
    #[inline(always)]
    fn list_particle<L: Vector, S: Scalar>(
        &self,
        fabric: &FabricContact,
        slot: u32,
        path: &Path<S>,
        near: &mut Vec<usize>,
        pairs: &mut Vec<Pair>,
    ) {
        let own: &Vertex = &fabric.vertices[slot as usize];
        // The path is extended to both ends of the forecast, for which the boxes stand.
        let displacement: Vec3<f32> = path.displacement().cast();
        let start = path.start().cast() - displacement * (self.age - self.searched_at) as f32;
        let sides = around(start, start + displacement * self.substeps_left(), own.radius * PARTICLE_REACH);
        self.groups_near::<L>(&sides, 0, near);
        for &group in &*near {
            for leaf in ones(self.groups[group].overlaps::<L>(&sides)).map(|nth| group * BRANCHES + nth) {
                for nth in ones(self.leaves[leaf].overlaps::<L>(&sides)) {
                    let Element { slots: [a, b, c], flags, .. } = self.leaves_of(fabric)[leaf][nth];
                    let corners = [a, b, c].map(|corner| &fabric.vertices[corner as usize]);
                    let is_tied = corners.iter().any(|corner| corner.weld == own.weld);
                    if flags & IS_TRIANGLE != 0 && meet(own.body, corners[0].body) && !is_tied {
                        let reach = (own.radius + corners[0].radius) * PARTICLE_REACH;
                        pairs.push(Pair { slots: [slot, a, b, c], reach, friction: 0.0, slack: 0.0 });
                    }
                }
            }
        }
    }
}
