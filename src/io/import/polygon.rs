//! Triangulates the polygons of mesh files.

use glam::DVec3;

/// Calls `triangle` with indices into `corners`, keeping the polygon's winding. A convex polygon becomes a fan. A
/// concave one is ear-clipped, since a fan would cover its notches.
pub fn triangulate(points: &[DVec3], corners: &[u32], mut triangle: impl FnMut([usize; 3])) {
    let count = corners.len();
    let at = |corner: usize| points[corners[corner % count] as usize] - points[corners[0] as usize];
    let normal: DVec3 = (1..count - 1).map(|corner| at(corner).cross(at(corner + 1))).sum();
    let turns_left = |corner| (at(corner + 1) - at(corner)).cross(at(corner + 2) - at(corner + 1)).dot(normal) > 0.0;

    match normal.try_normalize() {
        Some(normal) if !(0..count).all(turns_left) => {
            let (u, v) = normal.any_orthonormal_pair();
            let mut ears: Vec<usize> = Vec::new();
            earcut::Earcut::new().earcut(
                (0..count).map(|corner| [at(corner).dot(u), at(corner).dot(v)]),
                &[],
                &mut ears,
            );
            for &[a, b, c] in ears.as_chunks().0 {
                let agrees = (at(b) - at(a)).cross(at(c) - at(a)).dot(normal) >= 0.0;
                triangle(if agrees { [a, b, c] } else { [a, c, b] });
            }
        }
        _ => (1..count - 1).for_each(|corner| triangle([0, corner, corner + 1])),
    }
}
