//! The form that sets up an export, and the export's progress bar.

use std::path::Path;

use egui::{Button, DragValue, Modal, ProgressBar, Ui};

use super::widgets::{choice, count, is_entered, row};
use crate::app::command::Command;
use crate::app::files::{ExportOptions, FilePurpose};
use crate::app::job::Status;
use crate::app::layout;
use crate::app::state::AppState;
use crate::io::export::{DATA_FORMATS, FRAME_RATES, PICTURE_FORMATS, losses};
use crate::platform::IS_BROWSER;
use crate::render::LONGEST_SIDE;
use crate::world::Model;

pub fn show(ui: &Ui, state: &AppState, commands: &mut Vec<Command>) {
    let Some(mut options) = state.dialogs.export else { return };
    let shown = Modal::new(egui::Id::unique("export"))
        .show(ui.ctx(), |ui| form(&mut options, state.player.runs[0].session.model(), ui));
    let [is_confirmed, is_cancelled] = shown.inner;
    let stays_open = !is_confirmed && !is_cancelled && !shown.should_close();
    commands.push(Command::SetExportForm(stays_open.then_some(options)));
    commands.extend(is_confirmed.then_some(Command::OpenFileDialog(FilePurpose::Export(options))));
}

/// Shows the form, and returns whether it was confirmed and whether it was cancelled.
fn form(options: &mut ExportOptions, model: &Model, ui: &mut Ui) -> [bool; 2] {
    ui.set_width(layout::fitting(ui.ctx(), 340.0));
    ui.heading("Export");
    let mut formats = [&DATA_FORMATS[..], &PICTURE_FORMATS].concat();
    // A page cannot run ffmpeg.
    formats.retain(|&format| !(IS_BROWSER && format == "mp4"));
    row(
        ui,
        "Format",
        "USD, PC2, GLB, CSV, GIF and MP4 hold every step in one file. The rest make a file for each.",
        |ui| choice(ui, "format", &mut options.format, &formats, describe),
    );
    let is_animation = matches!(options.format, "gif" | "mp4");
    options.is_whole |= is_animation;
    let spans: &[bool] = if is_animation { &[true] } else { &[true, false] };
    let span = |is_whole| if is_whole { "the whole timeline" } else { "this moment" };
    row(ui, "Covers", "The timeline is played again, with every use of a tool.", |ui| {
        choice(ui, "span", &mut options.is_whole, spans, span)
    });
    if options.is_whole {
        let timing = |has_rate| if has_rate { "at a frame rate" } else { "at steps" };
        row(ui, "Frames", "A frame that falls between two steps is interpolated.", |ui| {
            choice(ui, "timing", &mut options.has_rate, &[true, false], timing)
        });
    }
    if options.is_whole && options.has_rate {
        let rate = DragValue::new(&mut options.fps).range(FRAME_RATES).max_decimals(3).suffix(" fps");
        row(ui, "Frame rate", "Give that of your project in Blender or another tool.", |ui| ui.add(rate));
    } else if options.is_whole {
        row(ui, "One step in", "One step in so many is written.", |ui| count(ui, &mut options.every, 1..=60, u32::MAX));
    }
    if matches!(options.format, "obj" | "ply") {
        let help = "Keeps the polygons of the cloth's mesh file. Otherwise they are written as triangles.";
        row(ui, "Keep quads", help, |ui| ui.checkbox(&mut options.quads, ""));
    }
    if PICTURE_FORMATS.contains(&options.format) {
        let [width, height] = options.size.each_mut().map(|side| DragValue::new(side).range(1..=LONGEST_SIDE));
        row(ui, "Size", "In pixels. The view is the one that you have now.", |ui| ui.add(width) | ui.add(height));
    }
    for loss in losses(Path::new(&format!("export.{}", options.format)), model) {
        ui.colored_label(ui.visuals().warn_fg_color, loss);
    }
    ui.add_space(6.0);
    let confirm = Button::new(if IS_BROWSER { "Export" } else { "Choose a file…" }).selected(true);
    ui.horizontal(|ui| [ui.add(confirm).clicked() || is_entered(ui), ui.button("Cancel").clicked()]).inner
}

fn describe(format: &'static str) -> &'static str {
    match format {
        "usda" => "USD, for Blender and the like",
        "pc2" => "PC2, a cache for the mesh's own file",
        "glb" => "GLB, for viewers and games",
        "obj" => "OBJ, of the cloth",
        "ply" => "PLY, of cloth and particles",
        "npy" => "NPY, for NumPy",
        "csv" => "CSV, for a spreadsheet",
        "png" => "PNG picture",
        "mp4" => "MP4 video",
        _ => "GIF animation",
    }
}

/// Shows the progress of the export that is under way, if there is one.
pub fn progress(ui: &mut Ui, state: &AppState, commands: &mut Vec<Command>) {
    let Some(export) = &state.export else { return };
    let Status::Working(share) = export.job.status() else { return commands.push(Command::EndExport) };
    ui.request_repaint_after_secs(0.1);
    ui.add(ProgressBar::new(share).desired_width(160_f32.min(ui.available_width() - 60.0)).text("Exporting"));
    commands.extend(ui.button("Stop").clicked().then_some(Command::EndExport));
}
