//! Geodesic distances from each vertex of a mesh to its nearest sources, in one search from all the sources.
//!
//! Paths along edges overshoot by 8% or more. So this is Dijkstra's search with one more move: where two corners of a
//! triangle know their distance to a source, the source is unfolded into its plane (Novotni and Klein 2002).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, DVec3};

use super::Mesh;

/// The sources tracked at each vertex. Only two are returned, but unfolding needs neighbours to share a source.
const TRACKED: usize = 4;
/// A route is replaced only by one that is shorter by more than this fraction.
const WORTHWHILE: f64 = 1e-5;

/// A source vertex, and the distance to it along the mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Route {
    pub source: u32,
    pub length: f64,
}

const NO_ROUTE: Route = Route { source: u32::MAX, length: f64::INFINITY };

/// For each vertex, the routes to its two nearest sources, the nearer first. None where fewer can be reached.
pub fn two_nearest(mesh: &Mesh, sources: &[u32]) -> Vec<[Option<Route>; 2]> {
    let fans = mesh.fans();
    let mut search = Search { routes: vec![[NO_ROUTE; TRACKED]; mesh.points.len()], queue: BinaryHeap::new() };
    sources.iter().for_each(|&source| search.offer(source, Route { source, length: 0.0 }));

    while let Some(Reverse((length, vertex, source))) = search.queue.pop() {
        let length = f64::from_bits(length);
        if search.length(vertex, source) != Some(length) {
            continue;
        }
        for &[b, c] in fans.of(vertex) {
            for (beside, ahead) in [(b, c), (c, b)] {
                let corners = mesh.corners([vertex, beside, ahead]);
                // A length that is still in the queue may yet shrink, and would place the source wrongly.
                let settled = search.length(beside, source).filter(|&other| other <= length);
                let across = settled.and_then(|other| unfold(corners, length, other));
                let length = across.unwrap_or_else(|| length + corners[0].distance(corners[2]));
                search.offer(ahead, Route { source, length });
            }
        }
    }
    let found = |route: Route| route.length.is_finite().then_some(route);
    search.routes.iter().map(|routes| [found(routes[0]), found(routes[1])]).collect()
}

struct Search {
    /// The shortest routes found so far for each vertex, nearest first.
    routes: Vec<[Route; TRACKED]>,
    /// Length, vertex and source. The bits of a positive float sort as it does.
    queue: BinaryHeap<Reverse<(u64, u32, u32)>>,
}

impl Search {
    fn length(&self, vertex: u32, source: u32) -> Option<f64> {
        self.routes[vertex as usize].iter().find(|route| route.source == source).map(|route| route.length)
    }

    fn offer(&mut self, vertex: u32, route: Route) {
        let routes = &mut self.routes[vertex as usize];
        let rival = routes.iter().position(|known| known.source == route.source).unwrap_or(TRACKED - 1);
        if route.length < routes[rival].length * (1.0 - WORTHWHILE) {
            routes[rival] = route;
            routes.sort_by(|one, other| one.length.total_cmp(&other.length));
            self.queue.push(Reverse((route.length.to_bits(), vertex, route.source)));
        }
    }
}

/// The distance to `c` from a source that is `to_a` from `a` and `to_b` from `b`, unfolded into the triangle's plane.
/// None unless the straight path crosses the edge ab.
fn unfold([a, b, c]: [DVec3; 3], to_a: f64, to_b: f64) -> Option<f64> {
    let base = a.distance(b);
    let along = (b - a) / base;
    let apex = DVec2::new(along.dot(c - a), along.cross(c - a).length());
    let x = (to_a * to_a - to_b * to_b + base * base) / (2.0 * base);
    let source = DVec2::new(x, -(to_a * to_a - x * x).sqrt());
    let crossing = source.x + (apex.x - source.x) * source.y / (source.y - apex.y);
    (0.0..=base).contains(&crossing).then(|| source.distance(apex))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::random::in_cube;

    fn irregular_sheet() -> Mesh {
        let mut mesh = Mesh::grid([1.0, 1.0], [41, 41]);
        for (key, point) in (0..).zip(&mut mesh.points) {
            let inner = DVec3::new(f64::from(point.x.abs() < 0.49), 0.0, f64::from(point.z.abs() < 0.49));
            *point += in_cube::<f64>(key, 0).wide() * inner * 0.005;
        }
        mesh
    }

    /// The least and the greatest ratio of a route on `mesh` to the straight line on `flat`.
    fn ratios(mesh: &Mesh, flat: &Mesh, sources: &[u32]) -> (f64, f64) {
        let routes = two_nearest(mesh, sources);
        let each = routes.iter().zip(&flat.points).flat_map(|(routes, point)| {
            let far = routes.iter().flatten().filter(|route| route.length > 0.0);
            far.map(|route| route.length / point.distance(flat.points[route.source as usize]))
        });
        each.fold((f64::MAX, 0.0), |(least, most), ratio| (ratio.min(least), ratio.max(most)))
    }

    #[test]
    fn routes_on_a_flat_sheet_are_straight() {
        let sheet = irregular_sheet();
        for (sources, overshoot) in [(vec![0, 40], 1.005), ((0..41).collect(), 1.02)] {
            let (least, most) = ratios(&sheet, &sheet, &sources);
            assert!(least > 0.9999 && most < overshoot, "{least} to {most}");
        }
    }

    #[test]
    fn folding_a_sheet_changes_no_route() {
        let flat = Mesh::grid([1.0, 1.0], [21, 21]);
        let mut folded = flat.clone();
        for point in folded.points.iter_mut().filter(|point| point.x > 0.0) {
            *point = glam::DQuat::from_rotation_z(2.9) * *point;
        }
        let (least, most) = ratios(&folded, &flat, &[0, 30]);
        assert!(least > 0.9999 && most < 1.001, "{least} to {most}");
    }

    #[test]
    fn a_route_goes_round_a_corner() {
        let mut ell = Mesh::grid([2.0, 2.0], [21, 21]);
        let points = ell.points.clone();
        ell.triangles
            .retain(|triangle| triangle.iter().all(|&i| points[i as usize].x.min(points[i as usize].z) < 1e-9));
        let from = 5 * 21 + 20;
        let to = 20 * 21 + 5;
        let routes = two_nearest(&ell, &[from]);
        let by_the_corner = 2.0 * 1.0_f64.hypot(0.5);
        assert!((routes[to][0].unwrap().length / by_the_corner - 1.0).abs() < 0.01, "{:?}", routes[to]);
        assert_eq!(routes[440], [None, None], "the far corner was cut away");
    }
}
