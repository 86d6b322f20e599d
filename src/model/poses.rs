//! Where the colliders are in the course of a step.

use glam::{DAffine3, DQuat};

use super::{Model, Moment};
use crate::error::{Error, Result};
use crate::kernel::collide::{Drift, Surface};
use crate::text::grouped;

/// Where anything moves, every surface has a pose for every substep.
const MOST_POSES: usize = 100_000;

impl Model {
    pub fn has_moving_colliders(&self) -> bool {
        self.colliders.iter().any(|collider| collider.track.moves())
    }

    /// From where a collider started to where it is, so many seconds into the step that starts at `moment`.
    pub fn carriage(&self, collider: usize, moment: &Moment, seconds: f64) -> DAffine3 {
        let mut carriage = self.colliders[collider].track.carriage(moment.time() + seconds);
        if let Some(shift) = moment.shift.filter(|shift| shift.collider == collider) {
            carriage.translation += shift.from.lerp(shift.to, seconds / moment.settings.dt);
        }
        carriage
    }

    pub(super) fn require_poses(&self, substeps: u32) -> Result<()> {
        let count = self.surfaces.len();
        if substeps as usize * count <= MOST_POSES || !self.has_moving_colliders() {
            return Ok(());
        }
        let cause =
            format!("with colliders that move, substeps times colliders can be {} at most", grouped(MOST_POSES as u64));
        Err(Error::Input(format!(
            "{}: {cause}; use {} substeps",
            self.scene.place("time.substeps"),
            MOST_POSES / count
        )))
    }

    /// Every surface at the start of a step, and again at the end of each of its substeps.
    pub fn poses(&self, moment: &Moment) -> Result<Vec<Surface<f64>>> {
        let (substeps, h, count) = (moment.settings.substeps as usize, moment.settings.h(), self.surfaces.len());
        self.require_poses(moment.settings.substeps)?;
        let mut poses = self.surfaces.repeat(substeps + 1);
        for (number, collider) in self.colliders.iter().enumerate().filter(|(_, collider)| collider.track.moves()) {
            let mut last = self.carriage(number, moment, 0.0);
            for (nth, row) in poses.chunks_mut(count).enumerate() {
                let now = self.carriage(number, moment, nth as f64 * h);
                let turn = DQuat::from_mat3(&(now.matrix3 * last.matrix3.transpose()));
                let spin = (turn * turn.w.signum()).to_scaled_axis() / h;
                for surface in &mut row[collider.surfaces.clone()] {
                    let [from, to] = [last, now].map(|carriage| carriage.transform_point3(surface.centre.wide()));
                    (surface.centre, surface.axes) =
                        (to.into(), surface.axes.map(|axis| (now.matrix3 * axis.wide()).into()));
                    surface.drift = Some(Drift { velocity: ((to - from) / h).into(), spin: spin.into() });
                }
                last = now;
            }
        }
        Ok(poses)
    }
}
