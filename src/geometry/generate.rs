//! Generates meshes: rectangular grids, boxes, capsules and surfaces of revolution.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};

use super::Mesh;
use crate::math::Bounds;

/// The number of straight pieces that approximate each span of a profile, before it is resampled evenly.
const SMOOTHNESS: u32 = 32;
/// The number of vertices round a capsule.
const MERIDIANS: u32 = 32;

impl Mesh {
    /// A cube from -1 to 1, whose triangles face outwards.
    pub fn cube() -> Self {
        let points = Bounds { min: DVec3::NEG_ONE, max: DVec3::ONE }.corners().into();
        let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let triangles = faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
        Self { points, triangles, ..Self::default() }
    }

    /// A box about the origin, whose faces share no vertex.
    pub fn faceted_box(half_size: DVec3) -> Self {
        let cube = Self::cube();
        let corners = cube.triangles.chunks(2).flat_map(|face| face[0].into_iter().chain([face[1][2]]));
        let triangles = (0..6).flat_map(|face| [[0, 1, 2], [0, 2, 3]].map(|own| own.map(|corner| 4 * face + corner)));
        let points = corners.map(|corner| cube.points[corner as usize] * half_size).collect();
        Self { points, triangles: triangles.collect(), ..Self::default() }
    }

    /// A closed capsule along Y, whose caps are centred `half_length` from the origin. With none, it is a sphere.
    pub fn capsule(radius: f64, half_length: f64) -> Self {
        let rise = |ring: u32| (f64::from(ring) * TAU / f64::from(MERIDIANS)).sin_cos();
        let upper = (0..MERIDIANS / 4).map(rise).map(|(up, out)| [out * radius, half_length + up * radius]);
        let lower = upper.clone().skip(usize::from(half_length == 0.0)).map(|[out, up]| [out, -up]);
        let rings = Vec::from_iter(Vec::from_iter(lower).into_iter().rev().chain(upper));
        let round =
            |&[out, up]: &[f64; 2]| (0..MERIDIANS).map(rise).map(move |(x, z)| DVec3::new(x * out, up, z * out));
        let poles = [-1.0, 1.0].map(|side| DVec3::Y * side * (half_length + radius));
        let last = rings.len() as u32 - 1;
        let at = |ring: u32, meridian: u32| 2 + ring * MERIDIANS + meridian % MERIDIANS;
        let triangles = (0..MERIDIANS).flat_map(|nth| {
            let band = move |ring| {
                [
                    [at(ring, nth), at(ring, nth + 1), at(ring + 1, nth + 1)],
                    [at(ring, nth), at(ring + 1, nth + 1), at(ring + 1, nth)],
                ]
            };
            (0..last).flat_map(band).chain([[0, at(0, nth + 1), at(0, nth)], [1, at(last, nth), at(last, nth + 1)]])
        });
        let points = poles.into_iter().chain(rings.iter().flat_map(round)).collect();
        Self { points, triangles: triangles.collect(), ..Self::default() }
    }

    /// A grid in the XZ plane, centred on the origin. The diagonals alternate, or a hanging strip would twist.
    pub fn grid(size: [f64; 2], [columns, rows]: [u32; 2]) -> Self {
        let share = |index: u32| {
            [f64::from(index % columns) / f64::from(columns - 1), f64::from(index / columns) / f64::from(rows - 1)]
        };
        let points =
            (0..rows * columns).map(share).map(|[x, z]| DVec3::new((x - 0.5) * size[0], 0.0, (z - 0.5) * size[1]));
        let cells = (0..rows - 1).flat_map(|row| (0..columns - 1).map(move |column| (row, column)));
        let triangles = cells.flat_map(|(row, column)| {
            let [a, b, c, d] = [0, 1, columns, columns + 1].map(|offset| row * columns + column + offset);
            if (row + column) % 2 == 0 { [[a, c, d], [a, d, b]] } else { [[a, c, b], [b, c, d]] }
        });
        let triangles: Vec<_> = triangles.collect();
        let uvs =
            triangles.iter().map(|triangle| triangle.map(share).map(|[x, z]| [x as f32, 1.0 - z as f32])).collect();
        let sides = [
            ("first_row", 0, 1, columns),
            ("last_row", (rows - 1) * columns, 1, columns),
            ("first_column", 0, columns, rows),
            ("last_column", columns - 1, columns, rows),
        ];
        let groups =
            sides.map(|(name, first, step, count)| (name.into(), (0..count).map(|nth| first + nth * step).collect()));
        Self { points: points.collect(), triangles, uvs, groups: groups.into(), ..Self::default() }
    }

    /// A surface of revolution about Y, from a smooth curve through `profile`'s points of radius and height. Each
    /// ring's vertices are about `spacing` apart, so no triangle is thin. The triangles face away from the axis.
    ///
    /// If it `joins_ends`, a profile that ends where it starts gives a closed ring, and not a tube with a slit.
    pub fn lathe(profile: &[[f64; 2]], spacing: f64, joins_ends: bool) -> Self {
        let mut mesh = Self::default();
        let rings = evenly_along(profile, spacing * 0.75_f64.sqrt());
        // The previous ring: each vertex with its angle in turns, and the first repeated at the end.
        let mut last: Vec<(u32, f64)> = Vec::new();
        let is_loop = joins_ends && profile.first() == profile.last() && rings.len() > 3 && rings[0].x > 0.0;
        let mut first_ring = Vec::new();
        for (nth, &DVec2 { x: radius, y }) in rings[..rings.len() - usize::from(is_loop)].iter().enumerate() {
            let count = if radius > 0.0 { ((TAU * radius / spacing).round() as u32).max(3) } else { 1 };
            let first = mesh.points.len() as u32;
            let stagger = (nth % 2) as f64 / 2.0;
            let ring: Vec<_> =
                (0..=count).map(|at| (first + at % count, (f64::from(at) + stagger) / f64::from(count))).collect();
            let angles = ring[..count as usize].iter().map(|(_, turn)| TAU * turn);
            mesh.points.extend(angles.map(|angle| DVec3::new(radius * angle.cos(), y, -radius * angle.sin())));
            if nth > 0 {
                mesh.stitch([&last, &ring], [nth - 1, nth].map(|nth| nth as f32 / (rings.len() - 1) as f32));
            } else {
                first_ring.clone_from(&ring);
            }
            mesh.groups
                .insert(if nth == 0 { "first_ring" } else { "last_ring" }.into(), (first..first + count).collect());
            last = ring;
        }
        if is_loop {
            mesh.stitch([&last, &first_ring], [1.0 - 1.0 / (rings.len() - 1) as f32, 1.0]);
        }
        let outwards = |&triangle: &[u32; 3]| mesh.area_vector(triangle).dot(mesh.corners(triangle)[0].with_y(0.0));
        let facing: f64 = mesh.triangles.iter().map(outwards).sum();
        (0..mesh.triangles.len()).filter(|_| facing < 0.0).for_each(|triangle| mesh.turn_over(triangle));
        mesh
    }

    /// About how many vertices [`Mesh::lathe`] makes.
    pub fn lathe_size(profile: &[[f64; 2]], spacing: f64) -> f64 {
        let band = |pair: &[DVec2]| (TAU * pair[0].x / spacing).max(3.0) * pair[0].distance(pair[1]) / spacing;
        smooth(profile).windows(2).map(band).sum::<f64>() / 0.75_f64.sqrt()
    }

    /// Joins two rings with triangles, always advancing along the ring that is behind in angle.
    fn stitch(&mut self, mut rings: [&[(u32, f64)]; 2], v: [f32; 2]) {
        let is_pole = rings.map(|ring| ring.len() == 2);
        loop {
            let next =
                |side: usize| rings[side].get(1).filter(|_| !is_pole[side]).map(|ahead| ahead.1 + rings[side][0].1);
            let side = match (next(0), next(1)) {
                (None, None) => return,
                (low, high) => usize::from(low.is_none_or(|low| high.is_some_and(|high| high < low))),
            };
            let corners = [(0, 0), (side, 1), (1, 0)];
            let u = |ring: usize, at: usize| {
                if is_pole[ring] { rings[side][0].1.midpoint(rings[side][1].1) } else { rings[ring][at].1 }
            };
            self.triangles.push(corners.map(|(ring, at)| rings[ring][at].0));
            self.uvs.push(corners.map(|(ring, at)| [u(ring, at) as f32, v[ring]]));
            rings[side] = &rings[side][1..];
        }
    }
}

/// Samples a Catmull-Rom spline through the profile. Tangents are scaled to each span, so that it does not loop.
fn smooth(profile: &[[f64; 2]]) -> Vec<DVec2> {
    let at = |nth: usize| DVec2::from(profile[nth.min(profile.len() - 1)]);
    let heading = |nth: usize| match at(nth) {
        // The curve meets the axis at a right angle, so that a pole is rounded.
        DVec2 { x: 0.0, .. } => DVec2::X * (at(nth + 1).x - at(nth.saturating_sub(1)).x).signum(),
        here => ((here - at(nth.saturating_sub(1))).normalize_or_zero() + (at(nth + 1) - here).normalize_or_zero())
            .normalize_or_zero(),
    };
    let spans = (0..profile.len() - 1).flat_map(|nth| {
        let from = at(nth);
        let to = at(nth + 1);
        let out = from + heading(nth) * from.distance(to) / 3.0;
        let back = to - heading(nth + 1) * from.distance(to) / 3.0;
        (0..SMOOTHNESS).map(move |piece| f64::from(piece) / f64::from(SMOOTHNESS)).map(move |t| {
            let [a, b, c] = [from.lerp(out, t), out.lerp(back, t), back.lerp(to, t)];
            a.lerp(b, t).lerp(b.lerp(c, t), t)
        })
    });
    spans.chain([at(profile.len())]).collect()
}

fn evenly_along(profile: &[[f64; 2]], spacing: f64) -> Vec<DVec2> {
    let curve = smooth(profile);
    let length: f64 = curve.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
    let count = ((length / spacing).round() as usize).max(2);
    let mut points = Vec::new();
    let mut gone = 0.0;
    for pair in curve.windows(2) {
        let span = pair[0].distance(pair[1]);
        while let Some(ahead) = Some(points.len() as f64 * length / count as f64 - gone)
            .filter(|&ahead| ahead < span && points.len() < count)
        {
            points.push(pair[0].lerp(pair[1], ahead / span));
        }
        gone += span;
    }
    points.into_iter().chain(curve.last().copied()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_half_circle_turns_into_a_closed_ball() {
        let angles = (0..=6).map(|nth| f64::from(nth) * TAU / 12.0);
        let profile: Vec<_> = angles.map(|angle| [(angle.sin() - 1e-9).max(0.0), angle.cos()]).collect();
        let ball = Mesh::lathe(&profile, 0.08, false);
        let volume: f64 = ball.triangles.iter().map(|&triangle| ball.volume_under(triangle)).sum();
        assert_eq!(ball.border_length(), 0.0);
        assert!((volume / (2.0 * TAU / 3.0) - 1.0).abs() < 0.01, "{volume}");
        assert!((ball.area() / (2.0 * TAU) - 1.0).abs() < 0.01);
        assert!((Mesh::lathe_size(&profile, 0.08) / ball.points.len() as f64 - 1.0).abs() < 0.05);
    }
}
