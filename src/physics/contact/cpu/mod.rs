//! Contact on the CPU. Each tile keeps its own particles' lists, and reads other particles from tables in slot order.

pub mod pairs;
mod primitives;
mod rows;
mod sorted;

use std::ops::Range;

use rayon::prelude::*;

use self::primitives::Primitives;
use self::rows::Rows;
use self::sorted::Sorted;
use super::Contacts;
use super::cache::{ContactCache, contacts_of};
use super::kernel::{ContactMaterial, Response, split};
use crate::compute::threads::share;
use crate::compute::vector::{Vector, by_column};
use crate::math::Vec3;
use crate::physics::liquid::cpu::{Balls, unpack};
use crate::solver::Point;
use crate::solver::cpu::coupled::CoupledParticles;
use crate::solver::cpu::{Context, lanes};
use crate::world::Model;

/// The coordinates of the dummy slot after the last. That slot pads the lists of a vector's lanes to one length.
const NOWHERE: f32 = 1e15;

/// The CPU backend's contact state, and the passes that use it.
pub struct ContactSolver<L> {
    pub tables: Tables,
    /// The lists and contacts of each tile.
    pub near: Vec<TileContacts<L>>,
    pub loads: Vec<f32>,
    pub sums: Vec<Response<f32>>,
    /// The compression of each slot, if there is liquid.
    pub compressions: Vec<f32>,
}

/// Particle data in slot order, for SIMD lanes to gather from.
pub struct Tables {
    /// The position, the inverse mass, the displacement, and the mass-splitting factor.
    spheres: Vec<[f32; 8]>,
    /// The position at the last search, and then 1 if the slot takes part in contact or 0 if not.
    listed_at: Vec<[f32; 4]>,
    /// The liquid's pressure, as [`unpack`] reads it.
    pub pressures: Vec<[f32; 8]>,
    /// Empty if every body that has pairs is made of `only_material`.
    materials: Vec<[f32; 8]>,
    only_material: ContactMaterial<f32>,
    /// Each slot's [crowd](super::crowd::crowd_of). Empty if no particle is crowded.
    crowds: Vec<f32>,
    /// The grid of each size class.
    sorted: Vec<Sorted>,
}

pub struct TileContacts<L> {
    /// The tile's slots, less any anchors.
    pub slots: Range<u32>,
    pub pairs: Rows<L>,
    /// How many pair contacts each particle had in the last substep.
    pub contacts: Vec<L>,
    primitives: Primitives<L>,
    /// Whether any of the tile's particles is in a size class with liquid.
    pub is_wet: bool,
    /// The material of every particle in the tile's size classes, if they are all one liquid.
    pub only_liquid: Option<ContactMaterial<f32>>,
    /// Whether any of the tile's particles is in a size class with grains.
    has_grains: bool,
    pub balls: Balls,
    is_stale: bool,
    /// The slot and the crowd of each of the tile's crowded particles.
    crowded: Vec<[u32; 2]>,
}

#[derive(Clone, Copy)]
pub struct Sphere<L> {
    pub position: Vec3<L>,
    pub w: L,
    pub displacement: Vec3<L>,
    split: L,
}

impl Tables {
    #[inline(always)]
    fn spheres<L: Vector>(&self, slots: &[u32]) -> Sphere<L> {
        let [x, y, z, w, dx, dy, dz, split] = fetch(&self.spheres, slots);
        Sphere { position: Vec3::new(x, y, z), w, displacement: Vec3::new(dx, dy, dz), split }
    }

    #[inline(always)]
    fn materials<L: Vector>(&self, slots: &[u32]) -> ContactMaterial<L> {
        if self.materials.is_empty() {
            return self.only_material.cast();
        }
        let [radius, friction_root, wetness, viscosity, cohesion, ..] = fetch(&self.materials, slots);
        ContactMaterial { radius, friction_root, wetness, viscosity, cohesion }
    }

    pub fn has_crowds(&self) -> bool {
        !self.crowds.is_empty()
    }

    /// The larger crowd of each lane's two particles. Call it only if there are crowds.
    #[inline(always)]
    pub fn crowds<L: Vector>(&self, slots: &[u32], others: &[u32]) -> L {
        L::from_fn(|lane| self.crowds[slots[lane] as usize].max(self.crowds[others[lane] as usize]))
    }

    /// A slot's position and displacement.
    #[inline(always)]
    pub fn at(&self, slot: u32) -> [Vec3<f32>; 2] {
        let [x, y, z, _, dx, dy, dz, _] = self.spheres[slot as usize];
        [Vec3::new(x, y, z), Vec3::new(dx, dy, dz)]
    }

    #[inline(always)]
    pub fn listed_at(&self, slot: u32) -> Option<Vec3<f32>> {
        let [x, y, z, is_present] = self.listed_at[slot as usize];
        (is_present > 0.0).then_some(Vec3::new(x, y, z))
    }

    fn dummy_slot(&self) -> u32 {
        self.spheres.len() as u32 - 1
    }
}

/// Gathers one slot's row into each lane, and returns a vector for each column.
#[inline(always)]
pub fn fetch<L: Vector, const N: usize>(table: &[[f32; N]], slots: &[u32]) -> [L; N] {
    by_column(
        #[inline(always)]
        |lane| &table[slots[lane] as usize],
    )
}

/// The fraction of its displacement at which a slot is listed: 1 for particles, and 0 for fabric.
#[inline(always)]
fn lead<L>(step: &Context<L>, slot: u32) -> f32 {
    u8::from(slot < step.scalar.coupled.particle_slots).into()
}

/// Splits a table into one slice for each tile.
pub fn parts<'a, T, L>(mut table: &'a mut [T], near: &[TileContacts<L>]) -> Vec<&'a mut [T]> {
    near.iter().map(|near| table.split_off_mut(..near.slots.len()).expect("tiles cover the slots")).collect()
}

impl<L: Vector> ContactSolver<L> {
    pub fn new(model: &Model, contacts: &Contacts, coupled: &CoupledParticles<L>) -> Self {
        let count = model.coupled.body_slots;
        let paired = contacts
            .size_classes
            .iter()
            .filter(|size_class| size_class.most_pairs > 0)
            .flat_map(|size_class| &size_class.bodies);
        let paired: Vec<_> = paired.map(|&body| contacts.kinds[body].material).collect();
        let only_material = paired.first().copied().unwrap_or_default();
        let materials = (0..count).map(|slot| contacts.kind(slot).material).chain([only_material]).map(|material| {
            [
                material.radius,
                material.friction_root,
                material.wetness,
                material.viscosity,
                material.cohesion,
                0.0,
                0.0,
                0.0,
            ]
            .map(|each| each as f32)
        });
        let are_alike = paired.iter().all(|&material| material == only_material);
        let room = |is_needed: bool| if is_needed { count as usize + 1 } else { 0 };
        let near = coupled.tiles.iter().map(|tile| {
            let slots = tile.slots.start.min(count)..tile.slots.end.min(count);
            let mut numbers = Vec::from_iter(slots.clone().map(|slot| contacts.kind(slot).size_class));
            numbers.dedup();
            let size_classes = || numbers.iter().flatten().map(|&size_class| &contacts.size_classes[size_class]);
            let is_wet = size_classes().any(|size_class| size_class.has_liquid);
            let has_grains = size_classes().any(|size_class| size_class.has_grains);
            let mut materials =
                size_classes().flat_map(|size_class| &size_class.bodies).map(|&body| contacts.kinds[body].material);
            let first = materials.next().filter(|&first| is_wet && materials.all(|material| material == first));
            let pairs = Rows::new();
            let contacts = lanes::blanks(slots.len());
            TileContacts {
                slots,
                pairs,
                contacts,
                primitives: Primitives::new(),
                is_wet,
                only_liquid: first.map(|material| material.cast()),
                has_grains,
                balls: Balls::default(),
                is_stale: false,
                crowded: Vec::new(),
            }
        });
        Self {
            tables: Tables {
                spheres: vec![[NOWHERE, NOWHERE, NOWHERE, 0.0, 0.0, 0.0, 0.0, 1.0]; room(true)],
                listed_at: vec![[0.0; 4]; count as usize],
                pressures: vec![[0.0; 8]; room(contacts.has_liquid())],
                materials: materials.take(room(!are_alike)).collect(),
                only_material: only_material.cast(),
                crowds: Vec::new(),
                sorted: contacts.size_classes.iter().map(Sorted::new).collect(),
            },
            near: near.collect(),
            loads: vec![0.0; room(contacts.has_primitives())],
            sums: vec![Response::none(); room(contacts.has_primitives())],
            compressions: vec![0.0; if contacts.has_liquid() { count as usize } else { 0 }],
        }
    }

    /// Copies every particle to the table of spheres, and marks a tile stale if one has moved over half the margin.
    fn publish(&mut self, coupled: &CoupledParticles<L>, step: &Context<L>) {
        let Contacts { margin, horizon, .. } = *step.scalar.contacts();
        let limit_squared = (margin / 2.0).powi(2) as f32;
        let spheres = parts(&mut self.tables.spheres, &self.near);
        let listed_at = &self.tables.listed_at;
        let each = (&mut self.near, spheres, &coupled.records[..coupled.tiles.len()]).into_par_iter();
        share(each, listed_at.len() as u64 / 4, |(near, spheres, records)| {
            let own = spheres.iter_mut().zip(&records.0).zip(&listed_at[near.slots.start as usize..]);
            let mut is_stale = false;
            let lead = lead(step, near.slots.start);
            for (place, ((sphere, record), &[x, y, z, is_present])) in own.enumerate() {
                *sphere = record.0;
                sphere[7] = split(lanes::get(&near.contacts, place));
                let at = record.position() + record.displacement() * lead;
                let moved = at - Vec3::new(x, y, z);
                is_stale |= (is_present > 0.0) & (limit_squared < moved.dot(moved)) && horizon.holds(at);
            }
            near.is_stale = is_stale;
        });
    }

    pub fn search(&mut self, coupled: &CoupledParticles<L>, step: &Context<L>, always: bool, work: u64) {
        self.publish(coupled, step);
        if !(always || self.near.iter().any(|near| near.is_stale)) {
            return;
        }
        let scalar = &step.scalar;
        let tables = &mut self.tables;
        if always {
            let present = scalar.contacts().present(&scalar.model.bodies, scalar.coupled, scalar.step_state);
            tables.listed_at.iter_mut().zip(present).for_each(|(at, is_present)| at[3] = u8::from(is_present).into());
        }
        for ((slot, at), &[x, y, z, _, dx, dy, dz, _]) in (0..).zip(&mut tables.listed_at).zip(&tables.spheres) {
            let lead = lead(step, slot);
            *at = [x + dx * lead, y + dy * lead, z + dz * lead, at[3]];
        }
        for (sorted, size_class) in tables.sorted.iter_mut().zip(&scalar.contacts().size_classes) {
            sorted.sort::<L>(scalar.contacts(), size_class, &tables.listed_at);
        }
        let tables = &self.tables;
        let primitives = primitives::find::<L>(scalar, tables, work);
        share(self.near.par_iter_mut(), work, |near| {
            near.crowded = near.pairs.relist(scalar.contacts(), tables, near.slots.clone());
            if let Some(primitives) = &primitives {
                near.primitives.relist(scalar, tables, primitives, near.slots.clone());
            }
            if near.is_wet {
                let all = near.primitives.listed.iter().chain(&near.primitives.spilled);
                let balls = all.filter_map(|&[slot, primitive]| Some([slot, scalar.immersed_ball(slot, primitive)?]));
                near.balls.listed = balls.collect();
                near.balls.listed.sort_by_key(|&[slot, _]| slot);
            }
        });
        let Tables { crowds, spheres, .. } = &mut self.tables;
        crowds.clear();
        for &[slot, crowd] in self.near.iter().flat_map(|near| &near.crowded) {
            crowds.resize(spheres.len(), 0.0);
            crowds[slot as usize] = crowd as f32;
        }
    }

    pub fn read_contact_cache(&self) -> ContactCache {
        let mut touches = ContactCache::<f32>::default();
        touches.liquid.clone_from(&self.compressions);
        for near in &self.near {
            touches.pairs.extend(near.pairs.touches(near.slots.clone()));
            touches.primitives.extend(&near.primitives.touches);
        }
        touches.cast()
    }

    pub fn write_contact_cache(&mut self, touches: &ContactCache) {
        let touches: ContactCache<f32> = touches.cast();
        for (slot, compression) in (0..).zip(&mut self.compressions) {
            *compression = touches.liquid_compression(slot);
        }
        for near in &mut self.near {
            let own = contacts_of(&touches.pairs, near.slots.clone());
            near.pairs = Rows::of(own, near.slots.clone(), self.tables.dummy_slot());
            near.primitives.touches = contacts_of(&touches.primitives, near.slots.clone()).to_vec();
            for (place, slot) in near.slots.clone().enumerate() {
                lanes::set(&mut near.contacts, place, contacts_of(own, slot..slot + 1).len() as f32);
            }
        }
    }

    pub fn points(&self, coupled: &CoupledParticles<L>) -> Vec<Point<f64>> {
        let tables = &self.tables;
        let point = |slot: usize| {
            let pressure = unpack(tables.pressures.get(slot).copied().unwrap_or_default());
            let (tile, place) = coupled.homes[slot].split();
            let added_mass = if coupled.tiles[tile].added_masses.is_empty() {
                0.0
            } else {
                lanes::get(&coupled.tiles[tile].added_masses, place)
            };
            Point { listed_at: tables.listed_at(slot as u32), split: tables.spheres[slot][7], pressure, added_mass }
                .cast()
        };
        (0..tables.listed_at.len()).map(point).collect()
    }
}
