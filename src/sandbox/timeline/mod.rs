//! A simulation's history, for rewinding and replay: every input, and as many snapshots as a memory budget allows.
//!
//! Any step is reached by restoring the last snapshot before it, and stepping forward with the same inputs.

mod reads;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use web_time::Instant;

use self::reads::ArrivingHash;
use super::Session;
use crate::compute::device::{Adapters, Shared};
use crate::error::{Error, Result};
use crate::io::scene::{BuiltScene, Scene};
use crate::io::snapshot::{Action, Archive, Hand, Provenance, Recording, Snapshot};
use crate::scene::settings::Settings;
use crate::scene::values::Named;
use crate::solver::BackendKind;

/// The initial number of steps between snapshots. It doubles whenever the snapshots outgrow the budget.
const FIRST_INTERVAL: u64 = 30;

/// The recorded inputs, state hashes and checkpoints of one session.
#[derive(Clone)]
pub struct Timeline {
    adapters: Adapters,
    /// Sorted by step, and never empty.
    checkpoints: Vec<Checkpoint>,
    inputs: Vec<(u64, Action)>,
    /// The number of `inputs` that have been applied to the simulation so far.
    applied: usize,
    hashes: BTreeMap<u64, u64>,
    /// The hashes and the snapshot that are still on their way from the device, so that recording never waits for it.
    arriving_hashes: VecDeque<ArrivingHash>,
    arriving_checkpoint: Option<(Checkpoint, Shared<Arc<Snapshot>>)>,
    /// The furthest step that has been reached, and its time in seconds.
    pub end: (u64, f64),
    /// The memory limit for snapshots, inputs and hashes together, in bytes.
    pub budget: usize,
    may_be_too_large: bool,
    interval: u64,
    not_before: Instant,
    /// Whether every step is hashed. Otherwise only the steps that get a snapshot are.
    pub hashes_every_step: bool,
    /// The release, backend and adapter that produced the hashes.
    maker: Provenance,
    /// Whether a replay switches backend where the recording did.
    follows_backend: bool,
    /// A message that says where a replay first differed from its recording.
    pub divergence: Option<String>,
}

/// A point that the simulation can be restored to. `applied` counts the inputs that came before it.
#[derive(Clone)]
struct Checkpoint {
    scene: Arc<Scene>,
    /// `None` for the scene's own start, which needs no memory.
    snapshot: Option<Arc<Snapshot>>,
    settings: Settings,
    backend: BackendKind,
    applied: usize,
}

impl Checkpoint {
    fn when(&self) -> (u64, f64) {
        self.snapshot.as_ref().map_or((0, 0.0), |snapshot| (snapshot.step, snapshot.time()))
    }
}

impl Timeline {
    /// Starts a timeline for a session that has just been created.
    pub fn new(simulation: &Session, adapters: &Adapters, budget: usize) -> Result<Self> {
        let snapshot = simulation.scene().snapshot.as_ref().map(|_| simulation.snapshot().map(Arc::new)).transpose()?;
        Ok(Self::from(checkpoint(simulation, snapshot, 0), simulation.maker(), adapters, budget))
    }

    fn from(first: Checkpoint, maker: Provenance, adapters: &Adapters, budget: usize) -> Self {
        Self {
            adapters: adapters.clone(),
            end: first.when(),
            checkpoints: vec![first],
            inputs: Vec::new(),
            applied: 0,
            hashes: BTreeMap::new(),
            arriving_hashes: VecDeque::new(),
            arriving_checkpoint: None,
            budget,
            may_be_too_large: false,
            interval: FIRST_INTERVAL,
            not_before: Instant::now(),
            hashes_every_step: false,
            maker,
            follows_backend: true,
            divergence: None,
        }
    }

    /// Loads a recording, and makes a session at its start. `Auto` picks the recorded backend, if that is available.
    pub fn replay(
        archive: &Archive,
        backend: BackendKind,
        adapters: &Adapters,
        budget: usize,
    ) -> Result<(Self, Session)> {
        let name = &archive.name;
        let last = archive.as_saved()?;
        let recording = archive.require_recording()?.clone();
        let named = |word: &str| {
            BackendKind::from_word(word).map_err(|cause| Error::Input(format!("{name}: its backend {cause}")))
        };
        let first_backend = named(&recording.backend)?;
        let last_backend = named(&archive.maker.backend)?;
        let follows_backend =
            backend == BackendKind::Auto && (first_backend != BackendKind::Gpu || adapters.open().is_ok());
        let backend = if follows_backend { first_backend } else { backend.resolve(adapters)? };

        let scene = last.rescripted(&recording.script)?;
        let built = scene.build()?;
        let mut simulation =
            Session::at(&built, built.backend(backend, adapters)?, recording.snapshot.as_deref(), recording.settings)?;
        let first = checkpoint(&simulation, recording.snapshot, 0);
        let Recording { inputs, hashes, end, applied, .. } = recording;
        let snapshot = last.snapshot.clone();
        let saved = Checkpoint { scene: last.into(), snapshot, backend: last_backend, applied, ..first.clone() };
        let steps = inputs.iter().map(|(step, _)| *step);
        let is_in_order = std::iter::once(first.when().0).chain(steps).chain([end.0]).is_sorted();
        if !is_in_order || applied > inputs.len() || !(first.when().0..=end.0).contains(&saved.when().0) {
            return Err(Error::Input(format!("{name}: this recording's steps are out of order; record it again")));
        }

        let mut timeline =
            Self { inputs, hashes, end, follows_backend, ..Self::from(first, archive.maker.clone(), adapters, budget) };
        // A snapshot saved at the very start is not needed: the first checkpoint has that state, in its own precision.
        if saved.when().0 > timeline.start().0 {
            timeline.checkpoints.push(saved);
        }
        timeline.take_inputs(&mut simulation)?;
        Ok((timeline, simulation))
    }

    /// Makes an archive with the recording. Its snapshot is of `simulation`, which must be between steps; or with none,
    /// it is the latest checkpoint's, which needs no device.
    pub fn archive(&self, simulation: Option<&Session>) -> Result<Archive> {
        let mut settled = self.clone();
        settled.settle();
        settled.archive_as_it_is(simulation)
    }

    fn archive_as_it_is(&self, simulation: Option<&Session>) -> Result<Archive> {
        let first = &self.checkpoints[0];
        let mut recording = Recording {
            script: first.scene.script(),
            snapshot: first.snapshot.clone(),
            settings: first.settings,
            backend: first.backend.name().into(),
            inputs: self.inputs.clone(),
            applied: self.applied,
            hashes: self.hashes.clone(),
            end: self.end,
        };
        if let Some(simulation) = simulation {
            return simulation.archive(Some(recording));
        }
        let latest = &self.checkpoints[self.checkpoints.len() - 1];
        let at_start = || {
            let built = latest.scene.build()?;
            let other = Session::at(&built, built.backend(BackendKind::Cpu, &self.adapters)?, None, latest.settings)?;
            other.snapshot().map(Arc::new)
        };
        recording.applied = latest.applied;
        let maker = Provenance { backend: latest.backend.name().into(), ..self.maker.clone() };
        Ok(Archive::new(&latest.scene, latest.snapshot.clone().map_or_else(at_start, Ok)?, maker, Some(recording)))
    }

    /// The earliest step that can be rewound to, and its time in seconds.
    pub fn start(&self) -> (u64, f64) {
        self.checkpoints[0].when()
    }

    pub fn has_future(&self, simulation: &Session) -> bool {
        simulation.steps() < self.end.0
    }

    pub fn inputs(&self) -> &[(u64, Action)] {
        &self.inputs
    }

    /// The settings at the start of the timeline.
    pub fn first_settings(&self) -> Settings {
        self.checkpoints[0].settings
    }

    pub fn snapshots(&self) -> impl Iterator<Item = &Arc<Snapshot>> {
        self.checkpoints.iter().filter_map(|each| each.snapshot.as_ref())
    }

    pub fn bytes(&self) -> usize {
        self.snapshots().map(|snapshot| snapshot.bytes()).sum::<usize>() + self.recorded_bytes()
    }

    /// The memory that the inputs and hashes take, in bytes.
    pub fn recorded_bytes(&self) -> usize {
        let scripts =
            self.inputs.iter().map(|(_, action)| if let Action::Edit(script) = action { script.bytes() } else { 0 });
        size_of_val(&self.inputs[..]) + scripts.sum::<usize>() + 32 * self.hashes.len()
    }

    /// Discards everything recorded after the simulation's current step.
    pub fn branch(&mut self, simulation: &mut Session) -> Result<()> {
        if !self.has_future(simulation) {
            return Ok(());
        }
        self.settle();
        self.end = (simulation.steps(), simulation.time());
        self.inputs.truncate(self.applied);
        self.checkpoints.retain(|each| each.when().0 <= self.end.0);
        self.hashes.split_off(&(self.end.0 + 1));
        // The recording may have left the hand in the middle of an action.
        if simulation.hand == Hand::Idle { Ok(()) } else { self.act(simulation, Action::Release) }
    }

    /// Discards the recorded future, applies a new action and records it. An action that fails is not recorded.
    pub fn act(&mut self, simulation: &mut Session, action: Action) -> Result<()> {
        let unbranched = self.has_future(simulation).then(|| (self.clone(), simulation.hand.clone()));
        self.branch(simulation)?;
        if let Err(error) = simulation.act(&action, &self.adapters) {
            if let Some((timeline, hand)) = unbranched {
                *self = timeline;
                simulation.hand = hand;
            }
            return Err(error);
        }
        self.inputs.push((simulation.steps(), action));
        self.applied = self.inputs.len();
        Ok(())
    }

    /// Call after each step. It asks for a hash to check or to record, and for a snapshot if one is due. Then it replays
    /// the step's inputs.
    pub fn arrive(&mut self, simulation: &mut Session) -> Result<()> {
        let step = simulation.steps();
        let is_kept = self.keep(simulation)?;
        let is_new = step > self.end.0;
        let is_checked = self.divergence.is_none() && self.hashes.contains_key(&step);
        if is_checked || (is_new && (self.hashes_every_step || is_kept)) {
            self.request_hash(simulation)?;
        }
        if is_new {
            self.end = (step, simulation.time());
        }
        self.collect();
        self.take_inputs(simulation)?;
        // Measuring the timeline's size visits every input, so it is not done at every step. Thinning renumbers the
        // inputs, which a checkpoint that is on its way would not follow.
        self.may_be_too_large |= is_kept || step.is_multiple_of(FIRST_INTERVAL);
        if self.arriving_checkpoint.is_none() && std::mem::take(&mut self.may_be_too_large) {
            self.thin_out(step);
        }
        Ok(())
    }

    fn take_inputs(&mut self, simulation: &mut Session) -> Result<()> {
        while let Some((_, action)) = self.inputs.get(self.applied).filter(|(step, _)| *step <= simulation.steps()) {
            self.applied += 1;
            if self.follows_backend || !matches!(action, Action::Switch(_)) {
                simulation.act(action, &self.adapters)?;
            }
        }
        Ok(())
    }

    /// The number of checkpoints at or before `step`.
    fn count_until(&self, step: u64) -> usize {
        self.checkpoints.partition_point(|each| each.when().0 <= step)
    }

    /// A copy of the timeline that also has a snapshot of the current state, if one fits. Call it between steps.
    pub fn copy_at(&self, simulation: &Session) -> Result<Self> {
        let mut copy = self.clone();
        copy.settle();
        let latest = &copy.checkpoints[copy.count_until(simulation.steps()) - 1];
        // Without a snapshot, going back to the start would take a whole pre-roll.
        let spares_pre_roll = latest.snapshot.is_none() && simulation.model().pre_roll > 0.0;
        if spares_pre_roll || latest.when().0 != simulation.steps() || latest.applied != self.applied {
            copy.request_checkpoint(simulation)?;
            copy.settle();
        }
        Ok(copy)
    }

    /// Drops every other snapshot until the budget is met. The start of the timeline is dropped only when inputs and
    /// hashes take over half of the budget.
    fn thin_out(&mut self, now: u64) {
        while self.bytes() > self.budget && self.checkpoints.len() > 1 {
            if self.recorded_bytes() > self.budget / 2 && self.checkpoints[1].when().0 <= now {
                self.checkpoints.remove(0);
                let gone = self.checkpoints[0].applied;
                self.inputs.drain(..gone);
                self.hashes = self.hashes.split_off(&self.start().0);
                self.checkpoints.iter_mut().for_each(|each| each.applied -= gone);
                self.applied -= gone;
            } else {
                self.checkpoints = self.checkpoints.iter().step_by(2).cloned().collect();
                self.interval *= 2;
            }
        }
    }

    /// Restores the last snapshot at or before `time`, unless the simulation is already between that and `time`. The
    /// caller steps the rest of the way.
    pub fn seek(&mut self, simulation: &mut Session, time: f64) -> Result<()> {
        self.settle();
        let latest = time + simulation.step_state.settings.dt / 2.0;
        let nearest = self.nearest(latest).clone();
        if (nearest.when().1..=latest).contains(&simulation.time()) {
            return Ok(());
        }
        if self.follows_backend {
            simulation.switch(nearest.backend, &self.adapters)?;
        }
        simulation.go_to_scene(&nearest.scene, nearest.snapshot.as_deref(), nearest.settings)?;
        self.applied = nearest.applied;
        self.take_inputs(simulation)
    }

    /// Makes a new session at the last snapshot at or before `time`. The caller steps the rest of the way.
    ///
    /// `backend` is used unless the timeline follows the recorded one. The model and the shaders of `present` are
    /// reused where they fit.
    pub fn resume(
        &mut self,
        time: f64,
        backend: BackendKind,
        adapters: &Adapters,
        present: Option<&Session>,
    ) -> Result<Session> {
        self.settle();
        let nearest = self.nearest(time).clone();
        let kind = if self.follows_backend { nearest.backend } else { backend };
        let built = match present {
            Some(present) => model_of(&nearest.scene, &present.built)?,
            None => nearest.scene.build()?,
        };
        let backend = match present.filter(|present| present.backend.kind() == kind) {
            Some(present) => present.backend.remade(built.model.clone())?,
            None => built.backend(kind, adapters)?,
        };
        let mut simulation = Session::at(&built, backend, nearest.snapshot.as_deref(), nearest.settings)?;
        self.adapters = adapters.clone();
        self.applied = nearest.applied;
        self.take_inputs(&mut simulation)?;
        Ok(simulation)
    }

    /// The time of the last snapshot at or before `time`, in seconds.
    pub fn snapshot_time(&self, time: f64) -> f64 {
        self.nearest(time).when().1
    }

    fn nearest(&self, time: f64) -> &Checkpoint {
        self.checkpoints.iter().rfind(|each| each.when().1 <= time).unwrap_or(&self.checkpoints[0])
    }
}

/// Returns `known` if it was built from this same `Arc`. Otherwise builds `scene`, reusing what it can of `known`.
pub fn model_of(scene: &Arc<Scene>, known: &Arc<BuiltScene>) -> Result<Arc<BuiltScene>> {
    if Arc::ptr_eq(scene, &known.scene) { Ok(known.clone()) } else { scene.build_after(Some(known)) }
}

fn checkpoint(simulation: &Session, snapshot: Option<Arc<Snapshot>>, applied: usize) -> Checkpoint {
    let scene = simulation.scene().clone();
    let backend = simulation.backend.kind();
    Checkpoint { scene, snapshot, settings: simulation.step_state.settings, backend, applied }
}
