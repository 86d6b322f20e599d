//! Reads Wavefront OBJ.

use std::collections::HashMap;

use glam::DVec3;

use super::polygon::Polygon;
use super::{CHANNELS, Import, Mistake, mtl, number, point};
use crate::geometry::Uv;
use crate::text::counted;

struct Face {
    line: usize,
    corners: Vec<u32>,
    uvs: Vec<u32>,
    normals: Vec<u32>,
    material: Option<u32>,
    /// The index in `read`'s `names` of the face's object and group names.
    names: usize,
}

pub fn read(import: &mut Import) -> Result<(), Mistake> {
    let mut uvs = Vec::<Uv>::new();
    let mut normals = Vec::<DVec3>::new();
    let mut libraries = Vec::new();
    let mut materials = Vec::new();
    let mut material_numbers = HashMap::new();
    let mut material = None;
    let mut faces = Vec::new();
    let mut faceless = 0;
    let mut object = Vec::new();
    let mut names = vec![Vec::<String>::new()];
    for (line, record) in records(&import.decode(import.bytes)?) {
        let (kind, rest) = record.split_once(char::is_whitespace).unwrap_or((&record, ""));
        let words = rest.split_whitespace();
        let wrong = Mistake::on(line);
        // A record whose keyword has a stray byte, such as a no-break space, would be skipped as unknown.
        import.require_legible(if ["o", "g"].contains(&kind) { rest.trim() } else { kind }).map_err(&wrong)?;
        match kind {
            "v" => {
                paint(import, words.clone().skip(3));
                import.mesh.points.push(point(words).map_err(wrong)?);
            }
            "vt" => uvs.push(uv(words).map_err(wrong)?),
            // The shape does not need normals, so one that is unsound counts as none.
            "vn" => normals.push(point(words).unwrap_or_default()),
            "f" => {
                let so_far = [import.mesh.points.len(), uvs.len(), normals.len()];
                let [corners, uvs, normals] = face(words, so_far).map_err(wrong)?;
                faces.push(Face { line, corners, uvs, normals, material, names: names.len() - 1 });
            }
            // Blender writes `(null)` for faces with no material.
            "usemtl" if ["", "(null)"].contains(&rest.trim()) => material = None,
            "usemtl" => {
                material = Some(*material_numbers.entry(rest.trim().to_owned()).or_insert_with(|| {
                    materials.push(rest.trim().to_owned());
                    materials.len() as u32 - 1
                }));
            }
            "o" => {
                object = vec![rest.trim().to_owned()];
                names.push(object.clone());
            }
            "g" => names.push(words.map(String::from).chain(object.clone()).collect()),
            "mtllib" => libraries.push(rest.trim().to_owned()),
            "l" | "p" | "curv" | "surf" => faceless += 1,
            _ => {}
        }
    }

    let materials = mtl::materials(import, &libraries, &materials);
    let mesh = &mut import.mesh;
    mesh.file_mut().materials = materials;
    for face in faces {
        if let Some(missing) = face.corners.iter().find(|&&corner| corner as usize >= mesh.points.len()) {
            let has = counted(mesh.points.len(), "vertex", "vertices");
            let cause = format!("the face names vertex {}, but the file has {has}; is it cut off?", missing + 1);
            return Err(Mistake::on(face.line)(cause));
        }
        mesh.add_polygon(Polygon {
            corners: &face.corners,
            uvs: &Vec::from_iter(face.uvs.iter().filter_map(|&nth| uvs.get(nth as usize).copied())),
            normals: &Vec::from_iter(face.normals.iter().filter_map(|&nth| normals.get(nth as usize).copied())),
            material: face.material,
        });
        for name in names[face.names].iter().filter(|name| !name.is_empty()) {
            mesh.groups.entry(name.clone()).or_default().extend(&face.corners);
        }
    }
    import.note_ignored(faceless, "line, point or curve", "lines, points or curves", ": a mesh is made of faces");
    Ok(())
}

/// Paints the next vertex with the colour that follows its position. A single number there is a weight, for curves.
fn paint<'a>(import: &mut Import, words: impl Iterator<Item = &'a str>) {
    let levels = Vec::from_iter(words.map(|word| number(word).unwrap_or(f64::NAN)));
    for (channel, &level) in CHANNELS.iter().zip(&levels).filter(|_| levels.len() >= 3) {
        import.paint(channel, import.mesh.points.len(), &[level]);
    }
}

/// Each record, without its comment, and the line that it starts on. A trailing backslash continues a record.
fn records(text: &str) -> impl Iterator<Item = (usize, String)> {
    let mut lines = (1..).zip(text.lines().map(without_comment));
    std::iter::from_fn(move || {
        let (number, first) = lines.next()?;
        let mut record = first.to_owned();
        while record.ends_with('\\') {
            record.pop();
            record.push(' ');
            record.push_str(lines.next().map_or("", |(_, line)| line));
        }
        Some((number, record))
    })
}

fn without_comment(line: &str) -> &str {
    // Programs on Windows write `1.#QNAN`, `1.#IND` and `1.#INF` for non-finite numbers. That `#` starts no comment.
    let is_in_number = |at: usize| {
        line[..at].ends_with("1.") && ["#QNAN", "#SNAN", "#IND", "#INF"].iter().any(|word| line[at..].starts_with(word))
    };
    line.match_indices('#').find(|&(at, _)| !is_in_number(at)).map_or(line, |(at, _)| &line[..at]).trim()
}

fn uv<'a>(mut words: impl Iterator<Item = &'a str>) -> Result<Uv, String> {
    let mut next = || words.next().map_or(Ok(0.0), number).map(|number| number as f32);
    Ok([next()?, next()?])
}

/// Parses a face into zero-based indices: of its vertices, and of any UVs and normals that it names. The second
/// argument says how many of each the file has had so far.
fn face<'a>(words: impl Iterator<Item = &'a str>, [points, uvs, normals]: [usize; 3]) -> Result<[Vec<u32>; 3], String> {
    let index = |word: &str, so_far: usize| {
        let number: i64 =
            word.parse().map_err(|_| format!("`{word}` is not a vertex number; a face reads like `f 1 2 3`"))?;
        let index = if number < 0 { so_far as i64 + number } else { number - 1 };
        (u32::try_from(index).ok().filter(|&index| index < u32::MAX))
            .ok_or_else(|| format!("there is no vertex {number}; they count up from 1, or back from -1"))
    };
    let mut corners = Vec::new();
    let mut own_uvs = Vec::new();
    let mut own_normals = Vec::new();
    for mut parts in words.map(|word| word.split('/')) {
        corners.push(index(parts.next().unwrap_or_default(), points)?);
        own_uvs.extend(parts.next().and_then(|word| index(word, uvs).ok()));
        own_normals.extend(parts.next().and_then(|word| index(word, normals).ok()));
    }
    if corners.len() < 3 {
        return Err("a face needs three corners or more, as in `f 1 2 3`; is the file cut off?".into());
    }
    Ok([corners, own_uvs, own_normals])
}
