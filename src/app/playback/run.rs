//! A run: one simulation, with its timeline, its clock, and what is drawn and plotted of it.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::DVec3;
use web_time::Instant;

use super::crossings::Crossings;
use super::dressing::Dressing;
use super::settings::{RunSettings, recorded_controls};
use super::trail::{HISTORY, Trail};
use crate::compute::device::Pending;
use crate::error::{Error, Result};
use crate::io::scene::Scene;
use crate::io::snapshot::{Action, Stuff};
use crate::math::Bounds;
use crate::render::{Appearance, Figures, Pose, Renderer};
use crate::sandbox::{Session, Timeline};
use crate::scene::Integrator;
use crate::scene::lab::{PanelControl, Variant};
use crate::scene::settings::Settings;
use crate::scene::values::Named;
use crate::simulation::read::TearReport;
use crate::simulation::{Clock, Frame, Pace, PacedStep};
use crate::solver::{BackendKind, Measurement};
use crate::world::{Family, Model, StepState};

/// Counting torn vertices reads them all, so it is done only this often.
const STEPS_BETWEEN_COUNTS: u64 = 30;

pub struct Run {
    pub name: String,
    pub appearance: Appearance,
    pub settings: RunSettings,
    /// The controls for which this run has values of its own.
    pub fixed: Vec<PanelControl>,
    /// The lab's variant that this run plays, with its number.
    pub variant: Option<(usize, Variant)>,
    pub session: Session,
    pub timeline: Timeline,
    /// The pre-roll, while it is under way. Steps and requests wait for it.
    pub dressing: Option<Dressing>,
    /// The requests to serve at the next boundary between steps.
    pub requests: VecDeque<Request>,
    /// A time to step to, however long that takes.
    pub target_time: Option<f64>,
    pub clock: Clock,
    pub step: PacedStep,
    pub figures: Figures,
    pub measurements: VecDeque<Measurement>,
    pub frames: VecDeque<FrameRecord>,
    /// The trail is None unless something shows it.
    pub trail: Option<Trail>,
    /// They are searched for only while their overlay is shown.
    pub crossings: Crossings,
    pub blow_up: Option<Error>,
    pub fastest_spring: Option<f64>,
    pub blend: f64,
    /// What had torn at the last count, and the count that is on its way.
    pub tears: TearReport,
    next_tears: Option<Pending<TearReport>>,
    /// The frames still to be simulated, and the steps already taken for the first.
    queued: VecDeque<Frame>,
    taken: u32,
    /// The model and the generation that the figures were made for.
    drawn: (Arc<Model>, u64),
    /// The count of changes of any kind to the simulation.
    pub changes: u64,
}

#[derive(Clone)]
pub enum Request {
    Act(Action),
    /// Continues with this backend and these settings.
    Set(BackendKind, Settings),
    Seek(f64),
    /// Discards the rest of the timeline.
    Branch,
}

/// A finished frame, kept for the plots of timing.
#[derive(Clone, Copy)]
pub struct FrameRecord {
    /// The time on the simulated display, in seconds.
    pub time: f64,
    pub steps: u32,
    pub dropped: f64,
    /// The simulated time at the end of its last step, and how far through that step it was drawn.
    pub shown: (f64, f64),
}

impl Run {
    pub fn new(session: Session, timeline: Timeline, settings: RunSettings, renderer: &mut Renderer) -> Result<Self> {
        Ok(Self {
            name: String::new(),
            appearance: Appearance::default(),
            settings,
            fixed: Vec::new(),
            variant: None,
            figures: Figures::new(renderer, &session)?,
            fastest_spring: session.model().fastest_spring(),
            drawn: (session.model().clone(), session.generation),
            changes: 0,
            session,
            timeline,
            dressing: None,
            requests: VecDeque::new(),
            target_time: None,
            clock: Clock::default(),
            step: PacedStep::new(),
            measurements: VecDeque::new(),
            frames: VecDeque::new(),
            trail: None,
            crossings: Crossings::default(),
            blow_up: None,
            blend: 1.0,
            tears: TearReport::default(),
            next_tears: None,
            queued: VecDeque::new(),
            taken: 0,
        })
    }

    /// The integrators that move this run's bodies.
    pub fn integrators(&self) -> Vec<Integrator> {
        let used = |family: &Family| self.session.model().bodies.iter().any(|body| body.family() == *family);
        let families = [Family::Particles, Family::Cloth].into_iter().filter(used);
        let mut all = Vec::from_iter(families.map(|family| self.settings.solver.integrator(family)));
        all.dedup();
        all
    }

    /// The bounds of each cloth, as last measured.
    pub fn cloth_bounds(&self) -> impl Iterator<Item = Bounds> {
        let bodies =
            self.measurements.back().into_iter().flat_map(|last| last.bodies.iter().zip(&self.session.model().bodies));
        bodies.filter(|(_, body)| !body.mesh().triangles.is_empty()).map(|(summary, _)| summary.bounds)
    }

    /// The run's variant, if that has a scene of its own. One that only chooses an integrator shares the player's.
    fn own_variant(&self) -> Option<&(usize, Variant)> {
        self.variant.as_ref().filter(|(_, variant)| !variant.set.is_empty())
    }

    /// The scene with this run's variant applied.
    pub fn own_scene(&self, scene: &Scene) -> Result<Scene> {
        self.own_variant().map_or(Ok(scene.clone()), |(number, variant)| scene.varied(*number, variant))
    }

    /// How many overrides [`Run::own_scene`] adds.
    pub fn own_overrides(&self) -> usize {
        self.own_variant().map_or(0, |(_, variant)| variant.overrides("").len())
    }

    /// Copies those of the panel's controls that do not go on the timeline.
    pub fn follow_clock(&mut self, panel: &RunSettings) {
        for (_, control) in PanelControl::choices() {
            if !self.fixed.contains(&control) && recorded_controls().all(|recorded| recorded != control) {
                self.settings.copy(panel, control);
            }
        }
    }

    /// Takes the backend and the settings that the timeline has given the simulation.
    fn follow_timeline(&mut self) {
        let recorded = self.session.step_state.settings;
        let dt = if self.settings.timing.variable_step { self.settings.solver.dt } else { recorded.dt };
        self.settings.solver = Settings { dt, ..recorded };
        self.settings.backend = self.session.backend.kind();
    }

    /// Queues a request. It replaces a waiting one that it supersedes, as when a drag outruns the steps.
    pub fn request(&mut self, request: Request) {
        self.requests.pop_back_if(|waiting| {
            matches!(
                (&*waiting, &request),
                (Request::Seek(_), Request::Seek(_))
                    | (Request::Set(..), Request::Set(..))
                    | (Request::Act(Action::Edit(_)), Request::Act(Action::Edit(_)))
            )
        });
        self.requests.push_back(request);
    }

    /// Sets the time to step to, after the timeline has put the simulation at a snapshot.
    pub fn step_towards(&mut self, time: f64) {
        self.target_time = Some(time.min(self.timeline.end.1));
        self.blow_up = None;
        self.taken = 0;
        self.blend = 1.0;
        self.queued.clear();
        self.clock.catch_up();
        self.follow_timeline();
        self.finish_frames();
    }

    pub fn is_replaying(&self) -> bool {
        self.timeline.has_future(&self.session)
    }

    pub fn queue_frames(&mut self, real_seconds: f64) {
        if self.blow_up.is_none() {
            let dt = if self.is_replaying() { self.session.step_state.settings.dt } else { self.settings.solver.dt };
            let pace = Pace { dt, max_steps: self.settings.max_steps, timing: &self.settings.timing };
            self.queued.extend(self.clock.pass(real_seconds, pace));
        }
    }

    pub fn queue_one_step(&mut self) {
        let dt = self.settings.solver.dt;
        self.clock.catch_up();
        self.queued.extend(self.blow_up.is_none().then_some(Frame { seconds: dt, steps: 1, dt, blend: 1.0 }));
    }

    /// Drops the queued steps that there was no time for, and counts their time as dropped.
    pub fn drop_queued_steps(&mut self) {
        for (nth, frame) in self.queued.iter_mut().enumerate() {
            let kept = if nth == 0 { self.taken } else { 0 };
            self.clock.dropped += f64::from(std::mem::replace(&mut frame.steps, kept) - kept) * frame.dt;
        }
        // Behind a long step, frames with nothing to do would pile up.
        self.queued.truncate(if self.step.is_under_way() { 1 } else { usize::MAX });
    }

    pub fn has_queued_frames(&self) -> bool {
        !self.queued.is_empty()
    }

    /// Records the frames whose steps are done, and queues a step if the target time needs one. Call between steps.
    pub fn finish_frames(&mut self) {
        while let Some(frame) = self.queued.pop_front_if(|frame| frame.steps == self.taken) {
            (self.taken, self.blend) = (0, frame.blend);
            let time = self.frames.back().map_or(0.0, |last| last.time) + frame.seconds;
            let shown = (self.session.time(), frame.blend);
            self.frames.push_back(FrameRecord { time, steps: frame.steps, dropped: self.clock.dropped, shown });
            self.frames.drain(..self.frames.len().saturating_sub(HISTORY));
        }
        let dt = self.session.step_state.settings.dt;
        let now = self.session.time();
        self.target_time.take_if(|target_time| now >= *target_time - dt / 2.0 || self.blow_up.is_some());
        if self.target_time.is_some() && self.queued.is_empty() {
            self.queued.push_back(Frame { seconds: dt, steps: 1, dt, blend: 1.0 });
        }
    }

    /// Serves the requests. Call between steps. A request that fails is not tried again.
    pub fn take_requests(&mut self, is_seeking: bool, renderer: &mut Renderer) -> Result<()> {
        let before = (self.session.steps(), self.timeline.inputs().len(), self.session.generation);
        let outcome = self.serve_requests(is_seeking).and_then(|()| self.apply_settings());
        if before != (self.session.steps(), self.timeline.inputs().len(), self.session.generation) {
            self.refresh_drawing(renderer, before.0 != self.session.steps())?;
        }
        outcome
    }

    /// Other requests wait for a seek to arrive, or they would cut the timeline at some step on the way.
    fn serve_requests(&mut self, mut is_seeking: bool) -> Result<()> {
        while let Some(request) =
            self.requests.pop_front_if(|request| !is_seeking || matches!(request, Request::Seek(_)))
        {
            match request {
                Request::Act(action) => self.timeline.act(&mut self.session, action)?,
                Request::Branch => self.timeline.branch(&mut self.session)?,
                Request::Set(backend, settings) => {
                    self.timeline.branch(&mut self.session)?;
                    self.settings.backend = backend;
                    self.settings.solver = settings;
                    self.apply_settings()?;
                }
                Request::Seek(time) => {
                    self.timeline.seek(&mut self.session, time)?;
                    self.step_towards(time);
                    is_seeking = true;
                }
            }
        }
        Ok(())
    }

    fn apply_settings(&mut self) -> Result<()> {
        if self.is_replaying() {
            return Ok(());
        }
        let Self { timeline, session, settings, .. } = self;
        if settings.backend != session.backend.kind() {
            let switched = timeline.act(session, Action::Switch(settings.backend.name().into()));
            settings.backend = session.backend.kind();
            switched?;
        }
        let own_length = self.queued.front().map_or(session.step_state.settings.dt, |frame| frame.dt);
        let settings = Settings {
            dt: if settings.timing.variable_step { own_length } else { settings.solver.dt },
            ..settings.solver
        };
        if settings == session.step_state.settings { Ok(()) } else { timeline.act(session, Action::Set(settings)) }
    }

    /// Updates what is drawn and plotted after a change. `has_jumped` says that the simulation has jumped in time.
    fn refresh_drawing(&mut self, renderer: &mut Renderer, has_jumped: bool) -> Result<()> {
        let now = self.session.time();
        let session = &mut self.session;
        if !Arc::ptr_eq(&self.drawn.0, session.model()) {
            (self.figures, self.trail) = (Figures::new(renderer, session)?, None);
            self.fastest_spring = session.model().fastest_spring();
        } else if self.drawn.1 != session.generation {
            self.figures.attach(renderer, session)?;
        }
        if has_jumped {
            self.measurements.retain(|measurement| measurement.step_state.time() < now);
            self.trail.iter_mut().for_each(|trail| trail.forget_after(now));
            self.figures.forget(session)?;
        }
        if has_jumped || self.drawn.1 != session.generation {
            (self.step, self.drawn) = (PacedStep::new(), (session.model().clone(), session.generation));
            (self.tears, self.next_tears) = Default::default();
            session.request_measurement()?;
        }
        self.changes += 1;
        Ok(())
    }

    /// Works on the pre-roll until the deadline.
    pub fn dress(&mut self, deadline: Instant) -> Result<()> {
        let Some(dressing) = &mut self.dressing else { return Ok(()) };
        if dressing.work(&mut self.session, deadline)? {
            self.figures.forget(&self.session)?;
            self.changes += 1;
        }
        if self.dressing.take_if(|dressing| dressing.is_done()).is_some() {
            self.session.backend.take_measurements(true)?;
            self.session.request_measurement()?;
        }
        Ok(())
    }

    /// Begins the next step, if one is queued.
    pub fn begin_step(&mut self, renderer: &mut Renderer) -> Result<()> {
        if self.has_queued_frames() {
            let added = self.session.step_state.added;
            self.session.use_hand()?;
            self.refresh_drawing(renderer, false)?;
            let has_shot = self.session.scene().alterations.supplies.iter().any(|supply| supply.stuff == Stuff::Shot);
            if added != self.session.step_state.added || has_shot {
                self.figures.refresh(&self.session)?;
            }
            self.taken += 1;
            self.figures.remember(&self.session)?;
            self.step.begin(&self.session);
        }
        Ok(())
    }

    /// Works on the current step until the deadline. Returns true if no step is left under way.
    pub fn work(&mut self, deadline: Instant, renderer: &mut Renderer) -> Result<bool> {
        let was_replaying = self.is_replaying();
        if self.step.is_under_way() && self.step.work(&mut self.session, deadline)? {
            self.session.request_measurement()?;
            self.timeline.arrive(&mut self.session)?;
            if was_replaying {
                self.follow_timeline();
            }
            self.refresh_drawing(renderer, false)?;
            self.figures.refresh(&self.session)?;
            if self.session.steps().is_multiple_of(STEPS_BETWEEN_COUNTS) && self.next_tears.is_none() {
                self.next_tears = Some(self.session.request_tear_report());
            }
            self.trail.iter_mut().try_for_each(|trail| trail.record(&self.session))?;
        }
        Ok(!self.step.is_under_way())
    }

    /// Where the followed particle was drawn in a frame.
    pub fn drawn_in(&self, frame: &FrameRecord) -> Option<DVec3> {
        self.trail.as_ref()?.drawn(0, frame.shown.0, frame.shown.1)
    }

    /// Whether something that the panel shows is still on its way from the device.
    pub fn awaits_reads(&self) -> bool {
        self.next_tears.is_some() || self.trail.as_ref().is_some_and(Trail::is_behind)
    }

    /// Takes in all that has arrived from the device. It never waits.
    pub fn collect_reads(&mut self) -> Result<()> {
        self.timeline.collect();
        self.trail.iter_mut().try_for_each(Trail::collect)?;
        if let Some(report) = self.next_tears.take_if(|report| report.is_ready()) {
            self.tears = report.wait()?;
        }
        for measurement in self.session.backend.take_measurements(false)? {
            self.blow_up = self.blow_up.take().or_else(|| measurement.require_finite(self.session.model()).err());
            self.measurements.extend(self.blow_up.is_none().then_some(measurement));
        }
        self.measurements.drain(..self.measurements.len().saturating_sub(HISTORY));
        Ok(())
    }

    /// Poses the figures, and returns the instant that they show: the start of a step, and the seconds into it.
    pub fn pose(&mut self) -> (StepState, f64) {
        let pose = if self.step.is_under_way() { Pose::MidStep } else { Pose::Blend(self.blend) };
        self.figures.pose(&self.session, pose, self.appearance);
        match &self.dressing {
            Some(dressing) => (dressing.step_state(), 0.0),
            None => self.figures.instant(&self.session, pose),
        }
    }
}
