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
        Some(Contact {
            particle: named[touch.slot as usize]?,
            other: other?,
            is_primitive,
            anchor: anchor.wide().into(),
            compression,
            spot,
            mass_share,
            overlap,
        })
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
    let mut touches = ContactCache { overflows: snapshot.overflows, ..ContactCache::default() };
    let Some(known) = &model.contacts else { return touches };
    let bodies = Vec::from_iter(snapshot.bodies.iter().map(|saved| {
        let number = model.bodies.iter().position(|body| body.name == saved.name)?;
        Some((number, Numbering::new(&model.bodies[number], step_state, tears)))
    }));
    touches.liquid = vec![0.0; if known.has_liquid() { known.body_of.len() } else { 0 }];
    for (saved, (number, _)) in
        snapshot.bodies.iter().zip(&bodies).filter_map(|(saved, found)| Some((saved, found.as_ref()?)))
    {
        let compressions = saved.compressions.iter().copied().chain(std::iter::repeat(WHOLE_OVERLAP));
        for (slot, compression) in
            liquid_slots(&model.bodies[*number], step_state).zip(compressions).filter(|_| known.has_liquid())
        {
            touches.liquid[slot as usize] = compression;
        }
    }
    let touch = |contact: &Contact| {
        let Contact {
            particle: (body, index),
            other: (theirs, other),
            is_primitive,
            anchor: [x, y, z],
            compression,
            spot,
            mass_share,
            overlap,
        } = *contact;
        let [(body, own), (theirs, numbering)] =
            [bodies.get(body as usize)?.as_ref()?, bodies.get(theirs as usize)?.as_ref()?];
        let size_class = known.kinds[*body].size_class?;
        let other = match is_primitive {
            true => {
                known.kinds[*theirs].primitives.clone().nth(other as usize).filter(|_| known.meets(*body, *theirs))?
            }
            false => numbering.coupled_slot(other).filter(|_| {
                known.kinds[*theirs].size_class == Some(size_class) && known.size_classes[size_class].has_grains
            })?,
        };
        Some(CachedContact {
            slot: own.coupled_slot(index)?,
            other,
            memory: Memory { anchor: Vec3::new(x, y, z), compression },
            spot,
            mass_share,
            overlap,
        })
    };
    for (list, are_primitives) in [(&mut touches.pairs, false), (&mut touches.primitives, true)] {
        let mut all = Vec::from_iter(
            snapshot.contacts.iter().filter(|contact| contact.is_primitive == are_primitives).filter_map(touch),
        );
        all.sort_by_key(|touch| (touch.slot, touch.other));
        all.dedup_by_key(|touch| (touch.slot, touch.other));
        for own in all.chunk_by(|one, next| one.slot == next.slot) {
            let size_class = known.kind(own[0].slot).size_class.map(|size_class| &known.size_classes[size_class]);
            list.extend(own.iter().take(
                size_class.map_or(
                    0,
                    |size_class| if are_primitives { size_class.most_primitives } else { size_class.most_pairs },
                ) as usize,
            ));
        }
    }
    touches
}
