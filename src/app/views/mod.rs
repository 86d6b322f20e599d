//! The views. Each reads the state and pushes commands, and none changes the state itself.

mod annotations;
pub mod charts;
mod controls;
pub mod export;
mod field;
pub mod file_dialog;
pub mod gallery;
pub mod inspector;
pub mod menu;
pub mod notice;
mod outline;
pub mod panel;
pub mod scene;
pub mod timeline;
mod widgets;
