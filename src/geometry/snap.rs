//! Slides vertices along their edges onto a cut, so that a cut along edges is straight (Nienhuys and van der Stappen 2001).

use std::collections::BTreeMap;

use glam::DVec3;

use super::{Adjacency, Mesh};

/// No triangle is made thinner than this share of what it was, since thin ones need more substeps.
const THINNEST: f64 = 0.2;
/// Where neither end of an edge can reach the cut, one goes the first of these shares of the way that it can.
const PARTS: [f64; 6] = [0.9, 0.8, 0.7, 0.6, 0.5, 0.3];
/// How many orders of the slides are tried.
const ROUNDS: usize = 16;
/// A vertex on the border slides only where the cosine of the border's turn is over this, so that corners stay.
const STRAIGHT: f64 = 0.9;

/// A vertex goes this share of the way to a neighbour, as the two were before any slid.
#[derive(Clone, Copy, Debug)]
pub struct Slide {
    pub vertex: u32,
    pub towards: u32,
    pub share: f64,
}

impl Slide {
    pub fn goal(&self, point: impl Fn(u32) -> DVec3) -> DVec3 {
        point(self.vertex).lerp(point(self.towards), self.share)
    }
}

/// The slides that have been taken, by vertex.
type Slid = BTreeMap<u32, Slide>;

/// Twice a triangle's area vector, over the square of its longest side.
fn fatness([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a) / [b - a, c - b, a - c].map(DVec3::length_squared).into_iter().fold(0.0, f64::max)
}

/// Slides for one end of each edge that the cut crosses. `crossing` gives how far along an edge the cut is.
pub fn snap(
    points: &[DVec3],
    triangles: &[[u32; 3]],
    crossing: impl Fn([u32; 2]) -> Option<f64>,
    is_fixed: impl Fn(u32) -> bool,
) -> Vec<Slide> {
    let fans: Adjacency<u32> = Adjacency::new(points.len(), triangles.as_flattened().iter().copied().zip(0..));
    let fan = |vertex: u32| fans.of(vertex).iter().map(|&corner| triangles[corner as usize / 3]);
    let is_border = |from: u32, to: u32| fan(from).filter(|triangle| triangle.contains(&to)).count() == 1;
    let edges = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a], [b, a], [c, b], [a, c]]);
    let slide = |ends @ [vertex, towards]: [u32; 2]| Some(Slide { vertex, towards, share: crossing(ends)? });
    let mut wanted = Vec::from_iter(edges.filter_map(slide));
    wanted.sort_by(|one, other| one.share.total_cmp(&other.share));

    let goal = |slide: &Slide| slide.goal(|vertex| points[vertex as usize]);
    let may_slide = |slide @ &Slide { vertex, towards, .. }: &Slide, slid: &Slid| {
        let way_to = |other: u32| (points[other as usize] - points[vertex as usize]).normalize();
        let mut border = fan(vertex).flatten().filter(|&other| other != vertex && is_border(vertex, other));
        let keeps_shape = |triangle: [u32; 3]| {
            let old = fatness(triangle.map(|corner| points[corner as usize]));
            let moved = |corner: u32| if corner == vertex { Some(slide) } else { slid.get(&corner) };
            let new = fatness(triangle.map(|corner| moved(corner).map_or(points[corner as usize], goal)));
            new.dot(old) > THINNEST * old.length_squared()
        };
        !is_fixed(vertex)
            && border.all(|other| way_to(other).dot(way_to(towards)).abs() > STRAIGHT)
            && fan(vertex).all(keeps_shape)
    };
    let is_open = |slide: &Slide, slid: &Slid| !slid.contains_key(&slide.vertex) && !slid.contains_key(&slide.towards);
    let take = |slides: &mut dyn Iterator<Item = Slide>, slid: &mut Slid| {
        for slide in slides {
            if is_open(&slide, slid) && may_slide(&slide, slid) {
                slid.insert(slide.vertex, slide);
            }
        }
    };

    // One slide can bar another. Those that were left out go first in the next round.
    let mut best = (usize::MAX, Slid::new());
    for _ in 0..ROUNDS {
        let mut slid = Slid::new();
        take(&mut wanted.iter().copied(), &mut slid);
        let left = wanted.iter().filter(|slide| is_open(slide, &slid)).count();
        wanted.sort_by_key(|slide| !is_open(slide, &slid));
        if left < best.0 {
            best = (left, slid);
        }
    }
    let (_, mut slid) = best;
    wanted.sort_by(|one, other| one.share.total_cmp(&other.share));
    for part in PARTS {
        take(&mut wanted.iter().map(|slide| Slide { share: part * slide.share, ..*slide }), &mut slid);
    }
    slid.into_values().collect()
}

impl Mesh {
    /// Moves the vertex at each of these corners over the surface. Texture coordinates change with it, so a print stays
    /// where it was. None if there is no such corner, or a triangle would have no area.
    pub fn slide_corners(&mut self, moved: &BTreeMap<u32, DVec3>) -> Option<()> {
        let before = self.points.clone();
        let uvs = self.uvs.clone();
        for (&corner, &point) in moved {
            let nth = corner as usize / 3;
            let triangle = *self.triangles.get(nth)?;
            self.points[triangle[corner as usize % 3] as usize] = point;
            let [a, b, c] = triangle.map(|vertex| before[vertex as usize]);
            let area = (b - a).cross(c - a);
            let weights =
                [[b, c], [c, a], [a, b]].map(|[p, q]| (p - point).cross(q - point).dot(area) / area.length_squared());
            if let Some(old) = uvs.get(nth) {
                let blended = |axis: usize| (0..3).map(|each| weights[each] as f32 * old[each][axis]).sum();
                self.uvs[nth][corner as usize % 3] = [blended(0), blended(1)];
            }
        }
        moved.keys().all(|&corner| self.area_of(self.triangles[corner as usize / 3]).is_normal()).then_some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::cut;

    #[test]
    fn a_cut_at_any_angle_is_straight_and_loses_no_cloth() {
        for nth in 0..60 {
            let mut mesh = Mesh::grid([1.0; 2], [21; 2]);
            let normal = DVec3::new(f64::from(nth).cos(), 0.0, f64::from(nth).sin());
            let side = |point: DVec3| point.dot(normal) - 0.0013 * f64::from(nth + 1);
            let sides = Vec::from_iter(mesh.points.iter().copied().map(side));
            let crossing = |ends: [u32; 2]| {
                let [from, to] = ends.map(|end| sides[end as usize]);
                (from * to < 0.0).then(|| from / (from - to))
            };
            let before = mesh.points.clone();
            for slide in snap(&before, &mesh.triangles, crossing, |_| false) {
                mesh.points[slide.vertex as usize] = slide.goal(|vertex| before[vertex as usize]);
            }
            let middle = |nth: usize| side(mesh.corners(mesh.triangles[nth]).iter().sum::<DVec3>() / 3.0);
            let origins = cut(&mut mesh.triangles.clone(), 21 * 21, |a, b| middle(a) * middle(b) < 0.0);
            let inner =
                origins.iter().map(|&vertex| mesh.points[vertex as usize]).filter(|at| at.abs().max_element() < 0.44);
            let worst = inner.map(|point| side(point).abs()).fold(0.0, f64::max);
            assert!(origins.len() >= 20 && worst < 0.05 / 8.0, "at {nth} radians: {worst}");
            assert!((mesh.area() - 1.0).abs() < 1e-12);
        }
    }
}
