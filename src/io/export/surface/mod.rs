//! Cloth, rigid bodies and mesh colliders as the mesh formats write them: with their files' polygons, normals and materials, and with
//! closed seams welded.

mod polygons;
mod welds;

use std::ops::Range;

use glam::{DAffine3, DVec3, Vec3};

use self::polygons::Triangulated;
pub use self::welds::ClosedStitches;
use super::View;
use crate::error::Result;
use crate::geometry::{MaterialSlot, Mesh, Uv, linear_from_srgb};
use crate::physics::collider::Collider;
use crate::physics::rigid::RigidBody;
use crate::scene::Color;

pub const GREY: Color = Color::hex(0x9aa0ad);

/// One object of an export, at one instant: a cloth, several that are sewn together, a rigid body or a mesh collider.
#[derive(Default)]
pub struct Surface {
    pub name: String,
    pub color: [u8; 3],
    pub vertices: Vec<Vertex>,
    pub faces: Vec<Face>,
    pub corners: Vec<Corner>,
    /// Each has a colour. Faces that their file gave no material have one of the body's own colour.
    pub materials: Vec<MaterialSlot>,
    /// If several cloths are welded, the name of each and its first face.
    pub panels: Vec<(String, usize)>,
    pub has_uvs: bool,
    /// Whether its file had normals, and materials. Formats that can do without them otherwise write none.
    pub has_normals: bool,
    pub has_materials: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Vertex {
    pub position: DVec3,
    pub velocity: DVec3,
    /// For cloth, the body's number and the particle's index.
    pub particle: (usize, u32),
}

#[derive(Clone)]
pub struct Face {
    pub corners: Range<usize>,
    pub material: usize,
}

#[derive(Clone, Copy, Default)]
pub struct Corner {
    pub vertex: u32,
    pub uv: Uv,
    pub normal: Vec3,
}

impl Surface {
    /// All of the scene's cloth. Cloth that can tear is in triangles even with `keeps_polygons`, since it tears through them.
    pub fn of_cloth(view: &View, keeps_polygons: bool, closed: &mut ClosedStitches) -> Result<Vec<Self>> {
        let model = view.simulation.model();
        let tears = view.simulation.backend.read_tears().wait()?;
        let mut cloths = Vec::new();
        for (number, body) in model.bodies.iter().enumerate().filter(|(_, body)| !body.mesh().triangles.is_empty()) {
            let mut vertices = Vec::new();
            view.visit(number, |sample| {
                let particle = (number, sample.index as u32);
                vertices.push(Vertex { position: sample.position.into(), velocity: sample.velocity.into(), particle });
                Ok(())
            })?;
            let mesh = body.mesh();
            let triangulated = Triangulated {
                triangles: &body.triangles_after(&tears),
                whole: &Vec::from_iter(mesh.triangles.iter().map(|triangle| triangle.map(|vertex| body.uncut(vertex)))),
                uvs: &mesh.uvs,
                file: mesh.file.as_deref(),
            };
            let cloth = Self::new(&body.name, body.color, vertices, &triangulated, keeps_polygons && body.spares == 0);
            cloths.push(cloth);
        }
        let mut surfaces = welds::weld(cloths, model, closed);
        surfaces.iter_mut().for_each(Self::smooth);
        Ok(surfaces)
    }

    /// A mesh collider at a time, in its own frame. None for any other shape.
    pub fn of_collider(collider: &Collider, time: f64, keeps_polygons: bool) -> Option<Self> {
        let mesh = collider.mesh.as_deref()?;
        let deformed = collider.points_at(time);
        let points = deformed.as_ref().unwrap_or(&mesh.points);
        Some(Self::of_solid(&collider.name, collider.color.unwrap_or(GREY), mesh, points, keeps_polygons))
    }

    /// A rigid body of any shape, in its own frame.
    pub fn of_rigid(body: &RigidBody, keeps_polygons: bool) -> Self {
        let mesh = body.shape.surface();
        Self::of_solid(&body.name, body.color, &mesh, &mesh.points, keeps_polygons)
    }

    fn of_solid(name: &str, color: Color, mesh: &Mesh, points: &[DVec3], keeps_polygons: bool) -> Self {
        let vertices = points.iter().map(|&position| Vertex { position, ..Vertex::default() }).collect();
        let triangles = &mesh.triangles;
        let triangulated = Triangulated { triangles, whole: triangles, uvs: &mesh.uvs, file: mesh.file.as_deref() };
        let mut surface = Self::new(name, color, vertices, &triangulated, keeps_polygons);
        surface.smooth();
        surface
    }

    pub fn placed(mut self, world_from_own: DAffine3) -> Self {
        self.vertices.iter_mut().for_each(|vertex| vertex.position = world_from_own.transform_point3(vertex.position));
        for corner in &mut self.corners {
            corner.normal = world_from_own.transform_vector3(corner.normal.as_dvec3()).as_vec3();
        }
        self
    }

    fn new(name: &str, color: Color, vertices: Vec<Vertex>, mesh: &Triangulated, keeps_polygons: bool) -> Self {
        let own = color.0.map(|level| linear_from_srgb(f64::from(level) / 255.0) as f32);
        let mut materials = mesh.file.map_or(Vec::new(), |file| file.materials.clone());
        materials.push(MaterialSlot { name: name.into(), color: Some(own), texture: None });
        for material in &mut materials {
            material.color.get_or_insert(if material.texture.is_some() { [1.0; 3] } else { own });
        }
        let mut surface = Self { name: name.into(), color: color.0, vertices, materials, ..Self::default() };
        mesh.add_faces(&mut surface, keeps_polygons);
        surface.has_uvs = !mesh.uvs.is_empty();
        surface.has_normals = mesh.file.is_some_and(|file| !file.normals.is_empty());
        surface.has_materials = surface.faces.iter().any(|face| face.material + 1 < surface.materials.len());
        surface
    }

    fn add_face(&mut self, corners: impl IntoIterator<Item = Corner>, material: usize) {
        let first = self.corners.len();
        self.corners.extend(corners);
        self.faces.push(Face { corners: first..self.corners.len(), material });
    }

    pub fn corners_of(&self, face: &Face) -> &[Corner] {
        &self.corners[face.corners.clone()]
    }

    /// The materials that some face has, by index, in the order of their slots.
    pub fn used_materials(&self) -> impl Iterator<Item = usize> + use<> {
        std::collections::BTreeSet::from_iter(self.faces.iter().map(|face| face.material)).into_iter()
    }

    /// Gives each corner that has no normal the mean of those of its vertex's faces, weighted by area.
    fn smooth(&mut self) {
        let mut sums = vec![DVec3::ZERO; self.vertices.len()];
        for corners in self.faces.iter().map(|face| self.corners_of(face)) {
            let point = |corner: &Corner| self.vertices[corner.vertex as usize].position;
            let arm = |corner: &Corner| point(corner) - point(&corners[0]);
            let area: DVec3 = corners.windows(2).map(|side| arm(&side[0]).cross(arm(&side[1]))).sum();
            corners.iter().for_each(|corner| sums[corner.vertex as usize] += area);
        }
        for corner in self.corners.iter_mut().filter(|corner| corner.normal == Vec3::ZERO) {
            corner.normal = sums[corner.vertex as usize].normalize_or(DVec3::Y).as_vec3();
        }
    }
}
