//! The views. Each reads the state and pushes commands, and none changes the state itself.

mod annotations;
mod benchmark;
pub mod charts;
mod clips;
mod controls;
pub mod export;
mod field;
pub mod file_dialog;
pub mod gallery;
mod gizmo;
pub mod help;
pub mod import;
pub mod inspector;
pub mod menu;
pub mod notice;
pub mod outline;
pub mod panel;
mod plot;
pub mod scene;
pub mod timeline;
pub mod toolbar;
mod warnings;
mod widgets;
