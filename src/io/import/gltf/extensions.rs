//! Refuses a glTF file that requires an unsupported extension, if that extension could change its geometry.

use serde_json::Value;

const IMPLEMENTED: [&str; 6] = [
    "KHR_mesh_quantization",
    "KHR_draco_mesh_compression",
    "KHR_meshopt_compression",
    "EXT_meshopt_compression",
    "EXT_mesh_gpu_instancing",
    "KHR_node_visibility",
];

/// An extension is named `VENDOR_subject_detail`. Those with these subjects do not affect geometry.
const HARMLESS_SUBJECTS: [&str; 16] = [
    "animation",
    "audio",
    "blend",
    "collision",
    "image",
    "implicit",
    "interactivity",
    "light",
    "lights",
    "material",
    "materials",
    "packing",
    "physics",
    "techniques",
    "texture",
    "xmp",
];

/// These extensions only add information to geometry that is complete without them.
const HARMLESS_NAMES: [&str; 11] = [
    "KHR_node_selectability",
    "KHR_node_hoverability",
    "EXT_mesh_features",
    "EXT_instance_features",
    "EXT_structural_metadata",
    "EXT_mesh_manifold",
    "CESIUM_primitive_outline",
    "MSFT_lod",
    "VRM",
    "VRMC_vrm",
    "VRMC_springBone",
];

/// The top-level arrays of a file from which its geometry is read.
const SHAPE_LISTS: [&str; 7] = ["scenes", "nodes", "meshes", "skins", "accessors", "bufferViews", "buffers"];
const OTHER_LISTS: [&str; 6] = ["materials", "textures", "images", "samplers", "cameras", "animations"];

/// Refuses the first required extension that may change the shape, and is not implemented. `json` is the file's text.
pub fn require_known(required: &[String], json: &str) -> Result<(), String> {
    let is_known = |name: &str| {
        let subject = name.split('_').nth(1).unwrap_or_default();
        IMPLEMENTED.contains(&name) || HARMLESS_NAMES.contains(&name) || HARMLESS_SUBJECTS.contains(&subject)
    };
    let mut unknown = required.iter().filter(|name| !is_known(name)).peekable();
    if unknown.peek().is_none() {
        return Ok(());
    }
    // An unknown extension is harmless too if only materials, cameras and the like use it.
    let root: Value = serde_json::from_str(json).map_err(|error| format!("this is not glTF 2: {error}"))?;
    let [on_shape, elsewhere] = [&SHAPE_LISTS[..], &OTHER_LISTS].map(|lists| {
        let mut names = std::collections::HashSet::new();
        lists.iter().for_each(|&list| visit_extensions(&root[list], &mut |name| _ = names.insert(name)));
        names
    });
    match unknown.find(|name| on_shape.contains(name.as_str()) || !elsewhere.contains(name.as_str())) {
        Some(name) => Err(format!(
            "it needs the extension `{name}`, which Muslin does not know and which may change its shape; \
             export it again without that"
        )),
        None => Ok(()),
    }
}

/// Visits the name of each extension on a JSON value, or on anything nested in it.
fn visit_extensions<'a>(value: &'a Value, visit: &mut impl FnMut(&'a str)) {
    value["extensions"].as_object().into_iter().flatten().for_each(|(name, _)| visit(name));
    let fields = value.as_object().into_iter().flat_map(serde_json::Map::values);
    fields.chain(value.as_array().into_iter().flatten()).for_each(|inner| visit_extensions(inner, visit));
}
