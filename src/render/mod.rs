//! Draws simulations into any texture view, so that the window and `muslin render` run the same code.

mod camera;
mod figures;
mod framing;
mod layouts;
mod parts;
mod picture;
mod pipelines;
mod scenery;
#[cfg(test)]
mod tests;

use glam::camera::rh::{proj::directx, view::look_at_mat4};
use glam::{Mat4, Vec3};
use wgpu::{Operations, TextureUsages};

pub use self::camera::Camera;
pub use self::figures::{Appearance, Figures, Pose};
pub use self::framing::expected_bounds;
pub use self::picture::{Picture, photograph};
use self::pipelines::{Drawing, Pipelines};
pub use self::scenery::Scenery;
use crate::device::{Gpu, Uniform};
use crate::math::Bounds;
use crate::scene::values::Color;

const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
/// High and to the left of the default view, so that folds and shadows show.
const TO_LIGHT: Vec3 = Vec3::new(-0.52, 0.72, 0.46);

#[derive(Clone, Copy, Debug)]
pub struct Quality {
    samples: u32,
    shadow_size: u32,
    shadow_taps: u32,
    /// More free particles than this are drawn as points, and more than the next are thinned out.
    most_beads: u64,
    most_points: u64,
}

impl Quality {
    pub const FULL: Self =
        Self { samples: 4, shadow_size: 2048, shadow_taps: 16, most_beads: 1_000_000, most_points: 12_000_000 };
    pub const QUICK: Self =
        Self { samples: 1, shadow_size: 1024, shadow_taps: 1, most_beads: 40_000, most_points: 120_000 };

    pub fn for_window(gpu: &Gpu) -> Self {
        match (gpu.is_software, gpu.has_own_memory) {
            (true, _) => Self::QUICK,
            (_, true) => Self::FULL,
            _ => Self { most_beads: 250_000, most_points: 2_000_000, ..Self::FULL },
        }
    }
}

/// Where to draw. The format must not be an sRGB one: the shaders encode for the display themselves.
pub struct Target<'a> {
    pub view: &'a wgpu::TextureView,
    pub size: [u32; 2],
    /// The part to draw in, as left, top, width and height.
    pub viewport: [u32; 4],
}

pub struct Renderer {
    gpu: Gpu,
    format: wgpu::TextureFormat,
    quality: Quality,
    pipelines: Pipelines,
    from_eye: Uniform<layouts::Frame>,
    from_light: Uniform<layouts::Frame>,
    shadow_map: wgpu::TextureView,
    shadow_sampler: wgpu::Sampler,
    attachments: Option<Attachments>,
}

struct Attachments {
    size: [u32; 2],
    depth: wgpu::TextureView,
    multisampled: Option<wgpu::TextureView>,
}

impl Renderer {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, quality: Quality) -> Self {
        let shadow_map = texture(gpu, [quality.shadow_size; 2], DEPTH_FORMAT, 1, TextureUsages::TEXTURE_BINDING);
        Self {
            gpu: gpu.clone(),
            format,
            quality,
            pipelines: Pipelines::new(gpu, format, quality),
            from_eye: Uniform::new(gpu),
            from_light: Uniform::new(gpu),
            shadow_map: shadow_map.create_view(&Default::default()),
            shadow_sampler: gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                compare: Some(wgpu::CompareFunction::GreaterEqual),
                ..Default::default()
            }),
            attachments: None,
        }
    }

    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &Target,
        camera: &Camera,
        scenery: &Scenery,
        figures: &[&Figures],
    ) {
        let [left, top, width, height] = target.viewport.map(|pixels| pixels as f32);
        self.aim(camera, scenery.focus, width, height);
        let attachments = self
            .attachments
            .take()
            .filter(|old| old.size == target.size)
            .unwrap_or_else(|| self.attachments(target.size));
        // Planes fade out, so they go over what is behind them.
        let drawings: Vec<&Drawing> = (scenery.opaque.iter())
            .chain(figures.iter().flat_map(|figures| figures.drawings()))
            .chain(&scenery.planes)
            .collect();

        let mut pass = begin(encoder, &[], &self.shadow_map);
        drawings.iter().for_each(|drawing| drawing.record_shadow(&mut pass));
        drop(pass);

        let color = wgpu::RenderPassColorAttachment {
            view: attachments.multisampled.as_ref().unwrap_or(target.view),
            depth_slice: None,
            resolve_target: attachments.multisampled.as_ref().map(|_| target.view),
            ops: Operations::default(),
        };
        let mut pass = begin(encoder, &[Some(color)], &attachments.depth);
        pass.set_viewport(left, top, width, height, 0.0, 1.0);
        self.pipelines.record_backdrop(&mut pass);
        drawings.iter().for_each(|drawing| drawing.record(&mut pass));
        drop(pass);
        self.attachments = Some(attachments);
    }

    fn aim(&mut self, camera: &Camera, focus: Bounds, width: f32, height: f32) {
        let (centre, reach, to_light) =
            (focus.centre().as_vec3(), focus.size().length() as f32 / 2.0, TO_LIGHT.normalize());
        let (half, lamp) = (1.6 * reach, centre + to_light * 3.0 * reach);
        // Near and far are swapped, as they are for the eye.
        let shadow_from_world =
            directx::orthographic(-half, half, -half, half, 8.0 * reach, 0.0) * look_at_mat4(lamp, centre, Vec3::Y);
        let frame = |clip_from_world: Mat4, eye: Vec3, pixel_angle: f32| layouts::Frame {
            clip_from_world: clip_from_world.to_cols_array(),
            shadow_from_world: shadow_from_world.to_cols_array(),
            eye: eye.into(),
            pixel_angle,
            to_light: to_light.into(),
            shadow_texel: 2.0 * half / self.quality.shadow_size as f32,
            focus: centre.into(),
            reach,
        };
        self.from_eye
            .set(&self.gpu, frame(camera.clip_from_world(width / height), camera.eye(), camera.view_height() / height));
        self.from_light.set(&self.gpu, frame(shadow_from_world, centre + to_light * 1e3 * reach, 0.0));
    }

    fn attachments(&self, size: [u32; 2]) -> Attachments {
        let samples = self.quality.samples;
        let view =
            |format| texture(&self.gpu, size, format, samples, TextureUsages::empty()).create_view(&Default::default());
        Attachments { size, depth: view(DEPTH_FORMAT), multisampled: (samples > 1).then(|| view(self.format)) }
    }
}

/// Depth runs from 1 at the eye to 0 at infinity, which spends a float's precision evenly.
fn begin<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    color_attachments: &[Option<wgpu::RenderPassColorAttachment>],
    depth: &wgpu::TextureView,
) -> wgpu::RenderPass<'a> {
    let depth = wgpu::RenderPassDepthStencilAttachment {
        view: depth,
        depth_ops: Some(Operations::default()),
        stencil_ops: None,
    };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments,
        depth_stencil_attachment: Some(depth),
        ..Default::default()
    })
}

fn texture(
    gpu: &Gpu,
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
    samples: u32,
    usage: TextureUsages,
) -> wgpu::Texture {
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: samples,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    })
}

fn linear(color: Color) -> [f32; 3] {
    color.0.map(|level| (f32::from(level) / 255.0).powf(2.2))
}
