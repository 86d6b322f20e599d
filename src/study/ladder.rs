//! Ladders: a scene is timed at rising particle counts, until memory or time runs out.

use std::borrow::Borrow;
use std::time::Duration;

use web_time::Instant;

use super::bench::Timing;
use crate::error::{Error, Result};
use crate::io::scene::{Override, Scene};

/// A scene, and the counts to scale it to.
pub struct Ladder {
    pub name: &'static str,
    /// What it is called in a sentence.
    pub subject: &'static str,
    text: &'static str,
    pub counts: &'static [u64],
}

pub const LADDERS: [Ladder; 5] = [
    Ladder {
        name: "dust",
        subject: "dust",
        text: include_str!("../../assets/bench/dust.toml"),
        counts: &[1_000, 10_000, 100_000, 1_000_000, 4_000_000, 20_000_000, 80_000_000],
    },
    Ladder {
        name: "cloth",
        subject: "cloth",
        text: include_str!("../../assets/bench/cloth.toml"),
        counts: &[1 << 10, 1 << 12, 1 << 14, 1 << 16, 1 << 18, 1 << 20],
    },
    Ladder {
        name: "crumple",
        subject: "self-colliding cloth",
        text: include_str!("../../assets/bench/crumple.toml"),
        counts: &[1 << 6, 1 << 8, 1 << 10, 1 << 12, 1 << 14, 1 << 16, 250_000],
    },
    Ladder {
        name: "pile",
        subject: "grains",
        text: include_str!("../../assets/bench/pile.toml"),
        counts: &[250, 1_000, 4_000, 16_000, 64_000, 250_000, 1_000_000, 4_000_000],
    },
    Ladder {
        name: "dam",
        subject: "liquid",
        text: include_str!("../../assets/bench/dam.toml"),
        counts: &[250, 1_000, 4_000, 16_000, 64_000, 250_000, 1_000_000],
    },
];
/// The steps that are timed at each count, unless the user gives others. One second brings each scene into contact.
pub const STEPS: u64 = 60;
/// The longest that a step may take in real time, in seconds.
pub const REAL_TIME: f64 = 1.0 / 60.0;
/// How many extra counts are timed, to narrow down the largest that runs in real time.
const REFINEMENTS: u32 = 3;

/// Why a ladder did not reach its top.
pub struct Stop {
    /// The first count that it did not time.
    pub count: u64,
    pub cause: Error,
}

/// How long a ladder may take.
#[derive(Clone, Copy)]
pub enum Patience {
    Unlimited,
    /// It stops before a count that is expected to take longer than this.
    EachCount(Duration),
    Until(Instant),
}

/// What a ladder measured. A row is the caller's record of one count.
pub struct Climb<Row> {
    pub rows: Vec<Row>,
    /// The largest count that reached 60 steps a second.
    pub real_time: Option<u64>,
    pub stop: Option<Stop>,
}

impl Patience {
    /// Fails if work that is expected to take so long should not begin.
    pub fn allow(self, expected: Duration) -> Result<()> {
        let why = match self {
            Self::EachCount(most) if expected > most => {
                "it would take over a minute here; --count asks for it all the same"
            }
            Self::Until(deadline) if Instant::now() + expected > deadline => "there was no time left for it",
            _ => return Ok(()),
        };
        Err(Error::Input(why.into()))
    }
}

impl Ladder {
    pub fn scene(&self, overrides: &[Override]) -> Result<Scene> {
        Scene::named(self.name, self.text, overrides)
    }
}

impl<Row: Borrow<Timing>> Climb<Row> {
    /// Times each count in turn, and stops at the first that fails. Unless patience is unlimited, it also looks for the
    /// largest count that runs in real time, as soon as one has not.
    pub fn new(counts: &[u64], patience: Patience, mut time: impl FnMut(u64) -> Result<Row>) -> Self {
        let mut climb = Self { rows: Vec::new(), real_time: None, stop: None };
        // The seconds that the last count took for each particle. Compiling is left out, since it is done only once.
        let mut pace = 0.0;
        let mut attempt = |count: u64| {
            let row = patience.allow(Duration::from_secs_f64(pace * count as f64)).and_then(|()| time(count));
            let row = row.map_err(|cause| Stop { count, cause })?;
            pace = row.borrow().repeating_seconds / count as f64;
            Ok(row)
        };
        let mut points = Vec::new();
        let mut refinements = if matches!(patience, Patience::Unlimited) { 0 } else { REFINEMENTS };
        let outcome = counts.iter().try_for_each(|&count| {
            let row = attempt(count)?;
            points.push(point(row.borrow()));
            climb.rows.push(row);
            while let Some(count) = next_to_try(&points).filter(|_| refinements > 0) {
                refinements -= 1;
                match attempt(count) {
                    // A larger count has been timed, so a limit here does not cut the ladder short.
                    Err(Stop { cause: Error::Input(_), .. }) => refinements = 0,
                    other => points.push(point(other?.borrow())),
                }
            }
            Ok(())
        });
        climb.stop = outcome.err();
        climb.real_time = largest_in_real_time(&points).map(|(count, _)| count);
        climb
    }
}

/// A count, and the seconds that a step of it takes.
pub type Point = (u64, f64);

pub fn point(timing: &Timing) -> Point {
    (timing.particles, timing.quantile(0.5))
}

fn largest_in_real_time(points: &[Point]) -> Option<Point> {
    points.iter().copied().filter(|each| each.1 <= REAL_TIME).max_by_key(|each| each.0)
}

/// A count between the largest that ran in real time and the next. None unless there are both.
fn next_to_try(points: &[Point]) -> Option<u64> {
    let low = largest_in_real_time(points)?;
    let high = points.iter().filter(|each| each.0 > low.0).min_by_key(|each| each.0)?;
    // Interpolate to 97% of the time allowed, so that the count is likely to pass.
    let share = ((0.97 * REAL_TIME - low.1) / (high.1 - low.1)).max(0.0);
    Some(low.0 + (share * (high.0 - low.0) as f64) as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Real time ends at 3 million particles.
    fn row(count: u64) -> Timing {
        Timing::of_one_step(count, (count as f64 / 3e6).powf(1.2) / 60.0)
    }

    const PATIENT: Patience = Patience::EachCount(Duration::MAX);

    #[test]
    fn the_count_for_real_time_is_just_under_where_the_cost_reaches_a_sixtieth() {
        let real_time = |counts: &[u64]| Climb::new(counts, PATIENT, |count| Ok(row(count))).real_time;
        let found = real_time(&[1_000, 1_000_000, 4_000_000]).unwrap();
        assert!((2_850_000..=3_000_000).contains(&found), "{found}");
        assert_eq!(real_time(&[5_000_000]), None);
    }

    #[test]
    fn a_ladder_that_fails_keeps_its_rows_and_the_cause() {
        let time = |count| if count < 100 { Ok(row(count)) } else { Err(Error::Device("lost".into())) };
        let Climb { rows, real_time, stop } = Climb::new(&[1, 10, 100, 1000], PATIENT, time);
        assert_eq!((rows.len(), real_time), (2, Some(10)));
        assert!(matches!(stop, Some(Stop { count: 100, cause: Error::Device(_) })));
    }

    #[test]
    fn no_count_begins_after_the_deadline() {
        let climb =
            Climb::<Timing>::new(&[1], Patience::Until(Instant::now() - Duration::from_secs(1)), |_| unreachable!());
        assert!(climb.stop.unwrap().cause.to_string().contains("no time left"));
    }
}
