//! Colliders, as triangles.

use glam::{DMat3, DVec3};

use super::layouts::SceneryVertex;
use super::pipelines::{Drawing, Material};
use super::{Renderer, linear};
use crate::device::shader::buffers;
use crate::error::Result;
use crate::kernel::collide::{Form, Surface};
use crate::math::Bounds;
use crate::model::{Collider, Model};
use crate::scene::values::Color;

/// How far a plane is drawn, in radii of the focus.
pub const PLANE_REACH: f64 = 3.0;
/// Segments in an eighth of a circle.
const ARC_SEGMENTS: usize = 8;

pub struct Scenery {
    /// Where the action is: what shadows cover, and what planes fade out around.
    pub focus: Bounds,
    pub(super) opaque: Vec<Drawing>,
    pub(super) planes: Option<Drawing>,
}

impl Scenery {
    pub fn new(renderer: &mut Renderer, model: &Model, focus: Bounds) -> Result<Self> {
        let mut drawing = |form: Form, material: Material| -> Result<Option<Drawing>> {
            let mut shapes = Shapes::default();
            model
                .colliders
                .iter()
                .filter(|collider| collider.surface.form == form)
                .for_each(|collider| shapes.add(collider, focus));
            if shapes.indices.is_empty() {
                return Ok(None);
            }
            let vertices = renderer.gpu.storage_with("colliders", &shapes.vertices)?;
            let indices = renderer.gpu.buffer_with("colliders", &shapes.indices, wgpu::BufferUsages::INDEX);
            Ok(Some(renderer.drawing(
                material,
                &buffers([("vertices", &vertices)]),
                Some(indices),
                shapes.indices.len() as u32,
            )))
        };
        let opaque = [drawing(Form::Solid, Material::Solid)?, drawing(Form::Hollow, Material::Hollow)?];
        Ok(Self {
            focus,
            opaque: opaque.into_iter().flatten().collect(),
            planes: drawing(Form::Plane, Material::Plane)?,
        })
    }
}

#[derive(Default)]
struct Shapes {
    vertices: Vec<SceneryVertex>,
    indices: Vec<u32>,
}

impl Shapes {
    fn add(&mut self, collider: &Collider, focus: Bounds) {
        let color = |default| linear(collider.color.unwrap_or(Color::hex(default)));
        match collider.surface.form {
            Form::Plane => self.add_plane(&collider.surface, focus, color(0x3f4452)),
            Form::Solid => self.add_rounded_box(&collider.surface, 1.0, color(0x9aa0ad)),
            Form::Hollow => self.add_rounded_box(&collider.surface, -1.0, color(0x565c6b)),
        }
    }

    fn add_plane(&mut self, plane: &Surface<f64>, focus: Bounds, color: [f32; 3]) {
        let ([across, up, along], reach) = (plane.axes.map(|axis| axis.wide()), focus.size().length() / 2.0);
        let middle = (focus.centre() - plane.centre.wide()).reject_from_normalized(up);
        // A power of ten of metres, or half of one, so that the grid gives the scale.
        let decade = 10_f64.powf((reach / 2.0).log10().floor());
        let spacing = if reach > 10.0 * decade { 5.0 * decade } else { decade };
        self.add_grid(2, |row, column| {
            let offset =
                middle + (along * (column as f64 - 0.5) + across * (row as f64 - 0.5)) * 2.0 * PLANE_REACH * reach;
            let [u, v] = [across, along].map(|axis| (offset.dot(axis) / spacing) as f32);
            SceneryVertex { u, v, ..vertex(plane.centre.wide() + offset, up, color) }
        });
    }

    /// A cube's faces, pushed out to a sphere and pulled apart at their middles. `side` is -1 to see it from inside.
    fn add_rounded_box(&mut self, surface: &Surface<f64>, side: f64, color: [f32; 3]) {
        let [x, y, z] = surface.axes.map(|axis| axis.wide());
        let world_from_local = DMat3::from_cols(x, y, z);
        // A sharp box gets a hairline of rounding, to catch the light.
        let bevel = (surface.half_size.wide().min_element() * 0.1).min(surface.half_size.wide().max_element() * 0.015);
        let (half_size, radius) = (surface.half_size.wide() - bevel, surface.rounding + bevel);
        let station = |at: usize| {
            let (sign, segments) =
                if at <= ARC_SEGMENTS { (-1.0, ARC_SEGMENTS - at) } else { (1.0, at - ARC_SEGMENTS - 1) };
            (sign, sign * (segments as f64 / ARC_SEGMENTS as f64 * std::f64::consts::FRAC_PI_4).tan())
        };
        for (axis, sign) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
            let [out, u, v] = [0, 1, 2].map(|turn| DVec3::AXES[(axis + turn) % 3]);
            let (out, v) = (out * sign, v * sign * side);
            self.add_grid(2 * ARC_SEGMENTS + 2, |row, column| {
                let ((u_side, u_slope), (v_side, v_slope)) = (station(column), station(row));
                let normal = (out + u * u_slope + v * v_slope).normalize();
                let local = (out + u * u_side + v * v_side) * half_size + normal * radius;
                vertex(surface.centre.wide() + world_from_local * local, world_from_local * normal * side, color)
            });
        }
    }

    /// Its front is where columns cross rows points.
    fn add_grid(&mut self, side: usize, vertex: impl Fn(usize, usize) -> SceneryVertex) {
        let first = self.vertices.len();
        self.vertices.extend((0..side * side).map(|at| vertex(at / side, at % side)));
        for corner in (0..side - 1).flat_map(|row| (0..side - 1).map(move |column| first + row * side + column)) {
            self.indices.extend([0, 1, side + 1, 0, side + 1, side].map(|offset| (corner + offset) as u32));
        }
    }
}

fn vertex(position: DVec3, normal: DVec3, color: [f32; 3]) -> SceneryVertex {
    SceneryVertex { position: position.as_vec3().into(), normal: normal.as_vec3().into(), color, ..Default::default() }
}
