//! glTF 2 and GLB: the meshes of the default scene, where their nodes put them.

use std::borrow::Cow;

use base64::Engine;
use glam::{DMat4, Mat4, Vec3};
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::Mode;
use gltf::{Accessor, Document, Node, Primitive, Semantic, buffer, json};

use super::{Import, Mistake, finite};
use crate::files::beside;
use crate::text::{self, counted};

pub(super) fn read(import: &mut Import) -> Result<(), Mistake> {
    let (text, blob) = if import.bytes.starts_with(b"glTF") { chunks(import.bytes)? } else { (import.bytes, &[][..]) };
    let root: json::Root = serde_json::from_str(&text::from_bytes(text)?).map_err(|error| Mistake {
        line: blob.is_empty().then_some(error.line()),
        cause: format!("this is not glTF 2: {error}"),
    })?;
    let document = validate(root)?;
    let buffers = document.buffers().map(|buffer| load(import, &buffer, blob)).collect::<Result<Vec<_>, _>>()?;
    for uri in document.as_json().images.iter().filter_map(|image: &json::Image| image.uri.as_deref()) {
        if !uri.starts_with("data:") {
            import.look_for("texture", &percent_encoding::percent_decode_str(uri).decode_utf8_lossy());
        }
    }

    let roots = document.default_scene().or(document.scenes().next()).into_iter().flat_map(|scene| scene.nodes());
    let mut waiting: Vec<(Node, DMat4, Vec<&str>)> = roots.map(|node| (node, DMat4::IDENTITY, Vec::new())).collect();
    let (mut seen, mut strays) = (vec![false; document.nodes().len()], 0);
    waiting.reverse();
    while let Some((node, world_from_parent, mut names)) = waiting.pop() {
        if std::mem::replace(&mut seen[node.index()], true) {
            return Err(format!("node {} is in the scene twice; export the file again", node.index()).into());
        }
        let world_from_local = world_from_parent * Mat4::from_cols_array_2d(&node.transform().matrix()).as_dmat4();
        let first = import.mesh.points.len() as u32;
        for primitive in node.mesh().iter().flat_map(gltf::Mesh::primitives) {
            // A skinned mesh is already where its joints hold it.
            let place = if node.skin().is_some() { DMat4::IDENTITY } else { world_from_local };
            strays += usize::from(!add(import, &primitive, place, &buffers)?);
        }
        names.extend(document.as_json().nodes[node.index()].name.as_deref());
        for name in names.iter().filter(|_| node.mesh().is_some()) {
            import.mesh.groups.entry((*name).into()).or_default().extend(first..import.mesh.points.len() as u32);
        }
        let children: Vec<Node> = node.children().collect();
        waiting.extend(children.into_iter().rev().map(|child| (child, world_from_local, names.clone())));
    }
    let note =
        format!("ignored {} of points or lines: a mesh is made of faces", counted(strays, "primitive", "primitives"));
    import.notes.extend((strays > 0).then_some(note));
    Ok(())
}

/// A GLB's JSON, and its binary chunk.
fn chunks(bytes: &[u8]) -> Result<(&[u8], &[u8]), String> {
    let chunk =
        |at: usize| bytes.get(at + 8..)?.get(..u32::from_le(bytemuck::pod_read_unaligned(&bytes[at..at + 4])) as usize);
    let cut_off = || "a chunk is longer than the file; is it cut off?".to_owned();
    let text = chunk(12).ok_or_else(cut_off)?;
    let blob = if bytes.len() > 20 + text.len() { chunk(20 + text.len()).ok_or_else(cut_off)? } else { &[] };
    Ok((text, blob))
}

/// Only what gives the shape is kept, so that no fault or extension in a material can refuse a file.
fn validate(mut root: json::Root) -> Result<Document, String> {
    let alters_shape = |name: &&String| ["draco", "meshopt", "quantization"].iter().any(|word| name.contains(word));
    if let Some(name) = root.extensions_required.iter().find(alters_shape) {
        return Err(format!("it needs {name}; export it again without compression"));
    }
    (root.extensions_required, root.materials, root.textures, root.animations) = Default::default();
    for primitive in root.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
        primitive.material = None;
        if let Some(missing) = primitive.attributes.values().find(|index| index.value() >= root.accessors.len()) {
            return Err(format!("a mesh names accessor {missing}, which the file lacks"));
        }
    }
    Document::from_json(root).map_err(|error| format!("this is not glTF 2: {error}"))
}

fn load<'a>(import: &Import, buffer: &buffer::Buffer, blob: &'a [u8]) -> Result<Cow<'a, [u8]>, String> {
    let bytes: Cow<[u8]> = match buffer.source() {
        buffer::Source::Bin => blob.into(),
        buffer::Source::Uri(uri) => match uri.strip_prefix("data:").and_then(|data| data.split_once("base64,")) {
            Some((_, data)) => (base64::prelude::BASE64_STANDARD.decode(data).map(Cow::from))
                .map_err(|error| format!("buffer {} is not base64: {error}", buffer.index()))?,
            None => {
                let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
                import
                    .files
                    .read(&beside(import.name, &name))
                    .map_err(|cause| format!("cannot read its buffer `{name}`: {cause}"))?
                    .to_vec()
                    .into()
            }
        },
    };
    if bytes.len() < buffer.length() {
        return Err(format!(
            "buffer {} has {} bytes of {}; is it cut off?",
            buffer.index(),
            bytes.len(),
            buffer.length()
        ));
    }
    Ok(bytes)
}

/// The reader trusts an accessor, so it is held to its buffer first.
fn check(accessor: &Accessor, dimensions: Dimensions, kinds: &[DataType]) -> Result<(), String> {
    let within = |view: buffer::View, offset: usize, count: usize, size: usize| {
        let stride = view.stride().unwrap_or(size);
        let end = offset as u128 + (count as u128).saturating_sub(1) * stride as u128 + size as u128;
        count > 0
            && stride >= size
            && end <= view.length() as u128
            && view.offset() as u128 + view.length() as u128 <= view.buffer().length() as u128
    };
    let is_sound = accessor.dimensions() == dimensions
        && kinds.contains(&accessor.data_type())
        && accessor.view().is_some_and(|view| within(view, accessor.offset(), accessor.count(), accessor.size()))
        && accessor.sparse().is_none_or(|sparse| {
            let (indices, values) = (sparse.indices(), sparse.values());
            within(indices.view(), indices.offset(), sparse.count(), indices.index_type().size())
                && within(values.view(), values.offset(), sparse.count(), accessor.size())
        });
    is_sound
        .then_some(())
        .ok_or_else(|| format!("accessor {} has the wrong type, or runs past its buffer", accessor.index()))
}

/// Whether it has faces.
fn add(
    import: &mut Import,
    primitive: &Primitive,
    world_from_local: DMat4,
    buffers: &[Cow<[u8]>],
) -> Result<bool, String> {
    use DataType::{F32, U8, U16, U32};
    let (mode, mesh) = (primitive.mode(), &mut import.mesh);
    if !matches!(mode, Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan) {
        return Ok(false);
    }
    primitive.get(&Semantic::Positions).iter().try_for_each(|each| check(each, Dimensions::Vec3, &[F32]))?;
    primitive
        .get(&Semantic::TexCoords(0))
        .iter()
        .try_for_each(|each| check(each, Dimensions::Vec2, &[U8, U16, F32]))?;
    primitive.indices().iter().try_for_each(|each| check(each, Dimensions::Scalar, &[U8, U16, U32]))?;

    let (reader, first) = (primitive.reader(|buffer| Some(&buffers[buffer.index()])), mesh.points.len() as u32);
    for point in reader.read_positions().into_iter().flatten() {
        mesh.points.push(finite(world_from_local.transform_point3(Vec3::from(point).as_dvec3()))?);
    }
    let count = mesh.points.len() as u32 - first;
    // glTF's v runs down.
    let uvs: Vec<_> =
        reader.read_tex_coords(0).into_iter().flat_map(|uvs| uvs.into_f32()).map(|[u, v]| [u, 1.0 - v]).collect();
    let indices: Vec<u32> =
        reader.read_indices().map_or_else(|| (0..count).collect(), |indices| indices.into_u32().collect());
    if let Some(wrong) = indices.iter().find(|&&index| index >= count) {
        return Err(format!("a face names vertex {wrong} of {count}"));
    }
    for (nth, run) in indices.windows(3).enumerate().step_by(if mode == Mode::Triangles { 3 } else { 1 }) {
        let corners = match mode {
            Mode::TriangleFan => [indices[0], run[1], run[2]],
            Mode::TriangleStrip if nth % 2 == 1 => [run[1], run[0], run[2]],
            _ => [run[0], run[1], run[2]],
        };
        let own: Vec<_> = corners.iter().filter_map(|&corner| uvs.get(corner as usize).copied()).collect();
        mesh.add_polygon(&corners.map(|corner| first + corner), &own);
    }
    Ok(true)
}
