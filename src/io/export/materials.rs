//! Names an export's materials, and writes the material and texture files that go beside it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Output;
use crate::error::Result;
use crate::geometry::MaterialSlot;

/// The materials of one export. Equal ones are merged, and the others get different names.
#[derive(Default)]
pub struct Materials {
    /// Each material, with its name in the export.
    pub all: Vec<(MaterialSlot, String)>,
}

impl Materials {
    /// The material's index in `all`. `spell` makes a name fit the format.
    pub fn number(&mut self, material: &MaterialSlot, spell: fn(&str) -> String) -> usize {
        self.all.iter().position(|(known, _)| known == material).unwrap_or_else(|| {
            let name = unique(spell(&material.name), |name| self.all.iter().any(|(_, taken)| taken == name));
            self.all.push((material.clone(), name));
            self.all.len() - 1
        })
    }
}

/// The name, or else the first of `name_2`, `name_3`, … that is not taken.
pub fn unique(name: String, mut is_taken: impl FnMut(&str) -> bool) -> String {
    let numbered = (2..).map(|nth| format!("{name}_{nth}"));
    std::iter::once(name.clone()).chain(numbered).find(|name| !is_taken(name)).expect("the names have no end")
}

/// The name with `_` for each character that would end a word in a text format, or that a file's name cannot have.
pub fn one_word(name: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "-.".contains(letter);
    if name.is_empty() { "_".into() } else { name.replace(|letter| !is_plain(letter), "_") }
}

/// The usual extension of an image file, from its first bytes. TGA is the one that has no mark.
pub fn image_format(bytes: &[u8]) -> &'static str {
    let marks: [(&[u8], &str); 10] = [
        (b"\x89PNG", "png"),
        (b"\xff\xd8", "jpg"),
        (b"RIFF", "webp"),
        (b"BM", "bmp"),
        (b"II*", "tif"),
        (b"MM\0", "tif"),
        (b"GIF", "gif"),
        (b"\x76\x2f\x31\x01", "exr"),
        (b"DDS", "dds"),
        (b"\xabKTX", "ktx2"),
    ];
    marks.into_iter().find(|(mark, _)| bytes.starts_with(mark)).map_or("tga", |(_, format)| format)
}

/// The files that an export refers to, in its folder. The user did not name them, so none ever replaces another file.
pub struct Companions {
    export: PathBuf,
    written: Vec<(Arc<[u8]>, String)>,
}

impl Companions {
    pub fn of(export: &Path) -> Self {
        Self { export: export.into(), written: Vec::new() }
    }

    /// Writes a texture, unless it is there already. Returns the file's name.
    pub fn texture(&mut self, bytes: &Arc<[u8]>) -> Result<String> {
        self.file("_texture", image_format(bytes), bytes)
    }

    /// Writes a file that is named after the export, unless one with these contents is there. Returns its name.
    pub fn file(&mut self, suffix: &str, extension: &str, bytes: &Arc<[u8]>) -> Result<String> {
        if let Some((_, name)) = self.written.iter().find(|(known, _)| known == bytes) {
            return Ok(name.clone());
        }
        let path = |stem: &str| self.export.with_file_name(format!("{stem}.{extension}"));
        let is_own = |stem: &str| self.written.iter().any(|(_, name)| *name == format!("{stem}.{extension}"));
        let is_there = |stem: &str| is_own(stem) || path(stem).symlink_metadata().is_ok();
        let is_same = |stem: &str| {
            path(stem).metadata().is_ok_and(|about| about.is_file() && about.len() == bytes.len() as u64)
                && std::fs::read(path(stem)).is_ok_and(|found| found == bytes[..])
        };
        let stem = one_word(&self.export.file_stem().unwrap_or_default().to_string_lossy()) + suffix;
        let stem = unique(stem, |stem| is_there(stem) && !is_same(stem));
        if !is_there(&stem) {
            Output::whole(&path(&stem), bytes)?;
        }
        Ok(self.written.push_mut((bytes.clone(), format!("{stem}.{extension}"))).1.clone())
    }
}
