//! Graph colouring of constraints, so that no two of one colour share a particle.

use super::{Constraint, PATCH_SIZE};
use crate::geometry::Adjacency;

/// The colours in use at each particle. The first 128 are a bit set; past those, gaps are not refilled.
struct Palette {
    low: Vec<u128>,
    next_high: Vec<u32>,
}

impl Palette {
    fn new(particles: usize) -> Self {
        Self { low: vec![0; particles], next_high: vec![u128::BITS; particles] }
    }

    /// Takes the first colour from `earliest` on that is free at all of these particles.
    fn claim<Index: Copy + Into<u32>>(&mut self, particles: &[Index], earliest: u32) -> u32 {
        let particles = particles.iter().map(|&particle| particle.into() as usize);
        let too_early = !u128::MAX.unbounded_shl(earliest);
        let low = particles.clone().fold(too_early, |all, particle| all | self.low[particle]).trailing_ones();
        if low < u128::BITS {
            particles.for_each(|particle| self.low[particle] |= 1 << low);
            return low;
        }
        let high = particles.clone().fold(earliest, |latest, particle| self.next_high[particle].max(latest));
        particles.for_each(|particle| self.next_high[particle] = high + 1);
        high
    }
}

/// Gives each constraint the first colour that its [ordered](Constraint::ordered) particles have free.
pub fn greedily(constraints: &[Constraint<u32>], particles: usize) -> Vec<u32> {
    let mut palette = Palette::new(particles);
    constraints.iter().map(|constraint| palette.claim(constraint.ordered(), 0)).collect()
}

/// Colours that keep the given order at each [ordered](Constraint::ordered) particle. Unordered ones fill the gaps.
pub fn keeping_turns(constraints: &[Constraint<u16>]) -> Vec<u32> {
    let mut palette = Palette::new(PATCH_SIZE);
    let mut next = [0; PATCH_SIZE];
    let colours = constraints.iter().map(|constraint| {
        let ends = constraint.ordered().iter().copied().map(usize::from);
        let colour = palette.claim(constraint.particles(), ends.clone().map(|end| next[end]).max().unwrap_or(0));
        ends.for_each(|end| next[end] = colour + 1);
        colour
    });
    colours.collect()
}

/// Colours of at most `most` constraints each, which keep the given order at every particle.
///
/// Each constraint takes the first colour that has room, after those of its particles' earlier constraints.
pub fn keeping_order(constraints: &[Constraint<u16>], most: usize) -> Vec<u32> {
    let mut counts = Vec::new();
    let mut next = [0; PATCH_SIZE];
    let colours = constraints.iter().map(|constraint| {
        let places = constraint.particles().iter().copied().map(usize::from);
        let earliest = places.clone().fold(0, |latest, place| next[place].max(latest));
        let colour = (earliest..counts.len()).find(|&colour| counts[colour] < most).unwrap_or(counts.len());
        counts.resize(counts.len().max(colour + 1), 0);
        counts[colour] += 1;
        places.for_each(|place| next[place] = colour + 1);
        colour as u32
    });
    colours.collect()
}

/// The numbers of the constraints in each colour.
pub fn sort(colours: &[u32]) -> Adjacency<u32> {
    let count = colours.iter().max().map_or(0, |&last| last as usize + 1);
    Adjacency::new(count, colours.iter().copied().zip(0..))
}
