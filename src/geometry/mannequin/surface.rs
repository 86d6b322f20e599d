//! Meshes the surface on which a distance is zero, by surface nets (Gibson 1998).

use std::collections::HashMap;

use glam::{DVec3, UVec3};

use crate::geometry::Mesh;
use crate::math::Bounds;

/// The rounds in which vertices are spread evenly, and put back on the surface.
const RELAXATIONS: u32 = 3;

/// A closed mesh, whose triangles face where `distance` is positive. The surface must be within `bounds`.
pub fn of(distance: impl Fn(DVec3) -> f64, bounds: Bounds, spacing: f64) -> Mesh {
    // The grid has the origin for a corner, so a surface that is symmetric about it gets a symmetric mesh.
    let first = (bounds.min / spacing).floor() - 1.0;
    let place = |at: DVec3| (first + at) * spacing;
    let counts = ((bounds.max / spacing).ceil() - first).as_uvec3();
    let is_inside = |at: UVec3| distance(place(at.as_dvec3())) < 0.0;
    let mut mesh = Mesh::default();
    // Each cell that the surface passes through has one vertex.
    let mut vertices = HashMap::new();
    let mut quads = Vec::new();
    let rows = (1..counts.z).flat_map(|z| (1..counts.y).map(move |y| (y, z)));
    for at in rows.flat_map(|(y, z)| (1..counts.x).map(move |x| UVec3::new(x, y, z))) {
        let starts_inside = is_inside(at);
        for axis in (0..3).filter(|&axis| is_inside(at + UVec3::AXES[axis]) != starts_inside) {
            let [u, v] = [1, 2].map(|turn| UVec3::AXES[(axis + turn) % 3]);
            let cells = if starts_inside { [at, at - u, at - u - v, at - v] } else { [at, at - v, at - u - v, at - u] };
            quads.push(cells.map(|cell| {
                *vertices.entry(cell).or_insert_with(|| {
                    mesh.points.push(place(cell.as_dvec3() + 0.5));
                    mesh.points.len() as u32 - 1
                })
            }));
        }
    }

    let onto_surface = |point: DVec3| {
        let slope = DVec3::from(DVec3::AXES.map(|axis| distance(point + axis * 1e-4) - distance(point - axis * 1e-4)));
        point - slope.normalize_or_zero() * distance(point)
    };
    for _ in 0..RELAXATIONS {
        let mut sums = vec![(DVec3::ZERO, 0.0); mesh.points.len()];
        for quad in &quads {
            let centre = quad.iter().map(|&corner| mesh.points[corner as usize]).sum::<DVec3>() / 4.0;
            for &corner in quad {
                sums[corner as usize].0 += centre;
                sums[corner as usize].1 += 1.0;
            }
        }
        mesh.points = sums.into_iter().map(|(sum, count)| onto_surface(onto_surface(sum / count))).collect();
    }
    for [a, b, c, d] in quads {
        let length = |from: u32, to: u32| mesh.points[from as usize].distance(mesh.points[to as usize]);
        let halves = if length(a, c) < length(b, d) { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] };
        mesh.triangles.extend(halves);
    }
    mesh
}
