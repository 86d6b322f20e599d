//! Builds a model, by calling each feature in turn.

use super::context::find_body;
use super::{Alterations, Body, BuildContext, CoupledBuilder, CoupledParticles, Model, Substance};
use crate::error::{Diagnostic, Result};
use crate::physics::air::{self, Air};
use crate::physics::collider::pins::attached_pins;
use crate::physics::contact::Contacts;
use crate::physics::{cloth, collider, force, particles, rope, seam, spring};
use crate::scene::Description;

impl Model {
    /// An `earlier` model saves time where it has something that still serves.
    pub fn build(scene: &Description, alterations: &Alterations, earlier: Option<&Self>) -> Result<Self> {
        let mut warnings = Vec::new();
        let mut coupled = CoupledBuilder::default();
        collider::check(scene)?;
        let mut bodies = build_bodies(scene, alterations, &mut coupled, &mut warnings)?;

        // What joins the particles of those bodies.
        spring::add(scene, &bodies, &mut coupled)?;
        seam::add(scene, alterations, &bodies, &mut coupled)?;
        let attractors = force::add(scene, &bodies, &mut coupled, &mut warnings)?;
        if let Some(end) = &scene.lab.follow {
            find_body("lab.follow", end, &bodies)?;
        }

        let (colliders, surfaces, fields) = collider::build_all(scene, alterations, &bodies, earlier, &mut warnings)?;
        coupled.attached_pins =
            bodies.iter().flat_map(|body| attached_pins(alterations, body, &colliders, &surfaces)).collect();
        let air = Air::of(scene);
        warnings.extend(air::idle_keys(scene));

        let mut coupled = coupled.finish(&mut bodies, air.as_ref());
        let has_contact = scene.has_contact() || !alterations.reserves.is_empty();
        let contacts = has_contact.then(|| Contacts::build(scene, &bodies, &mut coupled, &mut warnings)).transpose()?;
        warnings.extend(too_fine_a_substep(scene, &coupled));

        let model =
            Self { bodies, coupled, contacts, colliders, surfaces, fields: fields.into(), air, attractors, warnings };
        model.require_poses(scene.time.substeps).map(|()| model)
    }
}

/// Whether anything joins a body of dust to other particles. If nothing does, it is a free body.
fn is_joined(scene: &Description, body: &Body) -> bool {
    body.pins_follow.is_some() || force::has_mutual_gravity(scene) || spring::reaches(scene, &body.name)
}

fn build_bodies(
    scene: &Description,
    alterations: &Alterations,
    coupled: &mut CoupledBuilder,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<Body>> {
    let mut bodies = Vec::new();
    for (number, keys) in scene.particles.iter().enumerate() {
        let mut context = BuildContext { scene, alterations, warnings, kind: "particles", number, earlier: &bodies };
        let mut body = particles::build(&mut context, keys)?;
        if body.substance != Substance::Dust || (body.emitter().is_none() && is_joined(scene, &body)) {
            context.require_room(coupled, "", body.slots.into())?;
            coupled.admit(&mut body);
        }
        bodies.push(body);
    }
    for (nth, reserve) in alterations.reserves.iter().enumerate() {
        // The user did not write its keys, and so gets no warning about them.
        let warnings = &mut Vec::new();
        let mut context =
            BuildContext { scene, alterations, warnings, kind: "particles", number: bodies.len(), earlier: &bodies };
        context.require_room(coupled, "", reserve.room.into())?;
        let mut body = particles::build_reserve(&mut context, nth, reserve)?;
        coupled.admit(&mut body);
        bodies.push(body);
    }
    for (number, keys) in scene.cloth.iter().enumerate() {
        let mut context = BuildContext { scene, alterations, warnings, kind: "cloth", number, earlier: &bodies };
        bodies.push(cloth::build(&mut context, keys, coupled)?);
    }
    for (number, keys) in scene.rope.iter().enumerate() {
        let mut context = BuildContext { scene, alterations, warnings, kind: "rope", number, earlier: &bodies };
        bodies.push(rope::build(&mut context, keys, coupled)?);
    }
    Ok(bodies)
}

/// A constraint turns the rounding of a position into a speed, which is 1 m/s when a substep is this short.
fn too_fine_a_substep(scene: &Description, coupled: &CoupledParticles) -> Option<Diagnostic> {
    let h = scene.time.dt / f64::from(scene.time.substeps);
    (h < f32::EPSILON.into() && coupled.schedule.constraint_count() > 0).then(|| {
        let fix = "lengthen it, or use the reference backend";
        Diagnostic::new(
            "time.dt",
            format!("in a substep of {h:.1e} s, the rounding of f32 is faster than the cloth; {fix}"),
        )
    })
}
