//! Cleans an imported mesh so that it can be simulated, and notes each change.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::Mesh;
use crate::text::counted;

/// A triangle whose height is under this fraction of its longest side is dropped: f32 cannot resolve its normal.
const THINNEST: f64 = 1e-6;

pub fn clean(mut mesh: Mesh, weld: bool, notes: &mut Vec<String>) -> Mesh {
    let mut note = |count: usize, one: &str, many: &str| {
        if count > 0 {
            notes.push(format!("dropped {}", counted(count, one, many)));
        }
    };
    if let Some(file) = mesh.file.as_mut().map(Arc::make_mut) {
        file.points.clone_from(&mesh.points);
        file.vertices = (0..mesh.points.len() as u32).map(Some).collect();
    }
    let welded = if weld { weld_coincident(&mut mesh) } else { 0 };
    note(drop_triangles(&mut mesh, is_sliver), "face with no area", "faces with no area");
    let mut seen = HashSet::new();
    let doubled = drop_triangles(&mut mesh, |_, mut triangle| {
        triangle.sort_unstable();
        !seen.insert(triangle)
    });
    note(doubled, "face that repeats another", "faces that repeat others");
    note(drop_unused_points(&mut mesh) - welded, "vertex that is in no face", "vertices that are in no face");
    if let turned @ 1.. = mesh.orient_consistently() {
        notes.push(format!("turned {} over, to face as the rest do", counted(turned, "face", "faces")));
    }
    let mut crowded = 0;
    mesh.for_each_edge(|edge| crowded += usize::from(edge.facing.len() > 2));
    if crowded > 0 {
        notes.push(format!("kept {} with over two faces", counted(crowded, "edge", "edges")));
    }
    mesh
}

/// Makes every corner use the first vertex at its position. Returns how many duplicate vertices there were.
fn weld_coincident(mesh: &mut Mesh) -> usize {
    let mut first_at = HashMap::new();
    // Adding zero turns -0 into 0.
    let first: Vec<u32> = (0..)
        .zip(&mesh.points)
        .map(|(index, point)| *first_at.entry((*point + 0.0).to_array().map(f64::to_bits)).or_insert(index))
        .collect();
    renumber(mesh, |old| Some(first[old as usize]));
    mesh.points.len() - first_at.len()
}

fn is_sliver(mesh: &Mesh, triangle: [u32; 3]) -> bool {
    let [a, b, c] = mesh.corners(triangle);
    let longest_squared = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
    2.0 * mesh.area_of(triangle) <= THINNEST * longest_squared
}

fn drop_triangles(mesh: &mut Mesh, mut unwanted: impl FnMut(&Mesh, [u32; 3]) -> bool) -> usize {
    let kept: Vec<usize> =
        (0..mesh.triangles.len()).filter(|&number| !unwanted(mesh, mesh.triangles[number])).collect();
    mesh.uvs = kept.iter().filter_map(|&number| mesh.uvs.get(number).copied()).collect();
    if let Some(file) = mesh.file.as_mut().map(Arc::make_mut) {
        file.polygon_of_triangle = kept.iter().map(|&number| file.polygon_of_triangle[number]).collect();
    }
    let triangles = kept.iter().map(|&number| mesh.triangles[number]).collect();
    std::mem::replace(&mut mesh.triangles, triangles).len() - kept.len()
}

/// Renumbers the vertices in all but `points`. `new` may return None only for a vertex that is in no triangle.
fn renumber(mesh: &mut Mesh, new: impl Fn(u32) -> Option<u32>) {
    mesh.triangles.iter_mut().flatten().for_each(|corner| *corner = new(*corner).expect("it is in a face"));
    for group in mesh.groups.values_mut() {
        let mut seen = HashSet::new();
        *group = group.iter().filter_map(|&old| new(old)).filter(|&vertex| seen.insert(vertex)).collect();
    }
    mesh.attributes.values_mut().for_each(|values| *values = merged(values, &new));
    if let Some(file) = mesh.file.as_mut().map(Arc::make_mut) {
        file.vertices.iter_mut().for_each(|vertex| *vertex = vertex.and_then(&new));
    }
}

/// An attribute's values under new vertex numbers. Vertices that become one take the mean of the values that they have.
fn merged(values: &[f64], new: impl Fn(u32) -> Option<u32>) -> Vec<f64> {
    let mut sums = vec![(0.0, 0.0); values.len()];
    for (old, value) in (0..).zip(values).filter(|(_, value)| !value.is_nan()) {
        if let Some((sum, count)) = new(old).map(|vertex| &mut sums[vertex as usize]) {
            *sum += value;
            *count += 1.0;
        }
    }
    sums.into_iter().map(|(sum, count)| sum / count).collect()
}

fn drop_unused_points(mesh: &mut Mesh) -> usize {
    let mut used = vec![false; mesh.points.len()];
    mesh.triangles.iter().flatten().for_each(|&corner| used[corner as usize] = true);
    let mut kept = Vec::new();
    let mut renumbered = Vec::with_capacity(used.len());
    for (&point, used) in mesh.points.iter().zip(used) {
        renumbered.push(used.then_some(kept.len() as u32));
        kept.extend(used.then_some(point));
    }
    renumber(mesh, |old| renumbered[old as usize]);
    mesh.attributes.values_mut().for_each(|values| values.resize(kept.len(), f64::NAN));
    std::mem::replace(&mut mesh.points, kept).len() - mesh.points.len()
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;

    fn messy() -> Mesh {
        let points = vec![DVec3::Z, DVec3::ZERO, DVec3::X, DVec3::Y, -DVec3::ZERO, DVec3::Y, DVec3::NEG_X];
        Mesh { points, triangles: vec![[1, 2, 3], [4, 5, 6], [3, 2, 1], [6, 1, 2]], ..Mesh::default() }
    }

    #[test]
    fn welding_numbers_vertices_by_their_first_record_and_says_what_went() {
        let mut notes = Vec::new();
        let mesh = clean(messy(), true, &mut notes);
        assert_eq!(mesh.points, [DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::NEG_X]);
        assert_eq!(mesh.triangles, [[0, 1, 2], [0, 2, 3]]);
        let dropped = ["1 face with no area", "1 face that repeats another", "1 vertex that is in no face"];
        assert_eq!(notes, dropped.map(|what| format!("dropped {what}")));
    }

    #[test]
    fn without_welding_coincident_vertices_stay_apart() {
        assert_eq!(clean(messy(), false, &mut Vec::new()).triangles, [[0, 1, 2], [3, 4, 5]]);
    }
}
