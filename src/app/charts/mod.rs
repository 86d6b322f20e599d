//! The plots: the panel's energy graph, and the lab's row under the stage.

mod order;
mod plot;
mod running;

use egui::{Color32, RichText, Ui};

use self::plot::{Axes, Series, Style};
use super::entry::Entry;
use super::player::Player;
use super::theme;
use crate::scene::lab::Chart;
use crate::solver::Summary;
use crate::text::three_figures;

/// The steps that the panel's graph shows.
const RECENT: usize = 600;

const NARROWEST: f32 = 240.0;

type Energy = (&'static str, Color32, fn(&Summary) -> f64);

const ENERGIES: [Energy; 3] = [
    ("kinetic", theme::ACCENT, |energy| energy.kinetic),
    ("potential", Color32::from_rgb(0x6f, 0xb8, 0xe8), |energy| energy.potential),
    ("total", theme::TEXT, Summary::total),
];

pub fn energy(ui: &mut Ui, entry: &Entry) {
    let recent = entry.history.iter().skip(entry.history.len().saturating_sub(RECENT));
    let samples: Vec<(f64, Summary)> = recent.map(|each| (each.step_state.time(), each.whole())).collect();
    let series = ENERGIES.map(|(name, color, value)| {
        Series::new(name, color, Style::Line, samples.iter().map(|(time, energy)| [*time, value(energy)]))
    });
    plot::show(ui, "panel energy", 96.0, Axes { hide_x: true, ..Axes::default() }, series.into());
    ui.columns(ENERGIES.len(), |columns| {
        for (ui, (name, color, value)) in columns.iter_mut().zip(ENERGIES) {
            let latest = samples.last().map_or(String::new(), |(_, energy)| three_figures(value(energy)));
            ui.add(egui::Label::new(RichText::new(format!("{name} {latest}")).small().color(color)).truncate());
        }
    });
}

/// The scene's plots, side by side.
pub fn row(ui: &mut Ui, player: &mut Player) {
    let charts = player.scene.file.lab.plots.clone();
    let count = charts.len() + usize::from(player.twin.is_some());
    egui::ScrollArea::horizontal().show(ui, |ui| {
        ui.set_width(ui.available_width().max(NARROWEST * count as f32));
        ui.columns(count, |columns| {
            let mut columns = columns.iter_mut();
            player.twin.iter().zip(&mut columns).for_each(|(twin, ui)| running::gap(twin).show(ui));
            for (ui, chart) in columns.zip(charts) {
                match chart {
                    Chart::Energy => running::energy(player).show(ui),
                    Chart::Error => running::error(player).show(ui),
                    Chart::Phase => running::phase(player).show(ui),
                    Chart::Position => running::position(player).show(ui),
                    Chart::Leapfrog => running::leapfrog(player).show(ui),
                    Chart::Motion => running::motion(player).show(ui),
                    Chart::Steps => running::steps(player).show(ui),
                    Chart::Dropped => running::dropped(player).show(ui),
                    Chart::Order => order::convergence(ui, player, false),
                    Chart::Cost => order::convergence(ui, player, true),
                    Chart::Difference => order::finite_difference(ui, &mut player.convergence.log_h),
                }
            }
        });
    });
}

struct Figure {
    title: &'static str,
    /// What the axes are.
    caption: String,
    axes: Axes,
    series: Vec<Series>,
}

impl Figure {
    fn show(self, ui: &mut Ui) {
        caption(ui, self.title, &self.caption);
        plot::show(ui, self.title, ui.available_height(), self.axes, self.series);
    }
}

fn caption(ui: &mut Ui, title: &str, caption: &str) {
    ui.spacing_mut().item_spacing.y = 2.0;
    ui.add(egui::Label::new(title).truncate());
    ui.add(egui::Label::new(RichText::new(caption).small().weak()).truncate());
}
