//! How a collider moves. Unless the caller moves it, its pose follows from the time alone.

use glam::{DAffine3, DMat3, DQuat, DVec3};

use crate::error::Result;
use crate::physics::ease;
use crate::scene;
use crate::world::BuildContext;
use crate::world::shape::rotation;

/// A collider's motion: its keyframes, plus a constant velocity and spin.
#[derive(Clone, Debug)]
pub struct Track {
    /// The keyframes: a time in seconds, a position, and a rotation in degrees about each axis. The first is at time 0.
    keys: Vec<(f64, DVec3, DVec3)>,
    loops: bool,
    eases: bool,
    velocity: DVec3,
    spin: DVec3,
    is_kinematic: bool,
    /// How far the caller has moved the collider. None if the caller may not move it.
    pub offset: Option<DVec3>,
}

impl Track {
    pub fn new(context: &BuildContext, keys: &scene::Collider, offset: Option<DVec3>) -> Result<Self> {
        let mut track = Self {
            keys: vec![(0.0, keys.position.into(), keys.rotation.into())],
            offset,
            is_kinematic: keys.kinematic,
            loops: keys.r#loop,
            eases: keys.ease,
            velocity: keys.velocity.into(),
            spin: keys.spin.map(f64::to_radians).into(),
        };
        for (nth, key) in keys.keyframes.iter().enumerate() {
            let (time, position, turn) = track.keys[track.keys.len() - 1];
            if nth > 0 && key.time <= time {
                let cause = format!("a keyframe's `time` must be after the last one's, {time}");
                return Err(context.error(&format!("keyframes.{nth}"), cause));
            }
            track.keys.pop_if(|_| key.time == 0.0);
            let position = key.position.map_or(position, DVec3::from);
            track.keys.push((key.time, position, key.rotation.map_or(turn, DVec3::from)));
        }
        let [first, last] = [0, track.keys.len() - 1].map(|nth| pose(track.keys[nth].1, track.keys[nth].2));
        if track.loops && !first.abs_diff_eq(last, 1e-9) {
            let fix = "end them where they start, or write `loop = false`";
            let cause = format!("these keyframes would jump each time that they loop; {fix}");
            return Err(context.error("keyframes", cause));
        }
        Ok(track)
    }

    pub fn moves(&self) -> bool {
        self.is_kinematic
            || self.offset.is_some()
            || self.keys.len() > 1
            || self.velocity != DVec3::ZERO
            || self.spin != DVec3::ZERO
    }

    /// The times of the keyframes, in seconds. Sampling the pose at these shows where the collider goes.
    pub fn keyframe_times(&self) -> impl Iterator<Item = f64> {
        self.keys.iter().map(|key| key.0)
    }

    /// It holds still before time 0, in the pre-roll.
    pub fn world_from_local(&self, time: f64) -> DAffine3 {
        let time = time.max(0.0);
        let end = self.keys[self.keys.len() - 1].0;
        let now = if self.loops && end > 0.0 { time % end } else { time };
        let next = self.keys.partition_point(|key| key.0 <= now);
        let [from, to] = [next.saturating_sub(1), next.min(self.keys.len() - 1)].map(|nth| self.keys[nth]);
        let duration = to.0 - from.0;
        let share = if self.eases || to.0 == from.0 { ease(now - from.0, duration) } else { (now - from.0) / duration };
        let keyed = pose(from.1 + (to.1 - from.1) * share, from.2 + (to.2 - from.2) * share);
        let spun = DMat3::from_quat(DQuat::from_scaled_axis(self.spin * time));
        DAffine3::from_mat3_translation(spun * keyed.matrix3, keyed.translation + self.velocity * time)
    }

    /// The transform from the collider's starting pose to its pose at `time`, with the caller's offset.
    pub fn world_from_start(&self, time: f64) -> DAffine3 {
        let mut world_from_start = self.world_from_local(time) * self.world_from_local(0.0).inverse();
        world_from_start.translation += self.offset.unwrap_or_default();
        world_from_start
    }
}

fn pose(position: DVec3, degrees: DVec3) -> DAffine3 {
    DAffine3::from_mat3_translation(rotation(degrees.into()), position)
}
