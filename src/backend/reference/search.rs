//! Neighbour lists, from a plain map of cells that owes nothing to the other backends' grid.

use std::collections::HashMap;

use glam::DVec3;

use super::passes::Step;
use crate::backend::Point;
use crate::kernel::facet::{closest, from_spot};
use crate::kernel::liquid::range;
use crate::math::{Bounds, Scalar, Vec3};
use crate::model::contact::Tier;

/// For each slot, in order.
#[derive(Debug, Default, PartialEq)]
pub struct Lists {
    pub pairs: Vec<Vec<u32>>,
    pub facets: Vec<Vec<u32>>,
}

struct Cells {
    size: f64,
    slots: HashMap<[i64; 3], Vec<u32>>,
}

impl Cells {
    fn of<S: Scalar>(tier: &Tier, points: &[Point<S>]) -> Self {
        let mut cells = Self { size: f64::from(tier.grid.per_cell).recip(), slots: HashMap::new() };
        for (slot, at) in tier.slots().filter_map(|slot| Some((slot, points[slot as usize].listed_at?))) {
            cells.slots.entry(cells.cell(at.wide())).or_default().push(slot);
        }
        cells
    }

    fn cell(&self, point: DVec3) -> [i64; 3] {
        (point / self.size).floor().to_array().map(|each| each as i64)
    }

    /// At least all that are in the box, in no order.
    fn visit(&self, bounds: Bounds, mut each: impl FnMut(u32)) {
        let (low, high) = (self.cell(bounds.min), self.cell(bounds.max));
        if (0..3).map(|axis| high[axis].abs_diff(low[axis]) as f64 + 1.0).product::<f64>() > self.slots.len() as f64 {
            return self.slots.values().flatten().copied().for_each(each);
        }
        for (y, z) in (low[1]..=high[1]).flat_map(|y| (low[2]..=high[2]).map(move |z| (y, z))) {
            (low[0]..=high[0]).filter_map(|x| self.slots.get(&[x, y, z])).flatten().copied().for_each(&mut each);
        }
    }
}

impl<S: Scalar> Step<'_, S> {
    /// With the number of them that overflowed. Those keep their lowest entries.
    pub fn lists(&self, points: &[Point<S>]) -> (Lists, u64) {
        let (contacts, mut overflows) = (self.contacts(), 0);
        let mut lists = Lists { pairs: vec![Vec::new(); points.len()], facets: vec![Vec::new(); points.len()] };
        for tier in &contacts.tiers {
            let cells = Cells::of(tier, points);
            for (slot, at) in tier.slots().filter_map(|slot| Some((slot, points[slot as usize].listed_at?))) {
                if tier.most_pairs > 0 {
                    cells.visit(Bounds::around([at.wide()]).grown(tier.reach * 1.001), |other| {
                        lists.pairs[slot as usize].extend(self.is_pair_near(points, slot, other).then_some(other));
                    });
                    // Cut now, or a crowd at one point would take memory as its square. One more shows an overflow.
                    let pairs = &mut lists.pairs[slot as usize];
                    pairs.sort_unstable();
                    pairs.truncate(tier.most_pairs as usize + 1);
                    pairs.shrink_to_fit();
                }
            }
            for kind in contacts.kinds.iter().filter(|_| tier.most_facets > 0) {
                for (facet, corners) in
                    kind.facets.clone().filter_map(|facet| Some((facet, self.listed_corners(points, facet)?)))
                {
                    let reach = kind.matter.radius + tier.largest_radius + contacts.margin;
                    cells.visit(Bounds::around(corners.map(Vec3::wide)).grown(reach * 1.001), |slot| {
                        lists.facets[slot as usize].extend(self.is_facet_near(points, slot, facet).then_some(facet));
                    });
                }
            }
            for slot in tier.slots().map(|slot| slot as usize) {
                for (list, room) in
                    [(&mut lists.pairs[slot], tier.most_pairs), (&mut lists.facets[slot], tier.most_facets)]
                {
                    list.sort_unstable();
                    overflows += u64::from(list.len() > room as usize);
                    list.truncate(room as usize);
                }
            }
        }
        (lists, overflows)
    }

    pub fn is_pair_near(&self, points: &[Point<S>], slot: u32, other: u32) -> bool {
        let (Some(here), Some(there)) = (points[slot as usize].listed_at, points[other as usize].listed_at) else {
            return false;
        };
        let reach = range(&self.matter(slot), &self.matter(other)) + S::splat(self.contacts().margin);
        other != slot && (here - there).dot(here - there).less(reach * reach)
    }

    pub fn is_facet_near(&self, points: &[Point<S>], slot: u32, facet: u32) -> bool {
        let (Some(here), Some([a, b, c])) = (points[slot as usize].listed_at, self.listed_corners(points, facet))
        else {
            return false;
        };
        let (contacts, corner, arms) = (self.contacts(), self.corners(facet)[0], [b - a, c - a, here - a]);
        let (away, reach) = (from_spot(arms, closest(arms)), self.reach(slot, corner) + S::splat(contacts.margin));
        away.dot(away).less(reach * reach)
            && contacts.meets(contacts.body_of[slot as usize] as usize, contacts.body_of[corner as usize] as usize)
            && !contacts.kin.of(slot).contains(&facet)
    }

    fn listed_corners(&self, points: &[Point<S>], facet: u32) -> Option<[Vec3<S>; 3]> {
        let [a, b, c] = self.corners(facet).map(|corner| points[corner as usize].listed_at);
        Some([a?, b?, c?])
    }
}
