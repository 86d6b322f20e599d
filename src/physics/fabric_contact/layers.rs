//! Which of two crossed cloths belongs outside, and which side of each is out.

use glam::DVec3;

use super::vertices::Vertex;
use crate::geometry::Adjacency;
use crate::physics::collider::binding::gap_at_start;
use crate::physics::collider::kernel::{Gap, Meshes, Surface};
use crate::world::Body;

/// About this many triangles of a piece of cloth are asked which way they face.
const VOTERS: usize = 256;

/// Sets [`Vertex::layer`], unless all cloth is in one layer.
pub fn assign(vertices: &mut [Vertex], bodies: &[Body], surfaces: &[Surface<f64>], meshes: &Meshes) {
    let cloths = || bodies.iter().filter(|body| body.mesh().area > 0.0);
    if cloths().map(|body| body.mesh().layer).min() == cloths().map(|body| body.mesh().layer).max() {
        return;
    }
    for body in cloths() {
        for piece in pieces(body) {
            let rank = (body.mesh().layer + 1) as f32;
            let layer = if faces_outward(body, &piece, surfaces, meshes) { rank } else { -rank };
            for copy in piece.as_flattened().iter().flat_map(|&index| (index..body.room()).step_by(body.slots as usize))
            {
                vertices[(body.coupled_slots().start + body.slot(copy.into())) as usize].layer = layer;
            }
        }
    }
}

/// The triangles of each connected piece of a cloth.
pub fn pieces(body: &Body) -> Vec<Vec<[u32; 3]>> {
    let triangles = &body.mesh().triangles;
    let fans: Adjacency<u32> = Adjacency::new(body.slots as usize, triangles.as_flattened().iter().copied().zip(0..));
    let mut is_reached = vec![false; triangles.len()];
    let mut pieces = Vec::new();
    for seed in 0..triangles.len() {
        let mut piece = Vec::new();
        let mut waiting = vec![seed];
        while let Some(number) = waiting.pop() {
            if !std::mem::replace(&mut is_reached[number], true) {
                piece.push(triangles[number]);
                waiting.extend(triangles[number].iter().flat_map(|&at| fans.of(at)).map(|&corner| corner as usize / 3));
            }
        }
        pieces.extend((!piece.is_empty()).then_some(piece));
    }
    pieces
}

/// The gap from a point to the nearest obstacle as the scene starts. With no obstacle, any collider serves.
pub fn gap_beneath(surfaces: &[Surface<f64>], meshes: &Meshes, point: DVec3) -> Option<Gap<f64>> {
    let has_obstacles = surfaces.iter().any(|surface| surface.form.is_obstacle());
    let beneath = surfaces.iter().filter(|surface| surface.form.is_obstacle() == has_obstacles);
    beneath
        .map(|surface| gap_at_start(surface, meshes, point))
        .min_by(|one, other| one.distance.total_cmp(&other.distance))
}

/// Whether most of a piece faces away from what is beneath it. With no collider at all, the front is outside.
pub fn faces_outward(body: &Body, piece: &[[u32; 3]], surfaces: &[Surface<f64>], meshes: &Meshes) -> bool {
    let votes = piece.iter().step_by(piece.len().div_ceil(VOTERS)).filter_map(|triangle| {
        let [a, b, c]: [DVec3; 3] = triangle.map(|index| body.start(index).position.wide());
        Some((b - a).cross(c - a).dot(gap_beneath(surfaces, meshes, (a + b + c) / 3.0)?.normal.wide()))
    });
    votes.sum::<f64>() >= 0.0
}
