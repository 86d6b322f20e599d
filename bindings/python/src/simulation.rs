//! A running scene. Every call lets go of the GIL while it works.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use muslin::{Attachment, BackendKind, Control, Error, Pose, RigidMotion, WindZone};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use crate::scene::Scene;
use crate::{Array, InputError, raise, rows, values};

/// How long to step between looks for Ctrl+C. Each look takes the GIL, which a busy thread holds for milliseconds.
const BETWEEN_SIGNALS: Duration = Duration::from_millis(50);
const BACKENDS: [BackendKind; 4] = [BackendKind::Auto, BackendKind::Gpu, BackendKind::Cpu, BackendKind::Reference];

type Vector = [f64; 3];
type Flat<'py, T> = PyResult<Bound<'py, PyArray1<T>>>;

#[pyclass(frozen)]
pub struct Snapshot(muslin::Snapshot);

#[pyclass(frozen)]
pub struct Simulation(Mutex<muslin::Simulation>);

impl Simulation {
    /// The lock is taken only without the GIL, or two threads could wait for each other.
    fn with<T: Send>(
        &self,
        py: Python,
        work: impl Send + FnOnce(&mut muslin::Simulation) -> Result<T, Error>,
    ) -> PyResult<T> {
        py.detach(|| work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))).map_err(raise)
    }

    fn change_control(&self, py: Python, change: impl Send + FnOnce(&mut Control)) -> PyResult<()> {
        self.with(py, |simulation| {
            let mut control = simulation.control();
            change(&mut control);
            simulation.set_control(control)
        })
    }
}

#[pymethods]
impl Simulation {
    #[new]
    fn new(py: Python, scene: &Scene, backend: &str) -> PyResult<Self> {
        let unknown = || {
            let names = BACKENDS.map(BackendKind::name).join(", ");
            InputError::new_err(format!("backend: there is no `{backend}`; choose one of {names}"))
        };
        let backend = BACKENDS.into_iter().find(|kind| kind.name() == backend).ok_or_else(unknown)?;
        let simulation = py.detach(|| match scene.meshes.is_empty() {
            true => muslin::Simulation::new(&scene.text, backend),
            false if scene.text.has_snapshot() => {
                Err(Error::Input("a saved run cannot start with a new `Mesh`; use `Simulation.add`".into()))
            }
            false => muslin::Simulation::from_description(&scene.description()?, backend),
        });
        Ok(Self(simulation.map_err(raise)?.into()))
    }

    fn step(&self, py: Python, mut count: u64) -> PyResult<()> {
        while count > 0 {
            let start = Instant::now();
            self.with(py, |simulation| {
                loop {
                    simulation.step()?;
                    count -= 1;
                    if count == 0 || start.elapsed() > BETWEEN_SIGNALS {
                        return Ok(());
                    }
                }
            })?;
            py.check_signals()?;
        }
        Ok(())
    }

    /// The steps, the time, the substeps and the backend.
    fn status(&self, py: Python) -> PyResult<(u64, f64, u32, &'static str)> {
        self.with(py, |it| Ok((it.steps(), it.time(), it.substeps(), it.backend().name())))
    }

    fn bodies(&self, py: Python) -> PyResult<Vec<String>> {
        self.with(py, |simulation| Ok(simulation.bodies().map(String::from).collect()))
    }

    fn colliders(&self, py: Python) -> PyResult<Vec<String>> {
        self.with(py, |simulation| Ok(simulation.colliders().map(String::from).collect()))
    }

    fn warnings(&self, py: Python) -> PyResult<Vec<String>> {
        self.with(py, |simulation| Ok(simulation.warnings().map(String::from).collect()))
    }

    fn hash(&self, py: Python) -> PyResult<u64> {
        self.with(py, |simulation| simulation.hash())
    }

    fn crossings(&self, py: Python) -> PyResult<usize> {
        self.with(py, |simulation| Ok(simulation.crossings()?.len()))
    }

    fn positions<'py>(&self, py: Python<'py>, body: &str) -> Flat<'py, f64> {
        let read =
            |it: &mut muslin::Simulation| Ok(it.particles(body)?.iter().flat_map(|each| each.position).collect());
        self.with::<Vec<_>>(py, read).map(|all| all.into_pyarray(py))
    }

    fn velocities<'py>(&self, py: Python<'py>, body: &str) -> Flat<'py, f64> {
        let read =
            |it: &mut muslin::Simulation| Ok(it.particles(body)?.iter().flat_map(|each| each.velocity).collect());
        self.with::<Vec<_>>(py, read).map(|all| all.into_pyarray(py))
    }

    fn normals<'py>(&self, py: Python<'py>, body: &str) -> Flat<'py, f32> {
        // A rigid body's one position is its centre of mass, which has no normal.
        let read = |it: &mut muslin::Simulation| match it.rigid_bodies().any(|name| name == body) {
            true => Ok(vec![0.0; 3]),
            false => Ok(it.mesh(body)?.normals().to_vec()),
        };
        self.with(py, read).map(|all| all.into_pyarray(py))
    }

    fn rigid_bodies(&self, py: Python) -> PyResult<Vec<String>> {
        self.with(py, |simulation| Ok(simulation.rigid_bodies().map(String::from).collect()))
    }

    /// A row for each rigid body, or for the one that is named: its position, rotation, velocity and spin.
    fn rigid_motions<'py>(&self, py: Python<'py>, body: Option<&str>) -> Flat<'py, f64> {
        let read = |it: &mut muslin::Simulation| match body {
            Some(body) => Ok(vec![it.rigid_motion(body)?]),
            None => it.request_rigid_motions().wait(),
        };
        let row =
            |RigidMotion { pose, velocity, spin }| [&pose.position[..], &pose.rotation, &velocity, &spin].concat();
        self.with(py, read).map(|all| Vec::from_iter(all.into_iter().flat_map(row)).into_pyarray(py))
    }

    fn set_rigid_motion(
        &self,
        py: Python,
        body: &str,
        pose: (Vector, [f64; 4]),
        velocity: Vector,
        spin: Vector,
    ) -> PyResult<()> {
        let pose = Pose { position: pose.0, rotation: pose.1 };
        self.with(py, |simulation| simulation.set_rigid_motion(body, RigidMotion { pose, velocity, spin }))
    }

    fn triangles<'py>(&self, py: Python<'py>, body: &str) -> Flat<'py, u32> {
        self.with(py, |simulation| Ok(simulation.triangles(body)?.into_flattened())).map(|all| all.into_pyarray(py))
    }

    fn gravity_and_wind(&self, py: Python) -> PyResult<(Vector, Vector)> {
        self.with(py, |simulation| Ok(simulation.control())).map(|control| (control.gravity, control.wind))
    }

    fn set_gravity(&self, py: Python, gravity: Vector) -> PyResult<()> {
        self.change_control(py, |control| control.gravity = gravity)
    }

    fn set_wind(&self, py: Python, wind: Vector) -> PyResult<()> {
        self.change_control(py, |control| control.wind = wind)
    }

    fn set_wind_zones(&self, py: Python, zones: Vec<(Vector, Vector, f64)>) -> PyResult<()> {
        let zones = zones.into_iter().map(|(through, velocity, radius)| WindZone { through, velocity, radius });
        self.change_control(py, |control| control.wind_zones = zones.collect())
    }

    fn attach(&self, py: Python, body: String, indices: Vec<u64>, points: Array<f64>, reach: f64) -> PyResult<()> {
        let targets = indices.into_iter().zip(rows(values(&points))).collect();
        self.change_control(py, |control| {
            control.attachments.retain(|attachment| attachment.body != body);
            control.attachments.push(Attachment { body, targets, reach });
        })
    }

    fn set_pin_targets(&self, py: Python, body: &str, indices: Vec<u64>, points: Array<f64>) -> PyResult<()> {
        let targets = Vec::from_iter(indices.into_iter().zip(rows(values(&points))));
        self.with(py, |simulation| simulation.set_pin_targets(body, &targets))
    }

    fn pose(&self, py: Python, collider: &str) -> PyResult<(Vector, [f64; 4])> {
        self.with(py, |simulation| simulation.pose(collider)).map(|pose| (pose.position, pose.rotation))
    }

    fn set_pose(&self, py: Python, collider: &str, position: Vector, rotation: [f64; 4]) -> PyResult<()> {
        self.with(py, |simulation| simulation.set_pose(collider, Pose { position, rotation }))
    }

    fn set_vertices(&self, py: Python, collider: &str, vertices: Array<f32>) -> PyResult<()> {
        let vertices = rows(values(&vertices));
        self.with(py, |simulation| simulation.set_vertices(collider, &vertices))
    }

    fn joints(&self, py: Python, collider: &str) -> PyResult<Vec<[[f32; 4]; 4]>> {
        self.with(py, |simulation| simulation.joints(collider))
    }

    fn set_joints(&self, py: Python, collider: &str, columns: Array<f32>) -> PyResult<()> {
        let joints = rows(rows(values(&columns)));
        self.with(py, |simulation| simulation.set_joints(collider, &joints))
    }

    /// Adds every table of the scene's lists.
    fn add(&self, py: Python, scene: &Scene) -> PyResult<()> {
        self.with(py, |simulation| {
            let more = scene.description()?;
            simulation.edit(|description| description.append(more))
        })
    }

    fn remove(&self, py: Python, name: &str) -> PyResult<()> {
        self.with(py, |simulation| simulation.remove(name))
    }

    fn snapshot(&self, py: Python) -> PyResult<Snapshot> {
        self.with(py, |simulation| simulation.snapshot()).map(Snapshot)
    }

    fn restore(&self, py: Python, snapshot: &Snapshot) -> PyResult<()> {
        self.with(py, |simulation| simulation.restore(&snapshot.0))
    }

    /// The bytes of a `.muslin` file.
    fn save(&self, py: Python, scene: &Scene) -> PyResult<Vec<u8>> {
        if !scene.meshes.is_empty() {
            return Err(InputError::new_err("a file cannot hold a `Mesh`; use `snapshot` instead"));
        }
        let mut bytes = Vec::new();
        self.with(py, |simulation| simulation.save(&scene.text, &mut bytes)).map(|()| bytes)
    }
}
