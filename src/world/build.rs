//! Builds a model from a description, by calling each physics feature's builder in turn.

use std::collections::HashSet;

use super::pattern::{self, Origins};
use super::{Alterations, Body, BuildContext, CoupledBuilder, CoupledParticles, Model, Names, StepState, Substance};
use crate::error::{Diagnostic, Error, Result};
use crate::physics::air::{self, Air};
use crate::physics::collider::pins::attached_pins;
use crate::physics::contact::Contacts;
use crate::physics::dust_contact::DustContact;
use crate::physics::fabric_contact::FabricContact;
use crate::physics::follow::followers;
use crate::physics::rigid::RigidBodies;
use crate::physics::{cloth, collider, force, particles, rope, seam, spring};
use crate::scene::Description;
use crate::scene::description::LONGEST_PRE_ROLL;
use crate::scene::settings::Settings;
use crate::solver::substeps::Limits;

impl Model {
    /// Builds the model. Collider data from an `earlier` model is reused where it still applies, to save time.
    pub fn build(scene: &Description, alterations: &Alterations, earlier: Option<&Self>) -> Result<Self> {
        let (scene, origins) = pattern::expand(scene)?;
        let model = Self::build_expanded(&scene, alterations, earlier).map_err(|error| origins.error(error))?;
        Ok(Self { warnings: origins.warnings(model.warnings), origins, ..model })
    }

    fn build_expanded(scene: &Description, alterations: &Alterations, earlier: Option<&Self>) -> Result<Self> {
        let mut warnings = Vec::new();
        let mut coupled = CoupledBuilder::default();
        if scene.time.pre_roll > LONGEST_PRE_ROLL {
            return Err(Error::at(
                "time.pre_roll",
                format!("`pre_roll` is in seconds, and can be {LONGEST_PRE_ROLL} at most"),
            ));
        }
        collider::check(scene)?;
        let mut bodies = build_bodies(scene, alterations, &mut coupled, &mut warnings)?;

        // Springs, seams and forces refer to the bodies, and so are added after them.
        let names = Names::of(scene, &bodies);
        spring::add(scene, &names, &mut coupled)?;
        seam::add(scene, alterations, &names, &mut coupled)?;
        warnings.extend(super::renumbered::warnings(scene, &names));
        let attractors = force::add(scene, &bodies, &mut coupled, &mut warnings)?;
        if let Some(end) = &scene.lab.follow {
            names.find_body("lab.follow", end)?;
        }

        let (colliders, surfaces, mut meshes) =
            collider::build_all(scene, alterations, &bodies, earlier, &mut warnings)?;
        let mut rigid = RigidBodies::build(scene, alterations, &names, &mut meshes, &mut warnings)?;
        warnings.extend(super::units::mismatches(scene, &bodies, &colliders));
        coupled.attached_pins =
            bodies.iter().flat_map(|body| attached_pins(alterations, body, &colliders, &surfaces, &meshes)).collect();
        let air = Air::of(scene);
        warnings.extend(air::idle_keys(scene));

        let substep_limits = Limits::complete(&bodies, &rigid, &colliders, scene.world.gravity.into(), &mut coupled);
        let firsts = Vec::from_iter(bodies.iter().map(|body| body.coupled_slots().next()));
        let mut coupled = coupled.finish(&mut bodies, air.as_ref());
        let has_contact = bodies.iter().any(|body| body.substance == Substance::Grain || body.is_liquid());
        let contacts = has_contact.then(|| Contacts::build(scene, &bodies, &mut coupled)).transpose()?;
        let fabric_contact = FabricContact::build(scene, alterations, &bodies, &coupled, &surfaces, &meshes)?;
        let dust_contact = DustContact::build(&bodies, &coupled)?;
        rigid.finish(&bodies, &firsts, &coupled, contacts.as_ref(), &mut meshes);

        let faces = collider::face::Faces::new(&bodies, &coupled, &surfaces);
        let followers = bodies.iter().flat_map(|body| followers(body, &colliders, &surfaces, &meshes)).collect();
        let meshes = meshes.into();
        let mut model = Self {
            bodies,
            coupled,
            contacts,
            fabric_contact,
            dust_contact,
            rigid,
            colliders,
            surfaces,
            meshes,
            faces,
            followers,
            air,
            attractors,
            substep_limits,
            start: StepState::start(Settings::of(scene)),
            pre_roll: scene.time.pre_roll,
            studio: scene.studio,
            warnings,
            origins: Origins::default(),
        };
        let start = model.start.fitted(&model)?;
        model.start = start;
        model.warnings.extend(model.warn_of_too_few_substeps(&start));
        model.warnings.extend(too_fine_a_substep(start.h(), &model.coupled));
        model.require_poses(start.substeps).map(|()| model)
    }
}

fn build_bodies(
    scene: &Description,
    alterations: &Alterations,
    coupled: &mut CoupledBuilder,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<Body>> {
    // Dust is coupled if a constraint, mutual gravity or `pins_follow` applies to it. Otherwise it is a free body.
    let joined: HashSet<&str> = scene.ends().map(|end| end.0.as_str()).collect();
    let gravitates = force::has_mutual_gravity(scene);
    let is_joined = |body: &Body| {
        body.pins_follow.is_some() || !body.rigid_pins.is_empty() || gravitates || joined.contains(body.name.as_str())
    };
    let mut names = HashSet::new();
    let mut named = |kind: &str, number: usize, body: Body| {
        if names.insert(body.name.clone()) {
            return Ok(body);
        }
        let cause = format!("two bodies are named `{}`; give one another `name`", body.name);
        Err(Error::at(&format!("{kind}.{number}.name"), cause))
    };
    let mut bodies = Vec::new();
    for (number, keys) in scene.particles.iter().enumerate() {
        let mut context = BuildContext { scene, alterations, warnings, kind: "particles", number, earlier: &bodies };
        let mut body = named("particles", number, particles::build(&mut context, keys)?)?;
        if body.substance != Substance::Dust || (body.emitter().is_none() && is_joined(&body)) {
            context.require_room(coupled, "", body.slots.into())?;
            coupled.admit(&mut body);
        }
        bodies.push(body);
    }
    for (nth, reserve) in alterations.reserves.iter().enumerate() {
        // The user did not write a reserve's keys, so warnings about them are discarded.
        let warnings = &mut Vec::new();
        let mut context =
            BuildContext { scene, alterations, warnings, kind: "particles", number: bodies.len(), earlier: &bodies };
        context.require_room(coupled, "", reserve.room.into())?;
        let mut body = named("particles", bodies.len(), particles::build_reserve(&mut context, nth, reserve)?)?;
        coupled.admit(&mut body);
        bodies.push(body);
    }
    for (number, keys) in scene.cloth.iter().enumerate() {
        let mut context = BuildContext { scene, alterations, warnings, kind: "cloth", number, earlier: &bodies };
        bodies.push(named("cloth", number, cloth::build(&mut context, keys, coupled)?)?);
    }
    for (number, keys) in scene.rope.iter().enumerate() {
        let mut context = BuildContext { scene, alterations, warnings, kind: "rope", number, earlier: &bodies };
        bodies.push(named("rope", number, rope::build(&mut context, keys, coupled)?)?);
    }
    Ok(bodies)
}

/// Warns of a substep that is too short for f32. A constraint turns a position's rounding error into a velocity, which
/// reaches about 1 m/s when the substep is `f32::EPSILON` seconds long.
fn too_fine_a_substep(h: f64, coupled: &CoupledParticles) -> Option<Diagnostic> {
    (h < f32::EPSILON.into() && coupled.schedule.constraint_count() > 0).then(|| {
        let fix = "lengthen it, or use the reference backend";
        let cause = format!("in a substep of {h:.1e} s, the rounding of f32 is faster than the cloth; {fix}");
        Diagnostic::new("time.dt", cause)
    })
}
