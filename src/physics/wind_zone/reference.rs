//! The reference pass for a wind zone, one particle at a time.

use super::Zone;
use super::kernel::wind_zone_impulse;
use crate::math::Scalar;
use crate::physics::integrate::kernel::{add_velocity, carried_velocity};
use crate::solver::reference::{BodyParticles, Step};
use crate::world::Body;

impl<S: Scalar> Step<'_, S> {
    pub fn apply_wind_zone(
        &self,
        body: &Body,
        particles: &mut (impl BodyParticles<S> + ?Sized),
        zone: &Zone,
        is_first_substep: bool,
    ) {
        let world = &self.around.world;
        let settings = &self.step_state.settings;
        let integrator = settings.integrator(body.family());
        for slot in (0..body.room()).filter(|&slot| self.is_movable(body, slot)) {
            particles.update(slot, |particle| {
                let velocity = carried_velocity(world, integrator, particle, is_first_substep);
                let change = wind_zone_impulse(zone, slot, particle.position, velocity, S::splat(settings.dt));
                add_velocity(world, integrator, particle, is_first_substep, change)
            });
        }
    }
}
