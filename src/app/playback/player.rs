//! The player: the runs of the open scene, on one device and one real clock.

use std::sync::Arc;
use std::time::Duration;

use web_time::Instant;

use super::exact::Exact;
use super::factory::{RunFactory, Setup};
use super::run::{Request, Run};
use super::settings::{RunSettings, Twin};
use super::trail::Trail;
use crate::compute::device::Pending;
use crate::error::{Error, Result};
use crate::io::scene::{BuiltScene, Scene};
use crate::io::snapshot::{Action, Archive};
use crate::math::Bounds;
use crate::render::{Camera, Overlay, Painting, Scenery, expected_bounds};
use crate::scene::lab::{Chart, Lab};
use crate::scene::settings::Settings;
use crate::solver::BackendKind;
use crate::world::Model;

pub struct Player {
    /// The scene as it is written at this moment of the timeline, with the panel's `[lab]` table.
    pub scene: Scene,
    /// The built scene, which a reset starts from.
    pub built: Arc<BuiltScene>,
    /// The settings on the panel. The runs adopt them between steps.
    pub settings: RunSettings,
    pub factory: RunFactory,
    pub paused: bool,
    pub view: ViewState,
    pub runs: Vec<Run>,
    /// With a twin there are two runs, and the second keeps to the time of the first.
    pub twin: Option<Twin>,
    pub exact: Option<Exact>,
    pub rates: Rates,
    /// The last failure, shown until the user dismisses it.
    pub error: Option<String>,
    pub adapter_name: String,
    /// The real seconds for which a scene that repeats has shown its end.
    pub end_held_for: Option<f64>,
    /// Whether the last frame was paused, so that the time since then is not to be simulated.
    pub was_paused: bool,
    /// Whether a tool or an edit has changed anything since the start.
    pub has_user_input: bool,
    /// The panel's settings as the runs last received them.
    pub sent_settings: Vec<(BackendKind, Settings)>,
}

/// An overlay's paintings that have been asked for.
pub struct NextPaintings {
    pub key: PaintKey,
    /// The model of each run, which its figures must still be of.
    pub models: Vec<Arc<Model>>,
    pub paintings: Pending<Vec<Painting>>,
    /// The host's time that asking took.
    pub cost: Duration,
}

#[derive(Default)]
pub struct ViewState {
    /// The camera is None until the next frame, whose aspect ratio decides the framing.
    pub camera: Option<Camera>,
    /// The viewport's aspect ratio in the last frame, as a share of the usual one. It is 1 for any wider viewport.
    pub narrowness: Option<f32>,
    pub overlay: Option<Overlay>,
    pub has_wireframe: bool,
    pub shows_pins: bool,
    /// The value at the top of the overlay's colour ramp.
    pub ramp_top: Option<f64>,
    /// What draws the colliders, with the model that it was made for.
    pub scenery: Option<(Arc<Model>, Scenery)>,
    /// What was last painted, and the earliest time to paint again.
    pub painted: Option<(PaintKey, Instant)>,
    /// The overlay's next painting for each run, while it is on its way from the device.
    pub next_paintings: Option<NextPaintings>,
}

impl ViewState {
    pub fn shows_crossings(&self) -> bool {
        self.overlay == Some(Overlay::Crossings)
    }

    /// The overlay, if it is one that colours the bodies.
    pub fn colouring(&self) -> Option<Overlay> {
        self.overlay.filter(|_| !self.shows_crossings())
    }
}

/// Identifies a painting: the overlay, and the count of changes to the runs.
pub type PaintKey = (Option<Overlay>, u64);

/// Running averages, in seconds.
#[derive(Default)]
pub struct Rates {
    pub frame: f64,
    pub step: f64,
    /// Simulated seconds for each real second.
    pub speed: f64,
    /// Dropped seconds for each real second.
    pub dropping: f64,
}

impl Rates {
    pub fn is_behind(&self) -> bool {
        self.dropping > 0.05
    }
}

pub fn wants_exact(lab: &Lab) -> bool {
    lab.exact || lab.plots.contains(&Chart::Error)
}

impl Player {
    pub fn new(built: Arc<BuiltScene>, backend: BackendKind, mut factory: RunFactory) -> Result<Self> {
        let setup = Setup::as_written(built, backend.resolve(&factory.adapters)?)?;
        let runs = factory.make_runs(&setup, &[])?;
        let Setup { scene, built, settings, twin } = setup;
        Ok(Self {
            runs,
            adapter_name: factory.adapters.open()?.name,
            sent_settings: vec![(settings.backend, settings.solver)],
            paused: built.scene.snapshot.is_some(),
            scene,
            built,
            settings,
            factory,
            view: ViewState::default(),
            twin,
            exact: None,
            rates: Default::default(),
            error: None,
            end_held_for: None,
            was_paused: true,
            has_user_input: false,
        })
    }

    /// Plays a scene from its start, under its own settings.
    pub fn open(&mut self, scene: &Scene) -> Result<()> {
        self.start(Setup::as_written(scene.build()?, self.settings.backend)?)?;
        self.paused = scene.snapshot.is_some();
        Ok(())
    }

    /// The setup that starts the scene again, with the settings as they now are.
    pub fn setup(&self) -> Setup {
        let Self { scene, built, settings, twin, .. } = self;
        Setup { scene: scene.clone(), built: built.clone(), settings: settings.clone(), twin: twin.clone() }
    }

    pub fn start(&mut self, mut setup: Setup) -> Result<()> {
        let runs = self.factory.make_runs(&setup, &self.runs)?;
        setup.twin.iter_mut().for_each(|twin| twin.distances.clear());
        self.replace_runs(setup, runs);
        Ok(())
    }

    pub fn replace_runs(&mut self, setup: Setup, runs: Vec<Run>) {
        Setup { scene: self.scene, built: self.built, settings: self.settings, twin: self.twin } = setup;
        self.runs = runs;
        self.sent_settings = self.panel_settings();
        self.exact = None;
        self.end_held_for = None;
        self.error = None;
        self.was_paused = true;
        self.has_user_input = false;
        self.view.scenery = None;
        self.view.painted = None;
        self.view.next_paintings = None;
    }

    pub fn title(&self) -> &str {
        if self.scene.description.title.is_empty() { self.scene.name() } else { &self.scene.description.title }
    }

    /// Shows a failure to the user, and returns the value of a success.
    pub fn report<T>(&mut self, outcome: Result<T>) -> Option<T> {
        outcome.inspect_err(|error| self.error = Some(error.to_string())).ok()
    }

    /// An error in the scene pauses the player and is shown, so that it can be undone. Any other error is returned.
    pub fn pause_on_input_error(&mut self, outcome: Result<()>) -> Result<()> {
        let Err(Error::Input(cause)) = outcome else { return outcome };
        (self.error, self.paused) = (Some(cause), true);
        self.runs.iter_mut().for_each(Run::drop_queued_steps);
        self.runs.iter_mut().for_each(|run| run.target_time = None);
        Ok(())
    }

    /// Pauses, and goes to a time on the timeline.
    pub fn seek(&mut self, time: f64) {
        (self.paused, self.end_held_for) = (true, None);
        self.request(Request::Seek(time));
    }

    pub fn request(&mut self, request: Request) {
        self.runs.iter_mut().for_each(|run| run.request(request.clone()));
    }

    /// Applies an action to every run, before its next step.
    pub fn act(&mut self, action: Action) {
        self.note_user_input();
        self.request(Request::Act(action));
    }

    pub fn note_user_input(&mut self) {
        self.has_user_input = true;
        self.exact = None;
        self.end_held_for = None;
    }

    pub fn single_step(&mut self) {
        self.paused = true;
        self.leading().for_each(Run::queue_one_step);
    }

    /// The runs that follow the real clock. A twin follows the first run instead.
    pub fn leading(&mut self) -> impl Iterator<Item = &mut Run> {
        let has_follower = self.twin.is_some() && self.runs[0].blow_up.is_none();
        self.runs.iter_mut().take(if has_follower { 1 } else { usize::MAX })
    }

    /// Archives the first run with its timeline, after finishing the current step and the requests that wait for it.
    pub fn archive(&mut self) -> Result<Archive> {
        let run = &mut self.runs[0];
        if run.dressing.is_some() {
            return Err(Error::Input("the pre-roll is under way; try again once it has ended".into()));
        } else if !run.work(Instant::now() + Duration::from_secs(3), &mut self.factory.renderer)? {
            return Err(Error::Input("a long step is under way; pause, and try again once it has ended".into()));
        }
        run.finish_frames();
        run.take_requests(run.target_time.is_some(), &mut self.factory.renderer)?;
        run.timeline.archive(Some(&run.session))
    }

    pub fn panel_settings(&self) -> Vec<(BackendKind, Settings)> {
        let twin = self.twin.iter().map(|twin| &twin.settings);
        std::iter::once(&self.settings).chain(twin).map(|settings| (settings.backend, settings.solver)).collect()
    }

    /// Whether the runs still show the scene as it is written.
    pub fn is_at_start(&self) -> bool {
        self.runs.iter().all(|run| {
            run.session.steps() == 0
                && run.timeline.inputs().first().is_none_or(|(step, _)| *step > 0 || !self.has_user_input)
        })
    }

    pub fn exact_trail(&self) -> Option<&Trail> {
        self.exact.as_ref().map(|exact| &exact.trail)
    }

    pub fn lacks_exact(&self) -> bool {
        let is_due = wants_exact(&self.scene.description.lab) && self.can_be_exact();
        is_due && self.exact.is_none() && self.runs[0].session.steps() > 0
    }

    /// An exact solution is worked out from the start, and cannot follow a tool or a change of gravity on the way.
    pub fn can_be_exact(&self) -> bool {
        let mut inputs = self.runs[0].timeline.inputs().iter();
        let gravity = self.runs[0].timeline.first_settings().gravity;
        !self.has_user_input && !inputs.any(|(_, action)| matches!(action, Action::Set(new) if new.gravity != gravity))
    }

    pub fn has_blown_up(&self) -> bool {
        self.runs.iter().all(|run| run.blow_up.is_some())
    }

    /// The run that the panel reports on: the first that has not blown up.
    pub fn leader(&self) -> &Run {
        self.runs.iter().find(|run| run.blow_up.is_none()).unwrap_or(&self.runs[0])
    }

    /// Whether the twin has caught up with the first run. True if there is no twin.
    pub fn is_twin_in_sync(&self) -> bool {
        self.twin.is_none() || self.runs[1].target_time.is_none()
    }

    /// Whether the next frame will differ from this one with no input.
    pub fn is_busy(&self) -> bool {
        let unsettled = |run: &Run| {
            let measured = run.measurements.back().map(|last| last.step_state.step);
            let is_behind = measured != Some(run.session.steps()) && run.blow_up.is_none();
            run.has_queued_frames()
                || is_behind
                || run.awaits_reads()
                || run.target_time.is_some()
                || !run.requests.is_empty()
        };

        !self.paused || self.runs.iter().any(unsettled) || self.is_overlay_stale() || self.pre_roll_progress().is_some()
    }

    /// The share of the pre-roll that is done, while it is under way.
    pub fn pre_roll_progress(&self) -> Option<f64> {
        self.runs.iter().filter_map(|run| Some(run.dressing.as_ref()?.progress())).reduce(f64::min)
    }

    pub fn paint_key(&self) -> Option<PaintKey> {
        let changes = self.runs.iter().map(|run| run.changes).sum();
        (self.view.colouring().is_some() || self.twin.is_some()).then_some((self.view.colouring(), changes))
    }

    pub fn is_overlay_stale(&self) -> bool {
        self.paint_key() != self.view.painted.map(|(paint_key, _)| paint_key)
            || (self.view.shows_crossings() && self.runs.iter().any(|run| run.crossings.are_stale(run.changes)))
    }

    /// The bounds within which the bodies are expected to move.
    pub fn focus(&self) -> Bounds {
        let model = self.runs[0].session.model();
        if let Some((_, scenery)) = self.view.scenery.as_ref().filter(|(own, _)| Arc::ptr_eq(own, model)) {
            return scenery.focus;
        }
        let Bounds { min, max } =
            expected_bounds(&self.built, &self.settings.solver, self.scene.description.camera.as_ref());
        Bounds::around(self.runs.iter().flat_map(|run| [min, max].map(|corner| corner + run.appearance.offset)))
    }

    /// The centre of the cloth as it now is, or of the focus if there is no cloth.
    pub fn middle(&self) -> glam::DVec3 {
        self.leader().cloth_bounds().reduce(Bounds::union).unwrap_or_else(|| self.focus()).centre()
    }

    /// Whether a variant is hidden because its cloth is blowing up, and would cover the variants beside it.
    pub fn hides(&self, run: &Run) -> bool {
        run.variant.is_some()
            && self.runs.len() > 1
            && run.cloth_bounds().any(|cloth| cloth.size().length() > 2.0 * self.focus().size().length())
    }

    pub fn camera(&mut self, aspect: f32) -> &mut Camera {
        let camera = self.view.camera.unwrap_or_else(|| {
            let mut camera = Camera::new(self.scene.description.camera.as_ref(), self.focus(), aspect);
            // A scene's own camera is meant for a wide viewport. A twin has half of one, and a phone a narrow one.
            if self.scene.description.camera.is_some() {
                camera.zoom(self.view.narrowness.unwrap_or(1.0) * if self.twin.is_some() { 0.8 } else { 1.0 });
            }
            camera
        });
        self.view.camera.insert(camera)
    }
}
