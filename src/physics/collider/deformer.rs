//! Skins and refits a mesh collider on the host, once for each step.

use std::sync::{Arc, Mutex, PoisonError};

use super::deformation::{ColliderMesh, Deformation};
use super::hierarchy::Hierarchy;
use super::kernel::Meshes;
use super::playback::Playback;
use crate::world::{Model, StepState};

/// Makes the [`Deformation`] of each step on the host.
#[derive(Debug)]
pub struct Deformer {
    pub playback: Playback,
    /// The last one made, with its step's start and length. A backend asks for it many times.
    last: Mutex<Option<([f64; 2], Arc<Deformation>)>>,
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
