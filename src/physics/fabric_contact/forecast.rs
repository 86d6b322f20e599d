//! Where each vertex is expected to be, which tells the host how long its lists of pairs hold. It works in f32.
//!
//! Each vertex is *forecast* to keep its velocity for some substeps. A list holds every pair that comes within reach if
//! no vertex *strays* from its forecast by more than its margin.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::FabricContact;
use super::path::Path;
use super::vertices::Vertex;
use crate::compute::threads::share;
use crate::math::{Scalar, Vec3};

/// How many substeps the first forecast of a step covers, and the most that any does.
pub const FIRST_FORECAST: u32 = 4;
pub const LONGEST_FORECAST: u32 = 64;
/// The fraction of a coordinate by which margins grow, to cover the search's rounding.
pub const ROUNDING: f32 = 5e-7;
/// If nothing would move by its margin in this many substeps, the first forecast is as long as any.
const CALM_SUBSTEPS: f32 = 16.0;
/// The factor on margins in such a calm, when few pairs need listing; and that for a vertex that has just strayed, and
/// is likely to again.
const CALM_MARGIN: f32 = 0.3;
const STRAY_MARGIN: f32 = 1.5;
/// A forecast has failed once a vertex has strayed for every this many elements.
const STRAYS_IN_ELEMENTS: usize = 16;
/// Fabric counts as a heap when it has this many pairs for each vertex.
const CROWDED: usize = 8;
/// The slots in one thread's task.
const TASK: usize = 1024;

/// A vertex's forecast: where it starts and its margin, and then where it ends and its padding.
pub type Forecast = [f32; 8];

/// Which forecasts have changed.
#[derive(Clone, Copy, PartialEq)]
pub enum Renewal {
    /// Every vertex has a new one.
    All,
    /// The strays have new ones, and the others have been cut down to the substeps that are left.
    StraysAndStarts,
    Strays,
}

#[derive(Default)]
pub struct Forecasts {
    pub rows: Vec<Forecast>,
    /// Whether each slot has strayed since the last search.
    pub strayed: Vec<bool>,
    /// The substeps that are covered, which are none if there is no forecast, and how many of them have passed.
    substeps: u32,
    age: u32,
    /// The age at which the rows start.
    start: u32,
    left_in_step: u32,
    /// How many vertices have strayed since all were renewed, and how many of those have been renewed since.
    strays: usize,
    renewed: usize,
}

impl Forecasts {
    pub fn begin_step(&mut self, substeps: u32) {
        self.forget();
        self.left_in_step = substeps;
    }

    pub fn end_substep(&mut self) {
        self.age += 1;
        self.left_in_step = self.left_in_step.saturating_sub(1);
    }

    pub fn forget(&mut self) {
        self.substeps = 0;
    }

    /// How far along the rows this substep ends, from 0 to 1.
    pub fn progress(&self) -> f32 {
        (self.age + 1 - self.start) as f32 / (self.substeps - self.start) as f32
    }

    /// Where a path would be at the start of the rows and at their end, if it kept its velocity.
    #[inline(always)]
    pub fn extend<S: Scalar>(&self, path: &Path<S>) -> [Vec3<f32>; 2] {
        let displacement: Vec3<f32> = path.displacement().cast();
        let now: Vec3<f32> = path.start().cast();
        [now - displacement * (self.age - self.start) as f32, now + displacement * (self.substeps - self.age) as f32]
    }

    /// Marks the slots from `first` on that end this substep too far from their forecasts.
    pub fn watch_all<S: Scalar>(&mut self, first: usize, paths: &[Path<S>]) {
        if self.age >= self.substeps {
            return;
        }
        let progress = self.progress();
        let strays = AtomicUsize::new(self.strays);
        let marks = self.strayed[first..].par_chunks_mut(TASK);
        let tasks = (marks, self.rows[first..].par_chunks(TASK), paths[first..].par_chunks(TASK)).into_par_iter();
        share(tasks, paths.len() as u64 / 4, |(marks, rows, paths)| {
            for ((mark, row), path) in marks.iter_mut().zip(rows).zip(paths) {
                if has_strayed(row, path, progress) && !std::mem::replace(mark, true) {
                    strays.fetch_add(1, Ordering::Relaxed);
                }
            }
        });
        self.strays = strays.into_inner();
    }

    /// Marks one slot, if a correction has taken it too far from its forecast.
    #[inline(always)]
    pub fn watch<S: Scalar>(&mut self, slot: usize, path: &Path<S>) {
        if has_strayed(&self.rows[slot], path, self.progress()) && !std::mem::replace(&mut self.strayed[slot], true) {
            self.strays += 1;
        }
    }

    /// Gives the strays new forecasts, or every vertex if there are many. None if all forecasts still hold.
    /// `pairs` is the present length of the lists.
    pub fn renew<S: Scalar>(&mut self, fabric: &FabricContact, paths: &[Path<S>], pairs: usize) -> Option<Renewal> {
        let has_failed = self.strays > fabric.elements.len() / STRAYS_IN_ELEMENTS;
        let mut margin_factor = STRAY_MARGIN;
        let mut passed = 0.0;
        let renewal = if self.age >= self.substeps || has_failed {
            margin_factor = self.start_again(fabric, paths, pairs, has_failed);
            Renewal::All
        } else if self.renewed == self.strays {
            return None;
        } else if 3 * (self.age - self.start) > self.substeps - self.start {
            // Boxes that cover the past are needlessly large, but fitting them all again costs time too.
            passed = (self.age - self.start) as f32 / (self.substeps - self.start) as f32;
            self.start = self.age;
            Renewal::StraysAndStarts
        } else {
            Renewal::Strays
        };
        self.renewed = self.strays;
        let mut rows = std::mem::take(&mut self.rows);
        rows.resize(paths.len(), Forecast::default());
        for (slot, row) in rows.iter_mut().enumerate() {
            if self.strayed[slot] {
                let vertex = &fabric.vertices[slot];
                let [start, end] = self.extend(&paths[slot]);
                let margin = vertex.margin * margin_factor + ROUNDING * (end.x.abs() + end.y.abs() + end.z.abs());
                *row = [start.x, start.y, start.z, margin, end.x, end.y, end.z, vertex.padding()];
            } else if passed > 0.0 {
                (0..3).for_each(|axis| row[axis] += (row[4 + axis] - row[axis]) * passed);
            }
        }
        self.rows = rows;
        Some(renewal)
    }

    /// Chooses the length of the next forecast, and marks every slot. Returns the factor on their margins.
    fn start_again<S: Scalar>(
        &mut self,
        fabric: &FabricContact,
        paths: &[Path<S>],
        pairs: usize,
        has_failed: bool,
    ) -> f32 {
        let is_slow = |(path, vertex): (&Path<S>, &Vertex)| {
            path.displacement().dot(path.displacement()).less(S::splat((vertex.margin / CALM_SUBSTEPS).powi(2).into()))
        };
        let is_calm = self.substeps == 0 && paths.iter().zip(&fabric.vertices).all(is_slow);
        // A forecast that held is followed by a longer one, and one that failed by one as long as it lasted.
        let wanted = match self.substeps {
            0 if is_calm => LONGEST_FORECAST,
            0 => FIRST_FORECAST,
            _ if has_failed => self.age.max(1),
            // In a heap, the lists grow with the forecast.
            substeps if pairs > CROWDED * paths.len() => (2 * substeps).min(LONGEST_FORECAST),
            substeps => (4 * substeps).min(LONGEST_FORECAST),
        };
        self.substeps = if self.left_in_step > 0 { wanted.min(self.left_in_step) } else { wanted };
        self.age = 0;
        self.start = 0;
        self.strays = 0;
        self.strayed.clear();
        self.strayed.resize(paths.len(), true);
        if is_calm { CALM_MARGIN } else { 1.0 }
    }
}

#[inline(always)]
fn has_strayed<S: Scalar>(
    &[x, y, z, margin, end_x, end_y, end_z, _]: &Forecast,
    path: &Path<S>,
    progress: f32,
) -> bool {
    let start = Vec3::new(x, y, z);
    let off = (path.end().cast::<f32>() - start) - (Vec3::new(end_x, end_y, end_z) - start) * progress;
    off.dot(off) > margin * margin
}
