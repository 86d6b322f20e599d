//! All that the player needs to come back to a moment. It holds nothing on the device.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Player;
use crate::app::entry::{Entry, Request};
use crate::app::history::Weight;
use crate::app::knobs::Knobs;
use crate::app::track::Trail;
use crate::app::twin::Twin;
use crate::compute::device::Adapters;
use crate::error::Result;
use crate::io::scene::Scene;
use crate::render::{Appearance, Renderer};
use crate::sandbox::{Timeline, model_of};
use crate::scene::lab::{Lab, PanelControl, Variant};
use crate::solver::Measurement;

/// How long a step that is under way may take to end, so that the bookmark can have a snapshot of this very moment.
const STEP_PATIENCE: Duration = Duration::from_millis(250);

pub struct Bookmark {
    scene: Scene,
    /// The scene that the player's model was built from.
    start: Arc<Scene>,
    knobs: Knobs,
    twin: Option<Twin>,
    entries: Vec<KeptEntry>,
    was_paused: bool,
    is_touched: bool,
    pub weight: Weight,
}

/// An [`Entry`] without its simulation, which its timeline can make again.
struct KeptEntry {
    name: String,
    appearance: Appearance,
    knobs: Knobs,
    fixed: Vec<PanelControl>,
    variant: Option<(usize, Variant)>,
    timeline: Timeline,
    /// The time that the simulation had reached, and the one that it was seeking.
    time: f64,
    goal: Option<f64>,
    requests: VecDeque<Request>,
    history: VecDeque<Measurement>,
    path: Option<Trail>,
}

impl KeptEntry {
    fn of(entry: &Entry, timeline: Timeline) -> Self {
        Self {
            name: entry.name.clone(),
            appearance: entry.appearance,
            knobs: entry.knobs.clone(),
            fixed: entry.fixed.clone(),
            variant: entry.variant.clone(),
            timeline,
            time: entry.simulation.time(),
            goal: entry.goal,
            requests: entry.requests.clone(),
            history: entry.history.clone(),
            path: entry.path.clone(),
        }
    }

    /// Without the timeline's snapshots, which its copies share.
    fn own_bytes(&self) -> usize {
        let plotted = self.history.iter().map(|each| size_of_val(each) + size_of_val(&each.bodies[..]));
        let points = self.path.iter().flat_map(|path| &path.points);
        let trailed = points.map(|point| size_of_val(point) + size_of_val(&point.1[..]));
        self.timeline.recorded_bytes() + plotted.sum::<usize>() + trailed.sum::<usize>()
    }
}

impl Bookmark {
    fn of(player: &Player, entries: Vec<KeptEntry>) -> Self {
        let snapshots = entries.iter().flat_map(|entry| entry.timeline.snapshots());
        let mut shared = Vec::from_iter(snapshots.map(|snapshot| (Arc::as_ptr(snapshot).addr(), snapshot.bytes())));
        shared.extend(player.scene.files().contents().values().map(|bytes| (bytes.as_ptr().addr(), bytes.len())));
        let own = player.scene.script().bytes() + entries.iter().map(KeptEntry::own_bytes).sum::<usize>();
        Self {
            scene: player.scene.clone(),
            start: player.model.scene.clone(),
            knobs: player.knobs.clone(),
            twin: player.twin.clone(),
            entries,
            was_paused: player.paused,
            is_touched: player.is_touched,
            weight: Weight { own, shared },
        }
    }

    /// Whether its timeline holds the use of a tool.
    pub fn has_tool_uses(&self) -> bool {
        self.entries[0].timeline.inputs().iter().any(|(_, action)| super::tool_noun(action).is_some())
    }
}

impl Player {
    pub fn bookmark(&mut self) -> Bookmark {
        let deadline = Instant::now() + STEP_PATIENCE;
        let mut entries = Vec::new();
        for entry in &mut self.entries {
            let worked = entry.work(deadline, &mut self.workshop.renderer);
            let is_between_steps = worked.inspect_err(|error| self.refusal = Some(error.to_string())).unwrap_or(false);
            // With no snapshot of this moment, coming back to it only takes longer.
            let with_snapshot = is_between_steps.then(|| entry.timeline.copy_at(&entry.simulation).ok()).flatten();
            entries.push(KeptEntry::of(entry, with_snapshot.unwrap_or_else(|| entry.timeline.clone())));
        }
        Bookmark::of(self, entries)
    }

    /// Goes back to a bookmark. If that fails, nothing has changed.
    ///
    /// With `keeps_view`, the clock's controls, the plots and the trails stay as they are now.
    pub fn restore(&mut self, bookmark: &Bookmark, keeps_view: bool) -> Result<()> {
        let lab = self.scene.file.lab.clone();
        let Knobs { timing, max_steps, .. } = self.knobs.clone();
        self.resume(bookmark, true)?;
        if keeps_view {
            self.scene.file.lab = Lab { follow: self.scene.file.lab.follow.take(), ..lab };
            self.knobs.timing = timing;
            self.knobs.max_steps = max_steps;
        }
        self.follow_timeline()
    }

    /// Pauses on another device, at the last snapshot. The timeline still holds what was done after that.
    pub fn recover(&mut self, renderer: Renderer, adapters: Adapters) -> Result<()> {
        self.adapter_name = adapters.open()?.name;
        self.workshop.renderer = renderer;
        self.workshop.adapters = adapters;
        let leader = self.leader();
        let time = leader.timeline.snapshot_time(leader.simulation.time());
        let rewound = |entry: &Entry| KeptEntry {
            time: time.min(entry.timeline.end.1),
            goal: None,
            requests: VecDeque::new(),
            path: None,
            ..KeptEntry::of(entry, entry.timeline.clone())
        };
        let bookmark = Bookmark::of(self, self.entries.iter().map(rewound).collect());
        self.paused = true;
        self.resume(&bookmark, false)
    }

    /// If the device is the one that the present simulations are on, their compiled shaders serve again.
    fn resume(&mut self, bookmark: &Bookmark, is_same_device: bool) -> Result<()> {
        let model = model_of(&bookmark.start, &self.model)?;
        let mut entries = Vec::new();
        for (number, kept) in bookmark.entries.iter().enumerate() {
            let present = self.entries.get(number).filter(|_| is_same_device).map(|entry| &entry.simulation);
            let mut timeline = kept.timeline.clone();
            let simulation = timeline.resume(kept.time, kept.knobs.backend, &self.workshop.adapters, present)?;
            let reached = simulation.time();
            let mut entry = self.workshop.entry(simulation, timeline, kept.knobs.clone())?;
            entry.name = kept.name.clone();
            entry.appearance = kept.appearance;
            entry.fixed = kept.fixed.clone();
            entry.variant = kept.variant.clone();
            entry.requests = kept.requests.clone();
            entry.history = kept.history.iter().filter(|each| each.step_state.time() < reached).cloned().collect();
            entry.path = kept.path.clone().filter(|_| reached == kept.time);
            entry.head_for(kept.goal.unwrap_or(kept.time));
            entries.push(entry);
        }
        // Simulations side by side need a wider view than one.
        self.picture.camera.take_if(|_| entries.len() != self.entries.len());
        self.restarted(bookmark.scene.clone(), model, bookmark.knobs.clone(), entries, bookmark.twin.clone());
        self.paused |= bookmark.was_paused;
        self.is_touched = bookmark.is_touched;
        Ok(())
    }
}
