use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::error::{Error, Result};
use crate::text::cause;

/// A file that appears whole or not at all. Until it is finished, an older one of its name is untouched.
pub struct Output {
    path: PathBuf,
    draft: BufWriter<NamedTempFile>,
}

impl Output {
    pub fn create(path: &Path) -> Result<Self> {
        if path.is_dir() {
            return Err(Error::Output(format!("cannot write {}: it is a folder", path.display())));
        }
        let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        // Opened as any new file is: the crate's own way would leave it readable by its owner alone.
        let draft =
            tempfile::Builder::new().prefix(".muslin-").make_in(folder, |draft| std::fs::File::create_new(draft));
        let draft = draft.map_err(|error| {
            Error::Output(format!("cannot write {}: {}; check its folder", path.display(), cause(&error)))
        })?;
        Ok(Self { path: path.into(), draft: BufWriter::new(draft) })
    }

    /// For `write!`.
    pub fn write_fmt(&mut self, text: std::fmt::Arguments) -> Result<()> {
        self.draft.write_fmt(text).map_err(|error| failed(&self.path, &error))
    }

    pub fn write_all(&mut self, bytes: &[u8]) -> Result<()> {
        self.draft.write_all(bytes).map_err(|error| failed(&self.path, &error))
    }

    /// A failure on the way to it is one to write it.
    pub(super) fn blame(&self, error: Error) -> Error {
        if let Error::Output(cause) = error {
            Error::Output(format!("cannot write {}: {cause}", self.path.display()))
        } else {
            error
        }
    }

    /// The whole of a file at once.
    pub fn whole(path: &Path, bytes: &[u8]) -> Result<()> {
        let mut output = Self::create(path)?;
        output.write_all(bytes).and_then(|()| output.finish())
    }

    pub fn finish(self) -> Result<()> {
        let draft = self.draft.into_inner().map_err(|error| failed(&self.path, error.error()))?;
        // Some file systems own up to a full disk only here.
        draft.as_file().sync_data().map_err(|error| failed(&self.path, &error))?;
        draft.persist(&self.path).map(drop).map_err(|error| failed(&self.path, &error.error))
    }
}

fn failed(path: &Path, error: &std::io::Error) -> Error {
    Error::Output(format!("cannot write {}: {}", path.display(), cause(error)))
}
