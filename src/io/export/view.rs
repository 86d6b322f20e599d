use glam::DVec3;

use crate::error::Result;
use crate::math::Bounds;
use crate::sandbox::Session;
use crate::simulation::Sample;

/// The instant that is written: a step, or a frame's blend of the last two.
pub struct View<'a> {
    /// Of the step or the frame.
    pub number: u64,
    /// Whether the run ends here.
    pub is_last: bool,
    pub simulation: &'a Session,
    /// Each body a step ago, and how far on from there to go.
    pub blend: Option<(&'a [Vec<Sample>], f64)>,
    /// Round all its bodies.
    pub bounds: Bounds,
}

impl View<'_> {
    /// The seconds by which it is before the last step's end.
    pub fn lag(&self) -> f64 {
        self.blend.map_or(0.0, |(_, share)| (1.0 - share) * self.simulation.step_state.settings.dt)
    }

    pub fn time(&self) -> f64 {
        self.simulation.time() - self.lag()
    }

    pub fn visit(&self, body: usize, mut visit: impl FnMut(Sample) -> Result<()>) -> Result<()> {
        self.simulation.visit(body, |now| {
            // A particle that was born in the last step has no earlier self.
            let earlier = self.blend.and_then(|(bodies, share)| {
                Some((bodies[body].get((now.index - bodies[body].first()?.index) as usize)?, share))
            });
            visit(earlier.map_or(now, |(then, share)| {
                let between = |then, now| DVec3::from(then).lerp(DVec3::from(now), share).into();
                Sample {
                    position: between(then.position, now.position),
                    velocity: between(then.velocity, now.velocity),
                    ..now
                }
            }))
        })
    }
}
