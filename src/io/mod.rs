//! Files: scenes as text, meshes, snapshots and exports.

#[cfg(feature = "render")]
pub mod export;
pub mod files;
mod import;
pub mod scene;
pub mod snapshot;
#[allow(dead_code, reason = "only a browser adds uploads and takes downloads")]
pub mod transfers;
