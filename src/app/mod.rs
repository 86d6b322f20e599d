//! The sandbox's interface, in a window or in a browser. Only this module knows winit and egui.
//!
//! State flows down and commands flow up: `frame` passes the `state` to the `views`, which push `command`s, and
//! `update` applies those. `window` and `browser` each feed events to a `screen`. No file here imports one that imports
//! it, directly or through others.

mod benchmark;
#[cfg(all(feature = "web", target_arch = "wasm32"))]
mod browser;
mod command;
mod convergence;
mod files;
mod frame;
mod gizmo;
mod history;
mod job;
mod layout;
#[cfg(any(test, all(feature = "web", target_arch = "wasm32")))]
mod link;
mod playback;
mod screen;
mod state;
mod surface;
#[cfg(test)]
mod tests;
mod theme;
mod tools;
mod update;
mod viewport;
mod views;
#[cfg(feature = "window")]
mod window;

pub use self::state::Launch;
#[cfg(feature = "window")]
pub use self::window::Display;
