//! The CPU's liquid passes. Each SIMD lane is one particle, and visits its neighbours in slot order.

use std::borrow::Cow;

use rayon::prelude::*;

use super::kernel::{Density, Party, Pressure, flow, liquid_term, pressure_of};
use super::solid::{pair_flow, pair_term, weigh_walls};
use crate::compute::threads::share;
use crate::compute::vector::Vector;
use crate::math::Vec3;
use crate::physics::contact::cpu::pairs::PairSide;
use crate::physics::contact::cpu::{ContactSolver, Tables, TileContacts, fetch, parts};
use crate::physics::contact::crowd::weight_in_crowd;
use crate::physics::contact::kernel::{ContactMaterial, Response};
use crate::solver::cpu::Context;
use crate::solver::cpu::coupled::CoupledParticles;
use crate::solver::cpu::lanes::{self, Lanes};
use crate::solver::plan::Substep;
use crate::solver::reference::Step;

/// A [`Pressure`] as a row of [`Tables::pressures`].
#[inline(always)]
pub fn unpack<L: Copy>([push, separation, x, y, z, wall_x, wall_y, wall_z]: [L; 8]) -> Pressure<L> {
    Pressure { push, separation, normal: Vec3 { x, y, z }, walls: Vec3 { x: wall_x, y: wall_y, z: wall_z } }
}

fn pack(Pressure { push, separation, normal, walls }: Pressure<f32>) -> [f32; 8] {
    [push, separation, normal.x, normal.y, normal.z, walls.x, walls.y, walls.z]
}

/// One tile's particles of liquid with the larger balls that are near them.
#[derive(Default)]
pub struct Balls {
    /// The slot of the liquid and that of the ball, by slot: its listed balls, and then its spilled ones.
    pub listed: Vec<[u32; 2]>,
    responses: Vec<[Response<f32>; 2]>,
}

impl<L: Vector> ContactSolver<L> {
    pub fn find_pressures(&mut self, step: &Context<L>, from_rigid: &[Density<f32>], substep: Substep, work: u64) {
        let mut pressures = std::mem::take(&mut self.tables.pressures);
        let each = (&self.near, parts(&mut pressures, &self.near), parts(&mut self.compressions, &self.near));
        share(each.into_par_iter(), work, |(near, pressures, compressions)| {
            if near.is_wet {
                near.find_pressures(step, &self.tables, from_rigid, substep, pressures, compressions);
            }
        });
        self.tables.pressures = pressures;
    }

    /// The pressure's push at a slot, which is zero in a grain. None if the slot takes no part in contact.
    pub fn pressure(&self, slot: u32) -> Option<f32> {
        self.tables
            .listed_at(slot)
            .map(|_| self.tables.pressures.get(slot as usize).map_or(0.0, |&row| unpack(row).push))
    }

    /// Applies the corrections from liquid within each size class, and then those between liquid and larger balls.
    pub fn flow(&mut self, coupled: &mut CoupledParticles<L>, step: &Context<L>, substep: Substep, work: u64) {
        let tables = &self.tables;
        let count = coupled.tiles.len();
        let each = (&mut self.near, &mut coupled.tiles, &mut coupled.records[..count]);
        share(each.into_par_iter(), work, |(near, tile, records)| {
            near.balls.push(&step.scalar, tables);
            L::run(
                #[inline(always)]
                || {
                    for nth in 0..if near.is_wet { near.contacts.len() } else { 0 } {
                        let sum = match near.only_liquid {
                            _ if tables.has_crowds() => near.flow::<true>(step, tables, nth, None),
                            Some(material) => near.flow::<false>(step, tables, nth, Some(material.cast())),
                            None => near.flow::<false>(step, tables, nth, None),
                        };
                        tile.respond(step, records, nth, substep, sum);
                    }
                },
            );
        });

        let mut count = 0;
        for (slots, responses) in self.near.iter().flat_map(|near| near.balls.listed.iter().zip(&near.balls.responses))
        {
            for (&slot, &response) in slots.iter().zip(responses) {
                self.sums[slot as usize] += response;
                self.loads[slot as usize] = 1.0;
            }
            count += 1;
        }
        self.apply_sums(coupled, step, substep, count);
    }
}

impl Balls {
    fn push(&mut self, step: &Step<f32>, tables: &Tables) {
        self.responses.clear();
        self.responses.extend(self.listed.iter().map(|&[slot, ball]| {
            let liquid = step.party(slot, unpack(tables.pressures[slot as usize]));
            step.push_ball(step.pair(|slot| tables.at(slot), slot, ball), &liquid, ball)
        }));
    }
}

#[inline(always)]
fn party<L: Vector>(side: &PairSide<L>, pressure: Pressure<L>) -> Party<L> {
    Party { material: side.material, w: side.sphere.w, pressure }
}

impl<L: Vector> TileContacts<L> {
    fn find_pressures(
        &self,
        step: &Context<L>,
        tables: &Tables,
        from_rigid: &[Density<f32>],
        substep: Substep,
        pressures: &mut [[f32; 8]],
        compressions: &mut [f32],
    ) {
        let mut from_balls = vec![Density::<L>::blank(); self.contacts.len()];
        for (place, &density) in from_rigid.iter().skip(self.slots.start as usize).take(self.slots.len()).enumerate() {
            lanes::set(&mut from_balls, place, density);
        }
        for listed in self.balls.listed.chunk_by(|one, next| one[0] == next[0]) {
            let place = (listed[0][0] - self.slots.start) as usize;
            let density = listed.iter().fold(lanes::get(&from_balls, place), |density, &[slot, ball]| {
                step.scalar.with_ball(density, &step.scalar.pair(|slot| tables.at(slot), slot, ball).0, slot, ball)
            });
            lanes::set(&mut from_balls, place, density);
        }
        L::run(
            #[inline(always)]
            || {
                let vectors = pressures.chunks_mut(L::WIDTH).zip(compressions.chunks_mut(L::WIDTH));
                for (nth, (pressures, compressions)) in vectors.enumerate() {
                    let slots = self.own(tables, nth);
                    let own = PairSide::<L>::of(tables, &slots, None);
                    let mut density = from_balls[nth];
                    let crowded = self.rows_of_crowded(step.scalar.contacts(), tables, nth);
                    for rows in [self.pairs.all_others(nth), &crowded] {
                        density = match self.only_liquid {
                            Some(material) => self.weigh(tables, nth, rows, density, Some(material.cast())),
                            None => self.weigh(tables, nth, rows, density, None),
                        };
                    }
                    let radius = own.material.radius;
                    let walls =
                        weigh_walls(&step.around, substep.number, own.sphere.position, own.sphere.displacement, radius);
                    let so_far = L::from_fn(|lane| compressions.get(lane).copied().unwrap_or(0.0));
                    let (pressure, compression) = pressure_of(&step.around.world, density, walls, radius, so_far);
                    for lane in 0..pressures.len() {
                        if step.scalar.contacts().kind(slots[lane]).material.wetness > 0.0 {
                            pressures[lane] = pack(pressure.lane(lane));
                            let is_present = tables.listed_at(slots[lane]).is_some();
                            compressions[lane] = if is_present { compression.lane(lane) } else { 0.0 };
                        }
                    }
                }
            },
        );
    }

    /// Adds these `rows` of pairs of the `nth` vector of particles to their densities.
    ///
    /// With [`only_liquid`](Self::only_liquid), all that depends on the materials leaves the loop, here and in `flow`.
    #[inline(always)]
    fn weigh(
        &self,
        tables: &Tables,
        nth: usize,
        rows: &[u32],
        mut density: Density<L>,
        only_liquid: Option<ContactMaterial<L>>,
    ) -> Density<L> {
        let slots = self.own(tables, nth);
        let own = PairSide::of(tables, &slots, only_liquid);
        for others in rows.chunks_exact(L::WIDTH) {
            let other = PairSide::of(tables, others, only_liquid);
            let (contact, _) = own.meet(&other);
            let term = match only_liquid {
                Some(material) => liquid_term(&contact, material.radius, material.radius),
                None => pair_term(&contact, [&party(&own, Pressure::none()), &party(&other, Pressure::none())]),
            };
            density = density.with(&contact, term);
        }
        density
    }

    /// Sums what liquid does to the `nth` vector of particles, within their size class.
    #[inline(always)]
    fn flow<const HAS_CROWDS: bool>(
        &self,
        step: &Context<L>,
        tables: &Tables,
        nth: usize,
        only_liquid: Option<ContactMaterial<L>>,
    ) -> Response<L> {
        let world = &step.around.world;
        let slots = self.own(tables, nth);
        let own = PairSide::of(tables, &slots, only_liquid);
        let ours = party(&own, unpack(fetch(&tables.pressures, &slots)));
        let mut sum = ours.pressure.off_walls();
        let crowded = if HAS_CROWDS { self.rows_of_crowded(step.scalar.contacts(), tables, nth) } else { Vec::new() };
        let listed = self.pairs.all_others(nth);
        let joined = if crowded.is_empty() { Cow::from(listed) } else { [listed, &crowded].concat().into() };
        for others in joined.chunks_exact(L::WIDTH) {
            let other = PairSide::of(tables, others, only_liquid);
            let (contact, shift) = own.meet(&other);
            let parties = [&ours, &party(&other, unpack(fetch(&tables.pressures, others)))];
            let mut response = match only_liquid {
                Some(_) => flow(world, &contact, shift, parties),
                None => pair_flow(world, &contact, shift, parties),
            };
            if HAS_CROWDS {
                response.push = response.push * weight_in_crowd(tables.crowds::<L>(&slots, others));
            }
            sum += response;
        }
        // The walls would push a pinned particle too.
        Response { push: Vec3::select(ours.w.is_positive(), sum.push, Vec3::zero()), ..sum }
    }
}
