//! Makes a scene's joints, and checks their keys.

use std::collections::HashMap;
use std::f64::consts::TAU;

use glam::{DAffine3, DQuat, DVec3};

use super::{Joint, JointForm, Party};
use crate::error::{Error, Result};
use crate::geometry::DisjointSets;
use crate::math::{Bounds, Vec3};
use crate::physics::rigid::body::{RigidBody, none_is_named};
use crate::scene::connection::{Ends, Place};
use crate::scene::rigid::JointKind;
use crate::scene::{self, Description, End};
use crate::world::Names;

/// A motor with no `torque` could give all of the scene this acceleration, in m/s², at the far end of what it is jointed to.
/// With no limit, one that was jammed would fire the obstacle away.
const MOTOR_ACCELERATION: f64 = 100.0;

/// One end of a joint: its party, and its point in the world as the scene starts.
type Fixing = (Party, DVec3);

/// Makes joints between a scene's bodies.
pub struct Joiner<'a> {
    rigid: &'a [RigidBody],
    numbers: HashMap<&'a str, u32>,
    names: &'a Names<'a>,
}

impl<'a> Joiner<'a> {
    pub fn new(rigid: &'a [RigidBody], names: &'a Names) -> Self {
        Self { rigid, numbers: rigid.iter().map(|body| body.name.as_str()).zip(0..).collect(), names }
    }

    pub fn all(&self, scene: &Description) -> Result<Vec<Joint>> {
        let mut joints = Vec::new();
        for (number, keys) in scene.joint.iter().enumerate() {
            joints.push(self.joint(&format!("joint.{number}"), keys)?);
        }
        self.power_motors(scene, &mut joints);
        for (number, keys) in
            scene.spring.iter().enumerate().filter(|(_, keys)| keys.ends().is_on_rigid_body(self.names))
        {
            let tie = self.tie("spring", number, keys.ends())?;
            joints.push(Joint { form: JointForm::Spring, stiffness: keys.stiffness, damping: keys.damping, ..tie });
        }
        for (number, keys) in scene.link.iter().enumerate().filter(|(_, keys)| keys.ends().is_on_rigid_body(self.names))
        {
            let tie = self.tie("link", number, keys.ends())?;
            // A link with no length, but for rounding, has no line to pull along.
            let form = if tie.rest < 1e-6 && keys.stiffness.is_none() { JointForm::Ball } else { JointForm::Link };
            joints.push(Joint { form, compliance: keys.stiffness.map_or(0.0, f64::recip), ..tie });
        }
        for body in self.names.bodies {
            joints.extend(body.rigid_pins.iter().map(|&(index, carrier)| {
                let at = body.start(index).position.wide();
                self.ball([(Party::Body(carrier), at), (Party::Particle(body.coupled_slots().start + index), at)])
            }));
        }
        Ok(joints)
    }

    /// Gives each motor that has no `torque` its default. `joints` are the scene's `[[joint]]`s.
    fn power_motors(&self, scene: &Description, joints: &mut [Joint]) {
        if scene.joint.iter().all(|keys| keys.speed.is_none()) {
            return;
        }
        let mut groups = DisjointSets::new(self.rigid.len() as u32);
        joints.iter().filter_map(Joint::bodies).for_each(|[one, other]| _ = groups.join(one, other));
        let mut bounds = HashMap::<u32, Bounds>::new();
        for (number, body) in (0..).zip(self.rigid) {
            let own = body.loose_bounds(&body.start);
            let all = bounds.entry(groups.root(number)).or_insert(own);
            *all = all.union(own);
        }
        let coupled = self.names.bodies.iter().filter(|body| !body.is_free());
        let masses = coupled.map(|body| body.mean_moving_mass() * f64::from(body.slots));
        let mass: f64 = masses.chain(self.rigid.iter().map(|body| body.mass)).sum();
        for (keys, joint) in scene.joint.iter().zip(joints) {
            if let (Some(_), None, Party::Body(number)) = (keys.speed, keys.torque, joint.parties[0]) {
                let anchor = self.local_from_world(joint.parties[0]).inverse().transform_point3(joint.points[0].wide());
                let Bounds { min, max } = bounds[&groups.root(number)];
                joint.torque = MOTOR_ACCELERATION * mass * (anchor - min).max(max - anchor).length();
            }
        }
    }

    fn local_from_world(&self, party: Party) -> DAffine3 {
        match party {
            Party::Body(number) => self.rigid[number as usize].start.world_from_principal().inverse(),
            Party::Particle(_) => DAffine3::ZERO,
            Party::World => DAffine3::IDENTITY,
        }
    }

    fn ball(&self, fixings: [Fixing; 2]) -> Joint {
        Joint {
            form: JointForm::Ball,
            parties: fixings.map(|(party, _)| party),
            points: fixings.map(|(party, at)| self.local_from_world(party).transform_point3(at).into()),
            splits: [1; 2],
            rest: 0.0,
            compliance: 0.0,
            stiffness: 0.0,
            damping: 0.0,
            axes: [Vec3::zero(); 2],
            zeros: [Vec3::zero(); 2],
            swing: TAU,
            speed: 0.0,
            torque: 0.0,
        }
    }

    fn body(&self, key: &str, name: &str) -> Result<u32> {
        self.numbers.get(name).copied().ok_or_else(|| match self.names.get(name) {
            Some(_) => Error::at(
                key,
                format!("`{name}` is not a rigid body; name one of its particles by index in a [[link]]"),
            ),
            None => Error::at(key, none_is_named(name, self.rigid)),
        })
    }

    fn joint(&self, table: &str, keys: &scene::rigid::Joint) -> Result<Joint> {
        let key = |name: &str| format!("{table}.{name}");
        let from =
            keys.from.as_ref().ok_or_else(|| Error::at(table, "[[joint]] needs `from`, the name of a rigid body"))?;
        if keys.to == keys.from {
            return Err(Error::at(
                &key("to"),
                format!("this joint joins `{from}` to itself; name another body, or none"),
            ));
        }
        let body = self.body(&key("from"), from)?;
        let holder = keys.to.as_ref().map(|name| self.body(&key("to"), name)).transpose()?;
        let parties = [Party::Body(body), holder.map_or(Party::World, Party::Body)];
        let anchor = keys.anchor.map_or(self.rigid[body as usize].start.position.wide(), DVec3::from);
        let ball = self.ball(parties.map(|party| (party, anchor)));
        if keys.r#type == JointKind::Ball {
            return Ok(ball);
        }
        let axis = keys.axis.map_or(DVec3::Z, DVec3::from).try_normalize();
        let axis = axis.ok_or_else(|| Error::at(&key("axis"), "`axis` has no direction; write one like [0, 0, 1]"))?;
        let [low, high] = match keys.limits {
            None if keys.r#type == JointKind::Fixed => [0.0; 2],
            None => [-TAU, TAU],
            Some([low, high]) if low <= 0.0 && 0.0 <= high && high - low < 360.0 => [low, high].map(f64::to_radians),
            Some(_) => {
                let rule = "run from 0 or less to 0 or more, and span under 360 degrees, as in [-30, 90]";
                return Err(Error::at(&key("limits"), format!("a hinge starts at 0, so its `limits` must {rule}")));
            }
        };
        let across = axis.any_orthonormal_vector();
        let halfway = DQuat::from_axis_angle(axis, low.midpoint(high)) * across;
        let local = |both: [DVec3; 2]| {
            [0, 1].map(|nth| self.local_from_world(parties[nth]).transform_vector3(both[nth]).into())
        };
        Ok(Joint {
            form: JointForm::Hinge,
            axes: local([axis; 2]),
            zeros: local([across, halfway]),
            swing: (high - low) / 2.0,
            speed: keys.speed.unwrap_or(0.0).to_radians(),
            torque: keys.torque.unwrap_or(0.0),
            ..ball
        })
    }

    fn fixing(&self, key: &str, end @ End(name, place): &End) -> Result<Fixing> {
        match (place, self.numbers.get(name.as_str())) {
            (Place::Point(point), _) => {
                let number = self.body(key, name)?;
                let body = &self.rigid[number as usize];
                Ok((Party::Body(number), body.world_from_own(&body.start).transform_point3((*point).into())))
            }
            (Place::Index(_), Some(_)) => Err(Error::at(
                key,
                format!("`{name}` is a rigid body; give a point in its own frame, as in [\"{name}\", [0, 0, 0]]"),
            )),
            (Place::Index(index), None) => {
                let at = self.names.find_body(key, end)?.start(*index).position.wide();
                Ok((Party::Particle(self.names.find_particle(key, end)?), at))
            }
        }
    }

    /// A link or a spring, as a ball joint between its two points that has their rest length.
    fn tie(&self, kind: &str, number: usize, keys: Ends) -> Result<Joint> {
        let table = format!("{kind}.{number}");
        let fixing = |key: &str, end: &End| self.fixing(&format!("{table}.{key}"), end);
        let mut fixings = match (keys.from, keys.to, keys.anchor) {
            (Some(from), Some(to), None) if from.0 == to.0 => {
                let cause = format!("this {kind} joins `{}` to itself; name another body in `to`", from.0);
                return Err(Error::at(&format!("{table}.to"), cause));
            }
            (Some(from), Some(to), None) => [fixing("from", from)?, fixing("to", to)?],
            (Some(from), None, Some(anchor)) => [fixing("from", from)?, (Party::World, anchor.into())],
            _ => return Err(Ends::incomplete(kind, number)),
        };
        fixings.sort_by_key(|(party, _)| !matches!(party, Party::Body(_)));
        Ok(Joint { rest: keys.rest.unwrap_or(fixings[0].1.distance(fixings[1].1)), ..self.ball(fixings) })
    }
}

impl Ends<'_> {
    /// Whether an end is on a rigid body, or is meant to be.
    pub fn is_on_rigid_body(&self, names: &Names) -> bool {
        let is_rigid = |End(name, place): &End| matches!(place, Place::Point(_)) || names.is_rigid(name);
        self.from.into_iter().chain(self.to).any(is_rigid)
    }
}
