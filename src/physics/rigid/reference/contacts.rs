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

/// The bodies that one thread searches round at a time.
const BATCH: usize = 64;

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

    pub(super) fn warm_start(&mut self, step: &Step<S>, work: u64) {
        self.responses.resize(self.manifolds.len(), Response::none());
        share((&mut self.manifolds, &mut self.responses).into_par_iter(), work, |(manifold, response)| {
            if manifold.weight.is_positive() || !manifold.points.is_empty() {
                response.impulses = manifold.warm_start(&step.around.world, both(&self.solids, manifold));
            }
        });
        let count = self.orientations.len();
        self.solids[..count].iter_mut().for_each(|solid| (solid.load, solid.footing) = (S::zero(), 0));
        let mut sums = vec![Twist::zero(); self.solids.len()];
        for (manifold, response) in self.manifolds.iter().zip(&self.responses).filter(is_touching) {
            for (nth, number) in manifold.solids.into_iter().enumerate() {
                let solid = &mut self.solids[number as usize];
                solid.load = solid.load + manifold.weight;
                solid.footing = solid.footing.max(manifold.footings[nth]);
                sums[number as usize] += response.impulses[nth];
            }
        }
        self.solids.iter_mut().zip(sums).for_each(|(solid, sum)| solid.twist += solid.w.response(sum));
    }

    /// Returns the impulse that moves each body out of overlap.
    pub(super) fn solve_manifolds(&mut self, step: &Step<S>, work: u64) -> Vec<Twist<S>> {
        self.responses.resize(self.manifolds.len(), Response::none());
        share((&mut self.manifolds, &mut self.responses).into_par_iter(), work, |(manifold, response)| {
            if manifold.weight.is_positive() {
                *response = manifold.solve(&step.around.world, both(&self.solids, manifold));
            }
        });
        let [mut sums, mut partings] = [(); 2].map(|()| vec![Twist::zero(); self.solids.len()]);
        for (manifold, response) in self.manifolds.iter().zip(&self.responses).filter(is_touching) {
            for (nth, number) in manifold.solids.into_iter().enumerate() {
                sums[number as usize] += response.impulses[nth];
                partings[number as usize] += response.partings[nth];
            }
        }
        self.solids.iter_mut().zip(sums).for_each(|(solid, sum)| solid.twist += solid.w.response(sum));
        partings
    }
}

fn is_touching<S: Scalar>((manifold, _): &(&Manifold<S>, &Response<S>)) -> bool {
    manifold.weight.is_positive()
}
