//! The running simulations: stepping, drawing and restoring them. Nothing here knows of the views or of commands.

pub mod checkpoint;
pub mod drawing;
pub mod exact;
pub mod factory;
pub mod player;
pub mod run;
pub mod settings;
pub mod stepping;
pub mod sync;
pub mod trail;
pub mod twin;
