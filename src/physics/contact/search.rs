//! The reference backend's neighbour search, on a plain hash map of cells that is independent of the other grids.

use std::borrow::Cow;
use std::collections::HashMap;

use glam::DVec3;

use super::SizeClass;
use super::crowd::{band_of, crowd_of};
use super::primitive::from_spot;
use crate::math::{Bounds, Scalar, Vec3};
use crate::physics::closest::closest;
use crate::physics::liquid::solid::{ball_range, range};
use crate::solver::Point;
use crate::solver::reference::Step;

/// For each slot, the particles and the primitives that are near it, each in ascending order.
pub struct Lists<S> {
    /// Where each slot was when the lists were made. None if it takes no part in contact.
    pub made_for: Vec<Option<Vec3<S>>>,
    /// Empty for a crowded particle: see [`Step::neighbours`].
    pub pairs: Vec<Vec<u32>>,
    pub crowds: Vec<u32>,
    pub primitives: Vec<Vec<u32>>,
    /// The primitives that are near, but that the list has no room for.
    pub spilled: Vec<Vec<u32>>,
    /// The grid of each size class.
    cells: Vec<Cells>,
}

impl<S: Scalar> Lists<S> {
    pub fn empty(made_for: Vec<Option<Vec3<S>>>) -> Self {
        let count = made_for.len();
        let [pairs, primitives, spilled] = [(); 3].map(|()| vec![Vec::new(); count]);
        Self { made_for, pairs, crowds: vec![0; count], primitives, spilled, cells: Vec::new() }
    }

    /// The larger crowd of a pair's two particles. The pair has a memory only if this is zero.
    pub fn crowd(&self, slot: u32, other: u32) -> S {
        S::splat(self.crowds[slot as usize].max(self.crowds[other as usize]).into())
    }

    /// A slot's listed primitives, and then its spilled ones.
    pub fn all_primitives(&self, slot: u32) -> impl Iterator<Item = u32> {
        self.primitives[slot as usize].iter().chain(&self.spilled[slot as usize]).copied()
    }
}

struct Cells {
    size: f64,
    slots: HashMap<[i64; 3], Vec<u32>>,
}

impl Cells {
    fn of<S: Scalar>(size_class: &SizeClass, listed_at: &[Option<Vec3<S>>]) -> Self {
        let mut cells = Self { size: f64::from(size_class.grid.per_cell).recip(), slots: HashMap::new() };
        for (slot, at) in size_class.slots().filter_map(|slot| Some((slot, listed_at[slot as usize]?))) {
            cells.slots.entry(cells.cell(at.wide())).or_default().push(slot);
        }
        cells
    }

    fn cell(&self, point: DVec3) -> [i64; 3] {
        (point / self.size).floor().to_array().map(|each| each as i64)
    }

    /// Visits every slot in the box, and perhaps some outside it, in no particular order.
    fn visit(&self, bounds: Bounds, mut each: impl FnMut(u32)) {
        let low = self.cell(bounds.min);
        let high = self.cell(bounds.max);
        if (0..3).map(|axis| high[axis].abs_diff(low[axis]) as f64 + 1.0).product::<f64>() > self.slots.len() as f64 {
            return self.slots.values().flatten().copied().for_each(each);
        }
        for (y, z) in (low[1]..=high[1]).flat_map(|y| (low[2]..=high[2]).map(move |z| (y, z))) {
            (low[0]..=high[0]).filter_map(|x| self.slots.get(&[x, y, z])).flatten().copied().for_each(&mut each);
        }
    }
}

impl<S: Scalar> Step<'_, S> {
    /// Builds the neighbour lists for the positions at which `points` are listed.
    pub fn lists(&self, points: &[Point<S>]) -> Lists<S> {
        let contacts = self.contacts();
        let mut lists = Lists::empty(points.iter().map(|point| point.listed_at).collect());
        let listed_at = |slot: u32| points[slot as usize].listed_at;
        for size_class in &contacts.size_classes {
            let cells = Cells::of(size_class, &lists.made_for);
            for slot in size_class.slots().filter(|_| size_class.most_pairs > 0) {
                let near = self.search_around(size_class, &cells, &lists.made_for, slot);
                match crowd_of(near.len(), size_class.most_pairs) {
                    0 => lists.pairs[slot as usize] = near,
                    crowd => lists.crowds[slot as usize] = crowd,
                }
            }
            for body in (0..contacts.kinds.len()).filter(|&body| contacts.class_meets(size_class, body)) {
                let reach = contacts.primitive_range(size_class, body);
                for primitive in contacts.kinds[body].primitives.clone() {
                    let [Some(a), Some(b), Some(c)] = self.corners(primitive).map(listed_at) else { continue };
                    cells.visit(Bounds::around([a, b, c].map(Vec3::wide)).grown(reach * 1.001), |slot| {
                        lists.primitives[slot as usize]
                            .extend(self.is_primitive_near(listed_at, slot, primitive).then_some(primitive));
                    });
                }
            }
            for slot in size_class.slots() {
                let primitives = &mut lists.primitives[slot as usize];
                primitives.sort_unstable();
                lists.spilled[slot as usize] = self.spill(listed_at, slot, primitives, size_class.most_primitives);
            }
            lists.cells.push(cells);
        }
        lists
    }

    /// The particles near a slot, in ascending order. A crowded particle's are found again at each call, since a crowd
    /// at one point would otherwise take quadratic memory.
    pub fn neighbours<'a>(&self, lists: &'a Lists<S>, slot: u32) -> Cow<'a, [u32]> {
        let contacts = self.contacts();
        match contacts.kind(slot).size_class.filter(|_| lists.crowds[slot as usize] > 0) {
            Some(nth) => {
                self.search_around(&contacts.size_classes[nth], &lists.cells[nth], &lists.made_for, slot).into()
            }
            None => lists.pairs[slot as usize].as_slice().into(),
        }
    }

    fn search_around(&self, size_class: &SizeClass, cells: &Cells, at: &[Option<Vec3<S>>], slot: u32) -> Vec<u32> {
        let mut near = Vec::new();
        if let Some(here) = at[slot as usize] {
            cells.visit(Bounds::around([here.wide()]).grown(size_class.reach * 1.001), |other| {
                near.extend(self.is_pair_near(|each| at[each as usize], slot, other).then_some(other));
            });
        }
        near.sort_unstable();
        near
    }

    /// Leaves the `room` nearest of a slot's primitives in `near`, and returns the rest. Both stay in ascending order.
    pub fn spill(
        &self,
        listed_at: impl Fn(u32) -> Option<Vec3<S>> + Copy,
        slot: u32,
        near: &mut Vec<u32>,
        room: u32,
    ) -> Vec<u32> {
        if near.len() <= room as usize {
            return Vec::new();
        }
        let margin = S::splat(self.contacts().margin);
        near.sort_by_cached_key(|&primitive| {
            let offset = self.listed_offset(listed_at, slot, primitive);
            offset.map(|(away, range)| band_of(away.length() - range, margin))
        });
        let mut spilled = near.split_off(room as usize);
        near.sort_unstable();
        spilled.sort_unstable();
        spilled
    }

    pub fn is_pair_near(&self, listed_at: impl Fn(u32) -> Option<Vec3<S>> + Copy, slot: u32, other: u32) -> bool {
        let (Some(here), Some(there)) = (listed_at(slot), listed_at(other)) else { return false };
        let reach = range(&self.material(slot), &self.material(other)) + S::splat(self.contacts().margin);
        other != slot && (here - there).dot(here - there).less(reach * reach)
    }

    pub fn is_primitive_near(
        &self,
        listed_at: impl Fn(u32) -> Option<Vec3<S>> + Copy,
        slot: u32,
        primitive: u32,
    ) -> bool {
        let Some((away, range)) = self.listed_offset(listed_at, slot, primitive) else { return false };
        let contacts = self.contacts();
        let corner = self.corners(primitive)[0];
        let reach = range + S::splat(contacts.margin);
        away.dot(away).less(reach * reach)
            && contacts.meets(contacts.body_of[slot as usize] as usize, contacts.body_of[corner as usize] as usize)
            && !contacts.excluded.of(slot).contains(&primitive)
    }

    /// The vector from a primitive to a slot when they were listed, and the distance within which the two interact.
    fn listed_offset(
        &self,
        listed_at: impl Fn(u32) -> Option<Vec3<S>> + Copy,
        slot: u32,
        primitive: u32,
    ) -> Option<(Vec3<S>, S)> {
        let corners = self.corners(primitive);
        let [a, b, c] = corners.map(listed_at);
        let arms = [b? - a?, c? - a?, listed_at(slot)? - a?];
        let range = ball_range(self.material(slot).radius, self.wetness_at(slot, corners[0]));
        Some((from_spot(arms, closest(arms)), range + self.material(corners[0]).radius))
    }
}
