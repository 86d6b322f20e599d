//! The state of a request for a file: through the system's dialog, or a built-in one where the desktop has none.

use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use web_time::Instant;

use super::export::ExportOptions;
use crate::app::job::Job;
use crate::io::files::extension;

const MESHES: [&str; 5] = ["obj", "ply", "stl", "gltf", "glb"];

#[derive(Clone, Copy, Default)]
pub enum FilePurpose {
    #[default]
    Open,
    Import,
    SaveScene,
    SaveEverything,
    Export(ExportOptions),
}

#[derive(Clone, Default)]
pub struct FileDialog {
    pub purpose: FilePurpose,
    /// The system's dialog, unless the built-in one is in use.
    pub system: Option<Arc<SystemDialog>>,
    pub folder: PathBuf,
    /// The folder's entries: whether each is a file, and its name.
    pub listing: Vec<(bool, String)>,
    pub name: String,
    /// Whether the name's field is to take the focus, with the name selected so that typing replaces it.
    pub wants_focus: bool,
    /// The file that Enter has been pressed for once. It takes a second press to replace it.
    pub warned_of: Option<PathBuf>,
}

/// The system's dialog. It ends with the chosen path, and how long it was open.
type SystemDialog = Job<(Option<PathBuf>, Duration)>;

impl FilePurpose {
    /// The dialog's title, the word on its button, and the extensions that it accepts.
    pub fn wording(self) -> (&'static str, &'static str, Vec<&'static str>) {
        match self {
            Self::Open => ("Open a scene, a snapshot or a mesh", "Open", [&["toml", "muslin"][..], &MESHES].concat()),
            Self::Import => {
                ("Import a figure, a garment or a cache", "Import", [&MESHES[..], &["json", "pc2"]].concat())
            }
            Self::SaveScene => ("Save the scene", "Save", vec!["toml"]),
            Self::SaveEverything => ("Save everything", "Save", vec!["muslin"]),
            Self::Export(options) => ("Export", "Export", vec![options.format]),
        }
    }

    pub fn writes(self) -> bool {
        !matches!(self, Self::Open | Self::Import)
    }

    pub fn suggested_name(self, stem: &str) -> String {
        if self.writes() { format!("{stem}.{}", self.wording().2[0]) } else { String::new() }
    }

    /// Adds the format's extension to a path that is to be written and lacks it.
    pub fn complete(self, path: PathBuf) -> PathBuf {
        let format = self.wording().2[0];
        if self.writes() && extension(&path) != format { path.with_added_extension(format) } else { path }
    }
}

impl FileDialog {
    pub fn open(purpose: FilePurpose, folder: &Path, stem: &str, asks_system: bool) -> Self {
        let mut dialog = Self { purpose, name: purpose.suggested_name(stem), wants_focus: true, ..Self::default() };
        dialog.enter(folder);
        dialog.system = asks_system.then(|| dialog.ask_system()).flatten();
        dialog
    }

    #[cfg(feature = "window")]
    fn ask_system(&self) -> Option<Arc<SystemDialog>> {
        let (title, _, formats) = self.purpose.wording();
        let asking = rfd::AsyncFileDialog::new()
            .set_title(title)
            .add_filter(formats.join(", "), &formats)
            .set_directory(&self.folder);
        // macOS requires the dialog to be opened from the main thread.
        let answer: Pin<Box<dyn Future<Output = _> + Send>> = if self.purpose.writes() {
            Box::pin(asking.set_file_name(&self.name).save_file())
        } else {
            Box::pin(asking.pick_file())
        };
        let start = Instant::now();
        Some(Job::start(1, move |_| Ok((pollster::block_on(answer).map(PathBuf::from), start.elapsed()))).into())
    }

    #[cfg(not(feature = "window"))]
    fn ask_system(&self) -> Option<Arc<SystemDialog>> {
        None
    }

    pub fn enter(&mut self, folder: &Path) {
        self.folder = folder.canonicalize().unwrap_or(folder.into());
        let paths = self.folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let formats = self.purpose.wording().2;
        let wanted = paths.filter(|path| path.is_dir() || formats.contains(&extension(path).as_str()));
        let named = wanted.map(|path| (!path.is_dir(), path.file_name().unwrap_or_default().display().to_string()));
        self.listing = named
            .filter(|(_, name)| !name.starts_with('.'))
            .chain(self.folder.parent().map(|_| (false, "..".into())))
            .collect();
        self.listing.sort_by_key(|(is_file, name)| (*is_file, name.to_lowercase()));
    }
}
