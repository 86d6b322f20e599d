//! Creating buffers and textures.

use std::collections::BTreeMap;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use bytemuck::Pod;
use wgpu::{Buffer, BufferUsages};

use super::{Gpu, Stall};
use crate::error::{Error, Result};
use crate::text::grouped;

impl Gpu {
    /// A zeroed buffer. It is not mapped at creation, because that panics once the device is lost.
    pub fn buffer(&self, label: &str, size: u64, usage: BufferUsages) -> Buffer {
        let usage = usage | BufferUsages::COPY_DST;
        let size = self.size_to_allocate(size);
        let descriptor = wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false };
        self.stalls.note(Stall::Allocation);
        self.device.create_buffer(&descriptor)
    }

    pub fn texture(&self, descriptor: &wgpu::TextureDescriptor) -> wgpu::Texture {
        self.stalls.note(Stall::Allocation);
        self.device.create_texture(descriptor)
    }

    /// How many storage buffers one shader can bind. It is 8 at the least.
    pub fn most_bindings(&self) -> usize {
        self.device.limits().max_storage_buffers_per_shader_stage as usize
    }

    /// How many values one storage buffer can hold, if a shader is to bind all of it.
    pub fn most_in_a_binding<T>(&self) -> usize {
        (self.device.limits().max_storage_buffer_binding_size / size_of::<T>() as u64) as usize
    }

    /// A storage buffer for `count` values. It has room for at least one, since an empty buffer cannot be bound.
    pub fn storage<T: Pod>(&self, label: &str, count: usize) -> Result<Buffer> {
        let size = (count.max(1) * size_of::<T>()) as u64;
        if count > self.most_in_a_binding::<T>() {
            let needed = grouped(size.div_ceil(1 << 20));
            let most = grouped(self.most_in_a_binding::<u8>() as u64 >> 20);
            let cause =
                format!("the scene's {label} need {needed} MiB in one buffer, and {} binds {most} MiB", self.name);
            return Err(Error::Input(format!("{cause}; use fewer vertices, or the cpu backend")));
        }
        let scope = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let buffer = self.buffer(label, size, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        // A native driver answers at once. A browser does not, and there the buffer fails when it is first used.
        if let Poll::Ready(Some(_)) = pin!(scope.pop()).poll(&mut Context::from_waker(Waker::noop())) {
            return Err(Error::Input(format!("{} has no memory left for the scene's {label}", self.name)));
        }
        self.check().map(|()| buffer)
    }

    pub fn storage_with<T: Pod>(&self, label: &str, values: &[T]) -> Result<Buffer> {
        self.storage::<T>(label, values.len()).inspect(|buffer| self.write(buffer, 0, values))
    }

    /// A storage buffer of `values`, each converted to the `T` that the shader reads.
    pub fn storage_as<T: Pod>(&self, label: &str, values: &[impl Copy + Into<T>]) -> Result<Buffer> {
        self.storage::<T>(label, values.len()).inspect(|buffer| self.write_as::<T>(buffer, values))
    }

    pub fn buffer_with<T: Pod>(&self, label: &str, values: &[T], usage: BufferUsages) -> Buffer {
        let buffer = self.buffer(label, size_of_val(values).next_multiple_of(16) as u64, usage);
        self.write(&buffer, 0, values);
        buffer
    }

    /// A uniform buffer of `value`. It can be bound as storage too, since a shader may have only three uniforms.
    pub fn uniform<T: Pod>(&self, value: T) -> Buffer {
        self.buffer_with(std::any::type_name::<T>(), &[value], BufferUsages::UNIFORM | BufferUsages::STORAGE)
    }
}

/// A uniform buffer that is written only when its value changes.
pub struct Uniform<T> {
    pub buffer: Buffer,
    value: T,
}

impl<T: Pod> Uniform<T> {
    pub fn new(gpu: &Gpu) -> Self {
        Self { buffer: gpu.uniform(T::zeroed()), value: T::zeroed() }
    }

    pub fn set(&mut self, gpu: &Gpu, value: T) {
        if bytemuck::bytes_of(&value) != bytemuck::bytes_of(&self.value) {
            gpu.write(&self.buffer, 0, &[value]);
            self.value = value;
        }
    }
}

/// Buffers by their names in the shaders.
pub type Buffers = BTreeMap<&'static str, Buffer>;
