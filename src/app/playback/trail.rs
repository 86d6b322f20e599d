//! The paths of a few particles, for trails and plots.

use std::collections::VecDeque;

use glam::DVec3;

use crate::compute::device::{Pending, Shared};
use crate::error::Result;
use crate::sandbox::Session;
use crate::scene::End;
use crate::world::Model;

/// A scene of up to this many particles has all of them tracked.
const MOST_TRACKED: u32 = 12;
/// The steps that a trail or a plot remembers.
pub const HISTORY: usize = 2400;

#[derive(Clone, Copy, Debug)]
pub struct Waypoint {
    pub position: DVec3,
    pub velocity: DVec3,
}

#[derive(Clone)]
pub struct Trail {
    /// Each tracked particle's body and index. The first is the one that plots follow.
    particles: Vec<(usize, u64)>,
    /// Times, each with a waypoint for every particle.
    pub points: VecDeque<(f64, Vec<Waypoint>)>,
    /// Later points, which are still on their way from the device.
    arriving: VecDeque<(f64, Shared<Vec<Waypoint>>)>,
    pub longest: usize,
}

impl Trail {
    pub fn new(model: &Model, follow: Option<&End>) -> Self {
        let lasting = || model.bodies.iter().enumerate().filter(|(_, body)| body.has_fixed_particles());
        let moving = || {
            lasting().flat_map(|(number, body)| {
                let free = (0..body.slots).filter(|&index| !body.weight(index as usize).is_pinned());
                free.map(move |index| (number, u64::from(index)))
            })
        };
        let named =
            follow.and_then(|end| Some((lasting().find(|(_, body)| body.name == end.0)?.0, u64::from(end.index()?))));
        let mut particles = Vec::from_iter(named.or_else(|| moving().next_back()));
        if moving().nth(MOST_TRACKED as usize).is_none() {
            let others: Vec<_> = moving().filter(|particle| !particles.contains(particle)).collect();
            particles.extend(others);
        }
        Self { particles, points: VecDeque::new(), arriving: VecDeque::new(), longest: HISTORY }
    }

    pub fn bodies(&self) -> impl Iterator<Item = usize> {
        self.particles.iter().map(|&(body, _)| body)
    }

    /// Asks for a point, which is added when it arrives.
    pub fn record(&mut self, session: &Session) -> Result<()> {
        let waypoint = |&(body, index): &(usize, u64)| {
            let sample = session.request_sample(body, index);
            sample.map(|sample| vec![Waypoint { position: sample.position.into(), velocity: sample.velocity.into() }])
        };
        self.arriving.push_back((session.time(), Shared::new(Pending::concat(self.particles.iter().map(waypoint)))));
        self.collect()
    }

    /// Adds the points that have arrived.
    pub fn collect(&mut self) -> Result<()> {
        while let Some((time, waypoints)) = self.arriving.pop_front_if(|(_, waypoints)| waypoints.is_ready()) {
            let waypoints = waypoints.wait()?;
            let is_finite = |each: &Waypoint| each.position.is_finite() && each.velocity.is_finite();
            if !waypoints.is_empty() && waypoints.iter().all(is_finite) {
                self.points.push_back((time, waypoints));
            }
        }
        self.points.drain(..self.points.len().saturating_sub(self.longest));
        Ok(())
    }

    pub fn is_behind(&self) -> bool {
        !self.arriving.is_empty()
    }

    pub fn forget_after(&mut self, time: f64) {
        self.points.retain(|(then, _)| *then <= time);
        self.arriving.retain(|(then, _)| *then <= time);
    }

    /// The followed particle at each time.
    pub fn followed(&self) -> impl Iterator<Item = (f64, Waypoint)> {
        self.points.iter().map(|(time, waypoints)| (*time, waypoints[0]))
    }

    /// Where a particle is drawn, at this blend of the step that ends at `time`. None until that step's point arrives.
    pub fn drawn(&self, nth: usize, time: f64, blend: f64) -> Option<DVec3> {
        let last = self.points.binary_search_by(|(then, _)| then.total_cmp(&time)).ok()?;
        let [from, to] = [last.saturating_sub(1), last].map(|at| self.points[at].1[nth].position);
        Some(from.lerp(to, blend))
    }

    /// A particle's position at any time that the trail covers, by Hermite's cubic.
    pub fn position_at(&self, nth: usize, time: f64) -> Option<DVec3> {
        let after = self.points.partition_point(|(then, _)| *then < time - 1e-12 * time).max(1);
        let (start, from) = self.points.get(after - 1).filter(|(start, _)| *start <= time)?;
        let (end, to) = self.points.get(after)?;
        let [from, to] = [from[nth], to[nth]];
        let span = end - start;
        let t = (time - start) / span;
        let chord = to.position - from.position;
        let bend = (from.velocity * span - chord) * (1.0 - t) - (to.velocity * span - chord) * t;
        Some(from.position + chord * t + bend * t * (1.0 - t))
    }
}
