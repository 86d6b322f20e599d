//! The boxes of the hierarchy on the host, and the normal cones by which smooth cloth is skipped.
//!
//! A box moves in a straight line over the forecast, so cloth that falls fast has boxes as tight as cloth at rest.

use super::BRANCHES;
use super::elements::{Element, IS_TRIANGLE};
use super::proximity::direction;
use crate::compute::vector::{Vector, by_column};
use crate::math::{Lane, Vec3};

/// The sides of a box that overlaps nothing.
pub const EMPTY: f32 = 1e30;
/// A leaf is smooth if each triangle, seen along the leaf's mean normal, keeps this fraction of its area at rest.
pub const SMOOTH_AREA: f64 = 0.75;
/// Two smooth neighbours cannot touch if the cosine between their mean normals is over this.
pub const SMOOTH_TURN: f64 = 0.8;
/// An element whose squared edges have grown by this factor has blown up, and takes no part. Otherwise an unstable
/// cloth would make a pair of every two of its triangles.
pub const BLOWN_UP: f64 = 1000.0;

/// A box at the start of the forecast and then at its end, each as the least x, y and z and then the greatest, negated.
/// So the union of two boxes is their minimum.
pub type Sides = [f32; 12];

/// A vertex's forecast: where it starts and its margin, and then where it ends and its padding.
pub type Forecast = [f32; 8];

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
    pub fn overlaps<L: Vector>(&self, other: &Sides) -> u32 {
        let mut bits = 0;
        for first in (0..BRANCHES).step_by(L::WIDTH) {
            let mut widest = L::splat(-1.0);
            for side in 0..6 {
                let facing = (side + 3) % 6;
                let early = L::load(&self.0[side][first..]) + L::splat(other[facing].into());
                let late = L::load(&self.0[6 + side][first..]) + L::splat(other[6 + facing].into());
                widest = widest.max(early.min(late));
            }
            bits |= L::bits(widest.less(L::zero())) << first;
        }
        bits
    }
}

/// The corners of a leaf's elements, side by side.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Corners {
    /// By end of the forecast, by corner, and by axis.
    positions: [[[[f32; BRANCHES]; 3]; 3]; 2],
    /// The greatest margin of each element's corners, and the greatest padding.
    margins: [f32; BRANCHES],
    paddings: [f32; BRANCHES],
}

/// Bits for the elements of a leaf, by where they are from one triangle's plane.
pub struct Placement {
    /// They come within range of the plane during the forecast.
    pub near: u32,
    /// Each corner starts above the plane.
    pub above: [u32; 3],
}

impl Corners {
    #[inline(always)]
    fn corner(&self, time: usize, corner: usize, nth: usize) -> Vec3<f32> {
        let [x, y, z] = &self.positions[time][corner];
        Vec3::new(x[nth], y[nth], z[nth])
    }

    /// Places the `others` against element `nth`. The boxes of tilted triangles overlap across several layers of a
    /// heap, and this rules most of those out. `thickness` is the two bodies', and None within one body.
    #[inline(always)]
    pub fn place<L: Vector>(&self, nth: usize, others: &Self, thickness: Option<f32>) -> Placement {
        let first = self.corner(0, 0, nth);
        let normal = direction((self.corner(0, 1, nth) - first).cross(self.corner(0, 2, nth) - first));
        let mut placement = Placement { near: 0, above: [0; 3] };
        for lane in (0..BRANCHES).step_by(L::WIDTH) {
            let mut over = L::splat(EMPTY.into());
            let mut under = over;
            for time in 0..2 {
                let origin = self.corner(time, 0, nth);
                let [b, c] =
                    [normal.dot(self.corner(time, 1, nth) - origin), normal.dot(self.corner(time, 2, nth) - origin)];
                for (corner, [x, y, z]) in others.positions[time].iter().enumerate() {
                    let point = Vec3::new(L::load(&x[lane..]), L::load(&y[lane..]), L::load(&z[lane..]));
                    let height = normal.cast().dot(point - origin.cast());
                    over = over.min(height - L::splat(Lane::max(Lane::max(b, c), 0.0).into()));
                    under = under.min(L::splat(Lane::min(Lane::min(b, c), 0.0).into()) - height);
                    if time == 0 {
                        placement.above[corner] |= L::bits(height.is_positive()) << lane;
                    }
                }
            }
            let reach = match thickness {
                Some(thickness) => L::splat(thickness.into()),
                None => L::load(&others.paddings[lane..]) + L::splat(self.paddings[nth].into()),
            };
            let range = reach + L::load(&others.margins[lane..]) + L::splat(self.margins[nth].into());
            placement.near |= L::bits(over.max(under).less(range)) << lane;
        }
        placement
    }
}

/// Combines a node's values in pairs, which compiles to a few vector instructions.
#[inline(always)]
fn reduce(mut values: [f32; BRANCHES], combine: impl Fn(f32, f32) -> f32) -> f32 {
    for half in [8, 4, 2, 1] {
        for nth in 0..half {
            values[nth] = combine(values[nth], values[nth + half]);
        }
    }
    values[0]
}

/// The numbers of the bits that are set, from the lowest.
#[inline(always)]
pub fn ones(mut bits: u32) -> impl Iterator<Item = usize> {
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

/// Twice a triangle's area along its normal, and the sum of its squared edges.
#[inline(always)]
fn shape<L: Lane>([a, b, c]: [Vec3<L>; 3]) -> (Vec3<L>, L) {
    ((b - a).cross(c - a), (b - a).dot(b - a) + (c - b).dot(c - b) + (a - c).dot(a - c))
}

/// Fits a leaf's boxes to the forecast. Returns the leaf's mean normal if it stays smooth, and otherwise zero.
///
/// Smooth cloth cannot touch itself, except at its border (Volino and Magnenat-Thalmann 1994).
#[inline(always)]
pub fn refit<L: Vector>(
    node: &mut Node,
    placed: &mut Corners,
    leaf: &[Element; BRANCHES],
    forecasts: &[Forecast],
    substeps: f32,
) -> Vec3<f32> {
    let mut normals = [[[0.0; BRANCHES]; 3]; 2];
    let mut needed = [[0.0; BRANCHES]; 2];
    for first in (0..BRANCHES).step_by(L::WIDTH) {
        let own = &leaf[first..first + L::WIDTH];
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
            for (time, point) in [[x, y, z], [end_x, end_y, end_z]].iter().enumerate() {
                for (row, each) in placed.positions[time][corner].iter_mut().zip(point) {
                    row[first..first + L::WIDTH].copy_from_slice(each.lanes());
                }
            }
            corners[0][corner] = start;
            corners[1][corner] = end;
            corners[2][corner] = start + (end - start) * L::splat(substeps.recip().into());
        }
        placed.margins[first..first + L::WIDTH].copy_from_slice(margins.lanes());
        placed.paddings[first..first + L::WIDTH].copy_from_slice(paddings.lanes());
        let rest_area = L::from_fn(|lane| own[lane].rest_area);
        let rest_size = L::from_fn(|lane| own[lane].rest_size);
        let is_real = L::from_fn(|lane| own[lane].flags as f32).is_positive();
        let is_sound = is_real & shape(corners[2]).1.less((rest_size + L::splat(1e-20)) * L::splat(BLOWN_UP));
        for (row, side) in node.0.iter_mut().zip(sides) {
            row[first..first + L::WIDTH].copy_from_slice(L::select(is_sound, side, L::splat(EMPTY.into())).lanes());
        }
        for time in 0..2 {
            let (normal, size) = shape(corners[time]);
            // A triangle that is stretched one way must gain area, or it has been squeezed the other way.
            let area = rest_area * L::splat(SMOOTH_AREA) * size.div_or_zero(rest_size).max(L::splat(1.0));
            needed[time][first..first + L::WIDTH].copy_from_slice(area.lanes());
            for (row, each) in normals[time].iter_mut().zip([normal.x, normal.y, normal.z]) {
                row[first..first + L::WIDTH].copy_from_slice(each.lanes());
            }
        }
    }
    let sum = |axis: usize| reduce(normals[0][axis], |one, other| one + other);
    let axis = direction(Vec3::new(sum(0), sum(1), sum(2)));
    let mut is_smooth = leaf[0].flags & IS_TRIANGLE != 0;
    for ([x, y, z], needed) in normals.iter().zip(&needed) {
        for nth in 0..BRANCHES {
            is_smooth &= axis.dot(Vec3::new(x[nth], y[nth], z[nth])) >= needed[nth];
        }
    }
    if is_smooth { axis } else { Vec3::zero() }
}
