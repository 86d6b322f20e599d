//! The triangles and links that collide, and their order in the hierarchy.

use glam::DVec3;
use rayon::prelude::*;

use super::BRANCHES;
use crate::error::{Error, Result};
use crate::geometry::Adjacency;
use crate::math::Bounds;
use crate::scene::Description;
use crate::text::three_figures;
use crate::world::{Body, CoupledParticles};

/// The bits of [`Element::flags`]. The first two are followed by those of the other two corners, and the other two
/// edges. Edge k runs from corner k to the next.
pub const OWNS_VERTEX: u32 = 1;
pub const OWNS_EDGE: u32 = 8;
pub const IS_TRIANGLE: u32 = 64;
/// A corner is on an open edge, or on one with more than two triangles.
pub const ON_BORDER: u32 = 128;
/// The flags of a triangle with a vertex that has split. Its neighbours may have gone, so it relies on none of them.
pub const TORN: u32 = 255;
/// The [`Element::triangle`] of an element that cannot tear.
pub const NEVER_TEARS: u32 = u32::MAX;

/// The most that a fabric's thickness can be, in mean edges. The pairs to test grow with the square of this.
const MOST_THICKNESS_IN_EDGES: f64 = 30.0;
/// The most steps from a leaf to its farthest neighbour.
const MOST_RINGS: usize = 4;

type LeafPairs = Vec<(u32, u32)>;

/// A triangle of cloth, or a particle of a rope with the link that follows it.
///
/// Each vertex and each edge is *owned* by one element, which alone puts it into pairs (Curtis, Tamstorf and Manocha
/// 2008).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Element {
    pub slots: [u32; 3],
    /// Zero for an element that is only padding.
    pub flags: u32,
    /// For each edge, the third corner of the triangle across it. At a border it is the edge's own start.
    pub wings: [u32; 3],
    /// Its number in the surface mesh, which says where tearing has moved its corners to.
    pub triangle: u32,
    /// Twice its area at rest, in m².
    pub rest_area: f32,
    /// The sum of its squared edges at rest, in m².
    pub rest_size: f32,
}

impl Element {
    /// The element as tearing has left it.
    pub fn torn(&self, coupled: &CoupledParticles) -> Self {
        // A vertex's first spare is the next slot, and has mass once it is in use.
        let has_split = |slot: &u32| coupled.members[*slot as usize + 1].mass > 0.0;
        if self.flags == 0 || self.triangle == NEVER_TEARS || !self.slots.iter().any(has_split) {
            return *self;
        }
        let slots = coupled.surface_mesh.corners.as_chunks().0[self.triangle as usize];
        Self { slots, flags: TORN, wings: slots, ..*self }
    }

    #[inline(always)]
    pub fn edge(&self, nth: usize) -> [u32; 2] {
        [self.slots[nth], self.slots[(nth + 1) % 3]]
    }
}

/// The elements of all fabrics, padded to whole groups, and each leaf's neighbours.
pub fn arrange(scene: &Description, fabrics: &[&Body]) -> Result<(Vec<Element>, Adjacency<u32>)> {
    let mut elements = Vec::new();
    let mut neighbours = Vec::new();
    let each: Vec<_> = fabrics.par_iter().map(|body| arrange_body(scene, body)).collect();
    for own in each {
        let (own, own_neighbours) = own?;
        // Small bodies share groups. A large one starts a new group, so that its groups are compact.
        let alignment = if own.len() > BRANCHES * BRANCHES { BRANCHES * BRANCHES } else { BRANCHES };
        elements.resize(elements.len().next_multiple_of(alignment), Element::default());
        let first_leaf = (elements.len() / BRANCHES) as u32;
        neighbours.extend(own_neighbours.into_iter().map(|(leaf, other)| (first_leaf + leaf, first_leaf + other)));
        elements.extend(own);
    }
    elements.resize(elements.len().next_multiple_of(BRANCHES * BRANCHES), Element::default());
    let neighbours = Adjacency::new(elements.len() / BRANCHES, neighbours.iter().copied());
    Ok((elements, neighbours))
}

/// One body's elements, and each pair of its leaves that are neighbours.
fn arrange_body(scene: &Description, body: &Body) -> Result<(Vec<Element>, LeafPairs)> {
    // Cloth that shrinks is taken to be as small everywhere as it gets anywhere.
    let scale = 1.0 - body.mesh().shrink;
    let points = Vec::from_iter((0..body.slots).map(|index| body.start(index).position.wide() * scale));
    let mut elements = if body.is_rope() { links(body) } else { triangles(body) };
    for element in &mut elements {
        let [a, b, c] = element.slots.map(|index| points[index as usize]);
        element.rest_area = (b - a).cross(c - a).length() as f32;
        element.rest_size = (a.distance_squared(b) + b.distance_squared(c) + c.distance_squared(a)) as f32;
    }
    let edges = elements.iter().map(|element| (f64::from(element.rest_size) / 3.0).sqrt());
    let edge = edges.sum::<f64>() / elements.len() as f64;
    let thickness_in_edges = 2.0 * body.contact.radius / edge;
    if thickness_in_edges > MOST_THICKNESS_IN_EDGES && !body.is_rope() {
        let key = scene.body_named(&body.name).map(|thing| thing.key("thickness")).unwrap_or_default();
        let most = three_figures(MOST_THICKNESS_IN_EDGES * edge);
        let cause = format!("`{}` is too thick to collide, for so fine a mesh; a `thickness` is in metres", body.name);
        return Err(Error::at(&key, format!("{cause}, and can be {most} at most here")));
    }

    let mut neighbours = Vec::new();
    if !body.is_rope() {
        let centre = |element: &Element| element.slots.map(|index| points[index as usize]).iter().sum::<DVec3>();
        let mut placed = Vec::from_iter(elements.iter().map(|element| (centre(element), *element)));
        halve(&mut placed);
        elements = placed.into_iter().map(|(_, element)| element).collect();
        // A leaf is about three edges wide, so thicker cloth is within reach of more rings of leaves.
        let rings = (1.2 + thickness_in_edges / 2.0) as usize;
        neighbours = neighbouring_leaves(&elements, points.len(), rings.min(MOST_RINGS));
    }
    let slot = |index: u32| body.coupled_slots().start + body.slot(index.into());
    for element in &mut elements {
        (element.slots, element.wings) = (element.slots.map(slot), element.wings.map(slot));
    }
    Ok((elements, neighbours))
}

fn links(rope: &Body) -> Vec<Element> {
    let each = (0..rope.slots).map(|index| {
        let has_link = index + 1 < rope.slots && !rope.is_severed(index);
        let next = index + u32::from(has_link);
        let flags = OWNS_VERTEX | if has_link { OWNS_EDGE } else { 0 };
        Element { slots: [index, next, next], flags, triangle: NEVER_TEARS, ..Element::default() }
    });
    each.collect()
}

fn triangles(cloth: &Body) -> Vec<Element> {
    let triangles = &cloth.mesh().triangles;
    let corners = triangles.as_flattened();
    let fans: Adjacency<u32> = Adjacency::new(cloth.slots as usize, corners.iter().copied().zip(0..));
    let mut is_on_border = vec![false; cloth.slots as usize];
    let mut elements = Vec::from_iter((0..).zip(triangles).map(|(number, &slots)| {
        let triangle = if cloth.spares > 0 { cloth.mesh().first_corner / 3 + number } else { NEVER_TEARS };
        let mut element = Element { slots, flags: IS_TRIANGLE, wings: slots, triangle, ..Element::default() };
        for (nth, corner) in slots.into_iter().enumerate() {
            let ends = element.edge(nth);
            // Search the smaller fan, since the tip of a cone can have thousands of triangles.
            let fan = ends.map(|end| fans.of(end)).into_iter().min_by_key(|fan| fan.len()).unwrap_or_default();
            let has_edge = |other: &u32| ends.iter().all(|end| triangles[*other as usize].contains(end));
            let mut others = fan.iter().map(|corner| corner / 3).filter(|&other| other != number).filter(has_edge);
            let across = others.next();
            if across.is_none() || others.next().is_some() {
                ends.iter().for_each(|&end| is_on_border[end as usize] = true);
            }
            let wing = across.and_then(|other| triangles[other as usize].into_iter().find(|own| !ends.contains(own)));
            element.wings[nth] = wing.unwrap_or(ends[0]);
            element.flags |= u32::from(across.is_none_or(|other| number < other)) * (OWNS_EDGE << nth);
            element.flags |= u32::from(fans.of(corner)[0] / 3 == number) * (OWNS_VERTEX << nth);
        }
        element
    }));
    for element in &mut elements {
        element.flags |= u32::from(element.slots.iter().any(|&index| is_on_border[index as usize])) * ON_BORDER;
    }
    elements
}

/// Sorts elements by halving them across their longest side, again and again, between whole groups and whole leaves.
fn halve(placed: &mut [(DVec3, Element)]) {
    if placed.len() > BRANCHES {
        let unit = if placed.len() > BRANCHES * BRANCHES { BRANCHES * BRANCHES } else { BRANCHES };
        let half = placed.len().div_ceil(unit) / 2 * unit;
        let axis = Bounds::around(placed.iter().map(|(centre, _)| *centre)).size().max_position();
        // Ties are broken along the other axes, so that a row of a grid is cut in one place and not scattered.
        let key = |centre: DVec3| centre[axis] + 1e-6 * centre.element_sum();
        placed.select_nth_unstable_by(half, |one, other| key(one.0).total_cmp(&key(other.0)));
        let (low, high) = placed.split_at_mut(half);
        rayon::join(|| halve(low), || halve(high));
    }
}

/// Each leaf with every leaf that is at most `rings` steps away, where a step is between leaves that share a vertex.
///
/// A leaf that holds separate pieces of the cloth is nobody's neighbour, since those can meet however flat they are.
fn neighbouring_leaves(elements: &[Element], vertices: usize, rings: usize) -> LeafPairs {
    let leaves = Vec::from_iter((0..).zip(elements.chunks(BRANCHES)).filter(|(_, leaf)| is_connected(leaf)));
    let corners = |(number, leaf): &(u32, &[Element])| {
        let mut own = Vec::from_iter(leaf.iter().flat_map(|element| element.slots).map(|index| (index, *number)));
        own.sort_unstable();
        own.dedup();
        own
    };
    let corners = Vec::from_iter(leaves.iter().flat_map(corners));
    let at_vertex: Adjacency<u32> = Adjacency::new(vertices, corners.iter().copied());
    // The tip of a cone would join all its leaves to each other.
    let shared = corners.iter().filter(|(vertex, _)| at_vertex.of(*vertex).len() <= BRANCHES);
    let touching = shared.flat_map(|&(vertex, leaf)| at_vertex.of(vertex).iter().map(move |&other| (leaf, other)));
    let mut touching = Vec::from_iter(touching);
    touching.par_sort_unstable();
    touching.dedup();
    let touching: Adjacency<u32> = Adjacency::new(elements.len().div_ceil(BRANCHES), touching.iter().copied());
    let around = |&(leaf, _): &(u32, &[Element])| {
        let mut reached = vec![leaf];
        for _ in 0..rings {
            reached = reached.iter().flat_map(|&each| touching.of(each)).copied().collect();
            reached.sort_unstable();
            reached.dedup();
        }
        reached.into_iter().map(move |other| (leaf, other))
    };
    leaves.par_iter().flat_map_iter(around).collect()
}

fn is_connected(leaf: &[Element]) -> bool {
    let mut reached = 1_u32;
    let mut waiting = 1_u32;
    while waiting != 0 {
        let slots = leaf[waiting.trailing_zeros() as usize].slots;
        waiting &= waiting - 1;
        for (nth, other) in leaf.iter().enumerate() {
            if reached >> nth & 1 == 0 && other.slots.iter().any(|slot| slots.contains(slot)) {
                reached |= 1 << nth;
                waiting |= 1 << nth;
            }
        }
    }
    reached.count_ones() as usize == leaf.len()
}
