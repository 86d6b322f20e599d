//! Timing on the device's own clock.

use super::{Gpu, Readback};
use crate::error::Result;

pub struct Stopwatch {
    stamps: wgpu::QuerySet,
    count: u32,
}

impl Stopwatch {
    /// None on a device that has no timestamps.
    pub fn new(gpu: &Gpu, laps: usize) -> Option<Self> {
        let count = 2 * laps as u32;
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count };
        let has_stamps = gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        has_stamps.then(|| Self { stamps: gpu.device.create_query_set(&descriptor), count })
    }

    pub fn lap<'a>(&self, encoder: &'a mut wgpu::CommandEncoder, lap: usize) -> wgpu::ComputePass<'a> {
        let stamps = wgpu::ComputePassTimestampWrites {
            query_set: &self.stamps,
            beginning_of_pass_write_index: Some(2 * lap as u32),
            end_of_pass_write_index: Some(2 * lap as u32 + 1),
        };
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes: Some(stamps) })
    }

    /// Submits the work, waits for it, and gives each lap's seconds.
    pub fn finish(self, gpu: &Gpu, mut encoder: wgpu::CommandEncoder) -> Result<Vec<f64>> {
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        let resolved = gpu.buffer("timestamps", u64::from(self.count * wgpu::QUERY_SIZE), usage);
        encoder.resolve_query_set(&self.stamps, 0..self.count, &resolved, 0);
        let laps: Vec<[u64; 2]> = Readback::start(gpu, encoder, &resolved, 0, resolved.size()).finish(gpu)?;
        let tick = f64::from(gpu.queue.get_timestamp_period()) * 1e-9;
        Ok(laps.iter().map(|[start, end]| end.saturating_sub(*start) as f64 * tick).collect())
    }
}
