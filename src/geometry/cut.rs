//! Cuts a mesh along its edges, by duplicating vertices.

use super::{Adjacency, Mesh};

/// Cuts each edge for whose two triangles `parts` returns true. New vertices are numbered from `vertices` on. Returns
/// the original vertex that each new one copies.
pub fn cut(triangles: &mut [[u32; 3]], vertices: usize, parts: impl Fn(usize, usize) -> bool) -> Vec<u32> {
    let whole = triangles.to_vec();
    let fans: Adjacency<u32> = Adjacency::new(vertices, whole.as_flattened().iter().copied().zip(0..));
    let mut origins = Vec::new();
    for vertex in 0..vertices as u32 {
        let mut left: Vec<usize> = fans.of(vertex).iter().map(|&corner| corner as usize).collect();
        let adjoin = |one: usize, other: usize| {
            one != other && whole[one / 3].iter().any(|&end| end != vertex && whole[other / 3].contains(&end))
        };
        if !left.iter().any(|&one| left.iter().any(|&other| adjoin(one, other) && parts(one / 3, other / 3))) {
            continue;
        }
        let mut number = vertex;
        while let Some(seed) = left.pop() {
            let mut piece = vec![seed];
            while let Some(corner) = piece.pop() {
                triangles[corner / 3][corner % 3] = number;
                piece.extend(left.extract_if(.., |other| adjoin(corner, *other) && !parts(corner / 3, *other / 3)));
            }
            number = (vertices + origins.len()) as u32;
            origins.extend((!left.is_empty()).then_some(vertex));
        }
    }
    origins
}

impl Mesh {
    /// Replaces the triangles with a cut version of them, and returns the original vertex that each new one copies.
    /// None if `triangles` is not a cut of this mesh.
    pub fn take_cuts(&mut self, triangles: &[[u32; 3]]) -> Option<Vec<u32>> {
        let origins = self::origins(&self.triangles, self.points.len(), triangles)?;
        origins.iter().for_each(|&origin| self.points.push(self.points[origin as usize]));
        for values in self.attributes.values_mut() {
            origins.iter().for_each(|&origin| values.push(values[origin as usize]));
        }
        self.triangles = triangles.to_vec();
        Some(origins)
    }
}

/// The vertex of `whole` that each new vertex of `parted` copies. None if `parted` is not a cut of `whole`.
pub fn origins(whole: &[[u32; 3]], vertices: usize, parted: &[[u32; 3]]) -> Option<Vec<u32>> {
    let corners = || whole.as_flattened().iter().zip(parted.as_flattened());
    let mut pairs: Vec<(u32, u32)> = corners().filter(|(old, new)| old != new).map(|(&old, &new)| (new, old)).collect();
    pairs.sort_unstable();
    pairs.dedup();
    let is_sound =
        whole.len() == parted.len() && (vertices..).zip(&pairs).all(|(next, &(new, _))| new as usize == next);
    is_sound.then(|| pairs.into_iter().map(|(_, old)| old).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_across_a_grid_doubles_a_column_and_one_from_its_edge_stops_short() {
        for (reach, new_vertices) in [(1.0, 5), (0.0, 2)] {
            let whole = Mesh::grid([1.0; 2], [5; 2]);
            let middle = |nth: usize| whole.corners(whole.triangles[nth]).iter().sum::<glam::DVec3>() / 3.0;
            let mut parted = whole.triangles.clone();
            let found = cut(&mut parted, 25, |a, b| middle(a).x * middle(b).x < 0.0 && middle(a).z < reach);
            assert_eq!(found, Vec::from_iter((0..new_vertices).map(|row| 5 * row + 2)));

            let mut mesh = whole.clone();
            assert_eq!(mesh.take_cuts(&parted), Some(found));
            assert!((mesh.border_length() - (4.0 + 2.0 * (0.5 + reach / 2.0))).abs() < 1e-12);
        }
    }
}
