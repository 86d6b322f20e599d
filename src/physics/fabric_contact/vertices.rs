//! What contact needs to know about each vertex: its thickness, its place at rest, and what it is joined to.

use std::collections::VecDeque;

use glam::DVec3;

use super::elements::{Element, IS_TRIANGLE, OWNS_EDGE};
use super::kernel::{CREASE_REACH, REACH_AT_REST};
use crate::geometry::Adjacency;
use crate::world::{Body, CoupledParticles, Substance};

/// The bits of [`Vertex::body`] below the body's number.
pub const MEETS_OTHERS: u32 = 1;
pub const MEETS_ITSELF: u32 = 2;
/// The [`Vertex::seam_distance`] of a vertex that is nowhere near a seam.
pub const FAR: f64 = 1e9;
/// Fabric is at least this many mean edges thick, since f32 could not tell the sides of anything thinner apart.
const LEAST_THICKNESS_IN_EDGES: f64 = 1e-3;
/// A vertex's margin, as a fraction of the width of its narrowest element. The least margin is in mean edges, so that
/// one sliver does not have the lists rebuilt all the time.
const MARGIN_IN_WIDTHS: f64 = 0.1;
const LEAST_MARGIN_IN_EDGES: f64 = 0.02;
/// [`Vertex::least_reach`], as a fraction of the thickness or of the narrowest element's width. More would
/// make a fresh cut spring open.
const LEAST_REACH: f64 = 0.02;

/// The constant data of one slot. Lengths are in metres.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Vertex {
    /// Its position at rest, from its body's first vertex. A rope is laid out straight, however it starts.
    pub rest: [f32; 3],
    /// The distance along the fabric to the nearest vertex that is sewn or tied to another.
    pub seam_distance: f32,
    pub radius: f32,
    /// The reach that is left to a pair which touches at rest.
    pub least_reach: f32,
    /// The square root of the coefficient of friction, so that the product of two is the geometric mean.
    pub friction_root: f32,
    /// The width of its narrowest triangle, which sets how sharply the cloth may crease there. Zero for a rope.
    pub width: f32,
    /// How far it may stray from its forecast before the lists are rebuilt.
    pub margin: f32,
    /// The lowest slot that it is sewn or tied to, or its own. Two sides that share a weld do not collide.
    pub weld: u32,
    /// Four times its body's number, plus [`MEETS_OTHERS`] and [`MEETS_ITSELF`].
    pub body: u32,
    /// One more than its cloth's `layer`, and negative if the cloth's back faces out. Zero if there is only one layer.
    pub layer: f32,
}

impl Vertex {
    /// Half the greatest reach of any of its pairs.
    #[inline(always)]
    pub fn padding(&self) -> f32 {
        self.radius.max(self.width * (CREASE_REACH / 2.0) as f32)
    }

    /// The fields up to the width, for SIMD lanes to gather.
    #[inline(always)]
    pub fn numbers(&self) -> &[f32; 8] {
        &bytemuck::cast_ref::<_, [f32; 12]>(self).as_chunks().0[0]
    }
}

/// Whether vertices of these two [bodies](Vertex::body) collide.
#[inline(always)]
pub fn meet(one: u32, other: u32) -> bool {
    one & other & if one == other { MEETS_ITSELF } else { MEETS_OTHERS } != 0
}

pub fn describe(bodies: &[Body], coupled: &CoupledParticles, elements: &[Element]) -> Vec<Vertex> {
    let mut starts = coupled.start_positions(bodies);
    // Only distances within a body are used, so cloth that shrinks can be scaled about the origin.
    for body in bodies {
        body.coupled_slots().for_each(|slot| starts[slot as usize] *= 1.0 - body.mesh().shrink);
    }
    let count = coupled.body_slots as usize;
    let edges = elements.iter().flat_map(|element| {
        let owned = (0..3).filter(|nth| element.flags & (OWNS_EDGE << nth) != 0).map(|nth| element.edge(nth));
        owned.flat_map(|[from, to]| [(from, to), (to, from)])
    });
    let adjacent: Adjacency<u32> = Adjacency::new(count, edges);
    let length = |from: u32, to: u32| starts[from as usize].distance(starts[to as usize]);
    let widths = narrowest_widths(elements, &starts);
    let welds = welds(coupled);
    let seam_distances = seam_distances(coupled, &welds, &adjacent, length);

    let mut vertices = vec![Vertex::default(); count];
    for (number, body) in (0..).zip(bodies).filter(|(_, body)| !body.is_free()) {
        let lengths = body.coupled_slots().flat_map(|from| adjacent.of(from).iter().map(move |&to| length(from, to)));
        let (sum, edges) = lengths.fold((0.0, 0.0), |(sum, edges), length| (sum + length, edges + 1.0));
        let edge = sum / f64::max(edges, 1.0);
        let radius = body.contact.radius.max(LEAST_THICKNESS_IN_EDGES * edge / 2.0);
        let meets_others = body.contact.collides && body.substance != Substance::Dust;
        let meets_itself = body.contact.self_collision;
        let slot = |index: u32| body.coupled_slots().start + body.slot(index.into());
        let mut along = 0.0;
        for index in 0..body.room() {
            // A spare is described as the vertex that it is a copy of, but is welded to nothing.
            let original = slot(index % body.slots) as usize;
            along += length(slot(index.saturating_sub(1)), slot(index));
            let rest = if body.is_rope() { DVec3::X * along } else { starts[original] - starts[slot(0) as usize] };
            // A slot that is in no element is left with a margin that it never strays past.
            let width = if body.is_rope() { widths[original].max(radius) } else { widths[original] };
            vertices[slot(index) as usize] = Vertex {
                rest: rest.as_vec3().into(),
                seam_distance: seam_distances[original] as f32,
                radius: radius as f32,
                least_reach: (LEAST_REACH * width.min(2.0 * radius)) as f32,
                friction_root: body.contact.friction.sqrt() as f32,
                width: if body.is_rope() { 0.0 } else { width as f32 },
                margin: (MARGIN_IN_WIDTHS * width).max(LEAST_MARGIN_IN_EDGES * edge) as f32,
                weld: welds[slot(index) as usize],
                body: 4 * number + u32::from(meets_others) * MEETS_OTHERS + u32::from(meets_itself) * MEETS_ITSELF,
                layer: 0.0,
            };
        }
    }
    vertices
}

/// For each slot, the least altitude of its triangles, or the length of its shorter link.
fn narrowest_widths(elements: &[Element], starts: &[DVec3]) -> Vec<f64> {
    let mut widths = vec![FAR; starts.len()];
    for element in elements.iter().filter(|element| element.flags != 0) {
        let [a, b, c] = element.slots.map(|slot| starts[slot as usize]);
        let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
        let width = if element.flags & IS_TRIANGLE == 0 { longest } else { f64::from(element.rest_area) / longest };
        element.slots.iter().for_each(|&slot| widths[slot as usize] = widths[slot as usize].min(width));
    }
    widths
}

/// For each slot, the lowest slot that it is joined to by stitches, or by links and springs too short to keep the two
/// out of each other's reach.
fn welds(coupled: &CoupledParticles) -> Vec<u32> {
    let sewn = coupled.stitches.iter().flat_map(|stitch| stitch.slots.iter().map(|&slot| [stitch.slots[0], slot]));
    let tied = coupled.connections.iter().filter(|tie| {
        let reach: f64 = tie.ends.iter().map(|&end| coupled.members[end as usize].radius).sum();
        tie.ends.iter().all(|&end| end < coupled.body_slots) && tie.rest <= reach
    });
    let mut sets = crate::geometry::DisjointSets::new(coupled.body_slots);
    sewn.chain(tied.map(|tie| tie.ends)).for_each(|[one, other]| _ = sets.join(one, other));
    (0..coupled.body_slots).map(|slot| sets.root(slot)).collect()
}

/// Each slot's distance along edges to the nearest welded slot, as far as that can shorten any reach.
fn seam_distances(
    coupled: &CoupledParticles,
    welds: &[u32],
    adjacent: &Adjacency<u32>,
    length: impl Fn(u32, u32) -> f64,
) -> Vec<f64> {
    let fabric = &coupled.members[coupled.particle_slots as usize..];
    let farthest = 2.0 * fabric.iter().map(|member| member.radius).fold(0.0, f64::max) / REACH_AT_REST;
    let welded = (0..).zip(welds).filter(|(slot, weld)| slot != *weld).flat_map(|(slot, &weld)| [slot, weld]);
    let mut waiting = VecDeque::from_iter(welded);
    let mut distances = vec![FAR; welds.len()];
    waiting.iter().for_each(|&slot| distances[slot as usize] = 0.0);
    while let Some(slot) = waiting.pop_front() {
        for &next in adjacent.of(slot) {
            let distance = distances[slot as usize] + length(slot, next);
            if distance < distances[next as usize].min(farthest) {
                distances[next as usize] = distance;
                waiting.push_back(next);
            }
        }
    }
    distances
}
