//! What touching pairs remember: by slot in a backend, and by index in a snapshot.

use super::Numbering;
use crate::kernel::contact::Memory;
use crate::math::Vec3;
use crate::model::{Model, Moment, Tears, Touch, Touches};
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
        let (Memory { anchor, slack }, [u, v]) = (touch.memory, touch.spot);
        let other = if is_facet { facet(touch.other) } else { named[touch.other as usize] };
        Some(Contact(
            named[touch.slot as usize]?,
            other?,
            is_facet,
            [anchor.x, anchor.y, anchor.z, slack, u, v, touch.lent],
        ))
    };
    let pairs = touches.pairs.iter().filter_map(|touch| contact(touch, false));
    pairs.chain(touches.facets.iter().filter_map(|touch| contact(touch, true))).collect()
}

/// Those of the snapshot's contacts that this model can have.
pub fn touches(model: &Model, moment: &Moment, tears: &Tears, snapshot: &Snapshot) -> Touches {
    let mut touches = Touches { overflows: snapshot.overflows, ..Touches::default() };
    let Some(known) = &model.contacts else { return touches };
    let bodies = Vec::from_iter(snapshot.bodies.iter().map(|saved| {
        let number = model.bodies.iter().position(|body| body.name == saved.name)?;
        Some((number, Numbering::new(&model.bodies[number], moment, tears)))
    }));
    let touch = |&Contact((body, index), (theirs, other), is_facet, [x, y, z, slack, u, v, lent]): &Contact| {
        let [(body, own), (theirs, numbering)] =
            [bodies.get(body as usize)?.as_ref()?, bodies.get(theirs as usize)?.as_ref()?];
        let tier = known.kinds[*body].tier?;
        let other = match is_facet {
            true => known.kinds[*theirs].facets.clone().nth(other as usize).filter(|_| known.meets(*body, *theirs))?,
            false => numbering
                .pool_slot(other)
                .filter(|_| known.kinds[*theirs].tier == Some(tier) && known.tiers[tier].has_grains)?,
        };
        Some(Touch {
            slot: own.pool_slot(index)?,
            other,
            memory: Memory { anchor: Vec3::new(x, y, z), slack },
            spot: [u, v],
            lent,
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
