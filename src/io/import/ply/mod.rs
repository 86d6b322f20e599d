//! Reads PLY, as text or as binary of either byte order.

mod body;
mod header;
#[cfg(test)]
mod tests;

use glam::DVec3;

use self::body::Body;
use self::header::{Element, Header};
use super::polygon::Polygon;
use super::{CHANNELS, Import, Mistake, finite};
use crate::geometry::{Mesh, Uv};
use crate::text::{counted, grouped};

struct Face {
    line: Option<usize>,
    corners: Vec<f64>,
    /// A u and a v for each corner, where the face has its own.
    uvs: Option<Vec<f64>>,
    /// Which of the header's textures it has.
    texture: u32,
}

/// What the vertices have besides positions and attributes. Each list is empty if they lack it.
#[derive(Default)]
struct Shading {
    uvs: Vec<Uv>,
    normals: Vec<DVec3>,
}

pub fn read(import: &mut Import) -> Result<(), Mistake> {
    let text = (!is_binary(import.bytes)).then(|| import.decode(import.bytes)).transpose()?;
    let bytes = text.as_ref().map_or(import.bytes, String::as_bytes);
    let header = Header::read(bytes, import)?;
    let mut body = Body::after(&header, bytes, import.is_from_version_1);

    let mut shading = Shading::default();
    let mut faces = Vec::new();
    for element in header.elements.iter().filter(|element| element.count > 0 && !element.properties.is_empty()) {
        match (element.name.as_str(), find(element, &["vertex_indices", "vertex_index"])) {
            ("vertex", _) => read_vertices(element, &mut body, import, &mut shading)?,
            ("face", Some(corners)) => {
                let own_uvs = find(element, &["texcoord"]);
                let texture = find(element, &["texnumber"]);
                body.each_record(element, |record, line| {
                    let uvs = own_uvs.map(|at| record[at].clone());
                    let texture = texture.and_then(|at| record[at].first()).map_or(0, |&number| number as u32);
                    faces.push(Face { line, corners: record[corners].clone(), uvs, texture });
                    Ok(())
                })?;
            }
            (name, _) => {
                body.each_record(element, |_, _| Ok(()))?;
                let why = "a mesh is made of faces that list their vertices";
                import.notes.push(format!("ignored {} of `{name}`: {why}", grouped(element.count)));
            }
        }
    }
    for face in faces {
        add_face(&mut import.mesh, &face, &shading).map_err(|cause| Mistake { line: face.line, cause })?;
    }
    import.notes.extend(body.notes());
    Ok(())
}

/// Whether the header declares a binary format. It works on bytes, since a binary file cannot be decoded as text.
fn is_binary(bytes: &[u8]) -> bool {
    let lines = bytes.split(|&byte| byte == b'\n').map(|line| line.trim_ascii().to_ascii_lowercase());
    let mut header = lines.take_while(|line| line != b"end_header");
    header.any(|line| line.strip_prefix(b"format").is_some_and(|rest| rest.trim_ascii().starts_with(b"binary_")))
}

/// The index of the first property that has one of these names.
fn find(element: &Element, names: &[&str]) -> Option<usize> {
    element.properties.iter().position(|property| names.contains(&property.name.as_str()))
}

fn read_vertices(
    element: &Element,
    body: &mut Body,
    import: &mut Import,
    shading: &mut Shading,
) -> Result<(), Mistake> {
    let [Some(x), Some(y), Some(z)] = ["x", "y", "z"].map(|axis| find(element, &[axis])) else {
        return Err("its vertices have no `x`, `y` and `z`".to_owned().into());
    };
    let uv = find(element, &["s", "u", "texture_u"]).zip(find(element, &["t", "v", "texture_v"]));
    let normal: Option<Vec<usize>> = ["nx", "ny", "nz"].iter().map(|axis| find(element, &[axis])).collect();
    let taken = Vec::from_iter([x, y, z].into_iter().chain(uv.into_iter().flat_map(<[usize; 2]>::from)));
    let is_taken = |at: &usize| taken.iter().chain(normal.iter().flatten()).any(|other| other == at);
    let painted = element.properties.iter().enumerate().filter(|(at, each)| each.length.is_none() && !is_taken(at));
    let painted = Vec::from_iter(painted);
    body.each_record(element, |record, _| {
        let value = |at: usize| record[at].first().copied();
        for &(at, property) in &painted {
            let name = property.name.strip_prefix("diffuse_").unwrap_or(&property.name);
            let stored = value(at).unwrap_or(f64::NAN);
            let is_level = CHANNELS.contains(&name) && !stored.is_nan();
            let level = if is_level { property.kind.fraction(stored) } else { stored };
            import.paint(name, import.mesh.points.len(), &[level]);
        }
        let coordinate = |at: usize| value(at).ok_or("a vertex needs three numbers; is it cut off?");
        import.mesh.points.push(finite(DVec3::new(coordinate(x)?, coordinate(y)?, coordinate(z)?))?);
        shading.uvs.extend(uv.map(|(u, v)| [u, v].map(|at| value(at).unwrap_or(0.0) as f32)));
        let direction = |at: &Vec<usize>| DVec3::from([0, 1, 2].map(|axis| value(at[axis]).unwrap_or(0.0)));
        shading.normals.extend(normal.as_ref().map(direction));
        Ok(())
    })
}

/// Checks a face and adds it to the mesh. Its vertices' UVs are used if it has none of its own.
fn add_face(mesh: &mut Mesh, face: &Face, shading: &Shading) -> Result<(), String> {
    let count = mesh.points.len();
    let is_vertex = |corner: f64| (0.0..count as f64).contains(&corner) && corner.fract() == 0.0;
    if let Some(wrong) = face.corners.iter().find(|&&corner| !is_vertex(corner)) {
        return Err(format!("a face names vertex {wrong}, but the file has {}", counted(count, "vertex", "vertices")));
    } else if face.corners.len() < 3 {
        return Err("a face needs three corners or more; are the counts in the header right?".into());
    }
    let corners: Vec<u32> = face.corners.iter().map(|&corner| corner as u32).collect();
    let uvs: Vec<Uv> = match &face.uvs {
        Some(numbers) => numbers.as_chunks().0.iter().map(|&[u, v]| [u as f32, v as f32]).collect(),
        None => corners.iter().filter_map(|&corner| shading.uvs.get(corner as usize).copied()).collect(),
    };
    let normals = Vec::from_iter(corners.iter().filter_map(|&corner| shading.normals.get(corner as usize).copied()));
    let material = ((face.texture as usize) < mesh.file_mut().materials.len()).then_some(face.texture);
    mesh.add_polygon(Polygon { corners: &corners, uvs: &uvs, normals: &normals, material });
    Ok(())
}
