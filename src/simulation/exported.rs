//! The public items of the library that a game uses.

pub use wgpu;
