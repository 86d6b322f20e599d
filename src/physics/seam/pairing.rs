//! Decides which vertex on one side of a seam is sewn to which on the other.

use std::collections::BTreeSet;
use std::f64::consts::TAU;

use glam::{DMat3, DQuat, DVec2, DVec3};
use rstar::RTree;
use rstar::primitives::GeomWithData;

use crate::geometry::Polyline;

/// A seam's direction is chosen by a weighted vote. The cosine between its two sides has weight 1. The direction that
/// lays the panels side by side, each with the face up that it has now, has one of these weights. So panels that lie in
/// one plane, like a pattern on a table, may be turned by up to 154° in it. Otherwise the second vote only settles
/// sides that are nearly perpendicular.
const WEIGHT_IN_ONE_PLANE: f64 = 0.9;
const WEIGHT_OTHERWISE: f64 = 0.2;
/// Directions count as in a plane if the sine of their angle to it is less than this.
const IN_PLANE: f64 = 0.1;

/// One side of a seam. Its vertex numbers are indices into the positions.
pub struct Side {
    pub vertices: Vec<u32>,
    /// Whether the user gave them in this order.
    pub is_listed: bool,
    /// Whether they are a group that is in order along an open line.
    pub is_in_order: bool,
    /// The triangles that have any of the vertices, as they were before any cut.
    pub triangles: Vec<[u32; 3]>,
}

/// With `flip`, the second side runs the other way from the one that would be chosen.
pub fn pairs(mut sides: [Side; 2], flip: bool, positions: &[DVec3]) -> Vec<[u32; 2]> {
    if sides.iter().all(|side| side.is_listed) {
        if flip {
            sides[1].vertices.reverse();
        }
        return end_to_end(sides.map(|side| side.vertices));
    }
    let [Some(first), Some(mut second)] = sides.each_ref().map(Side::line) else {
        return by_nearness(sides.map(|side| side.vertices), positions);
    };
    if first.is_closed || second.is_closed {
        return round_a_loop([first, second], flip, positions);
    }
    if run_the_same_way([&first, &second], &sides, positions) == flip {
        second.vertices.reverse();
    }
    end_to_end([first.vertices, second.vertices])
}

impl Side {
    fn line(&self) -> Option<Polyline> {
        let as_given = || Polyline { vertices: self.vertices.clone(), is_closed: false };
        if self.is_in_order {
            return Some(as_given());
        }
        let found = Polyline::through(&BTreeSet::from_iter(self.vertices.iter().copied()), &self.triangles);
        found.or_else(|| self.is_listed.then(as_given))
    }

    fn normal(&self, positions: &[DVec3]) -> DVec3 {
        let corners = self.triangles.iter().map(|triangle| triangle.map(|corner| positions[corner as usize]));
        corners.map(|[a, b, c]| (b - a).cross(c - a)).sum::<DVec3>().normalize_or_zero()
    }
}

/// Pairs two lines in order from end to end. The one with more vertices is gathered: several may share a partner.
fn end_to_end(mut sides: [Vec<u32>; 2]) -> Vec<[u32; 2]> {
    sides.sort_by_key(Vec::len);
    let [short, long] = sides;
    let ratio = (short.len() - 1) as f64 / (long.len() - 1).max(1) as f64;
    long.iter().enumerate().map(|(nth, &each)| [each, short[(nth as f64 * ratio).round() as usize]]).collect()
}

fn centre(vertices: &[u32], positions: &[DVec3]) -> DVec3 {
    vertices.iter().map(|&vertex| positions[vertex as usize]).sum::<DVec3>() / vertices.len() as f64
}

/// The sum of the vertices' offsets from their centre, each times a weight that depends on its share of the way along.
fn moment(line: &Polyline, positions: &[DVec3], weight: impl Fn(f64) -> f64) -> DVec3 {
    let centre = centre(&line.vertices, positions);
    let steps = (line.vertices.len() - usize::from(!line.is_closed)).max(1) as f64;
    let weighted = |(nth, &vertex): (usize, &u32)| (positions[vertex as usize] - centre) * weight(nth as f64 / steps);
    line.vertices.iter().enumerate().map(weighted).sum()
}

fn run_the_same_way(lines: [&Polyline; 2], sides: &[Side; 2], positions: &[DVec3]) -> bool {
    let directions = lines.map(|line| moment(line, positions, |share| share).normalize_or_zero());
    let normals = sides.each_ref().map(|side| side.normal(positions));
    let gap = (centre(&lines[1].vertices, positions) - centre(&lines[0].vertices, positions)).normalize_or_zero();
    let in_one_plane = normals[0].cross(normals[1]).length() < IN_PLANE && gap.dot(normals[0]).abs() < IN_PLANE;

    // Two panels that lie side by side and face the same way wind along their common border in opposite directions.
    let side_by_side = -lines[0].winding(&sides[0].triangles) * lines[1].winding(&sides[1].triangles);
    let weight = if in_one_plane { WEIGHT_IN_ONE_PLANE * normals[0].dot(normals[1]) } else { WEIGHT_OTHERWISE };
    directions[0].dot(directions[1]) + weight * side_by_side >= 0.0
}

/// Pairs two lines of which one or both are loops. A loop takes the start and direction that twist the seam least.
fn round_a_loop(mut lines: [Polyline; 2], flip: bool, positions: &[DVec3]) -> Vec<[u32; 2]> {
    lines.sort_by_key(|line| line.is_closed);
    // A line's first Fourier terms give its best-fit ellipse. The phase that best aligns two has a closed form.
    let [[cos_a, sin_a], [cos_b, sin_b]] = lines
        .each_ref()
        .map(|line| [f64::cos, f64::sin].map(|wave| moment(line, positions, |share| wave(TAU * share))));
    let forwards = DVec2::new(cos_a.dot(cos_b) + sin_a.dot(sin_b), cos_a.dot(sin_b) - sin_a.dot(cos_b));
    let backwards = DVec2::new(cos_a.dot(cos_b) - sin_a.dot(sin_b), cos_a.dot(sin_b) + sin_a.dot(cos_b));
    let is_backwards = (backwards.length() > forwards.length()) != flip;
    let phase = if is_backwards { backwards } else { forwards }.to_angle() / TAU;

    let [mut fixed, mut turned] = lines;
    let count = turned.vertices.len();
    turned.vertices.rotate_left((phase.rem_euclid(1.0) * count as f64).round() as usize % count);
    turned.vertices.push(turned.vertices[0]);
    if is_backwards {
        turned.vertices.reverse();
    }
    if fixed.is_closed {
        fixed.vertices.push(fixed.vertices[0]);
    }
    end_to_end([fixed.vertices, turned.vertices])
}

/// Pairs sides that are not lines, and so have no order. They are laid on each other, centre on centre and with their
/// long axes in line, and each vertex of the larger takes the nearest of the other.
fn by_nearness(mut sides: [Vec<u32>; 2], positions: &[DVec3]) -> Vec<[u32; 2]> {
    sides.sort_by_key(Vec::len);
    let [few, many] = sides.each_ref().map(|side| {
        let centre = centre(side, positions);
        let offsets = || side.iter().map(|&vertex| positions[vertex as usize] - centre);
        let size = offsets().map(DVec3::length).fold(1e-12, f64::max);
        Vec::from_iter(offsets().map(|offset| offset / size))
    });
    let turn = match (long_axis(&many), long_axis(&few)) {
        (Some(from), Some(to)) => DQuat::from_rotation_arc_colinear(from, to),
        _ => DQuat::IDENTITY,
    };
    let targets = few.iter().zip(&sides[0]).map(|(point, &vertex)| GeomWithData::new(point.to_array(), vertex));
    let tree = RTree::bulk_load(targets.collect());
    let nearest = |point: DVec3| tree.nearest_neighbor((turn * point).to_array()).expect("no side is empty").data;
    many.into_iter().zip(&sides[1]).map(|(point, &vertex)| [vertex, nearest(point)]).collect()
}

/// The principal axis of points about the origin, by power iteration. None unless it has two thirds of their variance.
fn long_axis(points: &[DVec3]) -> Option<DVec3> {
    let covariance: DMat3 = points.iter().map(|&p| DMat3::from_cols(p * p.x, p * p.y, p * p.z)).sum();
    let farthest = points.iter().copied().max_by(|a, b| a.length().total_cmp(&b.length()))?;
    let axis = (0..32).try_fold(farthest, |axis, _| (covariance * axis).try_normalize())?;
    let variance: f64 = points.iter().map(|point| point.length_squared()).sum();
    (axis.dot(covariance * axis) > variance * 2.0 / 3.0).then_some(axis)
}
