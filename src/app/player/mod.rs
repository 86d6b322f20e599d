//! What the window is playing: a list of simulations on one device, fed by one real clock.

mod bookmark;
mod changes;
mod following;
mod opening;

use std::sync::Arc;
use std::time::{Duration, Instant};

pub use self::bookmark::Bookmark;
pub use self::changes::{Change, tool_noun};
use super::cast::Workshop;
use super::convergence::Convergence;
use super::entry::{Entry, Request};
use super::exact::Exact;
use super::knobs::Knobs;
use super::picture::Picture;
use super::track::Trail;
use super::twin::Twin;
use crate::error::{Error, Result};
use crate::io::scene::{BuiltScene, Scene};
use crate::io::snapshot::{Action, Archive};
use crate::scene::lab::{Chart, Lab, Marks};
use crate::scene::settings::Settings;

/// A frame stops stepping after this long, so that the panel answers however slow the simulation is.
const STEPPING_BUDGET: Duration = Duration::from_millis(50);
/// The seconds over which the figures on the panel are averaged.
const SMOOTHING: f64 = 0.5;
/// The real seconds for which a scene that repeats shows how it ended.
const HOLD: f64 = 4.0;

pub struct Player {
    /// As it is written at this moment of the timeline, with the panel's `[lab]` table.
    pub scene: Scene,
    /// What a reset starts from.
    pub model: Arc<BuiltScene>,
    /// What the panel asks for. Simulations take it up between steps.
    pub knobs: Knobs,
    pub workshop: Workshop,
    pub paused: bool,
    pub picture: Picture,
    pub entries: Vec<Entry>,
    /// With one, there are two entries, and the second keeps level with the first.
    pub twin: Option<Twin>,
    pub exact: Option<Exact>,
    pub convergence: Convergence,
    pub rates: Rates,
    /// Something that was asked for and could not be done.
    pub refusal: Option<String>,
    pub adapter_name: String,
    /// For how long the end of a scene that repeats has been shown.
    pub held: Option<f64>,
    /// Whether the last frame ended paused, so that the time since then is owed to no one.
    was_resting: bool,
    /// Whether a hand or an edit has changed anything since the start.
    pub is_touched: bool,
    /// The panel's backend and settings as of the last frame.
    asked: following::Asked,
    /// The changes that the history has still to take, each with a bookmark of the moment before it.
    pub changes: Vec<(Change, Bookmark)>,
    /// The change that the drag which is going on has begun.
    dragged: Option<Change>,
}

/// Running averages, in seconds.
#[derive(Default)]
pub struct Rates {
    pub frame: f64,
    pub step: f64,
    /// Simulated for each real one.
    pub speed: f64,
    /// Dropped for each real one.
    pub dropping: f64,
}

impl Rates {
    pub fn is_behind(&self) -> bool {
        self.dropping > 0.05
    }
}

fn wants_exact(lab: &Lab) -> bool {
    lab.exact || lab.plots.contains(&Chart::Error)
}

fn wants_paths(lab: &Lab) -> bool {
    let follows = |chart: &Chart| matches!(chart, Chart::Phase | Chart::Position | Chart::Leapfrog | Chart::Motion);
    wants_exact(lab) || lab.trail > 0.0 || lab.marks != Marks::None || lab.plots.iter().any(follows)
}

impl Player {
    pub fn title(&self) -> &str {
        if self.scene.file.title.is_empty() { self.scene.name() } else { &self.scene.file.title }
    }

    /// A failure is shown, and is the end of it.
    pub fn attempt<T>(&mut self, outcome: Result<T>) -> Option<T> {
        outcome.inspect_err(|error| self.refusal = Some(error.to_string())).ok()
    }

    /// What the scene is to blame for stops the play and is shown, so that it can be undone. A failed device is passed on.
    pub fn stop_if_refused(&mut self, outcome: Result<()>) -> Result<()> {
        let Err(Error::Input(cause)) = outcome else { return outcome };
        (self.refusal, self.paused) = (Some(cause), true);
        self.entries.iter_mut().for_each(Entry::drop_what_is_owed);
        self.entries.iter_mut().for_each(|entry| entry.goal = None);
        Ok(())
    }

    /// Pauses, and goes to a time on the timeline.
    pub fn seek(&mut self, time: f64) {
        (self.paused, self.held) = (true, None);
        self.request(Request::Seek(time));
    }

    fn request(&mut self, request: Request) {
        self.entries.iter_mut().for_each(|entry| entry.request(request.clone()));
    }

    pub fn lacks_exact(&self) -> bool {
        wants_exact(&self.scene.file.lab)
            && self.exact.is_none()
            && self.can_be_exact()
            && self.entries[0].simulation.steps() > 0
    }

    /// An exact solution is worked out from the start, and cannot follow a hand or a change of gravity on the way.
    fn can_be_exact(&self) -> bool {
        let mut inputs = self.entries[0].timeline.inputs().iter();
        let gravity = self.entries[0].timeline.first_settings().gravity;
        !self.is_touched && !inputs.any(|(_, action)| matches!(action, Action::Set(new) if new.gravity != gravity))
    }

    pub fn single_step(&mut self) {
        self.paused = true;
        self.leading().for_each(Entry::owe_one_step);
    }

    /// Those that keep their own time.
    fn leading(&mut self) -> impl Iterator<Item = &mut Entry> {
        let has_follower = self.twin.is_some() && self.entries[0].blow_up.is_none();
        self.entries.iter_mut().take(if has_follower { 1 } else { usize::MAX })
    }

    pub fn has_blown_up(&self) -> bool {
        self.entries.iter().all(|entry| entry.blow_up.is_some())
    }

    /// The entry that the panel's figures are of.
    pub fn leader(&self) -> &Entry {
        self.entries.iter().find(|entry| entry.blow_up.is_none()).unwrap_or(&self.entries[0])
    }

    /// Whether the next frame will differ from this one with no input.
    pub fn is_busy(&self) -> bool {
        let unsettled = |entry: &Entry| {
            let simulation = &entry.simulation;
            let measured = entry.history.back().map(|last| last.step_state.step);
            let is_behind = measured != Some(simulation.steps()) && entry.blow_up.is_none();
            entry.is_owed() || is_behind || entry.goal.is_some() || !entry.requests.is_empty()
        };
        let is_asked = self.asked != self.on_panel();
        !self.paused || is_asked || self.entries.iter().any(unsettled) || self.is_painting_stale()
    }

    /// Does the stepping of a frame that comes this many seconds after the last.
    pub fn advance(&mut self, seconds: f64) -> Result<()> {
        let played = self.play(seconds);
        self.stop_if_refused(played)
    }

    fn play(&mut self, seconds: f64) -> Result<()> {
        let seconds = if std::mem::replace(&mut self.was_resting, self.paused) || self.paused { 0.0 } else { seconds };
        let progress = |player: &Self| [player.leader().simulation.time(), player.leader().clock.dropped];
        let before = progress(self);
        let playing = self.time_to_play(seconds);
        self.start_tracking()?;
        self.follow_panel();
        self.leading().for_each(|entry| entry.owe(playing));

        self.step_until(Instant::now() + STEPPING_BUDGET)?;
        self.entries.iter_mut().try_for_each(Entry::collect_measurements)?;
        self.follow_timeline()?;
        self.paint()?;
        if let Some(exact) = &mut self.exact {
            let latest = self.entries.iter().map(|entry| entry.simulation.time()).fold(0.0, f64::max);
            exact.catch_up(latest, finest(&self.entries, self.knobs.settings))?;
        }
        self.paused |= self.has_blown_up();

        let after = progress(self);
        self.average(playing, (after[0] - before[0]).max(0.0), (after[1] - before[1]).max(0.0));
        // The picture runs a step behind, and would otherwise never show the end.
        self.entries.iter_mut().filter(|_| self.held.is_some()).for_each(|entry| entry.blend = 1.0);
        if self.held.is_some_and(|held| held > HOLD) {
            // The user did not ask for this, so it is nothing to undo.
            self.start(self.scene.clone(), self.model.clone(), self.knobs.clone(), self.twin.clone())?;
        }
        Ok(())
    }

    /// How much of a frame goes to playing. A scene that repeats stops at its end, and holds it.
    fn time_to_play(&mut self, seconds: f64) -> f64 {
        let Some(end) = self.scene.file.lab.repeat.filter(|_| !self.is_touched) else { return seconds };
        let played = self
            .entries
            .iter()
            .filter(|entry| entry.blow_up.is_none())
            .map(|entry| entry.simulation.time())
            .fold(0.0, f64::max);
        self.held = (played >= end * (1.0 - 1e-9)).then(|| self.held.unwrap_or(0.0) + seconds);
        seconds.min((end - played).max(self.knobs.settings.dt) * self.knobs.timing.slow_motion)
            * f64::from(self.held.is_none())
    }

    fn start_tracking(&mut self) -> Result<()> {
        let lab = &self.scene.file.lab;
        for entry in self
            .entries
            .iter_mut()
            .filter(|entry| !entry.step.is_under_way() && entry.path.is_some() != wants_paths(lab))
        {
            entry.path = wants_paths(lab).then(|| Trail::new(entry.simulation.model(), lab.follow.as_ref()));
            entry.path.iter_mut().try_for_each(|path| path.record(&entry.simulation))?;
        }
        if !wants_exact(lab) {
            self.exact = None;
        } else if self.exact.is_none() && self.can_be_exact() {
            self.exact = Exact::new(&self.model, lab.follow.as_ref(), finest(&self.entries, self.knobs.settings))?;
        }
        Ok(())
    }

    /// A step of each in turn, so that those on the same timing stay level whenever time runs out.
    fn step_until(&mut self, deadline: Instant) -> Result<()> {
        loop {
            if !self.entries.iter().any(|entry| entry.step.is_under_way()) {
                if Instant::now() >= deadline && !self.paused {
                    self.entries.iter_mut().for_each(Entry::drop_what_is_owed);
                }
                self.between_steps()?;
                // A slow frame seldom ends with twins level, so they are compared whenever they are.
                if self.twin.is_some() {
                    self.paint()?;
                }
                if Instant::now() >= deadline || !self.entries.iter().any(Entry::is_owed) {
                    return Ok(());
                }
                let waiting = usize::from(!self.is_level());
                self.entries[waiting..]
                    .iter_mut()
                    .try_for_each(|entry| entry.begin_step(&mut self.workshop.renderer))?;
            }
            let mut done = true;
            for entry in &mut self.entries {
                done &= entry.work(deadline, &mut self.workshop.renderer)?;
            }
            if !done {
                self.entries.iter_mut().filter(|_| !self.paused).for_each(Entry::drop_what_is_owed);
                return Ok(());
            }
        }
    }

    /// Unless a twin has still to catch up.
    pub fn is_level(&self) -> bool {
        self.twin.is_none() || self.entries[1].goal.is_none()
    }

    fn between_steps(&mut self) -> Result<()> {
        if let ([leader, follower], Some(_)) = (&mut self.entries[..], &self.twin) {
            follower.goal = leader.blow_up.is_none().then(|| leader.simulation.time());
        }
        self.entries.iter_mut().for_each(Entry::settle);
        if !self.is_level() {
            return Ok(());
        }
        let is_seeking = self.entries.iter().any(|entry| entry.goal.is_some());
        for entry in &mut self.entries {
            match entry.take_requests(is_seeking, &mut self.workshop.renderer) {
                Err(Error::Input(cause)) => self.refusal = Some(cause),
                other => other?,
            }
        }
        Ok(())
    }

    fn average(&mut self, seconds: f64, simulated: f64, dropped: f64) {
        let step = self.entries.iter().filter_map(|entry| entry.step.seconds).sum();
        if seconds == 0.0 {
            self.rates.step = step;
            return;
        }
        let share = if self.rates.frame == 0.0 { 1.0 } else { 1.0 - (-seconds / SMOOTHING).exp() };
        let Rates { frame, step: step_time, speed, dropping } = &mut self.rates;
        for (average, latest) in
            [(frame, seconds), (step_time, step), (speed, simulated / seconds), (dropping, dropped / seconds)]
        {
            *average += (latest - *average) * share;
        }
    }

    /// The first simulation and its timeline. The step that is under way gets a moment to end, and what waits for that is done.
    pub fn archive(&mut self) -> Result<Archive> {
        let entry = &mut self.entries[0];
        if !entry.work(Instant::now() + Duration::from_secs(3), &mut self.workshop.renderer)? {
            return Err(Error::Input("a long step is under way; pause, and try again once it has ended".into()));
        }
        entry.settle();
        entry.take_requests(entry.goal.is_some(), &mut self.workshop.renderer)?;
        entry.timeline.archive(Some(&entry.simulation))
    }
}

/// The panel's settings, with the shortest step and the most substeps that any entry has.
fn finest(entries: &[Entry], panel: Settings) -> Settings {
    let each = || entries.iter().map(|entry| entry.knobs.settings);
    Settings {
        dt: each().map(|own| own.dt).fold(f64::MAX, f64::min),
        substeps: each().map(|own| own.substeps).fold(1, u32::max),
        ..panel
    }
}
