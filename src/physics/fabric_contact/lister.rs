//! Walks the hierarchy on the host, from overlapping leaves down to the pairs of vertices, edges and triangles.
//!
//! Only pairs with a vertex that has strayed are missing from the lists, so only elements with one look for any. Of two
//! such elements, the earlier lists their pairs.

use super::BRANCHES;
use super::bounds::ones;
use super::leaf::{ALL_ELEMENTS, Leaf, Placement, SMOOTH_TURN, Summary, corners_of, edges_at, elements_at};
use super::search::{Batch, Crossing, Query, Search};
use super::sieve::{Sieve, may_meet};
use super::vertices::meet;
use crate::compute::vector::Vector;

/// Adds the pairs of one group's strays to its batch.
pub struct Lister<'a> {
    search: &'a Search,
    query: Query<'a>,
    vertex_pairs: Sieve<'a>,
    edge_pairs: Sieve<'a>,
    crossings: &'a mut Vec<Crossing>,
}

/// A leaf and its summary.
#[derive(Clone, Copy)]
struct Side<'a> {
    number: usize,
    leaf: &'a Leaf,
    summary: &'a Summary,
}

/// Element `nth` of one leaf, and those of another that it may touch.
struct Encounter<'a> {
    own: Side<'a>,
    nth: usize,
    other: Side<'a>,
    /// An element mask.
    others: u64,
    /// Where the other leaf's corners are from the element's plane.
    placement: Placement,
    /// For each corner of the element, the other leaf's corners that are the same point.
    welded: [u64; 3],
}

/// Everything if `condition` holds, and otherwise nothing.
#[inline(always)]
fn when(condition: bool) -> u64 {
    if condition { u64::MAX } else { 0 }
}

#[inline(always)]
fn has(bits: u64, bit: usize) -> bool {
    (bits >> bit) & 1 == 1
}

impl<'a> Lister<'a> {
    pub fn new(search: &'a Search, query: Query<'a>, batch: &'a mut Batch) -> Self {
        let Batch { pairs: [vertex_pairs, edge_pairs], crossings } = batch;
        let sieve = |are_edges, pairs| Sieve::new(are_edges, &search.forecasts.rows, &query.fabric.vertices, pairs);
        Self { search, query, vertex_pairs: sieve(false, vertex_pairs), edge_pairs: sieve(true, edge_pairs), crossings }
    }

    pub fn list_group<L: Vector>(mut self, group: usize) {
        let search = self.search;
        let side = |number: usize| Side { number, leaf: &search.leaves[number], summary: &search.summaries[number] };
        let mut near = Vec::new();
        L::run(
            #[inline(always)]
            || {
                search.groups_near::<L>(&search.top[group / BRANCHES].child(group % BRANCHES), &mut near);
                for leaf in
                    (group * BRANCHES..(group + 1) * BRANCHES).filter(|&leaf| search.summaries[leaf].strayed != 0)
                {
                    let sides = search.groups[group].child(leaf % BRANCHES);
                    for &other_group in &near {
                        for nth in ones(search.groups[other_group].overlaps::<L>(&sides)) {
                            self.list_leaves::<L>(side(leaf), side(other_group * BRANCHES + nth));
                        }
                    }
                }
            },
        );
        self.vertex_pairs.finish::<L>();
        self.edge_pairs.finish::<L>();
    }

    #[inline(always)]
    fn list_leaves<L: Vector>(&mut self, own: Side, other: Side) {
        let fabric = self.query.fabric;
        let is_same = own.number == other.number;
        let unlisted = other.summary.present & !(elements_at(other.summary.strayed) & when(other.number <= own.number));
        if unlisted == 0 && !is_same {
            return;
        }
        let is_smooth = own.summary.axis.dot(other.summary.axis) > SMOOTH_TURN as f32
            && fabric.neighbours.of(own.number as u32).contains(&(other.number as u32));
        // Of two elements of smooth cloth, one must be on the border.
        let touch_any = own.summary.on_border | when(!is_smooth);
        let seekers = elements_at(own.summary.strayed) & (touch_any | when(other.summary.on_border != 0));
        if seekers == 0 {
            return;
        }
        let [one, another] = [own, other].map(|side| &fabric.vertices[side.leaf.slots[0] as usize]);
        if !meet(one.body, another.body) {
            return;
        }
        let thickness = (one.body != another.body).then_some(one.radius + another.radius);
        let other_sides = self.search.groups[other.number / BRANCHES].child(other.number % BRANCHES);
        for nth in ones(seekers & own.leaf.boxes.overlaps::<L>(&other_sides)).map(|nth| nth % BRANCHES) {
            let mut others = unlisted | ((ALL_ELEMENTS << (nth + 1)) & when(is_same));
            others &= other.summary.on_border | when(has(touch_any, nth));
            others &= other.leaf.boxes.overlaps::<L>(&own.leaf.boxes.child(nth));
            if others == 0 {
                continue;
            }
            let placement = other.leaf.place::<L>(own.leaf, nth, thickness);
            others &= placement.near_elements();
            if others != 0 {
                let welded = other.leaf.welded_to::<L>(own.leaf, nth);
                self.list_element::<L>(&Encounter { own, nth, other, others, placement, welded });
            }
        }
    }

    #[inline(always)]
    fn list_element<L: Vector>(&mut self, encounter: &Encounter) {
        encounter.offer_vertex_pairs(&mut self.vertex_pairs);
        encounter.offer_edge_pairs(&mut self.edge_pairs);
        self.vertex_pairs.sift_if_full::<L>();
        self.edge_pairs.sift_if_full::<L>();

        let &Encounter { own, nth, other, .. } = encounter;
        let candidates = if self.query.tangled.is_empty() {
            other.leaf.straddling::<L>(own.leaf, nth)
        } else if encounter.own_corners(own.summary.tangled) != 0 {
            encounter.tangled_edges()
        } else {
            return;
        };
        let [theirs, ours] = encounter.crossings_among(candidates);
        let element = own.number * BRANCHES + nth;
        for bit in ones(ours) {
            self.list_crossing(element, bit / BRANCHES, other.number * BRANCHES + bit % BRANCHES);
        }
        for bit in ones(theirs) {
            self.list_crossing(other.number * BRANCHES + bit % BRANCHES, bit / BRANCHES, element);
        }
    }

    /// Lists an edge of one element against the face of another, unless they are sure to stay apart.
    #[inline(never)]
    fn list_crossing(&mut self, element: usize, edge: usize, face: usize) {
        let elements = self.search.elements(self.query.fabric).as_flattened();
        let own = &elements[element];
        let [from, to] = own.edge(edge);
        let [a, b, c] = elements[face].slots;
        let slots = [from, to, a, b, c];
        if may_meet(slots, &self.search.forecasts.rows) {
            self.crossings.push(Crossing { slots, wings: [own.slots[(edge + 2) % 3], own.wings[edge]] });
        }
    }
}

impl Encounter<'_> {
    /// The element's own bits of a corner mask, moved to where those of element 0 are.
    #[inline(always)]
    fn own_corners(&self, corners: u64) -> u64 {
        (corners >> self.nth) & corners_of(1)
    }

    /// The other leaf's corners that are tangled, if `is_tangled`. Two tangled sides make no pair.
    #[inline(always)]
    fn released(&self, is_tangled: bool) -> u64 {
        self.other.summary.tangled & when(is_tangled)
    }

    #[inline(always)]
    fn offer_vertex_pairs(&self, sieve: &mut Sieve) {
        let &Self { own, nth, other, others, ref placement, welded } = self;
        let tangled = self.own_corners(own.summary.tangled);
        let strayed = self.own_corners(own.summary.strayed);

        let [a, b, c] = own.leaf.corner_slots(nth);
        let barred = welded[0] | welded[1] | welded[2] | self.released(tangled != 0) | placement.over | placement.under;
        let vertices = other.summary.owned_vertices & corners_of(others) & when(has(own.summary.triangles, nth));
        sieve.offer(vertices & !barred, |bit| [other.leaf.edge_slots(bit)[0], a, b, c]);

        for corner in ones(self.own_corners(own.summary.owned_vertices)) {
            let [vertex, _] = own.leaf.edge_slots(corner + nth);
            let barred = welded[corner / BRANCHES % 3] | self.released(has(tangled, corner));
            let missing = elements_at(other.summary.strayed) | when(has(strayed, corner));
            sieve.offer(others & other.summary.triangles & missing & !elements_at(barred), |face| {
                let [a, b, c] = other.leaf.corner_slots(face);
                [vertex, a, b, c]
            });
        }
    }

    #[inline(always)]
    fn offer_edge_pairs(&self, sieve: &mut Sieve) {
        let &Self { own, nth, other, others, ref placement, welded } = self;
        let tangled = edges_at(self.own_corners(own.summary.tangled));
        let strayed = edges_at(self.own_corners(own.summary.strayed));
        let near = other.summary.owned_edges & corners_of(others) & placement.near_edges();
        for edge in ones(self.own_corners(own.summary.owned_edges)) {
            let [from, to] = own.leaf.edge_slots(edge + nth);
            let shared = welded[edge / BRANCHES % 3] | welded[(edge / BRANCHES + 1) % 3];
            let barred = shared | self.released(has(tangled, edge));
            let missing = edges_at(other.summary.strayed) | when(has(strayed, edge));
            sieve.offer(near & missing & !edges_at(barred), |bit| {
                let [start, end] = other.leaf.edge_slots(bit);
                [from, to, start, end]
            });
        }
    }

    /// The edges that are tangled, with triangles that are too, in the form of [`Leaf::straddling`].
    #[inline(always)]
    fn tangled_edges(&self) -> [u64; 2] {
        let [own, other] = [self.own.summary, self.other.summary];
        let with_any = |corners: u64| edges_at(self.own_corners(corners)) * ALL_ELEMENTS;
        let missing = with_any(own.strayed) | corners_of(elements_at(other.strayed));
        let ours = with_any(own.tangled) & corners_of(elements_at(other.tangled)) & missing;
        [edges_at(other.tangled) & self.placement.near_edges(), ours]
    }

    /// Keeps the edges that are owned, belong to a triangle, and share no point with the triangle that they may cross.
    #[inline(always)]
    fn crossings_among(&self, [theirs, ours]: [u64; 2]) -> [u64; 2] {
        let [own, other] = [self.own.summary, self.other.summary];
        let [a, b, c] = self.welded;
        let faces = corners_of(self.others & other.triangles & when(has(own.triangles, self.nth)));
        let touching = elements_at(a) | (elements_at(b) << BRANCHES) | (elements_at(c) << (2 * BRANCHES));
        let owned = self.own_corners(own.owned_edges) * ALL_ELEMENTS;
        [theirs & faces & other.owned_edges & !edges_at(a | b | c), ours & faces & owned & !edges_at(touching)]
    }
}
