//! Drawing with no window.

use super::{Appearance, Camera, Figures, Pose, Quality, Renderer, Scenery, Target, expected_bounds, texture};
use crate::device::{Gpu, Readback};
use crate::error::Result;
use crate::scene::file;
use crate::sim::Simulation;

pub(super) const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

pub struct Picture {
    pub size: [u32; 2],
    /// sRGB, by rows from the top.
    pub pixels: Vec<[u8; 3]>,
}

/// The simulation as it stands. With no camera given, the view takes in wherever the bodies have got to.
pub fn photograph(
    gpu: &Gpu,
    simulation: &mut Simulation,
    camera: Option<&file::Camera>,
    size: [u32; 2],
) -> Result<Picture> {
    let mut focus = expected_bounds(simulation.model(), &simulation.moment.settings, camera);
    if camera.is_none() {
        focus = focus.union(simulation.measure()?.whole().bounds);
    }
    let mut renderer = Renderer::new(gpu, FORMAT, Quality::FULL);
    let mut scenery = Scenery::new(&mut renderer, simulation.model(), focus)?;
    scenery.pose(&renderer, simulation.time());
    let mut figures = Figures::new(&mut renderer, simulation)?;
    figures.pose(simulation, Pose::Blend(1.0), Appearance::default());
    renderer.picture(size, &Camera::new(camera, focus, size[0] as f32 / size[1] as f32), &scenery, &[&figures])
}

impl Renderer {
    pub(super) fn picture(
        &mut self,
        size: [u32; 2],
        camera: &Camera,
        scenery: &Scenery,
        figures: &[&Figures],
    ) -> Result<Picture> {
        let (gpu, [width, height]) = (self.gpu.clone(), size);
        let canvas = texture(&gpu, size, FORMAT, 1, wgpu::TextureUsages::COPY_SRC);
        let mut encoder = gpu.encoder();
        let target = Target { view: &canvas.create_view(&Default::default()), size, viewport: [0, 0, width, height] };
        self.draw(&mut encoder, &target, camera, scenery, figures);

        let row = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = gpu.buffer("picture", u64::from(row) * u64::from(height), wgpu::BufferUsages::COPY_SRC);
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row), rows_per_image: None };
        encoder.copy_texture_to_buffer(
            canvas.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            canvas.size(),
        );
        let padded: Vec<[u8; 4]> = Readback::start(&gpu, encoder, &buffer, 0, buffer.size()).finish(&gpu)?;
        let pixels =
            padded.chunks(row as usize / 4).flat_map(|row| &row[..width as usize]).map(|&[r, g, b, _]| [r, g, b]);
        Ok(Picture { size, pixels: pixels.collect() })
    }
}
