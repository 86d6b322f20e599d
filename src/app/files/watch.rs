//! Notices that a scene's files have changed on disk. It polls, which is cheap and works on every file system.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use crate::io::scene::Scene;
use crate::io::snapshot::Archive;

const POLL_INTERVAL: Duration = Duration::from_millis(150);

/// Each file's time of modification and length.
type Stamps = Vec<Option<(SystemTime, u64)>>;

pub struct Watch {
    paths: Vec<PathBuf>,
    known: Stamps,
    last_poll: (Instant, Stamps),
}

fn stamps(paths: &[PathBuf]) -> Stamps {
    paths.iter().map(|path| path.metadata().and_then(|about| Ok((about.modified()?, about.len()))).ok()).collect()
}

impl Watch {
    /// Watches a scene's file and meshes. `path` may be a built-in scene's name, and then nothing is watched.
    pub fn of(path: &Path, scene: &Scene) -> Self {
        let meshes = Vec::from_iter(scene.files().contents().keys().map(|name| scene.files().path(name)));
        let is_scene_file = path.is_file() && !Archive::is_named_by(path);
        let paths = Vec::from_iter(meshes.into_iter().chain([path.into()]).filter(|_| is_scene_file));
        Self { known: stamps(&paths), last_poll: (Instant::now(), Stamps::new()), paths }
    }

    pub fn add(&mut self, other: Self) {
        for (path, stamp) in other.paths.into_iter().zip(other.known) {
            if !self.paths.contains(&path) {
                self.paths.push(path);
                self.known.push(stamp);
            }
        }
    }

    /// A change counts once two polls in a row have seen it, since an editor may write in pieces.
    pub fn has_changed(&mut self) -> bool {
        if self.last_poll.0.elapsed() < POLL_INTERVAL {
            return false;
        }
        let now = stamps(&self.paths);
        let has_held = std::mem::replace(&mut self.last_poll, (Instant::now(), now.clone())).1 == now;
        has_held && std::mem::replace(&mut self.known, now) != self.known
    }
}
