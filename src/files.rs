//! The files that a scene names. Each is read once and kept, so that a snapshot can hold the very bytes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::text;

/// By name, as the scene writes it.
pub type Contents = BTreeMap<String, Arc<[u8]>>;

#[derive(Debug, Default)]
pub struct Files {
    folder: PathBuf,
    /// The names of those that came out of a snapshot, and may be on no disk.
    packed: Vec<String>,
    contents: Mutex<Contents>,
}

impl Files {
    pub fn in_folder(folder: &Path) -> Self {
        Self { folder: folder.into(), ..Self::default() }
    }

    pub fn packed(contents: Contents) -> Self {
        Self { packed: contents.keys().cloned().collect(), contents: contents.into(), ..Self::default() }
    }

    pub fn is_packed(&self, name: &str) -> bool {
        self.packed.iter().any(|packed| packed == name)
    }

    /// A name that was written on Windows may have backslashes, and any letter case.
    pub fn path(&self, name: &str) -> PathBuf {
        let as_written = self.folder.join(name);
        if as_written.exists() {
            return as_written;
        }
        Path::new(&name.replace('\\', "/")).iter().fold(self.folder.clone(), |folder, part| {
            let wanted = part.to_string_lossy().to_lowercase();
            let names =
                Path::new(".").join(&folder).read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
            let alike = names.filter(|name| name.to_string_lossy().to_lowercase() == wanted).min();
            folder.join(alike.filter(|_| !folder.join(part).exists()).unwrap_or(part.into()))
        })
    }

    /// The error is the cause alone.
    pub fn read(&self, name: &str) -> Result<Arc<[u8]>, String> {
        if let Some(known) = self.contents().get(name) {
            return Ok(known.clone());
        }
        let bytes: Arc<[u8]> = text::read_bytes(&self.path(name))?.into();
        self.contents().insert(name.into(), bytes.clone());
        Ok(bytes)
    }

    /// Whether this file has been read, under whatever name.
    pub fn has_read(&self, path: &Path) -> bool {
        let is_it = |name: &String| !self.is_packed(name) && is_same_file(&self.path(name), path);
        self.contents().keys().any(is_it)
    }

    /// Those that have been read so far.
    pub fn contents(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn is_same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}

/// In lower case, and empty if there is none.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The name of a file that another one names.
pub fn beside(file: &str, name: &str) -> String {
    let folder = file.rfind(['/', '\\']).filter(|_| !Path::new(name).is_absolute()).map_or("", |end| &file[..=end]);
    format!("{folder}{name}")
}

#[cfg(test)]
impl Files {
    pub fn for_tests(name: &str, bytes: &[u8]) -> Self {
        Self { contents: Contents::from([(name.into(), bytes.into())]).into(), ..Self::default() }
    }
}
