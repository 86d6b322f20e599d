//! Writes that go through an encoder.
//!
//! A write to the queue takes effect before all the work of the next submission. Where one encoder holds several steps,
//! each step's writes must come between them instead.

use std::sync::{Arc, Mutex, PoisonError};

use wgpu::util::StagingBelt;
use wgpu::{BufferSize, CommandEncoder};

use super::Gpu;
use crate::error::Result;

/// The size of a staging buffer, in bytes. It holds the writes of a usual step.
const CHUNK: u64 = 1 << 16;
/// The size of the largest texel, to which the start of a copy into a texture must be aligned.
const ALIGNMENT: BufferSize = BufferSize::new(16).expect("it is not zero");

/// A write that has yet to be recorded.
#[derive(Debug)]
pub(super) struct Write {
    target: Target,
    bytes: Vec<u8>,
}

#[derive(Debug)]
pub(super) enum Target {
    /// A buffer, and an offset in bytes.
    Buffer(wgpu::Buffer, u64),
    /// A whole texture. It must have one row, or rows of a multiple of 256 bytes.
    Texture(wgpu::Texture),
}

/// Records writes into encoders, through staging buffers that are used again once those have been submitted.
pub struct Uploader(StagingBelt);

impl Uploader {
    pub fn new(gpu: &Gpu) -> Self {
        Self(StagingBelt::new(gpu.device.clone(), CHUNK))
    }

    /// Calls `work`, and records all that it writes through the [`Gpu`] that it is given.
    pub fn record<T>(
        &mut self,
        gpu: &Gpu,
        encoder: &mut CommandEncoder,
        work: impl FnOnce(&Gpu) -> Result<T>,
    ) -> Result<T> {
        let writes = Arc::new(Mutex::default());
        let outcome = work(&Gpu { deferred: Some(writes.clone()), ..gpu.clone() });
        let writes = std::mem::take(&mut *writes.lock().unwrap_or_else(PoisonError::into_inner));
        gpu.guarded(|| {
            let recorded = writes.iter().try_for_each(|write| self.copy(encoder, write));
            self.0.finish_and_recall_on_submit(encoder);
            recorded
        })?
        .map_err(|error| gpu.failed(error))?;
        outcome
    }

    fn copy(&mut self, encoder: &mut CommandEncoder, write: &Write) -> Result<(), wgpu::MapRangeError> {
        let Some(size) = BufferSize::new(write.bytes.len() as u64) else { return Ok(()) };
        let staging = self.0.allocate(size, ALIGNMENT);
        staging.get_mapped_range_mut()?.copy_from_slice(&write.bytes);
        let buffer = staging.buffer();
        match &write.target {
            Target::Buffer(target, at) => {
                encoder.copy_buffer_to_buffer(buffer, staging.offset(), target, *at, size.get())
            }
            Target::Texture(target) => {
                let bytes_per_row = (target.height() > 1).then(|| size.get() as u32 / target.height());
                let layout =
                    wgpu::TexelCopyBufferLayout { offset: staging.offset(), bytes_per_row, rows_per_image: None };
                let source = wgpu::TexelCopyBufferInfo { buffer, layout };
                encoder.copy_buffer_to_texture(source, target.as_image_copy(), target.size());
            }
        }
        Ok(())
    }
}

impl Gpu {
    /// Keeps a write for an [`Uploader`], if one is at work. Returns whether it did.
    pub(super) fn defer(&self, target: impl FnOnce() -> Target, bytes: &[u8]) -> bool {
        let Some(writes) = &self.deferred else { return false };
        writes.lock().unwrap_or_else(PoisonError::into_inner).push(Write { target: target(), bytes: bytes.into() });
        true
    }
}
