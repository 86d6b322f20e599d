//! The order in which every backend solves the constraints.
//!
//! Plain graph colouring needs some 27 passes over all of memory. Here the particles are cut into *patches*, each small
//! enough for workgroup memory. A *phase* is a set of patches that share no particle, and so can run in parallel.
//! Within a patch, constraints are sorted into *colours*, in which no two share a particle. Three or four phases
//! usually reach every constraint.

pub mod colour;
mod constraint;
mod islands;
pub mod kind;
mod partition;
#[cfg(test)]
mod tests;

use std::ops::Range;

use glam::DVec3;

pub use self::constraint::{Constraint, MOST_ROWS, NO_CORNER_MAP, PackedParameters};
pub use self::islands::islands;
pub(crate) use self::kind::constraint_kinds;
pub use self::kind::{KINDS, WithKernel};
use crate::physics::ConstraintKind;

/// The most slots in a patch. Two vec4s for each fill the 16 KiB of workgroup memory that every GPU has.
pub const PATCH_SIZE: usize = 512;
/// The most constraints in a colour. The rest spill into later colours, so that a workgroup is seldom part idle.
pub const COLOUR_SIZE: usize = 128;
const NO_PATCH: u32 = u32::MAX;

/// Every constraint, sorted by phase, patch and colour.
#[derive(Clone, Debug, Default)]
pub struct Schedule {
    /// Each phase is a range of `patches`. The first phase's patches cover all coupled particles in slot order.
    pub phases: Vec<Range<u32>>,
    pub patches: Vec<Patch>,
    /// The slots of every patch, end to end.
    pub members: Vec<u32>,
    /// The constraints of each [`ConstraintKind`].
    pub kinds: [Coloured; KINDS],
}

/// Particles that are solved together, as a range of [`Schedule::members`], with their constraints.
#[derive(Clone, Debug)]
pub struct Patch {
    pub members: Range<u32>,
    /// Its colours, for each [`ConstraintKind`].
    pub colours: [Range<u32>; KINDS],
}

/// The constraints of one kind, by patch, and then by colour. Each names its particles by their place in its patch.
#[derive(Clone, Debug)]
pub struct Coloured {
    pub constraints: Vec<Constraint<u16>>,
    /// Where each colour starts, and then where the last ends.
    pub starts: Vec<u32>,
}

impl Default for Coloured {
    fn default() -> Self {
        Self { constraints: Vec::new(), starts: vec![0] }
    }
}

impl Coloured {
    /// The constraints in a run of colours.
    pub fn span(&self, colours: &Range<u32>) -> Range<usize> {
        self.starts[colours.start as usize] as usize..self.starts[colours.end as usize] as usize
    }

    /// Colours and appends a patch's constraints, keeping their order at each particle. Returns the new colours.
    fn push(&mut self, constraints: &[Constraint<u16>]) -> Range<u32> {
        let first = self.starts.len() as u32 - 1;
        let offset = self.constraints.len() as u32;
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

    /// The constraints of each kind in a run of patches.
    pub fn spans(&self, patches: &[Patch]) -> [Range<usize>; KINDS] {
        let first = &patches[0];
        let last = &patches[patches.len() - 1];
        std::array::from_fn(|kind| self.kinds[kind].span(&(first.colours[kind].start..last.colours[kind].end)))
    }

    pub fn of(&self, kind: ConstraintKind) -> &[Constraint<u16>] {
        &self.kinds[kind as usize].constraints
    }

    /// Where a kind starts, if the constraints are listed kind after kind.
    pub fn first_of(&self, kind: usize) -> usize {
        self.kinds[..kind].iter().map(|earlier| earlier.constraints.len()).sum()
    }

    pub fn constraint_count(&self) -> usize {
        self.first_of(KINDS)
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
        let taken =
            waiting.kinds.each_mut().map(|kind| take(kind, &mut is_held_up, &patch_of, &place_of, patches.len()));

        let first = self.patches.len() as u32;
        for (number, members) in patches.iter().enumerate() {
            let start = self.members.len() as u32;
            self.members.extend(members.iter().flat_map(|&particle| waiting.slots(particle)));
            let colours = std::array::from_fn(|kind| {
                let own = &taken[kind][number];
                self.kinds[kind].push(&by_colour(own, &colour::keeping_turns(own)))
            });
            self.patches.push(Patch { members: start..self.members.len() as u32, colours });
        }
        self.phases.push(first..self.patches.len() as u32);
    }
}

/// The constraints that no phase has taken yet. Each list is sorted by a colouring of the whole model.
pub struct Waiting {
    particles: usize,
    kinds: [Vec<Constraint<u32>>; KINDS],
    /// Each particle's first slot, and then the end of the last.
    starts: Vec<u32>,
}

impl Waiting {
    fn slots(&self, particle: u32) -> Range<u32> {
        self.starts[particle as usize]..self.starts[particle as usize + 1]
    }
}

/// A range of particles, such as a body's, that is given a contiguous range of slots.
#[derive(Clone)]
pub struct Run {
    pub particles: Range<u32>,
    /// The slots for each particle: its own, and spares for tearing. They stay together in every patch, so a constraint
    /// can move among them and keep its colour.
    pub width: u32,
}

fn by_colour<T: Copy>(constraints: &[T], colours: &[u32]) -> Vec<T> {
    colour::sort(colours).items.iter().map(|&number| constraints[number as usize]).collect()
}

/// Removes the waiting constraints that lie wholly inside a patch, and returns them by patch.
///
/// A constraint also waits while an earlier one waits at any of its [ordered](Constraint::ordered) particles.
fn take(
    waiting: &mut Vec<Constraint<u32>>,
    is_held_up: &mut [bool],
    patch_of: &[u32],
    place_of: &[u16],
    patches: usize,
) -> Vec<Vec<Constraint<u16>>> {
    let mut taken = vec![Vec::new(); patches];
    waiting.retain(|constraint| {
        let particles = constraint.particles();
        let ends = constraint.ordered();
        let patch = patch_of[particles[0] as usize];
        let is_inside = patch != NO_PATCH && particles.iter().all(|&slot| patch_of[slot as usize] == patch);
        let waits = !is_inside || ends.iter().any(|&slot| is_held_up[slot as usize]);
        if waits {
            ends.iter().for_each(|&slot| is_held_up[slot as usize] = true);
        } else {
            taken[patch as usize].push(constraint.renumbered(|slot| place_of[slot as usize]));
        }
        waits
    });
    taken
}

/// Assigns slots to the particles and schedules the constraints. Returns each particle's first slot, and the schedule.
///
/// No patch of the first phase straddles the particle number `border`, so that each has one integrator.
pub fn build(
    positions: &[DVec3],
    bodies: &[Run],
    border: u32,
    kinds: [Vec<Constraint<u32>>; KINDS],
) -> (Vec<u32>, Schedule) {
    let kinds = kinds.map(|kind| by_colour(&kind, &colour::greedily(&kind, positions.len())));
    let mut waiting = Waiting { particles: positions.len(), kinds, starts: vec![0] };

    let (order, mut patches) = partition::by_halving(positions, bodies, border);
    let mut rank_of = vec![0; order.len()];
    (0..).zip(&order).for_each(|(rank, &particle)| rank_of[particle as usize] = rank);
    for particle in waiting.kinds.iter_mut().flatten().flat_map(Constraint::particles_mut) {
        *particle = rank_of[*particle as usize];
    }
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
