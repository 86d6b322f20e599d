//! What the hand does before each step, for as long as it holds, carries, blows or pours.

use glam::{DQuat, DVec3};

use super::Simulation;
use crate::backend::MOST_HELD;
use crate::error::Result;
use crate::kernel::hand::{GRIP_RATE, tug};
use crate::kernel::integrate::{impel, stride};
use crate::kernel::{Particle, World};
use crate::math::Vec3;
use crate::math::random::{in_cube, signed_unit};
use crate::model::{Body, Family, Held, Home};
use crate::scene::saved::{Gust, Hand, Spout, Stuff};

/// How soon what is in the middle of a gust takes up its speed, in 1/s.
const GUST_RATE: f64 = 6.0;
/// How much of that speed is outwards at its edge, so that it clears a floor.
const GUST_SPREAD: f64 = 0.6;
/// Between poured particles, in radii. The gap keeps a jittered layer clear of the next.
const POUR_SPACING: f64 = 2.2;
/// However long the step.
const MOST_LAYERS: usize = 64;

impl Simulation {
    /// It does nothing more until the next step.
    pub(crate) fn use_hand(&mut self) -> Result<()> {
        if self.grip.is_some() {
            return Ok(());
        }
        let mut grip = Vec::new();
        match self.hand.clone() {
            Hand::Idle => {}
            Hand::Holding { body, particles, at, reach } => grip = self.hold(&body, &particles, at, reach)?,
            Hand::Carrying { home, at } => {
                // Half as quickly as it draws a particle, since a collider stops for nothing.
                let closing = GRIP_RATE / 2.0 * self.moment.settings.dt;
                self.moment
                    .shift
                    .iter_mut()
                    .for_each(|shift| shift.to = shift.from.lerp(at - home, closing / (1.0 + closing)));
            }
            Hand::Blowing(gust) => self.blow(&gust)?,
            Hand::Pouring(spout) => self.pour(&spout)?,
        }
        if !grip.is_empty() {
            self.backend.write_grip(&grip);
        }
        (self.moment.held, self.grip) = (grip.len() as u32, Some(grip));
        Ok(())
    }

    /// The same particle, with what `change` makes of its velocity added to that.
    fn kicked(&self, family: Family, particle: Particle<f64>, change: impl FnOnce(DVec3) -> DVec3) -> Particle<f64> {
        let (settings, opening) = (&self.moment.settings, self.moment.is_opening());
        let (world, integrator) = (settings.world(), settings.integrator(family));
        impel(
            &world,
            integrator,
            particle,
            opening,
            change(stride(&world, integrator, particle, opening).wide()).into(),
        )
    }

    /// The pool's particles are drawn on every substep. A free one meets no resistance, so once a step will do.
    fn hold(&mut self, name: &str, particles: &[(u64, DVec3)], at: DVec3, reach: f64) -> Result<Vec<Held>> {
        let model = self.model().clone();
        let Some((number, body)) = model.bodies.iter().enumerate().find(|(_, body)| body.name == name) else {
            return Ok(Vec::new());
        };
        let numbering = self.numbering(body)?;
        let held = particles
            .iter()
            .take(MOST_HELD)
            .filter_map(|&(index, offset)| Some(Held { slot: numbering.slot(index)?, goal: at + offset, reach }));
        if let Home::Pool { first, .. } = body.home {
            return Ok(held.map(|held| Held { slot: first + held.slot, ..held }).collect());
        }
        let world = World { inverse_h: self.moment.settings.dt.recip(), ..self.moment.settings.world() };
        for Held { slot, goal, .. } in held.filter(|held| !body.weight(held.slot as usize).is_pinned()) {
            let particle = self.backend.read(number, slot..slot + 1)?[0];
            let change =
                |velocity: DVec3| tug(&world, Vec3::from(goal) - particle.position, reach, velocity.into()).wide();
            self.backend.write(number, slot, &[self.kicked(body.family, particle, change)])?;
        }
        Ok(Vec::new())
    }

    /// It moves light and heavy things alike, and needs no air.
    fn blow(&mut self, &Gust { through, velocity, radius }: &Gust) -> Result<()> {
        let (model, moment, along) = (self.model().clone(), self.moment, velocity.normalize_or_zero());
        for (number, body) in model.bodies.iter().enumerate() {
            let (mut particles, mut has_changed) = (self.backend.read_body(number, &moment)?, false);
            for (index, particle) in
                body.stored(&moment).zip(&mut particles).filter(|(index, _)| !is_pinned(body, *index))
            {
                let aside = (particle.position.wide() - through).reject_from_normalized(along) / radius;
                let nearness = 1.0 - aside.length_squared();
                if nearness > 0.0 {
                    let flutter = 1.0 + 0.3 * signed_unit(moment.step as u32, index as u32);
                    let (wind, rate) = (
                        velocity + aside * (GUST_SPREAD * velocity.length()),
                        GUST_RATE * nearness * flutter * moment.settings.dt,
                    );
                    (*particle, has_changed) =
                        (self.kicked(body.family, *particle, |own| (wind - own) * (rate / (1.0 + rate))), true);
                }
            }
            if has_changed {
                self.backend.load_body(number, &moment, &particles)?;
            }
        }
        Ok(())
    }

    /// Layers of seven, at times that do not depend on the step. One that is due later in this step starts higher up, and slower.
    fn pour(&mut self, &Spout { stuff, at, radius }: &Spout) -> Result<()> {
        let body = self.supply(stuff, radius, at, 0)?;
        let (radius, settings, now) = (self.model().bodies[body].radius, self.moment.settings, self.time());
        let (down, speed, spacing) =
            (settings.gravity.normalize_or(DVec3::NEG_Y), 10.0 * radius.sqrt(), POUR_SPACING * radius);
        let [first, end] = [now, self.moment.next().time()].map(|time| (time * speed / spacing).ceil() as u64);
        let world_from_local = DQuat::from_rotation_arc(DVec3::NEG_Y, down);
        let half = 0.75_f64.sqrt();
        let ring = [[0.0, 0.0], [1.0, 0.0], [0.5, half], [-0.5, half], [-1.0, 0.0], [-0.5, -half], [0.5, -half]];
        let layers = (first..end).take(MOST_LAYERS).flat_map(|layer| {
            (0..).zip(ring).map(move |(nth, [x, z])| {
                // Each of the seven is out of step with the rest, or the stream would come in bands.
                let early = (layer as f64 + f64::from(3 * nth % 7) / 7.0) * spacing / speed - now;
                let lacking = (settings.gravity.length() * early).min(speed / 2.0);
                let place = DVec3::new(x * spacing, (speed - lacking / 2.0) * early, z * spacing);
                let jitter = in_cube::<f64>(layer as u32, 3 * nth).wide() * (0.05 * radius);
                [at + world_from_local * place + jitter, down * (speed - lacking)]
            })
        });
        self.give(stuff, radius, &Vec::from_iter(layers))
    }

    /// Each is a position and a velocity.
    pub(super) fn give(&mut self, stuff: Stuff, radius: f64, given: &[[DVec3; 2]]) -> Result<()> {
        let Some(&[first, _]) = given.first() else { return Ok(()) };
        let number = self.supply(stuff, radius, first, given.len() as u32)?;
        let is_textbook = self.moment.settings.particle_integrator.carries_position(self.moment.is_opening());
        let at_rest =
            |x: DVec3| Particle { position: x.into(), carried: if is_textbook { x } else { DVec3::ZERO }.into() };
        let particles =
            Vec::from_iter(given.iter().map(|&[x, velocity]| self.kicked(Family::Particles, at_rest(x), |_| velocity)));
        // With no constraints to order them, its slots are its indices.
        self.backend.write(number, self.moment.given[stuff as usize], &particles)?;
        self.moment.given[stuff as usize] += particles.len() as u32;
        self.refresh()
    }
}

fn is_pinned(body: &Body, stored: u64) -> bool {
    body.weight((stored % u64::from(body.slots)) as usize).is_pinned()
}
