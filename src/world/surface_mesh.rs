//! The triangles over the coupled particles, for aerodynamics, pressure, tearing and contact.

use crate::geometry::Adjacency;

/// Triangles as slots, with the corners that meet at each vertex.
#[derive(Clone, Debug)]
pub struct SurfaceMesh {
    /// The slot at each corner, three to a triangle. Entries at the end may be contact primitives only, and are in no
    /// fan.
    pub corners: Vec<u32>,
    /// For each slot, the corners at its vertex. After that vertex has torn, some of them belong to its other copies.
    pub fans: Adjacency<u32>,
}

/// The other two corners of the triangle that `corner` belongs to, in winding order.
pub fn beside(corner: u32) -> [usize; 2] {
    [1, 2].map(|turn| (corner / 3 * 3 + (corner + turn) % 3) as usize)
}

impl SurfaceMesh {
    /// For each triangle that has a corner at `slot`, the slots at its other two corners.
    pub fn around(&self, slot: u32) -> impl Iterator<Item = [u32; 2]> {
        let own = self.fans.of(slot).iter().filter(move |&&corner| self.corners[corner as usize] == slot);
        own.map(|&corner| beside(corner).map(|other| self.corners[other]))
    }
}
