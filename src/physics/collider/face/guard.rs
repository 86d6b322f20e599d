//! The guard, which stops the faces that would cross an obstacle in spite of their pushes.
//!
//! Pushes can fail where two of them oppose at a vertex, as in a fold that pinches a rail, and where the commit will turn
//! a fast vertex aside. An unsafe pair gets a *barrier*: the plane that parted it at the start of the substep. If
//! barriers do not settle the matter, its vertices move with the obstacle, and so stay as clear as they began.

use super::kernel::{Moving, Passage, blend, plus};
use crate::math::{Scalar, Vec3};
use crate::physics::{Motion, Particle};
use crate::solver::plan::Substep;
use crate::solver::reference::{Progress, Step};

/// The rounds in which vertices may slide along barriers, and the most rounds in all.
pub const SLIDING_ROUNDS: u32 = 6;
pub const GUARD_ROUNDS: u32 = 24;
/// The most steps of conservative advancement. A pair that needs more counts as unsafe.
pub const GUARD_STEPS: u32 = 32;
/// A pair must end with this share of its radius clear, or with no less than it began with.
pub const GUARDED_SHARE: f64 = 0.5;
/// On the way it may come nearer, down to this share of that distance.
pub const PASSING_SHARE: f64 = 0.1;
/// As shares of the radius: a pair that begins nearer than the first has no side to keep to, and one may lose the second
/// to rounding.
pub const LEAST_GUARDED: f64 = 0.01;
pub const GUARD_TOLERANCE: f64 = 1e-3;

/// A limit on how far some of a face's vertices may approach a surface.
#[derive(Clone, Copy)]
pub struct Barrier<S> {
    surface: u32,
    /// In world space.
    normal: Vec3<S>,
    /// How far the surface deforms there in the substep, in world space.
    carried: Vec3<S>,
    slack: S,
    /// A bit for each vertex that it holds.
    vertices: u32,
}

impl<S: Scalar> Passage<'_, S> {
    /// A pair that would end farther apart than this cannot have touched on the way.
    pub fn guarded_range(&self) -> S {
        self.face.radius + self.longest_travel
    }

    /// The barrier of the first unsafe pair, if there is one. `pairs` are those within [`Self::guarded_range`].
    pub fn barrier(&mut self, surface: u32, pairs: &[u32]) -> Option<Barrier<S>> {
        let reach = self.face.radius + self.obstacle.surface.rounding;
        let (pair, segment, starts, start) = pairs.iter().find_map(|&pair| {
            let segment = self.obstacle.segment(pair / 4);
            self.turn_to(segment, pair);
            let starts = plus(self.ends, self.travels, S::splat(-1.0));
            let start = self.closest(segment, pair, starts);
            let is_unsafe = (self.face.radius * S::splat(LEAST_GUARDED)).less(start.distance)
                && !self.is_safe(pair, start.normal, start.distance)
                && !self.obstacle.facing(pair / 4, segment, start.normal).is_inward;
            is_unsafe.then_some((pair, segment, starts, start))
        })?;
        // Cloth that is in the solid already must be free to come out.
        if self.starts_inside()
            || self
                .obstacle
                .gap(blend(starts, start.weights), self.face.radius)
                .distance
                .less(-self.obstacle.surface.rounding)
        {
            return None;
        }
        Some(Barrier {
            surface,
            normal: self.obstacle.surface.world_from_local(start.normal),
            carried: self.obstacle.surface.world_from_local(self.carried),
            slack: (start.distance - reach).max(S::zero()),
            vertices: if segment.is_edge || self.face.is_link { [3, 6, 5][pair as usize % 4] } else { 7 },
        })
    }

    /// Whether a pair that begins this far apart along `normal` stays clear.
    fn is_safe(&self, pair: u32, mut normal: Vec3<S>, mut distance: S) -> bool {
        let radius = self.face.radius;
        let segment = self.obstacle.segment(pair / 4);
        let kept = distance.min(self.obstacle.surface.rounding + radius * S::splat(GUARDED_SHARE));
        let least = kept - radius * S::splat(GUARD_TOLERANCE);
        if least.less(distance - Self::closing(segment, pair, normal, self.travels)) {
            return true;
        }
        let end = self.closest(segment, pair, self.ends);
        if end.distance.less(least) && !end.is_at_vertex {
            return false;
        }
        let mut time_left = S::splat(1.0);
        for _ in 0..GUARD_STEPS {
            let room = distance - kept * S::splat(PASSING_SHARE);
            let closing = Self::closing(segment, pair, normal, self.travels);
            if (closing * time_left).less(room) {
                return true;
            } else if room.less(kept * S::splat(PASSING_SHARE)) {
                break;
            }
            time_left = time_left - room / closing;
            let now = self.closest(segment, pair, plus(self.ends, self.travels, -time_left));
            (normal, distance) = (now.normal, now.distance);
        }
        false
    }
}

impl<S: Scalar> Step<'_, S> {
    /// Guards the `watched` faces, and their neighbours in turn. `barrier_of` is given a face's number and motion, and
    /// finds its first [`Passage::barrier`] among the obstacles.
    pub(super) fn guard_faces(
        &self,
        coupled: &mut impl Progress<S>,
        mut watched: Vec<u32>,
        substep: Substep,
        mut barrier_of: impl FnMut(u32, &Moving<S>) -> Option<Barrier<S>>,
    ) {
        if watched.is_empty() {
            return;
        }
        let faces = &self.model.faces;
        let slots_of = |face: u32| faces.all[face as usize].live_slots(self.coupled);
        // The displacements as the commit will leave them. Its own result is kept, so that a vertex still bounces.
        let mut stopped = vec![None; self.coupled.body_slots as usize];
        for slot in watched.iter().flat_map(|&face| slots_of(face)) {
            stopped[slot as usize].get_or_insert_with(|| self.stopped(coupled, slot, substep));
        }
        for round in 0..GUARD_ROUNDS {
            let mut barriers = Vec::new();
            for face in watched.drain(..) {
                let mut moving = self.moving(&faces.all[face as usize], coupled);
                let slots = slots_of(face);
                for (d, slot) in moving.displacements.iter_mut().zip(slots) {
                    *d = stopped[slot as usize].unwrap_or(*d);
                }
                let Some(barrier) = barrier_of(face, &moving) else { continue };
                let held = (0..3).filter(|&nth| barrier.vertices >> nth & 1 == 1 && moving.w[nth].is_positive());
                barriers.extend(held.map(|nth| (slots[nth], moving.displacements[nth], barrier)));
            }
            barriers.sort_by_key(|&(slot, ..)| slot);
            for own in barriers.chunk_by(|one, next| one.0 == next.0) {
                let (slot, before, _) = own[0];
                let d = own.iter().fold(before, |d, (.., barrier)| {
                    let surface = &self.around.surfaces(substep.number + 1)[barrier.surface as usize];
                    let drift = surface.velocity_at(coupled.position(slot)).unwrap_or(Vec3::zero());
                    let carried = drift * self.around.world.h + barrier.carried;
                    let excess = (-barrier.normal.dot(d - carried) - barrier.slack).max(S::zero());
                    if round < SLIDING_ROUNDS { d + barrier.normal * excess } else { carried }
                });
                coupled.displace(slot, d - coupled.displacement(slot));
                stopped[slot as usize] =
                    Some(if round < SLIDING_ROUNDS { self.stopped(coupled, slot, substep) } else { d });
                if round < SLIDING_ROUNDS || (d - before).dot(d - before).is_positive() {
                    let around =
                        faces.fans.of(slot).iter().filter(|&&corner| slots_of(corner / 3)[corner as usize % 3] == slot);
                    watched.extend(around.map(|corner| corner / 3));
                }
            }
            watched.sort_unstable();
            watched.dedup();
        }
    }

    /// A vertex's displacement, as the commit will leave it.
    fn stopped(&self, coupled: &impl Progress<S>, slot: u32, substep: Substep) -> Vec3<S> {
        let displacement = coupled.displacement(slot);
        let Some(mover) = self.mover(slot, substep) else { return displacement };
        // Velocities have no part in where a particle stops.
        let particle = Particle { position: coupled.position(slot), carried: Vec3::zero() };
        let motion = Motion { displacement, velocity: Vec3::zero() };
        self.around.stop(mover, self.coupled.members[slot as usize].bullet, particle, motion).displacement
    }
}
