//! Log-log plots of error, in f64 and in f32.

use egui::Ui;
use egui_plot::MarkerShape;

use super::plot::{self, Axes, Series, Style, caption};
use crate::app::command::Command;
use crate::app::job::Status;
use crate::app::state::AppState;
use crate::app::theme;
use crate::study::converge::{Curve, Level, finite_difference_errors};

const LOG_LOG: Axes = Axes { log: [true; 2], hide_x: false, from_zero: false };
const PRECISIONS: [(&str, Style); 2] = [("f64", Style::Line), ("f32", Style::Dashed)];

pub fn convergence(ui: &mut Ui, state: &AppState, by_cost: bool) {
    let (title, axis) =
        if by_cost { ("Error against cost", "force evaluations") } else { ("Error against step", "h in seconds") };
    caption(ui, title, &format!("metres, against {axis}; f32 is dashed"));
    let shown: Vec<_> = state.player.runs.iter().flat_map(|run| run.integrators()).collect();
    let curves: Vec<&Curve> = match state.convergence.status() {
        Status::Done(Ok(curves)) => curves.iter().filter(|curve| shown.contains(&curve.integrator)).collect(),
        Status::Done(Err(error)) => return drop(ui.colored_label(theme::ERROR, error.to_string())),
        Status::Working(share) => {
            ui.add_space(ui.available_height() / 3.0);
            ui.add(egui::ProgressBar::new(share).text("halving the step…"));
            return ui.request_repaint_after_secs(0.2);
        }
    };
    if !by_cost {
        orders(ui, &curves);
    }
    let series = curves.iter().flat_map(|curve| {
        PRECISIONS.into_iter().enumerate().map(move |(precision, (name, style))| {
            let point = |level: &Level| [if by_cost { level.cost as f64 } else { level.h }, level.errors[precision]];
            let color = theme::paint(theme::of_integrator(curve.integrator));
            Series::new(format!("{}, {name}", curve.integrator.name()), color, style, curve.levels.iter().map(point))
        })
    });
    plot::show(ui, title, ui.available_height(), LOG_LOG, series.collect());
}

fn orders(ui: &mut Ui, curves: &[&Curve]) {
    ui.spacing_mut().interact_size.y = 0.0;
    ui.horizontal_wrapped(|ui| {
        ui.small("measured order");
        for curve in curves {
            let order = curve.orders[0].map_or("-".into(), |order| format!("{order:.2}"));
            let text = egui::RichText::new(order).small().color(theme::paint(theme::of_integrator(curve.integrator)));
            ui.label(text).on_hover_text(curve.integrator.name());
        }
    });
}

pub fn finite_difference(ui: &mut Ui, mut log_h: f64, commands: &mut Vec<Command>) {
    let now = finite_difference_errors(10_f64.powf(log_h));
    let errors = format!("against h: now {:.1e} in f64, {:.1e} in f32 (dashed)", now[0], now[1]);
    caption(ui, "Error of (sin(1 + h) − sin 1) / h", &errors);
    ui.spacing_mut().slider_width = ui.available_width() - 90.0;
    let slider = egui::Slider::new(&mut log_h, -16.0..=0.0)
        .custom_formatter(|log, _| format!("{:.0e}", 10_f64.powf(log)))
        .custom_parser(|text| text.parse().ok().map(f64::log10));
    commands.extend(ui.add(slider.text("h")).changed().then_some(Command::SetLogH(log_h)));

    let steps = || (0..=96).map(|nth| 10_f64.powf(-f64::from(nth) / 6.0));
    let series = PRECISIONS.into_iter().enumerate().flat_map(|(precision, (name, style))| {
        let curve = Series::new(name, theme::TEXT, style, steps().map(|h| [h, finite_difference_errors(h)[precision]]));
        let mark = [10_f64.powf(log_h), now[precision]];
        [curve, Series::new(name, theme::ACCENT, Style::Marks(MarkerShape::Circle, 4.5), [mark])]
    });
    plot::show(ui, "difference", ui.available_height(), LOG_LOG, series.collect());
}
