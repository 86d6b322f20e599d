//! A body as arrays that a renderer can use.

use glam::Vec3;

use super::Simulation;
use crate::compute::device::Pending;
use crate::error::Error;

/// A copy of one body's positions, normals and triangles. Vertices are in the order of their
/// [indices](crate::Sample::index), so those of your own mesh keep their numbers.
///
/// ```
/// use muslin::{BackendKind, Scene, Simulation};
///
/// let scene = Scene::from_toml("[[cloth]]\nname = 'sheet'\ngrid = { vertices = [3, 3] }")?;
/// let mesh = Simulation::new(&scene, BackendKind::Cpu)?.mesh("sheet")?;
/// assert_eq!((mesh.positions().len(), mesh.indices().len()), (3 * 9, 3 * 8));
/// assert_eq!(mesh.normals()[..3], [0.0, 1.0, 0.0]);
/// # Ok::<(), muslin::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct BodyMesh {
    /// The index of the first particle. It is 0 unless some of an emitter's have died.
    first: u64,
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

impl BodyMesh {
    fn new(first: u64, positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Self {
        let mut normals = vec![Vec3::ZERO; positions.len()];
        for triangle in &triangles {
            let [a, b, c] = triangle.map(|vertex| positions[vertex as usize]);
            triangle.iter().for_each(|&vertex| normals[vertex as usize] += (b - a).cross(c - a));
        }
        normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
        Self { first, positions, normals, triangles }
    }

    /// The x, y and z of each vertex, in metres.
    pub fn positions(&self) -> &[f32] {
        bytemuck::cast_slice(&self.positions)
    }

    /// The x, y and z of each vertex's unit normal, weighted by the areas of its triangles. With no triangle, it is zero.
    pub fn normals(&self) -> &[f32] {
        bytemuck::cast_slice(&self.normals)
    }

    /// The three vertices of each triangle, anticlockwise about its normal. Only cloth and rigid bodies have any.
    pub fn indices(&self) -> &[u32] {
        self.triangles.as_flattened()
    }

    /// The body at `blend` of the way from an `earlier` copy to this one, as a [`Frame`](crate::Frame) asks for.
    /// A particle that the earlier copy lacks is where this one has it.
    pub fn interpolated(&self, earlier: &Self, blend: f64) -> Self {
        let before = |index: u64| earlier.positions.get(index.checked_sub(earlier.first)? as usize);
        let between = |(index, &now): (u64, &Vec3)| before(index).map_or(now, |then| then.lerp(now, blend as f32));
        Self::new(self.first, (self.first..).zip(&self.positions).map(between).collect(), self.triangles.clone())
    }
}

impl Simulation {
    /// Requests a body's positions, normals and triangles, as they will be after the steps submitted so far. For a
    /// rigid body, they are those of its surface.
    ///
    /// # Errors
    /// [`Error::Input`] if no body has this name.
    pub fn request_mesh(&self, body: &str) -> Result<Pending<BodyMesh>, Error> {
        if let Some((number, state)) = self.request_rigid(body) {
            let model = self.model().clone();
            return Ok(state.map(move |now| {
                let body = &model.rigid.bodies[number];
                let surface = body.shape.surface();
                let world_from_own = body.world_from_own(&now);
                let positions = surface.points.iter().map(|&point| world_from_own.transform_point3(point).as_vec3());
                BodyMesh::new(0, positions.collect(), surface.triangles.clone())
            }));
        }
        Ok(self.request_particles(body)?.zip(self.request_triangles(body)?).map(|(samples, triangles)| {
            let positions = samples.iter().map(|sample| glam::DVec3::from(sample.position).as_vec3()).collect();
            BodyMesh::new(samples.first().map_or(0, |sample| sample.index), positions, triangles)
        }))
    }
}
