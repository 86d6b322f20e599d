//! The colours and textures that a mesh's file gives its triangles.

use std::collections::{BTreeMap, VecDeque};

use image::imageops::thumbnail;
use image::{Rgba, RgbaImage};
use wgpu::util::{DeviceExt, TextureDataOrder};
use wgpu::{AddressMode, BindingResource, FilterMode, Sampler, TextureView};
use xxhash_rust::xxh3::xxh3_64;

use crate::compute::device::Gpu;
use crate::compute::device::shader::Resources;
use crate::geometry::{MaterialSlot, MeshFile};

/// A larger image is reduced to this many pixels a side.
const LONGEST_SIDE: u32 = 2048;
/// So many textures stay uploaded, since every edit to a scene makes its draw calls again.
const KEPT: usize = 32;

/// The triangles of a mesh that have one material, and so make one draw call.
pub struct Batch {
    /// In linear RGB. None if they take the colour of their body.
    pub color: Option<[f32; 3]>,
    pub texture: Option<TextureView>,
    /// Their corners: those of triangle n are 3 n, 3 n + 1 and 3 n + 2.
    pub corners: Vec<u32>,
}

/// Decodes textures and keeps them on the device.
pub struct Textures {
    gpu: Gpu,
    /// The texture of whatever has none.
    white: TextureView,
    sampler: Sampler,
    /// By the hash of the image's file, with the newest last.
    uploaded: VecDeque<(u64, TextureView)>,
    /// A message for each image that could not be decoded.
    pub warnings: Vec<String>,
}

impl Textures {
    pub fn new(gpu: &Gpu) -> Self {
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: AddressMode::Repeat,
            address_mode_v: AddressMode::Repeat,
            mag_filter: FilterMode::Linear,
            min_filter: FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        let white = upload(gpu, RgbaImage::from_pixel(1, 1, Rgba([255; 4])));
        Self { gpu: gpu.clone(), white, sampler, uploaded: VecDeque::new(), warnings: Vec::new() }
    }

    pub fn resources<'a>(&'a self, texture: Option<&'a TextureView>) -> Resources<'a> {
        vec![
            ("base_color", BindingResource::TextureView(texture.unwrap_or(&self.white))),
            ("base_color_sampler", BindingResource::Sampler(&self.sampler)),
        ]
    }

    /// Groups a mesh's triangles by material. With no file, they are one batch.
    pub fn batches(&mut self, file: Option<&MeshFile>, triangles: usize, has_uvs: bool) -> Vec<Batch> {
        let mut corners_of_slot = BTreeMap::<_, Vec<u32>>::new();
        for triangle in 0..triangles {
            let slot = file.and_then(|file| file.material_of(triangle));
            corners_of_slot.entry(slot).or_default().extend((0..3).map(|corner| 3 * triangle as u32 + corner));
        }
        let batch = |(slot, corners): (Option<usize>, _)| {
            let material = file.zip(slot).map(|(file, slot)| &file.materials[slot]);
            let texture = material.filter(|_| has_uvs).and_then(|material| self.texture(material));
            let color = material.and_then(|material| material.color);
            let color = match texture {
                Some(_) => color.or(Some([1.0; 3])),
                // Modelling tools make every new material light grey. A figure and its clothes would then look alike.
                None => color.filter(|&[red, green, blue]| red != green || green != blue || red < 0.5),
            };
            Batch { color, texture, corners }
        };
        corners_of_slot.into_iter().map(batch).collect()
    }

    fn texture(&mut self, material: &MaterialSlot) -> Option<TextureView> {
        let bytes = material.texture.as_ref()?;
        let hash = xxh3_64(bytes);
        if let Some((_, view)) = self.uploaded.iter().find(|(known, _)| *known == hash) {
            return Some(view.clone());
        }
        match image::load_from_memory(bytes) {
            Ok(image) => {
                let view = upload(&self.gpu, image.into_rgba8());
                self.uploaded.drain(..self.uploaded.len().saturating_sub(KEPT - 1));
                self.uploaded.push_back((hash, view.clone()));
                Some(view)
            }
            Err(cause) => {
                let name = &material.name;
                let warning = format!("the texture of `{name}` is not drawn ({cause}); save it as a PNG or a JPEG");
                if !self.warnings.contains(&warning) {
                    self.warnings.push(warning);
                }
                None
            }
        }
    }
}

/// Makes a texture with all its mip levels.
fn upload(gpu: &Gpu, image: RgbaImage) -> TextureView {
    let [width, height] = [image.width(), image.height()].map(|side| side.clamp(1, LONGEST_SIDE));
    let halved = |level: &RgbaImage| {
        let [width, height] = [level.width(), level.height()];
        (width * height > 1).then(|| thumbnail(level, (width / 2).max(1), (height / 2).max(1)))
    };
    let levels = Vec::from_iter(std::iter::successors(Some(thumbnail(&image, width, height)), halved));
    let descriptor = wgpu::TextureDescriptor {
        label: Some("base colour"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: levels.len() as u32,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8UnormSrgb,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let pixels = Vec::from_iter(levels.into_iter().flat_map(RgbaImage::into_raw));
    let texture = gpu.device.create_texture_with_data(&gpu.queue, &descriptor, TextureDataOrder::MipMajor, &pixels);
    texture.create_view(&Default::default())
}
