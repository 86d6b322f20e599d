//! What `run` writes as it goes.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::export::{Export, Output, View, csv, extension};
use crate::sim::{Sample, Simulation};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Every {
    Steps(u64),
    Frame,
}

pub struct Recorder {
    exports: Vec<Export>,
    every: Option<Every>,
    log: Option<Output>,
    last_step: u64,
    /// The bodies a step ago, where frames are written.
    previous: Option<Vec<Vec<Sample>>>,
}

impl Recorder {
    pub fn create(out: &[PathBuf], every: Option<Every>, log: Option<&Path>, last_step: u64) -> Result<Self> {
        if let Some(path) = log.filter(|path| extension(path) != "csv" || out.iter().any(|other| other == path)) {
            return Err(Error::Input(format!("--log {}: the log is a .csv file of its own", path.display())));
        }
        let mut log = log.map(Output::create).transpose()?;
        log.iter_mut().try_for_each(csv::energy_header)?;
        let exports = out.iter().map(|path| Export::create(path, every.is_some())).collect::<Result<_>>()?;
        Ok(Self { exports, every, log, last_step, previous: None })
    }

    pub fn has_cloth_only_file(&self) -> bool {
        self.exports.iter().any(Export::holds_only_cloth)
    }

    pub fn before_step(&mut self, simulation: &Simulation) -> Result<()> {
        if self.every == Some(Every::Frame) {
            self.previous = Some(simulation.bodies().map(|body| simulation.particles(body)).collect::<Result<_>>()?);
        }
        Ok(())
    }

    /// Fails, having written nothing, if the step blew up.
    pub fn after_step(&mut self, simulation: &mut Simulation) -> Result<()> {
        let (measurement, step) = (simulation.measure()?, simulation.steps());
        measurement.require_finite(simulation.model())?;
        self.log.iter_mut().try_for_each(|log| csv::energy_row(log, &measurement))?;
        let is_wanted = match self.every {
            None => step == self.last_step,
            Some(Every::Steps(every)) => step == self.last_step || step % every == 0,
            Some(Every::Frame) => false,
        };
        let view = View { number: step, simulation, blend: None };
        self.exports.iter_mut().filter(|_| is_wanted).try_for_each(|export| export.write(&view))
    }

    pub fn after_frame(&mut self, simulation: &Simulation, number: u64, blend: f64) -> Result<()> {
        let view = View { number, simulation, blend: self.previous.as_deref().map(|previous| (previous, blend)) };
        self.exports.iter_mut().filter(|_| self.every == Some(Every::Frame)).try_for_each(|export| export.write(&view))
    }

    /// A run that stopped short keeps its sequences, and leaves alone the files that were to hold only its end.
    pub fn finish(self, reached_the_end: bool) -> Result<()> {
        self.exports.into_iter().filter(|_| reached_the_end || self.every.is_some()).try_for_each(Export::finish)?;
        self.log.map_or(Ok(()), Output::finish)
    }
}
