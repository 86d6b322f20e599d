//! Building a scene with the mouse. Every change is an edit of its text.

mod field;
pub mod gizmo;
pub mod inspector;
pub mod outline;

use std::time::{Duration, Instant};

use super::sandbox::Sandbox;
use crate::error::Result;
use crate::io::scene::edit::Edit;
use crate::io::scene::{Scale, Scene};
use crate::io::snapshot::{Action, Spot};
use crate::scene::things::Thing;

/// A scene that takes longer than this to build follows a drag only when it ends.
const QUICK: Duration = Duration::from_millis(60);

/// The edits of this frame, or of a drag that is still going on.
#[derive(Default)]
pub struct Draft {
    /// As edited, but not yet given to the player.
    scene: Option<Scene>,
    /// How long the player took over the last one.
    cost: Duration,
}

impl Sandbox {
    /// With the edits of a drag that is still going on.
    pub fn scene(&self) -> &Scene {
        self.draft.scene.as_ref().unwrap_or(&self.player.scene)
    }

    /// The selection, unless the edit that was to add it has failed.
    pub fn selected(&self) -> Option<Thing> {
        self.selection.filter(|&thing| self.scene().file.name_of(thing).is_some())
    }

    /// Call when an undo or the timeline may have changed the scene: the selected thing may have another number, or be gone.
    pub fn find_selection_again(&mut self) {
        let Some((thing, name)) = self.last_selected.take().filter(|(thing, _)| self.selection == Some(*thing)) else {
            return;
        };
        let found = self.scene().file.things().find(|(other, its_name)| other.kind == thing.kind && *its_name == name);
        self.selection = found.as_ref().map(|(thing, _)| *thing);
        self.last_selected = found;
    }

    pub fn edit(&mut self, edits: &[Edit]) {
        self.propose(self.scene().edited(edits));
    }

    fn propose(&mut self, scene: Result<Scene>) {
        self.draft.scene = self.player.attempt(scene).or(self.draft.scene.take());
    }

    /// Adds a thing, and selects it.
    pub fn add(&mut self, kind: &'static str, edit: Edit) {
        self.selection =
            Some(Thing { kind, number: self.scene().file.things().filter(|(thing, _)| thing.kind == kind).count() });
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

    /// Gives the player the frame's edits and settings, and the history its changes. All that one drag does is undone together.
    pub fn commit(&mut self, is_dragging: bool) {
        self.player.follow_panel();
        let draft = self.draft.scene.take_if(|_| !is_dragging || self.draft.cost < QUICK);
        if let Some(scene) = draft.filter(|scene| !scene.script().is_written_like(&self.player.scene.script())) {
            let start = Instant::now();
            let edited = self.player.edit(scene);
            self.player.attempt(edited);
            // The first edit of a drag also takes a bookmark, so it says little about the cost of the next.
            if self.player.changes.is_empty() {
                self.draft.cost = start.elapsed();
            }
            self.desk.document.watch_meshes(&self.player);
        }
        if !is_dragging {
            self.player.end_drag();
        }
        self.record_changes();
        self.last_selected = self.selection.and_then(|thing| Some((thing, self.scene().file.name_of(thing)?)));
    }

    /// Before the first step a pin is written into the scene. After that it belongs to the timeline.
    pub fn pin(&mut self, spot: Spot, is_pinned: bool) {
        let player = &self.player;
        let body = self.player.model.bodies.iter().find(|body| body.name == spot.body && body.is_lasting());
        let is_written = player.is_at_start() && player.knobs.scale == Scale::AS_WRITTEN;
        let Some((body, thing)) = body.zip(player.scene.file.body_named(&spot.body)).filter(|_| is_written) else {
            return self.player.begin(Action::Pin { spot, is_pinned });
        };
        let pins = (0..body.slots).filter(|&index| {
            if u64::from(index) == spot.index { is_pinned } else { body.weight(index as usize).is_pinned() }
        });
        let others = ["pin_boxes", "pin_groups", "pin_top"].map(|key| Edit::Set(thing.key(key), None));
        let edits = [&[Edit::Set(thing.key("pins"), Some(Vec::from_iter(pins).into()))], &others[..]].concat();
        self.edit(&edits);
        // A slow frame can hold several clicks, and each is undone by itself.
        self.commit(false);
    }
}
