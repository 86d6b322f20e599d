//! Writes files atomically: each goes to a temporary draft, which is renamed when it is complete.

use std::collections::BTreeSet;
use std::fs::{File, Metadata};
use std::io::{BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempPath;

use crate::error::{Error, Result};
use crate::io::files::{destination, folder_of};
use crate::io::transfers::Download;
use crate::platform::IS_BROWSER;
use crate::text::cause;

/// A file being written, which appears whole or not at all. Any older file is untouched until this one is finished.
pub struct Output {
    path: PathBuf,
    writer: BufWriter<Sink>,
}

enum Sink {
    Disk(File, Temporary),
    Browser(Download),
}

/// A complete output that has yet to be put in place. Dropping it deletes it.
pub(super) struct Draft {
    path: PathBuf,
    contents: Contents,
}

enum Contents {
    Disk(Temporary),
    Browser(Download),
}

/// An output's temporary file, until it is renamed into place.
struct Temporary {
    /// The output's path with symbolic links followed, so that writing to a link does not replace the link.
    target: PathBuf,
    location: TempPath,
    _listed: Listed,
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        match self {
            Self::Disk(file, _) => file.write(bytes),
            Self::Browser(download) => download.write(bytes),
        }
    }

    /// Neither has a buffer of its own.
    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// Held while several files change together.
static CHANGING: Mutex<()> = Mutex::new(());

/// Keeps a draft's path in the set that [`Output::abandon_all`] deletes, until this is dropped.
struct Listed(PathBuf);

fn unfinished() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    static DRAFTS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Drop for Listed {
    fn drop(&mut self) {
        unfinished().remove(&self.0);
    }
}

impl Output {
    pub fn create(path: &Path) -> Result<Self> {
        if IS_BROWSER {
            return Ok(Self { path: path.into(), writer: BufWriter::new(Sink::Browser(Download::new())) });
        }
        let older = replaceable(path)?;
        let target = destination(path);
        let mut drafts = unfinished();
        // `File::create_new` gives the usual permissions. tempfile's default would let only the owner read the file.
        let made = tempfile::Builder::new().prefix(".muslin-").make_in(folder_of(&target), |at| File::create_new(at));
        let made = made.map_err(|error| refusal(path, &format!("{}; check its folder", cause(&error))))?;
        let (file, location) = made.into_parts();
        // A failure is ignored, since some file systems have no permissions.
        older.map(|older| file.set_permissions(older.permissions()));
        drafts.insert(location.to_path_buf());
        let temporary = Temporary { target, _listed: Listed(location.to_path_buf()), location };
        Ok(Self { path: path.into(), writer: BufWriter::new(Sink::Disk(file, temporary)) })
    }

    /// Deletes every draft and calls `end`, for a process that must exit at once. No draft can be created in between.
    pub fn abandon_all(end: impl FnOnce()) {
        let _changing = CHANGING.lock();
        let drafts = unfinished();
        drafts.iter().for_each(|draft| drop(std::fs::remove_file(draft)));
        end();
    }

    /// Makes [`Output::abandon_all`] wait for a change to several files, so that it is not left half done.
    pub(super) fn without_interruption<T>(change: impl FnOnce() -> T) -> T {
        let _changing = CHANGING.lock();
        change()
    }

    /// Lets `write!` and `writeln!` write to an output, with errors that name its path.
    pub fn write_fmt(&mut self, text: std::fmt::Arguments) -> Result<()> {
        self.writer.write_fmt(text).map_err(|error| failed(&self.path, &error))
    }

    pub fn write_all(&mut self, bytes: &[u8]) -> Result<()> {
        self.writer.write_all(bytes).map_err(|error| failed(&self.path, &error))
    }

    /// Calls `write` for the rest of the contents, and then finishes the file.
    pub fn finish_with(mut self, write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>) -> Result<()> {
        write(&mut self.writer).map_err(|error| failed(&self.path, &error))?;
        self.finish()
    }

    /// Adds this file's path to an output error that arose while its contents were being prepared.
    pub(super) fn blame(&self, error: Error) -> Error {
        if let Error::Output(cause) = error { refusal(&self.path, &cause) } else { error }
    }

    /// Writes a complete file in one call.
    pub fn whole(path: &Path, bytes: &[u8]) -> Result<()> {
        Self::create(path)?.finish_with(|out| out.write_all(bytes))
    }

    pub fn finish(self) -> Result<()> {
        self.close()?.publish()
    }

    pub(super) fn close(self) -> Result<Draft> {
        let contents = match self.writer.into_inner().map_err(|error| failed(&self.path, error.error()))? {
            Sink::Disk(file, temporary) => {
                // Some file systems report a full disk only when the file is synced.
                file.sync_data().map_err(|error| failed(&self.path, &error))?;
                Contents::Disk(temporary)
            }
            Sink::Browser(download) => Contents::Browser(download),
        };
        Ok(Draft { path: self.path, contents })
    }
}

impl Draft {
    /// The path at which a draft on disk can be read until it is published.
    pub fn location(&self) -> &Path {
        match &self.contents {
            Contents::Disk(temporary) => &temporary.location,
            Contents::Browser(_) => &self.path,
        }
    }

    /// Renames the draft to its final path, replacing any older file.
    pub fn publish(self) -> Result<()> {
        match self.contents {
            Contents::Disk(Temporary { target, location, _listed }) => {
                location.persist(target).map_err(|error| failed(&self.path, &error.error))?
            }
            Contents::Browser(download) => download.publish(self.path),
        }
        Ok(())
    }
}

/// The metadata of the file now at `path`, if there is one. Fails if the path cannot be written as a plain file.
pub(super) fn replaceable(path: &Path) -> Result<Option<Metadata>> {
    match path.metadata() {
        Ok(older) if older.is_dir() => Err(refusal(path, "it is a folder")),
        Ok(older) if !older.is_file() => Err(refusal(path, "it is a pipe or a device; name a plain file")),
        Ok(older) if older.permissions().readonly() => Err(refusal(path, "it is read-only")),
        Ok(older) => Ok(Some(older)),
        Err(_) if path.to_string_lossy().ends_with(std::path::is_separator) => Err(refusal(path, "it names a folder")),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(failed(path, &error)),
    }
}

pub(super) fn failed(path: &Path, error: &std::io::Error) -> Error {
    refusal(path, &cause(error))
}

pub(super) fn refusal(path: &Path, why: &str) -> Error {
    Error::Output(format!("cannot write {}: {why}", path.display()))
}
