//! Contact of grains and liquid with each other, cloth and ropes: which bodies can touch, and how large their neighbour lists are.
//!
//! Particles of similar radius form a *size class*, and collide with each other in *pairs*. Every other contact is
//! between a particle and a [primitive]: a triangle, a rope's link or a much larger ball. The smaller party lists the
//! contact, so no particle has a long list, whatever the sizes.
//!
//! Two things touch at their *reach*, the sum of their radii. *Fabric* means cloth or rope. Two fabrics do not meet here.

pub mod cache;
pub mod cpu;
pub mod crowd;
mod excluded;
pub mod gpu;
mod grid;
mod horizon;
pub mod kernel;
pub mod primitive;
pub mod reference;
pub mod search;
mod size_class;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::ops::Range;

use glam::DVec3;

pub use self::horizon::Horizon;
use self::kernel::ContactMaterial;
use self::primitive::MOST_ADDED_MASS;
pub use self::size_class::SizeClass;
use crate::error::{Error, Result};
use crate::geometry::Adjacency;
use crate::memory;
use crate::physics::liquid::solid::ball_range;
use crate::scene::Description;
use crate::world::{Body, CoupledParticles, Family, StepState, Substance};

/// A particle whose radius is over this many mean edges of a fabric becomes a primitive for the fabric's vertices.
const BALL_IN_EDGES: f64 = 3.5;

/// The contact setup of a model, which does not change while it runs.
#[derive(Debug)]
pub struct Contacts {
    /// The body of each coupled slot. Anchors have no entry.
    pub body_of: Vec<u32>,
    /// The contact data of each body.
    pub kinds: Vec<Kind>,
    pub size_classes: Vec<SizeClass>,
    /// Each slot's excluded neighbours, sorted: the primitives that it is tied too closely to collide with.
    pub excluded: Adjacency<u32>,
    /// Lists include what is up to this many metres out of range, and stay valid until something moves half as far.
    pub margin: f64,
    pub horizon: Horizon,
    pub has_friction: bool,
    /// Whether any grain or liquid can touch a fabric, so that [mass scaling](primitive::mass_share) is needed.
    pub scales_mass: bool,
}

/// The contact data of one body.
#[derive(Debug)]
pub struct Kind {
    pub material: ContactMaterial<f64>,
    /// An index into [`Contacts::size_classes`]. None if the body's particles collide with nothing.
    pub size_class: Option<usize>,
    /// Orders the bodies by size, so that the smaller of two lists their contacts: see [`Contacts::meets`]. It is zero
    /// for a body that collides with no other.
    pub size_rank: u32,
    family: Family,
    /// The body's primitives, as a range of the surface mesh's triangles. Empty if nothing collides with them.
    pub primitives: Range<u32>,
    /// A fabric's mean edge length at rest, in metres. Zero for other bodies.
    pub edge: f64,
    /// The most mass that one contact may add to a vertex, as a multiple of the vertex's own. It is zero for a balloon:
    /// its edges are taut already, and mass that stiffened them would give them energy.
    pub most_added_mass: f64,
    /// Whether it is of grains, which liquid meets as [balls](crate::physics::liquid::solid).
    pub is_grain: bool,
}

impl Contacts {
    /// Sets up a scene that has grains or liquid, and adds its primitives to the surface mesh.
    pub fn build(scene: &Description, bodies: &[Body], coupled: &mut CoupledParticles) -> Result<Self> {
        let can_touch = |body: &&Body| body.substance != Substance::Dust;
        let mut kinds: Vec<Kind> = bodies.iter().map(Kind::of).collect();
        let mut size_classes = size_class::group_particles(bodies, &mut kinds);
        rank_sizes(bodies, &mut kinds);
        let samples = unlike(&kinds, 0..kinds.len());
        let is_met = Vec::from_iter(kinds.iter().map(|other| samples.iter().any(|&own| kinds[own].meets(other))));
        let meets_any = Vec::from_iter(kinds.iter().map(|own| samples.iter().any(|&other| own.meets(&kinds[other]))));
        size_classes.extend(size_class::group_fabrics(bodies, &mut kinds, size_classes.len(), |body| meets_any[body]));

        for (number, body) in bodies.iter().enumerate().filter(|&(number, _)| is_met[number]) {
            kinds[number].primitives = add_primitives(body, coupled);
        }

        let margins = kinds.iter().zip(bodies).filter(|(kind, _)| kind.takes_part());
        let margins = margins
            .map(|(kind, body)| if body.family() == Family::Cloth { 0.3 * kind.edge } else { body.contact.radius });
        let margin = margins.fold(f64::MAX, f64::min);
        let of_coupled = (0..).zip(bodies).flat_map(|(number, body)| body.coupled_slots().map(move |_| number));
        let excluded = Adjacency::new(0, std::iter::empty());
        let has_friction = bodies.iter().filter(can_touch).any(|body| body.contact.friction > 0.0);
        let scales_mass = kinds.iter().any(|kind| kind.family == Family::Cloth && kind.takes_part());
        let horizon = Horizon::round(scene, coupled.start_positions(bodies), margin);
        let mut contacts = Self {
            body_of: of_coupled.collect(),
            kinds,
            size_classes: Vec::new(),
            excluded,
            margin,
            horizon,
            has_friction,
            scales_mass,
        };
        for balloon in &coupled.balloons {
            contacts.kinds[contacts.body_of[balloon.slots.start as usize] as usize].most_added_mass = 0.0;
        }
        contacts.size_classes =
            size_classes.into_iter().map(|members| SizeClass::new(members, bodies, &contacts)).collect();

        let slots = u64::from(coupled.body_slots);
        memory::require(slots, contacts.bytes().div_ceil(slots), "particles with their neighbours")
            .map_err(|cause| Error::at("", cause))?;
        contacts.excluded = excluded::find(scene, &contacts, bodies, coupled)?;
        Ok(contacts)
    }

    /// The memory that all neighbour lists take when they are full, in f32.
    pub fn bytes(&self) -> u64 {
        self.size_classes.iter().map(SizeClass::bytes).sum()
    }

    pub fn kind(&self, slot: u32) -> &Kind {
        &self.kinds[self.body_of[slot as usize] as usize]
    }

    /// Whether the particles of one body collide with the primitives of another.
    pub fn meets(&self, body: usize, primitives_of: usize) -> bool {
        self.kinds[body].meets(&self.kinds[primitives_of])
    }

    /// Whether any particle of a size class collides with the primitives of a body.
    pub fn class_meets(&self, size_class: &SizeClass, primitives_of: usize) -> bool {
        size_class.samples.iter().any(|&own| self.meets(own, primitives_of))
    }

    /// The greatest distance at which a particle of a size class lists a primitive of `body`, including the margin.
    pub fn primitive_range(&self, size_class: &SizeClass, body: usize) -> f64 {
        let kind = &self.kinds[body];
        let ranges = size_class.samples.iter().map(|&own| self.kinds[own].range_to(kind));
        ranges.fold(0.0, f64::max) + self.margin
    }

    pub fn has_pairs(&self) -> bool {
        self.size_classes.iter().any(|size_class| size_class.most_pairs > 0)
    }

    pub fn has_primitives(&self) -> bool {
        self.size_classes.iter().any(|size_class| size_class.most_primitives > 0)
    }

    pub fn has_liquid(&self) -> bool {
        self.size_classes.iter().any(|size_class| size_class.has_liquid)
    }

    /// For each coupled slot but the anchors, whether it takes part in contact in the step that starts at `step_state`.
    ///
    /// A particle is left out in the step of its birth or its death, and a spare slot until tearing uses it.
    pub fn present(&self, bodies: &[Body], coupled: &CoupledParticles, step_state: &StepState) -> Vec<bool> {
        let each = bodies.iter().zip(&self.kinds).flat_map(|(body, kind)| {
            let live_slots = body.live_slots(step_state);
            let slots = body.coupled_slots();
            (0..).zip(slots).map(move |(own, slot)| {
                kind.takes_part()
                    && live_slots.rank(own) < live_slots.born_earlier
                    && coupled.members[slot as usize].mass > 0.0
            })
        });
        each.collect()
    }
}

impl Kind {
    pub fn takes_part(&self) -> bool {
        self.size_class.is_some() || !self.primitives.is_empty()
    }

    fn meets(&self, other: &Self) -> bool {
        self.size_rank > 0
            && other.size_rank > 0
            && match (self.family, other.family) {
                (Family::Particles, Family::Particles) => self.size_class < other.size_class,
                (Family::Particles, Family::Cloth) => self.size_rank <= other.size_rank,
                (Family::Cloth, Family::Particles) => self.size_rank < other.size_rank,
                (Family::Cloth, Family::Cloth) => false,
            }
    }

    /// The distance within which a primitive of the `other` body acts on a particle of this one.
    fn range_to(&self, other: &Self) -> f64 {
        let ContactMaterial { radius, wetness, .. } = self.material;
        ball_range(radius, if other.is_grain { wetness } else { 0.0 }) + other.material.radius
    }

    fn of(body: &Body) -> Self {
        let mut material = ContactMaterial {
            radius: body.contact.radius,
            friction_root: body.contact.friction.sqrt(),
            ..ContactMaterial::default()
        };
        if let Substance::Liquid { viscosity, cohesion } = body.substance {
            material = ContactMaterial { wetness: 1.0, viscosity, cohesion, ..material };
        }
        let (sum, count) = edges(body).fold((0.0, 0.0), |(sum, count), edge| (sum + edge, count + 1.0));
        Self {
            material,
            size_class: None,
            size_rank: 0,
            family: body.family(),
            primitives: 0..0,
            edge: sum / f64::max(count, 1.0),
            most_added_mass: MOST_ADDED_MASS,
            is_grain: body.substance == Substance::Grain,
        }
    }
}

/// The rest lengths of a fabric's edges.
fn edges(body: &Body) -> impl Iterator<Item = f64> {
    let links = (1..body.slots).take_while(|_| body.is_rope()).map(|end| [end - 1, end]);
    let ends = body.mesh().triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).chain(links);
    ends.map(|ends| ends.map(|index| body.start(index).position.wide())).map(|[a, b]| DVec3::distance(a, b))
}

/// Sets each [`Kind::size_rank`]. Each radius of particle has a rank of its own, from 2 up, and a fabric has that of the
/// largest particles that are not balls to it.
fn rank_sizes(bodies: &[Body], kinds: &mut [Kind]) {
    let collides = |body: &Body| body.contact.collides && body.substance != Substance::Dust;
    let particles = bodies.iter().filter(|body| collides(body) && body.family() == Family::Particles);
    let mut radii = Vec::from_iter(particles.map(|body| body.contact.radius));
    radii.sort_by(f64::total_cmp);
    radii.dedup();
    for (body, kind) in bodies.iter().zip(kinds).filter(|(body, _)| collides(body)) {
        let size = if kind.family == Family::Cloth { BALL_IN_EDGES * kind.edge } else { body.contact.radius };
        kind.size_rank = 1 + radii.partition_point(|&radius| radius <= size) as u32;
    }
}

/// One of each sort among these bodies. Those of a sort meet the same bodies at the same range, so comparing every
/// body with the sorts does the work of comparing it with every other.
fn unlike(kinds: &[Kind], bodies: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut seen = HashSet::new();
    let is_new = |&body: &usize| {
        let Kind { material, size_class, size_rank, .. } = kinds[body];
        seen.insert((size_class, size_rank, material.radius.to_bits(), material.wetness.to_bits()))
    };
    bodies.filter(is_new).collect()
}

/// Appends a body's primitives to the surface mesh, and returns their range. Cloth that can tear is there already, and
/// tearing keeps its triangles up to date.
fn add_primitives(body: &Body, coupled: &mut CoupledParticles) -> Range<u32> {
    if body.spares > 0 {
        return body.mesh().first_corner / 3..body.mesh().first_corner / 3 + body.mesh().triangles.len() as u32;
    }
    let primitives: Vec<[u32; 3]> = match body.substance {
        Substance::Cloth { .. } => body.mesh().triangles.clone(),
        // A link that has been cut shrinks to a ball at its first end.
        Substance::Rope { .. } => {
            (0..body.slots - 1).map(|at| [at, at + u32::from(!body.is_severed(at)), at]).collect()
        }
        _ => (0..body.slots).map(|index| [index; 3]).collect(),
    };
    let corners = &mut coupled.surface_mesh.corners;
    let first = body.coupled_slots().start;
    let start = corners.len() as u32 / 3;
    corners.extend(primitives.as_flattened().iter().map(|&index| first + body.slot(index.into())));
    start..start + primitives.len() as u32
}
