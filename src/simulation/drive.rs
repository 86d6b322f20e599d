//! Moving colliders and pins from a program. What is set is reached at the end of the next step, and then holds.

use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3, Mat4, Vec3, Vec4};

use super::Simulation;
use super::control::require_finite;
use crate::error::{Error, Result};
use crate::physics::collider::driven::SkinPose;
use crate::physics::collider::playback::Playback;
use crate::physics::pin_target::PinTarget;
use crate::text::{counted, grouped, suggest};

/// How far a quaternion's length may be from 1, or a matrix's last row from (0, 0, 0, 1), for rounding to explain it.
const ROUNDING: f64 = 1e-3;

/// Where a collider or a rigid body is, and how it is turned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// The position, in metres.
    pub position: [f64; 3],
    /// A unit quaternion, as x, y, z and w, from its own frame to the world's.
    pub rotation: [f64; 4],
}

impl Pose {
    /// A pose at this position, with no rotation.
    pub fn at(position: [f64; 3]) -> Self {
        Self { position, rotation: DQuat::IDENTITY.into() }
    }

    /// The rotation with a length of exactly 1, if the pose is valid.
    pub(super) fn checked_rotation(&self) -> Result<DQuat> {
        require_finite("position", &self.position)?;
        require_finite("rotation", &self.rotation)?;
        let rotation = DQuat::from_array(self.rotation);
        if (rotation.length() - 1.0).abs() > ROUNDING {
            let cause = format!("a quaternion must have a length of 1, not {}", rotation.length());
            return Err(Error::at("rotation", cause));
        }
        Ok(rotation.normalize())
    }
}

impl Simulation {
    /// The names of the colliders.
    pub fn colliders(&self) -> impl Iterator<Item = &str> {
        self.model().colliders.iter().map(|collider| collider.name.as_str())
    }

    /// A collider's pose after the steps taken so far.
    ///
    /// # Errors
    /// [`Error::Input`] if no collider has this name.
    pub fn pose(&self, collider: &str) -> Result<Pose, Error> {
        let (position, rotation) = self.pose_of(self.collider_named(collider)?);
        Ok(Pose { position: position.into(), rotation: rotation.into() })
    }

    /// Moves a `kinematic` collider to a pose over the next step. It pushes and rubs what it meets on the way. From
    /// then on, its keyframes, velocity and spin no longer apply.
    ///
    /// ```
    /// use muslin::{BackendKind, Pose, Scene, Simulation};
    ///
    /// let text = "
    ///     particles = [{ name = 'ball', positions = [[0, 0.05, 0]], radius = 0.05 }]
    ///     collider = [{ name = 'lift', shape = 'plane', kinematic = true }]";
    /// let mut simulation = Simulation::new(&Scene::from_toml(text)?, BackendKind::Cpu)?;
    /// for step in 1..=60 {
    ///     simulation.set_pose("lift", Pose::at([0.0, f64::from(step) / 60.0, 0.0]))?;
    ///     simulation.step()?;
    /// }
    /// assert!((simulation.particles("ball")?[0].position[1] - 1.05).abs() < 1e-3);
    /// # Ok::<(), muslin::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Input`] if there is no such collider, or it is not `kinematic`. [`Error::Key`] if the pose is invalid.
    pub fn set_pose(&mut self, collider: &str, pose: Pose) -> Result<(), Error> {
        let number = self.collider_named(collider)?;
        if !self.description().collider[number].kinematic {
            return Err(Error::Input(format!("a program cannot move `{collider}`; give it `kinematic = true`")));
        }
        let rotation = pose.checked_rotation()?;
        let from = self.pose_of(number);
        let poses = &mut self.controls.for_step.driven.poses;
        poses.entry(number).or_insert([from; 2])[1] = (pose.position.into(), rotation);
        self.send_control();
        Ok(())
    }

    /// Moves the vertices of a `deformable` mesh collider to these places over the next step. They are in the mesh's
    /// own frame, as its `positions` are, so `fit`, `scale` and the pose still apply. Any clip stops.
    ///
    /// # Errors
    /// [`Error::Input`] if there is no such collider, or it is not `deformable`. [`Error::Key`] if the count is wrong,
    /// or a number is not finite.
    pub fn set_vertices(&mut self, collider: &str, vertices: &[[f32; 3]]) -> Result<(), Error> {
        let (mesh, playback) = self.deformable(collider)?;
        require_count("vertices", vertices.len(), playback.rig.points.len(), collider)?;
        if let Some(nth) = vertices.iter().position(|&vertex| !Vec3::from(vertex).is_finite()) {
            return Err(Error::at(&format!("vertices.{nth}"), "a position must be finite"));
        }
        let points = Some(vertices.iter().copied().map(Vec3::from).collect());
        let joints = vec![playback.local_from_rig; playback.rig.joints.len()];
        self.set_skin(mesh, playback.skinning(self.time()).into(), SkinPose { points, joints });
        Ok(())
    }

    /// The skinning matrices of a `deformable` collider, after the steps taken so far. See [`Simulation::set_joints`].
    ///
    /// # Errors
    /// [`Error::Input`] if there is no such collider, or it is not `deformable`.
    pub fn joints(&self, collider: &str) -> Result<Vec<[[f32; 4]; 4]>, Error> {
        let (mesh, playback) = self.deformable(collider)?;
        let [now, _] = playback.skinnings(&self.step_state, self.step_control().driven.skins.get(&mesh));
        let rig_from_local = playback.local_from_rig.inverse();
        let matrix =
            |&joint: &usize| glam::DMat4::from(rig_from_local * now.joints[joint]).as_mat4().to_cols_array_2d();
        Ok(playback.rig.skin_joints.iter().map(matrix).collect())
    }

    /// Poses a `deformable` figure over the next step, by linear blend skinning. Any clip stops.
    ///
    /// Each joint has the matrix that a renderer would skin with, as four columns: the joint's transform in the mesh's
    /// frame, times its inverse bind matrix. The order is that of the mesh's `joints`, or of a glTF file's skin.
    ///
    /// # Errors
    /// [`Error::Input`] if there is no such collider, or it is not `deformable`. [`Error::Key`] if the count is wrong,
    /// or a matrix is not finite and affine.
    pub fn set_joints(&mut self, collider: &str, joints: &[[[f32; 4]; 4]]) -> Result<(), Error> {
        let (mesh, playback) = self.deformable(collider)?;
        require_count("joints", joints.len(), playback.rig.skin_joints.len(), collider)?;
        let mut pose = SkinPose::from(playback.rest());
        for (nth, (&joint, columns)) in playback.rig.skin_joints.iter().zip(joints).enumerate() {
            let matrix = Mat4::from_cols_array_2d(columns);
            let wrong = |cause| Err(Error::at(&format!("joints.{nth}"), cause));
            if !matrix.is_finite() {
                return wrong("a matrix must be finite");
            } else if !matrix.row(3).abs_diff_eq(Vec4::W, ROUNDING as f32) {
                return wrong("a matrix's last row must be 0, 0, 0, 1; it may be transposed");
            }
            pose.joints[joint] = playback.local_from_rig * DAffine3::from_mat4(matrix.as_dmat4());
        }
        self.set_skin(mesh, playback.skinning(self.time()).into(), pose);
        Ok(())
    }

    /// Moves pinned particles to these points over the next step. Each is given by its
    /// [index](crate::Sample::index), and stays at its point until it is given another.
    ///
    /// Unlike an [`Attachment`](crate::Attachment), a pin gives way to nothing.
    ///
    /// # Errors
    /// [`Error::Input`] if there is no such body, or its pins cannot be moved. [`Error::Key`] if a particle is not
    /// pinned or is given twice, or a point is not finite. No target is then changed.
    pub fn set_pin_targets(&mut self, body: &str, targets: &[(u64, [f64; 3])]) -> Result<(), Error> {
        let model = self.model().clone();
        let about = &model.bodies[self.number_of(body)?];
        if about.is_free() {
            return Err(Error::Input(format!("`{body}` is dust that nothing is joined to, so its pins hold nothing")));
        } else if let Some(collider) = about.pins_follow {
            let name = &model.colliders[collider].name;
            return Err(Error::Input(format!("the pins of `{body}` follow `{name}`; move that instead")));
        }
        let mut pins = std::collections::BTreeMap::new();
        for (nth, &(index, goal)) in targets.iter().enumerate() {
            let key = format!("targets.{nth}");
            require_finite(&key, &goal)?;
            if index >= about.slots.into() {
                return Err(Error::at(&key, format!("`{body}` has no particle {index}")));
            } else if !about.weight(index as usize).is_pinned() {
                let fix = "put it in `pins`, with no `pin_stiffness`, or use an attachment";
                return Err(Error::at(&key, format!("particle {index} of `{body}` is not pinned; {fix}")));
            }
            let pin =
                PinTarget { slot: about.coupled_slots().start + about.slot(index), goal: DVec3::from(goal).into() };
            if pins.insert((about.name.clone(), index), pin).is_some() {
                return Err(Error::at(&key, format!("particle {index} of `{body}` has a target already")));
            }
        }
        self.controls.pins.extend(pins);
        self.send_control();
        Ok(())
    }

    pub(crate) fn collider_named(&self, name: &str) -> Result<usize> {
        let names = Vec::from_iter(self.colliders());
        let missing = || Error::Input(format!("no collider is named `{name}`; {}", suggest(name, &names)));
        names.iter().position(|&each| each == name).ok_or_else(missing)
    }

    pub(crate) fn pose_of(&self, collider: usize) -> (DVec3, DQuat) {
        let model = self.model();
        let world_from_start = model.driven_from_start(collider, &self.step_state, &self.step_control().driven, 0.0);
        let pose = world_from_start * model.colliders[collider].track.world_from_local(0.0);
        (pose.translation, DQuat::from_mat3(&pose.matrix3))
    }

    /// The number of a deformable collider's mesh, and what deforms it.
    fn deformable(&self, name: &str) -> Result<(usize, &Playback)> {
        let number = self.collider_named(name)?;
        let collider = &self.model().colliders[number];
        let found = collider.mesh_number().zip(collider.playback());
        found.filter(|_| self.description().collider[number].deformable).ok_or_else(|| {
            Error::Input(format!("a program cannot deform `{name}`; make it a mesh with `deformable = true`"))
        })
    }

    /// `played` is the pose that the mesh has now, if it has never been set.
    fn set_skin(&mut self, mesh: usize, played: SkinPose, pose: SkinPose) {
        let pose = Arc::new(pose);
        let skins = &mut self.controls.for_step.driven.skins;
        skins.entry(mesh).or_insert_with(|| [played.into(), pose.clone()])[1] = pose.clone();
        self.send_control();
    }
}

fn require_count(key: &str, given: usize, needed: usize, collider: &str) -> Result<()> {
    let one = if key == "joints" { "joint" } else { "vertex" };
    let cause = || format!("`{collider}` has {}, not {}", counted(needed, one, key), grouped(given as u64));
    if given == needed { Ok(()) } else { Err(Error::at(key, cause())) }
}
