//! Reads glTF 2 and GLB: the meshes of the default scene, as a viewer shows them before any animation plays.
//!
//! A vertex is moved by its morph targets, and then either by its skin or by its node.

mod accessor;
mod buffers;
mod document;
mod draco;
mod extensions;
mod limits;
mod materials;
mod nodes;
mod painted;
mod primitive;
mod rig;
mod skin;
#[cfg(test)]
mod tests;

use std::cell::OnceCell;

use glam::{DMat3, DMat4, DVec3};

use self::buffers::{Buffers, remembered};
pub(super) use self::document::Document;
use self::document::{Node, item};
use self::nodes::Hierarchy;
use self::painted::Painted;
use self::primitive::{Reader, Size};
use super::polygon::Polygon;
use super::{Import, Mistake, finite, version_1};
use crate::geometry::Uv;
use crate::text::counted;

pub fn read(import: &mut Import) -> Result<(), Mistake> {
    let is_binary = import.bytes.starts_with(b"glTF");
    let (json, blob) = if is_binary { chunks(import.bytes)? } else { (import.bytes, &[][..]) };
    let json = import.decode(json)?;
    let mut document: Document = serde_json::from_str(&json).map_err(|error| Mistake {
        line: (!is_binary).then_some(error.line()),
        cause: format!("this is not glTF 2: {error}"),
    })?;
    if import.is_from_version_1 {
        version_1::strip(&mut document);
    } else if !document.asset.version.starts_with('2') {
        return Err("this is not glTF 2: its `asset.version` is not 2.0; export it as glTF 2".to_owned().into());
    }
    extensions::require_known(&document.extensions_required, &json)?;
    if document.meshes.is_empty() {
        return Err("there is no mesh in this file; export it again with the mesh selected".to_owned().into());
    }

    let buffers = Buffers::new(&document, blob, import.name, import.files);
    let hierarchy = Hierarchy::of(&document)?;
    limits::require_room(&hierarchy, &buffers)?;
    if hierarchy.shown.iter().all(|&node| document.nodes[node].mesh.is_none()) {
        let has = counted(document.meshes.len(), "mesh", "meshes");
        return Err(format!("there is no mesh in its default scene, though the file has {has}; export it again").into());
    }
    if import.wants_rig {
        let (rig, ignored) = rig::read(&hierarchy, &buffers)?;
        import.rig = Some(rig);
        import.note_ignored(ignored, "animation channel", "animation channels", " of something other than a node");
        return Ok(());
    }
    let mut assembly = Assembly {
        buffers: &buffers,
        hierarchy: &hierarchy,
        joint_matrices: vec![OnceCell::new(); document.skins.len()],
        is_from_version_1: import.is_from_version_1,
        faceless: 0,
        ragged: 0,
    };
    for &index in &hierarchy.shown {
        let Some(mesh) = document.nodes[index].mesh else { continue };
        let first = import.mesh.points.len() as u32;
        assembly.add(index, mesh, import).map_err(|cause| format!("mesh {mesh}: {cause}"))?;
        for name in hierarchy.names(&document.nodes, index) {
            import.require_legible(name)?;
            import.mesh.groups.entry(name.into()).or_default().extend(first..import.mesh.points.len() as u32);
        }
    }

    import.mesh.file_mut().materials = materials::read(import, &buffers);
    let clips = document.animations.as_array().into_iter().flatten();
    import.mesh.file_mut().clips = clips.map(|clip| clip["name"].as_str().unwrap_or_default().into()).collect();
    import.note_ignored(assembly.faceless, "primitive", "primitives", " of points or lines: a mesh is made of faces");
    import.note_ignored(assembly.ragged, "triangle", "triangles", " with fewer than three corners");
    import.note_ignored(hierarchy.hidden_meshes, "mesh", "meshes", " that the file hides");
    Ok(())
}

/// Splits a GLB into its JSON chunk and its binary chunk.
fn chunks(bytes: &[u8]) -> Result<(&[u8], &[u8]), String> {
    let chunk =
        |at: usize| bytes.get(at + 8..)?.get(..u32::from_le(bytemuck::pod_read_unaligned(&bytes[at..at + 4])) as usize);
    let cut_off = || "a chunk is longer than the file; is it cut off?".to_owned();
    let text = chunk(12).ok_or_else(cut_off)?;
    let blob = if bytes.len() > 20 + text.len() { chunk(20 + text.len()).ok_or_else(cut_off)? } else { &[] };
    Ok((text, blob))
}

/// The matrix that transforms normals: the inverse transpose, up to a positive factor. It exists for any transform.
fn normal_matrix(transform: DMat4) -> DMat3 {
    let [x, y, z] = [transform.x_axis, transform.y_axis, transform.z_axis].map(|axis| axis.truncate());
    DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * x.dot(y.cross(z)).signum()
}

/// Merges the nodes' meshes into one, in world space.
struct Assembly<'a> {
    buffers: &'a Buffers<'a>,
    hierarchy: &'a Hierarchy,
    /// Each skin's joint matrices, computed when a node first uses the skin.
    joint_matrices: Vec<OnceCell<Vec<DMat4>>>,
    is_from_version_1: bool,
    /// For warnings: how many primitives had no faces, and how many ended with an incomplete triangle.
    faceless: usize,
    ragged: usize,
}

/// One primitive, morphed and skinned.
struct Part {
    points: Vec<DVec3>,
    triangles: Vec<[u32; 3]>,
    uvs: Vec<Uv>,
    normals: Vec<DVec3>,
    painted: Vec<Painted>,
    material: Option<u32>,
    world_from_points: DMat4,
}

impl Assembly<'_> {
    fn add(&mut self, index: usize, mesh: usize, import: &mut Import) -> Result<(), String> {
        let document = self.buffers.document;
        let node = &document.nodes[index];
        let mesh = item(&document.meshes, mesh, "mesh")?;
        let weights = node.weights.as_ref().unwrap_or(&mesh.weights);
        let mut parts = Vec::new();
        for primitive in &mesh.primitives {
            let Some(size) = Size::of(primitive, self.buffers)? else {
                self.faceless += 1;
                continue;
            };
            let reader = Reader::new(primitive, size, self.buffers)?;
            self.ragged += usize::from(reader.has_spare_indices());
            let mut faults = Vec::new();
            let mut part = Part {
                points: reader.points(weights)?,
                triangles: reader.triangles()?,
                uvs: reader.uvs()?,
                normals: reader.normals(weights).unwrap_or_else(|cause| {
                    faults.push(format!("ignored the normals: {cause}"));
                    Vec::new()
                }),
                painted: painted::read(&reader, &mut faults),
                material: primitive.material.filter(|&slot| slot < document.materials.len()).map(|slot| slot as u32),
                world_from_points: self.hierarchy.world_from_node[index],
            };
            faults.into_iter().for_each(|fault| import.note_once(fault));
            self.apply_skin(node, &reader, &mut part)?;
            parts.push(part);
        }

        for node_from_instance in nodes::instances(node, self.buffers)? {
            for part in &parts {
                let world_from_points = part.world_from_points * node_from_instance;
                let first = import.mesh.points.len() as u32;
                part.painted.iter().for_each(|(name, values)| import.paint(name, first as usize, values));
                let whole = &mut import.mesh;
                for &point in &part.points {
                    whole.points.push(finite(world_from_points.transform_point3(point))?);
                }
                // A mirroring transform would turn the faces inside out, so their winding is reversed.
                let is_mirrored = world_from_points.determinant() < 0.0 && !self.is_from_version_1;
                let turn = normal_matrix(world_from_points);
                for &[a, b, c] in &part.triangles {
                    let corners = if is_mirrored { [a, c, b] } else { [a, b, c] };
                    let uvs = (!part.uvs.is_empty()).then(|| corners.map(|corner| part.uvs[corner as usize]));
                    let normal = |corner: u32| turn * part.normals[corner as usize];
                    let normals = (!part.normals.is_empty()).then(|| corners.map(normal));
                    whole.add_polygon(Polygon {
                        corners: &corners.map(|corner| first + corner),
                        uvs: uvs.as_ref().map_or(&[], |uvs| uvs),
                        normals: normals.as_ref().map_or(&[], |normals| normals),
                        material: part.material,
                    });
                }
            }
        }
        Ok(())
    }

    /// Skins a part. The joints place it in world space, so the transform of its own node is then ignored.
    fn apply_skin(&self, node: &Node, reader: &Reader, part: &mut Part) -> Result<(), String> {
        let Some(index) = node.skin else { return Ok(()) };
        if self.is_from_version_1 {
            part.world_from_points = DMat4::IDENTITY;
            return Ok(());
        }
        let influences = skin::influences(reader)?;
        if influences.is_empty() {
            return Ok(());
        }
        let skin = item(&self.buffers.document.skins, index, "skin")?;
        let pose = || skin::joint_matrices(skin, &self.hierarchy.world_from_node, self.buffers);
        let joint_matrices = remembered(&self.joint_matrices[index], pose)?;

        let mut determinants = Vec::with_capacity(part.points.len());
        for (vertex, point) in part.points.iter_mut().enumerate() {
            let world_from_mesh = skin::blend(&influences, vertex, joint_matrices)?;
            *point = world_from_mesh.transform_point3(*point);
            if let Some(normal) = part.normals.get_mut(vertex) {
                *normal = normal_matrix(world_from_mesh) * *normal;
            }
            determinants.push(world_from_mesh.determinant());
        }
        // Joints may mirror one part of a mesh and not another.
        for triangle in &mut part.triangles {
            if triangle.iter().map(|&corner| determinants[corner as usize]).sum::<f64>() < 0.0 {
                triangle.swap(1, 2);
            }
        }
        part.world_from_points = DMat4::IDENTITY;
        Ok(())
    }
}
