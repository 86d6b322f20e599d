//! One of the window's simulations, with what is drawn and plotted of it.

use std::collections::VecDeque;
use std::time::Instant;

use glam::DVec3;

use super::knobs::Knobs;
use super::track::{HISTORY, Path};
use crate::backend::{Backend, Measurement};
use crate::error::{Error, Result};
use crate::kernel::integrate::Integrator;
use crate::model::{Family, Settings};
use crate::render::{Appearance, Figures, Pose, Renderer};
use crate::scene::lab::Control;
use crate::scene::values::Named;
use crate::sim::{Clock, Frame, PacedStep, Simulation};

/// Counting what has torn waits for the device.
const STEPS_BETWEEN_COUNTS: u64 = 30;

pub struct Entry {
    pub name: String,
    pub appearance: Appearance,
    pub knobs: Knobs,
    /// The controls for which it has values of its own.
    pub fixed: Vec<Control>,
    pub simulation: Simulation,
    pub clock: Clock,
    pub step: PacedStep,
    pub figures: Figures,
    pub history: VecDeque<Measurement>,
    pub frames: VecDeque<Shown>,
    /// None while nothing needs it, since it waits for the device every step.
    pub path: Option<Path>,
    pub blow_up: Option<Error>,
    pub fastest_spring: Option<f64>,
    pub blend: f64,
    /// The vertices that tearing has made, and what it has had to say, as of a moment ago.
    pub torn: (u64, Vec<String>),
    /// The frames that are owed, and the steps already taken for the first.
    due: VecDeque<Frame>,
    taken: u32,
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
    pub fn new(mut simulation: Simulation, knobs: Knobs, renderer: &mut Renderer) -> Result<Self> {
        simulation.backend.request_measurement(&simulation.moment)?;
        Ok(Self {
            name: String::new(),
            appearance: Appearance::default(),
            knobs,
            fixed: Vec::new(),
            figures: Figures::new(renderer, &simulation)?,
            fastest_spring: simulation.model().fastest_spring(),
            simulation,
            clock: Clock::default(),
            step: PacedStep::new(),
            history: VecDeque::new(),
            frames: VecDeque::new(),
            path: None,
            blow_up: None,
            blend: 1.0,
            torn: Default::default(),
            due: VecDeque::new(),
            taken: 0,
        })
    }

    /// Those that move its bodies.
    pub fn integrators(&self) -> Vec<Integrator> {
        let used = |family: &Family| self.simulation.model().bodies.iter().any(|body| body.family == *family);
        let mut all: Vec<_> = [Family::Particles, Family::Cloth]
            .into_iter()
            .filter(used)
            .map(|family| self.knobs.settings.integrator(family))
            .collect();
        all.dedup();
        all
    }

    pub fn follow_panel(&mut self, panel: &Knobs) {
        for (_, control) in Control::choices().into_iter().filter(|(_, control)| !self.fixed.contains(control)) {
            self.knobs.copy(panel, control);
        }
    }

    pub fn owe(&mut self, real_seconds: f64) {
        if self.blow_up.is_none() {
            self.due.extend(self.clock.pass(real_seconds, self.knobs.pace()));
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

    /// Notes the frames whose steps are done, and takes up the settings. Call between steps.
    pub fn settle(&mut self) -> Result<()> {
        while let Some(frame) = self.due.pop_front_if(|frame| frame.steps == self.taken) {
            (self.taken, self.blend) = (0, frame.blend);
            let time = self.frames.back().map_or(0.0, |last| last.time) + frame.seconds;
            let drawn = self.path.as_ref().and_then(|path| path.drawn(0, frame.blend));
            self.frames.push_back(Shown { time, steps: frame.steps, dropped: self.clock.dropped, drawn });
            self.frames.drain(..self.frames.len().saturating_sub(HISTORY));
        }
        let dt = self.due.front().map_or(self.simulation.moment.settings.dt, |frame| frame.dt);
        self.simulation.apply(Settings {
            dt: if self.knobs.timing.variable_step { dt } else { self.knobs.settings.dt },
            ..self.knobs.settings
        })
    }

    /// If one is owed.
    pub fn begin_step(&mut self) -> Result<()> {
        if self.is_owed() {
            self.taken += 1;
            self.figures.remember(&self.simulation)?;
            self.step.begin(&self.simulation);
        }
        Ok(())
    }

    /// Whether no step is left under way.
    pub fn work(&mut self, deadline: Instant) -> Result<bool> {
        if self.step.is_under_way() && self.step.work(&mut self.simulation, deadline)? {
            self.simulation.backend.request_measurement(&self.simulation.moment)?;
            self.figures.refresh(&self.simulation)?;
            if self.simulation.steps().is_multiple_of(STEPS_BETWEEN_COUNTS) {
                let (count, whole) =
                    (self.simulation.counts()?, self.simulation.model().live_count(self.simulation.time()));
                self.torn = (count.iter().sum::<u64>() - whole, self.simulation.troubles()?);
            }
            self.path.iter_mut().try_for_each(|path| path.record(&self.simulation))?;
        }
        Ok(!self.step.is_under_way())
    }

    pub fn collect_measurements(&mut self, wait: bool) -> Result<()> {
        for measurement in self.simulation.backend.take_measurements(wait)? {
            self.blow_up = self.blow_up.take().or_else(|| measurement.require_finite(self.simulation.model()).err());
            self.history.extend(self.blow_up.is_none().then_some(measurement));
        }
        self.history.drain(..self.history.len().saturating_sub(HISTORY));
        Ok(())
    }

    pub fn move_to(&mut self, backend: Box<dyn Backend>, renderer: &mut Renderer) -> Result<()> {
        self.collect_measurements(true)?;
        self.simulation.move_to(backend)?;
        self.step = PacedStep::new();
        self.figures.attach(renderer, &self.simulation)
    }

    /// Returns the time that it shows.
    pub fn pose(&mut self) -> f64 {
        let pose = if self.step.is_under_way() { Pose::MidStep } else { Pose::Blend(self.blend) };
        self.figures.pose(&self.simulation, pose, self.appearance);
        self.figures.time(&self.simulation, pose)
    }
}
