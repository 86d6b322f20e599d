//! Waiting and background work, which a browser does without threads.

#[cfg(all(feature = "web", target_arch = "wasm32"))]
mod browser;
#[cfg(not(all(feature = "web", target_arch = "wasm32")))]
mod native;

#[cfg(all(feature = "web", target_arch = "wasm32"))]
pub use self::browser::{block_on, spawn, yield_now};
#[cfg(not(all(feature = "web", target_arch = "wasm32")))]
pub use self::native::{block_on, spawn, yield_now};

/// Whether this is the sandbox's build for a browser. Code asks this where it can, so that both sides always compile.
pub const IS_BROWSER: bool = cfg!(all(feature = "web", target_arch = "wasm32"));
