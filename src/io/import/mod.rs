//! Reads mesh files: OBJ, PLY, STL and glTF.
//!
//! The parsers are Muslin's own because the crates for OBJ, PLY and STL do not say where a file is wrong, and the crate
//! for glTF reads neither quantised nor compressed meshes.

mod binary;
mod cache;
pub mod garment_code;
mod gltf;
mod mtl;
mod obj;
mod ply;
mod polygon;
mod stl;
#[cfg(test)]
mod tests;
mod version_1;

use std::path::Path;
use std::sync::Arc;

use glam::DVec3;

pub use self::cache::Cache;
use super::files::{Files, beside, extension, is_file};
use crate::error::{Error, Result};
use crate::geometry::{Mesh, Rig, clean};
use crate::memory;
use crate::text::{self, Decoded, SAVE_AS_UTF_8, STRAY, counted, illegible};

pub const FORMATS: &str = ".obj, .ply, .stl, .gltf or .glb";
/// The names of the attributes that a vertex colour gives.
const CHANNELS: [&str; 4] = ["red", "green", "blue", "alpha"];
/// Each attribute takes room for every vertex of the file, however few have it.
const MOST_ATTRIBUTES: usize = 64;
/// The extensions of textures. A snapshot packs each file that is read, so a mesh must not name just any file.
const IMAGE_FORMATS: [&str; 12] =
    ["png", "jpg", "jpeg", "webp", "bmp", "tga", "tif", "tiff", "gif", "exr", "dds", "ktx2"];

/// A parse error: what is wrong with a file, and on which line if it is text.
#[derive(Debug)]
pub struct Mistake {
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

/// A mesh file being read: its bytes, and the mesh and warnings so far.
pub struct Import<'a> {
    bytes: &'a [u8],
    name: &'a str,
    files: &'a Files,
    /// Whether the file came from a snapshot of version 1: see [`version_1`].
    is_from_version_1: bool,
    /// Whether its text has bytes that could not be decoded.
    has_strays: bool,
    mesh: Mesh,
    /// Whether to read the rig in place of the mesh, and the rig if the format has one.
    wants_rig: bool,
    rig: Option<Rig>,
    /// Warnings about what was missing, left out or changed.
    notes: Vec<String>,
}

type Reader = fn(&mut Import) -> Result<(), Mistake>;

/// The reader for a path's extension, and the bytes of memory that it needs for each byte of a typical file.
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
    /// Whether the path has the extension of a format that [`Mesh::read`] reads.
    pub fn is_named_by(path: &Path) -> bool {
        reader(path).is_some()
    }

    /// Reads and cleans a mesh file. Anything that was left out or changed is reported in `warnings`.
    pub fn read(files: &Files, file: &str, weld: bool, warnings: &mut Vec<String>) -> Result<Self> {
        let (mesh, _, mut notes) = parse(files, file, false)?;
        let mesh = clean::clean(mesh, weld, &mut notes);
        let path = files.path(file);
        if mesh.triangles.is_empty() {
            return Err(Error::input(path.display(), "there is no face with any area; export the mesh with its faces"));
        }
        warnings.extend(notes.iter().map(|note| format!("{}: {note}", path.display())));
        Ok(mesh)
    }
}

impl Rig {
    /// Reads the rig of a mesh file's own vertices. None if its format has no animation.
    pub(crate) fn read(files: &Files, file: &str, warnings: &mut Vec<String>) -> Result<Option<Self>> {
        let (_, Some(rig), notes) = parse(files, file, true)? else { return Ok(None) };
        warnings.extend(notes.iter().map(|note| format!("{}: {note}", files.path(file).display())));
        Ok(Some(rig))
    }
}

/// A file's mesh as it is written, or else its rig, and the warnings.
fn parse(files: &Files, file: &str, wants_rig: bool) -> Result<(Mesh, Option<Rig>, Vec<String>)> {
    let path = files.path(file);
    let name = path.display();
    let refuse = |cause| Error::input(&name, cause);
    let unknown = || refuse(format!("a mesh is an {FORMATS} file; export it as one"));
    let (read, swelling) = reader(&path).ok_or_else(unknown)?;
    let bytes = files.read(file).map_err(refuse)?;
    memory::require(bytes.len() as u64, swelling, "bytes of mesh").map_err(refuse)?;
    let mut import = Import {
        bytes: &bytes,
        name: file,
        files,
        is_from_version_1: files.from_version_1.contains(file),
        has_strays: false,
        mesh: Mesh::default(),
        wants_rig,
        rig: None,
        notes: Vec::new(),
    };
    read(&mut import).map_err(|Mistake { line, cause }| {
        let line = line.map_or(String::new(), |line| format!(":{line}"));
        let needs_hint = import.is_illegible(&cause) && !cause.ends_with(SAVE_AS_UTF_8);
        Error::Input(format!("{name}{line}: {cause}{}", if needs_hint { SAVE_AS_UTF_8 } else { "" }))
    })?;
    Ok((import.mesh, import.rig, import.notes))
}

impl Import<'_> {
    /// Decodes the file, or the text part of it, and records whether it has stray bytes.
    fn decode(&mut self, bytes: &[u8]) -> Result<String, String> {
        let migrated = self.is_from_version_1.then(|| version_1::as_utf_8(bytes));
        let Decoded { text, has_strays } = text::from_bytes(migrated.as_ref().map_or(bytes, String::as_bytes))?;
        self.has_strays = has_strays;
        Ok(text)
    }

    fn is_illegible(&self, words: &str) -> bool {
        self.has_strays && words.contains(STRAY)
    }

    /// Refuses a name that has a stray byte: no scene could refer to it, and two such names might decode alike.
    fn require_legible(&self, name: &str) -> Result<(), String> {
        if self.is_illegible(name) { Err(illegible(name)) } else { Ok(()) }
    }

    /// Adds a warning that `count` things were ignored, unless that is zero. `rest` ends the sentence.
    fn note_ignored(&mut self, count: usize, one: &str, many: &str, rest: &str) {
        self.notes.extend((count > 0).then(|| format!("ignored {}{rest}", counted(count, one, many))));
    }

    /// Adds a warning, unless it has been given already.
    fn note_once(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Sets an attribute's values for the vertices from `first` on. Earlier vertices that have no value get NaN.
    fn paint(&mut self, name: &str, first: usize, values: &[f64]) {
        if !self.mesh.attributes.contains_key(name) {
            if self.mesh.attributes.len() == MOST_ATTRIBUTES {
                return self.note_once(format!("ignored the vertex attributes after the first {MOST_ATTRIBUTES}"));
            }
            self.mesh.attributes.insert(name.into(), Vec::new());
        }
        let all = self.mesh.attributes.get_mut(name).expect("it was added above");
        all.resize(first, f64::NAN);
        all.extend(values);
    }

    fn texture(&mut self, name: &str) -> Option<Arc<[u8]>> {
        self.companion("texture", name, &IMAGE_FORMATS)
    }

    /// Reads a material or texture file that the mesh file names. If it cannot, it gives None and a warning.
    fn companion(&mut self, what: &str, name: &str, formats: &[&str]) -> Option<Arc<[u8]>> {
        // The path may be one on the artist's machine, with the file itself now beside the mesh.
        let places = [name, name.rsplit(['/', '\\']).next().unwrap_or(name)].map(|name| beside(self.name, name));
        if self.files.is_packed(self.name) {
            return self.files.read(places.iter().find(|place| self.files.is_packed(place))?).ok();
        }
        let is_there = |place: &&String| self.files.contents().contains_key(*place) || is_file(&self.files.path(place));
        let note = match places.iter().find(is_there) {
            Some(_) if !formats.contains(&extension(Path::new(name)).as_str()) => {
                format!("ignored the {what} `{name}`, which is not a .{} file", formats.join(", ."))
            }
            Some(place) => match self.files.read(place) {
                Ok(bytes) => return Some(bytes),
                Err(cause) => format!("ignored the {what} `{name}`: {cause}"),
            },
            None if name.contains(STRAY) => format!("the shape does not need its {what}, but {}", illegible(name)),
            None => format!("the {what} `{name}` is missing; the shape does not need it"),
        };
        self.note_once(note);
        None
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

/// Refuses a point that is not finite in f32. For points that [`number`] has not checked as text.
fn finite(point: DVec3) -> Result<DVec3, String> {
    point.as_vec3().is_finite().then_some(point).ok_or_else(|| format!("a vertex is at {point}; export the mesh again"))
}
