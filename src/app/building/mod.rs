//! Building a scene with the mouse. Every change is an edit of its text.

mod field;
pub mod gizmo;
pub mod inspector;
pub mod outline;

use std::time::{Duration, Instant};

use super::sandbox::Sandbox;
use crate::error::Result;
use crate::scene::edit::{Edit, Thing};
use crate::scene::saved::{Action, Spot};
use crate::scene::{Scale, Scene};

/// A scene that takes longer than this to build follows a drag only when it ends.
const QUICK: Duration = Duration::from_millis(60);
const MOST_UNDONE: usize = 500;
const MOST_BYTES: usize = 500_000_000;

#[derive(Default)]
pub struct History {
    pub past: Vec<Scene>,
    pub future: Vec<Scene>,
    /// As edited, but not yet given to the player.
    draft: Option<Scene>,
    /// Whether the drag that is going on has its place in the past already.
    is_dragging: bool,
    cost: Duration,
}

impl History {
    pub fn remember(&mut self, before: Scene) {
        self.past.push(before);
        // Each reload has meshes of its own.
        let weigh = |same: &[Scene]| same[0].files().contents().values().map(|bytes| bytes.len()).sum::<usize>();
        let bytes = |past: &[Scene]| past.chunk_by(|a, b| std::ptr::eq(a.files(), b.files())).map(weigh).sum::<usize>();
        while self.past.len() > MOST_UNDONE || bytes(&self.past[..self.past.len() - 1]) > MOST_BYTES {
            self.past.remove(0);
        }
        self.future.clear();
    }
}

impl Sandbox {
    /// With the edits of a drag that is still going on.
    pub fn scene(&self) -> &Scene {
        self.history.draft.as_ref().unwrap_or(&self.player.scene)
    }

    /// The selection, unless an undo or a rewinding has taken it away.
    pub fn selected(&self) -> Option<Thing> {
        self.selection.filter(|&thing| self.scene().name_of(thing).is_some())
    }

    pub fn edit(&mut self, edits: &[Edit]) {
        self.propose(self.scene().edited(edits));
    }

    fn propose(&mut self, scene: Result<Scene>) {
        self.history.draft = self.player.attempt(scene).or(self.history.draft.take());
    }

    /// Adds a thing, and selects it.
    pub fn add(&mut self, kind: &'static str, edit: Edit) {
        self.selection =
            Some(Thing { kind, number: self.scene().things().filter(|(thing, _)| thing.kind == kind).count() });
        self.edit(&[edit]);
    }

    /// The copy stands a little aside, or the two would look like one.
    pub fn duplicate(&mut self, thing: Thing) {
        self.add(thing.kind, Edit::Duplicate(thing));
        if let Some(copy) = self.selected() {
            self.edit(&self.scene().moving(copy, glam::DVec3::new(0.15, 0.15, 0.0) * self.unit()));
        }
    }

    pub fn remove(&mut self, thing: Thing) {
        self.selection = None;
        self.edit(&[Edit::Remove(thing)]);
    }

    /// Call once a frame. All that one drag does is undone together.
    pub fn commit(&mut self, is_dragging: bool) {
        if let Some(draft) = self.history.draft.take_if(|_| !is_dragging || self.history.cost < QUICK) {
            let (before, start) = (self.player.scene.clone(), Instant::now());
            let edited = self.player.edit(draft);
            if self.player.attempt(edited).is_some() && !std::mem::replace(&mut self.history.is_dragging, true) {
                self.history.remember(before);
            }
            self.history.cost = start.elapsed();
            self.desk.watch(&self.player.scene);
        }
        self.history.is_dragging &= is_dragging;
    }

    /// Undoes, or else redoes.
    pub fn retrace(&mut self, undoes: bool) {
        let History { past, future, .. } = &mut self.history;
        let (from, to) = if undoes { (past, future) } else { (future, past) };
        let (Some(scene), present) = (from.last().cloned(), self.player.scene.clone()) else { return };
        // A reloaded scene has files of its own, and a timeline has one set.
        let outcome = if std::ptr::eq(scene.files(), present.files()) {
            self.player.edit(scene)
        } else {
            self.player.open(&scene)
        };
        if outcome.is_ok() {
            from.pop();
            to.push(present);
        }
        self.player.attempt(outcome);
    }

    /// Before the first step a pin is written into the scene. After that it belongs to the timeline.
    pub fn pin(&mut self, spot: Spot, is_pinned: bool) {
        let (player, body) =
            (&self.player, self.player.model.bodies.iter().find(|body| body.name == spot.body && body.is_lasting()));
        let is_written = player.is_at_start() && player.knobs.scale == Scale::AS_WRITTEN;
        let Some((body, thing)) = body.zip(player.scene.body_named(&spot.body)).filter(|_| is_written) else {
            return self.player.act(Action::Pin { spot, is_pinned });
        };
        let pins = (0..body.slots).filter(|&index| {
            if u64::from(index) == spot.index { is_pinned } else { body.weight(index as usize).is_pinned() }
        });
        let others = ["pin_boxes", "pin_groups", "pin_top"].map(|key| Edit::Set(thing.key(key), None));
        let edits = [&[Edit::Set(thing.key("pins"), Some(Vec::from_iter(pins).into()))], &others[..]].concat();
        self.edit(&edits);
    }
}
