//! How a mesh collider changes shape over one step.
//!
//! Each point moves in a straight line from its place at the step's start to its place at the end, and so does each
//! corner of each box of the hierarchy. Such a box holds its triangles all the way, so one refit serves every substep.

use std::sync::{Arc, Mutex, PoisonError};

use glam::Vec3A;

use super::hierarchy::{Hierarchy, Node};
use super::kernel::Meshes;
use super::playback::Playback;
use crate::world::{Model, StepState};

/// The mesh of one or more colliders, with its change of shape in the step at hand.
#[derive(Clone, Debug)]
pub struct ColliderMesh {
    pub hierarchy: Arc<Hierarchy>,
    pub deformer: Option<Arc<Deformer>>,
    /// None if the mesh keeps its shape, and in the model itself, which belongs to no step.
    pub deformation: Option<Arc<Deformation>>,
}

/// Makes the [`Deformation`] of each step on the host.
#[derive(Debug)]
pub struct Deformer {
    pub playback: Playback,
    /// The last one made, with its step's start and length. A backend asks for it many times.
    last: Mutex<Option<([f64; 2], Arc<Deformation>)>>,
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

impl Deformer {
    pub fn new(playback: Playback) -> Self {
        Self { playback, last: Mutex::default() }
    }

    fn over(&self, hierarchy: &Hierarchy, time: f64, dt: f64) -> Arc<Deformation> {
        let mut last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
        last.take_if(|(step, _)| *step != [time, dt]);
        let make = || {
            let points_at = |time| Vec::from_iter(self.playback.points_at(time).iter().map(|at| at.as_vec3().into()));
            ([time, dt], Arc::new(Deformation::new(hierarchy, [time, time + dt].map(points_at), dt)))
        };
        last.get_or_insert_with(make).1.clone()
    }
}

impl Model {
    pub fn has_deforming_colliders(&self) -> bool {
        self.meshes.iter().any(|mesh| mesh.deformer.is_some())
    }

    /// The meshes as they move in the step that starts at `step_state`.
    pub fn meshes_over(&self, step_state: &StepState) -> Arc<Meshes> {
        if !self.has_deforming_colliders() {
            return self.meshes.clone();
        }
        let moving = |mesh: &ColliderMesh| {
            let over = |deformer: &Deformer| deformer.over(&mesh.hierarchy, step_state.time(), step_state.settings.dt);
            ColliderMesh { deformation: mesh.deformer.as_deref().map(over), ..mesh.clone() }
        };
        self.meshes.iter().map(moving).collect()
    }
}
