//! Files: scenes as text, meshes, snapshots and exports.

#[cfg(feature = "cli")]
pub mod export;
pub mod files;
mod import;
pub mod scene;
pub mod snapshot;
