//! Finds the bodies and particles that keys refer to by name.

use std::collections::HashMap;

use super::Body;
use crate::error::{Error, Result};
use crate::scene::End;
use crate::text::{counted, suggest};

/// A scene's bodies, indexed by name.
pub struct Names<'a> {
    pub bodies: &'a [Body],
    numbers: HashMap<&'a str, usize>,
}

impl<'a> Names<'a> {
    pub fn of(bodies: &'a [Body]) -> Self {
        Self { bodies, numbers: bodies.iter().map(|body| body.name.as_str()).zip(0..).collect() }
    }

    pub fn get(&self, name: &str) -> Option<&'a Body> {
        self.numbers.get(name).map(|&number| &self.bodies[number])
    }

    /// The body that `key` refers to. The particle must exist, and must not be an emitter's or a reserve's.
    pub fn find_body(&self, key: &str, End(name, index): &End) -> Result<&'a Body> {
        let cause = match self.get(name) {
            None => {
                let names: Vec<&str> = self.bodies.iter().map(|body| body.name.as_str()).collect();
                format!("no body is named `{name}`; {}", suggest(name, &names))
            }
            Some(body) if !body.has_fixed_particles() => {
                format!("`{name}` is an emitter, whose particles come and go; name another body")
            }
            Some(body) if *index >= body.slots => {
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
        Ok(first.expect("whatever a key joins is coupled") + end.1)
    }
}
