//! Turns a fabric into constraints. Stiffnesses are scaled by area, so that a finer mesh is the same fabric.

use std::collections::HashMap;
use std::f64::consts::TAU;

use super::hinge::dihedral_angle;
use crate::geometry::Mesh;
use crate::physics::ConstraintKind;
use crate::physics::spring::kernel::Spring;
use crate::physics::tear::CornerMap;
use crate::scene::ClothModel;
use crate::scene::cloth::Fabric;
use crate::scene::description::MOST_SUBSTEPS;
use crate::solver::schedule::{Constraint, NO_CORNER_MAP, PackedParameters};
use crate::world::{BuildContext, CoupledBuilder};

/// Wavelengths in metres, for stretching and for bending. `damping` is the rate at which such a wave loses its energy.
const STRETCHING_WAVE: f64 = 1.0;
const RIPPLE: f64 = 0.1;
/// The limits on `bend` h² / (density l⁴) and on `stretch` h² / (density l²). At these, one iteration keeps about two
/// thirds of the stiffness.
const MOST_BEND: f64 = 0.1;
const MOST_STRETCH: f64 = 0.5;

/// What is needed to make one cloth's edges and hinges.
pub struct FabricConstraints<'a> {
    pub mesh: &'a Mesh,
    pub fabric: Fabric,
    /// The coupled number of the cloth's first vertex and, if it can tear, of its first corner in the surface mesh.
    pub first: u32,
    pub first_corner: Option<u32>,
    pub holds_air: bool,
}

impl FabricConstraints<'_> {
    /// Adds the edges and hinges. With A the area of an edge's triangles and l its length, the edge has stiffness
    /// `stretch` A/l², and its hinge `bend` l²/A.
    pub fn add_to(&self, coupled: &mut CoupledBuilder, model: ClothModel) {
        let (mesh, first, Fabric { density, bend, stretch, damping }) = (self.mesh, self.first, self.fabric);
        let edge_damping_time =
            stretch.map_or(0.0, |stretch| damping * density * (STRETCHING_WAVE / TAU).powi(2) / stretch);
        let hinge_damping_time = (damping * density * (RIPPLE / TAU).powi(4) / bend) as f32;
        let corner = self.corners();
        let is_linearised = self.holds_air;
        mesh.for_each_edge(|edge| {
            let [a, b] = edge.ends;
            let arm = |to: u32| mesh.points[to as usize] - mesh.points[a as usize];
            let area = |wings: &[u32]| wings.iter().map(|&wing| mesh.area_of([a, b, wing])).sum::<f64>();
            let length_squared = arm(b).length_squared();
            let ends = [first + a, first + b];
            // One constraint costs less than two, so a hinge holds its spine's length too, unless tearing can break it.
            let hinge_holds_it = bend > 0.0 && edge.wings.len() > 1 && self.first_corner.is_none();
            let mut spine = None;
            // In cloth that can tear, each triangle on an edge needs its own distance constraint.
            for wings in edge.wings.chunks(if self.first_corner.is_some() { 1 } else { edge.wings.len() }) {
                let rest = length_squared.sqrt();
                let compliance = stretch.map_or(0.0, |stretch| length_squared / (stretch * area(wings)));
                if model == ClothModel::Springs {
                    coupled.springs.push((
                        ends,
                        Spring { stiffness: 1.0 / compliance, rest, damping: edge_damping_time / compliance },
                    ));
                    continue;
                }
                let length = PackedParameters { rest, compliance, damping_time: edge_damping_time as f32 };
                if hinge_holds_it {
                    spine = Some(length);
                    continue;
                }
                // An edge lies in one triangle, so it is its own twin, and never breaks.
                let corner_map = corner([a, b, wings[0]]).map_or(NO_CORNER_MAP, |[a, b, _]| {
                    coupled.tearing.add_corner_map(CornerMap { corners: [a, b, a, b], twins: [a, b] })
                });
                let mut constraint = Constraint::new(ends, [length]);
                (constraint.corner_map, constraint.is_linearised) = (corner_map, is_linearised);
                coupled.add(ConstraintKind::Edge, constraint);
            }
            for wings in edge.wings.windows(2).filter(|_| bend > 0.0) {
                let both = corner([a, b, wings[0]]).zip(corner([a, b, wings[1]]));
                let add_corner_map = |([a, b, left], [twin_a, twin_b, right]): ([u32; 3], [u32; 3])| {
                    coupled.tearing.add_corner_map(CornerMap { corners: [a, b, left, right], twins: [twin_a, twin_b] })
                };
                let corner_map = both.map_or(NO_CORNER_MAP, add_corner_map);
                let angle = PackedParameters {
                    rest: dihedral_angle([b, wings[0], wings[1]].map(|to| arm(to).into())),
                    compliance: area(wings) / (bend * length_squared),
                    damping_time: hinge_damping_time,
                };
                let particles = [a, b, wings[0], wings[1]].map(|vertex| first + vertex);
                let mut constraint = Constraint::new(particles, [spine.unwrap_or_default(), angle]);
                // An angle is soft enough to be solved in any order. A length is not, so a hinge that holds one keeps
                // the order at its first two particles, the ends of the spine.
                constraint.ordered_count = if spine.take().is_some() { 2 } else { 0 };
                (constraint.corner_map, constraint.is_linearised) = (corner_map, is_linearised);
                coupled.add(ConstraintKind::Hinge, constraint);
            }
        });
    }

    /// Maps a triangle's vertices, in any order, to its corners in that order, or to None if the cloth cannot tear.
    fn corners(&self) -> impl Fn([u32; 3]) -> Option<[u32; 3]> {
        let sorted = |mut triangle: [u32; 3]| {
            triangle.sort_unstable();
            triangle
        };
        let triangles = self.mesh.triangles.iter().take_while(|_| self.first_corner.is_some());
        let numbers: HashMap<_, _> = triangles.map(|&triangle| sorted(triangle)).zip(0_u32..).collect();
        move |vertices| {
            let first = self.first_corner?;
            let number = numbers[&sorted(vertices)];
            let own = self.mesh.triangles[number as usize];
            Some(
                vertices
                    .map(|vertex| first + 3 * number + u32::from(own[1] == vertex) + 2 * u32::from(own[2] == vertex)),
            )
        }
    }

    pub fn warn_if_too_stiff(&self, context: &mut BuildContext, model: ClothModel) {
        let (time, Fabric { density, bend, stretch, .. }) = (&context.scene.time, self.fabric);
        // The area of a cell, if the mesh were a square grid.
        let cell_area = 2.0 * self.mesh.area() / self.mesh.triangles.len() as f64;
        let stretch = stretch.filter(|_| model == ClothModel::Constraints).unwrap_or(0.0);
        let limits =
            [("bend", bend / (cell_area * MOST_BEND), "limper"), ("stretch", stretch / MOST_STRETCH, "stretchier")];
        for (key, stiffness, result) in limits {
            let needed = (time.dt * (stiffness / (density * cell_area * f64::from(time.iterations))).sqrt()).ceil();
            if needed > time.substeps.into() {
                let fix =
                    if needed > MOST_SUBSTEPS.into() { "a shorter dt".into() } else { format!("{needed} substeps") };
                let cause = format!("`{key}` is too stiff for a mesh this fine at {} substeps", time.substeps);
                context.warn(
                    key,
                    format!("{cause}, so the cloth will be {result} than it says; use {fix}, or a coarser mesh"),
                );
            }
        }
    }
}
