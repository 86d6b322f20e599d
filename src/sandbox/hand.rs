//! Applies the user's ongoing action (the [`Hand`]) before each step: holding, carrying, blowing or pouring.

use glam::{DQuat, DVec3};

use super::Session;
use crate::error::Result;
use crate::io::snapshot::{Gust, Hand, Spout, Stuff};
use crate::math::random::in_cube;
use crate::physics::attachment::kernel::ATTACHMENT_RATE;
use crate::physics::rigid::kernel::Hold;
use crate::world::state::Shift;
use crate::world::{Attachment, Control, WindZone};

/// The distance between poured particles, in radii. The gap keeps a jittered layer clear of the next.
const POUR_SPACING: f64 = 2.2;
/// The most layers that are poured in one step, however long the step is.
const MOST_LAYERS: usize = 64;

impl Session {
    /// Sets the control for the next step, and pours any particles. A second call before that step does nothing.
    pub fn use_hand(&mut self) -> Result<()> {
        if self.hand_used_at == Some(self.steps()) {
            return Ok(());
        }
        // Pouring may build a new model, and so comes before anything that refers to the old one.
        if let Hand::Pouring(spout) = self.hand {
            self.pour(&spout)?;
        }
        let mut control = Control { attachments: Vec::new(), wind_zones: Vec::new(), ..self.control() };
        match &self.hand {
            Hand::Idle | Hand::Pouring(_) => {}
            Hand::Holding { body, particles, at, reach } => {
                control.attachments.extend(self.attachment(body, particles, *at, *reach)?)
            }
            &Hand::Gripping { ref body, point, at, reach } => {
                let rigid = &self.model().rigid;
                control.grip = rigid.number_of(body).map(|number| {
                    let point = rigid.bodies[number].shape.principal_from_own().transform_point3(point);
                    Hold { body: number as u32, point: point.into(), goal: at.into(), reach }
                });
            }
            Hand::Carrying { home, at } => {
                // A collider follows the hand at half the rate of an attached particle, since nothing can stop it.
                let closing = ATTACHMENT_RATE / 2.0 * self.step_state.settings.dt;
                let eased = |shift: Shift| (shift.collider, shift.from.lerp(at - home, closing / (1.0 + closing)));
                control.collider_offset = self.step_state.shift.map(eased);
            }
            &Hand::Blowing(Gust { through, velocity, radius }) => {
                control.wind_zones.push(WindZone { through: through.into(), velocity: velocity.into(), radius })
            }
        }
        self.hand_used_at = Some(self.steps());
        self.set_control(control)
    }

    /// The attachment for the held particles that still exist. Each particle's target is `at` plus its own offset.
    fn attachment(&self, name: &str, held: &[(u64, DVec3)], at: DVec3, reach: f64) -> Result<Option<Attachment>> {
        let Some(body) = self.model().bodies.iter().find(|body| body.name == name) else { return Ok(None) };
        let numbering = self.numbering(body, held.iter().map(|&(index, _)| index).max().unwrap_or(0))?;
        let present = held.iter().filter(|&&(index, _)| numbering.slot(index).is_some());
        let targets = present.map(|&(index, offset)| (index, (at + offset).into())).collect();
        Ok(Some(Attachment { body: name.into(), targets, reach }))
    }

    /// Pours layers of seven particles, at times that do not depend on the step's length. A particle that is due later
    /// in this step starts higher up and slower, so that it passes the spout on time.
    fn pour(&mut self, &Spout { stuff, at, radius, rate }: &Spout) -> Result<()> {
        let body = self.supply(stuff, radius, at, 0)?;
        let radius = self.model().bodies[body].contact.radius;
        let settings = self.step_state.settings;
        let now = self.time();
        let down = settings.gravity.normalize_or(DVec3::NEG_Y);
        let speed = 10.0 * rate * radius.sqrt();
        let spacing = POUR_SPACING * radius;
        let [first, end] = [now, self.step_state.next().time()].map(|time| (time * speed / spacing).ceil() as u64);
        let world_from_local = DQuat::from_rotation_arc(DVec3::NEG_Y, down);
        let half = 0.75_f64.sqrt();
        let ring = [[0.0, 0.0], [1.0, 0.0], [0.5, half], [-0.5, half], [-1.0, 0.0], [-0.5, -half], [0.5, -half]];
        let layers = (first..end).take(MOST_LAYERS).flat_map(|layer| {
            (0..).zip(ring).map(move |(nth, [x, z])| {
                // The seven particles are staggered in time, or the stream would come in bands.
                let early = (layer as f64 + f64::from(3 * nth % 7) / 7.0) * spacing / speed - now;
                let lacking = (settings.gravity.length() * early).min(speed / 2.0);
                let place = DVec3::new(x * spacing, (speed - lacking / 2.0) * early, z * spacing);
                let jitter = in_cube::<f64>(layer as u32, 3 * nth).wide() * (0.05 * radius);
                [at + world_from_local * place + jitter, down * (speed - lacking)]
            })
        });
        self.give(stuff, radius, &Vec::from_iter(layers))
    }

    /// Adds particles to the supply of `stuff`. Each entry of `given` is a position and a velocity.
    pub fn give(&mut self, stuff: Stuff, radius: f64, given: &[[DVec3; 2]]) -> Result<()> {
        let Some(&[first, _]) = given.first() else { return Ok(()) };
        let number = self.supply(stuff, radius, first, given.len() as u32)?;
        self.add_particles(number, given)
    }
}
