//! Rigid bodies: colliders that have a mass.
//!
//! They are stored apart from the particles, and stepped in the same substeps. They meet each other and colliders in
//! [`contact`], particles and cloth in [`coupling`], and are held by [`joint`]s. All three only change their velocities,
//! and the last [`RigidPass`] moves them. A *twist* is a linear velocity together with an angular one.

pub mod body;
pub mod compound;
pub mod contact;
pub mod coupling;
pub mod cpu;
pub mod gpu;
pub mod joint;
pub mod kernel;
mod load;
mod mass;
mod outline;
pub mod plan;
pub mod reference;
pub mod state;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

pub use self::body::RigidBody;
use self::body::{BodyBuilder, add_mesh};
use self::contact::search::Index;
use self::coupling::{Element, ElementKind, NO_BODY};
use self::joint::build::Joiner;
use self::joint::{Joint, JointForm, Party};
pub use self::plan::RigidPass;
use crate::error::{Diagnostic, Error, Result};
use crate::geometry::{Adjacency, Mesh};
use crate::physics::collider::deformation::ColliderMesh;
use crate::physics::collider::kernel::Form;
use crate::physics::contact::Contacts;
use crate::scene::Description;
use crate::scene::rigid::MOST_RIGID_BODIES;
use crate::text::grouped;
use crate::world::{Alterations, Body, BuildContext, CoupledParticles, Model, Names, Substance};

/// The rounds of joints and touches in a substep.
pub const ROUNDS: u32 = 4;
/// The iterations that a bounce takes to come out right, where several parts of a compound share it.
const BOUNCE_ITERATIONS: u32 = 16;
/// The limit on the pairs of bodies whose boxes overlap at the start.
const MOST_PAIRS: u64 = 2_000_000;

/// A model's rigid bodies, and all that they meet or are joined to.
#[derive(Debug)]
pub struct RigidBodies {
    pub bodies: Vec<RigidBody>,
    /// The `[[joint]]`s that do not make compounds, then springs, links and pins.
    pub joints: Vec<Joint>,
    /// For each body, those that a `[[joint]]` keeps it from colliding with.
    pub jointed: Adjacency<u32>,
    /// Each part of a compound other than the lead, and then that lead.
    pub followers: Vec<[usize; 2]>,
    pub elements: Vec<Element>,
    /// The number of the mesh that stands for every box. It is there only if a box can meet a mesh or a face.
    pub cube: u32,
}

impl RigidBodies {
    /// Builds the bodies and their joints. Call [`Self::finish`] once the coupled particles have their slots.
    pub fn build(
        scene: &Description,
        alterations: &Alterations,
        names: &Names,
        meshes: &mut Vec<ColliderMesh>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        if scene.rigid.len() > MOST_RIGID_BODIES {
            let cause = format!("a scene takes {} rigid bodies", grouped(MOST_RIGID_BODIES as u64));
            return Err(Error::at(&format!("rigid.{MOST_RIGID_BODIES}"), cause));
        }
        let mut builder = BodyBuilder::default();
        let mut taken = HashSet::new();
        let mut bodies = Vec::new();
        for (number, keys) in scene.rigid.iter().enumerate() {
            let mut context =
                BuildContext { scene, alterations, warnings, kind: "rigid", number, earlier: names.bodies };
            let body = builder.build(&mut context, keys, meshes)?;
            if names.get(&body.name).is_some() || !taken.insert(body.name.clone()) {
                return Err(
                    context.error("name", format!("two bodies are named `{}`; give one another `name`", body.name))
                );
            }
            bodies.push(body);
        }
        require_room(&bodies)?;
        let is_dust = |body: &&Body| body.substance == Substance::Dust && body.contact.collides;
        if let Some(dust) = names.bodies.iter().find(is_dust).filter(|_| bodies.iter().any(|body| body.collides)) {
            let cause = format!("`{}` is dust, which passes through rigid bodies", dust.name);
            warnings
                .push(Diagnostic::new("rigid.0", format!("{cause}; give it `kind = \"grain\"`, or `collide = false`")));
        }
        let mut joints = Joiner::new(&bodies, names).all(scene)?;
        let pairs = joints[..scene.joint.len()].iter().filter_map(Joint::bodies);
        let jointed = Adjacency::new(bodies.len(), pairs.flat_map(|[one, other]| [(one, other), (other, one)]));
        let fixed = joints.extract_if(.., |joint| joint.is_fixed() && joint.bodies().is_some());
        compound::join(&mut bodies, fixed.filter_map(|joint| joint.bodies()));
        joint::split_masses(&mut joints, &bodies);

        let held = joints.iter().filter(|joint| joint.is_fixed()).map(|joint| joint.parties[0].lead(&bodies));
        let held: HashSet<Party> = held.collect();
        bodies.iter_mut().for_each(|body| body.is_fixed = held.contains(&Party::Body(body.compound.lead)));
        let leads = bodies.iter().map(|body| body.compound.lead as usize).enumerate();
        let followers = leads.filter(|(part, lead)| part != lead).map(Into::into).collect();
        Ok(Self { bodies, joints, jointed, followers, elements: Vec::new(), cube: 0 })
    }

    /// `firsts` has the builder's number for the first particle of each of the `bodies`, or None if it is free.
    pub fn finish(
        &mut self,
        bodies: &[Body],
        firsts: &[Option<u32>],
        coupled: &CoupledParticles,
        contacts: Option<&Contacts>,
        meshes: &mut Vec<ColliderMesh>,
    ) {
        if self.bodies.is_empty() {
            return;
        }
        let mut tied_to = vec![NO_BODY; coupled.members.len()];
        for joint in &mut self.joints {
            let [Party::Body(carrier), Party::Particle(particle)] = &mut joint.parties else { continue };
            let mut owners = bodies.iter().zip(firsts).rev();
            let owner = owners.find_map(|(body, &first)| Some((body, particle.checked_sub(first?)?)));
            let (body, index) = owner.expect("whatever is joined is coupled");
            *particle = body.coupled_slots().start + body.slot(index.into());
            if joint.form != JointForm::Spring && joint.rest < body.contact.radius {
                tied_to[*particle as usize] = self.bodies[*carrier as usize].compound.lead;
            }
        }
        if self.bodies.iter().any(|body| body.collides) {
            self.elements = coupling::elements(bodies, coupled, contacts, &tied_to);
        }
        if !meshes.is_empty() || self.elements.iter().any(|element| element.kind == ElementKind::Face) {
            self.cube = add_mesh(&Mesh::cube(), meshes).number;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.bodies.is_empty()
    }

    pub fn number_of(&self, name: &str) -> Option<usize> {
        self.bodies.iter().position(|body| body.name == name)
    }

    pub fn has_liquid(&self) -> bool {
        self.elements.iter().any(Element::is_liquid)
    }

    pub fn lead_of(&self, body: u32) -> u32 {
        self.bodies[body as usize].compound.lead
    }

    /// Whether no joint keeps two bodies from colliding with each other.
    pub fn collide(&self, one: u32, other: u32) -> bool {
        self.lead_of(one) != self.lead_of(other) && !self.jointed.of(one).contains(&other)
    }
}

/// Refuses bodies that start so crowded that their pairs would fill the memory.
fn require_room(bodies: &[RigidBody]) -> Result<()> {
    let boxes = (0..).zip(bodies).filter(|(_, body)| body.collides).map(|(number, body)| {
        let bounds = body.loose_bounds(&body.start);
        (number, [bounds.min.into(), bounds.max.into()])
    });
    let index = Index::new::<f64>(boxes.clone());
    let mut pairs = 0;
    for (number, corners) in boxes {
        index.visit::<f64>(corners, |other| pairs += u64::from(other > number));
        if pairs > MOST_PAIRS {
            let cause = format!("over {} pairs of rigid bodies start in each other's way", grouped(MOST_PAIRS));
            return Err(Error::at(&format!("rigid.{number}"), format!("{cause}; give each a `position` of its own")));
        }
    }
    Ok(())
}

impl Model {
    /// The fewest times that a substep solves the manifolds.
    pub fn least_rigid_iterations(&self) -> u32 {
        let of_bodies = self.rigid.bodies.iter().map(|body| body.restitution);
        let mut restitutions = of_bodies.chain(self.surfaces.iter().map(|surface| surface.restitution));
        if !self.rigid.followers.is_empty() && restitutions.any(|each| each > 0.0) { BOUNCE_ITERATIONS } else { 1 }
    }

    /// Whether a rigid body or a collider is a mesh. The cube that stands for boxes does not count.
    pub fn has_meshes(&self) -> bool {
        let forms =
            self.rigid.bodies.iter().map(|body| body.shape.form).chain(self.surfaces.iter().map(|each| each.form));
        forms.into_iter().any(|form| matches!(form, Form::Mesh(_)))
    }
}
