//! The sandbox's tools, actions and timeline. This module is a client of the engine, as a game would be.

mod action;
mod cut;
mod hand;
mod rebuild;
mod session;
#[cfg(test)]
mod tests;
mod timeline;

pub use self::session::Session;
pub use self::timeline::{Timeline, model_of};
