//! The poses and shapes that the caller has given to colliders. They replace those that follow from the time.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3, Vec3};

use crate::geometry::{Rig, Skinning};

/// Each value is given for the start of the step and for its end, and changes evenly in between.
#[derive(Clone, Debug, Default)]
pub struct Driven {
    /// By the number of the collider.
    pub poses: BTreeMap<usize, [(DVec3, DQuat); 2]>,
    /// By the number of the collider's mesh.
    pub skins: BTreeMap<usize, [Arc<SkinPose>; 2]>,
}

/// A [`Skinning`] that does not borrow from its rig.
#[derive(Debug)]
pub struct SkinPose {
    /// None for the rig's own.
    pub points: Option<Vec<Vec3>>,
    pub joints: Vec<DAffine3>,
}

impl Driven {
    /// A collider's pose after this share of the step, if it has been given one.
    pub fn world_from_local(&self, collider: usize, share: f64) -> Option<DAffine3> {
        let [from, to] = self.poses.get(&collider)?;
        Some(DAffine3::from_rotation_translation(from.1.slerp(to.1, share), from.0.lerp(to.0, share)))
    }

    /// Goes on to the next step, in which all holds still unless it is set again.
    pub fn end_step(&mut self) {
        self.poses.values_mut().for_each(|[from, to]| *from = *to);
        self.skins.values_mut().for_each(|[from, to]| from.clone_from(to));
    }
}

impl SkinPose {
    pub fn skinning<'a>(&self, rig: &'a Rig) -> Skinning<'a> {
        let points = self.points.clone().map_or(Cow::Borrowed(&rig.points[..]), Cow::Owned);
        Skinning { points, joints: self.joints.clone() }
    }
}

impl From<Skinning<'_>> for SkinPose {
    fn from(Skinning { points, joints }: Skinning) -> Self {
        Self { points: if let Cow::Owned(points) = points { Some(points) } else { None }, joints }
    }
}
