//! One of the window's simulations, with what is drawn and plotted of it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use glam::DVec3;

use super::knobs::{Knobs, RECORDED};
use super::track::{HISTORY, Trail};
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
use crate::simulation::{Clock, Frame, Pace, PacedStep};
use crate::solver::{BackendKind, Measurement};
use crate::world::{Family, Model, StepState};

/// Counting what has torn waits for the device.
const STEPS_BETWEEN_COUNTS: u64 = 30;

pub struct Entry {
    pub name: String,
    pub appearance: Appearance,
    pub knobs: Knobs,
    /// The controls for which it has values of its own.
    pub fixed: Vec<PanelControl>,
    /// The lab's variant that it is of, with its number.
    pub variant: Option<(usize, Variant)>,
    pub simulation: Session,
    pub timeline: Timeline,
    /// What is to be done at the next boundary between steps.
    pub requests: VecDeque<Request>,
    /// A time to step to, however long that takes.
    pub goal: Option<f64>,
    pub clock: Clock,
    pub step: PacedStep,
    pub figures: Figures,
    pub history: VecDeque<Measurement>,
    pub frames: VecDeque<Shown>,
    /// None while nothing needs it, since it waits for the device every step.
    pub path: Option<Trail>,
    pub blow_up: Option<Error>,
    pub fastest_spring: Option<f64>,
    pub blend: f64,
    /// These two are as of a moment ago.
    pub torn_vertices: u64,
    pub troubles: Vec<String>,
    /// The frames that are owed, and the steps already taken for the first.
    due: VecDeque<Frame>,
    taken: u32,
    /// The model and the generation that the figures were made for.
    drawn: (Arc<Model>, u64),
    /// How often the simulation has changed, in any way.
    pub changes: u64,
}

#[derive(Clone)]
pub enum Request {
    Act(Action),
    /// To go on with this backend and these settings.
    Set(BackendKind, Settings),
    Seek(f64),
    /// To forget the recorded future.
    Branch,
}

/// A frame that is done.
#[derive(Clone, Copy)]
pub struct Shown {
    /// The display's time.
    pub time: f64,
    pub steps: u32,
    pub dropped: f64,
    /// Where the followed particle was drawn.
    pub drawn: Option<DVec3>,
}

impl Entry {
    pub fn new(mut simulation: Session, timeline: Timeline, knobs: Knobs, renderer: &mut Renderer) -> Result<Self> {
        simulation.request_measurement()?;
        Ok(Self {
            name: String::new(),
            appearance: Appearance::default(),
            knobs,
            fixed: Vec::new(),
            variant: None,
            figures: Figures::new(renderer, &simulation)?,
            fastest_spring: simulation.model().fastest_spring(),
            drawn: (simulation.model().clone(), simulation.generation),
            changes: 0,
            simulation,
            timeline,
            requests: VecDeque::new(),
            goal: None,
            clock: Clock::default(),
            step: PacedStep::new(),
            history: VecDeque::new(),
            frames: VecDeque::new(),
            path: None,
            blow_up: None,
            blend: 1.0,
            torn_vertices: 0,
            troubles: Vec::new(),
            due: VecDeque::new(),
            taken: 0,
        })
    }

    /// Those that move its bodies.
    pub fn integrators(&self) -> Vec<Integrator> {
        let used = |family: &Family| self.simulation.model().bodies.iter().any(|body| body.family() == *family);
        let mut all: Vec<_> = [Family::Particles, Family::Cloth]
            .into_iter()
            .filter(used)
            .map(|family| self.knobs.settings.integrator(family))
            .collect();
        all.dedup();
        all
    }

    /// Those of each cloth, as last measured.
    pub fn cloth_bounds(&self) -> impl Iterator<Item = Bounds> {
        let bodies =
            self.history.back().into_iter().flat_map(|last| last.bodies.iter().zip(&self.simulation.model().bodies));
        bodies.filter(|(_, body)| !body.mesh().triangles.is_empty()).map(|(summary, _)| summary.bounds)
    }

    /// Its variant, if that has a scene of its own. One that only chooses an integrator shares the player's.
    fn own_variant(&self) -> Option<&(usize, Variant)> {
        self.variant.as_ref().filter(|(_, variant)| !variant.set.is_empty())
    }

    /// What it plays of a scene.
    pub fn own_scene(&self, scene: &Scene) -> Result<Scene> {
        self.own_variant().map_or(Ok(scene.clone()), |(number, variant)| scene.varied(*number, variant))
    }

    /// How many overrides [`Entry::own_scene`] adds.
    pub fn own_overrides(&self) -> usize {
        self.own_variant().map_or(0, |(_, variant)| variant.overrides("").len())
    }

    /// Takes up those of the panel's controls that do not go on the timeline.
    pub fn follow_clock(&mut self, panel: &Knobs) {
        for (_, control) in PanelControl::choices() {
            if !self.fixed.contains(&control) && !RECORDED.contains(&control) {
                self.knobs.copy(panel, control);
            }
        }
    }

    /// Takes the backend and the settings that the timeline has given the simulation.
    fn follow_timeline(&mut self) {
        let recorded = self.simulation.step_state.settings;
        let dt = if self.knobs.timing.variable_step { self.knobs.settings.dt } else { recorded.dt };
        self.knobs.settings = Settings { dt, ..recorded };
        self.knobs.backend = self.simulation.backend.kind();
    }

    /// A request that still waits is dropped if the new one leaves nothing of it, as in a drag that outruns the steps.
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

    /// Call when the timeline has put the simulation at a snapshot, from which it is to step on to a time.
    pub fn head_for(&mut self, time: f64) {
        self.goal = Some(time.min(self.timeline.end.1));
        self.blow_up = None;
        self.taken = 0;
        self.blend = 1.0;
        self.due.clear();
        self.clock.catch_up();
        self.follow_timeline();
        self.settle();
    }

    pub fn is_replaying(&self) -> bool {
        self.timeline.has_future(&self.simulation)
    }

    pub fn owe(&mut self, real_seconds: f64) {
        if self.blow_up.is_none() {
            let dt = if self.is_replaying() { self.simulation.step_state.settings.dt } else { self.knobs.settings.dt };
            self.due.extend(self.clock.pass(real_seconds, Pace { dt, ..self.knobs.pace() }));
        }
    }

    pub fn owe_one_step(&mut self) {
        let dt = self.knobs.settings.dt;
        self.clock.catch_up();
        self.due.extend(self.blow_up.is_none().then_some(Frame { seconds: dt, steps: 1, dt, blend: 1.0 }));
    }

    /// Gives up the steps that there was no time for.
    pub fn drop_what_is_owed(&mut self) {
        for (nth, frame) in self.due.iter_mut().enumerate() {
            let kept = if nth == 0 { self.taken } else { 0 };
            self.clock.dropped += f64::from(std::mem::replace(&mut frame.steps, kept) - kept) * frame.dt;
        }
        // Behind a long step, frames with nothing to do would pile up.
        self.due.truncate(if self.step.is_under_way() { 1 } else { usize::MAX });
    }

    pub fn is_owed(&self) -> bool {
        !self.due.is_empty()
    }

    /// Notes the frames whose steps are done, and sees whether the goal needs another. Call between steps.
    pub fn settle(&mut self) {
        while let Some(frame) = self.due.pop_front_if(|frame| frame.steps == self.taken) {
            (self.taken, self.blend) = (0, frame.blend);
            let time = self.frames.back().map_or(0.0, |last| last.time) + frame.seconds;
            let drawn = self.path.as_ref().and_then(|path| path.drawn(0, frame.blend));
            self.frames.push_back(Shown { time, steps: frame.steps, dropped: self.clock.dropped, drawn });
            self.frames.drain(..self.frames.len().saturating_sub(HISTORY));
        }
        let dt = self.simulation.step_state.settings.dt;
        let now = self.simulation.time();
        self.goal.take_if(|goal| now >= *goal - dt / 2.0 || self.blow_up.is_some());
        if self.goal.is_some() && self.due.is_empty() {
            self.due.push_back(Frame { seconds: dt, steps: 1, dt, blend: 1.0 });
        }
    }

    /// Does what has been asked. Call between steps. What fails is not asked for again.
    pub fn take_requests(&mut self, is_seeking: bool, renderer: &mut Renderer) -> Result<()> {
        let before = (self.simulation.steps(), self.timeline.inputs().len(), self.simulation.generation);
        let outcome = self.serve(is_seeking).and_then(|()| self.follow_knobs());
        if before != (self.simulation.steps(), self.timeline.inputs().len(), self.simulation.generation) {
            self.redraw(renderer, before.0 != self.simulation.steps())?;
        }
        outcome
    }

    /// All else waits for a seek to arrive, or it would cut the timeline at some step on the way.
    fn serve(&mut self, mut is_seeking: bool) -> Result<()> {
        while let Some(request) =
            self.requests.pop_front_if(|request| !is_seeking || matches!(request, Request::Seek(_)))
        {
            match request {
                Request::Act(action) => self.timeline.act(&mut self.simulation, action)?,
                Request::Branch => self.timeline.branch(&mut self.simulation)?,
                Request::Set(backend, settings) => {
                    self.timeline.branch(&mut self.simulation)?;
                    self.knobs.backend = backend;
                    self.knobs.settings = settings;
                    self.follow_knobs()?;
                }
                Request::Seek(time) => {
                    self.timeline.seek(&mut self.simulation, time)?;
                    self.head_for(time);
                    is_seeking = true;
                }
            }
        }
        Ok(())
    }

    fn follow_knobs(&mut self) -> Result<()> {
        if self.is_replaying() {
            return Ok(());
        }
        let Self { timeline, simulation, knobs, .. } = self;
        if knobs.backend != simulation.backend.kind() {
            let switched = timeline.act(simulation, Action::Switch(knobs.backend.name().into()));
            knobs.backend = simulation.backend.kind();
            switched?;
        }
        let own_length = self.due.front().map_or(simulation.step_state.settings.dt, |frame| frame.dt);
        let settings =
            Settings { dt: if knobs.timing.variable_step { own_length } else { knobs.settings.dt }, ..knobs.settings };
        if settings == simulation.step_state.settings {
            Ok(())
        } else {
            timeline.act(simulation, Action::Set(settings))
        }
    }

    /// Brings what is drawn and plotted up to a simulation that has changed. It `has_jumped` if that was in time.
    fn redraw(&mut self, renderer: &mut Renderer, has_jumped: bool) -> Result<()> {
        let now = self.simulation.time();
        let simulation = &mut self.simulation;
        if !Arc::ptr_eq(&self.drawn.0, simulation.model()) {
            (self.figures, self.path) = (Figures::new(renderer, simulation)?, None);
            self.fastest_spring = simulation.model().fastest_spring();
        } else if self.drawn.1 != simulation.generation {
            self.figures.attach(renderer, simulation)?;
        }
        if has_jumped {
            self.history.retain(|measurement| measurement.step_state.time() < now);
            self.path.iter_mut().for_each(|path| path.points.retain(|(time, _)| *time <= now));
            self.figures.forget(simulation)?;
        }
        if has_jumped || self.drawn.1 != simulation.generation {
            (self.step, self.drawn) = (PacedStep::new(), (simulation.model().clone(), simulation.generation));
            (self.torn_vertices, self.troubles) = Default::default();
            simulation.request_measurement()?;
        }
        self.changes += 1;
        Ok(())
    }

    /// If one is owed.
    pub fn begin_step(&mut self, renderer: &mut Renderer) -> Result<()> {
        if self.is_owed() {
            let added = self.simulation.step_state.added;
            self.simulation.use_hand()?;
            self.redraw(renderer, false)?;
            let has_shot =
                self.simulation.scene().alterations.supplies.iter().any(|supply| supply.stuff == Stuff::Shot);
            if added != self.simulation.step_state.added || has_shot {
                self.figures.refresh(&self.simulation)?;
            }
            self.taken += 1;
            self.figures.remember(&self.simulation)?;
            self.step.begin(&self.simulation);
        }
        Ok(())
    }

    /// Whether no step is left under way.
    pub fn work(&mut self, deadline: Instant, renderer: &mut Renderer) -> Result<bool> {
        let was_replaying = self.is_replaying();
        if self.step.is_under_way() && self.step.work(&mut self.simulation, deadline)? {
            self.simulation.request_measurement()?;
            self.timeline.arrive(&mut self.simulation)?;
            if was_replaying {
                self.follow_timeline();
            }
            self.redraw(renderer, false)?;
            self.figures.refresh(&self.simulation)?;
            if self.simulation.steps().is_multiple_of(STEPS_BETWEEN_COUNTS) {
                let count = self.simulation.counts()?;
                let whole = self.simulation.model().live_count(&self.simulation.step_state);
                (self.torn_vertices, self.troubles) = (count.iter().sum::<u64>() - whole, self.simulation.troubles()?);
            }
            self.path.iter_mut().try_for_each(|path| path.record(&self.simulation))?;
        }
        Ok(!self.step.is_under_way())
    }

    pub fn collect_measurements(&mut self) -> Result<()> {
        for measurement in self.simulation.backend.take_measurements(false)? {
            self.blow_up = self.blow_up.take().or_else(|| measurement.require_finite(self.simulation.model()).err());
            self.history.extend(self.blow_up.is_none().then_some(measurement));
        }
        self.history.drain(..self.history.len().saturating_sub(HISTORY));
        Ok(())
    }

    /// Returns what it shows: the start of a step, and the seconds into it.
    pub fn pose(&mut self) -> (StepState, f64) {
        let pose = if self.step.is_under_way() { Pose::MidStep } else { Pose::Blend(self.blend) };
        self.figures.pose(&self.simulation, pose, self.appearance);
        self.figures.instant(&self.simulation, pose)
    }
}
