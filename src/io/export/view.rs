//! The view of a simulation that every export format reads.

use glam::DVec3;

use crate::error::Result;
use crate::math::Bounds;
use crate::sandbox::Session;
use crate::simulation::Sample;

/// The instant to be written: the end of a step, or a display frame interpolated between the last two steps.
pub struct View<'a> {
    /// The number of the step, or of the display frame.
    pub number: u64,
    /// Whether the run ends here.
    pub is_last: bool,
    pub simulation: &'a Session,
    /// For a frame: each body's particles a step ago, and the fraction of the way from those to the latest.
    pub blend: Option<(&'a [Vec<Sample>], f64)>,
    /// The box around all the bodies. It is empty for a display frame.
    pub bounds: Bounds,
}

impl View<'_> {
    /// How long before the end of the last step this instant is, in seconds.
    pub fn lag(&self) -> f64 {
        self.blend.map_or(0.0, |(_, share)| (1.0 - share) * self.simulation.step_state.settings.dt)
    }

    pub fn time(&self) -> f64 {
        self.simulation.time() - self.lag()
    }

    pub fn visit(&self, body: usize, mut visit: impl FnMut(Sample) -> Result<()>) -> Result<()> {
        self.simulation.visit(body, |now| {
            // A particle that was emitted in the last step has no earlier sample, and is not interpolated.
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
