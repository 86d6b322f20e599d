//! All that the window holds, and undoing changes to it.

use std::time::Instant;

use super::Launch;
use super::building::Draft;
use super::cast::Workshop;
use super::check::Lockstep;
use super::files::Desk;
use super::files::document::Document;
use super::hands::Hands;
use super::history::{Direction, History, Weighed, Weight};
use super::player::{Bookmark, Change, Player};
use crate::error::Result;
use crate::render::{Camera, Renderer};
use crate::scene::things::Thing;

pub struct Sandbox {
    pub player: Player,
    pub hands: Hands,
    pub selection: Option<Thing>,
    /// The selection as the last frame left it, with its name.
    pub last_selected: Option<(Thing, String)>,
    pub draft: Draft,
    pub history: History<Step>,
    pub desk: Desk,
    pub lockstep: Option<Lockstep>,
    /// Good news, and when it came.
    pub toast: Option<(String, Instant)>,
    pub has_quit: bool,
}

/// One change, with the state on its other side: before it in the past, and after it once it has been undone.
pub struct Step {
    pub change: Change,
    bookmark: Bookmark,
    /// If the change was to open another scene, the other file and the view of it.
    other: Option<(Document, Option<Camera>)>,
}

impl Weighed for Step {
    fn weight(&self) -> &Weight {
        &self.bookmark.weight
    }
}

impl Sandbox {
    pub fn new(Launch { model, path, backend, adapters, record, replays }: Launch, renderer: Renderer) -> Result<Self> {
        let mut player =
            Player::new(model, backend, Workshop { renderer, adapters, records: record.is_some(), runs: 0 })?;
        super::files::take_any_recording(&mut player, &path, backend, replays)?;
        Ok(Self {
            desk: Desk::new(Document::new(&path, &player), record),
            player,
            hands: Hands::default(),
            selection: None,
            last_selected: None,
            draft: Draft::default(),
            history: History::new(),
            lockstep: None,
            toast: None,
            has_quit: false,
        })
    }

    pub fn say(&mut self, news: impl Into<String>) {
        self.toast = Some((news.into(), Instant::now()));
    }

    /// The power of ten of metres that suits the scene, which the tools are sized by.
    pub fn unit(&self) -> f64 {
        10_f64.powf((self.player.focus().size().length() / 3.0).log10().round())
    }

    /// Moves the changes that the player has made into the history.
    pub fn record_changes(&mut self) {
        for (change, bookmark) in std::mem::take(&mut self.player.changes) {
            self.record(Step { change, bookmark, other: None });
        }
    }

    fn record(&mut self, step: Step) {
        if let Change::Restart(_) = step.change {
            self.hands.drop_everything();
            self.toast = None;
            if step.bookmark.has_tool_uses() {
                self.say("Undo brings back the timeline, with all that you did");
            }
        }
        self.history.record(step);
    }

    /// Call once the player has opened another scene. `before` is of the one that it has left.
    pub fn turn_to(&mut self, document: Document, before: Bookmark) {
        self.record_changes();
        let other = (std::mem::replace(&mut self.desk.document, document), self.player.picture.camera.take());
        self.record(Step { change: Change::Restart("change of scene"), bookmark: before, other: Some(other) });
        self.selection = None;
        self.lockstep = None;
    }

    /// Undoes the last change, or redoes the last that was undone.
    pub fn retrace(&mut self, direction: Direction) {
        self.commit(false);
        let Some(change) = self.history.next(direction).map(|step| step.change) else { return };
        let Self { history, player, desk, selection, lockstep, .. } = self;
        let swapped = history.retrace(direction, |step| {
            let present = player.bookmark();
            let camera = player.picture.camera;
            player.restore(&step.bookmark, !matches!(change, Change::Restart(_)))?;
            step.bookmark = present;
            if let Some((document, other_camera)) = &mut step.other {
                std::mem::swap(document, &mut desk.document);
                player.picture.camera = std::mem::replace(other_camera, camera);
                *selection = None;
                *lockstep = None;
            }
            Ok(())
        });
        if self.player.attempt(swapped).is_some() {
            self.hands.drop_everything();
            self.desk.document.watch_meshes(&self.player);
            self.find_selection_again();
            let verb = if direction == Direction::Undo { "Undid" } else { "Redid" };
            self.say(format!("{verb} the {}", change.noun()));
        }
    }
}
