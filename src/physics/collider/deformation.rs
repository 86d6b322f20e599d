//! How a mesh collider changes shape over one step.
//!
//! Each point moves in a straight line from its place at the step's start to its place at the end, and so does each
//! corner of each box of the hierarchy. Such a box holds its triangles all the way, so one refit serves every substep.

use std::sync::Arc;

use glam::Vec3A;

use super::deformer::Deformer;
use super::hierarchy::{Hierarchy, Node};

/// The mesh of one or more colliders, with its change of shape in the step at hand.
#[derive(Clone, Debug)]
pub struct ColliderMesh {
    pub hierarchy: Arc<Hierarchy>,
    pub deformer: Option<Arc<Deformer>>,
    /// None if the mesh keeps its shape, and in the model itself, which belongs to no step.
    pub deformation: Option<Arc<Deformation>>,
}

#[derive(Debug)]
pub struct Deformation {
    pub points: Vec<Moving>,
    /// The lowest and the highest corner of each node's box.
    pub boxes: Vec<[Moving; 2]>,
    pub inverse_dt: f32,
    /// The greatest speed of any point.
    pub speed: f32,
}

/// A point at the start of the step, and how far it moves in the step.
#[derive(Clone, Copy, Debug)]
pub struct Moving {
    pub start: Vec3A,
    pub change: Vec3A,
}

impl Moving {
    fn between(start: [f32; 3], end: [f32; 3]) -> Self {
        Self { start: start.into(), change: Vec3A::from(end) - Vec3A::from(start) }
    }

    /// Its place after this share of the step.
    #[inline(always)]
    pub fn at(self, share: f32) -> Vec3A {
        self.start + self.change * share
    }
}

impl Deformation {
    /// `points` are those at the start of the step, and those at its end.
    pub fn new(hierarchy: &Hierarchy, points: [Vec<[f32; 3]>; 2], dt: f64) -> Self {
        let [early, late] = points.each_ref().map(|points| hierarchy.fitted_to(points));
        let corners =
            |(early, late): (Node, Node)| [Moving::between(early.min, late.min), Moving::between(early.max, late.max)];
        let [starts, ends] = points;
        let points = Vec::from_iter(starts.into_iter().zip(ends).map(|(start, end)| Moving::between(start, end)));
        let inverse_dt = (1.0 / dt) as f32;
        let speed = points.iter().map(|point| point.change.length()).fold(0.0, f32::max) * inverse_dt;
        Self { points, boxes: early.into_iter().zip(late).map(corners).collect(), inverse_dt, speed }
    }
}
