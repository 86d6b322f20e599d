//! Cloth stops dust. Dust does not push back, so it can keep its own substeps, and is corrected once a step.
//!
//! Each speck and each vertex is taken to have moved in a straight line over the step. A hierarchy of moving boxes finds
//! the triangles near a speck's path, and the path's end is pushed back until the path crosses none of them.

pub mod cpu;
pub mod gpu;
mod kernel;
pub mod reference;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::ops::Range;

use glam::DVec3;

use crate::error::{Error, Result};
use crate::math::Bounds;
use crate::memory;
use crate::world::{Body, CoupledParticles, Substance};

/// The children of each node of the hierarchy. Those of node n start at n × `CHILDREN` + 1.
const CHILDREN: u32 = 4;
/// The [`Facet::first_corner`] of a triangle that cannot tear.
const NEVER_TEARS: u32 = u32::MAX;
/// The bounds on [`Facet::skin`], in mean edges. A thinner skin is lost in f32, and a thicker one does not fit a crease.
const SKIN_IN_EDGES: [f64; 2] = [2.5e-4, 0.01];
/// The memory that a triangle takes in f64, with its share of the boxes.
const BYTES_A_TRIANGLE: u64 = 450;

/// The dust and the cloth that meet. It does not change in a run.
#[derive(Debug)]
pub struct DustContact {
    /// The leaves of the hierarchy, in order.
    facets: Vec<Facet>,
    /// The runs of slots that cloth stops, each with its body's number.
    pub dust: Vec<(usize, Range<u32>)>,
}

/// The constant data of a triangle of cloth.
#[derive(Clone, Copy, Debug)]
struct Facet {
    slots: [u32; 3],
    /// Its place in the surface mesh, which says where tearing has moved its corners to.
    first_corner: u32,
    /// Half the cloth's thickness, in metres.
    radius: f64,
    /// How far a speck's centre is kept from the triangle where there is no room for its radius, in metres.
    skin: f64,
    /// The square root of the coefficient of friction, so that the product of two is the geometric mean.
    friction_root: f64,
}

impl DustContact {
    /// None unless there is both dust and cloth that collides.
    pub fn build(bodies: &[Body], coupled: &CoupledParticles) -> Result<Option<Self>> {
        let colliding = || bodies.iter().enumerate().filter(|(_, body)| body.contact.collides);
        let cloths = || colliding().map(|(_, body)| body).filter(|body| body.mesh().area > 0.0);
        let specks = || colliding().filter(|(_, body)| body.substance == Substance::Dust);
        if cloths().next().is_none() || specks().next().is_none() {
            return Ok(None);
        }
        let count = cloths().map(|body| body.mesh().triangles.len() as u64).sum();
        memory::require(count, BYTES_A_TRIANGLE, "triangles that stop dust").map_err(|cause| Error::at("", cause))?;
        let mut placed = Vec::from_iter(cloths().flat_map(facets));
        halve(&mut placed);

        let fastened = fastened(coupled);
        let mut dust = Vec::new();
        for (number, body) in specks() {
            let slots = body.coupled_slots();
            let mut start = 0;
            for end in fastened.range(slots.clone()).map(|slot| slot - slots.start).chain([body.slots]) {
                dust.extend((start < end).then_some((number, start..end)));
                start = end + 1;
            }
        }
        Ok(Some(Self { facets: placed.into_iter().map(|(_, facet)| facet).collect(), dust }))
    }

    pub fn triangles(&self) -> usize {
        self.facets.len()
    }

    /// The numbers of the bodies of dust.
    pub fn bodies(&self) -> impl Iterator<Item = usize> {
        self.dust.chunk_by(|one, next| one.0 == next.0).map(|runs| runs[0].0)
    }

    /// The nodes of each level of the hierarchy, from the root down. Every level is full but the last, of the leaves.
    fn levels(&self) -> Vec<Range<u32>> {
        let leaves = self.facets.len() as u32;
        let mut levels = Vec::new();
        let mut first = 0;
        let mut width = 1;
        while width < leaves {
            levels.push(first..first + width);
            first += width;
            width *= CHILDREN;
        }
        levels.push(first..first + leaves);
        levels
    }

    fn leaves(&self) -> Range<u32> {
        self.levels().pop().unwrap_or_default()
    }
}

/// A cloth's triangles, each with the sum of its corners at the start.
fn facets(cloth: &Body) -> impl Iterator<Item = (DVec3, Facet)> {
    let mesh = cloth.mesh();
    let edge = (2.0 * mesh.area / mesh.triangles.len() as f64).sqrt();
    let skin = (cloth.contact.radius / 2.0).clamp(SKIN_IN_EDGES[0] * edge, SKIN_IN_EDGES[1] * edge);
    (0..).zip(&mesh.triangles).map(move |(number, corners)| {
        let facet = Facet {
            slots: corners.map(|index| cloth.coupled_slots().start + cloth.slot(index.into())),
            first_corner: if cloth.spares > 0 { mesh.first_corner + 3 * number } else { NEVER_TEARS },
            radius: cloth.contact.radius.max(2.0 * skin),
            skin,
            friction_root: cloth.contact.friction.sqrt(),
        };
        (corners.iter().map(|&index| cloth.start(index).position.wide()).sum(), facet)
    })
}

/// Sorts triangles by halving them across their longest side, again and again, between whole subtrees.
fn halve(placed: &mut [(DVec3, Facet)]) {
    if placed.len() > CHILDREN as usize {
        let half = placed.len().next_power_of_two() / 2;
        let axis = Bounds::around(placed.iter().map(|(centre, _)| *centre)).size().max_position();
        // Ties are broken along the other axes, so that a row of a grid is cut in one place and not scattered.
        let key = |centre: DVec3| centre[axis] + 1e-6 * centre.element_sum();
        placed.select_nth_unstable_by(half, |one, other| key(one.0).total_cmp(&key(other.0)));
        let (low, high) = placed.split_at_mut(half);
        halve(low);
        halve(high);
    }
}

/// The slots of particles that a link or a spring holds within reach of fabric. To push one off would tow the fabric.
fn fastened(coupled: &CoupledParticles) -> BTreeSet<u32> {
    let fabric = coupled.particle_slots..coupled.body_slots;
    let short = coupled.connections.iter().filter(|tie| {
        let reach: f64 = tie.ends.iter().map(|&end| coupled.members[end as usize].radius).sum();
        tie.rest < reach && tie.ends.iter().any(|end| fabric.contains(end))
    });
    short.flat_map(|tie| tie.ends).collect()
}
