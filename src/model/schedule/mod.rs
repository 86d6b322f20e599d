//! The order in which every backend solves the constraints.
//!
//! Plain colouring needs some 27 passes over all of memory. Here a *phase* is a set of *patches* that share no
//! particle, each small enough for workgroup memory, and a patch is a run of *colours*, in which no two constraints
//! share one. Three or four phases reach everything.

mod colour;
mod partition;
#[cfg(test)]
mod tests;

use std::ops::Range;

use glam::DVec3;

use crate::mesh::Adjacency;

/// Two vec4s for each fill the 16 KiB of workgroup memory that every GPU has.
pub const PATCH_SIZE: usize = 512;
const NO_PATCH: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Constraint<Index, const N: usize> {
    pub particles: [Index; N],
    pub rest: f64,
    pub compliance: f64,
}

#[derive(Debug, Default)]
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
#[derive(Debug)]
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

    /// Adds a patch's constraints, and returns their colours.
    fn push(&mut self, constraints: &[Constraint<u16, N>], colours: &[u32]) -> Range<u32> {
        let (first, offset) = (self.starts.len() as u32 - 1, self.constraints.len() as u32);
        let sorted = colour::sort(colours);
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

    pub fn members_of(&self, patch: &Patch) -> &[u32] {
        &self.members[patch.members.start as usize..patch.members.end as usize]
    }

    /// Adds a phase with these patches, and moves into it every waiting constraint that it can take.
    fn add_phase(&mut self, patches: &[Vec<u32>], waiting: &mut Waiting) {
        let mut patch_of = vec![NO_PATCH; waiting.particles];
        let mut place_of = vec![0; waiting.particles];
        for (patch, members) in (0..).zip(patches) {
            for (place, &slot) in (0..).zip(members) {
                (patch_of[slot as usize], place_of[slot as usize]) = (patch, place);
            }
        }
        // An edge waits while one of an earlier colour waits at either end, or the patches' borders show in the strain.
        let edges = take(&mut waiting.edges, &mut patch_of.clone(), &place_of, patches.len(), true);
        let hinges = take(&mut waiting.hinges, &mut patch_of, &place_of, patches.len(), false);

        let first = self.patches.len() as u32;
        for ((members, edges), hinges) in patches.iter().zip(edges).zip(hinges) {
            let start = self.members.len() as u32;
            self.members.extend(members);
            self.patches.push(Patch {
                members: start..self.members.len() as u32,
                edge_colours: self.edges.push(&edges, &colour::keeping_order(&edges, members.len())),
                hinge_colours: self.hinges.push(&hinges, &colour::greedily(&hinges, members.len())),
            });
        }
        self.phases.push(first..self.patches.len() as u32);
    }
}

/// The constraints that no phase has taken yet. Edges are in the order of their colours over the whole pool.
struct Waiting {
    particles: usize,
    edges: Vec<Constraint<u32, 2>>,
    hinges: Vec<Constraint<u32, 4>>,
}

/// For each patch, the waiting constraints that lie wholly inside it.
fn take<const N: usize>(
    waiting: &mut Vec<Constraint<u32, N>>,
    patch_of: &mut [u32],
    place_of: &[u16],
    patches: usize,
    in_order: bool,
) -> Vec<Vec<Constraint<u16, N>>> {
    let mut taken = vec![Vec::new(); patches];
    waiting.retain(|&Constraint { particles, rest, compliance }| {
        let patch = patch_of[particles[0] as usize];
        let inside = patch != NO_PATCH && particles.iter().all(|&slot| patch_of[slot as usize] == patch);
        if inside {
            let particles = particles.map(|slot| place_of[slot as usize]);
            taken[patch as usize].push(Constraint { particles, rest, compliance });
        } else if in_order {
            particles.iter().for_each(|&slot| patch_of[slot as usize] = NO_PATCH);
        }
        !inside
    });
    taken
}

/// The particle in each slot, and the schedule over those slots. Each body keeps its own run of slots.
///
/// No patch of the first phase straddles `border`, so that each has one integrator.
pub fn build(
    positions: &[DVec3],
    bodies: &[Range<u32>],
    border: u32,
    edges: Vec<Constraint<u32, 2>>,
    hinges: Vec<Constraint<u32, 4>>,
) -> (Vec<u32>, Schedule) {
    let by_colour: Adjacency<u32> = colour::sort(&colour::greedily(&edges, positions.len()));
    let edges = by_colour.items.iter().map(|&number| edges[number as usize]).collect();
    let mut waiting = Waiting { particles: positions.len(), edges, hinges };

    let (order, mut patches) = partition::by_halving(positions, bodies, border);
    let mut slot_of = vec![0; order.len()];
    (0..).zip(&order).for_each(|(slot, &particle)| slot_of[particle as usize] = slot);
    let ends = waiting.edges.iter_mut().flat_map(|edge| &mut edge.particles);
    let corners = waiting.hinges.iter_mut().flat_map(|hinge| &mut hinge.particles);
    ends.chain(corners).for_each(|particle| *particle = slot_of[*particle as usize]);

    let mut schedule = Schedule::default();
    while !patches.is_empty() {
        schedule.add_phase(&patches, &mut waiting);
        patches = partition::by_growing(&waiting);
    }
    (order, schedule)
}
