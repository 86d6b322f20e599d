//! Timing on the device's own clock.

use std::sync::atomic::Ordering;

use super::Gpu;
use crate::error::Result;

/// Times a series of compute passes, called laps, with timestamp queries.
pub struct Stopwatch {
    stamps: wgpu::QuerySet,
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
    /// The device must [have timestamps](Gpu::has_timestamps).
    pub fn new(gpu: &Gpu, laps: usize) -> Self {
        let count = 2 * laps as u32;
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count };
        Self { stamps: gpu.device.create_query_set(&descriptor), count }
    }

    pub fn lap<'a>(&self, encoder: &'a mut wgpu::CommandEncoder, lap: usize) -> wgpu::ComputePass<'a> {
        let stamps = wgpu::ComputePassTimestampWrites {
            query_set: &self.stamps,
            beginning_of_pass_write_index: Some(2 * lap as u32),
            end_of_pass_write_index: Some(2 * lap as u32 + 1),
        };
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes: Some(stamps) })
    }

    /// Submits the work, waits for it, and gives each lap's seconds. If any timestamp is wrong it gives none, and the
    /// device's clock is not used again.
    pub fn finish(self, gpu: &Gpu, mut encoder: wgpu::CommandEncoder) -> Result<Option<Vec<f64>>> {
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        let resolved = gpu.buffer("timestamps", u64::from(self.count * wgpu::QUERY_SIZE), usage);
        encoder.resolve_query_set(&self.stamps, 0..self.count, &resolved, 0);
        let laps: Vec<[u64; 2]> = gpu.read_after(encoder, &resolved, 0..self.count as usize / 2).wait()?;
        let tick = f64::from(gpu.queue.get_timestamp_period()) * 1e-9;
        let times = lap_seconds(&laps, tick);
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
