//! Converts cached contacts between a backend's form, by slot, and a snapshot's, by body and index.

use super::Snapshot;
use super::state::Contact;
use crate::math::Vec3;
use crate::physics::contact::cache::{CachedContact, ContactCache};
use crate::physics::contact::kernel::{Memory, WHOLE_OVERLAP};
use crate::physics::tear::Tears;
use crate::simulation::Numbering;
use crate::world::{Body, Model, StepState};

/// The cached contacts in a snapshot's form. Those of particles that are no longer alive are left out.
pub fn contacts(model: &Model, step_state: &StepState, tears: &Tears, touches: &ContactCache) -> Vec<Contact> {
    let Some(known) = &model.contacts else { return Vec::new() };
    let mut named = vec![None; known.body_of.len()];
    for (number, body) in (0..).zip(&model.bodies).filter(|(_, body)| !body.is_free()) {
        let numbering = Numbering::new(body, step_state, tears);
        let slots = (numbering.live.start..).map_while(|index| Some((numbering.coupled_slot(index)?, index)));
        slots.for_each(|(slot, index)| named[slot as usize] = Some((number, index)));
    }
    let primitive = |primitive: u32| {
        let body = known.body_of[model.coupled.surface_mesh.corners[3 * primitive as usize] as usize];
        Some((body, u64::from(primitive - known.kinds[body as usize].primitives.start)))
    };
    let contact = |touch: &CachedContact, is_primitive: bool| {
        let CachedContact { memory: Memory { anchor, compression }, spot, mass_share, overlap, .. } = *touch;
        let other = if is_primitive { primitive(touch.other) } else { named[touch.other as usize] };
        let particle = named[touch.slot as usize]?;
        let anchor = anchor.wide().into();
        Some(Contact { particle, other: other?, is_primitive, anchor, compression, spot, mass_share, overlap })
    };
    let pairs = touches.pairs.iter().filter_map(|touch| contact(touch, false));
    pairs.chain(touches.primitives.iter().filter_map(|touch| contact(touch, true))).collect()
}

/// The compression of each live particle of a liquid, in index order. Other bodies have none.
pub fn compressions(body: &Body, step_state: &StepState, touches: &ContactCache) -> Vec<f64> {
    liquid_slots(body, step_state).map(|slot| touches.liquid_compression(slot)).collect()
}

fn liquid_slots(body: &Body, step_state: &StepState) -> impl Iterator<Item = u32> {
    let live = if body.is_liquid() { body.live(step_state) } else { 0..0 };
    live.map(|index| body.coupled_slots().start + body.slot(index))
}

/// Builds a contact cache from a snapshot, leaving out the contacts that this model cannot have.
pub fn touches(model: &Model, step_state: &StepState, tears: &Tears, snapshot: &Snapshot) -> ContactCache {
    let mut touches = ContactCache::default();
    let Some(known) = &model.contacts else { return touches };
    let bodies = Vec::from_iter(snapshot.bodies.iter().map(|saved| {
        let number = model.bodies.iter().position(|body| body.name == saved.name)?;
        Some((number, Numbering::new(&model.bodies[number], step_state, tears)))
    }));
    if known.has_liquid() {
        touches.liquid = vec![0.0; known.body_of.len()];
        for (saved, found) in snapshot.bodies.iter().zip(&bodies) {
            let Some((number, _)) = found else { continue };
            for (nth, slot) in liquid_slots(&model.bodies[*number], step_state).enumerate() {
                touches.liquid[slot as usize] = saved.compressions.get(nth).copied().unwrap_or(WHOLE_OVERLAP);
            }
        }
    }
    let touch = |contact: &Contact| {
        let Contact { particle, other, is_primitive, anchor: [x, y, z], compression, spot, mass_share, overlap } =
            *contact;
        let (body, own) = bodies.get(particle.0 as usize)?.as_ref()?;
        let (theirs, numbering) = bodies.get(other.0 as usize)?.as_ref()?;
        let size_class = known.kinds[*body].size_class?;
        let kind = &known.kinds[*theirs];
        let are_grains = kind.size_class == Some(size_class) && known.size_classes[size_class].has_grains;
        let other = match is_primitive {
            true => kind.primitives.clone().nth(other.1 as usize).filter(|_| known.meets(*body, *theirs))?,
            false => numbering.coupled_slot(other.1).filter(|_| are_grains)?,
        };
        let memory = Memory { anchor: Vec3::new(x, y, z), compression };
        Some(CachedContact { slot: own.coupled_slot(particle.1)?, other, memory, spot, mass_share, overlap })
    };
    for (list, are_primitives) in [(&mut touches.pairs, false), (&mut touches.primitives, true)] {
        let saved = snapshot.contacts.iter().filter(|contact| contact.is_primitive == are_primitives);
        let mut all = Vec::from_iter(saved.filter_map(touch));
        all.sort_by_key(|touch| (touch.slot, touch.other));
        all.dedup_by_key(|touch| (touch.slot, touch.other));
        for own in all.chunk_by(|one, next| one.slot == next.slot) {
            let Some(class) = known.kind(own[0].slot).size_class.map(|nth| &known.size_classes[nth]) else { continue };
            let most = if are_primitives { class.most_primitives } else { class.most_pairs };
            list.extend(own.iter().take(most as usize));
        }
    }
    touches
}
