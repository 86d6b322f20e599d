//! `muslin run`: simulates a scene with no window, and writes the results.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;

use super::console::{self, Progress};
use super::interrupt::check_interrupt;
use super::options::{
    Changes, Hardware, Length, Size, archive_output, build, frame_rate, idle_output, positive_count,
    refuse_overwriting_recording, within,
};
use super::report::report;
use crate::error::{Error, Result};
use crate::io::export::{
    Choices, DATA_FORMATS, Every, FRAME_RATES, Recorder, refuse_overwriting_sources, require_format,
};
use crate::io::scene::Scene;
use crate::io::snapshot::{Archive, Snapshot, VariableStep};
use crate::sandbox::Session;
use crate::scene::lab::Timing;
use crate::scene::settings::Settings;
use crate::simulation::{Clock, Pace};

const JITTER: RangeInclusive<f64> = 0.0..=1.0;

#[derive(Args, Default)]
pub struct Run {
    /// A built-in scene's name, a .toml file, a mesh or a .muslin snapshot
    pub scene: PathBuf,
    #[command(flatten)]
    pub length: Length,
    /// Write the last state to a .csv, .obj, .ply, .npy or .usda, or the animation to a .pc2 or .glb; may be repeated
    #[arg(long, value_name = "FILE")]
    pub out: Vec<PathBuf>,
    /// Write steps 0, K, 2K, … too: all into a .csv, .usda, .pc2 or .glb, and otherwise each into a file of its own. With --fps, `frame` writes what
    /// each frame would draw
    #[arg(long, value_name = "K", requires = "out", value_parser = every)]
    pub every: Option<Every>,
    /// Keep a mesh file's quads and other polygons in an .obj or a .ply, which is otherwise in triangles
    #[arg(long, requires = "out")]
    pub quads: bool,
    /// Write the energy at every step to a .csv
    #[arg(long, value_name = "FILE")]
    pub log: Option<PathBuf>,
    /// Save the last state as a snapshot. Give that file as SCENE to continue the run
    #[arg(long, value_name = "FILE.muslin")]
    pub save: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub display: Display,
    #[command(flatten)]
    pub changes: Changes,
    #[command(flatten)]
    pub hardware: Hardware,
}

#[derive(Args, Clone, Copy, Default)]
#[command(next_help_heading = "Frame rate")]
pub struct Display {
    /// Write --out at so many frames a second. With --every, --jitter or --variable-step, only simulate a display of that rate
    #[arg(long, value_name = "F", allow_negative_numbers = true, value_parser = frame_rate)]
    fps: Option<f64>,
    /// Make each frame longer or shorter by up to this share, from 0 to 1
    #[arg(long, value_name = "J", requires = "fps", allow_negative_numbers = true, value_parser = |text: &str| within(text, JITTER))]
    jitter: Option<f64>,
    /// Take one step a frame, of the frame's own length
    #[arg(long, requires = "fps")]
    variable_step: bool,
}

impl Display {
    /// The simulated display's rate and jitter, if `--variable-step` takes each step's length from it.
    fn variable_step(&self) -> Option<VariableStep> {
        self.fps.filter(|_| self.variable_step).map(|fps| VariableStep { fps, jitter: self.jitter.unwrap_or(0.0) })
    }
}

fn every(text: &str) -> Result<Every, String> {
    if text.eq_ignore_ascii_case("frame") { Ok(Every::Frame) } else { positive_count(text).map(Every::Steps) }
}

impl Run {
    pub fn execute(mut self) -> Result<()> {
        let scene = self.changes.load(&self.scene)?;
        self.display = self.display_for(&scene)?;
        if self.every == Some(Every::Frame) && self.display.fps.is_none() {
            return Err(Error::Input(
                "--every frame: there are frames only with --fps; add it, as in --fps 144".into(),
            ));
        }
        self.out.iter().try_for_each(|path| require_format("--out", path, &DATA_FORMATS))?;
        let adapters = self.hardware.start()?;
        let save = archive_output("--save", self.save.as_deref())?;
        let rate = self.display.fps.filter(|_| self.display.jitter.is_none() && !self.display.variable_step);
        let choices = Choices { every: self.every.or(rate.map(Every::Second)), quads: self.quads };
        let mut recorder =
            Recorder::create(&self.out, choices, self.log.as_deref(), &|| Size::default().lens(&adapters))?;

        let model = build(&scene)?;
        let backend = self.hardware.without_drawing().choose(&adapters)?;
        let mut simulation = Session::on(&model, model.backend(backend, &adapters)?, self.first_settings(&scene))?;
        if let Some(path) = &self.save {
            refuse_overwriting_sources(&scene, path)?;
            refuse_overwriting_recording(&self.scene, path)?;
            simulation.require_room_for_snapshot()?;
        }
        let mut idle = self.hardware.idle_options(&[backend], false);
        idle.extend(idle_output(&self.out, self.quads, &model));
        if let Some(option) = self.changes.option_for("time.dt").filter(|_| self.display.variable_step) {
            idle.push(format!("{option} has no effect on the steps, since --variable-step sets their length"));
        }
        console::warn(&idle);

        let mut clock = Clock::default();
        let outcome = self.drive(&scene, &mut simulation, &mut clock, &mut recorder);
        let outcome = recorder.finish(outcome)?;
        if let Some(output) = save.filter(|_| outcome.is_ok()) {
            let snapshot = Snapshot { variable_step: self.display.variable_step(), ..simulation.snapshot()? };
            let archive = Archive::new(&scene, Arc::new(snapshot), simulation.maker(), None);
            output.finish_with(|out| archive.write(out))?;
        }
        let warnings = [model.warnings.clone(), idle].concat();
        report(&mut simulation, outcome, warnings, self.display.fps.map(|_| &clock), self.json)
    }

    /// The display options to use. A snapshot with a variable step supplies its own, unless `--fps` or `dt` is given.
    fn display_for(&self, scene: &Scene) -> Result<Display> {
        let is_given = self.display.fps.is_some() || self.changes.option_for("time.dt").is_some();
        let saved = scene.snapshot.as_ref().and_then(|snapshot| snapshot.variable_step).filter(|_| !is_given);
        let Some(VariableStep { fps, jitter }) = saved else { return Ok(self.display) };
        let options = format!("--fps {fps} --jitter {jitter} --variable-step");
        if !FRAME_RATES.contains(&fps) || !JITTER.contains(&jitter) {
            return Err(Error::Input(format!("{}: its {options} is out of range; give --fps or --dt", scene.name())));
        }
        console::say(format!("note: going on with the snapshot's {options}"));
        Ok(Display { fps: Some(fps), jitter: Some(jitter), variable_step: true })
    }

    /// The settings to start with. Changing `dt` rounds the velocities, so a run with a variable step starts from the
    /// snapshot's own `dt`, to match a run that was never interrupted.
    fn first_settings(&self, scene: &Scene) -> Settings {
        let settings = Settings::of(&scene.description);
        let snapshot = scene.snapshot.as_ref().filter(|_| self.display.variable_step);
        Settings { dt: snapshot.map_or(settings.dt, |snapshot| snapshot.settings.dt), ..settings }
    }

    fn drive(&self, scene: &Scene, simulation: &mut Session, clock: &mut Clock, recorder: &mut Recorder) -> Result<()> {
        let Display { fps, jitter, variable_step } = self.display;
        let mut usual_dt = scene.description.time.dt;
        if let Some(VariableStep { fps, .. }) = self.display.variable_step() {
            usual_dt = 1.0 / fps;
            recorder.set_usual_step(usual_dt);
            // Each frame is one step, and its number decides its jitter, so frames are numbered on from the step count.
            clock.frames = simulation.steps();
        }
        let steps = self.length.steps(usual_dt);
        let last = simulation.steps().saturating_add(steps);
        let timing = Timing { display_rate: fps, jitter: jitter.unwrap_or(0.0), variable_step, ..Timing::default() };
        let pace = Pace { dt: scene.description.time.dt, max_steps: scene.description.time.max_steps, timing: &timing };
        let mut progress = Progress::new(scene.name(), steps);
        recorder.after_step(simulation, steps == 0)?;
        recorder.after_frame(simulation, clock.frames, 1.0)?;
        while simulation.steps() < last {
            let frame = fps.map(|_| clock.simulated_frame(pace));
            let settings = Settings { dt: frame.map_or(pace.dt, |frame| frame.dt), ..simulation.step_state.settings };
            simulation.apply(settings)?;
            for _ in 0..frame.map_or(steps, |frame| frame.steps.into()).min(last - simulation.steps()) {
                recorder.before_step(simulation)?;
                simulation.start_step()?;
                recorder.after_step(simulation, simulation.steps() == last)?;
                progress.tick()?;
            }
            frame.map_or(Ok(()), |frame| recorder.after_frame(simulation, clock.frames, frame.blend))?;
            check_interrupt()?;
        }
        Ok(())
    }
}
