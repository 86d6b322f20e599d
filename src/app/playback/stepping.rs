//! Steps the player's runs by the time that a frame has taken.

use std::time::Duration;

use web_time::Instant;

use super::exact::Exact;
use super::player::{Player, Rates, wants_exact};
use super::{Run, Trail, drawing, sync};
use crate::error::{Error, Result};
use crate::scene::lab::{Chart, Lab, Marks};
use crate::scene::settings::Settings;

/// A frame stops stepping after this long, so that the panel answers however slow the simulation is.
const STEPPING_BUDGET: Duration = Duration::from_millis(50);
/// The seconds over which the figures on the panel are averaged.
const SMOOTHING: f64 = 0.5;
/// The real seconds for which a scene that repeats shows how it ended.
const END_HOLD: f64 = 4.0;

/// Does the stepping for a frame that comes this many seconds after the last.
pub fn advance(player: &mut Player, seconds: f64) -> Result<()> {
    let played = if player.pre_roll_progress().is_some() { dress(player) } else { play(player, seconds) };
    player.pause_on_input_error(played)
}

fn dress(player: &mut Player) -> Result<()> {
    let deadline = Instant::now() + STEPPING_BUDGET;
    player.was_paused = true;
    player.runs.iter_mut().try_for_each(|run| run.dress(deadline))
}

fn play(player: &mut Player, seconds: f64) -> Result<()> {
    let seconds = if std::mem::replace(&mut player.was_paused, player.paused) || player.paused { 0.0 } else { seconds };
    let progress = |player: &Player| [player.leader().session.time(), player.leader().clock.dropped];
    let before = progress(player);
    let playing = time_to_play(player, seconds);
    start_tracking(player)?;

    player.leading().for_each(|run| run.queue_frames(playing));

    step_until(player, Instant::now() + STEPPING_BUDGET)?;
    player.runs.iter_mut().try_for_each(Run::collect_reads)?;
    sync::follow_timeline(player)?;
    drawing::paint(player)?;
    drawing::find_crossings(player)?;
    if let Some(exact) = &mut player.exact {
        let latest = player.runs.iter().map(|run| run.session.time()).fold(0.0, f64::max);
        exact.catch_up(latest, finest(&player.runs, player.settings.solver))?;
    }
    player.paused |= player.has_blown_up();

    let after = progress(player);
    average(player, playing, (after[0] - before[0]).max(0.0), (after[1] - before[1]).max(0.0));
    // The picture runs a step behind, and would otherwise never show the end.
    player.runs.iter_mut().filter(|_| player.end_held_for.is_some()).for_each(|run| run.blend = 1.0);
    if player.end_held_for.is_some_and(|end_held_for| end_held_for > END_HOLD) {
        // The user did not ask for this restart, so it does not go in the history.
        player.start(player.setup())?;
    }
    Ok(())
}

/// The seconds of a frame to simulate. A scene that repeats stops at its end, and holds it.
fn time_to_play(player: &mut Player, seconds: f64) -> f64 {
    let Some(end) = player.scene.description.lab.repeat.filter(|_| !player.has_user_input) else { return seconds };
    let running = player.runs.iter().filter(|run| run.blow_up.is_none());
    let played = running.map(|run| run.session.time()).fold(0.0, f64::max);
    player.end_held_for = (played >= end * (1.0 - 1e-9)).then(|| player.end_held_for.unwrap_or(0.0) + seconds);
    seconds.min((end - played).max(player.settings.solver.dt) * player.settings.timing.slow_motion)
        * f64::from(player.end_held_for.is_none())
}

fn start_tracking(player: &mut Player) -> Result<()> {
    let lab = &player.scene.description.lab;
    let is_stale = |run: &&mut Run| !run.step.is_under_way() && run.trail.is_some() != wants_trails(lab);
    for run in player.runs.iter_mut().filter(is_stale) {
        run.trail = wants_trails(lab).then(|| Trail::new(run.session.model(), lab.follow.as_ref()));
        run.trail.iter_mut().try_for_each(|trail| trail.record(&run.session))?;
    }
    if !wants_exact(lab) {
        player.exact = None;
    } else if player.exact.is_none() && player.can_be_exact() {
        player.exact = Exact::new(&player.built, lab.follow.as_ref(), finest(&player.runs, player.settings.solver))?;
    }
    Ok(())
}

/// Steps each run in turn, so that runs with the same timing are at the same time when the deadline comes.
fn step_until(player: &mut Player, deadline: Instant) -> Result<()> {
    loop {
        if !player.runs.iter().any(|run| run.step.is_under_way()) {
            if Instant::now() >= deadline && !player.paused {
                player.runs.iter_mut().for_each(Run::drop_queued_steps);
            }
            between_steps(player)?;
            // A slow frame seldom ends between two steps, which is when a search can begin.
            drawing::find_crossings(player)?;
            // A slow frame seldom ends with twins in sync, so they are compared whenever they are.
            if player.twin.is_some() {
                drawing::paint(player)?;
            }
            if Instant::now() >= deadline || !player.runs.iter().any(Run::has_queued_frames) {
                return Ok(());
            }
            let waiting = usize::from(!player.is_twin_in_sync());
            player.runs[waiting..].iter_mut().try_for_each(|run| run.begin_step(&mut player.factory.renderer))?;
        }
        let mut done = true;
        for run in &mut player.runs {
            done &= run.work(deadline, &mut player.factory.renderer)?;
        }
        if !done {
            player.runs.iter_mut().filter(|_| !player.paused).for_each(Run::drop_queued_steps);
            return Ok(());
        }
    }
}

fn between_steps(player: &mut Player) -> Result<()> {
    if let ([leader, follower], Some(_)) = (&mut player.runs[..], &player.twin) {
        follower.target_time = leader.blow_up.is_none().then(|| leader.session.time());
    }
    player.runs.iter_mut().for_each(Run::finish_frames);
    if !player.is_twin_in_sync() {
        return Ok(());
    }
    let is_seeking = player.runs.iter().any(|run| run.target_time.is_some());
    for run in &mut player.runs {
        match run.take_requests(is_seeking, &mut player.factory.renderer) {
            Err(Error::Input(cause)) => player.error = Some(cause),
            other => other?,
        }
    }
    Ok(())
}

fn average(player: &mut Player, seconds: f64, simulated: f64, dropped: f64) {
    let step = player.runs.iter().filter_map(|run| run.step.seconds).sum();
    if seconds == 0.0 {
        player.rates.step = step;
        return;
    }
    let share = if player.rates.frame == 0.0 { 1.0 } else { 1.0 - (-seconds / SMOOTHING).exp() };
    let Rates { frame, step: step_time, speed, dropping } = &mut player.rates;
    for (average, latest) in
        [(frame, seconds), (step_time, step), (speed, simulated / seconds), (dropping, dropped / seconds)]
    {
        *average += (latest - *average) * share;
    }
}

fn wants_trails(lab: &Lab) -> bool {
    let follows = |chart: &Chart| matches!(chart, Chart::Phase | Chart::Position | Chart::Leapfrog | Chart::Motion);
    wants_exact(lab) || lab.trail > 0.0 || lab.marks != Marks::None || lab.plots.iter().any(follows)
}

/// The panel's settings, with the shortest step and the most substeps that any run has.
fn finest(runs: &[Run], panel: Settings) -> Settings {
    let each = || runs.iter().map(|run| run.settings.solver);
    Settings {
        dt: each().map(|own| own.dt).fold(f64::MAX, f64::min),
        substeps: runs.iter().map(|run| run.session.substeps()).fold(1, u32::max).into(),
        ..panel
    }
}
