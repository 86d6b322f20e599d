//! What backends are made of, with no physics: SIMD and threads; and the device, with its buffers and pipelines.
pub mod device;
pub mod lookahead;
pub mod simd;
pub mod threads;
pub mod vector;
