//! Scene files: reading one, overriding and editing its keys, and finding where a key is written.

mod animation;
mod build;
mod builtin;
pub mod edit;
mod explain;
mod overrides;
mod patterns;
mod place;
mod scale;
pub mod schema;
mod source;
mod variants;

use std::path::Path;
use std::sync::Arc;

pub(crate) use self::build::BuiltScene;
pub use self::builtin::{BUILT_IN, DEFAULT, built_in};
pub use self::overrides::Override;
pub use self::scale::Scale;
pub use self::schema::schema;
pub use self::source::Source;
use super::files::{Files, as_meant, extension, read_text};
use super::import::FORMATS;
use super::snapshot::{Archive, SavedAlterations, Snapshot};
use crate::error::{Error, Result};
use crate::geometry::Mesh;
use crate::scene::Description;
use crate::scene::things::LISTS;
use crate::text::{Decoded, suggest};

/// A mesh counts as flat if the shortest side of its bounding box is under this fraction of the longest.
const FLAT: f64 = 0.05;

/// What to simulate: bodies, colliders and settings, as a scene file gives them.
#[derive(Clone, Debug)]
pub struct Scene {
    pub(crate) description: Description,
    pub(crate) source: Source,
    /// The factors by which particle and vertex counts were scaled, from `source` to `description`.
    pub(crate) scale: Scale,
    pub(crate) alterations: SavedAlterations,
    /// The snapshot to continue from, if the scene does not run from its start.
    pub(crate) snapshot: Option<Arc<Snapshot>>,
}

impl Scene {
    /// Loads a built-in scene by its name, or a scene file, a mesh or a snapshot by its path.
    ///
    /// # Errors
    /// [`Error::Input`], with the file, the line and the cause.
    pub fn load(name_or_path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::load_with(name_or_path.as_ref(), &[])
    }

    /// Reads a scene from the text of a scene file. Paths in it are relative to the current folder.
    ///
    /// # Errors
    /// [`Error::Input`], with the line and the cause.
    pub fn from_toml(text: &str) -> Result<Self, Error> {
        Self::named("scene", text, &[])
    }

    /// The scene with one key changed, as `--set` would change it. The value is written in TOML.
    ///
    /// ```
    /// let scene = muslin::Scene::load("flag")?.with("air.wind", "[2, 0, 0]")?;
    /// assert_eq!(scene.description()?.air.map(|air| air.wind), Some([2.0, 0.0, 0.0]));
    /// # Ok::<(), muslin::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Input`], with the key and the cause.
    pub fn with(&self, key: &str, value: &str) -> Result<Self, Error> {
        self.changed(Override::new(key.into(), key, value))
    }

    /// The scene with one more table in a list such as `cloth` or `collider`. The table is written in TOML, in braces.
    ///
    /// # Errors
    /// [`Error::Input`], with the table's place and the cause.
    pub fn with_table(&self, list: &str, table: &str) -> Result<Self, Error> {
        if !LISTS.contains(&list) {
            return Err(Error::Input(format!("a scene has no list `{list}`; {}", suggest(list, &LISTS))));
        }
        let number = self.count(list);
        let key = format!("{list}.{number}");
        match number {
            0 => self.changed(Override::new(key, list, &format!("[{table}]"))),
            _ => self.with(&key, table),
        }
    }

    /// The number of tables in a list such as `cloth` or `collider`.
    pub fn count(&self, list: &str) -> usize {
        self.description.things().filter(|(thing, _)| thing.kind == list).count()
    }

    /// Whether it was loaded from a `.muslin` file, and so goes on from the state that was saved.
    pub fn has_snapshot(&self) -> bool {
        self.snapshot.is_some()
    }

    pub(crate) fn named(name: &str, text: &str, overrides: &[Override]) -> Result<Self> {
        Self::read(Source::new(name, Files::default(), text.into()), overrides).and_then(Self::with_sound_variants)
    }

    pub(crate) fn load_with(path: &Path, overrides: &[Override]) -> Result<Self> {
        let path = &as_meant(path);
        let name = path.display().to_string();
        let source = if path.extension().is_none() && (path.is_dir() || !path.exists()) {
            Source::new(&name.to_lowercase(), Files::default(), built_in(&name)?.into())
        } else if Archive::is_named_by(path) {
            return Archive::read(path)?.scene(overrides);
        } else if Mesh::is_named_by(path) {
            Self::hung(path)?
        } else {
            Self::written(path)?
        };
        Self::read(source, overrides).and_then(Self::with_sound_variants)
    }

    /// Reads a scene file. Any extension is accepted, but if an unusual one fails, the error lists the usual ones.
    fn written(path: &Path) -> Result<Source> {
        let name = path.display().to_string();
        let is_toml = matches!(extension(path).as_str(), "toml" | "");
        let kinds = format!("; a scene is a .toml or .muslin file, a mesh ({FORMATS}) or a name from `muslin scenes`");
        let hint = if is_toml && path.is_file() { "" } else { &kinds };
        let Decoded { text, has_strays } = read_text(path).map_err(|cause| Error::input(&name, cause + hint))?;
        let source = Source::new(&name, Files::in_folder(path.parent().unwrap_or(path)), text);
        if !is_toml {
            source.table().map_err(|error| Error::Input(format!("{error}{hint}")))?;
        }
        if has_strays {
            source.require_legible()?;
        }
        Ok(source)
    }

    /// Generates a scene that shows a mesh file as cloth a metre across, hung by its top in still air.
    fn hung(path: &Path) -> Result<Source> {
        let name = path.display().to_string();
        let files = Files::default();
        let size = Mesh::read(&files, &name, true, &mut Vec::new())?.bounds().size();
        let rotation = match size.min_position() {
            0 if size.x < FLAT * size.max_element() => [0, 90, 0],
            1 if size.y < FLAT * size.max_element() => [90, 0, 0],
            _ => [0; 3],
        };
        let mesh = toml::Value::from(name.as_str());
        let text = format!("[air]\n[[cloth]]\nmesh = {mesh}\nfit = 1\nrotation = {rotation:?}\npin_top = 0.02");
        Ok(Source::generated(&name, files, text))
    }

    /// Generates a scene that has one mesh file as cloth, at its own size and position.
    pub(crate) fn of_mesh(path: &Path, overrides: &[Override]) -> Result<Self> {
        let name = path.display().to_string();
        let files = Files::default();
        files.read(&name).map_err(|cause| Error::input(&name, cause))?;
        let text = format!("[[cloth]]\nmesh = {}", toml::Value::from(name.as_str()));
        Self::read(Source::generated(&name, files, text), overrides)
    }

    pub(crate) fn read(mut source: Source, overrides: &[Override]) -> Result<Self> {
        let scene = Self {
            description: source.parse(overrides)?,
            source,
            scale: Scale::AS_WRITTEN,
            alterations: SavedAlterations::default(),
            snapshot: None,
        };
        scene.description.check_camera().map_err(|error| scene.locate(error))?;
        Ok(scene)
    }

    pub(crate) fn is_dressed_alike(&self, other: &Self) -> bool {
        self.description.is_dressed_alike(&other.description)
    }

    /// The built-in name, or the path as it was given.
    pub(crate) fn name(&self) -> &str {
        &self.source.name
    }

    pub(crate) fn files(&self) -> &Files {
        &self.source.files
    }

    pub(crate) fn overrides(&self) -> &[Override] {
        &self.source.overrides
    }

    /// Reads the scene again with `more` overrides after its own. The result has no snapshot, scaling or alterations.
    pub(crate) fn overridden(&self, more: &[Override]) -> Result<Self> {
        Self::read(self.source.clone(), &[&self.source.overrides, more].concat())
    }

    /// The file and line of a dotted key such as `cloth.0.pins`, or the option that set it.
    pub(crate) fn place(&self, key: &str) -> String {
        self.source.place(key)
    }

    pub(crate) fn locate(&self, error: Error) -> Error {
        self.source.locate(error)
    }
}
