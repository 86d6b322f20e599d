//! The renderer of the cape example. It is ordinary wgpu: all that it knows of Muslin is the layout of the cape's buffers.

use std::sync::Arc;

use glam::camera::rh::{proj::directx, view::look_at_mat4};
use glam::{Vec3, vec3};
use muslin::{MeshBuffers, wgpu};
use winit::window::Window;

pub struct Renderer {
    surface: wgpu::Surface<'static>,
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    uniforms: wgpu::Buffer,
    /// Those for the floor, the capsules and the cape.
    pipelines: [(wgpu::RenderPipeline, wgpu::BindGroup); 3],
    depth: Option<wgpu::Texture>,
}

impl Renderer {
    const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
    const COLOR: wgpu::TextureFormat = wgpu::TextureFormat::Bgra8UnormSrgb;

    pub async fn new(window: Arc<Window>) -> Result<Self, Box<dyn std::error::Error>> {
        let instance = wgpu::Instance::default();
        let surface = instance.create_surface(window)?;
        let options = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = instance.request_adapter(&options).await?;
        let (device, queue) = adapter.request_device(&muslin::Device::descriptor(&adapter)).await?;
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let uniforms =
            device.create_buffer(&wgpu::BufferDescriptor { label: None, size: 192, usage, mapped_at_creation: false });
        let module = &device.create_shader_module(wgpu::include_wgsl!("shader.wgsl"));
        let pipelines =
            [("ground", None), ("capsule", None), ("cape", Some(MeshBuffers::LAYOUT))].map(|(entry, layout)| {
                let (compilation_options, targets) =
                    (wgpu::PipelineCompilationOptions::default, &[Some(Self::COLOR.into())]);
                let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                    label: None,
                    layout: None,
                    vertex: wgpu::VertexState {
                        module,
                        entry_point: Some(entry),
                        compilation_options: compilation_options(),
                        buffers: &[layout],
                    },
                    fragment: Some(wgpu::FragmentState {
                        module,
                        entry_point: None,
                        compilation_options: compilation_options(),
                        targets,
                    }),
                    primitive: Default::default(),
                    depth_stencil: Some(wgpu::DepthStencilState {
                        format: Self::DEPTH,
                        depth_write_enabled: Some(true),
                        depth_compare: Some(wgpu::CompareFunction::Greater),
                        stencil: Default::default(),
                        bias: Default::default(),
                    }),
                    multisample: Default::default(),
                    multiview_mask: None,
                    cache: None,
                });
                let entries = &[wgpu::BindGroupEntry { binding: 0, resource: uniforms.as_entire_binding() }];
                let layout = &pipeline.get_bind_group_layout(0);
                (pipeline, device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries }))
            });
        Ok(Self { surface, adapter, device, queue, uniforms, pipelines, depth: None })
    }

    /// The texture to draw on, or None while the window is hidden or changing size.
    pub fn acquire(&mut self, [width, height]: [u32; 2]) -> Option<wgpu::SurfaceTexture> {
        let size = wgpu::Extent3d { width: width.max(1), height: height.max(1), depth_or_array_layers: 1 };
        if self.depth.as_ref().is_none_or(|depth| depth.size() != size) {
            let config = self.surface.get_default_config(&self.adapter, size.width, size.height)?;
            self.surface.configure(&self.device, &wgpu::SurfaceConfiguration { format: Self::COLOR, ..config });
            self.depth = Some(self.device.create_texture(&wgpu::TextureDescriptor {
                label: None,
                size,
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: Self::DEPTH,
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
                view_formats: &[],
            }));
        }
        use wgpu::CurrentSurfaceTexture::{Suboptimal, Success};
        let (Success(canvas) | Suboptimal(canvas)) = self.surface.get_current_texture() else {
            self.depth = None;
            return None;
        };
        Some(canvas)
    }

    /// Each of `capsules` is its two ends, with its radius.
    pub fn draw(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        canvas: &wgpu::Texture,
        capsules: [[glam::Vec4; 2]; 4],
        cape: &MeshBuffers,
    ) {
        let target = capsules[0][0].truncate();
        let clip_from_world =
            directx::perspective_infinite_reverse(0.7, canvas.width() as f32 / canvas.height() as f32, 0.1)
                * look_at_mat4(target + vec3(0.0, 1.2, 3.8), target, Vec3::Y);
        self.queue.write_buffer(&self.uniforms, 0, bytemuck::bytes_of(&clip_from_world));
        self.queue.write_buffer(&self.uniforms, 64, bytemuck::bytes_of(&capsules));

        let [view, depth] = &[canvas, self.depth.as_ref().expect("`acquire` made it")]
            .map(|each| each.create_view(&Default::default()));
        let ops = wgpu::Operations {
            load: wgpu::LoadOp::Clear(wgpu::Color { r: 0.62, g: 0.72, b: 0.85, a: 1.0 }),
            ..Default::default()
        };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops,
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: depth,
                depth_ops: Some(Default::default()),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_vertex_buffer(0, cape.vertices.slice(..));
        pass.set_index_buffer(cape.indices.slice(..), wgpu::IndexFormat::Uint32);
        for (nth, (pipeline, group)) in self.pipelines.iter().enumerate() {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, group, &[]);
            match nth {
                0 => pass.draw(0..6, 0..1),
                1 => pass.draw(0..6 * 24 * 25, 0..4),
                _ => pass.draw_indexed(0..cape.index_count, 0, 0..1),
            }
        }
    }
}
