//! Ends one particle's substep, with a sweep of its path where it needs one.

use super::kernel::commit;
use super::surroundings::{Mover, Surroundings};
use crate::math::{Scalar, Vec3};
use crate::physics::collider::kernel::Form;
use crate::physics::collider::sweep::{MOST_BOUNCES, Path, SAFE_SHARE, deflect, find_impact};
use crate::physics::{Motion, Particle};

impl<S: Scalar> Surroundings<S> {
    /// Ends a substep as a body's `bullet` key asks.
    #[inline(always)]
    pub fn finish_as(
        &self,
        mover: Mover<S>,
        bullet: Option<bool>,
        particle: Particle<S>,
        motion: Motion<S>,
        residual: &mut Vec3<S>,
    ) -> Particle<S> {
        if bullet == Some(false) {
            return commit(
                &self.world,
                mover.integrator,
                particle,
                self.collide(mover, particle, motion, None),
                residual,
            );
        }
        self.finish(mover, bullet.is_some(), particle, motion, residual)
    }

    /// Ends a substep without passing through any collider. A bullet's path is always swept, and any other only if it
    /// might have skipped something.
    #[inline(always)]
    pub fn finish(
        &self,
        mover: Mover<S>,
        bullet: bool,
        particle: Particle<S>,
        motion: Motion<S>,
        residual: &mut Vec3<S>,
    ) -> Particle<S> {
        commit(&self.world, mover.integrator, particle, self.stop(mover, bullet, particle, motion), residual)
    }

    /// The motion that [`Self::finish`] commits.
    #[inline(always)]
    pub fn stop(&self, mover: Mover<S>, bullet: bool, particle: Particle<S>, motion: Motion<S>) -> Motion<S> {
        let stopped = self.collide(mover, particle, motion, None);
        let is_swept = bullet || self.may_skip(mover, particle, motion, stopped);
        is_swept.then(|| self.sweep(mover, bullet, particle, motion)).flatten().unwrap_or(stopped)
    }

    /// Continuous collision: the motion after bouncing at each earliest impact along the path, and then colliding where
    /// it ends. None if it hits nothing on the way.
    pub fn sweep(&self, mover: Mover<S>, bullet: bool, particle: Particle<S>, motion: Motion<S>) -> Option<Motion<S>> {
        let Mover { substep, radius, .. } = mover;
        let position = particle.position;
        let resting = self.world.resting_speed;
        let shallowest =
            if bullet { radius * S::splat(0.01) + resting * self.world.h } else { radius * S::splat(SAFE_SHARE) };
        let mut done = Vec3::zero();
        let mut path = motion.displacement;
        let mut velocity = motion.velocity;
        let mut last = None;
        let mut time_left = self.world.h;
        for bounce in 0..=MOST_BOUNCES {
            // Each surface is posed at the substep's end, so the path is taken relative to that surface's motion.
            let impacts = self.surfaces(substep + 1).iter().filter_map(|surface| {
                let drift = surface.velocity_at(position + done).unwrap_or(Vec3::zero());
                let carried = drift * time_left;
                let relative = Path { position, done: done + carried, along: path - carried, duration: time_left };
                let impact = find_impact(surface, self.meshes(), relative, radius, shallowest)?;
                Some((impact, surface, drift + impact.velocity))
            });
            let Some((impact, surface, drift)) =
                impacts.reduce(|one, other| if other.0.share.less(one.0.share) { other } else { one })
            else {
                break;
            };
            if bounce == MOST_BOUNCES {
                // Sliding inside a hollow takes endless bounces but cannot tunnel out, so that path is kept.
                let is_kept = last == Some(Form::Hollow) && surface.form == Form::Hollow;
                path = if is_kept { path } else { drift * time_left };
                break;
            }
            let rest = S::splat(1.0) - impact.share;
            done += path * impact.share;
            time_left = time_left * rest;
            let carried = drift * time_left;
            path = deflect(surface, impact.normal, path * rest - carried, resting * time_left) + carried;
            velocity = deflect(surface, impact.normal, velocity - drift, resting) + drift;
            last = Some(surface.form);
        }
        last.map(|_| self.collide(mover, particle, Motion { displacement: done + path, velocity }, Some(velocity)))
    }
}
