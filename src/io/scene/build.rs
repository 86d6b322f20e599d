//! Builds a scene into a model and a simulation, with errors and warnings that name a file and a line.

use std::collections::HashMap;
use std::ops::Deref;
use std::sync::Arc;

use super::Scene;
use super::explain::MIND_THE_BACKSLASH;
use crate::compute::device::Adapters;
use crate::error::{Error, Result};
use crate::geometry::Mesh;
use crate::platform::IS_BROWSER;
use crate::scene::settings::Settings;
use crate::scene::{Description, MeshArrays, MeshSource};
use crate::simulation::gpu::Target;
use crate::simulation::{Definition, Simulation};
use crate::solver::{Backend, BackendKind};
use crate::world::Model;

/// A scene, and the model that was built from it.
#[derive(Debug)]
pub(crate) struct BuiltScene {
    pub scene: Arc<Scene>,
    pub model: Arc<Model>,
    /// The warnings from the build. Each begins with the place that it refers to.
    pub warnings: Vec<String>,
}

impl Deref for BuiltScene {
    type Target = Model;

    fn deref(&self) -> &Model {
        &self.model
    }
}

impl Scene {
    /// The scene's keys as typed values, with its meshes read into arrays. A program may change them, and give them to
    /// [`Simulation::from_description`]. For a scene loaded from a snapshot, the saved state is left out.
    ///
    /// # Errors
    /// [`Error::Input`] if a mesh cannot be read.
    pub fn description(&self) -> Result<Description, Error> {
        self.read_meshes(&mut Vec::new())
    }

    pub(crate) fn build(&self) -> Result<Arc<BuiltScene>> {
        self.build_after(None)
    }

    /// Like `build`, but reuses what still applies from an `earlier` model.
    pub(crate) fn build_after(&self, earlier: Option<&Model>) -> Result<Arc<BuiltScene>> {
        let mut warnings = Vec::new();
        let definition = self.definition(&mut warnings)?;
        self.build_from(&definition, warnings, earlier)
    }

    fn definition(&self, warnings: &mut Vec<String>) -> Result<Definition> {
        Ok(Definition { description: self.read_meshes(warnings)?, alterations: self.alterations.for_model() })
    }

    fn build_from(
        &self,
        definition: &Definition,
        mut warnings: Vec<String>,
        earlier: Option<&Model>,
    ) -> Result<Arc<BuiltScene>> {
        let Definition { description, alterations } = definition;
        let model = Model::build(description, alterations, earlier).map_err(|error| self.locate(error))?;
        warnings.extend(model.warnings.iter().map(|each| format!("{}: {}", self.place(&each.key), each.cause)));
        Ok(Arc::new(BuiltScene { scene: Arc::new(self.clone()), model: Arc::new(model), warnings }))
    }

    /// The description with each mesh file replaced by its arrays. A file that several keys name is read once.
    fn read_meshes(&self, warnings: &mut Vec<String>) -> Result<Description> {
        let mut description = self.description.clone();
        self.read_patterns(&mut description)?;
        let mut known = HashMap::<_, MeshSource>::new();
        for (key, weld, source) in mesh_keys(&mut description) {
            let Some(MeshSource::File(name)) = source.take() else { continue };
            let mesh = match known.get(&(name.clone(), weld)) {
                Some(mesh) => mesh.clone(),
                None => self.read_mesh(&key, &name, weld, warnings)?.into(),
            };
            known.insert((name, weld), source.insert(mesh).clone());
        }
        self.read_animations(&mut description, warnings).map(|()| description)
    }

    /// Reads the file that `key` names. An error points at that key.
    pub(super) fn read_file(&self, key: &str, name: &str) -> Result<Arc<[u8]>> {
        let files = self.files();
        files.read(name).map_err(|cause| {
            let path = files.path(name);
            let hint = match IS_BROWSER || path.exists() {
                true => "",
                false if name.contains(char::is_control) => MIND_THE_BACKSLASH,
                false => "; paths start at the scene's folder",
            };
            self.locate(Error::at(key, format!("cannot read `{}`: {cause}{hint}", path.display())))
        })
    }

    fn read_mesh(&self, key: &str, name: &str, weld: bool, warnings: &mut Vec<String>) -> Result<MeshArrays> {
        self.read_file(key, name)?;
        let Mesh { points, triangles, uvs, groups, attributes, file } = Mesh::read(self.files(), name, weld, warnings)?;
        let positions = points.into_iter().map(Into::into).collect();
        Ok(MeshArrays { positions, triangles, uvs, groups, attributes, file, ..MeshArrays::default() })
    }
}

/// Each `mesh` key of a scene: its dotted path, whether its vertices are welded, and its value.
pub(super) fn mesh_keys(file: &mut Description) -> impl Iterator<Item = (String, bool, &mut Option<MeshSource>)> {
    let cloth = (0..).zip(&mut file.cloth).map(|(nth, keys)| (format!("cloth.{nth}.mesh"), keys.weld, &mut keys.mesh));
    let colliders = (0..).zip(&mut file.collider);
    let rigid = (0..).zip(&mut file.rigid).map(|(nth, keys)| (format!("rigid.{nth}.mesh"), true, &mut keys.mesh));
    cloth.chain(rigid).chain(colliders.map(|(nth, keys)| (format!("collider.{nth}.mesh"), true, &mut keys.mesh)))
}

impl BuiltScene {
    /// A snapshot has been through its scene's pre-roll already.
    pub fn starts_with_pre_roll(&self) -> bool {
        self.pre_roll > 0.0 && self.scene.snapshot.is_none()
    }

    /// Creates a backend with storage for the model, but no particles in it yet.
    pub fn backend(&self, kind: BackendKind, adapters: &Adapters) -> Result<Box<dyn Backend>> {
        kind.create(&self.model, adapters).map_err(|error| self.scene.locate(error))
    }
}

impl Simulation {
    /// Builds a scene, and puts it on a backend or on your [`Device`](crate::Device): at step 0, or where its snapshot left off.
    ///
    /// # Errors
    /// [`Error::Input`] if a body, a mesh or a collider is wrong, and [`Error::Device`] if the backend has no adapter.
    pub fn new(scene: &Scene, target: impl Into<Target>) -> Result<Self, Error> {
        let mut warnings = Vec::new();
        let definition = scene.definition(&mut warnings)?;
        let built = scene.build_from(&definition, warnings, None)?;
        let settings = Settings::of(&scene.description);
        let mut simulation =
            Self::on_target(definition, &built.model, target.into()).map_err(|error| scene.locate(error))?;
        simulation.warnings.clone_from(&built.warnings);
        simulation.start_from(scene.snapshot.as_deref(), settings).map_err(|error| scene.locate(error))?;
        simulation.apply(settings).map(|()| simulation)
    }
}
