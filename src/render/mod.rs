//! Draws simulations into any texture view, so that the window and `muslin render` run the same code.

mod camera;
mod drawing;
mod figures;
mod finish;
mod framing;
mod layouts;
mod liquid;
mod paint;
mod parts;
mod pick;
mod picture;
mod pipelines;
mod rigid;
mod scenery;
mod screen;
#[cfg(test)]
mod tests;
mod textures;

use glam::camera::rh::proj::directx;
use glam::camera::rh::view::look_at_mat4;
use glam::{DMat4, Mat4, Vec3};
use wgpu::{TextureFormat, TextureUsages, TextureView};

pub use self::camera::Camera;
use self::drawing::Drawing;
pub use self::figures::{Appearance, Figures, Pose};
pub use self::framing::expected_bounds;
pub use self::paint::{Overlay, Painting, ramp};
pub use self::pick::{Hit, PickTarget};
pub use self::picture::{LONGEST_SIDE, OffscreenRenderer, Picture, PictureSettings};
use self::pipelines::{Material, Pipelines};
pub use self::scenery::Scenery;
use self::screen::{DEPTH_FORMAT, FAR, Screen, begin, texture};
use self::textures::Textures;
use crate::compute::device::{Gpu, Uniform};
use crate::scene::Color;

/// The direction to the light: high and to the left of the default view, so that folds and shadows show.
const TO_LIGHT: Vec3 = Vec3::new(-0.52, 0.72, 0.46);

/// The settings that trade the picture's quality for speed.
#[derive(Clone, Copy, Debug)]
pub struct Quality {
    samples: u32,
    shadow_size: u32,
    shadow_taps: u32,
    /// With none, there is no ambient occlusion.
    occlusion_taps: u32,
    /// How many times a liquid's depth is blurred, and the steps of a ray that it reflects.
    smoothing_rounds: usize,
    reflection_steps: u32,
    /// Above `most_beads` free particles, they are drawn as points. Above `most_points`, only a subset is drawn.
    most_beads: u64,
    most_points: u64,
}

impl Quality {
    pub const FULL: Self = Self {
        samples: 4,
        shadow_size: 2048,
        shadow_taps: 32,
        occlusion_taps: 24,
        smoothing_rounds: 4,
        reflection_steps: 24,
        most_beads: 1_000_000,
        most_points: 12_000_000,
    };
    pub const QUICK: Self = Self {
        samples: 1,
        shadow_size: 1024,
        shadow_taps: 1,
        occlusion_taps: 0,
        smoothing_rounds: 2,
        reflection_steps: 0,
        most_beads: 40_000,
        most_points: 120_000,
    };

    pub fn for_window(gpu: &Gpu) -> Self {
        match (gpu.is_software, gpu.has_own_memory) {
            (true, _) => Self::QUICK,
            (_, true) => Self::FULL,
            _ => Self {
                shadow_taps: 12,
                occlusion_taps: 10,
                reflection_steps: 0,
                most_beads: 250_000,
                most_points: 2_000_000,
                ..Self::FULL
            },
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
    /// The liquid's textures are made when one is first drawn.
    screen: Option<(Screen, Option<liquid::Surface>)>,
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
            screen: None,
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
        let pixel_angle = camera.view_height() / height;
        self.aim(camera.eye(), clip_from_world, pixel_angle, target.viewport, scenery, drop_radius as f32);
        let wired =
            figures.iter().filter(|figures| figures.appearance.has_wireframe).flat_map(|figures| figures.bodies());
        let wires = Vec::from_iter(wired.filter_map(|drawing| self.wireframe(drawing)));
        let kept = self.screen.take().filter(|(old, _)| old.size == target.size);
        let (screen, mut surface) = kept.unwrap_or_else(|| (Screen::new(self, target.size), None));
        // Planes are blended as they fade out, so they are drawn after what lies behind them.
        let drawings: Vec<&Drawing> = (scenery.opaque.iter())
            .chain(figures.iter().flat_map(|figures| figures.drawings()))
            .chain(&scenery.planes)
            .chain(wires)
            .collect();
        let solids = Vec::from_iter(drawings.iter().copied().filter(|each| !Material::SPLATS.contains(&each.material)));

        let mut encoder = self.gpu.encoder();
        let mut pass = begin(&mut encoder, &[], Some((&self.shadow_map, FAR)));
        drawings.iter().for_each(|drawing| drawing.record_shadow(&mut pass));
        drop(pass);
        screen.draw_solids(&mut encoder, target, &solids);
        screen.finish(&mut encoder, target);
        if drop_radius > 0.0 {
            let surface = surface.get_or_insert_with(|| liquid::Surface::new(self, &screen));
            surface.draw(&mut encoder, target, &screen, &drawings);
        }
        self.screen = Some((screen, surface));
        self.gpu.submit(encoder);
    }

    fn aim(
        &mut self,
        eye: Vec3,
        clip_from_world: Mat4,
        pixel_angle: f32,
        viewport: [u32; 4],
        scenery: &Scenery,
        drop_radius: f32,
    ) {
        let Scenery { focus, backdrop, .. } = *scenery;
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
            viewport: viewport.map(|pixels| pixels as f32),
            eye: eye.into(),
            pixel_angle,
            to_light: to_light.into(),
            shadow_texel: 2.0 * half / self.quality.shadow_size as f32,
            focus: centre.into(),
            reach,
            drop_radius,
            backdrop,
        };
        self.from_eye.set(&self.gpu, frame(clip_from_world, eye, pixel_angle));
        self.from_light.set(&self.gpu, frame(shadow_from_world, centre + to_light * 1e3 * reach, 0.0));
    }
}

fn linear(color: Color) -> [f32; 3] {
    color.0.map(|level| (f32::from(level) / 255.0).powf(2.2))
}
