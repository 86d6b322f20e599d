//! Skins and refits a mesh collider on the host, once for each step.

use std::sync::{Arc, Mutex, PoisonError};

use super::deformation::{ColliderMesh, Deformation};
use super::driven::{Driven, SkinPose};
use super::hierarchy::Hierarchy;
use super::kernel::Meshes;
use super::playback::Playback;
use crate::world::{Model, StepState};

/// Makes the [`Deformation`] of each step on the host.
#[derive(Debug)]
pub struct Deformer {
    pub playback: Playback,
    /// A backend asks for the same one many times.
    last: Mutex<Option<Made>>,
}

/// A deformation, with the start and the length of its step, and the poses that the caller had set.
#[derive(Debug)]
struct Made {
    step: [f64; 2],
    set: Option<[Arc<SkinPose>; 2]>,
    deformation: Arc<Deformation>,
}

impl Deformer {
    pub fn new(playback: Playback) -> Self {
        Self { playback, last: Mutex::default() }
    }

    fn over(
        &self,
        hierarchy: &Hierarchy,
        step_state: &StepState,
        set: Option<&[Arc<SkinPose>; 2]>,
    ) -> Arc<Deformation> {
        let step @ [_, dt] = [step_state.time(), step_state.settings.dt];
        let addresses = |poses: &[Arc<SkinPose>; 2]| poses.each_ref().map(Arc::as_ptr);
        let mut last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
        last.take_if(|made| made.step != step || made.set.as_ref().map(addresses) != set.map(addresses));
        let make = || {
            let points = self
                .playback
                .skinnings(step_state, set)
                .map(|skinning| Vec::from_iter(self.playback.rig.skin(&skinning).iter().map(|at| at.as_vec3().into())));
            Made { step, set: set.cloned(), deformation: Deformation::new(hierarchy, points, dt).into() }
        };
        last.get_or_insert_with(make).deformation.clone()
    }
}

impl Model {
    pub fn has_deforming_colliders(&self) -> bool {
        self.meshes.iter().any(|mesh| mesh.deformer.is_some())
    }

    /// The meshes as they move in the step that starts at `step_state`.
    pub fn meshes_over(&self, step_state: &StepState, driven: &Driven) -> Arc<Meshes> {
        if !self.has_deforming_colliders() {
            return self.meshes.clone();
        }
        let moving = |(number, mesh): (usize, &ColliderMesh)| {
            let over = |deformer: &Deformer| deformer.over(&mesh.hierarchy, step_state, driven.skins.get(&number));
            ColliderMesh { deformation: mesh.deformer.as_deref().map(over), ..mesh.clone() }
        };
        self.meshes.iter().enumerate().map(moving).collect()
    }
}
