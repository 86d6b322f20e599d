//! Gives the bytes of buffer views. Each buffer is loaded, and each view decompressed, when it is first needed.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};

use base64::Engine;
use meshoptimizer_rs::{Limits, Workspace, codec};

use super::Document;
use super::document::{Meshopt, item};
use crate::io::files::{Files, beside};
use crate::memory;
use crate::text::{self, grouped};

/// The limit on the total size of a file's meshopt views, once decompressed.
const MOST_DECOMPRESSED_BYTES: u64 = 2_000_000_000;

/// A glTF document, with a cache of its loaded buffers and decompressed views.
pub struct Buffers<'a> {
    pub document: &'a Document,
    /// A GLB's binary chunk.
    blob: &'a [u8],
    /// The name of the glTF file, which its buffers' paths are relative to.
    name: &'a str,
    files: &'a Files,
    fetched: Vec<OnceCell<Cow<'a, [u8]>>>,
    decompressed: Vec<OnceCell<Vec<u8>>>,
    decompressed_bytes: Cell<u64>,
}

impl<'a> Buffers<'a> {
    pub fn new(document: &'a Document, blob: &'a [u8], name: &'a str, files: &'a Files) -> Self {
        Self {
            document,
            blob,
            name,
            files,
            fetched: vec![OnceCell::new(); document.buffers.len()],
            decompressed: vec![OnceCell::new(); document.buffer_views.len()],
            decompressed_bytes: Cell::new(0),
        }
    }

    /// The bytes of a buffer view. A compressed view's fallback buffer is never read, so it need not exist.
    pub fn view(&self, index: usize) -> Result<&[u8], String> {
        let view = item(&self.document.buffer_views, index, "buffer view")?;
        let Some(meshopt) = &view.extensions.meshopt else {
            return self.part_of(view.buffer, view.byte_offset, view.byte_length);
        };
        let decompress = || self.decompress(meshopt).map_err(|cause| format!("buffer view {index}: {cause}"));
        Ok(remembered(&self.decompressed[index], decompress)?)
    }

    fn part_of(&self, buffer: usize, offset: usize, length: usize) -> Result<&[u8], String> {
        let bytes = remembered(item(&self.fetched, buffer, "buffer")?, || self.fetch(buffer))?;
        (bytes.get(offset..).and_then(|rest| rest.get(..length)))
            .ok_or_else(|| format!("a buffer view runs past the end of buffer {buffer}; export the file again"))
    }

    fn fetch(&self, index: usize) -> Result<Cow<'a, [u8]>, String> {
        let buffer = &self.document.buffers[index];
        let bytes: Cow<[u8]> = match &buffer.uri {
            None => self.blob.into(),
            Some(uri) => match uri.strip_prefix("data:").and_then(|data| data.split_once("base64,")) {
                Some((_, data)) => (base64::prelude::BASE64_STANDARD.decode(data).map(Cow::from))
                    .map_err(|error| format!("buffer {index} is not base64: {error}"))?,
                None => {
                    let name = file_name(uri);
                    let read = self.files.read(&beside(self.name, &name));
                    read.map_err(|cause| format!("cannot read its buffer `{name}`: {cause}"))?.to_vec().into()
                }
            },
        };
        if bytes.len() < buffer.byte_length {
            return Err(format!("buffer {index} has {} bytes of {}; is it cut off?", bytes.len(), buffer.byte_length));
        }
        Ok(bytes)
    }

    fn decompress(&self, meshopt: &Meshopt) -> Result<Vec<u8>, String> {
        let Meshopt { count, byte_stride: stride, .. } = *meshopt;
        let length = (count as u64).saturating_mul(stride as u64);
        let so_far = self.decompressed_bytes.get().saturating_add(length);
        if so_far > MOST_DECOMPRESSED_BYTES {
            let most = text::bytes(MOST_DECOMPRESSED_BYTES as f64);
            return Err(format!("the meshopt data comes to {} bytes, and the most is {most}", grouped(so_far)));
        }
        memory::require(so_far, 1, "bytes of meshopt data")?;
        self.decompressed_bytes.set(so_far);

        let decode = match meshopt.mode.as_str() {
            "ATTRIBUTES" => codec::decode_vertex_buffer,
            "TRIANGLES" => codec::decode_index_buffer,
            "INDICES" => codec::decode_index_sequence,
            other => return Err(format!("meshopt has no mode `{other}`")),
        };
        let filter = match meshopt.filter.as_deref().unwrap_or("NONE") {
            "NONE" => |_: &mut [u8], _, _, _: &mut Workspace| Ok(()),
            "OCTAHEDRAL" => codec::decode_filter_oct,
            "QUATERNION" => codec::decode_filter_quat,
            "EXPONENTIAL" => codec::decode_filter_exp,
            "COLOR" => codec::decode_filter_color,
            other => return Err(format!("meshopt has no filter `{other}`")),
        };
        let source = self.part_of(meshopt.buffer, meshopt.byte_offset, meshopt.byte_length)?;
        let mut workspace = Workspace::new(Limits { max_bytes: MOST_DECOMPRESSED_BYTES as usize, ..Limits::default() });
        let damaged = |error| format!("its meshopt data is damaged ({error}); export the file again");
        let mut bytes = decode(count, stride, source, &mut workspace).map_err(damaged)?;
        filter(&mut bytes, count, stride, &mut workspace).map_err(damaged)?;
        Ok(bytes)
    }
}

/// The path that a relative URI stands for.
pub fn file_name(uri: &str) -> Cow<'_, str> {
    percent_encoding::percent_decode_str(uri).decode_utf8_lossy()
}

/// Returns the cell's value, calling `make` to fill it the first time.
pub fn remembered<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T, String>) -> Result<&T, String> {
    if let Some(known) = cell.get() {
        return Ok(known);
    }
    let made = make()?;
    Ok(cell.get_or_init(|| made))
}
