//! The CPU passes over pairs of particles. Each SIMD lane is one particle, and visits its neighbours in slot order.

use rayon::prelude::*;

use super::{COMPRESSION, ContactSolver, Sphere, Tables, TileContacts, parts};
use crate::compute::threads::share;
use crate::compute::vector::{Vector, WIDEST};
use crate::math::Vec3;
use crate::physics::contact::kernel::{
    APART, Contact, ContactMaterial, OVERLAP_TOLERANCE, Response, parting, resolve_overlap, sphere_contact,
};
use crate::physics::liquid::kernel::{Density, flow, off_walls, pressure_of, with_neighbour};
use crate::solver::cpu::Context;
use crate::solver::cpu::coupled::CoupledParticles;
use crate::solver::cpu::lanes::Lanes;
use crate::solver::cpu::records::store_quads;
use crate::solver::plan::Substep;

/// One side of a pair in each lane.
struct PairSide<'a, L> {
    slots: &'a [u32],
    sphere: Sphere<L>,
    material: ContactMaterial<L>,
}

impl<'a, L: Vector> PairSide<'a, L> {
    #[inline(always)]
    fn of(tables: &Tables, slots: &'a [u32]) -> Self {
        Self { slots, sphere: tables.spheres(slots), material: tables.materials(slots) }
    }

    /// The offset from `other` at the start of the substep, the substep's change to that offset, and their reach.
    #[inline(always)]
    fn relative_to(&self, other: &PairSide<L>) -> (Vec3<L>, Vec3<L>, L) {
        let own = &self.sphere;
        let theirs = &other.sphere;
        let reach = self.material.radius + other.material.radius;
        (own.position - theirs.position, own.displacement - theirs.displacement, reach)
    }

    #[inline(always)]
    fn overlaps(&self, other: &PairSide<L>) -> L::Mask {
        let (start, shift, reach) = self.relative_to(other);
        (start + shift).length().less(reach)
    }

    /// The contact with `other`, and the difference of their displacements.
    #[inline(always)]
    fn meet(&self, other: &PairSide<L>) -> (Contact<L>, Vec3<L>) {
        let ((start, shift, reach), ours, theirs) = (self.relative_to(other), self.slots, other.slots);
        (sphere_contact(start, start + shift, reach, move || partings(ours, theirs)), shift)
    }
}

#[cold]
fn partings<L: Vector>(own: &[u32], other: &[u32]) -> Vec3<L> {
    let mut all = Vec3::<L>::zero();
    (0..L::WIDTH).for_each(|lane| all.set_lane(lane, parting(own[lane], other[lane])));
    all
}

impl<L: Vector> ContactSolver<L> {
    pub fn find_pressures(&mut self, step: &Context<L>, substep: Substep, work: u64) {
        let mut pressures = std::mem::take(&mut self.tables.pressures);
        share((&self.near, parts(&mut pressures, &self.near)).into_par_iter(), work, |(near, pressures)| {
            if near.is_wet {
                near.find_pressures(step, &self.tables, substep, pressures);
            }
        });
        self.tables.pressures = pressures;
    }

    pub fn solve_pairs(&mut self, coupled: &mut CoupledParticles<L>, step: &Context<L>, substep: Substep, work: u64) {
        let tables = &self.tables;
        let count = coupled.tiles.len();
        share(
            (&mut self.near, &mut coupled.tiles, &mut coupled.records[..count]).into_par_iter(),
            work,
            |(near, tile, records)| {
                L::run(
                    #[inline(always)]
                    || {
                        for nth in 0..near.contacts.len() {
                            let sum = if near.is_wet || !tables.materials.is_empty() {
                                near.solve_pairs::<false>(step, tables, substep, nth)
                            } else {
                                near.solve_pairs::<true>(step, tables, substep, nth)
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
    fn own(&self, tables: &Tables, nth: usize) -> [u32; WIDEST] {
        std::array::from_fn(|lane| (self.slots.start + (nth * L::WIDTH + lane) as u32).min(tables.dummy_slot()))
    }

    fn find_pressures(&self, step: &Context<L>, tables: &Tables, substep: Substep, pressures: &mut [[f32; 4]]) {
        L::run(
            #[inline(always)]
            || {
                for (nth, pressures) in pressures.chunks_mut(L::WIDTH).enumerate() {
                    let slots = self.own(tables, nth);
                    let own = PairSide::<L>::of(tables, &slots);
                    let mut density = Density::alone();
                    for row in self.pairs.of_vector(nth) {
                        let other = PairSide::of(tables, self.pairs.others(row));
                        density =
                            with_neighbour(density, &own.meet(&other).0, own.material.radius, other.material.radius);
                    }
                    let Sphere { position, displacement, .. } = own.sphere;
                    let density = step.around.add_wall_density(
                        substep.number,
                        density,
                        position,
                        displacement,
                        own.material.radius,
                    );
                    let so_far = L::from_fn(|lane| pressures.get(lane).map_or(0.0, |quad| quad[COMPRESSION]));
                    let ([push, separation], compression) =
                        pressure_of(&step.around.world, density, own.material.radius, so_far);
                    let mut quads = [[0.0; 4]; WIDEST];
                    store_quads(Vec3::new(push, separation, compression), &mut quads);
                    for (slot, (pressure, quad)) in
                        (self.slots.start + (nth * L::WIDTH) as u32..).zip(pressures.iter_mut().zip(quads))
                    {
                        *pressure =
                            if step.scalar.contacts().kind(slot).material.wetness > 0.0 { quad } else { [0.0; 4] };
                        if tables.listed_at(slot).is_none() {
                            pressure[COMPRESSION] = 0.0;
                        }
                    }
                }
            },
        );
    }

    /// Sums the corrections to the `nth` vector of particles, or returns None if nothing can act on any lane.
    ///
    /// `IS_PLAIN` says that all are grains of one material. That loop has fewer values to hold, and is a tenth faster.
    #[inline(always)]
    fn solve_pairs<const IS_PLAIN: bool>(
        &mut self,
        step: &Context<L>,
        tables: &Tables,
        substep: Substep,
        nth: usize,
    ) -> Option<Response<L>> {
        let rows = self.pairs.of_vector(nth);
        let one = L::splat(1.0);
        self.contacts[nth] = L::zero();
        if rows.is_empty() && !self.is_wet {
            return None;
        }
        let slots = self.own(tables, nth);
        let own = PairSide::<L>::of(tables, &slots);
        let mut sum = Response::none();
        let mut contacts = L::zero();
        let w = own.sphere.w;
        let has_liquid = !IS_PLAIN && self.is_wet;
        let pressure = if has_liquid { tables.pressures(own.slots) } else { [L::zero(); 2] };
        if has_liquid {
            let Sphere { position, displacement, .. } = own.sphere;
            let walls = step.around.add_wall_density(
                substep.number,
                Density::alone(),
                position,
                displacement,
                own.material.radius,
            );
            sum.add(off_walls(walls, pressure), one);
        }
        for row in rows {
            let slots = self.pairs.others(row);
            let other = if IS_PLAIN {
                PairSide { slots, sphere: tables.spheres(slots), material: own.material }
            } else {
                PairSide::of(tables, slots)
            };
            // A list includes everything within the margin, so in many rows no lane overlaps.
            if !has_liquid && !L::any(own.overlaps(&other)) {
                if let Some(compression) = self.pairs.compressions.get_mut(row) {
                    *compression = L::splat(APART);
                }
                continue;
            }
            let (contact, shift) = own.meet(&other);
            let is_wet = (own.material.wetness + other.material.wetness).is_positive();
            if has_liquid && L::any(is_wet) {
                let pressures = [pressure, tables.pressures(other.slots)];
                let response = flow(&step.around.world, &contact, shift, [&own.material, &other.material], pressures);
                sum.add(response, L::select(is_wet, (w + w).div_or_zero(w + other.sphere.w), L::zero()));
            }
            if self.pairs.compressions.is_empty() {
                continue;
            }
            let touches = contact.overlap.is_positive() & (own.material.wetness * other.material.wetness).less(one);
            let friction = if self.pairs.anchors.is_empty() {
                None
            } else {
                Some(own.material.friction_root * other.material.friction_root)
            };
            let tolerance = (own.material.radius + other.material.radius) * L::splat(OVERLAP_TOLERANCE);
            let (response, memory) = resolve_overlap(&contact, friction, tolerance, self.pairs.memory(row));
            let share = w.div_or_zero(w * own.sphere.split + other.sphere.w * other.sphere.split);
            sum.push += Vec3::select(touches, response.push * share, Vec3::zero());
            sum.separation += Vec3::select(touches, response.separation * share, Vec3::zero());
            contacts = contacts + L::select(touches, one, L::zero());
            self.pairs.compressions[row] = L::select(touches, memory.compression, L::splat(APART));
            if friction.is_some() {
                self.pairs.anchors[row] = memory.anchor;
            }
        }
        self.contacts[nth] = contacts;
        Some(sum)
    }
}
