//! Reading from the device, through staging buffers that are used again and again.

use std::ops::Range;
use std::sync::{Arc, OnceLock, PoisonError};

use bytemuck::Pod;
use wgpu::{Buffer, BufferUsages};

use super::{Gpu, Pending};
use crate::error::Result;
use crate::platform::IS_BROWSER;

/// The most bytes of idle staging buffers to keep.
const MOST_KEPT: u64 = 256 << 20;
/// Sizes are rounded up to a power of two up to this one, and then to a multiple of it, so that like reads share buffers.
const COARSEST: u64 = 1 << 20;
const FINEST: u64 = 256;

/// Set when a copy has reached the host.
pub type Arrival = Arc<OnceLock<Result<(), wgpu::BufferAsyncError>>>;

impl Gpu {
    /// Submits the encoder's work, waits for it, and reads a texture by rows from the top.
    pub fn read_texture<T: Pod + Send>(
        &self,
        mut encoder: wgpu::CommandEncoder,
        texture: &wgpu::Texture,
    ) -> Result<Vec<T>> {
        let row = (size_of::<T>() as u32 * texture.width()).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let size = u64::from(row) * u64::from(texture.height());
        let staging = self.staging_buffer(size);
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row), rows_per_image: None };
        let target = wgpu::TexelCopyBufferInfo { buffer: &staging, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), target, texture.size());
        let padded: Vec<T> = self.map_after(encoder, staging, size).wait()?;
        let rows = padded.chunks(row as usize / size_of::<T>());
        Ok(rows.flat_map(|row| &row[..texture.width() as usize]).copied().collect())
    }

    /// Asks for `count` values, as they are after all work submitted so far.
    pub fn read<T: Pod + Send>(&self, buffer: &Buffer, first: usize, count: usize) -> Pending<Vec<T>> {
        if count == 0 {
            return Pending::ready(Vec::new());
        }
        self.read_after(self.encoder(), buffer, first..first + count)
    }

    /// Submits the encoder's work, and asks for a range of values as they are after it.
    pub fn read_after<T: Pod + Send>(
        &self,
        mut encoder: wgpu::CommandEncoder,
        buffer: &Buffer,
        values: Range<usize>,
    ) -> Pending<Vec<T>> {
        let [offset, size] = [values.start, values.len()].map(|count| (count * size_of::<T>()) as u64);
        let staging = self.staging_buffer(size);
        encoder.copy_buffer_to_buffer(buffer, offset, &staging, 0, size);
        self.map_after(encoder, staging, size)
    }

    fn map_after<T: Pod + Send>(&self, encoder: wgpu::CommandEncoder, staging: Buffer, size: u64) -> Pending<Vec<T>> {
        self.submit(encoder);
        let arrival = Arrival::default();
        let signal = arrival.clone();
        staging.map_async(wgpu::MapMode::Read, ..size, move |outcome| _ = signal.set(outcome));
        let gpu = self.clone();
        Pending::after(self.clone(), arrival.clone(), move || {
            if arrival.get().is_none() {
                gpu.wait()?;
            }
            // A browser runs the callback only while this task is suspended.
            while IS_BROWSER && arrival.get().is_none() {
                gpu.wait()?;
            }
            // Another thread's poll may not have run the callback yet, so wait for it.
            let mapped = arrival.wait().clone();
            gpu.check()?;
            mapped.map_err(|error| gpu.failed(error))?;
            let bytes = staging.get_mapped_range(..size).map_err(|error| gpu.failed(error))?;
            let values = bytemuck::pod_collect_to_vec(&bytes);
            drop(bytes);
            gpu.keep_for_reuse(staging);
            Ok(values)
        })
    }

    fn staging_buffer(&self, size: u64) -> Buffer {
        let size = size.max(FINEST).next_power_of_two().min(size.next_multiple_of(COARSEST));
        let mut idle = self.idle_readbacks.lock().unwrap_or_else(PoisonError::into_inner);
        match idle.iter().rposition(|buffer| buffer.size() == size) {
            Some(nth) => idle.remove(nth),
            None => self.buffer("readback", size, BufferUsages::MAP_READ),
        }
    }

    /// Those that have been idle longest make room.
    fn keep_for_reuse(&self, staging: Buffer) {
        staging.unmap();
        let mut idle = self.idle_readbacks.lock().unwrap_or_else(PoisonError::into_inner);
        idle.push(staging);
        while idle.iter().map(Buffer::size).sum::<u64>() > MOST_KEPT {
            idle.remove(0);
        }
    }
}
