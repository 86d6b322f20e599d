//! Between a simulation and a snapshot, which knows particles by index and never by slot.

use std::sync::Arc;

use super::Simulation;
use super::touches::{compressions, contacts, touches};
use crate::error::{Error, Result};
use crate::kernel::Particle;
use crate::math::Vec3;
use crate::model::{Body, Moment, Recipe, Shift, Tears};
use crate::scene::saved::{Archive, BodyState, Maker, Particles, Recording, Snapshot};
use crate::text::grouped;
use crate::{memory, mesh};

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

    /// For one that is to be taken later, whichever particles are alive by then.
    pub(crate) fn require_room_for_snapshot(&self) -> Result<()> {
        self.require_room_to_copy(self.model().bodies.iter().map(|body| u64::from(body.room())).sum())
    }

    fn require_room_to_copy(&self, particles: u64) -> Result<()> {
        let each = if self.is_single_precision() { 24 } else { 48 };
        memory::require(particles, each, "particles in a snapshot").map_err(Error::Input)
    }

    fn snapshot_with(&self, read: impl Fn(usize, &mut Particles) -> Result<()>) -> Result<Snapshot> {
        let (model, moment, tears) = (self.model(), &self.moment, self.backend.read_tears()?);
        self.require_room_to_copy(model.live_count(moment))?;
        let touches = self.backend.read_touches()?;
        let state = |(number, body): (usize, &Body)| {
            let (born, slots) = (body.born(&tears), u64::from(body.slots));
            let mut particles =
                Particles::with_room(body.live(moment).count() + born.len(), self.is_single_precision());
            read(number, &mut particles)?;
            let scar = |vertex: u64| tears.scars[(u64::from(body.first_fray) + vertex) as usize];
            Ok(BodyState {
                name: body.name.clone(),
                particles,
                compressions: compressions(body, moment, &touches),
                triangles: if born.is_empty() { Vec::new() } else { body.triangles_after(&tears) },
                spent: (0..body.slots)
                    .take_while(|_| body.spares > 0)
                    .filter(|&vertex| scar(vertex.into()).is_spent)
                    .collect(),
                born: born.iter().map(|stored| scar(stored % slots).born[(stored / slots) as usize - 1]).collect(),
            })
        };
        Ok(Snapshot {
            step: moment.step,
            settings: moment.settings,
            since: moment.since,
            bodies: model.bodies.iter().enumerate().map(state).collect::<Result<_>>()?,
            contacts: contacts(model, moment, &tears, &touches),
            overflows: touches.overflows,
            hand: self.hand.clone(),
            shift: moment.shift.map(|shift| (shift.collider, shift.to)),
            variable_step: None,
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
