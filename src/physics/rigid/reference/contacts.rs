//! The passes over the manifolds.

use arrayvec::ArrayVec;
use rayon::prelude::*;

use super::motion::sum_on_leads;
use super::{RigidSolver, outlines};
use crate::compute::lookahead::prefetch_all;
use crate::compute::threads::share;
use crate::math::Scalar;
use crate::physics::World;
use crate::physics::rigid::contact::manifold::Manifold;
use crate::physics::rigid::contact::problem::{Impulses, Problem};
use crate::physics::rigid::contact::search::{Index, is_near_collider, listed_box, may_leave};
use crate::physics::rigid::kernel::{Solid, Twist};
use crate::solver::reference::Step;
use crate::world::Model;

/// The bodies that one thread searches round at a time.
const BATCH: usize = 64;
/// The manifolds that one thread solves at a time. Enough of them touch to fill several vectors with ones that are alike.
pub const MANIFOLD_BATCH: usize = 512;

/// What a pass gives for a manifold that touches. Most do not, so the sums that follow on one thread have little to read.
#[derive(Clone, Copy)]
pub struct Outcome<S> {
    solids: [u32; 2],
    weight: S,
    footings: [u32; 2],
    impulses: Impulses<S>,
}

/// Solves a batch of manifolds, and lists the outcomes in their order. It is told whether this is the last iteration.
pub type BatchPass<S> = fn(&World<S>, &[Solid<S>], &mut [Manifold<S>], &mut Vec<Outcome<S>>, bool);

impl<S: Scalar> Outcome<S> {
    #[inline(always)]
    pub fn new(&Manifold { solids, weight, footings, .. }: &Manifold<S>, impulses: Impulses<S>) -> Self {
        Self { solids, weight, footings, impulses }
    }
}

impl<S: Scalar> Manifold<S> {
    /// Asks for the memory that a pass over it will read. In a large pile, waiting for that would take most of the time.
    #[inline(always)]
    pub fn prefetch(&self, solids: &[Solid<S>]) {
        prefetch_all(self.points.as_ptr().addr(), size_of_val(&self.points[..]) + 1);
        prefetch_all(std::ptr::from_ref(self.sides(solids)[1]).addr(), size_of::<Solid<S>>());
    }
}

fn warm_start_batch<S: Scalar>(
    world: &World<S>,
    solids: &[Solid<S>],
    manifolds: &mut [Manifold<S>],
    outcomes: &mut Vec<Outcome<S>>,
) {
    let near = manifolds.iter_mut().filter(|manifold| manifold.weight.is_positive() || !manifold.points.is_empty());
    let near = ArrayVec::<_, MANIFOLD_BATCH>::from_iter(near.inspect(|manifold| manifold.prefetch(solids)));
    outcomes.clear();
    for manifold in near {
        let mut problem = Problem::new(manifold, solids);
        let impulses = problem.warm_start(world, &mut manifold.points);
        problem.store(manifold);
        outcomes.extend(manifold.weight.is_positive().then(|| Outcome::new(manifold, impulses)));
    }
}

/// The reference's way to solve a batch.
pub fn solve_one_by_one<S: Scalar>(
    world: &World<S>,
    solids: &[Solid<S>],
    manifolds: &mut [Manifold<S>],
    outcomes: &mut Vec<Outcome<S>>,
    is_last: bool,
) {
    outcomes.clear();
    for manifold in manifolds.iter_mut().filter(|manifold| manifold.weight.is_positive()) {
        let mut problem = Problem::new(manifold, solids);
        let impulses = problem.solve(world, &mut manifold.points, is_last);
        problem.store(manifold);
        outcomes.push(Outcome::new(manifold, impulses));
    }
}

impl<S: Scalar> RigidSolver<S> {
    pub(super) fn make_index(&mut self, model: &Model) {
        let boxes = (0..).zip(self.listed_boxes.iter().copied());
        self.index = Index::new(boxes.filter(|&(body, _)| model.rigid.bodies[body as usize].collides));
    }

    /// Lists the pairs again, if `always` is set or a body is leaving its box. A pair that stays keeps its manifold.
    pub(super) fn search(&mut self, step: &Step<S>, always: bool) {
        let rigid = &step.model.rigid;
        let world = &step.around.world;
        let bodies = &self.solids[..rigid.bodies.len()];
        if !always && !bodies.iter().zip(&self.listed_boxes).any(|(body, &listed)| may_leave(body, listed, world.h)) {
            return;
        }
        let dt = world.h * S::splat(step.step_state.substeps.into());
        self.listed_boxes = bodies.iter().map(|body| listed_box(world, body, dt)).collect();
        self.make_index(step.model);
        let work = 100 * rigid.bodies.len() as u64;
        let mut batches = vec![Vec::new(); rigid.bodies.len().div_ceil(BATCH)];
        let (bodies, colliders) = self.solids.split_at(rigid.bodies.len());
        share(batches.par_iter_mut().enumerate(), work, |(batch, pairs)| {
            for (number, body) in (0..).zip(bodies).skip(batch * BATCH).take(BATCH) {
                let start = pairs.len();
                let near = (bodies.len() as u32..)
                    .zip(colliders)
                    .filter(|(_, each)| is_near_collider(&outlines(step), body, each, dt));
                pairs.extend(near.map(|(collider, _)| [number, collider]));
                if rigid.bodies[number as usize].collides {
                    // The smaller of the two comes first. Shaders compare their radii in f32.
                    let size = |body: u32| (bodies[body as usize].radius.into() as f32, body);
                    let add = |other| {
                        pairs.extend(
                            (size(number) < size(other) && rigid.collide(number, other)).then_some([number, other]),
                        )
                    };
                    self.index.visit(self.listed_boxes[number as usize], add);
                }
                pairs[start..].sort_unstable();
            }
        });
        std::mem::swap(&mut self.manifolds, &mut self.old_manifolds);
        let mut old = self.old_manifolds.drain(..).peekable();
        self.manifolds.extend(batches.into_iter().flatten().map(|pair| {
            while old.next_if(|manifold| manifold.solids < pair).is_some() {}
            old.next_if(|manifold| manifold.solids == pair).unwrap_or_else(|| Manifold::new(pair))
        }));
    }

    pub(super) fn refresh_manifolds(&mut self, step: &Step<S>, work: u64) {
        share(self.manifolds.par_iter_mut(), work, |manifold| {
            manifold.refresh(&outlines(step), manifold.sides(&self.solids), step.around.world.h)
        });
    }

    fn in_batches(
        &mut self,
        step: &Step<S>,
        work: u64,
        pass: impl Fn(&World<S>, &[Solid<S>], &mut [Manifold<S>], &mut Vec<Outcome<S>>) + Sync,
    ) {
        self.outcomes.resize_with(self.manifolds.len().div_ceil(MANIFOLD_BATCH), Vec::new);
        let batches = (self.manifolds.par_chunks_mut(MANIFOLD_BATCH), &mut self.outcomes).into_par_iter();
        share(batches, work, |(manifolds, outcomes)| pass(&step.around.world, &self.solids, manifolds, outcomes));
    }

    pub(super) fn warm_start(&mut self, step: &Step<S>, work: u64) {
        self.in_batches(step, work, warm_start_batch);
        let mut sums = vec![(Twist::zero(), S::zero(), 0); self.solids.len()];
        for outcome in self.outcomes.iter().flatten() {
            for (nth, number) in outcome.solids.into_iter().enumerate() {
                let (impulse, load, footing) = &mut sums[number as usize];
                *impulse += outcome.impulses.lasting[nth];
                *load = *load + outcome.weight;
                *footing = outcome.footings[nth].max(*footing);
            }
        }
        sum_on_leads(step, &mut sums, |one, other| (one.0 + other.0, one.1 + other.1, one.2.max(other.2)));
        for (solid, (impulse, load, footing)) in self.solids[..self.orientations.len()].iter_mut().zip(sums) {
            solid.twist += solid.w.response(impulse);
            (solid.load, solid.footing) = (load, footing);
        }
        self.follow_leads(step);
    }

    /// Returns the impulse that moves each body out of overlap.
    pub(super) fn solve_manifolds(&mut self, step: &Step<S>, work: u64, is_last: bool) -> Vec<Twist<S>> {
        let solve = self.solve_batch;
        self.in_batches(step, work, |world, solids, manifolds, outcomes| {
            solve(world, solids, manifolds, outcomes, is_last)
        });
        let [mut sums, mut partings] = [(); 2].map(|()| vec![Twist::zero(); self.solids.len()]);
        for Outcome { solids, impulses, .. } in self.outcomes.iter().flatten() {
            for (nth, &number) in solids.iter().enumerate() {
                sums[number as usize] += impulses.lasting[nth];
                partings[number as usize] += impulses.parting[nth];
            }
        }
        self.apply_impulses(step, sums);
        partings
    }
}
