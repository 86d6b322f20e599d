//! Scene files: their keys, how they are read, and how they are changed from outside.

mod builtin;
mod cloth;
mod collider;
pub mod file;
pub mod lab;
mod overrides;
mod scale;
mod source;
pub mod values;

use std::path::{Path, PathBuf};

pub use builtin::{BUILT_IN, DEFAULT, FIRST_LESSON, built_in};
pub use file::SceneFile;
pub use overrides::Override;
pub use scale::Scale;
use source::Source;

use crate::error::{Error, Result};
use crate::mesh::Mesh;
use crate::text;

/// A mesh is flat if its thinnest side is under this share of its longest.
const FLAT: f64 = 0.05;

/// What to simulate: bodies, colliders and settings, as a scene file gives them.
#[derive(Clone, Debug)]
pub struct Scene {
    pub(crate) file: SceneFile,
    source: Source,
}

impl Scene {
    /// Loads a built-in scene by its name, or a scene file or a mesh by its path.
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

    pub(crate) fn named(name: &str, text: &str, overrides: &[Override]) -> Result<Self> {
        Self::read(Source::new(name, PathBuf::new(), text.into()), overrides).and_then(Self::with_sound_variants)
    }

    pub(crate) fn load_with(path: &Path, overrides: &[Override]) -> Result<Self> {
        let name = path.display().to_string();
        let source = if path.extension().is_none() && !path.is_file() {
            Source::new(&name.to_lowercase(), PathBuf::new(), built_in(&name)?.into())
        } else if Mesh::is_named_by(path) {
            Self::hung(path)?
        } else {
            let text = text::read(path).map_err(|cause| {
                Error::Input(format!("{name}: {cause}; a scene is a .toml file, or a name from `muslin scenes`"))
            })?;
            Source::new(&name, path.parent().unwrap_or(path).into(), text)
        };
        Self::read(source, overrides).and_then(Self::with_sound_variants)
    }

    /// One mesh file as cloth a metre across, hung by its top in still air.
    fn hung(path: &Path) -> Result<Source> {
        let name = path.display().to_string();
        let bytes = text::read_bytes(path).map_err(|cause| Error::Input(format!("{name}: {cause}")))?;
        let size = Mesh::parse(path, &bytes, true, &mut Vec::new())?.bounds().size();
        let rotation = match size.min_position() {
            0 if size.x < FLAT * size.max_element() => [0, 90, 0],
            1 if size.y < FLAT * size.max_element() => [90, 0, 0],
            _ => [0; 3],
        };
        let mesh = toml::Value::from(name.as_str());
        Ok(Source::generated(
            &name,
            format!("[air]\n[[cloth]]\nmesh = {mesh}\nfit = 1\nrotation = {rotation:?}\npin_top = 0.02"),
        ))
    }

    /// A scene that is one mesh file as cloth, just as it stands.
    pub(crate) fn of_mesh(path: &Path, overrides: &[Override]) -> Result<Self> {
        let name = path.display().to_string();
        let text = format!("[[cloth]]\nmesh = {}", toml::Value::from(name.as_str()));
        Self::read(Source::generated(&name, text), overrides)
    }

    fn read(mut source: Source, overrides: &[Override]) -> Result<Self> {
        let scene = Self { file: source.parse(overrides)?, source };
        match &scene.file.camera {
            Some(camera) if camera.fov >= 180.0 => Err(scene.error("camera.fov", "`fov` must be under 180 degrees")),
            Some(camera) if camera.position == camera.target => {
                Err(scene.error("camera", "the camera's `position` is its `target`; move one of them"))
            }
            _ => Ok(scene),
        }
    }

    /// Whether it has anything that may touch more than colliders.
    pub(crate) fn has_contact(&self) -> bool {
        let SceneFile { particles, cloth, .. } = &self.file;
        particles.iter().any(|body| body.kind != file::Kind::Dust)
            || cloth.iter().any(|body| body.self_collision)
            || cloth.iter().filter(|body| body.collide).count() > 1
    }

    /// The built-in name, or the path as it was given.
    pub(crate) fn name(&self) -> &str {
        &self.source.name
    }

    pub(crate) fn resolve(&self, path: &str) -> PathBuf {
        let as_written = self.source.folder.join(path);
        if as_written.exists() { as_written } else { self.source.folder.join(path.replace('\\', "/")) }
    }

    /// The file and line of a dotted key such as `cloth.0.pins`, or the option that set it.
    pub(crate) fn place(&self, key: &str) -> String {
        self.source.place(key)
    }

    pub(crate) fn error(&self, key: &str, cause: impl std::fmt::Display) -> Error {
        Error::Input(format!("{}: {cause}", self.place(key)))
    }
}
