//! What the CPU remembers of each face's surroundings, so as not to search them in every substep.
//!
//! Each list holds all that was within a margin of mattering, and is kept until the margin is used up. So no result
//! depends on it.

use super::kernel::{Moving, Passage, longest, plus};
use super::reference::Pushed;
use crate::math::Vec3;
use crate::solver::plan::Substep;
use crate::solver::reference::Step;

/// A list is made to last for about this many substeps at the face's present speed.
const LASTING: f32 = 24.0;
/// In metres. It only keeps the margin of a far face finite.
const WIDEST_MARGIN: f32 = 1e3;
/// A vertex's move uses up this multiple of itself, since it also lengthens the face and so its range.
pub const MOVE_WEIGHT: f32 = 1.1;

/// Bounds on the motion of all obstacles in this step.
#[derive(Clone, Copy, Default)]
pub struct Stir {
    /// The most that any point of one has moved so far.
    pub so_far: f64,
    /// The most that any point moves in a substep, and that any obstacle turns.
    pub stride: f32,
    pub turn: f32,
    /// The largest coordinate, which sets the rounding.
    pub scale: f32,
}

/// The obstacles that are near a face. It is kept in world space, and for one step.
#[derive(Clone, Default)]
pub struct Nearby {
    /// Where the face would have ended the substep in which the list was made, and [`Stir::so_far`] then.
    ends: [Vec3<f32>; 3],
    made_at: f64,
    margin: f32,
    pub obstacles: Vec<PairList>,
}

/// A face's pairs with one obstacle. It is kept in that obstacle's frame, so it lasts while the face rides on it.
#[derive(Clone, Default)]
pub struct PairList {
    pub surface: u32,
    ends: [Vec3<f32>; 3],
    /// The list has each pair whose clearance was under this.
    range: f32,
    /// Each pair, and a lower bound on its clearance then.
    pairs: Vec<(u32, f32)>,
}

#[inline(always)]
fn longest_side([a, b, c]: [Vec3<f32>; 3]) -> f32 {
    longest([b - a, c - b, a - c])
}

/// An allowance for rounding in a clearance.
fn leeway(ends: [Vec3<f32>; 3], stir: &Stir) -> f32 {
    5e-4 * longest_side(ends) + 1e-6 * (stir.scale + ends[0].length())
}

impl Nearby {
    /// What is left of the margin for the face's own moves and displacements.
    #[inline(always)]
    pub fn left(&self, moving: &Moving<f32>, stir: &Stir) -> f32 {
        let ends = plus(moving.positions, moving.displacements, 1.0);
        let moved = MOVE_WEIGHT * longest(plus(ends, self.ends, -1.0)) + (stir.so_far - self.made_at) as f32;
        self.margin - moved - Self::carried(ends, moving.radius, stir)
    }

    /// A bound on what an obstacle's motion adds to the travel of a face that is near it.
    #[inline(always)]
    fn carried(ends: [Vec3<f32>; 3], radius: f32, stir: &Stir) -> f32 {
        if stir.turn > 0.0 { stir.stride + stir.turn * 2.0 * (longest_side(ends) + radius) } else { stir.stride }
    }

    pub fn renew(&mut self, step: &Step<f32>, moving: &Moving<f32>, stir: &Stir, substep: Substep) {
        self.ends = plus(moving.positions, moving.displacements, 1.0);
        self.made_at = stir.so_far;
        let travel = longest(moving.displacements) + Self::carried(self.ends, moving.radius, stir);
        let side = longest_side(self.ends);
        let least = (LASTING * travel).min(0.25 * side + 1.5 * travel).max(0.01 * side);
        let leeway = leeway(self.ends, stir);
        // A face that was near nothing tries a wider margin, and one that was near something stays so for the step.
        let wider = (2.0 * self.margin).min(WIDEST_MARGIN);
        let is_near = |surface, margin: f32| {
            let passage = step.passage(moving, surface, &Pushed::none(), substep);
            let range = passage.range + margin + leeway;
            let mut is_near = false;
            passage.pairs(range, |pair| {
                is_near = passage.clearance(pair) < range;
                !is_near
            });
            is_near
        };
        self.margin = if self.obstacles.is_empty() { wider } else { 0.0 };
        while least < self.margin && step.obstacles(substep).any(|surface| is_near(surface, self.margin)) {
            self.margin /= 4.0;
        }
        if self.margin > least {
            return;
        }
        self.margin = least;
        if substep.starts_step() {
            self.obstacles.retain(|list| !list.pairs.is_empty());
        }
        for surface in step.obstacles(substep) {
            if let Err(place) = self.obstacles.binary_search_by_key(&surface, |list| list.surface)
                && is_near(surface, least)
            {
                self.obstacles.insert(place, PairList { surface, range: f32::NEG_INFINITY, ..PairList::default() });
            }
        }
    }
}

impl PairList {
    /// Replaces `pairs` by those that may be within `range`, and makes the list again if it might lack any.
    #[inline(always)]
    pub fn within(&mut self, passage: &Passage<f32>, range: f32, stir: &Stir, pairs: &mut Vec<u32>) {
        let mut wanted = range + longest(plus(passage.ends, self.ends, -1.0));
        if wanted.is_nan() || wanted >= self.range {
            self.renew(passage, range, stir);
            wanted = range;
        }
        pairs.clear();
        pairs.extend(self.pairs.iter().filter(|&&(_, clearance)| clearance < wanted).map(|&(pair, _)| pair));
    }

    fn renew(&mut self, passage: &Passage<f32>, range: f32, stir: &Stir) {
        let leeway = leeway(passage.ends, stir);
        self.ends = passage.ends;
        let lasting = (LASTING * longest(passage.travels)).min(0.1 * longest_side(self.ends));
        self.range = range + lasting.max(4.0 * leeway);
        self.pairs.clear();
        passage.pairs(self.range + leeway, |pair| {
            let clearance = passage.clearance(pair) - leeway;
            self.pairs.extend((clearance < self.range).then_some((pair, clearance)));
            true
        });
    }
}
