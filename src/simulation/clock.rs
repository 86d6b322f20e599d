//! The fixed-timestep accumulator, which turns frames of any length into steps of one length.

use super::Simulation;
use crate::error::Error;
use crate::math::random::signed_unit;
use crate::scene::lab::Timing;

/// A tolerance, so that frames which add up to a whole step yield that step however their sum was rounded.
const ROUNDING: f64 = 1e-9;
/// The rate of the simulated display, in Hz, when `jitter` or `step_cost` is set but `display_rate` is not.
const USUAL_RATE: f64 = 60.0;
/// The most simulated frames in one real frame. Any further time is dropped.
const MOST_FRAMES: usize = 1000;

/// The fixed-step clock. It adds up the time of frames, and says how many steps each takes and what instant to draw.
///
/// ```
/// use muslin::{BackendKind, Clock, Scene, Simulation};
///
/// let scene = Scene::from_toml("time.dt = 0.02\n[[particles]]\npositions = [[0, 0, 0]]")?;
/// let mut simulation = Simulation::new(&scene, BackendKind::Cpu)?;
/// let mut clock = Clock::default();
///
/// let frame = clock.advance(0.05, &simulation)?;
/// for _ in 0..frame.steps {
///     simulation.step()?;
/// }
/// assert_eq!((frame.steps, frame.blend), (2, 0.5));
/// # Ok::<(), muslin::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Clock {
    /// The total time that was due but never simulated, in seconds.
    pub dropped: f64,
    /// The number of frames so far.
    pub frames: u64,
    /// The random seed of the jitter.
    pub(crate) seed: u32,
    /// The time not yet simulated. It is counted in steps, so that changing dt does not change the interpolation.
    owed: f64,
    /// The number of steps that the last frame took. Their `step_cost` lengthens the next frame.
    last_steps: u32,
    /// The seconds since the last simulated frame.
    waited: f64,
}

/// The step length and the limits that a [`Clock`] works with.
#[derive(Clone, Copy)]
pub struct Pace<'a> {
    pub dt: f64,
    /// The most steps that one frame may take. Without it, a slow frame makes the next one slower still.
    pub max_steps: u32,
    pub timing: &'a Timing,
}

/// The length of one frame, and the steps that it has to take.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Frame {
    /// The length of the frame, in seconds.
    pub seconds: f64,
    /// The number of steps to take before drawing.
    pub steps: u32,
    /// The length of each step, in seconds.
    pub dt: f64,
    /// The interpolation factor for drawing: 0 is the step before last, and 1 is the last step.
    pub blend: f64,
}

impl Clock {
    /// Adds a frame of this many seconds, for a simulation with its scene's `dt` and `max_steps`. Time that is still due
    /// after `max_steps` is dropped, so that one slow frame does not make the next one slower.
    ///
    /// # Errors
    /// [`Error::Key`] if `seconds` is negative or not finite.
    pub fn advance(&mut self, seconds: f64, simulation: &Simulation) -> Result<Frame, Error> {
        if !(0.0..f64::MAX).contains(&seconds) {
            return Err(Error::at("seconds", format!("it must be finite, and 0 or more, not {seconds}")));
        }
        let time = &simulation.description().time;
        Ok(self.tick(seconds, Pace { dt: time.dt, max_steps: time.max_steps, timing: &Timing::default() }))
    }

    /// Advances by `real_seconds`, and returns the frames in that time: one, unless a display is being simulated.
    pub(crate) fn pass(&mut self, real_seconds: f64, pace: Pace) -> Vec<Frame> {
        let timing = pace.timing;
        let seconds = real_seconds / pace.timing.slow_motion;
        if timing.display_rate.is_none() && timing.jitter == 0.0 && timing.step_cost == 0.0 {
            return Vec::from_iter((seconds > 0.0).then(|| self.tick(seconds, pace)));
        }
        self.waited += seconds;
        let mut frames = Vec::new();
        while self.waited + ROUNDING >= self.next_length(timing) {
            self.waited -= self.next_length(timing);
            frames.push(self.simulated_frame(pace));
            if frames.len() == MOST_FRAMES {
                self.dropped += std::mem::take(&mut self.waited);
            }
        }
        frames
    }

    /// The next frame of a simulated display.
    pub(crate) fn simulated_frame(&mut self, pace: Pace) -> Frame {
        self.tick(self.next_length(pace.timing), pace)
    }

    fn next_length(&self, timing: &Timing) -> f64 {
        let wobble = 1.0 + timing.jitter * signed_unit(self.seed, self.frames as u32);
        wobble / timing.display_rate.unwrap_or(USUAL_RATE) + timing.step_cost * f64::from(self.last_steps)
    }

    fn tick(&mut self, seconds: f64, Pace { dt, max_steps, timing }: Pace) -> Frame {
        self.frames += 1;
        if timing.variable_step {
            self.last_steps = 1;
            return Frame { seconds, steps: 1, dt: seconds, blend: 1.0 };
        }
        self.owed += seconds / dt;
        let due = (self.owed + ROUNDING).floor();
        self.owed = (self.owed - due).max(0.0);
        self.last_steps = (due as u32).min(if timing.guard { max_steps } else { u32::MAX });
        self.dropped += (due - f64::from(self.last_steps)) * dt;
        Frame { seconds, steps: self.last_steps, dt, blend: if timing.interpolate { self.owed } else { 1.0 } }
    }

    /// Records that the last step has been drawn without interpolation, so that no later frame draws an earlier time.
    pub(crate) fn catch_up(&mut self) {
        self.owed = 1.0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DT: f64 = 1.0 / 60.0;

    fn pace(timing: &Timing) -> Pace<'_> {
        Pace { dt: DT, max_steps: 5, timing }
    }

    fn steps(frames: &[Frame]) -> Vec<u32> {
        frames.iter().map(|frame| frame.steps).collect()
    }

    #[test]
    fn ten_seconds_are_600_steps_at_any_frame_rate() {
        for rate in [24, 60, 144] {
            let mut clock = Clock::default();
            let timing = Timing::default();
            let steps: Vec<u32> =
                (0..10 * rate).map(|_| clock.tick(1.0 / f64::from(rate), pace(&timing)).steps).collect();
            assert_eq!((steps.iter().sum::<u32>(), clock.dropped), (600, 0.0), "at {rate} frames a second");
            assert_eq!(steps.iter().max(), Some(&60_u32.div_ceil(rate)));
        }
    }

    #[test]
    fn a_two_second_stall_takes_max_steps_and_is_then_forgotten() {
        let mut clock = Clock::default();
        let timing = Timing::default();
        assert_eq!(steps(&clock.pass(2.0, pace(&timing))), [5]);
        assert!((clock.dropped - 115.0 * DT).abs() < 1e-12);
        assert_eq!(steps(&clock.pass(DT, pace(&timing))), [1]);
    }

    #[test]
    fn the_time_drawn_is_real_time_less_one_step_under_jitter() {
        let timing = Timing { display_rate: Some(144.0), jitter: 0.9, ..Timing::default() };
        let mut clock = Clock::default();
        let mut steps = 0;
        let mut real = 0.0;
        let mut last_drawn = -DT;
        for frame in (0..2000).map(|_| clock.simulated_frame(pace(&timing))) {
            (real, steps) = (real + frame.seconds, steps + frame.steps);
            let drawn = (f64::from(steps) - 1.0 + frame.blend) * DT;
            assert!((0.0..1.0).contains(&frame.blend) && drawn > last_drawn);
            assert!((drawn - (real - DT)).abs() < 1e-9);
            last_drawn = drawn;
        }
    }

    #[test]
    fn going_on_after_a_single_step_never_draws_an_earlier_time() {
        let mut clock = Clock::default();
        clock.catch_up();
        let frame = clock.tick(DT / 4.0, pace(&Timing::default()));
        assert_eq!((frame.steps, frame.blend), (1, 0.25));
    }

    #[test]
    fn a_step_that_costs_twice_its_length_doubles_every_frame_until_the_guard_acts() {
        for (guard, expected) in [(false, [1, 3, 7, 15, 31]), (true, [1, 3, 5, 5, 5])] {
            let mut clock = Clock::default();
            let timing = Timing { step_cost: 2.0 * DT, guard, ..Timing::default() };
            assert_eq!(expected.map(|_| clock.simulated_frame(pace(&timing)).steps), expected);
        }
    }

    #[test]
    fn slow_motion_stretches_a_simulated_display() {
        let timing = Timing { display_rate: Some(120.0), slow_motion: 10.0, ..Timing::default() };
        assert_eq!(steps(&Clock::default().pass(0.5, pace(&timing))), [0, 1, 0, 1, 0, 1]);
    }
}
