//! Contact of grains and liquid with each other, cloth and ropes: which bodies can touch, and how large their neighbour lists are.
//!
//! Particles of similar radius form a *size class*, and collide with each other in *pairs*. Every other contact is
//! between a particle and a [primitive]: a triangle, a rope's link or a much larger ball. The smaller party lists the
//! contact, so no particle has a long list, whatever the sizes.
//!
//! Two things touch at their *reach*, the sum of their radii. *Fabric* means cloth or rope. Two fabrics do not meet here.

pub mod cache;
pub mod cpu;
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
    /// A square matrix, row by row: whether the particles of the row's body collide with the column's primitives.
    pub meets: Vec<bool>,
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
        let count = bodies.len();
        let meets: Vec<bool> = (0..count * count).map(|at| meets(bodies, &kinds, at / count, at % count)).collect();
        let is_met = |primitives: usize| (0..count).any(|body| meets[body * count + primitives]);
        let meets_any = |body: usize| meets[body * count..][..count].contains(&true);
        size_classes.extend(size_class::group_fabrics(bodies, &mut kinds, size_classes.len(), meets_any));

        for (number, body) in bodies.iter().enumerate().filter(|&(number, _)| is_met(number)) {
            kinds[number].primitives = add_primitives(body, coupled);
        }

        let margins = kinds.iter().zip(bodies).filter(|(kind, _)| kind.takes_part());
        let margins = margins
            .map(|(kind, body)| if body.family() == Family::Cloth { 0.3 * kind.edge } else { body.contact.radius });
        let margin = margins.fold(f64::MAX, f64::min);
        let of_coupled = (0..).zip(bodies).flat_map(|(number, body)| body.coupled_slots().map(move |_| number));
        let excluded = Adjacency::new(0, std::iter::empty());
        let has_friction = bodies.iter().filter(can_touch).any(|body| body.contact.friction > 0.0);
        let scales_mass =
            (0..count * count).any(|at| meets[at] && bodies[at / count].family() != bodies[at % count].family());
        let horizon = Horizon::round(scene, coupled.start_positions(bodies), margin);
        let mut contacts = Self {
            body_of: of_coupled.collect(),
            kinds,
            size_classes: Vec::new(),
            meets,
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

    pub fn meets(&self, body: usize, primitives_of: usize) -> bool {
        self.meets[body * self.kinds.len() + primitives_of]
    }

    /// The greatest distance at which a particle of a size class lists a primitive of `body`, including the margin.
    pub fn primitive_range(&self, size_class: &SizeClass, body: usize) -> f64 {
        let kind = &self.kinds[body];
        let ranges = size_class.bodies.iter().map(|&own| self.kinds[own].range_to(kind));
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

/// Whether the particles of body `own` collide with the primitives of body `other`.
fn meets(bodies: &[Body], kinds: &[Kind], own: usize, other: usize) -> bool {
    let body = &bodies[own];
    let primitives = &bodies[other];
    let is_a_ball_to =
        |particles: usize, fabric: usize| bodies[particles].contact.radius > BALL_IN_EDGES * kinds[fabric].edge;
    [body, primitives].iter().all(|each| each.contact.collides && each.substance != Substance::Dust)
        && match (body.family(), primitives.family()) {
            (Family::Particles, Family::Particles) => kinds[own].size_class < kinds[other].size_class,
            (Family::Particles, Family::Cloth) => !is_a_ball_to(own, other),
            (Family::Cloth, Family::Particles) => is_a_ball_to(other, own),
            (Family::Cloth, Family::Cloth) => false,
        }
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
