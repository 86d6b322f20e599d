//! What the window is playing: a list of simulations on one clock and one device.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Launch;
use super::entry::Entry;
use crate::backend::BackendKind;
use crate::device::Adapters;
use crate::error::Result;
use crate::model::{Model, Settings};
use crate::render::{Camera, Figures, Pose, Renderer, Scenery, Target, expected_bounds};
use crate::scene::Scene;
use crate::sim::{Clock, Simulation};

/// A frame stops stepping after this long, so that the panel answers however slow the simulation is.
const STEPPING_BUDGET: Duration = Duration::from_millis(50);
/// The seconds over which the figures on the panel are averaged.
const SMOOTHING: f64 = 0.5;

pub struct Player {
    pub scene: Scene,
    /// A scene that came from a file, to go back to.
    pub launched_with: Scene,
    /// What the panel asks for. Simulations take it up between steps.
    pub settings: Settings,
    pub backend: BackendKind,
    pub clock: Clock,
    pub paused: bool,
    /// None until the first frame, whose shape decides the framing.
    pub camera: Option<Camera>,
    pub entries: Vec<Entry>,
    pub rates: Rates,
    /// Something that was asked for and could not be done.
    pub refusal: Option<String>,
    pub adapter_name: String,
    single_steps: u32,
    /// Whether the last frame ended paused, so that the time since then is owed to no one.
    was_resting: bool,
    scenery: Scenery,
    renderer: Renderer,
    adapters: Adapters,
}

/// Running averages, in seconds.
#[derive(Default)]
pub struct Rates {
    pub frame: f64,
    pub step: f64,
    /// Simulated for each real one.
    pub speed: f64,
}

impl Player {
    pub fn new(Launch { scene, model, backend, adapters }: Launch, mut renderer: Renderer) -> Result<Self> {
        let (settings, backend) = (Settings::of(&scene.file), backend.resolve(&adapters)?);
        let simulation = Simulation::on(backend.create(&model, &adapters)?, settings)?;
        Ok(Self {
            settings,
            backend,
            clock: Clock::new(scene.file.time.max_steps),
            paused: false,
            camera: None,
            entries: vec![Entry::new(simulation, &mut renderer)?],
            rates: Rates::default(),
            refusal: None,
            adapter_name: adapters.open()?.name,
            single_steps: 0,
            was_resting: true,
            scenery: Scenery::new(&mut renderer, &model, expected_bounds(&model, &settings))?,
            launched_with: scene.clone(),
            scene,
            renderer,
            adapters,
        })
    }

    pub fn title(&self) -> &str {
        if self.scene.file.title.is_empty() { self.scene.name() } else { &self.scene.file.title }
    }

    pub fn model(&self) -> &Arc<Model> {
        self.entries[0].simulation.model()
    }

    /// Plays another scene. If that fails, the old one plays on.
    pub fn open(&mut self, scene: Result<Scene>) {
        let opened = scene.and_then(|scene| {
            let (model, settings) = (Arc::new(Model::build(&scene)?), Settings::of(&scene.file));
            let scenery = Scenery::new(&mut self.renderer, &model, expected_bounds(&model, &settings))?;
            self.restart(&model, settings)?;
            (self.clock.max_steps, self.paused, self.camera) = (scene.file.time.max_steps, false, None);
            (self.scene, self.scenery) = (scene, scenery);
            Ok(())
        });
        self.refusal = opened.err().map(|error| error.to_string());
    }

    /// Back to the start, with the settings as they now are.
    pub fn reset(&mut self) {
        self.paused &= !self.has_blown_up();
        self.refusal = self.restart(&self.model().clone(), self.settings).err().map(|error| error.to_string());
    }

    fn restart(&mut self, model: &Arc<Model>, settings: Settings) -> Result<()> {
        let simulation = Simulation::on(self.backend.create(model, &self.adapters)?, settings)?;
        self.entries = vec![Entry::new(simulation, &mut self.renderer)?];
        (self.settings, self.clock) = (settings, Clock::new(self.clock.max_steps));
        (self.single_steps, self.was_resting) = (0, true);
        Ok(())
    }

    pub fn single_step(&mut self) {
        self.paused = true;
        self.single_steps += 1;
        self.clock.catch_up();
    }

    pub fn has_blown_up(&self) -> bool {
        self.entries.iter().all(|entry| entry.blow_up.is_some())
    }

    /// Whether the next frame will differ from this one with no input.
    pub fn is_busy(&self) -> bool {
        let unsettled = |entry: &Entry| {
            let (simulation, measured) = (&entry.simulation, entry.history.back().map(|last| last.moment.step));
            let is_behind = measured != Some(simulation.steps()) && entry.blow_up.is_none();
            entry.step.is_under_way() || is_behind || simulation.backend.kind() != self.backend
        };
        !self.paused || self.single_steps > 0 || self.entries.iter().any(unsettled)
    }

    /// Does the stepping of a frame that comes this many seconds after the last.
    pub fn advance(&mut self, seconds: f64) -> Result<()> {
        let seconds = if std::mem::replace(&mut self.was_resting, self.paused) { 0.0 } else { seconds };
        let (dt, time_before) = (self.settings.dt, self.entries[0].simulation.time());
        let mut due = if self.paused { std::mem::take(&mut self.single_steps) } else { self.clock.tick(seconds, dt) };

        let deadline = Instant::now() + STEPPING_BUDGET;
        loop {
            if !self.entries.iter().any(|entry| entry.step.is_under_way()) {
                self.take_up_changes()?;
                if due == 0 || Instant::now() >= deadline {
                    break;
                }
                due -= 1;
                self.entries.iter_mut().filter(|entry| entry.blow_up.is_none()).for_each(Entry::begin_step);
            }
            let mut done = true;
            for entry in &mut self.entries {
                done &= entry.work(deadline)?;
            }
            if !done {
                break;
            }
        }
        if self.paused {
            self.single_steps = due;
        } else {
            self.clock.dropped += f64::from(due) * dt;
        }

        self.entries.iter_mut().try_for_each(Entry::collect_measurements)?;
        self.paused |= self.has_blown_up();
        self.average(seconds, self.entries[0].simulation.time() - time_before);
        Ok(())
    }

    fn take_up_changes(&mut self) -> Result<()> {
        for entry in &mut self.entries {
            entry.simulation.apply(self.settings)?;
            if entry.simulation.backend.kind() == self.backend {
                continue;
            }
            match self.backend.create(entry.simulation.model(), &self.adapters) {
                Ok(backend) => entry.move_to(backend, &mut self.renderer)?,
                Err(error) => (self.backend, self.refusal) = (entry.simulation.backend.kind(), Some(error.to_string())),
            }
        }
        Ok(())
    }

    fn average(&mut self, seconds: f64, simulated: f64) {
        let step = self.entries.iter().filter_map(|entry| entry.step.seconds).sum();
        if seconds == 0.0 {
            self.rates.step = step;
            return;
        }
        let share = if self.rates.frame == 0.0 { 1.0 } else { 1.0 - (-seconds / SMOOTHING).exp() };
        let Rates { frame, step: step_time, speed } = &mut self.rates;
        for (average, latest) in [(frame, seconds), (step_time, step), (speed, simulated / seconds)] {
            *average += (latest - *average) * share;
        }
    }

    pub fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, target: &Target) {
        let aspect = target.viewport[2] as f32 / target.viewport[3] as f32;
        let camera =
            self.camera.get_or_insert_with(|| Camera::new(self.scene.file.camera.as_ref(), self.scenery.focus, aspect));
        for entry in &mut self.entries {
            let pose = if entry.step.is_under_way() { Pose::MidStep } else { Pose::Blend(self.clock.blend()) };
            entry.figures.pose(&entry.simulation, pose);
        }
        let figures: Vec<&Figures> = self.entries.iter().map(|entry| &entry.figures).collect();
        self.renderer.draw(encoder, target, camera, &self.scenery, &figures);
    }
}
