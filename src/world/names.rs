//! Finds the bodies and particles that keys refer to by name.

use std::collections::{HashMap, HashSet};

use super::Body;
use crate::error::{Error, Result};
use crate::scene::{Description, End, Place};
use crate::text::{counted, suggest};

/// A scene's bodies, indexed by name.
pub struct Names<'a> {
    pub bodies: &'a [Body],
    numbers: HashMap<&'a str, usize>,
    rigid: HashSet<String>,
}

impl<'a> Names<'a> {
    pub fn of(scene: &Description, bodies: &'a [Body]) -> Self {
        let rigid = scene.things().filter(|(thing, _)| thing.kind == "rigid").map(|(_, name)| name).collect();
        Self { bodies, numbers: bodies.iter().map(|body| body.name.as_str()).zip(0..).collect(), rigid }
    }

    pub fn is_rigid(&self, name: &str) -> bool {
        self.rigid.contains(name)
    }

    pub fn get(&self, name: &str) -> Option<&'a Body> {
        self.numbers.get(name).map(|&number| &self.bodies[number])
    }

    /// The body that `key` refers to. The particle must exist, and must not be an emitter's or a reserve's.
    pub fn find_body(&self, key: &str, End(name, place): &End) -> Result<&'a Body> {
        let &Place::Index(index) = place else {
            return Err(Error::at(key, "this must be a particle, as in [\"bob\", 0], and not a point of a rigid body"));
        };
        let cause = match self.get(name) {
            None if self.is_rigid(name) => {
                format!("`{name}` is a rigid body, which has no particles; name another body")
            }
            None => {
                let names: Vec<&str> = self.bodies.iter().map(|body| body.name.as_str()).collect();
                format!("no body is named `{name}`; {}", suggest(name, &names))
            }
            Some(body) if !body.has_fixed_particles() => {
                format!("`{name}` is an emitter, whose particles come and go; name another body")
            }
            Some(body) if index >= body.slots => {
                let has = counted(body.slots as usize, "particle", "particles");
                format!("`{name}` has no particle {index}: it has {has}, counted from 0")
            }
            Some(body) => return Ok(body),
        };
        Err(Error::at(key, cause))
    }

    /// The [builder](super::CoupledBuilder)'s number for the particle that `key` refers to. Its body must be coupled.
    pub fn find_particle(&self, key: &str, end: &End) -> Result<u32> {
        let first = self.find_body(key, end)?.coupled_slots().next();
        Ok(first.expect("whatever a key joins is coupled") + end.index().expect("it is a particle's"))
    }
}
