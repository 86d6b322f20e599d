//! Turns a fabric into constraints. Stiffnesses are scaled by area, so that a finer mesh is the same fabric.

use std::f64::consts::TAU;

use glam::{DMat2, DVec2, DVec3};

use super::bending::{PlannedHinge, plan_hinges};
use super::hinge::{HingeGeometry, dihedral_angle};
use super::painted::Painted;
use crate::geometry::{Mesh, MeshEdge};
use crate::physics::ConstraintKind;
use crate::physics::spring::kernel::Spring;
use crate::physics::tear::CornerMap;
use crate::scene::ClothModel;
use crate::scene::fabric::Fabric;
use crate::solver::schedule::{NO_CORNER_MAP, PackedParameters};
use crate::world::{CoupledBuilder, Weight, beside};

/// Wavelengths in metres, for stretching and for bending. `damping` is the rate at which such a wave loses its energy.
const STRETCHING_WAVE: f64 = 1.0;
const RIPPLE: f64 = 0.1;
/// A compressed thread buckles, in folds that may be finer than the mesh; if it could not, triangles would lock and the
/// cloth would drape like card. Its modulus is then this times `bend` over the area of a cell, so that it reaches Euler's
/// load for one cell at a strain of 4%. With little or no `bend`, it is this share of the shear modulus.
const BUCKLING: f64 = 250.0;
const LEAST_BUCKLED: f64 = 0.01;
/// The percentiles of a cloth's constraints whose frequencies set its substep. The very stiffest are on slivers, where a
/// little softness does not show, and would cost the whole scene dearly.
const PERCENTILES: [f64; 2] = [0.85, 0.98];
/// A larger compliance acts no differently, and would overflow f32.
const MOST_COMPLIANCE: f64 = 1e20;
/// A hinge that is painted with no stiffness has this share of it, since its damping time is divided by its stiffness.
const LEAST_BEND: f64 = 1e-9;

/// What is needed to make one cloth's constraints.
pub struct FabricConstraints<'a> {
    pub mesh: &'a Mesh,
    /// The direction of the warp in each triangle.
    pub warps: &'a [DVec3],
    pub weights: &'a [Weight],
    pub fabric: Fabric,
    pub painted: &'a Painted,
    /// The coupled number of the cloth's first vertex and, if it can tear, of its first corner in the surface mesh.
    pub first: u32,
    pub first_corner: Option<u32>,
    pub holds_air: bool,
}

/// The [`PERCENTILES`] of the natural frequencies of a cloth's constraints, each taken alone, in rad/s. Zero if it has none.
pub struct Frequencies {
    pub bending: [f64; 2],
    pub stretching: [f64; 2],
}

/// The square of one constraint's natural frequency, and the factor by which painted maps have raised that.
struct Vibration {
    squared: f64,
    painted: f64,
}

/// The [`PERCENTILES`] of some frequencies. What is painted is meant, however small its part of the cloth, so they are
/// taken as if all of the cloth were painted like its stiffest and lightest part.
fn percentiles(vibrations: Vec<Vibration>) -> [f64; 2] {
    let moving = vibrations.iter().filter(|each| each.squared > 0.0);
    let most = moving.map(|each| each.painted).fold(0.0, f64::max);
    let mut squares = Vec::from_iter(vibrations.iter().map(|each| each.squared / each.painted * most));
    PERCENTILES.map(|share| {
        let nth = (squares.len() as f64 * share) as usize;
        if squares.is_empty() { 0.0 } else { squares.select_nth_unstable_by(nth, f64::total_cmp).1.sqrt() }
    })
}

/// The row that holds a hinge of this fabric at the angle `rest`.
pub fn angle_row(fabric: Fabric, hinge: &PlannedHinge, rest: f64) -> PackedParameters {
    let Fabric { density, bend: [warp, weft], damping, .. } = fabric;
    let rigidity = (warp * weft).sqrt();
    PackedParameters {
        rest,
        compliance: (rigidity * hinge.stiffness).recip().min(MOST_COMPLIANCE),
        damping_time: (damping * density * (RIPPLE / TAU).powi(4) / rigidity) as f32,
    }
}

impl FabricConstraints<'_> {
    /// Adds hinges for bending. In its plane, cloth with `stretch` gets triangles or springs, and other cloth rigid edges.
    pub fn add_to(&self, coupled: &mut CoupledBuilder, model: ClothModel) -> Frequencies {
        let Fabric { bend: [warp, weft], stretch, .. } = self.fabric;
        let mut hinges = if warp > 0.0 {
            plan_hinges(self.mesh, self.warps, warp / weft, self.first_corner.is_none())
        } else {
            Vec::new()
        };
        let spine = |hinge: &PlannedHinge| {
            let [a, b] = [0, 1].map(|end| self.mesh.vertex_at(hinge.corners[end]));
            [a.min(b), a.max(b)]
        };
        hinges.sort_by_cached_key(spine);
        let mut waiting = hinges.iter().peekable();
        let mut bending = Vec::with_capacity(hinges.len());
        self.mesh.for_each_edge(|edge| {
            // One constraint costs less than two, so a hinge holds its spine's length too, unless tearing can break it.
            let mut is_loose = stretch.is_none();
            while let Some(hinge) = waiting.next_if(|hinge| spine(hinge) <= edge.ends) {
                let holds_length =
                    self.first_corner.is_none() && spine(hinge) == edge.ends && std::mem::take(&mut is_loose);
                bending.push(self.add_hinge(coupled, hinge, holds_length));
            }
            match stretch {
                Some([modulus, ..]) if model == ClothModel::Springs => self.add_spring(coupled, &edge, modulus),
                None if is_loose => self.add_edge(coupled, &edge),
                _ => {}
            }
        });
        bending.extend(waiting.map(|hinge| self.add_hinge(coupled, hinge, false)));
        let mut stretching = Vec::new();
        if let (Some(moduli), ClothModel::Constraints) = (stretch, model) {
            stretching.extend((0..self.mesh.triangles.len()).map(|number| self.add_triangle(coupled, number, moduli)));
        }
        Frequencies { bending: percentiles(bending), stretching: percentiles(stretching) }
    }

    /// Adds a constraint on the vertices at these corners. It breaks if tearing parts either pair of `twins`.
    fn add<const N: usize>(
        &self,
        coupled: &mut CoupledBuilder,
        kind: ConstraintKind,
        corners: [u32; N],
        twins: [[u32; 2]; 2],
        rows: &[PackedParameters],
        ordered_count: u8,
    ) {
        let corner_map = self.first_corner.map_or(NO_CORNER_MAP, |first| {
            let corners = std::array::from_fn(|nth| first + corners[nth % N]);
            coupled
                .tearing
                .add_corner_map(CornerMap { corners, twins: twins.map(|pair| pair.map(|corner| first + corner)) })
        });
        let constraint = coupled.add(kind, corners.map(|corner| self.first + self.mesh.vertex_at(corner)), rows);
        constraint.corner_map = corner_map;
        constraint.is_linearised = self.holds_air;
        constraint.ordered_count = ordered_count;
    }

    fn point(&self, corner: u32) -> DVec3 {
        self.mesh.points[self.mesh.vertex_at(corner) as usize]
    }

    fn inverse_mass(&self, corner: u32) -> f64 {
        self.weights[self.mesh.vertex_at(corner) as usize].inverse_mass
    }

    /// `heavier` is the painted factor on the density.
    fn stretch_damping_time(&self, modulus: f64, heavier: f64) -> f64 {
        self.fabric.damping * self.fabric.density * heavier * (STRETCHING_WAVE / TAU).powi(2) / modulus
    }

    fn add_hinge(&self, coupled: &mut CoupledBuilder, hinge: &PlannedHinge, holds_length: bool) -> Vibration {
        let vertices = hinge.corners.map(|corner| self.mesh.vertex_at(corner));
        let stiffer = self.painted.bend.over([vertices[0], vertices[1]]).max(LEAST_BEND);
        let heavier = self.painted.density.over(vertices);
        let bend = self.fabric.bend.map(|bend| bend * stiffer);
        let fabric = Fabric { bend, density: self.fabric.density * heavier, ..self.fabric };
        let [base, others @ ..] = hinge.corners.map(|corner| self.point(corner));
        let arms = others.map(|point| (point - base).into());
        let length = PackedParameters::undamped(if holds_length { base.distance(others[0]) } else { 0.0 }, 0.0);
        let angle = angle_row(fabric, hinge, dihedral_angle(arms));
        // An angle is soft enough to be solved in any order. A length is not, so a hinge that holds one keeps the order
        // at its first two particles, the ends of the spine.
        self.add(
            coupled,
            ConstraintKind::Hinge,
            hinge.corners,
            hinge.twins,
            &[length, angle],
            if holds_length { 2 } else { 0 },
        );
        let mobility = HingeGeometry::of(arms).mobility(hinge.corners.map(|corner| self.inverse_mass(corner)));
        Vibration { squared: mobility / angle.compliance, painted: stiffer / heavier }
    }

    /// In cloth that can tear, each triangle on an edge needs its own constraint.
    fn add_edge(&self, coupled: &mut CoupledBuilder, edge: &MeshEdge) {
        for &facing in if self.first_corner.is_some() { edge.facing } else { &edge.facing[..1] } {
            let ends = beside(facing).map(|corner| corner as u32);
            let length = PackedParameters::undamped(self.point(ends[0]).distance(self.point(ends[1])), 0.0);
            self.add(coupled, ConstraintKind::Edge, ends, [[facing; 2]; 2], &[length], 2);
        }
    }

    /// With A the area of an edge's triangles and l its length, the spring has the stiffness `modulus` A/l².
    fn add_spring(&self, coupled: &mut CoupledBuilder, edge: &MeshEdge, modulus: f64) {
        let area: f64 =
            edge.facing.iter().map(|&corner| self.mesh.area_of(self.mesh.triangles[corner as usize / 3])).sum();
        let [a, b] = edge.ends.map(|end| self.mesh.points[end as usize]);
        let modulus = modulus * self.painted.stretch.over(edge.ends);
        let damping_time = self.stretch_damping_time(modulus, self.painted.density.over(edge.ends));
        let stiffness = modulus * area / a.distance_squared(b);
        let spring = Spring { stiffness, rest: a.distance(b), damping: damping_time * stiffness };
        coupled.springs.push((edge.ends.map(|end| self.first + end), spring));
    }

    /// Returns the fastest vibration among the triangle's warp, weft and shear.
    fn add_triangle(&self, coupled: &mut CoupledBuilder, number: usize, moduli: [f64; 3]) -> Vibration {
        let vertices = self.mesh.triangles[number];
        let stiffer = self.painted.stretch.over(vertices);
        let heavier = self.painted.density.over(vertices);
        let moduli = moduli.map(|modulus| modulus * stiffer);
        let corners = [0, 1, 2].map(|nth| 3 * number as u32 + nth);
        let area = self.mesh.area_vector(self.mesh.triangles[number]);
        let warp = self.warps[number];
        let weft = area.normalize().cross(warp);
        let flat = |corner| self.point(corner) - self.point(corners[0]);
        let [second, third] = [corners[1], corners[2]].map(flat).map(|arm| DVec2::new(arm.dot(warp), arm.dot(weft)));
        let factors = DMat2::from_cols(second, third).inverse();
        let rigidity = f64::max(self.fabric.bend[0], self.fabric.bend[1]) * self.painted.bend.over(vertices);
        let buckled = (BUCKLING * rigidity / (2.0 * area.length())).max(LEAST_BUCKLED * moduli[2]);
        let rows: [_; 4] = std::array::from_fn(|row| {
            let modulus = moduli.get(row).copied().unwrap_or(buckled);
            PackedParameters {
                rest: factors.to_cols_array()[row],
                compliance: (modulus * area.length()).recip().min(MOST_COMPLIANCE),
                damping_time: self.stretch_damping_time(modulus, heavier) as f32,
            }
        });
        self.add(coupled, ConstraintKind::Triangle, corners, [[corners[0]; 2]; 2], &rows, 3);

        let w = DVec3::from(corners.map(|corner| self.inverse_mass(corner)));
        let [of_warp, of_weft] = factors.to_cols_array_2d().map(|[b, c]| w.dot(DVec3::new(b + c, b, c).powf(2.0)));
        let highest = (DVec3::new(of_warp, of_weft, of_warp + of_weft) * DVec3::from(moduli)).max_element();
        Vibration { squared: highest * area.length(), painted: stiffer / heavier }
    }
}
