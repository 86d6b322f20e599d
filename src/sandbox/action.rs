//! Applies a user's [`Action`] to a [`Session`].

use glam::DVec3;

use super::Session;
use crate::compute::device::Adapters;
use crate::error::{Error, Result};
use crate::io::snapshot::{Action, Hand, Spot, Stuff};
use crate::physics::attachment::MOST_ATTACHED;
use crate::scene::values::Named;
use crate::solver::BackendKind;
use crate::world::Family;
use crate::world::control::Control;

/// The distance from the hand beyond which a held particle is pulled no harder, as a multiple of the grab's radius.
const REACH: f64 = 3.0;
/// Slots that are fewer than this many apart are fetched in one read.
const NEAR_SLOTS: u32 = 64;

impl Session {
    /// Applies an action between steps. An action on something that does not exist is ignored, since the window sends
    /// the same action to every variant of a scene, and one may lack it.
    pub(crate) fn act(&mut self, action: &Action, adapters: &Adapters) -> Result<()> {
        match action {
            Action::Grab { spot, radius } => self.hand = self.grab(spot, *radius)?.unwrap_or_default(),
            &Action::Lift { collider, at } => self.lift(collider, at)?,
            Action::Move(to) => {
                if let Hand::Holding { at, .. } | Hand::Gripping { at, .. } | Hand::Carrying { at, .. } = &mut self.hand
                {
                    *at = *to;
                }
            }
            Action::Blow(gust) => self.hand = Hand::Blowing(*gust),
            Action::Pour(spout) => {
                self.supply(spout.stuff, spout.radius, spout.at, 1)?;
                self.hand = Hand::Pouring(*spout);
            }
            Action::Release => self.hand = Hand::Idle,
            Action::Pin { spot, is_pinned } => self.pin(spot, *is_pinned)?,
            Action::Cut(blade) => self.cut(blade)?,
            Action::PinAll { body, indices, is_pinned } => self.pin_all(body, indices, *is_pinned)?,
            &Action::Shoot { from, velocity, radius, mass } => {
                mass.into_iter().try_for_each(|mass| self.weigh_next_shot(radius, from, mass))?;
                self.give(Stuff::Shot, radius, &[[from, velocity]])?
            }
            &Action::Remove(stuff) => self.remove_supply(stuff)?,
            Action::Set(settings) => self.apply(*settings)?,
            Action::Edit(script) => self.edit(script)?,
            Action::Switch(backend) => self.switch(BackendKind::from_word(backend).map_err(Error::Input)?, adapters)?,
        }
        Ok(())
    }

    /// The index and position of each of these vertices, and of any that have torn from them. It reads few other slots.
    fn locate(&self, body: usize, vertices: impl Iterator<Item = u64>) -> Result<Vec<(u64, DVec3)>> {
        let numbering = self.numbering(&self.model().bodies[body], u64::MAX)?;
        let pieces = vertices.flat_map(|vertex| numbering.pieces(vertex));
        let mut slots = Vec::from_iter(pieces.filter_map(|index| Some((numbering.slot(index)?, index))));
        slots.sort_unstable();
        let mut found = Vec::new();
        for run in slots.chunk_by(|one, next| next.0 - one.0 < NEAR_SLOTS) {
            let particles = self.backend.read(body, run[0].0..run[run.len() - 1].0 + 1).wait()?;
            found.extend(
                run.iter().map(|&(slot, index)| (index, particles[(slot - run[0].0) as usize].position.wide())),
            );
        }
        Ok(found)
    }

    /// Resolves a spot to its body's number, and its particle's index and current position.
    fn find(&self, spot: &Spot) -> Result<Option<(usize, u64, DVec3)>> {
        let Ok(body) = self.number_of(&spot.body) else { return Ok(None) };
        let pieces = self.locate(body, std::iter::once(spot.index))?.into_iter();
        Ok(pieces
            .min_by(|a, b| a.1.distance(spot.at).total_cmp(&b.1.distance(spot.at)))
            .map(|(index, x)| (body, index, x)))
    }

    /// If a spot is on a rigid body, its place in the body's own frame and in the world. The body may have moved since
    /// the user pointed at it, so the place is kept within the body's box.
    pub(crate) fn point_on_rigid_body(&self, spot: &Spot) -> Result<Option<(DVec3, DVec3)>> {
        let Some((number, state)) = self.request_rigid(&spot.body) else { return Ok(None) };
        let body = &self.model().rigid.bodies[number];
        let world_from_own = body.world_from_own(&state.wait()?);
        let bounds = body.shape.surface().bounds();
        let point = world_from_own.inverse().transform_point3(spot.at).clamp(bounds.min, bounds.max);
        Ok(Some((point, world_from_own.transform_point3(point))))
    }

    /// Grabs the particle at `spot`. One vertex of a fine cloth is too light to drag the rest, so on cloth and rope the
    /// unpinned vertices within `radius` are grabbed too.
    fn grab(&self, spot: &Spot, radius: f64) -> Result<Option<Hand>> {
        if let Some((point, _)) = self.point_on_rigid_body(spot)? {
            return Ok(Some(Hand::Gripping { body: spot.body.clone(), point, at: spot.at, reach: REACH * radius }));
        }
        let Some((number, index, centre)) = self.find(spot)? else { return Ok(None) };
        let body = &self.model().bodies[number];
        let mut held = vec![(index, centre)];
        if body.family() == Family::Cloth && spot.index < body.slots.into() {
            let rest = |vertex: u32| body.start(vertex).position.wide();
            let near = (0..body.slots).filter(|&vertex| rest(vertex).distance(rest(spot.index as u32)) <= radius);
            let moves = near.filter(|&vertex| !body.weight(vertex as usize).is_pinned());
            held = self.locate(number, moves.map(u64::from))?;
            held.retain(|(_, x)| x.distance(centre) <= 1.5 * radius);
            held.sort_by(|a, b| a.1.distance(centre).total_cmp(&b.1.distance(centre)).then(a.0.cmp(&b.0)));
        }
        // The particle may have moved since the user pointed at it. If so, it is pulled back towards the hand.
        let origin = centre + (spot.at - centre).clamp_length_max(radius.max(body.contact.radius));
        let particles = held.into_iter().take(MOST_ATTACHED).map(|(index, x)| (index, x - origin)).collect();
        Ok(Some(Hand::Holding { body: spot.body.clone(), particles, at: spot.at, reach: REACH * radius }))
    }

    fn lift(&mut self, collider: usize, at: DVec3) -> Result<()> {
        if collider >= self.model().colliders.len() {
            return Ok(());
        }
        // Only one collider can be shifted at a time, and the model must be built knowing that this one moves.
        if self.step_state.shift.is_none_or(|shift| shift.collider != collider) {
            self.rebuild(|scene, _| {
                scene.alterations.colliders.entry(collider).or_default();
                Ok(())
            })?;
        }
        let offset = self.step_state.shift.map_or(DVec3::ZERO, |shift| shift.to);
        let control = Control { collider_offset: Some((collider, offset)), ..self.control() };
        self.set_control(control)?;
        self.hand = Hand::Carrying { home: at - offset, at };
        Ok(())
    }

    fn pin(&mut self, spot: &Spot, is_pinned: bool) -> Result<()> {
        self.find(spot)?.map_or(Ok(()), |(_, index, _)| self.pin_all(&spot.body, &[index as u32], is_pinned))
    }

    fn pin_all(&mut self, name: &str, indices: &[u32], is_pinned: bool) -> Result<()> {
        let Ok(body) = self.number_of(name) else { return Ok(()) };
        if !self.model().bodies[body].has_fixed_particles() {
            return Err(Error::Input(format!("`{name}` cannot be pinned, since its particles come and go")));
        }
        self.rebuild(|scene, snapshot| {
            let present = indices.iter().filter(|&&index| (index as usize) < snapshot.bodies[body].particles.len());
            let pins = &mut scene.alterations.bodies.entry(name.into()).or_default().pins;
            pins.extend(present.map(|&index| (index, is_pinned)));
            Ok(())
        })
    }
}
