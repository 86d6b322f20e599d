//! Colours for constraints, such that no two of one colour share a particle.

use super::{Constraint, PATCH_SIZE};
use crate::mesh::Adjacency;

/// Gives each the first colour that its particles have free. There is no limit: past 128, gaps are just not refilled.
pub fn greedily<Index: Copy + Into<u32>, const N: usize>(
    constraints: &[Constraint<Index, N>],
    particles: usize,
) -> Vec<u32> {
    let mut used = vec![0_u128; particles];
    let mut next_high = vec![u128::BITS; particles];
    let colour = |constraint: &Constraint<Index, N>| {
        let ends = constraint.particles.map(|particle| particle.into() as usize);
        let low = ends.iter().fold(0, |all, &end| all | used[end]).trailing_ones();
        if low < u128::BITS {
            ends.iter().for_each(|&end| used[end] |= 1 << low);
            return low;
        }
        claim_next(&mut next_high, ends)
    };
    constraints.iter().map(colour).collect()
}

/// Colours of `most` constraints at most, which leave those at each particle in the order given.
///
/// Each takes the first that has room, after those of its particles' earlier constraints.
pub fn keeping_order<const N: usize>(constraints: &[Constraint<u16, N>], most: usize) -> Vec<u32> {
    let (mut counts, mut next) = (Vec::new(), [0; PATCH_SIZE]);
    let colours = constraints.iter().map(|constraint| {
        let places = constraint.particles.map(usize::from);
        let earliest = places.iter().fold(0, |latest, &place| next[place].max(latest));
        let colour = (earliest..counts.len()).find(|&colour| counts[colour] < most).unwrap_or(counts.len());
        counts.resize(counts.len().max(colour + 1), 0);
        counts[colour] += 1;
        places.iter().for_each(|&place| next[place] = colour + 1);
        colour as u32
    });
    colours.collect()
}

fn claim_next<const N: usize>(next: &mut [u32], ends: [usize; N]) -> u32 {
    let colour = ends.iter().fold(0, |latest, &end| next[end].max(latest));
    ends.iter().for_each(|&end| next[end] = colour + 1);
    colour
}

/// The numbers of the constraints in each colour.
pub fn sort(colours: &[u32]) -> Adjacency<u32> {
    let count = colours.iter().max().map_or(0, |&last| last as usize + 1);
    Adjacency::new(count, colours.iter().copied().zip(0..))
}
