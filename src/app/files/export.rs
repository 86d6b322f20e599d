//! Exporting from the window. Another simulation plays the timeline in the background, so the user's own goes on.

use std::path::{Path, PathBuf};

use egui::{Button, DragValue, Modal, ProgressBar, Ui};

use super::dialog::Errand;
use crate::app::job::{Job, Status};
use crate::app::player::Player;
use crate::app::sandbox::Sandbox;
use crate::app::widgets::{choice, count, is_entered, row};
use crate::error::Result;
use crate::io::export::{DATA_FORMATS, Every, PICTURE_FORMATS, Recorder};
use crate::render::{LONGEST_SIDE, Lens};
use crate::sandbox::{Session, Timeline};
use crate::solver::BackendKind;

#[derive(Clone, Copy)]
pub struct Order {
    pub format: &'static str,
    /// Otherwise it is of this moment alone.
    is_whole: bool,
    every: u32,
    size: [u32; 2],
}

pub struct Export {
    path: PathBuf,
    pub job: Job<()>,
}

impl Default for Order {
    fn default() -> Self {
        Self { format: "usda", is_whole: true, every: 2, size: [960, 540] }
    }
}

fn describe(format: &'static str) -> &'static str {
    match format {
        "usda" => "USD, for Blender and the like",
        "obj" => "OBJ, of the cloth",
        "ply" => "PLY, of cloth and particles",
        "npy" => "NPY, for NumPy",
        "csv" => "CSV, for a spreadsheet",
        "png" => "PNG picture",
        _ => "GIF animation",
    }
}

impl Order {
    pub fn start(self, player: &mut Player, path: &Path) -> Result<Export> {
        let archive = player.archive()?;
        let adapters = player.workshop.adapters.clone();
        let out = [path.to_owned()];
        let entry = &player.entries[0];
        let lens = Lens { gpu: adapters.open()?, size: self.size, camera: player.picture.camera };
        let backend = entry.simulation.backend.kind();
        let steps = entry.timeline.end.0 - entry.timeline.start().0;
        let job = Job::start(steps, move |progress| {
            let mut recorder =
                Recorder::create(&out, self.is_whole.then_some(Every::Steps(self.every.into())), None, &|| {
                    Ok(lens.clone())
                })?;
            let outcome = if self.is_whole {
                let (mut timeline, mut simulation) = Timeline::replay(&archive, BackendKind::Auto, &adapters, 0)?;
                recorder.play(&mut timeline, &mut simulation, progress)
            } else {
                let model = archive.scene(&[])?.build()?;
                recorder.after_step(&mut Session::of(&model, backend, &adapters)?, true)
            };
            recorder.finish(outcome)?
        });
        Ok(Export { path: path.into(), job })
    }

    /// Whether to go on, or to cancel.
    fn form(&mut self, ui: &mut Ui) -> [bool; 2] {
        ui.set_width(340.0);
        ui.heading("Export");
        let formats = [&DATA_FORMATS[..], &PICTURE_FORMATS].concat();
        row(ui, "format", "USD, CSV and GIF hold every step in one file. The rest make a file for each.", |ui| {
            choice(ui, "format", &mut self.format, &formats, describe)
        });
        self.is_whole |= self.format == "gif";
        let spans: &[bool] = if self.format == "gif" { &[true] } else { &[true, false] };
        let span = |is_whole| if is_whole { "the whole timeline" } else { "this moment" };
        row(ui, "of", "The timeline is played again, with all that your hands did.", |ui| {
            choice(ui, "span", &mut self.is_whole, spans, span)
        });
        if self.is_whole {
            row(ui, "every", "One step in so many is written.", |ui| count(ui, &mut self.every, 1..=60, u32::MAX));
        }
        if PICTURE_FORMATS.contains(&self.format) {
            let [width, height] = self.size.each_mut().map(|side| DragValue::new(side).range(1..=LONGEST_SIDE));
            row(ui, "size", "In pixels. The view is the one that you have now.", |ui| ui.add(width) | ui.add(height));
        }
        ui.add_space(6.0);
        ui.horizontal(|ui| {
            [
                ui.add(Button::new("Choose a file…").selected(true)).clicked() || is_entered(ui),
                ui.button("Cancel").clicked(),
            ]
        })
        .inner
    }
}

pub fn show(ui: &Ui, sandbox: &mut Sandbox) {
    if sandbox.desk.export.is_some() && sandbox.desk.order.take().is_some() {
        sandbox.player.refusal = Some("an export is under way; wait for it, or stop it".into());
    }
    let Some(order) = &mut sandbox.desk.order else { return };
    let shown = Modal::new(egui::Id::unique("export")).show(ui.ctx(), |ui| order.form(ui));
    let [goes_on, is_cancelled] = shown.inner;
    if let Some(order) =
        sandbox.desk.order.take_if(|_| goes_on || is_cancelled || shown.should_close()).filter(|_| goes_on)
    {
        sandbox.ask_for(Errand::Export(order));
    }
}

/// That of the export that is under way, if one is.
pub fn progress(ui: &mut Ui, sandbox: &mut Sandbox) {
    let Some(Export { path, job }) = &sandbox.desk.export else { return };
    let outcome = match job.status() {
        Status::Done(outcome) => outcome.clone().map(|()| format!("Exported {}", path.display())),
        Status::Working(share) => {
            ui.request_repaint_after_secs(0.1);
            ui.add(ProgressBar::new(share).desired_width(160.0).text("Exporting"));
            if !ui.button("Stop").clicked() {
                return;
            }
            Ok("The export has been stopped".into())
        }
    };
    sandbox.desk.export = None;
    sandbox.player.attempt(outcome).into_iter().for_each(|news| sandbox.say(news));
}
