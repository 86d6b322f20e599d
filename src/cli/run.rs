use std::path::PathBuf;

use clap::Args;

use super::console::{self, Progress};
use super::interrupt::carry_on;
use super::options::{Changes, Hardware, Length, Size, archive_output, positive_count};
use super::report::report;
use crate::error::{Error, Result};
use crate::export::{DATA_FORMATS, Every, Recorder, require_format};
use crate::files::extension;
use crate::model::Settings;
use crate::scene::Scene;
use crate::scene::lab::Timing;
use crate::sim::{Clock, Pace, Simulation};
use crate::text::comma_hint;

#[derive(Args, Default)]
pub struct Run {
    /// A built-in scene's name, a .toml file, a mesh or a .muslin snapshot
    pub scene: PathBuf,
    #[command(flatten)]
    pub length: Length,
    /// Write the last state to a .csv, .obj, .ply, .npy or .usda; may be repeated
    #[arg(long, value_name = "FILE")]
    pub out: Vec<PathBuf>,
    /// Write steps 0, K, 2K, … too: all into a .csv or a .usda, and otherwise each into a file of its own. With --fps, `frame` writes what
    /// each frame would draw
    #[arg(long, value_name = "K", requires = "out", value_parser = every)]
    pub every: Option<Every>,
    /// Write the energy at every step to a .csv
    #[arg(long, value_name = "FILE")]
    pub log: Option<PathBuf>,
    /// Keep the last state as a snapshot, which is a SCENE to go on from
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

#[derive(Args, Default)]
#[command(next_help_heading = "Going through the window's clock")]
pub struct Display {
    /// Simulate a display of so many frames a second
    #[arg(long, value_name = "F", allow_negative_numbers = true, value_parser = |text: &str| within(text, 1e-3, 1e6))]
    fps: Option<f64>,
    /// Make each frame longer or shorter by up to this share, from 0 to 1
    #[arg(long, value_name = "J", requires = "fps", allow_negative_numbers = true, value_parser = |text: &str| within(text, 0.0, 1.0))]
    jitter: Option<f64>,
    /// Take one step a frame, of the frame's own length
    #[arg(long, requires = "fps")]
    variable_step: bool,
}

fn within(text: &str, least: f64, most: f64) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|number| (least..=most).contains(number))
        .ok_or(format!("it must be a number from {least} to {most}{}", comma_hint(text)))
}

fn every(text: &str) -> Result<Every, String> {
    if text.eq_ignore_ascii_case("frame") { Ok(Every::Frame) } else { positive_count(text).map(Every::Steps) }
}

impl Run {
    pub fn execute(self) -> Result<()> {
        let scene = self.changes.load(&self.scene)?;
        if self.every == Some(Every::Frame) && self.display.fps.is_none() {
            return Err(Error::Input(
                "--every frame: there are frames only with --fps; add it, as in --fps 144".into(),
            ));
        }
        self.out.iter().try_for_each(|path| require_format("--out", path, &DATA_FORMATS))?;
        let (adapters, save) = (self.hardware.start()?, archive_output("--save", self.save.as_deref())?);
        let mut recorder =
            Recorder::create(&self.out, self.every, self.log.as_deref(), &|| Size::default().lens(&adapters))?;
        let mut simulation = self.hardware.simulate(&scene, &adapters)?;
        recorder.spare(scene.files())?;
        save.iter().try_for_each(|_| simulation.require_room_for_snapshot())?;
        let mut warnings = simulation.model().warnings.clone();
        if scene.file.cloth.is_empty() && self.out.iter().any(|path| extension(path) == "obj") {
            warnings
                .push("an .obj holds cloth alone, and this scene has none; write particles to a .ply or a .csv".into());
            console::warn(&warnings[warnings.len() - 1..]);
        }

        let mut clock = Clock::default();
        let outcome = self.drive(&scene, &mut simulation, &mut clock, &mut recorder);
        let outcome = recorder.finish(outcome)?;
        if let Some(output) = save.filter(|_| outcome.is_ok()) {
            let archive = simulation.archive(None)?;
            output.finish_with(|out| archive.write(out))?;
        }
        report(&mut simulation, outcome, warnings, self.display.fps.map(|_| &clock), self.json)
    }

    fn drive(
        &self,
        scene: &Scene,
        simulation: &mut Simulation,
        clock: &mut Clock,
        recorder: &mut Recorder,
    ) -> Result<()> {
        let (steps, Display { fps, jitter, variable_step }) = (self.length.steps(scene), &self.display);
        let last = simulation.steps().saturating_add(steps);
        let timing = Timing {
            display_rate: *fps,
            jitter: jitter.unwrap_or(0.0),
            variable_step: *variable_step,
            ..Timing::default()
        };
        let pace = Pace { dt: scene.file.time.dt, max_steps: scene.file.time.max_steps, timing: &timing };
        let mut progress = Progress::new(scene.name(), steps);
        recorder.after_step(simulation, steps == 0)?;
        recorder.after_frame(simulation, 0, 1.0)?;
        while simulation.steps() < last {
            let frame = fps.map(|_| clock.simulated_frame(pace));
            simulation.apply(Settings { dt: frame.map_or(pace.dt, |frame| frame.dt), ..simulation.moment.settings })?;
            for _ in 0..frame.map_or(steps, |frame| frame.steps.into()).min(last - simulation.steps()) {
                recorder.before_step(simulation)?;
                simulation.start_step()?;
                recorder.after_step(simulation, simulation.steps() == last)?;
                progress.tick()?;
            }
            frame.map_or(Ok(()), |frame| recorder.after_frame(simulation, clock.frames, frame.blend))?;
            carry_on()?;
        }
        Ok(())
    }
}
