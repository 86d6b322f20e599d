//! The poses of the colliders in each substep of a step.

use glam::{DAffine3, DQuat};

use super::Collider;
use super::driven::Driven;
use super::kernel::{Surface, SurfaceVelocity};
use crate::error::{Error, Result};
use crate::text::grouped;
use crate::world::{Model, StepState};

/// The limit on substeps times surfaces: if any collider moves, every surface has a pose for every substep.
const MOST_POSES: usize = 100_000;

impl Model {
    pub fn has_moving_colliders(&self) -> bool {
        self.colliders.iter().any(Collider::moves)
    }

    /// The transform from a collider's starting pose to its pose `seconds` into the step that starts at `step_state`.
    pub fn world_from_start(&self, collider: usize, step_state: &StepState, seconds: f64) -> DAffine3 {
        let mut world_from_start = self.colliders[collider].track.world_from_start(step_state.time() + seconds);
        if let Some(shift) = step_state.shift.filter(|shift| shift.collider == collider) {
            world_from_start.translation += shift.from.lerp(shift.to, seconds / step_state.settings.dt);
        }
        world_from_start
    }

    /// The same, for a collider that the caller may have given a pose.
    pub fn driven_from_start(
        &self,
        collider: usize,
        step_state: &StepState,
        driven: &Driven,
        seconds: f64,
    ) -> DAffine3 {
        match driven.world_from_local(collider, seconds / step_state.settings.dt) {
            Some(pose) => pose * self.colliders[collider].track.world_from_local(0.0).inverse(),
            None => self.world_from_start(collider, step_state, seconds),
        }
    }

    pub fn require_poses(&self, substeps: u32) -> Result<()> {
        let count = self.surfaces.len();
        if substeps as usize * count <= MOST_POSES || !self.has_moving_colliders() {
            return Ok(());
        }
        let cause =
            format!("with colliders that move, substeps times colliders can be {} at most", grouped(MOST_POSES as u64));
        Err(Error::at(
            "time.substeps",
            format!("{cause}, and the scene takes {substeps}; use {} substeps", MOST_POSES / count),
        ))
    }

    /// Every surface at the start of a step, and again at the end of each of its substeps.
    pub fn poses(&self, step_state: &StepState, driven: &Driven) -> Result<Vec<Surface<f64>>> {
        let substeps = step_state.substeps as usize;
        let h = step_state.h();
        let count = self.surfaces.len();
        self.require_poses(step_state.substeps)?;
        let mut poses = self.surfaces.repeat(substeps + 1);
        for (nth, surface) in poses.iter_mut().enumerate() {
            surface.share = (nth / count) as f32 / substeps as f32;
        }
        for (number, collider) in self.colliders.iter().enumerate().filter(|(_, collider)| collider.track.moves()) {
            let mut last = self.driven_from_start(number, step_state, driven, 0.0);
            for (nth, row) in poses.chunks_mut(count).enumerate() {
                let now = self.driven_from_start(number, step_state, driven, nth as f64 * h);
                let turn = DQuat::from_mat3(&(now.matrix3 * last.matrix3.transpose()));
                let spin = (turn * turn.w.signum()).to_scaled_axis() / h;
                for surface in &mut row[collider.surfaces.clone()] {
                    let [from, to] = [last, now].map(|pose| pose.transform_point3(surface.centre.wide()));
                    surface.centre = to.into();
                    surface.axes = surface.axes.map(|axis| (now.matrix3 * axis.wide()).into());
                    surface.drift = Some(SurfaceVelocity { velocity: ((to - from) / h).into(), spin: spin.into() });
                }
                last = now;
            }
        }
        Ok(poses)
    }
}
