//! Two ways to cut the coupled particles into patches. Both list particles by *rank*, their place in slot order.

use glam::DVec3;

use super::{Constraint, PATCH_SIZE, Run, Waiting};
use crate::geometry::Adjacency;
use crate::math::Bounds;

#[derive(Default)]
struct Patches {
    all: Vec<Vec<u32>>,
    /// The number of free slots in the last patch.
    room: usize,
}

impl Patches {
    /// Adds a piece to the last patch if it fits, or else starts a patch. A small patch leaves a workgroup mostly idle.
    fn pack(&mut self, piece: Vec<u32>, slots: usize) {
        match self.all.last_mut() {
            Some(last) if slots <= self.room => last.extend(piece),
            _ => {
                self.all.push(piece);
                self.room = PATCH_SIZE;
            }
        }
        self.room -= slots;
    }
}

/// Makes the first phase by recursive bisection. Returns the particle of each rank, and patches that are runs of ranks.
pub fn by_halving(positions: &[DVec3], bodies: &[Run], border: u32) -> (Vec<u32>, Vec<Vec<u32>>) {
    let mut order = (0..positions.len() as u32).collect::<Vec<_>>();
    let mut patches = Patches::default();
    for Run { particles, width } in bodies {
        patches.room *= usize::from(particles.start != border);
        halve(
            positions,
            &mut order[particles.start as usize..particles.end as usize],
            particles.start,
            *width as usize,
            &mut patches,
        );
    }
    (order, patches.all)
}

/// Cuts across the longest axis, in proportion to the patches that each side will need, so that they come out full.
fn halve(positions: &[DVec3], particles: &mut [u32], first: u32, width: usize, patches: &mut Patches) {
    let needed = particles.len().div_ceil(PATCH_SIZE / width);
    if needed <= 1 {
        particles.sort_unstable();
        return patches.pack((first..first + particles.len() as u32).collect(), particles.len() * width);
    }
    let position = |particle: &u32| positions[*particle as usize];
    let axis = Bounds::around(particles.iter().map(position)).size().max_position();
    let cut = particles.len() * (needed / 2) / needed;
    particles.select_nth_unstable_by(cut, |a, b| position(a)[axis].total_cmp(&position(b)[axis]).then(a.cmp(b)));
    let (low, high) = particles.split_at_mut(cut);
    halve(positions, low, first, width, patches);
    halve(positions, high, first + cut as u32, width, patches);
}

/// Makes a later phase, by growing patches breadth first over the waiting constraints.
///
/// The first patch starts from the whole of the first constraint, so every phase takes at least that one.
pub fn by_growing(waiting: &Waiting) -> Vec<Vec<u32>> {
    let constraints: Vec<&[u32]> = waiting.kinds.iter().flatten().map(Constraint::particles).collect();
    let incidences = (0..).zip(&constraints).flat_map(|(number, ends)| ends.iter().map(move |&rank| (rank, number)));
    let at_rank: Adjacency<u32> = Adjacency::new(waiting.particles, incidences);
    let width = |rank: u32| waiting.slots(rank).len();

    let mut claimed = vec![false; waiting.particles];
    let mut pieces = Vec::new();
    for seed in &constraints {
        if seed.iter().any(|&rank| claimed[rank as usize]) {
            continue;
        }
        seed.iter().for_each(|&rank| claimed[rank as usize] = true);
        let mut piece = seed.to_vec();
        let mut slots = seed.iter().copied().map(width).sum::<usize>();
        let mut reached = 0;
        while reached < piece.len() && slots < PATCH_SIZE {
            for &rank in at_rank.of(piece[reached]).iter().flat_map(|&number| constraints[number as usize]) {
                if slots + width(rank) <= PATCH_SIZE && !std::mem::replace(&mut claimed[rank as usize], true) {
                    piece.push(rank);
                    slots += width(rank);
                }
            }
            reached += 1;
        }
        piece.sort_unstable();
        pieces.push((piece, slots));
    }

    // Follow the first phase's order, so that a thread that takes a run of each phase meets the same particles.
    let middle = |ranks: &[u32]| ranks[ranks.len() / 2];
    let mut patches = Patches::default();
    pieces.sort_by_key(|(piece, slots)| (2 * slots <= PATCH_SIZE, middle(piece)));
    pieces.into_iter().for_each(|(piece, slots)| patches.pack(piece, slots));
    patches.all.sort_by_key(|members| middle(members));
    patches.all
}
