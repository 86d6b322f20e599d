//! The GPU program and buffer for wind zones.

use super::MOST_WIND_ZONES;
use crate::compute::device::layout::shader_structs;
use crate::compute::device::shader::wgsl;
use crate::compute::device::{Buffers, Gpu};
use crate::error::Result;
use crate::solver::gpu::layouts::narrow;
use crate::solver::gpu::programs::Program;

pub const APPLY_WIND_ZONE: Program =
    Program::new("apply_wind_zone", wgsl!["solver/body", "wind_zone/kernel", "wind_zone/pass"]);

shader_structs! {
    Zone { through: [f32; 3], speed: f32, axis: [f32; 3], radius: f32, key: u32, padding: [u32; 3] }
}

pub fn buffers(gpu: &Gpu) -> Result<Buffers> {
    Ok([("zones", gpu.storage::<Zone>("wind zones", MOST_WIND_ZONES)?)].into())
}

pub fn write(gpu: &Gpu, buffers: &Buffers, zones: &[super::Zone]) {
    let each = zones.iter().map(|zone| Zone {
        through: narrow(zone.through),
        speed: zone.speed as f32,
        axis: narrow(zone.axis),
        radius: zone.radius as f32,
        key: zone.key,
        padding: [0; 3],
    });
    gpu.write(&buffers["zones"], 0, &Vec::from_iter(each));
}
