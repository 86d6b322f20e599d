//! Noticing that a scene's files have changed on disk. Looking is cheap, and works on every file system.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use crate::io::scene::Scene;
use crate::io::snapshot::Archive;

const BETWEEN_LOOKS: Duration = Duration::from_millis(150);

/// When each was written, and its length.
type Stamps = Vec<Option<(SystemTime, u64)>>;

pub struct Watch {
    paths: Vec<PathBuf>,
    known: Stamps,
    last_look: (Instant, Stamps),
}

fn stamps(paths: &[PathBuf]) -> Stamps {
    paths.iter().map(|path| path.metadata().and_then(|about| Ok((about.modified()?, about.len()))).ok()).collect()
}

impl Watch {
    /// `path` is what the scene was loaded by, which may be no file.
    pub fn of(path: &Path, scene: &Scene) -> Self {
        let meshes = Vec::from_iter(scene.files().contents().keys().map(|name| scene.files().path(name)));
        let paths = Vec::from_iter(
            meshes.into_iter().chain([path.into()]).filter(|_| path.is_file() && !Archive::is_named_by(path)),
        );
        Self { known: stamps(&paths), last_look: (Instant::now(), Stamps::new()), paths }
    }

    pub fn add(&mut self, other: Self) {
        for (path, stamp) in other.paths.into_iter().zip(other.known) {
            if !self.paths.contains(&path) {
                self.paths.push(path);
                self.known.push(stamp);
            }
        }
    }

    /// A change counts once it has held for two looks, since an editor may write in pieces.
    pub fn has_changed(&mut self) -> bool {
        if self.last_look.0.elapsed() < BETWEEN_LOOKS {
            return false;
        }
        let now = stamps(&self.paths);
        let has_held = std::mem::replace(&mut self.last_look, (Instant::now(), now.clone())).1 == now;
        has_held && std::mem::replace(&mut self.known, now) != self.known
    }
}
