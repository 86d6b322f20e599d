//! Draws simulations into any texture view, so that the window and `muslin render` run the same code.

mod camera;
mod drawing;
mod figures;
mod framing;
mod layouts;
mod liquid;
mod paint;
mod parts;
mod pick;
mod picture;
mod pipelines;
mod scenery;
#[cfg(test)]
mod tests;
mod textures;

use glam::camera::rh::proj::directx;
use glam::camera::rh::view::look_at_mat4;
use glam::{DMat4, Mat4, Vec3};
use wgpu::{LoadOp, Operations, TextureFormat, TextureUsages, TextureView};

pub use self::camera::Camera;
use self::drawing::Drawing;
pub use self::figures::{Appearance, Figures, Pose};
pub use self::framing::expected_bounds;
pub use self::paint::{Overlay, Painting, ramp};
pub use self::pick::{Hit, PickTarget};
pub use self::picture::{LONGEST_SIDE, OffscreenRenderer, Picture, PictureSettings};
use self::pipelines::{Material, Pipelines, Purpose};
pub use self::scenery::Scenery;
use self::textures::Textures;
use crate::compute::device::{Gpu, Uniform};
use crate::math::Bounds;
use crate::scene::Color;

const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;
/// The direction to the light: high and to the left of the default view, so that folds and shadows show.
const TO_LIGHT: Vec3 = Vec3::new(-0.52, 0.72, 0.46);

/// The settings that trade the picture's quality for speed.
#[derive(Clone, Copy, Debug)]
pub struct Quality {
    samples: u32,
    shadow_size: u32,
    shadow_taps: u32,
    /// How many times a liquid's depth is blurred.
    smoothing_rounds: u32,
    /// Above `most_beads` free particles, they are drawn as points. Above `most_points`, only a subset is drawn.
    most_beads: u64,
    most_points: u64,
}

impl Quality {
    pub const FULL: Self = Self {
        samples: 4,
        shadow_size: 2048,
        shadow_taps: 16,
        smoothing_rounds: 3,
        most_beads: 1_000_000,
        most_points: 12_000_000,
    };
    pub const QUICK: Self = Self {
        samples: 1,
        shadow_size: 1024,
        shadow_taps: 1,
        smoothing_rounds: 1,
        most_beads: 40_000,
        most_points: 120_000,
    };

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
    pub view: &'a TextureView,
    pub size: [u32; 2],
    /// The part of the view to draw in, as left, top, width and height in pixels.
    pub viewport: [u32; 4],
    /// Whether to preserve the pixels outside the viewport. Otherwise they are cleared.
    pub keeps: bool,
}

impl Target<'_> {
    fn confine(&self, pass: &mut wgpu::RenderPass) {
        let [left, top, width, height] = self.viewport.map(|pixels| pixels as f32);
        pass.set_viewport(left, top, width, height, 0.0, 1.0);
    }
}

/// The pipelines, shadow map and attachments with which frames are drawn.
pub struct Renderer {
    gpu: Gpu,
    format: TextureFormat,
    quality: Quality,
    pipelines: Pipelines,
    from_eye: Uniform<layouts::Frame>,
    from_light: Uniform<layouts::Frame>,
    shadow_map: TextureView,
    shadow_sampler: wgpu::Sampler,
    textures: Textures,
    attachments: Option<Attachments>,
}

struct Attachments {
    size: [u32; 2],
    depth: TextureView,
    multisampled: Option<TextureView>,
    /// Created when a liquid is first drawn.
    liquid: Option<liquid::Surface>,
}

impl Renderer {
    pub fn new(gpu: &Gpu, format: TextureFormat, quality: Quality) -> Self {
        Self {
            gpu: gpu.clone(),
            format,
            quality,
            pipelines: Pipelines::new(gpu, format, quality),
            from_eye: Uniform::new(gpu),
            from_light: Uniform::new(gpu),
            shadow_map: texture(gpu, [quality.shadow_size; 2], DEPTH_FORMAT, 1, TextureUsages::TEXTURE_BINDING),
            shadow_sampler: gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                compare: Some(wgpu::CompareFunction::GreaterEqual),
                ..Default::default()
            }),
            textures: Textures::new(gpu),
            attachments: None,
        }
    }

    /// A message for each texture that could not be drawn, since the last call to `forget_warnings`.
    pub fn warnings(&self) -> &[String] {
        &self.textures.warnings
    }

    #[cfg(feature = "ui")]
    pub fn forget_warnings(&mut self) {
        self.textures.warnings.clear();
    }

    pub fn draw(&mut self, target: &Target, camera: &Camera, scenery: &Scenery, figures: &[&Figures]) {
        let drop_radius = figures.iter().map(|figures| figures.drop_radius).fold(0.0, f64::max);
        let [_, _, width, height] = target.viewport.map(|pixels| pixels as f32);
        let clip_from_world = camera.clip_from_world(width / height);
        self.aim(camera.eye(), clip_from_world, camera.view_height() / height, scenery.focus, drop_radius as f32);
        let wired =
            figures.iter().filter(|figures| figures.appearance.has_wireframe).flat_map(|figures| figures.bodies());
        let wires = Vec::from_iter(wired.filter_map(|drawing| self.wireframe(drawing)));
        let kept = self.attachments.take().filter(|old| old.size == target.size);
        let mut attachments = kept.unwrap_or_else(|| self.attachments(target.size));
        // Planes are blended as they fade out, so they are drawn after what lies behind them.
        let drawings: Vec<&Drawing> = (scenery.opaque.iter())
            .chain(figures.iter().flat_map(|figures| figures.drawings()))
            .chain(&scenery.planes)
            .chain(wires)
            .collect();

        let mut encoder = self.gpu.encoder();
        let mut pass = begin(&mut encoder, None, &self.shadow_map, LoadOp::Clear(0.0));
        drawings.iter().for_each(|drawing| drawing.record_shadow(&mut pass));
        drop(pass);

        let load = if target.keeps { LoadOp::Load } else { LoadOp::default() };
        let picture = colour(target.view, attachments.multisampled.as_ref(), load);
        let mut pass = begin(&mut encoder, Some(picture), &attachments.depth, LoadOp::Clear(0.0));
        target.confine(&mut pass);
        if let Some(backdrop) = self.pipelines.get(&self.gpu, Material::Backdrop, Purpose::Color) {
            pass.set_pipeline(&backdrop.raw);
            pass.draw(0..3, 0..1);
        }
        let is_solid = |drawing: &&&Drawing| !matches!(drawing.material, Material::Front | Material::Bulk);
        drawings.iter().filter(is_solid).for_each(|drawing| drawing.record(&mut pass));
        drop(pass);
        if drop_radius > 0.0 {
            let surface = attachments.liquid.take().unwrap_or_else(|| liquid::Surface::new(self, target.size));
            surface.draw(&mut encoder, target, &attachments, &drawings);
            attachments.liquid = Some(surface);
        }
        self.attachments = Some(attachments);
        self.gpu.submit(encoder);
    }

    fn aim(&mut self, eye: Vec3, clip_from_world: Mat4, pixel_angle: f32, focus: Bounds, drop_radius: f32) {
        let centre = focus.centre().as_vec3();
        let reach = focus.size().length() as f32 / 2.0;
        let to_light = TO_LIGHT.normalize();
        let half = 1.6 * reach;
        let lamp = centre + to_light * 3.0 * reach;
        // Near and far are swapped, since depth is reversed here as it is for the camera.
        let shadow_from_world =
            directx::orthographic(-half, half, -half, half, 8.0 * reach, 0.0) * look_at_mat4(lamp, centre, Vec3::Y);
        let frame = |clip_from_world: Mat4, eye: Vec3, pixel_angle: f32| layouts::Frame {
            clip_from_world: clip_from_world.to_cols_array(),
            world_from_clip: (clip_from_world.as_dmat4() * DMat4::from_translation(eye.as_dvec3()))
                .inverse()
                .as_mat4()
                .to_cols_array(),
            shadow_from_world: shadow_from_world.to_cols_array(),
            eye: eye.into(),
            pixel_angle,
            to_light: to_light.into(),
            shadow_texel: 2.0 * half / self.quality.shadow_size as f32,
            focus: centre.into(),
            reach,
            drop_radius,
            padding: [0; 3],
        };
        self.from_eye.set(&self.gpu, frame(clip_from_world, eye, pixel_angle));
        self.from_light.set(&self.gpu, frame(shadow_from_world, centre + to_light * 1e3 * reach, 0.0));
    }

    fn attachments(&self, size: [u32; 2]) -> Attachments {
        let samples = self.quality.samples;
        let view = |format| texture(&self.gpu, size, format, samples, TextureUsages::empty());
        let multisampled = (samples > 1).then(|| view(self.format));
        Attachments { size, depth: view(DEPTH_FORMAT), multisampled, liquid: None }
    }
}

fn colour<'a>(
    view: &'a TextureView,
    multisampled: Option<&'a TextureView>,
    load: LoadOp<wgpu::Color>,
) -> wgpu::RenderPassColorAttachment<'a> {
    wgpu::RenderPassColorAttachment {
        view: multisampled.unwrap_or(view),
        depth_slice: None,
        resolve_target: multisampled.map(|_| view),
        ops: Operations { load, ..Default::default() },
    }
}

/// Begins a render pass. Depth is reversed, from 1 at the near plane to 0 at infinity, for even float precision.
fn begin<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    colour: Option<wgpu::RenderPassColorAttachment>,
    depth: &TextureView,
    load: LoadOp<f32>,
) -> wgpu::RenderPass<'a> {
    let depth_ops = Some(Operations { load, ..Default::default() });
    let depth = wgpu::RenderPassDepthStencilAttachment { view: depth, depth_ops, stencil_ops: None };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &Vec::from_iter(colour.map(Some)),
        depth_stencil_attachment: Some(depth),
        ..Default::default()
    })
}

fn texture(gpu: &Gpu, size: [u32; 2], format: TextureFormat, samples: u32, usage: TextureUsages) -> TextureView {
    let texture = gpu.texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size[0], height: size[1], depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: samples,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

fn linear(color: Color) -> [f32; 3] {
    color.0.map(|level| (f32::from(level) / 255.0).powf(2.2))
}
