//! `muslin replay`: plays a recording back, in the window or into files.

use std::path::PathBuf;

use clap::Args;

use super::console::{self, Progress};
use super::interrupt::check_interrupt;
use super::options::{Hardware, Size, frame_rate, idle_output, positive_count};
use super::report::report;
use super::window::{self, NoDisplay};
use crate::error::Result;
use crate::io::export::{Choices, Every, PICTURE_FORMATS, Recorder};
use crate::io::files::extension;
use crate::io::snapshot::{Action, Archive};
use crate::sandbox::Timeline;
use crate::scene::values::Named;
use crate::solver::BackendKind;

#[derive(Args)]
pub struct Replay {
    /// A .muslin recording
    file: PathBuf,
    /// Open no window, and write the last state to a .csv, .obj, .ply, .npy, .usda or .png, or all to a .pc2, .glb, .gif or .mp4; may be repeated
    #[arg(long, value_name = "FILE")]
    out: Vec<PathBuf>,
    /// Write steps 0, K, 2K, … too
    #[arg(long, value_name = "K", requires = "out", value_parser = positive_count)]
    every: Option<u64>,
    /// Write at so many frames a second, in place of --every
    #[arg(long, value_name = "F", requires = "out", conflicts_with = "every", allow_negative_numbers = true, value_parser = frame_rate)]
    fps: Option<f64>,
    /// Keep a mesh file's quads and other polygons in an .obj or a .ply, which is otherwise in triangles
    #[arg(long, requires = "out")]
    quads: bool,
    /// Open no window, and write the energy at every step to a .csv
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    #[command(flatten)]
    size: Size,
    /// Open no window, and print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    hardware: Hardware,
}

impl Replay {
    pub fn execute(self) -> Result<()> {
        let archive = Archive::read(&self.file)?;
        archive.require_recording()?;
        let draws = self.out.iter().any(|path| PICTURE_FORMATS.contains(&extension(path).as_str()));
        let idle_size = Vec::from_iter(self.size.idle_option().filter(|_| !draws));
        console::warn(&idle_size);
        if !self.json && self.out.is_empty() && self.log.is_none() {
            let Some(NoDisplay(why)) = window::open(&archive.scene(&[])?, &self.file, &self.hardware, None, true)?
            else {
                return check_interrupt();
            };
            console::say(format!("note: {why}, so it is played without one"));
        }
        let adapters = self.hardware.start()?;
        let choices =
            Choices { every: self.every.map(Every::Steps).or(self.fps.map(Every::Second)), quads: self.quads };
        let mut recorder = Recorder::create(&self.out, choices, self.log.as_deref(), &|| self.size.lens(&adapters))?;
        let (mut timeline, mut simulation) = Timeline::replay(&archive, self.hardware.backend, &adapters, 0)?;
        let first_backend = simulation.backend.kind();
        let mut progress = Progress::new(&archive.name, timeline.end.0 - simulation.steps());
        let outcome = recorder.play(&mut timeline, &mut simulation, &mut || progress.tick());
        drop(progress);
        let outcome = recorder.finish(outcome)?;
        let divergence = timeline.divergence.iter().map(|cause| format!("{}: {cause}", archive.name));
        let mut warnings = Vec::from_iter(simulation.built.warnings.iter().cloned().chain(divergence));
        // Unless a backend is named, a replay changes backend wherever the recording did.
        let switches = timeline.inputs().iter().filter_map(|(_, action)| match action {
            Action::Switch(name) if self.hardware.backend == BackendKind::Auto => BackendKind::from_word(name).ok(),
            _ => None,
        });
        warnings.extend(self.hardware.idle_options(&Vec::from_iter(switches.chain([first_backend])), draws));
        warnings.extend(idle_output(&self.out, self.quads, simulation.model()));
        console::warn(&warnings);
        warnings.extend(idle_size);
        report(&mut simulation, outcome, warnings, None, self.json)
    }
}
