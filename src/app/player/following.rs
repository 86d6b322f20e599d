//! Keeps the panel and the simulations in agreement.
//!
//! A change on the panel goes down to the simulations as a request. Once they have served their requests, the panel and the
//! scene follow them instead, so that both show the moment that the timeline is at.

use super::{Change, Player};
use crate::app::entry::{Entry, Request};
use crate::app::knobs::{Knobs, RECORDED};
use crate::error::Result;
use crate::io::snapshot::{Action, Script};
use crate::scene::lab::Lab;
use crate::scene::settings::Settings;
use crate::solver::BackendKind;

/// The backend and the settings on the panel, and then those of the twin.
pub type Asked = Vec<(BackendKind, Settings)>;

impl Player {
    pub(super) fn on_panel(&self) -> Asked {
        let twin = self.twin.iter().map(|twin| &twin.knobs);
        std::iter::once(&self.knobs).chain(twin).map(|knobs| (knobs.backend, knobs.settings)).collect()
    }

    /// Passes on whatever the user has changed on the panel.
    pub fn follow_panel(&mut self) {
        self.entries.iter_mut().for_each(|entry| entry.follow_clock(&self.knobs));
        if self.asked == self.on_panel() {
            return;
        }
        self.note(Change::Settings);
        self.asked = self.on_panel();
        for (number, entry) in self.entries.iter_mut().enumerate() {
            let mut wanted: Knobs = entry.knobs.clone();
            for control in RECORDED.into_iter().filter(|control| !entry.fixed.contains(control)) {
                wanted.copy(&self.knobs, control);
            }
            if let Some(twin) = self.twin.as_ref().filter(|_| number == 1) {
                wanted.copy(&twin.knobs, twin.control);
            }
            entry.request(Request::Set(wanted.backend, wanted.settings));
        }
    }

    /// Gives the panel and the scene the values that they have at this moment of the timeline.
    ///
    /// It waits for a seek to arrive: an edit of a scene that was passed on the way would be made at the seek's end.
    pub(super) fn follow_timeline(&mut self) -> Result<()> {
        let is_seeking = self.leader().goal.is_some();
        if is_seeking || self.entries.iter().any(|entry| !entry.requests.is_empty()) {
            return Ok(());
        }
        for control in RECORDED {
            let sharing = self.entries.iter().filter(|entry| !entry.fixed.contains(&control));
            // One that has blown up has stopped at an earlier moment.
            if let Some(entry) = sharing.min_by_key(|entry| entry.blow_up.is_some()) {
                self.knobs.copy(&entry.knobs, control);
            }
        }
        if let Some(twin) = &mut self.twin {
            twin.knobs.copy(&self.entries[1].knobs, twin.control);
        }
        self.asked = self.on_panel();

        let leader = self.leader();
        let script = self.written(leader, &leader.simulation.scene().script());
        if !script.is_written_like(&self.scene.script()) {
            let mut scene = self.scene.rescripted(&script)?;
            scene.file.lab = Lab { follow: scene.file.lab.follow.take(), ..self.scene.file.lab.clone() };
            self.model = scene.scaled(self.knobs.scale)?.build_after(Some(&self.model))?;
            self.scene = scene;
        }
        Ok(())
    }

    /// The scene as the last edit on the timeline leaves it. Only after a rewind is that not the scene that is shown.
    pub fn final_script(&self) -> Script {
        let leader = self.leader();
        // Whatever waits to be done will forget the rest of the timeline.
        let keeps_future = leader.requests.iter().all(|request| matches!(request, Request::Seek(_)));
        let last_edit = leader.timeline.inputs().iter().rev().find_map(|(_, action)| match action {
            Action::Edit(script) => Some(script),
            _ => None,
        });
        last_edit.filter(|_| keeps_future).map_or_else(|| self.scene.script(), |script| self.written(leader, script))
    }

    /// What the user has written of a scene that an entry plays.
    fn written(&self, entry: &Entry, script: &Script) -> Script {
        script.as_written(self.scene.name(), entry.own_overrides())
    }
}
