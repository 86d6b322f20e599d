//! The CPU passes over pairs of particles. Each SIMD lane is one particle, and visits its neighbours in slot order.

use rayon::prelude::*;

use super::rows::Rows;
use super::{ContactSolver, Sphere, Tables, TileContacts};
use crate::compute::threads::share;
use crate::compute::vector::{Vector, WIDEST};
use crate::math::Vec3;
use crate::physics::contact::Contacts;
use crate::physics::contact::crowd::{hastened, share_in_crowd};
use crate::physics::contact::kernel::{
    APART, Contact, ContactMaterial, Memory, OVERLAP_TOLERANCE, Response, parting, resolve_overlap, sphere_contact,
};
use crate::physics::liquid::solid::pair_reach;
use crate::solver::cpu::Context;
use crate::solver::cpu::coupled::CoupledParticles;
use crate::solver::cpu::lanes::Lanes;
use crate::solver::plan::Substep;

/// One side of a pair in each lane.
pub struct PairSide<'a, L> {
    slots: &'a [u32],
    pub sphere: Sphere<L>,
    pub material: ContactMaterial<L>,
}

impl<'a, L: Vector> PairSide<'a, L> {
    /// `material` is that of every lane, if it is known.
    #[inline(always)]
    pub fn of(tables: &Tables, slots: &'a [u32], material: Option<ContactMaterial<L>>) -> Self {
        let material = match material {
            Some(material) => material,
            None => tables.materials(slots),
        };
        Self { slots, sphere: tables.spheres(slots), material }
    }

    /// The offset from `other` at the start of the substep, the substep's change to that offset, and their reach.
    #[inline(always)]
    fn relative_to(&self, other: &PairSide<L>) -> (Vec3<L>, Vec3<L>, L) {
        let own = &self.sphere;
        let theirs = &other.sphere;
        let reach = pair_reach(&self.material, &other.material);
        (own.position - theirs.position, own.displacement - theirs.displacement, reach)
    }

    #[inline(always)]
    fn overlaps(&self, other: &PairSide<L>) -> L::Mask {
        let (start, shift, reach) = self.relative_to(other);
        (start + shift).length().less(reach)
    }

    /// False between liquid and liquid, which do not collide.
    #[inline(always)]
    fn is_hard_to(&self, other: &PairSide<L>) -> L::Mask {
        (self.material.wetness * other.material.wetness).less(L::splat(1.0))
    }

    /// The lanes that touch `other`, the whole correction to each, and the new memory.
    #[inline(always)]
    fn resolve(&self, other: &PairSide<L>, has_friction: bool, memory: Memory<L>) -> (L::Mask, Response<L>, Memory<L>) {
        let (contact, _) = self.meet(other);
        let dryness = L::splat(1.0) - (self.material.wetness + other.material.wetness);
        let friction = has_friction.then_some(self.material.friction_root * other.material.friction_root * dryness);
        let tolerance = pair_reach(&self.material, &other.material) * L::splat(OVERLAP_TOLERANCE);
        let (response, memory) = resolve_overlap(&contact, friction, tolerance, memory);
        (contact.overlap.is_positive() & self.is_hard_to(other), response, memory)
    }

    /// The contact with `other`, and the difference of their displacements.
    #[inline(always)]
    pub fn meet(&self, other: &PairSide<L>) -> (Contact<L>, Vec3<L>) {
        let ((start, shift, reach), ours, theirs) = (self.relative_to(other), self.slots, other.slots);
        (sphere_contact(start, start + shift, reach, move || partings(ours, theirs)), shift)
    }
}

#[inline(always)]
fn add_where<L: Vector>(sum: &mut Response<L>, touches: L::Mask, response: Response<L>, share: L) {
    sum.push += Vec3::select(touches, response.push * share, Vec3::zero());
    sum.separation += Vec3::select(touches, response.separation * share, Vec3::zero());
}

#[cold]
fn partings<L: Vector>(own: &[u32], other: &[u32]) -> Vec3<L> {
    let mut all = Vec3::<L>::zero();
    (0..L::WIDTH).for_each(|lane| all.set_lane(lane, parting(own[lane], other[lane])));
    all
}

impl<L: Vector> ContactSolver<L> {
    pub fn solve_pairs(&mut self, coupled: &mut CoupledParticles<L>, step: &Context<L>, substep: Substep, work: u64) {
        if step.scalar.contacts().has_liquid() {
            self.flow(coupled, step, substep, work);
        }
        let tables = &self.tables;
        let count = coupled.tiles.len();
        share(
            (&mut self.near, &mut coupled.tiles, &mut coupled.records[..count]).into_par_iter(),
            work,
            |(near, tile, records)| {
                L::run(
                    #[inline(always)]
                    || {
                        for nth in 0..if near.has_grains { near.contacts.len() } else { 0 } {
                            let sum = if tables.has_crowds() {
                                Some(near.solve_among_crowds(step.scalar.contacts(), tables, nth))
                            } else if !tables.materials.is_empty() {
                                near.solve_pairs::<false, false>(tables, nth)
                            } else {
                                near.solve_pairs::<true, false>(tables, nth)
                            };
                            if let Some(sum) = sum {
                                tile.respond(step, records, nth, substep, sum);
                            }
                        }
                    },
                );
            },
        );
    }
}

impl<L: Vector> TileContacts<L> {
    /// The slots in the lanes of the tile's `nth` vector.
    #[inline(always)]
    pub fn own(&self, tables: &Tables, nth: usize) -> [u32; WIDEST] {
        std::array::from_fn(|lane| (self.slots.start + (nth * L::WIDTH + lane) as u32).min(tables.dummy_slot()))
    }

    /// The rows of the `nth` vector's crowded particles, end to end. Their lanes are empty in the tile's own rows.
    pub fn rows_of_crowded(&self, contacts: &Contacts, tables: &Tables, nth: usize) -> Vec<u32> {
        if self.crowded.is_empty() {
            return Vec::new();
        }
        let first = self.slots.start + (nth * L::WIDTH) as u32;
        Rows::<L>::of_crowded(contacts, tables, first..self.slots.end.min(first + L::WIDTH as u32))
    }

    /// Sums the corrections to the `nth` vector of particles, where some particle of the scene is crowded.
    #[inline(always)]
    fn solve_among_crowds(&mut self, contacts: &Contacts, tables: &Tables, nth: usize) -> Response<L> {
        let mut sum = self.solve_pairs::<false, true>(tables, nth).unwrap_or(Response::none());
        let slots = self.own(tables, nth);
        let own = PairSide::<L>::of(tables, &slots, None);
        for others in self.rows_of_crowded(contacts, tables, nth).chunks_exact(L::WIDTH) {
            let other = PairSide::of(tables, others, None);
            if L::any(own.overlaps(&other) & own.is_hard_to(&other)) {
                let (touches, response, _) = own.resolve(&other, contacts.has_friction, Memory::apart());
                let crowd = tables.crowds(&slots, others);
                let share = share_in_crowd(own.sphere.w, other.sphere.w, crowd);
                add_where(&mut sum, touches, hastened(response, crowd), share);
            }
        }
        sum
    }

    /// Sums the corrections to the `nth` vector of particles, or returns None if nothing can act on any lane.
    ///
    /// `IS_PLAIN` says that all are grains of one material. That loop has fewer values to hold, and is a tenth faster.
    /// `HAS_CROWDS` says that a listed neighbour may be crowded.
    #[inline(always)]
    fn solve_pairs<const IS_PLAIN: bool, const HAS_CROWDS: bool>(
        &mut self,
        tables: &Tables,
        nth: usize,
    ) -> Option<Response<L>> {
        let rows = self.pairs.of_vector(nth);
        let one = L::splat(1.0);
        self.contacts[nth] = L::zero();
        if rows.is_empty() {
            return None;
        }
        let slots = self.own(tables, nth);
        let own = PairSide::<L>::of(tables, &slots, None);
        let mut sum = Response::none();
        let mut contacts = L::zero();
        let w = own.sphere.w;
        for row in rows {
            let others = self.pairs.others(row);
            let other = PairSide::of(tables, others, IS_PLAIN.then_some(own.material));
            // A list includes everything within the margin, so in many rows no lane overlaps.
            if !L::any(own.overlaps(&other) & own.is_hard_to(&other)) {
                if let Some(compression) = self.pairs.compressions.get_mut(row) {
                    *compression = L::splat(APART);
                }
                continue;
            }
            if self.pairs.compressions.is_empty() {
                continue;
            }
            let has_friction = !self.pairs.anchors.is_empty();
            let crowd = if HAS_CROWDS { tables.crowds(&slots, others) } else { L::zero() };
            let mut memory = self.pairs.memory(row);
            let mut share = w.div_or_zero(w * own.sphere.split + other.sphere.w * other.sphere.split);
            if HAS_CROWDS {
                memory.compression = L::select(crowd.is_positive(), L::splat(APART), memory.compression);
                share = L::select(crowd.is_positive(), share_in_crowd(w, other.sphere.w, crowd), share);
            }
            let (touches, response, memory) = own.resolve(&other, has_friction, memory);
            add_where(&mut sum, touches, if HAS_CROWDS { hastened(response, crowd) } else { response }, share);
            let is_remembered = if HAS_CROWDS { touches & crowd.less(one) } else { touches };
            contacts = contacts + L::select(is_remembered, one, L::zero());
            self.pairs.compressions[row] = L::select(is_remembered, memory.compression, L::splat(APART));
            if has_friction {
                self.pairs.anchors[row] = memory.anchor;
            }
        }
        self.contacts[nth] = contacts;
        Some(sum)
    }
}
