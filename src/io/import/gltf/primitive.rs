//! Reads one primitive of a glTF mesh, in the mesh's own space: its morphed vertices, its triangles and its UVs.

use glam::{DMat2, DVec2, DVec3};
use serde_json::Value;

use super::accessor::{as_index, component};
use super::buffers::Buffers;
use super::document::Primitive;
use super::draco;
use crate::geometry::Uv;
use crate::io::import::binary::Kind;

const TRIANGLES: u32 = 4;
const TRIANGLE_STRIP: u32 = 5;
const TRIANGLE_FAN: u32 = 6;

/// The counts that a primitive's accessors declare, known before any data is read.
#[derive(Clone, Copy)]
pub struct Size {
    pub vertices: usize,
    pub triangles: usize,
    indices: usize,
}

impl Size {
    /// None for a primitive of points or lines, or one with no positions.
    pub fn of(primitive: &Primitive, buffers: &Buffers) -> Result<Option<Self>, String> {
        let mode = primitive.mode.unwrap_or(TRIANGLES);
        let (Some(&positions), TRIANGLES..=TRIANGLE_FAN) = (primitive.attributes.get("POSITION"), mode) else {
            return Ok(None);
        };
        let vertices = buffers.accessor(positions)?.count;
        let indices = buffers.accessor(primitive.indices.unwrap_or(positions))?.count;
        let triangles = if mode == TRIANGLES { indices / 3 } else { indices.saturating_sub(2) };
        Ok(Some(Self { vertices, triangles, indices }))
    }
}

/// Reads a primitive's attributes in the same way, whether they are in accessors or compressed with Draco.
pub struct Reader<'a> {
    primitive: &'a Primitive,
    buffers: &'a Buffers<'a>,
    size: Size,
    draco: Option<draco_core::Mesh>,
}

impl<'a> Reader<'a> {
    pub fn new(primitive: &'a Primitive, mut size: Size, buffers: &'a Buffers<'a>) -> Result<Self, String> {
        let decode = |view| draco::decode(buffers.view(view)?, size.vertices, size.triangles);
        let draco = primitive.extensions.draco.as_ref().map(|draco| decode(draco.buffer_view)).transpose()?;
        size.vertices = draco.as_ref().map_or(size.vertices, |mesh| mesh.num_points());
        Ok(Self { primitive, buffers, size, draco })
    }

    /// Reads an attribute, one element for each vertex. None if the primitive lacks it.
    pub fn attribute<const N: usize>(&self, name: &str) -> Result<Option<Vec<[f64; N]>>, String> {
        let Some(&accessor) = self.primitive.attributes.get(name) else { return Ok(None) };
        let id = self.primitive.extensions.draco.as_ref().and_then(|draco| draco.attributes.get(name));
        match self.draco.as_ref().zip(id) {
            Some((mesh, &id)) => draco::attribute(mesh, id, self.buffers.accessor(accessor)?).map(Some),
            None => self.buffers.read(accessor, self.size.vertices).map(Some),
        }
    }

    pub fn attribute_names(&self) -> impl Iterator<Item = &str> {
        self.primitive.attributes.keys().map(String::as_str)
    }

    /// The type of one of the primitive's attributes, such as `VEC3`.
    pub fn kind_of(&self, name: &str) -> Result<&str, String> {
        Ok(&self.buffers.accessor(self.primitive.attributes[name])?.kind)
    }

    /// The positions, with morph targets applied by `weights`. A target past the end of `weights` is not applied.
    pub fn points(&self, weights: &[f64]) -> Result<Vec<DVec3>, String> {
        self.morphed("POSITION", weights)
    }

    /// The normals, morphed as the positions are. Empty if the primitive has none.
    pub fn normals(&self, weights: &[f64]) -> Result<Vec<DVec3>, String> {
        self.morphed("NORMAL", weights)
    }

    fn morphed(&self, name: &str, weights: &[f64]) -> Result<Vec<DVec3>, String> {
        let mut vectors: Vec<DVec3> = self.attribute(name)?.into_iter().flatten().map(DVec3::from).collect();
        for (target, &weight) in self.primitive.targets.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
            let Some(&accessor) = target.get(name) else { continue };
            for (vector, shift) in vectors.iter_mut().zip(self.buffers.read(accessor, self.size.vertices)?) {
                *vector += weight * DVec3::from(shift);
            }
        }
        Ok(vectors)
    }

    /// Whether a list of triangles ends with one that lacks a corner or two.
    pub fn has_spare_indices(&self) -> bool {
        self.primitive.mode.unwrap_or(TRIANGLES) == TRIANGLES && !self.size.indices.is_multiple_of(3)
    }

    pub fn triangles(&self) -> Result<Vec<[u32; 3]>, String> {
        let numbers: Vec<[f64; 1]> = match (&self.draco, self.primitive.indices) {
            (Some(mesh), _) => mesh.faces().iter().flatten().map(|corner| [corner.0.into()]).collect(),
            (None, Some(accessor)) => self.buffers.read(accessor, self.size.indices)?,
            (None, None) => (0..self.size.vertices).map(|index| [index as f64]).collect(),
        };
        let vertex = |[number]: [f64; 1]| as_index(number, self.size.vertices, "vertex").map(|index| index as u32);
        let indices: Vec<u32> = numbers.into_iter().map(vertex).collect::<Result<_, _>>()?;
        // Draco gives a list of triangles, even for a primitive that was a strip.
        let mode = self.primitive.mode.filter(|_| self.draco.is_none()).unwrap_or(TRIANGLES);
        let runs = indices.windows(3).enumerate().step_by(if mode == TRIANGLES { 3 } else { 1 });
        let triangle = |(nth, run): (usize, &[u32])| match mode {
            TRIANGLE_FAN => [indices[0], run[1], run[2]],
            TRIANGLE_STRIP if nth % 2 == 1 => [run[1], run[0], run[2]],
            _ => [run[0], run[1], run[2]],
        };
        Ok(runs.map(triangle).collect())
    }

    /// The UV of each vertex. Empty if the primitive has none.
    pub fn uvs(&self) -> Result<Vec<Uv>, String> {
        let Some(stored) = self.attribute("TEXCOORD_0")? else { return Ok(Vec::new()) };
        // A tool that quantises UVs scales them to the integer range, and stores the inverse transform in the material.
        // On float UVs a transform only places a texture, and would be applied twice if exported UVs included it.
        let accessor = self.buffers.accessor(self.primitive.attributes["TEXCOORD_0"])?;
        let is_quantised = component(accessor.component_type)? != Kind::Float(4);
        let material = self.primitive.material.and_then(|index| self.buffers.document.materials.get(index));
        let transform = material.filter(|_| is_quantised).and_then(|material| {
            texture_transform(&material["pbrMetallicRoughness"]["baseColorTexture"]).or(texture_transform(material))
        });
        let (turn_and_scale, offset) = transform.map_or((DMat2::IDENTITY, DVec2::ZERO), parts_of);
        let uvs = stored.into_iter().map(|uv| (turn_and_scale * DVec2::from(uv) + offset).as_vec2());
        // glTF's v runs down, and Muslin's runs up.
        Ok(uvs.map(|uv| [uv.x, 1.0 - uv.y]).collect())
    }
}

/// The first `KHR_texture_transform` in a material, or in a part of one, that acts on the first set of UVs.
fn texture_transform(part: &Value) -> Option<&Value> {
    let Some(transform) = part["extensions"].get("KHR_texture_transform") else {
        return part.as_object()?.values().find_map(texture_transform);
    };
    let set = transform["texCoord"].as_u64().or(part["texCoord"].as_u64()).unwrap_or(0);
    (set == 0).then_some(transform)
}

fn parts_of(transform: &Value) -> (DMat2, DVec2) {
    let pair = |key: &str, usual: f64| DVec2::from([0, 1].map(|nth| transform[key][nth].as_f64().unwrap_or(usual)));
    // The angle is anticlockwise in a picture, where v runs down.
    let turn = DMat2::from_angle(-transform["rotation"].as_f64().unwrap_or(0.0));
    (turn * DMat2::from_diagonal(pair("scale", 1.0)), pair("offset", 0.0))
}
