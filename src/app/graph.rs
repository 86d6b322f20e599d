//! The energy graph.

use egui::{Color32, RichText, Ui};
use egui_plot::{Line, Plot};

use super::entry::Entry;
use super::theme;
use crate::backend::Summary;
use crate::text::three_figures;

type Series = (&'static str, Color32, fn(&Summary) -> f64);

const SERIES: [Series; 3] = [
    ("kinetic", theme::ACCENT, |energy| energy.kinetic),
    ("potential", Color32::from_rgb(0x6f, 0xb8, 0xe8), |energy| energy.potential),
    ("total", theme::TEXT, Summary::total),
];

pub fn energy(ui: &mut Ui, entry: &Entry) {
    let samples: Vec<(f64, Summary)> = entry.history.iter().map(|each| (each.moment.time(), each.whole())).collect();
    let plot =
        Plot::new("energy").height(110.0).show_axes([false, true]).show_grid([false, true]).y_axis_min_width(20.0);
    let plot = plot
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false);
    plot.grid_spacing(20.0..=80.0).show(ui, |plot| {
        for (name, color, value) in SERIES {
            // In f32 an energy overflows some steps before the state does.
            let points =
                samples.iter().map(|(time, energy)| [*time, value(energy)]).filter(|[_, value]| value.abs() < 1e30);
            plot.line(Line::new(name, points.collect::<Vec<_>>()).color(color).width(1.5));
        }
    });
    ui.columns(SERIES.len(), |columns| {
        for (ui, (name, color, value)) in columns.iter_mut().zip(SERIES) {
            let latest = samples.last().map_or(String::new(), |(_, energy)| three_figures(value(energy)));
            ui.add(egui::Label::new(RichText::new(format!("{name} {latest}")).small().color(color)).truncate());
        }
    });
}
