//! Tests from outside the crate, in one binary so that wgpu is linked once.

#![expect(clippy::unwrap_used, reason = "a test's helpers fail as the test does")]

mod cloth;
mod colliders;
mod commands;
mod conservation;
mod coupling;
mod crossings;
mod crowds;
mod dressing;
mod driving;
mod dust;
mod exports;
mod fabrics;
mod figures;
mod files;
mod following;
mod game;
mod grains;
mod integrators;
mod joints;
mod keeping;
mod layers;
mod library;
mod liquid;
mod loading;
mod manual;
#[cfg(target_os = "linux")]
mod memory;
mod meshes;
mod mistakes;
mod obstacles;
mod options;
mod outputs;
mod painted;
mod particles;
mod patterns;
mod properties;
mod rigid;
mod seams;
mod sequences;
mod shrinking;
mod starts;
mod substeps;
mod support;
mod thin_cloth;
#[cfg(unix)]
mod video;
mod weave;
#[cfg(all(target_os = "linux", feature = "window"))]
mod window;
