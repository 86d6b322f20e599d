//! The panel's benchmark: a choice of ladder, and a plot of the GPU against the CPU.

use egui::{Color32, RichText, Ui};

use super::plot::{self, Axes, Series, Style};
use super::widgets::{choice, row};
use crate::app::benchmark::{Benchmark, Curve};
use crate::app::command::Command;
use crate::app::theme;
use crate::solver::BackendKind;
use crate::study::ladder::{LADDERS, REAL_TIME};

pub fn show(ui: &mut Ui, benchmark: &Benchmark, commands: &mut Vec<Command>) {
    let mut ladder = benchmark.ladder;
    row(ui, "Scene", "A scene of `muslin bench`, which is timed at rising particle counts.", |ui| {
        choice(ui, "ladder", &mut ladder, &Vec::from_iter(0..LADDERS.len()), |nth| LADDERS[nth].subject)
    });
    commands.extend((ladder != benchmark.ladder).then_some(Command::ChooseLadder(ladder)));
    ui.horizontal(|ui| {
        let Some(left) = benchmark.time_left() else {
            commands.extend(ui.button("Run the benchmark").clicked().then_some(Command::StartBenchmark));
            return drop(ui.weak("a minute at most"));
        };
        ui.request_repaint_after_secs(0.5);
        commands.extend(ui.button("Stop").clicked().then_some(Command::StopBenchmark));
        ui.weak(format!("Timing, for up to {} s more", left.as_secs()));
    });

    let curves = benchmark.curves();
    step_times(ui, &curves);
    for Curve { backend, verdict, .. } in &curves {
        let verdict = verdict.as_deref().unwrap_or(if benchmark.time_left().is_some() { "…" } else { "stopped" });
        ui.label(RichText::new(format!("{}: {verdict}", backend.name())).color(colour(*backend)));
    }
    if let Some(error) = benchmark.failure() {
        ui.label(RichText::new(error.to_string()).color(theme::ERROR));
    }
}

fn colour(backend: BackendKind) -> Color32 {
    if backend == BackendKind::Gpu { theme::ACCENT } else { theme::BLUE }
}

fn step_times(ui: &mut Ui, curves: &[Curve]) {
    let counts = || curves.iter().flat_map(|curve| &curve.points).map(|(count, _)| *count);
    let Some((least, most)) = counts().min().zip(counts().max()) else { return };
    let limit = [least as f64 / 2.0, most as f64 * 2.0].map(|count| [count, REAL_TIME * 1e3]);
    let measured = curves.iter().map(|curve| {
        let points = curve.points.iter().map(|(count, seconds)| [*count as f64, seconds * 1e3]);
        Series::new(curve.backend.name(), colour(curve.backend), Style::Polygon, points)
    });
    let series = measured.chain([Series::new("real time", theme::FAINT, Style::Dashed, limit)]).collect();
    ui.label(RichText::new("ms a step, against particles. The dashes are 60 steps a second.").small().weak());
    plot::show(ui, "benchmark", 150.0, Axes { log: [true; 2], ..Axes::default() }, series);
}
