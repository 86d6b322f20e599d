//! Moves cloth that starts on the wrong side of a figure or of another garment, before anything is simulated.
//!
//! Contact keeps things on the side that they are on, so it cannot mend these. Only positions change: the cloth keeps its
//! rest shape. This runs on the host, so every backend starts alike.

mod clearing;
mod sorting;

use crate::geometry::Mesh;
use crate::world::{Body, Model};

/// A cloth as it starts.
struct Garment<'a> {
    number: usize,
    body: &'a Body,
    mesh: Mesh,
    has_moved: bool,
}

impl Garment<'_> {
    fn is_pinned(&self, vertex: u32) -> bool {
        self.body.weight(vertex as usize).is_pinned()
    }
}

/// The number and the new vertices of each cloth that has to be moved.
pub fn moved_cloths(model: &Model) -> Vec<(usize, Vec<glam::DVec3>)> {
    let cloths = || model.bodies.iter().enumerate().filter(|(_, body)| !body.mesh().triangles.is_empty());
    if model.meshes.is_empty() && cloths().all(|(_, body)| body.mesh().layer == 0) {
        return Vec::new();
    }
    let mut garments = Vec::from_iter(cloths().map(|(number, body)| {
        let points = (0..body.slots).map(|index| body.start(index).position.wide()).collect();
        let mesh = Mesh { points, triangles: body.mesh().triangles.clone(), ..Mesh::default() };
        Garment { number, body, mesh, has_moved: false }
    }));
    sorting::sort_layers(model, &mut garments);
    for garment in garments.iter_mut().filter(|garment| garment.body.contact.bullet != Some(false)) {
        model.surfaces.iter().for_each(|surface| clearing::clear(model, surface, garment));
    }
    garments
        .into_iter()
        .filter(|garment| garment.has_moved)
        .map(|garment| (garment.number, garment.mesh.points))
        .collect()
}
