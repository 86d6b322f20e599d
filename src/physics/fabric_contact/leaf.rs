//! A leaf's elements side by side, so that the host can test one element against all of them at once.
//!
//! A *corner mask* has bit 16 k + n for corner k of element n, or for the edge that starts at that corner. An *element
//! mask* has bit n.

use super::BRANCHES;
use super::bounds::{EMPTY, Node, around, reduce};
use super::elements::{Element, IS_TRIANGLE, ON_BORDER, OWNS_EDGE, OWNS_VERTEX};
use super::forecast::Forecast;
use super::proximity::direction;
use super::vertices::Vertex;
use crate::compute::vector::{Vector, by_column};
use crate::math::{Lane, Vec3};

/// A leaf is smooth if each triangle, seen along the leaf's mean normal, keeps this fraction of its area at rest.
pub const SMOOTH_AREA: f64 = 0.75;
/// Two smooth neighbours cannot touch if the cosine between their mean normals is over this.
pub const SMOOTH_TURN: f64 = 0.8;
/// An element whose squared edges have grown by this factor has blown up, and takes no part. Otherwise an unstable
/// cloth would make a pair of every two of its triangles.
pub const BLOWN_UP: f64 = 1000.0;
pub const ALL_ELEMENTS: u64 = 0xffff;

/// One number for each element.
type Row = [f32; BRANCHES];

#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Leaf {
    /// The elements' boxes.
    pub boxes: Node,
    /// The corners, at the start of the forecast and at its end.
    corners: [[[Row; 3]; 3]; 2],
    /// The unit normal at the start, and at each end the least and the greatest height of a corner along it.
    normals: [Row; 3],
    slabs: [[Row; 2]; 2],
    /// The greatest margin of each element's corners, and the greatest padding.
    margins: Row,
    paddings: Row,
    /// Each corner's [weld](Vertex::weld). An f32 holds it exactly.
    welds: [Row; 3],
    /// By the bits of a corner mask, and then the first corners again.
    pub slots: [u32; 4 * BRANCHES],
}

/// What rules most pairs of leaves out. It is kept apart from the leaves, so that all of it stays in the cache.
#[derive(Clone, Copy)]
pub struct Summary {
    /// Corner masks.
    pub owned_vertices: u64,
    pub owned_edges: u64,
    pub strayed: u64,
    pub tangled: u64,
    /// Element masks.
    pub present: u64,
    pub triangles: u64,
    pub on_border: u64,
    /// The mean normal, or zero if the leaf is not smooth.
    pub axis: Vec3<f32>,
}

/// Corner masks of those that stay out of range of a triangle's plane, at either side.
pub struct Placement {
    pub over: u64,
    pub under: u64,
}

impl Placement {
    #[inline(always)]
    pub fn near_elements(&self) -> u64 {
        elements_at(self.over ^ corners_of(ALL_ELEMENTS)) & elements_at(self.under ^ corners_of(ALL_ELEMENTS))
    }

    #[inline(always)]
    pub fn near_edges(&self) -> u64 {
        !((self.over & from_next(self.over)) | (self.under & from_next(self.under)))
    }
}

/// The corner mask with each corner's bit moved to the corner before it.
#[inline(always)]
fn from_next(corners: u64) -> u64 {
    (corners >> 16) | ((corners & ALL_ELEMENTS) << 32)
}

/// The edges that end at any of these corners.
#[inline(always)]
pub fn edges_at(corners: u64) -> u64 {
    corners | from_next(corners)
}

/// The elements that have any of these corners.
#[inline(always)]
pub fn elements_at(corners: u64) -> u64 {
    (corners | corners >> 16 | corners >> 32) & ALL_ELEMENTS
}

/// Every corner of these elements.
#[inline(always)]
pub fn corners_of(elements: u64) -> u64 {
    elements * 0x1_0001_0001
}

#[inline(always)]
fn load<L: Vector>([x, y, z]: &[Row; 3], first: usize) -> Vec3<L> {
    Vec3::new(L::load(&x[first..]), L::load(&y[first..]), L::load(&z[first..]))
}

#[inline(always)]
fn splat<L: Vector>([x, y, z]: &[Row; 3], nth: usize) -> Vec3<L> {
    Vec3::new(x[nth], y[nth], z[nth]).cast()
}

#[inline(always)]
fn store<L: Vector>(row: &mut Row, first: usize, value: L) {
    row[first..first + L::WIDTH].copy_from_slice(value.lanes());
}

#[inline(always)]
fn store_vector<L: Vector>([x, y, z]: &mut [Row; 3], first: usize, value: Vec3<L>) {
    store(x, first, value.x);
    store(y, first, value.y);
    store(z, first, value.z);
}

#[inline(always)]
fn bits<L: Vector>(mask: L::Mask, corner: usize, first: usize) -> u64 {
    u64::from(L::bits(mask)) << (BRANCHES * corner + first)
}

/// Twice a triangle's area along its normal, and the sum of its squared edges.
#[inline(always)]
fn shape<L: Lane>([a, b, c]: [Vec3<L>; 3]) -> (Vec3<L>, L) {
    ((b - a).cross(c - a), (b - a).dot(b - a) + (c - b).dot(c - b) + (a - c).dot(a - c))
}

impl Summary {
    pub fn new(elements: &[Element; BRANCHES]) -> Self {
        let flagged =
            |flags: u32| elements.iter().rfold(0, |bits, each| bits << 1 | u64::from(each.flags & flags != 0));
        let owned = |flag: u32| flagged(flag) | flagged(flag << 1) << 16 | flagged(flag << 2) << 32;
        Self {
            owned_vertices: owned(OWNS_VERTEX),
            owned_edges: owned(OWNS_EDGE),
            strayed: 0,
            tangled: 0,
            present: flagged(u32::MAX),
            triangles: flagged(IS_TRIANGLE),
            on_border: flagged(ON_BORDER),
            axis: Vec3::zero(),
        }
    }
}

impl Leaf {
    /// It has no place until it is [fitted](Self::refit).
    pub fn new(elements: &[Element; BRANCHES], vertices: &[Vertex]) -> Self {
        let weld = |corner: usize, nth: usize| vertices[elements[nth].slots[corner] as usize].weld as f32;
        Self {
            boxes: Node::EMPTY,
            corners: Default::default(),
            normals: Default::default(),
            slabs: Default::default(),
            margins: Row::default(),
            paddings: Row::default(),
            welds: std::array::from_fn(|corner| std::array::from_fn(|nth| weld(corner, nth))),
            slots: std::array::from_fn(|bit| elements[bit % BRANCHES].slots[bit / BRANCHES % 3]),
        }
    }

    #[inline(always)]
    pub fn corner_slots(&self, nth: usize) -> [u32; 3] {
        let nth = nth % BRANCHES;
        [self.slots[nth], self.slots[BRANCHES + nth], self.slots[2 * BRANCHES + nth]]
    }

    /// The slot of the corner with this bit of a corner mask, and that of the next corner.
    #[inline(always)]
    pub fn edge_slots(&self, bit: usize) -> [u32; 2] {
        [self.slots[bit % self.slots.len()], self.slots[(bit + BRANCHES) % self.slots.len()]]
    }

    /// For each corner of element `nth` of `own`, the corners here that are the same point.
    #[inline(always)]
    pub fn welded_to<L: Vector>(&self, own: &Self, nth: usize) -> [u64; 3] {
        let mut all = [0; 3];
        for (same, welds) in all.iter_mut().zip(&own.welds) {
            for first in (0..BRANCHES).step_by(L::WIDTH) {
                for corner in 0..3 {
                    let difference = L::load(&self.welds[corner][first..]) - L::splat(welds[nth].into());
                    *same |= bits::<L>(difference.abs().less(L::splat(0.5)), corner, first);
                }
            }
        }
        all
    }

    /// Places the corners against element `nth` of `own`. The boxes of tilted triangles overlap across several layers
    /// of a heap, and this rules most of those out. `thickness` is the two bodies', and None within one body.
    #[inline(always)]
    pub fn place<L: Vector>(&self, own: &Self, nth: usize, thickness: Option<f32>) -> Placement {
        let normal = splat::<L>(&own.normals, nth);
        let mut placement = Placement { over: 0, under: 0 };
        for first in (0..BRANCHES).step_by(L::WIDTH) {
            let reach = match thickness {
                Some(thickness) => L::splat(thickness.into()),
                None => L::load(&self.paddings[first..]) + L::splat(own.paddings[nth].into()),
            };
            let range = reach + L::load(&self.margins[first..]) + L::splat(own.margins[nth].into());
            let [[early_low, early_high], [late_low, late_high]] = &own.slabs;
            let tops = [L::splat(early_high[nth].into()) + range, L::splat(late_high[nth].into()) + range];
            let bottoms = [L::splat(early_low[nth].into()) - range, L::splat(late_low[nth].into()) - range];
            for corner in 0..3 {
                let early = normal.dot(load(&self.corners[0][corner], first));
                let late = normal.dot(load(&self.corners[1][corner], first));
                placement.over |= bits::<L>(tops[0].less(early) & tops[1].less(late), corner, first);
                placement.under |= bits::<L>(early.less(bottoms[0]) & late.less(bottoms[1]), corner, first);
            }
        }
        placement
    }

    /// At the start of the forecast: the edges that pass through the plane of element `nth` of `own`; and, as a corner
    /// mask too, each edge of that element with each element whose plane it passes through.
    #[inline(always)]
    pub fn straddling<L: Vector>(&self, own: &Self, nth: usize) -> [u64; 2] {
        let mut above = [0; 2];
        for first in (0..BRANCHES).step_by(L::WIDTH) {
            for corner in 0..3 {
                let to_other = load::<L>(&self.corners[0][corner], first) - splat(&own.corners[0][0], nth);
                let to_own = splat::<L>(&own.corners[0][corner], nth) - load(&self.corners[0][0], first);
                above[0] |= bits::<L>(to_other.dot(splat(&own.normals, nth)).is_positive(), corner, first);
                above[1] |= bits::<L>(to_own.dot(load(&self.normals, first)).is_positive(), corner, first);
            }
        }
        let [theirs, ours] = [above[0] ^ from_next(above[0]), above[1] ^ from_next(above[1])];
        // Two triangles cross only if each passes through the other's plane.
        let mutual = corners_of(elements_at(theirs) & elements_at(ours));
        [theirs & mutual, ours & mutual]
    }

    /// Fits the leaf to the forecasts, of which this substep ends at `progress`. Returns its [`Summary::axis`].
    #[inline(always)]
    pub fn refit<L: Vector>(
        &mut self,
        elements: &[Element; BRANCHES],
        forecasts: &[Forecast],
        progress: f32,
    ) -> Vec3<f32> {
        let mut areas = [[Row::default(); 3]; 2];
        let mut needed = [Row::default(); 2];
        for first in (0..BRANCHES).step_by(L::WIDTH) {
            let own = &elements[first..first + L::WIDTH];
            let mut sides = [L::splat(EMPTY.into()); 12];
            let mut corners = [[Vec3::zero(); 3]; 3];
            let mut margins = L::zero();
            let mut paddings = L::zero();
            for corner in 0..3 {
                let [x, y, z, margin, end_x, end_y, end_z, padding] = by_column::<L, 8>(
                    #[inline(always)]
                    |lane| &forecasts[own[lane].slots[corner] as usize],
                );
                let start = Vec3::new(x, y, z);
                let end = Vec3::new(end_x, end_y, end_z);
                for (side, own) in sides.iter_mut().zip(around(start, end, margin + padding)) {
                    *side = side.min(own);
                }
                margins = margins.max(margin);
                paddings = paddings.max(padding);
                store_vector(&mut self.corners[0][corner], first, start);
                store_vector(&mut self.corners[1][corner], first, end);
                corners[0][corner] = start;
                corners[1][corner] = end;
                corners[2][corner] = start + (end - start) * L::splat(progress.into());
            }
            store(&mut self.margins, first, margins);
            store(&mut self.paddings, first, paddings);
            let rest_area = L::from_fn(|lane| own[lane].rest_area);
            let rest_size = L::from_fn(|lane| own[lane].rest_size);
            let is_real = L::from_fn(|lane| own[lane].flags as f32).is_positive();
            let is_sound = is_real & shape(corners[2]).1.less((rest_size + L::splat(1e-20)) * L::splat(BLOWN_UP));
            self.boxes.set_children(first, is_sound, sides);
            let normal = direction(shape(corners[0]).0);
            store_vector(&mut self.normals, first, normal);
            for time in 0..2 {
                let [a, b, c] = corners[time];
                let [a, b, c] = [normal.dot(a), normal.dot(b), normal.dot(c)];
                store(&mut self.slabs[time][0], first, a.min(b).min(c));
                store(&mut self.slabs[time][1], first, a.max(b).max(c));
                let (area, size) = shape(corners[time]);
                store_vector(&mut areas[time], first, area);
                // A triangle that is stretched one way must gain area, or it has been squeezed the other way.
                let stretch = size.div_or_zero(rest_size).max(L::splat(1.0));
                store(&mut needed[time], first, rest_area * L::splat(SMOOTH_AREA) * stretch);
            }
        }
        if elements[0].flags & IS_TRIANGLE == 0 { Vec3::zero() } else { smooth_axis::<L>(&areas, &needed) }
    }
}

/// The mean normal, if each triangle has the `needed` area along it at both ends of the forecast, and otherwise zero.
///
/// Such smooth cloth cannot touch itself, except at its border (Volino and Magnenat-Thalmann 1994).
#[inline(always)]
fn smooth_axis<L: Vector>(areas: &[[Row; 3]; 2], needed: &[Row; 2]) -> Vec3<f32> {
    let sum = |axis: usize| reduce(areas[0][axis], |one, other| one + other);
    let axis = direction(Vec3::new(sum(0), sum(1), sum(2)));
    let mut is_smooth = true;
    for first in (0..BRANCHES).step_by(L::WIDTH) {
        for time in 0..2 {
            is_smooth &= !L::any(load::<L>(&areas[time], first).dot(axis.cast()).less(L::load(&needed[time][first..])));
        }
    }
    if is_smooth { axis } else { Vec3::zero() }
}
