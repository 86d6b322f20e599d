//! Collects the JSON and the binary chunk of a GLB file.

use std::sync::Arc;

use serde_json::{Map, Value, json};

use crate::error::{Error, Result};
use crate::geometry::MaterialSlot;
use crate::io::export::Output;
use crate::io::export::materials::{Materials, image_format};
use crate::io::export::spool::Spool;

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
/// A GLB's lengths have 32 bits. This leaves room for its JSON.
const MOST_BYTES: u64 = 4_000_000_000;

/// What a buffer view is bound as.
#[derive(Clone, Copy)]
pub enum Target {
    Vertices = 34962,
    Indices = 34963,
}

#[derive(Default)]
pub struct Document {
    lists: Map<String, Value>,
    data: Spool,
    materials: Materials,
    images: Vec<Arc<[u8]>>,
}

/// The media type of an image, if it is in one of the two formats that glTF takes.
pub fn media_type(image: &[u8]) -> Option<&'static str> {
    [("png", "image/png"), ("jpg", "image/jpeg")]
        .into_iter()
        .find(|&(format, _)| format == image_format(image))
        .map(|(_, name)| name)
}

impl Document {
    /// Adds an object to one of the top-level lists, and returns its index.
    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.lists.entry(list).or_insert(json!([])).as_array_mut().expect("each is a list");
        list.push(item);
        list.len() - 1
    }

    fn view(&mut self, bytes: &[u8], target: Option<Target>) -> Result<usize> {
        let mut view = json!({ "buffer": 0, "byteOffset": self.data.length, "byteLength": bytes.len() });
        if let Some(target) = target {
            view["target"] = (target as u32).into();
        }
        self.data.add(bytes)?;
        self.data.add(&[0; 3][..bytes.len().next_multiple_of(4) - bytes.len()])?;
        if self.data.length > MOST_BYTES {
            return Err(Error::Output("a .glb holds 4 GB at most; write fewer frames, or a .usda".into()));
        }
        Ok(self.push("bufferViews", view))
    }

    /// Adds an accessor of numbers, or of vectors of them, with the bounds that positions and times must have.
    pub fn floats<const N: usize>(&mut self, elements: &[[f32; N]], target: Option<Target>) -> Result<usize> {
        let bytes = Vec::from_iter(elements.as_flattened().iter().flat_map(|number| number.to_le_bytes()));
        let bound = |pick: fn(f32, f32) -> f32| {
            Vec::from_iter((0..N).filter_map(|axis| elements.iter().map(|element| element[axis]).reduce(pick)))
        };
        let accessor = json!({
            "bufferView": self.view(&bytes, target)?, "componentType": FLOAT, "count": elements.len(),
            "type": if N == 1 { "SCALAR".into() } else { format!("VEC{N}") }, "min": bound(f32::min), "max": bound(f32::max),
        });
        Ok(self.push("accessors", accessor))
    }

    pub fn indices(&mut self, indices: &[u32]) -> Result<usize> {
        let bytes = Vec::from_iter(indices.iter().flat_map(|index| index.to_le_bytes()));
        let view = self.view(&bytes, Some(Target::Indices))?;
        let accessor =
            json!({ "bufferView": view, "componentType": UNSIGNED_INT, "count": indices.len(), "type": "SCALAR" });
        Ok(self.push("accessors", accessor))
    }

    /// The material's index. It is added with its texture, unless it is there already.
    pub fn material(&mut self, material: &MaterialSlot) -> Result<usize> {
        let known = self.materials.all.len();
        let number = self.materials.number(material, str::to_owned);
        if number < known {
            return Ok(number);
        }
        let [red, green, blue] = material.color.unwrap_or([1.0; 3]).map(|level| level.clamp(0.0, 1.0));
        let mut surface =
            json!({ "baseColorFactor": [red, green, blue, 1], "metallicFactor": 0, "roughnessFactor": 0.8 });
        if let Some((image, media_type)) = material.texture.as_ref().and_then(|image| Some((image, media_type(image)?)))
        {
            surface["baseColorTexture"] = json!({ "index": self.texture(image, media_type)? });
        }
        let name = &self.materials.all[number].1;
        Ok(self.push("materials", json!({ "name": name, "doubleSided": true, "pbrMetallicRoughness": surface })))
    }

    fn texture(&mut self, image: &Arc<[u8]>, media_type: &str) -> Result<usize> {
        if let Some(number) = self.images.iter().position(|known| known == image) {
            return Ok(number);
        }
        self.images.push(image.clone());
        let view = self.view(image, None)?;
        let source = self.push("images", json!({ "bufferView": view, "mimeType": media_type }));
        Ok(self.push("textures", json!({ "source": source })))
    }

    pub fn finish(mut self, output: Output) -> Result<()> {
        self.push("buffers", json!({ "byteLength": self.data.length }));
        self.lists.insert("asset".into(), json!({ "version": "2.0", "generator": "Muslin" }));
        self.lists.insert("scene".into(), 0.into());
        let mut text = Value::Object(self.lists).to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let lengths = [28 + text.len() as u64 + self.data.length, text.len() as u64, self.data.length];
        let [whole, json, binary] = lengths.map(|length| (length as u32).to_le_bytes());
        let header = [&b"glTF\x02\0\0\0"[..], &whole, &json, b"JSON", &text, &binary, b"BIN\0"].concat();
        self.data.finish(&header, output)
    }
}
