//! The rules by which the mesh files in a snapshot of version 1 were read.
//!
//! A snapshot holds its mesh files as bytes, and its state fits only the mesh that was made from them then. So those files
//! keep these rules, and no other file uses them. Besides what is here, a glTF skin is not applied and a mirror turns no face
//! over, and the lines of a PLY file mean nothing.

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::gltf::Document;

/// The text as UTF-8. One with no byte-order mark could be in any of four encodings.
pub fn as_utf_8(bytes: &[u8]) -> String {
    let unmarked = match bytes {
        [1..0x80, 0, 1..0x80, 0, ..] => UTF_16LE,
        [0, 1..0x80, 0, 1..0x80, ..] => UTF_16BE,
        _ if std::str::from_utf8(bytes).is_ok() => UTF_8,
        _ => WINDOWS_1252,
    };
    unmarked.decode(bytes).0.into_owned()
}

/// Removes morph targets, materials and all extensions, none of which was read.
pub fn strip(document: &mut Document) {
    document.extensions_required.clear();
    document.materials.clear();
    document.nodes.iter_mut().for_each(|node| node.extensions = Default::default());
    document.buffer_views.iter_mut().for_each(|view| view.extensions = Default::default());
    for primitive in document.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
        primitive.targets.clear();
        primitive.extensions = Default::default();
        // UVs that were too few for the vertices were left out, and did not refuse the file.
        let count = |name: &str| Some(document.accessors.get(*primitive.attributes.get(name)?)?.count);
        if count("TEXCOORD_0") < count("POSITION") {
            primitive.attributes.remove("TEXCOORD_0");
        }
    }
}
