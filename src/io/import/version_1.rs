//! The rules for reading the mesh files in a snapshot of format version 1.
//!
//! A snapshot holds its mesh files as bytes, and its state fits only the mesh that these rules make from them. No other
//! file uses these rules. Three more are in the readers: a glTF skin is not applied, a mirroring transform does not
//! reverse the winding, and line breaks in a PLY file's records are ignored.

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::gltf::Document;

/// Converts text to UTF-8. With no byte-order mark, it guesses among UTF-16 of either order, UTF-8 and Windows-1252.
pub fn as_utf_8(bytes: &[u8]) -> String {
    let unmarked = match bytes {
        [1..0x80, 0, 1..0x80, 0, ..] => UTF_16LE,
        [0, 1..0x80, 0, 1..0x80, ..] => UTF_16BE,
        _ if std::str::from_utf8(bytes).is_ok() => UTF_8,
        _ => WINDOWS_1252,
    };
    unmarked.decode(bytes).0.into_owned()
}

/// Removes morph targets, materials and all extensions, which version 1 ignores.
pub fn strip(document: &mut Document) {
    document.extensions_required.clear();
    document.materials.clear();
    document.nodes.iter_mut().for_each(|node| node.extensions = Default::default());
    document.buffer_views.iter_mut().for_each(|view| view.extensions = Default::default());
    for primitive in document.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
        primitive.targets.clear();
        primitive.extensions = Default::default();
        // Version 1 ignores UVs that are fewer than the vertices, and does not refuse the file.
        let count = |name: &str| Some(document.accessors.get(*primitive.attributes.get(name)?)?.count);
        if count("TEXCOORD_0") < count("POSITION") {
            primitive.attributes.remove("TEXCOORD_0");
        }
    }
}
