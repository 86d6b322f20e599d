//! The state behind the File menu: the scene's own file, the file dialog, and exports.

pub mod dialog;
pub mod document;
pub mod export;
mod watch;
