//! Finds what is under the pointer, by drawing IDs into a small texture around it and reading that back.

use glam::{DVec3, Mat4, Vec2, Vec3};
use wgpu::{LoadOp, TextureUsages};

use super::pipelines::Purpose;
use super::screen::{DEPTH_FORMAT, FAR, begin, colour, texture};
use super::{Camera, Figures, Renderer, Scenery};
use crate::error::Result;

pub const PICK_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Uint;
pub const SCENERY: u32 = u32::MAX;
/// The side of that texture, in pixels. It is odd, so that one pixel is exactly under the pointer.
const SAMPLES: u32 = 15;

/// What was picked, and the point on it in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub what: PickTarget,
    pub at: DVec3,
}

/// The particle or collider that was picked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PickTarget {
    /// `figure` is the `number` in the simulation's [`Appearance`](super::Appearance). `slot` counts within the body.
    /// The rigid bodies are the slots of the body after the model's last.
    Particle {
        figure: usize,
        body: usize,
        slot: u32,
    },
    Collider(usize),
}

impl Renderer {
    /// The body nearest the pointer within `slack`, or else the collider exactly under it, as they were last posed.
    ///
    /// `pointer` (from the centre, with y down) and `slack` are in view heights, so a display's scale does not matter.
    pub fn pick(
        &mut self,
        camera: &Camera,
        pointer: Vec2,
        slack: f32,
        scenery: &Scenery,
        figures: &[&Figures],
    ) -> Result<Option<Hit>> {
        let gpu = self.gpu.clone();
        let size = [SAMPLES; 2];
        let pitch = 2.0 * slack / SAMPLES as f32;
        let zoom = Mat4::from_scale(Vec3::new(0.5 / slack, 0.5 / slack, 1.0))
            * Mat4::from_translation(Vec3::new(-pointer.x, pointer.y, 0.0) * 2.0);
        self.aim(
            camera.eye(),
            zoom * camera.clip_from_world(1.0),
            camera.view_height() * pitch,
            [0, 0, SAMPLES, SAMPLES],
            scenery,
            0.0,
        );

        let all =
            scenery.opaque.iter().chain(&scenery.planes).chain(figures.iter().flat_map(|figures| figures.bodies()));
        let drawings = Vec::from_iter(all.filter_map(|drawing| self.redrawn(drawing, Purpose::Pick)));
        let canvas = texture(&gpu, size, PICK_FORMAT, 1, TextureUsages::COPY_SRC);
        let mut encoder = gpu.encoder();
        let depth = texture(&gpu, size, DEPTH_FORMAT, 1, TextureUsages::empty());
        let ids = colour(&canvas, LoadOp::Clear(wgpu::Color::TRANSPARENT));
        let mut pass = begin(&mut encoder, &[ids], Some((&depth, FAR)));
        drawings.iter().for_each(|drawing| drawing.record(&mut pass));
        drop(pass);

        let samples = (0..).zip(gpu.read_texture::<[u32; 4]>(encoder, canvas.texture())?);
        let hits = samples.filter_map(|(nth, [figure, number, slot, distance]): (u32, _)| {
            let aside = Vec2::new((nth % SAMPLES) as f32, (nth / SAMPLES) as f32) - (SAMPLES / 2) as f32;
            let what = match figure {
                SCENERY => Some(PickTarget::Collider(number as usize)).filter(|_| aside == Vec2::ZERO)?,
                _ => PickTarget::Particle { figure: figure.checked_sub(1)? as usize, body: number as usize, slot },
            };
            let at =
                camera.eye().as_dvec3() + camera.ray(pointer + aside * pitch) * f64::from(f32::from_bits(distance));
            Some((if figure == SCENERY { u32::MAX } else { aside.length_squared() as u32 }, Hit { what, at }))
        });
        Ok(hits.min_by_key(|(rank, _)| *rank).map(|(_, hit)| hit))
    }
}
