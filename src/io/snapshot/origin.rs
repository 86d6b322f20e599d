//! Finds which files on disk a scene was made from, so that no output overwrites one.

use std::path::{Path, PathBuf};

use super::Archive;
use crate::io::files::{Files, destination, folder_of, is_same_file};
use crate::io::scene::Scene;

/// Where a scene that came out of a snapshot was first loaded from.
#[derive(Clone, Debug)]
pub struct Origin {
    /// The scene's path as it was given then, which may be relative to another folder.
    pub scene: String,
    pub snapshot: PathBuf,
}

impl Origin {
    /// The scene's file, if it can still be found from the current folder or from the snapshot's.
    fn scene_file(&self) -> Option<PathBuf> {
        let scene = Path::new(&self.scene);
        let folder = folder_of(&self.snapshot);
        let places = [scene.into(), folder.join(scene), folder.join(scene.file_name()?)];
        places.into_iter().find(|place| place.is_file() && !Archive::is_named_by(place))
    }
}

impl Scene {
    /// Whether `path` is the scene's own file or one that it has read, now or before it was saved in a snapshot.
    pub(crate) fn is_made_from(&self, path: &Path) -> bool {
        let is_own_file = !Archive::is_named_by(path) && is_same_file(Path::new(self.name()), path);
        path.is_file() && (is_own_file || self.files().has_read(path) || self.was_made_from(path))
    }

    /// Whether the snapshot's original scene used `path`. A snapshot stores its meshes' names and bytes: the names
    /// identify a mesh that has been edited since, and the bytes identify one whose scene file has gone.
    fn was_made_from(&self, path: &Path) -> bool {
        let Some(origin) = &self.source.origin else { return false };
        let contents = self.files().contents();
        let is_where_it_was = origin.scene_file().is_some_and(|scene| {
            let beside = Files::in_folder(folder_of(&scene));
            is_same_file(&scene, path) || contents.keys().any(|name| is_same_file(&beside.path(name), path))
        });
        let file_name = destination(path).file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let mut namesakes =
            contents.iter().filter(|(name, _)| name.to_lowercase().rsplit(['/', '\\']).next() == Some(&file_name));
        is_where_it_was || namesakes.any(|(_, bytes)| std::fs::read(path).is_ok_and(|found| found == bytes[..]))
    }
}
