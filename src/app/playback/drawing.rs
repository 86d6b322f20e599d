//! Draws the player's runs, picks what is under the pointer, and colours bodies by an overlay.

use std::sync::Arc;

use glam::Vec2;
use web_time::Instant;

use super::crossings::Crossings;
use super::player::{NextPaintings, Player};
use super::run::Run;
use super::trail::HISTORY;
use crate::compute::device::Pending;
use crate::error::Result;
use crate::render::{Figures, Hit, Painting, Renderer, Scenery, Target};

/// Painting reads every particle, so the next one waits this many times as long as the last one took.
const PAINTING_BACKOFF: u32 = 3;

/// Draws one pane. Twins have a pane each; otherwise there is only one.
pub fn draw(player: &mut Player, pane: usize, target: &Target) -> Result<()> {
    let camera = *player.camera(target.viewport[2] as f32 / target.viewport[3] as f32);
    with_posed(player, pane, |renderer, scenery, figures| renderer.draw(target, &camera, scenery, figures))
}

/// Finds what is under the pointer in a pane. See [`Renderer::pick`].
pub fn pick(player: &mut Player, pane: usize, pointer: Vec2, slack: f32) -> Result<Option<Hit>> {
    let camera = *player.camera(1.0);
    with_posed(player, pane, |renderer, scenery, figures| renderer.pick(&camera, pointer, slack, scenery, figures))?
}

fn with_posed<T>(
    player: &mut Player,
    pane: usize,
    work: impl FnOnce(&mut Renderer, &Scenery, &[&Figures]) -> T,
) -> Result<T> {
    if let ([leader, follower], Some(_)) = (&mut player.runs[..], &player.twin) {
        let behind = follower.session.time() - leader.session.time()
            + (1.0 - leader.blend) * leader.session.step_state.settings.dt;
        follower.blend = (1.0 - behind / follower.session.step_state.settings.dt).clamp(0.0, 1.0);
    }
    for (nth, run) in player.runs.iter_mut().enumerate() {
        let appearance = &mut run.appearance;
        let view = &player.view;
        (appearance.has_wireframe, appearance.shows_pins) = (view.has_wireframe, view.shows_pins);
        appearance.is_painted =
            view.painted.is_some() && (view.colouring().is_some() || (player.twin.is_some() && nth == 1));
    }
    let instants = Vec::from_iter(player.runs.iter_mut().map(Run::pose));
    let is_shown = |(nth, run): &(usize, &Run)| {
        (player.twin.is_none() || *nth == pane) && run.blow_up.is_none() && !player.hides(run)
    };
    let shown = Vec::from_iter(player.runs.iter().enumerate().filter(is_shown).map(|(nth, _)| nth));

    let model = player.runs[0].session.model();
    let focus = player.focus();
    let (_, scenery) = match player.view.scenery.take() {
        Some(kept) if Arc::ptr_eq(&kept.0, model) => player.view.scenery.insert(kept),
        _ => player.view.scenery.insert((model.clone(), Scenery::new(&mut player.factory.renderer, model, focus)?)),
    };
    let (step_state, seconds) = instants[shown.first().copied().unwrap_or(0)];
    scenery.pose(&player.factory.renderer, model, &step_state, seconds);
    let figures = Vec::from_iter(shown.into_iter().map(|nth| &player.runs[nth].figures));
    Ok(work(&mut player.factory.renderer, scenery, &figures))
}

/// Takes each run's search for crossings a stage further, if their overlay is shown. It never waits.
pub fn find_crossings(player: &mut Player) -> Result<()> {
    for run in &mut player.runs {
        if !player.view.shows_crossings() {
            run.crossings = Crossings::default();
        } else if !run.step.is_under_way() {
            run.crossings.request(&run.session, run.changes);
        }
        run.crossings.collect()?;
    }
    Ok(())
}

/// Brings the overlay, and the distance between twins, up to date. Only the latter waits for the device.
pub fn paint(player: &mut Player) -> Result<()> {
    let (Some(key), start) = (player.paint_key(), Instant::now()) else {
        player.view.painted = None;
        player.view.next_paintings = None;
        return Ok(());
    };
    let is_fresh = player.view.painted.is_some_and(|(old, until)| old == key || start < until);
    let can_wait = is_fresh || player.view.next_paintings.is_some();
    if !can_wait && player.is_twin_in_sync() && !player.runs.iter().any(|run| run.step.is_under_way()) {
        paint_twin(player)?;
        let requests = player.view.colouring().into_iter().flat_map(|overlay| {
            player.runs.iter().map(move |run| Painting::request(&run.session, overlay).map(|one| vec![one]))
        });
        let paintings = Pending::concat(requests);
        let models = player.runs.iter().map(|run| run.session.model().clone()).collect();
        player.view.next_paintings = Some(NextPaintings { key, models, paintings, cost: start.elapsed() });
    }

    let start = Instant::now();
    let Some(next) = player.view.next_paintings.take_if(|next| next.paintings.is_ready()) else { return Ok(()) };
    let paintings = next.paintings.wait()?;
    if !paintings.is_empty() {
        player.view.ramp_top = paintings.iter().filter_map(|painting| painting.top).reduce(f64::max);
    }
    for ((run, model), mut painting) in player.runs.iter().zip(&next.models).zip(paintings) {
        painting.top = player.view.ramp_top;
        if Arc::ptr_eq(model, run.session.model()) {
            run.figures.paint(&painting);
        }
    }
    player.view.painted = Some((next.key, Instant::now() + (next.cost + start.elapsed()) * PAINTING_BACKOFF));
    Ok(())
}

fn paint_twin(player: &mut Player) -> Result<()> {
    let ([leader, follower], Some(twin)) = (&player.runs[..], &mut player.twin) else { return Ok(()) };
    let painting = Painting::of_difference(&follower.session, &leader.session)?;
    let time = leader.session.time();
    twin.distances.retain(|(then, _)| *then < time);
    twin.distances.push_back((time, painting.extent()));
    twin.first_distance.take_if(|(then, _)| *then >= time);
    twin.first_distance = twin.first_distance.or((time > 0.0).then(|| (time, painting.extent()[0])));
    twin.distances.drain(..twin.distances.len().saturating_sub(HISTORY));
    if player.view.colouring().is_none() {
        follower.figures.paint(&painting);
        player.view.ramp_top = painting.top;
    }
    Ok(())
}
