//! What the window is playing: a list of simulations on one device, fed by one real clock.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Launch;
use super::cast::Workshop;
use super::convergence::Convergence;
use super::entry::Entry;
use super::knobs::Knobs;
use super::track::{Exact, Path};
use crate::error::Result;
use crate::model::{Model, Settings};
use crate::render::{Camera, Figures, Renderer, Scenery, Target};
use crate::scene::lab::{Chart, Lab, Marks};
use crate::scene::{Scale, Scene};

/// A frame stops stepping after this long, so that the panel answers however slow the simulation is.
const STEPPING_BUDGET: Duration = Duration::from_millis(50);
/// The seconds over which the figures on the panel are averaged.
const SMOOTHING: f64 = 0.5;
/// The real seconds for which a scene that repeats shows how it ended.
const HOLD: f64 = 4.0;

pub struct Player {
    /// The panel changes its `[lab]` table in place.
    pub scene: Scene,
    /// A scene that came from a file, to go back to.
    pub launched_with: Scene,
    pub model: Arc<Model>,
    /// What the panel asks for. Simulations take it up between steps.
    pub knobs: Knobs,
    pub workshop: Workshop,
    pub paused: bool,
    /// None until the first frame, whose shape decides the framing.
    pub camera: Option<Camera>,
    pub entries: Vec<Entry>,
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
    scenery: Scenery,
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

fn wants_exact(lab: &Lab) -> bool {
    lab.exact || lab.plots.contains(&Chart::Error)
}

fn wants_paths(lab: &Lab) -> bool {
    let follows = |chart: &Chart| matches!(chart, Chart::Phase | Chart::Position | Chart::Leapfrog | Chart::Motion);
    wants_exact(lab) || lab.trail > 0.0 || lab.marks != Marks::None || lab.plots.iter().any(follows)
}

impl Player {
    pub fn new(Launch { scene, model, backend, adapters }: Launch, renderer: Renderer) -> Result<Self> {
        let (knobs, adapter_name) = (Knobs::of(&scene.file), adapters.open()?.name);
        let mut workshop = Workshop { renderer, backend: backend.resolve(&adapters)?, adapters, runs: 0 };
        let (entries, scenery) = workshop.cast(&scene, &model, &knobs)?;
        Ok(Self {
            launched_with: scene.clone(),
            scene,
            model,
            knobs,
            workshop,
            paused: false,
            camera: None,
            entries,
            exact: None,
            convergence: Convergence::default(),
            rates: Rates::default(),
            refusal: None,
            adapter_name,
            held: None,
            was_resting: true,
            scenery,
        })
    }

    pub fn title(&self) -> &str {
        if self.scene.file.title.is_empty() { self.scene.name() } else { &self.scene.file.title }
    }

    /// Plays another scene. If that fails, the old one plays on.
    pub fn open(&mut self, scene: Result<Scene>) {
        let opened = scene.and_then(|scene| {
            let (model, knobs) = (Arc::new(Model::build(&scene)?), Knobs::of(&scene.file));
            (self.entries, self.scenery) = self.workshop.cast(&scene, &model, &knobs)?;
            (self.scene, self.model, self.knobs, self.paused, self.camera) = (scene, model, knobs, false, None);
            Ok(())
        });
        self.restarted(opened);
    }

    /// Back to the start, with the settings as they now are.
    pub fn reset(&mut self) {
        self.paused &= !self.has_blown_up();
        let cast = self.workshop.cast(&self.scene, &self.model, &self.knobs);
        let outcome = cast.map(|cast| (self.entries, self.scenery) = cast);
        self.restarted(outcome);
    }

    /// Starts again with other counts. If that fails, the old ones play on.
    pub fn rescale(&mut self, scale: Scale) {
        let knobs = Knobs { scale, ..self.knobs.clone() };
        let rescaled = self.scene.scaled(scale).and_then(|scene| {
            let model = Arc::new(Model::build(&scene)?);
            (self.entries, self.scenery) = self.workshop.cast(&self.scene, &model, &knobs)?;
            (self.model, self.knobs) = (model, knobs);
            Ok(())
        });
        self.restarted(rescaled);
    }

    fn restarted(&mut self, outcome: Result<()>) {
        self.refusal = outcome.err().map(|error| error.to_string());
        if self.refusal.is_none() {
            (self.exact, self.held, self.was_resting) = (None, None, true);
        }
    }

    /// Call when the lab's table has changed. An accurate solution cannot begin halfway, so asking for one resets.
    pub fn lab_changed(&mut self, before: &Lab) {
        if wants_exact(&self.scene.file.lab) && !wants_exact(before) {
            self.reset();
        }
    }

    pub fn lacks_exact(&self) -> bool {
        wants_exact(&self.scene.file.lab) && self.exact.is_none() && self.entries[0].simulation.steps() > 0
    }

    pub fn single_step(&mut self) {
        self.paused = true;
        self.entries.iter_mut().for_each(Entry::owe_one_step);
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
            let (simulation, measured) = (&entry.simulation, entry.history.back().map(|last| last.moment.step));
            let is_behind = measured != Some(simulation.steps()) && entry.blow_up.is_none();
            entry.is_owed() || is_behind || simulation.backend.kind() != self.workshop.backend
        };
        !self.paused || self.entries.iter().any(unsettled)
    }

    /// Does the stepping of a frame that comes this many seconds after the last.
    pub fn advance(&mut self, seconds: f64) -> Result<()> {
        let seconds = if std::mem::replace(&mut self.was_resting, self.paused) || self.paused { 0.0 } else { seconds };
        let progress = |player: &Self| [player.leader().simulation.time(), player.leader().clock.dropped];
        let (before, playing) = (progress(self), self.time_to_play(seconds));
        self.start_tracking()?;
        for entry in &mut self.entries {
            entry.follow_panel(&self.knobs);
            entry.owe(playing);
        }

        self.step_until(Instant::now() + STEPPING_BUDGET)?;
        self.entries.iter_mut().try_for_each(|entry| entry.collect_measurements(false))?;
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
            self.reset();
        }
        Ok(())
    }

    /// How much of a frame goes to playing. A scene that repeats stops at its end, and holds it.
    fn time_to_play(&mut self, seconds: f64) -> f64 {
        let Some(end) = self.scene.file.lab.repeat else { return seconds };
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
            entry.path = wants_paths(lab).then(|| Path::new(entry.simulation.model(), lab.follow.as_ref()));
            entry.path.iter_mut().try_for_each(|path| path.record(&entry.simulation))?;
        }
        if !wants_exact(lab) {
            self.exact = None;
        } else if self.exact.is_none() && self.entries.iter().all(|entry| entry.simulation.steps() == 0) {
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
                if Instant::now() >= deadline || !self.entries.iter().any(Entry::is_owed) {
                    return Ok(());
                }
                self.entries.iter_mut().try_for_each(Entry::begin_step)?;
            }
            let mut done = true;
            for entry in &mut self.entries {
                done &= entry.work(deadline)?;
            }
            if !done {
                self.entries.iter_mut().filter(|_| !self.paused).for_each(Entry::drop_what_is_owed);
                return Ok(());
            }
        }
    }

    fn between_steps(&mut self) -> Result<()> {
        let Workshop { renderer, adapters, backend, .. } = &mut self.workshop;
        for entry in &mut self.entries {
            entry.settle()?;
            if entry.simulation.backend.kind() != *backend {
                match backend.create(entry.simulation.model(), adapters) {
                    Ok(created) => entry.move_to(created, renderer)?,
                    Err(error) => (*backend, self.refusal) = (entry.simulation.backend.kind(), Some(error.to_string())),
                }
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

    /// Cloth on its way to infinity would cover the simulations beside it.
    pub fn hides(&self, entry: &Entry) -> bool {
        let bodies =
            entry.history.back().into_iter().flat_map(|last| last.bodies.iter().zip(&entry.simulation.model().bodies));
        let mut cloths = bodies.filter(|(_, body)| !body.triangles.is_empty());
        self.entries.len() > 1
            && cloths.any(|(cloth, _)| cloth.bounds.size().length() > 2.0 * self.scenery.focus.size().length())
    }

    pub fn camera(&mut self, aspect: f32) -> &mut Camera {
        self.camera.get_or_insert_with(|| Camera::new(self.scene.file.camera.as_ref(), self.scenery.focus, aspect))
    }

    pub fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, target: &Target) {
        let camera = *self.camera(target.viewport[2] as f32 / target.viewport[3] as f32);
        let time = self.entries.iter_mut().map(Entry::pose).fold(0.0, f64::max);
        self.scenery.pose(&self.workshop.renderer, time);
        let shown: Vec<bool> = self.entries.iter().map(|entry| entry.blow_up.is_none() && !self.hides(entry)).collect();
        let figures: Vec<&Figures> =
            self.entries.iter().zip(shown).filter_map(|(entry, shown)| shown.then_some(&entry.figures)).collect();
        self.workshop.renderer.draw(encoder, target, &camera, &self.scenery, &figures);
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
