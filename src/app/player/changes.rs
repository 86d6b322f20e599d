//! The changes that a user can undo. The player takes a bookmark before each, and hands it up for the history.

use super::{Bookmark, Player, wants_exact};
use crate::app::entry::{Entry, Request};
use crate::app::knobs::Knobs;
use crate::app::twin::Twin;
use crate::error::Result;
use crate::io::scene::{Scale, Scene};
use crate::io::snapshot::Action;
use crate::scene::lab::Lab;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    Edit,
    Settings,
    /// One press of a tool's button, with the noun for it.
    Tool(&'static str),
    /// Forgetting what the timeline held after this moment.
    Branch,
    /// Starting again with an empty timeline, with the noun for what caused that.
    Restart(&'static str),
}

impl Change {
    /// What follows "Undo the".
    pub fn noun(self) -> &'static str {
        match self {
            Self::Edit => "edit",
            Self::Settings => "change of settings",
            Self::Branch => "fresh start",
            Self::Tool(noun) | Self::Restart(noun) => noun,
        }
    }
}

/// The noun for a use of a tool. None for the actions that only carry one on, and for those of no tool.
pub fn tool_noun(action: &Action) -> Option<&'static str> {
    match action {
        Action::Grab { .. } => Some("grab"),
        Action::Lift { .. } => Some("collider move"),
        Action::Blow(_) => Some("gust"),
        Action::Pour(_) => Some("pour"),
        Action::Pin { .. } => Some("pin"),
        Action::Cut(_) => Some("cut"),
        Action::Shoot { .. } => Some("shot"),
        Action::Move(_) | Action::Release | Action::Set(_) | Action::Edit(_) | Action::Switch(_) => None,
    }
}

impl Player {
    /// Makes a change that can be undone. A drag makes an edit or a change of settings on every frame, and those count as one.
    pub fn undoable(&mut self, change: Change, make: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let before: Option<Bookmark> = (self.dragged != Some(change)).then(|| self.bookmark());
        make(self)?;
        self.changes.extend(before.map(|bookmark| (change, bookmark)));
        self.dragged = matches!(change, Change::Edit | Change::Settings).then_some(change);
        Ok(())
    }

    /// As [`Player::undoable`], for a change that cannot fail.
    pub(super) fn note(&mut self, change: Change) {
        let noted = self.undoable(change, |_| Ok(()));
        self.attempt(noted);
    }

    /// Call when no button is down, so that the next edit or change of settings is undone by itself.
    pub fn end_drag(&mut self) {
        self.dragged = None;
    }

    /// Begins the use of a tool. [`Player::act`] carries it on.
    pub fn begin(&mut self, action: Action) {
        self.note(Change::Tool(tool_noun(&action).unwrap_or("action")));
        self.act(action);
    }

    /// Does the same to every simulation, before its next step.
    pub fn act(&mut self, action: Action) {
        self.touch();
        self.request(Request::Act(action));
    }

    fn touch(&mut self) {
        self.is_touched = true;
        self.exact = None;
        self.held = None;
    }

    /// Plays on from this moment, and forgets what the timeline held after it.
    pub fn branch(&mut self) {
        self.note(Change::Branch);
        self.request(Request::Branch);
        self.paused = false;
    }

    /// Goes on in an edited scene, under the panel's settings. Bodies that start as they did keep their state.
    pub fn edit(&mut self, mut scene: Scene) -> Result<()> {
        scene.file.lab = Lab { follow: scene.file.lab.follow.take(), ..self.scene.file.lab.clone() };
        let scale = self.knobs.scale;
        let model = scene.scaled(scale)?.build_after(Some(&self.model))?;
        let script = |entry: &Entry| Ok(entry.own_scene(&scene)?.scaled(scale)?.script());
        let scripts = self.entries.iter().map(script).collect::<Result<Vec<_>>>()?;
        self.undoable(Change::Edit, |player| {
            if player.is_at_start() {
                return player.start(scene, model, player.knobs.clone(), player.twin.clone());
            }
            for (entry, script) in player.entries.iter_mut().zip(scripts) {
                entry.request(Request::Act(Action::Edit(script.into())));
            }
            player.scene = scene;
            player.model = model;
            player.refusal = None;
            player.touch();
            Ok(())
        })
    }

    /// Back to the start, with the settings as they now are.
    pub fn reset(&mut self) {
        let has_blown_up = self.has_blown_up();
        self.restart("reset", self.scene.clone(), self.twin.clone());
        self.paused &= !has_blown_up;
    }

    /// Starts again with another twin, or with none.
    pub fn set_twin(&mut self, twin: Option<Twin>) {
        self.restart("change of twin", self.scene.clone(), twin);
        self.picture.camera = None;
    }

    /// Takes the panel's `[lab]` table. Neither other variants nor an exact solution can begin halfway, so they start again.
    pub fn set_lab(&mut self, lab: Lab) {
        let before = &self.scene.file.lab;
        let has_other_variants = lab.variant != before.variant;
        if !has_other_variants && (wants_exact(before) || !wants_exact(&lab)) {
            self.scene.file.lab = lab;
            return;
        }
        let mut scene = self.scene.clone();
        scene.file.lab = lab;
        self.picture.camera.take_if(|_| has_other_variants && scene.file.camera.is_none());
        self.restart("change in the lab", scene, self.twin.clone().filter(|_| !has_other_variants));
    }

    /// Starts again with other counts.
    pub fn rescale(&mut self, scale: Scale) {
        let started = self.undoable(Change::Restart("change of size"), |player| {
            let model = player.scene.scaled(scale)?.build()?;
            let knobs = Knobs { scale, ..player.knobs.clone() };
            player.start(player.scene.clone(), model, knobs, player.twin.clone())
        });
        self.attempt(started);
    }

    fn restart(&mut self, noun: &'static str, scene: Scene, twin: Option<Twin>) {
        let start = |player: &mut Self| player.start(scene, player.model.clone(), player.knobs.clone(), twin);
        let started = self.undoable(Change::Restart(noun), start);
        self.attempt(started);
    }
}
