//! Turns frames of any length into steps of one length.

/// So that frames which add up to a whole step give it, however their sum was rounded.
const ROUNDING: f64 = 1e-9;

#[derive(Clone, Debug)]
pub struct Clock {
    /// The most steps that one frame may take. Without it, a slow frame makes the next one slower still.
    pub max_steps: u32,
    /// The seconds that were owed and never simulated.
    pub dropped: f64,
    /// In steps, so that a change of dt leaves the picture where it is.
    owed: f64,
}

impl Clock {
    pub fn new(max_steps: u32) -> Self {
        Self { max_steps, dropped: 0.0, owed: 0.0 }
    }

    /// How many steps a frame of this many seconds takes.
    pub fn tick(&mut self, seconds: f64, dt: f64) -> u32 {
        self.owed += seconds / dt;
        let due = (self.owed + ROUNDING).floor();
        self.owed = (self.owed - due).max(0.0);
        let steps = due.min(self.max_steps.into());
        self.dropped += (due - steps) * dt;
        steps as u32
    }

    /// How far to draw from the step before last towards the last one.
    pub fn blend(&self) -> f64 {
        self.owed
    }

    /// Moves the picture up to the last step.
    pub fn catch_up(&mut self) {
        self.owed = 1.0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::random::signed_unit;

    const DT: f64 = 1.0 / 60.0;

    #[test]
    fn ten_seconds_are_600_steps_at_any_frame_rate() {
        for rate in [24, 60, 144] {
            let mut clock = Clock::new(5);
            let steps: Vec<u32> = (0..10 * rate).map(|_| clock.tick(1.0 / f64::from(rate), DT)).collect();
            assert_eq!((steps.iter().sum::<u32>(), clock.dropped), (600, 0.0), "at {rate} frames a second");
            assert_eq!(steps.iter().max(), Some(&60_u32.div_ceil(rate)));
        }
    }

    #[test]
    fn a_two_second_stall_takes_max_steps_and_is_then_forgotten() {
        let mut clock = Clock::new(5);
        assert_eq!(clock.tick(2.0, DT), 5);
        assert!((clock.dropped - 115.0 * DT).abs() < 1e-12);
        assert_eq!(clock.tick(DT, DT), 1);
    }

    #[test]
    fn the_time_drawn_is_real_time_less_one_step_under_jitter() {
        let (mut clock, mut steps, mut real, mut last_drawn) = (Clock::new(5), 0, 0.0, -DT);
        for frame in 0..2000 {
            let seconds = (1.0 + 0.9 * signed_unit(1, frame)) / 144.0;
            real += seconds;
            steps += clock.tick(seconds, DT);
            let drawn = (f64::from(steps) - 1.0 + clock.blend()) * DT;
            assert!((0.0..1.0).contains(&clock.blend()) && drawn > last_drawn);
            assert!((drawn - (real - DT)).abs() < 1e-9);
            last_drawn = drawn;
        }
    }

    #[test]
    fn going_on_after_a_single_step_never_draws_an_earlier_time() {
        let mut clock = Clock::new(5);
        clock.catch_up();
        assert_eq!(clock.tick(DT / 4.0, DT), 1);
        assert_eq!(clock.blend(), 0.25);
    }
}
