//! The reference pass that keeps faces clear of obstacles. The CPU backend shares all but its search for pairs.

use super::Face;
use super::feature::Obstacle;
use super::kernel::{InRange, Moving, Passage, cover, each, with_friction};
use crate::math::{Scalar, Vec3};
use crate::solver::plan::Substep;
use crate::solver::reference::{Progress, Step};

/// What one face asks of one of its vertices.
#[derive(Clone, Copy)]
pub struct Push<S> {
    slot: u32,
    /// The surface that pushed the face hardest, whose friction acts.
    surface: u32,
    /// How far that surface deforms there in the substep.
    carried: Vec3<S>,
    by: Vec3<S>,
}

/// A face's pushes from the obstacles so far, in world space.
pub struct Pushed<S> {
    by: Option<[Vec3<S>; 3]>,
    surface: u32,
    carried: Vec3<S>,
    deepest: S,
    pub is_watched: bool,
}

impl<S: Scalar> Pushed<S> {
    pub fn none() -> Self {
        Self { by: None, surface: 0, carried: Vec3::zero(), deepest: S::zero(), is_watched: false }
    }

    /// Adds the pushes of a passage by the surface of this number, given the pairs that are in range.
    #[inline(always)]
    pub fn add(&mut self, passage: &mut Passage<S>, number: u32, found: &InRange<S>) {
        if found.pairs.is_empty() || (passage.obstacle.mesh.is_none() && passage.starts_inside()) {
            return;
        }
        let depth = passage.resolve(&found.pairs);
        self.is_watched |= passage.needs_guard(found.least);
        if depth.is_positive() {
            self.by = Some(each(passage.pushes, |push| passage.obstacle.surface.world_from_local(push)));
        }
        if self.deepest.less(depth) {
            self.surface = number;
            self.carried = passage.obstacle.surface.world_from_local(passage.rubbed);
            self.deepest = depth;
        }
    }

    #[inline(always)]
    pub fn list(self, slots: [u32; 3], pushes: &mut Vec<Push<S>>) {
        let Some(all) = self.by else { return };
        for nth in (0..3).filter(|&nth| all[nth].dot(all[nth]).is_positive()) {
            pushes.push(Push { slot: slots[nth], surface: self.surface, carried: self.carried, by: all[nth] });
        }
    }
}

impl<S: Scalar> Step<'_, S> {
    pub fn collide_faces(&self, coupled: &mut impl Progress<S>, substep: Substep) {
        let mut pushes = Vec::new();
        let mut found = InRange::default();
        let mut watched = Vec::new();
        for (nth, face) in (0..).zip(&self.model.faces.all) {
            let moving = self.moving(face, coupled);
            let mut pushed = Pushed::none();
            for number in self.obstacles(substep) {
                let mut passage = self.passage(&moving, number, &pushed, substep);
                passage.find_pairs(passage.range, &mut found);
                pushed.add(&mut passage, number, &found);
            }
            watched.extend(pushed.is_watched.then_some(nth));
            pushed.list(face.live_slots(self.coupled), &mut pushes);
        }
        self.apply_pushes(coupled, &mut pushes, substep);
        self.guard_faces(coupled, watched, substep, |_, moving| {
            self.obstacles(substep).find_map(|number| {
                let mut passage = self.passage(moving, number, &Pushed::none(), substep);
                passage.find_pairs(passage.guarded_range(), &mut found);
                passage.barrier(number, &found.pairs)
            })
        });
    }

    /// The numbers of the surfaces that are obstacles.
    pub(super) fn obstacles(&self, substep: Substep) -> impl Iterator<Item = u32> {
        let surfaces = (0..).zip(self.around.surfaces(substep.number + 1));
        surfaces.filter(|(_, surface)| surface.form.is_obstacle()).map(|(number, _)| number)
    }

    #[inline(always)]
    pub(super) fn moving(&self, face: &Face, coupled: &impl Progress<S>) -> Moving<S> {
        let slots = face.live_slots(self.coupled);
        let member = &self.coupled.members[slots[0] as usize];
        Moving {
            positions: each(slots, |slot| coupled.position(slot)),
            displacements: each(slots, |slot| coupled.displacement(slot)),
            w: each(slots, |slot| self.w(slot)),
            radius: S::splat(member.radius),
            attached: face.attached,
            is_link: face.is_link(),
            bullet: member.bullet,
            may_tunnel: member.may_tunnel,
        }
    }

    #[inline(always)]
    pub(super) fn passage<'a>(
        &'a self,
        moving: &'a Moving<S>,
        surface: u32,
        pushed: &Pushed<S>,
        substep: Substep,
    ) -> Passage<'a, S> {
        let surface = &self.around.surfaces(substep.number + 1)[surface as usize];
        Passage::new(Obstacle::new(surface, self.around.meshes()), moving, pushed.by, self.around.world.h)
    }

    /// Moves each vertex to cover its pushes, which must be in the order of their faces.
    pub(super) fn apply_pushes(&self, coupled: &mut impl Progress<S>, pushes: &mut [Push<S>], substep: Substep) {
        pushes.sort_by_key(|push| push.slot);
        for own in pushes.chunk_by(|one, next| one.slot == next.slot) {
            let sum = own.iter().fold(Vec3::zero(), |sum, push| sum + push.by);
            let squares = own.iter().fold(S::zero(), |squares, push| squares + push.by.dot(push.by));
            let largest = own
                .iter()
                .fold(own[0], |most, &push| if most.by.dot(most.by).less(push.by.dot(push.by)) { push } else { most });
            let surface = &self.around.surfaces(substep.number + 1)[largest.surface as usize];
            let drift = surface.velocity_at(coupled.position(largest.slot)).unwrap_or(Vec3::zero());
            let travel = coupled.displacement(largest.slot) - drift * self.around.world.h - largest.carried;
            coupled.displace(largest.slot, with_friction(cover(sum, squares, largest.by), travel, surface.friction));
        }
    }
}
