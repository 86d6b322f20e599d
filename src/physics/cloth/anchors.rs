//! Chooses the pins that each vertex of cloth is [tethered](super::tether) to.

use crate::geometry::Mesh;
use crate::geometry::geodesic::{Route, two_nearest};
use crate::scene::Description;
use crate::world::{Body, CoupledBuilder, Tether};

/// Two pins are on opposite sides of a vertex if the cosine of their angle at it is under this.
const OPPOSITE: f64 = -0.7;
/// The most pins that may serve as a far one. Each costs a search of the cloth.
const FAR_PINS: usize = 8;

/// Tethers each vertex to two pins, since a single tether leaves a crease where the nearest pin changes.
pub fn add_tethers(scene: &Description, mesh: &Mesh, body: &Body, first: u32, coupled: &mut CoupledBuilder) {
    let pins: Vec<u32> = (0..body.slots).filter(|&index| body.weight(index as usize).is_pinned()).collect();
    if pins.is_empty() {
        return;
    }
    let mut routes = two_nearest(mesh, &pins);
    // Only a rigid body loads tethers fully. Under a grain, mass scaling frees them, and far ones scatter its bounce.
    if !scene.rigid.is_empty() {
        use_opposite_pins(mesh, &pins, &mut routes);
    }
    for (index, routes) in routes.into_iter().enumerate() {
        let tethers = routes.into_iter().flatten().filter(|_| !body.weight(index).is_pinned()).map(|route| {
            // The geodesic estimate can fall a little short where a surface curves, and a tether must be slack at rest.
            let straight = mesh.points[index].distance(mesh.points[route.source as usize]);
            Tether { pin: first + route.source, length: route.length.max(straight) }
        });
        coupled.tether(first + index as u32, tethers);
    }
}

/// Replaces each vertex's second nearest pin with one that is opposite the nearest, where there is one.
///
/// Cloth that is tethered to the near side alone is softest near its pins, and a ball rolls out of its middle.
fn use_opposite_pins(mesh: &Mesh, pins: &[u32], routes: &mut [[Option<Route>; 2]]) {
    let candidates = spread(mesh, pins);
    let chosen = Vec::from_iter(routes.iter().zip(&mesh.points).map(|(&[nearest, second], &point)| {
        let direction = |pin: u32| (mesh.points[pin as usize] - point).normalize_or_zero();
        let near = direction(nearest?.source);
        let cosine = |pin: u32| direction(pin).dot(near);
        let far = candidates.iter().copied().min_by(|&one, &other| cosine(one).total_cmp(&cosine(other)))?;
        (cosine(far) < OPPOSITE && cosine(second?.source) >= OPPOSITE).then_some(far)
    }));
    for far in candidates.into_iter().filter(|&far| chosen.contains(&Some(far))) {
        for ((own, &chosen), [route, _]) in routes.iter_mut().zip(&chosen).zip(two_nearest(mesh, &[far])) {
            if chosen == Some(far) && route.is_some() {
                // The near tether is projected last, so that the far one cannot drag the cloth sideways.
                *own = [route, own[0]];
            }
        }
    }
}

/// Pins that are far apart, by farthest-point sampling.
fn spread(mesh: &Mesh, pins: &[u32]) -> Vec<u32> {
    let mut taken = vec![pins[0]];
    while taken.len() < pins.len().min(FAR_PINS) {
        let point = |pin: u32| mesh.points[pin as usize];
        let room = |pin: u32| taken.iter().map(|&other| point(pin).distance(point(other))).fold(f64::MAX, f64::min);
        let farthest = pins.iter().copied().max_by(|&one, &other| room(one).total_cmp(&room(other)));
        taken.extend(farthest);
    }
    taken
}
