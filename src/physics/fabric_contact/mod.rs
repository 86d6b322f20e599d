//! Contact of *fabric*, which is cloth and rope, with itself and with other fabric, such that it never crosses.
//!
//! It corrects the positions that a substep has ended with. A *pair* is a vertex and a triangle, or two edges, and is
//! kept its *reach* apart. Rounds of Jacobi [pushes](kernel) do most of the work. Pairs that the [guard] still finds
//! unsafe are merged into [impact zones](zones), which cannot cross. Cloth that is crossed all the same is
//! [untangled](untangle). Grains and liquid meet cloth in [`contact`](super::contact), and here are only kept from
//! passing through it.

mod bounds;
mod contacts;
pub mod cpu;
mod elements;
mod forecast;
pub mod gpu;
mod guard;
mod kernel;
pub mod layers;
mod leaf;
mod lister;
mod path;
mod proximity;
pub mod reference;
mod search;
mod sieve;
#[cfg(test)]
mod tests;
mod untangle;
mod vertices;
mod zones;

use self::elements::Element;
use self::vertices::Vertex;
use crate::error::{Error, Result};
use crate::geometry::Adjacency;
use crate::memory;
use crate::physics::collider::kernel::{Meshes, Surface};
use crate::scene::Description;
use crate::world::{Alterations, Body, CoupledParticles, Family, StepState, Substance};

/// The most rounds of pushes in a substep.
pub const ROUNDS: u32 = 4;
/// The passes that part fabric which starts too close. They change no velocity, so that it does not spring apart.
const DEPENETRATIONS: u32 = 8;
/// The children of each node of the hierarchy: elements in a leaf, and leaves in a group.
pub const BRANCHES: usize = 16;
/// About how much memory an element takes, with its share of the vertices, the boxes and the lists.
const BYTES_AN_ELEMENT: u64 = 900;

/// The fabric that takes part in contact, in the order of a bounding volume hierarchy. It does not change in a run.
#[derive(Debug)]
pub struct FabricContact {
    /// One for each coupled slot but the anchors.
    pub vertices: Vec<Vertex>,
    /// Triangles and links. Each [`BRANCHES`] of them are a leaf, and each [`BRANCHES`] leaves a group. Empty elements
    /// pad the leaves and the groups.
    pub elements: Vec<Element>,
    /// For each leaf, the leaves next to it in the same piece of cloth, and itself. Sorted.
    pub neighbours: Adjacency<u32>,
    /// Whether any grain or liquid can meet the cloth.
    pub has_particles: bool,
    /// The times at which a body starts from its place in the scene: the start, and whenever an edit has put one back.
    start_times: Vec<f64>,
}

impl FabricContact {
    /// None if no fabric meets itself, other fabric or particles.
    pub fn build(
        scene: &Description,
        alterations: &Alterations,
        bodies: &[Body],
        coupled: &CoupledParticles,
        surfaces: &[Surface<f64>],
        meshes: &Meshes,
    ) -> Result<Option<Self>> {
        let is_fabric = |body: &&Body| body.family() == Family::Cloth;
        let colliding = || bodies.iter().filter(|body| body.contact.collides && body.substance != Substance::Dust);
        let has_particles = colliding().any(|body| !is_fabric(&body)) && colliding().any(|body| body.mesh().area > 0.0);
        let has_company = has_particles || colliding().filter(is_fabric).count() > 1;
        let takes_part = |body: &&Body| body.contact.self_collision || (body.contact.collides && has_company);
        let fabrics = Vec::from_iter(bodies.iter().filter(is_fabric).filter(takes_part));
        if fabrics.is_empty() {
            return Ok(None);
        }
        let count = fabrics.iter().map(|body| body.mesh().triangles.len().max(body.slots as usize) as u64).sum();
        memory::require(count, BYTES_AN_ELEMENT, "triangles that collide").map_err(|cause| Error::at("", cause))?;
        let (elements, neighbours) = elements::arrange(scene, &fabrics)?;
        let mut vertices = vertices::describe(bodies, coupled, &elements);
        layers::assign(&mut vertices, bodies, surfaces, meshes);
        let start_times = alterations.bodies.values().map(|altered| altered.since).chain([0.0]);
        let start_times = start_times.map(|since| scene.time.began(since)).collect();
        Ok(Some(Self { vertices, elements, neighbours, has_particles, start_times }))
    }

    /// How many passes of depenetration the step begins with. Only a body that has just been placed needs any.
    pub fn depenetrations(&self, step_state: &StepState) -> u32 {
        let is_now = |time: &f64| (time - step_state.time()).abs() < step_state.settings.dt / 2.0;
        if self.start_times.iter().any(is_now) { DEPENETRATIONS } else { 0 }
    }

    pub fn groups(&self) -> usize {
        self.elements.len() / (BRANCHES * BRANCHES)
    }
}
