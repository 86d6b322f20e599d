//! The running simulations: stepping, drawing and restoring them. Nothing here knows of the views or of commands.

pub mod checkpoint;
mod crossings;
pub mod drawing;
mod dressing;
mod exact;
mod factory;
mod player;
mod run;
mod settings;
pub mod stepping;
pub mod sync;
mod trail;

pub use checkpoint::Checkpoint;
pub use factory::{RunFactory, Setup};
pub use player::{Player, ViewState, wants_exact};
pub use run::{FrameRecord, Request, Run};
pub use settings::{RunSettings, SOLVER, Twin, label};
pub use trail::{Trail, Waypoint};
