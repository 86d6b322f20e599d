//! The pool's triangles, where air, pressure, tearing or contact needs them.

use crate::geometry::Adjacency;

#[derive(Clone, Debug)]
pub struct SurfaceMesh {
    /// The slot at each corner, three to a triangle. The last may be there as facets alone, and are in no fan.
    pub corners: Vec<u32>,
    /// For each slot, the corners at its vertex. Once that has torn, some are at another of its slots.
    pub fans: Adjacency<u32>,
}

/// The next corner of the same triangle, and the last.
pub fn beside(corner: u32) -> [usize; 2] {
    [1, 2].map(|turn| (corner / 3 * 3 + (corner + turn) % 3) as usize)
}

impl SurfaceMesh {
    /// The other two slots of each triangle at a slot.
    pub fn around(&self, slot: u32) -> impl Iterator<Item = [u32; 2]> {
        let own = self.fans.of(slot).iter().filter(move |&&corner| self.corners[corner as usize] == slot);
        own.map(|&corner| beside(corner).map(|other| self.corners[other]))
    }
}
