//! Writes a run's `--out` and `--log` files as it goes.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::{DATA_FORMATS, Export, Output, PICTURE_FORMATS, View, csv, refuse_overwriting_sources, require_format};
use crate::error::{Error, Result};
use crate::io::files::is_same_file;
use crate::io::snapshot::Action;
use crate::math::Bounds;
use crate::physics::rigid::kernel::Kinematics;
use crate::render::PictureSettings;
use crate::sandbox::{Session, Timeline};
use crate::simulation::Sample;

/// The frame rates that can be asked for, in frames a second.
pub const FRAME_RATES: RangeInclusive<f64> = 1e-3..=1e6;
/// The frames a second of a GIF or a video, and those of a point cache or a GLB, when nothing else is asked for. The second is Blender's.
const USUAL_RATE: f64 = 30.0;
const USUAL_CACHE_RATE: f64 = 24.0;
/// A frame that is due within this share of a step of the step's end is taken at its end.
const ROUNDING: f64 = 1e-6;

/// How often to write.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Every {
    Steps(u64),
    /// At every frame of the simulated display.
    Frame,
    /// So many times a simulated second. Frame n is at time n / rate, and is interpolated if that is within a step.
    Second(f64),
}

/// What the user has chosen for all of a run's exports.
#[derive(Clone, Copy, Default)]
pub struct Choices {
    pub every: Option<Every>,
    /// Whether an OBJ or a PLY keeps its mesh file's polygons. Programs that read one often take only triangles.
    pub quads: bool,
}

/// The open outputs of a run. It decides which steps go to each.
pub struct Recorder {
    exports: Vec<Export>,
    every: Option<Every>,
    log: Option<Output>,
    /// The files that the run may replace or remove.
    targets: Vec<PathBuf>,
    has_begun: bool,
    /// The frame rate, if any export has one, and the numbers of its frames so far.
    rate: Option<f64>,
    frames: std::ops::Range<u64>,
    /// Each body's particles before the last step, for interpolation. Kept only for a step that has a frame within it.
    previous: Option<Vec<Vec<Sample>>>,
    rigid_before: Vec<Kinematics>,
}

/// Whether an export is written at the frame rate, and not at steps.
fn has_rate(export: &Export, every: Option<Every>) -> bool {
    matches!((every, export), (Some(Every::Second(_)), _) | (None, Export::Pc2(_) | Export::Glb(..)))
}

impl Recorder {
    /// Opens the outputs. `lens` is called only for those that are pictures.
    pub fn create(
        out: &[PathBuf],
        choices: Choices,
        log: Option<&Path>,
        lens: &dyn Fn() -> Result<PictureSettings>,
    ) -> Result<Self> {
        let formats = [&DATA_FORMATS[..], &PICTURE_FORMATS].concat();
        out.iter().try_for_each(|path| require_format("--out", path, &formats))?;
        log.iter().try_for_each(|path| require_format("--log", path, &["csv"]))?;
        if let Some(path) = log.filter(|path| out.iter().any(|other| is_same_file(other, path))) {
            let option = format!("--log {}", path.display());
            return Err(Error::input(option, "--out names this file too; give each its own"));
        }
        let mut targets = Vec::from_iter(log.map(PathBuf::from));
        let mut log = log.map(Output::create).transpose()?;
        log.iter_mut().try_for_each(csv::energy_header)?;
        let mut exports = Vec::new();
        for path in out {
            let export = Export::create(path, choices, lens)?;
            match &export {
                Export::Each(_, sequence) => targets.extend(sequence.older_files()),
                _ => targets.push(path.clone()),
            }
            exports.push(export);
        }
        let every = choices.every;
        let rate = if let Some(Every::Second(rate)) = every { rate } else { USUAL_CACHE_RATE };
        let rate = exports.iter().any(|export| has_rate(export, every)).then_some(rate);
        let mut recorder = Self {
            exports,
            every,
            log,
            targets,
            has_begun: false,
            rate,
            frames: 0..0,
            previous: None,
            rigid_before: Vec::new(),
        };
        if let Some(Every::Second(rate)) = every {
            recorder.set_usual_step(1.0 / rate);
        }
        Ok(recorder)
    }

    /// For a run whose steps differ in length. Call it before the first step, with the length that sets the frame rate.
    pub fn set_usual_step(&mut self, dt: f64) {
        for export in &mut self.exports {
            if let Export::Usd(_, stage, _) = export {
                stage.dt.get_or_insert(dt);
            }
        }
    }

    fn expect_cuts(&mut self) {
        for export in &mut self.exports {
            match export {
                Export::Usd(_, stage, _) => stage.expects_cuts = true,
                Export::Glb(_, animation) => animation.expects_cuts = true,
                _ => {}
            }
        }
    }

    /// Call before every step, so that a frame within it can be interpolated.
    pub fn before_step(&mut self, simulation: &Session) -> Result<()> {
        let early = simulation.time() + simulation.step_state.settings.dt * (1.0 - ROUNDING);
        let has_frame = self.rate.is_some_and(|rate| self.frames.end as f64 / rate < early);
        self.previous = None;
        if has_frame || self.every == Some(Every::Frame) {
            let mut has_numbers = false;
            for export in self.exports.iter_mut().filter(|export| !has_frame || has_rate(export, self.every)) {
                match export.renderer() {
                    Some(renderer) => renderer.remember(simulation)?,
                    None => has_numbers = true,
                }
            }
            let bodies = simulation.model().bodies.iter().filter(|_| has_numbers);
            self.previous = Some(bodies.map(|body| simulation.particles(&body.name)).collect::<Result<_>>()?);
            self.rigid_before = if has_numbers { simulation.backend.read_rigid_bodies().wait()? } else { Vec::new() };
        }
        Ok(())
    }

    /// Writes the frames that are due by now, at the frame rate. With `needs_one`, the present counts as a frame if the
    /// run has had none.
    fn write_frames(&mut self, simulation: &mut Session, needs_one: bool) -> Result<()> {
        let Some(rate) = self.rate else { return Ok(()) };
        let dt = simulation.step_state.settings.dt;
        loop {
            let steps_ago = (simulation.time() - self.frames.end as f64 / rate) / dt;
            if steps_ago < -ROUNDING && !(needs_one && self.frames.is_empty()) {
                return Ok(());
            }
            let measurement = simulation.measure()?;
            measurement.require_finite(simulation.model())?;
            let blend = self.previous.as_deref().filter(|_| steps_ago > ROUNDING).map(|then| (then, 1.0 - steps_ago));
            let bounds = measurement.whole().bounds;
            let view = View {
                number: self.frames.end,
                is_last: false,
                simulation,
                blend,
                rigid_before: &self.rigid_before,
                bounds,
            };
            let mut exports = self.exports.iter_mut().filter(|export| has_rate(export, self.every));
            exports.try_for_each(|export| export.write(&view))?;
            self.frames.end += 1;
        }
    }

    /// Writes whatever is due at this step. Call it once before the first step too. It fails, having written nothing,
    /// if the step blew up, or if it would overwrite a file that the scene is made from.
    pub fn after_step(&mut self, simulation: &mut Session, is_last: bool) -> Result<()> {
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        if is_first {
            for export in &mut self.exports {
                self.targets.extend(export.open(simulation.model())?);
            }
            let early = simulation.time() - simulation.step_state.settings.dt * ROUNDING;
            let first = self.rate.map_or(0, |rate| (early * rate).ceil() as u64);
            self.frames = first..first;
            self.targets.iter().try_for_each(|path| refuse_overwriting_sources(simulation.scene(), path))?;
        }
        let measurement = simulation.measure()?;
        let step = simulation.steps();
        measurement.require_finite(simulation.model())?;
        self.log.iter_mut().try_for_each(|log| csv::energy_row(log, &measurement))?;
        let usual = (1.0 / USUAL_RATE / simulation.step_state.settings.dt).round().max(1.0) as u64;
        self.write_frames(simulation, is_last)?;
        let is_wanted = |export: &&mut Export| match (self.every, export) {
            (every, export) if has_rate(export, every) => false,
            (Some(Every::Steps(every)), _) => is_first || is_last || step.is_multiple_of(every),
            (None, Export::Gif(..) | Export::Mp4(..)) => is_first || is_last || step.is_multiple_of(usual),
            (None, _) => is_last,
            (Some(Every::Frame | Every::Second(_)), _) => false,
        };
        let view = View {
            number: step,
            is_last,
            simulation,
            blend: None,
            rigid_before: &[],
            bounds: measurement.whole().bounds,
        };
        self.exports.iter_mut().filter(is_wanted).try_for_each(|export| export.write(&view))
    }

    pub fn after_frame(&mut self, simulation: &Session, number: u64, blend: f64) -> Result<()> {
        let blend = self.previous.as_deref().map(|previous| (previous, blend));
        let view =
            View { number, is_last: false, simulation, blend, rigid_before: &self.rigid_before, bounds: Bounds::EMPTY };
        self.exports.iter_mut().filter(|_| self.every == Some(Every::Frame)).try_for_each(|export| export.write(&view))
    }

    /// A message for each texture that the pictures so far have left out.
    pub fn picture_warnings(&mut self) -> Vec<String> {
        self.exports.iter_mut().filter_map(Export::renderer).flat_map(|renderer| renderer.warnings()).cloned().collect()
    }

    /// Plays a simulation to the end of its timeline, writing as it goes. An error from `progress` stops it.
    pub fn play(
        &mut self,
        timeline: &mut Timeline,
        simulation: &mut Session,
        progress: &mut dyn FnMut() -> Result<()>,
    ) -> Result<()> {
        let step = simulation.steps();
        let dt = simulation.step_state.settings.dt;
        let changes_dt =
            |(at, action): &(u64, Action)| *at > step && matches!(action, Action::Set(later) if later.dt != dt);
        if timeline.inputs().iter().any(changes_dt) {
            self.set_usual_step(simulation.scene().description.time.dt);
        }
        if timeline.inputs().iter().any(|(_, action)| matches!(action, Action::Cut(_))) {
            self.expect_cuts();
        }
        loop {
            let is_last = !timeline.has_future(simulation);
            self.after_step(simulation, is_last)?;
            if is_last {
                timeline.settle();
                return Ok(());
            }
            self.before_step(simulation)?;
            simulation.start_step()?;
            // The frames within the step come before its actions, which may change the bodies.
            self.write_frames(simulation, false)?;
            timeline.arrive(simulation)?;
            progress()?;
        }
    }

    /// Finishes the files of a run that ended with `outcome`. A blow-up is returned in the inner result, since the run
    /// is still reported. After one, the log and the outputs of `--every` or a frame rate are kept, and other outputs are not written.
    pub fn finish(self, outcome: Result<()>) -> Result<Result<()>> {
        if !matches!(outcome, Ok(()) | Err(Error::BlowUp { .. })) {
            return outcome.map(Ok);
        }
        let is_kept = |export: &Export| outcome.is_ok() || self.every.is_some() || has_rate(export, None);
        self.exports.into_iter().filter(is_kept).try_for_each(Export::finish)?;
        self.log.map_or(Ok(()), Output::finish).map(|()| outcome)
    }
}
