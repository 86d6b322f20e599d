//! Walks the hierarchy on the host, from overlapping leaves down to the pairs of vertices, edges and triangles.

use super::BRANCHES;
use super::bounds::{SMOOTH_TURN, ones};
use super::elements::{Element, IS_TRIANGLE, ON_BORDER, OWNS_EDGE, OWNS_VERTEX};
use super::kernel::reach;
use super::path::arms;
use super::proximity::{proximity, separation, span};
use super::search::{Batch, Crossing, Pair, Query, Search};
use super::vertices::{FAR, meet};
use crate::compute::vector::{Vector, WIDEST, by_column};

/// Fills the batch of one group, with its pairs within itself and with every later group.
pub struct Lister<'a> {
    search: &'a Search,
    query: Query<'a>,
    batch: &'a mut Batch,
    /// The pairs whose elements' boxes overlap, until there are enough to be tested together.
    waiting: [Vec<[u32; 4]>; 2],
}

impl<'a> Lister<'a> {
    pub fn new(search: &'a Search, query: Query<'a>, batch: &'a mut Batch) -> Self {
        Self { search, query, batch, waiting: Default::default() }
    }

    #[inline(always)]
    pub fn list_group<L: Vector>(&mut self, group: usize) {
        let search = self.search;
        let mut near = Vec::new();
        search.groups_near::<L>(&search.top[group / BRANCHES].child(group % BRANCHES), group, &mut near);
        for leaf in group * BRANCHES..(group + 1) * BRANCHES {
            let sides = search.groups[group].child(leaf % BRANCHES);
            for &other_group in &near {
                for nth in ones(search.groups[other_group].overlaps::<L>(&sides)) {
                    let other = other_group * BRANCHES + nth;
                    if other >= leaf && search.strayed_elements[leaf] | search.strayed_elements[other] != 0 {
                        self.list_leaves::<L>(leaf, other);
                        self.sift::<L>(false, WIDEST);
                        self.sift::<L>(true, WIDEST);
                    }
                }
            }
        }
        self.sift::<L>(false, 1);
        self.sift::<L>(true, 1);
    }

    #[inline(always)]
    fn list_leaves<L: Vector>(&mut self, leaf: usize, other_leaf: usize) {
        let search = self.search;
        let fabric = self.query.fabric;
        let [own, others] = [&search.leaves_of(fabric)[leaf], &search.leaves_of(fabric)[other_leaf]];
        let [one, other] = [&fabric.vertices[own[0].slots[0] as usize], &fabric.vertices[others[0].slots[0] as usize]];
        if !meet(one.body, other.body) {
            return;
        }
        let thickness = (one.body != other.body).then_some(one.radius + other.radius);
        let is_smooth = search.axes[leaf].dot(search.axes[other_leaf]) > SMOOTH_TURN as f32
            && fabric.neighbours.of(leaf as u32).contains(&(other_leaf as u32));
        let to_test = |leaf: &[Element; BRANCHES]| {
            let on_border = (0..BRANCHES).map(|nth| u32::from(leaf[nth].flags & ON_BORDER != 0) << nth);
            if is_smooth { on_border.sum() } else { u32::MAX }
        };
        let [own_to_test, others_to_test] = [to_test(own), to_test(others)];
        if own_to_test | others_to_test == 0 {
            return;
        }
        let other_sides = search.groups[other_leaf / BRANCHES].child(other_leaf % BRANCHES);
        for nth in ones(search.leaves[leaf].overlaps::<L>(&other_sides)) {
            let later = if leaf == other_leaf { u32::MAX << (nth + 1) } else { u32::MAX };
            let wanted = if own_to_test >> nth & 1 == 1 { u32::MAX } else { others_to_test };
            let changed = if search.strayed_elements[leaf] >> nth & 1 == 1 {
                u32::MAX
            } else {
                search.strayed_elements[other_leaf]
            };
            let wanted = wanted & later & changed;
            if wanted == 0 {
                continue;
            }
            let wanted = wanted & search.leaves[other_leaf].overlaps::<L>(&search.leaves[leaf].child(nth));
            if wanted == 0 {
                continue;
            }
            let placement = search.corners[leaf].place::<L>(nth, &search.corners[other_leaf], thickness);
            for other in ones(wanted & placement.near) {
                let [a, b, c] = placement.above;
                let above = bits([a >> other & 1 == 1, b >> other & 1 == 1, c >> other & 1 == 1]);
                self.list_elements(&own[nth], &others[other], above);
            }
        }
    }

    /// `above` has a bit for each corner of `other` that starts above the plane of `one`.
    #[inline(always)]
    fn list_elements(&mut self, one: &Element, other: &Element, above: u32) {
        let Query { fabric, tangled, .. } = self.query;
        let elements = [one, other];
        let weld = |element: &Element, nth: usize| fabric.vertices[element.slots[nth] as usize].weld;
        let welds = [weld(other, 0), weld(other, 1), weld(other, 2)];
        // For each corner of the first element, a bit for each corner of the second that is the same point.
        let same = |weld: u32| bits([weld == welds[0], weld == welds[1], weld == welds[2]]);
        let shared = [same(weld(one, 0)), same(weld(one, 1)), same(weld(one, 2))];
        let touching = [bits([shared[0] != 0, shared[1] != 0, shared[2] != 0]), shared[0] | shared[1] | shared[2]];
        let loose = if tangled.is_empty() { [0; 2] } else { [corners_in(one, tangled), corners_in(other, tangled)] };
        // Only a pair with a vertex that has strayed is missing from the lists.
        let strayed = [corners_in(one, &self.search.strayed), corners_in(other, &self.search.strayed)];
        let may_cross = tangled.is_empty() && above != 0 && above != 7;

        for (side, far) in [(0, 1), (1, 0)] {
            let [own, face] = [elements[side], elements[far]];
            if face.flags & IS_TRIANGLE == 0 {
                continue;
            }
            let [a, b, c] = face.slots;
            let released = if loose[far] == 0 { 0 } else { loose[side] };
            let missing = if strayed[far] == 0 { strayed[side] } else { 7 };
            for nth in ones((own.flags / OWNS_VERTEX) & missing & !touching[side] & !released) {
                self.waiting[0].push([own.slots[nth], a, b, c]);
            }
            if own.flags & IS_TRIANGLE != 0 && (may_cross || released != 0) {
                let wanted = edges_at(if tangled.is_empty() { 7 } else { released }) & edges_at(missing);
                for nth in ones((own.flags / OWNS_EDGE) & wanted & !edges_at(touching[side])) {
                    let [from, to] = own.edge(nth);
                    let wings = [own.slots[(nth + 2) % 3], own.wings[nth]];
                    self.batch.crossings.push(Crossing { slots: [from, to, a, b, c], wings });
                }
            }
        }
        for nth in ones((one.flags / OWNS_EDGE) & 7) {
            let [from, to] = one.edge(nth);
            let released = if edges_at(loose[0]) >> nth & 1 == 0 { 0 } else { loose[1] };
            let missing = if edges_at(strayed[0]) >> nth & 1 == 0 { strayed[1] } else { 7 };
            let barred = shared[nth] | shared[(nth + 1) % 3] | released;
            for far in ones((other.flags / OWNS_EDGE) & edges_at(missing) & !edges_at(barred)) {
                let [start, end] = other.edge(far);
                self.waiting[1].push([from, to, start, end]);
            }
        }
    }

    /// Lists those of the waiting pairs that may come within reach, while at least `fewest` are waiting.
    #[inline(always)]
    fn sift<L: Vector>(&mut self, are_edges: bool, fewest: usize) {
        let vertices = &self.query.fabric.vertices;
        let waiting = &mut self.waiting[usize::from(are_edges)];
        let count = waiting.len() / fewest * fewest;
        for pairs in waiting[..count].chunks(L::WIDTH) {
            let slot = |lane: usize, nth: usize| pairs[lane.min(pairs.len() - 1)][nth] as usize;
            let mut rows = [[L::zero(); 8]; 4];
            for (nth, row) in rows.iter_mut().enumerate() {
                *row = by_column(
                    #[inline(always)]
                    |lane| &self.search.forecasts[slot(lane, nth)],
                );
            }
            let starts = arms(&rows, 0);
            let normal = proximity(are_edges, starts).normal;
            let gap = separation(are_edges, starts, normal).min(separation(are_edges, arms(&rows, 4), normal));
            let [a, b, c, d] = [rows[0][3], rows[1][3], rows[2][3], rows[3][3]];
            let gap = gap - if are_edges { a.max(b) + c.max(d) } else { a + b.max(c).max(d) };
            if !L::any(gap.less(rows[0][7] + rows[3][7])) {
                continue;
            }
            // The rows now become those of `Vertex::numbers`.
            for (nth, row) in rows.iter_mut().enumerate() {
                *row = by_column(
                    #[inline(always)]
                    |lane| vertices[slot(lane, nth)].numbers(),
                );
            }
            let is_one_body =
                L::from_fn(|lane| u8::from(vertices[slot(lane, 0)].body == vertices[slot(lane, 3)].body).into());
            let at_rest = arms(&rows, 0);
            let direct = span(at_rest, proximity(are_edges, at_rest).levers).length();
            let [a, b, c, d] = [rows[0][3], rows[1][3], rows[2][3], rows[3][3]];
            let across_seams = if are_edges { a.min(b) + c.min(d) } else { a + b.min(c).min(d) };
            let rest_distance = L::select(is_one_body.is_positive(), direct, L::splat(FAR)).min(across_seams);
            let width = rows[0][7].min(rows[1][7]).min(rows[2][7].min(rows[3][7]));
            let least = rows[0][5].min(rows[1][5]).min(rows[2][5].min(rows[3][5]));
            let reach = reach(rows[0][4] + rows[3][4], rest_distance, width, least);
            let friction = rows[0][6] * rows[3][6];
            for lane in ones(L::bits(gap.less(reach)) & !(u32::MAX << pairs.len())) {
                let pair = Pair {
                    slots: pairs[lane],
                    reach: reach.lanes()[lane],
                    friction: friction.lanes()[lane],
                    slack: 0.0,
                };
                self.batch.pairs[usize::from(are_edges)].push(pair);
            }
        }
        waiting.drain(..count);
    }
}

#[inline(always)]
fn bits([a, b, c]: [bool; 3]) -> u32 {
    u32::from(a) | u32::from(b) << 1 | u32::from(c) << 2
}

/// A bit for each corner whose slot is marked.
#[inline(always)]
fn corners_in(&Element { slots: [a, b, c], .. }: &Element, marks: &[bool]) -> u32 {
    bits([marks[a as usize], marks[b as usize], marks[c as usize]])
}

/// A bit for each edge that ends at any of these corners.
#[inline(always)]
fn edges_at(corners: u32) -> u32 {
    (corners | corners >> 1 | corners << 2) & 7
}
