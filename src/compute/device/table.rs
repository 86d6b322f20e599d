//! Read-only data in a texture, for shaders that have no storage binding left.

use super::Gpu;
use crate::error::{Error, Result};

pub const TABLE_WIDTH: u32 = 4096;

/// A list of 16-byte entries, stored in a texture in rows of up to [`TABLE_WIDTH`].
pub struct Table {
    texture: wgpu::Texture,
    pub view: wgpu::TextureView,
}

impl Table {
    pub fn new(gpu: &Gpu, label: &str, entries: usize) -> Result<Self> {
        let width = entries.clamp(1, TABLE_WIDTH as usize) as u32;
        let rows = entries.div_ceil(TABLE_WIDTH as usize).max(1);
        if rows > gpu.device.limits().max_texture_dimension_2d as usize {
            let cause = format!("{} cannot hold the scene's {label}; use fewer, or the cpu backend", gpu.name);
            return Err(Error::Input(cause));
        }
        let rows = gpu.size_to_allocate(16 * u64::from(width) * rows as u64).div_ceil(16 * u64::from(width));
        let texture = gpu.texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width, height: rows as u32, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba32Uint,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        });
        gpu.check().map(|()| Self { view: texture.create_view(&Default::default()), texture })
    }

    pub fn capacity(&self) -> usize {
        self.texture.width() as usize * self.texture.height() as usize
    }

    /// Replaces the first entries with those of a buffer that holds whole rows.
    pub fn copy_rows(&self, encoder: &mut wgpu::CommandEncoder, buffer: &wgpu::Buffer) {
        let row = 16 * self.texture.width();
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row), rows_per_image: None };
        let size = wgpu::Extent3d { height: (buffer.size() / u64::from(row)) as u32, ..self.texture.size() };
        encoder.copy_buffer_to_texture(
            wgpu::TexelCopyBufferInfo { buffer, layout },
            self.texture.as_image_copy(),
            size,
        );
    }

    pub fn write(&self, gpu: &Gpu, mut entries: Vec<[u32; 4]>) {
        entries.resize(self.capacity(), [0; 4]);
        gpu.write_texture(&self.texture, &entries);
    }
}
