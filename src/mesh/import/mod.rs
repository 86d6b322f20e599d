//! Mesh files. OBJ, PLY and STL are read here because the crates that read them do not say where a file is wrong.

mod gltf;
mod obj;
mod ply;
mod polygon;
mod stl;
#[cfg(test)]
mod tests;

use std::path::Path;

use glam::DVec3;

use super::{Mesh, Uv, clean};
use crate::error::{Error, Result};
use crate::files::{Files, beside, extension};
use crate::memory;

pub const FORMATS: &str = ".obj, .ply, .stl, .gltf or .glb";

/// What is wrong with a file, and on which line if it has lines.
#[derive(Debug)]
struct Mistake {
    line: Option<usize>,
    cause: String,
}

impl Mistake {
    fn on(line: usize) -> impl Fn(String) -> Self {
        move |cause| Self { line: Some(line), cause }
    }
}

impl From<String> for Mistake {
    fn from(cause: String) -> Self {
        Self { line: None, cause }
    }
}

/// A file being read.
struct Import<'a> {
    bytes: &'a [u8],
    name: &'a str,
    files: &'a Files,
    mesh: Mesh,
    /// What was missing or was left out.
    notes: Vec<String>,
}

type Reader = fn(&mut Import) -> Result<(), Mistake>;

/// With the memory that it takes for each byte of a usual file.
fn reader(path: &Path) -> Option<(Reader, u64)> {
    match extension(path).as_str() {
        "obj" => Some((obj::read, 8)),
        "ply" => Some((ply::read, 10)),
        "stl" => Some((stl::read, 6)),
        "gltf" | "glb" => Some((gltf::read, 8)),
        _ => None,
    }
}

impl Mesh {
    /// Whether the file's name is that of a format which [`Mesh::read`] reads.
    pub fn is_named_by(path: &Path) -> bool {
        reader(path).is_some()
    }

    /// Reads and cleans a mesh file. Whatever that changed is added to `warnings`.
    pub fn read(files: &Files, file: &str, weld: bool, warnings: &mut Vec<String>) -> Result<Self> {
        let path = files.path(file);
        let name = path.display();
        let (read, swelling) = reader(&path)
            .ok_or_else(|| Error::Input(format!("{name}: a mesh is an {FORMATS} file; export it as one")))?;
        let refuse = |cause| Error::Input(format!("{name}: {cause}"));
        let bytes = files.read(file).map_err(refuse)?;
        memory::require(bytes.len() as u64, swelling, "bytes of mesh").map_err(refuse)?;
        let mut import = Import { bytes: &bytes, name: file, files, mesh: Self::default(), notes: Vec::new() };
        read(&mut import).map_err(|Mistake { line, cause }| {
            Error::Input(format!("{name}{}: {cause}", line.map_or(String::new(), |line| format!(":{line}"))))
        })?;
        let mesh = clean::clean(import.mesh, weld, &mut import.notes);
        if mesh.triangles.is_empty() {
            return Err(Error::Input(format!(
                "{name}: there is no face with any area; export the mesh with its faces"
            )));
        }
        warnings.extend(import.notes.iter().map(|note| format!("{name}: {note}")));
        Ok(mesh)
    }

    /// `uvs` has one for each corner, or none.
    fn add_polygon(&mut self, corners: &[u32], uvs: &[Uv]) {
        polygon::triangulate(&self.points, corners, |triangle| {
            if uvs.len() == corners.len() {
                self.uvs.resize(self.triangles.len(), Default::default());
                self.uvs.push(triangle.map(|corner| uvs[corner]));
            } else if !self.uvs.is_empty() {
                self.uvs.push(Default::default());
            }
            self.triangles.push(triangle.map(|corner| corners[corner]));
        });
    }
}

impl Import<'_> {
    /// The path of a file that this one names, with a note if it is not there.
    fn look_for(&mut self, what: &str, name: &str) -> Option<std::path::PathBuf> {
        let found = Some(self.files.path(&beside(self.name, name))).filter(|path| path.is_file());
        let note = format!("the {what} `{name}` is missing; the shape does not need it");
        if found.is_none() && !self.files.is_packed(self.name) && !self.notes.contains(&note) {
            self.notes.push(note);
        }
        found
    }
}

fn number(word: &str) -> Result<f64, String> {
    match word.parse::<f64>() {
        Ok(number) if (number as f32).is_finite() => Ok(number),
        Ok(_) => Err(format!("`{word}` is not a finite number; mend the vertex or export the mesh again")),
        Err(_) if word.contains(',') => Err(format!("`{word}` has a comma; write decimals with a point, as in `1.5`")),
        Err(_) => Err(format!("`{word}` is not a number")),
    }
}

fn point<'a>(mut words: impl Iterator<Item = &'a str>) -> Result<DVec3, String> {
    let mut coordinate = || number(words.next().ok_or("a vertex needs three numbers; is the file cut off?")?);
    Ok(DVec3::new(coordinate()?, coordinate()?, coordinate()?))
}

/// For formats whose numbers are not words.
fn finite(point: DVec3) -> Result<DVec3, String> {
    Some(point)
        .filter(|point| point.as_vec3().is_finite())
        .ok_or_else(|| format!("a vertex is at {point}; export the mesh again"))
}
