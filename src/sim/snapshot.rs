//! Between a simulation and a snapshot, which knows particles by index and never by slot.

use std::sync::Arc;

use super::Simulation;
use crate::error::{Error, Result};
use crate::kernel::Particle;
use crate::kernel::contact::Memory;
use crate::math::Vec3;
use crate::model::{Body, Home, Model, Moment, Recipe, Shift, Tears, Touch, Touches};
use crate::scene::saved::{Archive, BodyState, Contact, Maker, Particles, Recording, Snapshot};
use crate::text::grouped;
use crate::{memory, mesh};

/// One body's indices as users know them, against those under which a backend stores them. They differ for what has torn.
pub(crate) struct Numbering<'a> {
    body: &'a Body,
    live: std::ops::Range<u64>,
    born: Vec<u64>,
}

impl<'a> Numbering<'a> {
    pub fn new(body: &'a Body, moment: &Moment, tears: &Tears) -> Self {
        Self { body, live: body.live(moment), born: body.born(tears) }
    }

    /// Among the body's own. None if there is no such particle.
    pub fn slot(&self, index: u64) -> Option<u32> {
        let stored = match index.checked_sub(self.live.end) {
            Some(nth) => *self.born.get(nth as usize)?,
            None => Some(index).filter(|index| self.live.contains(index))?,
        };
        Some(self.body.slot(stored))
    }

    /// The index of a vertex, and of each piece that has torn from it.
    pub fn pieces(&self, vertex: u64) -> impl Iterator<Item = u64> {
        let born =
            (self.live.end..).zip(&self.born).filter(move |(_, stored)| *stored % u64::from(self.body.slots) == vertex);
        std::iter::once(vertex).chain(born.map(|(index, _)| index))
    }

    /// The other way. For a piece that has torn off, it gives the vertex that that came from.
    pub fn vertex_in(body: &Body, moment: &Moment, slot: u32) -> u64 {
        match &body.home {
            Home::Pool { slot_of_index, .. } if body.is_lasting() => {
                slot_of_index.iter().position(|&own| own == slot).unwrap_or(0) as u64 % u64::from(body.slots)
            }
            _ => body.live(moment).start + u64::from(body.roll_call_at(moment).rank(slot)),
        }
    }

    fn pool_slot(&self, index: u64) -> Option<u32> {
        Some(self.body.pool_slots().next()? + self.slot(index)?)
    }
}

impl Simulation {
    pub(crate) fn snapshot(&self) -> Result<Snapshot> {
        self.snapshot_with(|body, particles| {
            let (about, mut spares) = (&self.model().bodies[body], Vec::new());
            let end = about.live(&self.moment).end;
            self.backend.visit(body, &self.moment, |index, particle| {
                if index < end {
                    particles.push(particle)
                } else {
                    spares.push(particle)
                };
                Ok(())
            })?;
            let born = if spares.is_empty() { Vec::new() } else { about.born(&self.backend.read_tears()?) };
            born.into_iter().for_each(|stored| particles.push(spares[(stored - end) as usize]));
            Ok(())
        })
    }

    /// As if the settings took effect now, so that every particle has its true velocity.
    pub(super) fn opening_snapshot(&self) -> Result<Snapshot> {
        let snapshot = self.snapshot_with(|body, particles| {
            self.visit(body, |sample| {
                let [position, carried] = [sample.position, sample.velocity].map(|each| glam::DVec3::from(each).into());
                particles.push(Particle { position, carried });
                Ok(())
            })
        })?;
        Ok(Snapshot { since: (self.steps(), self.time()), ..snapshot })
    }

    fn snapshot_with(&self, read: impl Fn(usize, &mut Particles) -> Result<()>) -> Result<Snapshot> {
        let (model, moment, tears) = (self.model(), &self.moment, self.backend.read_tears()?);
        memory::require(
            model.live_count(moment),
            if self.is_single_precision() { 24 } else { 48 },
            "particles in a snapshot",
        )
        .map_err(Error::Input)?;
        let state = |(number, body): (usize, &Body)| {
            let (born, slots) = (body.born(&tears), u64::from(body.slots));
            let mut particles =
                Particles::with_room(body.live(moment).count() + born.len(), self.is_single_precision());
            read(number, &mut particles)?;
            let scar = |vertex: u64| tears.scars[(u64::from(body.first_fray) + vertex) as usize];
            Ok(BodyState {
                name: body.name.clone(),
                particles,
                triangles: if born.is_empty() { Vec::new() } else { body.triangles_after(&tears) },
                spent: (0..body.slots)
                    .take_while(|_| body.spares > 0)
                    .filter(|&vertex| scar(vertex.into()).is_spent)
                    .collect(),
                born: born.iter().map(|stored| scar(stored % slots).born[(stored / slots) as usize - 1]).collect(),
            })
        };
        let touches = self.backend.read_touches()?;
        Ok(Snapshot {
            step: moment.step,
            settings: moment.settings,
            since: moment.since,
            bodies: model.bodies.iter().enumerate().map(state).collect::<Result<_>>()?,
            contacts: contacts(model, moment, &tears, &touches),
            overflows: touches.overflows,
            hand: self.hand.clone(),
            shift: moment.shift.map(|shift| (shift.collider, shift.to)),
        })
    }

    pub(super) fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        let model = self.model().clone();
        let misfit = |name: &str, cause: String| {
            Error::Input(format!(
                "{}: the snapshot's `{name}` {cause}; change only what leaves the bodies as they were",
                model.scene.name()
            ))
        };
        let saved = |body: &Body| snapshot.bodies.iter().find(|saved| saved.name == body.name);
        let shift = snapshot.shift.filter(|(collider, _)| {
            model.scene.alterations.colliders.contains_key(collider) && *collider < model.colliders.len()
        });
        let mut moment = Moment {
            step: snapshot.step,
            since: (snapshot.since.0.min(snapshot.step), snapshot.since.1),
            shift: shift.map(|(collider, to)| Shift { collider, from: to, to }),
            ..Moment::start(snapshot.settings)
        };
        let mut tears = model.pool.tearing.whole();
        for (body, saved) in model.bodies.iter().filter_map(|body| Some((body, saved(body)?))) {
            if let Recipe::Supply(stuff, _) = body.recipe {
                moment.given[stuff as usize] = saved.particles.len().min(body.slots as usize) as u32;
            }
            tear(body, saved, &mut tears)
                .ok_or_else(|| misfit(&body.name, "has tears that do not fit the scene".into()))?;
            let [has, takes] =
                [saved.particles.len(), body.live(&moment).count() + saved.born.len()].map(|count| count as u64);
            if has != takes {
                return Err(misfit(
                    &body.name,
                    format!("has {} particles, and the scene makes {}", grouped(has), grouped(takes)),
                ));
            }
        }

        self.backend.write_tears(&tears)?;
        self.backend.write_touches(&touches(&model, &moment, &tears, snapshot))?;
        for (number, body) in model.bodies.iter().enumerate() {
            let (live, saved) = (body.live(&moment), saved(body));
            let born: std::collections::BTreeMap<u64, u64> = body.born(&tears).into_iter().zip(live.end..).collect();
            self.backend.fill(number, &moment, |stored| {
                let index = if stored < live.end { Some(stored) } else { born.get(&stored).copied() };
                let found = saved.zip(index).map(|(saved, index)| saved.particles.get((index - live.start) as usize));
                // A pin may have been moving when it was put in.
                let still = |particle| {
                    if body.weight(stored as usize % body.slots as usize).is_pinned() && body.pins_follow.is_none() {
                        Particle { carried: Vec3::zero(), ..particle }
                    } else {
                        particle
                    }
                };
                found.map_or_else(|| body.start(stored as u32), still)
            })?;
        }
        (self.moment, self.hand) = (moment, snapshot.hand.clone());
        Ok(())
    }

    pub(crate) fn maker(&self) -> Maker {
        Maker {
            release: env!("CARGO_PKG_VERSION").into(),
            backend: self.backend.kind().name().into(),
            adapter: self.adapter_name().map(String::from),
        }
    }

    pub(crate) fn archive(&self, recording: Option<Recording>) -> Result<Archive> {
        Ok(Archive::new(&self.model().scene, Arc::new(self.snapshot()?), self.maker(), recording))
    }
}

/// Adds one body's tears to the pool's. None if they are not of this body.
fn tear(body: &Body, saved: &BodyState, tears: &mut Tears) -> Option<()> {
    if saved.born.is_empty() {
        return Some(());
    }
    let origins = mesh::origins(&body.triangles, body.slots as usize, &saved.triangles)
        .filter(|origins| body.spares > 0 && origins.len() == saved.born.len() && !saved.born.contains(&0))?;
    let (scars, mut copies) = (&mut tears.scars[body.first_fray as usize..][..body.slots as usize], Vec::new());
    for (origin, &step) in origins.into_iter().zip(&saved.born) {
        let born = &mut scars[origin as usize].born;
        let spare = born.iter().position(|&step| step == 0)?;
        born[spare] = step;
        copies.push(spare as u8 + 1);
    }
    for (copy, vertex) in tears.copies[body.first_corner as usize..].iter_mut().zip(saved.triangles.as_flattened()) {
        *copy = vertex.checked_sub(body.slots).map_or(0, |nth| copies[nth as usize]);
    }
    saved.spent.iter().try_for_each(|&vertex| scars.get_mut(vertex as usize).map(|scar| scar.is_spent = true))
}

fn contacts(model: &Model, moment: &Moment, tears: &Tears, touches: &Touches) -> Vec<Contact> {
    let Some(known) = &model.contacts else { return Vec::new() };
    let mut named = vec![None; known.body_of.len()];
    for (number, body) in (0..).zip(&model.bodies).filter(|(_, body)| body.free_slots() == 0) {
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
fn touches(model: &Model, moment: &Moment, tears: &Tears, snapshot: &Snapshot) -> Touches {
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
