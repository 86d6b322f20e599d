//! The passes over pairs. A lane is a particle, and takes its neighbours in order.

use rayon::prelude::*;

use super::{Near, Sphere, Tables, Touching, parts};
use crate::backend::cpu::Context;
use crate::backend::cpu::lanes::Lanes;
use crate::backend::cpu::pool::Pool;
use crate::backend::cpu::records::store_quads;
use crate::backend::cpu::threads::share;
use crate::backend::cpu::vector::{Vector, WIDEST};
use crate::kernel::contact::{APART, Contact, Matter, Response, parting, resist, sphere_contact};
use crate::kernel::liquid::{Density, flow, off_walls, pressure_of, with_neighbour};
use crate::math::Vec3;
use crate::plan::Substep;

/// A vector of particles, with all that a pair needs of them.
struct Party<L> {
    slots: L,
    sphere: Sphere<L>,
    matter: Matter<L>,
}

impl<L: Vector> Party<L> {
    #[inline(always)]
    fn of(tables: &Tables, slots: L) -> Self {
        Self { slots, sphere: tables.spheres(slots), matter: tables.matters(slots) }
    }

    #[inline(always)]
    fn overlaps(&self, other: &Self) -> L::Mask {
        let span =
            (self.sphere.position - other.sphere.position) + (self.sphere.displacement - other.sphere.displacement);
        span.length().less(self.matter.radius + other.matter.radius)
    }

    /// With the difference of their displacements.
    #[inline(always)]
    fn meet(&self, other: &Self) -> (Contact<L>, Vec3<L>) {
        let start = self.sphere.position - other.sphere.position;
        let shift = self.sphere.displacement - other.sphere.displacement;
        let (reach, ours, theirs) = (self.matter.radius + other.matter.radius, self.slots, other.slots);
        (sphere_contact(start, start + shift, reach, move || partings(ours, theirs)), shift)
    }
}

#[cold]
fn partings<L: Vector>(own: L, other: L) -> Vec3<L> {
    let mut all = Vec3::<L>::zero();
    (0..L::WIDTH).for_each(|lane| all.set_lane(lane, parting(own.lane(lane) as u32, other.lane(lane) as u32)));
    all
}

impl<L: Vector> Touching<L> {
    pub fn find_pressures(&mut self, step: &Context<L>, substep: Substep, work: u64) {
        let mut pressures = std::mem::take(&mut self.tables.pressures);
        share((&self.near, parts(&mut pressures, &self.near)).into_par_iter(), work, |(near, pressures)| {
            if near.is_wet {
                near.find_pressures(step, &self.tables, substep, pressures);
            }
        });
        self.tables.pressures = pressures;
    }

    pub fn meet_pairs(&mut self, pool: &mut Pool<L>, step: &Context<L>, substep: Substep, work: u64) {
        let (tables, count) = (&self.tables, pool.tiles.len());
        share(
            (&mut self.near, &mut pool.tiles, &mut pool.records[..count]).into_par_iter(),
            work,
            |(near, tile, records)| {
                L::run(
                    #[inline(always)]
                    || {
                        for nth in 0..near.contacts.len() {
                            if let Some(sum) = near.meet_pairs(step, tables, substep, nth) {
                                tile.respond(step, records, nth, substep, sum);
                            }
                        }
                    },
                );
            },
        );
    }
}

impl<L: Vector> Near<L> {
    #[inline(always)]
    fn own(&self, tables: &Tables, nth: usize) -> Party<L> {
        let first = self.slots.start + (nth * L::WIDTH) as u32;
        Party::of(tables, L::splat(first.into()) + L::from_fn(|lane| lane as f32))
    }

    fn find_pressures(&self, step: &Context<L>, tables: &Tables, substep: Substep, pressures: &mut [[f32; 4]]) {
        L::run(
            #[inline(always)]
            || {
                for (nth, pressures) in pressures.chunks_mut(L::WIDTH).enumerate() {
                    let (own, mut density) = (self.own(tables, nth), Density::alone());
                    for &others in &self.pairs.others[self.pairs.of_vector(nth)] {
                        let other = Party::of(tables, others);
                        density = with_neighbour(density, &own.meet(&other).0, own.matter.radius, other.matter.radius);
                    }
                    let Sphere { position, displacement, .. } = own.sphere;
                    let density =
                        step.around.walled(substep.number, density, position, displacement, own.matter.radius);
                    let ([push, shove], mut quads) = (pressure_of(density, &own.matter), [[0.0; 4]; WIDEST]);
                    store_quads(Vec3::new(push, shove, shove), &mut quads);
                    for (slot, (pressure, quad)) in
                        (self.slots.start + (nth * L::WIDTH) as u32..).zip(pressures.iter_mut().zip(quads))
                    {
                        *pressure =
                            if step.scalar.contacts().kind(slot).matter.wetness > 0.0 { quad } else { [0.0; 4] };
                    }
                }
            },
        );
    }

    /// None where nothing can act on any lane.
    #[inline(always)]
    fn meet_pairs(&mut self, step: &Context<L>, tables: &Tables, substep: Substep, nth: usize) -> Option<Response<L>> {
        let (rows, one) = (self.pairs.of_vector(nth), L::splat(1.0));
        self.contacts[nth] = L::zero();
        if rows.is_empty() && !self.is_wet {
            return None;
        }
        let (own, mut sum, mut contacts) = (self.own(tables, nth), Response::none(), L::zero());
        let (w, has_liquid) = (own.sphere.w, self.is_wet);
        let [push, shove, ..] = if has_liquid { L::fetch(&tables.pressures, own.slots) } else { [L::zero(); 4] };
        if has_liquid {
            let Sphere { position, displacement, .. } = own.sphere;
            let walls = step.around.walled(substep.number, Density::alone(), position, displacement, own.matter.radius);
            sum.add(off_walls(walls, [push, shove]), one);
        }
        for row in rows {
            let other = Party::of(tables, self.pairs.others[row]);
            // A list holds all that may come near, so many rows touch nothing.
            if !has_liquid && !L::any(own.overlaps(&other)) {
                if let Some(slack) = self.pairs.slacks.get_mut(row) {
                    *slack = L::splat(APART);
                }
                continue;
            }
            let (contact, shift) = own.meet(&other);
            let is_wet = (own.matter.wetness + other.matter.wetness).is_positive();
            if has_liquid && L::any(is_wet) {
                let [their_push, their_shove, ..] = L::fetch(&tables.pressures, other.slots);
                let pressures = [[push, shove], [their_push, their_shove]];
                let response = flow(&step.around.world, &contact, shift, [&own.matter, &other.matter], pressures);
                sum.add(response, L::select(is_wet, (w + w).div_or_zero(w + other.sphere.w), L::zero()));
            }
            if self.pairs.slacks.is_empty() {
                continue;
            }
            let touches = contact.overlap.is_positive() & (own.matter.wetness * other.matter.wetness).less(one);
            let friction = if self.pairs.anchors.is_empty() { None } else { Some(own.matter.grip * other.matter.grip) };
            let (response, memory) = resist(&contact, friction, self.pairs.memory(row));
            let share = w.div_or_zero(w * own.sphere.split + other.sphere.w * other.sphere.split);
            sum.push += Vec3::select(touches, response.push * share, Vec3::zero());
            sum.shove += Vec3::select(touches, response.shove * share, Vec3::zero());
            contacts = contacts + L::select(touches, one, L::zero());
            self.pairs.slacks[row] = L::select(touches, memory.slack, L::splat(APART));
            if friction.is_some() {
                self.pairs.anchors[row] = memory.anchor;
            }
        }
        self.contacts[nth] = contacts;
        Some(sum)
    }
}
