use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::console::{self, Progress};
use super::options::{Changes, Hardware, Length};
use crate::error::{Error, Result};
use crate::export::{Output, extension, png};
use crate::render::photograph;

/// What every GPU can draw.
const LONGEST_SIDE: u32 = 8192;

#[derive(Args)]
pub struct Render {
    /// A built-in scene's name, a .toml file or a mesh
    scene: PathBuf,
    #[command(flatten)]
    length: Length,
    /// The .png to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// In pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    size: [u32; 2],
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    changes: Changes,
    #[command(flatten)]
    hardware: Hardware,
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=LONGEST_SIDE).contains(side));
    (text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?])))
        .ok_or(format!("a size is written like 1280x720, with each side from 1 to {LONGEST_SIDE}"))
}

impl Render {
    pub fn execute(self) -> Result<()> {
        let scene = self.changes.load(&self.scene)?;
        let (path, format) = (self.out.display(), extension(&self.out));
        if format != "png" {
            return Err(Error::Input(format!("--out {path}: cannot draw a `.{format}`; use .png")));
        }
        let (output, adapters) = (Output::create(&self.out)?, self.hardware.start()?);
        let mut simulation = self.hardware.simulate(&scene, &adapters)?;
        let gpu = adapters.open()?;

        let steps = self.length.steps(&scene);
        let mut progress = Progress::new(scene.name(), steps);
        (0..steps).try_for_each(|_| simulation.step().and_then(|()| progress.tick()))?;
        drop(progress);
        let troubles = simulation.troubles().inspect(|troubles| console::warn(troubles))?;
        png::write(output, &photograph(&gpu, &mut simulation, scene.file.camera.as_ref(), self.size)?)?;

        if !self.json {
            return console::print(format!("Drew step {steps} of {} in {path}.", scene.name()));
        }
        console::print_json(&json!({
            "backend": simulation.backend.kind().name(),
            "adapter": gpu.name,
            "steps": steps,
            "out": path.to_string(),
            "size": self.size,
            "warnings": ([simulation.model().warnings.clone(), troubles].concat()),
        }))
    }
}
