//! Edits a scene's text, keeping its comments and its layout.

mod document;
#[cfg(test)]
mod tests;
mod thing;
mod transform;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use toml::Value;
use toml_edit::DocumentMut;

use super::build::mesh_keys;
use super::{Override, Scene};
use crate::error::{Error, Result};
use crate::io::files::is_same_file;
use crate::scene::things::Thing;

/// One change to a scene's text.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// Sets a dotted key, in which numbers pick the items of lists. `None` removes the key.
    Set(String, Option<Value>),
    /// Adds a table to the named list, from the TOML text of its keys. A `name` that is taken gets a number.
    Add(&'static str, String),
    Duplicate(Thing),
    /// Removes a thing, with the springs, links and seams that refer to it.
    Remove(Thing),
    /// Renames a thing, and updates the springs, links, seams, `pins_follow` and `lab.follow` that refer to it.
    Rename(Thing, String),
}

/// A number to four figures, which is as much as a person wants to read in a scene.
pub fn rounded(number: f64) -> Value {
    format!("{number:.3e}").parse().unwrap_or(number).into()
}

/// The files to write to save a scene: the scene file first, and then any meshes that came out of a snapshot.
pub type Bundle = Vec<(PathBuf, Arc<[u8]>)>;

impl Scene {
    /// The scene's keys as a TOML table, with its overrides applied.
    pub(crate) fn table(&self) -> Result<toml::Table> {
        self.edited(&[])?.source.table()
    }

    /// The scene after these edits. Its overrides are written into its text first.
    pub(crate) fn edited(&self, edits: &[Edit]) -> Result<Self> {
        let mut scene = self.clone();
        scene.rewrite(|scene, document| {
            let each = scene.source.overridden.iter().zip(&scene.source.overrides);
            each.for_each(|((key, _), change)| document::set(document, key, change.value.as_ref()));
            Ok(())
        })?;
        edits.iter().try_for_each(|edit| scene.rewrite(|scene, document| scene.apply(edit, document)))?;
        scene.with_sound_variants()
    }

    /// Like [`Scene::overridden`], but the changes are written into the scene's text.
    pub(crate) fn with_keys(&self, changes: &[Override]) -> Result<Self> {
        self.overridden(changes)?.edited(&[])
    }

    fn rewrite(&mut self, change: impl FnOnce(&Self, &mut DocumentMut) -> Result<()>) -> Result<()> {
        let mut document = self.source.text.parse().map_err(|error| Error::input(self.name(), error))?;
        change(self, &mut document)?;
        let mut source = self.source.clone();
        let text = document.to_string();
        source.text =
            if source.text.contains("\r\n") { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text }.into();
        *self = Self::read(source, &[])?;
        Ok(())
    }

    fn apply(&self, edit: &Edit, document: &mut DocumentMut) -> Result<()> {
        match edit {
            Edit::Set(key, value) => {
                document::set(document, key, value.as_ref());
                self.drop_misfits(key, document);
            }
            Edit::Add(kind, keys) => {
                let keys: DocumentMut = keys.parse().map_err(|error| Error::Input(format!("a new {kind}: {error}")))?;
                self.add(kind, keys.into_table(), document);
            }
            Edit::Duplicate(thing) => self.add(thing.kind, document::item(document, *thing), document),
            Edit::Remove(thing) => self.remove(*thing, document),
            Edit::Rename(thing, name) => self.rename(*thing, name, document),
        }
        Ok(())
    }

    /// The name for a new key to give a file. It is relative where it can be, so that a project's folder can be moved.
    pub(crate) fn name_for(&self, file: &Path) -> String {
        let name = relative(file, self.files().folder());
        if self.files().is_packed(&name) { file.display().to_string() } else { name }
    }

    /// The files to write to save this scene at `path`. Mesh paths are rewritten to be relative to its folder.
    pub(crate) fn bundle(&self, path: &Path) -> Result<Bundle> {
        let folder = path.parent().unwrap_or(path);
        let files = self.files();
        let unpacked = |name: &str| {
            let parts = name.split(['/', '\\', ':']).filter(|part| !["", ".", ".."].contains(part));
            format!("{}-files/{}", path.file_stem().unwrap_or_default().display(), Vec::from_iter(parts).join("/"))
        };
        let mut description = self.description.clone();
        let meshes = mesh_keys(&mut description).filter_map(|(key, _, name)| Some((key, name.as_ref()?.file()?)));
        let colliders = self.description.collider.iter().enumerate();
        let caches =
            colliders.filter_map(|(nth, keys)| Some((format!("collider.{nth}.cache"), keys.cache.as_deref()?)));
        let moves = meshes.chain(self.pattern_files()).chain(caches).filter_map(|(key, name)| {
            let is_found =
                !files.is_packed(name) && is_same_file(&files.path(name), &folder.join(name.replace('\\', "/")));
            let moved = if files.is_packed(name) { unpacked(name) } else { relative(&files.path(name), folder) };
            (!is_found).then(|| Edit::Set(key, Some(moved.into())))
        });
        let text = self.edited(&Vec::from_iter(moves))?.source.text;
        let contents = files.contents();
        let packed = contents.iter().filter(|(name, _)| files.is_packed(name));
        let packed = packed.map(|(name, bytes)| (folder.join(unpacked(name)), bytes.clone()));
        Ok([(path.into(), text.into())].into_iter().chain(packed).collect())
    }
}

/// The relative path from a folder to a file, with forward slashes; or the file's full path, if the two share only a
/// root.
fn relative(file: &Path, folder: &Path) -> String {
    let [file, folder] = [file, folder].map(|path| Path::new(".").join(path).canonicalize().unwrap_or(path.into()));
    let shares_a_folder = file.ancestors().any(|above| above.parent().is_some() && folder.starts_with(above));
    match pathdiff::diff_paths(&file, &folder).filter(|_| shares_a_folder) {
        Some(way) => Vec::from_iter(way.iter().map(|part| part.to_string_lossy())).join("/"),
        None => file.display().to_string(),
    }
}
