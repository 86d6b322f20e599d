//! One of the window's simulations, with what is drawn and plotted of it.

use std::collections::VecDeque;
use std::time::Instant;

use crate::backend::{Backend, Measurement};
use crate::error::{Error, Result};
use crate::render::{Figures, Renderer};
use crate::sim::{PacedStep, Simulation};

/// The steps that the graphs show.
const HISTORY: usize = 600;

pub struct Entry {
    pub simulation: Simulation,
    pub history: VecDeque<Measurement>,
    pub blow_up: Option<Error>,
    pub step: PacedStep,
    pub figures: Figures,
}

impl Entry {
    pub fn new(mut simulation: Simulation, renderer: &mut Renderer) -> Result<Self> {
        simulation.backend.request_measurement(&simulation.moment)?;
        let figures = Figures::new(renderer, &simulation)?;
        Ok(Self { simulation, history: VecDeque::new(), blow_up: None, step: PacedStep::new(), figures })
    }

    pub fn begin_step(&mut self) {
        self.figures.remember(&self.simulation);
        self.step.begin(&self.simulation);
    }

    /// Whether no step is left under way.
    pub fn work(&mut self, deadline: Instant) -> Result<bool> {
        if self.step.is_under_way() && self.step.work(&mut self.simulation, deadline)? {
            self.simulation.backend.request_measurement(&self.simulation.moment)?;
            self.figures.refresh(&self.simulation)?;
        }
        Ok(!self.step.is_under_way())
    }

    pub fn collect_measurements(&mut self) -> Result<()> {
        let arrived = self.simulation.backend.take_measurements(false)?;
        self.record(arrived);
        Ok(())
    }

    fn record(&mut self, measurements: Vec<Measurement>) {
        for measurement in measurements {
            self.blow_up = self.blow_up.take().or_else(|| measurement.require_finite(self.simulation.model()).err());
            self.history.extend(self.blow_up.is_none().then_some(measurement));
        }
        self.history.drain(..self.history.len().saturating_sub(HISTORY));
    }

    pub fn move_to(&mut self, backend: Box<dyn Backend>, renderer: &mut Renderer) -> Result<()> {
        let last = self.simulation.backend.take_measurements(true)?;
        self.record(last);
        self.simulation.move_to(backend)?;
        self.step = PacedStep::new();
        self.figures.attach(renderer, &self.simulation)
    }
}
