//! What backends are built from, with no physics: SIMD, threads, and the GPU device with its buffers and pipelines.
pub mod device;
pub mod lookahead;
pub mod simd;
pub mod threads;
pub mod vector;
