//! What stands in for a disk in a browser: the files that the user has given the page, and those to be downloaded.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::text::bytes;

/// The most bytes of one file that comes in, and of all that wait to go out. Each is held in memory several times over.
pub const LARGEST_TRANSFER: usize = 250_000_000;

static UPLOADS: Mutex<BTreeMap<String, Arc<[u8]>>> = Mutex::new(BTreeMap::new());
static DOWNLOADS: Mutex<Vec<(PathBuf, Vec<u8>)>> = Mutex::new(Vec::new());

fn lock<T>(files: &Mutex<T>) -> MutexGuard<'_, T> {
    files.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A page is not told a file's folder, so a path stands for the latest upload with its last name, in any letter case.
fn upload_key(path: &Path) -> String {
    path.to_string_lossy().rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase()
}

pub fn add_upload(path: &Path, contents: Arc<[u8]>) {
    lock(&UPLOADS).insert(upload_key(path), contents);
}

pub fn find_upload(path: &Path) -> Option<Arc<[u8]>> {
    lock(&UPLOADS).get(&upload_key(path)).cloned()
}

pub fn too_large_to_download() -> io::Error {
    let most = bytes(LARGEST_TRANSFER as f64);
    io::Error::other(format!("a download holds at most {most}; choose fewer frames, or use the desktop program"))
}

/// A file that is being written for download.
pub struct Download {
    contents: Vec<u8>,
    room: usize,
}

impl Download {
    pub fn new() -> Self {
        let waiting = lock(&DOWNLOADS).iter().map(|(_, contents)| contents.len()).sum();
        Self { contents: Vec::new(), room: LARGEST_TRANSFER.saturating_sub(waiting) }
    }

    pub fn publish(self, path: PathBuf) {
        lock(&DOWNLOADS).push((path, self.contents));
    }
}

impl Write for Download {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.room = self.room.checked_sub(bytes.len()).ok_or_else(too_large_to_download)?;
        self.contents.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Takes the finished downloads whose paths are wanted, in the order in which they were written.
pub fn take_downloads(is_wanted: impl Fn(&Path) -> bool) -> Vec<(PathBuf, Vec<u8>)> {
    lock(&DOWNLOADS).extract_if(.., |(path, _)| is_wanted(path)).collect()
}
