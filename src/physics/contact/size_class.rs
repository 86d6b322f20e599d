//! Groups bodies into size classes, and estimates how long their neighbour lists must be.

use std::f64::consts::PI;
use std::ops::Range;

use super::grid::{Grid, LEAST_BUCKETS, LEEWAY};
use super::{Contacts, Kind, unlike};
use crate::physics::liquid::solid::range;
use crate::solver::plan::pieces;
use crate::world::{Body, Family, Substance};

/// The greatest ratio of the largest radius in a size class to the smallest.
const SPREAD: f64 = 2.0;
/// The packing fraction that lists are sized for. It is more than any heap reaches, even as it lands.
const PACKING: f64 = 1.15;
/// The same for what is in range of liquid. That is a wider ball, over which the packing is nearer its mean of 0.52.
const WET_PACKING: f64 = 0.9;
/// The layers of cloth round a particle that lists are sized for.
const LAYERS: f64 = 4.0;
/// The least room in a list of pairs that can be too short. The GPU keeps a crowded particle's runs of cells in it.
const LEAST_PAIRS: u32 = 24;
const MOST_PRIMITIVES: f64 = 256.0;
const MOST_BUCKETS: u32 = 1 << 22;

/// Bodies that share one grid: particles of similar radius, or the vertices of all fabrics that meet large balls.
#[derive(Debug)]
pub struct SizeClass {
    pub bodies: Vec<usize>,
    /// One of `bodies` for each radius, wetness and rank of size among them.
    pub samples: Vec<usize>,
    /// The class's slots, merged into as few ranges as possible.
    pub runs: Vec<Range<u32>>,
    pub grid: Grid,
    /// The greatest distance at which a pair is listed, in metres, including the margin.
    pub reach: f64,
    /// The capacity of each particle's list of pairs. `most_primitives` is that of its list of primitives.
    pub most_pairs: u32,
    pub most_primitives: u32,
    pub has_liquid: bool,
    pub has_grains: bool,
    /// Whether its liquid meets the grains of a larger size class.
    pub meets_balls: bool,
}

/// Groups grains and liquids into size classes, and returns the bodies of each. A body that collides with no other has
/// a class to itself. The other classes follow, from the smallest radius up.
pub fn group_particles(bodies: &[Body], kinds: &mut [Kind]) -> Vec<Vec<usize>> {
    let is_touching = |body: &Body| body.family() == Family::Particles && body.substance != Substance::Dust;
    let mut order: Vec<usize> = (0..bodies.len()).filter(|&body| is_touching(&bodies[body])).collect();
    order.sort_by(|&a, &b| {
        bodies[a]
            .contact
            .collides
            .cmp(&bodies[b].contact.collides)
            .then(bodies[a].contact.radius.total_cmp(&bodies[b].contact.radius))
    });
    let mut size_classes: Vec<Vec<usize>> = Vec::new();
    for body in order {
        match size_classes.last_mut() {
            Some(last)
                if bodies[last[0]].contact.collides
                    && bodies[body].contact.radius <= SPREAD * bodies[last[0]].contact.radius =>
            {
                last.push(body)
            }
            _ => size_classes.push(vec![body]),
        }
        kinds[body].size_class = Some(size_classes.len() - 1);
    }
    size_classes
}

/// Puts all cloth and rope that collides with a large ball into one more size class, which has no pairs.
pub fn group_fabrics(
    bodies: &[Body],
    kinds: &mut [Kind],
    size_class: usize,
    meets_any: impl Fn(usize) -> bool,
) -> Option<Vec<usize>> {
    let members =
        Vec::from_iter((0..bodies.len()).filter(|&body| bodies[body].family() == Family::Cloth && meets_any(body)));
    members.iter().for_each(|&body| kinds[body].size_class = Some(size_class));
    (!members.is_empty()).then_some(members)
}

impl SizeClass {
    pub fn new(mut members: Vec<usize>, bodies: &[Body], contacts: &Contacts) -> Self {
        members.sort_unstable();
        let kinds = &contacts.kinds;
        let margin = contacts.margin;
        let touching_runs = members.chunk_by(|&a, &b| bodies[a].coupled_slots().end == bodies[b].coupled_slots().start);
        let runs = touching_runs
            .map(|run| bodies[run[0]].coupled_slots().start..bodies[run[run.len() - 1]].coupled_slots().end);
        let runs: Vec<Range<u32>> = runs.collect();
        let count: u32 = runs.iter().map(|run| run.len() as u32).sum();
        let samples = unlike(kinds, members.iter().copied());
        let most = |of: &dyn Fn(usize) -> f64| samples.iter().map(|&body| of(body)).fold(0.0, f64::max);
        let listed = |a: usize, b: usize| range(&kinds[a].material, &kinds[b].material) + margin;

        let has_liquid = members.iter().any(|&body| bodies[body].is_liquid());
        let reach = most(&|a| most(&|b| listed(a, b)));
        let (cell, most_pairs) = if bodies[members[0]].family() == Family::Particles {
            let packing = if has_liquid { WET_PACKING } else { PACKING };
            let crowd = packing * most(&|a| most(&|b| (listed(a, b) / bodies[b].contact.radius).powi(3)));
            (
                reach * f64::from(LEEWAY * LEEWAY),
                (crowd as u32 + 10).max(LEAST_PAIRS).min((count - 1).max(has_liquid.into())),
            )
        } else {
            let sizes = members
                .iter()
                .map(|&body| f64::from(bodies[body].room()) * (kinds[body].edge + 2.0 * bodies[body].contact.radius));
            (sizes.sum::<f64>() / f64::from(count) + margin, 0)
        };
        let primitives_near = |body: usize| {
            let met = (0..bodies.len()).filter(|&other| contacts.meets(body, other));
            met.map(|other| {
                let reach = kinds[body].range_to(&kinds[other]) + margin;
                primitives_near(&bodies[body], &bodies[other], kinds[other].edge, reach)
            })
            .fold(0.0, f64::max)
        };
        Self {
            grid: Grid {
                per_cell: cell.recip() as f32,
                buckets: (2 * count).next_power_of_two().clamp(LEAST_BUCKETS, MOST_BUCKETS),
            },
            reach,
            most_pairs,
            most_primitives: most(&primitives_near).min(MOST_PRIMITIVES) as u32,
            has_liquid,
            has_grains: members.iter().any(|&body| bodies[body].substance == Substance::Grain),
            meets_balls: samples.iter().any(|&body| {
                bodies[body].is_liquid()
                    && (0..kinds.len()).any(|ball| kinds[ball].is_grain && contacts.meets(body, ball))
            }),
            bodies: members,
            samples,
            runs,
        }
    }

    pub fn slots(&self) -> impl Iterator<Item = u32> + Clone {
        self.runs.iter().flat_map(Range::clone)
    }

    /// The class's slots, in ranges of at most this length.
    pub fn blocks(&self, most_slots: u64) -> impl Iterator<Item = Range<u32>> {
        self.runs.iter().flat_map(move |run| {
            pieces(run.len() as u32, most_slots).map(|piece| run.start + piece.start..run.start + piece.end)
        })
    }

    pub fn count(&self) -> u32 {
        self.runs.iter().map(|run| run.len() as u32).sum()
    }

    /// The memory that the class's neighbour lists take when they are full, in f32.
    pub fn bytes(&self) -> u64 {
        let pair = if self.has_grains { 24 } else { 8 };
        u64::from(self.count()) * u64::from(pair * self.most_pairs + 40 * self.most_primitives)
    }
}

/// Estimates the most primitives of one body that a particle of `body` lists, with that body folded all round it.
fn primitives_near(body: &Body, primitives: &Body, edge: f64, reach: f64) -> f64 {
    let in_layers = match primitives.substance {
        Substance::Cloth { .. } => {
            LAYERS * PI * (reach + edge / 2.0).powi(2) * primitives.mesh().triangles.len() as f64
                / primitives.mesh().area
        }
        Substance::Rope { .. } => 8.0 * reach / edge,
        Substance::Grain if body.is_liquid() => {
            (WET_PACKING * (reach / primitives.contact.radius).powi(3)).min(primitives.slots.into())
        }
        _ => 0.0,
    };
    in_layers + 16.0
}
