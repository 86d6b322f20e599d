//! The boxes of the hierarchy on the host.
//!
//! A box moves in a straight line over the forecast, so cloth that falls fast has boxes as tight as cloth at rest.

use super::BRANCHES;
use crate::compute::vector::Vector;
use crate::math::{Lane, Vec3};

/// The sides of a box that overlaps nothing.
pub const EMPTY: f32 = 1e30;

/// A box at the start of the forecast and then at its end, each as the least x, y and z and then the greatest, negated.
/// So the union of two boxes is their minimum.
pub type Sides = [f32; 12];

/// The boxes of a node's children, side by side.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Node([[f32; BRANCHES]; 12]);

impl Node {
    pub const EMPTY: Self = Self([[EMPTY; BRANCHES]; 12]);

    #[inline(always)]
    pub fn child(&self, nth: usize) -> Sides {
        std::array::from_fn(|side| self.0[side][nth])
    }

    #[inline(always)]
    pub fn set_child(&mut self, nth: usize, sides: Sides) {
        self.0.iter_mut().zip(sides).for_each(|(row, side)| row[nth] = side);
    }

    /// Sets a vector of children, from child `first`. Those that are not `present` get a box that overlaps nothing.
    #[inline(always)]
    pub fn set_children<L: Vector>(&mut self, first: usize, present: L::Mask, sides: [L; 12]) {
        for (row, side) in self.0.iter_mut().zip(sides) {
            row[first..first + L::WIDTH].copy_from_slice(L::select(present, side, L::splat(EMPTY.into())).lanes());
        }
    }

    #[inline(always)]
    pub fn union(&self) -> Sides {
        let mut sides = [EMPTY; 12];
        for (side, row) in sides.iter_mut().zip(&self.0) {
            *side = reduce(*row, Lane::min);
        }
        sides
    }

    /// A bit for each child that no plane keeps apart from `other` at both ends of the forecast.
    #[inline(always)]
    pub fn overlaps<L: Vector>(&self, other: &Sides) -> u64 {
        let mut bits = 0;
        for first in (0..BRANCHES).step_by(L::WIDTH) {
            let mut widest = L::splat(-1.0);
            for side in 0..6 {
                let facing = (side + 3) % 6;
                let early = L::load(&self.0[side][first..]) + L::splat(other[facing].into());
                let late = L::load(&self.0[6 + side][first..]) + L::splat(other[6 + facing].into());
                widest = widest.max(early.min(late));
            }
            bits |= u64::from(L::bits(widest.less(L::zero()))) << first;
        }
        bits
    }
}

/// Combines a node's values in pairs, which compiles to a few vector instructions.
#[inline(always)]
pub fn reduce(mut values: [f32; BRANCHES], combine: impl Fn(f32, f32) -> f32) -> f32 {
    for half in [8, 4, 2, 1] {
        for nth in 0..half {
            values[nth] = combine(values[nth], values[nth + half]);
        }
    }
    values[0]
}

/// The numbers of the bits that are set, from the lowest.
#[inline(always)]
pub fn ones(bits: impl Into<u64>) -> impl Iterator<Item = usize> + Clone {
    let mut bits: u64 = bits.into();
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// The box of a point that moves from `start` to `end`, grown by `padding`.
#[inline(always)]
pub fn around<L: Lane>(start: Vec3<L>, end: Vec3<L>, padding: L) -> [L; 12] {
    let mut sides = [padding; 12];
    for (nth, each) in [start.x, start.y, start.z, end.x, end.y, end.z].into_iter().enumerate() {
        sides[nth / 3 * 6 + nth % 3] = each - padding;
        sides[nth / 3 * 6 + nth % 3 + 3] = -each - padding;
    }
    sides
}
