//! What deforms a mesh: morph targets, and then linear blend skinning by a tree of nodes.

use std::borrow::Cow;

use glam::{DAffine3, DQuat, DVec3, Vec3};

use super::Adjacency;
use super::clip::{Clip, Property, rotation_of};

/// A mesh's skeleton, skin, morph targets and animation clips, as read from a glTF file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rig {
    /// Each comes after its parent.
    pub(crate) nodes: Vec<RigNode>,
    pub(crate) joints: Vec<Joint>,
    /// The joints that a program can set, in its order. Any others carry the parts of a file that have no skin.
    pub(crate) skin_joints: Vec<usize>,
    /// The mesh's vertices in the bind pose.
    pub(crate) points: Vec<Vec3>,
    /// For each vertex, its joints and their weights, which sum to 1.
    pub(crate) influences: Adjacency<(u32, f32)>,
    pub(crate) targets: Vec<MorphTarget>,
    pub(crate) clips: Vec<Clip>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RigNode {
    pub parent: Option<usize>,
    /// A transform that no clip changes, which acts after `rest`.
    pub fixed: DAffine3,
    pub rest: Transform,
}

/// A node as it moves vertices. One that carries a mesh with no skin is a joint too.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Joint {
    pub node: usize,
    pub node_from_bind: DAffine3,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MorphTarget {
    pub rest_weight: f64,
    /// The vertices that it moves, and how far at a weight of 1.
    pub shifts: Vec<(u32, Vec3)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    pub translation: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
}

/// The value of all that a clip can set, at one moment.
#[derive(Clone, Debug)]
pub struct Pose<'a> {
    transforms: Vec<Transform>,
    weights: Vec<f64>,
    points: Cow<'a, [Vec3]>,
}

/// What skinning needs of a pose.
pub struct Skinning<'a> {
    /// The morphed vertices. They are borrowed if they are the rig's own.
    pub points: Cow<'a, [Vec3]>,
    pub joints: Vec<DAffine3>,
}

impl RigNode {
    /// A node that is only moved from its parent.
    pub fn at(parent: Option<usize>, translation: DVec3) -> Self {
        let rest = Transform { translation, rotation: DQuat::IDENTITY, scale: DVec3::ONE };
        Self { parent, fixed: DAffine3::IDENTITY, rest }
    }
}

impl Rig {
    /// A rig with no clip, whose joints leave the points where they are. Each influence is a vertex, a joint and a weight.
    pub(crate) fn of_skin(points: &[DVec3], influences: &[(u32, (u32, f32))]) -> Self {
        let joints = influences.iter().map(|(_, (joint, _))| *joint as usize + 1).max().unwrap_or(0);
        Self {
            nodes: vec![RigNode::at(None, DVec3::ZERO)],
            joints: vec![Joint { node: 0, node_from_bind: DAffine3::IDENTITY }; joints],
            skin_joints: (0..joints).collect(),
            points: points.iter().map(|point| point.as_vec3()).collect(),
            influences: Adjacency::new(points.len(), influences.iter().copied()),
            ..Self::default()
        }
    }

    /// The rig of a mesh with no skin: one joint that holds still, and that no program sets.
    pub(crate) fn unskinned(points: &[DVec3]) -> Self {
        let influences = Vec::from_iter((0..points.len() as u32).map(|vertex| (vertex, (0, 1.0))));
        Self { skin_joints: Vec::new(), ..Self::of_skin(points, &influences) }
    }

    /// The rig of a point cache, which is its one clip.
    pub(crate) fn of_frames(points: &[DVec3], frames: Vec<Vec<Vec3>>, frames_a_second: f64) -> Self {
        Self { clips: vec![Clip { frames, frames_a_second, ..Clip::default() }], ..Self::unskinned(points) }
    }

    /// The default pose, in which no clip plays.
    pub(crate) fn rest(&self) -> Pose<'_> {
        Pose {
            transforms: self.nodes.iter().map(|node| node.rest).collect(),
            weights: self.targets.iter().map(|target| target.rest_weight).collect(),
            points: Cow::Borrowed(&self.points),
        }
    }

    pub(crate) fn pose(&self, clip: usize, time: f64) -> Pose<'_> {
        let mut pose = self.rest();
        for channel in &self.clips[clip].channels {
            let value = channel.value_at(time);
            match channel.property {
                Property::Translation(node) => pose.transforms[node].translation = value.truncate(),
                Property::Rotation(node) => pose.transforms[node].rotation = rotation_of(value),
                Property::Scale(node) => pose.transforms[node].scale = value.truncate(),
                Property::Weight(target) => pose.weights[target] = value.x,
            }
        }
        Pose { points: self.clips[clip].points_at(time).map_or(pose.points, Cow::Owned), ..pose }
    }

    /// `outer` acts after every joint.
    pub(crate) fn skinning<'a>(&self, pose: Pose<'a>, outer: DAffine3) -> Skinning<'a> {
        let Pose { transforms, weights, mut points } = pose;
        for (target, weight) in self.targets.iter().zip(weights).filter(|(_, weight)| *weight != 0.0) {
            let points = points.to_mut();
            target.shifts.iter().for_each(|&(vertex, shift)| points[vertex as usize] += shift * weight as f32);
        }
        let mut placed: Vec<DAffine3> = Vec::with_capacity(self.nodes.len());
        for (node, Transform { translation, rotation, scale }) in self.nodes.iter().zip(transforms) {
            let own = node.fixed * DAffine3::from_scale_rotation_translation(scale, rotation, translation);
            placed.push(node.parent.map_or(outer, |parent| placed[parent]) * own);
        }
        Skinning { points, joints: self.joints.iter().map(|joint| placed[joint.node] * joint.node_from_bind).collect() }
    }

    pub(crate) fn skin(&self, Skinning { points, joints }: &Skinning) -> Vec<DVec3> {
        let skinned = |(vertex, point): (u32, &Vec3)| {
            let moved = |&(joint, weight): &(u32, f32)| {
                joints[joint as usize].transform_point3(point.as_dvec3()) * f64::from(weight)
            };
            self.influences.of(vertex).iter().map(moved).sum()
        };
        (0..).zip(points.iter()).map(skinned).collect()
    }

    /// Keeps only these vertices, in this order.
    pub(crate) fn renumbered(self, kept: &[u32]) -> Self {
        let mut numbers = vec![None; self.points.len()];
        (0..).zip(kept).for_each(|(new, &old)| numbers[old as usize] = Some(new));
        let influences =
            (0..).zip(kept).flat_map(|(new, &old)| self.influences.of(old).iter().map(move |&each| (new, each)));
        let shift = |(old, shift): (u32, Vec3)| Some((numbers[old as usize]?, shift));
        let target =
            |old: MorphTarget| MorphTarget { shifts: old.shifts.into_iter().filter_map(shift).collect(), ..old };
        Self {
            points: kept.iter().map(|&old| self.points[old as usize]).collect(),
            influences: Adjacency::new(kept.len(), influences),
            targets: self.targets.into_iter().map(target).collect(),
            ..self
        }
    }
}

impl Pose<'_> {
    /// The pose that is this share of the way to another. Joints turn, so limbs keep their length.
    pub fn blended(mut self, other: &Self, share: f64) -> Self {
        for (own, other) in self.transforms.iter_mut().zip(&other.transforms) {
            own.translation = own.translation.lerp(other.translation, share);
            own.rotation = own.rotation.slerp(other.rotation, share);
            own.scale = own.scale.lerp(other.scale, share);
        }
        self.weights.iter_mut().zip(&other.weights).for_each(|(own, other)| *own += (other - *own) * share);
        if self.points != other.points {
            let points = self.points.to_mut().iter_mut().zip(other.points.iter());
            points.for_each(|(own, other)| *own += (*other - *own) * share as f32);
        }
        self
    }
}
