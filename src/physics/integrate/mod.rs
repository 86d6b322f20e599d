//! Time integration: the integrators, and a whole substep of a particle against gravity, colliders and the air.
pub mod cpu;
mod finish;
pub mod gpu;
pub mod kernel;
mod reference;
mod stages;
pub mod surroundings;
#[cfg(test)]
mod tests;
