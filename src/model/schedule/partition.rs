//! Two ways to cut the pool into patches.

use std::ops::Range;

use glam::DVec3;

use super::{PATCH_SIZE, Waiting};
use crate::math::Bounds;
use crate::mesh::Adjacency;

/// For the first phase: the particle in each slot, and patches that are runs of slots.
pub fn by_halving(positions: &[DVec3], bodies: &[Range<u32>], border: u32) -> (Vec<u32>, Vec<Vec<u32>>) {
    let mut order: Vec<u32> = (0..positions.len() as u32).collect();
    let mut sides = [Vec::new(), Vec::new()];
    for body in bodies {
        let patches = &mut sides[usize::from(body.start >= border)];
        halve(positions, &mut order[body.start as usize..body.end as usize], body.start, patches);
    }
    (order, sides.concat())
}

/// Cuts across the longest axis, in proportion to the patches that each side will need, so that they come out full.
fn halve(positions: &[DVec3], particles: &mut [u32], first_slot: u32, patches: &mut Vec<Vec<u32>>) {
    let needed = particles.len().div_ceil(PATCH_SIZE);
    if needed <= 1 {
        particles.sort_unstable();
        return pack(patches, &(first_slot..first_slot + particles.len() as u32).collect::<Vec<_>>());
    }
    let position = |particle: &u32| positions[*particle as usize];
    let axis = Bounds::around(particles.iter().map(position)).size().max_position();
    let cut = particles.len() * (needed / 2) / needed;
    particles.select_nth_unstable_by(cut, |a, b| position(a)[axis].total_cmp(&position(b)[axis]).then(a.cmp(b)));
    let (low, high) = particles.split_at_mut(cut);
    halve(positions, low, first_slot, patches);
    halve(positions, high, first_slot + cut as u32, patches);
}

/// For later phases: patches grown breadth first over the waiting constraints.
///
/// The first patch starts from the whole of the first constraint, so every phase takes at least that one.
pub fn by_growing(waiting: &Waiting) -> Vec<Vec<u32>> {
    let edges = waiting.edges.iter().map(|edge| edge.particles.as_slice());
    let constraints: Vec<&[u32]> = edges.chain(waiting.hinges.iter().map(|hinge| hinge.particles.as_slice())).collect();
    let incidences = (0..).zip(&constraints).flat_map(|(number, ends)| ends.iter().map(move |&slot| (slot, number)));
    let at_slot: Adjacency<u32> = Adjacency::new(waiting.particles, incidences);

    let mut claimed = vec![false; waiting.particles];
    let mut patches = Vec::new();
    for seed in &constraints {
        if seed.iter().any(|&slot| claimed[slot as usize]) {
            continue;
        }
        seed.iter().for_each(|&slot| claimed[slot as usize] = true);
        let (mut piece, mut reached) = (seed.to_vec(), 0);
        while reached < piece.len() && piece.len() < PATCH_SIZE {
            for &slot in at_slot.of(piece[reached]).iter().flat_map(|&number| constraints[number as usize]) {
                if piece.len() < PATCH_SIZE && !std::mem::replace(&mut claimed[slot as usize], true) {
                    piece.push(slot);
                }
            }
            reached += 1;
        }
        piece.sort_unstable();
        pack(&mut patches, &piece);
    }
    patches
}

/// Small pieces share a patch, or most of a workgroup would idle.
fn pack(patches: &mut Vec<Vec<u32>>, piece: &[u32]) {
    match patches.last_mut() {
        Some(last) if last.len() + piece.len() <= PATCH_SIZE => last.extend(piece),
        _ => patches.push(piece.to_vec()),
    }
}
