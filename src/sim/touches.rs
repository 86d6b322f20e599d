//! What touching pairs remember: by slot in a backend, and by index in a snapshot.

use super::Numbering;
use crate::kernel::contact::{Memory, WHOLE_OVERLAP};
use crate::math::Vec3;
use crate::model::{Body, Model, Moment, Tears, Touch, Touches};
use crate::scene::saved::{Contact, Snapshot};

pub fn contacts(model: &Model, moment: &Moment, tears: &Tears, touches: &Touches) -> Vec<Contact> {
    let Some(known) = &model.contacts else { return Vec::new() };
    let mut named = vec![None; known.body_of.len()];
    for (number, body) in (0..).zip(&model.bodies).filter(|(_, body)| !body.is_free()) {
        let numbering = Numbering::new(body, moment, tears);
        let slots = (numbering.live.start..).map_while(|index| Some((numbering.pool_slot(index)?, index)));
        slots.for_each(|(slot, index)| named[slot as usize] = Some((number, index)));
    }
    let facet = |facet: u32| {
        let body = known.body_of[model.pool.skin.corners[3 * facet as usize] as usize];
        Some((body, u64::from(facet - known.kinds[body as usize].facets.start)))
    };
    let contact = |touch: &Touch, is_facet: bool| {
        let (Memory { anchor, compression }, [u, v]) = (touch.memory, touch.spot);
        let other = if is_facet { facet(touch.other) } else { named[touch.other as usize] };
        Some(Contact(
            named[touch.slot as usize]?,
            other?,
            is_facet,
            [anchor.x, anchor.y, anchor.z, compression, u, v, touch.lent],
            touch.overlap,
        ))
    };
    let pairs = touches.pairs.iter().filter_map(|touch| contact(touch, false));
    pairs.chain(touches.facets.iter().filter_map(|touch| contact(touch, true))).collect()
}

/// Of a liquid's live particles, in index order. Other bodies have none.
pub fn compressions(body: &Body, moment: &Moment, touches: &Touches) -> Vec<f64> {
    liquid_slots(body, moment).map(|slot| touches.liquid_compression(slot)).collect()
}

fn liquid_slots(body: &Body, moment: &Moment) -> impl Iterator<Item = u32> {
    let live = if body.is_liquid() { body.live(moment) } else { 0..0 };
    live.map(|index| body.pool_slots().start + body.slot(index))
}

/// Those of the snapshot's contacts that this model can have.
pub fn touches(model: &Model, moment: &Moment, tears: &Tears, snapshot: &Snapshot) -> Touches {
    let mut touches = Touches { overflows: snapshot.overflows, ..Touches::default() };
    let Some(known) = &model.contacts else { return touches };
    let bodies = Vec::from_iter(snapshot.bodies.iter().map(|saved| {
        let number = model.bodies.iter().position(|body| body.name == saved.name)?;
        Some((number, Numbering::new(&model.bodies[number], moment, tears)))
    }));
    touches.liquid = vec![0.0; if known.has_liquid() { known.body_of.len() } else { 0 }];
    for (saved, (number, _)) in
        snapshot.bodies.iter().zip(&bodies).filter_map(|(saved, found)| Some((saved, found.as_ref()?)))
    {
        let compressions = saved.compressions.iter().copied().chain(std::iter::repeat(WHOLE_OVERLAP));
        for (slot, compression) in
            liquid_slots(&model.bodies[*number], moment).zip(compressions).filter(|_| known.has_liquid())
        {
            touches.liquid[slot as usize] = compression;
        }
    }
    let touch =
        |&Contact((body, index), (theirs, other), is_facet, [x, y, z, compression, u, v, lent], overlap): &Contact| {
            let [(body, own), (theirs, numbering)] =
                [bodies.get(body as usize)?.as_ref()?, bodies.get(theirs as usize)?.as_ref()?];
            let tier = known.kinds[*body].tier?;
            let other = match is_facet {
                true => {
                    known.kinds[*theirs].facets.clone().nth(other as usize).filter(|_| known.meets(*body, *theirs))?
                }
                false => numbering
                    .pool_slot(other)
                    .filter(|_| known.kinds[*theirs].tier == Some(tier) && known.tiers[tier].has_grains)?,
            };
            Some(Touch {
                slot: own.pool_slot(index)?,
                other,
                memory: Memory { anchor: Vec3::new(x, y, z), compression },
                spot: [u, v],
                lent,
                overlap,
            })
        };
    for (list, are_facets) in [(&mut touches.pairs, false), (&mut touches.facets, true)] {
        let mut all =
            Vec::from_iter(snapshot.contacts.iter().filter(|contact| contact.2 == are_facets).filter_map(touch));
        all.sort_by_key(|touch| (touch.slot, touch.other));
        all.dedup_by_key(|touch| (touch.slot, touch.other));
        for own in all.chunk_by(|one, next| one.slot == next.slot) {
            let tier = known.kind(own[0].slot).tier.map(|tier| &known.tiers[tier]);
            list.extend(
                own.iter()
                    .take(tier.map_or(0, |tier| if are_facets { tier.most_facets } else { tier.most_pairs }) as usize),
            );
        }
    }
    touches
}
