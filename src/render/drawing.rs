//! Draw calls, with their pipelines and bind groups made in advance.

use std::sync::OnceLock;

use wgpu::BindingResource;

use super::Renderer;
use super::pipelines::{Material, Purpose};
use crate::compute::device::shader::Resources;

type Bound = (wgpu::RenderPipeline, wgpu::BindGroup);

/// One draw call, bound and ready to be recorded every frame.
pub struct Drawing {
    pub material: Material,
    color: Option<Bound>,
    shadow: Option<Bound>,
    indices: Option<wgpu::Buffer>,
    count: u32,
    pub(super) instances: u32,
    /// Kept so that [`Renderer::redrawn`] can bind them again, for picking or a wireframe.
    buffers: Vec<(String, wgpu::Buffer)>,
    /// It is made when it is first shown.
    wireframe: OnceLock<Option<Box<Drawing>>>,
}

impl Renderer {
    /// `count` is the number of indices, or of vertices if there is no index buffer.
    pub(super) fn drawing(
        &mut self,
        material: Material,
        resources: &Resources,
        texture: Option<&wgpu::TextureView>,
        indices: Option<wgpu::Buffer>,
        count: u32,
    ) -> Drawing {
        let buffers = resources.iter().filter_map(|(name, resource)| match resource {
            BindingResource::Buffer(binding) => Some((name.to_string(), binding.buffer.clone())),
            _ => None,
        });
        let [color, shadow] =
            [Purpose::Color, Purpose::Shadow].map(|purpose| self.bind(material, purpose, resources, texture));
        Drawing {
            material,
            color,
            shadow,
            indices,
            count,
            instances: 1,
            buffers: buffers.collect(),
            wireframe: OnceLock::new(),
        }
    }

    pub(super) fn wireframe<'a>(&mut self, drawing: &'a Drawing) -> Option<&'a Drawing> {
        drawing.wireframe.get_or_init(|| self.redrawn(drawing, Purpose::Wireframe).map(Box::new)).as_deref()
    }

    /// Binds a drawing again for picking or as a wireframe. Cloth is then drawn without an index buffer. None if the
    /// material is not drawn for that purpose, or a buffer is too large to bind.
    pub(super) fn redrawn(&mut self, drawing: &Drawing, purpose: Purpose) -> Option<Drawing> {
        let material = drawing.material;
        let most = self.gpu.device.limits().max_storage_buffer_binding_size;
        let named = drawing.buffers.iter().map(|(name, buffer)| (name.as_str(), buffer));
        let resources = named.chain(drawing.indices.iter().map(|indices| ("triangles", indices)));
        let resources: Option<Resources> = resources
            .map(|(name, buffer)| (buffer.size() <= most).then(|| (name, buffer.as_entire_binding())))
            .collect();
        let color = Some(self.bind(material, purpose, &resources?, None)?);
        let indices = drawing.indices.clone().filter(|_| !matches!(material, Material::Cloth | Material::TornCloth));
        let times = if material == Material::Point { 3 } else { 1 + u32::from(purpose == Purpose::Wireframe) };
        Some(Drawing {
            material,
            color,
            shadow: None,
            indices,
            count: drawing.count * times,
            instances: drawing.instances,
            buffers: Vec::new(),
            wireframe: OnceLock::new(),
        })
    }

    fn bind(
        &mut self,
        material: Material,
        purpose: Purpose,
        resources: &Resources,
        texture: Option<&wgpu::TextureView>,
    ) -> Option<Bound> {
        let pipeline = self.pipelines.get(&self.gpu, material, purpose)?;
        let frame = if purpose == Purpose::Shadow { &self.from_light } else { &self.from_eye };
        let shared = [
            ("frame", frame.buffer.as_entire_binding()),
            ("shadow_map", BindingResource::TextureView(&self.shadow_map)),
            ("shadow_sampler", BindingResource::Sampler(&self.shadow_sampler)),
        ];
        let layout = pipeline.raw.get_bind_group_layout(0);
        let resources = [resources, &shared[..], &self.textures.resources(texture)].concat();
        Some((pipeline.raw.clone(), pipeline.bindings.group(&self.gpu, &layout, &resources)))
    }
}

impl Drawing {
    #[cfg(test)]
    pub(super) fn buffer(&self, name: &str) -> &wgpu::Buffer {
        &self.buffers.iter().find(|(own, _)| own == name).expect("the drawing binds it").1
    }

    pub fn record(&self, pass: &mut wgpu::RenderPass) {
        self.color.iter().for_each(|color| self.record_with(pass, color));
    }

    pub fn record_shadow(&self, pass: &mut wgpu::RenderPass) {
        self.shadow.iter().for_each(|shadow| self.record_with(pass, shadow));
    }

    fn record_with(&self, pass: &mut wgpu::RenderPass, (pipeline, group): &Bound) {
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, group, &[]);
        match &self.indices {
            Some(indices) => {
                pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
                pass.draw_indexed(0..self.count, 0, 0..self.instances);
            }
            None => pass.draw(0..self.count, 0..self.instances),
        }
    }
}
