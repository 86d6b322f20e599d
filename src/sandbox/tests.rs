//! Tests of the sandbox's actions and of its timeline.

mod hands;
mod timeline;
