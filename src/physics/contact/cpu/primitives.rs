//! Contact with primitives on the CPU. SIMD finds those that overlap, and the reference's code solves them.

use std::ops::Range;

use rayon::prelude::*;

use super::sorted::{Candidates, Sorted};
use super::{ContactSolver, Tables};
use crate::compute::threads::share;
use crate::compute::vector::{Vector, WIDEST};
use crate::geometry::Adjacency;
use crate::math::{Lane, Vec3};
use crate::physics::closest::closest;
use crate::physics::contact::cache::CachedContact;
use crate::physics::contact::grid::LEEWAY;
use crate::physics::contact::kernel::Response;
use crate::physics::contact::primitive::{from_spot, primitive_contact};
use crate::physics::contact::reference::{Penetration, cached_contact};
use crate::physics::liquid::solid::ball_range;
use crate::solver::cpu::Context;
use crate::solver::cpu::coupled::CoupledParticles;
use crate::solver::cpu::lanes::{self, Lanes, across};
use crate::solver::plan::{Substep, pieces};
use crate::solver::reference::{Progress, Step};

/// The number of primitives in one task of the neighbour search.
const TASK: u64 = 128;

/// One tile's lists of primitives, and its contacts with them.
pub struct Primitives<L> {
    /// Every listed slot and primitive, sorted.
    pub listed: Vec<[u32; 2]>,
    entries: Vec<Entries<L>>,
    /// The same for the primitives that a list has no room for, and those of them that overlap in this substep.
    pub spilled: Vec<[u32; 2]>,
    pressed: Vec<[u32; 2]>,
    pub touches: Vec<CachedContact<f32>>,
    penetrations: Vec<(u32, Penetration<f32>)>,
    responses: Vec<(Response<f32>, [f32; 4])>,
}

/// One vector's worth of `listed`, ready for gathering.
struct Entries<L> {
    /// The particles' slots, and then those of the three corners.
    slots: [[u32; WIDEST]; 4],
    reach: L,
}

/// For each slot, the primitives near it in ascending order, perhaps with repeats. None if the model has no primitives.
pub fn find<L: Vector>(step: &Step<f32>, tables: &Tables, work: u64) -> Option<Adjacency<u32>> {
    let contacts = Some(step.contacts()).filter(|contacts| contacts.has_primitives())?;
    let each = contacts.kinds.iter().enumerate().flat_map(|(body, kind)| {
        let first = kind.primitives.start;
        pieces(kind.primitives.len() as u32, TASK)
            .map(move |piece| (body, first + piece.start..first + piece.end, Vec::new()))
    });
    let mut tasks = Vec::from_iter(each);
    tasks.sort_by_key(|(_, primitives, _)| primitives.start);
    share(tasks.par_iter_mut(), work, |(body, primitives, found)| {
        for (size_class, sorted) in contacts.size_classes.iter().zip(&tables.sorted) {
            if contacts.class_meets(size_class, *body) {
                let reach = contacts.primitive_range(size_class, *body) as f32 * LEEWAY;
                L::run(
                    #[inline(always)]
                    || {
                        for primitive in primitives.clone() {
                            search_around_primitive::<L>(step, tables, sorted, reach, *body, primitive, found);
                        }
                    },
                );
            }
        }
    });
    Some(Adjacency::new(tables.listed_at.len(), tasks.iter().flat_map(|(.., found)| found).copied()))
}

#[inline(always)]
fn search_around_primitive<L: Vector>(
    step: &Step<f32>,
    tables: &Tables,
    sorted: &Sorted,
    reach: f32,
    body: usize,
    primitive: u32,
    found: &mut Vec<(u32, u32)>,
) {
    let (contacts, [a, b, c]) = (step.contacts(), step.corners(primitive));
    let (Some(a), Some(b), Some(c)) = (tables.listed_at(a), tables.listed_at(b), tables.listed_at(c)) else { return };
    let radius = contacts.kinds[body].material.radius;
    let is_ball = L::splat(u8::from(contacts.kinds[body].is_grain).into());
    let low = a.zip(b, Lane::min).zip(c, Lane::min);
    let high = a.zip(b, Lane::max).zip(c, Lane::max);
    sorted.visit(
        low - Vec3::new(reach, reach, reach),
        high + Vec3::new(reach, reach, reach),
        #[inline(always)]
        |points: Candidates<L>| {
            let arms = [(b - a).cast(), (c - a).cast(), points.position - a.cast()];
            let away = from_spot(arms, closest(arms));
            let range = ball_range(points.material.radius, points.material.wetness * is_ball);
            let reach = range + L::splat(radius) + L::splat(contacts.margin);
            let (slots, count) = points.slot.keep(points.are_real & away.dot(away).less(reach * reach));
            for &slot in &slots.lanes()[..count] {
                let slot = slot as u32;
                if contacts.meets(contacts.body_of[slot as usize] as usize, body)
                    && !contacts.excluded.of(slot).contains(&primitive)
                {
                    found.push((slot, primitive));
                }
            }
        },
    );
}

impl<L: Vector> Primitives<L> {
    pub fn new() -> Self {
        Self {
            listed: Vec::new(),
            entries: Vec::new(),
            spilled: Vec::new(),
            pressed: Vec::new(),
            touches: Vec::new(),
            penetrations: Vec::new(),
            responses: Vec::new(),
        }
    }

    /// Rebuilds the lists from `found`.
    pub fn relist(&mut self, step: &Step<f32>, tables: &Tables, found: &Adjacency<u32>, slots: Range<u32>) {
        let contacts = step.contacts();
        let mut near = Vec::new();
        self.listed.clear();
        self.spilled = Vec::new();
        for (slot, size_class) in slots.filter_map(|slot| Some((slot, contacts.kind(slot).size_class?))) {
            near.extend(found.of(slot).chunk_by(u32::eq).map(|same| same[0]));
            let room = contacts.size_classes[size_class].most_primitives;
            let spilled = step.spill(|each| tables.listed_at(each), slot, &mut near, room);
            self.listed.extend(near.drain(..).map(|primitive| [slot, primitive]));
            self.spilled.extend(spilled.into_iter().map(|primitive| [slot, primitive]));
        }
        self.touches.retain(|touch| self.listed.binary_search(&[touch.slot, touch.other]).is_ok());
        self.entries.clear();
        self.entries.extend(self.listed.chunks(L::WIDTH).map(|listed| {
            let mut slots = [[0; WIDEST]; 4];
            for (lane, &[slot, primitive]) in listed.iter().enumerate() {
                slots[0][lane] = slot;
                (0..3).for_each(|nth| slots[nth + 1][lane] = step.corners(primitive)[nth]);
            }
            Entries {
                slots,
                reach: across(listed, |&[slot, primitive]| step.reach(slot, step.corners(primitive)[0]).into()),
            }
        }));
    }

    fn find_penetrations(&mut self, step: &Step<f32>, tables: &Tables) {
        let at = |slot: u32| tables.at(slot);
        let overlaps = |&[slot, primitive]: &[u32; 2]| step.penetration(at, slot, primitive).is_some();
        self.pressed = self.spilled.iter().copied().filter(overlaps).collect();
        self.penetrations.clear();
        L::run(
            #[inline(always)]
            || {
                for (Entries { slots, reach }, listed) in self.entries.iter().zip(self.listed.chunks(L::WIDTH)) {
                    let p = tables.spheres(&slots[0]);
                    let a = tables.spheres(&slots[1]);
                    let b = tables.spheres(&slots[2]);
                    let c = tables.spheres(&slots[3]);
                    let arms = [b.position - a.position, c.position - a.position, p.position - a.position];
                    let shifts = [
                        b.displacement - a.displacement,
                        c.displacement - a.displacement,
                        p.displacement - a.displacement,
                    ];
                    let overlaps = primitive_contact(arms, shifts, *reach).0.overlap.is_positive();
                    let (lanes, count) = L::from_fn(|lane| lane as f32).keep(overlaps);
                    for &lane in &lanes.lanes()[..count] {
                        if let Some(&[slot, primitive]) = listed.get(lane as usize) {
                            self.penetrations.extend(
                                step.penetration(at, slot, primitive).map(|penetration| (primitive, penetration)),
                            );
                        }
                    }
                }
            },
        );
    }

    fn solve_penetration(&mut self, step: &Step<f32>, loads: &[f32]) {
        let before = std::mem::replace(&mut self.touches, Vec::with_capacity(self.penetrations.len()));
        self.responses.clear();
        for (primitive, penetration) in &self.penetrations {
            let mut touch = cached_contact(&before, penetration.slots[0], *primitive);
            self.responses.push(step.solve_penetration(penetration, loads, &mut touch));
            self.touches.push(touch);
        }
    }
}

impl<L: Vector> ContactSolver<L> {
    pub fn scale_masses(&self, coupled: &mut CoupledParticles<L>, Context { scalar: step, .. }: &Context<L>) {
        for (donor, receiver, share) in self.near.iter().flat_map(|near| step.mass_transfers(&near.primitives.touches))
        {
            let (tile, place) = coupled.homes[receiver as usize].split();
            let tile = &mut coupled.tiles[tile];
            tile.added_masses.resize(tile.particles.len(), L::zero());
            let added_mass = lanes::get(&tile.added_masses, place) + share * step.w(receiver) / step.w(donor);
            lanes::set(&mut tile.added_masses, place, added_mass);
        }
    }

    pub fn restore_masses(&self, coupled: &mut CoupledParticles<L>, Context { scalar: step, .. }: &Context<L>) {
        for (donor, receiver, share) in self.near.iter().flat_map(|near| step.mass_transfers(&near.primitives.touches))
        {
            let (tile, place) = coupled.homes[receiver as usize].split();
            let record = &mut coupled.records[tile].0[place];
            let tile = &mut coupled.tiles[tile];
            let correction = record.displacement() - lanes::get(&tile.proposals, place).displacement;
            record.set_inverse_mass(step.w(receiver));
            lanes::set(&mut tile.added_masses, place, 0.0);
            coupled.displace(donor, correction * share);
        }
    }

    /// Solves contacts with primitives. One thread takes all sums, in the reference's order, to match its bits.
    pub fn solve_primitives(&mut self, coupled: &mut CoupledParticles<L>, step: &Context<L>, substep: Substep) {
        if step.scalar.contacts().has_pairs() {
            self.publish(coupled, step);
        }
        let Self { tables, near, loads, sums, .. } = self;
        let listed: usize = near.iter().map(|near| near.primitives.listed.len() + near.primitives.spilled.len()).sum();
        share(near.par_iter_mut(), listed as u64, |near| near.primitives.find_penetrations(&step.scalar, tables));
        let penetrations: usize = near.iter().map(|near| near.primitives.penetrations.len()).sum();
        near.iter().flat_map(|near| &near.primitives.penetrations).for_each(|(_, penetration)| penetration.load(loads));
        let at = |slot: u32| tables.at(slot);
        step.scalar.load_spilled(at, near.iter().flat_map(|near| &near.primitives.pressed).copied(), loads);
        share(near.par_iter_mut(), 8 * penetrations as u64, |near| {
            near.primitives.solve_penetration(&step.scalar, loads)
        });
        for ((_, penetration), (response, shares)) in
            near.iter().flat_map(|near| near.primitives.penetrations.iter().zip(&near.primitives.responses))
        {
            penetration.correct(sums, *response, *shares);
        }
        let pressed = near.iter().flat_map(|near| &near.primitives.pressed).copied();
        step.scalar.solve_spilled(at, pressed.clone(), loads, sums);
        let contacts = penetrations + pressed.count();
        self.apply_sums(coupled, step, substep, contacts);
    }

    /// Applies and clears the sums of each slot that has a load. They came from this many `contacts`.
    pub fn apply_sums(
        &mut self,
        coupled: &mut CoupledParticles<L>,
        step: &Context<L>,
        substep: Substep,
        contacts: usize,
    ) {
        if contacts == 0 {
            return;
        }
        let Self { near, loads, sums, .. } = self;
        let count = coupled.tiles.len();
        let work = (loads.len() / 16 + contacts) as u64;
        let each =
            (&mut coupled.tiles, &mut coupled.records[..count], super::parts(loads, near), super::parts(sums, near));
        share(each.into_par_iter(), work, |(tile, records, loads, sums)| {
            L::run(
                #[inline(always)]
                || {
                    for (nth, (loads, sums)) in loads.chunks_mut(L::WIDTH).zip(sums.chunks_mut(L::WIDTH)).enumerate() {
                        if loads.iter().any(|&load| load > 0.0) {
                            let mut sum = [Response::<L>::blank()];
                            sums.iter().enumerate().for_each(|(lane, &each)| lanes::set(&mut sum, lane, each));
                            tile.respond(step, records, nth, substep, sum[0]);
                            loads.fill(0.0);
                            sums.fill(Response::none());
                        }
                    }
                },
            );
        });
    }
}
