//! The passes over the manifolds.

use rayon::prelude::*;

use super::{RigidSolver, outlines};
use crate::compute::threads::share;
use crate::math::Scalar;
use crate::physics::rigid::contact::manifold::Manifold;
use crate::physics::rigid::contact::search::{Index, is_near_collider, listed_box, may_leave};
use crate::physics::rigid::contact::solve::Response;
use crate::physics::rigid::kernel::{Solid, Twist};
use crate::solver::reference::Step;
use crate::world::Model;

/// The bodies that one thread searches round at a time, and the manifolds that it solves.
const BATCH: usize = 64;
const MANIFOLD_BATCH: usize = 128;

/// What a pass gives for a manifold that touches.
pub struct Outcome<S> {
    solids: [u32; 2],
    weight: S,
    footings: [u32; 2],
    response: Response<S>,
}

fn both<'a, S>(solids: &'a [Solid<S>], manifold: &Manifold<S>) -> [&'a Solid<S>; 2] {
    [&solids[manifold.solids[0] as usize], &solids[manifold.solids[1] as usize]]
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
                    let add = |other| pairs.extend(rigid.pair(number, other).filter(|pair| pair[1] != number));
                    self.index.visit(self.listed_boxes[number as usize], add);
                }
                pairs[start..].sort_unstable();
            }
        });
        let mut old = std::mem::take(&mut self.manifolds).into_iter().peekable();
        self.manifolds.extend(batches.concat().into_iter().map(|pair| {
            while old.next_if(|manifold| manifold.solids < pair).is_some() {}
            old.next_if(|manifold| manifold.solids == pair).unwrap_or_else(|| Manifold::new(pair))
        }));
    }

    pub(super) fn refresh_manifolds(&mut self, step: &Step<S>, work: u64) {
        share(self.manifolds.par_iter_mut(), work, |manifold| {
            manifold.refresh(&outlines(step), both(&self.solids, manifold), step.around.world.h)
        });
    }

    /// Runs `pass` on every manifold, and keeps what it gives for those that touch. Most do not, so the sums that follow
    /// on one thread have far less to read.
    fn respond(&mut self, work: u64, pass: impl Fn(&mut Manifold<S>, [&Solid<S>; 2]) -> Response<S> + Sync) {
        self.outcomes.resize_with(self.manifolds.len().div_ceil(MANIFOLD_BATCH), Vec::new);
        let batches = (self.manifolds.par_chunks_mut(MANIFOLD_BATCH), &mut self.outcomes).into_par_iter();
        share(batches, work, |(manifolds, outcomes)| {
            outcomes.clear();
            for manifold in manifolds.iter_mut().filter(|each| each.weight.is_positive() || !each.points.is_empty()) {
                let response = pass(manifold, both(&self.solids, manifold));
                let Manifold { solids, weight, footings, .. } = *manifold;
                if weight.is_positive() {
                    outcomes.push(Outcome { solids, weight, footings, response });
                }
            }
        });
    }

    pub(super) fn warm_start(&mut self, step: &Step<S>, work: u64) {
        let world = &step.around.world;
        self.respond(work, |manifold, solids| Response {
            impulses: manifold.warm_start(world, solids),
            ..Response::none()
        });
        let mut sums = vec![(Twist::zero(), S::zero(), 0); self.solids.len()];
        for outcome in self.outcomes.iter().flatten() {
            for (nth, number) in outcome.solids.into_iter().enumerate() {
                let (impulse, load, footing) = &mut sums[number as usize];
                *impulse += outcome.response.impulses[nth];
                *load = *load + outcome.weight;
                *footing = outcome.footings[nth].max(*footing);
            }
        }
        for (solid, (impulse, load, footing)) in self.solids[..self.orientations.len()].iter_mut().zip(sums) {
            solid.twist += solid.w.response(impulse);
            (solid.load, solid.footing) = (load, footing);
        }
    }

    /// Returns the impulse that moves each body out of overlap.
    pub(super) fn solve_manifolds(&mut self, step: &Step<S>, work: u64) -> Vec<Twist<S>> {
        self.respond(work, |manifold, solids| {
            if manifold.weight.is_positive() { manifold.solve(&step.around.world, solids) } else { Response::none() }
        });
        let [mut sums, mut partings] = [(); 2].map(|()| vec![Twist::zero(); self.solids.len()]);
        for Outcome { solids, response, .. } in self.outcomes.iter().flatten() {
            for (nth, &number) in solids.iter().enumerate() {
                sums[number as usize] += response.impulses[nth];
                partings[number as usize] += response.partings[nth];
            }
        }
        self.solids.iter_mut().zip(sums).for_each(|(solid, sum)| solid.twist += solid.w.response(sum));
        partings
    }
}
