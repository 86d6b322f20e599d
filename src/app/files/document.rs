//! The file that the scene came from, and what has been done since it was saved.

use std::path::{Path, PathBuf};

use super::watch::Watch;
use crate::app::history::tool_noun;
use crate::app::playback::{Player, Request, sync};
use crate::io::files::extension;
use crate::io::scene::Override;
use crate::io::snapshot::{Action, Script};

pub struct Document {
    /// The path and the overrides that the scene is reloaded from.
    pub path: PathBuf,
    pub overrides: Vec<Override>,
    /// Whether the file is newer than the scene, because it failed to reload.
    pub is_outdated: bool,
    pub watch: Watch,
    /// None if no file holds any version of the scene that is open.
    saved_script: Option<Script>,
    /// The uses of tools that a `.muslin` file holds, each with its step.
    saved_uses: Vec<(u64, Action)>,
}

/// The work that no file holds.
pub struct Unsaved {
    pub has_edits: bool,
    /// Whether the timeline has been wound back to before some of the edits, so that a scene file would lack them.
    pub has_later_edits: bool,
    /// The noun for each kind of tool use, in the order of first use.
    pub tools: Vec<&'static str>,
    /// Whether the tools changed the bodies. A grab or a gust only sets them moving.
    pub is_altered: bool,
}

impl Unsaved {
    pub fn is_any(&self) -> bool {
        self.has_edits || !self.tools.is_empty()
    }

    /// Whether only a `.muslin` file can keep all of this work.
    pub fn needs_timeline(&self) -> bool {
        self.has_later_edits || !self.tools.is_empty()
    }
}

/// The uses of tools on the first run's timeline, and then those that wait for a step to end.
fn tool_uses(player: &Player) -> impl Iterator<Item = (u64, &Action)> {
    let run = &player.runs[0];
    let waiting = run.requests.iter().filter_map(|request| match request {
        Request::Act(action) => Some((u64::MAX, action)),
        _ => None,
    });
    let done = run.timeline.inputs().iter().map(|(step, action)| (*step, action));
    done.chain(waiting).filter(|(_, action)| tool_noun(action).is_some())
}

impl Document {
    /// Describes the scene that the player has just opened from `path`.
    pub fn new(path: &Path, player: &Player) -> Self {
        let mut document = Self {
            path: path.into(),
            overrides: player.scene.overrides().to_vec(),
            is_outdated: false,
            watch: Watch::of(path, &player.scene),
            saved_script: Some(player.scene.script()),
            saved_uses: Vec::new(),
        };
        document.note_everything_saved(player);
        document
    }

    /// Call when the scene that is shown is the one in this file.
    pub fn note_scene_saved(&mut self, path: &Path, player: &Player) {
        self.path = path.into();
        self.overrides.clear();
        self.is_outdated = false;
        self.watch = Watch::of(path, &player.scene);
        self.saved_script = Some(player.scene.script());
    }

    pub fn note_everything_saved(&mut self, player: &Player) {
        self.saved_script = Some(sync::final_script(player));
        self.saved_uses = tool_uses(player).map(|(step, action)| (step, action.clone())).collect();
    }

    /// Call when the scene came from a copy of unsaved work, which is no file of the user's.
    #[cfg(all(feature = "web", target_arch = "wasm32"))]
    pub fn note_unsaved(&mut self, has_edits: bool) {
        self.saved_script.take_if(|_| has_edits);
        self.saved_uses.clear();
    }

    /// Call when the scene may name more files than it did.
    pub fn watch_meshes(&mut self, player: &Player) {
        self.watch.add(Watch::of(&self.path, &player.scene));
    }

    /// The file that Save may overwrite without asking.
    pub fn own_file(&self) -> Option<PathBuf> {
        Some(self.path.clone()).filter(|path| extension(path) == "toml" && !self.is_outdated)
    }

    pub fn unsaved(&self, player: &Player) -> Unsaved {
        let last = sync::final_script(player);
        let has_edits = self.saved_script.as_ref().is_none_or(|saved| !last.is_written_like(saved));
        let has_later_edits = has_edits && !last.is_written_like(&player.scene.script());
        let mut unsaved = Unsaved { has_edits, has_later_edits, tools: Vec::new(), is_altered: false };

        let mut saved = self.saved_uses.iter().map(|(step, action)| (*step, action));
        for (_, action) in tool_uses(player).skip_while(|&used| saved.next() == Some(used)) {
            unsaved.tools.extend(tool_noun(action).filter(|noun| !unsaved.tools.contains(noun)));
            unsaved.is_altered |= !matches!(action, Action::Grab { .. } | Action::Blow(_));
        }
        unsaved
    }
}
