//! Plots of what the simulations have done so far.

use egui_plot::MarkerShape;
use glam::DVec3;

use super::Figure;
use super::plot::{Axes, Series, Style};
use crate::app::entry::{Entry, Shown};
use crate::app::player::Player;
use crate::app::theme;
use crate::app::track::{Trail, Waypoint};
use crate::app::twin::Twin;
use crate::scene::Integrator;

/// With no more points than this, each gets a dot.
const SPARSE: usize = 70;
/// The frames in which a stutter can still be seen.
const RECENT_FRAMES: usize = 40;
const RECENT_STEPS: usize = 16;

fn each_entry<I: IntoIterator<Item = [f64; 2]>>(player: &Player, points: impl Fn(&Entry) -> I) -> Vec<Series> {
    let series = |entry: &Entry| {
        let series = Series::new(&entry.name, theme::of_entry(entry), Style::Line, points(entry));
        Series { style: if series.points.len() <= SPARSE { Style::Polygon } else { Style::Line }, ..series }
    };
    player.entries.iter().map(series).collect()
}

/// The exact solution, and over it each entry's followed particle.
fn each_path(player: &Player, point: impl Fn(f64, Waypoint) -> [f64; 2]) -> Vec<Series> {
    let points = |path: Option<&Trail>| {
        path.into_iter().flat_map(Trail::followed).map(|(time, at)| point(time, at)).collect::<Vec<_>>()
    };
    let exact =
        Series::new("exact", theme::GHOST, Style::Ghost, points(player.exact.as_ref().map(|exact| &exact.path)));
    std::iter::once(exact).chain(each_entry(player, |entry| points(entry.path.as_ref()))).collect()
}

/// The axis along which the followed particle has moved most, and its letter.
fn main_axis(player: &Player) -> (usize, char) {
    let path = player.exact.as_ref().map(|exact| &exact.path).or(player.leader().path.as_ref());
    let size =
        crate::math::Bounds::around(path.into_iter().flat_map(Trail::followed).map(|(_, at)| at.position)).size();
    // The first that comes close, so that a circle does not make it flicker.
    let axis = (0..3).find(|&axis| size[axis] >= 0.3 * size.max_element()).unwrap_or(0);
    (axis, ['x', 'y', 'z'][axis])
}

pub fn energy(player: &Player) -> Figure {
    let series = each_entry(player, |entry| {
        entry.history.iter().map(|each| [each.step_state.time(), each.whole().total()]).collect::<Vec<_>>()
    });
    let (least, most) = series
        .iter()
        .flat_map(|each| &each.points)
        .fold((f64::MAX, f64::MIN), |(least, most), [_, y]| (y.min(least), y.max(most)));
    let axes = Axes { log: [false, least > 0.0 && most > 100.0 * least], ..Axes::default() };
    Figure { title: "Total energy", caption: "joules, against seconds".into(), axes, series }
}

pub fn error(player: &Player) -> Figure {
    let series = each_entry(player, |entry| {
        let error = |(time, waypoints): &(f64, Vec<Waypoint>)| {
            let exact = &player.exact.as_ref().filter(|exact| exact.path.bodies().count() == waypoints.len())?.path;
            let each = waypoints
                .iter()
                .enumerate()
                .map(|(nth, at)| Some(exact.position_at(nth, *time)?.distance(at.position)));
            Some([*time, each.flatten().reduce(f64::max)?])
        };
        entry.path.iter().flat_map(|path| &path.points).filter_map(error).collect::<Vec<_>>()
    });
    Figure {
        title: "Error",
        caption: "metres from the exact solution, against seconds".into(),
        axes: Axes { log: [false, true], ..Axes::default() },
        series,
    }
}

pub fn gap(twin: &Twin) -> Figure {
    let series = [("largest", theme::ACCENT), ("root mean square", theme::TEXT)].into_iter().enumerate().map(
        |(nth, (name, color))| {
            Series::new(name, color, Style::Line, twin.gaps.iter().map(|(time, gaps)| [*time, gaps[nth]]))
        },
    );
    Figure {
        title: "Distance between the twins",
        caption: "the largest, and the root mean square; metres, against seconds".into(),
        axes: Axes { log: [false, true], ..Axes::default() },
        series: series.collect(),
    }
}

pub fn phase(player: &Player) -> Figure {
    let (axis, letter) = main_axis(player);
    let series = each_path(player, |_, at| [at.position[axis], at.velocity[axis]]);
    Figure {
        title: "Phase plane",
        caption: format!("velocity against position, along {letter}"),
        axes: Axes::default(),
        series,
    }
}

pub fn position(player: &Player) -> Figure {
    let (axis, letter) = main_axis(player);
    let series = each_path(player, |time, at| [time, at.position[axis]]);
    Figure { title: "Position", caption: format!("{letter} in metres, against seconds"), axes: Axes::default(), series }
}

/// Leapfrog finds a position halfway through each substep, and uses it to leap the velocity over it.
pub fn leapfrog(player: &Player) -> Figure {
    let (axis, _) = main_axis(player);
    let leaps = |entry: &&Entry| entry.integrators() == [Integrator::Leapfrog] && entry.knobs.settings.substeps == 1;
    let Some(entry) = player.entries.iter().find(leaps) else {
        return Figure {
            title: "Leapfrog",
            caption: "needs leapfrog with one substep".into(),
            axes: Axes::default(),
            series: Vec::new(),
        };
    };
    let steps: Vec<_> = entry.path.iter().flat_map(Trail::followed).collect();
    let steps = &steps[steps.len().saturating_sub(RECENT_STEPS)..];
    let halfway = steps.windows(2).map(|pair| {
        let ((time, at), half) = (pair[0], (pair[1].0 - pair[0].0) / 2.0);
        [time + half, (at.position + at.velocity * half)[axis]]
    });
    let (halfway, whole): (Vec<_>, Vec<_>) =
        (halfway.collect(), steps.iter().map(|(time, at)| [*time, at.velocity[axis]]).collect());
    let mut turns: Vec<_> = halfway.iter().chain(&whole).copied().collect();
    turns.sort_by(|one, other| one[0].total_cmp(&other[0]));
    let exact = |of: fn(Waypoint) -> DVec3| {
        let shown = player
            .exact
            .iter()
            .flat_map(|exact| exact.path.followed())
            .filter(|(time, _)| steps.first().is_some_and(|first| *time >= first.0));
        Series::new("exact", theme::GHOST, Style::Ghost, shown.map(|(time, at)| [time, of(at)[axis]]))
    };
    let series = vec![
        exact(|at| at.position),
        exact(|at| at.velocity),
        Series::new("in turn", theme::FAINT.gamma_multiply(0.5), Style::Dashed, turns),
        Series::new("position", theme::of_entry(entry), Style::Marks(MarkerShape::Circle, 4.0), halfway),
        Series::new("velocity", theme::ACCENT, Style::Marks(MarkerShape::Diamond, 5.0), whole),
    ];
    Figure {
        title: "Leapfrog's turns",
        caption: "positions (dots) fall halfway between velocities (diamonds)".into(),
        axes: Axes::default(),
        series,
    }
}

pub fn motion(player: &Player) -> Figure {
    let series = each_entry(player, |entry| {
        let frames: Vec<&Shown> = entry.frames.iter().skip(entry.frames.len().saturating_sub(RECENT_FRAMES)).collect();
        frames
            .windows(2)
            .filter_map(|pair| Some([pair[1].time, pair[0].drawn?.distance(pair[1].drawn?)]))
            .collect::<Vec<_>>()
    });
    Figure {
        title: "Movement a frame",
        caption: "metres, against the display's seconds".into(),
        axes: Axes { from_zero: true, ..Axes::default() },
        series,
    }
}

fn of_frames(player: &Player, title: &'static str, caption: &str, value: fn(&Shown) -> f64) -> Figure {
    let series =
        each_entry(player, |entry| entry.frames.iter().map(|frame| [frame.time, value(frame)]).collect::<Vec<_>>());
    Figure { title, caption: caption.into(), axes: Axes { from_zero: true, ..Axes::default() }, series }
}

pub fn steps(player: &Player) -> Figure {
    of_frames(player, "Steps a frame", "against the display's seconds", |frame| frame.steps.into())
}

pub fn dropped(player: &Player) -> Figure {
    of_frames(player, "Time dropped", "seconds in all, against the display's seconds", |frame| frame.dropped)
}
