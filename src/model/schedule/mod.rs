//! The order in which every backend solves the constraints.
//!
//! Plain colouring needs some 27 passes over all of memory. Here a *phase* is a set of *patches* that share no
//! particle, each small enough for workgroup memory, and a patch is a run of *colours*, in which no two constraints
//! share one. Three or four phases reach everything.

pub mod colour;
mod partition;
#[cfg(test)]
mod tests;

use std::ops::Range;

use glam::DVec3;

use crate::kernel::constraint::Law;
use crate::math::Scalar;

/// Two vec4s for each fill the 16 KiB of workgroup memory that every GPU has.
pub const PATCH_SIZE: usize = 512;
/// What a colour cannot hold fills up later ones, so that few turns of a workgroup are part empty.
const COLOUR_SIZE: usize = 128;
const NO_PATCH: u32 = u32::MAX;

/// An edge, of two particles, or a hinge, of four.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Constraint<Index, const N: usize> {
    pub particles: [Index; N],
    /// On the distance between the first two, and on a hinge's angle. A hinge with a rest length of 0 holds no length.
    pub rules: [Rule; 2],
    /// In cloth that can tear, the number of its wiring.
    pub wiring: u32,
    /// See [`Law::linearised`].
    pub is_linearised: bool,
}

pub const NO_WIRING: u32 = u32::MAX;

/// A [`Law`] as the model keeps it. It is packed, since rules are most of a cloth's memory.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, packed(4))]
pub struct Rule {
    pub rest: f64,
    pub compliance: f64,
    pub lag: f32,
}

impl<Index> Constraint<Index, 2> {
    pub fn edge(particles: [Index; 2], rest: f64, compliance: f64) -> Self {
        Self {
            particles,
            rules: [Rule { rest, compliance, lag: 0.0 }, Rule::default()],
            wiring: NO_WIRING,
            is_linearised: false,
        }
    }
}

impl<Index, const N: usize> Constraint<Index, N> {
    pub fn between<Other, const M: usize>(&self, particles: [Other; M]) -> Constraint<Other, M> {
        Constraint { particles, rules: self.rules, wiring: self.wiring, is_linearised: self.is_linearised }
    }

    /// The two particles whose distance it holds, or none.
    pub fn ends(&self) -> &[Index] {
        &self.particles[..if N == 2 || self.rules[0].rest > 0.0 { 2 } else { 0 }]
    }

    pub fn laws<S: Scalar>(&self, is_damped: bool, has_linearised: bool) -> [Law<S>; 2] {
        self.rules.map(|Rule { rest, compliance, lag }| Law {
            rest: S::splat(rest),
            compliance: S::splat(compliance),
            lag: is_damped.then(|| S::splat(lag.into())),
            linearised: has_linearised.then(|| S::splat(self.is_linearised.into())),
        })
    }
}

#[derive(Clone, Debug, Default)]
pub struct Schedule {
    /// Each is a range of `patches`. Those of the first cover the pool in slot order.
    pub phases: Vec<Range<u32>>,
    pub patches: Vec<Patch>,
    /// The slots in each patch.
    pub members: Vec<u32>,
    pub edges: Coloured<2>,
    pub hinges: Coloured<4>,
}

#[derive(Clone, Debug)]
pub struct Patch {
    pub members: Range<u32>,
    pub edge_colours: Range<u32>,
    pub hinge_colours: Range<u32>,
}

/// Constraints by patch, and then by colour. Each names its particles by their place in its patch.
#[derive(Clone, Debug)]
pub struct Coloured<const N: usize> {
    pub constraints: Vec<Constraint<u16, N>>,
    /// Where each colour starts, and then where the last ends.
    pub starts: Vec<u32>,
}

impl<const N: usize> Default for Coloured<N> {
    fn default() -> Self {
        Self { constraints: Vec::new(), starts: vec![0] }
    }
}

impl<const N: usize> Coloured<N> {
    /// The constraints in a run of colours.
    pub fn span(&self, colours: &Range<u32>) -> Range<usize> {
        self.starts[colours.start as usize] as usize..self.starts[colours.end as usize] as usize
    }

    /// Adds a patch's constraints in this order at each particle, and returns their colours.
    fn push(&mut self, constraints: &[Constraint<u16, N>]) -> Range<u32> {
        let (first, offset) = (self.starts.len() as u32 - 1, self.constraints.len() as u32);
        let sorted = colour::sort(&colour::keeping_order(constraints, COLOUR_SIZE));
        self.constraints.extend(sorted.items.iter().map(|&number| constraints[number as usize]));
        self.starts.extend(sorted.starts[1..].iter().map(|start| offset + start));
        first..self.starts.len() as u32 - 1
    }
}

impl Schedule {
    pub fn phase(&self, phase: u32) -> &[Patch] {
        let Range { start, end } = self.phases[phase as usize];
        &self.patches[start as usize..end as usize]
    }

    /// The edges and the hinges of a run of patches.
    pub fn spans(&self, patches: &[Patch]) -> [Range<usize>; 2] {
        let (first, last) = (&patches[0], &patches[patches.len() - 1]);
        [
            self.edges.span(&(first.edge_colours.start..last.edge_colours.end)),
            self.hinges.span(&(first.hinge_colours.start..last.hinge_colours.end)),
        ]
    }

    pub fn constraint_count(&self) -> usize {
        self.edges.constraints.len() + self.hinges.constraints.len()
    }

    /// The edges, and the hinges that stand for one.
    pub fn length_count(&self) -> usize {
        self.edges.constraints.len() + self.hinges.constraints.iter().filter(|hinge| !hinge.ends().is_empty()).count()
    }

    pub fn members_of(&self, patch: &Patch) -> &[u32] {
        &self.members[patch.members.start as usize..patch.members.end as usize]
    }

    /// Adds a phase with these patches, and moves into it every waiting constraint that it can take.
    fn add_phase(&mut self, patches: &[Vec<u32>], waiting: &mut Waiting) {
        let mut patch_of = vec![NO_PATCH; waiting.particles];
        let mut place_of = vec![0; waiting.particles];
        for (patch, members) in (0..).zip(patches) {
            let mut place = 0;
            for &particle in members {
                (patch_of[particle as usize], place_of[particle as usize]) = (patch, place);
                place += waiting.slots(particle).len() as u16;
            }
        }
        let mut is_held_up = vec![false; waiting.particles];
        let hinges = take(&mut waiting.hinges, &mut is_held_up, &patch_of, &place_of, patches.len());
        let edges = take(&mut waiting.edges, &mut is_held_up, &patch_of, &place_of, patches.len());

        let first = self.patches.len() as u32;
        for ((members, edges), hinges) in patches.iter().zip(edges).zip(hinges) {
            let start = self.members.len() as u32;
            self.members.extend(members.iter().flat_map(|&particle| waiting.slots(particle)));
            self.patches.push(Patch {
                members: start..self.members.len() as u32,
                edge_colours: self.edges.push(&edges),
                hinge_colours: self.hinges.push(&by_colour(&hinges, &colour::keeping_order_at_ends(&hinges))),
            });
        }
        self.phases.push(first..self.patches.len() as u32);
    }
}

/// The constraints that no phase has taken yet. Each list is in the order of its colours over the whole pool.
struct Waiting {
    particles: usize,
    edges: Vec<Constraint<u32, 2>>,
    hinges: Vec<Constraint<u32, 4>>,
    /// Each particle's first slot, and then the end of the last.
    starts: Vec<u32>,
}

impl Waiting {
    fn slots(&self, particle: u32) -> Range<u32> {
        self.starts[particle as usize]..self.starts[particle as usize + 1]
    }
}

/// A run of particles that keeps its own run of slots.
#[derive(Clone)]
pub struct Run {
    pub particles: Range<u32>,
    /// The slots of each. They stay together in every patch, so a constraint can move among them and keep its colour.
    pub width: u32,
}

fn by_colour<T: Copy>(constraints: &[T], colours: &[u32]) -> Vec<T> {
    colour::sort(colours).items.iter().map(|&number| constraints[number as usize]).collect()
}

/// For each patch, the waiting constraints that lie wholly inside it.
///
/// A length waits while an earlier one waits at either end, or the patches' borders would show in the strain.
fn take<const N: usize>(
    waiting: &mut Vec<Constraint<u32, N>>,
    is_held_up: &mut [bool],
    patch_of: &[u32],
    place_of: &[u16],
    patches: usize,
) -> Vec<Vec<Constraint<u16, N>>> {
    let mut taken = vec![Vec::new(); patches];
    waiting.retain(|constraint| {
        let (particles, ends) = (constraint.particles, constraint.ends());
        let patch = patch_of[particles[0] as usize];
        let is_inside = patch != NO_PATCH && particles.iter().all(|&slot| patch_of[slot as usize] == patch);
        let waits = !is_inside || ends.iter().any(|&slot| is_held_up[slot as usize]);
        if waits {
            ends.iter().for_each(|&slot| is_held_up[slot as usize] = true);
        } else {
            taken[patch as usize].push(constraint.between(particles.map(|slot| place_of[slot as usize])));
        }
        waits
    });
    taken
}

/// Each particle's first slot, and the schedule over the slots.
///
/// No patch of the first phase straddles `border`, so that each has one integrator.
pub fn build(
    positions: &[DVec3],
    bodies: &[Run],
    border: u32,
    edges: Vec<Constraint<u32, 2>>,
    hinges: Vec<Constraint<u32, 4>>,
) -> (Vec<u32>, Schedule) {
    let edges = by_colour(&edges, &colour::greedily(&edges, positions.len()));
    let hinges = by_colour(&hinges, &colour::greedily(&hinges, positions.len()));
    let mut waiting = Waiting { particles: positions.len(), edges, hinges, starts: vec![0] };

    let (order, mut patches) = partition::by_halving(positions, bodies, border);
    let mut rank_of = vec![0; order.len()];
    (0..).zip(&order).for_each(|(rank, &particle)| rank_of[particle as usize] = rank);
    let ends = waiting.edges.iter_mut().flat_map(|edge| &mut edge.particles);
    let corners = waiting.hinges.iter_mut().flat_map(|hinge| &mut hinge.particles);
    ends.chain(corners).for_each(|particle| *particle = rank_of[*particle as usize]);
    for width in bodies.iter().flat_map(|body| body.particles.clone().map(|_| body.width)) {
        waiting.starts.push(waiting.starts[waiting.starts.len() - 1] + width);
    }

    let mut schedule = Schedule::default();
    while !patches.is_empty() {
        schedule.add_phase(&patches, &mut waiting);
        patches = partition::by_growing(&waiting);
    }
    (rank_of.iter().map(|&rank| waiting.starts[rank as usize]).collect(), schedule)
}
