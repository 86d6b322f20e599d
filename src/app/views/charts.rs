//! What each plot shows: the panel's energy graph, and the lab's row under the viewport.

use egui::{Color32, RichText, Ui};
use egui_plot::MarkerShape;
use glam::DVec3;

use super::plot::{self, Axes, Series, Style, caption, figure};
use crate::app::command::Command;
use crate::app::job::Status;
use crate::app::playback::{FrameRecord, Player, Run, Trail, Twin, Waypoint};
use crate::app::state::AppState;
use crate::app::theme;
use crate::math::Bounds;
use crate::scene::Integrator;
use crate::scene::lab::Chart;
use crate::solver::{Measurement, Summary};
use crate::study::converge::{Curve, Level, finite_difference_errors};
use crate::text::three_figures;

const NARROWEST: f32 = 240.0;
const SHORTEST: f32 = 135.0;
/// The steps that the panel's graph shows.
const RECENT: usize = 600;
/// With no more points than this, each gets a dot.
const SPARSE: usize = 70;
/// The plot of movement shows only this many frames, so that a stutter can be seen.
const RECENT_FRAMES: usize = 40;
const RECENT_STEPS: usize = 16;

const LOG_Y: Axes = Axes { log: [false, true], hide_x: false, from_zero: false };
const FROM_ZERO: Axes = Axes { log: [false; 2], hide_x: false, from_zero: true };
const LOG_LOG: Axes = Axes { log: [true; 2], hide_x: false, from_zero: false };
const PRECISIONS: [(&str, Style); 2] = [("f64", Style::Line), ("f32", Style::Dashed)];

type Energy = (&'static str, Color32, fn(&Summary) -> f64);

const ENERGIES: [Energy; 3] = [
    ("kinetic", theme::ACCENT, |energy| energy.kinetic),
    ("potential", theme::BLUE, |energy| energy.potential),
    ("total", theme::TEXT, Summary::total),
];

pub fn recent_energy(ui: &mut Ui, run: &Run) {
    let recent = run.measurements.iter().skip(run.measurements.len().saturating_sub(RECENT));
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

/// Shows the scene's plots side by side, if it has any.
pub fn row(ui: &mut Ui, state: &AppState, commands: &mut Vec<Command>) {
    let player = &state.player;
    let charts = &player.scene.description.lab.plots;
    let count = charts.len() + usize::from(player.twin.is_some());
    if count == 0 {
        return;
    }
    let contents = |ui: &mut Ui| {
        ui.set_width(ui.available_width().max(NARROWEST * count as f32));
        ui.columns(count, |columns| {
            let mut columns = columns.iter_mut();
            player.twin.iter().zip(&mut columns).for_each(|(twin, ui)| twin_distance(ui, twin));
            for (ui, chart) in columns.zip(charts) {
                match chart {
                    Chart::Energy => energy(ui, player),
                    Chart::Error => error(ui, player),
                    Chart::Phase => phase(ui, player),
                    Chart::Position => position(ui, player),
                    Chart::Leapfrog => leapfrog(ui, player),
                    Chart::Motion => motion(ui, player),
                    Chart::Steps => of_frames(ui, player, "Steps a frame", "", |frame| frame.steps.into()),
                    Chart::Dropped => of_frames(ui, player, "Time dropped", "seconds in all, ", |frame| frame.dropped),
                    Chart::Order => convergence(ui, state, false),
                    Chart::Cost => convergence(ui, state, true),
                    Chart::Difference => finite_difference(ui, state.log_h, commands),
                }
            }
        });
    };
    let room = ui.available_height();
    let height = (room * if charts.is_empty() { 0.26 } else { 0.35 }).max(SHORTEST.min(room / 2.0));
    let panel = egui::Panel::bottom("plots").frame(theme::panel(14, 12)).resizable(false).exact_size(height);
    panel.show(ui, |ui| egui::ScrollArea::horizontal().show(ui, contents));
}

fn each_run<'a, I: IntoIterator<Item = [f64; 2]>>(player: &'a Player, points: impl Fn(&'a Run) -> I) -> Vec<Series> {
    let series = |run: &'a Run| {
        let series = Series::new(&run.name, theme::of_run(run), Style::Line, points(run));
        Series { style: if series.points.len() <= SPARSE { Style::Polygon } else { Style::Line }, ..series }
    };
    player.runs.iter().map(series).collect()
}

/// Plots the exact solution, and over it each run's followed particle.
fn each_trail(player: &Player, point: impl Fn(f64, Waypoint) -> [f64; 2]) -> Vec<Series> {
    let points = |trail: Option<&Trail>| {
        Vec::from_iter(trail.into_iter().flat_map(Trail::followed).map(|(time, at)| point(time, at)))
    };
    let exact = Series::new("exact", theme::GHOST, Style::Ghost, points(player.exact_trail()));
    std::iter::once(exact).chain(each_run(player, |run| points(run.trail.as_ref()))).collect()
}

/// The axis along which the followed particle has moved most, and its letter.
fn main_axis(player: &Player) -> (usize, char) {
    let trail = player.exact_trail().or(player.leader().trail.as_ref());
    let size = Bounds::around(trail.into_iter().flat_map(Trail::followed).map(|(_, at)| at.position)).size();
    // The first axis that comes close is chosen, so that motion in a circle does not make the choice flicker.
    let axis = (0..3).find(|&axis| size[axis] >= 0.3 * size.max_element()).unwrap_or(0);
    (axis, ['x', 'y', 'z'][axis])
}

fn energy(ui: &mut Ui, player: &Player) {
    let point = |each: &Measurement| [each.step_state.time(), each.whole().total()];
    let series = each_run(player, |run| run.measurements.iter().map(point));
    let energies = || series.iter().flat_map(|each| &each.points).map(|[_, energy]| *energy);
    let least = energies().fold(f64::MAX, f64::min);
    let most = energies().fold(f64::MIN, f64::max);
    let axes = Axes { log: [false, least > 0.0 && most > 100.0 * least], ..Axes::default() };
    figure(ui, "Total energy", "joules, against seconds", axes, series)
}

fn error(ui: &mut Ui, player: &Player) {
    let error = |(time, waypoints): &(f64, Vec<Waypoint>)| {
        let exact = player.exact_trail().filter(|exact| exact.bodies().count() == waypoints.len())?;
        let distance = |nth: usize| Some(exact.position_at(nth, *time)?.distance(waypoints[nth].position));
        Some([*time, (0..waypoints.len()).filter_map(distance).reduce(f64::max)?])
    };
    let series = each_run(player, |run| run.trail.iter().flat_map(|trail| &trail.points).filter_map(error));
    figure(ui, "Error", "metres from the exact solution, against seconds", LOG_Y, series)
}

fn twin_distance(ui: &mut Ui, twin: &Twin) {
    let points = |nth: usize| twin.distances.iter().map(move |(time, distances)| [*time, distances[nth]]);
    let largest = Series::new("largest", theme::ACCENT, Style::Line, points(0));
    let mean = Series::new("root mean square", theme::TEXT, Style::Line, points(1));
    let caption = "the largest, and the root mean square; metres, against seconds";
    figure(ui, "Distance between the twins", caption, LOG_Y, vec![largest, mean])
}

fn phase(ui: &mut Ui, player: &Player) {
    let (axis, letter) = main_axis(player);
    let series = each_trail(player, |_, at| [at.position[axis], at.velocity[axis]]);
    figure(ui, "Phase plane", &format!("velocity against position, along {letter}"), Axes::default(), series)
}

fn position(ui: &mut Ui, player: &Player) {
    let (axis, letter) = main_axis(player);
    let series = each_trail(player, |time, at| [time, at.position[axis]]);
    figure(ui, "Position", &format!("{letter} in metres, against seconds"), Axes::default(), series)
}

/// Leapfrog finds a position halfway through each substep, and uses it to leap the velocity over it.
fn leapfrog(ui: &mut Ui, player: &Player) {
    let (axis, _) = main_axis(player);
    let leaps = |run: &&Run| run.integrators() == [Integrator::Leapfrog] && run.session.substeps() == 1;
    let Some(run) = player.runs.iter().find(leaps) else {
        return figure(ui, "Leapfrog", "needs leapfrog with one substep", Axes::default(), Vec::new());
    };
    let steps: Vec<_> = run.trail.iter().flat_map(Trail::followed).collect();
    let steps = &steps[steps.len().saturating_sub(RECENT_STEPS)..];
    let halfway = Vec::from_iter(steps.windows(2).map(|pair| {
        let (time, at) = pair[0];
        let half = (pair[1].0 - time) / 2.0;
        [time + half, (at.position + at.velocity * half)[axis]]
    }));
    let whole = Vec::from_iter(steps.iter().map(|(time, at)| [*time, at.velocity[axis]]));
    let mut turns: Vec<_> = halfway.iter().chain(&whole).copied().collect();
    turns.sort_by(|one, other| one[0].total_cmp(&other[0]));
    let exact = |of: fn(Waypoint) -> DVec3| {
        let whole = player.exact_trail().into_iter().flat_map(Trail::followed);
        let shown = whole.filter(|(time, _)| steps.first().is_some_and(|first| *time >= first.0));
        Series::new("exact", theme::GHOST, Style::Ghost, shown.map(|(time, at)| [time, of(at)[axis]]))
    };
    let series = vec![
        exact(|at| at.position),
        exact(|at| at.velocity),
        Series::new("in turn", theme::FAINT.gamma_multiply(0.5), Style::Dashed, turns),
        Series::new("position", theme::of_run(run), Style::Marks(MarkerShape::Circle, 4.0), halfway),
        Series::new("velocity", theme::ACCENT, Style::Marks(MarkerShape::Diamond, 5.0), whole),
    ];
    let caption = "positions (dots) fall halfway between velocities (diamonds)";
    figure(ui, "Leapfrog's turns", caption, Axes::default(), series)
}

fn motion(ui: &mut Ui, player: &Player) {
    let series = each_run(player, |run| {
        let frames = Vec::from_iter(run.frames.iter().skip(run.frames.len().saturating_sub(RECENT_FRAMES)));
        let moved =
            |pair: &[&FrameRecord]| Some([pair[1].time, run.drawn_in(pair[0])?.distance(run.drawn_in(pair[1])?)]);
        Vec::from_iter(frames.windows(2).filter_map(moved))
    });
    figure(ui, "Movement a frame", "metres, against the display's seconds", FROM_ZERO, series)
}

fn of_frames(ui: &mut Ui, player: &Player, title: &str, unit: &str, value: fn(&FrameRecord) -> f64) {
    let series = each_run(player, |run| run.frames.iter().map(|frame| [frame.time, value(frame)]));
    figure(ui, title, &format!("{unit}against the display's seconds"), FROM_ZERO, series)
}

fn convergence(ui: &mut Ui, state: &AppState, by_cost: bool) {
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
            Series::new(&format!("{}, {name}", curve.integrator.name()), color, style, curve.levels.iter().map(point))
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
            let text = RichText::new(order).small().color(theme::paint(theme::of_integrator(curve.integrator)));
            ui.label(text).on_hover_text(curve.integrator.name());
        }
    });
}

fn finite_difference(ui: &mut Ui, mut log_h: f64, commands: &mut Vec<Command>) {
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
