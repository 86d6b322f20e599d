use glam::DVec3;

/// Adds the triangles of a polygon, wound as it is. A fan would cover the notches of a concave one.
pub fn triangulate(points: &[DVec3], corners: &[u32], triangles: &mut Vec<[u32; 3]>) {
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
            triangles.extend(ears.as_chunks().0.iter().map(|&[a, b, c]| {
                let agrees = (at(b) - at(a)).cross(at(c) - at(a)).dot(normal) >= 0.0;
                if agrees { [a, b, c] } else { [a, c, b] }.map(|corner| corners[corner])
            }));
        }
        _ => triangles.extend((1..count - 1).map(|corner| [corners[0], corners[corner], corners[corner + 1]])),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mesh::Mesh;

    #[test]
    fn a_concave_polygon_keeps_its_area_from_any_first_corner() {
        let outline = [(0, 0), (3, 0), (3, 2), (2, 2), (2, 1), (1, 1), (1, 2), (0, 2)];
        let points = outline.map(|(y, z)| DVec3::new(4.0, y.into(), z.into())).to_vec();
        for first in 0..8 {
            let mut triangles = Vec::new();
            triangulate(&points, &[0, 1, 2, 3, 4, 5, 6, 7].map(|corner| (corner + first) % 8), &mut triangles);
            assert_eq!(Mesh { points: points.clone(), triangles }.area(), 5.0);
        }
    }
}
