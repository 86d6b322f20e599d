//! Exporting from the window. A second simulation replays the timeline in the background, so the user's own goes on.

use std::path::{Path, PathBuf};

use crate::app::job::Job;
use crate::app::playback::Player;
use crate::error::Result;
use crate::io::export::{Choices, Every, Recorder};
use crate::render::PictureSettings;
use crate::sandbox::{Session, Timeline};
use crate::solver::BackendKind;

/// In a browser, the folder in which an export's files wait to be downloaded together.
pub const EXPORT_FOLDER: &str = "export";

#[derive(Clone, Copy)]
pub struct ExportOptions {
    pub format: &'static str,
    /// Whether to export the whole timeline, or only this moment.
    pub is_whole: bool,
    /// Whether frames come at the rate `fps`, or at one step in `every`.
    pub has_rate: bool,
    pub fps: f64,
    pub every: u32,
    pub quads: bool,
    pub size: [u32; 2],
}

impl Default for ExportOptions {
    fn default() -> Self {
        Self { format: "usda", is_whole: true, has_rate: true, fps: 24.0, every: 2, quads: true, size: [960, 540] }
    }
}

pub struct Export {
    pub path: PathBuf,
    pub job: Job<()>,
}

impl ExportOptions {
    pub fn start(self, player: &mut Player, path: &Path) -> Result<Export> {
        let archive = player.archive()?;
        let adapters = player.factory.adapters.clone();
        let out = [path.to_owned()];
        let run = &player.runs[0];
        let lens = PictureSettings { gpu: adapters.open()?, size: self.size, camera: player.view.camera };
        let backend = run.session.backend.kind();
        let steps = run.timeline.end.0 - run.timeline.start().0;
        let job = Job::start(steps, move |progress| {
            let every = if self.has_rate { Every::Second(self.fps) } else { Every::Steps(self.every.into()) };
            let choices = Choices { every: self.is_whole.then_some(every), quads: self.quads };
            let mut recorder = Recorder::create(&out, choices, None, &|| Ok(lens.clone()))?;
            let outcome = if self.is_whole {
                let (mut timeline, mut session) = Timeline::replay(&archive, BackendKind::Auto, &adapters, 0)?;
                recorder.play(&mut timeline, &mut session, progress)
            } else {
                let model = archive.scene(&[])?.build()?;
                recorder.after_step(&mut Session::of(&model, backend, &adapters)?, true)
            };
            recorder.finish(outcome)?
        });
        Ok(Export { path: path.into(), job })
    }
}
