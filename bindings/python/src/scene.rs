//! Scenes and meshes, from files or from Python values.

use std::collections::BTreeMap;
use std::path::PathBuf;

use muslin::description::{Description, MeshArrays, MeshSource};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyList, PyString, PyTuple};
use toml::Value;

use crate::{Array, InputError, raise, rows, values};

/// Deeper than any key's value. It stops a list that holds itself.
const DEEPEST: usize = 16;

#[pyclass(frozen)]
pub struct Mesh(MeshSource);

#[pymethods]
impl Mesh {
    #[new]
    #[expect(clippy::too_many_arguments, reason = "they are the fields of a mesh")]
    fn new(
        positions: Array<f64>,
        triangles: Array<u32>,
        uvs: Array<f32>,
        groups: BTreeMap<String, Vec<u32>>,
        attributes: BTreeMap<String, Vec<f64>>,
        frames: Vec<Array<f32>>,
        joints: Array<u32>,
        weights: Array<f32>,
    ) -> Self {
        let arrays = MeshArrays {
            positions: rows(values(&positions)),
            triangles: rows(values(&triangles)),
            uvs: rows(rows(values(&uvs))),
            groups,
            attributes,
            frames: frames.iter().map(|frame| rows(values(frame))).collect(),
            joints: rows(values(&joints)),
            weights: rows(values(&weights)),
            ..MeshArrays::default()
        };
        Self(arrays.into())
    }
}

/// A scene, with the meshes that its text cannot hold.
#[pyclass(frozen)]
pub struct Scene {
    pub text: muslin::Scene,
    /// Each with the list and the number of its table.
    pub meshes: Vec<(String, usize, MeshSource)>,
}

#[pymethods]
impl Scene {
    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        Ok(Self { text: py.detach(|| muslin::Scene::load(path)).map_err(raise)?, meshes: Vec::new() })
    }

    #[staticmethod]
    fn from_toml(text: &str) -> PyResult<Self> {
        Ok(Self { text: muslin::Scene::from_toml(text).map_err(raise)?, meshes: Vec::new() })
    }

    fn with_key(&self, key: &str, value: &Bound<PyAny>) -> PyResult<Self> {
        let text = self.text.with(key, &to_toml(key, value, 0)?.to_string()).map_err(raise)?;
        Ok(Self { text, meshes: self.meshes.clone() })
    }

    fn with_table(&self, list: &str, keys: &Bound<PyAny>, mesh: Option<&Mesh>) -> PyResult<Self> {
        let number = self.text.count(list);
        let table = to_toml(&format!("{list}.{number}"), keys, 0)?;
        let text = self.text.with_table(list, &table.to_string()).map_err(raise)?;
        let mut meshes = self.meshes.clone();
        meshes.extend(mesh.map(|mesh| (list.into(), number, mesh.0.clone())));
        Ok(Self { text, meshes })
    }
}

impl Scene {
    pub fn description(&self) -> Result<Description, muslin::Error> {
        let mut description = self.text.description()?;
        for (list, number, mesh) in &self.meshes {
            let place = match list.as_str() {
                "cloth" => description.cloth.get_mut(*number).map(|keys| &mut keys.mesh),
                "rigid" => description.rigid.get_mut(*number).map(|keys| &mut keys.mesh),
                _ => description.collider.get_mut(*number).map(|keys| &mut keys.mesh),
            };
            let missing =
                || muslin::Error::Input(format!("{list}.{number}: this was given a `Mesh`, and then removed"));
            *place.ok_or_else(missing)? = Some(mesh.clone());
        }
        Ok(description)
    }
}

fn to_toml(key: &str, value: &Bound<PyAny>, depth: usize) -> PyResult<Value> {
    let inner =
        |name: &dyn std::fmt::Display, value: &Bound<PyAny>| to_toml(&format!("{key}.{name}"), value, depth + 1);
    if depth > DEEPEST {
        Err(InputError::new_err(format!("{key}: this is nested too deeply")))
    } else if value.is_instance_of::<PyBool>() {
        value.extract().map(Value::Boolean)
    } else if value.is_instance_of::<PyString>() || value.hasattr("__fspath__")? {
        value.str()?.extract().map(Value::String)
    } else if value.hasattr("tolist")? {
        to_toml(key, &value.call_method0("tolist")?, depth + 1)
    } else if let Ok(table) = value.cast::<PyDict>() {
        let given = table.iter().filter(|(_, value)| !value.is_none());
        given
            .map(|(name, value)| Ok((name.to_string(), inner(&name, &value)?)))
            .collect::<PyResult<_>>()
            .map(Value::Table)
    } else if value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>() || value.hasattr("step")? {
        let items = value.try_iter()?.enumerate();
        items.map(|(nth, item)| inner(&nth, &item?)).collect::<PyResult<_>>().map(Value::Array)
    } else {
        value.extract().map(Value::Integer).or_else(|_| value.extract().map(Value::Float)).or_else(|_| {
            let kind = value.get_type().name()?;
            Err(InputError::new_err(format!(
                "{key}: give a number, a string, a list, an array or a dict, not a {kind}"
            )))
        })
    }
}
