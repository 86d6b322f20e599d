//! Reads the name, base colour and base colour texture of glTF materials. A fault in one is only a warning.

use std::collections::HashMap;
use std::sync::Arc;

use base64::Engine;
use serde_json::Value;

use super::buffers::{Buffers, file_name};
use crate::geometry::MaterialSlot;
use crate::io::import::Import;

/// A slot for each of the file's materials, in its order.
pub fn read(import: &mut Import, buffers: &Buffers) -> Vec<MaterialSlot> {
    let document = buffers.document;
    let mut images = HashMap::new();
    let slot = |(number, material): (usize, &Value)| {
        let name = material["name"].as_str().map_or_else(|| format!("material{number}"), String::from);
        let surface = &material["pbrMetallicRoughness"];
        let color = [0, 1, 2].map(|nth| surface["baseColorFactor"][nth].as_f64().unwrap_or(1.0) as f32);
        let reference = &surface["baseColorTexture"];
        let mut source = index(&reference["index"]).and_then(|nth| image_of(&document.textures[nth]));
        if source.take_if(|_| index(&reference["texCoord"]).is_some_and(|set| set > 0)).is_some() {
            import.notes.push(format!("ignored the texture of `{name}`, which is not on the first set of UVs"));
        }
        let texture = source.and_then(|nth| images.entry(nth).or_insert_with(|| image(import, buffers, nth)).clone());
        MaterialSlot { name, color: Some(color), texture }
    };
    document.materials.iter().enumerate().map(slot).collect()
}

fn index(value: &Value) -> Option<usize> {
    value.as_u64()?.try_into().ok()
}

/// A texture's image. One in a newer format, such as WebP, is named by an extension.
fn image_of(texture: &Value) -> Option<usize> {
    let extensions = texture["extensions"].as_object().into_iter().flat_map(serde_json::Map::values);
    std::iter::once(texture).chain(extensions).find_map(|holder| index(&holder["source"]))
}

fn image(import: &mut Import, buffers: &Buffers, number: usize) -> Option<Arc<[u8]>> {
    let image = buffers.document.images.get(number).unwrap_or(&Value::Null);
    let bytes = match (image["uri"].as_str(), index(&image["bufferView"])) {
        (Some(uri), _) => match uri.strip_prefix("data:").and_then(|data| data.split_once("base64,")) {
            Some((_, data)) => {
                base64::prelude::BASE64_STANDARD.decode(data).map(Arc::from).map_err(|_| "it is not base64".into())
            }
            None => return import.texture(&file_name(uri)),
        },
        (None, Some(view)) => buffers.view(view).map(Arc::from),
        (None, None) => Err("it has no data".to_owned()),
    };
    bytes.map_err(|cause| import.notes.push(format!("ignored image {number}: {cause}"))).ok()
}
