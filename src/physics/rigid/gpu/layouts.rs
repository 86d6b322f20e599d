//! The structs that the rigid shaders read and write, and conversions to and from the host's.

use glam::{DQuat, Quat};

use crate::compute::device::layout::shader_structs;
use crate::math::Vec3;
use crate::physics::rigid::contact::manifold;
use crate::physics::rigid::contact::picks::MOST_POINTS;
use crate::physics::rigid::coupling;
use crate::physics::rigid::joint;
use crate::physics::rigid::joint::kernel::JointMemory;
use crate::physics::rigid::kernel::{self, Kinematics, Twist};
use crate::physics::rigid::state::RigidScratch;
use crate::solver::gpu::layouts::{Vec3f, narrow, widen};

pub const COLLIDES: u32 = 1;
pub const OVERFLOWED: u32 = 2;

/// A column of a WGSL matrix with three rows.
type Column = [f32; 4];

shader_structs! {
    Rigid {
        position: Vec3f, load: f32,
        orientation: [f32; 4],
        velocity: Vec3f, radius: f32,
        spin: Vec3f, thickness: f32,
        velocity_before: Vec3f, inverse_mass: f32,
        spin_before: Vec3f, area: f32,
        residual: Vec3f, friction: f32,
        low: Vec3f, restitution: f32,
        high: Vec3f, rounding: f32,
        half_size: Vec3f, form: u32,
        moments: Vec3f, hierarchy: u32,
        jointed: [u32; 2], body_drag: f32, flags: u32,
        offset: Vec3f, footing: u32,
        compound_axes: [f32; 4],
        lead: u32, next: u32, padding: [u32; 2],
    }
    RigidJob {
        substep: u32, substeps: u32, is_first: u32, is_last: u32, is_pre_roll: u32, holds: u32, zones: u32,
        bodies: u32, joints: u32, elements: u32, manifolds: u32, touches: u32,
        cube: u32, cell: f32, buckets: u32, pair_buckets: u32,
    }
    Hold from kernel::Hold { point: Vec3f, body: u32, goal: Vec3f, reach: f32 }
    ContactPoint { point: Vec3f, offset: f32, normal: Vec3f, push: f32, flow: Vec3f, fading: f32, friction: Vec3f, padding: u32 }
    Manifold {
        solids: [u32; 2], footings: [u32; 2],
        found_at: [Column; 3],
        count: u32, is_used: u32, leeway: f32, weight: f32, shock: f32, padding: [u32; 3],
        points: [ContactPoint; MOST_POINTS],
    }
    Joint {
        points: [Column; 2], axes: [Column; 2], zeros: [Column; 2],
        parties: [u32; 2], splits: [f32; 2],
        form: u32, rest: f32, compliance: f32, stiffness: f32, damping: f32, swing: f32, speed: f32, torque: f32,
        gap: Vec3f, lag: f32, tilt: Vec3f, energy: f32, slack: f32, is_between_solids: u32, is_elastic: u32, padding: u32,
    }
    Element { slots: [u32; 3], first_corner: u32, radius: f32, friction_root: f32, kind: u32, tied_to: u32 }
    Touch { slots: [u32; 3], body: u32, weights: Vec3f, clearance: f32, arm: Vec3f, friction: f32, normal: Vec3f, slope: f32, firm_radius: f32, loss: f32, padding: [u32; 2] }
}

fn column(vector: Vec3<f64>) -> Column {
    vector.wide().as_vec3().extend(0.0).into()
}

impl Rigid {
    pub fn moving_as(self, now: &Kinematics) -> Self {
        Self {
            position: narrow(now.position),
            orientation: now.orientation.wide().as_quat().to_array(),
            velocity: narrow(now.twist.linear),
            spin: narrow(now.twist.angular),
            ..self
        }
    }

    pub fn kinematics(&self) -> Kinematics {
        let orientation: DQuat = Quat::from_array(self.orientation).as_dquat();
        let twist = Twist { linear: widen(self.velocity), angular: widen(self.spin) };
        Kinematics { position: widen(self.position), orientation: orientation.into(), twist }
    }

    pub fn scratch(&self) -> RigidScratch {
        RigidScratch {
            before: Twist { linear: widen(self.velocity_before), angular: widen(self.spin_before) },
            load: self.load.into(),
            footing: self.footing,
            residual: widen(self.residual),
            listed_box: [self.low, self.high].map(widen),
        }
    }
}

impl From<&manifold::Manifold> for Manifold {
    fn from(manifold: &manifold::Manifold) -> Self {
        let mut points = [ContactPoint::default(); MOST_POINTS];
        for (ours, theirs) in points.iter_mut().zip(&manifold.points) {
            *ours = ContactPoint {
                point: narrow(theirs.point),
                offset: theirs.offset as f32,
                normal: narrow(theirs.normal),
                push: theirs.push as f32,
                fading: theirs.fading as f32,
                flow: narrow(theirs.flow),
                friction: narrow(theirs.friction),
                ..ContactPoint::default()
            };
        }
        Self {
            solids: manifold.solids,
            count: manifold.points.len() as u32,
            is_used: 1,
            found_at: manifold.found_at.map(column),
            leeway: manifold.leeway as f32,
            weight: manifold.weight as f32,
            shock: manifold.shock as f32,
            footings: manifold.footings,
            padding: [0; 3],
            points,
        }
    }
}

impl From<&Manifold> for manifold::Manifold {
    fn from(manifold: &Manifold) -> Self {
        let points = manifold.points.iter().take(manifold.count as usize).map(|each| manifold::ContactPoint {
            point: widen(each.point),
            normal: widen(each.normal),
            offset: each.offset.into(),
            flow: widen(each.flow),
            push: each.push.into(),
            fading: each.fading.into(),
            friction: widen(each.friction),
        });
        Self {
            solids: manifold.solids,
            found_at: manifold.found_at.map(|[x, y, z, _]| widen([x, y, z])),
            leeway: manifold.leeway.into(),
            weight: manifold.weight.into(),
            shock: manifold.shock.into(),
            footings: manifold.footings,
            points: points.collect(),
        }
    }
}

impl Joint {
    /// `bodies` is the number of rigid bodies, after which the slots are numbered.
    pub fn new(joint: &joint::Joint, bodies: u32) -> Self {
        Self {
            points: joint.points.map(column),
            axes: joint.axes.map(column),
            zeros: joint.zeros.map(column),
            parties: joint.parties.map(|party| party.number(bodies)),
            splits: joint.splits.map(|count| count as f32),
            form: joint.form as u32,
            rest: joint.rest as f32,
            compliance: joint.compliance as f32,
            stiffness: joint.stiffness as f32,
            damping: joint.damping as f32,
            swing: joint.swing as f32,
            speed: joint.speed as f32,
            torque: joint.torque as f32,
            is_between_solids: joint.is_between_solids().into(),
            is_elastic: joint.is_elastic().into(),
            ..Self::default()
        }
    }

    pub fn remembering(self, memory: &JointMemory) -> Self {
        let JointMemory { lag, energy, slack, .. } = memory.cast::<f32>();
        Self { gap: narrow(memory.residual.linear), tilt: narrow(memory.residual.angular), lag, energy, slack, ..self }
    }

    pub fn remembered(&self) -> JointMemory {
        let residual = Twist { linear: widen(self.gap), angular: widen(self.tilt) };
        JointMemory { residual, lag: self.lag.into(), energy: self.energy.into(), slack: self.slack.into() }
    }
}

impl From<coupling::Element> for Element {
    fn from(coupling::Element { face, radius, friction_root, kind, tied_to }: coupling::Element) -> Self {
        Self {
            slots: face.slots,
            first_corner: face.first_corner,
            radius: radius as f32,
            friction_root: friction_root as f32,
            kind: kind as u32,
            tied_to,
        }
    }
}
