//! The state behind the File menu: the scene's own file, the file dialog, and exports.

mod dialog;
mod document;
mod export;
mod import;
mod watch;

pub use dialog::{FileDialog, FilePurpose};
pub use document::{Document, Unsaved};
pub use export::{EXPORT_FOLDER, Export, ExportOptions};
pub use import::{Import, Role, UNITS, name_from};
