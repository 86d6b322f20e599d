//! Notices that a scene's files have changed on disk. It polls, which is cheap and works on every file system.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use web_time::Instant;

use crate::io::scene::Scene;
use crate::io::snapshot::Archive;

const POLL_INTERVAL: Duration = Duration::from_millis(150);

/// Each file's time of modification and length.
type Stamps = BTreeMap<PathBuf, Option<(SystemTime, u64)>>;

pub struct Watch {
    known: Stamps,
    last_poll: (Instant, Stamps),
}

fn stamps(paths: impl Iterator<Item = PathBuf>) -> Stamps {
    let stamp = |path: &Path| path.metadata().and_then(|about| Ok((about.modified()?, about.len()))).ok();
    paths.map(|path| (path.clone(), stamp(&path))).collect()
}

impl Watch {
    /// Watches a scene's file and meshes. `path` may be a built-in scene's name, and then nothing is watched.
    pub fn of(path: &Path, scene: &Scene) -> Self {
        let files = scene.files();
        let contents = files.contents();
        let paths = contents.keys().map(|name| files.path(name)).chain([path.into()]);
        let is_scene_file = path.is_file() && !Archive::is_named_by(path);
        Self { known: stamps(paths.filter(|_| is_scene_file)), last_poll: (Instant::now(), Stamps::new()) }
    }

    /// Watches the other's files too. One that is already watched keeps its stamp.
    pub fn add(&mut self, other: Self) {
        self.known = other.known.into_iter().chain(self.known.clone()).collect();
    }

    /// A change counts once two polls in a row have seen it, since an editor may write in pieces.
    pub fn has_changed(&mut self) -> bool {
        if self.last_poll.0.elapsed() < POLL_INTERVAL {
            return false;
        }
        let now = stamps(self.known.keys().cloned());
        let has_held = std::mem::replace(&mut self.last_poll, (Instant::now(), now.clone())).1 == now;
        has_held && std::mem::replace(&mut self.known, now) != self.known
    }
}
