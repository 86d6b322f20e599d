//! The GPU layouts of colliders, and of the pins attached to them.

use super::hierarchy::{Hierarchy, Node, Triangle};
use super::{kernel, pins};
use crate::compute::device::layout::shader_structs;
use crate::compute::device::shader::wgsl;
use crate::solver::gpu::layouts::{Vec3f, narrow};
use crate::solver::gpu::programs::Program;

pub const MOVE_ATTACHED_PINS: Program =
    Program::new("move_attached_pins", wgsl!["solver/coupled", "solver/substep", "collider/pins"]);

shader_structs! {
    Surface {
        centre: Vec3f, form: u32,
        across: Vec3f, rounding: f32,
        up: Vec3f, friction: f32,
        along: Vec3f, restitution: f32,
        half_size: Vec3f, hierarchy: u32,
    }
    AttachedPin from pins::AttachedPin { position: Vec3f, slot: u32, surface: u32, padding: [u32; 3] }
}

impl Surface {
    /// `starts` gives the entry at which each hierarchy starts in the [`table`].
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

/// The texels that hold the hierarchies, and the one at which each starts.
///
/// A hierarchy has two texels that say where its parts are, two that describe its grid, and then one for each cell, two
/// for each node, two for each triangle, one for each point and two for each ring.
pub fn table(meshes: &kernel::Meshes) -> (Vec<[u32; 4]>, Vec<u32>) {
    let texel = |[x, y, z]: [f32; 3], last: u32| [x.to_bits(), y.to_bits(), z.to_bits(), last];
    let mut texels = Vec::new();
    let mut starts = Vec::new();
    for mesh in meshes {
        let Hierarchy { points, rings, triangles, nodes, grid, is_closed } = &**mesh;
        let first_node = texels.len() + 4 + grid.cells.len();
        let first_triangle = first_node + 2 * nodes.len();
        let first_point = first_triangle + 2 * triangles.len();
        let [x, y, z] = grid.counts;
        starts.push(texels.len() as u32);
        texels.push([first_node, nodes.len(), first_triangle, first_point].map(|each| each as u32));
        texels.push([(first_point + points.len()) as u32, (*is_closed).into(), 0, 0]);
        texels.extend([texel(grid.origin, grid.cell.to_bits()), [x, y, z, 0]]);
        texels.extend(grid.cells.iter().map(|cell| cell.map(f32::to_bits)));
        texels
            .extend(nodes.iter().flat_map(|&Node { min, end, max, triangle }| [texel(min, end), texel(max, triangle)]));
        texels.extend(triangles.iter().flat_map(
            |&Triangle { corners: [a, b, c], owns, wings: [d, e, f], winding }| {
                [[a, b, c, owns], [d, e, f, winding.to_bits()]]
            },
        ));
        texels.extend(points.iter().map(|&point| texel(point, 0)));
        texels.extend(rings.as_flattened().as_chunks::<4>().0);
    }
    (texels, starts)
}
