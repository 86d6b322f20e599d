//! The CPU's grid for the neighbour search.

use crate::compute::vector::{Vector, WIDEST};
use crate::math::Vec3;
use crate::physics::contact::grid::{Grid, bucket_of, cell_of, rows_over};
use crate::physics::contact::kernel::ContactMaterial;
use crate::physics::contact::{Contacts, SizeClass};

/// A size class's particles, sorted by bucket, so that a row of cells can be loaded straight into SIMD lanes.
pub struct Sorted {
    grid: Grid,
    /// Where each bucket starts, and then where the last ends.
    starts: Vec<u32>,
    /// The slot and the bucket of each particle that takes part.
    unsorted: Vec<[u32; 2]>,
    /// x, y, z and the slot; and, in a size class of several bodies, the radius and the wetness.
    columns: [Vec<f32>; 6],
    only_material: Option<ContactMaterial<f64>>,
}

/// A vector of particles that may be near.
pub struct Candidates<L: Vector> {
    pub position: Vec3<L>,
    pub slot: L,
    /// Only the radius and the wetness are valid.
    pub material: ContactMaterial<L>,
    /// False in the lanes past the end of the row of cells.
    pub are_real: L::Mask,
}

impl Sorted {
    pub fn new(size_class: &SizeClass) -> Self {
        let columns = [0, 1, 2, 3, 4, 5].map(|nth| {
            vec![0.0; if nth < 4 || size_class.bodies.len() > 1 { size_class.count() as usize + WIDEST } else { 0 }]
        });
        Self {
            grid: size_class.grid,
            starts: vec![0; size_class.grid.buckets as usize + 1],
            unsorted: Vec::new(),
            columns,
            only_material: None,
        }
    }

    /// Sorts the particles into buckets by a counting sort. `listed_at` is that of [`Tables`](super::Tables).
    pub fn sort<L: Vector>(&mut self, contacts: &Contacts, size_class: &SizeClass, listed_at: &[[f32; 4]]) {
        let Self { grid, starts, unsorted, columns: [xs, ys, zs, slots, radii, wetnesses], .. } = self;
        starts.fill(0);
        unsorted.clear();
        L::run(
            #[inline(always)]
            || {
                for run in &size_class.runs {
                    for slot in run.clone() {
                        let [x, y, z, is_present] = listed_at[slot as usize];
                        if is_present > 0.0 {
                            unsorted.push([slot, bucket_of(*grid, cell_of(*grid, Vec3::new(x, y, z)))]);
                        }
                    }
                }
            },
        );
        unsorted.iter().for_each(|&[_, bucket]| starts[bucket as usize] += 1);
        starts.iter_mut().fold(0, |sum, count| {
            *count += sum;
            *count
        });
        for &[slot, bucket] in unsorted.iter().rev() {
            starts[bucket as usize] -= 1;
            let (at, [x, y, z, _]) = (starts[bucket as usize] as usize, listed_at[slot as usize]);
            (xs[at], ys[at], zs[at], slots[at]) = (x, y, z, slot as f32);
            if size_class.bodies.len() > 1 {
                let material = &contacts.kind(slot).material;
                (radii[at], wetnesses[at]) = (material.radius as f32, material.wetness as f32);
            }
        }
        self.only_material = (size_class.bodies.len() == 1).then(|| contacts.kinds[size_class.bodies[0]].material);
    }

    /// Visits every particle in the box, and perhaps some outside. In a box of more than 64 cells, some may come twice.
    #[inline(always)]
    pub fn visit<L: Vector>(&self, low: Vec3<f32>, high: Vec3<f32>, each: impl FnMut(Candidates<L>)) {
        // Each case has its own loop, so that what depends on a single material is computed only once.
        let (material, [.., radii, wetnesses]) = (self.only_material.unwrap_or_default().cast::<L>(), &self.columns);
        match self.only_material {
            Some(_) => self.visit_with(
                low,
                high,
                each,
                #[inline(always)]
                |_| material,
            ),
            None => self.visit_with(
                low,
                high,
                each,
                #[inline(always)]
                |at| ContactMaterial { radius: L::load(&radii[at..]), wetness: L::load(&wetnesses[at..]), ..material },
            ),
        }
    }

    #[inline(always)]
    fn visit_with<L: Vector>(
        &self,
        low: Vec3<f32>,
        high: Vec3<f32>,
        mut each: impl FnMut(Candidates<L>),
        material_at: impl Fn(usize) -> ContactMaterial<L>,
    ) {
        let grid = self.grid;
        let lanes = L::from_fn(|lane| lane as f32);
        let rows = rows_over(grid, cell_of(grid, low), cell_of(grid, high));
        let (starts, [xs, ys, zs, slots, ..]) = (&self.starts[..], &self.columns);
        // Slices of equal length let one bounds check serve all four.
        let xs = &xs[..];
        let ys = &ys[..xs.len()];
        let zs = &zs[..xs.len()];
        let slots = &slots[..xs.len()];
        for z in 0..rows.counts[2] as i32 {
            for y in 0..rows.counts[1] as i32 {
                let mut first = bucket_of(grid, [rows.low[0], rows.low[1] + y, rows.low[2] + z]);
                let mut left = rows.counts[0];
                // This loop runs twice for a row that wraps round the end of the table.
                while left > 0 {
                    let last = (first + left).min(grid.buckets);
                    let mut at = starts[first as usize] as usize;
                    let end = starts[last as usize] as usize;
                    while at < end {
                        each(Candidates {
                            position: Vec3::new(L::load(&xs[at..]), L::load(&ys[at..]), L::load(&zs[at..])),
                            slot: L::load(&slots[at..]),
                            material: material_at(at),
                            are_real: lanes.less(L::splat(((end - at) as u32 as f32).into())),
                        });
                        at += L::WIDTH;
                    }
                    (left, first) = (left - (last - first), 0);
                }
            }
        }
    }
}
