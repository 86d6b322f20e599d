//! A spatial hash that maps an unbounded grid of cubic cells to a table of buckets.
//!
//! The cells of a row along X are in consecutive buckets, so a box is searched a row at a time. Rows are offset by
//! fractions of the table taken from the plastic number, which repeat as late as any can, so nearby rows never collide.

use crate::math::Vec3;

pub const LEAST_BUCKETS: u32 = 1024;
pub const STRIDE_Y: u32 = 0xc13f_a9a9;
pub const STRIDE_Z: u32 = 0x91e1_0da5;
/// Cell coordinates are clamped to this, so whatever is farther out shares the last cell.
pub const FARTHEST_CELL: f32 = 1e9;
/// Search distances are multiplied by this, so that rounding never loses a neighbour.
pub const LEEWAY: f32 = 1.001;

/// The spatial hash of one size class.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    /// The inverse of a cell's side, in 1/m.
    pub per_cell: f32,
    /// The size of the table, which is a power of two.
    pub buckets: u32,
}

#[inline(always)]
pub fn cell_of(grid: Grid, point: Vec3<f32>) -> [i32; 3] {
    let along = |each: f32| (each * grid.per_cell).clamp(-FARTHEST_CELL, FARTHEST_CELL).floor() as i32;
    [along(point.x), along(point.y), along(point.z)]
}

#[inline(always)]
pub fn bucket_of(grid: Grid, [x, y, z]: [i32; 3]) -> u32 {
    let spare_bits = grid.buckets.leading_zeros() + 1;
    let row =
        (y as u32).wrapping_mul(STRIDE_Y >> spare_bits).wrapping_add((z as u32).wrapping_mul(STRIDE_Z >> spare_bits));
    row.wrapping_add(x as u32) & (grid.buckets - 1)
}

/// The runs of buckets that cover a box.
#[derive(Clone, Copy, Debug)]
pub struct Rows {
    pub low: [i32; 3],
    /// The number of buckets in each row, of rows along Y, and of rows along Z.
    pub counts: [u32; 3],
}

/// The rows that cover the cells from `low` to `high`. A box with a cell for every bucket is one row: the whole table.
#[inline(always)]
pub fn rows_over(grid: Grid, low: [i32; 3], high: [i32; 3]) -> Rows {
    let count = |axis: usize| high[axis].abs_diff(low[axis]) + 1;
    let is_huge = count(0) as f32 * count(1) as f32 * count(2) as f32 >= grid.buckets as f32;
    Rows { low, counts: if is_huge { [grid.buckets, 1, 1] } else { [count(0), count(1), count(2)] } }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_cells_that_a_particle_searches_share_a_bucket() {
        for buckets in (LEAST_BUCKETS.ilog2()..28).map(|bits| 1 << bits) {
            let cells = (0..64).map(|nth| [nth % 4 - 7, nth / 4 % 4, nth / 16 - 2]);
            let found = cells.map(|cell| bucket_of(Grid { per_cell: 1.0, buckets }, cell));
            assert_eq!(found.collect::<std::collections::BTreeSet<_>>().len(), 64, "{buckets}");
        }
    }
}
