//! Where the gizmo's parts are on the screen, and what a drag of each one means.

use std::f64::consts::TAU;

use egui::{Pos2, Vec2};
use glam::DVec3;

use super::change::{Change, Mode};
use crate::app::viewport::{Pane, distance_to_segment};
use crate::scene::things::Thing;

/// The length of an arrow or the radius of a ring, and how near to one a press must be, in points of the screen.
const SIZE: f32 = 80.0;
const PICK_RADIUS: f32 = 9.0;
const RING_SEGMENTS: u32 = 64;
/// A ring is seen edge on if the cosine between its axis and the line of sight is below this.
const EDGE_ON: f64 = 0.4;

#[derive(Clone, Copy)]
pub struct Gizmo {
    pub thing: Thing,
    pub mode: Mode,
    /// Where the gizmo is drawn, and what the thing turns and scales about.
    pub pivot: DVec3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    /// The square that moves the thing across the view.
    Middle,
    /// The arrow along, or the ring about, the world's axis of this number.
    Arrow(usize),
    Ring(usize),
    /// The ring that faces the eye, and scales.
    Rim,
}

impl Gizmo {
    /// The parts that can be seen, each as a line on the screen. Where they overlap, the first is picked.
    pub fn parts(&self, pane: &Pane) -> Vec<(Part, Vec<Pos2>)> {
        let Some(middle) = pane.project(self.pivot) else { return Vec::new() };
        match self.mode {
            Mode::Move => {
                let arrow = |axis| Some((Part::Arrow(axis), vec![middle, middle + self.arrow(pane, axis)?]));
                std::iter::once((Part::Middle, vec![middle, middle])).chain((0..3).filter_map(arrow)).collect()
            }
            Mode::Turn => (0..3).map(|axis| (Part::Ring(axis), self.ring(pane, axis))).collect(),
            Mode::Scale => {
                let point = |nth| middle + Vec2::angled(TAU as f32 * nth as f32 / RING_SEGMENTS as f32) * SIZE;
                vec![(Part::Rim, (0..=RING_SEGMENTS).map(point).collect())]
            }
        }
    }

    pub fn part_at(&self, pane: &Pane, at: Pos2) -> Option<Part> {
        let gaps = self.parts(pane).into_iter().map(|(part, line)| {
            let gap = line.windows(2).map(|ends| distance_to_segment(at, ends[0], ends[1])).fold(f32::MAX, f32::min);
            // Every arrow starts in the middle.
            (part, if part == Part::Middle && gap < PICK_RADIUS { -1.0 } else { gap })
        });
        let nearest = gaps.filter(|(_, gap)| *gap < PICK_RADIUS).min_by(|one, other| one.1.total_cmp(&other.1));
        nearest.map(|(part, _)| part)
    }

    /// What a drag of a part between two points of the screen does, before any snapping.
    pub fn change(&self, part: Part, pane: &Pane, from: Pos2, to: Pos2) -> Change {
        let middle = pane.project(self.pivot).unwrap_or(from);
        match part {
            Part::Middle => Change::Move(pane.at_depth_of(self.pivot, to) - pane.at_depth_of(self.pivot, from)),
            Part::Arrow(axis) => {
                let lengths = self.arrow(pane, axis).map_or(0.0, |arrow| (to - from).dot(arrow) / arrow.length_sq());
                Change::Move(DVec3::AXES[axis] * self.reach(pane) * f64::from(lengths))
            }
            Part::Ring(axis) => {
                let axis = DVec3::AXES[axis];
                Change::Turn { axis, degrees: self.angle(pane, axis, from, to).to_degrees() }
            }
            Part::Rim => Change::Scale((to.distance(middle) / from.distance(middle).max(1.0)).into()),
        }
    }

    /// The gizmo's size in metres.
    fn reach(&self, pane: &Pane) -> f64 {
        pane.metres(SIZE, self.pivot)
    }

    fn to_eye(self, pane: &Pane) -> DVec3 {
        (pane.eye() - self.pivot).normalize_or(DVec3::Z)
    }

    /// An axis's arrow on the screen. None if the axis points at the eye.
    fn arrow(&self, pane: &Pane, axis: usize) -> Option<Vec2> {
        Some(pane.project(self.pivot + DVec3::AXES[axis] * self.reach(pane))? - pane.project(self.pivot)?)
            .filter(|arrow| arrow.length() > 2.0 * PICK_RADIUS)
    }

    /// The half of a ring that is nearer the eye, so that the three can be told apart; or all of one that faces the eye.
    fn ring(&self, pane: &Pane, axis: usize) -> Vec<Pos2> {
        let axis = DVec3::AXES[axis];
        let to_eye = self.to_eye(pane);
        let front = to_eye.reject_from_normalized(axis).normalize_or(axis.any_orthonormal_vector());
        let arc = if axis.dot(to_eye).abs() > 0.95 { TAU } else { TAU / 2.0 };
        let angles = (0..=RING_SEGMENTS).map(|nth| arc * (f64::from(nth) / f64::from(RING_SEGMENTS) - 0.5));
        let spokes = angles.map(|angle| front * angle.cos() + axis.cross(front) * angle.sin());
        spokes.filter_map(|spoke| pane.project(self.pivot + spoke * self.reach(pane))).collect()
    }

    /// The angle that a drag turns a ring by, in radians.
    fn angle(&self, pane: &Pane, axis: DVec3, from: Pos2, to: Pos2) -> f64 {
        let to_eye = self.to_eye(pane);
        if axis.dot(to_eye).abs() < EDGE_ON {
            // The pointer cannot go round such a ring, so it rolls the ring's near side along.
            let dragged = pane.at_depth_of(self.pivot, to) - pane.at_depth_of(self.pivot, from);
            return dragged.dot(axis.cross(to_eye).normalize()) / self.reach(pane);
        }
        // Each point is carried along the line of sight into the ring's plane.
        let [start, end] = [from, to].map(|at| {
            let offset = pane.in_plane(self.pivot, to_eye, at) - self.pivot;
            offset - to_eye * (offset.dot(axis) / to_eye.dot(axis))
        });
        start.cross(end).dot(axis).atan2(start.dot(end))
    }
}
