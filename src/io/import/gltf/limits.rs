//! Checks the counts in a glTF file's JSON against size limits, before any buffer is read.
//!
//! With instances, compression and accessors that have no buffer view, a few bytes can stand for a mesh of any size.

use super::buffers::Buffers;
use super::document::{Mesh, item};
use super::nodes::{Hierarchy, instance_count};
use super::primitive::Size;
use crate::memory;
use crate::text::grouped;

/// The limit on vertices before welding, and separately on triangles.
const MOST_RECORDS: u64 = 50_000_000;
/// The limit on per-vertex values: a vertex counts once for each of its attributes, morph targets and groups.
const MOST_VALUES: u64 = 500_000_000;
/// The memory needed to read and clean one vertex or triangle, and to list one vertex in a group.
const BYTES_A_RECORD: u64 = 100;
const BYTES_A_MEMBER: u64 = 8;
/// The memory needed to keep a colour or a custom attribute of one vertex.
const BYTES_A_VALUE: u64 = 32;

/// The counts are floats, since those of a damaged file would overflow any integer.
#[derive(Clone, Copy, Default)]
struct Counts {
    vertices: f64,
    triangles: f64,
    values: f64,
}

fn counts_of(mesh: &Mesh, buffers: &Buffers) -> Result<Counts, String> {
    // Even an empty mesh or primitive takes time, so each counts as a vertex.
    let mut counts = Counts { vertices: 1.0, ..Counts::default() };
    for primitive in &mesh.primitives {
        let size = Size::of(primitive, buffers)?;
        let vertices = size.map_or(0, |size| size.vertices).max(1) as f64;
        counts.vertices += vertices;
        counts.triangles += size.map_or(0, |size| size.triangles) as f64;
        counts.values += vertices * (primitive.attributes.len() + primitive.targets.len()) as f64;
    }
    Ok(counts)
}

pub fn require_room(hierarchy: &Hierarchy, buffers: &Buffers) -> Result<(), String> {
    let document = buffers.document;
    let meshes: Vec<_> = document.meshes.iter().map(|mesh| counts_of(mesh, buffers)).collect();
    let mut all = Counts::default();
    let mut members = 0.0;
    for &index in &hierarchy.shown {
        let node = &document.nodes[index];
        let Some(mesh) = node.mesh else { continue };
        let each = item(&meshes, mesh, "mesh")?.clone()?;
        // A mesh is read even for a node that has no instances of it.
        let copies = instance_count(node, buffers)?.max(1) as f64;
        all.vertices += copies * each.vertices;
        all.triangles += copies * each.triangles;
        all.values += copies * each.values;
        members += copies * each.vertices * hierarchy.names_over[index] as f64;
    }
    for (count, most, things) in [
        (all.vertices, MOST_RECORDS, "vertices"),
        (all.triangles, MOST_RECORDS, "triangles"),
        (all.values + members, MOST_VALUES, "values in attributes, morph targets and groups"),
    ] {
        if count > most as f64 {
            return Err(format!("its meshes come to {count:.1e} {things}; the most is {}", grouped(most)));
        }
    }
    memory::require((all.vertices + all.triangles) as u64, BYTES_A_RECORD, "vertices and triangles")?;
    memory::require(all.values as u64, BYTES_A_VALUE, "values in attributes and morph targets")?;
    memory::require(members as u64, BYTES_A_MEMBER, "vertices in groups")
}
