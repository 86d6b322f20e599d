//! The GPU layouts of colliders, and of the pins attached to them.

pub mod skin;

use std::ops::Range;

use super::hierarchy::{Hierarchy, Node, Triangle};
use super::{binding, kernel, pins};
use crate::compute::device::layout::shader_structs;
use crate::compute::device::shader::wgsl;
use crate::compute::device::table::TABLE_WIDTH;
use crate::solver::gpu::layouts::{Vec3f, narrow};
use crate::solver::gpu::programs::Program;

pub const MOVE_ATTACHED_PINS: Program =
    Program::new("move_attached_pins", wgsl!["solver/coupled", "solver/substep", "collider/binding", "collider/pins"]);

shader_structs! {
    Surface {
        centre: Vec3f, form: u32,
        across: Vec3f, rounding: f32,
        up: Vec3f, friction: f32,
        along: Vec3f, restitution: f32,
        half_size: Vec3f, hierarchy: u32,
    }
    Binding { offset: Vec3f, surface: u32, outward: Vec3f, triangle: u32, weights: [f32; 2], padding: [u32; 2] }
    AttachedPin { binding: Binding, slot: u32, padding: [u32; 3] }
}

impl From<binding::Binding> for Binding {
    fn from(binding::Binding { surface, triangle, weights, offset, outward }: binding::Binding) -> Self {
        let weights = weights.map(|weight| weight as f32);
        Self { offset: narrow(offset), surface, outward: narrow(outward), triangle, weights, padding: [0; 2] }
    }
}

impl From<pins::AttachedPin> for AttachedPin {
    fn from(pins::AttachedPin { slot, binding }: pins::AttachedPin) -> Self {
        Self { binding: binding.into(), slot, padding: [0; 3] }
    }
}

impl Surface {
    /// `starts` gives the entry at which each hierarchy starts in the [`Layout`].
    pub fn new(surface: &kernel::Surface<f64>, starts: &[u32]) -> Self {
        let (form, hierarchy) = match surface.form {
            kernel::Form::Plane => (0, 0),
            kernel::Form::Solid => (1, 0),
            kernel::Form::Hollow => (2, 0),
            kernel::Form::Mesh(instance) => (3 + u32::from(instance.is_container), starts[instance.number as usize]),
        };
        let [across, up, along] = surface.axes.map(narrow);
        Self {
            centre: narrow(surface.centre),
            form,
            across,
            rounding: surface.rounding as f32,
            up,
            friction: surface.friction.unwrap_or(0.0) as f32,
            along,
            restitution: surface.restitution as f32,
            half_size: narrow(surface.half_size),
            hierarchy,
        }
    }
}

/// The texels that hold the hierarchies.
///
/// A hierarchy has two texels that say where its parts are, two that describe its grid, and then one for each cell, two
/// for each triangle and two for each ring. Its *shape* is one for each point, and two for each node. The shapes that
/// deform come before all else, each followed by as many texels that say how it changes in the step.
pub struct Layout {
    pub texels: Vec<[u32; 4]>,
    /// Where each hierarchy starts.
    pub starts: Vec<u32>,
    /// How many texels at the start can change. They fill whole rows.
    pub deformed: usize,
}

fn texel([x, y, z]: [f32; 3], last: u32) -> [u32; 4] {
    [x.to_bits(), y.to_bits(), z.to_bits(), last]
}

impl Layout {
    pub fn of(meshes: &kernel::Meshes) -> Self {
        let mut layout = Self { texels: Vec::new(), starts: Vec::new(), deformed: 0 };
        let deforming = Vec::from_iter(meshes.iter().map(|mesh| {
            mesh.deformer.as_ref()?;
            let shape = layout.add_shape(&mesh.hierarchy);
            layout.texels.resize(shape.end + shape.len(), [0; 4]);
            Some(shape)
        }));
        layout.deformed = layout.texels.len().next_multiple_of(TABLE_WIDTH as usize);
        layout.texels.resize(layout.deformed, [0; 4]);
        for (mesh, shape) in meshes.iter().zip(deforming) {
            let changes = shape.as_ref().map_or(0, Range::len);
            let first_point = shape.unwrap_or_else(|| layout.add_shape(&mesh.hierarchy)).start;
            layout.add_rest(&mesh.hierarchy, first_point, changes);
        }
        layout
    }

    fn add_shape(&mut self, Hierarchy { points, nodes, .. }: &Hierarchy) -> Range<usize> {
        let start = self.texels.len();
        let corners = |&Node { min, end, max, triangle }: &Node| [texel(min, end), texel(max, triangle)];
        self.texels.extend(points.iter().map(|&point| texel(point, 0)).chain(nodes.iter().flat_map(corners)));
        start..self.texels.len()
    }

    /// `changes` is how far after each texel of the shape its change is, or zero if it has none.
    fn add_rest(&mut self, mesh: &Hierarchy, first_point: usize, changes: usize) {
        let Hierarchy { points, rings, triangles, nodes, grid, is_closed } = mesh;
        let texels = &mut self.texels;
        let first_triangle = texels.len() + 4 + grid.cells.len();
        let first_ring = first_triangle + 2 * triangles.len();
        let [x, y, z] = grid.counts;
        self.starts.push(texels.len() as u32);
        texels.push([first_point + points.len(), nodes.len(), first_triangle, first_point].map(|each| each as u32));
        texels.push([first_ring as u32, (*is_closed).into(), changes as u32, 0]);
        texels.extend([texel(grid.origin, grid.cell.to_bits()), [x, y, z, 0]]);
        texels.extend(grid.cells.iter().map(|cell| cell.map(f32::to_bits)));
        texels.extend(triangles.iter().flat_map(
            |&Triangle { corners: [a, b, c], owns, wings: [d, e, f], winding }| {
                [[a, b, c, owns], [d, e, f, winding.to_bits()]]
            },
        ));
        texels.extend(rings.as_flattened().as_chunks::<4>().0);
    }
}
