//! Tucks a garment under those of higher layers, where it starts wholly outside them.
//!
//! Garments that cross are left to untangling, which moves the line of crossing until they are in order.

use glam::DVec3;

use super::Garment;
use crate::geometry::{Mesh, TriangleTree};
use crate::physics::fabric_contact::layers::{faces_outward, gap_beneath, pieces};
use crate::world::Model;

/// It is put this many of its thicknesses beneath the other.
const DEPTH: f64 = 1.5;

pub(super) fn sort_layers(model: &Model, garments: &mut [Garment]) {
    let mut layers = Vec::from_iter(garments.iter().map(|garment| garment.body.mesh().layer));
    layers.sort_unstable();
    layers.dedup();
    // From the outside in, so that each is tucked under garments that are in their places.
    for layer in layers.into_iter().rev().skip(1) {
        let colliding = |garment: &&Garment| garment.body.contact.collides;
        let mut above = Mesh::default();
        for Garment { mesh, .. } in garments.iter().filter(colliding).filter(|each| each.body.mesh().layer > layer) {
            let first = above.points.len() as u32;
            above.points.extend(&mesh.points);
            above.triangles.extend(mesh.triangles.iter().map(|triangle| triangle.map(|corner| first + corner)));
        }
        let tree = TriangleTree::over(&above);
        let last_meeting = |ends| {
            tree.meetings(&above, ends).into_iter().max_by(|one: &DVec3, other| {
                let [one, other] = [one, other].map(|point| point.distance(ends[0]));
                one.total_cmp(&other)
            })
        };
        for garment in garments.iter_mut().filter(|each| each.body.mesh().layer == layer && each.body.contact.collides)
        {
            pieces(garment.body).iter().for_each(|piece| tuck(model, garment, piece, last_meeting));
        }
    }
}

/// `last_meeting` finds the farthest point at which a segment passes through a higher layer.
fn tuck(model: &Model, garment: &mut Garment, piece: &[[u32; 3]], last_meeting: impl Fn([DVec3; 2]) -> Option<DVec3>) {
    let mesh = &garment.mesh;
    let sides = piece.iter().map(|&triangle| mesh.corners(triangle)).flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]);
    if sides.into_iter().any(|side| last_meeting(side).is_some()) {
        return;
    }
    let side = if faces_outward(garment.body, piece, &model.surfaces, &model.meshes) { 1.0 } else { -1.0 };
    let mut normals = std::collections::BTreeMap::<u32, DVec3>::new();
    for &triangle in piece {
        triangle.iter().for_each(|&vertex| *normals.entry(vertex).or_default() += mesh.area_vector(triangle) * side);
    }
    let depth = 2.0 * DEPTH * garment.body.contact.radius;
    for (vertex, normal) in normals {
        let point = garment.mesh.points[vertex as usize];
        let Some(gap) = gap_beneath(&model.surfaces, &model.meshes, point) else { return };
        let outward = gap.normal.wide();
        // The nearest part of the figure may be one that the garment does not cover, as an arm is to a skirt.
        let is_covered = outward.dot(normal) > 0.5 * normal.length() && gap.distance > 0.0;
        let meeting = is_covered.then(|| last_meeting([point, point - outward * gap.distance])).flatten();
        if let Some(meeting) = meeting.filter(|_| !garment.is_pinned(vertex)) {
            garment.mesh.points[vertex as usize] = meeting - outward * depth;
            garment.has_moved = true;
        }
    }
}
