//! Timing on the device's own clock.

use std::sync::atomic::Ordering;

use super::{Gpu, Pending, Stall};
use crate::error::Result;

/// Times a series of compute passes, called laps, with timestamp queries.
pub struct Stopwatch {
    /// None if the device has no clock.
    stamps: Option<wgpu::QuerySet>,
    resolved: wgpu::Buffer,
    count: u32,
}

impl Gpu {
    /// Whether the device has a clock, and no reading of it has yet been wrong.
    pub fn has_timestamps(&self) -> bool {
        self.device.features().contains(wgpu::Features::TIMESTAMP_QUERY)
            && !self.clock_has_failed.load(Ordering::Relaxed)
    }
}

impl Stopwatch {
    pub fn new(gpu: &Gpu, laps: usize) -> Self {
        let count = 2 * laps as u32;
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count };
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        let resolved = gpu.buffer("timestamps", u64::from(count * wgpu::QUERY_SIZE), usage);
        gpu.stalls.note(Stall::Allocation);
        Self { stamps: gpu.has_timestamps().then(|| gpu.device.create_query_set(&descriptor)), resolved, count }
    }

    pub fn lap<'a>(&self, encoder: &'a mut wgpu::CommandEncoder, lap: usize) -> wgpu::ComputePass<'a> {
        let timestamp_writes = self.stamps.as_ref().map(|query_set| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(2 * lap as u32),
            end_of_pass_write_index: Some(2 * lap as u32 + 1),
        });
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes })
    }

    /// Submits the work, and asks for each lap's seconds. There are none if any timestamp is wrong or missing.
    pub fn request(&self, gpu: &Gpu, mut encoder: wgpu::CommandEncoder) -> Pending<Option<Vec<f64>>> {
        self.stamps.iter().for_each(|stamps| encoder.resolve_query_set(stamps, 0..self.count, &self.resolved, 0));
        let tick = f64::from(gpu.queue.get_timestamp_period()) * 1e-9;
        gpu.read_after(encoder, &self.resolved, 0..self.count as usize / 2).map(move |laps| lap_seconds(&laps, tick))
    }

    /// As [`Stopwatch::request`], but waits. If that gives no times, the device's clock is not used again.
    pub fn finish(self, gpu: &Gpu, encoder: wgpu::CommandEncoder) -> Result<Option<Vec<f64>>> {
        let times = self.request(gpu, encoder).wait()?;
        gpu.clock_has_failed.fetch_or(times.is_none(), Ordering::Relaxed);
        Ok(times)
    }
}

/// Each lap's seconds, or None if a timestamp is invalid. Metal leaves a timestamp at zero where it took no sample, and
/// sets every bit of one that failed.
fn lap_seconds(laps: &[[u64; 2]], tick: f64) -> Option<Vec<f64>> {
    let seconds =
        |&[start, end]: &[u64; 2]| (0 < start && start <= end && end < u64::MAX).then(|| (end - start) as f64 * tick);
    let times: Vec<f64> = laps.iter().map(seconds).collect::<Option<_>>()?;
    // One pass may be quicker than a tick, but a clock that stands still throughout has measured nothing.
    times.iter().any(|&time| time > 0.0).then_some(times)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_timestamp_that_is_zero_failed_or_out_of_order_spoils_the_reading() {
        assert_eq!(lap_seconds(&[[10, 14], [14, 14]], 0.5), Some(vec![2.0, 0.0]));
        for wrong in [[0, 0], [0, 20], [20, 0], [20, 19], [20, u64::MAX]] {
            assert_eq!(lap_seconds(&[[10, 14], wrong], 0.5), None, "{wrong:?}");
        }
        assert_eq!(lap_seconds(&[[7, 7], [7, 7]], 0.5), None);
    }
}
