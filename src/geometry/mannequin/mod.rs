//! A figure to dress: a closed mesh with a skeleton and a walk. It stands on y = 0 and faces along Z.

mod surface;
mod walk;

use glam::{DAffine3, DVec3, dvec3};

use super::rig::{Joint, RigNode};
use super::{Adjacency, Mesh, Rig};
use crate::math::Bounds;

/// The name of the mannequin's one clip.
pub const WALK: &str = "walk";

/// In metres, as are all lengths here.
pub const HEIGHT: f64 = 1.7;
/// The distance over which one part of the body flows into another.
const FILLET: f64 = 0.022;
/// A bone moves the skin that is at most this much farther from it than from the nearest bone.
const INFLUENCE: f64 = 0.035;

/// The bones of the trunk, and then those of the left limbs. The right limbs follow in the same order.
const PELVIS: usize = 0;
const CHEST: usize = 1;
const THIGH: usize = 2;
const SHIN: usize = 3;
const FOOT: usize = 4;
const ARM: usize = 5;
const FOREARM: usize = 6;
const LIMB_BONES: usize = 5;

/// Each bone's parent, and the point that it turns about.
const BONES: [(Option<usize>, DVec3); 7] = [
    (None, dvec3(0.0, 0.94, 0.0)),
    (Some(PELVIS), dvec3(0.0, 1.08, 0.0)),
    (Some(PELVIS), dvec3(0.088, 0.88, 0.0)),
    (Some(THIGH), dvec3(0.118, 0.485, 0.008)),
    (Some(SHIN), dvec3(0.142, 0.075, -0.018)),
    (Some(CHEST), dvec3(0.168, 1.365, -0.008)),
    (Some(ARM), dvec3(0.338, 1.143, -0.016)),
];

/// A part of the body: a cone with round ends, flattened from front to back.
#[derive(Clone, Copy)]
struct Part {
    bone: usize,
    ends: [DVec3; 2],
    radii: [f64; 2],
    /// Its depth over its width.
    depth: f64,
}

const fn part(bone: usize, [x, y, z, from]: [f64; 4], [u, v, w, to]: [f64; 4], depth: f64) -> Part {
    Part { bone, ends: [dvec3(x, y, z), dvec3(u, v, w)], radii: [from, to], depth }
}

/// The trunk and the left side. Each end is a point and a radius.
const PARTS: [Part; 14] = [
    part(PELVIS, [0.0, 0.945, -0.012, 0.15], [0.0, 1.06, 0.0, 0.112], 0.74),
    part(CHEST, [0.0, 1.12, 0.002, 0.112], [0.0, 1.275, 0.008, 0.142], 0.74),
    part(CHEST, [-0.125, 1.372, -0.012, 0.046], [0.125, 1.372, -0.012, 0.046], 1.1),
    part(CHEST, [0.0, 1.39, -0.016, 0.052], [0.0, 1.53, -0.002, 0.041], 1.0),
    part(CHEST, [0.0, 1.56, 0.022, 0.054], [0.0, 1.624, 0.004, 0.075], 1.16),
    part(THIGH, [0.088, 0.87, -0.004, 0.079], [0.118, 0.485, 0.008, 0.049], 1.06),
    part(SHIN, [0.118, 0.485, 0.008, 0.047], [0.125, 0.35, -0.012, 0.052], 1.0),
    part(SHIN, [0.125, 0.35, -0.012, 0.05], [0.142, 0.085, -0.018, 0.029], 1.0),
    part(FOOT, [0.142, 0.036, -0.03, 0.035], [0.152, 0.028, 0.13, 0.028], 1.0),
    part(FOOT, [0.142, 0.065, -0.008, 0.029], [0.15, 0.034, 0.085, 0.03], 1.0),
    part(ARM, [0.168, 1.365, -0.008, 0.047], [0.338, 1.143, -0.016, 0.034], 1.0),
    part(FOREARM, [0.338, 1.143, -0.016, 0.034], [0.375, 1.092, -0.012, 0.035], 1.0),
    part(FOREARM, [0.375, 1.092, -0.012, 0.034], [0.478, 0.955, 0.002, 0.024], 1.0),
    part(FOREARM, [0.497, 0.929, 0.006, 0.026], [0.55, 0.856, 0.014, 0.022], 1.45),
];

impl Part {
    /// About the signed distance from it.
    fn distance(&self, point: DVec3) -> f64 {
        let [from, to] = self.ends;
        let along = ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
        let away = (point - from.lerp(to, along)) / dvec3(1.0, 1.0, self.depth);
        away.length() - (self.radii[0] + (self.radii[1] - self.radii[0]) * along)
    }
}

/// The figure in its default pose, with its arms held out, and its rig. `spacing` is about the length of an edge.
pub fn build(spacing: f64) -> (Mesh, Rig) {
    let mirrored = |point: DVec3| dvec3(point.x.abs(), point.y, point.z);
    let distance = |point| PARTS.iter().map(|part| part.distance(mirrored(point))).fold(f64::MAX, smooth_min);
    let bounds = Bounds { min: dvec3(-0.6, -0.01, -0.15), max: dvec3(0.6, HEIGHT + 0.01, 0.18) };
    let mesh = surface::of(distance, bounds, spacing);

    let mut influences = Vec::new();
    for (vertex, &point) in (0..).zip(&mesh.points) {
        let mut distances = [f64::MAX; BONES.len()];
        PARTS.iter().for_each(|part| distances[part.bone] = distances[part.bone].min(part.distance(mirrored(point))));
        let least = distances.into_iter().fold(f64::MAX, f64::min);
        let mut weights = distances.map(|distance| (1.0 - (distance - least) / INFLUENCE).max(0.0).powi(2));
        // Where the thighs meet, neither may pull the skin its own way.
        let handed_over =
            weights[THIGH] * (1.0 - point.x.abs() / INFLUENCE).max(0.0) * (point.y - 0.7).clamp(0.0, 0.1) * 10.0;
        weights[THIGH] -= handed_over;
        weights[PELVIS] += handed_over;
        let total: f64 = weights.iter().sum();
        let each = weights.into_iter().enumerate().filter(|&(_, weight)| weight > 0.0);
        influences
            .extend(each.map(|(bone, weight)| (vertex, (on_side(bone, point.x) as u32, (weight / total) as f32))));
    }

    let mut rig = Rig {
        points: mesh.points.iter().map(|point| point.as_vec3()).collect(),
        influences: Adjacency::new(mesh.points.len(), influences.iter().copied()),
        ..Rig::default()
    };
    for (bone, side) in (0..BONES.len()).map(|bone| (bone, 1.0)).chain((THIGH..BONES.len()).map(|bone| (bone, -1.0))) {
        let pivot = |bone: usize| BONES[bone].1 * dvec3(side, 1.0, 1.0);
        let parent = BONES[bone].0;
        let from_parent = pivot(bone) - parent.map_or(DVec3::ZERO, pivot);
        rig.joints.push(Joint { node: rig.nodes.len(), node_from_bind: DAffine3::from_translation(-pivot(bone)) });
        rig.nodes.push(RigNode::at(parent.map(|parent| on_side(parent, side)), from_parent));
    }
    rig.skin_joints = (0..rig.joints.len()).collect();
    walk::add_to(&mut rig);
    (mesh, rig)
}

/// The number of a bone on the side of the body where `x` is. The left is where it is positive.
fn on_side(bone: usize, x: f64) -> usize {
    if bone >= THIGH && x < 0.0 { bone + LIMB_BONES } else { bone }
}

/// The lesser of two distances, with the crease between them filled in.
fn smooth_min(one: f64, other: f64) -> f64 {
    one.min(other) - (FILLET - (one - other).abs()).max(0.0).powi(2) / (4.0 * FILLET)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mannequin_is_closed_and_has_the_height_area_and_volume_of_a_person() {
        for spacing in [0.015, 0.025, 0.04] {
            let (mesh, _) = build(spacing);
            let litres = 1e3 * mesh.triangles.iter().map(|&triangle| mesh.volume_under(triangle)).sum::<f64>();
            assert_eq!(mesh.border_length(), 0.0);
            assert!((mesh.bounds().size().y - HEIGHT).abs() < 0.015, "{:?}", mesh.bounds());
            // Du Bois's formula, for a body as dense as water.
            let area = 0.007184 * litres.powf(0.425) * (100.0 * HEIGHT).powf(0.725);
            assert!(
                (40.0..70.0).contains(&litres) && (mesh.area() / area - 1.0).abs() < 0.15,
                "{litres}, {}",
                mesh.area()
            );
        }
    }

    #[test]
    fn the_walk_ends_as_it_starts_and_keeps_a_foot_on_the_floor() {
        let (_, rig) = build(0.04);
        let points_at =
            |share| rig.skin(&rig.skinning(rig.pose(0, share * rig.clips[0].duration()), DAffine3::IDENTITY));
        assert!(points_at(0.0).into_iter().zip(points_at(1.0)).all(|(first, last)| first.distance(last) < 1e-9));
        for nth in 0..50 {
            let lowest = Bounds::around(points_at(f64::from(nth) / 50.0)).min.y;
            assert!(lowest.abs() < 0.015, "{lowest} at {nth}");
        }
    }
}
