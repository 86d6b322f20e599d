//! Checkpoints: all that the player needs to return to a moment. They hold nothing on the device.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use web_time::Instant;

use super::{Player, Request, Run, RunSettings, Setup, Trail, Twin, sync};
use crate::app::history::{MemoryUse, tool_noun};
use crate::compute::device::Adapters;
use crate::error::Result;
use crate::io::scene::Scene;
use crate::render::{Appearance, Renderer};
use crate::sandbox::{Timeline, model_of};
use crate::scene::lab::{Lab, PanelControl, Variant};
use crate::solver::Measurement;

/// How long a checkpoint waits for a step to end, so that it can hold a snapshot of the current moment.
const STEP_TIMEOUT: Duration = Duration::from_millis(250);

pub struct Checkpoint {
    scene: Scene,
    /// The scene that the player's `built` came from.
    start: Arc<Scene>,
    settings: RunSettings,
    twin: Option<Twin>,
    runs: Vec<SavedRun>,
    was_paused: bool,
    has_user_input: bool,
    pub memory: MemoryUse,
}

/// A [`Run`] without its session, which its timeline can make again.
struct SavedRun {
    name: String,
    appearance: Appearance,
    settings: RunSettings,
    fixed: Vec<PanelControl>,
    variant: Option<(usize, Variant)>,
    timeline: Timeline,
    /// The time that the simulation had reached, and the one that it was seeking.
    time: f64,
    target_time: Option<f64>,
    requests: VecDeque<Request>,
    measurements: VecDeque<Measurement>,
    trail: Option<Trail>,
}

impl SavedRun {
    fn of(run: &Run, timeline: Timeline) -> Self {
        Self {
            name: run.name.clone(),
            appearance: run.appearance,
            settings: run.settings.clone(),
            fixed: run.fixed.clone(),
            variant: run.variant.clone(),
            timeline,
            time: run.session.time(),
            target_time: run.target_time,
            requests: run.requests.clone(),
            measurements: run.measurements.clone(),
            trail: run.trail.clone(),
        }
    }

    /// The bytes that this run holds, apart from the timeline's snapshots, which copies of the timeline share.
    fn own_bytes(&self) -> usize {
        let plotted = self.measurements.iter().map(|each| size_of_val(each) + size_of_val(&each.bodies[..]));
        let points = self.trail.iter().flat_map(|trail| &trail.points);
        let trailed = points.map(|point| size_of_val(point) + size_of_val(&point.1[..]));
        self.timeline.recorded_bytes() + plotted.sum::<usize>() + trailed.sum::<usize>()
    }
}

impl Checkpoint {
    fn of(player: &Player, runs: Vec<SavedRun>) -> Self {
        let snapshots = runs.iter().flat_map(|run| run.timeline.snapshots());
        let mut shared = Vec::from_iter(snapshots.map(|snapshot| (Arc::as_ptr(snapshot).addr(), snapshot.bytes())));
        shared.extend(player.scene.files().contents().values().map(|bytes| (bytes.as_ptr().addr(), bytes.len())));
        let own = player.scene.script().bytes() + runs.iter().map(SavedRun::own_bytes).sum::<usize>();
        Self {
            scene: player.scene.clone(),
            start: player.built.scene.clone(),
            settings: player.settings.clone(),
            twin: player.twin.clone(),
            runs,
            was_paused: player.paused,
            has_user_input: player.has_user_input,
            memory: MemoryUse { own, shared },
        }
    }

    /// Whether the first run's timeline holds the use of a tool.
    pub fn has_tool_uses(&self) -> bool {
        self.runs[0].timeline.inputs().iter().any(|(_, action)| tool_noun(action).is_some())
    }
}

pub fn take(player: &mut Player) -> Checkpoint {
    let deadline = Instant::now() + STEP_TIMEOUT;
    let mut runs = Vec::new();
    for run in &mut player.runs {
        let worked = run.work(deadline, &mut player.factory.renderer);
        let is_between_steps = worked.inspect_err(|error| player.error = Some(error.to_string())).unwrap_or(false);
        // Without a snapshot the checkpoint is still exact, but takes longer to restore.
        let can_snapshot = is_between_steps && run.dressing.is_none();
        let with_snapshot = can_snapshot.then(|| run.timeline.copy_at(&run.session).ok()).flatten();
        runs.push(SavedRun::of(run, with_snapshot.unwrap_or_else(|| run.timeline.clone())));
    }
    Checkpoint::of(player, runs)
}

/// Goes back to a checkpoint. If that fails, nothing has changed.
///
/// With `keeps_view`, the clock's controls, the plots and the trails stay as they are now.
pub fn restore(player: &mut Player, checkpoint: &Checkpoint, keeps_view: bool) -> Result<()> {
    let lab = player.scene.description.lab.clone();
    let RunSettings { timing, max_steps, .. } = player.settings.clone();
    resume(player, checkpoint, true)?;
    if keeps_view {
        player.scene.description.lab = Lab { follow: player.scene.description.lab.follow.take(), ..lab };
        player.settings.timing = timing;
        player.settings.max_steps = max_steps;
    }
    sync::follow_timeline(player)
}

/// Moves the player to another device, paused at its last snapshot. The timeline keeps what was done after that.
pub fn recover(player: &mut Player, renderer: Renderer, adapters: Adapters) -> Result<()> {
    player.adapter_name = adapters.open()?.name;
    player.factory.renderer = renderer;
    player.factory.adapters = adapters;
    let leader = player.leader();
    let time = leader.timeline.snapshot_time(leader.session.time());
    let rewound = |run: &Run| SavedRun {
        time: time.min(run.timeline.end.1),
        target_time: None,
        requests: VecDeque::new(),
        trail: None,
        ..SavedRun::of(run, run.timeline.clone())
    };
    let checkpoint = Checkpoint::of(player, player.runs.iter().map(rewound).collect());
    player.paused = true;
    resume(player, &checkpoint, false)
}

/// Makes the checkpoint's runs again. On the same device, they reuse the current runs' compiled shaders.
fn resume(player: &mut Player, checkpoint: &Checkpoint, is_same_device: bool) -> Result<()> {
    let built = model_of(&checkpoint.start, &player.built)?;
    let mut runs = Vec::new();
    for (number, saved) in checkpoint.runs.iter().enumerate() {
        let present = player.runs.get(number).filter(|_| is_same_device).map(|run| &run.session);
        let mut timeline = saved.timeline.clone();
        let session = timeline.resume(saved.time, saved.settings.backend, &player.factory.adapters, present)?;
        let reached = session.time();
        let mut run = player.factory.make_run(session, timeline, saved.settings.clone())?;
        run.name = saved.name.clone();
        run.appearance = saved.appearance;
        run.fixed = saved.fixed.clone();
        run.variant = saved.variant.clone();
        run.requests = saved.requests.clone();
        run.measurements = saved.measurements.iter().filter(|each| each.step_state.time() < reached).cloned().collect();
        run.trail = saved.trail.clone().filter(|_| reached == saved.time);
        run.step_towards(saved.target_time.unwrap_or(saved.time));
        runs.push(run);
    }
    // Simulations side by side need a wider view than one.
    player.view.camera.take_if(|_| runs.len() != player.runs.len());
    let Checkpoint { scene, settings, twin, .. } = checkpoint;
    player.replace_runs(Setup { scene: scene.clone(), built, settings: settings.clone(), twin: twin.clone() }, runs);
    player.paused |= checkpoint.was_paused;
    player.has_user_input = checkpoint.has_user_input;
    Ok(())
}
