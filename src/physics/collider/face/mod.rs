//! Contact of cloth's triangles and ropes' links with the corners and edges of colliders. Vertices are left to the commit.
//!
//! Each *face* works out the least push on its vertices that keeps it clear. Each vertex then takes a move that covers
//! the pushes of all its faces, and friction in proportion. Last, the *guard* stops whatever would still cross.

pub mod cpu;
mod feature;
pub mod gpu;
mod group;
mod guard;
mod kernel;
mod list;
mod reference;
#[cfg(test)]
mod tests;

use super::kernel::Surface;
use crate::geometry::Adjacency;
use crate::physics::tear::kernel::COPIES;
use crate::world::{Body, CoupledParticles};

/// The `first_corner` of a face that cannot tear.
pub const CANNOT_TEAR: u32 = u32::MAX;

/// A triangle of cloth, or a link of rope.
#[derive(Clone, Copy, Debug)]
pub struct Face {
    /// Its vertices before any tear. A link repeats its second.
    pub slots: [u32; 3],
    /// Its place in the surface mesh, where tearing keeps its vertices up to date.
    pub first_corner: u32,
    /// A bit for each vertex that is an attached pin.
    pub attached: u32,
}

impl Face {
    pub fn is_link(&self) -> bool {
        self.slots[1] == self.slots[2]
    }

    /// Its vertices as tearing has left them.
    #[inline(always)]
    pub fn live_slots(&self, coupled: &CoupledParticles) -> [u32; 3] {
        if self.first_corner == CANNOT_TEAR {
            return self.slots;
        }
        coupled.surface_mesh.corners.as_chunks().0[self.first_corner as usize / 3]
    }
}

/// Every triangle and every uncut link. There are none if no collider could come between two vertices.
#[derive(Debug)]
pub struct Faces {
    pub all: Vec<Face>,
    /// For each slot, the corners that are at it or that a tear may bring to it. Corner 3 f + k is vertex k of face f.
    pub fans: Adjacency<u32>,
}

impl Faces {
    pub fn new(bodies: &[Body], coupled: &CoupledParticles, surfaces: &[Surface<f64>]) -> Self {
        let all = list(bodies, coupled, surfaces);
        let corners = (0..).zip(&all).flat_map(|(number, face)| {
            let copies = if face.first_corner == CANNOT_TEAR { 1 } else { COPIES };
            let own = (0..).zip(&face.slots[..if face.is_link() { 2 } else { 3 }]);
            own.flat_map(move |(nth, slot)| (0..copies).map(move |copy| (slot + copy, 3 * number + nth)))
        });
        Self { fans: Adjacency::new(if all.is_empty() { 0 } else { coupled.body_slots as usize }, corners), all }
    }
}

fn list(bodies: &[Body], coupled: &CoupledParticles, surfaces: &[Surface<f64>]) -> Vec<Face> {
    if !surfaces.iter().any(|surface| surface.form.is_obstacle()) {
        return Vec::new();
    }
    let mut is_attached = vec![false; coupled.members.len()];
    coupled.attached_pins.iter().for_each(|pin| is_attached[pin.slot as usize] = true);
    let attached =
        |face: Face| (0..3).map(|corner| u32::from(is_attached[face.slots[corner] as usize]) << corner).sum();
    let faces = bodies.iter().filter(|body| !body.is_free()).flat_map(faces_of);
    faces.map(|face| Face { attached: attached(face), ..face }).collect()
}

/// A coupled body's triangles and uncut links, with no pin marked as attached.
pub fn faces_of(body: &Body) -> impl Iterator<Item = Face> {
    let links = body.links().map(|at| [at, at + 1, at + 1]);
    (0..).zip(body.mesh().triangles.iter().copied().chain(links)).map(|(nth, indices)| Face {
        slots: indices.map(|index| body.coupled_slots().start + body.slot(index.into())),
        first_corner: if body.spares > 0 { body.mesh().first_corner + 3 * nth } else { CANNOT_TEAR },
        attached: 0,
    })
}
