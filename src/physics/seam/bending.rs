//! Adds the hinges that cross a seam, so that sewn panels bend as one piece of cloth.
//!
//! The triangles round each stitch are laid out flat, as they will meet once it has closed. That fan gets the hinges that
//! the [same vertex of a single cloth](crate::physics::cloth::bending) would, less those that one panel already has.

use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3};

use crate::geometry::Mesh;
use crate::physics::ConstraintKind;
use crate::physics::cloth::angle_row;
use crate::physics::cloth::bending::{PlannedHinge, plan_hinges_at_hub};
use crate::scene::fabric::Fabric;
use crate::solver::schedule::PackedParameters;
use crate::world::CoupledBuilder;

/// A fan gets no hinges if laying it flat opens one of its triangles wider than this many radians.
const WIDEST: f64 = 0.95 * PI;

/// A triangle whose first corner is on a cloth's border, where a seam may continue the cloth.
#[derive(Clone, Copy)]
pub struct BorderTriangle {
    pub particles: [u32; 3],
    pub warp: DVec3,
    pub fabric: Fabric,
}

/// The triangles at each vertex on a cloth's border. `first` is the coupled number of its first vertex.
pub fn border_triangles(mesh: &Mesh, warps: &[DVec3], fabric: Fabric, first: u32) -> Vec<BorderTriangle> {
    let mut is_on_border = vec![false; mesh.points.len()];
    mesh.for_each_edge(|edge| edge.ends.iter().for_each(|&end| is_on_border[end as usize] |= edge.facing.len() == 1));
    let turns = |(&[a, b, c], &warp): (&[u32; 3], &DVec3)| [[a, b, c], [b, c, a], [c, a, b]].map(|own| (own, warp));
    let own = mesh.triangles.iter().zip(warps).flat_map(turns).filter(|([hub, ..], _)| is_on_border[*hub as usize]);
    own.map(|(triangle, warp)| BorderTriangle { particles: triangle.map(|vertex| first + vertex), warp, fabric })
        .collect()
}

/// Adds hinges at every stitch that has none of the `limp` particles.
pub fn add_hinges(coupled: &mut CoupledBuilder, limp: &BTreeSet<u32>) {
    let members = coupled.stitches.iter().flat_map(|stitch| stitch.slots.iter().map(|&slot| (slot, stitch.slots[0])));
    let first_of_stitch = BTreeMap::from_iter(members);
    let once_closed = |particle: u32| first_of_stitch.get(&particle).copied().unwrap_or(particle);

    // The triangles at each stitch. Those that gathering collapses are left out.
    let mut fans = BTreeMap::<u32, Vec<BorderTriangle>>::new();
    for triangle in std::mem::take(&mut coupled.border_triangles) {
        let [a, b, c] = triangle.particles.map(once_closed);
        if first_of_stitch.contains_key(&a) && a != b && b != c && c != a {
            fans.entry(a).or_default().push(triangle);
        }
    }
    for (hub, fan) in fans {
        if fan.iter().any(|triangle| limp.contains(&triangle.particles[0]) || triangle.fabric.bend[0] == 0.0) {
            continue;
        }
        let Some((fan, is_closed)) = in_order(fan, once_closed) else { continue };
        let Some((mesh, warps)) = laid_flat(&fan, is_closed, &coupled.positions) else { continue };
        let fabric = blend(&fan);
        let [over_spokes, through_hub] = plan_hinges_at_hub(&mesh, &warps, fabric.bend[0] / fabric.bend[1]);

        let particle = |corner: u32| fan[corner as usize / 3].particles[corner as usize % 3];
        // The particles that stand for the hub in the triangles at a corner's spoke. A spoke on the seam has two.
        let hubs = |corner: u32| {
            let own = mesh.triangles.iter().zip(&fan).filter(|(flat, _)| flat.contains(&mesh.vertex_at(corner)));
            BTreeSet::from_iter(own.map(|(_, triangle)| triangle.particles[0]))
        };
        let is_over_seam = |hinge: &&PlannedHinge| {
            let end = hinge.corners[usize::from(mesh.vertex_at(hinge.corners[0]) == 0)];
            // If both ends of the spine are stitches, the lower one adds the hinge.
            hubs(end).len() == 2 && first_of_stitch.get(&particle(end)).is_none_or(|&other| hub < other)
        };
        let crosses_seam = |hinge: &&PlannedHinge| hubs(hinge.corners[2]).is_disjoint(&hubs(hinge.corners[3]));
        for hinge in over_spokes.iter().filter(is_over_seam).chain(through_hub.iter().filter(crosses_seam)) {
            let [base, others @ ..] = hinge.corners.map(|corner| mesh.points[mesh.vertex_at(corner) as usize]);
            let squares: f64 = others.iter().map(|other| other.distance_squared(base)).sum();
            let rows = [PackedParameters::undamped((squares / 3.0).sqrt(), 0.0), angle_row(fabric, hinge, 0.0)];
            coupled.add(ConstraintKind::SeamHinge, hinge.corners.map(particle), &rows).ordered_count = 0;
        }
    }
}

/// Orders a fan so that each triangle's last corner is sewn to the second of the next, and says whether it closes.
/// None unless the triangles make one sheet, as they do not where three panels share an edge.
fn in_order(mut loose: Vec<BorderTriangle>, once_closed: impl Fn(u32) -> u32) -> Option<(Vec<BorderTriangle>, bool)> {
    let mut at_spoke = BTreeMap::<u32, Vec<usize>>::new();
    for (nth, triangle) in loose.iter().enumerate() {
        triangle.particles[1..].iter().for_each(|&end| at_spoke.entry(once_closed(end)).or_default().push(nth));
    }
    if at_spoke.values().any(|triangles| triangles.len() > 2) {
        return None;
    }
    let border = at_spoke.iter().find(|(_, triangles)| triangles.len() == 1).map(|(&spoke, _)| spoke);
    let mut spoke = border.unwrap_or(once_closed(loose[0].particles[1]));
    let mut is_placed = vec![false; loose.len()];
    let mut fan = Vec::new();
    while let Some(&nth) = at_spoke[&spoke].iter().find(|&&nth| !is_placed[nth]) {
        // Panels need not be wound alike.
        if once_closed(loose[nth].particles[1]) != spoke {
            loose[nth].particles.swap(1, 2);
        }
        is_placed[nth] = true;
        spoke = once_closed(loose[nth].particles[2]);
        fan.push(loose[nth]);
    }
    (fan.len() == loose.len()).then_some((fan, border.is_none()))
}

/// An ordered fan as a mesh in the XY plane, whose first vertex is the hub, and the warp of each triangle there. The
/// angles of a closed fan are scaled to make a whole turn.
fn laid_flat(fan: &[BorderTriangle], is_closed: bool, positions: &[DVec3]) -> Option<(Mesh, Vec<DVec3>)> {
    let arms = |triangle: &BorderTriangle| {
        let [hub, out, back] = triangle.particles.map(|particle| positions[particle as usize]);
        [out - hub, back - hub]
    };
    let whole: f64 = fan.iter().map(arms).map(|[out, back]| out.angle_between(back)).sum();
    let widening = if is_closed { TAU / whole } else { 1.0 };
    let heading = |angle: f64| DVec2::from_angle(angle).extend(0.0);
    let mut mesh = Mesh { points: vec![DVec3::ZERO, heading(0.0) * arms(&fan[0])[0].length()], ..Mesh::default() };
    let mut warps = Vec::new();
    let mut angle = 0.0;
    for (spoke, triangle) in (1..).zip(fan) {
        let [out, back] = arms(triangle);
        let across = back.reject_from(out).normalize();
        warps.push(heading(angle + triangle.warp.dot(across).atan2(triangle.warp.dot(out.normalize()))));
        angle += Some(out.angle_between(back) * widening).filter(|&own| own < WIDEST)?;
        if is_closed && spoke as usize == fan.len() {
            mesh.triangles.push([0, spoke, 1]);
        } else {
            mesh.triangles.push([0, spoke, spoke + 1]);
            mesh.points.push(heading(angle) * back.length());
        }
    }
    Some((mesh, warps))
}

/// The fabric of a fan. Panels on the two sides of a seam bend in series, so their compliances are averaged.
fn blend(fan: &[BorderTriangle]) -> Fabric {
    let mean = |of: &dyn Fn(&Fabric) -> f64| fan.iter().map(|own| of(&own.fabric)).sum::<f64>() / fan.len() as f64;
    Fabric {
        density: mean(&|fabric| fabric.density),
        bend: [0, 1].map(|thread| mean(&|fabric| fabric.bend[thread].recip()).recip()),
        damping: mean(&|fabric| fabric.damping),
        ..fan[0].fabric
    }
}
