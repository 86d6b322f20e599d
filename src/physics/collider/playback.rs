//! Plays a clip or a point cache on a mesh collider. Its shape follows from the time alone.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};

use super::driven::SkinPose;
use crate::error::Result;
use crate::geometry::{Mesh, Rig, Skinning};
use crate::physics::ease;
use crate::scene::collider::FRAMES_A_SECOND;
use crate::scene::{self, ClipName, MeshArrays, MeshSource};
use crate::text::{counted, grouped};
use crate::world::{BuildContext, StepState};

/// A clip travels, and so goes on from where it ends, if its last pose is its first moved by this many times the
/// difference in shape between the two.
const LEAST_TRAVEL: f64 = 3.0;
/// The number of spans in which a clip is sampled, to find its greatest speed.
const SPEED_SAMPLES: u32 = 16;
const MOST_JOINTS: u32 = 1 << 16;
/// How far the weights of a vertex may be from summing to 1. Weights that were stored in bytes are within this.
const WEIGHT_ROUNDING: f32 = 0.01;

/// A clip, with how it is played.
#[derive(Debug)]
pub struct Playback {
    pub rig: Arc<Rig>,
    /// None if it stands in its default pose until a program sets another.
    clip: Option<usize>,
    /// The collider's `fit` and `scale`.
    pub local_from_rig: DAffine3,
    speed: f64,
    /// The time before step 0 in which it eases from the default pose into the clip's first.
    lead_in: f64,
    repeat: Option<Repeat>,
}

/// How one cycle joins the next. Times are the clip's own.
#[derive(Clone, Copy, Debug)]
struct Repeat {
    period: f64,
    /// How far each cycle is from the one before.
    travel: DVec3,
    /// The time that a cycle takes to fade in over the last pose. A jump would throw off whatever the figure wears.
    fade: f64,
}

impl Playback {
    /// None if the collider keeps its shape. `mesh` is in the default pose, before it is resized.
    pub fn new(
        context: &mut BuildContext,
        keys: &scene::Collider,
        mesh: &Mesh,
        generated: Option<Rig>,
        local_from_rig: DAffine3,
    ) -> Result<Option<Self>> {
        let arrays = if let Some(MeshSource::Arrays(arrays)) = &keys.mesh { Some(&**arrays) } else { None };
        let frames = arrays.map_or(&[][..], |arrays| &arrays.frames);
        if keys.fps.is_some() && frames.is_empty() {
            context.warn("fps", "`fps` does nothing, since the collider has no `cache`");
        }
        let has_skin = arrays.is_some_and(|arrays| !(arrays.joints.is_empty() && arrays.weights.is_empty()));
        if has_skin && !(keys.deformable && keys.animation.is_none() && frames.is_empty()) {
            let cause = "a mesh with `joints` must be `deformable`, and have no `animation` or `frames`";
            return Err(context.error("mesh.joints", cause));
        }
        let known_rig = generated.map(Arc::new).or_else(|| arrays?.rig.clone());
        let (rig, clip) = match (&keys.animation, frames) {
            _ if keys.cache.is_some() && keys.mesh.is_none() => {
                return Err(
                    context.error("cache", "a `cache` moves the vertices of a `mesh` file, and this collider has none")
                );
            }
            (Some(_), [_, ..]) => return Err(context.error("cache", "give `animation` or `cache`, but not both")),
            (Some(name), []) => {
                let rig = known_rig.unwrap_or_default();
                let clip = find_clip(&rig, name).map_err(|cause| context.error("animation", cause))?;
                (rig, Some(clip))
            }
            (None, [_, ..]) => {
                (rig_of_frames(context, mesh, frames, keys.fps.unwrap_or(FRAMES_A_SECOND))?.into(), Some(0))
            }
            (None, []) if keys.cache.is_some() => {
                let cause = "this names a file; give the mesh's `frames`, or load the scene as a `Scene`";
                return Err(context.error("cache", cause));
            }
            (None, []) => {
                if keys.speed.is_some() {
                    context.warn("speed", "`speed` does nothing, since the collider has no `animation` or `cache`");
                }
                match arrays.filter(|_| has_skin) {
                    _ if !keys.deformable => return Ok(None),
                    Some(arrays) => (rig_of_skin(context, mesh, arrays)?.into(), None),
                    None => (known_rig.unwrap_or_else(|| Rig::unskinned(&mesh.points).into()), None),
                }
            }
        };
        if rig.points.len() != mesh.points.len() {
            return Err(context.error("mesh.rig", "this rig is for a mesh with another number of vertices"));
        }
        let speed = keys.speed.unwrap_or(1.0);
        let lead_in = context.scene.time.figure_lead_in();
        let mut playback = Self { rig, clip, local_from_rig, speed, lead_in, repeat: None };
        let Some(clip) = clip else { return Ok(Some(playback)) };
        let period = playback.rig.clips[clip].duration();
        let times = (0..=SPEED_SAMPLES).map(|nth| period * f64::from(nth) / f64::from(SPEED_SAMPLES));
        let samples = Vec::from_iter(times.map(|time| playback.points_in_clip(clip, time)));
        if !samples.iter().flatten().all(|point| point.abs().cmplt(DVec3::splat(1e12)).all()) {
            return Err(context.error("", "the animation takes the mesh farther than 1e12 m; export it again"));
        }
        playback.repeat = (keys.r#loop && period > 0.0).then(|| Repeat::of(period, &samples));
        Ok(Some(playback))
    }

    pub fn skinning(&self, time: f64) -> Skinning<'_> {
        let Self { rig, clip: Some(clip), .. } = self else { return self.rest() };
        let now = time * self.speed;
        let (pose, moved) = match self.repeat {
            _ if time < 0.0 => {
                let share = ease((time + self.lead_in).max(0.0), self.lead_in);
                (rig.rest().blended(&rig.pose(*clip, 0.0), share), DVec3::ZERO)
            }
            Some(Repeat { period, travel, fade }) if now > period => {
                let cycles = (now / period).floor();
                let within = now - cycles * period;
                let share = ease(within, fade);
                (rig.pose(*clip, period).blended(&rig.pose(*clip, within), share), travel * (cycles - 1.0 + share))
            }
            _ => (rig.pose(*clip, now), DVec3::ZERO),
        };
        rig.skinning(pose, DAffine3::from_translation(moved) * self.local_from_rig)
    }

    pub fn rest(&self) -> Skinning<'_> {
        self.rig.skinning(self.rig.rest(), self.local_from_rig)
    }

    /// The poses at the start of a step and at its end: those that the caller has `set`, or else the clip's.
    pub fn skinnings(&self, step_state: &StepState, set: Option<&[Arc<SkinPose>; 2]>) -> [Skinning<'_>; 2] {
        match set {
            Some(poses) => poses.each_ref().map(|pose| pose.skinning(&self.rig)),
            None => [0.0, step_state.settings.dt].map(|seconds| self.skinning(step_state.time() + seconds)),
        }
    }

    /// The mesh's vertices at a time, in the collider's own frame.
    pub fn points_at(&self, time: f64) -> Vec<DVec3> {
        self.rig.skin(&self.skinning(time))
    }

    fn points_in_clip(&self, clip: usize, time: f64) -> Vec<DVec3> {
        self.rig.skin(&self.rig.skinning(self.rig.pose(clip, time), self.local_from_rig))
    }
}

impl Repeat {
    /// `samples` are the vertices at even times, from the clip's start to its end.
    fn of(period: f64, samples: &[Vec<DVec3>]) -> Self {
        let farthest = |one: &[DVec3], other: &[DVec3], apart: DVec3| {
            one.iter().zip(other).map(|(one, other)| (*other - *one).distance(apart)).fold(0.0, f64::max)
        };
        let (first, last) = (&samples[0], &samples[samples.len() - 1]);
        let mean = first.iter().zip(last).map(|(first, last)| *last - *first).sum::<DVec3>() / first.len() as f64;
        let travel = if mean.length() > LEAST_TRAVEL * farthest(first, last, mean) { mean } else { DVec3::ZERO };
        let strides = samples.windows(2).map(|pair| farthest(&pair[0], &pair[1], DVec3::ZERO));
        let speed = strides.fold(f64::MIN_POSITIVE, f64::max) / (period / f64::from(SPEED_SAMPLES));
        // At its fastest, an ease goes at 1.5 times its mean speed.
        Self { period, travel, fade: (1.5 * farthest(first, last, travel) / speed).min(period) }
    }
}

fn find_clip(rig: &Rig, wanted: &ClipName) -> Result<usize, String> {
    let names = Vec::from_iter(rig.clips.iter().map(|clip| clip.name.as_deref().unwrap_or_default()));
    let found = wanted.find(&names);
    let wanted = match wanted {
        ClipName::Name(name) => format!("`{name}`"),
        ClipName::Number(number) => number.to_string(),
    };
    let listed = |(number, name): (usize, &&str)| match *name {
        "" => format!("{number} (with no name)"),
        name => format!("{number} `{name}`"),
    };
    found.ok_or_else(|| match names.len() {
        0 => format!("there is no clip {wanted}: this mesh has none; export a glTF file with its animation"),
        _ => format!(
            "there is no clip {wanted}; the mesh has {}",
            Vec::from_iter(names.iter().enumerate().map(listed)).join(", ")
        ),
    })
}

fn rig_of_frames(context: &BuildContext, mesh: &Mesh, frames: &[Vec<[f32; 3]>], rate: f64) -> Result<Rig> {
    for (nth, frame) in frames.iter().enumerate() {
        let wrong = |cause| Err(context.error(&format!("mesh.frames.{nth}"), cause));
        if frame.len() != mesh.points.len() {
            let has = counted(frame.len(), "point", "points");
            return wrong(format!("this frame has {has}, and the mesh has {}", grouped(mesh.points.len() as u64)));
        } else if !frame.as_flattened().iter().all(|number| number.is_finite()) {
            return wrong("a position must be finite".into());
        }
    }
    let frames = frames.iter().map(|frame| frame.iter().copied().map(Vec3::from).collect()).collect();
    Ok(Rig::of_frames(&mesh.points, frames, rate))
}

fn rig_of_skin(context: &BuildContext, mesh: &Mesh, MeshArrays { joints, weights, .. }: &MeshArrays) -> Result<Rig> {
    for (key, count) in [("mesh.joints", joints.len()), ("mesh.weights", weights.len())] {
        if count != mesh.points.len() {
            return Err(context.error(key, "there must be one entry for each of `positions`"));
        }
    }
    let mut influences = Vec::new();
    for (vertex, (joints, weights)) in (0..).zip(joints.iter().zip(weights)) {
        let sum: f32 = weights.iter().sum();
        if !(weights.iter().all(|&weight| weight >= 0.0) && (sum - 1.0).abs() <= WEIGHT_ROUNDING) {
            return Err(context.error(&format!("mesh.weights.{vertex}"), "weights must be 0 or more, and sum to 1"));
        } else if joints.iter().any(|&joint| joint >= MOST_JOINTS) {
            let cause = format!("a joint's number must be under {}", grouped(MOST_JOINTS.into()));
            return Err(context.error(&format!("mesh.joints.{vertex}"), cause));
        }
        influences.extend(joints.iter().zip(weights).map(|(&joint, weight)| (vertex, (joint, weight / sum))));
    }
    Ok(Rig::of_skin(&mesh.points, &influences))
}
