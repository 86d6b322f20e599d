//! The saved state of the rigid bodies.

use std::collections::HashMap;

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use crate::error::{Error, Result};
use crate::physics::collider::kernel::{Form, Surface};
use crate::physics::rigid::contact::manifold::{ContactPoint, Manifold};
use crate::physics::rigid::contact::picks::MOST_POINTS;
use crate::physics::rigid::joint::Joint;
use crate::physics::rigid::joint::kernel::JointMemory;
use crate::physics::rigid::kernel::{Kinematics, Twist};
use crate::physics::rigid::state::RigidState;
use crate::world::Model;

/// The rigid bodies' part of a snapshot. Versions 1 to 4 have none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SavedRigid {
    /// Matched by name. A body with no entry starts from its initial state.
    pub bodies: Vec<SavedBody>,
    manifolds: Vec<SavedManifold>,
    /// A hash of the shapes and masses that the manifolds are for. In any other scene they are found afresh.
    made_for: u64,
    /// A joint with no entry starts with a blank memory.
    #[serde(default)]
    joints: Vec<SavedJoint>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedBody {
    pub name: String,
    /// The centre of mass.
    position: DVec3,
    /// The rotation from its principal axes to the world, and that from them to its own frame.
    orientation: DQuat,
    principal_axes: DQuat,
    velocity: DVec3,
    /// In radians a second.
    spin: DVec3,
}

/// The fields of a [`Manifold`] in their order. Their names would double the size of a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct SavedManifold([u32; 2], [DVec3; 3], [f64; 3], [u32; 2], Vec<SavedPoint>);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct SavedPoint(DVec3, DVec3, f64, DVec3, f64, DVec3, f64);

/// A joint's [key](key_of), and then the fields of its [`JointMemory`] in their order.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct SavedJoint(u64, [DVec3; 2], [f64; 3]);

impl SavedRigid {
    pub fn new(model: &Model, state: &RigidState) -> Self {
        let bodies = model.rigid.bodies.iter().zip(&state.bodies).map(|(body, now)| SavedBody {
            name: body.name.clone(),
            position: now.position.wide(),
            orientation: now.orientation.wide(),
            principal_axes: body.shape.properties.principal_axes,
            velocity: now.twist.linear.wide(),
            spin: now.twist.angular.wide(),
        });
        let point = |each: &ContactPoint| {
            SavedPoint(
                each.point.wide(),
                each.normal.wide(),
                each.offset,
                each.flow.wide(),
                each.push,
                each.friction.wide(),
                each.fading,
            )
        };
        let manifolds = state.memory.manifolds.iter().map(|each| {
            let points = each.points.iter().map(point).collect();
            SavedManifold(
                each.solids,
                each.found_at.map(|axis| axis.wide()),
                [each.leeway, each.weight, each.shock],
                each.footings,
                points,
            )
        });
        let made_for = if model.rigid.is_empty() { 0 } else { fingerprint(model) };
        let joints = model.rigid.joints.iter().zip(&state.memory.joints).map(|(joint, memory)| {
            let JointMemory { residual, lag, energy, slack } = *memory;
            SavedJoint(key_of(joint), [residual.linear.wide(), residual.angular.wide()], [lag, energy, slack])
        });
        Self { bodies: bodies.collect(), manifolds: manifolds.collect(), made_for, joints: joints.collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.bodies.is_empty()
    }

    pub fn bytes(&self) -> usize {
        let points = self.manifolds.iter().map(|manifold| size_of_val(&manifold.4[..]));
        size_of_val(&self.bodies[..])
            + size_of_val(&self.manifolds[..])
            + size_of_val(&self.joints[..])
            + points.sum::<usize>()
    }

    pub fn restored(&self, model: &Model) -> Result<RigidState> {
        let by_name: HashMap<&str, &SavedBody> = self.bodies.iter().map(|body| (body.name.as_str(), body)).collect();
        let mut state = model.rigid.start();
        let mut are_all_saved = true;
        for (body, now) in model.rigid.bodies.iter().zip(&mut state.bodies) {
            let Some(saved) = by_name.get(body.name.as_str()) else {
                are_all_saved = false;
                continue;
            };
            let axes = body.shape.properties.principal_axes;
            let orientation = if axes == saved.principal_axes {
                saved.orientation
            } else {
                saved.orientation * saved.principal_axes.inverse() * axes
            };
            let twist = Twist { linear: saved.velocity.into(), angular: saved.spin.into() };
            *now = Kinematics { position: saved.position.into(), orientation: orientation.into(), twist };
        }
        if !are_all_saved || self.made_for != fingerprint(model) {
            return Ok(state);
        }
        let [bodies, solids] = [0, model.surfaces.len()].map(|more| (state.bodies.len() + more) as u32);
        let fits = |SavedManifold([a, b], .., points): &SavedManifold| {
            *a < bodies && *b < solids && points.len() <= MOST_POINTS
        };
        if !(self.manifolds.iter().all(fits) && self.manifolds.is_sorted_by(|one, next| one.0 < next.0)) {
            return Err(Error::at("", "the snapshot is damaged: its contacts do not fit its rigid bodies"));
        }
        let point = |&SavedPoint(point, normal, offset, flow, push, friction, fading): &SavedPoint| ContactPoint {
            point: point.into(),
            normal: normal.into(),
            offset,
            flow: flow.into(),
            push,
            friction: friction.into(),
            fading,
        };
        let manifolds = self.manifolds.iter().map(
            |&SavedManifold(solids, found_at, [leeway, weight, shock], footings, ref points)| Manifold {
                solids,
                found_at: found_at.map(Into::into),
                leeway,
                weight,
                shock,
                footings,
                points: points.iter().map(point).collect(),
            },
        );
        state.memory.manifolds = manifolds.collect();
        let by_key: HashMap<u64, SavedJoint> = self.joints.iter().map(|&saved| (saved.0, saved)).collect();
        for (joint, memory) in model.rigid.joints.iter().zip(&mut state.memory.joints) {
            if let Some(&SavedJoint(_, [linear, angular], [lag, energy, slack])) = by_key.get(&key_of(joint)) {
                *memory = JointMemory {
                    residual: Twist { linear: linear.into(), angular: angular.into() },
                    lag,
                    energy,
                    slack,
                };
            }
        }
        Ok(state)
    }
}

/// Hashes a joint's form, its parties and its geometry, so that it keeps its memory when others come and go.
fn key_of(joint: &Joint) -> u64 {
    let mut hasher = Xxh3Default::new();
    let [from, to] = joint.parties.map(|party| party.number(u32::MAX / 2));
    [joint.form as u32, joint.is_between_solids().into(), from, to]
        .iter()
        .for_each(|number| hasher.update(&number.to_le_bytes()));
    let points = joint.points.iter().chain(&joint.axes).flat_map(|point| point.wide().as_vec3().to_array());
    points.chain([joint.rest as f32]).for_each(|each| hasher.update(&each.to_le_bytes()));
    hasher.digest()
}

/// Hashes all that a manifold's points and impulses depend on, but for the poses.
fn fingerprint(model: &Model) -> u64 {
    let mut hasher = Xxh3Default::new();
    let mut add_shape = |shape: &Surface<f64>, more: &[f64]| {
        let kind = match shape.form {
            Form::Plane => 0.0,
            Form::Solid => 1.0,
            Form::Hollow => 2.0,
            Form::Mesh(instance) => {
                let points = &model.meshes[instance.number as usize].hierarchy.points;
                points
                    .as_flattened()
                    .iter()
                    .step_by(points.len().div_ceil(16))
                    .for_each(|each| hasher.update(&each.to_le_bytes()));
                3.0 + f64::from(instance.is_container)
            }
        };
        let numbers =
            [kind, shape.rounding].into_iter().chain(shape.half_size.wide().to_array()).chain(more.iter().copied());
        numbers.for_each(|each| hasher.update(&(each as f32).to_le_bytes()));
    };
    for (number, body) in (0..).zip(&model.rigid.bodies) {
        let jointed = model.rigid.jointed.of(number).iter().chain([&body.compound.lead]).copied().map(f64::from);
        add_shape(
            &body.solid(&body.start).surface,
            &Vec::from_iter(jointed.chain([body.solved_mass(), body.collides.into()])),
        );
    }
    model.surfaces.iter().for_each(|surface| add_shape(surface, &[]));
    model.rigid.bodies.iter().for_each(|body| hasher.update(body.name.as_bytes()));
    hasher.digest()
}
