//! `muslin render`: draws a picture or an animation with no window.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::console::{self, Progress};
use super::options::{Changes, Hardware, Length, Size, build, frame_rate, positive_count};
use crate::error::Result;
use crate::io::export::{Choices, Every, PICTURE_FORMATS, Recorder, require_format};
use crate::sandbox::Session;

#[derive(Args)]
pub struct Render {
    /// A built-in scene's name, a .toml file, a mesh or a .muslin snapshot
    scene: PathBuf,
    #[command(flatten)]
    length: Length,
    /// A .png of the last step, or a .gif or an .mp4 of them all
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Draw steps 0, K, 2K, … and the last: each as a frame of the .gif or the .mp4, or as a .png of its own [default: 30 frames a second]
    #[arg(long, value_name = "K", value_parser = positive_count)]
    every: Option<u64>,
    /// Draw at so many frames a second, in place of --every
    #[arg(long, value_name = "F", conflicts_with = "every", allow_negative_numbers = true, value_parser = frame_rate)]
    fps: Option<f64>,
    #[command(flatten)]
    size: Size,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    changes: Changes,
    #[command(flatten)]
    hardware: Hardware,
}

impl Render {
    pub fn execute(self) -> Result<()> {
        let scene = self.changes.load(&self.scene)?;
        require_format("--out", &self.out, &PICTURE_FORMATS)?;
        let path = self.out.display();
        let adapters = self.hardware.start()?;
        let out = std::slice::from_ref(&self.out);
        let every = self.every.map(Every::Steps).or(self.fps.map(Every::Second));
        let mut recorder =
            Recorder::create(out, Choices { every, ..Choices::default() }, None, &|| self.size.lens(&adapters))?;
        let mut simulation = Session::of(&build(&scene)?, self.hardware.choose(&adapters)?, &adapters)?;
        let idle = self.hardware.idle_options(&[simulation.backend.kind()], true);
        console::warn(&idle);

        let count = self.length.steps(scene.description.time.dt);
        let mut progress = Progress::new(scene.name(), count);
        let outcome = recorder.after_step(&mut simulation, count == 0).and_then(|()| {
            (1..=count).try_for_each(|taken| {
                recorder.before_step(&simulation)?;
                simulation.start_step()?;
                recorder.after_step(&mut simulation, taken == count).and_then(|()| progress.tick())
            })
        });
        drop(progress);
        let undrawn = recorder.picture_warnings();
        console::warn(&undrawn);
        recorder.finish(outcome)??;
        let steps = simulation.steps();
        let run_warnings = simulation.run_warnings().inspect(|run_warnings| console::warn(run_warnings))?;

        if !self.json {
            return console::print(format!("Drew {} to step {steps} in {path}.", scene.name()));
        }
        console::print_json(&json!({
            "backend": simulation.backend.kind().name(),
            "adapter": adapters.open()?.name,
            "steps": steps,
            "out": path.to_string(),
            "size": self.size.pixels(),
            "warnings": ([simulation.built.warnings.clone(), idle, undrawn, run_warnings].concat()),
        }))
    }
}
