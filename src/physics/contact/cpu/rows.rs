//! The CPU's lists of pairs, laid out for SIMD.

use std::iter::repeat_n;
use std::ops::Range;

use super::Tables;
use super::sorted::{Candidates, Sorted};
use crate::compute::vector::Vector;
use crate::math::Vec3;
use crate::physics::contact::Contacts;
use crate::physics::contact::cache::{CachedContact, contacts_of};
use crate::physics::contact::crowd::crowd_of;
use crate::physics::contact::grid::LEEWAY;
use crate::physics::contact::kernel::{APART, Memory};
use crate::physics::liquid::solid::range;
use crate::solver::cpu::lanes::Lanes;

/// One tile's lists of pairs. Each lane is a particle, and *row* n of a vector holds each lane's nth neighbour by slot.
pub struct Rows<L> {
    /// Where each vector's rows start, and then where the last ends. Empty until the lists are first made.
    starts: Vec<u32>,
    /// The neighbours' slots, row after row. Keeping them as integers saves a twelfth of the pair loop's time.
    others: Vec<u32>,
    /// With `anchors`, each row's [`Memory`]. Both are empty without grains, and `anchors` without friction too.
    pub compressions: Vec<L>,
    pub anchors: Vec<Vec3<L>>,
}

impl<L: Vector> Rows<L> {
    pub fn new() -> Self {
        Self { starts: Vec::new(), others: Vec::new(), compressions: Vec::new(), anchors: Vec::new() }
    }

    #[inline(always)]
    pub fn of_vector(&self, nth: usize) -> Range<usize> {
        self.starts.get(nth + 1).map_or(0..0, |&end| self.starts[nth] as usize..end as usize)
    }

    #[inline(always)]
    pub fn others(&self, row: usize) -> &[u32] {
        &self.others[row * L::WIDTH..][..L::WIDTH]
    }

    /// The rows of the `nth` vector, end to end.
    #[inline(always)]
    pub fn all_others(&self, nth: usize) -> &[u32] {
        let rows = self.of_vector(nth);
        &self.others[rows.start * L::WIDTH..rows.end * L::WIDTH]
    }

    fn count(&self) -> usize {
        self.others.len() / L::WIDTH
    }

    #[inline(always)]
    pub fn memory(&self, row: usize) -> Memory<L> {
        let compression = if row < self.compressions.len() { self.compressions[row] } else { L::splat(APART) };
        Memory { anchor: if row < self.anchors.len() { self.anchors[row] } else { Vec3::zero() }, compression }
    }

    /// Builds lists that hold only these contacts, padded with the dummy slot `dummy_slot`.
    pub fn of(touches: &[CachedContact<f32>], slots: Range<u32>, dummy_slot: u32) -> Self {
        let mut rows = Self { starts: vec![0], ..Self::new() };
        for first in slots.clone().step_by(L::WIDTH) {
            let start = rows.count();
            for (lane, slot) in (first..slots.end).take(L::WIDTH).enumerate() {
                for (row, touch) in (start..).zip(contacts_of(touches, slot..slot + 1)) {
                    if row == rows.count() {
                        rows.others.extend(repeat_n(dummy_slot, L::WIDTH));
                        rows.compressions.push(L::splat(APART));
                        rows.anchors.push(Vec3::zero());
                    }
                    rows.others[row * L::WIDTH + lane] = touch.other;
                    rows.compressions[row].set_lane(lane, touch.memory.compression);
                    rows.anchors[row].set_lane(lane, touch.memory.anchor);
                }
            }
            rows.starts.push(rows.count() as u32);
        }
        rows
    }

    pub fn touches(&self, slots: Range<u32>) -> impl Iterator<Item = CachedContact<f32>> {
        let all = slots.enumerate().filter(|_| !self.compressions.is_empty()).flat_map(move |(place, slot)| {
            self.of_vector(place / L::WIDTH).map(move |row| CachedContact {
                memory: self.memory(row).lane(place % L::WIDTH),
                ..CachedContact::apart(slot, self.others(row)[place % L::WIDTH])
            })
        });
        all.filter(|touch| touch.memory.touches())
    }

    /// Rebuilds the lists, keeping the memory of each pair that stays listed. Returns the slot and the crowd of each
    /// particle that is crowded, whose list is empty.
    pub fn relist(&mut self, contacts: &Contacts, tables: &Tables, slots: Range<u32>) -> Vec<[u32; 2]> {
        let size_class_of = |slot: u32| {
            contacts.kind(slot).size_class.filter(|&size_class| contacts.size_classes[size_class].most_pairs > 0)
        };
        let has_grains =
            slots.clone().filter_map(size_class_of).any(|size_class| contacts.size_classes[size_class].has_grains);
        let mut new = Self { starts: vec![0], others: Vec::with_capacity(self.others.len() * 9 / 8), ..Self::new() };
        let mut found = vec![0.0; L::WIDTH];
        let mut rows: Vec<L> = Vec::new();
        let mut crowded = Vec::new();
        new.compressions.reserve(self.compressions.len() * 9 / 8);
        new.anchors.reserve(self.anchors.len() * 9 / 8);
        L::run(
            #[inline(always)]
            || {
                for (nth, first) in slots.clone().step_by(L::WIDTH).enumerate() {
                    rows.clear();
                    for slot in first..slots.end.min(first + L::WIDTH as u32) {
                        let (Some(size_class), Some(at)) = (size_class_of(slot), tables.listed_at(slot)) else {
                            continue;
                        };
                        let count =
                            neighbours::<L>(contacts, size_class, &tables.sorted[size_class], slot, at, &mut found);
                        match crowd_of(count, contacts.size_classes[size_class].most_pairs) {
                            0 => fill_lane(&mut rows, slot - first, &found[..count], tables),
                            crowd => crowded.push([slot, crowd]),
                        }
                    }
                    sort(&mut rows);
                    for row in &rows {
                        new.others.extend_from_slice(bytemuck::cast_slice(row.truncate().as_ref()));
                    }
                    new.starts.push(new.count() as u32);
                    if has_grains {
                        new.inherit(&rows, self, nth, contacts.has_friction);
                    }
                }
            },
        );
        *self = new;
        crowded
    }

    /// The neighbours of the crowded particles among one vector's `slots`, row after row. They are found again in each
    /// pass, since a crowd at one point would otherwise take quadratic memory. Call it only if there are crowds.
    pub fn of_crowded(contacts: &Contacts, tables: &Tables, slots: Range<u32>) -> Vec<u32> {
        let mut found = vec![0.0; L::WIDTH];
        let mut rows: Vec<L> = Vec::new();
        let mut others = Vec::new();
        L::run(
            #[inline(always)]
            || {
                for slot in slots.clone().filter(|&slot| tables.crowds[slot as usize] > 0.0) {
                    if let (Some(size_class), Some(at)) = (contacts.kind(slot).size_class, tables.listed_at(slot)) {
                        found.resize(tables.crowds[slot as usize] as usize + L::WIDTH, 0.0);
                        let sorted = &tables.sorted[size_class];
                        let count = neighbours::<L>(contacts, size_class, sorted, slot, at, &mut found);
                        fill_lane(&mut rows, slot - slots.start, &found[..count], tables);
                    }
                }
                sort(&mut rows);
                for row in &rows {
                    others.extend_from_slice(bytemuck::cast_slice(row.truncate().as_ref()));
                }
            },
        );
        others
    }

    /// Appends the memories for the new `rows` of the `nth` vector, copying from `old` where a pair was listed before.
    #[inline(always)]
    fn inherit(&mut self, rows: &[L], old: &Self, nth: usize, has_friction: bool) {
        let start = self.compressions.len();
        self.compressions.resize(self.count(), L::splat(APART));
        self.anchors.resize(if has_friction { self.count() } else { 0 }, Vec3::zero());
        for earlier in old.of_vector(nth) {
            let others = old.others(earlier);
            let memory = old.memory(earlier);
            if !L::any(memory.touches()) {
                continue;
            }
            let others = L::from_fn(|lane| others[lane] as i32 as f32);
            for (compression, &row) in self.compressions[start..].iter_mut().zip(rows) {
                compression.set_where(are_the_same(row, others), memory.compression);
            }
            for (anchor, &row) in self.anchors.iter_mut().skip(start).zip(rows) {
                anchor.set_where(are_the_same(row, others), memory.anchor);
            }
        }
    }
}

/// Writes one lane's neighbours down the rows, adding rows of the dummy slot as needed.
#[inline(always)]
fn fill_lane<L: Vector>(rows: &mut Vec<L>, lane: u32, neighbours: &[f32], tables: &Tables) {
    rows.resize(rows.len().max(neighbours.len()), L::splat(tables.dummy_slot().into()));
    for (row, &other) in rows.iter_mut().zip(neighbours) {
        row.set_lane(lane as usize % L::WIDTH, other);
    }
}

#[inline(always)]
fn are_the_same<L: Vector>(slots: L, others: L) -> L::Mask {
    (slots - others).abs().less(L::splat(0.5))
}

/// Writes the slots near `slot` to the front of `found`, unsorted, and returns their count. `found` must be at least
/// one vector long.
#[inline(always)]
fn neighbours<L: Vector>(
    contacts: &Contacts,
    size_class: usize,
    sorted: &Sorted,
    slot: u32,
    at: Vec3<f32>,
    found: &mut Vec<f32>,
) -> usize {
    let own = contacts.kind(slot).material.cast::<L>();
    let margin = L::splat(contacts.margin);
    let here = at.cast::<L>();
    let reach = contacts.size_classes[size_class].reach as f32 * LEEWAY;
    let corner = Vec3::new(reach, reach, reach);
    // If `found` proves too short, search again. Growing it within the search would keep values out of registers.
    loop {
        let room = found.len() - L::WIDTH;
        let places = &mut found[..];
        let mut count = 0;
        sorted.visit(
            at - corner,
            at + corner,
            #[inline(always)]
            |others: Candidates<L>| {
                let span = here - others.position;
                let reach = range(&own, &others.material) + margin;
                let is_another = (others.slot - L::splat(slot.into())).abs().is_positive();
                let (kept, more) = others.slot.keep(others.are_real & is_another & span.dot(span).less(reach * reach));
                places[room.min(count)..][..L::WIDTH].copy_from_slice(kept.lanes());
                count += more;
            },
        );
        if count <= room {
            return count;
        }
        found.resize(2 * count + L::WIDTH, 0.0);
    }
}

/// Sorts every lane at once, by Batcher's merge exchange (Knuth's algorithm 5.2.2M).
#[inline(always)]
fn sort<L: Vector>(rows: &mut [L]) {
    let top = rows.len().next_power_of_two() / 2;
    let mut bit = top;
    while bit > 0 {
        let mut merged = top;
        let mut wanted = 0;
        let mut apart = bit;
        loop {
            for first in (wanted..rows.len() - apart).step_by(2 * bit) {
                for low in first..(first + bit).min(rows.len() - apart) {
                    let a = rows[low];
                    let b = rows[low + apart];
                    (rows[low], rows[low + apart]) = (a.min(b), a.max(b));
                }
            }
            if merged == bit {
                break;
            }
            (apart, merged, wanted) = (merged - bit, merged / 2, bit);
        }
        bit /= 2;
    }
}
