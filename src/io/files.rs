//! Finds and reads the files that a scene names, and compares paths.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::transfers::find_upload;
use crate::memory;
use crate::platform::IS_BROWSER;
use crate::text::{self, Decoded, cause, grouped};

const LARGEST_FILE: u64 = 8_000_000_000;
const LARGEST_STREAM: u64 = 250_000_000;

/// The bytes of each file, by its name as the scene writes it.
pub type Contents = BTreeMap<String, Arc<[u8]>>;

/// The files that a scene names. Each is read once and cached, so that a snapshot can store exactly the same bytes.
#[derive(Debug, Default)]
pub struct Files {
    folder: PathBuf,
    /// The names of the files that came out of a snapshot, and so may not exist on disk.
    packed: Vec<String>,
    /// The names of the packed files that were first stored in a version 1 snapshot, and are imported by its rules.
    pub from_version_1: BTreeSet<String>,
    contents: Mutex<Contents>,
}

impl Files {
    pub fn in_folder(folder: &Path) -> Self {
        Self { folder: folder.into(), ..Self::default() }
    }

    pub fn packed(contents: Contents, from_version_1: BTreeSet<String>) -> Self {
        let packed = contents.keys().cloned().collect();
        Self { packed, from_version_1, contents: contents.into(), ..Self::default() }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn is_packed(&self, name: &str) -> bool {
        self.packed.iter().any(|packed| packed == name)
    }

    /// Resolves a name against the scene's folder. A name written on Windows may have backslashes, and any letter case.
    pub fn path(&self, name: &str) -> PathBuf {
        let as_written = self.folder.join(name);
        if as_written.exists() {
            return as_written;
        }
        Path::new(&name.replace('\\', "/")).iter().fold(self.folder.clone(), |folder, part| {
            let wanted = part.to_string_lossy().to_lowercase();
            let entries = Path::new(".").join(&folder).read_dir().into_iter().flatten().flatten();
            let names = entries.map(|entry| entry.file_name());
            let alike = names.filter(|name| name.to_string_lossy().to_lowercase() == wanted).min();
            folder.join(alike.filter(|_| !folder.join(part).exists()).unwrap_or(part.into()))
        })
    }

    /// Reads a file, or returns its cached bytes. The error gives only the cause: the caller adds the file's name.
    pub fn read(&self, name: &str) -> Result<Arc<[u8]>, String> {
        if let Some(known) = self.contents().get(name) {
            return Ok(known.clone());
        }
        let bytes: Arc<[u8]> = read_bytes(&self.path(name))?.into();
        self.contents().insert(name.into(), bytes.clone());
        Ok(bytes)
    }

    /// Whether this file has been read, under whatever name.
    pub fn has_read(&self, path: &Path) -> bool {
        let is_it = |name: &String| !self.is_packed(name) && is_same_file(&self.path(name), path);
        self.contents().keys().any(is_it)
    }

    /// The files that have been read so far.
    pub fn contents(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Reads and decodes a text file. The error gives only the cause: the caller adds the file's name.
pub fn read_text(path: &Path) -> Result<Decoded, String> {
    text::from_bytes(&read_bytes(path)?)
}

pub fn is_file(path: &Path) -> bool {
    if IS_BROWSER { find_upload(path).is_some() } else { path.is_file() }
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>, String> {
    let missing = "the page has not been given this file; drop or choose it together with the file that names it";
    let bytes = if IS_BROWSER { find_upload(path).ok_or(missing)?.to_vec() } else { read_from_disk(path)? };
    if bytes.starts_with(b"version https://git-lfs") {
        return Err("this is a Git LFS pointer, not the file itself; fetch it with `git lfs pull`".into());
    }
    Ok(bytes)
}

fn read_from_disk(path: &Path) -> Result<Vec<u8>, String> {
    let about = path.metadata().map_err(|error| cause(&error))?;
    if about.len() > LARGEST_FILE {
        return Err(format!("the file has {} bytes, and the most is {}", grouped(about.len()), grouped(LARGEST_FILE)));
    }
    // The bytes are copied once, to be decoded or cached, so twice the file's size is needed.
    memory::require(about.len(), 2, "bytes of file")?;
    // A pipe or a device has no length, and may have no end.
    let mut bytes = Vec::with_capacity(about.len() as usize);
    let most = if about.is_file() { LARGEST_FILE } else { LARGEST_STREAM };
    std::fs::File::open(path)
        .and_then(|file| file.take(most + 1).read_to_end(&mut bytes))
        .map_err(|error| cause(&error))?;
    if bytes.len() as u64 > most {
        return Err(format!("it goes on past {}; write it to a file first", text::bytes(most as f64)));
    }
    Ok(bytes)
}

/// The file that a path means, if it was typed with backslashes or in the wrong letter case.
pub fn as_meant(path: &Path) -> PathBuf {
    path.to_str().map(|name| Files::default().path(name)).filter(|meant| meant.is_file()).unwrap_or(path.into())
}

pub fn is_same_file(one: &Path, other: &Path) -> bool {
    destination(one) == destination(other)
}

/// Where a path leads, through any symbolic links, whether or not there is a file there yet.
pub fn destination(path: &Path) -> PathBuf {
    /// Stops a cycle of symbolic links from being followed for ever.
    const MOST_LINKS: usize = 64;
    let follow = |link: &PathBuf| link.read_link().ok().map(|next| folder_of(link).join(next));
    let last = std::iter::successors(Some(path.into()), follow).take(MOST_LINKS).last().unwrap_or_default();
    let in_true_folder = || Some(folder_of(&last).canonicalize().ok()?.join(last.file_name()?));
    last.canonicalize().ok().or_else(in_true_folder).unwrap_or(last)
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

/// A path's extension in lower case, or an empty string if it has none.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Resolves `name`, which is written inside `file`, against the folder of `file`.
pub fn beside(file: &str, name: &str) -> String {
    let folder = file.rfind(['/', '\\']).filter(|_| !Path::new(name).is_absolute()).map_or("", |end| &file[..=end]);
    format!("{folder}{name}")
}
