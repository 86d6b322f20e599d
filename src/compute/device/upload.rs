//! Copying data to the device a piece at a time.
//!
//! wgpu keeps a staging copy of each write until a later submission has finished. Left alone, the upload of a large
//! scene would hold the whole scene twice.

use std::sync::PoisonError;

use bytemuck::Pod;

use super::Gpu;
use super::deferred::Target;
use crate::platform::IS_BROWSER;

/// The most bytes that are staged between two submissions.
pub(super) const PIECE: usize = 16 << 20;

/// The writes that may still hold staging memory: the piece that is being filled, and the one before it.
#[derive(Debug, Default)]
pub(super) struct Staging {
    filled: usize,
    previous: Option<wgpu::SubmissionIndex>,
}

impl Gpu {
    /// Writes values from the index `first` on. It takes effect before the work of the next submission.
    pub fn write<T: Pod>(&self, buffer: &wgpu::Buffer, first: usize, values: &[T]) {
        let target = || Target::Buffer(buffer.clone(), (first * size_of::<T>()) as u64);
        if self.dry_run.is_some() || self.defer(target, bytemuck::cast_slice(values)) {
            return;
        }
        let offsets = (first * size_of::<T>()..).step_by(PIECE);
        for (offset, piece) in offsets.zip(bytemuck::cast_slice::<T, u8>(values).chunks(PIECE)) {
            self.reserve_staging(piece.len());
            self.queue.write_buffer(buffer, offset as u64, piece);
        }
    }

    /// Writes values from the start of a buffer, each converted to the `T` that the shader reads.
    pub fn write_as<T: Pod>(&self, buffer: &wgpu::Buffer, values: &[impl Copy + Into<T>]) {
        self.write(buffer, 0, &Vec::<T>::from_iter(values.iter().map(|&value| value.into())));
    }

    /// Fills a whole texture, by rows from the top.
    pub fn write_texture<T: Pod>(&self, texture: &wgpu::Texture, texels: &[T]) {
        if self.defer(|| Target::Texture(texture.clone()), bytemuck::cast_slice(texels)) {
            return;
        }
        let row_bytes = texture.width() as usize * size_of::<T>();
        let rows_a_piece = PIECE / row_bytes;
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes as u32), ..Default::default() };
        let pieces = bytemuck::cast_slice::<T, u8>(texels).chunks(rows_a_piece * row_bytes);
        for (y, piece) in (0..).step_by(rows_a_piece).zip(pieces) {
            let place =
                wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x: 0, y, z: 0 }, ..texture.as_image_copy() };
            let size = wgpu::Extent3d { height: (piece.len() / row_bytes) as u32, ..texture.size() };
            self.reserve_staging(piece.len());
            self.queue.write_texture(place, piece, layout, size);
        }
    }

    /// Submits the encoder's work, after all writes so far.
    pub fn submit(&self, encoder: wgpu::CommandEncoder) -> wgpu::SubmissionIndex {
        // The small writes of a step would otherwise add up to a piece, and be waited for.
        *self.staging.lock().unwrap_or_else(PoisonError::into_inner) = Staging::default();
        self.queue.submit([encoder.finish()])
    }

    /// Submits the piece if `bytes` more would overfill it. It waits only for the one before, so the device stays busy.
    fn reserve_staging(&self, bytes: usize) {
        // A browser stages writes itself. A wait there would end the frame, and with it the life of the canvas's texture.
        if IS_BROWSER {
            return;
        }
        let mut staging = self.staging.lock().unwrap_or_else(PoisonError::into_inner);
        if staging.filled + bytes > PIECE {
            staging.filled = 0;
            if let Some(previous) = staging.previous.replace(self.queue.submit([])) {
                // A failure stays with the device, and the next check reports it.
                self.poll(wgpu::PollType::Wait { submission_index: Some(previous), timeout: None }).ok();
            }
        }
        staging.filled += bytes;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_write_arrives_whole_with_only_its_last_piece_left_unsubmitted() {
        let gpu = Gpu::for_tests();
        let values = Vec::from_iter(0..(2 * PIECE / 4 + 100) as u32);
        let buffer = gpu.storage::<u32>("numbers", values.len() + 3).unwrap();
        gpu.write(&buffer, 3, &values);
        assert_eq!(gpu.staging.lock().unwrap().filled, 400);
        assert!(gpu.read::<u32>(&buffer, 3, values.len()).wait().unwrap() == values);
    }

    #[test]
    fn a_large_texture_arrives_whole() {
        let gpu = Gpu::for_tests();
        let size = wgpu::Extent3d { width: 3000, height: 1500, depth_or_array_layers: 1 };
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size,
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::R32Uint,
            usage: wgpu::TextureUsages::COPY_SRC | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        });
        let texels = Vec::from_iter(0..size.width * size.height);
        assert!(size_of_val(&texels[..]) > PIECE);
        gpu.write_texture(&texture, &texels);
        assert!(gpu.read_texture::<u32>(gpu.encoder(), &texture).unwrap() == texels);
    }
}
