//! The energy graph.

use egui::{Color32, RichText, Ui};
use egui_plot::{GridInput, GridMark, Line, Plot};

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

/// Two to four marks, at a round spacing. Powers of ten alone often leave so small a graph with one.
fn round_marks(GridInput { bounds: (low, high), .. }: GridInput) -> Vec<GridMark> {
    let decade = 10_f64.powf(((high - low) / 4.0).log10().floor());
    let spacing =
        [1.0, 2.0, 5.0, 10.0].map(|times| times * decade).into_iter().find(|spacing| 4.0 * spacing >= high - low);
    let marks = |step_size: f64| {
        (0..5).map(move |nth| GridMark { value: ((low / step_size).ceil() + f64::from(nth)) * step_size, step_size })
    };
    spacing.into_iter().flat_map(marks).filter(|mark| mark.value <= high).collect()
}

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
    plot.y_grid_spacer(round_marks).show(ui, |plot| {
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
